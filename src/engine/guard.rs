//! OpenClaw's trust record: no write of ours may get MEMORY.md or USER.md dropped from the prompt unasked.

use std::sync::Arc;

use chrono::{DateTime, Utc};

use super::Engine;
use crate::error::{Error, Result};
use crate::markdown::{Edit, secrets};
use crate::review::{Action, Change, Decision, Kind, Ledger, Proposal, Record, State, hand_off};
use crate::runtime::{Trust, is_guarded};
use crate::store::{FileWrite, Operation, Writer};
use crate::workspace::{File, Listing};

/// What to do about a file that OpenClaw tracks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Route {
    /// Write nothing at all, and explain.
    #[default]
    Refuse,
    HandOff,
    Direct,
}

pub(super) const CONSEQUENCE: &str = "after an edit by anyone but the agent, the agent's next write marks the file untrusted, and OpenClaw then leaves it out of the prompt for good";

impl Engine {
    /// The files among `writes` that the write would put at risk.
    pub(super) fn tracked(&self, writes: &[FileWrite]) -> Vec<String> {
        let mut guarded = writes.iter().filter(|write| is_guarded(&write.path)).peekable();
        let Some(record) = guarded.peek().map(|_| self.workspace.setup.trust()) else { return Vec::new() };
        let is_at_stake = |write: &&FileWrite| {
            let restores = write.after.as_ref().is_some_and(|after| record.is_recorded(&write.path, after));
            let is_tracked =
                |before: &Vec<u8>| record.problem().is_some() || record.state(&write.path, before) == Trust::Tracked;
            !restores && write.before.as_ref().is_some_and(is_tracked)
        };
        guarded.filter(is_at_stake).map(|write| write.path.clone()).collect()
    }

    /// The changes that the agent has been asked for and has yet to make.
    pub(super) fn left_to_agent(&self, listing: &Listing, ledger: &Ledger) -> Vec<Change> {
        let mut changes = Vec::new();
        for card in ledger.proposals(State::HandedOff) {
            for mut change in agents_part(card).cloned() {
                // Only a promotion's text can't be in the file for another reason, as that of a move can.
                let file = self.file(listing, &change.path).ok().filter(|_| card.kind == Kind::Promote);
                if let Some((edit, file)) = change.as_edit_mut().zip(file) {
                    hand_off::drop_arrived_entries(edit, &file.document);
                }
                changes.push(change);
            }
        }
        changes
    }

    /// Every operation is written through here.
    pub(super) fn write(
        &self,
        writer: &mut Writer,
        operation: Operation,
        writes: Vec<FileWrite>,
        records: &[Record],
        route: Route,
    ) -> Result<Operation> {
        let tracked = self.tracked(&writes).join(" and ");
        if tracked.is_empty() || route == Route::Direct {
            return writer.commit(operation, writes, records);
        }
        let cause = match self.workspace.setup.trust().problem() {
            Some(problem) => format!("OpenClaw may be tracking {tracked}: {problem}. If it is, then {CONSEQUENCE}"),
            None => format!("OpenClaw tracks {tracked}: {CONSEQUENCE}"),
        };
        let hand_off = if operation.kind == crate::store::OperationKind::Apply {
            "`memtend apply --hand-off` gives you a message for the agent"
        } else {
            "ask the agent to make the change"
        };
        Err(Error::new(cause, format!("nothing was written; {hand_off}, or --direct writes it all the same")))
    }
}

fn adds_text(change: &Change) -> bool {
    !matches!(change.as_edit(), Some(Edit::Remove { .. } | Edit::Prune { .. } | Edit::Keep { .. }))
}

/// A card in two: what we write now, and what waits for the agent. Text reaches its new place before it
/// leaves the old one, whichever of us does which.
pub(super) fn split(proposal: &Proposal, tracked: &[String]) -> Option<(Proposal, Proposal)> {
    let changes = proposal.all_changes();
    let is_theirs =
        |change: &Change| tracked.contains(&change.path) && !matches!(change.as_edit(), Some(Edit::Keep { .. }));
    changes.iter().any(is_theirs).then(|| {
        let (now, waiting): (Vec<Change>, Vec<Change>) =
            changes.iter().cloned().partition(|change| !tracked.contains(&change.path) && adds_text(change));
        let part = |changes| Proposal { draft: None, changes, edited: true, ..proposal.clone() };
        (part(now), part(waiting))
    })
}

/// The changes of a handed-off card that are the agent's to make.
fn agents_part(proposal: &Proposal) -> impl Iterator<Item = &Change> {
    proposal.changes.iter().filter(|change| is_guarded(&change.path))
}

/// Closes the handed-off cards whose changes the agent has made. What remains of one is approved.
pub(super) fn arrivals(ledger: &Ledger, files: &[Arc<File>], now: DateTime<Utc>) -> Vec<Record> {
    let has_arrived = |change: &Change| match (&change.action, files.iter().find(|file| file.path == change.path)) {
        (Action::Edit(edit), Some(file)) => hand_off::is_in_effect(edit, &file.document),
        _ => false,
    };
    let arrived =
        ledger.proposals(State::HandedOff).into_iter().filter(|proposal| agents_part(proposal).all(has_arrived));
    let close = |proposal: &Proposal| {
        let changes: Vec<Change> = proposal
            .changes
            .iter()
            .filter(|change| !is_guarded(&change.path) && !matches!(change.as_edit(), Some(Edit::Keep { .. })))
            .cloned()
            .collect();
        // The agent was sent the text without its secrets, so the old place still has their only copy.
        let mut sent = agents_part(proposal).filter_map(|change| change.as_edit()?.text());
        if changes.is_empty() || sent.any(|text| !secrets::find(text).is_empty()) {
            return Decision::bare(&proposal.id, State::Applied, now);
        }
        let sources = proposal.sources.iter().filter(|source| !is_guarded(&source.place.path)).cloned().collect();
        Decision::on(&Proposal { changes, sources, requires: Vec::new(), ..proposal.clone() }, State::Approved, now)
    };
    arrived.map(|proposal| close(proposal).into()).collect()
}
