use chrono::NaiveDate;
use serde_json::json;

use super::{Exit, Output, init, values};
use crate::engine::Engine;
use crate::error::Result;

/// Report on a period: themes, decisions, lessons, open tasks, what was kept, and growth
#[derive(clap::Args)]
pub struct Args {
    /// The first day [default: six days before the last]
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    since: Option<NaiveDate>,
    /// The last day [default: today]
    #[arg(long, value_name = "DATE", value_parser = values::date)]
    until: Option<NaiveDate>,
    /// Save it in reflective/
    #[arg(long)]
    save: bool,
}

pub fn run(engine: &Engine, args: &Args, out: &mut Output) -> Result<Exit> {
    let report = engine.reflect(args.since, args.until)?;
    if args.save {
        init::warn_of_first_run(engine, out);
    }
    let path = args.save.then(|| engine.save_report(&report)).transpose()?;
    out.json(|| json!({"report": report, "path": path}));
    out.say(path.map_or_else(|| report.to_markdown(), |path| format!("Saved {path}")));
    Ok(Exit::Done)
}
