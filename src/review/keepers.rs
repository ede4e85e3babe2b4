//! How likely each log entry is to be worth keeping. The weights are rough log-odds: hints, never certainty.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::context::{LASTING, cues_over};
use super::ledger::hashed_words;
use super::statement::Statement;
use super::traits::is_substantial;
use super::{Context, Fold, State};
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{EntryKind, secrets, syntax};
use crate::search::{Corpus, Match};
use crate::workspace::{EntryRef, File, Fingerprint, Role};

/// An entry with this score or more is preselected.
pub const LIKELY: f32 = 1.0;

pub struct Scored<'a> {
    pub entry: EntryRef<'a>,
    pub fingerprint: Fingerprint,
    pub statement: Statement,
    pub score: f32,
    /// Strongest first.
    pub reasons: Vec<&'static str>,
    pub folded: Option<Fold>,
    /// Like entries in the context's curated files, best first.
    pub like_curated: Vec<Match>,
    /// Like entries among the scored ones, best first.
    pub echoes: Vec<usize>,
}

/// The entries of the logs under review, oldest first.
pub fn score<'a>(context: &Context<'a>) -> Vec<Scored<'a>> {
    let mut seen = HashSet::default();
    let mut entries = Vec::new();
    for log in context.logs_under_review() {
        let is_transcript = is_transcript(log);
        for entry in log.entries().filter(|entry| is_substantial(*entry)) {
            let shape = Fingerprint::of([entry.text().replace(|c: char| c.is_ascii_digit(), "").as_str()]);
            let is_exact_repeat = !seen.insert(Fingerprint::of([entry.text(), ""]));
            entries.push((entry, is_transcript, shape, is_exact_repeat));
        }
    }
    let mut shapes: HashMap<Fingerprint, usize> = HashMap::default();
    entries.iter().for_each(|(_, _, shape, _)| *shapes.entry(*shape).or_default() += 1);
    let (corpus, taste) = (Corpus::new(entries.iter().map(|(entry, ..)| entry.text())), Taste::of(context));
    context.curated();

    let judge = |(index, &(entry, is_transcript, shape, is_exact_repeat)): (
        usize,
        &(EntryRef<'a>, bool, Fingerprint, bool),
    )| {
        let (statement, over) = (Statement::of(entry.text()), cues_over(entry));
        let is_noise = entry.is_machine_written() || is_transcript;
        let like_curated = if is_noise { Vec::new() } else { context.curated().corpus.nearest(entry.text(), 4) };
        let is_lasting = statement.cues.any(&LASTING) || over.any(&LASTING);
        let is_known = like_curated.iter().filter(|found| found.similarity > 0.4).any(|found| {
            let known = context.curated().entries[found.index];
            known.role() != Role::Archive && statement.is_said_by(&Statement::of(known.text()))
        });
        let folded = match () {
            () if entry.is_machine_written() => Some(Fold::Machine),
            () if is_transcript => Some(Fold::Transcript),
            () if is_known => Some(Fold::Known),
            () if (statement.cues | over).has(Cue::Routine) && !is_lasting && !is_news(&statement, over) => {
                Some(Fold::Routine)
            }
            // The same line with other numbers is a report.
            () if is_exact_repeat || (shapes[&shape] > 2 && !is_lasting) => Some(Fold::Repeat),
            () => None,
        };
        let echoes = if is_noise || folded == Some(Fold::Routine) { Vec::new() } else { corpus.neighbours(index, 24) };
        let echoes: Vec<usize> =
            echoes.into_iter().filter(|found| found.similarity >= 0.5).map(|found| found.index).collect();
        let mut signals = own_signals(entry, &statement, over);
        let is_echoed =
            echoes.iter().any(|&other| entries[other].0.file.date != entry.file.date && entries[other].2 != shape);
        let closeness = like_curated.first().map_or(0.0, |found| found.similarity);
        let liking = taste.liking(entry);
        signals.extend([
            (0.3, is_echoed, "it comes up on other days"),
            (0.2, (0.2..0.7).contains(&closeness), "a subject that memory already covers"),
            (-0.4, closeness >= 0.7, ""),
            (liking, true, "like what you approved before"),
            (-0.01 * entry.file.date.map_or(0, |day| context.days_since(day).clamp(0, 20)) as f32, true, ""),
        ]);
        signals.retain(|(_, applies, _)| *applies);
        signals.sort_by(|a, b| b.0.total_cmp(&a.0));
        let score = signals.iter().map(|signal| signal.0).sum::<f32>() - if folded.is_some() { 10.0 } else { 0.0 };
        let reasons = signals
            .iter()
            .filter(|(weight, _, reason)| *weight >= 0.2 && !reason.is_empty())
            .map(|signal| signal.2)
            .collect();
        Scored { entry, fingerprint: entry.fingerprint(), statement, score, reasons, folded, like_curated, echoes }
    };
    entries.par_iter().enumerate().map(judge).collect()
}

/// "The cron job now runs at 4" speaks of a routine without being one.
fn is_news(statement: &Statement, over: Cues) -> bool {
    !over.has(Cue::Routine)
        && statement.cues.any(&[Cue::Change, Cue::Cause, Cue::Resolved])
        && !statement.cues.has(Cue::Negation)
}

type Signal = (f32, bool, &'static str);

fn own_signals(entry: EntryRef, statement: &Statement, over: Cues) -> Vec<Signal> {
    let (text, cues) = (entry.text(), statement.cues);
    let label = syntax::leading_label(text).map_or(Cues::default(), |(label, _)| Cues::of(label));
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let words = statement.subject.len();
    let named = |cue: Cue| label.has(cue) || over.has(cue);
    let is_named = LASTING.into_iter().any(named);
    let only_said = |cue: Cue| cues.has(cue) && !named(cue);
    vec![
        (1.7, named(Cue::Decision), "a decision"),
        (1.8, named(Cue::Lesson), "a lesson"),
        (1.7, named(Cue::Preference), "feedback or a preference"),
        (
            if [Cue::Decision, Cue::Lesson, Cue::Preference].into_iter().any(named) { 0.3 } else { 1.5 },
            named(Cue::Rule),
            "a rule",
        ),
        (1.0, only_said(Cue::Decision), "it sounds like a decision"),
        (1.0, only_said(Cue::Lesson), "it sounds like a lesson"),
        (1.0, only_said(Cue::Preference), "it sounds like a preference"),
        (0.9, only_said(Cue::Rule), "it sounds like a rule"),
        (0.45, (cues | over).has(Cue::Cause), "it explains a cause or a fix"),
        (0.55, cues.has(Cue::Fact), "it says how something is set up"),
        (0.4, cues.has(Cue::Change), "something changed"),
        (0.3, cues.has(Cue::Semantic) && !cues.has(Cue::Episodic), "a lasting fact"),
        (0.2, cues.has(Cue::Recurring), ""),
        (0.45, text.starts_with("**") || text.starts_with("__"), "a bold label"),
        (0.45, text.contains('`') && entry.kind != EntryKind::Code, "it names a command or a setting"),
        (0.25, words >= 6, ""),
        (if is_named { -0.3 } else { -0.7 }, words < 3, ""),
        (-0.4, words > 120, ""),
        (-0.5, digits * 6 > text.chars().count() && !cues.any(&[Cue::Fact, Cue::Change]), ""),
        (-0.45, cues.has(Cue::Activity) && !is_named, ""),
        (-0.4, (label | over).has(Cue::Open), ""),
        (-0.6, text.trim_end().ends_with(['?', '？']), ""),
        (-0.3, (cues | over).has(Cue::Routine), ""),
        (-0.7, matches!(entry.kind, EntryKind::Code | EntryKind::Table) || text.starts_with('>'), ""),
        (-1.5, !secrets::find(text).is_empty(), ""),
        (-3.0, super::findings::looks_planted(text), ""),
        (-5.0, entry.task().is_some(), ""),
    ]
}

fn is_transcript(log: &File) -> bool {
    let is_turn = |line: &&str| {
        syntax::leading_label(line).is_some_and(|(label, _)| label.len() < 24 && cues::is_only(label, Cue::Speaker))
    };
    let lines = || log.text().lines().filter(|line| !line.trim().is_empty()).take(200);
    let turns = lines().filter(is_turn).count();
    let is_named_so = log.document.sections.get(1).is_some_and(|title| title.title.starts_with("Session:"));
    log.is_conversation() || (turns >= 2 && (is_named_so || turns * 3 >= lines().count()))
}

/// What this person has approved and dismissed, as counts by word.
struct Taste {
    counts: HashMap<Fingerprint, (f32, f32)>,
    totals: (f32, f32),
}

impl Taste {
    fn of(context: &Context) -> Self {
        let mut taste = Self { counts: HashMap::default(), totals: (0.0, 0.0) };
        for decision in context.ledger.decisions.values() {
            let Some(subject) = decision.subject.as_ref().filter(|subject| !subject.words.is_empty()) else { continue };
            let (kept, dropped) = match decision.state {
                State::Applied => (1.0, 0.0),
                State::Dismissed => (0.0, 1.0),
                _ => continue,
            };
            taste.totals = (taste.totals.0 + kept, taste.totals.1 + dropped);
            for word in subject.words.iter().collect::<HashSet<_>>() {
                let count = taste.counts.entry(*word).or_default();
                *count = (count.0 + kept, count.1 + dropped);
            }
        }
        taste
    }

    /// From -0.7 to 0.7.
    fn liking(&self, entry: EntryRef) -> f32 {
        if self.counts.is_empty() {
            return 0.0;
        }
        let words = hashed_words(&format!("{} {}", super::draft::plain_title(entry.heading()), entry.text()));
        let usual = (self.totals.0 + 1.0) / (self.totals.0 + self.totals.1 + 2.0);
        let lean = |&(kept, dropped): &(f32, f32)| (kept + 2.0 * usual) / (kept + dropped + 2.0) - usual;
        (0.5 * words.iter().filter_map(|word| self.counts.get(word)).map(lean).sum::<f32>()).clamp(-0.7, 0.7)
    }
}
