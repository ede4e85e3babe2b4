//! An entry as clauses of words and values. `comparison` tells from these a repeat from a changed fact.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;

use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{dates, syntax};
use crate::search::terms;

/// A longer text is compared with nothing: it is no single statement.
const LONGEST: usize = 1500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Time,
    Money,
    /// Versions, addresses and the digits in a name.
    Dotted,
    Number,
    Date,
    Weekday,
}

#[derive(Clone, Debug)]
pub struct Value {
    pub class: Class,
    /// As written, but folded.
    pub text: String,
    /// The same for `09:00`, `9:00` and `9am`.
    key: String,
}

impl Value {
    /// Whether one could take the other's place. Version 1.9 may become 1.10.2.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_version =
            |value: &Self| matches!(value.class, Class::Number | Class::Dotted) && value.text.contains('.');
        self.class == other.class || (is_version(self) && is_version(other))
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.class == other.class && self.key == other.key
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Word(String),
    Value(Value),
    /// A word of change, trouble or denial.
    Mark(Cues),
    /// The end of a clause.
    Break,
}

#[derive(Debug, Default)]
pub struct Statement {
    /// As written, without its checkbox and closing date.
    pub text: String,
    pub tokens: Vec<Token>,
    /// Its words, without values, marks and fillers.
    pub subject: Vec<String>,
    /// The words that are written like names: with a capital, as an identifier or as code.
    pub names: Vec<String>,
    /// What it says has been left behind: `npm` in "from npm to pnpm".
    pub former: Vec<String>,
    /// The number that names its subject, as in "Batch 102 gave 120 bottles".
    pub serial: Option<String>,
    /// The tickets that it names, such as `OPS-12` or `#431`.
    pub tickets: Vec<String>,
    pub cues: Cues,
    pub is_question: bool,
}

const MARKS: [Cue; 8] =
    [Cue::Change, Cue::Problem, Cue::Failing, Cue::Resolved, Cue::Open, Cue::Negation, Cue::Decision, Cue::Lesson];

impl Statement {
    pub fn of(text: &str) -> Self {
        let text = without_stamp(syntax::without_checkbox(text));
        let (cues, is_question) = (Cues::of(text), text.ends_with(['?', '？']));
        if text.len() > LONGEST {
            return Self { cues, is_question, ..Self::default() };
        }
        let folded = cues::fold(text);
        let tokens = tokens(&folded);
        let former = if cues.has(Cue::Former) { cues::spans(&folded, Cue::Former) } else { Vec::new() };
        let after_former = former.into_iter().filter_map(|span| words(&folded[span.end..]).into_iter().next());
        let (names, former) = (names(text, cues.has(Cue::Change)), after_former.take(3).collect());
        Self {
            text: text.into(),
            subject: words_in(&tokens).cloned().collect(),
            tokens,
            names,
            former,
            serial: serial(text),
            tickets: tickets(text),
            cues,
            is_question,
        }
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> + Clone {
        self.tokens.iter().filter_map(|token| if let Token::Value(value) = token { Some(value) } else { None })
    }

    pub fn has_value(&self, value: &Value) -> bool {
        self.values().any(|own| own == value)
    }

    /// The positions of the tokens in the clause that holds the one at `at`.
    pub fn clause_around(&self, at: usize) -> Range<usize> {
        let is_break = |token: &Token| *token == Token::Break;
        let start = self.tokens[..at].iter().rposition(is_break).map_or(0, |before| before + 1);
        start..self.tokens[at..].iter().position(is_break).map_or(self.tokens.len(), |length| at + length)
    }

    pub fn mark(&self, cues: &[Cue]) -> Option<usize> {
        self.tokens.iter().position(|token| matches!(token, Token::Mark(found) if found.any(cues)))
    }

    /// How much it says, in words.
    pub fn length(&self) -> f32 {
        weight(&self.subject) + self.values().count() as f32
    }
}

fn names(text: &str, has_change: bool) -> Vec<String> {
    let is_name = |word: &&str| {
        let is_identifier =
            word.is_ascii() && word.trim_matches(|c: char| !c.is_alphanumeric()).contains(['-', '.', '/', '_']);
        is_identifier || word.contains(char::is_uppercase)
    };
    // Any sentence starts with a capital, so the first word needs more to be a name: "Bo Lind", "Bo is now ...".
    let mut following = text.split_whitespace().skip(1);
    let opens_with_name = following.clone().next().is_some_and(|second| second.starts_with(char::is_uppercase))
        || (has_change && following.by_ref().take(2).any(|word| cues::is_only(word, Cue::Change)));
    let pieces = text.split(|c: char| c.is_whitespace() || cues::is_unspaced(c));
    let written_so = pieces.skip(usize::from(!opens_with_name)).filter(is_name);
    written_so.chain(text.split('`').skip(1).step_by(2)).flat_map(words).collect()
}

fn tickets(text: &str) -> Vec<String> {
    let is_ticket = |word: &&str| {
        let prefix = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_project = |key: &str| key.len() > 1 && key.bytes().all(|byte| byte.is_ascii_uppercase());
        prefix.len() < word.len() && (prefix == "#" || prefix.strip_suffix('-').is_some_and(is_project))
    };
    text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '#' | '-'))
        .filter(is_ticket)
        .map(Into::into)
        .collect()
}

fn serial(text: &str) -> Option<String> {
    let mut words = text.split_whitespace().skip_while(|word| terms(word).is_empty());
    let (first, second, _) = (words.next()?, words.next()?, words.next()?);
    let is_numbered = |word: &str| word.contains(|c: char| c.is_ascii_digit()) && dates::find(word).is_empty();
    let number = second.trim_start_matches('#').trim_end_matches([':', ',']);
    let is_plain_number = number.bytes().all(|byte| byte.is_ascii_digit()) && !first.ends_with([':', '：']);
    let is_code = first.is_ascii() && first.contains(char::is_alphabetic) && is_numbered(first);
    if is_code {
        Some(first.to_lowercase())
    } else {
        (is_plain_number && is_numbered(number) && !first.contains(cues::is_unspaced)).then(|| number.into())
    }
}

pub fn words_in(tokens: &[Token]) -> impl DoubleEndedIterator<Item = &String> + Clone {
    tokens.iter().filter_map(|token| if let Token::Word(word) = token { Some(word) } else { None })
}

/// A Chinese character is about half a word.
pub fn weight<'a>(words: impl IntoIterator<Item = &'a String>) -> f32 {
    words.into_iter().map(|word| if word.len() == 3 && word.starts_with(cues::is_unspaced) { 0.5 } else { 1.0 }).sum()
}

/// `text` without a closing note such as `(2026-04-16)` or `(Tasks, archived 2026-04-20)`.
pub fn without_stamp(text: &str) -> &str {
    let text = text.trim_end();
    let note =
        text.trim_end_matches(['.', '。']).strip_suffix([')', '）']).and_then(|text| text.rsplit_once(['(', '（']));
    let is_stamp = |note: &str| {
        dates::find(note).last().is_some_and(|date| date.span.end == note.len()) && !Cues::of(note).has(Cue::Deadline)
    };
    note.filter(|(_, note)| is_stamp(note)).map_or(text, |(before, _)| before.trim_end())
}

/// The stems in `text`. Chinese and Japanese go by single characters, which survive rewording better than pairs.
pub fn words(text: &str) -> Vec<String> {
    static SYNONYMS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
        let groups = include_str!("../../assets/synonyms.txt").lines().filter(|line| !line.starts_with('#')).map(terms);
        groups.flat_map(|group| group.clone().into_iter().map(move |word| (word, group[0].clone()))).collect()
    });
    let is_katakana = |c: char| matches!(c, '\u{30a1}'..='\u{30fa}' | 'ー');
    let mut words = Vec::new();
    let mut rest = text.trim();
    while let Some(first) = rest.chars().next() {
        let end = match first {
            _ if is_katakana(first) => rest.find(|c| !is_katakana(c)),
            _ if cues::is_unspaced(first) => Some(first.len_utf8()),
            _ => rest.find(cues::is_unspaced),
        };
        let (run, later) = rest.split_at(end.unwrap_or(rest.len()));
        match first {
            _ if is_katakana(first) => words.push(run.trim_end_matches('ー').to_owned()),
            // Hiragana spell the grammar.
            '\u{3040}'..='\u{309f}' => {}
            _ => words.extend(terms(run).into_iter().map(|word| SYNONYMS.get(&word).cloned().unwrap_or(word))),
        }
        rest = later;
    }
    words
}

fn tokens(text: &str) -> Vec<Token> {
    // None stands for text that is left out.
    let mut special: Vec<(Range<usize>, Option<Token>)> = Vec::new();
    let value =
        |class, span: &Range<usize>, key| Some(Token::Value(Value { class, text: text[span.clone()].into(), key }));
    for mention in dates::find(text) {
        let is_stamp = !text[..mention.span.start].contains(char::is_alphanumeric);
        let token = value(Class::Date, &mention.span, format!("{:?}", mention.reading)).filter(|_| !is_stamp);
        special.push((mention.span, token));
    }
    special.extend(numbers(text).map(|(class, span, key)| (span.clone(), value(class, &span, key))));
    for (found, stem) in cues::hits(text) {
        let span = stem.start..cues::end_of_word(text, stem.end);
        match () {
            () if found.has(Cue::Weekday) => {
                special.push((span.clone(), value(Class::Weekday, &span, text[stem].into())))
            }
            () if found.any(&MARKS) => special.push((span, Some(Token::Mark(found)))),
            () if found.has(Cue::Joint) => special.push((span, Some(Token::Break))),
            () if found.any(&[Cue::Filler, Cue::Permanent]) => special.push((span, None)),
            () => {}
        }
    }
    for (at, mark) in text.match_indices(['.', ',', ';', ':', '(', '—', '。', '、', '\n']) {
        let ends_clause = !mark.is_ascii() || !text[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric());
        special.extend(ends_clause.then_some((at..at + mark.len(), Some(Token::Break))));
    }
    special.sort_by_key(|(span, _)| (span.start, std::cmp::Reverse(span.end)));

    let (mut tokens, mut done) = (Vec::new(), 0);
    for (span, token) in special {
        if span.start >= done {
            tokens.extend(words(&text[done..span.start]).into_iter().map(Token::Word).chain(token));
            done = span.end;
        }
    }
    tokens.extend(words(&text[done..]).into_iter().map(Token::Word));
    tokens
}

fn numbers(text: &str) -> impl Iterator<Item = (Class, Range<usize>, String)> {
    let is_part = |c: char| c.is_ascii_digit() || matches!(c, '.' | ',' | ':');
    let runs = text.split(move |c| !is_part(c)).map(|run| run.trim_matches(['.', ',', ':']));
    runs.filter(|run| !run.is_empty()).map(move |run| {
        let start = run.as_ptr().addr() - text.as_ptr().addr();
        let (before, after) = (&text[..start], text[start + run.len()..].trim_start());
        let unit = ["am", "pm", "点", "時", "uhr"].into_iter().find(|unit| {
            after
                .strip_prefix(unit)
                .is_some_and(|rest| !rest.starts_with(|c: char| c.is_ascii_alphabetic() || c == '間'))
        });
        let end = unit.map_or(start + run.len(), |unit| text.len() - after.len() + unit.len());
        let key = run.replace(',', "");
        match () {
            () if before.strip_suffix('-').unwrap_or(before).ends_with(|c: char| c.is_ascii_alphabetic()) => {
                (Class::Dotted, start..start + run.len(), key)
            }
            () if unit.is_some() || run.contains(':') && !run.contains('.') => {
                (Class::Time, start..end, clock(run, unit))
            }
            () if before.ends_with(['€', '$', '£', '¥']) || after.starts_with(['€', '元', '円', '₽']) => {
                (Class::Money, start..end, key)
            }
            () if run.matches('.').count() > 1 => (Class::Dotted, start..end, key),
            () => (Class::Number, start..end, key),
        }
    })
}

fn clock(digits: &str, unit: Option<&str>) -> String {
    let (hour, minute) = digits.split_once([':', '.']).unwrap_or((digits, "00"));
    match (hour.parse::<u8>(), unit) {
        (Ok(hour), Some("pm")) => format!("{}:{minute}", hour % 12 + 12),
        (Ok(hour), Some("am")) => format!("{}:{minute}", hour % 12),
        (Ok(hour), _) => format!("{hour}:{minute}"),
        (Err(_), _) => digits.into(),
    }
}
