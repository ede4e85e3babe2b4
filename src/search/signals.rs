//! What makes an entry a good answer. docs/search.md says how the weights were chosen.

use std::ops::Range;

use super::index::View;
use super::index::records::{self, EntryRecord, Trait};
use super::matches::Matches;
use super::reading::Reading;
use super::shortlist::saturated;

/// The query's words in the entry and, for less, in its neighbours.
const WORDS: f32 = 3.5;
/// The query's words anywhere near the entry.
const TOPIC: f32 = 1.8;
/// Words that follow each other in the query and stand together in the entry.
const TOGETHER: f32 = 0.8;
const DATE: f32 = 4.0;
/// The entry starts with a word of the query, such as a label or a name. The first such word counts double.
const SUBJECT: f32 = 0.9;
const EXPECTED_ANSWER: f32 = 0.9;
const NAME: f32 = 0.3;
/// Words that its section hasn't used yet. An entry that brings news beats one that echoes it.
const NEWS: f32 = 0.6;
const LENGTH: f32 = -0.6;
const ASKS: f32 = -0.3;
const CURATED: f32 = 0.3;
const RECENT: f32 = 0.3;
const RECENT_DAYS: f32 = 60.0;
/// Keeps the sum above 0.
const BASE: f32 = 4.0;

/// How many entries either way a topic reaches, and how much of it is left after each.
const REACH: u32 = 6;
const FADING: [f32; REACH as usize + 1] = [1.0, 0.85, 0.72, 0.61, 0.52, 0.44, 0.38];

/// The share of its words that an entry takes from the one that is `offset` entries after it.
fn borrowed(offset: i64, other: &EntryRecord) -> f32 {
    match offset {
        0 => 1.0,
        -1 if other.is(Trait::Asks) => 0.9,
        -1 => 0.35,
        -2 => 0.25,
        1 => 0.15,
        _ => 0.0,
    }
}

/// The entries of the same section that are at most `reach` away.
pub fn surroundings(view: &View, entry: u32, reach: u32) -> Range<u32> {
    let starts_section = |&entry: &u32| view.record(entry).is(Trait::StartsSection);
    let (first, end) = (entry.saturating_sub(reach), (entry + reach + 1).min(view.end()));
    (first..=entry).rfind(starts_section).unwrap_or(first)..(entry + 1..end).find(starts_section).unwrap_or(end)
}

/// What the words of a query say of one entry.
#[derive(Default)]
struct Evidence {
    /// The share of the query's weight that the entry itself matches.
    coverage: f32,
    words: f32,
    topic: f32,
    together: f32,
}

pub struct Judge<'a> {
    view: &'a View<'a>,
    reading: &'a Reading,
    matches: &'a [Matches],
    /// The sum of the rarities of the words that match anything.
    pub total: f32,
    subjects: Vec<u16>,
}

impl<'a> Judge<'a> {
    pub fn new(view: &'a View<'a>, reading: &'a Reading, matches: &'a [Matches]) -> Self {
        let total: f32 = matches.iter().filter(|word| !word.held.is_empty()).map(|word| word.rarity).sum();
        let subjects = reading.words.iter().map(|word| records::subject(&word.stem)).collect();
        Self { view, reading, matches, total: total.max(f32::MIN_POSITIVE), subjects }
    }

    /// The coverage and the relevance of each entry.
    pub fn weigh(&self, entries: &[u32]) -> Vec<(f32, f32)> {
        let evidence: Vec<Evidence> = entries.iter().map(|&entry| self.evidence(entry)).collect();
        let best = |signal: fn(&Evidence) -> f32| evidence.iter().map(signal).fold(f32::MIN_POSITIVE, f32::max);
        let (best_words, best_topic) = (best(|found| found.words), best(|found| found.topic));
        let is_used = |subject: &&u16| entries.iter().any(|&entry| self.view.record(entry).subject == **subject);
        let first_subject = self.subjects.iter().find(is_used);
        let weighed = entries.iter().zip(&evidence).map(|(&entry, found)| {
            let record = self.view.record(entry);
            let relevance = BASE
                + WORDS * (found.words / best_words)
                + TOPIC * (found.topic / best_topic)
                + TOGETHER * found.together / self.total
                + SUBJECT * f32::from(first_subject == Some(&record.subject))
                + self.fit(record)
                + merit(record);
            (found.coverage, relevance)
        });
        weighed.collect()
    }

    fn evidence(&self, entry: u32) -> Evidence {
        let around = surroundings(self.view, entry, REACH);
        let share = |other: u32| borrowed(i64::from(other) - i64::from(entry), self.view.record(other));
        let (length, shares) =
            around.clone().filter(|other| other.abs_diff(entry) <= 2).fold((0.0, 0.0), |(length, shares), other| {
                (length + share(other) * f32::from(self.view.record(other).length), shares + share(other))
            });
        let (mut evidence, mut previous) = (Evidence::default(), None::<(u32, f32)>);
        for word in self.matches {
            let (mut frequency, mut nearest, mut own) = (0.0, 0.0_f32, None);
            for held in word.within(around.clone()) {
                frequency += share(held.entry) * held.frequency;
                nearest = nearest.max(held.frequency.min(1.0) * FADING[held.entry.abs_diff(entry) as usize]);
                own = own.or((held.entry == entry).then_some(held));
            }
            evidence.words += word.rarity * saturated(self.view, frequency, length / shares);
            evidence.topic += word.rarity * nearest;
            evidence.coverage += word.rarity / self.total * own.map_or(0.0, |held| held.quality);
            if let Some((held, (position, rarity))) = own.zip(previous) {
                let closeness = match i64::from(held.position) - i64::from(position) {
                    0..=1 => 1.0,
                    -2..=3 => 0.6,
                    _ => 0.0,
                };
                evidence.together += closeness * word.rarity.min(rarity);
            }
            previous = own.map(|held| (held.position, word.rarity));
        }
        evidence
    }

    /// How well the entry fits the query, apart from holding its words.
    fn fit(&self, record: &EntryRecord) -> f32 {
        let date = record.day.date();
        let age = self.reading.today.zip(date).map(|(today, date)| (today - date).num_days().abs() as f32);
        DATE * self.reading.period.as_ref().zip(date).map_or(0.0, |(period, date)| period.closeness(date))
            + SUBJECT * f32::from(self.subjects.contains(&record.subject))
            + EXPECTED_ANSWER * f32::from(self.reading.expects.is_some_and(|expected| record.is(expected)))
            + if record.is(Trait::Curated) {
                CURATED
            } else {
                age.map_or(0.0, |age| RECENT * (-age / RECENT_DAYS).exp())
            }
    }
}

/// How likely the entry is to answer any question.
fn merit(record: &EntryRecord) -> f32 {
    NEWS * f32::from(record.news).ln_1p()
        + LENGTH * f32::from(record.length).ln_1p()
        + NAME * f32::from(record.is(Trait::HasName))
        + ASKS * f32::from(record.is(Trait::Asks))
}
