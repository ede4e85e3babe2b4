//! Making, comparing and restoring snapshots.

use std::collections::{BTreeMap, BTreeSet};

use super::plan::Read;
use super::{Engine, FileDiff, Preview, Route};
use crate::error::{Error, Result};
use crate::store::{FileWrite, Operation, OperationKind, Progress, Snapshot};
use crate::workspace::read_bytes;

impl Engine {
    /// Newest first.
    pub fn snapshots(&self) -> Vec<Snapshot> {
        self.store().snapshots()
    }

    /// The snapshot of the workspace as it is, and whether it had to be made.
    pub fn snapshot(&self, progress: Progress) -> Result<(Snapshot, bool)> {
        self.check_may_write()?;
        // A loss since the last snapshot has to be noticed before the new one hides it.
        let (look, _) = self.survey(None)?;
        let writer = self.writer()?;
        let made = writer.snapshot_now(&look.listing, progress)?;
        writer.prune_snapshots()?;
        Ok(made)
    }

    /// The writes that bring back one file of a snapshot, or all. Files that it doesn't hold are left alone.
    fn restoring(&self, snapshot: &Snapshot, only: Option<&str>, read: Read) -> Result<Vec<FileWrite>> {
        let only = only.map(|name| self.workspace.name_file(name)).transpose()?.map(|file| file.path);
        let (mut differing, mut is_held) = (BTreeMap::new(), false);
        self.store().unpack(&snapshot.id, |path, bytes| {
            if only.as_ref().is_none_or(|only| only == path) {
                is_held = true;
                let file = self.workspace.name_file(path)?;
                if read_bytes(&self.workspace.root.join(&file.path))?.as_ref() != Some(&bytes) {
                    differing.insert(file.path, bytes);
                }
            }
            Ok(())
        })?;
        if let Some(path) = only.filter(|_| !is_held) {
            return Err(Error::new(
                format!("snapshot {} doesn't hold {path}", snapshot.id),
                format!("`tar -tzf {}` lists its files", snapshot.path),
            ));
        }
        let mut writes = Vec::new();
        for (path, bytes) in differing {
            writes.push(FileWrite::new(&path, read(&path)?, Some(bytes)));
        }
        if writes.iter().any(|write| write.before.is_none()) {
            let private = self.store().private_in(&snapshot.id)?;
            writes.iter_mut().for_each(|write| write.is_private = private.contains(&write.path));
        }
        Ok(writes)
    }

    /// What has changed from a snapshot to now.
    pub fn snapshot_diff(&self, id: &str) -> Result<Vec<FileDiff>> {
        let snapshot = self.store().snapshot(id)?;
        let read = |path: &str| read_bytes(&self.workspace.root.join(path));
        let restoring = self.restoring(&snapshot, None, &mut |path| read(path))?;
        let mut writes: Vec<FileWrite> =
            restoring.into_iter().map(|write| FileWrite::new(&write.path, write.after, write.before)).collect();
        let mut newer: BTreeSet<String> = self.list().files.into_iter().map(|file| file.path).collect();
        self.store().unpack(&snapshot.id, |path, _| {
            newer.remove(path);
            Ok(())
        })?;
        for path in newer {
            writes.push(FileWrite::new(&path, None, read(&path)?));
        }
        Ok(self.diffs(&writes))
    }

    pub fn preview_restore(&self, id: &str, only: Option<&str>) -> Result<Preview> {
        let writes = self.restoring(&self.store().snapshot(id)?, only, &mut |path| self.read_unlocked(path))?;
        Ok(self.preview_writes(&self.list(), &writes))
    }

    /// None if the files are as the snapshot has them. With `shown`, it makes those changes or none.
    pub fn restore(
        &self,
        id: &str,
        only: Option<&str>,
        route: Route,
        shown: Option<&[FileDiff]>,
    ) -> Result<Option<Operation>> {
        self.check_may_write()?;
        let snapshot = self.store().snapshot(id)?;
        let mut writer = self.writer()?;
        let writes = self.restoring(&snapshot, only, &mut |path| writer.read(path))?;
        if shown.is_some_and(|shown| self.diffs(&writes) != shown) {
            let cause = "the files have changed since that diff, so the restore would take more than it showed";
            return Err(Error::new(cause, "nothing was written; open the snapshot again for the new diff"));
        }
        let summary = format!("Restore {} from snapshot {}", only.unwrap_or("all files"), snapshot.id);
        let operation = Operation::new(OperationKind::Restore, summary, &self.caller.name);
        (!writes.is_empty()).then(|| self.write(&mut writer, operation, writes, &[], route)).transpose()
    }
}
