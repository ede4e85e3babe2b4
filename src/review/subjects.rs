//! Whether two like entries are about one thing, to judge by the headings over them.

use super::Context;
use super::draft::{plain_title, subject_of, topics};
use super::setting::{leans_on_heading, reversals};
use super::statement::words;
use super::traits::title_of;
use crate::markdown::cues::{self, Cue, Cues};
use crate::workspace::{EntryRef, Role};

/// Whether like words say two things: "Is allergic to nuts" under two names, or one line under "Do" and "Don't".
pub(super) fn tells_apart(a: EntryRef, b: EntryRef) -> bool {
    let subject = |entry: EntryRef| {
        topics(entry).map(|title| words(&subject_of(&title))).find(|words| !words.is_empty()).unwrap_or_default()
    };
    let (of_a, of_b) = (subject(a), subject(b));
    let has_own_word = |own: &[String], other: &[String]| own.iter().any(|word| !other.contains(word));
    let are_two_subjects = has_own_word(&of_a, &of_b) && has_own_word(&of_b, &of_a);
    let is_named = || words(a.text()).iter().any(|word| of_a.contains(word) || of_b.contains(word));
    let is_forbidden = |entry: EntryRef| !reversals(entry).is_empty();
    is_forbidden(a) != is_forbidden(b)
        || (are_two_subjects && !is_named() && (leans_on_heading(a) || leans_on_heading(b)))
}

/// The headings of two entries, if each names a subject that the other entry lacks: "Staging" and "Production", but
/// not "Servers" and "Tools". Even a whole sentence may then hold for each by itself.
pub(super) fn two_subjects(a: EntryRef, b: EntryRef) -> Option<(String, String)> {
    let past_and_present = |past: EntryRef, present: EntryRef| {
        let title = title_of_past(past).filter(|_| title_of_past(present).is_none() && past.role() != Role::Archive)?;
        Some((title, topics(present).next().unwrap_or_else(|| present.file.name().into())))
    };
    let own_sphere = |entry: EntryRef, other: EntryRef| {
        let over_other: Vec<String> = topics(other).flat_map(|title| spheres(&title)).collect();
        topics(entry).find(|title| spheres(title).iter().any(|sphere| !over_other.contains(sphere)))
    };
    (own_title(a, b).zip(own_title(b, a)))
        .or_else(|| own_sphere(a, b).zip(own_sphere(b, a)))
        .or_else(|| past_and_present(a, b).or_else(|| past_and_present(b, a)))
}

/// The heading over `entry` that names a subject which `other` lacks.
pub(super) fn own_title(entry: EntryRef, other: EntryRef) -> Option<String> {
    const SUBJECT_WORDS: usize = 3;
    let spoken_of: Vec<String> = words(other.text()).into_iter().take(SUBJECT_WORDS).collect();
    let over_other: Vec<String> = topics(other).flat_map(|title| named_in(&title)).collect();
    let is_own = |words: Vec<String>| {
        words.iter().any(|word| !over_other.contains(word)) && !words.iter().any(|word| spoken_of.contains(word))
    };
    topics(entry).find(|title| is_own(named_in(title)))
}

/// The words with which a title names something in particular. "Server 2" does, and "Part 2" and "Tools" don't.
pub(super) fn named_in(title: &str) -> Vec<String> {
    let subject = Some(subject_of(title)).filter(|subject| subject.contains(char::is_alphabetic));
    words(&cues::without(&subject.unwrap_or_default(), &[Cue::Category]))
}

fn spheres(title: &str) -> Vec<String> {
    let folded = cues::fold(title);
    cues::spans(&folded, Cue::Sphere).into_iter().map(|span| folded[span].to_owned()).collect()
}

/// The heading that says that an entry is history: "Old setup".
pub(super) fn title_of_past(entry: EntryRef) -> Option<String> {
    topics(entry).find(|title| Cues::of(title).has(Cue::History))
}

/// Whether the heading over a log entry is that of a section or project which `curated` is no part of.
pub(super) fn is_of_other_subject<'a>(context: &Context<'a>, logged: EntryRef, curated: EntryRef<'a>) -> bool {
    let Some((_, subject)) = two_subjects(curated, logged) else { return false };
    let subject = words(&subject);
    let projects = context.files_in([Role::Projects]).filter(|file| file.path != curated.path()).map(title_of);
    let sections = curated.file.document.sections.iter().map(|section| section.title.as_str().into());
    projects.chain(sections).any(|title| words(&plain_title(&title)) == subject)
}
