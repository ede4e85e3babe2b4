//! The nightly run.

use std::time::SystemTime;

use chrono::{DateTime, TimeDelta, Utc};
use clap::ValueEnum;
use serde::Serialize;

use super::{Chosen, Engine, Look, Route};
use crate::budget::Level;
use crate::error::{Error, Result};
use crate::review::{Card, Code, Finding, Kind, Proposal, State};
use crate::store::{DreamRecord, Progress};
use crate::workspace::Role;

/// An agent that wrote this lately may still be at work.
const QUIET_TIME: TimeDelta = TimeDelta::hours(2);

#[derive(Clone, Debug, Serialize)]
pub struct Dream {
    pub snapshot: String,
    pub is_new_snapshot: bool,
    pub pruned: usize,
    pub gauge: String,
    pub level: Level,
    pub level_has_risen: bool,
    pub findings: Vec<Finding>,
    pub open_cards: usize,
    pub applied: usize,
    /// Why automatic changes were put off.
    pub put_off: Vec<String>,
}

impl Engine {
    pub fn dream(&self, progress: Progress) -> Result<Dream> {
        let parse = |name: &String| {
            Kind::from_str(name, true).map_err(|_| {
                Error::new(
                    format!("auto_apply lists \"{name}\", which is no kind of proposal"),
                    "use kinds that `memtend queue --help` lists",
                )
            })
        };
        let kinds = self.workspace.settings.auto_apply.iter().map(parse).collect::<Result<Vec<Kind>>>()?;
        self.list_some()?;
        let mut writer = self.writer()?;
        let (mut look, mut review) = self.survey(None)?;
        // Every run snapshots whatever has changed, so a rise of the level always has its snapshot.
        let (snapshot, is_new_snapshot) = writer.snapshot_now(&look.listing, progress)?;
        let pruned = writer.prune_snapshots()?;

        let automatic: Vec<&Card> = review
            .cards
            .iter()
            .filter(|card| card.is_due() && kinds.contains(&card.kind) && card.is_detected())
            // A card that a person has undone or reopened waits for that person.
            .filter(|card| look.ledger.state(&card.id) != Some(State::Open))
            .collect();
        let mut put_off = Vec::new();
        let mut due = self.vet(&look, &review.cards, &automatic, Chosen::InBulk).approved;
        due.retain(|proposal| self.hindrance(&look, proposal).map(|why| put_off.push(why)).is_none());
        put_off.sort();
        put_off.dedup();
        let applied = if due.is_empty() {
            0
        } else {
            self.write_proposals(&mut writer, &look.listing, due, Route::Refuse)?.written
        };
        if applied > 0 {
            (look, review) = self.survey(None)?;
        }

        let level = look.gauge.level().max(look.gauge.store.level());
        let level_has_risen = writer.last_dream().ok().flatten().is_some_and(|last| level > last.level);
        writer.note_dream(DreamRecord { at: self.caller.clock.now(), level })?;
        writer.compact_decisions()?;
        review.findings.retain(|finding| finding.code != Code::StaleBackup);
        let open_cards = review.cards.iter().filter(|card| card.is_due()).count();
        Ok(Dream {
            snapshot: snapshot.id,
            is_new_snapshot,
            pruned,
            gauge: look.gauge.summary(),
            level,
            level_has_risen,
            findings: review.findings,
            open_cards,
            applied,
            put_off,
        })
    }

    fn hindrance(&self, look: &Look, proposal: &Proposal) -> Option<String> {
        let changes = proposal.all_changes();
        let tracked = self.trust_states(&look.listing).into_iter().find(|file| {
            file.state == crate::runtime::Trust::Tracked && changes.iter().any(|change| change.path == file.path)
        });
        let is_fresh = |time: SystemTime| self.caller.clock.now() - DateTime::<Utc>::from(time) < QUIET_TIME;
        let mut watched =
            look.listing.with_role(Role::Now).chain(changes.iter().filter_map(|change| look.listing.get(&change.path)));
        let busy = watched
            .find(|file| file.stamp.modified.is_some_and(is_fresh))
            .map(|file| format!("{} changed in the last 2 hours", file.path));
        busy.or(tracked.map(|file| format!("OpenClaw tracks {}", file.path)))
    }
}
