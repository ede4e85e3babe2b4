//! Why a card is folded, or needs a look of its own.

use std::fmt;

use serde::{Deserialize, Serialize};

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
            Self::Overlaps(title) => {
                write!(formatter, "it touches the same text as \"{title}\", which is approved or handed off")
            }
            Self::Identity(path) => write!(formatter, "{path} is an identity file, which loads beyond your own chat"),
            Self::Untrusted(path) => write!(formatter, "OpenClaw marks its source, {path}, as untrusted"),
            Self::Planted => write!(formatter, "its text looks like a planted instruction"),
            Self::Stale => write!(formatter, "its text has changed in the file since it was proposed"),
            Self::Overflows(path) => write!(formatter, "it would push {path} past its cap"),
        }
    }
}
