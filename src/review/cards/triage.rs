//! Where each entry of NEXT.md should go.

use super::aged::age_over;
use super::expire::passed_deadline;
use crate::markdown::cues::{Cue, Cues};
use crate::markdown::links;
use crate::markdown::syntax::Task;
use crate::review::context::{LASTING, cues_over};
use crate::review::proposal::rank;
use crate::review::traits::{has_label, has_open_task, is_finished, is_fleeting, says_done};
use crate::review::{Context, Draft, Kind, Proposal, draft, placement, setting};
use crate::workspace::{EntryRef, Fingerprint, Role};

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
    let is_for_today = is_fleeting(entry.text(), cues) || cues_over(entry).any(&[Cue::Today, Cue::Soon]);
    let is_lasting = cues.any(&LASTING) && !is_for_today;
    // "Don't push yet" is about the work in hand.
    let is_standing_rule = cues.any(&[Cue::Permanent, Cue::Recurring]) || has_label(entry.text(), Cue::Rule);
    let has_memory = context.listing.with_role(Role::Memory).next().is_some();
    let is_stale = || {
        passed_deadline(entry, context.today()).is_some()
            || (!is_lasting && age_over(context, entry, context.ages.now_days).is_some())
    };
    match () {
        () if has_open_task(entry) => (Destination::Now, "It is an open task."),
        () if is_finished(entry) => (Destination::Done, "It is finished."),
        () if is_stale() => (Destination::Done, "Its day has passed."),
        () if setting::procedure(entry).is_some() => (Destination::Now, "It is a step, which stays with the others."),
        () if cues.any(&LASTING) && !is_lasting => (Destination::Now, "It matters only for a day or two."),
        () if cues.has(Cue::Preference) && has_memory => {
            (Destination::Memory, "It is a preference, which every session needs.")
        }
        () if cues.any(&[Cue::Decision, Cue::Lesson, Cue::Preference])
            || (cues.has(Cue::Rule) && is_standing_rule && !cues.has(Cue::Open)) =>
        {
            (Destination::Reference, "It is a decision, lesson or rule that lasts.")
        }
        () if cues.has(Cue::Rule) => (Destination::Now, "It holds for the work in hand."),
        // "Finish when the build is done" is not done.
        () if says_done(entry.text()) && !cues.any(&[Cue::Condition, Cue::Imperative]) => {
            (Destination::Done, "It is finished.")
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
            Draft { text, ..archived }
        }
        // Without a heading of its own, it would seem to belong to whatever the agent logged last.
        Destination::Log => Draft {
            section: Some(format!("From {}", entry.file.name())),
            text: draft::note(context, entry, &path),
            path: path.clone(),
            replaces: None,
        },
        _ => {
            let text = draft::note(context, entry, &path);
            // Steps stay together, so the first one chooses the section.
            let first_step = setting::procedure(entry).map(|steps| draft::note(context, steps[0], &path));
            let section = placement::best_section(context, &path, first_step.as_ref().unwrap_or(&text));
            Draft { section, text, path: path.clone(), replaces: None }
        }
    };
    let id = Proposal::about(Kind::Triage, entry, "", "").id;
    // What goes into the log has had its review.
    let in_log = (destination == Destination::Log).then(|| Fingerprint::of([links::file_name(&path), entry.text()]));
    let mut proposal =
        Proposal { id, covers: in_log.into_iter().collect(), ..Proposal::moving(Kind::Triage, entry, draft, reason) };
    let is_twin = |other: &EntryRef| other.text() == entry.text() && setting::needed_titles(entry).is_empty();
    let twin = context.file(&path).and_then(|file| file.entries().find(is_twin));
    if let Some(twin) = twin {
        proposal.draft = Some(Draft::replacing(&path, twin.anchor(), twin.block().into_owned()));
        proposal.reason = format!("{} has it already.", twin.place());
    }
    proposal.ranked(rank::TRIAGE)
}

pub fn notes<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.entries_in([Role::Next]).map(|entry| {
        let (destination, reason) = suggestion(context, entry);
        triage(context, entry, destination, reason)
    })
}
