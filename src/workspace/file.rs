//! Reading one file.

use std::fs::Metadata;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::{EntryRef, Listed, Workspace};
use crate::error::{Error, IoContext, Result};
use crate::markdown::{Document, Encoding, Form, byte_size, decode, grouped};

pub const MAX_FILE_BYTES: u64 = 16 << 20;
/// Time and memory grow with the number of entries, and a file within the size limit can hold millions.
const MAX_LINES: usize = 400_000;

/// A memory file, read and parsed.
#[derive(Debug)]
pub struct File {
    pub listed: Listed,
    pub encoding: Encoding,
    pub document: Document,
}

impl std::ops::Deref for File {
    type Target = Listed;

    fn deref(&self) -> &Listed {
        &self.listed
    }
}

impl File {
    pub fn new(listed: Listed, bytes: &[u8], form: Form) -> Self {
        let (text, encoding) = decode(bytes);
        Self { listed, encoding, document: Document::parse(text, form) }
    }

    pub fn text(&self) -> &str {
        &self.document.text
    }

    pub fn entry(&self, index: usize) -> EntryRef<'_> {
        EntryRef { file: self, index }
    }

    pub fn entries(&self) -> impl DoubleEndedIterator<Item = EntryRef<'_>> + Clone {
        (0..self.document.entries.len()).map(|index| self.entry(index))
    }

    /// The entries right under a heading, without those of its subsections.
    pub fn entries_in(&self, section: usize) -> impl DoubleEndedIterator<Item = EntryRef<'_>> + Clone {
        self.document.sections[section].entries.clone().map(|index| self.entry(index))
    }

    /// The entries under a heading and its subsections.
    pub fn entries_below(&self, section: usize) -> impl DoubleEndedIterator<Item = EntryRef<'_>> + Clone {
        self.document.family_entries(section).map(|index| self.entry(index))
    }
}

impl Workspace {
    pub fn read(&self, listed: &Listed) -> Result<File> {
        let bytes = std::fs::read(self.root.join(&listed.path)).doing("read", &listed.path)?;
        Ok(File::new(listed.clone(), &bytes, self.form(&listed.path)))
    }

    pub fn form(&self, path: &str) -> Form {
        match () {
            () if self.setup.keeps_records(path) => Form::Records,
            () if Path::new(path).extension().is_some_and(|end| end.eq_ignore_ascii_case("json")) => Form::Conversation,
            () => Form::Markdown,
        }
    }
}

/// The bytes of a file that no listing has vouched for. None if it doesn't exist.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        metadata => {
            check_readable(&path.to_string_lossy(), metadata.doing("read", path)?)?;
            std::fs::read(path).map(Some).doing("read", path)
        }
    }
}

/// Reading a pipe or a device could hang.
pub(super) fn check_readable(path: &str, metadata: Metadata) -> Result<Metadata> {
    if !metadata.is_file() {
        return Err(Error::new(format!("{path} is not a regular file"), "replace it with one, or move it away"));
    }
    if metadata.len() > MAX_FILE_BYTES {
        let cause = format!(
            "{path} has {} bytes, and the limit is {} a file",
            grouped(metadata.len() as usize),
            byte_size(MAX_FILE_BYTES)
        );
        return Err(Error::new(cause, "split it into smaller files"));
    }
    Ok(metadata)
}

/// Reads the file only if it is large enough to have too many lines that aren't empty.
pub(super) fn check_line_count(path: &str, real: impl FnOnce() -> PathBuf, size: u64) -> Result<()> {
    if size <= 2 * MAX_LINES as u64 {
        return Ok(());
    }
    let lines = memchr::memchr_iter(b'\n', &std::fs::read(real()).doing("read", path)?).count();
    if lines > MAX_LINES {
        let cause = format!("{path} has {} lines, and the limit is {} a file", grouped(lines), grouped(MAX_LINES));
        return Err(Error::new(cause, "split it into smaller files"));
    }
    Ok(())
}
