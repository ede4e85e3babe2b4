//! memtend: tend an AI agent's Markdown memory. `docs/architecture.md` is the map of this code.

pub mod budget;
pub mod cli;
pub mod engine;
pub mod error;
pub mod markdown;
pub mod mcp;
pub mod platform;
pub mod review;
pub mod runtime;
pub mod search;
pub mod store;
pub mod tui;
pub mod workspace;
