//! What in an entry's own words hints that it is worth keeping. The weights are rough log-odds.

use super::context::LASTING;
use super::setting::is_alternative;
use super::statement::Statement;
use super::traits::is_fleeting;
use crate::markdown::cues::{Cue, Cues, is_unspaced};
use crate::markdown::{EntryKind, syntax};
use crate::workspace::EntryRef;

/// A sum of weights, and the reasons among them that are worth telling.
#[derive(Default)]
pub struct Signals {
    pub score: f32,
    /// It matters only for a day or two.
    pub is_fleeting: bool,
    reasons: Vec<(f32, &'static str)>,
}

impl Signals {
    pub fn weigh(&mut self, applies: bool, weight: f32) {
        self.score += if applies { weight } else { 0.0 };
    }

    /// `reason` goes on from "It ...".
    pub fn tell(&mut self, applies: bool, weight: f32, reason: &'static str) {
        self.weigh(applies, weight);
        self.reasons.extend((applies && weight >= 0.2).then_some((weight, reason)));
    }

    /// Strongest first.
    pub fn reasons(mut self) -> Vec<&'static str> {
        self.reasons.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.reasons.into_iter().map(|(_, reason)| reason).collect()
    }
}

/// By its ending, in English or Russian.
pub fn is_past_verb(word: &str) -> bool {
    const ENDINGS: [&str; 16] =
        ["ed", "ил", "ила", "или", "ило", "ал", "ала", "али", "ало", "ел", "ела", "ели", "ял", "лся", "лась", "лись"];
    word.chars().count() > 4 && !word.ends_with("eed") && ENDINGS.iter().any(|ending| word.ends_with(ending))
}

/// It tells what somebody did or what happened, and not how things stand.
pub fn is_event(entry: EntryRef, cues: Cues) -> bool {
    let mut opening = entry.text().split_whitespace().take(if cues.has(Cue::State) { 1 } else { 3 });
    cues.any(&[Cue::Activity, Cue::Past]) || opening.any(is_past_verb) || is_german_perfect(entry.text())
}

/// "Bo hat die Rechnung bezahlt": an auxiliary, and a participle at the end.
fn is_german_perfect(text: &str) -> bool {
    let mut words = text.trim_end_matches('.').split_whitespace();
    let is_participle = |word: &str| {
        word.ends_with("iert")
            || (["ge", "be", "ver", "er"].iter().any(|start| word.starts_with(start)) && word.ends_with(['t', 'n']))
    };
    words.next_back().is_some_and(is_participle) && words.any(|word| matches!(word, "hat" | "haben"))
}

/// `over` holds the cues of the headings and lead-in above the entry.
pub fn of(entry: EntryRef, statement: &Statement, over: Cues) -> Signals {
    let (text, cues) = (entry.text(), statement.cues);
    let label = syntax::leading_label(text).map(|(label, _)| Cues::of(label));
    let marked = label.unwrap_or_default() | over;
    let is_event = is_event(entry, cues);
    let mut signals = Signals { is_fleeting: is_fleeting(text, cues), ..Signals::default() };

    let kinds = [
        (Cue::Lesson, 2.1, "is marked as a lesson", "sounds like a lesson"),
        (Cue::Decision, 1.9, "is marked as a decision", "sounds like a decision"),
        (Cue::Preference, 1.9, "is marked as feedback or a preference", "sounds like a preference"),
        (Cue::Rule, 1.7, "is marked as a rule", "sounds like a rule"),
    ];
    // One kind is the signal. A second adds little.
    let mut is_first = true;
    for (cue, weight, reason, _) in kinds.into_iter().filter(|kind| marked.has(kind.0)) {
        signals.tell(cues.has(cue) || is_first, if std::mem::take(&mut is_first) { weight } else { 0.3 }, reason);
    }
    for (cue, .., reason) in kinds.into_iter().filter(|kind| cues.has(kind.0) && !marked.has(kind.0)) {
        let is_in_passing = cue == Cue::Rule && is_event;
        signals.tell(true, if std::mem::take(&mut is_first) && !is_in_passing { 1.3 } else { 0.4 }, reason);
    }

    let is_passing = is_event || statement.is_question || cues.any(&[Cue::Tentative, Cue::Open, Cue::Failing]);
    let states = (cues.has(Cue::State) || label.is_some()) && !is_passing;
    let is_concrete = statement.values().next().is_some()
        || !statement.names.is_empty()
        || text.contains(['/', '@'])
        || text.contains(is_unspaced);
    let is_plain_fact = cues.has(Cue::Fact) && states && is_concrete;
    signals.tell(is_plain_fact, 1.2, "says how something is set up");
    signals.weigh(!is_plain_fact && (cues.has(Cue::Fact) || states), 0.35);
    signals.tell((cues | over).has(Cue::Cause), 0.45, "gives a cause or a fix");
    signals.tell(cues.has(Cue::Change), 0.35, "tells of a change");
    signals.tell(cues.has(Cue::Recurring) && !is_event, 0.3, "holds for more than one day");
    signals.tell(cues.has(Cue::Wish), 0.3, "says what someone wants");
    signals.tell(text.starts_with("**") || text.starts_with("__"), 0.3, "has a bold label");
    signals.tell(text.contains('`') && entry.kind != EntryKind::Code, 0.4, "names a command or a setting");
    signals.tell(cues.has(Cue::Permanent) && !cues.any(&LASTING), 0.5, "holds from now on");
    if !is_passing && !text.starts_with(|c: char| c.is_ascii_digit()) {
        weigh_general_truth(&mut signals, statement);
    }

    let length = statement.length();
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    let sounds_lasting = cues.any(&LASTING);
    signals.weigh(length >= 6.0, 0.2);
    signals.weigh(length < if sounds_lasting { 1.0 } else { 2.0 }, -0.7);
    signals.weigh(digits * 6 > text.chars().count() && !cues.any(&[Cue::Fact, Cue::Change]), -0.5);
    // Under "Feedback", the story of how it came about is not the feedback.
    signals.weigh(is_event && !sounds_lasting, if over.has(Cue::Preference) { -1.3 } else { -0.4 });
    signals.weigh(cues.has(Cue::Activity) && !sounds_lasting, -0.4);
    let was_settled_today = sounds_lasting && cues.has(Cue::Today) && !signals.is_fleeting;
    signals.weigh(cues.has(Cue::Tentative) && !marked.any(&LASTING) && !was_settled_today, -0.3);
    signals.weigh(marked.has(Cue::Open), -0.5);
    signals.weigh(!statement.tickets.is_empty() && !sounds_lasting, -0.5);
    signals.weigh(statement.is_question, -1.0);
    signals.weigh(is_alternative(text) && !cues.has(Cue::Decision), -4.0);
    signals.weigh(over.has(Cue::Routine), -0.3);
    signals.weigh(matches!(entry.kind, EntryKind::Code | EntryKind::Table) || text.starts_with('>'), -0.7);
    signals.weigh(signals.is_fleeting, -2.5);
    // That a problem is gone ends an entry, and seldom makes one.
    signals.weigh(cues.any(&[Cue::Resolved, Cue::Done]) && !sounds_lasting && !cues.has(Cue::Cause), -0.4);
    signals.weigh(entry.task().is_some(), -5.0);
    signals
}

/// Most keepers have no label. They are whole sentences in the present tense, on what holds and what follows from it.
fn weigh_general_truth(signals: &mut Signals, statement: &Statement) {
    let (cues, length) = (statement.cues, statement.length());
    if length < 3.5 {
        return;
    }
    let draws_conclusion = cues.any(&[Cue::Consequence, Cue::Condition]);
    signals.tell(length >= 4.0, 0.25, "tells how things are");
    signals.tell(cues.any(&[Cue::Constraint, Cue::Negation]), 0.4, "says what can or can't be done");
    signals.tell(draws_conclusion, 0.3, "gives a condition or a consequence");
    signals.tell(cues.has(Cue::Correction), 0.25, "corrects an expectation");
    signals.weigh(!statement.names.is_empty(), 0.1);
}
