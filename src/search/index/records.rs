//! What a segment holds: tables of these records, and the postings of each word.

use bytemuck::{Pod, Zeroable};
use chrono::NaiveDate;
use xxhash_rust::xxh3::xxh3_64;

/// The parts of a segment, in order. It starts with the byte range of each.
#[derive(Clone, Copy)]
pub enum Part {
    Files,
    Entries,
    Headings,
    /// The titles of the headings.
    Titles,
    /// Sorted by the hash of their stem, so that the forms of a word stand together.
    Terms,
    /// The word of each term, between two line feeds.
    Words,
    Postings,
}

pub const PARTS: usize = Part::Postings as usize + 1;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FileRecord {
    /// Stands for one version of one file.
    pub key: u64,
    /// The sum of its entries' lengths.
    pub length: u64,
    pub entries: Run,
    pub headings: Run,
}

/// Some neighbouring records of a table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Run {
    pub start: u32,
    pub end: u32,
}

impl Run {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32 }
    }

    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub struct EntryRecord {
    /// Of its text without secrets. Exact repeats share it.
    pub hash: u32,
    pub day: Day,
    /// The `subject` of its first word, which is often a label or a name.
    pub subject: u16,
    pub traits: u16,
    /// How many of its words carry content.
    pub length: u8,
    /// How many of those are new to its section.
    pub news: u8,
}

#[derive(Clone, Copy)]
pub enum Trait {
    StartsSection,
    MachineWritten,
    /// In a file that is kept up, not in a raw record.
    Curated,
    Asks,
    HasTime,
    HasNumber,
    HasName,
}

impl EntryRecord {
    pub fn is(&self, wanted: Trait) -> bool {
        self.traits & 1 << wanted as u16 != 0
    }

    pub fn mark(&mut self, found: Trait, holds: bool) {
        self.traits |= u16::from(holds) << found as u16;
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct HeadingRecord {
    pub title: Run,
    pub line: u32,
}

/// Its word and its postings end where those of the next begin. A last record closes the table.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct TermRecord {
    pub stem: u32,
    pub word: u32,
    pub postings: u32,
}

/// A date from 1970 to 2149 in two bytes, or none, which sorts first.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(transparent)]
pub struct Day(u16);

impl Day {
    pub fn new(date: Option<NaiveDate>) -> Self {
        Self(date.and_then(|date| u16::try_from(date.to_epoch_days() + 1).ok()).unwrap_or(0))
    }

    pub fn date(self) -> Option<NaiveDate> {
        NaiveDate::from_epoch_days(self.0.checked_sub(1)?.into())
    }
}

pub fn hash(text: &str) -> u32 {
    xxh3_64(text.as_bytes()) as u32
}

pub fn subject(stem: &str) -> u16 {
    (hash(stem) as u16).max(1)
}

/// One place where a word stands.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub entry: u32,
    /// The parts of an identifier share one. The words above an entry come first.
    pub position: u32,
}

impl Posting {
    /// Positions below this are those of the lead-in, the headings and the file's name.
    pub const TEXT_START: u32 = 48;

    pub fn is_in_text(self) -> bool {
        self.position >= Self::TEXT_START
    }

    pub fn write(self, previous_entry: u32, bytes: &mut Vec<u8>) {
        for mut number in [self.entry - previous_entry, self.position] {
            while number >= 0x80 {
                bytes.push(number as u8 | 0x80);
                number >>= 7;
            }
            bytes.push(number as u8);
        }
    }

    pub fn read_all(bytes: &[u8]) -> impl Iterator<Item = Self> {
        let (mut bytes, mut entry) = (bytes.iter(), 0_u32);
        std::iter::from_fn(move || {
            entry = entry.checked_add(read_number(&mut bytes)?)?;
            Some(Self { entry, position: read_number(&mut bytes)? })
        })
    }
}

fn read_number(bytes: &mut std::slice::Iter<u8>) -> Option<u32> {
    let (mut number, mut shift) = (0, 0);
    loop {
        let byte = *bytes.next()?;
        number |= u32::from(byte & 0x7f).checked_shl(shift)?;
        if byte < 0x80 {
            return Some(number);
        }
        shift += 7;
    }
}
