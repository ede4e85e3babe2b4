use serde_json::json;

use super::{Exit, Output, init};
use crate::engine::{Engine, RecordKind};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Create a record, and list it in its index
    #[command(alias = "new")]
    Add {
        /// Its title
        #[arg(required = true)]
        name: Vec<String>,
    },
}

pub fn run(engine: &Engine, kind: RecordKind, Command::Add { name }: &Command, out: &mut Output) -> Result<Exit> {
    init::warn_of_first_run(engine, out);
    let path = engine.add_record(kind, &name.join(" "))?;
    out.json(|| json!({"path": path}));
    out.say(format!("Created {path}, and listed it in its index."));
    Ok(Exit::Done)
}
