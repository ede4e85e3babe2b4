//! Brings the segments in the cache folder up to date with a listing.
//!
//! Each segment says which versions of which files it holds, and appears by a rename. So there is no manifest and no
//! lock: the worst that a parallel run can do is to build or delete a segment that this one would have, too.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use chrono::Datelike;
use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::blocks::Blocks;
use super::builder::Builder;
use super::segment::Segment;
use crate::platform::{self, Durability};
use crate::workspace::{Listed, Workspace};

/// The most text in one segment, which bounds the memory that a build takes.
const SEGMENT_BYTES: u64 = 8 << 20;
const EXTENSION: &str = "segment";
/// A temporary file of this age belongs to a run that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);

pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

/// A segment, and what of it is current.
pub struct Shelf {
    pub segment: Segment,
    /// For each of its files, the place in the listing, unless the file has changed or gone.
    pub listed: Vec<Option<usize>>,
    path: Option<PathBuf>,
}

impl Shelf {
    fn current(&self) -> impl Iterator<Item = usize> {
        self.listed.iter().flatten().copied()
    }

    fn is_mostly_outdated(&self) -> bool {
        let current = self.segment.files.iter().zip(&self.listed).filter(|(_, listed)| listed.is_some());
        let entries: usize = current.map(|(file, _)| file.entries.range().len()).sum();
        self.current().next().is_none() || entries * 2 < self.segment.entry_count()
    }
}

pub fn folder(workspace: &Workspace) -> PathBuf {
    workspace.cache_folder.join("index")
}

pub struct Update<'a> {
    pub workspace: &'a Workspace,
    pub files: &'a [Listed],
    pub progress: Progress<'a>,
}

impl Update<'_> {
    /// Uses what the cache has, and builds the rest.
    pub fn reuse(&self) -> Vec<Shelf> {
        let keys = self.files.iter().enumerate().filter_map(|(at, file)| Some((self.key(file)?, at)));
        let mut unclaimed: HashMap<u64, usize> = HashMap::with_capacity_and_hasher(self.files.len(), <_>::default());
        unclaimed.extend(keys);
        let claim = |(path, segment): (PathBuf, Segment)| {
            let listed = segment.files.iter().map(|file| unclaimed.remove(&file.key)).collect();
            Shelf { segment, listed, path: Some(path) }
        };
        let stored = stored(&folder(self.workspace)).into_iter().map(claim);
        let (mut retired, mut kept): (Vec<Shelf>, Vec<Shelf>) = stored.partition(Shelf::is_mostly_outdated);
        let mut missing: Vec<usize> = unclaimed.into_values().chain(retired.iter().flat_map(Shelf::current)).collect();

        // A new segment takes in those that are no larger, which keeps their number logarithmic.
        kept.sort_by_cached_key(|shelf| std::cmp::Reverse(self.bytes(shelf.current())));
        let mut bytes = self.bytes(missing.iter().copied());
        while let Some(small) =
            kept.pop_if(|shelf| bytes > 0 && self.bytes(shelf.current()) <= bytes.min(SEGMENT_BYTES / 4))
        {
            bytes += self.bytes(small.current());
            missing.extend(small.current());
            retired.push(small);
        }
        for path in retired.into_iter().filter_map(|shelf| shelf.path) {
            let _ = std::fs::remove_file(path);
        }
        missing.sort_unstable();
        kept.extend(self.build(&missing));
        kept
    }

    /// Trusts nothing in the cache.
    pub fn afresh(&self) -> Vec<Shelf> {
        for (path, _) in stored(&folder(self.workspace)) {
            let _ = std::fs::remove_file(path);
        }
        let settled: Vec<usize> = (0..self.files.len()).filter(|&at| self.files[at].stamp.version.is_some()).collect();
        self.build(&settled)
    }

    /// Covers all that the index takes from outside the file's text.
    fn key(&self, file: &Listed) -> Option<u64> {
        let day = file.date.map_or(0, |date| date.num_days_from_ce().cast_unsigned());
        let parts = [file.stamp.version?, file.role() as u64, self.workspace.form(&file.path) as u64, day.into()];
        Some(xxh3_64_with_seed(file.path.as_bytes(), xxh3_64(bytemuck::bytes_of(&parts))))
    }

    fn bytes(&self, files: impl Iterator<Item = usize>) -> u64 {
        files.map(|at| self.files[at].stamp.size).sum()
    }

    /// Builds segments for these files, and for those that changed too lately to be stored under a version.
    fn build(&self, settled: &[usize]) -> Vec<Shelf> {
        let unsettled: Vec<usize> =
            (0..self.files.len()).filter(|&at| self.files[at].stamp.version.is_none()).collect();
        let (done, total) = (AtomicUsize::new(0), settled.len() + unsettled.len());
        let build = |batch: &&[usize]| {
            self.build_one(batch, || (self.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, total))
        };
        let batches = [self.batches(settled), self.batches(&unsettled)].concat();
        if batches.len() > 1 {
            batches.par_iter().filter_map(build).collect()
        } else {
            batches.iter().filter_map(build).collect()
        }
    }

    /// One batch, or an even number of about equal size, so that the threads finish together.
    fn batches<'a>(&self, mut files: &'a [usize]) -> Vec<&'a [usize]> {
        let total = self.bytes(files.iter().copied());
        let share =
            if total > SEGMENT_BYTES { total / total.div_ceil(SEGMENT_BYTES).next_multiple_of(2) } else { total };
        let mut batches = Vec::new();
        while !files.is_empty() {
            let mut sums = files.iter().scan(0, |sum, &at| {
                *sum += self.files[at].stamp.size;
                Some(*sum)
            });
            let count = sums.position(|sum| sum > share).map_or(files.len(), |last| last + 1);
            batches.extend(files.split_off(..count));
        }
        batches
    }

    fn build_one(&self, batch: &[usize], file_done: impl Fn()) -> Option<Shelf> {
        let (mut builder, mut listed) = (Builder::default(), Vec::new());
        for &at in batch {
            if let Ok(file) = self.workspace.read(&self.files[at]) {
                builder.add(self.key(&file).unwrap_or(0), &file);
                listed.push(Some(at));
            }
            file_done();
        }
        let segment = Some(builder).filter(|builder| !builder.is_empty())?.finish().ok()?;
        if batch.iter().all(|&at| self.files[at].stamp.version.is_some()) {
            let name = format!("{:016x}.{EXTENSION}", xxh3_64(bytemuck::cast_slice(&segment.files)));
            // Without a cache the search is slower, and no worse.
            let _ = platform::replace_private_file(
                &folder(self.workspace).join(name),
                segment.blocks.sealed(),
                Durability::Cached,
            );
        }
        Some(Shelf { segment, listed, path: None })
    }
}

/// The segments in the folder, largest first. Clears away what is of no use.
fn stored(folder: &Path) -> Vec<(PathBuf, Segment)> {
    let mut segments = Vec::new();
    for path in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()) {
        let is_segment = path.extension().is_some_and(|extension| extension == EXTENSION);
        let age = || path.symlink_metadata().ok()?.modified().ok()?.elapsed().ok();
        match is_segment.then(|| Segment::new(Blocks::open(&path)?).ok()).flatten() {
            Some(segment) => segments.push((path, segment)),
            None if is_segment || age() > Some(ABANDONED_AFTER) => drop(std::fs::remove_file(path)),
            None => {}
        }
    }
    segments.sort_by(|(a_path, a), (b_path, b)| b.entry_count().cmp(&a.entry_count()).then(a_path.cmp(b_path)));
    segments
}
