//! All that differs between operating systems. Elsewhere than on Unix, each function does the portable thing.

use std::fs::{DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;

pub use system::*;

/// Creates a folder, and any above it, that only the user can enter.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    private_folders(DirBuilder::new().recursive(true)).create(path)
}

/// Writes a whole file that only the user can read. A reader sees the old content or the new, never a part.
pub fn replace_private_file(path: &Path, content: &[u8], durability: Durability) -> io::Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    create_private_folder(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    io::Write::write_all(file.as_file_mut(), content)?;
    if durability == Durability::Synced {
        file.as_file().sync_all()?;
    }
    file.persist(path)?;
    if durability == Durability::Synced { sync_folder(folder) } else { Ok(()) }
}

/// Whether Unix permission bits let nobody but the owner read a file.
pub fn is_private_mode(mode: u32) -> bool {
    mode & 0o044 == 0
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    Synced,
    /// For what can be made again after a power cut.
    Cached,
}

/// Whether other processes have a file open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lease {
    /// None has, and one that tries now waits until this handle closes.
    Held,
    Busy,
    Unsupported,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Against {
    Writers,
    Everyone,
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};

    use rustix::fs::{Access, CWD, OFlags, RenameFlags};
    use rustix::io::Errno;
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};

    use super::*;

    pub(super) fn private_folders(builder: &mut DirBuilder) -> &mut DirBuilder {
        builder.mode(0o700)
    }

    pub fn private_files(options: &mut OpenOptions) -> &mut OpenOptions {
        options.mode(0o600)
    }

    /// Refuses to open a symbolic link.
    pub fn no_follow(options: &mut OpenOptions) -> &mut OpenOptions {
        options.custom_flags(OFlags::NOFOLLOW.bits().cast_signed())
    }

    /// Device and inode.
    pub fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
        Some((metadata.dev(), metadata.ino()))
    }

    /// When the inode last changed, in nanoseconds. Unlike the modification time, no program can set it back.
    pub fn changed_at(metadata: &Metadata) -> Option<i64> {
        Some(metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec()))
    }

    pub fn link_count(metadata: &Metadata) -> u64 {
        metadata.nlink()
    }

    /// Whether the permission bits show, without opening the file, that this user can read it.
    pub fn is_plainly_readable(metadata: &Metadata) -> bool {
        static USER: std::sync::LazyLock<u32> = std::sync::LazyLock::new(|| rustix::process::geteuid().as_raw());
        let needed = if metadata.uid() == *USER { 0o400 } else { 0o044 };
        metadata.mode() & needed == needed
    }

    pub fn is_private(metadata: &Metadata) -> bool {
        is_private_mode(metadata.mode())
    }

    pub fn may_write(path: &Path) -> bool {
        rustix::fs::access(path, Access::WRITE_OK).is_ok()
    }

    pub fn copy_owner(from: &Metadata, to: &File) -> io::Result<()> {
        let ours = to.metadata()?;
        if (ours.uid(), ours.gid()) == (from.uid(), from.gid()) {
            return Ok(());
        }
        // Only a group's members can give it a file. Where it has no rights of its own, nobody misses it.
        let is_group_moot = ours.uid() == from.uid() && (from.mode() >> 3) & 0o7 == from.mode() & 0o7;
        let given = std::os::unix::fs::fchown(to, Some(from.uid()), Some(from.gid()));
        given.or_else(|error| if is_group_moot { Ok(()) } else { Err(error) })
    }

    /// Copies extended attributes, which on Linux include access lists, as far as the user may set them.
    pub fn copy_attributes(from: &Path, to: &File) {
        const MOST_BYTES: usize = 1 << 16;
        let (mut names, mut value) = (vec![0_u8; MOST_BYTES], vec![0_u8; MOST_BYTES]);
        let length = rustix::fs::listxattr(from, &mut names[..]).unwrap_or(0);
        for name in names[..length].split(|byte| *byte == 0).filter(|name| !name.is_empty()) {
            if let Ok(size) = rustix::fs::getxattr(from, name, &mut value[..]) {
                let _ = rustix::fs::fsetxattr(to, name, &value[..size], rustix::fs::XattrFlags::empty());
            }
        }
    }

    /// Gives what root creates to the owner of its folder, so that an agent running as that user can write it.
    pub fn give_to_folder_owner(path: &Path) -> io::Result<()> {
        let Some(folder) = path.parent().filter(|_| rustix::process::geteuid().is_root()) else { return Ok(()) };
        let owner = folder.metadata()?;
        std::os::unix::fs::lchown(path, Some(owner.uid()), Some(owner.gid()))
    }

    pub fn sync_folder(path: &Path) -> io::Result<()> {
        File::open(path)?.sync_all()
    }

    /// Swaps two files in one step. Gives false where the file system can't.
    pub fn exchange(first: &Path, second: &Path) -> io::Result<bool> {
        match rustix::fs::renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => Ok(false),
            result => Ok(result.map(|()| true)?),
        }
    }

    pub fn rename_unless_exists(from: &Path, to: &Path) -> io::Result<()> {
        match rustix::fs::renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP) => link_and_remove(from, to),
            result => Ok(result?),
        }
    }

    pub fn free_space(path: &Path) -> Option<u64> {
        rustix::fs::statvfs(path).ok().map(|volume| volume.f_bavail.saturating_mul(volume.f_frsize))
    }

    #[cfg(target_os = "linux")]
    pub fn lease(file: &File, against: Against) -> Lease {
        use std::os::fd::AsRawFd;
        let kind = if against == Against::Writers { libc::F_RDLCK } else { libc::F_WRLCK };
        // SAFETY: both calls take plain integers, and the descriptor is open. The kernel tells a lease's
        // holder of a waiting process with SIGIO, which would otherwise end us.
        let result = unsafe {
            libc::signal(libc::SIGIO, libc::SIG_IGN);
            libc::fcntl(file.as_raw_fd(), libc::F_SETLEASE, kind)
        };
        match result {
            0 => Lease::Held,
            _ if io::Error::last_os_error().kind() == io::ErrorKind::WouldBlock => Lease::Busy,
            _ => Lease::Unsupported,
        }
    }

    #[cfg(not(target_os = "linux"))]
    pub fn lease(_: &File, _: Against) -> Lease {
        Lease::Unsupported
    }

    /// Makes a write past the file size limit an error, not the end of the process.
    pub fn survive_size_limit() {
        // SAFETY: ignoring a signal installs no code.
        unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
    }

    /// Calls `handle`, on a thread of its own, for each signal that should end or stop the program.
    pub fn on_signals(handle: impl Fn(Signal) + Send + 'static) -> io::Result<()> {
        let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGHUP, SIGINT, SIGQUIT, SIGTSTP])?;
        std::thread::spawn(move || {
            for number in &mut signals {
                handle(match number {
                    SIGTSTP => Signal::Stop,
                    SIGINT | SIGQUIT => Signal::Interrupt,
                    _ => Signal::End,
                });
            }
        });
        Ok(())
    }

    /// Hands the terminal to the shell, and returns at `fg`.
    pub fn stop_process() {
        let _ = signal_hook::low_level::emulate_default_handler(SIGTSTP);
    }

    /// Ends the process as a power cut would.
    #[cfg(debug_assertions)]
    pub fn kill_process() {
        let _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::KILL);
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    End,
    Interrupt,
    Stop,
}

fn link_and_remove(from: &Path, to: &Path) -> io::Result<()> {
    match std::fs::hard_link(from, to) {
        Ok(()) => std::fs::remove_file(from),
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists || to.exists() => Err(error),
        Err(_) => std::fs::rename(from, to),
    }
}

#[cfg(not(unix))]
mod system {
    use super::*;

    pub(super) fn private_folders(builder: &mut DirBuilder) -> &mut DirBuilder {
        builder
    }

    pub fn private_files(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    pub fn no_follow(options: &mut OpenOptions) -> &mut OpenOptions {
        options
    }

    pub fn identity(_: &Metadata) -> Option<(u64, u64)> {
        None
    }

    pub fn changed_at(_: &Metadata) -> Option<i64> {
        None
    }

    pub fn link_count(_: &Metadata) -> u64 {
        1
    }

    pub fn is_plainly_readable(_: &Metadata) -> bool {
        true
    }

    pub fn is_private(_: &Metadata) -> bool {
        false
    }

    pub fn may_write(_: &Path) -> bool {
        true
    }

    pub fn copy_owner(_: &Metadata, _: &File) -> io::Result<()> {
        Ok(())
    }

    pub fn copy_attributes(_: &Path, _: &File) {}

    pub fn give_to_folder_owner(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn sync_folder(_: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn exchange(_: &Path, _: &Path) -> io::Result<bool> {
        Ok(false)
    }

    pub fn rename_unless_exists(from: &Path, to: &Path) -> io::Result<()> {
        link_and_remove(from, to)
    }

    pub fn free_space(_: &Path) -> Option<u64> {
        None
    }

    pub fn lease(_: &File, _: Against) -> Lease {
        Lease::Unsupported
    }

    pub fn survive_size_limit() {}

    pub fn on_signals(_: impl Fn(Signal) + Send + 'static) -> io::Result<()> {
        Ok(())
    }

    pub fn stop_process() {}

    #[cfg(debug_assertions)]
    pub fn kill_process() {
        std::process::abort();
    }
}

/// Whether the user has turned colour off, as <https://no-color.org> describes.
pub fn is_colour_off() -> bool {
    std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
}
