//! What an entry means only by where it stands: under "Never:", under a person's name, or as a step among others.

use super::draft::{plain_title, subject_of, topics};
use super::statement::{weight, words};
use super::traits::{is_task, lead_in};
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{Document, EntryKind, syntax};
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
    titles.extend(
        lead_in(entry).into_iter().chain(list_opener(entry)).map(plain_title).filter(|title| !title.is_empty()),
    );
    titles
}

/// A bullet such as "Don't use these flags:", whose points follow as its siblings. They end at the first sentence.
fn list_opener(entry: EntryRef<'_>) -> Option<&str> {
    const MOST_POINTS: usize = 20;
    let above = (entry.file.document.sections[entry.section].entries.start..=entry.index).rev().take(MOST_POINTS);
    let items = above.map(|index| entry.file.entry(index)).take_while(|item| item.kind == EntryKind::Item);
    let opens = |item: &EntryRef| item.text().ends_with([':', '：']);
    let opener = items.clone().skip(1).find(opens).filter(|opener| reverses(opener.text()))?;
    let is_point = |item: EntryRef| !opens(&item) && leans_on_heading(item);
    items.take_while(|item| *item != opener).all(is_point).then(|| syntax::label_text(opener.text()))
}

/// The titles that bear on a section's entries. That of the whole file counts only right above them.
fn bearing_titles(document: &Document, section: usize) -> impl Iterator<Item = &str> {
    document.titles(section).take(document.sections[section].level.saturating_sub(1).max(1))
}

/// Whether `text` would read as its opposite in this section, as a fault, or as a mere idea.
/// "Never ..." is at home under "Never do this".
pub(super) fn would_misread(document: &Document, section: usize, text: &str) -> bool {
    let (cues, is_prohibition) = (Cues::of(text), starts_with_cue(text, &[Cue::Negation]));
    bearing_titles(document, section).any(|title| {
        let over = Cues::of(title);
        let is_over_faults = over.any(&[Cue::Problem, Cue::Failing]) && !over.any(&[Cue::Lesson, Cue::Cause]);
        (reverses(title) && (!is_prohibition || over.has(Cue::Against)))
            || (is_over_faults && !cues.any(&[Cue::Problem, Cue::Failing, Cue::Negation]))
            || (is_over_ideas(title) && !cues.has(Cue::Tentative) && !is_task(text))
    })
}

fn is_over_ideas(title: &str) -> bool {
    Cues::of(&cues::without(title, &[Cue::Today, Cue::Soon, Cue::Generic])).has(Cue::Tentative)
}

/// Whether its heading or lead-in says that an entry is not the case: it is ruled out, or only an idea.
pub(super) fn is_hypothetical(entry: EntryRef) -> bool {
    !reversals(entry).is_empty() || titles_over(entry).iter().any(|title| is_over_ideas(title))
}

/// The titles without which an entry would say the opposite. No copy of it may lose them.
pub(super) fn reversals(entry: EntryRef) -> Vec<String> {
    let mut titles = titles_over(entry);
    titles.retain(|title| reverses(title) && !starts_with_cue(entry.text(), &[Cue::Negation]));
    titles
}

/// The titles that an entry needs wherever it is quoted or moved word for word.
pub(super) fn needed_titles(entry: EntryRef) -> Vec<String> {
    let (mut titles, reversals) = (titles_over(entry), reversals(entry));
    let says_when = |title: &str| {
        let cues = Cues::of(&cues::without(title, &[Cue::Slot]));
        entry.role() == Role::Next && cues.any(&[Cue::Condition, Cue::Today, Cue::Soon, Cue::Paused])
    };
    titles.retain(|title| reversals.contains(title) || says_when(title) || !(is_slot(title) || reverses(title)));
    titles
}

/// "Partial work" and "Notes" say nothing of their entries. "Staging server" and "If the deploy fails" do.
pub(super) fn is_slot(title: &str) -> bool {
    words(&subject_of(&cues::without(title, &[Cue::Slot]))).is_empty()
}

/// Whether an entry speaks of something in one above it: "She is allergic to nuts". Which one, only a reader can tell.
pub(super) fn points_back(entry: EntryRef) -> bool {
    const REACH: usize = 10;
    let first = entry.lead_in.map_or(entry.file.document.sections[entry.section].entries.start, |lead_in| lead_in + 1);
    // Where the entries above name nobody either, all of them speak of their heading.
    let mut above = (first..entry.index).rev().take(REACH).map(|index| entry.file.entry(index));
    opens_with_pronoun(entry) && !above.all(opens_with_pronoun)
}

fn opens_with_pronoun(entry: EntryRef) -> bool {
    use Cue::*;
    let text = syntax::without_checkbox(entry.text());
    let opening = &text[..text.floor_char_boundary(48)];
    let is_acronym = || text.chars().take(2).filter(|c| c.is_uppercase()).count() == 2;
    // "This machine must" names its subject, and "This must" doesn't.
    let names_subject = || {
        let rest = opening.split_once(' ').map_or("", |(_, rest)| rest);
        starts_with_cue(opening, &[Pointer]) && !starts_with_cue(rest, &[State, Rule, Constraint, Consequence, Past])
    };
    starts_with_cue(opening, &[Pronoun])
        && !(starts_with_cue(opening, &[Impersonal]) || is_acronym() || names_subject())
}

/// "Option 2: ..." is what was weighed, even under "Decision".
pub(super) fn is_alternative(text: &str) -> bool {
    syntax::leading_label(text).is_some_and(|(label, _)| {
        let name = cues::without(label, &[Cue::Alternative]);
        starts_with_cue(label, &[Cue::Alternative]) && name.chars().filter(|c| c.is_alphanumeric()).count() == 1
    })
}

/// Whether an entry added at the end of `file` would take on a meaning from the text above it.
pub fn would_colour_new_entry(file: &File) -> bool {
    let (document, section) = (&file.document, file.document.sections.len() - 1);
    let last = file.entries_in(section).next_back();
    let lead_in = last.and_then(|last| if last.is_lead_in() { Some(last.text()) } else { lead_in(last) });
    let is_about_one_matter = lead_in.is_some()
        || document
            .titles(section)
            .take(document.sections[section].level.saturating_sub(1))
            .any(|title| !is_slot(&plain_title(title)));
    bearing_titles(document, section).chain(lead_in).any(reverses) || (file.role() == Role::Next && is_about_one_matter)
}

/// The marker of a numbered entry, such as `3.`.
pub(super) fn number(entry: EntryRef<'_>) -> Option<&str> {
    let (marker, _) = syntax::bullet(&entry.file.text()[entry.span.clone()])?;
    marker.ends_with(['.', ')']).then_some(marker)
}

pub(super) fn is_numbered(entry: EntryRef) -> bool {
    number(entry).is_some()
}

/// Some people number any list, so a step also has to read like one.
pub(super) fn is_step(entry: EntryRef) -> bool {
    is_numbered(entry)
        && (entry.role() == Role::Procedural
            || (starts_with_cue(entry.text(), &[Cue::Imperative]) && !starts_with_cue(entry.text(), &[Cue::Rule]))
            || Cues::of(entry.heading()).has(Cue::Procedural))
}

/// The procedure that `entry` is a step of: the numbered entries around it, if they read like one.
pub(super) fn procedure<'a>(entry: EntryRef<'a>) -> Option<Vec<EntryRef<'a>>> {
    const MOST_STEPS: usize = 50;
    if !is_numbered(entry) {
        return None;
    }
    let section = &entry.file.document.sections[entry.section].entries;
    let at = |index| entry.file.entry(index);
    let earlier =
        (section.start..entry.index).rev().take(MOST_STEPS).take_while(|&index| is_numbered(at(index))).count();
    let run = (entry.index - earlier..section.end).take(2 * MOST_STEPS).map(at);
    let steps: Vec<EntryRef> = run.take_while(|step| is_numbered(*step)).collect();
    let is_announced = lead_in(entry).is_some_and(|lead_in| Cues::of(lead_in).has(Cue::Procedural));
    let reads_so = is_announced || steps.iter().filter(|step| is_step(**step)).count() * 2 > steps.len();
    (steps.len() > 1 && reads_so).then_some(steps)
}

/// Whether a text starts with its verb, or with a pronoun.
pub(super) fn lacks_subject(text: &str) -> bool {
    starts_with_cue(syntax::without_checkbox(text), &[Cue::State, Cue::Preference, Cue::Pronoun])
}

/// It is no sentence with a subject of its own.
pub(super) fn leans_on_heading(entry: EntryRef) -> bool {
    const VERBS: [Cue; 6] = [Cue::State, Cue::Plural, Cue::Preference, Cue::Filler, Cue::Decision, Cue::Lesson];
    // So long a text has mostly said what it is about.
    const LONG: f32 = 7.0;
    let text = syntax::without_checkbox(entry.text());
    let is_sentence = || Cues::of(text).any(&VERBS) || Cues::of(text).has(Cue::Rule) || weight(&words(text)) >= LONG;
    entry.kind == EntryKind::Table || lacks_subject(text) || !is_sentence()
}
