//! Which cards may be approved together.

use foldhash::{HashMap, HashSet};

use super::{Engine, FileDiff, Look};
use crate::review::{Card, Caution, Claims, Context, Kind, Proposal, reselect};

/// How the cards to approve were chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chosen {
    /// A card mustn't overlap or be stale.
    OneByOne,
    /// Any caution holds a card back.
    InBulk,
}

impl Chosen {
    /// A promotion with nothing selected takes its best entry, if it was chosen by itself.
    fn proposal_of(self, context: &Context, card: &Card) -> Proposal {
        if self == Self::OneByOne && card.kind == Kind::Promote && card.text().is_empty() {
            reselect(context, card, card.best_candidate().as_slice())
        } else {
            card.proposal.clone()
        }
    }

    fn is_blocked_by(self, caution: &Caution) -> bool {
        match caution {
            // Overlaps are worked out afresh, against what is approved by then.
            Caution::Overlaps(_) => false,
            Caution::Stale => true,
            _ => self == Self::InBulk,
        }
    }
}

/// Which of the chosen cards may be approved.
#[derive(Debug, Default)]
pub struct Vetted {
    pub approved: Vec<Proposal>,
    pub skipped: Vec<(Proposal, Caution)>,
}

struct Growth {
    path: String,
    /// What the file can take before any card is written. Below zero, it is over its cap.
    room: i64,
    cost: i64,
}

/// What the approved cards add to each start-up file.
#[derive(Default)]
struct Sizes(HashMap<String, i64>);

impl Sizes {
    fn add(&mut self, growth: &[Growth]) {
        for Growth { path, cost, .. } in growth {
            *self.0.entry(path.clone()).or_default() += cost;
        }
    }

    /// The file that fits so far, and would no longer.
    fn overflow(&self, growth: &[Growth]) -> Option<Caution> {
        let overflows = |file: &&Growth| {
            let added = self.0.get(&file.path).copied().unwrap_or(0);
            let cost: i64 = growth.iter().filter(|step| step.path == file.path).map(|step| step.cost).sum();
            added <= file.room && added + cost > file.room
        };
        growth.iter().find(overflows).map(|file| Caution::Overflows(file.path.clone()))
    }
}

impl Engine {
    /// Holds each of `chosen` against the approved ones among `cards`, and against those chosen before it.
    pub fn vet(&self, look: &Look, cards: &[Card], chosen: &[&Card], how: Chosen) -> Vetted {
        let context = look.context();
        let growth_of = |proposal: &Proposal| match how {
            Chosen::InBulk => self.growth(look, proposal),
            Chosen::OneByOne => Vec::new(),
        };
        let chosen_ids: HashSet<&str> = chosen.iter().map(|card| card.id.as_str()).collect();
        let mut claims = Claims::default();
        let mut sizes = Sizes::default();
        for card in cards.iter().filter(|card| card.state.is_under_way() && !chosen_ids.contains(card.id.as_str())) {
            claims.add(&context, card);
            sizes.add(&growth_of(card));
        }

        let mut vetted = Vetted::default();
        for card in chosen {
            let proposal = how.proposal_of(&context, card);
            let growth = growth_of(&proposal);
            let own_caution = card.cautions.iter().find(|caution| how.is_blocked_by(caution)).cloned();
            let overlap = || claims.rival(&context, &proposal).map(|title| Caution::Overlaps(title.into()));
            match own_caution.or_else(overlap).or_else(|| sizes.overflow(&growth)) {
                Some(caution) => vetted.skipped.push((proposal, caution)),
                None => {
                    claims.add(&context, &proposal);
                    sizes.add(&growth);
                    vetted.approved.push(proposal);
                }
            }
        }
        vetted
    }

    /// What a proposal adds to each start-up file.
    fn growth(&self, look: &Look, proposal: &Proposal) -> Vec<Growth> {
        let growth = |step: FileDiff| {
            let cost = self.cost(&step);
            let file = look.gauge.file(&step.path).filter(|file| file.sets_level)?;
            let room = look.gauge.room_for(&step.path)? as i64 - file.size as i64;
            Some(Growth { path: step.path, room, cost })
        };
        self.steps(proposal).into_iter().filter_map(growth).collect()
    }
}
