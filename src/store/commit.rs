//! Writing an operation, and finishing one that was interrupted.
//!
//! Copies and staged files come first. The record in `pending/` is the commit point: from there on, the
//! operation is rolled forward, by this process or the next.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::checkpoint::checkpoint;
use super::history::{RECORD, read_write};
use super::reading::{PATIENCE, read_quietly};
use super::slot::{self, Slot};
use super::{
    FileRecord, FileWrite, Operation, OperationKind, Writer, decisions, line_hashes, names_in, read_json, read_own,
    undo, write_json,
};
use crate::error::{Error, IoContext, Result};
use crate::platform::{self, Against};
use crate::review::{Decision, Record, State};

pub(super) const PENDING: &str = "pending";

impl Writer<'_> {
    /// Writes files and decisions as one. Each `before` must come from [`Writer::read`].
    pub fn commit(
        &mut self,
        operation: Operation,
        mut writes: Vec<FileWrite>,
        records: &[Record],
    ) -> Result<Operation> {
        let id = self.operation_ids().first().map_or(1, |last| last + 1);
        let mut operation = Operation { id, at: self.now, ..operation };
        // Destinations go first, so that a moved entry is in two files for a moment and never in none.
        let lines = |bytes: &Option<Vec<u8>>| line_hashes(bytes.as_deref().unwrap_or_default());
        writes.sort_by_cached_key(|write| {
            (
                !lines(&write.before).is_subset(&lines(&write.after)),
                lines(&write.after).is_subset(&lines(&write.before)),
            )
        });
        if let Err(error) = self.prepare(&mut operation, &writes, records) {
            self.release_files();
            self.discard(&operation);
            return Err(error);
        }
        self.roll_forward(operation, false)
    }

    fn prepare(&self, operation: &mut Operation, writes: &[FileWrite], records: &[Record]) -> Result<()> {
        let pending = self.path(PENDING);
        for folder in [&pending, &self.path("displaced"), &self.path("history")] {
            platform::create_private_folder(folder).doing("create", folder)?;
        }
        for (number, write) in writes.iter().enumerate() {
            let record = self.stage(operation.id, &number.to_string(), write)?;
            operation.files.push(record);
        }
        let lines = decisions::to_lines(records);
        write_copy(&pending.join(decisions::FILE), &lines)?;
        platform::sync_folder(&self.path("displaced")).doing("sync", self.path("displaced"))?;
        write_json(&pending.join(RECORD), operation)?;
        platform::sync_folder(&self.path("")).doing("sync", self.path(""))?;
        checkpoint();
        // Before any file changes, so that a full disk still leaves them all as they were.
        self.record_lines(lines)
    }

    fn stage(&self, id: u64, number: &str, write: &FileWrite) -> Result<FileRecord> {
        let real = self.workspace.real_path(&write.path)?;
        let copy = |side: &str, bytes: &Option<Vec<u8>>| {
            let name = format!("{}.{side}", number.replace('-', "."));
            bytes.as_ref().map(|bytes| write_copy(&self.path(PENDING).join(&name), bytes).map(|()| name)).transpose()
        };
        let (before, after) = (copy("before", &write.before)?, copy("after", &write.after)?);
        checkpoint();
        let mut slot = Slot::new(self, format!("{id}-{number}"), &real);
        let mut new_folders = 0;
        if let Some(bytes) = &write.after {
            let model = write.moved_from.as_ref().map_or(Ok(real.clone()), |from| self.workspace.real_path(from))?;
            new_folders = slot::create_folders(&real).doing("create the folder of", &write.path)?;
            let place = slot.path(self, &real);
            slot.stage(&place, bytes, model.metadata().ok()).doing("write", &write.path).inspect_err(|_| {
                let _ = slot::remove_if_there(&place);
                slot::remove_folders(&real, new_folders);
            })?;
        }
        checkpoint();
        let [old, new] = [&write.before, &write.after].map(|bytes| line_hashes(bytes.as_deref().unwrap_or_default()));
        Ok(FileRecord {
            path: write.path.clone(),
            before,
            after,
            moved_from: write.moved_from.clone(),
            added: &new - &old,
            removed: &old - &new,
            slot,
            new_folders,
        })
    }

    /// Clears away an operation that never touched a file. What can't be removed now goes at the next write.
    fn discard(&self, operation: &Operation) {
        let _ = slot::remove_if_there(&self.path(PENDING).join(RECORD));
        operation.files.iter().rev().for_each(|file| self.unstage(file));
        let prefix = format!("{}-", operation.id);
        for name in names_in(&self.path("displaced")).iter().filter(|name| name.starts_with(&prefix)) {
            let _ = fs::remove_file(self.path("displaced").join(name));
        }
        let _ = fs::remove_dir_all(self.path(PENDING));
    }

    fn unstage(&self, file: &FileRecord) {
        if let Ok(real) = self.workspace.real_path(&file.path) {
            let _ = slot::remove_if_there(&file.slot.path(self, &real));
            slot::remove_folders(&real, file.new_folders);
        }
    }

    pub(super) fn recover(&mut self) -> Result<()> {
        let pending = self.path(PENDING);
        if !pending.exists() {
            return Ok(());
        }
        let advice = |error: Error| {
            Error::new(
                format!("an interrupted write can't be finished: {}", error.cause),
                format!(
                    "{} holds each file from before and after it; check your files against those, then move that folder away",
                    pending.display()
                ),
            )
        };
        let Some(operation) = read_json::<Operation>(&pending.join(RECORD)).map_err(advice)? else {
            let id = self.operation_ids().first().map_or(1, |last| last + 1);
            self.discard(&Operation { id, ..Operation::new(OperationKind::Apply, "", "") });
            return Ok(());
        };
        operation
            .files
            .iter()
            .try_for_each(|file| self.workspace.real_path(&file.path).and(read_write(&pending, file)).map(drop))
            .map_err(advice)?;
        self.record_lines(read_own(&pending.join(decisions::FILE))?.unwrap_or_default())?;
        checkpoint();
        match self.roll_forward(operation, true) {
            // It was taken back instead, so the files are in order and its cards are in the queue again.
            Err(_) if !pending.exists() => Ok(()),
            outcome => outcome.map(drop),
        }
    }

    fn roll_forward(&mut self, mut operation: Operation, is_late: bool) -> Result<Operation> {
        let mut folders = BTreeSet::new();
        let failure = (0..operation.files.len()).find_map(|number| {
            checkpoint();
            self.put_in_place(&mut operation, number, is_late)
                .map(|folder| folders.extend(folder))
                .err()
                .map(|error| (number, error))
        });
        self.release_files();
        checkpoint();
        if let Some((number, _)) = &failure {
            let unwritten = operation.files.split_off(*number);
            let reopened = operation.cards.drain(..).map(|card| Decision::bare(&card.id, State::Open, self.now).into());
            let reopened: Vec<Record> = reopened.collect();
            slot::remove_if_there(&self.path(PENDING).join(decisions::FILE)).doing("write", self.path(PENDING))?;
            self.record(&reopened)?;
            write_json(&self.path(PENDING).join(RECORD), &operation)?;
            unwritten.iter().rev().for_each(|file| self.unstage(file));
        }
        folders
            .iter()
            .chain([&self.path("displaced")])
            .try_for_each(|folder| platform::sync_folder(folder).doing("sync", folder))?;
        self.finish(&operation)?;
        match failure {
            None => Ok(operation),
            Some((_, error)) => Err(self.take_back(&operation).err().unwrap_or(error)),
        }
    }

    /// Gives the folder that changed.
    fn put_in_place(&mut self, operation: &mut Operation, number: usize, is_late: bool) -> Result<Option<PathBuf>> {
        let real = self.workspace.real_path(&operation.files[number].path)?;
        let mut must_read_again = is_late;
        for attempt in 1..=8 {
            let file = operation.files[number].clone();
            let (write, place) = (read_write(&self.path(PENDING), &file)?, file.slot.path(self, &real));
            if !file.slot.is_waiting(&place, &real, &write) {
                return Ok(real.parent().map(Path::to_owned).filter(|folder| folder.exists()));
            }
            self.lock_for_runtime(&file.path)?;
            let current = must_read_again.then(|| read_quietly(&real, Against::Writers, PATIENCE)).transpose()?;
            let bytes = current
                .as_ref()
                .map_or(write.before.clone(), |current| current.as_ref().map(|quiet| quiet.bytes.clone()));
            let write = if bytes == write.before {
                write
            } else {
                // The file has moved on since it was staged, so the change is made again on what it holds now.
                let after =
                    undo::carry_over(&write.path, write.before.as_deref(), write.after.as_deref(), bytes.as_deref())?.0;
                let write = FileWrite { before: bytes, after, ..write };
                let fresh = format!("{number}-{}", names_in(&self.path(PENDING)).len());
                operation.files[number] =
                    FileRecord { new_folders: file.new_folders, ..self.stage(operation.id, &fresh, &write)? };
                write_json(&self.path(PENDING).join(RECORD), operation)?;
                checkpoint();
                slot::remove_if_there(&place).doing("remove", &place)?;
                write
            };
            match slot::swap(&operation.files[number].slot.path(self, &real), &real, &write) {
                Ok(()) => return Ok(real.parent().map(Path::to_owned)),
                Err(error) if matches!(error.kind(), ErrorKind::AlreadyExists | ErrorKind::NotFound) && attempt < 8 => {
                    must_read_again = true
                }
                Err(error) => return Err(error).doing("replace", &write.path),
            }
        }
        Ok(None)
    }

    fn finish(&mut self, operation: &Operation) -> Result<()> {
        let (pending, home) = (self.path(PENDING), self.operation_folder(operation.id));
        if operation.files.is_empty() {
            return fs::remove_dir_all(&pending).doing("remove", &pending);
        }
        self.watch_displaced(operation)?;
        checkpoint();
        slot::remove_if_there(&pending.join(decisions::FILE))
            .and_then(|()| fs::rename(&pending, &home))
            .doing("write", &home)?;
        platform::sync_folder(&self.path("history")).doing("sync", &home)?;
        checkpoint();
        self.sweep_until_calm()
    }

    /// Undoes the part of a failed operation that was written.
    fn take_back(&mut self, partial: &Operation) -> Result<()> {
        // Taking back an undo that itself failed could go on for ever.
        if partial.files.is_empty() || partial.summary.starts_with("Take back") {
            return Ok(());
        }
        let writes = self.inverse(partial)?;
        let undo = Operation::new(
            OperationKind::Undo(partial.id),
            format!("Take back the unfinished {}", partial.id),
            &partial.proposer,
        );
        self.commit(undo, writes, &[]).map(drop)
    }
}

fn write_copy(path: &Path, bytes: &[u8]) -> Result<()> {
    let file = platform::no_follow(platform::private_files(OpenOptions::new().write(true).create(true).truncate(true)))
        .open(path);
    file.and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_data())).doing("write", path)
}
