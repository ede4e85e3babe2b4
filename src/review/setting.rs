//! What an entry means only by where it stands: under "Never:", under a person's name, or as a step among others.

use super::draft::{plain_title, subject_of, topics};
use super::statement::{weight, words};
use super::traits::lead_in;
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

/// Whether `text` would read as its opposite in this section. "Never ..." is at home under "Never do this".
pub(super) fn would_reverse(document: &Document, section: usize, text: &str) -> bool {
    let is_prohibition = starts_with_cue(text, &[Cue::Negation]);
    bearing_titles(document, section)
        .any(|title| reverses(title) && (!is_prohibition || Cues::of(title).has(Cue::Against)))
}

/// Whether its heading or lead-in says that an entry is not the case: it is ruled out, or only an idea.
pub(super) fn is_hypothetical(entry: EntryRef) -> bool {
    let is_idea =
        |title: &str| Cues::of(&cues::without(title, &[Cue::Today, Cue::Soon, Cue::Generic])).has(Cue::Tentative);
    !reversals(entry).is_empty() || titles_over(entry).iter().any(|title| is_idea(title))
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
    bearing_titles(document, section).chain(lead_in).any(reverses) || (file.role() == Role::Next && is_about_one_matter)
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
    const SUBJECT_WORDS: usize = 3;
    // "Server 2" names something, and "Part 2" doesn't.
    let named = |title: &str| {
        let subject = Some(subject_of(title)).filter(|subject| subject.contains(char::is_alphabetic));
        words(&cues::without(&subject.unwrap_or_default(), &[Cue::Category]))
    };
    let own_title = |entry: EntryRef, other: EntryRef| {
        let spoken_of: Vec<String> = words(other.text()).into_iter().take(SUBJECT_WORDS).collect();
        let over_other: Vec<String> = topics(other).flat_map(|title| named(&title)).collect();
        let is_own = |words: Vec<String>| {
            words.iter().any(|word| !over_other.contains(word)) && !words.iter().any(|word| spoken_of.contains(word))
        };
        topics(entry).find(|title| is_own(named(title)))
    };
    own_title(a, b).zip(own_title(b, a))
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
