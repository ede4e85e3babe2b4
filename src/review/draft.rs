//! Rewrites an entry so that it stands alone in another file.

use chrono::NaiveDate;

use super::context::cues_over;
use super::statement::{weight, words};
use super::traits::{has_label, lead_in, own_and_children, title_of};
use super::{Context, Draft, placement, setting};
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::dates::{self, Reading};
use crate::markdown::links::{self, LinkKind};
use crate::markdown::{EntryKind, Form, lines, secrets, syntax, without_controls};
use crate::workspace::{EntryRef, Role};

/// `Must save twice` becomes `- Shop admin, New members: Must save twice (2026-04-16)`. The date also leads
/// back to the log.
pub fn promoted(context: &Context, entry: EntryRef, to: &str) -> String {
    under_topic(context, entry, to, &topic(context, entry, to))
}

/// Like [`promoted`], for an entry whose own heading is beside the point.
pub fn without_topic(context: &Context, entry: EntryRef, to: &str) -> String {
    under_topic(context, entry, to, &setting::reversals(entry).join(", "))
}

/// The steps of a procedure as one entry, with their numbers.
pub fn promoted_steps(context: &Context, steps: &[EntryRef], to: &str) -> String {
    let Some(&first) = steps.first() else { return String::new() };
    let item = |&step: &EntryRef| {
        syntax::item(setting::number(step).unwrap_or("-"), &outdented(&standing_text(context, step, to)))
    };
    let (topic, list) = (cleaned(&topic(context, first, to)), steps.iter().map(item).collect::<Vec<_>>().join("\n"));
    let topic = if topic.is_empty() { "Steps" } else { &topic };
    context.as_entry(to, &format!("{topic}{}:\n{list}", stamp(first.date())))
}

fn under_topic(context: &Context, entry: EntryRef, to: &str, topic: &str) -> String {
    let (day, topic, text) = (entry.date(), cleaned(topic), standing_text(context, entry, to));
    let stamp = stamp(day.filter(|_| entry.own_date() != day));
    if matches!(entry.kind, EntryKind::Code | EntryKind::Table) {
        return context.as_entry(to, &format!("{}{stamp}:\n\n{text}", if topic.is_empty() { "Noted" } else { &topic }));
    }
    context.as_entry(to, &introduced(&topic, &with_suffix(&outdented(&text), &stamp)))
}

/// The day as it closes a draft.
pub(super) fn stamp(day: Option<NaiveDate>) -> String {
    day.map(|day| format!(" ({day})")).unwrap_or_default()
}

fn cleaned(text: &str) -> String {
    secrets::redact(&without_controls(text)).into_owned()
}

/// What an entry says, with links and dates that hold in the file at `to`.
fn standing_text(context: &Context, entry: EntryRef, to: &str) -> String {
    let text = syntax::without_checkbox(entry.text());
    let text =
        if entry.kind == EntryKind::Message { text.split_once(": ").map_or(text, |(_, said)| said) } else { text };
    let text = links::retarget(&cleaned(text), |link| {
        let target = links::join(entry.path(), &link.target).filter(|target| context.listing.get(target).is_some())?;
        (link.kind == LinkKind::Markdown).then(|| links::relative(to, &target))
    });
    // In a rule, "today" is whichever day it is read on. A rule starts with the clause that says "always" or "daily".
    let is_code = matches!(entry.kind, EntryKind::Code | EntryKind::Table);
    if is_code || has_label(&text, Cue::Rule) || cues_over(entry).any(&[Cue::Rule, Cue::Workflow]) {
        return text;
    }
    let clauses = text.split_inclusive([',', ';', '，', '；', '。']);
    let (once, rule) =
        text.split_at(clauses.take_while(|clause| !Cues::of(clause).has(Cue::Recurring)).map(str::len).sum());
    with_absolute_dates(once, entry.date()) + rule
}

fn introduced(topic: &str, text: &str) -> String {
    let joint = match () {
        () if topic.is_empty() => "",
        () if syntax::leading_label(text).is_some() => " — ",
        () => ": ",
    };
    format!("{topic}{joint}{text}")
}

/// The heading and lead-in over an entry, as far as they tell a reader of the file at `to` something new.
fn topic(context: &Context, entry: EntryRef, to: &str) -> String {
    let mut known = words(entry.text());
    let stands_alone = weight(&known) >= 5.0;
    let topical_file = context.file(to).filter(|file| !matches!(file.role(), Role::Memory | Role::Reference));
    known.extend(topical_file.into_iter().flat_map(|file| words(&title_of(file))));
    let is_slot = |title: &String| stands_alone && context.curated().daily_headings.contains(title);
    let has_subject = |title: &String| !words(&subject_of(title)).is_empty();
    let adds = |title: &String| words(&subject_of(title)).iter().any(|word| !known.contains(word));
    // A log's title is about its first lines, and says little of a later section.
    let depth = entry.file.document.sections[entry.section].level.saturating_sub(1).max(1);
    let heading = topics(entry)
        .take(if stands_alone { depth } else { usize::MAX })
        .find(has_subject)
        .filter(|title| !is_slot(title));
    let telling = heading.into_iter().chain(lead_in(entry).map(plain_title)).filter(adds);
    let kept: Vec<String> = telling.chain(setting::reversals(entry)).collect();
    setting::titles_over(entry).into_iter().filter(|title| kept.contains(title)).collect::<Vec<_>>().join(", ")
}

/// What a title is about: nothing for "Key decisions", and "marit" for "Feedback from Marit".
pub fn subject_of(title: &str) -> String {
    use Cue::*;
    cues::without(title, &[Generic, Decision, Lesson, Preference, Rule, Cause, Done, Tasks, Status, Routine, Open])
}

/// The titles over an entry that name a subject, nearest first. A log's own title is only its date.
pub fn topics(entry: EntryRef) -> impl Iterator<Item = String> {
    let sections = &entry.file.document.sections;
    let title = sections
        .get(1)
        .filter(|first| first.level == 1 && (entry.file.date.is_none() || !dates::find(&first.title).is_empty()));
    let is_file_title = move |candidate: &str| title.is_some_and(|title| std::ptr::eq(title.title.as_str(), candidate));
    entry.titles().filter(move |title| !is_file_title(title)).map(plain_title).filter(|title| !title.is_empty())
}

/// A title without its time of day, date and ornaments.
pub fn plain_title(title: &str) -> String {
    let mut title = syntax::without_checkbox(title).replace("**", "");
    for mention in dates::find(&title).into_iter().rev() {
        title.replace_range(mention.span, "");
    }
    let is_clock = |word: &str| {
        let word = word.trim_matches(|c: char| !c.is_alphanumeric()).trim_end_matches(['a', 'p', 'm', 'A', 'P', 'M']);
        word.contains(':') && word.chars().all(|c| c.is_ascii_digit() || ":-–".contains(c))
    };
    let mut after_clock = false;
    let words = title.split_whitespace().filter(|word| {
        let is_zone = after_clock
            && ["AM", "PM", "am", "pm", "UTC", "GMT", "Uhr"].contains(&word.trim_matches(['(', ')', '[', ']']));
        after_clock = is_clock(word) || is_zone;
        !after_clock && !matches!(*word, "()" | "[]")
    });
    let is_ornament = |c: char| !c.is_alphanumeric() && !"()[]（）「」《》“”`\"#+.?".contains(c);
    let joined = words.collect::<Vec<_>>().join(" ");
    let title = joined.trim_matches(is_ornament);
    // A date in brackets leaves them behind.
    let title = title.trim_end_matches("（）").trim_end();
    let in_brackets = title.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let title = in_brackets.filter(|inside| !inside.contains(']')).unwrap_or(title).to_owned();
    if title.contains(char::is_alphabetic) { title } else { String::new() }
}

fn with_absolute_dates(text: &str, written: Option<NaiveDate>) -> String {
    let yearless = dates::find(text).into_iter().filter(|mention| matches!(mention.reading, Reading::Yearless { .. }));
    let mut mentions: Vec<_> = yearless.chain(dates::relative(text)).collect();
    mentions.sort_by_key(|mention| mention.span.start);
    mentions.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    let (mut out, mut copied, mut in_code, mut in_quote) = (String::new(), 0, false, false);
    for mention in mentions {
        let before = &text[copied..mention.span.start];
        in_code ^= before.matches('`').count() % 2 == 1;
        in_quote ^= before.matches('"').count() % 2 == 1;
        let day = mention.reading.resolve(written).filter(|_| !in_code && !in_quote).map(|day| day.to_string());
        out.extend([before, day.as_deref().unwrap_or(&text[mention.span.clone()])]);
        copied = mention.span.end;
    }
    out + &text[copied..]
}

/// The text of an item with its later lines at the margin, ready to be indented anew.
pub(super) fn outdented(text: &str) -> String {
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '\t']).len();
    let margin = text.lines().skip(1).filter(|line| !lines::is_blank(line)).map(indent).min().unwrap_or(0);
    let lines = text
        .lines()
        .enumerate()
        .map(|(number, line)| if number == 0 { line } else { &line[margin.min(indent(line))..] });
    lines.collect::<Vec<_>>().join("\n")
}

/// `block` with `suffix` at the end of its own text, before any children.
fn with_suffix(block: &str, suffix: &str) -> String {
    let start =
        lines::with_offsets(block).find(|(_, line)| !line.starts_with("<!--")).map_or(block.len(), |(at, _)| at);
    let (own, children) = own_and_children(&block[start..]);
    format!("{}{own}{suffix}{children}", &block[..start])
}

/// An entry unchanged, as far as the form of the file at `to` allows.
pub fn carried(context: &Context, entry: EntryRef, to: &str) -> String {
    match (entry.file.document.form == Form::Records, context.setup.keeps_records(to)) {
        (true, false) | (false, true) => context.as_entry(to, entry.text()),
        _ => entry.block().into_owned(),
    }
}

/// `text`, which quotes `entry`, after the headings and lead-in that it needs to be understood.
pub fn in_setting(entry: EntryRef, text: &str) -> String {
    introduced(&needed_topic(entry), text)
}

fn needed_topic(entry: EntryRef) -> String {
    secrets::redact(&setting::needed_titles(entry).join(", ")).into_owned()
}

/// A note of NEXT.md unchanged, after the headings and lead-in that it needs to be understood.
pub fn note(context: &Context, entry: EntryRef, to: &str) -> String {
    let topic = needed_topic(entry);
    if topic.is_empty() {
        return carried(context, entry, to);
    }
    if matches!(entry.kind, EntryKind::Code | EntryKind::Table) {
        return context.as_entry(to, &format!("{topic}:\n\n{}", entry.block()));
    }
    let text = outdented(entry.text());
    let said = syntax::without_checkbox(&text);
    context.as_entry(to, &format!("{}{}", &text[..text.len() - said.len()], introduced(&topic, said)))
}

/// An entry word for word, followed by the heading that it stood under and the day.
pub fn with_origin(context: &Context, entry: EntryRef, to: &str, verb: &str) -> String {
    // "Done" says little without the project above it.
    let mut headings: Vec<String> = topics(entry).collect();
    headings.truncate(headings.iter().position(|title| !setting::is_slot(title)).unwrap_or(0) + 1);
    let origin: String =
        headings.into_iter().rev().chain(lead_in(entry).map(plain_title)).map(|title| title + ", ").collect();
    let written = entry.date().filter(|_| entry.own_date().is_none()).map(|day| format!("{day}, ")).unwrap_or_default();
    let note = format!("({origin}{written}{verb} {})", context.today());
    match entry.kind {
        EntryKind::Code | EntryKind::Table => context.as_entry(to, &format!("{note}\n\n{}", entry.block())),
        _ => with_suffix(&carried(context, entry, to), &format!(" {note}")),
    }
}

pub fn archived(context: &Context, entry: EntryRef) -> Draft {
    let path = context.listing.path_for(Role::Archive);
    Draft {
        section: placement::archive_section(context, &path),
        text: with_origin(context, entry, &path, "archived"),
        path,
        replaces: None,
    }
}

/// `text` under the section of `path` that it fits best.
pub fn placed(context: &Context, path: String, text: String) -> Draft {
    Draft { section: placement::best_section(context, &path, &text), path, text, replaces: None }
}
