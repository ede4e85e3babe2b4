//! What an entry means only by where it stands: under "Never:", under a person's name, or as a step among others.

use super::draft::{plain_title, subject_of, topics};
use super::statement::{weight, words};
use super::traits::lead_in;
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{EntryKind, syntax};
use crate::workspace::{EntryRef, File, Role};

/// Whether a title turns the entries under it into their opposite.
fn reverses(title: &str) -> bool {
    Cues::of(title).any(&[Cue::Negation, Cue::Against])
}

fn starts_with_cue(text: &str, wanted: &[Cue]) -> bool {
    let folded = cues::fold(text.trim_start_matches(|c: char| !c.is_alphanumeric()));
    cues::hits(&folded).iter().any(|(found, span)| span.start == 0 && found.any(wanted))
}

/// The headings and lead-in over an entry, outermost first.
pub(super) fn titles_over(entry: EntryRef) -> Vec<String> {
    let mut titles: Vec<String> = topics(entry).collect();
    titles.reverse();
    titles.extend(lead_in(entry).map(plain_title).filter(|title| !title.is_empty()));
    titles
}

/// The titles without which an entry would say the opposite. No copy of it may lose them.
pub(super) fn reversals(entry: EntryRef) -> Vec<String> {
    let mut titles = titles_over(entry);
    titles.retain(|title| reverses(title) && !starts_with_cue(entry.text(), &[Cue::Negation]));
    titles
}

/// The titles that a note takes along when it leaves NEXT.md. That file's main headings are only slots.
pub(super) fn of_note(entry: EntryRef) -> Vec<String> {
    let is_subsection = entry.file.document.sections[entry.section].level > 2;
    let nearest = topics(entry).take(is_subsection.into()).chain(lead_in(entry).map(plain_title));
    let mut kept: Vec<String> = nearest.filter(|title| !words(&subject_of(title)).is_empty()).collect();
    kept.extend(reversals(entry));
    titles_over(entry).into_iter().filter(|title| kept.contains(title)).collect()
}

/// Whether an entry added at the end of `file` would take on a meaning from the text above it.
pub fn would_colour_new_entry(file: &File) -> bool {
    let (document, section) = (&file.document, file.document.sections.len() - 1);
    let last = file.entries_in(section).next_back();
    let lead_in = last.and_then(|last| if last.is_lead_in() { Some(last.text()) } else { lead_in(last) });
    let is_about_one_matter = lead_in.is_some() || document.sections[section].level > 2;
    document.titles(section).chain(lead_in).any(reverses) || (file.role() == Role::Next && is_about_one_matter)
}

pub(super) fn is_numbered(entry: EntryRef) -> bool {
    syntax::bullet(&entry.file.text()[entry.span.clone()]).is_some_and(|(marker, _)| marker.ends_with(['.', ')']))
}

/// Some people number any list, so a step also has to read like one.
pub(super) fn is_step(entry: EntryRef) -> bool {
    is_numbered(entry)
        && (entry.role() == Role::Procedural
            || (starts_with_cue(entry.text(), &[Cue::Imperative]) && !starts_with_cue(entry.text(), &[Cue::Rule]))
            || Cues::of(entry.heading()).has(Cue::Procedural))
}

/// Whether like words say two things: "Is allergic to nuts" under two names, or one line under "Do" and "Don't".
pub(super) fn tells_apart(a: EntryRef, b: EntryRef) -> bool {
    let subject = |entry: EntryRef| topics(entry).next().map(|title| words(&subject_of(&title))).unwrap_or_default();
    let (of_a, of_b) = (subject(a), subject(b));
    let has_own_word = |own: &[String], other: &[String]| own.iter().any(|word| !other.contains(word));
    let are_two_subjects = has_own_word(&of_a, &of_b) && has_own_word(&of_b, &of_a);
    let is_named = || words(a.text()).iter().any(|word| of_a.contains(word) || of_b.contains(word));
    let is_forbidden = |entry: EntryRef| !reversals(entry).is_empty();
    is_forbidden(a) != is_forbidden(b)
        || (are_two_subjects && !is_named() && (leans_on_heading(a) || leans_on_heading(b)))
}

/// It is no sentence with a subject of its own.
fn leans_on_heading(entry: EntryRef) -> bool {
    const VERBS: [Cue; 6] = [Cue::State, Cue::Plural, Cue::Preference, Cue::Filler, Cue::Decision, Cue::Lesson];
    // So long a text has mostly said what it is about.
    const LONG: f32 = 7.0;
    let text = syntax::without_checkbox(entry.text());
    let lacks_subject = starts_with_cue(text, &[Cue::State, Cue::Preference, Cue::Pronoun]);
    let is_sentence = || Cues::of(text).any(&VERBS) || Cues::of(text).has(Cue::Rule) || weight(&words(text)) >= LONG;
    entry.kind == EntryKind::Table || lacks_subject || !is_sentence()
}
