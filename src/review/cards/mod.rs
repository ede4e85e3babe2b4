//! Detectors that propose changes. One file each.

mod aged;
pub mod categorize;
mod conversations;
pub mod demote;
pub mod expire;
mod finished;
pub mod merge;
pub mod promote;
mod quiet;
mod recurring;
mod topics;
pub mod triage;
mod update;

use foldhash::HashSet;

use super::keepers::Scored;
use super::{Context, Finding, Kind, Proposal, State};
use crate::workspace::Fingerprint;

/// Every card, and the findings that go with some. `covered` holds the log entries that are settled already.
pub fn all(context: &Context, scored: &[Scored], mut covered: HashSet<Fingerprint>) -> (Vec<Proposal>, Vec<Finding>) {
    let mut proposals = Vec::new();
    let mut findings = Vec::new();
    for (finding, proposal) in
        update::changed_facts(context, scored, &covered).into_iter().chain(merge::duplicates(context))
    {
        findings.push(finding);
        proposals.extend(proposal);
    }
    // A log entry goes on one card only: an update before a recurring matter before its section's card.
    covered.extend(proposals.iter().flat_map(|proposal| &proposal.covers));
    let recurring = recurring::matters(context, scored, &covered);
    covered.extend(recurring.iter().flat_map(|proposal| &proposal.covers));
    proposals.extend(recurring);
    let (promotions, upkeep) =
        rayon::join(|| promote::sections(context, scored, &covered), || upkeep(context, &proposals));
    proposals.extend(promotions.into_iter().chain(upkeep));
    (proposals, findings)
}

/// The cards that need no log, given the `earlier` ones.
fn upkeep(context: &Context, earlier: &[Proposal]) -> Vec<Proposal> {
    let mut proposals = Vec::new();
    // An entry gets one way into the archive, and none while there is news of it: its deadline may have moved.
    let is_news =
        |card: &&Proposal| card.kind == Kind::Update && context.ledger.state(&card.id) != Some(State::Dismissed);
    let outdated = earlier.iter().filter(is_news).filter_map(|card| card.sources.first());
    let mut taken: HashSet<_> = outdated.map(|source| (source.place.path.clone(), source.place.line)).collect();
    let migrations = finished::projects(context)
        .chain(finished::tasks(context))
        .chain(expire::deadlines(context))
        .chain(aged::entries(context));
    proposals.extend(migrations.filter(|proposal| {
        let lines = || {
            proposal.sources.iter().flat_map(|source| {
                (source.place.line..=source.place.end_line).map(|line| (source.place.path.clone(), line))
            })
        };
        let is_free = lines().all(|line| !taken.contains(&line));
        taken.extend(lines());
        is_free
    }));
    proposals.extend(aged::archived(context).chain(demote::fragments(context)).chain(triage::notes(context)));
    proposals.extend(quiet::projects(context).chain(conversations::old(context)).chain(topics::changed(context)));
    proposals
}
