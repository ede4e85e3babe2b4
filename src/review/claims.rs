//! Which text the approved cards take, so that two cards on one entry are never both approved by accident.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Action, Context, Kind, Proposal};
use crate::markdown::Edit;

struct Claim {
    span: Range<usize>,
    /// Several cards can rely on one entry staying.
    is_shared: bool,
    id: String,
    title: String,
}

#[derive(Default)]
pub struct Claims(BTreeMap<String, Vec<Claim>>);

impl Claims {
    pub fn add(&mut self, context: &Context, proposal: &Proposal) {
        for (path, claim) in claims(context, proposal) {
            self.0.entry(path).or_default().push(claim);
        }
    }

    /// The title of a card that already has some of this one's text.
    pub fn rival(&self, context: &Context, proposal: &Proposal) -> Option<&str> {
        if self.0.is_empty() {
            return None;
        }
        claims(context, proposal).into_iter().find_map(|(path, wanted)| {
            let overlaps = |held: &&Claim| held.span.start < wanted.span.end && wanted.span.start < held.span.end;
            let mut rivals = self.0.get(&path)?.iter().filter(overlaps);
            rivals
                .find(|held| held.id != wanted.id && !(held.is_shared && wanted.is_shared))
                .map(|held| held.title.as_str())
        })
    }
}

fn claims(context: &Context, proposal: &Proposal) -> Vec<(String, Claim)> {
    // A place that no text has: two moves of one file meet there, and edits of that file don't.
    const FILE_NAME: Range<usize> = usize::MAX - 1..usize::MAX;
    let claim = |span, is_shared| Claim { span, is_shared, id: proposal.id.clone(), title: proposal.title.clone() };
    let mut claims = Vec::new();
    // A promotion leaves its sources as they are, but a second one to the same file would double them.
    for source in proposal.sources.iter().filter(|_| proposal.kind == Kind::Promote) {
        let way = format!("{} to {}", source.place.path, proposal.target().unwrap_or_default());
        claims.push((way, claim(source.place.line..source.place.end_line + 1, false)));
    }
    for change in proposal.all_changes() {
        match &change.action {
            Action::MoveTo(to) => claims.extend([&change.path, to].map(|path| (path.clone(), claim(FILE_NAME, false)))),
            Action::Edit(edit) => {
                let span = edit.anchor().and_then(|anchor| context.file(&change.path)?.document.resolve(anchor));
                claims.extend(span.map(|span| (change.path.clone(), claim(span, matches!(edit, Edit::Keep { .. })))));
            }
            Action::Create(_) | Action::Reencode => {}
        }
    }
    claims
}
