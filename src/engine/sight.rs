//! What a caller may see. A sub-agent gets nothing of MEMORY.md, by any way, and an MCP client nothing from outside
//! the workspace.

use std::collections::BTreeSet;

use super::Engine;
use crate::error::{Error, Result};
use crate::review::{Kind, Ledger, Proposal, Review, offshoots};
use crate::store::Operation;
use crate::workspace::{Listed, Listing, Role};

impl Engine {
    /// The same engine, for a caller who may read and name only memory files that lie inside the workspace.
    pub fn confined(self) -> Self {
        Self { is_confined: true, ..self }
    }

    /// Whether this caller's listing can lack files that the workspace has.
    pub(super) fn has_narrow_view(&self) -> bool {
        self.caller.is_subagent || self.is_confined
    }

    pub(super) fn may_see(&self, file: &Listed) -> bool {
        !self.is_withheld(file) && self.check_reach(&file.path).is_ok()
    }

    /// The same, and quicker, for a file from a listing, which knows whether a link leads to it.
    pub(super) fn may_see_listed(&self, file: &Listed) -> bool {
        if file.is_linked { self.may_see(file) } else { !self.is_withheld(file) }
    }

    /// The same for any path, memory file or not.
    pub(super) fn may_see_path(&self, path: &str) -> bool {
        self.workspace.layouts.classify(path).map_or(!self.is_confined, |file| self.may_see(&file))
    }

    pub(super) fn check_may_see(&self, file: &Listed) -> Result<()> {
        if self.is_withheld(file) {
            return Err(for_main_sessions(&file.path));
        }
        self.check_reach(&file.path)
    }

    fn is_withheld(&self, file: &Listed) -> bool {
        let main_only = || self.main_only.get_or_init(|| self.for_main_sessions_only(&self.workspace.list()));
        self.caller.is_subagent && (file.role() == Role::Memory || main_only().contains(&file.path))
    }

    /// MEMORY.md, and the topic files that hold what had to leave it for lack of room.
    pub(super) fn for_main_sessions_only(&self, listing: &Listing) -> BTreeSet<String> {
        let mut unread: Vec<&Listed> = listing.with_role(Role::Memory).collect();
        let mut paths = BTreeSet::new();
        while let Some(listed) = unread.pop() {
            if paths.insert(listed.path.clone())
                && let Ok(file) = self.read(listed)
            {
                unread.extend(offshoots(&file).filter_map(|path| listing.get(&path)));
            }
        }
        paths
    }

    /// Refuses a confined caller the paths that a link leads out of the workspace.
    pub(super) fn check_reach(&self, path: &str) -> Result<()> {
        if self.is_confined && !self.workspace.real_path(path)?.starts_with(&self.workspace.root) {
            let cause = format!("{path} is a link to a place outside the workspace");
            return Err(Error::new(cause, "choose a file inside it, or use the `memtend` command"));
        }
        Ok(())
    }

    pub(super) fn may_see_all_of(&self, proposal: &Proposal) -> bool {
        proposal.paths().all(|path| self.may_see_path(path))
    }

    /// Text that is only on its way into a hidden file gives nothing of that file away.
    fn may_see_open(&self, proposal: &Proposal) -> bool {
        let only_adds = matches!(proposal.kind, Kind::Add | Kind::Promote)
            && proposal.draft.as_ref().is_some_and(|draft| draft.replaces.is_none())
            && proposal.sources.iter().all(|source| self.may_see_path(&source.place.path));
        only_adds || self.may_see_all_of(proposal)
    }

    /// Takes the text of hidden files out of what has been decided.
    pub(super) fn screen_ledger(&self, ledger: &mut Ledger) {
        for decision in ledger.decisions.values_mut().filter(|_| self.has_narrow_view()) {
            let is_open = !decision.state.is_settled();
            let may_see =
                |proposal: &Proposal| if is_open { self.may_see_open(proposal) } else { self.may_see_all_of(proposal) };
            match &mut decision.proposal {
                Some(proposal) if may_see(proposal) => {
                    proposal.nearest.take_if(|nearest| !self.may_see_path(&nearest.place.path));
                }
                _ => {
                    decision.proposal = None;
                    // What it covers stays, or the same log entries would be offered again.
                    decision.subject.iter_mut().for_each(|subject| subject.title = WITHHELD.into());
                }
            }
        }
    }

    /// A hidden file looks like a missing one to the detectors, so what they say of it is dropped.
    pub(super) fn screen_review(&self, review: &mut Review) {
        if self.has_narrow_view() {
            review.cards.retain(|card| self.may_see_open(card));
            review.findings.retain(|finding| self.may_see_path(&finding.path));
        }
    }

    /// An operation that touched a hidden file can hold its text in any of its parts.
    pub(super) fn check_may_see_operation(&self, operation: &Operation) -> Result<()> {
        let hidden = operation.files.iter().find(|file| !self.may_see_path(&file.path));
        hidden.map_or(Ok(()), |file| Err(for_main_sessions(&file.path)))
    }

    pub(super) fn screened(&self, operation: Operation) -> Operation {
        match self.check_may_see_operation(&operation) {
            Ok(()) => operation,
            Err(_) => Operation { summary: WITHHELD.into(), cards: Vec::new(), ..operation },
        }
    }
}

const WITHHELD: &str = "(for main sessions only)";

fn for_main_sessions(path: &str) -> Error {
    Error::new(format!("{path} is for main sessions only"), "ask the main session for what you need")
}
