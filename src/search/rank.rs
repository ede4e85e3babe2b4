//! A search, from the query to its hits.

use std::cmp::Reverse;

use rayon::prelude::*;

use super::feedback;
use super::hits::{Hit, Reader};
use super::index::records::Trait;
use super::index::{Checked, Index, View};
use super::matches::{self, Matches};
use super::query::Query;
use super::reading::Reading;
use super::shortlist::{self, Scored, Shortlist, banded, saturated};
use super::signals::{self, Judge};
use crate::workspace::Workspace;

/// How many different entries get the fine ranking, at least.
const SHORTLISTED: usize = 300;
/// With keywords, matching more of them, and as whole words, comes first. All else can add only this much.
const TIE_BREAK: f32 = 0.15;
const USUAL_RELEVANCE: f32 = 10.0;
/// Keeps curated entries from being crowded off the shortlist by years of logs.
const HEAD_START: f32 = 0.2;

impl Index {
    /// The best entries, best first, as they stand in their files now.
    pub fn search(&self, workspace: &Workspace, query: &Query) -> Vec<Hit> {
        let reading = Reading::new(&query.text, query.today, query.as_you_type);
        self.answer(workspace, &query.filter(), |view| {
            let mut reader = Reader::new(workspace, view);
            let found = if query.is_only_filters() {
                newest(view, query.limit)
            } else {
                best(view, &mut reader, &reading, query.limit)?
            };
            Ok(reader.hits(&found))
        })
    }
}

fn newest(view: &View, limit: usize) -> Vec<(Scored, usize)> {
    let mut shortlist = Shortlist::new(view, view.records().map(|(entry, _)| Scored { entry, score: 0.0 }));
    let mut ranked = shortlist.best(limit.max(SHORTLISTED));
    ranked.sort_by_cached_key(|found| {
        let record = view.record(found.entry);
        // A log grows at its end, while other files are read from the top.
        let place = view
            .locate(found.entry)
            .map(|(file, index)| (file, if record.is(Trait::Curated) { index } else { !index }));
        (record.is(Trait::MachineWritten), Reverse(record.day), place)
    });
    shortlist.collapse(&ranked, limit)
}

fn best(view: &View, reader: &mut Reader, reading: &Reading, limit: usize) -> Checked<Vec<(Scored, usize)>> {
    let matches: Vec<Matches> =
        reading.words.par_iter().map(|word| Matches::of(view, reading, word)).collect::<Checked<_>>()?;
    let judge = Judge::new(view, reading, &matches);
    let mut rough = rough_scores(view, reading, &matches, judge.total);
    let is_quoted = keep_phrases(view, reading, &mut rough)?;
    let mut shortlist = Shortlist::new(view, rough);

    // An answer often stands next to the entry that has the question's words.
    let reach = if reading.is_question && !is_quoted { 2 } else { 0 };
    let seeds = shortlist.best(limit.max(SHORTLISTED));
    let around = seeds.iter().flat_map(|seed| signals::surroundings(view, seed.entry, reach));
    let mut entries: Vec<u32> = around.filter(|&entry| view.admits(entry)).collect();
    entries.sort_unstable();
    entries.dedup();

    let scored = entries.iter().zip(judge.weigh(&entries)).map(|(&entry, (coverage, relevance))| {
        let score = if reading.is_question {
            relevance
        } else {
            coverage + TIE_BREAK * relevance / (relevance + USUAL_RELEVANCE)
        };
        Scored { entry, score }
    });
    let mut ranked: Vec<Scored> = scored.collect();
    if reading.is_question {
        shortlist::sort(view, &mut ranked);
        feedback::lift(view, reader, reading, &mut ranked)?;
    }
    ranked.iter_mut().for_each(|found| found.score = banded(view.record(found.entry), found.score));
    shortlist::sort(view, &mut ranked);
    Ok(shortlist.collapse(&ranked, limit))
}

/// A score for each entry that matches, from its own words alone. In the order of the entries.
fn rough_scores(view: &View, reading: &Reading, matches: &[Matches], total: f32) -> Vec<Scored> {
    let density = if reading.is_question { 1.0 } else { TIE_BREAK };
    let mut scores = Vec::with_capacity(matches.iter().map(|word| word.held.len()).sum());
    for (word, wanted) in matches.iter().zip(&reading.words) {
        // The fine ranking gives the day as much weight as all the words.
        let share = if wanted.is_date && reading.is_question { 1.0 } else { word.rarity / total };
        scores.extend(word.held.iter().map(|held| {
            let record = view.record(held.entry);
            let detail = saturated(view, held.frequency, record.length.into())
                + HEAD_START * f32::from(record.is(Trait::Curated));
            Scored { entry: held.entry, score: share * (held.quality + density * detail) }
        }));
    }
    if matches.len() > 1 {
        scores.sort_by_key(|found| found.entry);
        scores.dedup_by(|next, kept| {
            kept.score += if next.entry == kept.entry { next.score } else { 0.0 };
            next.entry == kept.entry
        });
    }
    scores
}

/// Keeps only the entries that have each phrase, unless none has it. Tells whether any phrase held.
fn keep_phrases(view: &View, reading: &Reading, scores: &mut Vec<Scored>) -> Checked<bool> {
    let mut any_held = false;
    for phrase in &reading.phrases {
        let mut places = matches::phrase(view, phrase, false)?;
        places.dedup_by_key(|place| place.entry);
        let with_score = |entry: u32| match scores.binary_search_by_key(&entry, |found| found.entry) {
            Ok(at) => Some(scores[at]),
            // A phrase of stop words has added no score.
            Err(_) => (!any_held).then_some(Scored { entry, score: 0.0 }),
        };
        let kept: Vec<Scored> =
            places.iter().map(|place| place.entry).filter(|&entry| view.admits(entry)).filter_map(with_score).collect();
        if !kept.is_empty() {
            (*scores, any_held) = (kept, true);
        }
    }
    Ok(any_held)
}
