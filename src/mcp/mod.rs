//! The MCP server.

pub fn serve(_: crate::engine::Engine, _: Option<String>) -> crate::error::Result<()> {
    Err(crate::error::Error::new("this build has no MCP server", "use the commands"))
}
