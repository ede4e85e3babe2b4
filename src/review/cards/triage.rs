//! Where each entry of NEXT.md should go.

use crate::markdown::cues::{Cue, Cues};
use crate::markdown::syntax::Task;
use crate::review::proposal::rank;
use crate::review::traits::{has_open_task, is_finished, says_done};
use crate::review::{Context, Kind, Proposal, draft};
use crate::workspace::{EntryRef, Role};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Destination {
    Now,
    Active,
    Reference,
    Memory,
    Log,
    Done,
}

impl Destination {
    fn path(self, context: &Context) -> String {
        let role = match self {
            Self::Now => Role::Now,
            Self::Active => Role::Active,
            Self::Reference => Role::Reference,
            Self::Memory => Role::Memory,
            Self::Done => Role::Archive,
            Self::Log => return context.listing.log_path(context.today()),
        };
        context.listing.path_for(role)
    }
}

pub fn suggestion(context: &Context, entry: EntryRef) -> (Destination, &'static str) {
    let cues = Cues::of(entry.text());
    let has_memory = context.listing.with_role(Role::Memory).next().is_some();
    match () {
        () if entry.task() == Some(Task::Open) || has_open_task(entry) => (Destination::Now, "It is an open task."),
        () if is_finished(entry) || says_done(entry.text()) => (Destination::Done, "It is finished."),
        () if cues.has(Cue::Preference) && has_memory => {
            (Destination::Memory, "It is a preference, which every session needs.")
        }
        () if cues.any(&[Cue::Decision, Cue::Lesson, Cue::Rule, Cue::Preference]) => {
            (Destination::Reference, "It is a decision, lesson or rule that lasts.")
        }
        () if cues.has(Cue::Project) => (Destination::Active, "It is the state of a project."),
        () if cues.has(Cue::Activity) && !cues.has(Cue::Open) => (Destination::Log, "It only tells what happened."),
        () => (Destination::Now, "It is work in hand."),
    }
}

/// Whatever the destination, it is one card: choosing another replaces the first.
pub fn triage(context: &Context, entry: EntryRef, destination: Destination, reason: &str) -> Proposal {
    let path = destination.path(context);
    let draft = match destination {
        Destination::Done => {
            let archived = draft::archived(context, entry);
            let text =
                if entry.task() == Some(Task::Open) { archived.text.replacen("[ ]", "[x]", 1) } else { archived.text };
            crate::review::Draft { text, ..archived }
        }
        _ => draft::placed(context, path.clone(), draft::carried(context, entry, &path)),
    };
    let id = Proposal::about(Kind::Triage, entry, "", "").id;
    Proposal { id, ..Proposal::moving(Kind::Triage, entry, draft, reason).ranked(rank::TRIAGE) }
}

pub fn notes<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.entries_in([Role::Next]).map(|entry| {
        let (destination, reason) = suggestion(context, entry);
        triage(context, entry, destination, reason)
    })
}
