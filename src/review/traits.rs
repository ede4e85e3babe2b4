//! Questions about one entry that several detectors ask.

use std::borrow::Cow;

use super::context::cues_over;
use super::draft::plain_title;
use super::signals::is_past_verb;
use super::statement::{weight, without_stamp, words};
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::syntax::{self, Task};
use crate::markdown::{EntryKind, Origin, dates, lines};
use crate::workspace::{EntryRef, File};

/// It says something itself: it is neither a lead-in nor a template's "(none)".
pub fn is_substantial(entry: EntryRef) -> bool {
    let text = syntax::without_checkbox(entry.text());
    !entry.is_lead_in()
        && text.contains(|c: char| c.is_alphanumeric() || c > '\u{2600}')
        && !(text.len() < 24 && cues::is_only(text, Cue::Nothing))
}

/// Whether `text` starts with a word of `cue` as its label: "Rule: ...".
pub(super) fn has_label(text: &str, cue: Cue) -> bool {
    syntax::leading_label(text).is_some_and(|(label, _)| cues::is_only(label, cue))
}

pub(super) fn is_task(block: &str) -> bool {
    syntax::checkbox(syntax::without_bullet(block)).is_some()
}

/// A rule that holds until someone withdraws it, by its own words or by its heading.
pub(super) fn is_standing(entry: EntryRef) -> bool {
    entry.origin == Origin::Written
        && (Cues::of(entry.text()).has(Cue::Rule) || cues_over(entry).any(&[Cue::Rule, Cue::Workflow]))
}

pub(super) fn has_open_task(entry: EntryRef) -> bool {
    lines::split(entry.text()).map(syntax::without_bullet).any(|line| {
        let stamp = dates::find(line).into_iter().next().map(|date| date.span);
        let stamp = stamp
            .filter(|span| syntax::checkbox(line).is_none() && !line[..span.start].contains(char::is_alphanumeric));
        let line =
            stamp.map_or(line, |span| line[span.end..].trim_start_matches([':', '：', ' ', '*', ']', ')', '-', '—']));
        let opening = cues::fold(&line[..line.floor_char_boundary(32)]);
        let says_to_do = |(found, span): &(Cues, std::ops::Range<usize>)| {
            found.has(Cue::Tasks) && found.has(Cue::Open) && !opening[..span.start].contains(char::is_alphanumeric)
        };
        match syntax::checkbox(line) {
            Some((task, _)) => task == Task::Open,
            None => cues::hits(&opening).iter().any(says_to_do),
        }
    })
}

/// A check mark alone is not enough: agents also use it for "verified" and "allowed".
pub(super) fn is_finished(entry: EntryRef) -> bool {
    let line = entry.text().lines().next().unwrap_or_default().trim_end();
    let is_struck =
        line.strip_prefix("~~").and_then(|rest| rest.rsplit_once("~~")).is_some_and(|(_, note)| confirms_end(note));
    let is_labelled = has_label(line, Cue::Done) && !tells_of_part(line);
    let mut headings = entry.titles().take(1).chain(lead_in(entry));
    let is_listed_as_done = headings.any(|title| cues::is_only(&plain_title(title), Cue::Done));
    let is_ticked_task = cues_over(entry).has(Cue::Tasks) && !Cues::of(line).any(&[Cue::Allowed, Cue::Open]);
    let is_ticked = line.contains('✅') && (says_done(line) || is_ticked_task);
    let is_marked = is_struck || is_labelled || is_listed_as_done || is_ticked || ends_with_done(line);
    (entry.task() == Some(Task::Done) || is_marked) && !has_open_task(entry)
}

/// Whether the note after struck text leaves it finished. "~~Monday~~ moved to Friday" is a correction.
fn confirms_end(note: &str) -> bool {
    let cues = Cues::of(note);
    let tells_outcome = cues.any(&[Cue::Done, Cue::Resolved, Cue::Activity, Cue::Past])
        || note.split(|c: char| !c.is_alphabetic()).any(is_past_verb);
    let goes_on = cues.any(&[Cue::Open, Cue::Change, Cue::Negation, Cue::Problem, Cue::Soon]);
    !without_stamp(note).contains(char::is_alphanumeric) || (tells_outcome && !goes_on)
}

/// It matters for a day or two, whatever else it sounds like. `cues` are those of `text`.
pub(super) fn is_fleeting(text: &str, cues: Cues) -> bool {
    // A longer text has more to say than its one mention of tomorrow.
    const LONGEST: f32 = 12.0;
    let is_one_meal = cues.has(Cue::Meal)
        && cues.any(&[Cue::Decision, Cue::Lesson])
        && !cues.any(&[Cue::Preference, Cue::Rule, Cue::Negation, Cue::Constraint, Cue::Fact]);
    let is_for_today = || cues.has(Cue::Today) && !cues.any(&[Cue::Cause, Cue::Fact]) && !is_settled_today(text);
    !cues.any(&[Cue::Permanent, Cue::Recurring])
        && (cues.has(Cue::Soon) || is_one_meal || is_for_today())
        && weight(&words(text)) <= LONGEST
}

/// In "Decided today: ...", the day is that of the decision and not of its matter.
fn is_settled_today(text: &str) -> bool {
    let folded = cues::fold(text);
    cues::hits(&folded).iter().filter(|(found, _)| found.any(&[Cue::Decision, Cue::Lesson])).any(|(_, word)| {
        cues::spans(&folded, Cue::Today).iter().any(|day| {
            let between = folded.get(word.end.min(day.end)..word.start.max(day.start)).unwrap_or_default();
            between.chars().count() <= 6 && !between.contains(':')
        })
    })
}

/// "Finish the audit" is not finished: the word has to stand apart, as in "Audit (done)".
pub(super) fn ends_with_done(line: &str) -> bool {
    let line = line.replace(" - ", "—");
    let last_aside = line.split(['(', '[', '—', '–', ':', '：', '（', '✅', '→']).skip(1).last();
    last_aside.is_some_and(|aside| cues::is_only(plain_title(aside).trim_end_matches([')', ' ']), Cue::Done))
}

/// The lead-in that an entry stands under. One that brings in quotations or code reaches no further than those.
pub(super) fn lead_in(entry: EntryRef<'_>) -> Option<&str> {
    const MOST_QUOTATIONS: usize = 50;
    let first = entry.lead_in? + 1;
    let is_quotation = |index: usize| {
        let entry = entry.file.entry(index);
        entry.kind == EntryKind::Code || entry.text().starts_with('>')
    };
    let reaches = !is_quotation(first) || (first..=entry.index).rev().take(MOST_QUOTATIONS).all(is_quotation);
    entry.lead_in_text().filter(|_| reaches)
}

/// An entry's text in two: what it says itself, and its children, from the line end before them.
pub(super) fn own_and_children(text: &str) -> (&str, &str) {
    let starts_child =
        |line: &str| lines::is_blank(line) || syntax::bullet(line).is_some() || syntax::fence(line).is_some();
    let end = lines::with_offsets(text).skip(1).find(|(_, line)| starts_child(line)).map_or(text.len(), |(at, _)| at);
    text.split_at(text[..end].trim_end().len())
}

pub(super) fn says_done(text: &str) -> bool {
    let cues = Cues::of(text);
    cues.has(Cue::Done) && !cues.any(&[Cue::Open, Cue::Negation, Cue::Future]) && !tells_of_part(text)
}

/// "80%", "3 of 7", "3/10", or one step among others.
fn tells_of_part(text: &str) -> bool {
    let is_fraction = |(at, joint): (usize, &str)| {
        let part = text[..at].rsplit(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok()?;
        let whole = text[at + joint.len()..].split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?;
        (part < whole).then_some(())
    };
    let mut joints = ["/", " of ", " out of ", " von ", " из "].into_iter().flat_map(|joint| text.match_indices(joint));
    text.contains('%') || joints.any(|joint| is_fraction(joint).is_some()) || Cues::of(text).has(Cue::Stage)
}

/// The value of the first `Status:` line in these entries.
pub(super) fn status<'a>(entries: impl Iterator<Item = EntryRef<'a>>) -> Option<(EntryRef<'a>, &'a str)> {
    entries.into_iter().find_map(|entry| {
        let mut labelled = entry.text().lines().filter_map(|line| syntax::leading_label(syntax::without_bullet(line)));
        let of_line = labelled.find(|(label, _)| cues::is_only(label, Cue::Status)).map(|(_, value)| value.trim());
        let of_section = || entry.text().lines().next().filter(|_| cues::is_only(entry.heading(), Cue::Status));
        Some((entry, of_line.or_else(of_section)?))
    })
}

/// A file's first heading, or else its name.
pub(super) fn title_of(file: &File) -> Cow<'_, str> {
    let heading =
        file.document.sections.get(1).filter(|section| section.level == 1).map(|section| section.title.as_str());
    file.document.front_matter("name").unwrap_or_else(|| heading.unwrap_or(stem(file.name())).into())
}

pub(super) fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
