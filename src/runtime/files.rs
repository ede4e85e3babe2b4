//! Reading files without hanging or running out of memory, with planned changes laid over them.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Component, Path, PathBuf};

/// Well above what any runtime loads.
const MAX_BYTES: u64 = 16 * 1024 * 1024;

#[derive(Debug, thiserror::Error)]
pub enum Unreadable {
    #[error("not a regular file")]
    NotRegular,
    #[error("larger than 16 MB")]
    TooLarge,
    #[error("{}", .0.kind())]
    Io(#[from] io::Error),
}

/// A file's text, or `None` if there is no such file.
pub type Contents = Result<Option<String>, Unreadable>;

pub fn read(path: &Path) -> Contents {
    match regular_size(path)? {
        None => Ok(None),
        Some(size) if size > MAX_BYTES => Err(Unreadable::TooLarge),
        Some(_) => Ok(Some(read_up_to(path, MAX_BYTES)?)),
    }
}

/// Enough of a file to recognise its format. Empty if it can't be read.
pub fn sample(path: &Path) -> String {
    const SAMPLE_BYTES: u64 = 8 * 1024;
    match regular_size(path) {
        Ok(Some(_)) => read_up_to(path, SAMPLE_BYTES).unwrap_or_default(),
        _ => String::new(),
    }
}

/// The size of a regular file. Ask before opening, because opening a FIFO blocks.
pub fn regular_size(path: &Path) -> Result<Option<u64>, Unreadable> {
    match fs::metadata(path) {
        Ok(metadata) if metadata.is_file() => Ok(Some(metadata.len())),
        Ok(_) => Err(Unreadable::NotRegular),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

fn read_up_to(path: &Path, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(decode(&bytes))
}

/// Decodes as the runtimes do: a byte order mark stays, and bad bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0.into_owned()
}

/// The paths in a folder, sorted. Empty if it can't be listed.
pub fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

/// The path with links resolved, or as it is if it doesn't exist.
pub fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Removes `.` and `..` without asking the file system.
pub fn normalize(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = normal.pop(),
            _ => normal.push(component),
        }
    }
    normal
}

pub fn is_named(path: &Path, name: &str) -> bool {
    path.file_name().is_some_and(|own| own == name)
}

/// The file system as it would be after the planned changes.
/// Its methods take absolute paths, or paths relative to the workspace.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub root: &'a Path,
    pub overlay: &'a BTreeMap<String, Option<String>>,
}

impl View<'_> {
    /// The path as it is shown: relative with `/`, or absolute if outside the workspace.
    pub fn label(&self, path: impl AsRef<Path>) -> String {
        let path = self.root.join(path);
        match path.strip_prefix(self.root) {
            Ok(relative) => relative.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"),
            Err(_) => path.display().to_string(),
        }
    }

    pub fn read(&self, path: impl AsRef<Path>) -> Contents {
        match self.overlay.get(&self.label(&path)) {
            Some(planned) => Ok(planned.clone()),
            None => read(&self.root.join(path)),
        }
    }

    pub fn exists(&self, path: impl AsRef<Path>) -> bool {
        match self.overlay.get(&self.label(&path)) {
            Some(planned) => planned.is_some(),
            None => self.root.join(path).exists(),
        }
    }

    /// The workspace paths that the planned changes create or edit.
    pub fn planned(&self) -> impl Iterator<Item = &str> {
        self.overlay.iter().filter(|(_, text)| text.is_some()).map(|(path, _)| path.as_str())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::Machine;

    #[test]
    fn decoding_keeps_the_byte_order_mark() {
        assert_eq!(decode(b"\xef\xbb\xbfa\xffb"), "\u{feff}a\u{fffd}b");
    }

    #[test]
    fn only_regular_files_of_a_sane_size_are_read() {
        let machine = Machine::new();
        machine.write("folder/file", "");
        File::create(machine.path("huge")).unwrap().set_len(MAX_BYTES + 1).unwrap();
        assert!(matches!(read(&machine.path("absent")), Ok(None)));
        assert!(matches!(read(&machine.path("folder")), Err(Unreadable::NotRegular)));
        assert!(matches!(read(&machine.path("huge")), Err(Unreadable::TooLarge)));
    }

    #[test]
    #[cfg(unix)]
    fn fifos_and_link_loops_are_refused() {
        let machine = Machine::new();
        machine.symlink("loop", "loop");
        machine.run("mkfifo", &["fifo"]);
        assert!(matches!(read(&machine.path("loop")), Err(Unreadable::Io(_))));
        assert!(matches!(read(&machine.path("fifo")), Err(Unreadable::NotRegular)));
        assert_eq!(sample(&machine.path("fifo")), "");
    }
}
