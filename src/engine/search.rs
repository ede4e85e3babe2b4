//! Searching, and what relates to an entry.

use super::Engine;
use crate::error::{Error, Result};
use crate::search::{Hit, Index, Query, Related};
use crate::store::Progress;
use crate::workspace::{EntryRef, Listing};

impl Engine {
    /// The index, brought up to date.
    pub fn index(&self, listing: &Listing, progress: Progress) -> Index {
        // One index serves every caller, so a narrower listing mustn't shape it.
        if self.has_narrow_view() {
            Index::open(&self.workspace, &self.workspace.list(), progress)
        } else {
            Index::open(&self.workspace, listing, progress)
        }
    }

    fn hidden_paths(&self) -> Vec<String> {
        let files = if self.has_narrow_view() { self.workspace.list().files } else { Vec::new() };
        files.into_iter().filter(|file| !self.may_see_listed(file)).map(|file| file.path).collect()
    }

    pub fn search(&self, index: &Index, query: Query) -> Result<Vec<Hit>> {
        let tiers = self.workspace.layouts.tiers();
        let is_unknown = |name: &String| tiers.iter().all(|tier| !tier.name.eq_ignore_ascii_case(name));
        if let Some(unknown) = query.tiers.iter().find(|name| is_unknown(name)) {
            let names: Vec<&str> = tiers.iter().map(|tier| tier.name.as_str()).collect();
            return Err(Error::new(
                format!("there is no tier \"{unknown}\""),
                format!("use one of {}", names.join(", ")),
            ));
        }
        let mut query = Query { today: Some(self.today()), ..query }.with_inline_filters();
        // No query is an error, so "tier:gold" is text.
        query.text.extend(query.tiers.extract_if(.., |name| is_unknown(name)).map(|name| format!(" tier:{name}")));
        query.hidden.extend(self.hidden_paths());
        Ok(index.search(&self.workspace, &query))
    }

    /// The conversations that no search can find anything in, each with the reason.
    pub fn unsearchable(&self, listing: &Listing) -> Vec<String> {
        let conversations =
            listing.files.iter().filter(|file| file.is_conversation() && !file.is_archived_conversation());
        let broken =
            conversations.filter_map(|file| self.read(file).ok()).filter(|file| !file.document.flaws.is_empty());
        broken
            .map(|file| {
                format!("{} isn't a valid conversation, and wasn't searched; `memtend check` says why", file.path)
            })
            .collect()
    }

    /// Files and headings.
    pub fn names(&self, index: &Index, query: Query) -> Vec<crate::search::Name> {
        index.names(&self.workspace, &Query { hidden: self.hidden_paths(), ..query })
    }

    pub fn related(&self, index: &Index, entry: EntryRef, limit: usize) -> Vec<Related> {
        index.related(&self.workspace, entry, &self.hidden_paths(), limit)
    }
}
