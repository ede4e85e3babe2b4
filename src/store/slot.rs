//! The place where a new file is staged, and where the old one lies after the exchange.

use std::fs::{self, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{FileWrite, Store};
use crate::platform;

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
        if self.beside { real.with_file_name(format!(".memtend-{name}")) } else { store.path("displaced").join(name) }
    }

    /// Writes the new file, with the mode and owner of `like` where there is such a file.
    pub fn stage(&mut self, path: &Path, bytes: &[u8], like: Option<Metadata>) -> io::Result<()> {
        remove_if_there(path)?;
        let mut options = OpenOptions::new();
        if like.is_some() {
            platform::private_files(&mut options);
        }
        let mut file = options.write(true).create_new(true).open(path)?;
        file.write_all(bytes)?;
        if let Some(like) = like {
            platform::copy_owner(&like, &file)?;
            file.set_permissions(like.permissions())?;
        }
        self.inode = platform::identity(&file.metadata()?).map(|(_, inode)| inode);
        file.sync_all()
    }

    /// Whether the write still has to happen. Content decides where inodes can't, as in a copy of the workspace.
    pub fn is_waiting(&self, path: &Path, real: &Path, write: &FileWrite) -> bool {
        let Some(after) = &write.after else { return !path.exists() && real.exists() };
        let inode = path.metadata().ok().and_then(|metadata| platform::identity(&metadata)).map(|(_, inode)| inode);
        (inode.is_some() && inode == self.inode) || fs::read(path).is_ok_and(|bytes| bytes == *after)
    }
}

/// Puts the staged file in place, and leaves the old one in the slot.
pub(super) fn swap(slot: &Path, real: &Path, write: &FileWrite) -> io::Result<()> {
    match (&write.before, &write.after) {
        (_, None) => fs::rename(real, slot),
        (None, Some(_)) => {
            platform::rename_unless_exists(slot, real)?;
            if write.moved_from.is_some() { Ok(()) } else { platform::give_to_folder_owner(real) }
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
