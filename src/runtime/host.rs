//! The home folder, the current folder and the environment.

use std::collections::HashMap;
use std::fmt;
use std::path::{Path, PathBuf};

use super::files;

/// The process's surroundings, captured once so that tests can invent them.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Host {
    pub home: PathBuf,
    pub cwd: PathBuf,
    pub vars: HashMap<String, String>,
}

impl Host {
    /// An environment variable. An empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<&str> {
        self.vars.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    /// The absolute path that an environment variable names.
    pub(super) fn path_var(&self, name: &str) -> Option<PathBuf> {
        let value = self.var(name)?.trim();
        (!value.is_empty()).then(|| self.resolve(value, &self.cwd))
    }

    /// A path as people write it: starting with `~`, absolute, or relative to `base`.
    pub(super) fn resolve(&self, written: &str, base: &Path) -> PathBuf {
        let path = match Path::new(written).strip_prefix("~") {
            Ok(rest) => self.home.join(rest),
            Err(_) => base.join(written),
        };
        files::normalize(&path)
    }
}

/// Leaves out the variables, because they hold keys.
impl fmt::Debug for Host {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Host").field("home", &self.home).field("cwd", &self.cwd).finish_non_exhaustive()
    }
}
