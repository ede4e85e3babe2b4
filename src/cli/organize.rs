use serde_json::json;

use super::{Exit, Output};
use crate::engine::Engine;
use crate::error::Result;
use crate::markdown::plural;
use crate::workspace::Role;

/// Queue the move of one file into episodic, semantic or procedural
#[derive(clap::Args)]
#[command(after_help = "Example:\n  memtend categorize procedural memory/release.md")]
pub struct Args {
    /// Where it belongs
    tier: Type,
    /// The file
    file: String,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Type {
    /// What happened, and when?
    Episodic,
    /// What is true?
    Semantic,
    /// How is it done?
    Procedural,
}

pub fn run(engine: &Engine, out: &mut Output) -> Result<Exit> {
    let proposals = engine.organize(&engine.look(engine.list_some()?, None))?;
    out.json(|| {
        let cards = proposals.iter().map(|card| json!({"id": card.id, "kind": card.kind, "sources": [card.sources[0].place], "target": card.target(), "reason": card.reason}));
        json!({"proposals": cards.collect::<Vec<_>>()})
    });
    proposals.iter().for_each(|card| out.say(format!("{}  {}  {}", card.id, card.title, card.reason)));
    out.say(match proposals.len() {
        0 => "No loose file is left to queue.".into(),
        count => format!("Queued {}. Correct one with `memtend categorize TIER FILE`.", plural(count, "move")),
    });
    Ok(Exit::Done)
}

pub fn categorize(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let role = match args.tier {
        Type::Episodic => Role::Episodic,
        Type::Semantic => Role::Semantic,
        Type::Procedural => Role::Procedural,
    };
    let proposal = engine.categorize(&engine.look(engine.list_some()?, None), &args.file, role)?;
    out.json(|| json!({"id": proposal.id, "target": proposal.target()}));
    out.say(format!("Queued the move to {} as {}.", proposal.target().unwrap_or_default(), proposal.id));
    Ok(Exit::Done)
}
