//! Layouts: which paths form which tier, and when each loads. They are data in `assets/layouts/`.

use std::sync::Arc;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Listed, Settings, Stamp};
use crate::markdown::dates::{self, Reading};
use crate::markdown::links;
use crate::runtime::Session;

/// What a tier is for. Detectors go by this, not by the tier's name. The order is that of the panes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Next,
    Memory,
    Daily,
    Now,
    Active,
    Topics,
    Projects,
    Agents,
    Archive,
    Reference,
    Episodic,
    Semantic,
    Procedural,
    Immediate,
    ShortTerm,
    LongTerm,
    Reflective,
    #[default]
    Notes,
    Identity,
    Machine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum LayoutName {
    /// Identity files, MEMORY.md and daily logs
    Stack,
    /// NEXT, NOW, ACTIVE, ARCHIVE and REFERENCE
    Tiers,
    /// Episodic, semantic and procedural folders
    Types,
    /// Immediate, short-term, long-term and reflective layers
    Layers,
}

impl LayoutName {
    pub const ALL: [Self; 4] = [Self::Stack, Self::Tiers, Self::Types, Self::Layers];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stack => "stack",
            Self::Tiers => "tiers",
            Self::Types => "types",
            Self::Layers => "layers",
        }
    }

    fn source(self) -> &'static str {
        match self {
            Self::Stack => include_str!("../../assets/layouts/stack.toml"),
            Self::Tiers => include_str!("../../assets/layouts/tiers.toml"),
            Self::Types => include_str!("../../assets/layouts/types.toml"),
            Self::Layers => include_str!("../../assets/layouts/layers.toml"),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    pub name: String,
    title: Option<String>,
    #[serde(default)]
    pub role: Role,
    /// `*` stands for part of a name, and `**` for any folders.
    pub paths: Vec<String>,
    /// Only files with a date in their name.
    #[serde(default)]
    dated: bool,
    /// Only files that no other tier claims.
    #[serde(default)]
    pub(super) fallback: bool,
}

impl Tier {
    pub fn title(&self) -> String {
        let mut letters = self.name.chars();
        let capitalised = || letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        self.title.clone().unwrap_or_else(capitalised)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct LoadRule {
    order: u32,
    #[serde(default)]
    paths: Vec<String>,
    tier: Option<String>,
    #[serde(default)]
    main_only: bool,
    /// Only the files of this many days, today included.
    days: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Layout {
    tier: Vec<Tier>,
    load: Vec<LoadRule>,
    ignore: Vec<String>,
}

/// All layouts as one, since a workspace may mix them.
#[derive(Clone, Debug)]
pub struct Layouts {
    /// In the order in which they claim files.
    tiers: Vec<Arc<Tier>>,
    loads: Vec<LoadRule>,
    ignored: Vec<String>,
}

/// The tiers that can claim files in one folder, each with its pattern for the name.
pub(super) struct FolderRules<'a>(Vec<(&'a Arc<Tier>, NamePattern<'a>)>);

impl Layouts {
    pub fn new(settings: &Settings, with_topics: bool) -> Self {
        let topics = with_topics.then_some(include_str!("../../assets/layouts/topics.toml"));
        let mut all =
            Layout { tier: settings.tier.clone(), load: settings.load.clone(), ignore: settings.ignore.clone() };
        for source in LayoutName::ALL.map(LayoutName::source).into_iter().chain(topics) {
            let layout: Layout = toml::from_str(source).unwrap_or_default();
            all.tier.extend(layout.tier);
            all.load.extend(layout.load);
            all.ignore.extend(layout.ignore);
        }
        all.tier.sort_by_key(|tier| tier.fallback);
        all.load.sort_by_key(|rule| rule.order);
        Self { tiers: all.tier.into_iter().map(Arc::new).collect(), loads: all.load, ignored: all.ignore }
    }

    pub fn tiers(&self) -> &[Arc<Tier>] {
        &self.tiers
    }

    /// The names in load rules that no tier has.
    pub(super) fn unknown_tiers(&self) -> impl Iterator<Item = &str> {
        let names = self.loads.iter().filter_map(|rule| rule.tier.as_deref());
        names.filter(|name| self.tiers.iter().all(|tier| tier.name != *name))
    }

    /// What the file at this workspace path is, or would be.
    pub fn classify(&self, path: &str) -> Option<Listed> {
        let folder = links::folder(path);
        let is_hidden = path.split('/').any(|part| part.is_empty() || part.starts_with('.'));
        self.rules_in(folder).classify(path.to_owned()).filter(|_| !is_hidden && !self.is_ignored(path))
    }

    pub(super) fn is_ignored(&self, path: &str) -> bool {
        let is_under =
            |ignored: &str| path.strip_prefix(ignored).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'));
        self.ignored.iter().any(|ignored| is_under(ignored.trim_end_matches('/')))
    }

    fn patterns(&self) -> impl Iterator<Item = (&Arc<Tier>, &str)> {
        self.tiers.iter().flat_map(|tier| tier.paths.iter().map(move |pattern| (tier, pattern.as_str())))
    }

    pub(super) fn rules_in(&self, folder: &str) -> FolderRules<'_> {
        let here = self.patterns().filter(|(_, pattern)| folders_match(links::folder(pattern), folder, false));
        FolderRules(here.map(|(tier, pattern)| (tier, NamePattern::new(links::file_name(pattern)))).collect())
    }

    /// Whether any tier has files in or below this folder.
    pub(super) fn reaches(&self, folder: &str) -> bool {
        !self.is_ignored(folder)
            && self.patterns().any(|(_, pattern)| folders_match(links::folder(pattern), folder, true))
    }

    /// The files that the layouts load at the start of a session, in order.
    pub fn load_order(&self, files: &[Listed], session: Session, today: NaiveDate) -> Vec<String> {
        let mut order: Vec<String> = Vec::new();
        for rule in self.loads.iter().filter(|rule| session == Session::Main || !rule.main_only) {
            let is_recent = |file: &&Listed| {
                rule.days
                    .is_none_or(|days| file.date.is_some_and(|date| (0..days).contains(&(today - date).num_days())))
            };
            let named = rule.paths.iter().filter_map(|path| files.iter().find(|file| file.path == *path));
            let of_tier = files.iter().rev().filter(|file| rule.tier.as_ref() == Some(&file.tier.name));
            for file in named.chain(of_tier).filter(is_recent) {
                if !order.contains(&file.path) {
                    order.push(file.path.clone());
                }
            }
        }
        order
    }
}

impl FolderRules<'_> {
    pub(super) fn classify(&self, path: String) -> Option<Listed> {
        let name = links::file_name(&path);
        let mut candidates = self.0.iter().filter(|(_, pattern)| pattern.matches(name)).peekable();
        candidates.peek()?;
        let named = dates::in_name(name);
        let (tier, _) = candidates.find(|(tier, _)| !tier.dated || named.is_some())?;
        let of_folder = || dates::in_name(links::folder(&path)).filter(|_| tier.role == Role::ShortTerm);
        let reading = of_folder().or(named);
        let has_bad_date = matches!(reading, Some(Reading::Invalid | Reading::Ambiguous));
        let date = reading.and_then(|reading| reading.resolve(None));
        Some(Listed { tier: Arc::clone(tier), date, has_bad_date, path, stamp: Stamp::default(), is_linked: false })
    }
}

/// Both end in `/` or are empty. With `partly`, it is enough that the pattern goes on below the folder.
fn folders_match(pattern: &str, folder: &str, partly: bool) -> bool {
    match (pattern.split_once('/'), folder.split_once('/')) {
        (Some(("**", rest)), _) => {
            let mut tails = std::iter::successors(Some(folder), |tail| Some(tail.split_once('/')?.1));
            partly || tails.any(|tail| folders_match(rest, tail, false))
        }
        (Some((wanted, pattern)), Some((name, folder))) => {
            NamePattern::new(wanted).matches(name) && folders_match(pattern, folder, partly)
        }
        (Some(_), None) => partly,
        (None, below) => below.is_none(),
    }
}

/// A name with at most one `*`. Case counts, except in the extension.
struct NamePattern<'a> {
    start: &'a str,
    /// What follows the `*`, if there is one.
    end: Option<&'a str>,
    /// With its dot.
    extension: &'a str,
}

impl<'a> NamePattern<'a> {
    fn new(pattern: &'a str) -> Self {
        let (stem, extension) = pattern.split_at(pattern.rfind('.').unwrap_or(pattern.len()));
        let (start, end) = stem.split_once('*').map_or((stem, None), |(start, end)| (start, Some(end)));
        Self { start, end, extension }
    }

    fn matches(&self, name: &str) -> bool {
        let Some(rest) = name.strip_prefix(self.start) else { return false };
        let parts = rest.len().checked_sub(self.extension.len()).and_then(|at| rest.split_at_checked(at));
        parts.is_some_and(|(middle, extension)| {
            extension.eq_ignore_ascii_case(self.extension)
                && self.end.map_or(middle.is_empty(), |end| middle.ends_with(end))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_path_has_its_tier() {
        let layouts = Layouts::new(&Settings::default(), false);
        for (path, tier) in [
            ("SOUL.md", Some("identity")),
            ("MEMORY.MD", Some("memory")),
            ("memory/2026-04-16-0930.md", Some("daily")),
            ("memory/2026/log-20260416.md", Some("daily")),
            ("memory/dreaming/light/2026-04-16.md", Some("dreams")),
            ("memory/episodic/2026-04-16.md", Some("episodic")),
            ("memory/projects/_index.md", Some("projects")),
            ("memory/tiers/NEXT.md", Some("next")),
            ("NOW.md", Some("now")),
            ("short_term/2026-04-16/a.json", Some("short-term")),
            ("memory/long_term/concepts/a/b.md", Some("long-term")),
            ("memory/loose.md", Some("notes")),
            ("memory/legacy/2026-04-16.md", None),
            ("memory/../../x.md", None),
            ("repo/README.md", None),
        ] {
            assert_eq!(layouts.classify(path).as_ref().map(|file| file.tier.name.as_str()), tier, "{path}");
        }
    }
}
