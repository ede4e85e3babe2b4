//! The one error type: a cause, and the way out.

use std::fmt;
use std::io::{self, ErrorKind};
use std::path::Path;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub cause: String,
    pub hint: String,
}

impl Error {
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: hint.into() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}; {}", self.cause, self.hint)
    }
}

impl std::error::Error for Error {}

pub trait IoContext<T> {
    /// Names what was being done, and to which file.
    fn doing(self, verb: &str, path: impl AsRef<Path>) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn doing(self, verb: &str, path: impl AsRef<Path>) -> Result<T> {
        self.map_err(|error| {
            let hint = match error.kind() {
                ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::FileTooLarge => {
                    "free some disk space and try again"
                }
                ErrorKind::PermissionDenied => "check who owns it and its folder, and their permissions",
                ErrorKind::ReadOnlyFilesystem => "mount the file system for writing",
                ErrorKind::NotFound => "check the path",
                _ => "fix that and try again",
            };
            Error::new(format!("can't {verb} {}: {error}", path.as_ref().display()), hint)
        })
    }
}
