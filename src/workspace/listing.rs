//! Which files there are. Only folders that a layout names are entered.

use std::fs::{DirEntry, Metadata};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use chrono::NaiveDate;
use xxhash_rust::xxh3::xxh3_64;

use super::file::check_readable;
use super::{Role, Tier, Workspace};
use crate::error::{Error, IoContext};
use crate::markdown::links;
use crate::platform;

/// What a file's metadata says of its content.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub size: u64,
    pub modified: Option<SystemTime>,
    /// Changes whenever the content does. None if the file changed so lately that its clock could miss the next change.
    pub version: Option<u64>,
    identity: Option<(u64, u64)>,
}

impl Stamp {
    fn new(metadata: &Metadata, listed_at: SystemTime) -> Self {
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
    /// A symbolic link leads to it from the workspace.
    pub is_outside: bool,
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

    pub fn with_role(&self, role: Role) -> impl DoubleEndedIterator<Item = &Listed> {
        self.files.iter().filter(move |file| file.role() == role)
    }
}

const BATCH: usize = 128;
const DEEPEST: usize = 16;

struct Walk<'a> {
    workspace: &'a Workspace,
    listed_at: SystemTime,
    listing: Listing,
    /// Linked folders come last, so that a file is listed under its own name where it has one.
    linked_folders: Vec<(String, PathBuf)>,
    linked_files: Vec<String>,
}

impl Workspace {
    pub fn list(&self) -> Listing {
        let (listing, listed_at) = (Listing::default(), SystemTime::now());
        let mut walk =
            Walk { workspace: self, listed_at, listing, linked_folders: Vec::new(), linked_files: Vec::new() };
        walk.folder("", &self.root);
        while let Some((folder, real)) = walk.linked_folders.pop() {
            // A link to a folder above would bring in all that lies around the workspace.
            if !walk.listing.folders.contains(&real) && !self.root.starts_with(&real) {
                walk.folder(&folder, &real);
            }
        }
        walk.drop_aliases();
        sort_by_path(&mut walk.listing.files);
        walk.listing
    }
}

/// Sorts places and not files, which are too large to move about.
fn sort_by_path(files: &mut [Listed]) {
    files.sort_by_cached_key(|file| {
        let mut start = [0; 32];
        let length = file.path.len().min(32);
        start[..length].copy_from_slice(&file.path.as_bytes()[..length]);
        bytemuck::cast::<_, [u64; 4]>(start).map(u64::from_be)
    });
    files.sort_by(|a, b| a.path.cmp(&b.path));
}

impl Walk<'_> {
    fn folder(&mut self, folder: &str, real: &Path) {
        let layouts = &self.workspace.layouts;
        let mut entries = match real.read_dir().doing("list", folder) {
            Ok(entries) => entries.flatten(),
            Err(error) => return self.listing.skipped.push(Skipped { path: folder.into(), error }),
        };
        let depth = folder.matches('/').count();
        if depth > 2 && real.join(".git").symlink_metadata().is_ok() {
            return;
        }
        self.listing.folders.push(real.into());
        let rules = layouts.rules_in(folder);
        let is_outside = !real.starts_with(&self.workspace.root);
        let inspect = |entry: &DirEntry| {
            let name = entry.file_name();
            let path = [folder, &name.to_string_lossy()].concat();
            let kind = entry
                .file_type()
                .ok()
                .filter(|_| !name.as_encoded_bytes().starts_with(b".") && !layouts.is_ignored(&path))?;
            let target = kind.is_symlink().then(|| entry.path().canonicalize().ok()).flatten();
            if kind.is_dir() || target.as_deref().is_some_and(Path::is_dir) {
                let path = path + "/";
                return (name != "node_modules" && depth < DEEPEST && layouts.reaches(&path))
                    .then(|| Seen::Folder(path, entry.path(), target));
            }
            let mut file = rules.classify(path)?;
            let metadata = if kind.is_symlink() { entry.path().metadata() } else { entry.metadata() };
            let checked = match name.to_str() {
                Some(_) => metadata.doing("read", &file.path).and_then(|metadata| check_readable(&file.path, metadata)),
                None => Err(Error::new(format!("the name of {} isn't UTF-8", file.path), "rename it")),
            };
            Some(match checked {
                Ok(metadata) => {
                    file.stamp = Stamp::new(&metadata, self.listed_at);
                    file.is_outside =
                        target.as_ref().map_or(is_outside, |target| !target.starts_with(&self.workspace.root));
                    Seen::File(file, target)
                }
                Err(error) => Seen::Skipped(Skipped { path: file.path, error }),
            })
        };
        let first: Vec<DirEntry> = entries.by_ref().take(BATCH).collect();
        let (sender, batches) = std::sync::mpsc::channel();
        let inspect_all = |batch: Vec<DirEntry>| {
            let mut seen: Vec<Seen> = Vec::with_capacity(batch.len());
            seen.extend(batch.iter().filter_map(inspect));
            let _ = sender.send(seen);
        };
        // Threads pay off only in a folder of many logs. They start on its first files while the rest are still being named.
        if first.len() < BATCH {
            inspect_all(first);
        } else {
            let later = std::iter::from_fn(|| {
                Some(entries.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
            });
            rayon::in_place_scope(|scope| {
                std::iter::once(first).chain(later).for_each(|batch| scope.spawn(|_| inspect_all(batch)))
            });
        }
        let batches: Vec<Vec<Seen>> = batches.try_iter().collect();
        self.listing.files.reserve(batches.iter().map(Vec::len).sum());
        for seen in batches.into_iter().flatten() {
            match seen {
                Seen::Folder(path, real, None) => self.folder(&path, &real),
                Seen::Folder(path, _, Some(target)) => self.linked_folders.push((path, target)),
                Seen::Skipped(skipped) => self.listing.skipped.push(skipped),
                Seen::File(file, target) => {
                    if let Some(target) = target {
                        self.linked_files.push(file.path.clone());
                        self.listing.folders.extend(target.parent().filter(|_| file.is_outside).map(Path::to_owned));
                    }
                    self.listing.files.push(file);
                }
            }
        }
    }

    /// One file under two names would look like a duplicate, and merging it would remove the only copy.
    fn drop_aliases(&mut self) {
        if self.linked_files.is_empty() {
            return;
        }
        let files = &mut self.listing.files;
        let is_catch_all = |file: &Listed| file.tier.fallback && !file.is_log();
        files.sort_by_cached_key(|file| {
            (file.stamp.identity, is_catch_all(file), self.linked_files.contains(&file.path), file.path.clone())
        });
        files.dedup_by(|a, b| a.stamp.identity.is_some() && a.stamp.identity == b.stamp.identity);
    }
}

enum Seen {
    /// Its workspace path, its place, and where it leads if it is a link.
    Folder(String, PathBuf, Option<PathBuf>),
    File(Listed, Option<PathBuf>),
    Skipped(Skipped),
}
