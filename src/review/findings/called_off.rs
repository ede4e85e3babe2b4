//! A handed-off move was undone, and the agent removed the old copy all the same.

use foldhash::HashSet;

use crate::markdown::{Anchor, Edit, Scope, lines};
use crate::review::finding::Found;
use crate::review::proposal::rank;
use crate::review::{Change, Code, Context, Finding, Kind, Proposal, Source, State};

pub fn lost_entries(context: &Context) -> Vec<Found> {
    let is_called_off = |card: &&Proposal| context.upkeep.called_off.contains(&card.id);
    let cards: Vec<_> = context.ledger.proposals(State::Withdrawn).into_iter().filter(is_called_off).collect();
    if cards.is_empty() {
        return Vec::new();
    }
    let present = context.curated_files().flat_map(|file| lines::split(file.text()));
    let meant = [State::HandedOff, State::Applied].into_iter().flat_map(|state| context.ledger.proposals(state));
    let meant = meant.flat_map(taken_by).flat_map(|(_, anchor)| anchor.text.lines());
    let accounted_for: HashSet<&str> = present.chain(meant).map(str::trim).chain([""]).collect();
    let is_lost = |anchor: &Anchor| !anchor.text.lines().all(|line| accounted_for.contains(line.trim()));
    let restore = |card: &Proposal| {
        let lost: Vec<_> = taken_by(card).filter(|(_, anchor)| is_lost(anchor)).collect();
        let path = lost.first()?.0;
        let message = format!("the agent took \"{}\" out of {path} after its move was undone", card.title);
        let proposal = Proposal {
            sources: vec![Source::whole_file(path)],
            changes: lost.iter().map(|(path, anchor)| Change::edit(path, putting_back(anchor))).collect(),
            ..Proposal::new(Kind::Restore, [card.id.as_str(), path], &card.title, format!("Here {message}."))
        };
        let remedy = "Restore it, or dismiss this if it was meant.";
        Some(Finding::new(Code::Shrunk, path, 1, &card.id, message, remedy).fixed_by(proposal.ranked(rank::RESTORE)))
    };
    cards.into_iter().filter_map(restore).collect()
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
