//! Projects that call themselves active and that nothing has touched or mentioned.

use chrono::{DateTime, Utc};

use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::dates;
use crate::review::traits::{says_done, status, title_of};
use crate::review::{Context, Draft, Kind, Proposal};
use crate::workspace::{File, Role};

pub fn projects<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.files_in([Role::Projects]).filter(|file| !file.name().starts_with('_')).filter_map(|file| {
        let (entry, status) =
            status(file.entries()).filter(|(_, status)| !says_done(status) && !Cues::of(status).has(Cue::Paused))?;
        // A copy or a checkout renews every file's time, so the dates in the text count first.
        let modified = || file.stamp.modified.map(|time| DateTime::<Utc>::from(time).date_naive());
        let last_sign = dates::days(file.text()).max().or_else(modified)?;
        let days = context.days_since(last_sign);
        if days <= i64::from(context.ages.quiet_project_days) || is_in_recent_logs(context, file) {
            return None;
        }
        let block = entry.block();
        let at = block.rfind(status)?;
        let text =
            format!("{}paused (quiet since {last_sign}; was: {status}){}", &block[..at], &block[at + status.len()..]);
        let reason = format!("This project has been quiet for {days} days, and no recent log mentions it.");
        let proposal = Proposal::about(Kind::Edit, entry, &last_sign.to_string(), reason);
        Some(Proposal {
            title: format!("Pause {}", title_of(file)),
            draft: Some(Draft::replacing(&file.path, entry.anchor(), text)),
            ..proposal
        })
    })
}

fn is_in_recent_logs(context: &Context, project: &File) -> bool {
    let names = [&*title_of(project), crate::review::traits::stem(project.name())].map(cues::fold);
    let is_recent =
        |log: &&File| log.date.is_some_and(|day| context.days_since(day) <= i64::from(context.ages.quiet_project_days));
    context
        .logs_under_review()
        .into_iter()
        .filter(is_recent)
        .map(|log| cues::fold(log.text()))
        .any(|text| names.iter().any(|name| text.contains(name)))
}
