//! Reads and rewrites every copy of memory text that memtend keeps.

use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::{Store, Writer, names_in, read_own};
use crate::error::{IoContext, Result};
use crate::markdown::{Encoding, decode, for_each_string};
use crate::platform::{self, Durability};

/// A file of ours that holds memory text.
#[derive(Clone, Debug)]
pub struct OwnCopy {
    pub path: PathBuf,
    form: CopyForm,
}

#[derive(Clone, Debug)]
enum CopyForm {
    Text,
    Json,
    Snapshot(String),
    /// Dropped, not rewritten.
    Displaced,
}

/// Gives the new text, or None to leave it.
type Scrub<'a> = &'a mut dyn FnMut(&str) -> Option<String>;

impl Store<'_> {
    pub fn own_copies(&self) -> Vec<OwnCopy> {
        let files_in = |folder: PathBuf| names_in(&folder).into_iter().map(move |name| folder.join(name));
        let history = self.operation_ids().into_iter().rev().flat_map(|id| files_in(self.operation_folder(id)));
        let plain = history
            .chain([super::decisions::FILE, super::appended::FILE].map(|name| self.path(name)))
            .chain(files_in(self.workspace.data_folder.clone()))
            .map(|path| {
                let is_json = path.extension().is_some_and(|extension| extension == "json" || extension == "jsonl");
                OwnCopy { path, form: if is_json { CopyForm::Json } else { CopyForm::Text } }
            });
        let displaced = self.slots().into_iter().map(|(_, path)| OwnCopy { path, form: CopyForm::Displaced });
        let snapshots = self
            .snapshots()
            .into_iter()
            .map(|snapshot| OwnCopy { path: self.archive(&snapshot.id), form: CopyForm::Snapshot(snapshot.id) });
        plain
            .chain(displaced)
            .chain(snapshots)
            .filter(|copy| copy.path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()))
            .collect()
    }

    /// Shows `scrub` each text in a copy, and says whether it would change any.
    pub fn scan(&self, copy: &OwnCopy, scrub: Scrub) -> Result<bool> {
        let CopyForm::Snapshot(id) = &copy.form else { return Ok(scrubbed(copy, scrub)?.is_some()) };
        let mut changes = false;
        self.unpack(id, |_, bytes| {
            changes |= scrubbed_text(&bytes, scrub).is_some();
            Ok(())
        })?;
        Ok(changes)
    }
}

impl Writer<'_> {
    /// Drops every displaced file that nobody has open.
    pub fn drop_displaced(&mut self) -> Result<()> {
        self.sweep_once(Duration::ZERO);
        let watched: Vec<u64> = self.watches().iter().map(|watch| watch.operation).collect();
        let mut strays = self.slots().into_iter().filter(|(operation, _)| !watched.contains(operation));
        strays.try_for_each(|(_, path)| std::fs::remove_file(&path).doing("remove", &path))
    }

    /// Removes the half-written files that a killed run left behind.
    pub fn remove_drafts(&self) -> Result<()> {
        for folder in ["", "displaced", "snapshots"].map(|name| self.path(name)) {
            for name in names_in(&folder).iter().filter(|name| name.starts_with(".tmp")) {
                std::fs::remove_file(folder.join(name)).doing("remove", folder.join(name))?;
            }
        }
        Ok(())
    }

    pub fn scrub(&self, copy: &OwnCopy, scrub: Scrub) -> Result<()> {
        match &copy.form {
            CopyForm::Snapshot(id) => self.pack(id, &mut || (), |add| {
                self.read_archive(id, &copy.path, |path, header, bytes| {
                    add(path, header.clone(), &scrubbed_text(&bytes, scrub).unwrap_or(bytes))
                })
            }),
            CopyForm::Displaced if copy.path.exists() => Err(crate::error::Error::new(
                format!("another program still has {} open", copy.path.display()),
                "stop the agent, and run `memtend purge` again",
            )),
            _ => scrubbed(copy, scrub)?.map_or(Ok(()), |bytes| replace(&copy.path, &bytes)),
        }
    }
}

fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    platform::replace_private_file(path, bytes, Durability::Synced).doing("write", path)
}

fn scrubbed(copy: &OwnCopy, scrub: Scrub) -> Result<Option<Vec<u8>>> {
    let Some(bytes) = read_own(&copy.path)? else { return Ok(None) };
    let values: Option<Vec<Value>> = serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::ok).collect();
    let Some(mut values) = values.filter(|_| matches!(copy.form, CopyForm::Json)) else {
        return Ok(scrubbed_text(&bytes, scrub));
    };
    let mut changed = false;
    for value in &mut values {
        for_each_string(value, &mut |text| changed |= scrub(text).map(|new| *text = new).is_some());
    }
    Ok(changed.then(|| values.iter().flat_map(|value| format!("{value}\n").into_bytes()).collect()))
}

fn scrubbed_text(bytes: &[u8], scrub: Scrub) -> Option<Vec<u8>> {
    let (text, encoding) = decode(bytes);
    if encoding == Encoding::Utf16 || encoding.encode("").is_some() {
        return scrub(&text).map(|text| encoding.encode(&text).unwrap_or(text.into_bytes()));
    }
    // Bytes that aren't UTF-8 stay as they are.
    let mut new = Vec::new();
    for chunk in bytes.utf8_chunks() {
        new.extend(scrub(chunk.valid()).as_deref().unwrap_or(chunk.valid()).as_bytes());
        new.extend(chunk.invalid());
    }
    (new != bytes).then_some(new)
}
