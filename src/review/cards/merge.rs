//! Exact and near duplicates among curated files. A copy goes only if the one that stays says all that it says.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::markdown::{Edit, EntryKind, plural, syntax};
use crate::review::finding::Found;
use crate::review::proposal::rank;
use crate::review::statement::Statement;
use crate::review::{Change, Code, Context, Finding, Kind, Proposal, Source};
use crate::search::terms;
use crate::workspace::{EntryRef, Fingerprint, Role};

pub fn duplicates(context: &Context) -> Vec<Found> {
    let curated = context.curated();
    let entries = &curated.entries;
    let mut groups: HashMap<Fingerprint, Vec<usize>> = HashMap::default();
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| can_merge(**entry)) {
        groups.entry(Fingerprint::of([entry.text().trim_end_matches(['.', '。'])])).or_default().push(index);
    }
    // Each copy that could go, with the one that would stay.
    let mut keeper_of: BTreeMap<usize, usize> = BTreeMap::new();
    let mut distinct = Vec::new();
    for mut group in groups.into_values() {
        group.sort_by_key(|&index| standing(context, entries[index], index));
        let mut keepers: Vec<usize> = Vec::new();
        for index in group {
            match keepers.iter().take(8).find(|&&keeper| is_same_matter(entries[keeper], entries[index])) {
                Some(&keeper) => drop(keeper_of.insert(index, keeper)),
                None => keepers.push(index),
            }
        }
        distinct.extend(keepers);
    }
    distinct.sort_unstable();
    let near: Vec<(usize, usize)> =
        distinct.par_iter().filter_map(|&index| Some((index, said_better(context, index)?))).collect();
    let mut kept: foldhash::HashSet<usize> = keeper_of.values().copied().collect();
    for (index, keeper) in near {
        if !kept.contains(&index) && !keeper_of.contains_key(&keeper) {
            keeper_of.insert(index, keeper);
            kept.insert(keeper);
        }
    }
    let mut copies_of: BTreeMap<usize, Vec<EntryRef>> = BTreeMap::new();
    for (index, keeper) in keeper_of.into_iter().filter(|(index, _)| entries[*index].role() != Role::Identity) {
        copies_of.entry(keeper).or_default().push(entries[index]);
    }
    let stays_in_reach = |keeper: EntryRef| keeper.role() != Role::Identity || context.loads_at_start(keeper.path());
    copies_of
        .into_iter()
        .filter(|(keeper, _)| stays_in_reach(entries[*keeper]))
        .map(|(keeper, copies)| merge(entries[keeper], &copies))
        .collect()
}

/// Short lines, steps and index lines repeat for good reasons.
fn can_merge(entry: EntryRef) -> bool {
    let is_step =
        syntax::bullet(&entry.file.text()[entry.span.clone()]).is_some_and(|(marker, _)| marker.ends_with(['.', ')']));
    // A topic's line in MEMORY.md sums the topic up, and neither can stand for the other.
    let is_index_line = entry.role() == Role::Memory && entry.text().starts_with('[') && entry.text().contains(".md)");
    let is_long_enough = entry.text().len() > 60 || terms(entry.text()).len() >= 3;
    is_long_enough
        && entry.kind != EntryKind::Code
        && !(is_step && entry.role() == Role::Procedural)
        && !entry.file.name().starts_with('_')
        && !is_index_line
}

/// The project, person or procedure that an entry speaks of without naming it.
pub(super) fn owner(entry: EntryRef<'_>) -> Option<&str> {
    let is_subsection = entry.file.document.sections[entry.section].level > 2;
    let of_file = matches!(entry.role(), Role::Projects | Role::Agents | Role::Procedural | Role::Episodic)
        .then_some(entry.path());
    of_file.or(entry.lead_in_text()).or(is_subsection.then_some(entry.heading()))
}

/// "Waiting for review" under two projects is two facts.
fn is_same_matter(a: EntryRef, b: EntryRef) -> bool {
    owner(a).zip(owner(b)).is_none_or(|(a, b)| a == b)
}

/// Which copy stays: the least wins.
fn standing(context: &Context, entry: EntryRef, index: usize) -> impl Ord + use<> {
    let tier = match entry.role() {
        Role::Identity if context.loads_at_start(entry.path()) => 0,
        Role::Memory => 1,
        Role::Now | Role::Active if entry.task() == Some(syntax::Task::Done) => 6,
        Role::Reference => 2,
        Role::Active => 3,
        Role::Archive | Role::Identity => 5,
        _ => 4,
    };
    let is_unseen = context.gauge.file(entry.path()).is_some_and(|file| file.hides(entry.line));
    (entry.is_machine_written(), tier, is_unseen, index)
}

fn said_better(context: &Context, index: usize) -> Option<usize> {
    let curated = context.curated();
    let entry = curated.entries[index];
    let close = curated.corpus.neighbours(index, 3).into_iter().filter(|found| found.similarity >= 0.66);
    close.map(|found| found.index).find(|&other| {
        let keeper = curated.entries[other];
        let (ours, theirs) = (Statement::of(entry.text()), Statement::of(keeper.text()));
        // Two dated lines may be two events, and a live entry mustn't give way to its own record in the archive.
        let are_events = entry.own_date().zip(keeper.own_date()).is_some_and(|(a, b)| a != b)
            && !ours.cues.any(&crate::review::context::LASTING);
        let is_comparable =
            can_merge(keeper) && is_same_matter(entry, keeper) && entry.task() == keeper.task() && !are_events;
        let is_lesser = !theirs.is_said_by(&ours) || standing(context, keeper, other) < standing(context, entry, index);
        let is_demotion = (keeper.role() == Role::Archive || keeper.is_machine_written())
            && keeper.role() != entry.role()
            || entry.role() == Role::Memory && !matches!(keeper.role(), Role::Memory | Role::Identity);
        is_comparable
            && ours.is_said_by(&theirs)
            && is_lesser
            && !is_demotion
            && (entry.is_machine_written() || !keeper.is_machine_written())
    })
}

pub fn merge(keeper: EntryRef, copies: &[EntryRef]) -> Found {
    let copy = copies[0];
    let how = if copies.iter().all(|copy| copy.text() == keeper.text()) { "the same" } else { "all of it" };
    let others =
        if copies.len() > 1 { format!(" ({} in all)", plural(copies.len() + 1, "copy")) } else { String::new() };
    let message = format!("{} says {how}{others}", keeper.place());
    let mut proposal =
        Proposal::about(Kind::Merge, copy, keeper.path(), format!("{message}, and stays.")).ranked(rank::UPKEEP);
    proposal.sources = copies.iter().map(|copy| Source::of(*copy)).collect();
    proposal.changes = copies.iter().map(|copy| Change::remove(*copy)).collect();
    proposal.changes.push(Change::edit(keeper.path(), Edit::Keep { anchor: keeper.anchor() }));
    proposal.nearest = Some(Source::of(keeper));
    Finding::new(Code::Duplicate, copy.path(), copy.line, copy.text(), message, "Keep one copy.").fixed_by(proposal)
}
