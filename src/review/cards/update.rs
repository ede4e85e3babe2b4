//! A newer entry changes a value in a curated one, or resolves its problem.

use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;

use super::merge::owner;
use crate::markdown::cues::Cue;
use crate::markdown::{Edit, EntryKind, syntax};
use crate::review::comparison::Difference;
use crate::review::finding::Found;
use crate::review::keepers::Scored;
use crate::review::proposal::rank;
use crate::review::revision::Revision;
use crate::review::statement::{Statement, without_stamp, words};
use crate::review::traits::{own_and_children, title_of};
use crate::review::{Change, Code, Context, Draft, Finding, Kind, Proposal, Source, draft, setting, subjects};
use crate::search::Match;
use crate::workspace::{EntryRef, Fingerprint, Role};

pub fn changed_facts(context: &Context, scored: &[Scored], covered: &HashSet<Fingerprint>) -> Vec<Found> {
    let curated = context.curated();
    let overturned: Vec<_> = scored.par_iter().map(|newer| overturned_by_log(context, newer)).collect();
    // Logs come oldest first, so the last word on each entry stands, even where that word confirms it.
    let mut overturning: BTreeMap<usize, Vec<(&Scored, Difference)>> = BTreeMap::new();
    for (newer, overturned) in scored.iter().zip(overturned) {
        let is_reinstated =
            |old: &usize| overturning.contains_key(old) && curated.statement(*old).is_reinstated_by(&newer.statement);
        let reinstated: Vec<_> = newer.like_curated.iter().map(|found| found.index).filter(is_reinstated).collect();
        for confirmed in reinstated.into_iter().chain(newer.said_by) {
            overturning.remove(&confirmed);
        }
        if let Some((old, difference)) = overturned {
            overturning.entry(old).or_default().push((newer, difference));
        }
    }
    let mut found = Vec::new();
    for (old, mentions) in overturning {
        let old = curated.entries[old];
        let is_open = |(last, _): &&(&Scored, Difference)| {
            !covered.contains(&last.fingerprint) && old.date() <= last.entry.date()
        };
        let Some((last, difference)) = mentions.last().filter(is_open) else { continue };
        let (finding, proposal) = update(context, old, last.entry, difference);
        let covers = mentions.iter().map(|(newer, _)| newer.fingerprint).collect();
        found.push((finding, proposal.map(|proposal| Proposal { covers, ..proposal })));
    }
    found.par_extend((0..curated.entries.len()).into_par_iter().filter_map(|index| within_curated(context, index)));
    found
}

fn overturned_by_log(context: &Context, newer: &Scored) -> Option<(usize, Difference)> {
    if newer.folded.is_some() || newer.entry.task().is_some() || !is_one_fact(newer.entry) {
        return None;
    }
    let heading = draft::topics(newer.entry).next().unwrap_or_default();
    let mut around = newer.like_curated.clone();
    if !heading.is_empty() && newer.statement.cues.any(&[Cue::Change, Cue::Resolved]) {
        around.extend(context.curated().corpus.nearest(&format!("{heading} {}", newer.entry.text()), 4));
    }
    only_overturned(context, &around, &newer.statement, &words(&heading))
        .filter(|_| !setting::is_hypothetical(newer.entry))
        .filter(|&(old, _)| !subjects::is_of_other_subject(context, newer.entry, context.curated().entries[old]))
}

/// A long entry says more than a newer line can replace. Its children don't count, since they stay.
fn is_one_fact(entry: EntryRef) -> bool {
    let (own, _) = own_and_children(entry.text());
    !matches!(entry.kind, EntryKind::Code | EntryKind::Table) && own.len() < 600 && own.lines().count() <= 2
}

fn can_be_outdated(entry: EntryRef) -> bool {
    let is_record = matches!(entry.role(), Role::Archive | Role::Episodic) || entry.file.name().starts_with('_');
    is_one_fact(entry) && !is_record && !entry.is_machine_written() && entry.task().is_none()
}

/// The words of the project or subsection that an entry speaks of without naming it.
fn owner_words(entry: EntryRef) -> Vec<String> {
    let owner = owner(entry).map(|owner| if owner == entry.path() { title_of(entry.file) } else { owner.into() });
    owner.map(|owner| words(&draft::subject_of(&owner))).unwrap_or_default()
}

/// Where several entries could be meant, they are a series, and none is outdated.
fn only_overturned(
    context: &Context,
    around: &[Match],
    newer: &Statement,
    heading: &[String],
) -> Option<(usize, Difference)> {
    let curated = context.curated();
    let close = around.iter().map(|found| found.index).filter(|&index| can_be_outdated(curated.entries[index]));
    let mut overturned = close.filter_map(|index| {
        let (entry, owner) = (curated.entries[index], owner_words(curated.entries[index]));
        let (own, children) = own_and_children(entry.text());
        let of_parent = (!children.is_empty()).then(|| Statement::of(own));
        let old = of_parent.as_ref().unwrap_or_else(|| curated.statement(index));
        let is_named = owner.iter().any(|word| newer.subject.contains(word) || heading.contains(word));
        // "Port: 8443" means something only under its heading.
        if !owner.is_empty() && !is_named && old.length() <= 3.0 {
            return None;
        }
        let mut around = heading.to_vec();
        around.extend(owner.into_iter().filter(|_| is_named));
        let difference = old.overturned_by(newer, &around)?;
        (!setting::is_hypothetical(entry)).then_some((index, difference))
    });
    let first = overturned.next()?;
    overturned.all(|(other, _)| curated.statement(other).is_said_by(curated.statement(first.0))).then_some(first)
}

fn within_curated(context: &Context, index: usize) -> Option<Found> {
    let curated = context.curated();
    let newer = Some(curated.entries[index]).filter(|entry| can_be_outdated(*entry))?;
    let is_rival = |found: &Match| {
        let other = curated.entries[found.index];
        found.similarity >= 0.15 && owner(other).zip(owner(newer)).is_none_or(|(a, b)| a == b)
    };
    let around: Vec<Match> = curated.neighbours(index).iter().copied().filter(is_rival).collect();
    around.first()?;
    let statement = curated.statement(index);
    let (old_index, difference) = only_overturned(context, &around, statement, &owner_words(newer))?;
    let (old, old_statement) = (curated.entries[old_index], curated.statement(old_index));
    let announces = |statement: &Statement| statement.cues.any(&[Cue::Change, Cue::Resolved]);
    // Lines that start with their dates are a diary: each was true on its day.
    let is_diary =
        [old, newer].iter().all(|entry| entry.own_date().is_some() && without_stamp(entry.text()) == entry.text());
    if setting::is_hypothetical(newer) || (!announces(statement) && (is_diary || owner(old) != owner(newer))) {
        return None;
    }
    let is_newer = match (old.date(), newer.date()) {
        (Some(then), Some(now)) if then != now => Some(then < now),
        _ if announces(statement) != announces(old_statement) => Some(announces(statement)),
        _ => None,
    };
    let is_list =
        old.path() == newer.path() && old.section == newer.section && statement.subject != old_statement.subject;
    // "Port: 8443" and "Port: 443" under two headings are about two things.
    if old.heading() != newer.heading() && old_statement.length() < 3.0 && syntax::leading_label(old.text()).is_some() {
        return None;
    }
    match is_newer {
        Some(true) => Some(update(context, old, newer, &difference)),
        // Nothing says which is right, so it is a finding without a card.
        None if old_index < index && !is_list => Some(conflict(old, newer, &difference).unfixed()),
        _ => None,
    }
}

fn conflict(old: EntryRef, newer: EntryRef, difference: &Difference) -> Finding {
    let side = |entry: EntryRef| match entry.date() {
        Some(day) if !entry.path().contains(&day.to_string()) => format!("{} ({day})", entry.place()),
        _ => entry.place().to_string(),
    };
    let (old_side, new_side) = (side(old), side(newer));
    // The values are left to the entries where one holds a secret, since a part of a secret can't be masked.
    let is_secret = [old, newer].iter().any(|entry| !crate::markdown::secrets::find(entry.text()).is_empty());
    let message = match difference {
        Difference::Value { old: was, new } if !is_secret => {
            format!("{new_side} says {new} where {old_side} says {was}")
        }
        Difference::Resolved => format!("{new_side} says that the problem in {old_side} is resolved"),
        _ => format!("{new_side} contradicts {old_side}"),
    };
    let about = format!("{}\n{}", old.text(), newer.text());
    Finding::new(Code::Conflict, old.path(), old.line, &about, &message, "Keep the one that is true.")
}

fn update(context: &Context, old: EntryRef, newer: EntryRef, difference: &Difference) -> Found {
    let finding = conflict(old, newer, difference);
    if old.role() == Role::Identity {
        return finding.unfixed();
    }
    let reason = format!("{}.", finding.message);
    let mut proposal = Proposal::about(Kind::Update, old, newer.text(), reason).ranked(rank::UPDATE);
    proposal.sources.push(Source::of(newer));
    let replacing = |text| Some(Draft::replacing(old.path(), old.anchor(), text));
    let revision = Revision::of(context, old, newer, difference);
    // Within a file, one entry is left, so that no duplicate comes of it.
    if old.path() != newer.path() {
        proposal.draft = replacing(revision.text);
    } else if revision.keeps_more {
        (proposal.draft, proposal.changes) = (replacing(revision.text), vec![Change::remove(newer)]);
    } else {
        let keep = Change::edit(newer.path(), Edit::Keep { anchor: newer.anchor() });
        proposal.changes = vec![Change::remove(old), keep];
    }
    finding.fixed_by(proposal)
}
