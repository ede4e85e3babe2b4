use serde_json::json;

use super::output::diffs_json;
use super::{Exit, Output};
use crate::budget::Level;
use crate::engine::{Engine, Preview, Route};
use crate::error::Result;
use crate::markdown::plural;

/// Write what is approved, as one operation that `undo` takes back
#[derive(clap::Args)]
pub struct Args {
    /// Show the diff and the gauge before and after, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// For files that OpenClaw tracks, print a message that asks the agent to make the changes
    #[arg(long, conflicts_with = "direct")]
    hand_off: bool,
    #[command(flatten)]
    direct: Direct,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Direct {
    /// Write files that OpenClaw tracks, although it may then leave them out of the prompt for good
    #[arg(long)]
    direct: bool,
}

impl Direct {
    pub fn route(&self) -> Route {
        if self.direct { Route::Direct } else { Route::Refuse }
    }
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    if args.dry_run {
        let preview = engine.preview(None)?;
        describe(&preview, out);
        out.say(format!("{} approved. Nothing was written.", plural(preview.cards, "card")));
        return Ok(Exit::Done);
    }
    if engine.first_run_warning("MEMORY.md").is_some() {
        engine.preview(None)?.warnings.iter().for_each(|warning| out.warn(format!("warning: {warning}")));
    }
    let applied = engine.apply(if args.hand_off { Route::HandOff } else { args.direct.route() }, None)?;
    out.json(|| json!({
        "id": applied.operation.as_ref().map(|operation| operation.id.to_string()),
        "written": applied.written,
        "files": applied.operation.iter().flat_map(|operation| &operation.files).map(|file| &file.path).collect::<Vec<_>>(),
        "returned": applied.rejected,
        "hand_off": applied.hand_off,
        "notes": applied.notes,
    }));
    out.say(applied.summary());
    applied.notes.iter().for_each(|note| out.say(note));
    if let Some(message) = &applied.hand_off {
        out.say(format!(
            "Send this to the agent yourself, as a new message. The cards close when the changes arrive.\n\n{message}"
        ));
    }
    applied.failure().map_or(Ok(Exit::Done), Err)
}

pub fn describe(preview: &Preview, out: &mut Output) {
    let (before, after) = (preview.before.summary(), preview.after.summary());
    out.json(|| json!({"diffs": diffs_json(&preview.diffs), "before": before, "after": after, "tracked": preview.tracked, "warnings": preview.warnings}));
    out.diffs(&preview.diffs);
    out.say_at(preview.before.level(), format!("Before  {before}"));
    out.say_at(preview.after.level(), format!("After   {after}"));
    preview.warnings.iter().for_each(|warning| out.say_at(Level::Warning, warning));
}
