//! The ways in for agents: MCP, the sub-agent role, and many of them at once.

mod client;
mod crowd;
mod mcp;
mod subagent;
