//! The place where a new file is staged, and where the old one lies after the exchange.

use std::collections::BTreeSet;
use std::fs::{self, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{FileRecord, FileWrite, Store, names_in};
use crate::platform;

/// How the name of a slot starts that lies beside its file.
const BESIDE: &str = ".memtend-";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum SlotState {
    Waiting,
    Done,
    /// The slot is empty: someone has cleared it, or it was renamed over the file for want of an exchange.
    Vanished,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Slot {
    name: String,
    /// Beside the file and not in `displaced/`, since an exchange can't cross file systems.
    beside: bool,
    /// The staged file's inode.
    inode: Option<u64>,
}

impl Slot {
    pub fn new(store: &Store, name: String, real: &Path) -> Self {
        let (ours, theirs) = (store.path("displaced"), existing_folder(real));
        let device = |path: &Path| {
            path.metadata().ok().and_then(|metadata| platform::identity(&metadata)).map(|(device, _)| device)
        };
        // Two mounts of one device show only in the error of a rename, which is checked before the source is.
        let is_other_mount = fs::rename(ours.join("none"), theirs.join(".none"))
            .is_err_and(|error| error.kind() == ErrorKind::CrossesDevices);
        Self { name, beside: is_other_mount || device(&ours) != device(theirs), inode: None }
    }

    pub fn path(&self, store: &Store, real: &Path) -> PathBuf {
        let name: String = self.name.chars().filter(|c| c.is_ascii_digit() || *c == '-').collect();
        if self.beside { real.with_file_name(format!("{BESIDE}{name}")) } else { store.path("displaced").join(name) }
    }

    /// Writes the new file, with the mode, owner and attributes of `model` where there is such a file.
    pub fn stage(&mut self, path: &Path, bytes: &[u8], model: &Path, is_private: bool) -> io::Result<()> {
        remove_if_there(path)?;
        let (mut options, like) = (OpenOptions::new(), model.metadata().ok());
        if like.is_some() || is_private {
            platform::private_files(&mut options);
        }
        let mut file = options.write(true).create_new(true).open(path)?;
        file.write_all(bytes)?;
        if let Some(like) = like {
            platform::copy_owner(&like, &file)?;
            platform::copy_attributes(model, &file);
            file.set_permissions(like.permissions())?;
        }
        self.inode = inode(path);
        file.sync_all()
    }

    /// How far the write has come. Content decides where inodes can't, as in a copy of the workspace.
    pub fn state(&self, store: &Store, real: &Path, write: &FileWrite) -> SlotState {
        let path = self.path(store, real);
        let is_staged = |after: &Vec<u8>| {
            self.inode.is_some_and(|staged| inode(&path) == Some(staged))
                || fs::read(&path).is_ok_and(|bytes| bytes == *after)
        };
        match &write.after {
            None if !path.exists() && real.exists() => SlotState::Waiting,
            Some(after) if is_staged(after) => SlotState::Waiting,
            Some(_) if !path.exists() && (write.before.is_some() || !real.exists()) => SlotState::Vanished,
            _ => SlotState::Done,
        }
    }
}

fn inode(path: &Path) -> Option<u64> {
    platform::identity(&path.metadata().ok()?).map(|(_, inode)| inode)
}

impl Store<'_> {
    /// Every file in a slot, with the operation that it belongs to.
    pub(super) fn slots(&self) -> Vec<(u64, PathBuf)> {
        let files = self.workspace.list().files;
        let real_paths = files.iter().filter_map(|file| self.workspace.real_path(&file.path).ok());
        let folders: BTreeSet<PathBuf> = real_paths.filter_map(|real| real.parent().map(Path::to_owned)).collect();
        let mut slots = Vec::new();
        for (folder, prefix) in folders.iter().map(|folder| (folder, BESIDE)).chain([(&self.path("displaced"), "")]) {
            let id = |name: &str| name.strip_prefix(prefix)?.split_once('-')?.0.parse::<u64>().ok();
            slots.extend(names_in(folder).iter().filter_map(|name| Some((id(name)?, folder.join(name)))));
        }
        slots
    }

    /// Removes what was staged for operation `id` and is not among its `files`.
    pub(super) fn remove_stray_slots(&self, id: u64, files: &[FileRecord]) {
        let place = |file: &FileRecord| Some(file.slot.path(self, &self.workspace.real_path(&file.path).ok()?));
        let in_use: BTreeSet<PathBuf> = files.iter().filter_map(place).collect();
        for (_, path) in self.slots().iter().filter(|(owner, path)| *owner == id && !in_use.contains(path)) {
            // One that stays is only clutter, and `purge` finds it.
            let _ = fs::remove_file(path);
        }
    }
}

/// Puts the staged file in place, and leaves the old one in the slot.
pub(super) fn swap(slot: &Path, real: &Path, write: &FileWrite) -> io::Result<()> {
    match (&write.before, &write.after) {
        (_, None) => fs::rename(real, slot),
        (None, Some(_)) => {
            platform::rename_unless_exists(slot, real)?;
            if write.moved_from.is_none() {
                // The file is in place, so a refusal here mustn't count as a failed write.
                let _ = platform::give_to_folder_owner(real);
            }
            Ok(())
        }
        (Some(_), Some(_)) if platform::exchange(slot, real)? => Ok(()),
        // The narrower promise: a write between this check and the rename is lost.
        (Some(before), Some(_)) if fs::read(real)? == *before => fs::rename(slot, real),
        (Some(_), Some(_)) => Err(ErrorKind::AlreadyExists.into()),
    }
}

fn existing_folder(real: &Path) -> &Path {
    real.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(real)
}

/// Creates the folders above a file, and says how many were missing.
pub(super) fn create_folders(real: &Path) -> io::Result<usize> {
    let missing: Vec<&Path> = real.ancestors().skip(1).take_while(|folder| !folder.exists()).collect();
    for folder in missing.iter().rev() {
        fs::create_dir_all(folder)?;
        platform::give_to_folder_owner(folder)?;
    }
    Ok(missing.len())
}

/// Removes up to `count` folders above a file, as far as they are empty.
pub(super) fn remove_folders(real: &Path, count: usize) {
    let _ = real.ancestors().skip(1).take(count).try_for_each(fs::remove_dir);
}

pub(super) fn remove_if_there(path: &Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
