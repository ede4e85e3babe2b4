//! Reading a file that is about to be replaced.

use std::fs::{File, OpenOptions};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Writer;
use crate::error::{Error, IoContext, Result};
use crate::platform::{self, Against, Lease};
use crate::workspace::read_bytes;

/// How long another program may keep a file open before we give up on it.
const PATIENCE: Duration = Duration::from_secs(2);
/// The same, where we can make do with what is there.
pub(super) const BRIEFLY: Duration = Duration::from_millis(250);
/// A process may have only so many files open. The sweep protects the files beyond these.
const MOST_LEASES: usize = 100;

#[derive(Default)]
pub(super) struct Holds {
    leases: Vec<File>,
    runtime_locks: Vec<(PathBuf, File)>,
}

/// Tries until `attempt` gives something, or `patience` runs out.
fn poll<T>(patience: Duration, mut attempt: impl FnMut() -> Result<Option<T>>) -> Result<Option<T>> {
    let start = Instant::now();
    loop {
        match attempt()? {
            None if start.elapsed() < patience => {
                std::thread::sleep((start.elapsed() / 20).max(Duration::from_micros(50)))
            }
            outcome => return Ok(outcome),
        }
    }
}

/// A file's content, read at a moment when no other process was writing it, if such a moment came.
pub(super) struct Quiet {
    pub file: File,
    pub bytes: Vec<u8>,
    pub lease: Lease,
}

pub(super) fn read_quietly(path: &Path, against: Against, patience: Duration) -> Result<Option<Quiet>> {
    let open = || match OpenOptions::new().read(true).append(against == Against::Everyone).open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.doing("open", path).map(|file| Some((platform::lease(&file, against), file))),
    };
    let is_busy = |opened: &Option<(Lease, File)>| matches!(opened, Some((Lease::Busy, _)));
    let opened = poll(patience, || Ok(Some(open()?).filter(|opened| !is_busy(opened))))?.map_or_else(open, Ok)?;
    let Some((lease, mut file)) = opened else { return Ok(None) };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes).doing("read", path)?;
    Ok(Some(Quiet { file, bytes, lease }))
}

/// Reads a file that an agent may keep open, but not one that it has emptied in order to rewrite it.
pub(super) fn read_live(real: &Path, against: Against) -> Result<Option<Quiet>> {
    match read_quietly(real, against, BRIEFLY)? {
        Some(quiet) if quiet.lease == Lease::Busy && quiet.bytes.is_empty() => {
            Err(Error::new(format!("another program is writing {}", real.display()), "try again in a moment"))
        }
        quiet => Ok(quiet),
    }
}

pub(super) fn live_bytes(real: &Path) -> Result<Vec<u8>> {
    Ok(read_live(real, Against::Writers)?.map(|quiet| quiet.bytes).unwrap_or_default())
}

impl Writer<'_> {
    /// Reads a file in order to replace it, and keeps other writers waiting until the next commit.
    pub fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let real = self.workspace.real_path(path)?;
        self.lock_for_runtime(path)?;
        read_bytes(&real)?;
        check_writable(path, &real)?;
        let Some(quiet) = read_quietly(&real, Against::Writers, PATIENCE)? else { return Ok(None) };
        if quiet.lease == Lease::Busy {
            let cause =
                format!("another program keeps {path} open for writing, and would go on writing to the old copy");
            return Err(Error::new(cause, "nothing was changed; try again once it has closed the file"));
        }
        if self.holds.leases.len() < MOST_LEASES {
            self.holds.leases.push(quiet.file);
        }
        Ok(Some(quiet.bytes))
    }

    pub(super) fn release_files(&mut self) {
        self.holds.leases.clear();
    }

    pub(super) fn lock_for_runtime(&mut self, path: &str) -> Result<()> {
        let is_new = |lock: &PathBuf| self.holds.runtime_locks.iter().all(|(held, _)| held != lock);
        let Some(lock) = self.workspace.setup.lock_file(path).filter(is_new) else { return Ok(()) };
        let existed = lock.exists();
        let file =
            platform::no_follow(OpenOptions::new().append(true).create(true)).open(&lock).doing("open", &lock)?;
        if !existed {
            platform::give_to_folder_owner(&lock).doing("hand over", &lock)?;
        }
        poll(5 * PATIENCE, || Ok(file.try_lock().ok()))?.ok_or_else(|| {
            Error::new(format!("the agent holds the lock on {path}"), "nothing was changed; try again in a moment")
        })?;
        self.holds.runtime_locks.push((lock, file));
        Ok(())
    }
}

/// An exchange needs no permission on the file itself, and root needs none at all. Read-only still means "don't".
pub(super) fn check_not_read_only(path: &str, real: &Path) -> Result<()> {
    if real.metadata().is_ok_and(|metadata| metadata.permissions().readonly() || !platform::may_write(real)) {
        let what = if real.is_dir() { "the folder of " } else { "" };
        return Err(Error::new(
            format!("{what}{path} is read-only"),
            format!("nothing was changed; allow writing with `chmod u+w {}`", real.display()),
        ));
    }
    Ok(())
}

fn check_writable(path: &str, real: &Path) -> Result<()> {
    if real.metadata().is_ok_and(|metadata| platform::link_count(&metadata) > 1) {
        return Err(Error::new(
            format!("{path} has another name (a hard link), and replacing it would split the two"),
            "nothing was changed; make one of them a copy or a symbolic link",
        ));
    }
    check_not_read_only(path, real)?;
    real.ancestors().skip(1).find(|folder| folder.exists()).map_or(Ok(()), |folder| check_not_read_only(path, folder))
}
