//! Sorts loose files by what they answer: what happened, what is true, or how it is done.

use crate::markdown::links;
use crate::review::genre::{self, Genre};
use crate::review::proposal::rank;
use crate::review::{Action, Change, Context, Kind, Proposal, Source};
use crate::workspace::{File, Listed, Role};

/// One card for each loose file in `memory/`.
pub fn organize(context: &Context, proposer: &str) -> Vec<Proposal> {
    // The agent still reads the last days' logs, and adds to today's, where they are.
    let may_move = |log: &Listed| {
        let is_in_use = log.date.is_some_and(|day| context.days_since(day) < 2) || context.loads_at_start(&log.path);
        !is_in_use && !context.setup.loads_logs_only_from_memory_folder()
    };
    let is_loose = |file: &&Listed| {
        links::folder(&file.path) == "memory/" && (file.role() == Role::Notes || file.is_log() && may_move(file))
    };
    let mut proposals: Vec<Proposal> = Vec::new();
    for listed in context.listing.files.iter().filter(is_loose) {
        let (role, reason) = match context.file(&listed.path).filter(|file| !file.is_log()) {
            Some(file) => classify(file),
            None => (Role::Episodic, "It is a dated log (confidence 99%).".into()),
        };
        proposals.push(Proposal { reason, ..categorize(context, listed, role, proposer) });
    }
    proposals
}

pub fn categorize(context: &Context, file: &Listed, role: Role, proposer: &str) -> Proposal {
    let folder = match role {
        Role::Episodic => "episodic",
        Role::Procedural => "procedural",
        _ => "semantic",
    };
    let to = context.listing.free_path(&format!("memory/{folder}/{}", file.name()), &[]);
    // One card a file: a correction replaces the suggestion.
    let proposal = Proposal::new(
        Kind::Categorize,
        [file.path.as_str()],
        &format!("{} → {folder}", file.name()),
        format!("Chosen by {proposer}."),
    );
    Proposal { sources: vec![Source::whole_file(&file.path)], proposer: proposer.into(), ..proposal }
        .with_change(Change { path: file.path.clone(), action: Action::MoveTo(to) })
        .ranked(rank::MIGRATION)
}

/// The likeliest kind, and a sentence that gives the reason and the confidence.
fn classify(file: &File) -> (Role, String) {
    let (genre, confidence) = genre::of(file);
    let (role, what) = match genre {
        Genre::Semantic => (Role::Semantic, "states what is true"),
        Genre::Procedural => (Role::Procedural, "tells how something is done"),
        Genre::Episodic => (Role::Episodic, "tells what happened"),
    };
    (role, format!("It {what} (confidence {:.0}%).", 100.0 * confidence.min(0.99)))
}
