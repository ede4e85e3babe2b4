//! A pure append is one `O_APPEND` write. It replaces nothing, so it needs no journal.

use std::fs::OpenOptions;
use std::io::Write;

use super::reading::check_not_read_only;
use super::{Writer, slot};
use crate::error::{Error, IoContext, Result};
use crate::markdown::{Encoding, decode, lines};
use crate::platform;
use crate::workspace::read_bytes;

impl Writer<'_> {
    /// Appends `block`, after `start` if the file is new. Gives the line at which the block begins.
    pub fn append(&self, path: &str, start: &str, block: &str) -> Result<usize> {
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
        let so_far = format!("{text}{lead}");
        let is_prose = |line: &str| {
            !lines::is_blank(line) && crate::markdown::syntax::bullet(line).is_none() && !line.starts_with([' ', '\t'])
        };
        if lines::split(&so_far).last().is_some_and(is_prose) {
            lead.push_str(ending);
        }
        slot::create_folders(&real).doing("create the folder of", path)?;
        let mut file = OpenOptions::new().append(true).create(true).open(&real).doing("open", path)?;
        if existing.is_none() {
            platform::give_to_folder_owner(&real).doing("hand over", path)?;
        }
        file.write_all(format!("{lead}{}", lines::ended(block, ending)).as_bytes())
            .and_then(|()| file.sync_data())
            .doing("write", path)?;
        Ok(lines::split(&format!("{text}{lead}")).count() + 1)
    }
}
