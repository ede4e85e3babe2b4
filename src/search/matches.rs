//! The entries that match one word or one phrase of a query.

use std::ops::Range;

use super::index::records::{Day, Posting};
use super::index::{Checked, View};
use super::lexicon;
use super::period::Period;
use super::reading::Reading;
use super::variants::{mistyped, partly_like};
use super::wanted::{Likeness, Wanted};

/// A word above an entry counts for this much of one in it.
const ABOVE: f32 = 0.8;
const ABOVE_FREQUENCY: f32 = 0.4;
/// In a question, "painter" also finds "paint".
const LONGEST_SUFFIX: usize = 3;
const SHORTEST_BASE: usize = 4;

/// How one entry holds a word.
#[derive(Clone, Copy)]
pub struct Held {
    pub entry: u32,
    /// Of the first match.
    pub position: u32,
    /// How often, with lesser matches counting for less.
    pub frequency: f32,
    /// The weight of the best match.
    pub quality: f32,
}

pub struct Matches {
    /// In the order of the entries.
    pub held: Vec<Held>,
    pub rarity: f32,
}

impl Matches {
    pub fn of(view: &View, reading: &Reading, word: &Wanted) -> Checked<Self> {
        let mut held = Vec::new();
        for form in view.forms(&word.stem)? {
            add(&mut held, view.postings(form)?, if form.word == word.text { Likeness::Same } else { Likeness::Form });
        }
        add(&mut held, phrase(view, &word.parts, false)?.into_iter(), Likeness::Form);
        if let Some(period) = reading.period.as_ref().filter(|_| word.is_date) {
            held.extend(written_in(view, period));
        }
        merge(&mut held);
        let whole = held.len();

        // In a sentence, a word that exists is meant as a word, and not as a piece of others.
        let worst = if reading.is_question && whole > 0 { Likeness::Prefix } else { Likeness::Fragment };
        for found in partly_like(view, word, worst)? {
            if let Some(likeness) = word.in_part(found.word).filter(|_| lexicon::stem(found.word) != word.stem) {
                add(&mut held, view.postings(found)?, likeness);
            }
        }
        if word.is_unfinished && whole == 0 {
            add(&mut held, phrase(view, &word.parts, true)?.into_iter(), Likeness::Prefix);
        }
        if reading.is_question && word.stem.bytes().all(|byte| byte.is_ascii_lowercase()) {
            for length in word.stem.len().saturating_sub(LONGEST_SUFFIX).max(SHORTEST_BASE)..word.stem.len() {
                for base in view.forms(&word.stem[..length])? {
                    add(&mut held, view.postings(base)?, Likeness::Fragment);
                }
            }
        }
        if held.is_empty() {
            for found in mistyped(view, word)? {
                add(&mut held, view.postings(found)?, Likeness::Typo);
            }
        }
        if held.len() > whole {
            merge(&mut held);
        }
        Ok(Self { rarity: view.rarity(if whole > 0 { whole } else { held.len() }), held })
    }

    /// The entries that have a word with this stem, unless more than `most` do.
    pub fn of_stem(view: &View, stem: &str, most: usize) -> Checked<Option<Self>> {
        let mut held = Vec::new();
        for form in view.forms(stem)? {
            add(&mut held, view.postings(form)?.filter(|posting| posting.is_in_text()), Likeness::Same);
            if held.len() > most {
                return Ok(None);
            }
        }
        merge(&mut held);
        Ok(Some(Self { rarity: view.rarity(held.len()), held }))
    }

    pub fn within(&self, entries: Range<u32>) -> impl Iterator<Item = &Held> {
        let from = self.held.partition_point(|held| held.entry < entries.start);
        self.held[from..].iter().take_while(move |held| held.entry < entries.end)
    }
}

fn add(held: &mut Vec<Held>, postings: impl Iterator<Item = Posting>, likeness: Likeness) {
    let weight = likeness.weight();
    for posting @ Posting { entry, position } in postings {
        let (frequency, quality) =
            if posting.is_in_text() { (weight, weight) } else { (weight * ABOVE_FREQUENCY, weight * ABOVE) };
        let next = Held { entry, position, frequency, quality };
        if !held.last_mut().is_some_and(|last| absorb(last, &next)) {
            held.push(next);
        }
    }
}

fn merge(held: &mut Vec<Held>) {
    if !held.is_sorted_by(|a, b| a.entry < b.entry) {
        held.sort_by_key(|held| held.entry);
        held.dedup_by(|next, kept| absorb(kept, next));
    }
}

fn absorb(kept: &mut Held, next: &Held) -> bool {
    if kept.entry == next.entry {
        kept.frequency += next.frequency;
        if next.quality > kept.quality {
            (kept.quality, kept.position) = (next.quality, next.position);
        }
    }
    kept.entry == next.entry
}

fn written_in(view: &View, period: &Period) -> impl Iterator<Item = Held> {
    let mut known = (Day::default(), false);
    view.records().filter_map(move |(entry, record)| {
        if known.0 != record.day {
            known = (record.day, record.day.date().is_some_and(|date| period.closeness(date) >= 1.0));
        }
        known.1.then_some(Held { entry, position: 0, frequency: 0.0, quality: ABOVE })
    })
}

/// Where these very words stand in a row, by the place of the last, which may be unfinished.
pub fn phrase(view: &View, words: &[String], is_unfinished: bool) -> Checked<Vec<Posting>> {
    let mut ends: Vec<Posting> = Vec::new();
    for (number, word) in words.iter().enumerate() {
        // The parts of an identifier share a position, but a word can't follow itself on the spot.
        let least_step = u32::from(number > 0 && words[number - 1] == *word);
        let mut forms = view.forms(&lexicon::stem(word))?;
        forms.retain(|form| form.word == word);
        if is_unfinished && number + 1 == words.len() {
            forms = partly_like(view, &Wanted { is_unfinished, ..Wanted::new(word) }, Likeness::Prefix)?;
        }
        let mut next = Vec::new();
        for form in forms {
            let mut earlier = ends.iter().peekable();
            let mut follows = |next: &Posting| {
                while earlier
                    .next_if(|end| (end.entry, end.position.saturating_add(1)) < (next.entry, next.position))
                    .is_some()
                {}
                earlier.peek().is_some_and(|end| {
                    end.entry == next.entry && end.position.saturating_add(least_step) <= next.position
                })
            };
            next.extend(view.postings(form)?.filter(|posting| number == 0 || follows(posting)));
        }
        ends = next;
        if ends.is_empty() {
            break;
        }
    }
    Ok(ends)
}
