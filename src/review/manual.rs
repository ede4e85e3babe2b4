//! Proposals that a person or an agent asks for.

use super::proposal::rank;
use super::{Change, Context, Draft, Kind, Proposal, Source, cards, draft};
use crate::markdown::{Edit, lines, secrets};
use crate::workspace::EntryRef;

fn asked_for(proposal: Proposal, proposer: &str) -> Proposal {
    // Nobody gets to pass for a detector, whose cards `dream` may write unasked.
    let proposer =
        if proposer == super::proposal::DETECTOR { "an agent".into() } else { crate::markdown::excerpt(proposer, 40) };
    Proposal { proposer: proposer.clone(), reason: format!("Proposed by {proposer}."), ..proposal }
        .ranked(rank::ASKED_FOR)
}

fn in_section(draft: Draft, section: Option<&str>) -> Draft {
    Draft { section: section.map(str::to_owned).or(draft.section), ..draft }
}

pub fn add(context: &Context, text: &str, to: &str, section: Option<&str>, proposer: &str) -> Proposal {
    let draft = in_section(draft::placed(context, to.into(), context.as_entry(to, text)), section);
    let proposal = Proposal::new(Kind::Add, [to, section.unwrap_or_default(), text], text, "");
    asked_for(Proposal { nearest: cards::promote::nearest(context, text), draft: Some(draft), ..proposal }, proposer)
}

pub fn promote(context: &Context, entry: EntryRef, to: Option<&str>, text: Option<&str>, proposer: &str) -> Proposal {
    let to = to.map_or_else(|| context.listing.long_term_path(), str::to_owned);
    let worded =
        text.map_or_else(|| draft::promoted(context, entry, &to), |text| context.as_entry(&to, &secrets::redact(text)));
    let proposal = Proposal::about(Kind::Promote, entry, &format!("{to}\n{}", text.unwrap_or_default()), "");
    let (nearest, covers) = (cards::promote::nearest(context, entry.text()), vec![entry.fingerprint()]);
    asked_for(Proposal { draft: Some(draft::placed(context, to, worded)), nearest, covers, ..proposal }, proposer)
}

pub fn relocate(context: &Context, entry: EntryRef, to: &str, section: Option<&str>, proposer: &str) -> Proposal {
    let draft = in_section(draft::placed(context, to.into(), draft::carried(context, entry, to)), section);
    asked_for(Proposal::moving(Kind::Move, entry, draft, ""), proposer)
}

pub fn remove(entry: EntryRef, proposer: &str) -> Proposal {
    asked_for(Proposal::about(Kind::Remove, entry, "", "").with_change(Change::remove(entry)), proposer)
}

pub fn edit(entry: EntryRef, text: &str, proposer: &str) -> Proposal {
    let draft = Draft::replacing(entry.path(), entry.anchor(), lines::to_lf(text.trim_end()).into_owned());
    asked_for(Proposal { draft: Some(draft), ..Proposal::about(Kind::Edit, entry, "", "") }, proposer)
}

/// The change from one version of a whole file to another.
pub fn rewrite(kind: Kind, title: &str, path: &str, from: &str, to: &str, proposer: &str) -> Proposal {
    let change = Change::edit(path, Edit::Rewrite { from: from.into(), to: to.into() });
    let proposal =
        Proposal { sources: vec![Source::whole_file(path)], ..Proposal::new(kind, [path, from, to], title, "") };
    asked_for(proposal.with_change(change), proposer)
}

impl Proposal {
    /// The same proposal aimed at another place. `section` None lets the best fit decide.
    pub fn retargeted(&self, context: &Context, path: &str, section: Option<&str>, replaces: Option<EntryRef>) -> Self {
        let Some(old) = &self.draft else { return self.clone() };
        let is_other_form = context.setup.keeps_records(path) != context.setup.keeps_records(&old.path);
        let text = if is_other_form { context.as_entry(path, &old.text) } else { old.text.clone() };
        let draft = match replaces {
            Some(entry) => Draft::replacing(path, entry.anchor(), text),
            None => in_section(draft::placed(context, path.into(), text), section),
        };
        // An edit that goes elsewhere is a move: its old text must still leave.
        let leaves =
            old.replaces.clone().filter(|anchor| self.kind == Kind::Edit && draft.replaces.as_ref() != Some(anchor));
        let changes = self
            .changes
            .iter()
            .cloned()
            .chain(leaves.map(|anchor| Change::edit(&old.path, Edit::Remove { anchor })))
            .collect();
        Self {
            draft: Some(draft),
            changes,
            edited: true,
            nearest: replaces.map(Source::of).or(self.nearest.clone()),
            ..self.clone()
        }
    }

    pub fn reworded(&self, text: &str) -> Self {
        let draft = self.draft.clone().map(|draft| Draft { text: lines::to_lf(text.trim_end()).into_owned(), ..draft });
        Self { draft, edited: true, ..self.clone() }
    }
}
