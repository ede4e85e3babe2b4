//! Makes the listing. Only folders that a layout names are entered.

use std::fs::{DirEntry, ReadDir};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::file::{check_line_count, check_readable};
use super::layout::FolderRules;
use super::paths::check_name;
use super::{Listed, Listing, Skipped, Stamp, Workspace};
use crate::error::{IoContext, Result};
use crate::platform;

const BATCH: usize = 128;
const DEEPEST: usize = 16;

impl Workspace {
    pub fn list(&self) -> Listing {
        let (listing, listed_at) = (Listing::default(), SystemTime::now());
        let mut walk =
            Walk { workspace: self, listed_at, listing, linked_folders: Vec::new(), linked_files: Default::default() };
        walk.enter(&Folder { path: String::new(), real: self.root.clone() });
        while let Some(folder) = walk.linked_folders.pop() {
            // A link to a folder above would bring in all that lies around the workspace.
            if !walk.listing.folders.contains(&folder.real) && !self.root.starts_with(&folder.real) {
                walk.enter(&folder);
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

struct Folder {
    /// Relative to the workspace, with a final `/`.
    path: String,
    real: PathBuf,
}

enum Seen {
    Folder(Folder),
    LinkedFolder(Folder),
    File { file: Listed, link_target: Option<PathBuf> },
    Skipped(Skipped),
}

struct Walk<'a> {
    workspace: &'a Workspace,
    listed_at: SystemTime,
    listing: Listing,
    /// Linked folders come last, so that a file is listed under its own name where it has one.
    linked_folders: Vec<Folder>,
    linked_files: foldhash::HashSet<String>,
}

impl Walk<'_> {
    fn enter(&mut self, folder: &Folder) {
        let entries = match folder.real.read_dir().doing("list", &folder.path) {
            Ok(entries) => entries,
            Err(error) => return self.listing.skipped.push(Skipped { path: folder.path.clone(), error }),
        };
        let depth = folder.path.matches('/').count();
        let is_repository = depth > 2 && folder.real.join(".git").symlink_metadata().is_ok();
        if is_repository {
            return;
        }
        self.listing.folders.push(folder.real.clone());
        let inspector = Inspector {
            workspace: self.workspace,
            listed_at: self.listed_at,
            folder: &folder.path,
            rules: self.workspace.layouts.rules_in(&folder.path),
            is_linked: folder.real != self.workspace.root.join(&folder.path),
            may_descend: depth < DEEPEST,
        };
        let batches = inspector.inspect_all(entries);
        self.listing.files.reserve(batches.iter().map(Vec::len).sum());
        for seen in batches.into_iter().flatten() {
            match seen {
                Seen::Folder(folder) => self.enter(&folder),
                Seen::LinkedFolder(folder) => self.linked_folders.push(folder),
                Seen::Skipped(skipped) => self.listing.skipped.push(skipped),
                Seen::File { file, link_target } => {
                    if let Some(target) = link_target {
                        self.linked_files.insert(file.path.clone());
                        self.listing.folders.extend(
                            target
                                .parent()
                                .filter(|folder| !folder.starts_with(&self.workspace.root))
                                .map(Path::to_owned),
                        );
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

/// Tells what the entries of one folder are.
struct Inspector<'a> {
    workspace: &'a Workspace,
    listed_at: SystemTime,
    folder: &'a str,
    rules: FolderRules<'a>,
    is_linked: bool,
    may_descend: bool,
}

impl Inspector<'_> {
    fn inspect_all(&self, entries: ReadDir) -> Vec<Vec<Seen>> {
        let inspect = |batch: Vec<DirEntry>| {
            let mut seen = Vec::with_capacity(batch.len());
            seen.extend(batch.iter().filter_map(|entry| self.inspect(entry)));
            seen
        };
        let mut entries = entries.flatten();
        let mut batch: Vec<DirEntry> = entries.by_ref().take(BATCH).collect();
        if batch.len() < BATCH {
            return vec![inspect(batch)];
        }
        // Threads pay off only in a folder of many logs. They start on its first files while the rest are being named.
        let (sender, inspected) = std::sync::mpsc::channel();
        rayon::in_place_scope(|scope| {
            while !batch.is_empty() {
                let full = std::mem::replace(&mut batch, entries.by_ref().take(BATCH).collect());
                scope.spawn(|_| _ = sender.send(inspect(full)));
            }
        });
        inspected.try_iter().collect()
    }

    fn inspect(&self, entry: &DirEntry) -> Option<Seen> {
        let name = entry.file_name();
        let path = [self.folder, &name.to_string_lossy()].concat();
        if name.as_encoded_bytes().starts_with(b".") || self.workspace.layouts.is_ignored(&path) {
            return None;
        }
        let kind = entry.file_type().ok()?;
        let target = kind.is_symlink().then(|| entry.path().canonicalize());
        let is_folder = match &target {
            None => kind.is_dir(),
            Some(Ok(target)) => target.is_dir(),
            // Such as `memory`, on a drive that isn't mounted.
            Some(Err(_)) => Path::new(&name).extension().is_none(),
        };
        let skipped = |path: &str, error| Seen::Skipped(Skipped { path: path.replace('\n', "␊"), error });
        if is_folder {
            let path = path + "/";
            let is_wanted = name != "node_modules" && self.may_descend && self.workspace.layouts.reaches(&path);
            return is_wanted.then(|| {
                match check_name(self.folder, &name).and(target.transpose().doing("follow", &path)) {
                    Ok(None) => Seen::Folder(Folder { path, real: entry.path() }),
                    Ok(Some(real)) => Seen::LinkedFolder(Folder { path, real }),
                    Err(error) => skipped(&path, error),
                }
            });
        }
        let mut file = self.rules.classify(path)?;
        let link_target = target.and_then(Result::ok);
        Some(match check_name(self.folder, &name).and_then(|()| self.stamp(&file.path, entry, kind.is_symlink())) {
            Ok(stamp) => {
                file.stamp = stamp;
                file.is_linked = self.is_linked || link_target.is_some();
                Seen::File { file, link_target }
            }
            Err(error) => skipped(&file.path, error),
        })
    }

    fn stamp(&self, path: &str, entry: &DirEntry, is_link: bool) -> Result<Stamp> {
        let metadata = if is_link { entry.path().metadata() } else { entry.metadata() };
        let metadata = check_readable(path, metadata.doing("read", path)?)?;
        // Otherwise a search would leave the file out without a word.
        if !platform::is_plainly_readable(&metadata) {
            std::fs::File::open(entry.path()).doing("read", path)?;
        }
        check_line_count(path, || entry.path(), metadata.len())?;
        Ok(Stamp::new(&metadata, self.listed_at))
    }
}
