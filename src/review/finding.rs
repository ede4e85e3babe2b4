//! Something wrong, with a place and a remedy.

use std::fmt;

use serde::Serialize;

use super::Proposal;
use super::proposal::short_id;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Code {
    MissingFile,
    Duplicate,
    Conflict,
    BrokenLink,
    BadDate,
    Corrupt,
    Shrunk,
    Registry,
    Secret,
    PlantedInstruction,
    OverBudget,
    StaleBackup,
    MissedDream,
    LowDisk,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    Info,
    Warning,
    Critical,
}

impl fmt::Display for Code {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Finding {
    pub id: String,
    pub code: Code,
    pub severity: Severity,
    pub path: String,
    pub line: usize,
    pub message: String,
    pub remedy: String,
    /// The card that fixes it.
    pub card: Option<String>,
}

impl Finding {
    /// `about` tells it from other findings of its kind in the file, wherever its line shifts to.
    pub(super) fn new(
        code: Code,
        path: &str,
        line: usize,
        about: &str,
        message: impl Into<String>,
        remedy: impl Into<String>,
    ) -> Self {
        Self {
            id: short_id(&code.to_string(), [path, about]),
            code,
            severity: Severity::Warning,
            path: path.into(),
            line,
            message: message.into(),
            remedy: remedy.into(),
            card: None,
        }
    }

    pub(super) fn critical_if(self, is_critical: bool) -> Self {
        Self { severity: if is_critical { Severity::Critical } else { self.severity }, ..self }
    }

    pub(super) fn minor(self) -> Self {
        Self { severity: Severity::Info, ..self }
    }

    pub(super) fn unfixed(self) -> Found {
        (self, None)
    }

    pub(super) fn fixed_by(self, proposal: impl Into<Option<Proposal>>) -> Found {
        let proposal = proposal.into();
        (Self { card: proposal.as_ref().map(|proposal| proposal.id.clone()), ..self }, proposal)
    }
}

/// A finding, and its card where a safe fix exists.
pub(super) type Found = (Finding, Option<Proposal>);
