//! A reasoned change that awaits a decision.

use std::fmt;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::{Action, Change, Draft, Fold};
use crate::markdown::{Anchor, excerpt};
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
        let copy = source.anchor.as_ref().map(|anchor| format!("{}{}", anchor.outer, anchor.nth)).unwrap_or_default();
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
