//! The real binary in a pseudo-terminal.

mod beside_an_agent;
mod editing;
mod jobs;
mod screens;
mod terminal;
mod tty;

use crate::sandbox::Sandbox;

const MEMORY: &str = "# Memory\n\n## Server\n\n- Staging is on port 8443\n- The shop runs on one small machine\n\n## People\n\n- Ines likes short answers\n";
const LOG: &str =
    "# 2026-04-19\n\n## Backup window\n\n- Ran the job by hand\n- Decided: server backups keep thirty days of copies\n";
const LOG_PATH: &str = "memory/2026-04-19.md";

/// A small workspace with one card in its queue.
fn small() -> Sandbox {
    Sandbox::new(&[("MEMORY.md", MEMORY), (LOG_PATH, LOG)])
}
