//! A pure append is one `O_APPEND` write. It replaces nothing, so it needs no journal.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Seek, Write};
use std::path::Path;

use super::reading::check_not_read_only;
use super::{Writer, slot};
use crate::error::{Error, IoContext, Result};
use crate::markdown::{Encoding, decode, lines};
use crate::platform;
use crate::workspace::read_bytes;

impl Writer<'_> {
    /// Appends `block`, after `start` if the file is new and under any `heading`. Gives the line at which it begins.
    pub fn append(&self, path: &str, start: &str, heading: Option<&str>, block: &str) -> Result<usize> {
        let real = self.workspace.real_path(path)?;
        check_not_read_only(path, &real)?;
        let existing = read_bytes(&real)?;
        let (text, encoding) = decode(existing.as_deref().unwrap_or_default());
        if encoding == Encoding::Utf16 {
            return Err(Error::new(
                format!("{path} is saved as UTF-16"),
                "approve its repair card, or save it as UTF-8",
            ));
        }
        let ending = lines::ending(&text);
        let mut lead = match () {
            () if text.is_empty() => start.to_owned(),
            () if lines::is_ended(&text) => String::new(),
            () => ending.to_owned(),
        };
        if let Some(heading) = heading {
            lead.extend([ending, heading, ending]);
        }
        let so_far = format!("{text}{lead}");
        let is_prose = |line: &str| {
            !lines::is_blank(line) && crate::markdown::syntax::bullet(line).is_none() && !line.starts_with([' ', '\t'])
        };
        if lines::split(&so_far).last().is_some_and(is_prose) {
            lead.push_str(ending);
        }
        let mut file = open_to_append(&real).doing("open", path)?;
        let written = append_whole(&mut file, format!("{lead}{}", lines::ended(block, ending)).as_bytes());
        if written.is_err() && existing.is_none() && real.metadata().is_ok_and(|metadata| metadata.len() == 0) {
            let _ = fs::remove_file(&real);
        }
        written.doing("write", path)?;
        Ok(lines::split(&format!("{text}{lead}")).count() + 1)
    }
}

/// Creates the file and its folders if need be.
pub(super) fn open_to_append(real: &Path) -> io::Result<File> {
    let is_new = !real.exists();
    slot::create_folders(real)?;
    let file = OpenOptions::new().append(true).create(true).open(real)?;
    if is_new {
        platform::give_to_folder_owner(real)?;
    }
    Ok(file)
}

/// Appends all of `bytes`, or on a full disk none.
pub(super) fn append_whole(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    let written = file.write(bytes)?;
    if written == bytes.len() {
        return file.sync_data();
    }
    // The part stays if someone has appended after it: cutting it off would take their text along.
    let end = file.stream_position()?;
    if file.metadata()?.len() == end {
        file.set_len(end - written as u64)?;
    }
    Err(io::ErrorKind::StorageFull.into())
}
