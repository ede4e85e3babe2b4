//! The question "what is the agent given at start?" and its answer.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Serialize};

use super::files::Unreadable;
use super::text::{self, LineRange};
use super::{Session, TrustRecord, Unit};

#[derive(Clone, Copy)]
pub struct LoadRequest<'a> {
    pub session: Session,
    /// In the host's zone.
    pub now: DateTime<FixedOffset>,
    /// The text that workspace paths would have after planned changes. `None` is a deleted file.
    pub overlay: &'a BTreeMap<String, Option<String>>,
    /// Workspace paths of the dated files within 31 days of `now`, which saves listing years of logs.
    pub logs: &'a [String],
    /// For the plain runtime: the existing files that the layouts load in this session, in order.
    pub layout_order: &'a [String],
    /// For the plain runtime: the limit.
    pub token_budget: usize,
    pub tokens: &'a (dyn Fn(&str) -> usize + Sync),
    pub trust: &'a TrustRecord,
}

/// What one session is given at start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Load {
    pub unit: Unit,
    pub used: usize,
    /// The cap on `used`, if the runtime has one.
    pub limit: Option<usize>,
    /// In load order, including the existing start-up files that this session drops.
    pub files: Vec<LoadedFile>,
}

impl Load {
    pub(super) fn new(unit: Unit, limit: Option<usize>, files: Vec<LoadedFile>) -> Self {
        let used = files.iter().filter(|file| file.sets_level).map(|file| file.loaded).sum();
        Self { unit, used, limit, files }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoadedFile {
    /// Relative with `/`, or absolute if outside the workspace.
    pub path: String,
    pub state: FileState,
    /// The file's size as the runtime counts it.
    pub size: usize,
    /// What it takes up in the prompt, markers included.
    pub loaded: usize,
    /// Its own cap, in [`Load::unit`].
    pub cap: Option<usize>,
    /// The count and the cap, where lines are capped too.
    pub lines: Option<(usize, usize)>,
    /// The lines of `source` that are wholly or partly unseen: from 1, ends included.
    pub hidden: Vec<LineRange>,
    /// Exactly what is injected.
    pub text: Option<String>,
    /// The file's own text.
    pub source: String,
    /// One sentence on why it is cut, skipped or excluded, or why the agent can't change it.
    pub note: Option<String>,
    /// False for files with a budget of their own, and for files that this session just doesn't get.
    pub sets_level: bool,
    /// The file doesn't exist, and a placeholder stands in for it.
    pub missing: bool,
}

impl LoadedFile {
    /// A file of which nothing has been injected yet.
    pub fn new(path: impl Into<String>, source: String, size: usize) -> Self {
        Self {
            path: path.into(),
            state: FileState::Whole,
            size,
            loaded: 0,
            cap: None,
            lines: None,
            hidden: Vec::new(),
            text: None,
            source,
            note: None,
            sets_level: true,
            missing: false,
        }
    }

    pub(super) fn unreadable(path: impl Into<String>, cause: &Unreadable) -> Self {
        Self::new(path, String::new(), 0).skipped(format!("It can't be read ({cause})."))
    }

    pub(super) fn capped_at(self, cap: usize) -> Self {
        Self { cap: Some(cap), ..self }
    }

    pub(super) fn injecting(self, text: String, loaded: usize) -> Self {
        Self { text: (!text.is_empty()).then_some(text), loaded, ..self }
    }

    pub(super) fn cut(self, hidden: Vec<LineRange>, note: String) -> Self {
        Self { state: FileState::Cut, hidden, note: Some(note), ..self }
    }

    /// The session should get this file, but none of it arrives.
    pub(super) fn skipped(self, note: impl Into<String>) -> Self {
        let hidden = text::lines_of(&self.source, 0..self.source.len());
        Self { state: FileState::Skipped, hidden, note: Some(note.into()), ..self }
    }

    /// The file is left out by design, so nothing counts as lost.
    pub(super) fn left_out(self, note: impl Into<String>) -> Self {
        Self { state: FileState::Excluded, sets_level: false, note: Some(note.into()), ..self }
    }

    pub(super) fn not_for(self, session: Session) -> Self {
        self.left_out(format!("A {session} session isn't given this file."))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FileState {
    Whole,
    Cut,
    /// Meant to load, but there is no room, or the runtime won't read it.
    Skipped,
    /// Left out on purpose: by the kind of session, the config or the trust record.
    Excluded,
    /// Never injected; the agent is told to read it at start.
    ByConvention,
    /// Never injected; the agent reads it when it needs it.
    OnDemand,
}

impl Display for FileState {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Whole => "whole",
            Self::Cut => "cut",
            Self::Skipped => "skipped",
            Self::Excluded => "excluded",
            Self::ByConvention => "by-convention",
            Self::OnDemand => "on-demand",
        })
    }
}
