//! The least harmful changes that leave the long-term file uncut, with a fifth of its cap free.
//!
//! No fact is deleted: duplicates go, and all else moves to a file that the agent can still reach.

mod parts;
mod scale;

use parts::Part;
pub use parts::offshoots;
use scale::{Scale, Size};

use super::cards::{demote, expire, merge};
use super::proposal::rank;
use super::{Context, Kind, Proposal, Source, State};
use crate::budget::FileGauge;
use crate::markdown::{Edit, grouped, plural};
use crate::runtime::FileState;
use crate::workspace::{File, Role};

/// The part of a cap that a fit leaves free.
pub(super) fn headroom(cap: usize) -> usize {
    cap.div_ceil(5)
}

/// A pointer for each of very many sections would fill the file again, so those share topic files. The first of
/// these counts with which the file fits is the one used.
const MOST_POINTERS: [usize; 4] = [30, 10, 3, 1];

#[derive(Debug, Default)]
pub struct Fit {
    pub proposals: Vec<Proposal>,
    /// What it couldn't do, or why there was nothing to do.
    pub notes: Vec<String>,
}

pub fn fit<'a>(context: &'a Context<'a>, measure: &'a dyn Fn(&str) -> usize) -> Fit {
    let mut fit = fit_long_term_file(context, measure);
    let is_identity = |path: &str| context.layouts.classify(path).is_none_or(|file| file.role() == Role::Identity);
    let is_too_long = |file: &FileGauge| file.state == FileState::Cut && !context.setup.keeps_records(&file.path);
    let cut = context.gauge.files.iter().filter(|file| is_too_long(file) && is_identity(&file.path));
    fit.notes.extend(cut.map(|file| {
        format!("{} is cut, and what leaves an identity file is your choice. See its heaviest sections.", file.path)
    }));
    fit
}

fn fit_long_term_file<'a>(context: &'a Context<'a>, measure: &'a dyn Fn(&str) -> usize) -> Fit {
    let path = context.listing.path_for(Role::Memory);
    let only = |note: String| Fit { proposals: Vec::new(), notes: vec![note] };
    let (Some(file), Some(gauge), Some(room)) =
        (context.file(&path), context.gauge.file(&path), context.gauge.room_for(&path))
    else {
        return only(format!("{} loads no {path} here, so there is nothing to fit.", context.gauge.runtime.title()));
    };
    if gauge.state == FileState::Excluded {
        return only(format!("{path} is left out whatever its size. {}", gauge.note.as_deref().unwrap_or_default()));
    }
    let scale = Scale::new(context, file, gauge, room, measure);
    let mut plan = Plan { context, file, scale: &scale, excess: scale.excess, proposals: Vec::new() };
    if plan.fits() {
        return only(format!("{path} fits, with a fifth of its cap free."));
    }
    let taken = plan.take_upkeep();
    if let Some(folder) = context.setup.topic_folder().filter(|_| !plan.fits()) {
        let parts = parts::of(file, &scale, &taken, plan.excess);
        plan = plan.with_moves(folder, &parts);
    }
    let notes = (!plan.fits()).then(|| shortfall(context, gauge, room, plan.excess)).into_iter().collect();
    let ranks = (1..=plan.proposals.len()).rev().map(|place| rank::FIT + place as f32);
    Fit { proposals: plan.proposals.into_iter().zip(ranks).map(|(card, rank)| card.ranked(rank)).collect(), notes }
}

fn shortfall(context: &Context, gauge: &FileGauge, room: usize, excess: Size) -> String {
    let (path, runtime) = (&gauge.path, context.gauge.runtime.title());
    let amount = match usize::try_from(excess.units) {
        Ok(units @ 1..) => format!("{} {}", grouped(units), context.gauge.unit.noun()),
        _ => plural(excess.lines.max(0) as usize, "line"),
    };
    let is_crowded_out = gauge.cap.or(context.gauge.limit).is_some_and(|cap| room < cap / 2);
    if context.setup.topic_folder().is_none() {
        format!(
            "{runtime} can reach no other file, so nothing can move. Shorten or remove entries to free {amount} more."
        )
    } else if is_crowded_out {
        format!(
            "The other start-up files and the standing rules, which stay, leave {path} {amount} too long. Shorten those."
        )
    } else {
        format!("The standing rules stay, and they alone leave {path} {amount} too long. Shorten or remove some.")
    }
}

#[derive(Clone)]
struct Plan<'a, 'b> {
    context: &'a Context<'a>,
    file: &'a File,
    scale: &'b Scale<'a>,
    /// How much more has to go once the proposals are written.
    excess: Size,
    proposals: Vec<Proposal>,
}

impl Plan<'_, '_> {
    fn fits(&self) -> bool {
        !self.excess.is_positive()
    }

    /// Estimates miss the blank lines and headings that come and go, so the last word is the edited text's.
    fn weigh(&mut self) {
        self.excess = self.scale.excess_after(&self.proposals).unwrap_or(self.excess);
    }

    fn add(&mut self, proposal: Proposal, estimated_gain: Size) {
        self.proposals.push(proposal);
        self.excess = self.excess - estimated_gain;
        if self.fits() {
            self.weigh();
        }
    }

    /// Duplicates, then expired entries, then machine-promoted ones. Gives, by entry, whether a card takes it.
    fn take_upkeep(&mut self) -> Vec<bool> {
        let (context, file) = (self.context, self.file);
        let is_exact = |merge: &Proposal| {
            merge.sources.iter().all(|copy| merge.nearest.as_ref().is_some_and(|keeper| keeper.text == copy.text))
        };
        let own_entry =
            |source: &Source| file.document.entry_at_line(source.place.line).filter(|_| source.place.path == file.path);
        let merges = merge::duplicates(context).into_iter().filter_map(|(_, merge)| merge).filter(is_exact);
        let mut taken = vec![false; file.document.entries.len()];
        for mut proposal in merges.chain(expire::deadlines(context)).chain(demote::fragments(context)) {
            if self.fits() {
                break;
            }
            let entries: Vec<usize> = proposal.sources.iter().filter_map(own_entry).collect();
            let is_refused =
                context.ledger.state(&proposal.id) == Some(State::Dismissed) || !proposal.cautions(context).is_empty();
            if entries.is_empty() || is_refused || entries.iter().any(|&entry| taken[entry]) {
                continue;
            }
            // The copy that stays may yet move with its section, so the merge only needs it to exist.
            if let Some(keeper) = proposal.nearest.clone().filter(|_| proposal.kind == Kind::Merge) {
                proposal.changes.retain(|change| !matches!(change.as_edit(), Some(Edit::Keep { .. })));
                proposal.requires.push(keeper);
            }
            entries.iter().for_each(|&entry| taken[entry] = true);
            self.add(proposal, self.scale.of_entries(entries.iter().map(|&entry| file.entry(entry))));
        }
        self.weigh();
        taken
    }

    /// The plan with as many pointers as leave the file fitting. If none does, the one that comes nearest.
    fn with_moves(self, folder: &str, parts: &[Part]) -> Self {
        let needed = count_to_free(parts, self.excess);
        let mut group_sizes = MOST_POINTERS.map(|pointers| needed.div_ceil(pointers)).to_vec();
        group_sizes.dedup();
        let mut best = self.clone();
        for group_size in group_sizes {
            let mut plan = self.clone();
            plan.move_groups(folder, parts, group_size);
            if plan.fits() {
                return plan;
            }
            if plan.excess.overrun() < best.excess.overrun() {
                best = plan;
            }
        }
        best
    }

    fn move_groups(&mut self, folder: &str, mut parts: &[Part], group_size: usize) {
        let mut topic_paths = Vec::new();
        while !parts.is_empty() {
            // The last group takes only what is still needed.
            let group;
            (group, parts) = parts.split_at(count_to_free(parts, self.excess + Size::POINTER).min(group_size));
            let topic = parts::topic_path(self.context, folder, group, &topic_paths);
            let (proposal, gain) = parts::moving(self.file, self.scale, group, &topic);
            if gain.units > 0 || (self.excess.lines > 0 && gain.lines > 0) {
                topic_paths.push(topic);
                self.add(proposal, gain);
            }
            if self.fits() {
                return;
            }
        }
        self.weigh();
    }
}

/// How many of the first parts cover `excess`, or else all.
fn count_to_free(parts: &[Part], mut excess: Size) -> usize {
    let covers = |part: &Part| {
        excess = excess - part.size;
        !excess.is_positive()
    };
    parts.iter().position(covers).map_or(parts.len(), |last| last + 1)
}
