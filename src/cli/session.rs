use serde_json::json;

use super::{Exit, Output, init, values};
use crate::engine::Engine;
use crate::error::Result;
use crate::markdown::plural;

/// Record conversations in the immediate and short-term layers
#[derive(clap::Subcommand)]
#[command(after_help = "Example:\n  memtend session add --role user \"Where were we?\"")]
pub enum Command {
    /// Add a message to the live conversation
    Add {
        /// Who speaks, such as user or assistant
        #[arg(long)]
        role: String,
        #[command(flatten)]
        text: values::Text,
        /// The conversation, where several are live
        #[arg(long)]
        id: Option<String>,
    },
    /// File the whole live conversation under its day
    End {
        /// The conversation, where several are live
        #[arg(long)]
        id: Option<String>,
    },
    /// Print a prompt that continues the conversations of the last 48 hours
    Resume,
}

pub fn run(engine: &Engine, command: Command, out: &mut Output) -> Result<Exit> {
    match command {
        Command::Add { role, text, id } => {
            init::warn_of_first_run(engine, out);
            let path = engine.add_message(id.as_deref(), &role, &text.read()?)?;
            out.json(|| json!({"path": path}));
            out.say(format!("Added to {path}"));
        }
        Command::End { id } => {
            let (path, messages) = engine.end_session(id.as_deref())?;
            out.json(|| json!({"path": path, "messages": messages}));
            out.say(format!("Filed {} as {path}", plural(messages, "message")));
        }
        Command::Resume => {
            let prompt = engine.resume(&engine.list());
            out.json(|| json!({"prompt": prompt}));
            out.say(prompt.unwrap_or_else(|| {
                format!(
                    "There was no conversation in the last {} hours.",
                    engine.workspace.settings.ages.conversation_hours
                )
            }));
        }
    }
    Ok(Exit::Done)
}
