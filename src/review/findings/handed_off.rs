//! Entries that went missing through a hand-off.

use std::cell::LazyCell;

use foldhash::HashSet;

use super::shrunk;
use crate::markdown::{Anchor, Document, Edit, Form, Scope, excerpt, lines};
use crate::review::finding::Found;
use crate::review::proposal::rank;
use crate::review::{Change, Code, Context, Finding, Held, Kind, Proposal, Source, State, hand_off};
use crate::runtime::is_guarded;

pub fn lost_entries(context: &Context) -> Vec<Found> {
    let is_called_off = |card: &&Proposal| context.upkeep.called_off.contains(&card.id);
    let called_off: Vec<_> = context.ledger.proposals(State::Withdrawn).into_iter().filter(is_called_off).collect();
    let changed: Vec<&Held> = context.upkeep.held.iter().filter(|held| is_guarded(&held.path)).collect();
    if called_off.is_empty() && changed.is_empty() {
        return Vec::new();
    }
    let asked: Vec<&Proposal> =
        [State::HandedOff, State::Applied].into_iter().flat_map(|state| context.ledger.proposals(state)).collect();
    // Most changes to a guarded file have nothing to do with a hand-off.
    let accounted_for = LazyCell::new(|| {
        let present = context.curated_files().flat_map(|file| lines::split(file.text()));
        let meant = asked.iter().flat_map(|card| taken_by(card)).flat_map(|(_, anchor)| anchor.text.lines());
        present.chain(meant).map(str::trim).chain([""]).collect::<HashSet<&str>>()
    });
    let is_lost = |path: &str, text: &str| {
        !text.lines().all(|line| accounted_for.contains(line.trim())) && !shrunk::restores(context, path, text)
    };

    let mut found: Vec<Found> = called_off.into_iter().filter_map(|card| taken_after_undo(card, is_lost)).collect();
    for held in changed {
        found.extend(asked.iter().filter_map(|card| swept_along(context, card, held, is_lost)));
    }
    found
}

/// A move was undone, and the agent removed the old copy all the same.
fn taken_after_undo(card: &Proposal, is_lost: impl Fn(&str, &str) -> bool) -> Option<Found> {
    let lost: Vec<_> = taken_by(card).filter(|(path, anchor)| is_lost(path, &anchor.text)).collect();
    let path = lost.first()?.0;
    let message = format!("the agent took \"{}\" out of {path} after its move was undone", card.title);
    let changes = lost.iter().map(|(path, anchor)| Change::edit(path, putting_back(anchor))).collect();
    Some(restore(card, path, &card.title, message, changes))
}

/// The agent removed a long text from its first line to its last, and with it what had been added in between.
fn swept_along(context: &Context, card: &Proposal, held: &Held, is_lost: impl Fn(&str, &str) -> bool) -> Option<Found> {
    let now = context.file(&held.path)?.text();
    let mut long = taken_by(card).filter(|(path, _)| *path == held.path);
    let range = long.find_map(|(_, anchor)| {
        let (first, last) = hand_off::ends_of_long(&anchor.text).filter(|(_, last)| !now.contains(last))?;
        let start = held.text.find(first)?;
        Some(start..start + held.text[start..].find(last)?)
    })?;
    let old = Document::parse(held.text.clone(), Form::Markdown);
    let is_swept = |&at: &usize| range.contains(&old.entries[at].span.start) && is_lost(&held.path, &old.block(at));
    let lost: Vec<usize> = (0..old.entries.len()).filter(is_swept).collect();
    let title = excerpt(old.body(*lost.first()?), 60);
    let message =
        format!("\"{title}\" was added to {} after \"{}\" was proposed, and removed with it", held.path, card.title);
    let changes = lost.iter().map(|&at| Change::edit(&held.path, putting_back(&old.entry_anchor(at)))).collect();
    Some(restore(card, &held.path, &title, message, changes))
}

fn restore(cause: &Proposal, path: &str, title: &str, message: String, changes: Vec<Change>) -> Found {
    let proposal = Proposal {
        sources: vec![Source::whole_file(path)],
        changes,
        ..Proposal::new(Kind::Restore, [cause.id.as_str(), path], title, format!("Here {message}."))
    };
    let remedy = "Restore it, or dismiss this if it was meant.";
    Finding::new(Code::Shrunk, path, 1, &cause.id, message, remedy).fixed_by(proposal.ranked(rank::RESTORE))
}

/// The texts that a card takes out, each with its file.
fn taken_by(card: &Proposal) -> impl Iterator<Item = (&str, &Anchor)> {
    card.changes.iter().filter_map(|change| match change.as_edit()? {
        Edit::Remove { anchor } | Edit::Replace { anchor, .. } => Some((change.path.as_str(), anchor)),
        _ => None,
    })
}

fn putting_back(anchor: &Anchor) -> Edit {
    let section = Some(anchor.section_name()).filter(|name| anchor.scope != Scope::Section && !name.is_empty());
    Edit::Insert { section, text: anchor.text.clone() }
}
