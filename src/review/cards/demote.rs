//! Fragments that a runtime promoted by itself.

use crate::markdown::{Edit, Origin};
use crate::review::proposal::rank;
use crate::review::{Change, Context, Draft, Kind, Proposal};
use crate::workspace::Role;

pub fn fragments<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.entries_in([Role::Memory]).filter(|entry| entry.origin == Origin::Promoted).map(|entry| {
        let path = context.listing.path_for(Role::Archive);
        let draft = Draft { path, section: Some("Demoted".into()), replaces: None, text: entry.block().into_owned() };
        Proposal::moving(
            Kind::Demote,
            entry,
            draft,
            "The runtime copied this fragment here by itself, and it costs budget in every session.",
        )
        .with_change(Change::edit(entry.path(), Edit::Prune { section: entry.heading().into() }))
        .ranked(rank::UPKEEP - 1.0)
    })
}
