//! `memtend.toml`: the workspace's, over the user's own.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;

use super::layout::LoadRule;
use super::{Tier, read_bytes};
use crate::error::{Error, Result};
use crate::markdown::decode;
use crate::runtime::Runtime;

pub const FILE_NAME: &str = "memtend.toml";

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub runtime: Option<Runtime>,
    pub token_budget: usize,
    pub store_limit_mb: u32,
    pub ages: Ages,
    /// Proposal kinds that `dream` writes without asking.
    pub auto_apply: Vec<String>,
    /// Action names to keys.
    pub keys: BTreeMap<String, String>,
    pub(super) tier: Vec<Tier>,
    pub(super) load: Vec<LoadRule>,
    pub(super) ignore: Vec<String>,
    /// Settings that were read and not followed.
    #[serde(skip)]
    pub notices: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ages {
    pub review_days: u16,
    pub snooze_days: u16,
    pub now_days: u16,
    pub active_days: u16,
    pub archive_days: u16,
    pub quiet_project_days: u16,
    pub conversation_hours: u16,
    pub snapshot_days: u16,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            runtime: None,
            token_budget: 16_000,
            store_limit_mb: 128,
            ages: Ages::default(),
            auto_apply: Vec::new(),
            keys: BTreeMap::new(),
            tier: Vec::new(),
            load: Vec::new(),
            ignore: Vec::new(),
            notices: Vec::new(),
        }
    }
}

impl Default for Ages {
    fn default() -> Self {
        Self {
            review_days: 14,
            snooze_days: 7,
            now_days: 7,
            active_days: 30,
            archive_days: 30,
            quiet_project_days: 30,
            conversation_hours: 48,
            snapshot_days: 30,
        }
    }
}

impl Settings {
    pub(super) fn read(config_folder: &Path, root: &Path) -> Result<Self> {
        let (own_path, shared_path) = (config_folder.join(FILE_NAME), root.join(FILE_NAME));
        let (mut merged, mut shared) = (read_table(&own_path)?, read_table(&shared_path)?);
        // An agent can write the workspace's file.
        let notice = shared.remove("auto_apply").map(|_| {
            format!("auto_apply is ignored in the workspace's {FILE_NAME}; it counts only in {}", own_path.display())
        });
        for (key, value) in shared {
            match (merged.get_mut(&key), value) {
                (Some(toml::Value::Table(own)), toml::Value::Table(shared)) => own.extend(shared),
                (_, value) => drop(merged.insert(key, value)),
            }
        }
        let settings: Self =
            merged.try_into().map_err(|error: toml::de::Error| broken(&shared_path, error.message()))?;
        Ok(Self { notices: notice.into_iter().collect(), ..settings })
    }

    fn flaw(&self) -> Option<String> {
        if self.token_budget == 0 || self.store_limit_mb == 0 {
            return Some("a budget or limit must be above 0".into());
        }
        let mut paths = self.tier.iter().flat_map(|tier| &tier.paths);
        paths.find_map(|path| Some(format!("the path \"{path}\" {}", pattern_flaw(path)?)))
    }
}

fn pattern_flaw(path: &str) -> Option<&'static str> {
    if path.starts_with(['/', '~']) || path.contains(['\\', ':']) || path.split('/').any(|part| part == "..") {
        Some("leaves the workspace")
    } else if !path.ends_with(".md") && !path.ends_with(".json") {
        Some("must end in .md or .json")
    } else if path.matches("**").count() > 1 {
        Some("may have one ** only")
    } else {
        None
    }
}

fn read_table(path: &Path) -> Result<toml::Table> {
    const WHOLE_NUMBER: &str = "expected a whole number";
    let Some(bytes) = read_bytes(path)? else { return Ok(toml::Table::new()) };
    let (text, _) = decode(&bytes);
    let located = |error: toml::de::Error| {
        let before = &text[..text.floor_char_boundary(error.span().map_or(0, |span| span.start))];
        let line = before.matches('\n').count() + 1;
        let odd = text.lines().nth(line - 1).and_then(|line| line.chars().find(|c| "\u{a0}“”‘’\r".contains(*c)));
        let note = odd.map(|c| format!(" (TOML doesn't take the character U+{:04X} on that line)", c as u32));
        let message = error.message().replace("expected usize", WHOLE_NUMBER).replace("expected u32", WHOLE_NUMBER);
        let message = message.replace("expected u16", &format!("{WHOLE_NUMBER} up to 65535"));
        broken(path, &format!("line {line}: {message}{}", note.unwrap_or_default()))
    };
    match toml::from_str::<Settings>(&text).map_err(located)?.flaw() {
        Some(flaw) => Err(broken(path, &flaw)),
        None => text.parse().map_err(located),
    }
}

fn broken(path: &Path, cause: &str) -> Error {
    Error::new(format!("{}: {}", path.display(), cause.trim()), "correct that, or remove the file to use the defaults")
}
