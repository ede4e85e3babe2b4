//! Runs every detector, and joins what they find with what has been decided.

use std::cmp::Ordering;

use foldhash::HashSet;
use rayon::prelude::*;

use super::{Caution, Claims, Context, Finding, Proposal, Source, State, cards, findings, keepers};
use crate::workspace::Fingerprint;

#[derive(Clone, Debug)]
pub struct Card {
    pub proposal: Proposal,
    pub state: State,
    pub cautions: Vec<Caution>,
}

impl std::ops::Deref for Card {
    type Target = Proposal;

    fn deref(&self) -> &Proposal {
        &self.proposal
    }
}

impl Card {
    /// It awaits a decision, and is not folded.
    pub fn is_due(&self) -> bool {
        self.state == State::Open && self.folded.is_none()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Review {
    /// Every card that isn't settled, best first.
    pub cards: Vec<Card>,
    /// Worst first.
    pub findings: Vec<Finding>,
}

/// A card in the making.
struct Pending {
    proposal: Proposal,
    state: State,
    /// Some of its text is no longer in the file.
    is_stale: bool,
}

/// Builds the word lists, which is worth doing on another thread while files are being listed.
pub fn warm_up() {
    crate::markdown::cues::Cues::of("");
    crate::search::warm_up();
}

pub fn review(context: &Context) -> Review {
    let (mut pending, covered) = kept(context);
    let (mut findings, repairs) = findings::all(context);
    let (proposals, of_cards) = cards::all(context, &keepers::score(context), covered);
    findings.extend(of_cards);

    let mut ids: HashSet<String> = pending.iter().map(|kept| kept.proposal.id.clone()).collect();
    let detected = repairs.into_iter().chain(proposals).filter(|proposal| ids.insert(proposal.id.clone()));
    pending.extend(detected.filter_map(|proposal| undecided(context, proposal)));
    pending.sort_by(|a, b| queue_order(&a.proposal, &b.proposal));
    let cards = with_cautions(context, pending);

    let in_queue: HashSet<&str> = cards.iter().map(|card| card.id.as_str()).collect();
    findings.retain(|finding| context.ledger.state(&finding.id) != Some(State::Dismissed));
    for finding in &mut findings {
        finding.card.take_if(|id| !in_queue.contains(id.as_str()));
    }
    findings.sort_by(|a, b| {
        b.severity.cmp(&a.severity).then_with(|| (&a.path, a.line, a.code).cmp(&(&b.path, b.line, b.code)))
    });
    Review { cards, findings }
}

/// The cards that the ledger holds, and the log entries that they or settled cards cover.
fn kept(context: &Context) -> (Vec<Pending>, HashSet<Fingerprint>) {
    let (mut kept, mut covered) = (Vec::new(), HashSet::default());
    for decision in context.ledger.decisions.values().filter(|decision| decision.state != State::Withdrawn) {
        let state = decision.state.on(context.today());
        // A detector's card that nobody has touched is better made afresh.
        let is_wanted = |Pending { proposal, is_stale, .. }: &Pending| {
            state != State::Open || proposal.edited || !proposal.is_detected() || (proposal.is_from_fit() && !is_stale)
        };
        let unsettled = decision.proposal.as_ref().filter(|_| !state.is_settled());
        let card = unsettled.map(|proposal| relocated(context, proposal, state)).filter(is_wanted);
        // A snoozed card that isn't kept has to be made again, so that it can be listed and woken.
        if card.is_some() || state.is_settled() {
            covered.extend(decision.subject.iter().flat_map(|subject| &subject.covers));
        }
        kept.extend(card);
    }
    (kept, covered)
}

fn undecided(context: &Context, proposal: Proposal) -> Option<Pending> {
    let state = match context.ledger.state(&proposal.id).map(|state| state.on(context.today())) {
        Some(State::Dismissed) => return None,
        Some(State::Applied) if proposal.all_changes().is_empty() => return None,
        Some(snoozed @ State::Snoozed(_)) => snoozed,
        // Applied and found again means that the same thing has happened again.
        _ => State::Open,
    };
    Some(Pending { proposal, state, is_stale: false })
}

fn queue_order(a: &Proposal, b: &Proposal) -> Ordering {
    let [a_place, b_place] = [a, b].map(|proposal| proposal.sources.first().map(|source| &source.place));
    let by_rank = a.folded.is_some().cmp(&b.folded.is_some()).then(b.rank.total_cmp(&a.rank));
    by_rank.then_with(|| (a_place, &a.id).cmp(&(b_place, &b.id)))
}

fn with_cautions(context: &Context, pending: Vec<Pending>) -> Vec<Card> {
    let mut claims = Claims::default();
    for approved in pending.iter().filter(|card| card.state.is_under_way()) {
        claims.add(context, &approved.proposal);
    }
    let card = |Pending { proposal, state, is_stale }| {
        let mut cautions = proposal.cautions(context);
        cautions.extend(claims.rival(context, &proposal).map(|title| Caution::Overlaps(title.into())));
        cautions.extend((is_stale && state != State::HandedOff).then_some(Caution::Stale));
        Card { proposal, state, cautions }
    };
    pending.into_par_iter().map(card).collect()
}

/// A kept proposal with its line numbers brought up to date.
fn relocated(context: &Context, proposal: &Proposal, state: State) -> Pending {
    let relocate = |source: &mut Source| {
        let Some(anchor) = &source.anchor else { return true };
        let lines = context
            .file(&source.place.path)
            .and_then(|file| Some(file.document.lines_of(&file.document.resolve(anchor)?)));
        lines.map(|lines| (source.place.line, source.place.end_line) = lines).is_some()
    };
    let mut proposal = proposal.clone();
    let gone = proposal.sources.iter_mut().chain(&mut proposal.requires).map(relocate).filter(|found| !found).count();
    for source in proposal.candidates.iter_mut().map(|candidate| &mut candidate.source).chain(&mut proposal.nearest) {
        relocate(source);
    }
    let is_lost = |change: &super::Change| {
        let anchor = change.as_edit().and_then(|edit| edit.anchor());
        anchor.is_some_and(|anchor| context.file(&change.path).and_then(|file| file.document.resolve(anchor)).is_none())
    };
    let is_stale = gone > 0 || proposal.all_changes().iter().any(is_lost);
    Pending { proposal, state, is_stale }
}
