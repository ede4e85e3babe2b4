//! A place in a file, named by its content, so that it is found again after lines shift.

use std::ops::Range;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Document;
use super::document::BELOW;

/// Entry numbers by a hash of their text.
pub(super) type EntriesByText = HashMap<u64, Vec<usize>>;

/// The same, for texts that stand more than once, by a hash of their heading as well.
pub(super) type RepeatsByHeading = HashMap<(u64, u64), Vec<usize>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    Entry,
    /// A heading with its entries and subsections.
    Section,
    Lines,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Anchor {
    pub scope: Scope,
    /// The text, with LF line ends.
    pub text: String,
    /// The heading that it stood under, and how many copies came before it there.
    pub heading: String,
    pub nth: usize,
    /// The titles above that heading, which tell `Ann › Notes` from `Bo › Notes`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub outer: String,
    /// The file had the same text in another place, so finding it elsewhere doesn't mean that it has moved.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_twin: bool,
}

impl Anchor {
    /// Its heading, after the titles above that.
    pub fn section_name(&self) -> String {
        if self.outer.is_empty() { self.heading.clone() } else { format!("{}{BELOW}{}", self.outer, self.heading) }
    }

    /// Whether both name the same copy of a text, whatever has become of its other copies.
    pub fn names_same_copy(&self, other: &Self) -> bool {
        (&self.text, &self.heading, &self.outer, self.nth) == (&other.text, &other.heading, &other.outer, other.nth)
    }
}

/// A heading, after the titles above it.
type Headings<'a> = (String, &'a str);

impl Document {
    pub fn entry_anchor(&self, entry: usize) -> Anchor {
        self.anchor(Scope::Entry, self.entries[entry].span.clone())
    }

    pub fn section_anchor(&self, section: usize) -> Anchor {
        self.anchor(Scope::Section, self.family_span(section))
    }

    pub fn lines_anchor(&self, first: usize, last: usize) -> Anchor {
        self.anchor(Scope::Lines, self.span_of_lines(first, last))
    }

    pub fn anchor(&self, scope: Scope, span: Range<usize>) -> Anchor {
        let text = self.block_at(span.clone()).into_owned();
        let headings = self.headings_over(&span);
        let nth = match self.repeats(scope, &text, &headings) {
            Some(repeats) => repeats.partition_point(|&entry| self.entries[entry].span.start < span.start),
            None => {
                let earlier = self.copies(scope, &text).take_while(|copy| copy.start < span.start);
                earlier.filter(|copy| self.headings_over(copy) == headings).count()
            }
        };
        let has_twin = self.copies(scope, &text).nth(1).is_some();
        Anchor { scope, text, heading: headings.1.to_owned(), nth, outer: headings.0, has_twin }
    }

    /// Where the anchored text stands now: under its old heading, or else, if it had no twin, in the one place that has it.
    pub fn resolve(&self, anchor: &Anchor) -> Option<Range<usize>> {
        let headings = (anchor.outer.clone(), anchor.heading.as_str());
        if let Some(repeats) = self.repeats(anchor.scope, &anchor.text, &headings) {
            return repeats.get(anchor.nth).or(repeats.last()).map(|&entry| self.entries[entry].span.clone());
        }
        let copies = || self.copies(anchor.scope, &anchor.text);
        let same_heading = copies().filter(|copy| self.headings_over(copy) == headings);
        same_heading.take(anchor.nth.saturating_add(1)).last().or_else(|| {
            let mut anywhere = copies();
            anywhere.next().filter(|_| !anchor.has_twin && anywhere.next().is_none())
        })
    }

    pub fn resolve_entry(&self, anchor: &Anchor) -> Option<usize> {
        let start = self.resolve(anchor)?.start;
        self.entries.binary_search_by_key(&start, |entry| entry.span.start).ok()
    }

    /// The entries whose block is `text`.
    pub fn entries_saying(&self, text: &str) -> &[usize] {
        let entries = self.by_text().get(&hash(text)).map_or(&[][..], Vec::as_slice);
        if entries.first().is_some_and(|&entry| self.block(entry) == text) { entries } else { &[] }
    }

    fn by_text(&self) -> &EntriesByText {
        self.by_text.get_or_init(|| {
            let mut by_text = EntriesByText::default();
            for entry in 0..self.entries.len() {
                by_text.entry(hash(&self.block(entry))).or_default().push(entry);
            }
            by_text
        })
    }

    /// If `text` is that of several entries, those under `headings`. A log can repeat a line thousands of
    /// times, and counting through them for each anchor would take quadratic time.
    fn repeats(&self, scope: Scope, text: &str, headings: &Headings) -> Option<&[usize]> {
        if scope != Scope::Entry || self.entries_saying(text).len() < 2 {
            return None;
        }
        let repeats = self.repeats.get_or_init(|| {
            let mut repeats = RepeatsByHeading::default();
            for (&text, entries) in self.by_text().iter().filter(|(_, entries)| entries.len() > 1) {
                for &entry in entries {
                    let headings = hash_of_both(&self.headings_over(&self.entries[entry].span));
                    repeats.entry((text, headings)).or_default().push(entry);
                }
            }
            repeats
        });
        Some(repeats.get(&(hash(text), hash_of_both(headings))).map_or(&[], Vec::as_slice))
    }

    fn headings_over(&self, span: &Range<usize>) -> Headings<'_> {
        let section = self.sections.partition_point(|section| section.heading.start <= span.start).saturating_sub(1);
        (self.outer_titles(section), &self.sections[section].title)
    }

    fn copies<'a>(&'a self, scope: Scope, text: &'a str) -> Box<dyn Iterator<Item = Range<usize>> + 'a> {
        let first_line = text.split('\n').next().unwrap_or_default().trim_end();
        let starts_here = move |line: usize| self.line(line).trim_end() == first_line;
        let says_it = move |span: &Range<usize>| self.block_at(span.clone()) == text;
        match scope {
            Scope::Entry => Box::new(self.entries_saying(text).iter().map(|&entry| self.entries[entry].span.clone())),
            Scope::Section => {
                let sections = (1..self.sections.len()).filter(move |&at| starts_here(self.sections[at].line));
                Box::new(sections.map(|at| self.family_span(at)).filter(says_it))
            }
            Scope::Lines => {
                let more = text.matches('\n').count();
                let starts = (1..=self.line_count()).filter(move |&line| starts_here(line));
                Box::new(starts.map(move |line| self.span_of_lines(line, line + more)).filter(says_it))
            }
        }
    }
}

fn hash_of_both((outer, heading): &Headings) -> u64 {
    xxh3_64_with_seed(heading.as_bytes(), hash(outer))
}

fn hash(text: &str) -> u64 {
    xxh3_64(text.as_bytes())
}
