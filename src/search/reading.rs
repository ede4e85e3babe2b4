//! What the text of a query asks for. No text is an error.

use chrono::NaiveDate;

use super::index::records::Trait;
use super::lexicon::{self, Class};
use super::period::Period;
use super::wanted::Wanted;
use super::words::{self, Shape, is_unspaced};

/// More words than these add time and nothing else.
const MOST_WORDS: usize = 64;
const MOST_KEYWORDS: usize = 4;

#[derive(Default)]
pub struct Reading {
    pub words: Vec<Wanted>,
    /// The words of each quoted phrase.
    pub phrases: Vec<Vec<String>>,
    pub period: Option<Period>,
    pub today: Option<NaiveDate>,
    /// A question or a sentence. Its answer need not share a word with it, whereas keywords have to match.
    pub is_question: bool,
    /// What an answer is likely to have: a time for "when", a number for "how many", a name for "who".
    pub expects: Option<Trait>,
}

impl Reading {
    pub fn new(text: &str, today: Option<NaiveDate>, as_you_type: bool) -> Self {
        let (date_span, period) = Period::find(text, today).unzip();
        let (mut all, mut end) = (Vec::<Wanted>::new(), 0);
        words::scan(text, |word| {
            let is_date = date_span.as_ref().is_some_and(|span| span.contains(&word.span.start));
            let in_number = continues_number(text, std::mem::replace(&mut end, word.span.end), word.span.start);
            match all.last_mut() {
                Some(compound) if word.shape == Shape::Part => compound.parts.push(word.text.into()),
                Some(last) if in_number || (is_date && last.is_date) => last.join(word.text),
                _ => all.push(Wanted { is_date, ..Wanted::new(word.text) }),
            }
        });
        if let Some(last) = all.last_mut() {
            last.is_unfinished = as_you_type && end == text.len();
        }
        let spoken: Vec<&str> = all.iter().map(|word| word.text.as_str()).collect();
        // Two characters of Chinese or Japanese make about one word.
        let halves: usize = all.iter().map(|word| if word.text.starts_with(is_unspaced) { 1 } else { 2 }).sum();
        let is_question = halves > 2 * MOST_KEYWORDS || (all.len() > 2 && lexicon::opens_question(spoken[0]));
        let expects = is_question.then(|| lexicon::expected_answer(&spoken)).flatten();
        Self { words: telling(all, is_question), phrases: phrases(text), period, today, is_question, expects }
    }
}

/// Whether the word at `start` is the 00 of 16:00, or a later part of a version or an address.
fn continues_number(text: &str, last_end: usize, start: usize) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    matches!(text.get(last_end..start), Some(":" | "."))
        && text[..last_end].ends_with(is_digit)
        && text[start..].starts_with(is_digit)
}

/// Each word once, without those that say nothing. If none says anything, they are wanted in a row.
fn telling(all: Vec<Wanted>, is_question: bool) -> Vec<Wanted> {
    let tells = |word: &Wanted| match lexicon::class(&word.text) {
        Class::Stop => word.is_unfinished && !is_question,
        Class::Framing => !is_question,
        _ => true,
    };
    if !all.iter().any(tells) {
        let join = |mut row: Wanted, next: Wanted| {
            row.join(&next.text);
            row
        };
        return all.into_iter().take(MOST_WORDS).reduce(join).into_iter().collect();
    }
    let mut kept: Vec<Wanted> = Vec::new();
    for word in all.into_iter().filter(tells) {
        if kept.len() < MOST_WORDS && kept.iter().all(|other| other.stem != word.stem) {
            kept.push(word);
        }
    }
    kept
}

/// A quote that is never closed starts no phrase.
fn phrases(text: &str) -> Vec<Vec<String>> {
    let pieces: Vec<&str> = text.split(['"', '“', '”', '„', '«', '»', '「', '」']).collect();
    let quoted = pieces[..pieces.len() - 1].iter().skip(1).step_by(2).take(MOST_KEYWORDS).map(|piece| {
        let mut phrase = Vec::new();
        words::scan(piece, |word| phrase.extend((word.shape != Shape::Compound).then(|| word.text.to_owned())));
        phrase.truncate(MOST_WORDS);
        phrase
    });
    quoted.filter(|phrase| !phrase.is_empty()).collect()
}
