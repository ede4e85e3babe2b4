//! Finds, classifies and reads one agent's memory files. It never writes.

mod discovery;
mod entry;
mod file;
mod layout;
mod listing;
mod paths;
mod settings;
pub mod templates;
mod walk;

use std::path::{Path, PathBuf};

pub use discovery::{Discovery, discover};
pub use entry::{EntryRef, Fingerprint, Place};
pub use file::{File, MAX_FILE_BYTES, read_bytes};
pub use layout::{LayoutName, Layouts, Role, Tier};
pub use listing::{Listed, Listing, Skipped, Stamp};
pub use settings::{Ages, Settings};

use crate::error::{Error, Result};
use crate::runtime::{Host, Runtime, Setup};

/// The user's own folders for memtend.
#[derive(Clone, Debug)]
pub struct Folders {
    pub config: PathBuf,
    pub cache: PathBuf,
    pub data: PathBuf,
}

impl Folders {
    pub fn of_user() -> Result<Self> {
        let folders = directories::ProjectDirs::from("", "", "memtend")
            .ok_or_else(|| Error::new("can't find your home folder", "set HOME"))?;
        Ok(Self {
            config: folders.config_dir().into(),
            cache: folders.cache_dir().into(),
            data: folders.data_dir().into(),
        })
    }

    /// Folders that last only as long as `scratch` does.
    pub fn within(scratch: &Path) -> Self {
        Self { config: scratch.join("config"), cache: scratch.join("cache"), data: scratch.join("data") }
    }
}

#[derive(Clone, Debug)]
pub struct Workspace {
    /// Absolute, and free of symbolic links.
    pub root: PathBuf,
    pub settings: Settings,
    pub setup: Setup,
    pub layouts: Layouts,
    /// This workspace's part of the user's cache folder.
    pub cache_folder: PathBuf,
    /// This workspace's part of the user's data folder.
    pub data_folder: PathBuf,
}

impl Workspace {
    pub fn open(root: &Path, host: &Host, folders: &Folders, runtime: Option<Runtime>) -> Result<Self> {
        let root = root.canonicalize().and_then(|root| root.read_dir().map(|_| root)).map_err(|error| {
            Error::new(
                format!("can't open the workspace {}: {error}", root.display()),
                "give -w the folder that holds MEMORY.md or memory/, or try `memtend demo`",
            )
        })?;
        let mut settings = Settings::read(&folders.config, &root)?;
        let setup = Setup::new(host, &root, runtime.or(settings.runtime));
        let layouts = Layouts::new(&settings, setup.keeps_index());
        let never_loaded =
            |name| format!("a [[load]] rule in the settings names the tier \"{name}\", and there is none");
        settings.notices.extend(layouts.unknown_tiers().map(never_loaded));
        let key = &blake3::hash(root.as_os_str().as_encoded_bytes()).to_hex()[..16];
        Ok(Self {
            cache_folder: folders.cache.join(key),
            data_folder: folders.data.join(key),
            root,
            settings,
            setup,
            layouts,
        })
    }
}

#[cfg(test)]
pub(crate) mod fixture;
