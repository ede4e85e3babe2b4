//! The index in the user's cache folder. It is only ever a cache: whatever is wrong with it, the files answer.

mod blocks;
mod builder;
pub mod records;
mod segment;
mod update;
mod view;

use std::sync::{PoisonError, RwLock};

pub use blocks::Checked;
use update::{Shelf, Update};
pub use view::{Filter, Found, View};

use crate::workspace::{Listed, Listing, Workspace};

pub struct Index {
    files: Vec<Listed>,
    /// Replaced when a search meets damage.
    shelves: RwLock<Vec<Shelf>>,
}

impl Index {
    /// Brings the index up to date with the listing. While files are being read, `progress` gets how many of how many.
    pub fn open(workspace: &Workspace, listing: &Listing, progress: &(dyn Fn(usize, usize) + Sync)) -> Index {
        let update = Update { workspace, files: &listing.files, progress };
        let (shelves, files) = rayon::join(|| update.reuse(), || listing.files.clone());
        Index { files, shelves: RwLock::new(shelves) }
    }

    /// Runs `ask`, and once more on a new index if it meets damage.
    pub(super) fn answer<T>(
        &self,
        workspace: &Workspace,
        filter: &Filter,
        ask: impl Fn(&View) -> Checked<Vec<T>>,
    ) -> Vec<T> {
        let attempt =
            || ask(&View::new(&self.files, &self.shelves.read().unwrap_or_else(PoisonError::into_inner), filter)?);
        attempt().unwrap_or_else(|_| {
            let shelves = Update { workspace, files: &self.files, progress: &|_, _| {} }.afresh();
            *self.shelves.write().unwrap_or_else(PoisonError::into_inner) = shelves;
            attempt().unwrap_or_default()
        })
    }
}

#[cfg(test)]
mod tests;
