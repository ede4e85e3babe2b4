//! A newer entry changes a value in a curated one, or resolves its problem.

use std::collections::BTreeMap;

use foldhash::HashSet;
use rayon::prelude::*;

use crate::markdown::cues::Cue;
use crate::markdown::{EntryKind, excerpt};
use crate::review::finding::Found;
use crate::review::keepers::Scored;
use crate::review::proposal::rank;
use crate::review::statement::{Difference, Statement};
use crate::review::{Change, Code, Context, Draft, Finding, Kind, Proposal, Source, draft};
use crate::search::{Match, terms};
use crate::workspace::{EntryRef, Fingerprint, Role};

pub fn changed_facts(context: &Context, scored: &[Scored], covered: &HashSet<Fingerprint>) -> Vec<Found> {
    let curated = context.curated();
    // Logs come oldest first, so the last word on each entry stands, even where that word confirms it.
    let mut by_logs = BTreeMap::new();
    for newer in scored.iter().filter(|scored| scored.entry.task().is_none() && is_one_fact(scored.entry)) {
        if newer.folded == Some(crate::review::Fold::Known) {
            newer.like_curated.first().and_then(|confirmed| by_logs.remove(&confirmed.index));
        } else if newer.folded.is_none() {
            let setting = terms(&draft::topics(newer.entry).next().unwrap_or_default());
            let around = if setting.is_empty() || !newer.statement.cues.any(&[Cue::Change, Cue::Resolved]) {
                newer.like_curated.clone()
            } else {
                curated.corpus.nearest(&format!("{} {}", newer.entry.heading(), newer.entry.text()), 4)
            };
            let found = only_overturned(context, &around, &newer.statement, &setting);
            by_logs.extend(found.map(|(old, difference)| (old, (newer, difference))));
        }
    }
    let from_logs = by_logs.into_iter().filter(|(_, (newer, _))| !covered.contains(&newer.fingerprint)).filter_map(
        |(old, (newer, difference))| {
            let old = curated.entries[old];
            (old.date() <= newer.entry.date()).then(|| conflict(context, old, newer.entry, &difference, true))
        },
    );
    let among_curated: Vec<Found> =
        (0..curated.entries.len()).into_par_iter().filter_map(|index| within_curated(context, index)).collect();
    from_logs.chain(among_curated).collect()
}

/// A long entry says more than a newer line can replace.
fn is_one_fact(entry: EntryRef) -> bool {
    !matches!(entry.kind, EntryKind::Code | EntryKind::Table)
        && entry.text().lines().count() <= 2
        && entry.text().len() < 600
}

fn can_be_outdated(entry: EntryRef) -> bool {
    let is_record = matches!(entry.role(), Role::Archive | Role::Episodic) || entry.file.name().starts_with('_');
    is_one_fact(entry) && !is_record && !entry.is_machine_written() && entry.task().is_none()
}

/// Where several entries could be meant, they are a series, and none is outdated.
fn only_overturned(
    context: &Context,
    around: &[Match],
    newer: &Statement,
    setting: &[String],
) -> Option<(usize, Difference)> {
    let entries = &context.curated().entries;
    let close = around.iter().filter(|found| found.similarity >= 0.2 && can_be_outdated(entries[found.index]));
    let mut overturned = close.filter_map(|found| {
        Some((found.index, Statement::of(entries[found.index].text()).overturned_by(newer, setting)?))
    });
    let first = overturned.next()?;
    overturned.all(|(other, _)| entries[other].text() == entries[first.0].text()).then_some(first)
}

fn within_curated(context: &Context, index: usize) -> Option<Found> {
    let curated = context.curated();
    let newer = Some(curated.entries[index]).filter(|entry| can_be_outdated(*entry))?;
    let around: Vec<Match> =
        curated.corpus.neighbours(index, 4).into_iter().filter(|found| found.similarity >= 0.3).collect();
    around.first()?;
    let statement = Statement::of(newer.text());
    let (old_index, difference) = only_overturned(context, &around, &statement, &[])?;
    let old = curated.entries[old_index];
    let old_statement = Statement::of(old.text());
    let announces = |statement: &Statement| statement.cues.any(&[Cue::Change, Cue::Resolved]);
    let is_newer = match (old.date(), newer.date()) {
        (Some(then), Some(now)) if then != now => Some(then < now),
        _ if announces(&statement) != announces(&old_statement) => Some(announces(&statement)),
        _ => None,
    };
    let stands_beside = old.path() == newer.path() && old.section == newer.section;
    let is_told_apart = super::merge::owner(old) != super::merge::owner(newer);
    match is_newer {
        _ if is_told_apart => None,
        Some(true) => Some(conflict(context, old, newer, &difference, true)),
        // Nothing says which is right, so it is a finding without a card. Side by side, they are a list.
        None if old_index < index && (!stands_beside || statement.subject == old_statement.subject) => {
            Some(conflict(context, old, newer, &difference, false))
        }
        _ => None,
    }
}

fn conflict(context: &Context, old: EntryRef, newer: EntryRef, difference: &Difference, is_ordered: bool) -> Found {
    let side = |entry: EntryRef| {
        entry.date().map_or_else(|| entry.place().to_string(), |day| format!("{} ({day})", entry.place()))
    };
    let message = match difference {
        Difference::Value { old: was, new } => format!("{} says {new} where {} says {was}", side(newer), side(old)),
        Difference::Resolved => format!("{} says that the problem in {} is resolved", side(newer), side(old)),
        Difference::Wording | Difference::Negated => {
            format!("{} contradicts {}: \"{}\"", side(newer), side(old), excerpt(newer.text(), 60))
        }
    };
    let about = format!("{}\n{}", old.text(), newer.text());
    let finding = Finding::new(Code::Conflict, old.path(), old.line, &about, &message, "Keep the one that is true.");
    if !is_ordered || old.role() == Role::Identity {
        return finding.unfixed();
    }
    let mut proposal = Proposal::about(Kind::Update, old, newer.text(), format!("{message}.")).ranked(rank::UPDATE);
    proposal.sources.push(Source::of(newer));
    if newer.file.is_raw_record() {
        proposal.covers.push(newer.fingerprint());
        proposal.draft = Some(Draft::replacing(old.path(), old.anchor(), draft::promoted(context, newer, old.path())));
    } else if old.path() == newer.path() {
        let keep = crate::markdown::Edit::Keep { anchor: newer.anchor() };
        proposal.changes = vec![Change::remove(old), Change::edit(newer.path(), keep)];
    } else {
        proposal.draft = Some(Draft::replacing(old.path(), old.anchor(), draft::carried(context, newer, old.path())));
    }
    finding.fixed_by(proposal)
}
