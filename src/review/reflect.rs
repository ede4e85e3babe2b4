//! A report on the memory itself, for the period under review.

use std::collections::{BTreeMap, BTreeSet};

use chrono::NaiveDate;
use serde::Serialize;

use super::context::cues_over;
use super::keepers::{self, Scored};
use super::ledger::Subject;
use super::{Context, Decision, Fold, Kind, State, draft};
use crate::budget::Sample;
use crate::markdown::cues::Cue;
use crate::markdown::syntax::{self, Task};
use crate::markdown::{excerpt, grouped, plural};
use crate::search::terms;
use crate::workspace::{EntryRef, Fingerprint, Role};

const MOST_PER_PART: usize = 15;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub since: NaiveDate,
    pub until: NaiveDate,
    pub themes: Vec<Point>,
    pub decisions: Vec<Point>,
    pub lessons: Vec<Point>,
    pub open_tasks: Vec<Point>,
    pub promoted: Vec<Point>,
    pub dismissed: Vec<Point>,
    pub growth: Vec<Point>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Point {
    pub text: String,
    pub sources: Vec<String>,
    /// Its text comes from no log, so it may be for main sessions only.
    #[serde(skip)]
    is_private: bool,
}

impl Point {
    fn new(text: String, sources: Vec<String>) -> Self {
        Self { text, sources, is_private: false }
    }
}

fn point(entry: EntryRef) -> Point {
    let text = draft::in_setting(entry, &excerpt(syntax::without_checkbox(entry.text()), 160));
    Point::new(text, vec![entry.place().to_string()])
}

pub fn report(context: &Context, until: NaiveDate, samples: &[Sample]) -> Report {
    let period = context.review_since..=until;
    let mut scored = keepers::score(context);
    scored.retain(|scored| scored.entry.file.date.is_some_and(|day| period.contains(&day)));
    let is_said =
        |scored: &&Scored| matches!(scored.folded, None | Some(Fold::Known)) || scored.entry.file.is_conversation();
    let best_with = |cue: Cue| {
        let mut found: Vec<&Scored> = scored
            .iter()
            .filter(is_said)
            .filter(|scored| (scored.statement.cues | cues_over(scored.entry)).has(cue))
            .collect();
        found.sort_by(|a, b| b.score.total_cmp(&a.score));
        found.into_iter().take(MOST_PER_PART).map(|scored| point(scored.entry)).collect()
    };
    let decided = |state: State| {
        let decisions = context.ledger.decisions.values().filter(|decision| {
            decision.state == state && period.contains(&decision.at.with_timezone(context.now.offset()).date_naive())
        });
        decisions.flat_map(points_of).collect()
    };
    Report {
        since: context.review_since,
        until,
        themes: themes(context, scored.iter().filter(is_said).filter(|scored| !is_routine(scored))),
        decisions: best_with(Cue::Decision),
        lessons: best_with(Cue::Lesson),
        open_tasks: open_tasks(context, &scored),
        promoted: decided(State::Applied),
        dismissed: decided(State::Dismissed),
        growth: growth(context, &scored, samples.iter().filter(|sample| period.contains(&sample.day))),
    }
}

/// The entries that a card wrote, or else its title.
fn points_of(decision: &Decision) -> Vec<Point> {
    let is_news = |subject: &&Subject| matches!(subject.kind, Kind::Promote | Kind::Add | Kind::Update);
    let Some(subject) = decision.subject.as_ref().filter(is_news) else { return Vec::new() };
    let card = decision.proposal.as_ref().filter(|_| decision.state == State::Applied);
    // An update within a file may only remove the old entry.
    let written = card.and_then(|card| {
        card.draft.as_ref().map(|draft| &draft.text).or(card.sources.last().map(|source| &source.text))
    });
    let entries =
        written.unwrap_or(&subject.title).lines().filter(|line| line.starts_with(|c: char| !c.is_whitespace()));
    let point = |entry: &str| Point {
        text: excerpt(syntax::without_bullet(entry), 160),
        sources: subject.source.iter().cloned().collect(),
        is_private: subject.kind != Kind::Promote || card.is_some_and(|card| card.edited || !card.is_detected()),
    };
    entries.map(point).collect()
}

fn is_routine(scored: &Scored) -> bool {
    (scored.statement.cues | cues_over(scored.entry)).has(Cue::Routine)
}

/// Headings, and pairs of words, that come up on the most days.
fn themes<'a>(context: &Context, scored: impl Iterator<Item = &'a Scored<'a>>) -> Vec<Point> {
    type Days = BTreeMap<Option<NaiveDate>, String>;
    let mut mentions: BTreeMap<Vec<String>, (String, Days)> = BTreeMap::new();
    for entry in scored.map(|scored| scored.entry) {
        let said = crate::markdown::secrets::redact(
            syntax::leading_label(entry.text()).map_or(entry.text(), |(_, rest)| rest),
        );
        let words: Vec<&str> = said.split_whitespace().take(60).collect();
        let pairs = words.windows(2).filter(|pair| pair[0].ends_with(char::is_alphabetic)).map(|pair| pair.join(" "));
        let pairs = pairs
            .map(|pair| pair.trim_matches(|c: char| !c.is_alphanumeric()).to_owned())
            .filter(|pair| !pair.contains(|c: char| c.is_ascii_digit()));
        let is_subject = |title: &String| {
            !context.curated().daily_headings.contains(title) && !terms(&draft::subject_of(title)).is_empty()
        };
        for (phrase, fewest_words) in
            draft::topics(entry).take(1).filter(is_subject).map(|title| (title, 1)).chain(pairs.map(|pair| (pair, 2)))
        {
            let key = terms(&phrase);
            if key.len() >= fewest_words {
                mentions
                    .entry(key)
                    .or_insert((phrase, Days::new()))
                    .1
                    .entry(entry.file.date)
                    .or_insert_with(|| entry.place().to_string());
            }
        }
    }
    let mut themes: Vec<_> = mentions.into_iter().filter(|(_, (_, days))| days.len() > 1).collect();
    themes.sort_by_key(|(_, (_, days))| std::cmp::Reverse(days.len()));
    let mut used = BTreeSet::new();
    let distinct =
        themes.into_iter().filter(|(key, _)| key.iter().filter(|word| !used.insert((*word).clone())).count() == 0);
    let point = |(_, (phrase, days)): (_, (String, Days))| {
        Point::new(format!("{phrase}, on {} days", days.len()), days.into_values().rev().take(3).collect())
    };
    distinct.take(8).map(point).collect()
}

fn open_tasks<'a>(context: &Context<'a>, scored: &[Scored<'a>]) -> Vec<Point> {
    let standing = context.entries_in([Role::Next, Role::Now, Role::Active, Role::Projects]);
    let tasks: Vec<EntryRef> =
        standing.chain(scored.iter().map(|scored| scored.entry)).filter(|entry| entry.task().is_some()).collect();
    let name =
        |entry: &EntryRef| Fingerprint::of([syntax::without_checkbox(entry.text()).lines().next().unwrap_or_default()]);
    let mut seen: BTreeSet<Fingerprint> =
        tasks.iter().filter(|entry| entry.task() == Some(Task::Done)).map(name).collect();
    tasks.iter().filter(|entry| seen.insert(name(entry))).take(2 * MOST_PER_PART).map(|entry| point(*entry)).collect()
}

fn growth<'a>(
    context: &Context,
    scored: &[Scored],
    mut samples: impl DoubleEndedIterator<Item = &'a Sample>,
) -> Vec<Point> {
    let mut logs: Vec<&str> = scored.iter().map(|scored| scored.entry.path()).collect();
    logs.dedup();
    let ends = logs.first().into_iter().chain(logs.iter().skip(1).next_back()).map(|path| (*path).to_owned()).collect();
    let written = Point::new(format!("{} in {}", plural(scored.len(), "new entry"), plural(logs.len(), "log")), ends);
    let trend = match (samples.next(), samples.next_back()) {
        (Some(first), Some(last)) => {
            let (from, to, unit) = (grouped(first.meter.used), grouped(last.meter.used), context.gauge.unit.noun());
            format!("From {from} {unit} on {} to {to} on {}", first.day, last.day)
        }
        _ => "Too little history for a trend".into(),
    };
    vec![
        written,
        Point::new(format!("{trend}; now {}", context.gauge.summary()), vec![context.listing.long_term_path()]),
    ]
}

impl Report {
    /// The report for a file that any session can read. It counts what it may not quote.
    pub fn for_any_session(&self) -> Self {
        let screened = |points: &[Point]| {
            let (private, mut shown): (Vec<_>, Vec<_>) = points.iter().cloned().partition(|point| point.is_private);
            let count = format!("{} to curated files, not quoted here", plural(private.len(), "change"));
            shown.extend((!private.is_empty()).then(|| Point::new(count, Vec::new())));
            shown
        };
        Self { promoted: screened(&self.promoted), dismissed: screened(&self.dismissed), ..self.clone() }
    }

    pub fn to_markdown(&self) -> String {
        let parts = [
            ("Recurring themes", &self.themes),
            ("Decisions", &self.decisions),
            ("Lessons", &self.lessons),
            ("Tasks that stay open", &self.open_tasks),
            ("Promoted", &self.promoted),
            ("Dismissed", &self.dismissed),
            ("Growth", &self.growth),
        ];
        let mut text = format!("# Reflection, {} to {}\n", self.since, self.until);
        for (title, points) in parts {
            text.push_str(&format!("\n## {title}\n\n{}", if points.is_empty() { "None.\n" } else { "" }));
            for Point { text: point, sources, .. } in points {
                let sources = if sources.is_empty() { String::new() } else { format!(" ({})", sources.join(", ")) };
                text.extend([syntax::item("-", &format!("{point}{sources}")).as_str(), "\n"]);
            }
        }
        text
    }
}
