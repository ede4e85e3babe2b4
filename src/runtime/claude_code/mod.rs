//! Claude Code: instruction files, which load whole, and an index of topic files, which is cut.

mod index;
mod instructions;
mod markdown;
mod places;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

#[cfg(test)]
pub use places::POLICY_FOLDER_VAR;
pub use places::{owns, project_memory, workspaces};

use super::files::{self, View};
use super::{Host, Load, MEMORY_FILE, Session, Unit};

/// The release that the rules and limits in this folder describe.
pub const VERSION: &str = "2.1.240";
const INSTRUCTIONS_FILE: &str = "CLAUDE.md";

#[derive(Clone, Debug)]
pub struct ClaudeCode {
    /// The folder that Claude Code is run in. Finding it can take a search, so it waits for the first load.
    project: OnceLock<Option<PathBuf>>,
    pub problem: Option<String>,
    /// False for a project that keeps its own memory beside its CLAUDE.md. Its other files are no topics.
    pub keeps_index: bool,
}

pub fn recognizes(root: &Path) -> bool {
    has_instructions(root) || index::is_in(root)
}

fn has_instructions(root: &Path) -> bool {
    root.join(INSTRUCTIONS_FILE).exists() || root.join(".claude").join(INSTRUCTIONS_FILE).exists()
}

impl ClaudeCode {
    pub fn new(host: &Host, root: &Path) -> Self {
        let problem = places::settings_error(host, root).map(|error| error.with_defaults("the usual memory folder"));
        let keeps_index = !has_instructions(root) || owns(host, root) || index::is_in(root);
        Self { project: OnceLock::new(), problem, keeps_index }
    }

    fn project(&self, host: &Host, root: &Path) -> Option<&Path> {
        self.project.get_or_init(|| places::project_of(host, root)).as_deref()
    }

    pub fn load(&self, host: &Host, view: View, session: Session) -> Load {
        let project = self.project(host, view.root);
        let mut files = instructions::load(host, view, project, session);
        // A workspace that is the project itself has its index elsewhere.
        let elsewhere = project.filter(|&project| project == view.root && !view.exists(MEMORY_FILE));
        let memory = elsewhere.and_then(|project| project_memory(host, project));
        let index = memory.as_deref().unwrap_or(view.root).join(MEMORY_FILE);
        // An index that an instruction file imports is already there, and whole.
        if files.iter().all(|file| file.path != view.label(&index)) {
            files.extend(index::load(view, &index, session));
        }
        Load::new(Unit::Utf16, None, files)
    }

    pub fn gives(&self, host: &Host, root: &Path, path: &str, session: Session) -> bool {
        if files::is_named(Path::new(path), MEMORY_FILE) && session.is_shared() {
            return false;
        }
        // Any file can be imported, so only following the imports tells.
        let is_instruction = || {
            let stand_in = (!root.join(path).exists()).then(|| (path.to_owned(), Some(String::new())));
            let view = View { root, overlay: &BTreeMap::from_iter(stand_in) };
            instructions::load(host, view, self.project(host, root), session).iter().any(|file| file.path == path)
        };
        path == MEMORY_FILE || is_instruction()
    }
}
