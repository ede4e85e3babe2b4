//! Approving, dismissing and snoozing.

use std::sync::atomic::Ordering;

use chrono::{Days, NaiveDate};

use super::{Engine, Look};
use crate::error::{Error, Result};
use crate::review::{Card, Change, Decision, Finding, Kind, Proposal, Record, State, manual, related_to};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Approve,
    Dismiss,
    /// For this many days, or as the settings say.
    Snooze(Option<u16>),
}

impl Engine {
    /// The card whose ID is or starts with `id`.
    pub fn card<'a>(&self, cards: &'a [Card], id: &str) -> Result<&'a Card> {
        let matching: Vec<&Card> = cards.iter().filter(|card| card.id.starts_with(id)).collect();
        match matching[..] {
            [] => Err(Error::new(format!("no open card has the ID {id}"), "`memtend queue --all` lists them")),
            [card] if id.len() >= 4 => Ok(card),
            _ => Err(Error::new(format!("\"{id}\" is too short to name one card"), "give more of its ID")),
        }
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
        let log_day = |card: &Card| match card.kind {
            Kind::Update => {
                look.listing.get(&card.sources.last()?.place.path).filter(|file| file.is_raw_record())?.date
            }
            _ => card.candidates.first()?.source.date,
        };
        let oldest = undecided.filter_map(log_day).min().unwrap_or(usual);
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
