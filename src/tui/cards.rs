//! The UI's copy of the queue.

use foldhash::{HashMap, HashSet};

use crate::engine::Look;
use crate::review::{Card, Proposal, State};

/// The queue in an order that holds still, with this sitting's dismissals left in place.
#[derive(Default)]
pub struct Cards {
    cards: Vec<Card>,
    first_seen: HashMap<String, FirstSeen>,
    pub decided_here: HashSet<String>,
}

/// What fixes a card's place in the queue.
struct FirstSeen {
    rank: f32,
    /// How many cards were seen before it.
    earlier: usize,
}

/// A change of rank this large means that the card has become another kind of work.
const NEW_RANK: f32 = 50.0;

impl Cards {
    pub fn all(&self) -> &[Card] {
        &self.cards
    }

    pub fn get(&self, id: &str) -> Option<&Card> {
        self.cards.iter().find(|card| card.id == id)
    }

    pub fn in_state(&self, state: State) -> usize {
        self.cards.iter().filter(|card| card.state == state).count()
    }

    pub fn replace(&mut self, mut fresh: Vec<Card>) {
        let ids: HashSet<String> = fresh.iter().map(|card| card.id.clone()).collect();
        fresh.extend(self.cards.drain(..).filter(|card| card.state == State::Dismissed && !ids.contains(&card.id)));
        self.cards = fresh;
        self.sort();
    }

    pub fn put(&mut self, decided: &[(Proposal, State)], look: &Look) {
        let context = look.context();
        let ids: HashSet<&String> = decided.iter().map(|(proposal, _)| &proposal.id).collect();
        self.cards.retain(|card| !ids.contains(&card.id));
        self.decided_here.extend(ids.into_iter().cloned());
        let kept = decided.iter().filter(|(_, state)| *state != State::Withdrawn);
        self.cards.extend(kept.map(|(proposal, state)| Card {
            cautions: proposal.cautions(&context),
            proposal: proposal.clone(),
            state: *state,
        }));
        self.sort();
    }

    pub fn forget_decided(&mut self) {
        self.cards.retain(|card| card.state != State::Dismissed);
        self.decided_here.clear();
        self.first_seen.clear();
    }

    fn sort(&mut self) {
        for card in &self.cards {
            let earlier = self.first_seen.len();
            let seen = self.first_seen.entry(card.id.clone()).or_insert(FirstSeen { rank: card.rank, earlier });
            if (seen.rank - card.rank).abs() > NEW_RANK && !card.edited {
                seen.rank = card.rank;
            }
        }
        let place =
            |card: &Card| self.first_seen.get(&card.id).map(|seen| ((-1000.0 * seen.rank) as i64, seen.earlier));
        self.cards.sort_by_cached_key(|card| (card.folded.is_some(), place(card)));
    }
}
