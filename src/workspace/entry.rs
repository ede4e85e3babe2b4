//! An entry together with its file.

use std::borrow::Cow;
use std::fmt;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

use super::{File, Role};
use crate::markdown::syntax::{self, Task};
use crate::markdown::{Anchor, Entry, EntryKind, Origin, cues, dates};

/// Lines of a file, counted from 1, both ends included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub line: usize,
    pub end_line: usize,
}

impl Place {
    pub fn at(path: &str, line: usize) -> Self {
        Self { path: path.into(), line, end_line: line }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}:{}", self.path, self.line)
    }
}

/// Names content wherever its lines shift to, and however it is spaced or cased.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint(pub u64);

impl Fingerprint {
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hasher = Xxh3Default::new();
        for part in parts {
            for word in cues::fold(part).split_whitespace() {
                hasher.update(word.as_bytes());
                hasher.update(b" ");
            }
            hasher.update(b"\0");
        }
        Self(hasher.digest())
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        format!("{:016x}", fingerprint.0)
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = std::num::ParseIntError;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        u64::from_str_radix(&hex, 16).map(Self)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct EntryRef<'a> {
    pub file: &'a File,
    pub index: usize,
}

impl PartialEq for EntryRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index && self.file.path == other.file.path
    }
}

impl std::ops::Deref for EntryRef<'_> {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.file.document.entries[self.index]
    }
}

impl<'a> EntryRef<'a> {
    /// What it says: no bullet, no marker comments.
    pub fn text(self) -> &'a str {
        self.file.document.body(self.index)
    }

    /// As it stands in the file.
    pub fn block(self) -> Cow<'a, str> {
        self.file.document.block(self.index)
    }

    pub fn path(self) -> &'a str {
        &self.file.path
    }

    pub fn role(self) -> Role {
        self.file.role()
    }

    pub fn place(self) -> Place {
        Place { path: self.file.path.clone(), line: self.line, end_line: self.end_line }
    }

    pub fn anchor(self) -> Anchor {
        self.file.document.entry_anchor(self.index)
    }

    /// Goes by the file's name and not its folder, so it survives a move of the file.
    pub fn fingerprint(self) -> Fingerprint {
        Fingerprint::of([self.file.name(), self.text()])
    }

    /// The title of its own section, which is empty before the first heading.
    pub fn heading(self) -> &'a str {
        &self.file.document.sections[self.section].title
    }

    /// The titles above it, nearest first.
    pub fn titles(self) -> impl Iterator<Item = &'a str> {
        self.file.document.titles(self.section)
    }

    pub fn lead_in_text(self) -> Option<&'a str> {
        self.lead_in.map(|lead_in| syntax::label_text(self.file.document.body(lead_in)))
    }

    pub fn is_lead_in(self) -> bool {
        self.kind == EntryKind::LeadIn
    }

    pub fn is_machine_written(self) -> bool {
        self.origin != Origin::Written || self.role() == Role::Machine
    }

    pub fn task(self) -> Option<Task> {
        syntax::checkbox(self.text()).map(|(task, _)| task)
    }

    /// The day on which it was written: that of its log, else the date that it starts with or has in
    /// brackets at its end, else that of a heading above it. A date in mid-sentence is only spoken of.
    pub fn date(self) -> Option<NaiveDate> {
        let of_titles = || self.titles().find_map(|title| dates::days(title).next());
        self.file
            .date
            .filter(|_| self.file.is_raw_record())
            .or_else(|| self.own_date())
            .or_else(of_titles)
            .or(self.file.date)
    }

    pub fn own_date(self) -> Option<NaiveDate> {
        let line = syntax::without_checkbox(self.text()).lines().next()?.trim_end_matches(['.', '*', '_', ' ']);
        let is_stamp = |span: &std::ops::Range<usize>| {
            let (before, after) = (&line[..span.start], &line[span.end..]);
            let in_brackets = matches!(after, ")" | "]" | "）");
            !before.contains(char::is_alphanumeric)
                || (in_brackets && !cues::Cues::of(bracketed(before)).has(cues::Cue::Deadline))
        };
        dates::find(line)
            .into_iter()
            .rev()
            .filter(|mention| is_stamp(&mention.span))
            .find_map(|mention| mention.reading.resolve(None))
    }
}

fn bracketed(before: &str) -> &str {
    before.rsplit(['(', '[', '（']).next().unwrap_or_default()
}
