//! Holds copies of files, to notice text that has gone from them.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use super::{Engine, Look};
use crate::markdown::decode;
use crate::review::{Code, Held, Review};
use crate::store::{Copies, keep_for_user, read_for_user};
use crate::workspace::{File, Listed, Listing, Role};

const HELD: &str = "held.json";
/// Copies are read at every look, so they stop at this size. Snapshots hold the rest.
const MOST_BYTES: usize = 6 << 20;
const OLD_LOG_TIME: Duration = Duration::from_secs(2 * 24 * 3600);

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

pub(super) fn find<'a>(files: &'a [Arc<File>], path: &str) -> Option<&'a File> {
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
}
