//! One consistent reading of the workspace, and the review of it.

use std::sync::atomic::Ordering;
use std::sync::{Arc, OnceLock, PoisonError};

use chrono::{DateTime, Days, FixedOffset, NaiveDate};
use foldhash::HashSet;
use rayon::prelude::*;

use super::digests::Digest;
use super::losses::HeldCopies;
use super::{Engine, TierSummary, guard};
use crate::budget::Gauge;
use crate::error::Result;
use crate::markdown::links::{self, LinkKind};
use crate::review::{self, Context, Ledger, Review, Upkeep};
use crate::runtime::{Session, Trust};
use crate::search::Corpus;
use crate::store::{FOLDER, Operation};
use crate::workspace::{File, Listed, Listing, Role, Workspace};

pub struct Look {
    pub listing: Listing,
    pub tiers: Vec<TierSummary>,
    pub gauge: Gauge,
    pub review_since: NaiveDate,
    pub(super) ledger: Ledger,
    pub(super) files: Vec<Arc<File>>,
    pub(super) upkeep: Upkeep,
    pub(super) held: HeldCopies,
    now: DateTime<FixedOffset>,
    workspace: Workspace,
    corpus: OnceLock<Corpus>,
}

impl Look {
    pub fn context(&self) -> Context<'_> {
        Context {
            now: self.now,
            review_since: self.review_since,
            ages: self.workspace.settings.ages,
            setup: &self.workspace.setup,
            layouts: &self.workspace.layouts,
            listing: &self.listing,
            files: &self.files,
            gauge: &self.gauge,
            ledger: &self.ledger,
            upkeep: &self.upkeep,
            corpus: &self.corpus,
            curated: OnceLock::new(),
        }
    }

    /// What is wrong with memtend's own state.
    pub fn damage(&self) -> impl Iterator<Item = &String> {
        self.upkeep.damage.iter().map(|(_, cause)| cause)
    }

    /// The day of the newest log that is older than those under review.
    pub fn older_log(&self) -> Option<NaiveDate> {
        self.listing
            .files
            .iter()
            .filter(|file| file.is_log())
            .filter_map(|file| file.date)
            .filter(|day| *day < self.review_since)
            .max()
    }
}

/// How far back overwritten changes are noticed.
const RECENT_OPERATIONS: usize = 200;

impl Engine {
    /// The first day of the review's usual window, which ends at the newest log.
    pub(super) fn usual_start(&self, listing: &Listing) -> NaiveDate {
        let days =
            listing.files.iter().filter(|file| file.is_log() || file.is_conversation()).filter_map(|file| file.date);
        let end = days.filter(|day| *day <= self.today()).max().unwrap_or(self.today());
        end - Days::new(u64::from(self.workspace.settings.ages.review_days.saturating_sub(1)))
    }

    /// Reads all that a review needs. `since` takes the place of the usual first day.
    pub fn look(&self, mut listing: Listing, since: Option<NaiveDate>) -> Look {
        let store = self.store();
        // Before any file is read, so that a write in between is never mistaken for someone else's.
        self.seen_operation.store(store.newest_operation(), Ordering::Relaxed);
        let (operations, unreadable) = store.operations(RECENT_OPERATIONS);
        let (mut ledger, damage) = store.ledger();
        self.screen_ledger(&mut ledger);
        let digests = self.digests(&mut listing);
        let usual = self.usual_start(&listing);
        let review_since = since.unwrap_or(ledger.review_since.map_or(usual, |pinned| pinned.min(usual)));
        let held = self.held_copies(&listing, operations.first().map_or(0, |newest| newest.id));

        let named = named_paths(&ledger, &held, &operations);
        let needed = needed_files(&listing, &digests, review_since, &named);
        let (files, gauge) = rayon::join(
            || needed.par_iter().filter_map(|file| self.read(file).ok()).collect::<Vec<_>>(),
            || self.gauge(&listing, Session::Main),
        );
        files.clone_into(&mut self.parsed.lock().unwrap_or_else(PoisonError::into_inner));

        let mut upkeep = self.upkeep(&listing, &files, &operations);
        let is_sound = |file: &&Arc<File>| {
            listing
                .position(&file.path)
                .is_some_and(|at| !digests[at].is_suspect() && file.stamp.size == file.text().len() as u64)
        };
        upkeep.sound = files.iter().filter(is_sound).map(|file| file.path.clone()).collect();
        upkeep.held = held.differing(&listing, &files);
        upkeep.damage.extend(damage.into_iter().map(|cause| (FOLDER.to_owned(), cause)));
        if store.check_format().is_ok() {
            let errors = unreadable.into_iter().chain(store.damage());
            upkeep.damage.extend(errors.map(|error| (FOLDER.to_owned(), error.cause)));
        }
        for record in guard::arrivals(&ledger, &files, self.caller.clock.now()) {
            ledger.add(record);
        }
        Look {
            tiers: TierSummary::counted(&listing, &digests),
            listing,
            gauge,
            review_since,
            ledger,
            files,
            upkeep,
            held,
            now: self.now(),
            workspace: self.workspace.clone(),
            corpus: OnceLock::new(),
        }
    }

    fn upkeep(&self, listing: &Listing, files: &[Arc<File>], operations: &[Operation]) -> Upkeep {
        let (store, root) = (self.store(), &self.workspace.root);
        let dream = store.last_dream();
        let last_dream = dream.as_ref().ok().copied().flatten().map(|dream| dream.at);
        let linking = files.iter().filter(|file| !file.is_raw_record() && links::may_have_explicit(file.text()));
        let targets = linking.flat_map(|file| {
            links::find(file.text())
                .into_iter()
                .filter(|link| link.kind == LinkKind::Markdown)
                .flat_map(|link| link.candidates(&file.path).into_iter().chain(link.outside(&file.path)))
        });
        let trust = self.workspace.setup.trust();
        let at_risk = self.trust_states(listing).into_iter().filter(|file| file.state == Trust::AtRisk);
        let is_ours = |file: &&Arc<File>| {
            let last =
                operations.iter().find_map(|operation| store.written(operation, operation.file(&file.path)?).ok());
            last.is_some_and(|write| write.after == file.encoding.encode(file.text()))
        };
        Upkeep {
            last_dream,
            last_backup: last_dream.and_then(|_| {
                store
                    .latest_snapshot()
                    .map(|latest| latest.current_at)
                    .max(store.snapshots().first().map(|newest| newest.at))
            }),
            free_bytes: crate::platform::free_space(root),
            damage: dream.err().map(|error| (FOLDER.to_owned(), error.cause)).into_iter().collect(),
            held: Vec::new(),
            sound: HashSet::default(),
            overwritten: self.overwritten(operations, files),
            called_off: self.called_off(operations),
            present: targets.filter(|path| root.join(path).exists()).collect(),
            untrusted: files.iter().map(|file| file.path.clone()).filter(|path| trust.is_untrusted(path)).collect(),
            at_risk: at_risk.map(|file| file.path).collect(),
            last_written_by_us: files
                .iter()
                .filter(|file| file.role() == Role::Topics)
                .filter(is_ours)
                .map(|file| file.path.clone())
                .collect(),
        }
    }

    /// Runs the detectors, and remembers the files for the next time.
    pub fn review(&self, look: &Look) -> Review {
        let mut review = review::review(&look.context());
        self.screen_review(&mut review);
        self.hold_copies(look, &review);
        self.record_growth(&look.listing, &look.gauge);
        review
    }

    /// A look and its review, or an error if there is no memory here.
    pub fn survey(&self, since: Option<NaiveDate>) -> Result<(Look, Review)> {
        rayon::spawn(review::warm_up);
        let look = self.look(self.list_some()?, since);
        let review = self.review(&look);
        Ok((look, review))
    }
}

/// The files that an unsettled card, a held copy or a recent operation is about.
fn named_paths<'a>(ledger: &'a Ledger, held: &'a HeldCopies, operations: &'a [Operation]) -> HashSet<&'a str> {
    let of_cards = ledger.unsettled().flat_map(|(proposal, _)| proposal.paths());
    let written = operations.iter().flat_map(|operation| &operation.files).take(RECENT_OPERATIONS);
    of_cards.chain(held.paths()).chain(written.map(|file| file.path.as_str())).collect()
}

/// All but the old logs and archived conversations that nothing calls for.
fn needed_files<'a>(
    listing: &'a Listing,
    digests: &[Digest],
    since: NaiveDate,
    named: &HashSet<&str>,
) -> Vec<&'a Listed> {
    let is_needed = |(file, digest): &(&Listed, &Digest)| {
        let is_recent = file.date.is_none_or(|day| day >= since);
        let is_live_conversation = file.is_conversation() && !file.is_archived_conversation();
        !file.is_raw_record()
            || is_recent
            || is_live_conversation
            || digest.is_suspect()
            || named.contains(file.path.as_str())
    };
    listing.files.iter().zip(digests).filter(is_needed).map(|(file, _)| file).collect()
}
