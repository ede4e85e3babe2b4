//! Entries whose deadline has passed.

use chrono::NaiveDate;

use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::dates::{self, Mention, Reading};
use crate::review::proposal::rank;
use crate::review::signals::is_past_verb;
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

/// Without a year or a day of writing, a date further back than this may well mean next year's.
const YEARLESS_DAYS: i64 = 120;

pub fn passed_deadline(entry: EntryRef, today: NaiveDate) -> Option<NaiveDate> {
    let text = entry.text();
    let cues = Cues::of(text);
    // An open matter is overdue, not over. A rule, a lesson or a yearly date only mentions its deadline.
    let lasts = cues.any(&[Cue::Recurring, Cue::Cause, Cue::Overdue])
        || (cues.has(Cue::Lesson) && cues.has(Cue::Past))
        || (cues.has(Cue::Rule) && cues.has(Cue::Negation));
    if !cues.has(Cue::Deadline)
        || lasts
        || has_open_task(entry)
        || entry.is_machine_written()
        || text.len() > 600
        || text.lines().count() > 4
    {
        return None;
    }
    let day_of = |mention: &Mention| match (mention.reading, entry.date()) {
        (Reading::Yearless { .. }, None) => {
            mention.reading.resolve(Some(today)).filter(|day| (today - *day).num_days() <= YEARLESS_DAYS)
        }
        (reading, written) => reading.resolve(written),
    };
    let mentions: Vec<Mention> = dates::find(text).into_iter().chain(dates::relative(text)).collect();
    let all_passed = mentions.iter().all(|mention| day_of(mention).is_some_and(|day| day < today));
    mentions.iter().filter(|mention| is_deadline(text, mention)).filter_map(day_of).max().filter(|_| all_passed)
}

fn is_deadline(text: &str, mention: &Mention) -> bool {
    let before = cues::fold(&text[..mention.span.start]);
    let after = cues::fold(text[mention.span.end..].trim_start());
    // Chinese and Japanese put the word after the date.
    let word_follows = after.starts_with(cues::is_unspaced)
        && (after.starts_with('前') || cues::spans(&after, Cue::Deadline).iter().any(|span| span.start <= 3));
    let leads_up = |end: usize| {
        let between = cues::without(&before[end..], &[Cue::Bridge, Cue::Weekday]);
        !between.contains(|c: char| c.is_alphanumeric() || matches!(c, '(' | '.'))
    };
    let word_leads =
        cues::spans(&before, Cue::Deadline).iter().any(|span| leads_up(cues::end_of_word(&before, span.end)));
    let clause =
        before.rsplit(['(', ';', '。']).next().and_then(|clause| clause.rsplit(". ").next()).unwrap_or_default();
    // "Was fixed by 3 April" and "Until 3 April we used cron" tell of the past.
    let starts_in_past = clause.split_whitespace().next().is_some_and(is_past_verb) && !Cues::of(clause).has(Cue::Due);
    let is_history = starts_in_past || Cues::of(clause).has(Cue::Past) || Cues::of(&after).has(Cue::Past);
    // In "Invoices before 1 April use the old rate", the date says which ones.
    let verb_follows =
        cues::hits(&after).iter().any(|(found, span)| span.start == 0 && found.any(&[Cue::State, Cue::Plural]));
    let has_subject = cues::without(clause, &[Cue::Deadline, Cue::Bridge]).contains(char::is_alphabetic);
    let only_narrows = verb_follows && has_subject && !after.starts_with(|c: char| !c.is_alphabetic());
    (word_follows || (word_leads && !only_narrows) || Cues::of(clause).has(Cue::Due)) && !is_history
}
