//! Why a card is folded, or needs a look of its own.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::context::LASTING;
use super::statement::words;
use super::{Context, Kind, Proposal, findings, setting, subjects};
use crate::markdown::cues::Cues;
use crate::markdown::{Edit, excerpt, secrets};
use crate::search::terms;
use crate::workspace::{EntryRef, Role};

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
    TwoSubjects(String, String),
    Scoped(String),
    PointsBack(String),
    Corrected(String),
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
            Self::TwoSubjects(one, other) => {
                write!(formatter, "its entries stand under \"{one}\" and \"{other}\", so they may be about two things")
            }
            Self::Scoped(title) => {
                write!(formatter, "the newer entry stands under \"{title}\", and may hold only there")
            }
            Self::PointsBack(start) => {
                write!(formatter, "\"{start}\" speaks of an entry above it, which isn't selected")
            }
            Self::Corrected(line) => write!(formatter, "the file now says \"{line}\", which may be a correction"),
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

impl Proposal {
    /// A word that a merge would remove from memory, since the copy that stays lacks it.
    fn dropped_word(&self) -> Option<String> {
        let staying = self.nearest.as_ref().map_or(self.text(), |keeper| &keeper.text);
        let reworded = self.sources.iter().filter(|source| self.kind == Kind::Merge && source.text != staying);
        let kept = std::cell::LazyCell::new(|| terms(&secrets::redact(staying)));
        let is_dropped = |word: &&str| terms(word).iter().any(|term| !kept.contains(term));
        let texts: Vec<_> = reworded.map(|source| secrets::redact(&source.text)).collect();
        texts.iter().flat_map(|text| text.split_whitespace()).find(is_dropped).map(|word| excerpt(word, 30))
    }

    /// An index line can say more than where a file was.
    fn repairs_by_deleting_fact(&self) -> bool {
        let deletes_fact = |edit: &Edit| matches!(edit, Edit::Replace { anchor, text } if text.is_empty() && Cues::of(&anchor.text).any(&LASTING));
        self.kind == Kind::Repair && self.changes.iter().filter_map(|change| change.as_edit()).any(deletes_fact)
    }

    fn two_subjects(&self, context: &Context) -> Option<Caution> {
        let sources = matches!(self.kind, Kind::Merge | Kind::Update).then_some(&self.sources)?;
        let mut entries: Vec<_> =
            self.nearest.iter().chain(sources).filter_map(|source| context.entry_of(source)).collect();
        entries.dedup_by_key(|entry| (entry.path(), entry.section));
        let (first, others) = entries.split_first()?;
        let (one, other) = others.iter().find_map(|other| subjects::two_subjects(*first, *other))?;
        Some(Caution::TwoSubjects(excerpt(&one, 30), excerpt(&other, 30)))
    }

    fn scope(&self, context: &Context) -> Option<Caution> {
        let ([old, newer], Kind::Update) = (&self.sources[..], self.kind) else { return None };
        let title = subjects::own_title(context.entry_of(newer)?, context.entry_of(old)?)?;
        let said = words(&old.text);
        words(&title).iter().all(|word| !said.contains(word)).then(|| Caution::Scoped(excerpt(&title, 30)))
    }

    fn dangling_pronoun(&self, context: &Context) -> Option<Caution> {
        let selected = self.sources.iter().filter(|_| self.kind == Kind::Promote);
        let entries: Vec<_> = selected.filter_map(|source| context.entry_of(source)).collect();
        let is_as_logged =
            |entry: EntryRef| self.text().contains(&entry.text()[..entry.text().floor_char_boundary(12)]);
        let dangles = |entry: &&EntryRef| {
            setting::points_back(**entry)
                && !entries.contains(&entry.file.entry(entry.index - 1))
                && is_as_logged(**entry)
        };
        entries.iter().find(dangles).map(|entry| Caution::PointsBack(excerpt(entry.text(), 20)))
    }

    fn correction(&self, context: &Context) -> Option<Caution> {
        let mut overwritten = context.upkeep.overwritten.iter().filter(|_| self.kind == Kind::Restore);
        let line = overwritten.find(|lost| lost.changes == self.changes)?.like.as_ref()?;
        Some(Caution::Corrected(excerpt(line, 40)))
    }

    /// What about this proposal itself needs a look.
    pub fn cautions(&self, context: &Context) -> Vec<Caution> {
        let is_identity =
            |path: &&str| context.layouts.classify(path).is_some_and(|file| file.role() == Role::Identity);
        let changes = self.all_changes();
        let written = changes.iter().filter(|change| !matches!(change.as_edit(), Some(Edit::Keep { .. })));
        let mut sources = self.sources.iter().map(|source| &source.place.path);
        let is_planted = self.kind != Kind::Repair
            && !self.is_from_fit()
            && (findings::looks_planted(self.text())
                || self.sources.iter().any(|source| findings::looks_planted(&source.text)));
        [
            self.folded.map(Caution::Folded),
            (self.kind == Kind::Promote && self.text().is_empty()).then_some(Caution::NothingSelected),
            (self.kind == Kind::Remove || self.repairs_by_deleting_fact()).then_some(Caution::Deletes),
            self.two_subjects(context).or_else(|| self.scope(context)),
            self.dangling_pronoun(context),
            self.correction(context),
            (self.kind == Kind::Update).then_some(Caution::Replaces),
            self.dropped_word().map(Caution::DropsWord),
            written.map(|change| change.path.as_str()).find(is_identity).map(|path| Caution::Identity(path.into())),
            sources
                .find(|path| context.upkeep.untrusted.contains(*path) && !self.is_from_fit())
                .map(|path| Caution::Untrusted(path.clone())),
            is_planted.then_some(Caution::Planted),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
