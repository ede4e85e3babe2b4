use serde_json::{Value, json};

use super::apply::{Direct, describe};
use super::output::diffs_json;
use super::{Exit, Output};
use crate::engine::Engine;
use crate::error::Result;
use crate::store::{Operation, OperationKind};

/// List the operations that memtend has written, newest first
#[derive(clap::Args)]
pub struct Args {
    /// Show this operation's diff
    id: Option<u64>,
    /// Only the newest N
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
}

/// Take back an operation, even after later edits. An undo can be undone too
#[derive(clap::Args)]
pub struct UndoArgs {
    /// From `memtend history` [default: the newest that is neither an undo nor undone]
    id: Option<u64>,
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    direct: Direct,
}

fn to_json(operation: &Operation) -> Value {
    json!({
        "id": operation.id.to_string(),
        "time": operation.at,
        "summary": operation.summary,
        "proposer": operation.proposer,
        "undoes": if let OperationKind::Undo(id) = operation.kind { Some(id.to_string()) } else { None },
        "files": operation.files.iter().map(|file| &file.path).collect::<Vec<_>>(),
        "cards": operation.cards,
    })
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let line = |operation: &Operation| {
        format!(
            "{:>4}  {}  {}  ({})",
            operation.id,
            engine.local(operation.at).format("%Y-%m-%d %H:%M"),
            operation.summary,
            operation.proposer
        )
    };
    if let Some(id) = args.id {
        let (operation, diffs) = engine.operation_diff(id)?;
        out.json(|| json!({"operations": [to_json(&operation)], "diffs": diffs_json(&diffs)}));
        out.say(line(&operation).trim_start());
        out.say("");
        out.diffs(&diffs);
        return Ok(Exit::Done);
    }
    let (items, errors) = engine.history(args.limit.unwrap_or(usize::MAX))?;
    out.json(|| {
        let with_state = |item: &crate::engine::HistoryItem| {
            let mut value = to_json(&item.operation);
            value["undone"] = item.is_undone.into();
            value
        };
        json!({"operations": items.iter().map(with_state).collect::<Vec<_>>()})
    });
    items.iter().for_each(|item| out.say(line(&item.operation) + if item.is_undone { "  [undone]" } else { "" }));
    if items.is_empty() {
        out.say("memtend has written nothing here yet.");
    }
    errors.iter().for_each(|error| out.warn(format!("warning: {}", error.cause)));
    Ok(Exit::Done)
}

pub fn undo(engine: &Engine, args: &UndoArgs, out: &mut Output) -> Result<Exit> {
    if args.dry_run {
        describe(&engine.preview_undo(args.id)?.1, out);
        return Ok(Exit::Done);
    }
    let (undone, undo) = engine.undo(args.id, args.direct.route())?;
    out.json(|| to_json(&undo));
    out.say(format!("Undid operation {} ({}). `memtend undo {}` makes it again.", undone.id, undone.summary, undo.id));
    Ok(Exit::Done)
}
