//! One card for each log section that has entries nobody has reviewed.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::markdown::excerpt;
use crate::review::keepers::{LIKELY, NOTABLE, Scored};
use crate::review::proposal::rank;
use crate::review::{Candidate, Context, Draft, Fold, Kind, Proposal, Source, draft, placement, setting};
use crate::workspace::{EntryRef, Fingerprint, Role};

/// Few sections are worth keeping whole.
const MOST_PRESELECTED: usize = 3;

/// About as many entries as a person weighs in one sitting.
const WANTED: usize = 20;

pub fn sections(context: &Context, scored: &[Scored], covered: &HashSet<Fingerprint>) -> Vec<Proposal> {
    let unreviewed: Vec<&Scored> = scored.iter().filter(|scored| !covered.contains(&scored.fingerprint)).collect();
    let mut twins: HashMap<(Fingerprint, &str), usize> = HashMap::default();
    let sections = unreviewed.chunk_by(|a, b| share_section(a, b));
    let numbered = sections.map(|section| {
        let earlier = twins.entry((section[0].fingerprint, section[0].entry.heading())).or_default();
        (section, std::mem::replace(earlier, *earlier + 1))
    });
    let runners_up = runners_up(scored, covered);
    numbered.collect::<Vec<_>>().par_iter().map(|(section, twin)| card(context, section, *twin, &runners_up)).collect()
}

fn share_section(a: &Scored, b: &Scored) -> bool {
    a.entry.path() == b.entry.path() && a.entry.section == b.entry.section
}

/// The entries of a section that are preselected on their own merit, best first.
fn likely<'s, 'a>(section: impl Iterator<Item = &'s Scored<'a>>) -> Vec<&'s Scored<'a>> {
    let mut likely: Vec<_> = section.filter(|scored| scored.is_eligible && scored.score >= LIKELY).collect();
    likely.sort_by(|a, b| b.score.total_cmp(&a.score));
    let bar = likely.first().map_or(LIKELY, |best| best.score - 1.0);
    likely.into_iter().take_while(|scored| scored.score >= bar).take(MOST_PRESELECTED).collect()
}

/// The best entries of the sections with no likely one, as many as are wanted.
/// Reviewed entries use up their places, or each decision would bring up a weaker entry.
fn runners_up(scored: &[Scored], covered: &HashSet<Fingerprint>) -> HashSet<Fingerprint> {
    let is_promoted = |scored: &&Scored| scored.folded == Some(Fold::Known) && covered.contains(&scored.fingerprint);
    let mut taken = scored.iter().filter(is_promoted).count();
    let mut bests = Vec::new();
    for section in scored.chunk_by(share_section) {
        match likely(section.iter()).len() {
            0 => bests
                .extend(section.iter().filter(|scored| scored.is_eligible).max_by(|a, b| a.score.total_cmp(&b.score))),
            count => taken += count,
        }
    }
    bests.sort_by(|a, b| b.score.total_cmp(&a.score));
    bests.iter().take(WANTED.saturating_sub(taken)).map(|scored| scored.fingerprint).collect()
}

fn card(context: &Context, section: &[&Scored], twin: usize, runners_up: &HashSet<Fingerprint>) -> Proposal {
    let first = section[0].entry;
    let mut selected = likely(section.iter().copied());
    selected.extend(section.iter().find(|scored| scored.is_eligible && runners_up.contains(&scored.fingerprint)));
    let highest =
        section.iter().copied().fold(section[0], |best, next| if next.score > best.score { next } else { best });
    let best = selected.first().copied().unwrap_or(highest);
    let mut keepers: Vec<EntryRef> = selected.iter().map(|scored| scored.entry).collect();
    // Half a procedure would be a wrong one.
    keepers.extend(selected.iter().filter_map(|scored| setting::procedure(scored.entry)).flatten());
    keepers.sort_by_key(|entry| entry.index);
    keepers.dedup();
    keepers.retain(|entry| section.iter().any(|scored| scored.entry == *entry));

    let chatter = section.iter().filter(|scored| scored.is_chatter || scored.folded.is_some()).count();
    let unfolded_chatter = section.iter().any(|scored| scored.is_chatter && scored.folded.is_none());
    let is_days_work = unfolded_chatter && chatter * 2 >= section.len() && best.score < NOTABLE;
    let folded = match best.folded {
        Some(_) => Some(most_common(section.iter().filter_map(|scored| scored.folded))),
        None => is_days_work.then_some(Fold::Routine),
    };
    let reason = match (folded, &best.reasons[..]) {
        (Some(fold), _) => format!("It is folded, since it is {fold}."),
        (None, [only]) if !keepers.is_empty() => format!("It {only}."),
        (None, [first, second, ..]) if !keepers.is_empty() => format!("It {first}, and {second}."),
        (None, []) if !keepers.is_empty() => "It may hold for longer than its day.".into(),
        (None, _) => "Nothing here stands out.".into(),
    };
    let title = draft::topics(first).take(2).collect::<Vec<_>>().into_iter().rev().collect::<Vec<_>>().join(" › ");
    let title = if title.is_empty() { excerpt(best.entry.text(), 60) } else { title };
    // The first entry names the card, so entries that the agent appends leave its ID alone.
    let identity = [first.file.name(), first.heading(), first.text(), &twin.to_string()];
    let proposal = Proposal {
        covers: section.iter().map(|scored| scored.fingerprint).collect(),
        candidates: section.iter().map(|scored| candidate(scored)).collect(),
        folded,
        ..Proposal::new(Kind::Promote, identity, &title, reason)
    };
    let proposal = with_selection(context, proposal, &keepers, best.entry);
    let goes_to_topic = proposal.target() != Some(&context.listing.long_term_path());
    let age = first.file.date.map_or(0, |day| context.days_since(day).clamp(0, 20));
    let score = best.score + 0.1 * keepers.len() as f32 - 0.01 * age as f32 - if goes_to_topic { 0.3 } else { 0.0 };
    proposal.ranked(score + if keepers.is_empty() { rank::UNREMARKABLE } else { rank::KEEPER })
}

pub(super) fn candidate(scored: &Scored) -> Candidate {
    Candidate { source: Source::of(scored.entry), score: scored.score, folded: scored.folded }
}

fn most_common(folds: impl Iterator<Item = Fold> + Clone) -> Fold {
    let kinds: std::collections::BTreeSet<Fold> = folds.clone().collect();
    kinds.into_iter().max_by_key(|kind| folds.clone().filter(|fold| fold == kind).count()).unwrap_or(Fold::Routine)
}

/// The card with a draft of the selected entries. `subject` decides the file.
pub(super) fn with_selection(
    context: &Context,
    proposal: Proposal,
    selected: &[EntryRef],
    subject: EntryRef,
) -> Proposal {
    let chosen = proposal.draft.clone().filter(|draft| proposal.edited && !draft.text.is_empty());
    let path = match &chosen {
        Some(draft) => draft.path.clone(),
        None if selected.is_empty() => context.listing.long_term_path(),
        None => placement::file_for(context, subject),
    };
    let text = proposal.wordings(context, selected, &path).join("\n");
    let nearest = nearest(context, selected.first().unwrap_or(&subject).text());
    let draft = match chosen {
        Some(chosen) => Draft { text, ..chosen },
        None if selected.is_empty() => Draft { path, ..Draft::default() },
        None => {
            let over: Vec<&str> = subject.titles().take(1).chain(crate::review::traits::lead_in(subject)).collect();
            Draft {
                section: placement::best_section(context, &path, &format!("{text} {}", over.join(" "))),
                path,
                text,
                replaces: None,
            }
        }
    };
    Proposal {
        sources: selected.iter().map(|entry| Source::of(*entry)).collect(),
        draft: Some(draft),
        nearest,
        ..proposal
    }
}

/// The card with the candidates at these positions selected.
pub fn reselect(context: &Context, proposal: &Proposal, positions: &[usize]) -> Proposal {
    let resolve = |source: &Source| context.entry_of(source);
    let selected: Vec<EntryRef> =
        positions.iter().filter_map(|&at| resolve(&proposal.candidates.get(at)?.source)).collect();
    let subject = selected
        .first()
        .copied()
        .or_else(|| proposal.candidates.iter().find_map(|candidate| resolve(&candidate.source)));
    let Some(subject) = subject else { return proposal.clone() };
    let mut new = with_selection(context, proposal.clone(), &selected, subject);
    // Lines that the person has reworded stay; only the lines of entries that come or go change.
    if let (Some(old), Some(draft)) = (&proposal.draft, &mut new.draft) {
        let drafts = |sources: &[Source]| {
            proposal.wordings(context, &sources.iter().filter_map(resolve).collect::<Vec<_>>(), &old.path)
        };
        let (before, after) = (drafts(&proposal.sources), drafts(&new.sources));
        if before.join("\n") != old.text {
            let kept = before
                .iter()
                .filter(|text| !after.contains(text))
                .fold(format!("{}\n", old.text), |text, gone| without_entry(&text, gone, &after));
            draft.text = after
                .iter()
                .filter(|text| !before.contains(text))
                .fold(kept, |text, added| text + added + "\n")
                .trim()
                .to_owned();
        }
    }
    Proposal { edited: true, ..new }
}

/// `draft` without the lines of the entry `gone`, or else without the line that the person has made of them.
fn without_entry(draft: &str, gone: &str, staying: &[String]) -> String {
    let likeness = |line: &str, text: &str| strsim::sorensen_dice(line, text);
    let is_its = |line: &&str| {
        likeness(line, gone) > 0.5 && staying.iter().all(|other| likeness(line, other) < likeness(line, gone))
    };
    let lines = if draft.contains(&format!("{gone}\n")) { gone } else { draft.lines().find(is_its).unwrap_or(gone) };
    draft.replacen(&format!("{lines}\n"), "", 1)
}

/// The curated entries that are most like `text`.
pub fn related_to(context: &Context, text: &str, most: usize) -> Vec<Source> {
    let curated = context.curated();
    let like = curated.corpus.nearest(text, most + 3).into_iter().filter(|found| found.similarity >= 0.12);
    like.map(|found| curated.entries[found.index])
        .filter(|entry| entry.role() != Role::Archive)
        .take(most)
        .map(Source::of)
        .collect()
}

pub fn nearest(context: &Context, text: &str) -> Option<Source> {
    related_to(context, text, 1).pop()
}

impl Proposal {
    /// One block for each entry, or for each run of steps.
    fn wordings(&self, context: &Context, entries: &[EntryRef], to: &str) -> Vec<String> {
        let runs = entries.chunk_by(|a, b| setting::procedure(*a).is_some_and(|steps| steps.contains(b)));
        let block = |run: &[EntryRef]| match run {
            [entry] => self.wording(context, *entry, to),
            steps => draft::promoted_steps(context, steps, to),
        };
        runs.map(block).collect()
    }

    /// A matter of several days doesn't belong under the heading of one of them.
    fn wording(&self, context: &Context, entry: EntryRef, to: &str) -> String {
        let spans_days = self
            .candidates
            .first()
            .zip(self.candidates.last())
            .is_some_and(|(first, last)| first.source.date != last.source.date);
        if spans_days { draft::without_topic(context, entry, to) } else { draft::promoted(context, entry, to) }
    }

    /// The positions of the selected candidates.
    pub fn selection(&self) -> Vec<usize> {
        let is_selected = |at: &usize| {
            self.sources.iter().any(|source| {
                source.place == self.candidates[*at].source.place && source.anchor == self.candidates[*at].source.anchor
            })
        };
        (0..self.candidates.len()).filter(is_selected).collect()
    }

    pub fn best_candidate(&self) -> Option<usize> {
        (0..self.candidates.len()).rev().max_by(|&a, &b| self.candidates[a].score.total_cmp(&self.candidates[b].score))
    }
}
