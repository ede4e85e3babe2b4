//! From entries of the index to those of the files as they are now.

use std::collections::BTreeSet;

use chrono::NaiveDate;
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;

use super::index::{View, records};
use super::searchable::Searchable;
use super::shortlist::Scored;
use crate::workspace::{EntryRef, File, Place, Workspace};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Hit {
    #[serde(flatten)]
    pub place: Place,
    pub tier: String,
    /// With its secrets: whoever shows it masks them.
    pub text: String,
    /// Compares the hits of one query only.
    pub score: f32,
    pub heading: String,
    pub date: Option<NaiveDate>,
    /// How many matching entries have exactly this text.
    pub count: usize,
}

impl Hit {
    pub(super) fn new(entry: EntryRef, score: f32, count: usize) -> Self {
        let (tier, text, heading) = (entry.file.tier.name.clone(), entry.text().into(), entry.heading().into());
        Self { place: entry.place(), tier, text, score, heading, date: entry.date(), count }
    }
}

/// Reads each file once.
pub(super) struct Reader<'a> {
    workspace: &'a Workspace,
    view: &'a View<'a>,
    read: HashMap<usize, Option<File>>,
}

impl<'a> Reader<'a> {
    pub fn new(workspace: &'a Workspace, view: &'a View<'a>) -> Self {
        Self { workspace, view, read: HashMap::default() }
    }

    /// Finds the entry even if it has moved within its file since the index was opened.
    pub fn entry(&mut self, entry: u32) -> Option<EntryRef<'_>> {
        let ((at, index), hash) = (self.view.locate(entry)?, self.view.record(entry).hash);
        let file = self.read.entry(at).or_insert_with(|| self.workspace.read(&self.view.files[at]).ok()).as_ref()?;
        // Looking for secrets is slow, and an entry that is in its place and has none needs no more than this.
        let unmoved = file.entries().nth(index).filter(|entry| records::hash(entry.text()) == hash);
        unmoved.or_else(|| {
            let searchable = Searchable::new(file);
            let same = file.entries().filter(|entry| records::hash(&searchable.text(entry.index)) == hash);
            same.min_by_key(|entry| entry.index.abs_diff(index))
        })
    }

    pub fn hits(&mut self, found: &[(Scored, usize)]) -> Vec<Hit> {
        let files = found.iter().filter_map(|(found, _)| Some(self.view.locate(found.entry)?.0));
        let unread: BTreeSet<usize> = files.filter(|at| !self.read.contains_key(at)).collect();
        let read: Vec<_> =
            unread.into_par_iter().map(|at| (at, self.workspace.read(&self.view.files[at]).ok())).collect();
        self.read.extend(read);
        found
            .iter()
            .filter_map(|&(Scored { entry, score }, count)| Some(Hit::new(self.entry(entry)?, score, count)))
            .collect()
    }
}
