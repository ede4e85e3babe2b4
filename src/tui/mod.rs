//! The terminal UI.

pub enum Start {
    Open(Box<crate::engine::Engine>),
    Choose(Vec<crate::runtime::Place>, Box<crate::engine::Caller>),
}

pub fn run(_: Start) -> crate::error::Result<()> {
    Err(crate::error::Error::new("this build has no terminal UI", "use the commands"))
}
