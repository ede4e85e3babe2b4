//! OpenClaw: six start-up files that are cut in the middle, recent daily notes, and a trust record.

mod bootstrap;
mod config;
mod cut;
mod daily;
mod digest;
mod include;
mod places;
mod reader;
mod trust;
#[cfg(test)]
mod vectors;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use chrono_tz::Tz;
pub use places::workspaces;
pub use trust::{Trust, TrustRecord, is_guarded};

use self::config::Settings;
use self::places::Install;
use super::files::View;
use super::{AGENTS_FILE, Host, Load, LoadRequest, Session, Unit};

/// The release that the rules and limits in this folder describe.
pub const VERSION: &str = "2026.9.6";

const SOUL_FILE: &str = "SOUL.md";
const IDENTITY_FILE: &str = "IDENTITY.md";
const FIRST_RUN_FILE: &str = "BOOTSTRAP.md";

/// The agent that works in one workspace.
#[derive(Clone, Debug)]
pub struct OpenClaw {
    /// The workspace with links unresolved, which is how placeholders spell it.
    workspace: PathBuf,
    settings: Settings,
    pub problem: Option<String>,
}

pub fn recognizes(root: &Path) -> bool {
    let holds = |name: &str| root.join(name).exists();
    holds(".openclaw") || (holds(AGENTS_FILE) && (holds(SOUL_FILE) || holds(IDENTITY_FILE)))
}

pub fn ends_first_run(root: &Path, path: &str) -> bool {
    let view = View { root, overlay: &BTreeMap::new() };
    bootstrap::shows_use(path) && view.exists(FIRST_RUN_FILE) && bootstrap::is_first_run(view)
}

impl OpenClaw {
    /// The agent that owns `root`, or else one with the settings that agents get by default.
    pub fn new(host: &Host, root: &Path) -> Self {
        Self::owning(host, root).unwrap_or_else(|| Install::active(host).stranger(root))
    }

    pub fn owning(host: &Host, root: &Path) -> Option<Self> {
        let installs = Install::all(host, Some(root));
        let claims = installs.iter().filter_map(|install| Some((install.agent_in(root)?, install.is_configured())));
        // A profile's workspace is claimed twice, and the install with a config is the one in use.
        claims.min_by_key(|&(_, is_configured)| !is_configured).map(|(agent, _)| agent)
    }

    pub fn zone(&self) -> Option<Tz> {
        self.settings.zone
    }

    pub fn load(&self, view: View, request: &LoadRequest) -> Load {
        let mut files = bootstrap::load(self, view, request);
        files.extend(daily::load(&self.settings, view, request));
        Load::new(Unit::Utf16, Some(self.settings.total_cap), files)
    }

    pub fn gives(&self, root: &Path, path: &str, session: Session) -> bool {
        if daily::is_note(path) {
            return self.settings.daily.enabled && daily::reaches(session);
        }
        let view = View { root, overlay: &BTreeMap::new() };
        self.settings.injects
            && bootstrap::files_for(session).contains(&path)
            && (path != FIRST_RUN_FILE || bootstrap::is_first_run(view))
    }
}
