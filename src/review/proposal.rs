//! A reasoned change that awaits a decision.

use std::fmt;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use crate::markdown::{Anchor, Edit, excerpt};
use crate::workspace::{EntryRef, Fingerprint, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    Promote,
    Add,
    Move,
    Edit,
    Remove,
    Update,
    Merge,
    Archive,
    Expire,
    Demote,
    Triage,
    Categorize,
    Redact,
    Repair,
    Restore,
}

impl Kind {
    /// Whether it saves something: a secret from spreading, lost text, an interrupted session's note.
    pub fn is_rescue(self) -> bool {
        matches!(self, Self::Redact | Self::Restore | Self::Triage)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// One step of a proposal, in one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Edit(Edit),
    /// What the file starts as, if it doesn't exist.
    Create(String),
    MoveTo(String),
    /// Saves the file as UTF-8.
    Reencode,
}

impl Change {
    pub fn edit(path: &str, edit: Edit) -> Self {
        Self { path: path.into(), action: Action::Edit(edit) }
    }

    pub fn remove(entry: EntryRef) -> Self {
        Self::edit(entry.path(), Edit::Remove { anchor: entry.anchor() })
    }

    pub fn as_edit(&self) -> Option<&Edit> {
        if let Action::Edit(edit) = &self.action { Some(edit) } else { None }
    }
}

/// The part of a proposal that the person can reword and retarget.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub path: String,
    pub section: Option<String>,
    /// The text that it takes the place of.
    pub replaces: Option<Anchor>,
    pub text: String,
}

impl Draft {
    pub fn replacing(path: &str, anchor: Anchor, text: String) -> Self {
        Self {
            path: path.into(),
            section: Some(anchor.heading.clone()).filter(|title| !title.is_empty()),
            replaces: Some(anchor),
            text,
        }
    }

    fn change(&self) -> Option<Change> {
        let text = self.text.clone();
        let edit = match (self.replaces.clone(), text.trim().is_empty()) {
            (Some(anchor), false) => Edit::Replace { anchor, text },
            (Some(anchor), true) => Edit::Remove { anchor },
            (None, false) => Edit::Insert { section: self.section.clone(), text },
            (None, true) => return None,
        };
        Some(Change::edit(&self.path, edit))
    }
}

/// Text that a proposal copies, moves, replaces or removes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    #[serde(flatten)]
    pub place: Place,
    /// None for a whole file.
    pub anchor: Option<Anchor>,
    pub text: String,
    pub date: Option<NaiveDate>,
}

impl Source {
    pub fn of(entry: EntryRef) -> Self {
        Self { place: entry.place(), anchor: Some(entry.anchor()), text: entry.text().into(), date: entry.date() }
    }

    pub fn whole_file(path: &str) -> Self {
        Self { place: Place::at(path, 1), anchor: None, text: String::new(), date: None }
    }

    pub fn anchored(file: &crate::workspace::File, anchor: Anchor, (line, end_line): (usize, usize)) -> Self {
        Self {
            place: Place { path: file.path.clone(), line, end_line },
            text: anchor.text.clone(),
            anchor: Some(anchor),
            date: None,
        }
    }
}

/// An entry on a promote card, selected or not.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Candidate {
    pub source: Source,
    pub score: f32,
    pub folded: Option<Fold>,
}

/// Why something is out of the way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Fold {
    Known,
    Routine,
    Repeat,
    Superseded,
    Transcript,
    Machine,
    Old,
}

impl fmt::Display for Fold {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Known => "already in memory",
            Self::Routine => "a routine report",
            Self::Repeat => "a repeat",
            Self::Superseded => "overtaken by a newer entry",
            Self::Transcript => "a chat transcript",
            Self::Machine => "machine output",
            Self::Old => "old, and harmless where it is",
        })
    }
}

/// Why a card needs a look of its own. Bulk approval skips it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Caution {
    Folded(Fold),
    NothingSelected,
    Deletes,
    Replaces,
    DropsWord(String),
    Overlaps(String),
    Identity(String),
    Untrusted(String),
    Planted,
    Stale,
    Overflows(String),
}

impl Caution {
    /// Whether it tells more than the card's kind and reason do.
    pub fn is_news(&self) -> bool {
        !matches!(self, Self::Folded(_) | Self::NothingSelected | Self::Deletes | Self::Replaces)
    }
}

impl fmt::Display for Caution {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Folded(fold) => write!(formatter, "it is folded: {fold}"),
            Self::NothingSelected => write!(formatter, "no entry is selected"),
            Self::Deletes => write!(formatter, "it removes text that is kept nowhere else"),
            Self::Replaces => write!(formatter, "it replaces an entry, and the newer one can be the wrong one"),
            Self::DropsWord(word) => write!(formatter, "the copy that stays doesn't say \"{word}\""),
            Self::Overlaps(title) => write!(formatter, "it touches the same text as \"{title}\", which is approved"),
            Self::Identity(path) => write!(formatter, "{path} is an identity file, which loads beyond your own chat"),
            Self::Untrusted(path) => write!(formatter, "OpenClaw marks its source, {path}, as untrusted"),
            Self::Planted => write!(formatter, "its text looks like a planted instruction"),
            Self::Stale => write!(formatter, "its text has changed in the file since it was proposed"),
            Self::Overflows(path) => write!(formatter, "it would push {path} past its cap"),
        }
    }
}

/// The proposer of what detectors find.
pub const DETECTOR: &str = "memtend";

/// Where kinds of cards stand in the queue. A promote card adds its own score, which is mostly 0 to 4.
pub(super) mod rank {
    pub const FIT: f32 = 400.0;
    pub const RESTORE: f32 = 300.0;
    pub const ASKED_FOR: f32 = 200.0;
    pub const KEEPER: f32 = 100.0;
    pub const UPDATE: f32 = KEEPER + 2.2;
    pub const REDACT: f32 = 90.0;
    pub const UPKEEP: f32 = 80.0;
    pub const MIGRATION: f32 = 70.0;
    pub const TRIAGE: f32 = 60.0;
    pub const UNREMARKABLE: f32 = 40.0;
    pub const HOUSEKEEPING: f32 = 20.0;
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proposal {
    pub id: String,
    pub kind: Kind,
    pub title: String,
    pub reason: String,
    pub proposer: String,
    pub sources: Vec<Source>,
    pub draft: Option<Draft>,
    /// Its steps other than the draft.
    pub changes: Vec<Change>,
    /// Text that has to be there when it is written, beyond its sources.
    pub requires: Vec<Source>,
    /// The log entries that a decision on it settles.
    pub covers: Vec<Fingerprint>,
    pub candidates: Vec<Candidate>,
    /// The existing entry that is most like the draft, or that a merge keeps.
    pub nearest: Option<Source>,
    pub rank: f32,
    pub folded: Option<Fold>,
    /// A person has changed its selection, wording or target.
    pub edited: bool,
}

impl Proposal {
    /// `identity` is the content that makes it this proposal and no other. It holds no line number.
    pub fn new<'a>(
        kind: Kind,
        identity: impl IntoIterator<Item = &'a str>,
        title: &str,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            id: short_id(&kind.to_string(), identity),
            kind,
            title: excerpt(title, 72),
            reason: reason.into(),
            proposer: DETECTOR.into(),
            sources: Vec::new(),
            draft: None,
            changes: Vec::new(),
            requires: Vec::new(),
            covers: Vec::new(),
            candidates: Vec::new(),
            nearest: None,
            rank: rank::HOUSEKEEPING,
            folded: None,
            edited: false,
        }
    }

    /// A proposal about one entry.
    pub fn about(kind: Kind, entry: EntryRef, detail: &str, reason: impl Into<String>) -> Self {
        let (source, title) = (Source::of(entry), crate::markdown::syntax::without_checkbox(entry.text()));
        let copy = source.anchor.as_ref().map_or(0, |anchor| anchor.nth).to_string();
        let identity = [entry.path(), entry.heading(), entry.text(), &copy, detail];
        Self { sources: vec![source], ..Self::new(kind, identity, title, reason) }
    }

    /// A proposal that takes `entry` out of its file and puts `draft` in another place.
    pub fn moving(kind: Kind, entry: EntryRef, draft: Draft, reason: impl Into<String>) -> Self {
        let proposal = Self::about(kind, entry, &draft.path, reason);
        Self { changes: vec![Change::remove(entry)], draft: Some(draft), ..proposal }
    }

    pub fn ranked(self, rank: f32) -> Self {
        Self { rank, ..self }
    }

    pub fn with_change(mut self, change: Change) -> Self {
        self.changes.push(change);
        self
    }

    /// Every step, the draft's first.
    pub fn all_changes(&self) -> Vec<Change> {
        self.draft.iter().filter_map(Draft::change).chain(self.changes.iter().cloned()).collect()
    }

    /// The file that it puts text into, or that a file moves to.
    pub fn target(&self) -> Option<&str> {
        let of_changes = self.changes.iter().find_map(|change| match &change.action {
            Action::MoveTo(to) => Some(to.as_str()),
            Action::Edit(edit) if edit.text().is_none() => None,
            _ => Some(change.path.as_str()),
        });
        self.draft.as_ref().map(|draft| draft.path.as_str()).or(of_changes)
    }

    /// The text that it writes.
    pub fn text(&self) -> &str {
        let of_changes = || self.changes.iter().find_map(|change| change.as_edit()?.text());
        self.draft.as_ref().map(|draft| draft.text.as_str()).or_else(of_changes).unwrap_or_default()
    }

    /// Every file that it reads or writes.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let sources =
            self.sources.iter().chain(&self.requires).chain(self.candidates.iter().map(|candidate| &candidate.source));
        let changed = self.changes.iter().map(|change| change.path.as_str());
        sources.map(|source| source.place.path.as_str()).chain(self.target()).chain(changed)
    }

    /// What its proposer is told once it is queued.
    pub fn receipt(&self) -> serde_json::Value {
        serde_json::json!({"id": self.id, "kind": self.kind, "target": self.target(), "text": self.text()})
    }

    pub fn is_from_fit(&self) -> bool {
        self.rank >= rank::FIT
    }

    pub fn is_detected(&self) -> bool {
        self.proposer == DETECTOR
    }
}

/// Ten hexadecimal digits. Case and spacing count, since a proposal can be about just those.
pub(super) fn short_id<'a>(kind: &str, identity: impl IntoIterator<Item = &'a str>) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(kind.as_bytes());
    for part in identity {
        hasher.update(b"\0").update(crate::markdown::lines::to_lf(part).as_bytes());
    }
    hasher.finalize().to_hex()[..10].into()
}
