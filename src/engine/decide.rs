//! Approving, dismissing and snoozing.

use std::sync::atomic::Ordering;

use chrono::{Days, NaiveDate};

use super::{Engine, Look};
use crate::error::{Error, Result};
use crate::review::{Card, Caution, Claims, Decision, Finding, Kind, Proposal, Record, State, reselect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Approve,
    Dismiss,
    /// For this many days, or as the settings say.
    Snooze(Option<u16>),
    Reopen,
}

/// Which of the chosen cards may be approved.
#[derive(Debug, Default)]
pub struct Vetted {
    pub approved: Vec<Proposal>,
    pub skipped: Vec<(Proposal, Caution)>,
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
        let mut sizes: foldhash::HashMap<String, i64> = foldhash::HashMap::default();
        // Gives the start-up file that this card would push past its cap, or else counts it in.
        let mut overflow = |proposal: &Proposal, is_decided: bool| {
            let steps = self.steps(proposal).into_iter().filter_map(|step| {
                Some((
                    look.gauge.room_for(&step.path)? as i64,
                    look.gauge.file(&step.path).filter(|file| file.sets_level)?,
                    self.cost(&step),
                ))
            });
            let mut costs: Vec<_> = steps.collect();
            costs.sort_by_key(|(.., cost)| *cost);
            for (room, file, cost) in costs {
                let size = sizes.entry(file.path.clone()).or_insert(file.size as i64);
                if !is_decided && *size <= room && *size + cost > room {
                    return Some(Caution::Overflows(file.path.clone()));
                }
                *size += cost;
            }
            None
        };
        for card in cards.iter().filter(|card| card.state == State::Approved && !is_chosen.contains(card.id.as_str())) {
            claims.add(&context, card);
            in_bulk.then(|| overflow(card, true));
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
            let caution = card
                .cautions
                .iter()
                .find(blocks)
                .cloned()
                .or_else(|| claims.rival(&context, &proposal).map(|title| Caution::Overlaps(title.into())));
            match caution.or_else(|| in_bulk.then(|| overflow(&proposal, false)).flatten()) {
                Some(caution) => vetted.skipped.push((proposal, caution)),
                None => {
                    claims.add(&context, &proposal);
                    vetted.approved.push(proposal);
                }
            }
        }
        vetted
    }

    pub fn state_after(&self, verdict: Verdict) -> State {
        match verdict {
            Verdict::Approve => State::Approved,
            Verdict::Dismiss => State::Dismissed,
            Verdict::Snooze(days) => State::Snoozed(
                self.today() + Days::new(days.unwrap_or(self.workspace.settings.ages.snooze_days).into()),
            ),
            Verdict::Reopen => State::Open,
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

    /// Dismisses findings for good, or with `Open` takes that back.
    pub fn decide_findings(&self, findings: &[Finding], state: State) -> Result<()> {
        let ids = findings.iter().flat_map(|finding| [&finding.id].into_iter().chain(&finding.card));
        self.writer()?
            .record(&ids.map(|id| Decision::bare(id, state, self.caller.clock.now()).into()).collect::<Vec<_>>())
    }
}
