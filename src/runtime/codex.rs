//! Codex: one instruction file for each folder from the git root down, sharing one byte budget.

use std::path::Path;

use serde::Deserialize;

use super::config::{self, ConfigError};
use super::files::{self, View};
use super::text;
use super::{AGENTS_FILE, Host, Load, LoadedFile, MEMORY_FILE, Unit, git};
use crate::markdown::grouped;

/// The default of `project_doc_max_bytes`, as reported; no particular version was examined.
const DEFAULT_MAX_BYTES: usize = 32_768;
const OVERRIDE_FILE: &str = "AGENTS.override.md";

#[derive(Clone, Debug)]
pub struct Codex {
    max_bytes: usize,
    pub problem: Option<String>,
}

/// Instructions in a repository. With memory beside them, some other runtime is at work.
pub fn recognizes(root: &Path) -> bool {
    let holds = |name: &str| root.join(name).exists();
    (holds(AGENTS_FILE) || holds(OVERRIDE_FILE))
        && !holds(MEMORY_FILE)
        && !holds("memory")
        && git::checkout_root(root).is_some()
}

pub fn gives(root: &Path, path: &str) -> bool {
    path == OVERRIDE_FILE || (path == AGENTS_FILE && !root.join(OVERRIDE_FILE).exists())
}

impl Codex {
    pub fn new(host: &Host) -> Self {
        let home = host.path_var("CODEX_HOME").unwrap_or_else(|| host.home.join(".codex"));
        let configured = configured_max_bytes(&home.join("config.toml"));
        let defaults = format!("{} bytes in all", grouped(DEFAULT_MAX_BYTES));
        let problem = configured.as_ref().err().map(|error| error.with_defaults(&defaults));
        Self { max_bytes: configured.ok().flatten().unwrap_or(DEFAULT_MAX_BYTES), problem }
    }

    pub fn load(&self, view: View) -> Load {
        let top = git::checkout_root(view.root).unwrap_or(view.root);
        let folders: Vec<&Path> = view.root.ancestors().take_while(|folder| folder.starts_with(top)).collect();
        let mut files = Vec::new();
        let mut left = self.max_bytes;
        for folder in folders.into_iter().rev() {
            let mut overridden = false;
            for path in [OVERRIDE_FILE, AGENTS_FILE].map(|name| view.label(folder.join(name))) {
                let source = match view.read(&path) {
                    Ok(Some(source)) => source,
                    Ok(None) => continue,
                    Err(cause) => {
                        files.push(LoadedFile::unreadable(path, &cause));
                        continue;
                    }
                };
                let size = source.len();
                let file = LoadedFile::new(path, source, size);
                let file = if overridden {
                    file.left_out(format!("{OVERRIDE_FILE} beside it loads instead."))
                } else {
                    self.fit(file, left)
                };
                overridden = true;
                left -= file.loaded;
                files.push(file);
            }
        }
        Load::new(Unit::Bytes, Some(self.max_bytes), files)
    }

    fn fit(&self, file: LoadedFile, left: usize) -> LoadedFile {
        if file.source.trim().is_empty() {
            return file;
        }
        let shared = format!("Codex's instruction files share {} bytes", grouped(self.max_bytes));
        if left == 0 {
            return file.skipped(format!("{shared}, and none are left for this one."));
        }
        let kept = file.size.min(left);
        // The cut is made in bytes, so it can land inside a character.
        let injected = files::decode(&file.source.as_bytes()[..kept]);
        let file = file.injecting(injected, kept);
        if kept == file.size {
            return file;
        }
        let hidden = text::lines_of(&file.source, kept..file.size);
        file.cut(hidden, format!("{shared}, so the end is dropped without a marker."))
    }
}

fn configured_max_bytes(path: &Path) -> Result<Option<usize>, ConfigError> {
    #[derive(Deserialize)]
    struct Config {
        project_doc_max_bytes: Option<usize>,
    }

    let text = config::read(path)?.unwrap_or_default();
    let config: Config = toml::from_str(&text).map_err(|error| {
        let before = error.span().and_then(|span| text.get(..span.start));
        ConfigError::syntax(path, "TOML", before.map(|before| before.split('\n').count()))
    })?;
    Ok(config.project_doc_max_bytes)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::{Machine, filler, states};
    use crate::runtime::{FileState::*, Runtime};

    #[test]
    fn the_limit_counts_bytes() {
        for (size, state, hidden) in [(32_767, Whole, vec![]), (32_768, Whole, vec![]), (32_769, Cut, vec![(2, 2)])] {
            let machine = Machine::new();
            machine.write("w/AGENTS.md", &format!("#\n{}", filler(Unit::Bytes, size - 2)));
            let load = machine.load("w", Runtime::Codex);
            let file = &load.files[0];
            assert_eq!((file.state, file.size, &file.hidden), (state, size, &hidden));
            assert_eq!(load.used, size.min(32_768));
        }
    }

    #[test]
    fn folders_share_the_budget_from_the_git_root_down() {
        let machine = Machine::new();
        machine.write(".codex/config.toml", "project_doc_max_bytes = 8");
        machine.write("AGENTS.md", "outside the repository");
        machine.folder("repo/.git");
        machine.write("repo/AGENTS.override.md", "1234");
        machine.write("repo/AGENTS.md", "overridden");
        machine.write("repo/a/AGENTS.md", "記憶");
        machine.write("repo/a/b/AGENTS.md", "late\n");
        let load = machine.load("repo/a/b", Runtime::Codex);
        let expected =
            [("AGENTS.override.md", Whole), ("AGENTS.md", Excluded), ("AGENTS.md", Cut), ("AGENTS.md", Skipped)];
        assert_eq!(states(&load), expected);
        assert_eq!(load.files[2].text.as_deref(), Some("記\u{fffd}"));
        assert_eq!(load.files[3].hidden, [(1, 1)]);
    }
}
