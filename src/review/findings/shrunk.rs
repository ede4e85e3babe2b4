//! Text that has gone without anyone asking: an overwritten log, a file that lost much, a change of ours undone.

use foldhash::HashSet;

use super::registry;
use crate::markdown::{Document, Edit, Form, Origin, diff, lines, plural, splice};
use crate::review::finding::Found;
use crate::review::proposal::rank;
use crate::review::{Change, Code, Context, Finding, Held, Kind, Proposal, Source, State, hand_off};
use crate::runtime::is_guarded;
use crate::workspace::Role;

const TOO_MUCH: f64 = 0.3;

pub fn files<'a>(context: &'a Context) -> impl Iterator<Item = Found> + 'a {
    context.upkeep.held.iter().filter_map(|held| shrunk(context, held))
}

/// Whether the card that restores a whole file brings `text` back too.
pub fn restores(context: &Context, path: &str, text: &str) -> bool {
    let mut copies = context.upkeep.held.iter().filter(|held| held.path == path && held.text.contains(text));
    copies.any(|held| shrunk(context, held).is_some())
}

fn shrunk(context: &Context, held: &Held) -> Option<Found> {
    let listed = context.layouts.classify(&held.path)?;
    let now = context.file(&held.path).map_or("", |file| file.text());
    let form = if context.setup.keeps_records(&held.path) { Form::Records } else { Form::Markdown };
    let old = without_handed_off(context, &held.path, Document::parse(held.text.clone(), form));
    // What was moved to another file isn't lost, and a runtime may drop what it wrote itself.
    let elsewhere =
        context.files.iter().filter(|file| file.path == held.path || !file.is_raw_record() || listed.is_log());
    let present: HashSet<&str> = elsewhere.flat_map(|file| lines::split(file.text())).map(str::trim).collect();
    let is_gone = |at: &usize| {
        let block = old.block(*at);
        old.entries[*at].origin == Origin::Written
            && !block.lines().all(|line| present.contains(line.trim()))
            && !now.contains(old.body(*at))
    };
    let gone: Vec<usize> = (0..old.entries.len()).filter(is_gone).collect();
    let lost: usize = gone.iter().map(|&at| old.entries[at].span.len()).sum();
    let share = lost as f64 / old.text.len().max(1) as f64;
    let is_smaller = now.len() as f64 <= old.text.len() as f64 * (1.0 - TOO_MUCH);
    // A log only grows, so there any loss beyond a corrected line counts.
    let is_loss = if listed.is_log() {
        share >= TOO_MUCH || gone.len() > diff::gained(&old.text, now).len()
    } else {
        is_smaller && share >= TOO_MUCH / 2.0
    };
    if !is_loss {
        return None;
    }
    let entries = plural(gone.len(), "entry");
    let (message, effect) = match context.listing.get(&held.path) {
        Some(_) => (
            format!("{} has lost {entries} ({:.0}% of its text)", listed.name(), share * 100.0),
            "This brings back what was lost, and keeps what is new.",
        ),
        None => (format!("{} is gone, with {entries}", listed.name()), "This brings the file back."),
    };
    let proposal = Proposal::new(
        Kind::Restore,
        [held.path.as_str(), &held.text],
        &format!("Restore {}", listed.name()),
        format!("{message}. {effect}"),
    );
    let to = with_lost_lines(&old.text, now, form);
    let restore = Proposal { sources: vec![Source::whole_file(&held.path)], ..proposal }
        .with_change(Change::edit(&held.path, Edit::Rewrite { from: now.into(), to }))
        .ranked(rank::RESTORE);
    let finding =
        Finding::new(Code::Shrunk, &held.path, 1, &held.text, message, "Restore it, or dismiss this if it was meant.");
    Some(finding.critical_if(listed.role() == Role::Memory).fixed_by(restore))
}

/// An earlier version of a file, after the changes that the agent was asked for and has made. Those are no loss.
fn without_handed_off(context: &Context, path: &str, old: Document) -> Document {
    let Some(now) = context.file(path).filter(|_| is_guarded(path)) else { return old };
    let cards = [State::HandedOff, State::Applied].into_iter().flat_map(|state| context.ledger.proposals(state));
    let changes = cards.flat_map(|card| &card.changes).filter(|change| change.path == path);
    let is_made = |edit: &&Edit| {
        edit.anchor().is_some_and(|anchor| old.resolve(anchor).is_some()) && hand_off::is_in_effect(edit, &now.document)
    };
    let made: Vec<&Edit> =
        changes.filter_map(Change::as_edit).filter(|edit| !matches!(edit, Edit::Keep { .. })).filter(is_made).collect();
    match splice(&old, &made) {
        Ok(text) if !made.is_empty() => Document::parse(text, old.form),
        _ => old,
    }
}

/// Every line of both versions, the old ones in their old places.
fn with_lost_lines(old: &str, now: &str, form: Form) -> String {
    if diff::gained(old, now).is_empty() {
        return old.to_owned();
    }
    if form == Form::Records {
        let records = Document::parse(now.into(), form);
        let new = (0..records.entries.len()).map(|at| records.body(at)).filter(|record| !old.contains(record));
        return new.fold(old.to_owned(), |text, record| format!("{text}\n§\n{record}"));
    }
    let (old_lines, new_lines) = (diff::contents(old), diff::contents(now));
    let mut united = Vec::new();
    for (tag, before, after) in diff::operations(&old_lines, &new_lines).iter().map(similar::DiffOp::as_tag_tuple) {
        if tag != similar::DiffTag::Equal {
            united.extend(old_lines[before].iter().filter(|line| lines::is_blank(line) || !new_lines.contains(line)));
        }
        united.extend(&new_lines[after]);
    }
    united.into_iter().flat_map(|line: &&str| [*line, lines::ending(old)]).collect()
}

pub fn overwritten<'a>(context: &'a Context) -> impl Iterator<Item = Found> + 'a {
    context.upkeep.overwritten.iter().filter_map(|lost| {
        let path = &lost.changes.first()?.path;
        // The card that restores the whole file brings this change back too.
        if restores(context, path, "") {
            return None;
        }
        // The registry's own cards list a file again, and in the index's present form.
        let only_lists = |change: &Change| {
            let Some(Edit::Rewrite { from, to }) = change.as_edit() else { return false };
            diff::gained(to, from).is_empty() && diff::gained(from, to).iter().all(|line| line.contains(".md)"))
        };
        if context.file(path).is_some_and(|file| registry::is_index(context, file))
            && lost.changes.iter().all(only_lists)
        {
            return None;
        }
        let message = format!("\"{}\" was written to {path}, and then overwritten", lost.title);
        let identity = [lost.write.as_str(), path, &lost.title];
        let proposal = Proposal::new(
            Kind::Restore,
            identity,
            &lost.title,
            format!("{message}, as happens when an agent saves an older copy."),
        );
        let finding =
            Finding::new(Code::Conflict, path, 1, &proposal.id, message, "Make the change again, or dismiss this.");
        let is_settled = context.ledger.state(&proposal.id).is_some_and(State::is_settled);
        (!is_settled)
            .then(|| finding.fixed_by(Proposal { changes: lost.changes.clone(), ..proposal }.ranked(rank::RESTORE)))
    })
}
