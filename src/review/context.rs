//! All that detectors may know.

use std::sync::{Arc, OnceLock};

use chrono::{DateTime, FixedOffset, NaiveDate, Utc};
use foldhash::{HashMap, HashSet};

use super::draft::plain_title;
use super::statement::Statement;
use super::traits::is_substantial;
use super::{Change, Ledger, Source};
use crate::budget::Gauge;
use crate::markdown::cues::{Cue, Cues};
use crate::markdown::{Anchor, syntax};
use crate::runtime::Setup;
use crate::search::{Corpus, Match};
use crate::workspace::{Ages, EntryRef, File, Layouts, Listing, Role};

/// An earlier version of a file, which memtend holds.
#[derive(Clone, Debug)]
pub struct Held {
    pub path: String,
    pub text: String,
}

/// A change of ours that the file no longer shows.
#[derive(Clone, Debug)]
pub struct Overwritten {
    /// Tells the write that made it from every other.
    pub write: String,
    pub title: String,
    pub changes: Vec<Change>,
    /// A new line of the file that is much like one of ours.
    pub like: Option<String>,
}

/// Facts about the machine and memtend's own state.
#[derive(Clone, Debug, Default)]
pub struct Upkeep {
    pub last_dream: Option<DateTime<Utc>>,
    /// When a snapshot was last made or found current.
    pub last_backup: Option<DateTime<Utc>>,
    pub free_bytes: Option<u64>,
    /// Damaged state, by path.
    pub damage: Vec<(String, String)>,
    /// Copies of the files that have shrunk or gone.
    pub held: Vec<Held>,
    pub overwritten: Vec<Overwritten>,
    /// The IDs of handed-off moves whose new copy has been undone.
    pub called_off: Vec<String>,
    /// Files that are known to have no findings of their own.
    pub sound: HashSet<String>,
    /// Link targets that exist, memory files or not.
    pub present: HashSet<String>,
    /// Files that OpenClaw's trust record marks.
    pub untrusted: HashSet<String>,
    /// Start-up files that were edited since OpenClaw's agent wrote them, so that its next write marks them.
    pub at_risk: Vec<String>,
    /// Files whose last change was memtend's.
    pub last_written_by_us: HashSet<String>,
}

pub struct Context<'a> {
    pub now: DateTime<FixedOffset>,
    pub review_since: NaiveDate,
    pub ages: Ages,
    pub setup: &'a Setup,
    pub layouts: &'a Layouts,
    pub listing: &'a Listing,
    /// Every curated file, the logs under review, and any other that has a finding or a card. Sorted by path.
    pub files: &'a [Arc<File>],
    pub gauge: &'a Gauge,
    pub ledger: &'a Ledger,
    pub upkeep: &'a Upkeep,
    /// Outlives the context, since it is slow to build and depends on `files` alone.
    pub corpus: &'a OnceLock<Corpus>,
    pub curated: OnceLock<Curated<'a>>,
}

/// What memory already says, ready for comparison.
pub struct Curated<'a> {
    pub(super) entries: Vec<EntryRef<'a>>,
    pub(super) corpus: &'a Corpus,
    statements: Vec<OnceLock<Statement>>,
    neighbours: Vec<OnceLock<Vec<Match>>>,
    /// Headings such as "Inbox" that most logs have: a slot in the day, and no subject.
    pub(super) daily_headings: HashSet<String>,
}

impl Curated<'_> {
    pub(super) fn statement(&self, index: usize) -> &Statement {
        self.statements[index].get_or_init(|| Statement::of(self.entries[index].text()))
    }

    /// The entries most like this one, best first.
    pub(super) fn neighbours(&self, index: usize) -> &[Match] {
        self.neighbours[index].get_or_init(|| self.corpus.neighbours(index, 4))
    }
}

impl<'a> Context<'a> {
    pub fn today(&self) -> NaiveDate {
        self.now.date_naive()
    }

    pub(super) fn days_since(&self, day: NaiveDate) -> i64 {
        (self.today() - day).num_days()
    }

    pub fn file(&self, path: &str) -> Option<&'a File> {
        self.files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &*self.files[at])
    }

    pub fn entry(&self, path: &str, anchor: &Anchor) -> Option<EntryRef<'a>> {
        let file = self.file(path)?;
        Some(file.entry(file.document.resolve_entry(anchor)?))
    }

    pub(super) fn entry_of(&self, source: &Source) -> Option<EntryRef<'a>> {
        self.entry(&source.place.path, source.anchor.as_ref()?)
    }

    pub(super) fn all_files(&self) -> impl Iterator<Item = &'a File> + use<'a> {
        self.files.iter().map(|file| &**file)
    }

    pub(super) fn files_in<const N: usize>(&self, roles: [Role; N]) -> impl Iterator<Item = &'a File> + use<'a, N> {
        self.all_files().filter(move |file| roles.contains(&file.role()))
    }

    pub fn entries_in<const N: usize>(&self, roles: [Role; N]) -> impl Iterator<Item = EntryRef<'a>> + use<'a, N> {
        self.files_in(roles).flat_map(File::entries).filter(|entry| is_substantial(*entry))
    }

    /// Files that people tend. Reports are not among them: they quote the rest.
    pub(super) fn curated_files(&self) -> impl Iterator<Item = &'a File> + use<'a> {
        self.all_files().filter(|file| !file.is_raw_record() && file.role() != Role::Reflective)
    }

    /// Oldest first.
    pub(super) fn logs_under_review(&self) -> Vec<&'a File> {
        let is_due = |file: &&File| file.date.is_some_and(|date| date >= self.review_since);
        let is_source = |file: &&File| file.is_log() || matches!(file.role(), Role::ShortTerm | Role::Machine);
        let mut logs: Vec<&File> = self.all_files().filter(is_source).filter(is_due).collect();
        logs.sort_by_key(|log| log.date);
        logs
    }

    pub(super) fn curated(&self) -> &Curated<'a> {
        self.curated.get_or_init(|| {
            let files = self.curated_files().filter(|file| file.role() != Role::Next);
            let entries: Vec<_> = files.flat_map(File::entries).filter(|entry| is_substantial(*entry)).collect();
            Curated {
                corpus: self.corpus.get_or_init(|| Corpus::new(entries.iter().map(|entry| entry.text()))),
                statements: entries.iter().map(|_| OnceLock::new()).collect(),
                neighbours: entries.iter().map(|_| OnceLock::new()).collect(),
                daily_headings: self.daily_headings(),
                entries,
            }
        })
    }

    fn daily_headings(&self) -> HashSet<String> {
        let logs = self.logs_under_review();
        let mut days_of: HashMap<String, HashSet<Option<NaiveDate>>> = HashMap::default();
        for log in &logs {
            for section in &log.document.sections {
                days_of.entry(plain_title(&section.title)).or_default().insert(log.date);
            }
        }
        let days = logs.iter().map(|log| log.date).collect::<HashSet<_>>().len();
        let is_daily = |title: &str, count: usize| !title.is_empty() && count >= 4 && count * 4 >= days;
        days_of.into_iter().filter(|(title, days)| is_daily(title, days.len())).map(|(title, _)| title).collect()
    }

    pub(super) fn loads_at_start(&self, path: &str) -> bool {
        self.gauge.file(path).is_some_and(|file| file.is_given() || file.loses_text())
    }

    /// `text` as a new entry of the file at `path`: a bullet like its others, or a bare record.
    pub fn as_entry(&self, path: &str, text: &str) -> String {
        let text = syntax::without_bullet(text.trim());
        if self.setup.keeps_records(path) {
            return text.to_owned();
        }
        syntax::item(self.file(path).map_or("-", |file| file.document.bullet_marker()), text)
    }
}

/// The cues of the headings and lead-in over an entry. A file's title says little about one entry, so it is left out.
pub(super) fn cues_over(entry: EntryRef) -> Cues {
    let sections = &entry.file.document.sections;
    let above = std::iter::successors(Some(entry.section), |&at| sections[at].parent);
    let titles = above.filter(|&at| at != 1 || sections[at].level > 1).map(|at| sections[at].title.as_str());
    titles.chain(super::traits::lead_in(entry)).map(Cues::of).fold(Cues::default(), |all, cues| all | cues)
}

pub(super) const LASTING: [Cue; 4] = [Cue::Decision, Cue::Lesson, Cue::Preference, Cue::Rule];
