//! A rough first ranking of every entry that matches, so that the fine one has few to look at.

use foldhash::{HashMap, HashSet};

use super::index::View;
use super::index::records::{Day, EntryRecord, Trait};

const SATURATION: f32 = 1.0;
const LENGTH_EFFECT: f32 = 0.7;

/// BM25's share, from 0 to 1, for a word that a text of this length holds this often.
pub fn saturated(view: &View, frequency: f32, length: f32) -> f32 {
    frequency / (frequency + SATURATION * (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * length / view.average_length))
}

#[derive(Clone, Copy)]
pub struct Scored {
    pub entry: u32,
    pub score: f32,
}

/// Whatever its score, machine output comes after all that was written on purpose.
pub fn banded(record: &EntryRecord, score: f32) -> f32 {
    if record.is(Trait::MachineWritten) { score / (1.0 + score) } else { 1.0 + score }
}

/// The entries that match and are admitted.
pub struct Shortlist<'a> {
    view: &'a View<'a>,
    all: Vec<Candidate>,
}

struct Candidate {
    entry: u32,
    score: f32,
    day: Day,
    hash: u32,
}

impl<'a> Shortlist<'a> {
    pub fn new(view: &'a View<'a>, matching: impl IntoIterator<Item = Scored>) -> Self {
        let admitted = matching.into_iter().filter(|found| view.admits(found.entry));
        let all = admitted.map(|Scored { entry, score }| {
            let record = view.record(entry);
            Candidate { entry, score: banded(record, score), day: record.day, hash: record.hash }
        });
        Self { view, all: all.collect() }
    }

    /// The best entries in no order, and enough of them to have `wanted` different texts.
    pub fn best(&mut self, wanted: usize) -> Vec<Scored> {
        let mut count = wanted.saturating_add(wanted / 4).max(1);
        while count < self.all.len() {
            self.all.select_nth_unstable_by(count, |a, b| {
                b.score.total_cmp(&a.score).then(b.day.cmp(&a.day)).then(a.entry.cmp(&b.entry))
            });
            let texts: HashSet<_> = self.all[..count].iter().map(|found| found.hash).collect();
            if texts.len() >= wanted {
                break;
            }
            count *= 4;
        }
        self.all.iter().take(count).map(|&Candidate { entry, score, .. }| Scored { entry, score }).collect()
    }

    /// The first `limit` different texts of `ranked`, each with the number of matching entries that have it.
    pub fn collapse(&self, ranked: &[Scored], limit: usize) -> Vec<(Scored, usize)> {
        let hash = |entry| self.view.record(entry).hash;
        let mut counts: HashMap<u32, usize> = HashMap::default();
        let firsts: Vec<Scored> =
            ranked.iter().copied().filter(|found| counts.insert(hash(found.entry), 0).is_none()).take(limit).collect();
        // Few candidates are repeats, and a table of flags turns the rest away faster than the map.
        const SLOTS: usize = 4096;
        let slot = |hash: u32| hash as usize % SLOTS;
        let mut may_repeat = [false; SLOTS];
        counts.keys().for_each(|&hash| may_repeat[slot(hash)] = true);
        for candidate in self.all.iter().filter(|candidate| may_repeat[slot(candidate.hash)]) {
            if let Some(count) = counts.get_mut(&candidate.hash) {
                *count += 1;
            }
        }
        firsts.into_iter().map(|found| (found, counts[&hash(found.entry)].max(1))).collect()
    }
}

/// Best first. Of equals the newest comes first, and then the order is that of the files.
pub fn sort(view: &View, ranked: &mut [Scored]) {
    // Scores are never negative, so their bits are in the same order.
    ranked.sort_by_cached_key(|found| {
        (std::cmp::Reverse((found.score.to_bits(), view.record(found.entry).day)), view.locate(found.entry))
    });
}
