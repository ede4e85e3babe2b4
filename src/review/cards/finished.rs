//! Finished tasks and projects go to the archive.

use crate::markdown::cues::{Cue, Cues};
use crate::markdown::{Edit, syntax};
use crate::review::context::cues_over;
use crate::review::proposal::rank;
use crate::review::traits::{
    ends_with_done, has_open_task, is_finished, is_standing, own_and_children, says_done, status,
};
use crate::review::{Change, Context, Draft, Kind, Proposal, Source, draft};
use crate::workspace::{File, Role};

pub fn tasks<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context
        .entries_in([Role::Now, Role::Active])
        // A project's status line goes with its project, or not at all.
        .filter(|entry| status([*entry].into_iter()).is_none())
        .filter(|entry| is_finished(*entry) && !cues_over(*entry).any(&[Cue::Workflow, Cue::Rule]))
        .filter(|entry| !Cues::of(own_and_children(entry.text()).1).has(Cue::Rule))
        .map(|entry| {
            Proposal::moving(Kind::Archive, entry, draft::archived(context, entry), "This task is finished.")
                .ranked(rank::MIGRATION)
        })
}

pub fn projects<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.files_in([Role::Active]).flat_map(move |file| {
        (1..file.document.sections.len())
            .filter(|&section| is_finished_project(file, section))
            .map(move |section| archive(context, file, section))
    })
}

fn is_finished_project(file: &File, section: usize) -> bool {
    let heading = &file.document.sections[section];
    let is_marked = ends_with_done(&heading.title) || (heading.level > 2 && heading.title.contains('✅'));
    let has_status = status(file.entries_in(section)).is_some_and(|(_, status)| says_done(status));
    let holds_on = file.entries_below(section).any(|entry| has_open_task(entry) || is_standing(entry));
    heading.level >= 2 && (is_marked || has_status) && !holds_on
}

fn archive(context: &Context, file: &File, section: usize) -> Proposal {
    let (document, heading) = (&file.document, &file.document.sections[section]);
    let anchor = document.section_anchor(section);
    let body = document.block_at(heading.heading.end..document.family_span(section).end.max(heading.heading.end));
    let deeper = |line: &str| {
        if heading.level == 2 && syntax::heading(line).is_some() { format!("#{line}\n") } else { format!("{line}\n") }
    };
    let body: String = body.lines().map(deeper).collect();
    let text = format!("### {} (archived {})\n{body}", heading.title, context.today()).trim_end().to_owned();
    let draft = Draft {
        path: context.listing.path_for(Role::Archive),
        section: Some("Past projects".into()),
        replaces: None,
        text,
    };
    let source = Source::anchored(file, anchor.clone(), document.lines_of(&document.family_span(section)));
    let proposal = Proposal::new(
        Kind::Archive,
        [file.path.as_str(), &anchor.text],
        &heading.title,
        "This project is finished, and has no open task.",
    );
    Proposal { sources: vec![source], draft: Some(draft), ..proposal }
        .with_change(Change::edit(&file.path, Edit::Remove { anchor }))
        .ranked(rank::MIGRATION)
}
