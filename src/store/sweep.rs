//! Watches displaced files until nobody can write to them any more.

use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::carry::{LateLine, LiveFiles};
use super::checkpoint::checkpoint;
use super::reading::{BRIEFLY, read_quietly};
use super::slot::{self, Slot};
use super::{FileRecord, Operation, Store, Writer, read_json, write_json};
use crate::error::{IoContext, Result};
use crate::platform::{Against, Lease};

pub(super) const RECORDS: &str = "displaced/watch.json";
/// How long a displaced file is kept once nobody has it open, and a carried line is put back if it vanishes.
pub(super) const WATCH_TIME: Duration = Duration::from_secs(60);
/// The same, where we can't tell whether anybody has it open.
const BLIND_WATCH_TIME: Duration = Duration::from_secs(7 * 24 * 3600);
/// Two writes within this time can leave the same modification time.
const CLOCK_TICK: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Watch {
    pub operation: u64,
    pub path: String,
    /// Where its late lines go: the same path, unless the file moved.
    pub heir: String,
    slot: Slot,
    /// By the machine's clock, since it is real time that makes a file safe to drop.
    pub since: SystemTime,
    /// Its size and time when it was last examined.
    seen: Option<(u64, SystemTime)>,
    /// Journaled before they are carried over.
    pub late_lines: Vec<LateLine>,
    pub carried: bool,
    /// Made again after its record was damaged, so its late lines may have been carried over already.
    pub is_rebuilt: bool,
}

impl Watch {
    /// One for each file that the operation displaces.
    fn all_of(operation: &Operation) -> Vec<Self> {
        let heirs: foldhash::HashMap<&str, &str> =
            operation.files.iter().filter_map(|file| Some((file.moved_from.as_deref()?, &*file.path))).collect();
        let watch = |file: &FileRecord| Self {
            operation: operation.id,
            path: file.path.clone(),
            heir: heirs.get(&*file.path).copied().unwrap_or(&file.path).to_owned(),
            slot: file.slot.clone(),
            since: SystemTime::now(),
            seen: None,
            late_lines: Vec::new(),
            carried: true,
            is_rebuilt: false,
        };
        operation.files.iter().filter(|file| file.before.is_some()).map(watch).collect()
    }

    pub fn age(&self) -> Duration {
        self.since.elapsed().unwrap_or_default()
    }
}

/// What one pass over the watches has read and done.
#[derive(Default)]
struct Pass {
    /// The operation of the last watch. One can have thousands.
    operation: Option<Operation>,
    live: LiveFiles,
    has_carried: bool,
}

impl Store<'_> {
    pub(super) fn recorded_watches(&self) -> Result<Vec<Watch>> {
        read_json(&self.path(RECORDS)).map(Option::unwrap_or_default)
    }

    pub(super) fn watches(&self) -> Vec<Watch> {
        self.recorded_watches().unwrap_or_else(|_| {
            let all = self.operations_after(0).into_iter().flat_map(|operation| Watch::all_of(&operation));
            all.map(|watch| Watch { is_rebuilt: true, ..watch }).collect()
        })
    }
}

impl Writer<'_> {
    fn save(&self, watches: &[Watch]) -> Result<()> {
        let path = self.path(RECORDS);
        if watches.is_empty() {
            slot::remove_if_there(&path).doing("remove", &path)
        } else {
            write_json(&path, &watches)
        }
    }

    pub(super) fn watch_displaced(&self, operation: &Operation) -> Result<()> {
        let mut watches = self.watches();
        watches.retain(|watch| watch.operation != operation.id);
        watches.extend(Watch::all_of(operation));
        self.save(&watches)
    }

    /// An agent that was just writing may be about to save a copy without the carried lines, so it looks again.
    pub(super) fn sweep(&mut self) {
        for _ in 0..10 {
            if !self.sweep_once(WATCH_TIME) {
                break;
            }
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// Drops closed files older than `watch_time`, and says whether any line was carried over.
    ///
    /// It can't fail: a file that can't be dealt with now keeps its watch, and blocks no other write.
    pub(super) fn sweep_once(&mut self, watch_time: Duration) -> bool {
        let (mut watches, mut pass) = (self.watches(), Pass::default());
        let mut kept = Vec::new();
        for at in 0..watches.len() {
            if self.tend(&mut watches, at, watch_time, &mut pass).unwrap_or(true) {
                kept.push(watches[at].clone());
            }
        }
        if self.recorded_watches().as_ref() != Ok(&kept) {
            // Late lines are on disk already, and the next sweep finds out the rest again.
            let _ = self.save(&kept);
        }
        pass.has_carried
    }

    /// Says whether the file needs more watching.
    fn tend(&mut self, watches: &mut [Watch], at: usize, watch_time: Duration, pass: &mut Pass) -> Result<bool> {
        let watch = &watches[at];
        let place = watch.slot.path(self, &self.workspace.real_path(&watch.path)?);
        let Some(metadata) = place.symlink_metadata().ok().filter(std::fs::Metadata::is_file) else { return Ok(false) };
        let stamp = metadata.modified().ok().map(|time| (metadata.len(), time));
        let is_due = stamp != watch.seen || watch.age() < CLOCK_TICK || watch.age() >= watch_time;
        let displaced = if is_due { read_quietly(&place, Against::Writers, BRIEFLY)? } else { None };
        if let Some(displaced) = &displaced {
            let known = pass.operation.take().filter(|known| known.id == watch.operation);
            let operation = pass.operation.insert(known.map_or_else(|| self.operation(watch.operation), Ok)?);
            let Some(record) = operation.file(&watch.path) else { return Ok(true) };
            let late_lines = self.examine(watch, displaced, &self.written(operation, record)?)?;
            if !late_lines.is_empty() {
                let mut journaled = watches.to_vec();
                journaled[at].late_lines.extend(late_lines);
                (journaled[at].carried, journaled[at].since) = (false, SystemTime::now());
                self.save(&journaled)?;
                watches[at] = journaled.swap_remove(at);
                checkpoint();
            }
            watches[at].seen = stamp.filter(|_| displaced.lease != Lease::Busy);
        }
        pass.has_carried |= self.carry(&mut watches[at], &mut pass.live)?;
        let is_spent = match displaced.as_ref().map(|displaced| displaced.lease) {
            Some(Lease::Held) => watches[at].age() >= watch_time,
            Some(Lease::Unsupported) => watches[at].age() >= BLIND_WATCH_TIME || watch_time.is_zero(),
            Some(Lease::Busy) | None => false,
        };
        if is_spent {
            slot::remove_if_there(&place).doing("remove", &place)?;
        }
        Ok(!is_spent)
    }
}
