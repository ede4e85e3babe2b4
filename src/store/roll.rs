//! From the commit point on: putting an operation's files in place, now or after a crash, or else taking it back.

use std::collections::BTreeSet;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use super::checkpoint::checkpoint;
use super::commit::PENDING;
use super::history::{RECORD, read_write};
use super::reading::live_bytes;
use super::slot::{self, SlotState};
use super::{
    FileRecord, FileWrite, Operation, OperationKind, Store, Writer, decisions, line_hashes, names_in, read_json,
    read_own, undo, write_json,
};
use crate::error::{Error, IoContext, Result};
use crate::platform;
use crate::review::{Decision, Record, State};
use crate::workspace::read_bytes;

/// How often a file may change under our hands before we give up on it.
const ATTEMPTS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    /// The files are as we have just read them.
    AtOnce,
    AfterCrash,
}

impl Store<'_> {
    /// The operation that has passed its commit point and isn't in the history yet.
    pub(super) fn interrupted(&self) -> Result<Option<Operation>> {
        let pending = self.path(PENDING);
        let read = || {
            let operation = read_json::<Operation>(&pending.join(RECORD))?;
            for file in operation.iter().flat_map(|operation| &operation.files) {
                self.workspace.real_path(&file.path)?;
                read_write(&pending, file)?;
            }
            Ok(operation)
        };
        read().map_err(|error: Error| {
            let folder = pending.display();
            Error::new(
                format!("an interrupted write can't be finished: {}", error.cause),
                format!("{folder} holds each file from before and after it; check yours, then move that folder away"),
            )
        })
    }

    /// The newest operation, if it failed half-way and has yet to be taken back.
    pub(super) fn half_written(&self) -> Option<Operation> {
        self.operation(self.newest_operation()).ok().filter(|operation| operation.is_unfinished)
    }
}

impl Writer<'_> {
    pub(super) fn recover(&mut self) -> Result<()> {
        match self.interrupted()? {
            Some(mut operation) => {
                if !operation.is_unfinished {
                    self.record_lines(read_own(&self.path(PENDING).join(decisions::FILE))?.unwrap_or_default())?;
                    checkpoint();
                    self.put_all_in_place(&mut operation, Timing::AfterCrash)?;
                }
                self.remove_stray_slots(operation.id, &operation.files);
                self.watch_displaced(&operation)?;
                self.finish(&operation)?;
            }
            None if self.is_mid_write() => self.discard(&[]),
            None => {}
        }
        // Until this succeeds, a moved entry is in both its files. That is no reason to block other writes.
        let _ = self.take_back();
        Ok(())
    }

    pub(super) fn roll_forward(&mut self, mut operation: Operation) -> Result<Operation> {
        let failure = self.put_all_in_place(&mut operation, Timing::AtOnce)?;
        self.finish(&operation)?;
        let Some(error) = failure else { return Ok(operation) };
        match self.take_back() {
            Ok(()) => Err(error),
            Err(_) => Err(Error::new(
                error.cause,
                format!("only a part was written, and nothing is lost; `memtend history {}` shows it", operation.id),
            )),
        }
    }

    /// If a file can't be written, this cuts the operation short before it, and gives the reason.
    fn put_all_in_place(&mut self, operation: &mut Operation, timing: Timing) -> Result<Option<Error>> {
        let failure = (0..operation.files.len()).find_map(|number| {
            checkpoint();
            self.put_in_place(operation, number, timing).err().map(|error| (number, error))
        });
        self.release_files();
        checkpoint();
        let Some((number, error)) = failure else { return Ok(None) };
        let unwritten = operation.files.split_off(number);
        operation.is_unfinished = true;
        write_json(&self.path(PENDING).join(RECORD), operation)?;
        checkpoint();
        unwritten.iter().rev().for_each(|file| self.unstage(file));
        Ok(Some(error))
    }

    fn put_in_place(&mut self, operation: &mut Operation, number: usize, timing: Timing) -> Result<()> {
        let path = operation.files[number].path.clone();
        let real = self.workspace.real_path(&path)?;
        for attempt in 0..ATTEMPTS {
            let file = &operation.files[number];
            let mut write = read_write(&self.path(PENDING), file)?;
            let state = file.slot.state(self, &real, &write);
            if state == SlotState::Done || (state == SlotState::Vanished && is_in_effect(file, &real)) {
                return Ok(());
            }
            if timing == Timing::AfterCrash || attempt > 0 {
                self.check_still_in_effect(operation, number)?;
                self.release_files();
                let current = self.read(&path)?;
                if state == SlotState::Vanished || !can_stand(operation, &write, current.as_deref()) {
                    write = self.restage(operation, number, write, current)?;
                }
            }
            match slot::swap(&operation.files[number].slot.path(self, &real), &real, &write) {
                Err(error) if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) => {}
                outcome => return outcome.doing("replace", &path),
            }
        }
        Err(Error::new(format!("{path} keeps changing"), "nothing was changed; try again in a moment"))
    }

    /// An entry mustn't leave its source if the agent has meanwhile saved an older copy over its destination.
    fn check_still_in_effect(&self, operation: &Operation, number: usize) -> Result<()> {
        let leaving = &operation.files[number].removed;
        for earlier in &operation.files[..number] {
            let moved = &earlier.added & leaving;
            let real = self.workspace.real_path(&earlier.path)?;
            if !moved.is_empty() && moved.is_disjoint(&line_hashes(&live_bytes(&real)?)) {
                return Err(Error::new(format!("{} was overwritten", earlier.path), "nothing was changed; try again"));
            }
        }
        Ok(())
    }

    /// Makes the change again, on what the file holds now.
    fn restage(
        &self,
        operation: &mut Operation,
        number: usize,
        old: FileWrite,
        current: Option<Vec<u8>>,
    ) -> Result<FileWrite> {
        let after = undo::carry_over(&old.path, old.before.as_deref(), old.after.as_deref(), current.as_deref())?.0;
        let write = FileWrite { before: current, after, ..old };
        let unused_label = format!("{number}-{}", names_in(&self.path(PENDING)).len());
        let new_folders = operation.files[number].new_folders;
        let fresh = FileRecord { new_folders, ..self.stage(operation.id, &unused_label, &write)? };
        let outdated = std::mem::replace(&mut operation.files[number], fresh);
        write_json(&self.path(PENDING).join(RECORD), operation)?;
        checkpoint();
        self.unstage(&FileRecord { new_folders: 0, ..outdated });
        self.watch_displaced(operation)?;
        Ok(write)
    }

    /// Moves the operation into the history, and sweeps.
    fn finish(&mut self, operation: &Operation) -> Result<()> {
        let (pending, home) = (self.path(PENDING), self.operation_folder(operation.id));
        if operation.is_unfinished {
            self.reset_cards(operation)?;
        }
        // A take-back that had nothing to do is kept all the same: it marks the failed operation as undone.
        if operation.files.is_empty() && operation.is_unfinished {
            self.discard(&[]);
            return Ok(());
        }
        let real_paths = operation.files.iter().filter_map(|file| self.workspace.real_path(&file.path).ok());
        let folders: BTreeSet<_> = real_paths.filter_map(|real| real.parent().map(Path::to_owned)).collect();
        for folder in folders.iter().chain([&self.path("displaced")]).filter(|folder| folder.exists()) {
            platform::sync_folder(folder).doing("sync", folder)?;
        }
        checkpoint();
        slot::remove_if_there(&pending.join(decisions::FILE)).doing("write", &pending)?;
        fs::rename(&pending, &home).doing("write", &home)?;
        platform::sync_folder(&self.path("history")).doing("sync", &home)?;
        checkpoint();
        // A writer that waited for our lease needs a moment to wake.
        std::thread::sleep(Duration::from_millis(1));
        self.sweep();
        Ok(())
    }

    /// The cards of a failed apply go back to the queue. Those of a failed undo stay written.
    fn reset_cards(&self, operation: &Operation) -> Result<()> {
        let state = if self.is_undoing(operation) { State::Applied } else { State::Open };
        let records: Vec<Record> =
            operation.cards.iter().map(|card| Decision::bare(&card.id, state, self.now).into()).collect();
        self.record(&records)
    }

    /// Undoes the part of a failed operation that was written, if there is one.
    fn take_back(&mut self) -> Result<()> {
        let Some(partial) = self.half_written() else { return Ok(()) };
        // Taking back a take-back that itself failed could go on for ever.
        if matches!(partial.kind, OperationKind::Undo(id) if self.operation(id).is_ok_and(|first| first.is_unfinished))
        {
            return Err(Error::new("taking it back failed too", "see `memtend history`"));
        }
        let writes = self.inverse(&partial).inspect_err(|_| self.release_files())?;
        let summary = format!("Take back the unfinished {}", partial.id);
        self.commit(Operation::new(OperationKind::Undo(partial.id), summary, &partial.proposer), writes, &[])?;
        self.remove_new_folders(&partial);
        Ok(())
    }
}

/// Whether the staged write can go ahead although the file now holds `current`.
fn can_stand(operation: &Operation, write: &FileWrite, current: Option<&[u8]>) -> bool {
    let is_moving = || operation.files.iter().any(|file| file.moved_from.as_ref() == Some(&write.path));
    let has_only_grown = current.zip(write.before.as_deref()).is_some_and(|(now, before)| now.starts_with(before));
    // The sweep takes a moved file's new lines to its new place.
    current == write.before.as_deref() || (has_only_grown && is_moving())
}

fn is_in_effect(file: &FileRecord, real: &Path) -> bool {
    read_bytes(real)
        .ok()
        .flatten()
        .map(|bytes| line_hashes(&bytes))
        .is_some_and(|lines| file.added.is_subset(&lines) && file.removed.is_disjoint(&lines))
}
