//! Listing operations, and undoing them.

use std::cell::LazyCell;

use super::{Engine, FileDiff, Preview, Route};
use crate::error::{Error, Result};
use crate::review::{Decision, Record, State};
use crate::store::{CardNote, Operation, OperationKind};

#[derive(Clone, Debug)]
pub struct HistoryItem {
    pub operation: Operation,
    pub is_undone: bool,
}

const CALLED_OFF: &str =
    "This calls off a hand-off. If you have sent its message, tell the agent to leave the old copies where they are.";

impl Engine {
    /// Newest first, with the errors of operations that can't be read.
    pub fn history(&self, most: usize) -> Result<(Vec<HistoryItem>, Vec<Error>)> {
        self.store().check_format()?;
        let (operations, errors) = self.store().operations(most);
        let undone = Operation::undone(&operations);
        Ok((
            operations
                .into_iter()
                .map(|operation| HistoryItem {
                    is_undone: undone.contains(&operation.id),
                    operation: self.screened(operation),
                })
                .collect(),
            errors,
        ))
    }

    pub fn operation_diff(&self, id: u64) -> Result<(Operation, Vec<FileDiff>)> {
        let operation = self.store().operation(id)?;
        self.check_may_see_operation(&operation)?;
        let diffs = self.diffs(&self.store().writes(&operation)?);
        Ok((operation, diffs))
    }

    /// The operation with this ID, or else the newest that is neither an undo nor undone.
    fn to_undo(&self, id: Option<u64>) -> Result<Operation> {
        let (items, _) = self.history(usize::MAX)?;
        let mut standing = items.into_iter().filter(|item| !item.is_undone).map(|item| item.operation);
        let Some(id) = id else {
            // A redaction whose secret has been purged has nothing left to bring back.
            let is_void = |operation: &Operation| {
                self.store()
                    .writes(operation)
                    .is_ok_and(|writes| writes.iter().all(|write| write.before == write.after))
            };
            let newest = standing.find(|found| !matches!(found.kind, OperationKind::Undo(_)) && !is_void(found));
            // Passing over a damaged one would undo an older change than the one that was meant.
            let ids = self.store().operation_ids();
            for later in ids.into_iter().take_while(|id| newest.as_ref().is_none_or(|newest| *id > newest.id)) {
                self.store().operation(later)?;
            }
            return newest
                .ok_or_else(|| Error::new("there is nothing to undo", "`memtend history` lists all operations"));
        };
        match standing.find(|operation| operation.kind == OperationKind::Undo(id)) {
            Some(undo) => Err(Error::new(
                format!("operation {id} is undone already"),
                format!("`memtend undo {}` makes it again", undo.id),
            )),
            None => self.store().operation(id),
        }
    }

    /// Once the agent has done its half of a move, ours holds the only copy.
    fn check_no_move_is_complete(&self, operation: &Operation) -> Result<()> {
        let ledger = LazyCell::new(|| self.current_ledger(&self.list()).0);
        let is_complete = |card: &&CardNote| card.is_half_of_move && ledger.state(&card.id) == Some(State::Applied);
        operation.cards.iter().find(is_complete).map_or(Ok(()), |card| {
            Err(Error::new(
                format!("the agent has since taken \"{}\" out of its own file, so an undo would delete the only copy", card.title),
                format!("nothing was written; `memtend history {}` shows where it is, and `memtend propose move` takes it back", operation.id),
            ))
        })
    }

    pub fn preview_undo(&self, id: Option<u64>) -> Result<(Operation, Preview)> {
        let operation = self.to_undo(id)?;
        self.check_may_see_operation(&operation)?;
        self.check_no_move_is_complete(&operation)?;
        let writes = self.store().inverse_by(&operation, |path| self.read_unlocked(path))?;
        let mut preview = self.preview_writes(&self.list(), &writes);
        if operation.kind == OperationKind::Apply && operation.cards.iter().any(|card| card.is_half_of_move) {
            preview.warnings.push(CALLED_OFF.into());
        }
        Ok((operation, preview))
    }

    /// Gives the operation that was undone, and the new one that undid it.
    pub fn undo(&self, id: Option<u64>, route: Route) -> Result<(Operation, Operation)> {
        self.check_may_write()?;
        if !self.store().exists() {
            self.to_undo(id)?;
        }
        let mut writer = self.writer()?;
        let target = self.to_undo(id)?;
        self.check_no_move_is_complete(&target)?;
        let writes = writer.inverse(&target)?;
        if writes.is_empty() {
            return Err(Error::new(
                format!("the files show nothing of operation {} any more", target.id),
                "nothing was written; name an older one from `memtend history`",
            ));
        }
        // Its cards go back to the queue, or are applied again if it is itself an undo of them.
        let is_redo = writer.is_undoing(&target);
        let (state, now) = (if is_redo { State::Applied } else { State::Open }, self.caller.clock.now());
        // What is kept of a handed-off card is only the agent's half, which mustn't be made without ours.
        let (ledger, _) = writer.ledger();
        let decision = |card: &CardNote| {
            if !card.is_half_of_move && ledger.state(&card.id) != Some(State::HandedOff) {
                return Decision::bare(&card.id, state, now);
            }
            // That half is remembered, since its message may be on its way.
            let proposal = ledger.decisions.get(&card.id).and_then(|decision| decision.proposal.clone());
            Decision { proposal, ..Decision::bare(&card.id, State::Withdrawn, now) }
        };
        let records: Vec<Record> = target.cards.iter().map(|card| decision(card).into()).collect();
        let original = if matches!(target.kind, OperationKind::Undo(_)) {
            target.summary.split_once(": ").map_or("", |(_, rest)| rest)
        } else {
            &target.summary
        };
        let summary = format!("{} {}: {original}", if is_redo { "Redo, by undoing" } else { "Undo" }, target.id);
        let undo = Operation {
            cards: target.cards.clone(),
            ..Operation::new(OperationKind::Undo(target.id), summary, &self.caller.name)
        };
        let undo = self.write(&mut writer, undo, writes, &records, route)?;
        writer.remove_new_folders(&target);
        Ok((target, undo))
    }
}
