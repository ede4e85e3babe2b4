//! Notices writes of ours that an agent has taken back by saving an older copy of the file.

use std::collections::BTreeSet;
use std::sync::Arc;

use chrono::TimeDelta;
use foldhash::HashMap;

use super::Engine;
use super::losses::find;
use crate::markdown::{Edit, decode, diff, excerpt, lines, secrets, syntax};
use crate::review::{Change, Overwritten};
use crate::store::{Appended, FileRecord, Operation, OperationKind, line_hashes};
use crate::workspace::{File, Fingerprint};

/// For how long an overwritten change is offered again.
pub(super) const OFFER_TIME: TimeDelta = TimeDelta::days(14);

impl Engine {
    /// Recent changes of which a file shows nothing any more. `operations` are newest first.
    pub(super) fn overwritten(&self, operations: &[Operation], files: &[Arc<File>]) -> Vec<Overwritten> {
        if self.store().is_mid_write() {
            return Vec::new();
        }
        let (undone, since) = (Operation::undone(operations), self.caller.clock.now() - OFFER_TIME);
        let is_recent = |operation: &&Operation| operation.at >= since;
        let mut states: HashMap<&str, LineState> = HashMap::default();
        let mut found = Vec::new();
        for operation in operations.iter().take_while(is_recent) {
            let stands = matches!(operation.kind, OperationKind::Apply | OperationKind::Undo(_))
                && !undone.contains(&operation.id);
            for record in &operation.files {
                let Some(file) = find(files, &record.path).filter(|file| !file.is_conversation()) else { continue };
                let state = states.entry(&record.path).or_insert_with(|| LineState::of(file));
                if stands && state.has_lost(record) {
                    found.extend(self.offer_again(operation, record, file));
                }
                state.touched_later.extend(record.added.union(&record.removed));
            }
        }
        for appended in self.store().appended_since(since) {
            let Some(file) = find(files, &appended.path) else { continue };
            let state = states.entry(&file.path).or_insert_with(|| LineState::of(file));
            let added = line_hashes(appended.text.as_bytes());
            if added.is_disjoint(&state.present) && added.is_disjoint(&state.touched_later) {
                found.extend(append_again(appended, file));
            }
        }
        found
    }

    /// The moves whose new copy has lately been undone while the agent was asked to remove the old one.
    pub(super) fn called_off(&self, operations: &[Operation]) -> Vec<String> {
        let recent = operations.iter().take_while(|operation| operation.at >= self.caller.clock.now() - OFFER_TIME);
        let undone = recent.filter(|operation| matches!(operation.kind, OperationKind::Undo(_)));
        undone.flat_map(|undo| &undo.cards).filter(|card| card.is_half_of_move).map(|card| card.id.clone()).collect()
    }

    fn offer_again(&self, operation: &Operation, record: &FileRecord, file: &File) -> Option<Overwritten> {
        let write = self.store().written(operation, record).ok()?;
        let (from, to) = (decode(&write.before.unwrap_or_default()).0, decode(&write.after?).0);
        let (ours, theirs) = (diff::gained(&from, &to), diff::gained(&from, file.text()));
        if is_reworded(&ours, &theirs) {
            return None;
        }
        let is_like = |shared: usize, length: usize| shared >= 2 && 2 * shared >= length;
        let like = line_sharing(&ours, &theirs, is_like).map(|line| syntax::without_bullet(line).to_owned());
        let changes = vec![Change::edit(&record.path, Edit::Rewrite { from, to })];
        Some(Overwritten { write: operation.id.to_string(), title: operation.summary.clone(), changes, like })
    }
}

fn append_again(Appended { at, path, line, text }: Appended, file: &File) -> Option<Overwritten> {
    let in_its_place: Vec<&str> = lines::split(file.text()).skip(line.saturating_sub(1)).collect();
    (!is_reworded(&text.lines().collect::<Vec<_>>(), &in_its_place)).then(|| Overwritten {
        write: format!("{at} {text}"),
        title: excerpt(syntax::without_bullet(&secrets::redact(&text)), 60),
        changes: vec![Change::edit(&path, Edit::Insert { section: None, text })],
        like: None,
    })
}

/// One file, on a walk back through the history.
struct LineState {
    present: BTreeSet<Fingerprint>,
    /// What newer operations have added or removed says nothing about older ones.
    touched_later: BTreeSet<Fingerprint>,
}

impl LineState {
    fn of(file: &File) -> Self {
        let bytes = file.encoding.encode(file.text()).unwrap_or_else(|| file.text().into());
        Self { present: line_hashes(&bytes), touched_later: BTreeSet::new() }
    }

    fn has_lost(&self, record: &FileRecord) -> bool {
        let (added, removed) = (&record.added - &self.touched_later, &record.removed - &self.touched_later);
        let has_effect = !added.is_empty() || !removed.is_empty();
        has_effect && added.is_disjoint(&self.present) && removed.is_subset(&self.present)
    }
}

/// An agent that has reworded our line has not lost it.
fn is_reworded(ours: &[&str], theirs: &[&str]) -> bool {
    const FEWEST_WORDS: usize = 4;
    line_sharing(ours, theirs, |shared, length| 4 * shared > 3 * length.max(FEWEST_WORDS)).is_some()
}

/// One of `theirs` with the words of one of `ours`, or with a share of the shorter's that `is_enough`.
fn line_sharing<'a>(ours: &[&str], theirs: &[&'a str], is_enough: impl Fn(usize, usize) -> bool) -> Option<&'a str> {
    let words = |line: &str| {
        crate::search::terms(syntax::without_checkbox(syntax::without_bullet(line)))
            .into_iter()
            .collect::<BTreeSet<_>>()
    };
    let ours: Vec<BTreeSet<String>> = ours.iter().take(20).map(|line| words(line)).collect();
    theirs.iter().rev().take(500).copied().find(|line| {
        let theirs = words(line);
        ours.iter().any(|ours| {
            (*ours == theirs && !ours.is_empty())
                || is_enough(ours.intersection(&theirs).count(), ours.len().min(theirs.len()))
        })
    })
}
