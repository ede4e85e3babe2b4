//! Dated entries past their tier's age. Old is not stale: rules, open tasks and undated entries stay.

use crate::markdown::cues::{Cue, Cues};
use crate::markdown::dates;
use crate::review::context::LASTING;
use crate::review::proposal::rank;
use crate::review::traits::{has_open_task, is_fleeting, is_standing};
use crate::review::{Change, Context, Fold, Kind, Proposal, draft};
use crate::workspace::{EntryRef, Role};

/// The entry's age, if that is over `limit` days and it speaks of no later day.
pub(super) fn age_over(context: &Context, entry: EntryRef, limit: u16) -> Option<i64> {
    let written = entry.date()?;
    let spoken_of = dates::find(entry.text()).into_iter().filter_map(|mention| mention.reading.resolve(Some(written)));
    // A project's heading says when it came into the archive.
    let of_headings = entry.titles().filter(|_| entry.role() == Role::Archive).flat_map(dates::days);
    let latest = spoken_of.chain(of_headings).chain([written]).max()?;
    Some(context.days_since(latest)).filter(|age| *age > i64::from(limit))
}

pub fn entries<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.entries_in([Role::Now, Role::Active]).filter_map(|entry| {
        let limit = if entry.role() == Role::Now { context.ages.now_days } else { context.ages.active_days };
        let is_live = || is_standing(entry) || has_open_task(entry) || Cues::of(entry.text()).has(Cue::Recurring);
        let age = age_over(context, entry, limit).filter(|_| !is_live())?;
        let reason = format!("It is {age} days old, and {} keeps entries for {limit} days.", entry.file.name());
        Some(
            Proposal::moving(Kind::Archive, entry, draft::archived(context, entry), reason)
                .ranked(rank::MIGRATION - 1.0),
        )
    })
}

/// Offers each old archive entry once: to REFERENCE.md if it lasts, else, folded, to stay or go.
pub fn archived<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.entries_in([Role::Archive]).filter(|entry| !entry.is_machine_written()).filter_map(|entry| {
        let age = age_over(context, entry, context.ages.archive_days)?;
        let cues = Cues::of(entry.text());
        if !cues.any(&LASTING) || is_fleeting(entry.text(), cues) {
            let reason = format!("It has been in the archive for {age} days, and stays there if you dismiss this.");
            return Some(Proposal {
                folded: Some(Fold::Old),
                ..Proposal::about(Kind::Remove, entry, "", reason).with_change(Change::remove(entry))
            });
        }
        let to = context.listing.path_for(Role::Reference);
        let text = if entry.own_date().is_some() {
            draft::carried(context, entry, &to)
        } else {
            draft::with_origin(context, entry, &to, "kept")
        };
        let reason = format!("After {age} days in the archive, it still reads as a decision, lesson or rule.");
        Some(
            Proposal::moving(Kind::Move, entry, draft::placed(context, to, text), reason).ranked(rank::MIGRATION - 2.0),
        )
    })
}
