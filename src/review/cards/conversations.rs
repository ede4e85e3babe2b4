//! Conversations past their time in the short-term layer. In `archive/` they stay searchable.

use chrono::TimeDelta;

use crate::markdown::Conversation;
use crate::review::{Action, Change, Context, Kind, Proposal, Source};
use crate::workspace::Role;

pub fn old<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    let hours = context.ages.conversation_hours;
    context.files_in([Role::ShortTerm]).filter(|file| !file.is_archived_conversation()).filter_map(move |file| {
        // A broken file is a finding, and is left alone.
        let conversation = Conversation::parse(file.text()).ok()?;
        let end_of_day =
            || file.date?.succ_opt()?.and_hms_opt(0, 0, 0)?.and_local_timezone(*context.now.offset()).single();
        let time = conversation
            .last_active()
            .or_else(end_of_day)
            .filter(|time| context.now - *time > TimeDelta::hours(hours.into()))?;
        let to = context.listing.free_path(&file.path.replacen("short_term/", "short_term/archive/", 1), &[]);
        let reason = format!("This conversation of {} is more than {hours} hours old.", time.date_naive());
        let proposal = Proposal {
            sources: vec![Source::whole_file(&file.path)],
            ..Proposal::new(Kind::Archive, [file.path.as_str()], file.name(), reason)
        };
        Some(proposal.with_change(Change { path: file.path.clone(), action: Action::MoveTo(to) }))
    })
}
