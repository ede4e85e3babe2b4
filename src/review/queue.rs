//! Runs every detector, and joins what they find with what has been decided.

use foldhash::HashSet;

use super::{Caution, Claims, Context, Finding, Kind, Proposal, Source, State, cards, findings, keepers};
use crate::workspace::{Fingerprint, Role};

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

pub fn review(context: &Context) -> Review {
    let today = context.today();
    let mut kept = Vec::new();
    let mut covered: HashSet<Fingerprint> = HashSet::default();
    for decision in context.ledger.decisions.values().filter(|decision| decision.state != State::Withdrawn) {
        let state = decision.state.on(today);
        let proposal =
            decision.proposal.as_ref().filter(|_| !state.is_settled()).map(|proposal| relocated(context, proposal));
        // A detector's card that nobody has touched is better made afresh.
        let is_wanted = |(proposal, is_stale): &(Proposal, bool)| {
            state != State::Open || proposal.edited || !proposal.is_detected() || (proposal.is_from_fit() && !is_stale)
        };
        let proposal = proposal.filter(is_wanted);
        if state != State::Open || proposal.is_some() {
            covered.extend(decision.subject.iter().flat_map(|subject| &subject.covers));
        }
        kept.extend(proposal.map(|(proposal, is_stale)| (proposal, state, is_stale)));
    }

    let scored = keepers::score(context);
    let (mut findings, mut detected) = findings::all(context);
    let (upkeep, of_upkeep) = cards::all(context, &scored, covered);
    detected.extend(upkeep);
    findings.extend(of_upkeep);

    let mut ids: HashSet<String> = kept.iter().map(|(proposal, ..)| proposal.id.clone()).collect();
    let fresh = detected.into_iter().filter(|proposal| ids.insert(proposal.id.clone())).filter_map(|proposal| {
        // Applied and found again means that the same thing has happened again.
        let state = match context.ledger.state(&proposal.id).map(|state| state.on(today)) {
            Some(State::Dismissed) => return None,
            Some(State::Applied) if proposal.all_changes().is_empty() => return None,
            Some(snoozed @ State::Snoozed(_)) => snoozed,
            _ => State::Open,
        };
        Some((proposal, state, false))
    });
    let mut all: Vec<_> = fresh.chain(kept).collect();
    let place = |proposal: &Proposal| proposal.sources.first().map(|source| source.place.clone());
    all.sort_by(|(a, ..), (b, ..)| {
        let by_rank = a.folded.is_some().cmp(&b.folded.is_some()).then(b.rank.total_cmp(&a.rank));
        by_rank.then_with(|| place(a).cmp(&place(b))).then_with(|| a.id.cmp(&b.id))
    });

    let mut claims = Claims::default();
    all.iter()
        .filter(|(_, state, _)| *state == State::Approved)
        .for_each(|(proposal, ..)| claims.add(context, proposal));
    let card = |(proposal, state, is_stale): (Proposal, State, bool)| {
        let mut cautions = proposal.cautions(context);
        cautions.extend(claims.rival(context, &proposal).map(|title| Caution::Overlaps(title.into())));
        cautions.extend((is_stale && state != State::HandedOff).then_some(Caution::Stale));
        Card { proposal, state, cautions }
    };
    let cards: Vec<Card> = all.into_iter().map(card).collect();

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

/// A kept proposal with its line numbers brought up to date, and whether any of its text is gone.
fn relocated(context: &Context, proposal: &Proposal) -> (Proposal, bool) {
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
    (proposal, is_stale)
}

impl Proposal {
    /// What about this proposal itself needs a look.
    pub fn cautions(&self, context: &Context) -> Vec<Caution> {
        let is_identity =
            |path: &&str| context.layouts.classify(path).is_some_and(|file| file.role() == Role::Identity);
        let changes = self.all_changes();
        let written =
            changes.iter().filter(|change| !matches!(change.as_edit(), Some(crate::markdown::Edit::Keep { .. })));
        let mut sources = self.sources.iter().map(|source| &source.place.path);
        let is_planted = self.kind != Kind::Repair
            && !self.is_from_fit()
            && (findings::looks_planted(self.text())
                || self.sources.iter().any(|source| findings::looks_planted(&source.text)));
        [
            self.folded.map(Caution::Folded),
            (self.kind == Kind::Promote && self.text().is_empty()).then_some(Caution::NothingSelected),
            (self.kind == Kind::Remove).then_some(Caution::Deletes),
            (self.kind == Kind::Update).then_some(Caution::Replaces),
            written.map(|change| change.path.as_str()).find(is_identity).map(|path| Caution::Identity(path.into())),
            sources
                .find(|path| context.upkeep.untrusted.contains(*path) && !self.is_from_fit())
                .map(|path| Caution::Untrusted(path.clone())),
            is_planted.then_some(Caution::Planted),
        ]
        .into_iter()
        .flatten()
        .collect()
    }
}
