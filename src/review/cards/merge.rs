//! Exact and near duplicates among curated files. A copy goes only if the one that stays says what it says.

use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;

use crate::markdown::cues::Cue;
use crate::markdown::{Edit, EntryKind, plural, syntax};
use crate::review::context::LASTING;
use crate::review::contrast::is_contrast;
use crate::review::draft::subject_of;
use crate::review::finding::Found;
use crate::review::proposal::rank;
use crate::review::traits::lead_in;
use crate::review::{Change, Code, Context, Draft, Finding, Kind, Proposal, Source, State, draft, setting, subjects};
use crate::search::terms;
use crate::workspace::{EntryRef, Fingerprint, Role};

pub fn duplicates(context: &Context) -> Vec<Found> {
    let curated = context.curated();
    let entries = &curated.entries;
    let mut groups: HashMap<Fingerprint, Vec<usize>> = HashMap::default();
    let leaving = leaving_lines(context);
    let is_free = |entry: EntryRef| {
        can_merge(entry) && !leaving.contains(&(entry.path(), entry.file.document.line(entry.line).trim()))
    };
    for (index, entry) in entries.iter().enumerate().filter(|(_, entry)| is_free(**entry)) {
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
    for (index, keeper) in near.into_iter().filter(|(_, keeper)| is_free(entries[*keeper])) {
        // An entry that moves up can stand in for one copy only.
        let is_contested = kept.contains(&keeper) && is_demotion(entries[index], entries[keeper]);
        if !kept.contains(&index) && !keeper_of.contains_key(&keeper) && !is_contested {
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
        .map(|(keeper, copies)| match copies[..] {
            [copy] if is_demotion(copy, entries[keeper]) => move_up(context, entries[keeper], copy),
            _ => merge(entries[keeper], &copies),
        })
        .collect()
}

/// The lines, with their files, that the agent has been asked to take out. Their copies will be the only ones.
fn leaving_lines<'a>(context: &Context<'a>) -> foldhash::HashSet<(&'a str, &'a str)> {
    let changes = context.ledger.proposals(State::HandedOff).into_iter().flat_map(|card| &card.changes);
    let taken = changes.filter_map(|change| Some((change.path.as_str(), change.as_edit()?.anchor()?)));
    taken.flat_map(|(path, anchor)| anchor.text.lines().map(move |line| (path, line.trim()))).collect()
}

/// Short lines, steps and index lines repeat for good reasons.
fn can_merge(entry: EntryRef) -> bool {
    // A topic's line in MEMORY.md sums the topic up, and neither can stand for the other.
    let is_index_line = entry.role() == Role::Memory && entry.text().starts_with('[') && entry.text().contains(".md)");
    let is_long_enough = entry.text().len() > 60 || says_enough(entry.text());
    is_long_enough
        && entry.kind != EntryKind::Code
        && !setting::is_step(entry)
        && !entry.file.name().starts_with('_')
        && !is_index_line
}

fn says_enough(text: &str) -> bool {
    let fewest = if text.split_whitespace().count() >= 4 { 2 } else { 3 };
    terms(text).len() >= fewest && text.chars().count() >= 6
}

/// The project, person or procedure that an entry speaks of without naming it.
pub(super) fn owner(entry: EntryRef<'_>) -> Option<&str> {
    let is_subsection = entry.file.document.sections[entry.section].level > 2;
    let of_file = matches!(entry.role(), Role::Projects | Role::Agents | Role::Procedural | Role::Episodic)
        .then_some(entry.path());
    let has_subject = |title: &&str| subject_of(title).contains(char::is_alphabetic);
    of_file.or_else(|| lead_in(entry).filter(has_subject)).or_else(|| is_subsection.then_some(entry.heading()))
}

/// "Waiting for review" under two projects is two facts.
fn is_same_matter(a: EntryRef, b: EntryRef) -> bool {
    // So is "Port: 8443" under two headings.
    let is_field = |entry: EntryRef| entry.text().len() < 40 && syntax::leading_label(entry.text()).is_some();
    let are_fields_apart = is_field(a) && is_field(b) && a.path() == b.path() && a.section != b.section;
    owner(a).zip(owner(b)).is_none_or(|(a, b)| a == b)
        && !are_fields_apart
        && !subjects::tells_apart(a, b)
        // Fingerprints ignore case, which tells `-d` from `-D`.
        && !is_contrast(a.text(), b.text())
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
    (entry.is_machine_written(), subjects::title_of_past(entry).is_some(), tier, is_unseen, index)
}

/// The entry that says what the one at `index` says, and is the better one to keep.
fn said_better(context: &Context, index: usize) -> Option<usize> {
    let curated = context.curated();
    let entry = curated.entries[index];
    let close = curated.neighbours(index).iter().filter(|found| found.similarity >= 0.08);
    close.map(|found| found.index).find(|&other| {
        let (keeper, ours, theirs) = (curated.entries[other], curated.statement(index), curated.statement(other));
        // A few words can turn up in any long entry.
        let is_repeat = ours.is_reworded_by(theirs) && ours.length() * 2.0 >= theirs.length();
        let is_lesser = || match (ours.is_said_by(theirs), theirs.is_said_by(ours)) {
            (true, false) => {
                !is_demotion(entry, keeper) || (can_move_up(keeper) && ours.length() + 2.0 >= theirs.length())
            }
            (false, true) => false,
            _ => theirs.is_reworded_by(ours) && standing(context, keeper, other) < standing(context, entry, index),
        };
        // Two dated lines may be two events.
        let are_events = || {
            let is_diary = entry.role() == Role::Archive || !ours.cues.any(&[Cue::State, Cue::Fact]);
            is_diary && !ours.cues.any(&LASTING) && entry.date().zip(keeper.date()).is_some_and(|(a, b)| a != b)
        };
        let same_scope = [Cue::Condition, Cue::Tentative].iter().all(|&cue| ours.cues.has(cue) == theirs.cues.has(cue));
        is_repeat
            && same_scope
            && can_merge(keeper)
            && is_same_matter(entry, keeper)
            && entry.task() == keeper.task()
            && !are_events()
            && is_lesser()
    })
}

fn can_move_up(entry: EntryRef) -> bool {
    matches!(entry.role(), Role::Reference | Role::Now | Role::Active) && !entry.is_machine_written()
}

/// Whether the agent would be less likely to read `keeper` than it is to read `entry`.
fn is_demotion(entry: EntryRef, keeper: EntryRef) -> bool {
    let leaves_memory = entry.role() == Role::Memory && !matches!(keeper.role(), Role::Memory | Role::Identity);
    let is_shelved = keeper.role() == Role::Archive && entry.role() != Role::Archive;
    leaves_memory || is_shelved || (keeper.is_machine_written() && !entry.is_machine_written())
}

/// The fuller wording takes the place of the copy that the agent is more sure to read.
fn move_up(context: &Context, fuller: EntryRef, copy: EntryRef) -> Found {
    let draft = Draft::replacing(copy.path(), copy.anchor(), draft::carried(context, fuller, copy.path()));
    let reason = format!("It says what {} says and a little more, so it takes that place.", copy.place());
    let mut proposal = Proposal::moving(Kind::Merge, fuller, draft, reason).ranked(rank::UPKEEP);
    proposal.sources.push(Source::of(copy));
    let message = format!("this repeats {} in other words", copy.place());
    Finding::new(Code::Duplicate, fuller.path(), fuller.line, fuller.text(), message, "Keep one copy.")
        .fixed_by(proposal)
}

pub fn merge(keeper: EntryRef, copies: &[EntryRef]) -> Found {
    let copy = copies[0];
    let is_verbatim = copies.iter().all(|copy| copy.text() == keeper.text());
    let what = if copies.len() > 1 {
        format!("these {} repeat", plural(copies.len(), "entry"))
    } else {
        "this repeats".into()
    };
    let wording = if is_verbatim { "" } else { " in other words" };
    let message = format!("{what} {}{wording}", keeper.place());
    let reason = format!("{} says the same{wording}, and stays.", keeper.place());
    let mut proposal = Proposal::about(Kind::Merge, copy, keeper.path(), reason).ranked(rank::UPKEEP);
    proposal.sources = copies.iter().map(|copy| Source::of(*copy)).collect();
    proposal.changes = copies.iter().map(|copy| Change::remove(*copy)).collect();
    proposal.changes.push(Change::edit(keeper.path(), Edit::Keep { anchor: keeper.anchor() }));
    proposal.nearest = Some(Source::of(keeper));
    Finding::new(Code::Duplicate, copy.path(), copy.line, copy.text(), message, "Keep one copy.").fixed_by(proposal)
}
