//! Entries whose deadline has passed.

use chrono::NaiveDate;

use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::dates::{self, Mention};
use crate::markdown::syntax;
use crate::review::proposal::rank;
use crate::review::traits::has_open_task;
use crate::review::{Context, Kind, Proposal, draft};
use crate::workspace::{EntryRef, Role};

pub fn deadlines<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    let has_archive = context.setup.topic_folder().is_some();
    context.entries_in([Role::Memory, Role::Now, Role::Active]).filter(move |_| has_archive).filter_map(|entry| {
        let deadline = passed_deadline(entry, context.today())?;
        let reason = format!("Its deadline, {deadline}, has passed.");
        Some(Proposal::moving(Kind::Expire, entry, draft::archived(context, entry), reason).ranked(rank::UPKEEP))
    })
}

fn passed_deadline(entry: EntryRef, today: NaiveDate) -> Option<NaiveDate> {
    let text = entry.text();
    let cues = Cues::of(text);
    // An open task is overdue, not over. A rule, a lesson or a yearly date only mentions its deadline.
    let lasts =
        cues.any(&[Cue::Recurring, Cue::Lesson, Cue::Cause]) || (cues.has(Cue::Rule) && cues.has(Cue::Negation));
    if !cues.has(Cue::Deadline)
        || lasts
        || has_open_task(entry)
        || entry.is_machine_written()
        || text.lines().count() > 4
    {
        return None;
    }
    let written = entry.date();
    let mentions: Vec<Mention> = dates::find(text).into_iter().chain(dates::relative(text)).collect();
    let all_passed = mentions.iter().all(|mention| mention.reading.resolve(written).is_some_and(|day| day < today));
    let is_labelled = syntax::leading_label(text).is_some_and(|(label, _)| cues::is_only(label, Cue::Deadline));
    let deadlines = mentions.iter().filter(|mention| is_labelled || is_beside_deadline_word(text, mention));
    deadlines.filter_map(|mention| mention.reading.resolve(written)).max().filter(|_| all_passed)
}

fn is_beside_deadline_word(text: &str, mention: &Mention) -> bool {
    const JOINTS: [&str; 11] = ["on", "is", "the", "date", "of", "am", "zum", "ist", "日期", "是", "は"];
    let before = cues::fold(&text[..mention.span.start]);
    let is_joint = |word: &str| word.is_empty() || JOINTS.contains(&word) || cues::is_only(word, Cue::Weekday);
    let leads_up = |end: usize| {
        before[end..].split(|c: char| !c.is_alphanumeric()).all(is_joint) && !before[end..].contains(['(', '.'])
    };
    // "Was fixed by 3 April" tells of the past.
    let is_history = before.is_ascii()
        && before
            .split_whitespace()
            .any(|word| matches!(word, "was" | "were" | "had" | "lived" | "used" | "worked" | "ran"));
    // Chinese and Japanese put the word after the date.
    let after = cues::fold(text[mention.span.end..].trim_start());
    let follows = after.starts_with(cues::is_unspaced)
        && (after.starts_with('前') || cues::spans(&after, Cue::Deadline).iter().any(|span| span.start <= 3));
    follows || (cues::spans(&before, Cue::Deadline).iter().any(|span| leads_up(span.end)) && !is_history)
}
