//! Lifts the entries that share rare words with the best answers, since the same thing is often told in other words.

use std::collections::{BTreeMap, BTreeSet};

use super::hits::Reader;
use super::index::{Checked, View};
use super::matches::Matches;
use super::reading::Reading;
use super::searchable::without_secrets;
use super::shortlist::Scored;
use super::words;

const WEIGHT: f32 = 1.1;
/// How many of the best entries lend their words, and how many words they lend in all.
const LENDERS: usize = 5;
const WORDS: usize = 20;
const WORDS_READ: usize = 60;
/// A word in more entries than this is no clue, and slow to look up.
const MOST_ENTRIES: usize = 1000;

/// `ranked` is sorted before, and not after.
pub fn lift(view: &View, reader: &mut Reader, reading: &Reading, ranked: &mut [Scored]) -> Checked<()> {
    let (lenders, others) = ranked.split_at_mut(LENDERS.min(ranked.len()));
    let mut trust: BTreeMap<String, f32> = BTreeMap::new();
    for lender in lenders.iter().filter(|_| !others.is_empty()) {
        let Some(entry) = reader.entry(lender.entry) else { continue };
        let terms: BTreeSet<String> =
            words::terms(&without_secrets(entry.text())).into_iter().take(WORDS_READ).collect();
        for term in terms.into_iter().filter(|term| reading.words.iter().all(|word| word.stem != *term)) {
            *trust.entry(term).or_default() += ((lender.score - lenders[0].score) / 2.0).exp();
        }
    }
    let mut clues = Vec::new();
    for (term, trust) in trust {
        let shared = Matches::of_stem(view, &term, MOST_ENTRIES)?.filter(|matches| matches.held.len() > 1);
        clues.extend(shared.map(|matches| (trust * matches.rarity, matches)));
    }
    clues.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut sums: foldhash::HashMap<u32, f32> = <_>::default();
    for (weight, matches) in clues.iter().take(WORDS) {
        matches.held.iter().for_each(|held| *sums.entry(held.entry).or_default() += weight * matches.rarity);
    }
    let likeness =
        |entry: u32| sums.get(&entry).map_or(0.0, |sum| sum / (f32::from(view.record(entry).length) + 5.0).sqrt());
    let best = others.iter().map(|other| likeness(other.entry)).fold(f32::MIN_POSITIVE, f32::max);
    others.iter_mut().for_each(|other| other.score += WEIGHT * (likeness(other.entry) / best));
    // The lenders would match their own words, so they get a fixed share.
    lenders.iter_mut().for_each(|lender| lender.score += WEIGHT / 2.0);
    Ok(())
}
