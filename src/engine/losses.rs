//! Notices text that has gone: from copies that memtend holds, and from its own history.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::{Engine, Look};
use crate::markdown::{Edit, decode, diff, syntax};
use crate::review::{Change, Code, Held, Overwritten, Review};
use crate::store::{Copies, FileRecord, Operation, OperationKind, keep_for_user, line_hashes, read_for_user};
use crate::workspace::{File, Fingerprint, Listed, Listing, Role};

const HELD: &str = "held.json";
/// Copies are read at every look, so they stop at this size. Snapshots hold the rest.
const MOST_BYTES: usize = 6 << 20;
const OLD_LOG_TIME: Duration = Duration::from_secs(2 * 24 * 3600);
/// For how long an overwritten change is offered again.
const OFFER_DAYS: i64 = 14;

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
    pub fn differing(&self, listing: &Listing, files: &[Arc<File>]) -> Vec<Held> {
        let differs = |(path, text): &(&String, &String)| {
            let is_unreadable = listing.skipped.iter().any(|skipped| path.starts_with(&skipped.path));
            let has_grown = find(files, path).is_some_and(|file| file.text().starts_with(*text));
            !is_unreadable && !has_grown && !is_renamed_log(listing, path, text.len() as u64)
        };
        let differing = self.copies.files.iter().filter(differs);
        differing.map(|(path, text)| Held { path: path.clone(), text: text.clone() }).collect()
    }
}

/// Old logs aren't read at a look, so one that has moved is known by its day and size.
fn is_renamed_log(listing: &Listing, path: &str, size: u64) -> bool {
    let is_heir = |file: &Listed| {
        let is_same_day = file.date.is_some_and(|day| path.contains(&day.to_string()));
        is_same_day && (file.stamp.size == size || (file.stamp.size > size && path.ends_with(file.name())))
    };
    listing.get(path).is_none() && listing.files.iter().any(is_heir)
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
        let mut older = self.shrunk_since_snapshot(listing, &copies).unwrap_or_default();
        older.catch_up(&store, newest_operation);
        copies.files.extend(older.files);
        copies.private.extend(older.private);
        HeldCopies { stored, copies, is_frozen: false }
    }

    /// Whether only its owner could read a file that is gone.
    pub(super) fn was_private(&self, listing: &Listing, path: &str) -> bool {
        self.held_copies(listing, self.store().newest_operation()).copies.private.contains(path)
    }

    /// The newest snapshot's copies of files that are smaller now, or gone, and not among the `held`.
    fn shrunk_since_snapshot(&self, listing: &Listing, held: &Copies) -> Option<Copies> {
        let latest = self.store().latest_snapshot()?;
        let has_shrunk = |path: &str, size: u64| match listing.get(path) {
            Some(file) => should_last(file) && file.stamp.size < size,
            None => {
                self.workspace.layouts.classify(path).is_some_and(|file| should_last(&file))
                    && !is_renamed_log(listing, path, size)
            }
        };
        let is_wanted = |(path, size): &(&String, &u64)| !held.files.contains_key(*path) && has_shrunk(path, **size);
        let wanted: BTreeSet<&str> = latest.sizes.iter().filter(is_wanted).map(|(path, _)| path.as_str()).collect();
        wanted.first()?;
        let private = self.store().private_in(&latest.id).ok()?;
        let mut copies = Copies { operation: latest.last_operation, private, ..Copies::default() };
        let unpacked = self.store().unpack(&latest.id, |path, bytes| {
            if wanted.contains(path) {
                copies.files.insert(path.to_owned(), decode(&bytes).0);
            }
            Ok(())
        });
        unpacked.ok().map(|()| copies)
    }

    /// Keeps each file as it is now, unless its older copy is still needed to restore it.
    pub(super) fn hold_copies(&self, look: &Look, review: &Review) {
        let HeldCopies { stored, copies, is_frozen: false } = &look.held else { return };
        let mut new = Copies { operation: copies.operation, ..Copies::default() };
        let restorable = review.findings.iter().filter(|found| found.code == Code::Shrunk && found.card.is_some());
        let unreadable = look.listing.skipped.iter().map(|skipped| &skipped.path);
        for path in restorable.map(|finding| &finding.path).chain(unreadable) {
            new.files.extend(copies.files.get(path).map(|text| (path.clone(), text.clone())));
        }
        // An old log is held for a while after a loss, or the snapshot's copy would report that loss again.
        let was_reported = |file: &File| {
            let age = file.stamp.modified.and_then(|time| time.elapsed().ok());
            let is_held_as_it_is = stored.files.get(&file.path).is_some_and(|text| text == file.text());
            look.upkeep.held.iter().any(|held| held.path == file.path)
                || (is_held_as_it_is && age.is_some_and(|age| age < OLD_LOG_TIME))
        };
        let since = self.usual_start(&look.listing);
        let is_wanted = |file: &File| !file.is_log() || file.date >= Some(since) || was_reported(file);
        let mut files: Vec<&Arc<File>> =
            look.files.iter().filter(|file| should_last(file) && is_wanted(file)).collect();
        files.sort_by_key(|file| (file.role() != Role::Identity, file.role()));
        let mut room = MOST_BYTES;
        for file in files {
            if let Some(left) = room.checked_sub(file.text().len()) {
                room = left;
                new.files.entry(file.path.clone()).or_insert_with(|| file.text().to_owned());
            }
        }
        let is_private = |path: &&String| {
            look.listing.get(path).map_or_else(|| copies.private.contains(*path), |file| file.stamp.is_private)
        };
        new.private = new.files.keys().filter(is_private).cloned().collect();
        if new != *stored {
            keep_for_user(&self.workspace.data_folder.join(HELD), &new);
        }
    }

    /// Recent changes of which a file shows nothing any more. `operations` are newest first.
    pub(super) fn overwritten(&self, operations: &[Operation], files: &[Arc<File>]) -> Vec<Overwritten> {
        if self.store().is_mid_write() {
            return Vec::new();
        }
        let undone = Operation::undone(operations);
        let is_recent = |operation: &&Operation| (self.caller.clock.now() - operation.at).num_days() <= OFFER_DAYS;
        let mut states: foldhash::HashMap<&str, LineState> = foldhash::HashMap::default();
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
        found
    }

    fn offer_again(&self, operation: &Operation, record: &FileRecord, file: &File) -> Option<Overwritten> {
        let write = self.store().written(operation, record).ok()?;
        let (from, to) = (decode(&write.before.unwrap_or_default()).0, decode(&write.after?).0);
        if is_reworded(&diff::gained(&from, &to), &diff::gained(&from, file.text())) {
            return None;
        }
        let changes = vec![Change::edit(&record.path, Edit::Rewrite { from, to })];
        Some(Overwritten { operation: operation.id.to_string(), title: operation.summary.clone(), changes })
    }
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
    let words = |line: &&str| {
        crate::search::terms(syntax::without_checkbox(syntax::without_bullet(line)))
            .into_iter()
            .collect::<BTreeSet<_>>()
    };
    let theirs: Vec<BTreeSet<String>> = theirs.iter().rev().take(500).map(words).collect();
    let shares_most_words = |ours: &BTreeSet<String>, theirs: &BTreeSet<String>| {
        let shorter = ours.len().min(theirs.len()).max(FEWEST_WORDS);
        (ours == theirs && !ours.is_empty()) || 4 * ours.intersection(theirs).count() > 3 * shorter
    };
    ours.iter().take(20).map(words).any(|ours| theirs.iter().any(|theirs| shares_most_words(&ours, theirs)))
}
