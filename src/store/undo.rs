//! Undo: the inverse of an operation, carried over to the files as they are now.

use super::{FileWrite, Operation, Store, Writer, line_hashes, slot};
use crate::error::{Error, Result};
use crate::markdown::rebase::rebase;
use crate::markdown::{Encoding, decode, excerpt, lines};

type Bytes<'a> = Option<&'a [u8]>;

/// `current` with the change from `from` to `to`, and the lines to remove that were gone already. None is no file.
pub(super) fn carry_over(path: &str, from: Bytes, to: Bytes, current: Bytes) -> Result<(Option<Vec<u8>>, Vec<String>)> {
    if current == from || current == to {
        return Ok((to.map(<[u8]>::to_vec), Vec::new()));
    }
    let conflict = |detail: String| {
        Error::new(
            format!("{path} has changed since, so this conflicts: {detail}"),
            "nothing was written; undo the later change first, or edit the file by hand",
        )
    };
    if current.is_none() {
        return Err(conflict("the file is gone".into()));
    }
    let [(old, _), (new, _), (now, encoding)] = [from, to, current].map(|bytes| decode(bytes.unwrap_or_default()));
    let is_plain_text = [from, to]
        .iter()
        .all(|bytes| matches!(decode(bytes.unwrap_or_default()).1, Encoding::Utf8 | Encoding::Utf8WithBom));
    let rebased = rebase(&old, &new, &now).map_err(|lines| {
        conflict(format!("\"{}\" now reads \"{}\"", excerpt(&lines.expected, 100), excerpt(&lines.found, 100)))
    })?;
    let is_json = path.to_lowercase().ends_with(".json");
    let bytes = encoding
        .encode(&rebased.text)
        .filter(|_| is_plain_text && !is_json)
        .ok_or_else(|| conflict("it can't be merged line by line".into()))?;
    let is_emptied = to.is_none() && lines::is_blank(&rebased.text);
    Ok(((!is_emptied).then_some(bytes), rebased.already_gone))
}

impl Store<'_> {
    /// The writes that undo `operation`, given a way to read the files.
    pub fn inverse_by(
        &self,
        operation: &Operation,
        mut read: impl FnMut(&str) -> Result<Option<Vec<u8>>>,
    ) -> Result<Vec<FileWrite>> {
        let writes = self.writes(operation)?;
        let moved_to = |path: &str| writes.iter().find(|write| write.moved_from.as_deref() == Some(path));
        let mut inverse = Vec::new();
        for write in writes.iter().filter(|write| moved_to(&write.path).is_none()) {
            let current = read(&write.path)?;
            let origin = write.moved_from.as_ref().and_then(|from| writes.iter().find(|other| other.path == *from));
            let restored = origin.unwrap_or(write).before.as_deref();
            let (after, gone) = carry_over(&write.path, write.after.as_deref(), restored, current.as_deref())?;
            let is_void = after == current && current != write.after;
            self.check_not_taken_later(
                operation,
                &write.path,
                if is_void { write.after.clone().unwrap_or_default() } else { gone.join("\n").into() },
            )?;
            let was_private = operation.file(&write.path).is_some_and(|file| file.was_private);
            match origin {
                None => inverse.push(FileWrite::new(&write.path, current, after).private_if(was_private)),
                // A moved file goes back with whatever it has gained.
                Some(origin) if read(&origin.path)?.is_none() && current.is_some() => {
                    inverse.push(FileWrite {
                        moved_from: Some(write.path.clone()),
                        ..FileWrite::new(&origin.path, None, after)
                    });
                    inverse.push(FileWrite::new(&write.path, current, None));
                }
                Some(origin) => {
                    let cause = format!(
                        "{} can't move back to {}: one is gone, or the other exists again",
                        write.path, origin.path
                    );
                    return Err(Error::new(cause, "nothing was written; move the file by hand"));
                }
            }
        }
        inverse.retain(|write| write.before != write.after);
        Ok(inverse)
    }

    /// If a later operation moved a line on, undoing its first move would leave it in two places.
    fn check_not_taken_later(&self, operation: &Operation, path: &str, gone: Vec<u8>) -> Result<()> {
        let gone = operation.file(path).map(|file| &file.added & &line_hashes(&gone)).unwrap_or_default();
        let mut later = if gone.is_empty() { Vec::new() } else { self.operations_after(operation.id) };
        later.reverse();
        let undone = Operation::undone(&later);
        let took_it = |later: &&Operation| {
            !undone.contains(&later.id) && later.file(path).is_some_and(|file| !file.removed.is_disjoint(&gone))
        };
        later.iter().find(took_it).map_or(Ok(()), |later| {
            let cause = format!("this conflicts with operation {}, which changed the same lines of {path}", later.id);
            Err(Error::new(cause, format!("nothing was written; run `memtend undo {}` first", later.id)))
        })
    }
}

impl Writer<'_> {
    pub fn inverse(&mut self, operation: &Operation) -> Result<Vec<FileWrite>> {
        let store = self.store;
        store.inverse_by(operation, |path| self.read(path))
    }

    /// Removes the folders that an operation created, if its undo has left them empty.
    pub fn remove_new_folders(&self, operation: &Operation) {
        for file in operation.files.iter().rev().filter(|file| file.new_folders > 0) {
            if let Ok(real) = self.workspace.real_path(&file.path) {
                slot::remove_folders(&real, file.new_folders.min(file.path.matches('/').count()));
            }
        }
    }
}
