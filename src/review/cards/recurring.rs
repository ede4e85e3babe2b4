//! One card for a matter that comes up on several days and never reached memory.

use std::collections::BTreeSet;

use foldhash::HashSet;

use super::promote;
use crate::markdown::cues::Cue;
use crate::review::context::LASTING;
use crate::review::keepers::Scored;
use crate::review::proposal::rank;
use crate::review::{Context, Fold, Kind, Proposal};
use crate::workspace::Fingerprint;

const FEWEST_DAYS: usize = 3;

pub fn matters(context: &Context, scored: &[Scored], covered: &HashSet<Fingerprint>) -> Vec<Proposal> {
    let mut taken = vec![false; scored.len()];
    let mut proposals = Vec::new();
    for (index, first) in scored.iter().enumerate().filter(|(_, scored)| scored.echoes.len() + 1 >= FEWEST_DAYS) {
        let members: BTreeSet<usize> = first.echoes.iter().copied().chain([index]).collect();
        let group = || members.iter().map(|&at| &scored[at]);
        let is_free = |at: &usize| !taken[*at] && !covered.contains(&scored[*at].fingerprint);
        let is_plain =
            |scored: &Scored| matches!(scored.folded, None | Some(Fold::Repeat)) && scored.entry.task().is_none();
        let days: BTreeSet<_> = group().filter_map(|scored| scored.entry.file.date).collect();
        if days.len() < FEWEST_DAYS || !members.iter().all(is_free) || !group().all(is_plain) || !is_a_matter(group()) {
            continue;
        }
        members.iter().for_each(|&at| taken[at] = true);
        let Some(best) = group().max_by(|a, b| a.score.total_cmp(&b.score)) else { continue };
        let reason =
            format!("It came up on {} days and never reached {}.", days.len(), context.listing.long_term_path());
        let proposal = Proposal {
            covers: group().map(|scored| scored.fingerprint).collect(),
            candidates: group().map(promote::candidate).collect(),
            ..Proposal::new(
                Kind::Promote,
                ["recurring", first.entry.file.name(), first.entry.text()],
                best.entry.text(),
                reason,
            )
        };
        let rank = rank::KEEPER + 1.2 + best.score.max(0.0) / 2.0;
        proposals.push(promote::with_selection(context, proposal, &[best.entry], best.entry).ranked(rank));
    }
    proposals
}

/// "All jobs ran" repeats too. A matter sounds like trouble or a rule, or is put in new words each time.
fn is_a_matter<'a>(group: impl Iterator<Item = &'a Scored<'a>> + Clone) -> bool {
    let count = group.clone().count();
    let with = |cues: &[Cue]| group.clone().filter(|scored| scored.statement.cues.any(cues)).count();
    let wordings: HashSet<_> = group.clone().map(|scored| &scored.statement.subject).collect();
    let is_weighty = with(&[Cue::Risk, Cue::Problem, Cue::Open]) + with(&LASTING) >= count.div_ceil(2);
    let is_restated = wordings.len() >= FEWEST_DAYS
        && wordings.iter().all(|words| words.len() >= 5)
        && !group.clone().any(|scored| scored.is_chatter);
    let is_over = group.clone().last().is_some_and(|last| last.statement.cues.has(Cue::Resolved));
    wordings.iter().all(|words| words.len() >= 2) && (is_weighty || is_restated) && !is_over
}
