//! What a file answers: what happened, what is true, or how it is done. Grammar tells most, and titles the rest.

use std::ops::Range;

use super::signals::is_past_verb;
use super::traits::{stem, title_of};
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{EntryKind, dates, syntax};
use crate::search::terms;
use crate::workspace::File;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    Semantic,
    Procedural,
    Episodic,
}

const GENRES: [(Genre, Cue); 3] =
    [(Genre::Semantic, Cue::Semantic), (Genre::Procedural, Cue::Procedural), (Genre::Episodic, Cue::Episodic)];

#[derive(Default)]
struct Votes([f32; 3]);

impl Votes {
    fn cast(&mut self, genre: Genre, applies: bool, weight: f32) {
        self.0[genre as usize] += if applies { weight } else { 0.0 };
    }
}

/// The likeliest genre, and the confidence in it from 0 to 1.
pub fn of(file: &File) -> (Genre, f32) {
    let (mut of_lines, mut sentences) = (Votes::default(), 0.0);
    for entry in file.entries().take(300) {
        let prose = file.text()[entry.span.clone()].split("```").step_by(2).flat_map(str::lines);
        sentences += prose.take(100).map(|line| judge_line(line, &mut of_lines)).sum::<f32>();
        let has_code = entry.kind == EntryKind::Code || entry.text().contains("```");
        of_lines.cast(Genre::Procedural, has_code, 0.8);
        sentences += f32::from(has_code);
    }
    let mut votes = Votes(of_lines.0.map(|vote| 6.0 * vote / f32::max(sentences, 1.5)));
    votes.cast(Genre::Semantic, true, 0.3);

    let title = &*title_of(file);
    let named = Cues::of(&format!("{title} {}", stem(file.name()).replace(['-', '_'], " ")));
    let headings: Vec<Cues> = file.document.sections.iter().skip(2).map(|section| Cues::of(&section.title)).collect();
    for (genre, cue) in GENRES {
        votes.cast(genre, named.has(cue), 2.2);
        votes.cast(genre, true, 0.5 * headings.iter().filter(|cues| cues.has(cue)).count().min(3) as f32);
    }
    let has_dated_heading = file.document.sections.iter().any(|section| !dates::find(&section.title).is_empty());
    votes.cast(Genre::Episodic, has_dated_heading, 1.8);
    // "Rotating the keys" announces a procedure.
    let is_activity = !named.has(Cue::Episodic)
        && title
            .split_once(' ')
            .is_some_and(|(first, rest)| first.ends_with("ing") && (rest.contains(' ') || rest.ends_with('s')));
    votes.cast(Genre::Procedural, is_activity, 0.8);

    let vote = |genre: Genre| votes.0[genre as usize];
    let best = GENRES
        .map(|(genre, _)| genre)
        .into_iter()
        .max_by(|&a, &b| vote(a).total_cmp(&vote(b)))
        .unwrap_or(Genre::Semantic);
    (best, 1.0 / votes.0.iter().map(|other| ((other - vote(best)) / 1.5).exp()).sum::<f32>())
}

/// Casts a line's votes, and gives the number of its sentences.
fn judge_line(line: &str, votes: &mut Votes) -> f32 {
    let is_step = syntax::bullet(line).is_some_and(|(marker, _)| marker.ends_with(['.', ')']));
    let text = syntax::without_bullet(line.trim());
    let is_open_task = matches!(syntax::checkbox(text), Some((syntax::Task::Open, _)));
    let text = syntax::without_checkbox(text).trim_start_matches(['*', '_']);
    let starts_with_time = text.get(..5).is_some_and(|start| chrono::NaiveTime::parse_from_str(start, "%H:%M").is_ok());
    let is_timed = starts_with_time || dates::find(text).first().is_some_and(|date| date.span.start == 0);
    let field = syntax::leading_label(text).filter(|_| !is_timed && !is_step);
    if text.starts_with('|') || field.is_some_and(|(_, value)| (1..=24).contains(&value.chars().count())) {
        let is_of_event = field.is_some_and(|(label, _)| Cues::of(label).has(Cue::Episodic));
        votes.cast(if is_of_event { Genre::Episodic } else { Genre::Semantic }, true, 0.8);
        return 1.0;
    }
    votes.cast(Genre::Episodic, is_timed, 0.6);
    votes.cast(Genre::Procedural, is_open_task, 0.4);
    let text = field.map_or(text, |(_, value)| value);
    let sentences = text.split(". ").flat_map(|part| part.split(['。', '!', '！', ';', '；']));
    let sentences = sentences.map(|sentence| sentence.trim_matches(|c: char| !c.is_alphanumeric()));
    sentences.filter(|sentence| sentence.len() > 6).map(|sentence| judge_sentence(sentence, is_step, votes)).count()
        as f32
}

fn judge_sentence(written: &str, is_step: bool, votes: &mut Votes) {
    let sentence = cues::fold(written);
    let cues = Cues::of(&sentence);
    let is_order = is_order(written, &sentence, cues);
    let is_past = is_past(&sentence, cues) && !(is_order && (cues.has(Cue::Condition) || !cues.has(Cue::Past)));
    let states = cues.any(&[Cue::Semantic, Cue::State]);
    match () {
        () if is_past => votes.cast(Genre::Episodic, true, 1.25),
        () if is_order => votes.cast(Genre::Procedural, true, 1.25),
        () if cues.has(Cue::Procedural) && !cues.has(Cue::Semantic) => votes.cast(Genre::Procedural, true, 0.8),
        () if is_step && !states => votes.cast(Genre::Procedural, true, 0.8),
        () => {
            votes.cast(Genre::Semantic, true, if states { 0.9 } else { 0.45 });
            votes.cast(Genre::Procedural, cues.has(Cue::Procedural) || is_step, 0.5);
            votes.cast(Genre::Episodic, cues.has(Cue::Episodic), 0.5);
        }
    }
}

fn words(sentence: &str) -> impl Iterator<Item = &str> + Clone {
    sentence.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty())
}

fn ends_in(word: &str, endings: &[&str]) -> bool {
    word.chars().count() > 4 && endings.iter().any(|ending| word.ends_with(ending))
}

fn is_past(sentence: &str, cues: Cues) -> bool {
    let is_present =
        words(sentence).any(|word| ["is", "are", "be", "has", "ist", "sind", "wird", "werden"].contains(&word));
    let has_past_verb =
        !is_present && words(sentence).take(5).any(is_past_verb) && (sentence.is_ascii() || !cues.has(Cue::State));
    let is_participle = |word: &str| {
        word.trim_start_matches("ab").contains("ge") && ends_in(word, &["t", "en"]) || ends_in(word, &["iert"])
    };
    let is_german = words(sentence).any(|word| ["hat", "haben", "habe", "bin"].contains(&word))
        && words(sentence).last().is_some_and(is_participle);
    // In Japanese only the last verb gives the tense.
    if sentence.contains(|c| matches!(c, '\u{3040}'..='\u{309f}')) {
        return sentence.ends_with('た') || sentence.ends_with("んだ");
    }
    let is_chinese_aside = sentence.contains(['是', '为']) && !cues.has(Cue::Episodic);
    (cues.has(Cue::Past) && !is_chinese_aside) || has_past_verb || is_german
}

fn is_order(written: &str, sentence: &str, cues: Cues) -> bool {
    let starts_clause =
        |at: usize| at == 0 || (!sentence.is_ascii() && sentence[..at].ends_with([',', '再', '后', '就']));
    let is_verb = |span: &Range<usize>| starts_clause(span.start) && !sentence[span.end..].starts_with('-');
    let has_verb = cues::spans(sentence, Cue::Imperative).iter().any(is_verb);
    let states = cues.any(&[Cue::State, Cue::Semantic]) && !cues.has(Cue::Condition);
    let is_english = sentence.split(", ").take(2).any(starts_with_english_order);
    let is_russian =
        words(sentence).take(2).any(|word| ends_in(word, &["ите", "йте", "ьте", "ить", "ать", "ять", "уть"]));
    let is_infinitive = |word: &str| word.starts_with(char::is_lowercase) && ends_in(word, &["en", "ern", "eln"]);
    let is_german = words(written).nth(1) == Some("Sie")
        || (words(written).last().is_some_and(is_infinitive) && !sentence.contains(" the ") && !states);
    let is_japanese = ["ください", "こと", "ましょう"].iter().any(|ending| sentence.ends_with(ending))
        || (sentence.contains('を')
            && !sentence.contains('は')
            && !sentence.ends_with("いる")
            && !sentence.ends_with("います"));
    // "Backups are kept" starts like an order, and "Check that it is up" is one.
    let is_subject = states && ["is", "are"].iter().any(|verb| words(sentence).take(3).any(|word| word == *verb));
    (has_verb && !is_subject) || (is_english && !states) || is_russian || is_german || is_japanese
}

/// "Lift the lid": a first word that stands bare before an article gives an order.
fn starts_with_english_order(clause: &str) -> bool {
    let mut opening = words(clause);
    let (first, second) = (opening.next().unwrap_or_default(), opening.next().unwrap_or_default());
    ["the", "it", "them", "a", "an", "your", "all", "any"].contains(&second)
        && !["s", "ed", "ing", "ly"].iter().any(|ending| first.ends_with(ending))
        && !terms(first).is_empty()
}
