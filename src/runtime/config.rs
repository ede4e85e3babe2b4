//! Reading a runtime's config file, and saying so when that fails.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use super::files;

/// Why a config file can't be used.
///
/// Configs hold keys, and parsers quote the text that they stumble over. So the cause is always
/// in our own words, never the parser's.
#[derive(Debug)]
pub struct ConfigError {
    path: PathBuf,
    cause: String,
}

impl ConfigError {
    pub fn new(path: &Path, cause: impl Display) -> Self {
        Self { path: path.to_owned(), cause: cause.to_string() }
    }

    pub fn syntax(path: &Path, format: &str, line: Option<usize>) -> Self {
        let place = line.map(|line| format!(" at line {line}")).unwrap_or_default();
        Self::new(path, format!("invalid {format}{place}"))
    }

    /// The sentence for the gauge.
    pub fn with_defaults(&self, defaults: &str) -> String {
        format!("{} can't be read ({}); using the defaults: {defaults}", self.path.display(), self.cause)
    }
}

/// A config's text. An absent or blank file is `None`, which means the defaults and is no error.
pub fn read(path: &Path) -> Result<Option<String>, ConfigError> {
    let text = files::read(path).map_err(|cause| ConfigError::new(path, cause))?.unwrap_or_default();
    let text = text.trim_start_matches('\u{feff}');
    Ok((!text.trim().is_empty()).then(|| text.to_owned()))
}
