//! The public API: each use case once. Commands, the UI and MCP all come through here.

mod apply;
mod briefing;
mod budget;
mod changes;
mod clock;
mod decide;
mod demo;
mod diffs;
mod digests;
mod dream;
mod evidence;
mod gauge;
mod guard;
mod history;
mod look;
mod losses;
mod overwritten;
mod page;
mod plan;
mod propose;
mod purge;
mod records;
mod search;
mod session;
mod sight;
mod snapshots;
mod tiers;
mod topics;
mod vet;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use apply::{Applied, Preview};
pub use briefing::Block;
pub use budget::Budget;
pub use changes::OutsideChange;
pub use clock::Clock;
pub use decide::Verdict;
pub use demo::Demo;
pub use diffs::FileDiff;
pub use dream::Dream;
pub use evidence::Evidence;
pub use guard::Route;
pub use history::HistoryItem;
pub use look::Look;
pub use page::Page;
pub use propose::Request;
pub use purge::PurgePlan;
pub use records::{Note, RecordKind};
pub use tiers::TierSummary;
pub use vet::{Chosen, Vetted};

use crate::budget::Tokens;
use crate::error::{Error, Result};
use crate::runtime::{Host, Runtime};
use crate::store::{Store, Writer, read_for_user};
use crate::workspace::{File, Folders, Listed, Listing, Workspace};

/// Who is calling, and from where.
#[derive(Clone, Debug)]
pub struct Caller {
    pub host: Host,
    pub folders: Folders,
    pub clock: Clock,
    /// The name on this caller's proposals.
    pub name: String,
    /// May read and propose, and nothing else.
    pub is_subagent: bool,
    pub runtime: Option<Runtime>,
}

pub struct Engine {
    pub workspace: Workspace,
    pub caller: Caller,
    /// See [`Engine::confined`].
    is_confined: bool,
    /// The files that are for main sessions only. It is filled only for a sub-agent.
    main_only: OnceLock<BTreeSet<String>>,
    tokens: OnceLock<Tokens>,
    /// The files of the last look, so that the next one parses only what has changed.
    parsed: Mutex<Vec<Arc<File>>>,
    /// The newest operation at the last look.
    seen_operation: AtomicU64,
}

impl Engine {
    pub fn open(root: &Path, caller: Caller) -> Result<Self> {
        let workspace = Workspace::open(root, &caller.host, &caller.folders, caller.runtime)?;
        Ok(Self {
            workspace,
            caller,
            is_confined: false,
            main_only: OnceLock::new(),
            tokens: OnceLock::new(),
            parsed: Mutex::default(),
            seen_operation: AtomicU64::new(0),
        })
    }

    /// The time in the user's zone: the runtime's, if it has one.
    pub fn now(&self) -> chrono::DateTime<chrono::FixedOffset> {
        self.local(self.caller.clock.now())
    }

    pub fn local(&self, time: chrono::DateTime<chrono::Utc>) -> chrono::DateTime<chrono::FixedOffset> {
        clock::in_zone(time, self.workspace.setup.zone())
    }

    pub fn today(&self) -> chrono::NaiveDate {
        self.now().date_naive()
    }

    fn store(&self) -> Store<'_> {
        Store::new(&self.workspace)
    }

    /// The lock, for a caller who may change files and decide.
    fn writer(&self) -> Result<Writer<'_>> {
        self.check_may_write()?;
        self.store().lock(self.caller.clock.now())
    }

    pub fn check_may_write(&self) -> Result<()> {
        if self.caller.is_subagent {
            let hint = "report back to the main session, or queue the change with `memtend propose`";
            return Err(Error::new("a sub-agent can only read and propose (MEMTEND_ROLE=subagent)", hint));
        }
        Ok(())
    }

    /// The memory files that this caller may see.
    pub fn list(&self) -> Listing {
        let mut listing = self.workspace.list();
        listing.files.retain(|file| self.may_see_listed(file));
        listing
    }

    /// The same, and an error if there are none.
    pub fn list_some(&self) -> Result<Listing> {
        let listing = self.list();
        let is_known = || {
            self.store().exists()
                || self.workspace.setup.runtime() != Runtime::Plain
                || !self.workspace.list().files.is_empty()
        };
        if listing.files.is_empty() && listing.skipped.is_empty() && !is_known() {
            let hint = "run `memtend init` to start one here, give -w another folder, or try `memtend demo`";
            return Err(Error::new(format!("{} holds no memory files", self.workspace.root.display()), hint));
        }
        Ok(listing)
    }

    /// Files that were skipped, and settings that were ignored.
    pub fn notices(&self, listing: &Listing) -> Vec<String> {
        listing
            .skipped
            .iter()
            .map(|skipped| skipped.error.to_string())
            .chain(self.workspace.settings.notices.clone())
            .collect()
    }

    pub fn read(&self, listed: &Listed) -> Result<Arc<File>> {
        let parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let known = parsed.binary_search_by(|file| file.path.cmp(&listed.path)).ok().map(|at| Arc::clone(&parsed[at]));
        drop(parsed);
        known
            .filter(|file| file.stamp.matches(&listed.stamp))
            .map_or_else(|| self.workspace.read(listed).map(Arc::new), Ok)
    }

    pub fn tokens(&self) -> &Tokens {
        self.tokens
            .get_or_init(|| Tokens::remembering(read_for_user(&self.workspace.cache_folder.join(gauge::TOKEN_COUNTS))))
    }

    /// The size of `text` in the runtime's unit.
    pub fn measure(&self, text: &str) -> usize {
        self.workspace.setup.runtime().unit().measure(text, &|text| self.tokens().count(text))
    }
}
