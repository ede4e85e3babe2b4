use serde_json::json;

use super::apply::{Direct, describe};
use super::output::{diffs_json, with_progress};
use super::{Exit, Output};
use crate::engine::Engine;
use crate::error::Result;
use crate::markdown::{byte_size, plural};

/// Make, compare and restore backups
#[derive(clap::Subcommand)]
#[command(after_help = "Examples:\n  memtend snapshot create\n  memtend snapshot restore latest MEMORY.md")]
pub enum Command {
    /// Back up every memory file, unless nothing has changed
    Create,
    /// List the snapshots, newest first
    List,
    /// Show what has changed since a snapshot
    Diff {
        /// From `snapshot list`, or `latest`
        id: String,
    },
    /// Bring back one file or all. Files that the snapshot doesn't hold are left alone
    Restore {
        /// From `snapshot list`, or `latest`
        id: String,
        /// Only this file
        file: Option<String>,
        /// Show the diff, and write nothing
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        direct: Direct,
    },
}

pub fn run(engine: &Engine, command: &Command, out: &mut Output) -> Result<Exit> {
    match command {
        Command::Create => {
            let (snapshot, is_new) = with_progress("Backing up", |progress| engine.snapshot(progress))?;
            out.json(|| json!({"id": snapshot.id, "path": snapshot.path, "created": is_new}));
            out.say(if is_new {
                format!("Made snapshot {}: {}", snapshot.id, snapshot.path)
            } else {
                format!("Nothing has changed since snapshot {}.", snapshot.id)
            });
            // Only a look finds out which files can't be read, and so are not in the snapshot.
            let look = engine.look(engine.list(), None);
            engine.notices(&look.listing).iter().for_each(|notice| out.warn(format!("warning: {notice}")));
        }
        Command::List => {
            let snapshots = engine.snapshots();
            out.json(|| json!({"snapshots": snapshots}));
            for snapshot in &snapshots {
                out.say(format!(
                    "{:<18} {}  {:>8}",
                    snapshot.id,
                    engine.local(snapshot.at).format("%Y-%m-%d %H:%M"),
                    byte_size(snapshot.bytes)
                ));
            }
            if snapshots.is_empty() {
                out.say("There is no snapshot yet. `memtend snapshot create` makes one.");
            }
        }
        Command::Diff { id } => {
            let diffs = engine.snapshot_diff(id)?;
            out.json(|| json!({"diffs": diffs_json(&diffs)}));
            out.diffs(&diffs);
            out.say(format!("{} changed since snapshot {id}.", plural(diffs.len(), "file")));
        }
        Command::Restore { id, file, dry_run: true, .. } => {
            describe(&engine.preview_restore(id, file.as_deref())?, out)
        }
        Command::Restore { id, file, direct, .. } => {
            let operation = engine.restore(id, file.as_deref(), direct.route(), None)?;
            let files: Vec<&String> =
                operation.iter().flat_map(|operation| &operation.files).map(|file| &file.path).collect();
            out.json(|| json!({"id": operation.as_ref().map(|operation| operation.id.to_string()), "files": files}));
            out.say(match &operation {
                Some(operation) => format!(
                    "Restored {} as operation {}. `memtend undo` takes that back.",
                    plural(files.len(), "file"),
                    operation.id
                ),
                None => "The files are as the snapshot has them.".into(),
            });
        }
    }
    Ok(Exit::Done)
}
