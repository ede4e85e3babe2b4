use serde_json::json;

use super::{Exit, Output};
use crate::engine::Engine;
use crate::error::Result;
use crate::workspace::LayoutName;

/// Create a layout's missing files, here or in -w DIR. It overwrites nothing
#[derive(clap::Args)]
pub struct Args {
    /// The layout
    #[arg(long, default_value = "stack")]
    layout: LayoutName,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    if let Some(warning) = engine.missing_files(args.layout).iter().find_map(|(path, _)| engine.first_run_warning(path))
    {
        out.warn(format!("warning: {warning}"));
    }
    let created = engine.init(args.layout)?;
    out.json(|| json!({"layout": args.layout.name(), "created": created}));
    created.iter().for_each(|path| out.say(format!("Created {path}")));
    if created.is_empty() {
        out.say(format!("Every file of the {} layout is there already.", args.layout.name()));
    }
    Ok(Exit::Done)
}

/// For a command that is about to write under `memory/`.
pub fn warn_of_first_run(engine: &Engine, out: &mut Output) {
    if let Some(warning) = engine.first_run_warning("memory/") {
        out.warn(format!("warning: {warning}"));
    }
}
