//! Notices writes to the workspace, and proposals from other processes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

use crate::store;
use crate::workspace::Listing;

pub struct Watch {
    /// None where the system has no watches left. The refresh key still works.
    watcher: Option<RecommendedWatcher>,
    folders: BTreeSet<PathBuf>,
}

impl Watch {
    pub fn new(on_change: impl Fn() + Send + 'static) -> Self {
        let handle = move |event: notify::Result<Event>| {
            if event.is_ok_and(|event| event.need_rescan() || event.paths.iter().any(|path| may_matter(path))) {
                on_change();
            }
        };
        // Without open events, or each reading would set off the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        Self { watcher: RecommendedWatcher::new(handle, config).ok(), folders: BTreeSet::new() }
    }

    /// Watches the listing's folders, one by one, since a workspace may also hold whole repositories.
    /// Says whether any is new.
    pub fn follow(&mut self, root: &Path, listing: &Listing) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let wanted = listing.folders.iter().cloned().chain([root.join(store::FOLDER)]);
        // Each is watched anew every time, since a folder that was replaced has lost its watch.
        let watched: BTreeSet<PathBuf> =
            wanted.filter(|folder| watcher.watch(folder, RecursiveMode::NonRecursive).is_ok()).collect();
        !watched.is_subset(&std::mem::replace(&mut self.folders, watched.clone()))
    }
}

fn may_matter(path: &Path) -> bool {
    let is_memory =
        |extension: &std::ffi::OsStr| ["md", "json", "jsonl"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    path.extension().is_none_or(is_memory) && !path.ends_with("lock")
}
