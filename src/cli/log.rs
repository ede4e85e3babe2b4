use serde_json::json;

use super::{Exit, Output, init, values};
use crate::engine::Engine;
use crate::error::Result;
use crate::markdown::syntax;
use crate::workspace::Place;

/// Append an entry to today's daily log
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  memtend log \"Decided: backups run at 16:00 UTC\"\n  make test 2>&1 | tail -3 | memtend log"
)]
pub struct Args {
    #[command(flatten)]
    text: values::Text,
}

/// The continuity note, NEXT.md
#[derive(clap::Subcommand)]
pub enum NextCommand {
    /// Append a note on where you stopped
    Add(values::Text),
    /// Print the notes
    Show,
}

pub fn run(engine: &Engine, args: Args, out: &mut Output) -> Result<Exit> {
    let text = args.text.read()?;
    init::warn_of_first_run(engine, out);
    report(engine, &engine.log(&engine.list(), &text)?, out)
}

pub fn next(engine: &Engine, command: NextCommand, out: &mut Output) -> Result<Exit> {
    if let NextCommand::Add(text) = command {
        let text = text.read()?;
        init::warn_of_first_run(engine, out);
        return report(engine, &engine.add_next(&engine.list(), &text)?, out);
    }
    let notes = engine.next_notes(&engine.list())?;
    out.json(|| json!({"entries": notes}));
    for section in notes.chunk_by(|a, b| a.heading == b.heading) {
        out.say(format!("## {}", section[0].heading));
        section.iter().for_each(|note| out.say(syntax::item("-", &note.text)));
    }
    if notes.is_empty() {
        out.say("NEXT.md has no entries.");
    }
    Ok(Exit::Done)
}

fn report(engine: &Engine, place: &Place, out: &mut Output) -> Result<Exit> {
    out.warnings(engine.unread_warning(&place.path));
    out.json(|| json!(place));
    out.say(format!("Added {place}"));
    Ok(Exit::Done)
}
