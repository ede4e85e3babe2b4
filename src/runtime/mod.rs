//! All that is particular to one agent runtime: its places, its config, its load rule, its file
//! format and its trust record.
//!
//! Invariant: nothing here writes, and nothing here imports from the rest of the crate.

mod claude_code;
mod codex;
mod config;
mod files;
mod git;
mod hermes;
mod host;
mod kinds;
mod load;
mod openclaw;
mod places;
mod plain;
mod setup;
#[cfg(test)]
mod testing;
mod text;

pub use claude_code::project_memory;
pub use host::Host;
pub use kinds::{Runtime, Session, Unit};
pub use load::{FileState, Load, LoadRequest, LoadedFile};
pub use openclaw::{Trust, TrustRecord, is_guarded};
pub use places::{Place, usual_places};
pub use setup::Setup;

/// The long-term memory file, which every runtime that has one calls the same.
const MEMORY_FILE: &str = "MEMORY.md";
const USER_FILE: &str = "USER.md";
const AGENTS_FILE: &str = "AGENTS.md";
