//! Operations, as `history/` keeps them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::slot::Slot;
use super::{FOLDER, Store, Writer, names_in, read_json, read_own};
use crate::error::{Error, Result};
use crate::review::Kind;
use crate::workspace::Fingerprint;

pub(super) const RECORD: &str = "operation.json";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OperationKind {
    Apply,
    Undo(u64),
    Restore,
    /// New files: a layout, a record or a report.
    Create,
    /// A step of a live conversation. Only the latest are kept.
    Session,
}

/// Changes that were written as one, and are undone as one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    /// Counts up from 1.
    pub id: u64,
    pub at: DateTime<Utc>,
    pub kind: OperationKind,
    pub summary: String,
    pub proposer: String,
    pub cards: Vec<CardNote>,
    pub files: Vec<FileRecord>,
    /// It failed half-way, and `files` are those that were written. The next operation takes them back.
    #[serde(default)]
    pub is_unfinished: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CardNote {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub proposer: String,
    /// The operation wrote the new copy of some text, and the agent was asked to take out the old one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_half_of_move: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileRecord {
    pub path: String,
    /// The names of its copies in the operation's folder. None where the file didn't or doesn't exist.
    pub(super) before: Option<String>,
    pub(super) after: Option<String>,
    pub moved_from: Option<String>,
    /// Hashes of the lines that only the new version has, and that only the old one has.
    pub added: BTreeSet<Fingerprint>,
    pub removed: BTreeSet<Fingerprint>,
    pub(super) slot: Slot,
    /// How many folders above it the operation created.
    pub(super) new_folders: usize,
    /// Only its owner could read it before the operation.
    #[serde(default)]
    pub(super) was_private: bool,
}

/// One file of an operation. None stands for no file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileWrite {
    pub path: String,
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    /// The file whose place, mode and owner it takes.
    pub moved_from: Option<String>,
    /// If the file is new, only its owner may read it.
    pub is_private: bool,
}

impl FileWrite {
    pub fn new(path: &str, before: Option<Vec<u8>>, after: Option<Vec<u8>>) -> Self {
        Self { path: path.into(), before, after, moved_from: None, is_private: false }
    }

    pub fn private_if(self, is_private: bool) -> Self {
        Self { is_private, ..self }
    }
}

/// A hash of each line that isn't blank.
pub fn line_hashes(bytes: &[u8]) -> BTreeSet<Fingerprint> {
    let lines =
        bytes.split(|byte| matches!(byte, b'\n' | b'\r')).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty());
    lines.map(|line| Fingerprint(xxh3_64(line))).collect()
}

impl Operation {
    /// The store gives it its ID, time and files when it is written.
    pub fn new(kind: OperationKind, summary: impl Into<String>, proposer: &str) -> Self {
        Self {
            id: 0,
            at: DateTime::default(),
            kind,
            summary: summary.into(),
            proposer: proposer.into(),
            cards: Vec::new(),
            files: Vec::new(),
            is_unfinished: false,
        }
    }

    pub fn file(&self, path: &str) -> Option<&FileRecord> {
        self.files.iter().find(|file| file.path == path)
    }

    /// The IDs of those operations, given newest first, that stand undone.
    pub fn undone(operations: &[Self]) -> BTreeSet<u64> {
        let mut undone = BTreeSet::new();
        for operation in operations {
            match operation.kind {
                OperationKind::Undo(target) if !undone.contains(&operation.id) => undone.extend([target]),
                _ => {}
            }
        }
        undone
    }
}

impl Store<'_> {
    pub(super) fn operation_folder(&self, id: u64) -> PathBuf {
        self.path("history").join(id.to_string())
    }

    /// Newest first.
    pub fn operation_ids(&self) -> Vec<u64> {
        let names = names_in(&self.path("history"));
        let mut ids: Vec<u64> = names.iter().filter_map(|name| name.parse::<u32>().ok()).map(u64::from).collect();
        ids.sort_unstable_by(|a, b| b.cmp(a));
        ids
    }

    /// Its ID, or 0 if there is none.
    pub fn newest_operation(&self) -> u64 {
        self.operation_ids().first().copied().unwrap_or(0)
    }

    /// Whether an operation takes a change back, and is neither the change itself nor the undo of its undo.
    pub fn is_undoing(&self, operation: &Operation) -> bool {
        let target = |undo: &Operation| match undo.kind {
            OperationKind::Undo(earlier) if earlier < undo.id => self.operation(earlier).ok(),
            _ => None,
        };
        std::iter::successors(Some(operation.clone()), target).count().is_multiple_of(2)
    }

    pub fn operation(&self, id: u64) -> Result<Operation> {
        self.check_format()?;
        let folder = self.operation_folder(id);
        match read_json::<Operation>(&folder.join(RECORD))? {
            Some(operation) => Ok(Operation { id, ..operation }),
            None if folder.exists() => {
                Err(Error::new(format!("{} is damaged: it has no {RECORD}", folder.display()), "move it away"))
            }
            None => Err(Error::new(format!("there is no operation {id}"), "`memtend history` lists them")),
        }
    }

    /// The newest operations, newest first, and the errors of those that can't be read.
    pub fn operations(&self, most: usize) -> (Vec<Operation>, Vec<Error>) {
        let mut errors = Vec::new();
        let read = |id| self.operation(id).map_err(|error| errors.push(error)).ok();
        (self.operation_ids().into_iter().take(most).filter_map(read).collect(), errors)
    }

    /// Oldest first.
    pub fn operations_after(&self, id: u64) -> Vec<Operation> {
        self.operation_ids()
            .into_iter()
            .rev()
            .filter(|later| *later > id)
            .filter_map(|later| self.operation(later).ok())
            .collect()
    }

    /// One file as an operation found it and left it.
    pub fn written(&self, operation: &Operation, file: &FileRecord) -> Result<FileWrite> {
        read_write(&self.operation_folder(operation.id), file)
    }

    pub fn writes(&self, operation: &Operation) -> Result<Vec<FileWrite>> {
        operation.files.iter().map(|file| self.written(operation, file)).collect()
    }
}

pub(super) fn read_write(folder: &std::path::Path, file: &FileRecord) -> Result<FileWrite> {
    let copy = |name: &String| {
        let missing = || {
            Error::new(
                format!("a copy of {} is missing from {FOLDER}", file.path),
                "`memtend snapshot list` may have one",
            )
        };
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'.');
        if is_plain { read_own(&folder.join(name))?.ok_or_else(missing) } else { Err(missing()) }
    };
    let (before, after) = (file.before.as_ref().map(copy).transpose()?, file.after.as_ref().map(copy).transpose()?);
    Ok(FileWrite { moved_from: file.moved_from.clone(), ..FileWrite::new(&file.path, before, after) })
}

impl Writer<'_> {
    /// Every message is an operation, and the conversation itself keeps them all.
    pub fn forget_old_session_steps(&self) {
        const KEPT: usize = 20;
        let watched: BTreeSet<u64> = self.watches().iter().map(|watch| watch.operation).collect();
        let (operations, _) = self.operations(3 * KEPT);
        let steps = operations.iter().filter(|operation| operation.kind == OperationKind::Session).skip(KEPT);
        for operation in steps.filter(|operation| !watched.contains(&operation.id)) {
            // One that stays is only clutter.
            let _ = std::fs::remove_dir_all(self.operation_folder(operation.id));
        }
    }
}
