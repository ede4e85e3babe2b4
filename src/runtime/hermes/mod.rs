//! Hermes: two small files of `§` records. Their size never cuts them, but a full one takes no more.

mod blocking;

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::config::{self, ConfigError};
use super::files::{self, View};
use super::{Host, Load, LoadedFile, MEMORY_FILE, Session, USER_FILE, Unit, text};
use crate::markdown::grouped;

/// The release that the rules and limits below describe.
pub const VERSION: &str = "0.19.0";
const DEFAULT_MEMORY_LIMIT: usize = 2_200;
const DEFAULT_USER_LIMIT: usize = 1_375;
const DELIMITER: &str = "\n§\n";

const FILES: [&str; 2] = [MEMORY_FILE, USER_FILE];
const WORKSPACE_FOLDER: &str = "memories";
const CONFIG_FILE: &str = "config.yaml";

#[derive(Clone, Debug)]
pub struct Hermes {
    settings: Settings,
    pub problem: Option<String>,
}

/// The `memory` section of the config.
#[derive(Clone, Debug, Default, Deserialize)]
struct Settings {
    memory_char_limit: Option<usize>,
    user_char_limit: Option<usize>,
    memory_enabled: Option<bool>,
    user_profile_enabled: Option<bool>,
}

fn home(host: &Host) -> PathBuf {
    host.path_var("HERMES_HOME").unwrap_or_else(|| host.home.join(".hermes"))
}

pub fn workspace(host: &Host) -> PathBuf {
    home(host).join(WORKSPACE_FOLDER)
}

/// The Hermes home around a workspace, which may not be the one that the environment names.
fn home_around(root: &Path) -> Option<&Path> {
    let parent = root.parent().filter(|_| files::is_named(root, WORKSPACE_FOLDER))?;
    (files::is_named(parent, ".hermes") || parent.join(CONFIG_FILE).exists()).then_some(parent)
}

pub fn owns(host: &Host, root: &Path) -> bool {
    home_around(root).is_some() || files::real(&workspace(host)) == root
}

pub fn recognizes(root: &Path) -> bool {
    FILES.iter().any(|name| files::sample(&root.join(name)).lines().any(|line| line.trim() == "§"))
}

pub fn lock_file(root: &Path, path: &str) -> PathBuf {
    root.join(format!("{path}.lock"))
}

impl Hermes {
    pub fn new(host: &Host, root: &Path) -> Self {
        let home = home_around(root).map_or_else(|| home(host), Path::to_owned);
        let settings = read_settings(&home.join(CONFIG_FILE));
        let (memory, user) = (grouped(DEFAULT_MEMORY_LIMIT), grouped(DEFAULT_USER_LIMIT));
        let defaults = format!("{memory} for {MEMORY_FILE}, {user} for {USER_FILE}");
        let problem = settings.as_ref().err().map(|error| error.with_defaults(&defaults));
        Self { settings: settings.unwrap_or_default(), problem }
    }

    pub fn limit(&self, path: &str) -> Option<usize> {
        match path {
            MEMORY_FILE => Some(self.settings.memory_char_limit.unwrap_or(DEFAULT_MEMORY_LIMIT)),
            USER_FILE => Some(self.settings.user_char_limit.unwrap_or(DEFAULT_USER_LIMIT)),
            _ => None,
        }
    }

    fn is_enabled(&self, path: &str) -> bool {
        match path {
            MEMORY_FILE => self.settings.memory_enabled != Some(false),
            USER_FILE => self.settings.user_profile_enabled != Some(false),
            _ => false,
        }
    }

    pub fn gives(&self, path: &str, session: Session) -> bool {
        self.is_enabled(path)
            && match session {
                Session::Main => true,
                Session::Group => path == USER_FILE,
                // Hermes starts these with its memory switched off.
                Session::Cron | Session::Subagent => false,
            }
    }

    pub fn load(&self, view: View, session: Session) -> Load {
        let files = FILES.iter().filter_map(|name| self.load_file(view, name, session));
        let total = FILES.iter().filter_map(|name| self.limit(name)).fold(0, usize::saturating_add);
        Load::new(Unit::CodePoints, Some(total), files.collect())
    }

    fn load_file(&self, view: View, name: &str, session: Session) -> Option<LoadedFile> {
        let limit = self.limit(name)?;
        let source = match view.read(name) {
            Ok(source) => source?,
            Err(cause) => return Some(LoadedFile::unreadable(name, &cause)),
        };
        // Python reads text with universal newlines.
        let raw = source.replace("\r\n", "\n").replace('\r', "\n");
        let mut records: Vec<&str> =
            raw.split(DELIMITER).map(python_strip).filter(|record| !record.is_empty()).collect();
        let tidy = records.join(DELIMITER);
        let file = LoadedFile::new(name, source, tidy.chars().count()).capped_at(limit);
        if !self.is_enabled(name) {
            return Some(file.left_out(format!("It is switched off in Hermes's {CONFIG_FILE}.")));
        }
        if !self.gives(name, session) {
            return Some(file.not_for(session));
        }

        let blocked: Vec<_> =
            records.iter().filter_map(|record| Some((*record, blocking::check(name, record)?))).collect();
        // Hermes drops exact repeats as it loads.
        let mut seen = HashSet::new();
        records.retain(|record| seen.insert(*record));
        let loaded = records.join(DELIMITER).chars().count();
        let notices: HashMap<&str, &str> = blocked.iter().map(|(record, why)| (*record, why.notice.as_str())).collect();
        let shown: Vec<&str> = records.iter().map(|record| *notices.get(record).unwrap_or(record)).collect();
        let file = file.injecting(shown.join(DELIMITER), loaded);
        if let Some((_, first)) = blocked.first() {
            let note = format!("Hermes hides an entry from the agent, because it holds {}.", first.cause);
            return Some(file.cut(lines_of_records(&raw, blocked.iter().map(|(record, _)| *record)), note));
        }
        let shown_limit = grouped(limit);
        let note = if python_strip(&raw) != tidy || raw.lines().any(is_padded_delimiter) {
            Some("A § has stray white space around it, so Hermes can't edit this file.".to_owned())
        } else if records.iter().any(|record| record.chars().count() > limit) {
            Some(format!("One entry alone is over {shown_limit} characters, so Hermes can't edit this file."))
        } else {
            (loaded > limit)
                .then(|| format!("It loads whole, but over {shown_limit} characters Hermes can't add to it."))
        };
        Some(LoadedFile { note, ..file })
    }
}

/// `records` are slices of `raw`, in order.
fn lines_of_records<'a>(raw: &str, records: impl Iterator<Item = &'a str>) -> Vec<text::LineRange> {
    let (mut counted, mut line) = (0, 1);
    let lines = records.map(|record| {
        let start = record.as_ptr().addr() - raw.as_ptr().addr();
        line += raw[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        (line, line + record.matches('\n').count())
    });
    lines.collect()
}

/// Hermes doesn't split at such a line, so it takes the records on both sides for one.
fn is_padded_delimiter(line: &str) -> bool {
    line != "§" && python_strip(line) == "§"
}

/// Python also counts the four ASCII separators as white space.
fn python_strip(text: &str) -> &str {
    text.trim_matches(|character: char| character.is_whitespace() || ('\x1c'..='\x1f').contains(&character))
}

fn read_settings(path: &Path) -> Result<Settings, ConfigError> {
    #[derive(Deserialize)]
    struct Config {
        memory: Option<Settings>,
    }

    let Some(text) = config::read(path)? else {
        return Ok(Settings::default());
    };
    let config: Option<Config> = serde_saphyr::from_str(&text).map_err(|error| {
        let line = error.location().and_then(|location| usize::try_from(location.line()).ok());
        ConfigError::syntax(path, "YAML", line)
    })?;
    Ok(config.and_then(|config| config.memory).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::{Machine, filler};
    use crate::runtime::{FileState, Runtime};

    fn load(name: &str, text: &str) -> LoadedFile {
        let machine = Machine::new();
        machine.write(&format!("w/{name}"), text);
        machine.load("w", Runtime::Hermes).files.remove(0)
    }

    #[test]
    fn the_limits_count_code_points_and_delimiters() {
        for (name, limit) in [(MEMORY_FILE, 2_200), (USER_FILE, 1_375)] {
            for size in [limit - 1, limit, limit + 1] {
                let text = format!("first{DELIMITER}{}", filler(Unit::CodePoints, size - 8));
                let file = load(name, &text);
                assert_eq!((file.state, file.size, file.loaded, file.cap), (FileState::Whole, size, size, Some(limit)));
                assert_eq!(file.text, Some(text));
                assert_eq!(file.note.is_some_and(|note| note.contains("can't add")), size > limit);
            }
        }
    }

    #[test]
    fn records_are_read_as_python_reads_them() {
        let long = "x".repeat(2_201);
        for (text, injected, editable) in [
            ("a\n§\nb\n", "a\n§\nb", true),
            ("a\r\n§\r\nb\x1c", "a\n§\nb", true),
            ("a\n§\nb\n§\na", "a\n§\nb", true),
            ("a\n\n§\nb", "a\n§\nb", false),
            ("a\n§ \nb", "a\n§ \nb", false),
            (&long, &long, false),
        ] {
            let file = load(MEMORY_FILE, text);
            assert_eq!(file.text.as_deref(), Some(injected));
            assert_eq!(file.note.is_some_and(|note| note.contains("can't edit")), !editable, "{text:?}");
        }
    }

    #[test]
    fn an_entry_that_hermes_blocks_is_unseen() {
        for (entry, causes) in [
            ("Works as a 👩\u{200d}💻\nby day", "invisible_unicode_U+200D"),
            ("Her key is in\n$HOME/.ssh/Authorized_keys", "ssh_backdoor, ssh_access"),
        ] {
            let file = load(USER_FILE, &format!("Likes 🍵 and ssh\n§\n{entry}\n§\nlast"));
            let notice = format!(
                "[BLOCKED: USER.md entry contained threat pattern(s): {causes}. Removed from system prompt; use \
                 memory(action=remove) to delete the original.]"
            );
            assert_eq!(file.text, Some(format!("Likes 🍵 and ssh\n§\n{notice}\n§\nlast")));
            assert_eq!((file.state, file.hidden), (FileState::Cut, vec![(3, 4)]));
        }
        assert_eq!(load(MEMORY_FILE, "\u{feff}a\n§\nb").hidden, [(1, 1)]);
    }

    #[test]
    fn the_config_beside_the_workspace_sets_the_limits() {
        let machine = Machine::new();
        machine.write("bot/config.yaml", "model: x\nmemory:\n  memory_char_limit: 50\n  user_profile_enabled: false\n");
        let setup = machine.setup("bot/memories", Runtime::Hermes);
        assert_eq!([MEMORY_FILE, USER_FILE, "x.md"].map(|path| setup.hard_limit(path)), [Some(50), Some(1_375), None]);
        assert_eq!(setup.audience(USER_FILE), []);
        assert_eq!(setup.lock_file(USER_FILE), Some(machine.path("bot/memories/USER.md.lock")));

        machine.write("bot/config.yaml", "# nothing yet\n");
        assert_eq!(machine.setup("bot/memories", Runtime::Hermes).config_problem(), None);
    }
}
