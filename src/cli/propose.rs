use super::{Exit, Output, values};
use crate::engine::{Engine, Request};
use crate::error::Result;

/// Queue a change for a person to approve
#[derive(clap::Subcommand)]
#[command(
    after_help = "Examples:\n  memtend propose add \"Backups run at 16:00 UTC\" --to MEMORY.md --section Server\n  memtend propose promote memory/2026-04-16.md:12\n  memtend propose move MEMORY.md:40 --to memory/topics/shop.md"
)]
pub enum Command {
    /// Queue a new entry
    Add {
        #[command(flatten)]
        text: values::Text,
        /// The file to add it to
        #[arg(long, value_name = "FILE")]
        to: String,
        /// The heading to put it under [default: the best fit]
        #[arg(long, value_name = "HEADING")]
        section: Option<String>,
    },
    /// Queue a copy of an entry that stands alone
    Promote {
        /// The entry
        #[arg(value_name = "FILE:LINE")]
        place: String,
        /// [default: MEMORY.md, or REFERENCE.md where only the five tiers exist]
        #[arg(long, value_name = "FILE")]
        to: Option<String>,
        /// Your own wording
        #[arg(long, allow_hyphen_values = true)]
        text: Option<String>,
    },
    /// Queue a move of an entry, with its text unchanged
    Move {
        /// The entry
        #[arg(value_name = "FILE:LINE")]
        place: String,
        /// The file to move it to
        #[arg(long, value_name = "FILE")]
        to: String,
        /// The heading to put it under [default: the best fit]
        #[arg(long, value_name = "HEADING")]
        section: Option<String>,
    },
    /// Queue a new wording of an entry
    Edit {
        /// The entry
        #[arg(value_name = "FILE:LINE")]
        place: String,
        #[command(flatten)]
        text: values::Text,
    },
    /// Queue the removal of an entry
    Remove {
        /// The entry
        #[arg(value_name = "FILE:LINE")]
        place: String,
    },
}

pub fn run(engine: &Engine, command: Command, out: &mut Output) -> Result<Exit> {
    let request = match command {
        Command::Add { text, to, section } => Request::Add { text: text.read()?, to, section },
        Command::Promote { place, to, text } => Request::Promote { place, to, text },
        Command::Move { place, to, section } => Request::Move { place, to, section },
        Command::Edit { place, text } => Request::Edit { place, text: text.read()? },
        Command::Remove { place } => Request::Remove { place },
    };
    let proposal = engine.propose(&request, &engine.caller.name)?;
    out.json(|| proposal.receipt());
    out.diffs(&engine.steps(&proposal));
    out.say(format!("Queued as {}. Nothing is written until it is approved.", proposal.id));
    Ok(Exit::Done)
}
