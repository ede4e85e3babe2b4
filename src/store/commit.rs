//! Preparing an operation, up to its commit point.
//!
//! Copies and staged files come first. The record in `pending/` is the commit point: from there on, the
//! operation is rolled forward, by this process or the next.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::checkpoint::checkpoint;
use super::history::RECORD;
use super::slot::{self, Slot};
use super::{FileRecord, FileWrite, Operation, Writer, decisions, line_hashes, write_json};
use crate::error::{Error, IoContext, Result};
use crate::platform;
use crate::review::Record;
use crate::workspace::Fingerprint;

pub(super) const PENDING: &str = "pending";

/// In this order, a moved entry is in two files for a moment, and never in none.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    OnlyGains,
    GainsAndLoses,
    OnlyLoses,
}

impl FileWrite {
    fn added_and_removed(&self) -> (BTreeSet<Fingerprint>, BTreeSet<Fingerprint>) {
        let [old, new] = [&self.before, &self.after].map(|bytes| line_hashes(bytes.as_deref().unwrap_or_default()));
        (&new - &old, &old - &new)
    }

    fn turn(&self) -> Turn {
        match self.added_and_removed() {
            (added, _) if added.is_empty() && self.is_shrinking() => Turn::OnlyLoses,
            (_, removed) if removed.is_empty() => Turn::OnlyGains,
            _ => Turn::GainsAndLoses,
        }
    }

    fn is_shrinking(&self) -> bool {
        self.after.as_ref().map(Vec::len) < self.before.as_ref().map(Vec::len)
    }
}

impl Writer<'_> {
    /// Writes files and decisions as one. Each `before` must come from [`Writer::read`].
    pub fn commit(&mut self, operation: Operation, writes: Vec<FileWrite>, records: &[Record]) -> Result<Operation> {
        let mut operation = Operation { id: self.newest_operation() + 1, at: self.now, ..operation };
        if let Err(error) = self.prepare(&mut operation, writes, records) {
            self.release_files();
            self.discard(&operation.files);
            return Err(error);
        }
        self.roll_forward(operation)
    }

    fn prepare(&self, operation: &mut Operation, writes: Vec<FileWrite>, records: &[Record]) -> Result<()> {
        let mut writes = self.one_for_each_file(writes)?;
        writes.sort_by_cached_key(FileWrite::turn);
        let (pending, displaced) = (self.path(PENDING), self.path("displaced"));
        for folder in [&pending, &displaced, &self.path("history")] {
            platform::create_private_folder(folder).doing("create", folder)?;
        }
        for (number, write) in writes.iter().enumerate() {
            let record = self.stage(operation.id, &number.to_string(), write)?;
            operation.files.push(record);
        }
        // All that takes space is written before any file changes, so that a full disk leaves them as they were.
        let lines = decisions::to_lines(records);
        write_copy(&pending.join(decisions::FILE), &lines)?;
        self.watch_displaced(operation)?;
        platform::sync_folder(&displaced).doing("sync", &displaced)?;
        checkpoint();
        write_json(&pending.join(RECORD), operation)?;
        platform::sync_folder(&self.path("")).doing("sync", self.path(""))?;
        checkpoint();
        self.record_lines(lines)
    }

    /// Through a symbolic link, two paths can be one file, and the second write would wipe out the first.
    fn one_for_each_file(&self, writes: Vec<FileWrite>) -> Result<Vec<FileWrite>> {
        let mut positions: foldhash::HashMap<PathBuf, usize> = foldhash::HashMap::default();
        let mut distinct: Vec<FileWrite> = Vec::new();
        for write in writes {
            let at = *positions.entry(self.workspace.real_path(&write.path)?).or_insert(distinct.len());
            match distinct.get(at) {
                None => distinct.push(write),
                Some(first) if first.after == write.after => {}
                Some(first) => {
                    return Err(Error::new(
                        format!("{} and {} are the same file", first.path, write.path),
                        "nothing was changed; dismiss the cards that use one of the two names",
                    ));
                }
            }
        }
        Ok(distinct)
    }

    /// `label` tells this file's copies and slot from the operation's others.
    pub(super) fn stage(&self, id: u64, label: &str, write: &FileWrite) -> Result<FileRecord> {
        let real = self.workspace.real_path(&write.path)?;
        if write.after.is_none() && self.workspace.root.join(&write.path).is_symlink() {
            return Err(Error::new(
                format!("{} is a symbolic link, and moving or removing its file would break it", write.path),
                "nothing was changed; move the link by hand",
            ));
        }
        let copy = |side: &str, bytes: &Option<Vec<u8>>| -> Result<Option<String>> {
            let Some(bytes) = bytes else { return Ok(None) };
            let name = format!("{}.{side}", label.replace('-', "."));
            write_copy(&self.path(PENDING).join(&name), bytes)?;
            Ok(Some(name))
        };
        let (added, removed) = write.added_and_removed();
        let mut record = FileRecord {
            path: write.path.clone(),
            before: copy("before", &write.before)?,
            after: copy("after", &write.after)?,
            moved_from: write.moved_from.clone(),
            added,
            removed,
            slot: Slot::new(self, format!("{id}-{label}"), &real),
            new_folders: 0,
            was_private: real.metadata().is_ok_and(|metadata| platform::is_private(&metadata)),
        };
        checkpoint();
        if let Some(bytes) = &write.after {
            let model = self.workspace.real_path(write.moved_from.as_ref().unwrap_or(&write.path))?;
            record.new_folders = slot::create_folders(&real).doing("create the folder of", &write.path)?;
            let place = record.slot.path(self, &real);
            let staged = record.slot.stage(&place, bytes, &model, write.is_private);
            staged.doing("write", &write.path).inspect_err(|_| self.unstage(&record))?;
        }
        checkpoint();
        Ok(record)
    }

    /// Clears away an operation that never touched a file. What can't be removed now goes at the next write.
    pub(super) fn discard(&self, staged: &[FileRecord]) {
        let _ = slot::remove_if_there(&self.path(PENDING).join(RECORD));
        staged.iter().rev().for_each(|file| self.unstage(file));
        self.remove_stray_slots(self.newest_operation() + 1, &[]);
        let _ = fs::remove_dir_all(self.path(PENDING));
    }

    pub(super) fn unstage(&self, file: &FileRecord) {
        if let Ok(real) = self.workspace.real_path(&file.path) {
            let _ = slot::remove_if_there(&file.slot.path(self, &real));
            slot::remove_folders(&real, file.new_folders.min(file.path.matches('/').count()));
        }
    }
}

fn write_copy(path: &Path, bytes: &[u8]) -> Result<()> {
    let mut options = OpenOptions::new();
    let options = platform::no_follow(platform::private_files(options.write(true).create(true).truncate(true)));
    let mut file = options.open(path).doing("write", path)?;
    file.write_all(bytes).and_then(|()| file.sync_data()).doing("write", path)
}
