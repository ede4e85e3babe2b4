//! Writes what is approved, as one operation.

use std::collections::BTreeSet;

use super::guard::{self, CONSEQUENCE};
use super::plan::{Plan, Read};
use super::{Engine, FileDiff, Route};
use crate::budget::Gauge;
use crate::error::{Error, Result};
use crate::markdown::{decode, plural};
use crate::review::{Change, Decision, Kind, Ledger, Proposal, Record, State, hand_off, manual};
use crate::runtime::{Session, is_guarded};
use crate::store::{CardNote, FileWrite, Operation, OperationKind, Writer};
use crate::workspace::{Listing, read_bytes};

/// What a write would do.
#[derive(Clone, Debug)]
pub struct Preview {
    /// The cards that it is about, and how many of them can be written.
    pub proposals: Vec<Proposal>,
    pub cards: usize,
    pub diffs: Vec<FileDiff>,
    pub before: Gauge,
    pub after: Gauge,
    /// Files that OpenClaw tracks. Writing them takes a [`Route`].
    pub tracked: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Applied {
    pub operation: Option<Operation>,
    pub written: usize,
    /// Why each card that went back to the queue did so.
    pub rejected: Vec<String>,
    /// The message for the agent.
    pub hand_off: Option<String>,
    pub notes: Vec<String>,
}

impl Applied {
    pub fn summary(&self) -> String {
        match &self.operation {
            Some(operation) => {
                let files = if let [file] = &operation.files[..] {
                    file.path.clone()
                } else {
                    plural(operation.files.len(), "file")
                };
                format!("Wrote {} to {files} as operation {}.", plural(self.written.max(1), "change"), operation.id)
            }
            None if self.written > 0 => format!("Closed {}. No file had to change.", plural(self.written, "card")),
            None if self.hand_off.is_some() || !self.rejected.is_empty() => "Nothing was written.".into(),
            None => "Nothing is approved.".into(),
        }
    }

    /// The error to show if any card went back to the queue.
    pub fn failure(&self) -> Option<Error> {
        let cards = if self.rejected.len() == 1 { "the card is" } else { "those cards are" };
        let others = format!(
            "{} {} written",
            plural(self.written, "other change"),
            if self.written == 1 { "was" } else { "were" }
        );
        (!self.rejected.is_empty())
            .then(|| Error::new(self.rejected.join("\n"), format!("{cards} back in the queue; {others}")))
    }
}

impl Engine {
    /// The ledger with arrived hand-offs closed, and the records that close them.
    pub(super) fn current_ledger(&self, listing: &Listing) -> (Ledger, Vec<Record>) {
        let (mut ledger, _) = self.store().ledger();
        let files: Vec<_> = listing
            .files
            .iter()
            .filter(|file| is_guarded(&file.path))
            .filter_map(|file| self.read(file).ok())
            .collect();
        let arrivals = guard::arrivals(&ledger, &files, self.caller.clock.now());
        arrivals.iter().for_each(|record| ledger.add(record.clone()));
        (ledger, arrivals)
    }

    pub(super) fn read_unlocked(&self, path: &str) -> Result<Option<Vec<u8>>> {
        read_bytes(&self.workspace.real_path(path)?)
    }

    /// Previews `proposals`, or else all that is approved.
    pub fn preview(&self, proposals: Option<Vec<Proposal>>) -> Result<Preview> {
        self.store().check_format()?;
        let listing = self.list();
        let mut proposals = proposals.unwrap_or_else(|| {
            self.current_ledger(&listing).0.proposals(State::Approved).into_iter().cloned().collect()
        });
        proposals.retain(|proposal| self.may_see_all_of(proposal));
        let plan = self.plan(&listing, proposals.clone(), &mut |path| self.read_unlocked(path))?;
        let mut preview = self.preview_writes(&listing, &plan.writes);
        (preview.proposals, preview.cards) = (proposals, plan.written.len());
        preview
            .warnings
            .extend(plan.rejected.into_iter().map(|(_, why)| format!("{why}, so it goes back to the queue.")));
        Ok(preview)
    }

    pub(super) fn preview_writes(&self, listing: &Listing, writes: &[FileWrite]) -> Preview {
        let overlay = writes
            .iter()
            .map(|write| (write.path.clone(), write.after.as_ref().map(|bytes| decode(bytes).0)))
            .collect();
        let (before, after, tracked) = (
            self.gauge(listing, Session::Main),
            self.gauge_with(listing, Session::Main, &overlay),
            self.tracked(writes),
        );
        let risk = (!tracked.is_empty()).then(|| format!("OpenClaw tracks {}: {CONSEQUENCE}.", tracked.join(" and ")));
        let setup = writes.iter().find_map(|write| self.first_run_warning(&write.path));
        Preview {
            proposals: Vec::new(),
            cards: 0,
            diffs: self.diffs(writes),
            before,
            after,
            tracked,
            warnings: risk.into_iter().chain(setup).collect(),
        }
    }

    /// What to say before this file is created.
    pub fn first_run_warning(&self, path: &str) -> Option<String> {
        let ends_setup = self.workspace.setup.ends_first_run_setup(path);
        ends_setup
            .then(|| format!("Creating {path} ends OpenClaw's first-run set-up: BOOTSTRAP.md will no longer load."))
    }

    /// Finishes an interrupted write, sweeps, and closes hand-offs that have arrived. It creates nothing.
    pub fn settle(&self) -> Result<()> {
        let store = self.store();
        if self.caller.is_subagent || !store.exists() || store.check_format().is_err() {
            return Ok(());
        }
        let has_hand_offs = !store.ledger().0.proposals(State::HandedOff).is_empty();
        let arrivals = if has_hand_offs { self.current_ledger(&self.list()).1 } else { Vec::new() };
        if store.needs_settling() || !arrivals.is_empty() { self.writer()?.record(&arrivals) } else { Ok(()) }
    }

    /// Whether displaced files still need [`Engine::settle`] from time to time.
    pub fn needs_settling(&self) -> bool {
        self.store().needs_settling()
    }

    /// With `shown`, a card that was approved or changed since that preview waits for the next write.
    pub fn apply(&self, route: Route, shown: Option<&[Proposal]>) -> Result<Applied> {
        self.check_may_write()?;
        if !self.store().exists() {
            return Ok(Applied::default());
        }
        let mut writer = self.writer()?;
        let listing = self.list();
        let (ledger, arrivals) = self.current_ledger(&listing);
        writer.record(&arrivals)?;
        let is_same = |a: &Proposal, b: &Proposal| a.id == b.id && a.all_changes() == b.all_changes();
        let was_shown = |card: &&Proposal| shown.is_none_or(|shown| shown.iter().any(|other| is_same(card, other)));
        let approved = ledger.proposals(State::Approved).into_iter().filter(was_shown).cloned().collect();
        let mut applied = self.write_proposals(&mut writer, &listing, approved, route)?;
        if route == Route::HandOff {
            let changes = self.left_to_agent(&listing, &writer.ledger().0);
            applied.hand_off = (!changes.is_empty()).then(|| hand_off::message(&changes));
        }
        if !arrivals.is_empty() {
            applied.notes.push(format!("The agent has made {} that you handed off.", plural(arrivals.len(), "change")));
        }
        if !arrivals.is_empty() || route == Route::Direct {
            applied.notes.extend(
                self.trust_states(&listing).into_iter().map(|file| format!("{} is {}.", file.path, file.meaning)),
            );
        }
        applied.notes.extend(writer.ledger().1);
        writer.compact_decisions()?;
        Ok(applied)
    }

    pub(super) fn write_proposals(
        &self,
        writer: &mut Writer,
        listing: &Listing,
        proposals: Vec<Proposal>,
        route: Route,
    ) -> Result<Applied> {
        let now = self.caller.clock.now();
        let mut plan = self.plan(listing, proposals, &mut |path| writer.read(path))?;
        let tracked = self.tracked(&plan.writes);
        let handed_off = if route == Route::HandOff && !tracked.is_empty() {
            self.hand_off(listing, &mut plan, &tracked, &mut |path| writer.read(path))?
        } else {
            Vec::new()
        };
        let is_handed_off: BTreeSet<&String> = handed_off.iter().map(|proposal| &proposal.id).collect();
        let done: Vec<&Proposal> =
            plan.written.iter().filter(|proposal| !is_handed_off.contains(&proposal.id)).collect();
        let records = plan
            .rejected
            .iter()
            .map(|(proposal, _)| Decision::bare(&proposal.id, State::Open, now))
            .chain(
                done.iter().map(|proposal| Decision { proposal: None, ..Decision::on(proposal, State::Applied, now) }),
            )
            .chain(handed_off.iter().map(|proposal| Decision::on(proposal, State::HandedOff, now)));
        let records: Vec<Record> = records.map(Record::from).collect();
        let operation = if plan.writes.is_empty() {
            writer.record(&records).map(|()| None)?
        } else {
            Some(self.write(writer, describe(&plan.written, &is_handed_off), plan.writes, &records, route)?)
        };
        Ok(Applied {
            operation,
            written: done.len(),
            rejected: plan.rejected.into_iter().map(|(_, why)| why).collect(),
            ..Applied::default()
        })
    }

    /// Takes the tracked files out of a plan, and gives the cards that now wait for the agent.
    fn hand_off(&self, listing: &Listing, plan: &mut Plan, tracked: &[String], read: Read) -> Result<Vec<Proposal>> {
        let mut waiting = Vec::new();
        let ours = plan.written.drain(..).map(|proposal| match guard::split(&proposal, tracked) {
            Some((now, later)) => {
                waiting.push(later);
                now
            }
            None => proposal,
        });
        let replanned = self.plan(listing, ours.collect(), read)?;
        waiting.retain(|later| replanned.written.iter().any(|written| written.id == later.id));
        for listed in tracked.iter().filter_map(|path| listing.get(path)) {
            let changes = waiting.iter_mut().flat_map(|card| &mut card.changes);
            let edits = changes.filter(|change| change.path == listed.path).filter_map(Change::as_edit_mut);
            hand_off::name_last_copies(edits, &self.read(listed)?.document);
        }
        plan.rejected.extend(replanned.rejected);
        let (links_to_mend, writes) =
            replanned.writes.into_iter().partition::<Vec<_>, _>(|write| tracked.contains(&write.path));
        (plan.written, plan.writes) = (replanned.written, writes);
        let text = |bytes: &Option<Vec<u8>>| decode(bytes.as_deref().unwrap_or_default()).0;
        let mend = |write: &FileWrite| {
            manual::rewrite(
                Kind::Repair,
                "Mend links to moved files",
                &write.path,
                &text(&write.before),
                &text(&write.after),
                &self.caller.name,
            )
        };
        Ok(waiting.into_iter().chain(links_to_mend.iter().map(mend)).collect())
    }
}

/// Handed-off cards are among its cards: undoing our half of a move has to call off the agent's half.
fn describe(written: &[Proposal], handed_off: &BTreeSet<&String>) -> Operation {
    let summary = match written {
        [only] => format!("{}: {}", only.kind, only.title),
        _ => {
            let kinds: BTreeSet<Kind> = written.iter().map(|proposal| proposal.kind).collect();
            let counted = kinds
                .iter()
                .map(|kind| format!("{} {kind}", written.iter().filter(|proposal| proposal.kind == *kind).count()));
            counted.collect::<Vec<_>>().join(", ")
        }
    };
    let proposers: BTreeSet<&str> = written.iter().map(|proposal| proposal.proposer.as_str()).collect();
    let note = |proposal: &Proposal| CardNote {
        id: proposal.id.clone(),
        kind: proposal.kind,
        title: proposal.title.clone(),
        proposer: proposal.proposer.clone(),
        is_half_of_move: handed_off.contains(&proposal.id) && !proposal.changes.is_empty(),
    };
    Operation {
        cards: written.iter().map(note).collect(),
        ..Operation::new(OperationKind::Apply, summary, &proposers.into_iter().collect::<Vec<_>>().join(", "))
    }
}
