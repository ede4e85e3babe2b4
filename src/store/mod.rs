//! The one module that writes to a workspace: the journal, undo, decisions and snapshots. It never judges content.
//!
//! `docs/safety.md` states the promise and the format of `.memtend/`.

mod append;
mod appended;
mod carry;
mod checkpoint;
mod commit;
mod copies;
mod decisions;
mod history;
mod purge;
mod reading;
mod roll;
mod slot;
mod snapshots;
mod sweep;
mod undo;

use std::fs::{self, OpenOptions};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub use appended::Appended;
use chrono::{DateTime, Utc};
pub use copies::{Copies, keep_for_user, read_for_user};
pub use history::{CardNote, FileRecord, FileWrite, Operation, OperationKind, line_hashes};
pub use purge::OwnCopy;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
pub use snapshots::{Progress, Snapshot};

use crate::budget::Level;
use crate::error::{Error, IoContext, Result};
use crate::platform::{self, Durability};
use crate::workspace::{Workspace, read_bytes};

pub const FOLDER: &str = ".memtend";
const FORMAT: u32 = 1;

/// Reads `.memtend/`. Writing takes a [`Writer`].
#[derive(Clone, Copy)]
pub struct Store<'a> {
    workspace: &'a Workspace,
}

/// Holds the workspace's lock.
pub struct Writer<'a> {
    store: Store<'a>,
    now: DateTime<Utc>,
    /// Files held against other writers from their reading to their exchange.
    holds: reading::Holds,
    _lock: fs::File,
}

impl<'a> std::ops::Deref for Writer<'a> {
    type Target = Store<'a>;

    fn deref(&self) -> &Store<'a> {
        &self.store
    }
}

/// What the nightly run remembers.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct DreamRecord {
    pub at: DateTime<Utc>,
    pub level: Level,
}

impl<'a> Store<'a> {
    pub fn new(workspace: &'a Workspace) -> Self {
        Self { workspace }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.workspace.root.join(FOLDER).join(name)
    }

    pub fn exists(&self) -> bool {
        self.path("format").exists()
    }

    /// Whether a write was interrupted, or displaced files still need watching.
    pub fn needs_settling(&self) -> bool {
        self.is_mid_write() || self.path(sweep::RECORDS).exists() || self.half_written().is_some()
    }

    /// What is wrong with the records of writes that are under way.
    pub fn damage(&self) -> Vec<Error> {
        // A pending folder that another process finishes while we read it looks damaged, but not twice.
        let interrupted = self.interrupted().or_else(|_| self.interrupted());
        interrupted.err().into_iter().chain(self.recorded_watches().err()).collect()
    }

    pub fn is_mid_write(&self) -> bool {
        self.path(commit::PENDING).exists()
    }

    pub fn check_format(&self) -> Result<()> {
        let Some(bytes) = read_bytes(&self.path("format"))? else { return Ok(()) };
        match String::from_utf8_lossy(&bytes).trim().parse::<u32>() {
            Ok(..=FORMAT) => Ok(()),
            Ok(newer) => Err(Error::new(
                format!("{FOLDER} has the newer format {newer}, and this memtend knows {FORMAT}"),
                "upgrade memtend; until then it only reads your files",
            )),
            Err(_) => Err(Error::new(
                format!("{FOLDER}/format is damaged"),
                format!("if no newer memtend has used this workspace, write {FORMAT} into it"),
            )),
        }
    }

    /// Takes the lock, finishes any interrupted write, and sweeps.
    pub fn lock(self, now: DateTime<Utc>) -> Result<Writer<'a>> {
        self.check_format()?;
        for name in ["", "history", "displaced", "snapshots", commit::PENDING] {
            if self.workspace.root.join(FOLDER).join(name).components().as_path().is_symlink() {
                return Err(Error::new(format!("{FOLDER}/{name} is a symbolic link"), "replace it with a real folder"));
            }
        }
        platform::create_private_folder(&self.path("")).doing("create", FOLDER)?;
        let lock = self.open("lock", OpenOptions::new().write(true))?;
        lock.lock().doing("lock", self.path("lock"))?;
        if !self.exists() {
            for (name, content) in [(".gitignore", "*\n".to_owned()), ("format", format!("{FORMAT}\n"))] {
                platform::replace_private_file(&self.path(name), content.as_bytes(), Durability::Synced)
                    .doing("write", self.path(name))?;
            }
        }
        let mut writer = Writer { store: self, now, holds: reading::Holds::default(), _lock: lock };
        writer.recover()?;
        writer.sweep();
        Ok(writer)
    }

    fn open(&self, name: &str, options: &mut OpenOptions) -> Result<fs::File> {
        platform::no_follow(platform::private_files(options))
            .create(true)
            .open(self.path(name))
            .doing("open", self.path(name))
    }

    pub fn last_dream(&self) -> Result<Option<DreamRecord>> {
        read_json(&self.path("dream.json"))
    }
}

impl Writer<'_> {
    pub fn note_dream(&self, record: DreamRecord) -> Result<()> {
        write_json(&self.path("dream.json"), &record)
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let Some(bytes) = read_own(path)? else { return Ok(None) };
    serde_json::from_slice(&bytes)
        .map_err(|error| Error::new(format!("{} is damaged: {error}", path.display()), "move it away"))
}

/// One of our own files. The limit on the size of memory files doesn't hold for those.
fn read_own(path: &Path) -> Result<Option<Vec<u8>>> {
    match path.metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Ok(metadata) if !metadata.is_file() => {
            Err(Error::new(format!("{} is not a regular file", path.display()), "move it away"))
        }
        _ => fs::read(path).map(Some).doing("read", path),
    }
}

fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_vec_pretty(value).map_err(std::io::Error::from);
    json.and_then(|json| platform::replace_private_file(path, &json, Durability::Synced)).doing("write", path)
}

/// The names in a folder of ours, which need not exist.
fn names_in(folder: &Path) -> Vec<String> {
    folder.read_dir().into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect()
}
