//! All segments as one, for one query: entries are numbered throughout, and outdated ones are left out.

use std::ops::{Range, RangeInclusive};

use chrono::NaiveDate;
use rayon::prelude::*;

use super::blocks::Checked;
use super::records::{EntryRecord, FileRecord, Posting};
use super::segment::Term;
use super::update::Shelf;
use crate::workspace::Listed;

/// What may be returned. The rest still counts in how rare a word is.
#[derive(Default)]
pub struct Filter<'a> {
    pub tiers: &'a [String],
    pub hidden: &'a [String],
    pub days: Option<RangeInclusive<NaiveDate>>,
}

impl Filter<'_> {
    pub fn admits_file(&self, file: &Listed) -> bool {
        let in_tiers =
            self.tiers.is_empty() || self.tiers.iter().any(|tier| tier.eq_ignore_ascii_case(&file.tier.name));
        in_tiers && !self.hidden.contains(&file.path)
    }

    pub fn admits_date(&self, date: impl FnOnce() -> Option<NaiveDate>) -> bool {
        self.days.as_ref().is_none_or(|days| date().is_some_and(|date| days.contains(&date)))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Standing {
    Outdated,
    Filtered,
    Admitted,
}

struct Numbered<'a> {
    shelf: &'a Shelf,
    first: u32,
    entries: &'a [EntryRecord],
}

/// A word in one of the segments.
#[derive(Clone, Copy)]
pub struct Found<'a> {
    pub word: &'a str,
    term: Term<'a>,
    first: u32,
}

pub struct View<'a> {
    /// Sorted by path.
    pub files: &'a [Listed],
    pub filter: &'a Filter<'a>,
    pub average_length: f32,
    current_entries: usize,
    segments: Vec<Numbered<'a>>,
    standings: Vec<Standing>,
}

impl<'a> View<'a> {
    pub(super) fn new(files: &'a [Listed], shelves: &'a [Shelf], filter: &'a Filter<'a>) -> Checked<Self> {
        // The first look at a segment's entries checks them all, which is a good part of a whole search.
        shelves
            .par_iter()
            .try_for_each(|shelf| shelf.segment.blocks.check_file().and_then(|()| shelf.segment.entries()).map(drop))?;
        let mut standings = Vec::with_capacity(shelves.iter().map(|shelf| shelf.segment.entry_count()).sum());
        let (mut segments, mut current_entries, mut length) = (Vec::new(), 0, 0_u64);
        for shelf in shelves {
            let entries = shelf.segment.entries()?;
            segments.push(Numbered { shelf, first: standings.len() as u32, entries });
            for (file, listed) in shelf.segment.files.iter().zip(&shelf.listed) {
                let entries = &entries[file.entries.range()];
                let by_date = |entry: &EntryRecord| {
                    if filter.admits_date(|| entry.day.date()) { Standing::Admitted } else { Standing::Filtered }
                };
                match listed.map(|at| filter.admits_file(&files[at])) {
                    None => standings.extend(entries.iter().map(|_| Standing::Outdated)),
                    Some(false) => standings.extend(entries.iter().map(|_| Standing::Filtered)),
                    Some(true) if filter.days.is_none() => standings.extend(entries.iter().map(|_| Standing::Admitted)),
                    Some(true) => standings.extend(entries.iter().map(by_date)),
                }
                if listed.is_some() {
                    current_entries += entries.len();
                    length = length.saturating_add(file.length);
                }
            }
        }
        let average_length = (length as f32 / current_entries.max(1) as f32).max(1.0);
        Ok(Self { files, filter, average_length, current_entries, segments, standings })
    }

    /// Every entry's number is below this.
    pub fn end(&self) -> u32 {
        self.standings.len() as u32
    }

    pub fn admits(&self, entry: u32) -> bool {
        self.standings.get(entry as usize) == Some(&Standing::Admitted)
    }

    pub fn record(&self, entry: u32) -> &'a EntryRecord {
        let segment = self.segment_of(entry);
        &segment.entries[(entry - segment.first) as usize]
    }

    /// The current entries, in order.
    pub fn records(&self) -> impl Iterator<Item = (u32, &'a EntryRecord)> {
        let all = self.segments.iter().flat_map(|segment| (segment.first..).zip(segment.entries));
        all.filter(|&(entry, _)| self.is_current(entry))
    }

    fn is_current(&self, entry: u32) -> bool {
        self.standings[entry as usize] != Standing::Outdated
    }

    fn segment_of(&self, entry: u32) -> &Numbered<'a> {
        &self.segments[self.segments.partition_point(|segment| segment.first <= entry) - 1]
    }

    /// The place of the entry's file in `files`, and its own place in that file.
    pub fn locate(&self, entry: u32) -> Option<(usize, usize)> {
        let Numbered { shelf, first, .. } = self.segment_of(entry);
        let file = shelf.segment.files.partition_point(|file| file.entries.end <= entry - first);
        Some((shelf.listed[file]?, (entry - first - shelf.segment.files[file].entries.start) as usize))
    }

    /// BM25's weight for a word that this many entries have.
    pub fn rarity(&self, entries: usize) -> f32 {
        ((self.current_entries as f32 + 1.0) / (entries as f32 + 0.5)).ln()
    }

    /// The words that have this stem.
    pub fn forms(&self, stem: &str) -> Checked<Vec<Found<'a>>> {
        let mut forms = Vec::new();
        for &Numbered { shelf, first, .. } in &self.segments {
            for term in shelf.segment.forms(stem)? {
                forms.push(Found { word: term.word()?, term, first });
            }
        }
        Ok(forms)
    }

    /// The words that `choose` picks from a vocabulary of one word a line, by giving each a grade and its byte range.
    /// Keeps the `most` with the lowest grade, and of those the shortest.
    pub fn choose_words<G: Ord + Copy + Send>(
        &self,
        most: usize,
        choose: impl Fn(&'a [u8]) -> Vec<(G, Range<usize>)> + Sync,
    ) -> Checked<Vec<Found<'a>>> {
        let best_of = |(number, segment): (usize, &Numbered<'a>)| {
            let vocabulary = segment.shelf.segment.vocabulary()?;
            let mut words: Vec<_> = choose(vocabulary)
                .into_iter()
                .map(|(grade, word)| ((grade, word.len(), &vocabulary[word.clone()]), number, word.start))
                .collect();
            if words.len() > most {
                words.select_nth_unstable(most);
            }
            words.truncate(most);
            Ok(words)
        };
        let mut chosen = self.segments.par_iter().enumerate().map(best_of).collect::<Checked<Vec<_>>>()?.concat();
        chosen.sort_unstable();
        let kept = chosen.chunk_by(|a, b| a.0 == b.0).take(most).flatten();
        kept.map(|&(_, number, offset)| {
            let Numbered { shelf, first, .. } = self.segments[number];
            let term = shelf.segment.term_at(offset)?;
            Ok(Found { word: term.word()?, term, first })
        })
        .collect()
    }

    /// Where the word stands in current entries, in order.
    pub fn postings(&self, found: Found<'a>) -> Checked<impl Iterator<Item = Posting>> {
        let numbered =
            found.term.postings()?.map(move |posting| Posting { entry: found.first + posting.entry, ..posting });
        Ok(numbered.filter(|posting| self.is_current(posting.entry)))
    }

    /// Calls `visit` with the file, line and title of each heading in the files that the filter admits.
    pub fn headings(&self, mut visit: impl FnMut(&'a Listed, usize, &'a str)) -> Checked<()> {
        for Numbered { shelf, .. } in &self.segments {
            let current = |(file, listed): (&'a FileRecord, &Option<usize>)| Some((file, &self.files[(*listed)?]));
            for (file, listed) in shelf.segment.files.iter().zip(&shelf.listed).filter_map(current) {
                if self.filter.admits_file(listed) {
                    shelf
                        .segment
                        .headings(file)?
                        .try_for_each(|heading| heading.map(|(line, title)| visit(listed, line, title)))?;
                }
            }
        }
        Ok(())
    }
}
