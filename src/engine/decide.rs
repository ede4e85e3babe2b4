//! Approving, dismissing and snoozing.

use std::sync::atomic::Ordering;

use chrono::{Days, NaiveDate};

use super::{Engine, FileDiff, Look};
use crate::error::{Error, Result};
use crate::review::{
    Card, Caution, Change, Claims, Decision, Finding, Kind, Proposal, Record, State, manual, related_to, reselect,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Approve,
    Dismiss,
    /// For this many days, or as the settings say.
    Snooze(Option<u16>),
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
struct Sizes(foldhash::HashMap<String, i64>);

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
    /// The card whose ID is or starts with `id`.
    pub fn card<'a>(&self, cards: &'a [Card], id: &str) -> Result<&'a Card> {
        let mut matching = cards.iter().filter(|card| id.len() >= 4 && card.id.starts_with(id));
        matching
            .next()
            .filter(|_| matching.next().is_none())
            .ok_or_else(|| Error::new(format!("no open card has the ID {id}"), "`memtend queue --all` lists them"))
    }

    /// In bulk, any caution holds a card back. One that is chosen by itself only mustn't overlap or be stale.
    pub fn vet(&self, look: &Look, cards: &[Card], chosen: &[&Card], in_bulk: bool) -> Vetted {
        let context = look.context();
        let is_chosen: foldhash::HashSet<&str> = chosen.iter().map(|card| card.id.as_str()).collect();
        let mut claims = Claims::default();
        let mut sizes = Sizes::default();
        for card in cards.iter().filter(|card| card.state == State::Approved && !is_chosen.contains(card.id.as_str())) {
            claims.add(&context, card);
            if in_bulk {
                sizes.add(&self.growth(look, card));
            }
        }
        let mut vetted = Vetted::default();
        for card in chosen {
            let takes_best = !in_bulk && card.kind == Kind::Promote && card.text().is_empty();
            let proposal = if takes_best {
                reselect(&context, card, card.best_candidate().as_slice())
            } else {
                card.proposal.clone()
            };
            let blocks = |caution: &&Caution| {
                !matches!(caution, Caution::Overlaps(_)) && (in_bulk || **caution == Caution::Stale)
            };
            let growth = if in_bulk { self.growth(look, &proposal) } else { Vec::new() };
            let overlap = || claims.rival(&context, &proposal).map(|title| Caution::Overlaps(title.into()));
            match card.cautions.iter().find(blocks).cloned().or_else(overlap).or_else(|| sizes.overflow(&growth)) {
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

    /// Whether text that a proposal changes is no longer in its file.
    pub fn is_stale(&self, look: &Look, proposal: &Proposal) -> bool {
        let is_lost = |change: &Change| {
            let Some(anchor) = change.as_edit().and_then(|edit| edit.anchor()) else { return false };
            self.file(&look.listing, &change.path).ok().and_then(|file| file.document.resolve(anchor)).is_none()
        };
        proposal.all_changes().iter().any(is_lost)
    }

    /// A stale edit, aimed at what its entry has become.
    pub fn edit_afresh(&self, look: &Look, stale: &Proposal) -> Option<Proposal> {
        let (draft, context) = (stale.draft.as_ref().filter(|_| stale.kind == Kind::Edit)?, look.context());
        let mut like = related_to(&context, &draft.replaces.as_ref()?.text, 5).into_iter();
        let now = like.find(|source| source.place.path == draft.path)?;
        Some(manual::edit(context.entry(&draft.path, now.anchor.as_ref()?)?, &draft.text, &self.caller.name))
    }

    pub fn state_after(&self, verdict: Verdict) -> State {
        match verdict {
            Verdict::Approve => State::Approved,
            Verdict::Dismiss => State::Dismissed,
            Verdict::Snooze(days) => State::Snoozed(
                self.today() + Days::new(days.unwrap_or(self.workspace.settings.ages.snooze_days).into()),
            ),
        }
    }

    /// The day from which logs stay under review: the usual start, or earlier while an older card is undecided.
    pub fn window_to_keep(&self, look: &Look, cards: &[Card]) -> Option<NaiveDate> {
        let usual = self.usual_start(&look.listing);
        let undecided = cards.iter().filter(|card| card.folded.is_none() && !card.state.is_settled());
        let oldest = undecided.filter_map(|card| card.candidates.first()?.source.date).min().unwrap_or(usual);
        let floor = look.ledger.review_since.unwrap_or(usual).min(usual);
        Some(oldest.clamp(floor, usual)).filter(|day| look.ledger.review_since != Some(*day))
    }

    /// `window` comes from [`Engine::window_to_keep`].
    pub fn decide(&self, decisions: &[(Proposal, State)], window: Option<NaiveDate>) -> Result<()> {
        self.check_may_write()?;
        if decisions.is_empty() {
            return Ok(());
        }
        let writer = self.writer()?;
        let now = self.caller.clock.now();
        // Approving a card that another process has written since the look would write it twice.
        let unseen = writer.operations_after(self.seen_operation.load(Ordering::Relaxed));
        let is_written = |id: &str| {
            unseen.iter().flat_map(|operation| &operation.cards).any(|card| card.id == id)
                && writer.ledger().0.state(id) == Some(State::Applied)
        };
        let current = decisions.iter().filter(|(proposal, _)| !is_written(&proposal.id));
        let records = current.map(|(proposal, state)| Decision::on(proposal, *state, now).into());
        writer.record(&records.chain(window.map(Record::ReviewSince)).collect::<Vec<_>>())
    }

    /// Dismisses findings for good, or with `Withdrawn` takes that back.
    pub fn decide_findings(&self, findings: &[Finding], state: State) -> Result<()> {
        let ids = findings.iter().flat_map(|finding| [&finding.id].into_iter().chain(&finding.card));
        self.writer()?
            .record(&ids.map(|id| Decision::bare(id, state, self.caller.clock.now()).into()).collect::<Vec<_>>())
    }
}
