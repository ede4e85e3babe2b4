//! Notices text that has gone: from copies that memtend holds, and from its own history.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Engine, Look};
use crate::markdown::{Edit, decode, diff};
use crate::review::{Change, Code, Held, Overwritten, Review};
use crate::store::{Copies, Operation, OperationKind, keep_for_user, line_hashes, read_for_user};
use crate::workspace::{File, Listed, Listing, Role};

const HELD: &str = "held.json";
/// Copies are read at every look, so they stop at this size. Snapshots hold the rest.
const MOST_BYTES: usize = 6 << 20;

#[derive(Default)]
pub(super) struct HeldCopies {
    stored: Copies,
    copies: Copies,
    is_frozen: bool,
}

/// NEXT.md and the live conversation are meant to be emptied.
fn should_last(file: &Listed) -> bool {
    !matches!(file.role(), Role::Next | Role::Machine | Role::Reflective)
        && !file.is_conversation()
        && file.name() != "BOOTSTRAP.md"
}

fn find<'a>(files: &'a [Arc<File>], path: &str) -> Option<&'a File> {
    files.binary_search_by(|file| file.path.as_str().cmp(path)).ok().map(|at| &*files[at])
}

impl HeldCopies {
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.copies.files.keys().map(String::as_str)
    }

    /// The copies of files that have done more than grow.
    pub fn differing(&mut self, listing: &Listing, files: &[Arc<File>]) -> Vec<Held> {
        let is_unreadable = |path: &str| listing.skipped.iter().any(|skipped| path.starts_with(&skipped.path));
        let differs = |(path, text): &(&String, &String)| {
            !is_unreadable(path) && find(files, path).is_none_or(|file| !file.text().starts_with(*text))
        };
        let mut held: Vec<Held> = self
            .copies
            .files
            .iter()
            .filter(differs)
            .map(|(path, text)| Held { path: path.clone(), text: text.clone() })
            .collect();
        // A file that has only been renamed is no loss.
        held.retain(|held| {
            listing.get(&held.path).is_some()
                || !listing.files.iter().any(|file| {
                    file.stamp.size >= held.text.len() as u64 && file.date.is_some() && held.path.ends_with(file.name())
                })
        });
        held
    }
}

impl Engine {
    pub(super) fn held_copies(&self, listing: &Listing, newest_operation: u64) -> HeldCopies {
        let store = self.store();
        if self.caller.is_subagent || store.is_mid_write() {
            return HeldCopies { is_frozen: true, ..HeldCopies::default() };
        }
        let stored: Copies = read_for_user(&self.workspace.data_folder.join(HELD));
        let mut copies = stored.clone();
        copies.catch_up(&store, newest_operation);
        if let Some(latest) = store.latest_snapshot() {
            let is_smaller = |(path, size): &(&String, &u64)| {
                listing.get(path).is_some_and(|file| should_last(file) && file.stamp.size < **size)
            };
            let shrunk: BTreeSet<&String> = latest
                .sizes
                .iter()
                .filter(is_smaller)
                .map(|(path, _)| path)
                .filter(|path| !copies.files.contains_key(*path))
                .collect();
            let mut older = Copies { operation: latest.last_operation, ..Copies::default() };
            if !shrunk.is_empty() {
                // A damaged snapshot holds no copy.
                let _ = store.unpack(&latest.id, |path, bytes| {
                    older.files.extend(shrunk.contains(&path.to_owned()).then(|| (path.to_owned(), decode(&bytes).0)));
                    Ok(())
                });
            }
            older.catch_up(&store, newest_operation);
            copies.files.extend(older.files);
        }
        HeldCopies { stored, copies, is_frozen: false }
    }

    /// Keeps each file as it is now, unless its older copy is still needed to restore it.
    pub(super) fn hold_copies(&self, look: &Look, review: &Review) {
        let HeldCopies { stored, copies, is_frozen: false } = &look.held else { return };
        let mut new = Copies { operation: copies.operation, ..Copies::default() };
        let is_open = |finding: &&crate::review::Finding| finding.code == Code::Shrunk && finding.card.is_some();
        let needed = review
            .findings
            .iter()
            .filter(is_open)
            .map(|finding| &finding.path)
            .chain(look.listing.skipped.iter().map(|skipped| &skipped.path));
        new.files.extend(needed.filter_map(|path| Some((path.clone(), copies.files.get(path)?.clone()))));
        let (mut room, since) = (MOST_BYTES, self.usual_start(&look.listing));
        let was_reported = |file: &File| {
            look.upkeep.held.iter().any(|held| held.path == file.path)
                || (file.is_log()
                    && stored.files.get(&file.path).is_some_and(|text| text == file.text())
                    && file
                        .stamp
                        .modified
                        .is_some_and(|time| time.elapsed().is_ok_and(|age| age.as_secs() < 2 * 86_400)))
        };
        let mut files: Vec<&Arc<File>> = look
            .files
            .iter()
            .filter(|file| should_last(file) && (!file.is_log() || file.date >= Some(since) || was_reported(file)))
            .collect();
        files.sort_by_key(|file| (file.role() != Role::Identity, file.role()));
        for file in files {
            if let Some(left) = room.checked_sub(file.text().len()) {
                room = left;
                new.files.entry(file.path.clone()).or_insert_with(|| file.text().to_owned());
            }
        }
        if new != *stored {
            keep_for_user(&self.workspace.data_folder.join(HELD), &new);
        }
    }

    /// Changes of the last two weeks of which a file shows nothing any more. `operations` are newest first.
    pub(super) fn overwritten(&self, operations: &[Operation], files: &[Arc<File>]) -> Vec<Overwritten> {
        let undone = Operation::undone(operations);
        let is_recent = |operation: &&Operation| (self.caller.clock.now() - operation.at).num_days() <= 14;
        let mut current = foldhash::HashMap::default();
        let mut touched_later: foldhash::HashMap<&str, BTreeSet<_>> = foldhash::HashMap::default();
        let mut found = Vec::new();
        for operation in operations.iter().take_while(is_recent) {
            let counts = operation.kind == OperationKind::Apply
                && !undone.contains(&operation.id)
                && !self.store().is_mid_write();
            for record in &operation.files {
                let Some(file) = find(files, &record.path).filter(|file| !file.is_conversation()) else { continue };
                let lines = current
                    .entry(&record.path)
                    .or_insert_with(|| line_hashes(&file.encoding.encode(file.text()).unwrap_or_default()));
                let later = touched_later.entry(&record.path).or_default();
                let (added, removed) = (&record.added - later, &record.removed - later);
                later.extend(record.added.iter().chain(&record.removed));
                let is_reverted =
                    !(added.is_empty() && removed.is_empty()) && added.is_disjoint(lines) && removed.is_subset(lines);
                let write = (counts && is_reverted).then(|| self.store().written(operation, record).ok()).flatten();
                let Some((before, after)) = write
                    .and_then(|write| Some((decode(&write.before.unwrap_or_default()).0, decode(&write.after?).0)))
                else {
                    continue;
                };
                if !is_reworded(&diff::gained(&before, &after), &diff::gained(&before, file.text())) {
                    let changes = vec![Change::edit(&record.path, Edit::Rewrite { from: before, to: after })];
                    found.push(Overwritten {
                        operation: operation.id.to_string(),
                        title: operation.summary.clone(),
                        changes,
                    });
                }
            }
        }
        found
    }
}

/// An agent that has reworded our line has not lost it.
fn is_reworded(ours: &[&str], theirs: &[&str]) -> bool {
    let words = |line: &str| crate::search::terms(line).into_iter().collect::<BTreeSet<_>>();
    let theirs: Vec<BTreeSet<String>> = theirs.iter().rev().take(500).map(|line| words(line)).collect();
    ours.iter().take(20).map(|line| words(line)).any(|ours| {
        ours.len() >= 4
            && theirs.iter().any(|theirs| 4 * (&ours & theirs).len() > 3 * ours.len().min(theirs.len()).max(4))
    })
}
