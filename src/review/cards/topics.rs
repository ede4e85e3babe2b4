//! Where there are no logs, the review is of the topic files that the agent has added or changed.

use chrono::{DateTime, Utc};

use crate::review::proposal::rank;
use crate::review::traits::title_of;
use crate::review::{Context, Kind, Proposal, Source};
use crate::workspace::Role;

pub fn changed<'a>(context: &'a Context) -> impl Iterator<Item = Proposal> + 'a {
    context.files_in([Role::Topics]).filter(|file| !context.upkeep.last_written_by_us.contains(&file.path)).filter_map(
        |file| {
            let day = DateTime::<Utc>::from(file.stamp.modified?).date_naive();
            let first = file.entries().next().filter(|_| day >= context.review_since)?;
            let reason = format!("The agent wrote this topic on {day}. Approve it as it is, or edit it first.");
            let proposal = Proposal::new(Kind::Edit, [file.path.as_str(), file.text()], &title_of(file), reason);
            let (first_line, last_line) = (first.line, file.entries().next_back()?.end_line);
            let anchor = file.document.lines_anchor(first_line, last_line);
            let draft = crate::review::Draft::replacing(&file.path, anchor.clone(), anchor.text.clone());
            let sources = vec![Source::anchored(file, anchor, (first_line, last_line))];
            let is_settled = context.ledger.state(&proposal.id) == Some(crate::review::State::Applied);
            (!is_settled).then(|| Proposal { sources, draft: Some(draft), ..proposal }.ranked(rank::KEEPER))
        },
    )
}
