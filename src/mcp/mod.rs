//! The MCP server: agents read, log and propose through it. No tool approves or applies.

mod arguments;
mod tools;
mod transport;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use crate::engine::Engine;
use crate::error::{Error, IoContext, Result};

/// Serves one client until it closes standard input. Proposals bear `proposer`, or else the client's name.
pub fn serve(engine: Engine, proposer: Option<String>) -> Result<()> {
    let server = tools::Server::new(engine, proposer);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().doing("start", "the server")?;
    let stopped = |cause: &dyn std::error::Error| {
        Error::new(format!("the MCP server stopped: {cause}"), "start it from an MCP client; see docs/agents.md")
    };
    runtime.block_on(async {
        match server.serve(transport::Stdio::default()).await {
            Ok(service) => service.waiting().await.map(drop).map_err(|error| stopped(&error)),
            // A client may only ask what the server can do, and leave.
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(stopped(&error)),
        }
    })
}
