//! Which files there are.

use std::fs::Metadata;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use chrono::NaiveDate;
use xxhash_rust::xxh3::xxh3_64;

use super::{Role, Tier};
use crate::error::Error;
use crate::markdown::links;
use crate::platform;

/// What a file's metadata says of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    pub modified: Option<SystemTime>,
    /// Changes whenever the content does. None if the file changed so lately that its clock could miss the next change.
    pub version: Option<u64>,
    /// Only its owner can read it.
    pub is_private: bool,
    pub(super) identity: Option<(u64, u64)>,
}

impl Stamp {
    pub(super) fn new(metadata: &Metadata, listed_at: SystemTime) -> Self {
        let modified = metadata.modified().ok();
        let nanoseconds = |time: SystemTime| time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as u64);
        let modified_at = modified.map_or(0, nanoseconds);
        let changed_at = platform::changed_at(metadata).map_or(modified_at, i64::cast_unsigned);
        // A whole number of seconds gives away a coarse file system.
        let tick = Duration::from_millis(if changed_at.is_multiple_of(1_000_000_000) { 2500 } else { 25 });
        let is_settled = nanoseconds(listed_at).abs_diff(changed_at) > tick.as_nanos() as u64;
        let identity = platform::identity(metadata);
        let parts = [metadata.len(), modified_at, changed_at, identity.map_or(0, |(_, inode)| inode)];
        Self {
            size: metadata.len(),
            modified,
            version: is_settled.then(|| xxh3_64(bytemuck::bytes_of(&parts))),
            is_private: platform::is_private(metadata),
            identity,
        }
    }

    /// Whether the content is sure to be the same.
    pub fn matches(&self, other: &Self) -> bool {
        self.version.is_some() && self.version == other.version
    }
}

/// A memory file, not yet read.
#[derive(Clone, Debug)]
pub struct Listed {
    /// Relative to the workspace, with `/`.
    pub path: String,
    pub tier: Arc<Tier>,
    /// The day in its name.
    pub date: Option<NaiveDate>,
    /// Its name holds a date that doesn't exist or could be two.
    pub has_bad_date: bool,
    pub stamp: Stamp,
    /// The way to it has a symbolic link.
    pub is_linked: bool,
}

impl Listed {
    pub fn role(&self) -> Role {
        self.tier.role
    }

    pub fn name(&self) -> &str {
        links::file_name(&self.path)
    }

    pub fn is_log(&self) -> bool {
        self.role() == Role::Daily || (self.role() == Role::Episodic && self.date.is_some())
    }

    pub fn is_conversation(&self) -> bool {
        matches!(self.role(), Role::Immediate | Role::ShortTerm)
    }

    pub fn is_archived_conversation(&self) -> bool {
        self.role() == Role::ShortTerm && self.path.contains("short_term/archive/")
    }

    /// Logs, conversations and machine output are copied from, never edited.
    pub fn is_raw_record(&self) -> bool {
        self.is_log() || self.is_conversation() || self.role() == Role::Machine
    }
}

/// A file or folder that couldn't be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub path: String,
    pub error: Error,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// Sorted by path.
    pub files: Vec<Listed>,
    pub skipped: Vec<Skipped>,
    /// The real paths of the folders that were entered, and of those that hold linked files.
    pub folders: Vec<PathBuf>,
}

impl Listing {
    pub fn position(&self, path: &str) -> Option<usize> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok()
    }

    pub fn get(&self, path: &str) -> Option<&Listed> {
        self.position(path).map(|at| &self.files[at])
    }

    pub fn is_private(&self, path: &str) -> bool {
        self.get(path).is_some_and(|file| file.stamp.is_private)
    }

    pub fn with_role(&self, role: Role) -> impl DoubleEndedIterator<Item = &Listed> {
        self.files.iter().filter(move |file| file.role() == role)
    }
}
