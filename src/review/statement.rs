//! An entry as a subject and its values, to tell a repeat from a changed fact.

use std::ops::Range;

use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{dates, syntax};
use crate::search::terms;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Class {
    Time,
    Money,
    /// Versions and addresses.
    Dotted,
    Number,
    Date,
    Weekday,
}

#[derive(Debug)]
pub struct Statement {
    /// Its words, without values and without words of change, trouble or denial.
    pub subject: Vec<String>,
    /// All its words, without the date of writing.
    pub words: Vec<String>,
    values: Vec<(Class, String)>,
    /// A number right after the first word names a thing, as in "Batch 102".
    starts_with_name: bool,
    pub cues: Cues,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Difference {
    Value { old: String, new: String },
    Wording,
    Resolved,
    Negated,
}

impl Statement {
    pub fn of(text: &str) -> Self {
        let text = syntax::without_checkbox(text);
        let is_generic =
            |label: &str| [Cue::Decision, Cue::Lesson, Cue::Change].iter().any(|&cue| cues::is_only(label, cue));
        let mut rest = cues::fold(
            syntax::leading_label(text).filter(|(label, _)| is_generic(label)).map_or(text, |(_, rest)| rest),
        );
        let cues = Cues::of(text);
        let mut values = Vec::new();
        let mut dated = Vec::new();
        let mut wordless_to = 0;
        for mention in dates::find(&rest) {
            let before = rest[wordless_to..mention.span.start].trim_start_matches(|c: char| !c.is_alphanumeric());
            wordless_to = mention.span.start - before.len();
            let is_stamp = before.is_empty() || rest[mention.span.end..].starts_with([')', ']']);
            values.extend((!is_stamp).then(|| (Class::Date, rest[mention.span.clone()].to_owned())));
            if is_stamp { blank(&mut rest, mention.span) } else { dated.push(mention.span) }
        }
        let words = terms(&rest);
        dated.into_iter().for_each(|span| blank(&mut rest, span));
        let numbers = numbers(&rest);
        let starts_with_name = numbers.first().is_some_and(|(class, span)| {
            *class == Class::Number && rest[..span.start].split_whitespace().count() == 1 && rest.is_ascii()
        });
        let weekdays = if cues.has(Cue::Weekday) { cues::spans(&rest, Cue::Weekday) } else { Vec::new() };
        let spans: Vec<_> =
            numbers.into_iter().chain(weekdays.into_iter().map(|span| (Class::Weekday, span))).collect();
        values
            .extend(spans.iter().map(|(class, span)| (*class, rest[span.clone()].trim_start_matches('0').to_owned())));
        let marks = [Cue::Change, Cue::Problem, Cue::Resolved, Cue::Open, Cue::Negation]
            .into_iter()
            .filter(|&cue| cues.has(cue));
        let marks: Vec<_> = marks.flat_map(|cue| cues::spans(&rest, cue)).collect();
        for span in spans.into_iter().map(|(_, span)| span).chain(marks) {
            let rest_of_word = rest[span.end..]
                .find(|c: char| !c.is_alphabetic() || cues::is_unspaced(c))
                .unwrap_or(rest.len() - span.end);
            blank(&mut rest, span.start..span.end + rest_of_word);
        }
        Self { subject: terms(&rest), words, values, starts_with_name, cues }
    }

    /// Whether `other` says all that this says.
    pub fn is_said_by(&self, other: &Self) -> bool {
        let moved = self.words.iter().zip(&other.words).filter(|(a, b)| a != b).count();
        // "A reports to B" and "B reports to A".
        let is_swap = self.words.len() == other.words.len() && moved == 2 && self.words.len() > 2;
        !self.words.is_empty()
            && !is_swap
            && self.subject.iter().all(|word| other.words.contains(word) || other.subject.contains(word))
            && self.values.iter().all(|value| other.values.contains(value))
            && [Cue::Negation, Cue::Problem, Cue::Resolved].iter().all(|&cue| self.cues.has(cue) == other.cues.has(cue))
    }

    /// How `newer` overturns this statement, if it does. `setting` holds the words of the headings over `newer`.
    pub fn overturned_by(&self, newer: &Self, setting: &[String]) -> Option<Difference> {
        let is_shared = |word: &String| newer.subject.contains(word) || setting.contains(word);
        let shared = self.subject.iter().filter(|word| is_shared(word)).count();
        // Without its first word, "staging runs on 8443" would be overturned by "production now runs on 443".
        self.subject.first().filter(|first| is_shared(first))?;
        let share = shared as f32 / self.subject.len() as f32;
        let adds_words = newer.subject.iter().any(|word| !self.subject.contains(word));
        let is_same_subject = shared == self.subject.len() && shared >= 2 && newer.subject.len() <= shared + shared / 3;
        let announces = newer.cues.has(Cue::Change);

        let is_trouble =
            self.cues.has(Cue::Problem) && !self.cues.any(&[Cue::Resolved, Cue::Rule, Cue::Lesson, Cue::Cause]);
        if is_trouble && newer.cues.has(Cue::Resolved) && !newer.cues.has(Cue::Open) && share >= 0.6 {
            return Some(Difference::Resolved);
        }
        let is_event =
            [self, newer].iter().any(|side| side.cues.any(&[Cue::Activity, Cue::Routine]) || side.starts_with_name);
        let is_announced =
            announces && (share > 0.6 && shared >= 2 || shared == self.subject.len()) && !self.names_another(newer);
        if !(is_announced || is_same_subject && !is_event) {
            return None;
        }
        if let Some(difference) = self.changed_value(newer, announces) {
            return Some(difference);
        }
        let only_last_differs =
            shared + 1 == self.subject.len() && self.subject.last().is_some_and(|last| !is_shared(last));
        if announces && only_last_differs && adds_words && self.values.is_empty() && newer.subject.len() <= shared + 3 {
            return Some(Difference::Wording);
        }
        let is_flipped = self.cues.has(Cue::Negation) != newer.cues.has(Cue::Negation);
        (is_same_subject && !adds_words && is_flipped && self.values == newer.values).then_some(Difference::Negated)
    }

    fn names_another(&self, newer: &Self) -> bool {
        self.starts_with_name
            && self
                .values
                .iter()
                .find(|(class, _)| *class == Class::Number)
                .is_some_and(|name| !newer.values.contains(name))
    }

    fn changed_value(&self, newer: &Self, announces: bool) -> Option<Difference> {
        let fresh: Vec<_> = newer.values.iter().filter(|value| !self.values.contains(value)).collect();
        if fresh.len() > 1 && !announces {
            return None;
        }
        fresh.into_iter().find_map(|(class, new)| {
            let mut olds = self.values.iter().filter(|(other, _)| other == class);
            // "Moved from 14:00 to 16:00" still names the old value.
            let is_from_to = announces && olds.clone().count() == 1;
            let (_, old) = olds.find(|old| is_from_to || !newer.values.contains(old))?;
            let is_stated_last =
                newer.values.iter().rfind(|(other, _)| other == class).is_some_and(|(_, last)| last == old);
            let is_beside =
                newer.values.iter().any(|(_, value)| value == old) && *class == Class::Number && is_stated_last;
            (!is_beside).then(|| Difference::Value { old: restore_zero(old), new: restore_zero(new) })
        })
    }
}

fn restore_zero(value: &str) -> String {
    if value.starts_with(['.', ',', ':']) || value.is_empty() { format!("0{value}") } else { value.to_owned() }
}

fn blank(text: &mut String, span: Range<usize>) {
    text.replace_range(span.clone(), &" ".repeat(span.len()));
}

fn numbers(text: &str) -> Vec<(Class, Range<usize>)> {
    let is_part = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | ':');
    let runs = text.split(|c| !is_part(c)).map(|run| run.trim_matches(['.', ',', ':'])).filter(|run| !run.is_empty());
    let classify = |run: &str| {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        let (before, after) = (&text[..start], text[start + run.len()..].trim_start());
        let is_in_word = before.ends_with(|c: char| c.is_ascii_alphabetic() && c != 'v');
        let class = match () {
            () if is_in_word => Class::Dotted,
            () if run.contains(':') && !run.contains('.')
                || ["am ", "pm", "点", "時", "uhr"].iter().any(|mark| after.starts_with(mark)) =>
            {
                Class::Time
            }
            () if before.ends_with(['€', '$', '£', '¥']) || after.starts_with(['€', '元', '円', '₽']) => {
                Class::Money
            }
            () if run.matches('.').count() > 1 => Class::Dotted,
            () => Class::Number,
        };
        (class, start..start + run.len())
    };
    runs.map(classify).collect()
}
