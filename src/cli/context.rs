use std::io::IsTerminal;

use serde_json::json;

use super::output::with_progress;
use super::{Exit, Output};
use crate::engine::{Block, Engine};
use crate::error::Result;
use crate::runtime::Session;

/// Print what the agent is given at the start of a session
///
/// Piped, the text is exact, secrets included. On a terminal they are masked.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  memtend context --session subagent --for \"invoice export\"")]
pub struct Args {
    /// main, group, cron or subagent
    #[arg(long, default_value_t)]
    session: Session,
    /// Add the most relevant entries that fit
    #[arg(long = "for", value_name = "QUERY")]
    topic: Option<String>,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let listing = engine.list_some()?;
    let is_terminal = std::io::stdout().is_terminal();
    let briefing = if is_terminal { Engine::masked_briefing } else { Engine::briefing };
    let blocks = with_progress("Indexing", |progress| {
        briefing(engine, &listing, args.session, args.topic.as_deref(), progress)
    })?;
    match (is_terminal, out.is_json()) {
        (true, true) => out.json(|| json!({"blocks": blocks})),
        (true, false) => out.say(Block::join(&blocks)),
        (false, true) => out.exact_json(&json!({"blocks": blocks})),
        (false, false) => out.exact(&Block::join(&blocks)),
    }
    engine.workspace.setup.config_problem().into_iter().for_each(|problem| out.warn(format!("warning: {problem}")));
    Ok(Exit::Done)
}
