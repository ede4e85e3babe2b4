//! What this person has approved and dismissed before, as counts by word.

use foldhash::{HashMap, HashSet};

use super::ledger::hashed_words;
use super::{Context, State};
use crate::workspace::{EntryRef, Fingerprint};

pub struct Taste {
    counts: HashMap<Fingerprint, (f32, f32)>,
    totals: (f32, f32),
}

impl Taste {
    pub fn of(context: &Context) -> Self {
        let mut taste = Self { counts: HashMap::default(), totals: (0.0, 0.0) };
        for decision in context.ledger.decisions.values() {
            let Some(subject) = decision.subject.as_ref().filter(|subject| !subject.words.is_empty()) else { continue };
            let (kept, dropped) = match decision.state {
                State::Applied => (1.0, 0.0),
                State::Dismissed => (0.0, 1.0),
                _ => continue,
            };
            taste.totals = (taste.totals.0 + kept, taste.totals.1 + dropped);
            for word in subject.words.iter().collect::<HashSet<_>>() {
                let count = taste.counts.entry(*word).or_default();
                *count = (count.0 + kept, count.1 + dropped);
            }
        }
        taste
    }

    /// From -0.7 to 0.7.
    pub fn liking(&self, entry: EntryRef) -> f32 {
        if self.counts.is_empty() {
            return 0.0;
        }
        let words = hashed_words(&format!("{} {}", super::draft::plain_title(entry.heading()), entry.text()));
        let usual = (self.totals.0 + 1.0) / (self.totals.0 + self.totals.1 + 2.0);
        let lean = |&(kept, dropped): &(f32, f32)| (kept + 2.0 * usual) / (kept + dropped + 2.0) - usual;
        (0.5 * words.iter().filter_map(|word| self.counts.get(word)).map(lean).sum::<f32>()).clamp(-0.7, 0.7)
    }
}
