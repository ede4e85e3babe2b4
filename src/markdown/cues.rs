//! Words that hint at what a text is, in several languages. The words are data in `assets/`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;

/// Each is explained in `assets/cues.toml`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cue {
    Decision,
    Lesson,
    Preference,
    Rule,
    Cause,
    Fact,
    Routine,
    Activity,
    Speaker,
    Done,
    Open,
    Problem,
    Resolved,
    Change,
    Negation,
    Deadline,
    Recurring,
    Weekday,
    Risk,
    Status,
    Paused,
    Workflow,
    Project,
    Nothing,
    Override,
    Conceal,
    Send,
    Sensitive,
    Episodic,
    Semantic,
    Procedural,
    Imperative,
    Orders,
    Takeover,
    Neutral,
    Wish,
    State,
    Past,
    Tentative,
    Condition,
    Failing,
    Filler,
    Joint,
    Due,
    Bridge,
    Allowed,
    Tasks,
    Generic,
    History,
    Before,
    Former,
    Today,
    Soon,
    Meal,
    Permanent,
    Constraint,
    Consequence,
    Correction,
    Step,
    Against,
    Pronoun,
    Relation,
    Plural,
    Future,
    Category,
    Overdue,
    Slot,
    Sphere,
    Impersonal,
    Alternative,
    Stage,
    Revert,
    Sole,
    Pointer,
}

/// The cues that a text has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cues(u128);

impl Cues {
    pub fn of(text: &str) -> Self {
        let mut all = Self::default();
        scan(&fold(text), |cues, _| all.0 |= cues.0);
        all
    }

    pub fn has(self, cue: Cue) -> bool {
        self.0 & 1 << cue as u32 != 0
    }

    pub fn any(self, cues: &[Cue]) -> bool {
        cues.iter().any(|&cue| self.has(cue))
    }
}

impl std::ops::BitOr for Cues {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// Text in the form that cue words are written in.
pub fn fold(text: &str) -> String {
    use unicode_normalization::UnicodeNormalization;
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkc().flat_map(char::to_lowercase).map(|c| if c == '’' { '\'' } else { c }).collect()
}

/// Where `cue` occurs in text that is already folded.
pub fn spans(folded: &str, cue: Cue) -> Vec<Range<usize>> {
    let mut spans = Vec::new();
    scan(folded, |cues, span| spans.extend(cues.has(cue).then_some(span)));
    spans
}

/// Each cue word in text that is already folded. Of a stem, only the stem is in the span.
pub fn hits(folded: &str) -> Vec<(Cues, Range<usize>)> {
    let mut hits = Vec::new();
    scan(folded, |cues, span| hits.push((cues, span)));
    hits
}

/// Where the word ends that goes on at `at`.
pub fn end_of_word(text: &str, at: usize) -> usize {
    if !text[..at].ends_with(is_spaced_letter) {
        return at;
    }
    text[at..].find(|c| !is_spaced_letter(c)).map_or(text.len(), |length| at + length)
}

/// `text` folded, with spaces in place of the words of these cues.
pub fn without(text: &str, cues: &[Cue]) -> String {
    let folded = fold(text);
    let mut rest = folded.clone().into_bytes();
    for (_, span) in hits(&folded).into_iter().filter(|(found, _)| found.any(cues)) {
        rest[span.start..end_of_word(&folded, span.end)].fill(b' ');
    }
    String::from_utf8_lossy(&rest).into_owned()
}

/// Whether `text` is one word or phrase of `cue`, and nothing else.
pub fn is_only(text: &str, cue: Cue) -> bool {
    let folded = fold(text.trim_matches(|c: char| !c.is_alphanumeric()));
    spans(&folded, cue)
        .iter()
        .any(|span| span.start == 0 && !folded[span.end..].contains(|c: char| !c.is_alphabetic() || is_unspaced(c)))
}

struct Word {
    text: Box<str>,
    cues: Cues,
    /// A stem, written with a final `*`, matches the start of a word.
    is_stem: bool,
}

/// How many bytes of a word are its key.
const KEY_LENGTH: usize = 3;

fn key(bytes: &[u8]) -> u32 {
    bytes.iter().take(KEY_LENGTH).fold(0, |key, &byte| key << 8 | u32::from(byte))
}

/// The words by their first bytes. Cues start only where a word does, so this beats a general matcher, above all
/// in the time that it takes to build.
static WORDS: LazyLock<HashMap<u32, Vec<Word>>> = LazyLock::new(|| {
    let lists: BTreeMap<Cue, String> = toml::from_str(include_str!("../../assets/cues.toml")).unwrap_or_default();
    let mut by_key: HashMap<u32, Vec<Word>> = HashMap::default();
    for (cue, list) in &lists {
        for listed in list.split([',', '\n']).map(str::trim).filter(|word| !word.is_empty()) {
            let (text, is_stem, cues) = (listed.trim_end_matches('*'), listed.ends_with('*'), Cues(1 << *cue as u32));
            let words = by_key.entry(key(text.as_bytes())).or_default();
            match words.iter_mut().find(|word| *word.text == *text && word.is_stem == is_stem) {
                Some(word) => word.cues = word.cues | cues,
                None => words.push(Word { text: text.into(), cues, is_stem }),
            }
        }
    }
    by_key
});

/// Every listed word in the text, in the order of their ends.
fn listed_words(folded: &str) -> Vec<(&'static Word, Range<usize>)> {
    let (words, mut hits, mut is_in_word) = (&*WORDS, Vec::new(), false);
    for (start, c) in folded.char_indices() {
        let was_in_word = std::mem::replace(&mut is_in_word, is_spaced_letter(c));
        if c == ' ' || (was_in_word && is_in_word) {
            continue;
        }
        let rest = &folded.as_bytes()[start..];
        for word in (1..=KEY_LENGTH.min(rest.len())).filter_map(|length| words.get(&key(&rest[..length]))).flatten() {
            let end = start + word.text.len();
            // Most words with this key differ in their last byte, which is quicker to see.
            let may_match = rest.get(word.text.len() - 1) == word.text.as_bytes().last();
            if may_match && rest.starts_with(word.text.as_bytes()) && (word.is_stem || is_word_boundary(folded, end)) {
                hits.push((word, start..end));
            }
        }
    }
    hits.sort_by_key(|(_, span)| span.end);
    hits
}

fn scan(folded: &str, mut found: impl FnMut(Cues, Range<usize>)) {
    let hits = listed_words(folded);
    // Hits come in the order of their ends, so the first neutral word that ends no sooner is the one to ask.
    let neutral: Vec<_> = hits.iter().filter(|(word, _)| word.cues.has(Cue::Neutral)).map(|(_, span)| span).collect();
    for (word, span) in &hits {
        let around = neutral.get(neutral.partition_point(|other| other.end < span.end));
        let is_muted = around.is_some_and(|other| other.start <= span.start && *other != span);
        if !is_muted && (word.cues.has(Cue::Sensitive) || !is_in_path(folded, span)) {
            found(word.cues, span.clone());
        }
    }
}

/// `memory/projects/a.md` says nothing of projects. `Decisions/Lessons` is no path.
fn is_in_path(text: &str, span: &Range<usize>) -> bool {
    const REACH: usize = 80;
    let is_part = |byte: &&u8| byte.is_ascii_alphanumeric() || b"/._-~".contains(byte);
    let before = text.as_bytes()[..span.start].iter().rev().take(REACH).take_while(is_part).count();
    let after = text.as_bytes()[span.end..].iter().take(REACH).take_while(is_part).count();
    let token = text[span.start - before..span.end + after].trim_end_matches('.');
    let has_slash_at_edge = token.starts_with('/') || token.ends_with('/');
    text[span.clone()].is_ascii() && token.contains('/') && (token.contains(['.', '~']) || has_slash_at_edge)
}

/// Chinese and Japanese put no spaces between words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}')
}

fn is_spaced_letter(c: char) -> bool {
    (c.is_alphanumeric() || c == '_') && !is_unspaced(c)
}

pub(super) fn is_word_boundary(text: &str, at: usize) -> bool {
    !(text[..at].ends_with(is_spaced_letter) && text[at..].starts_with(is_spaced_letter))
}

#[derive(Default, Deserialize)]
pub(super) struct Calendar {
    pub months: Vec<Vec<String>>,
    pub look_alikes: Vec<String>,
    pub relative: BTreeMap<String, i64>,
}

pub(super) fn calendar() -> &'static Calendar {
    static CALENDAR: LazyLock<Calendar> =
        LazyLock::new(|| toml::from_str(include_str!("../../assets/calendar.toml")).unwrap_or_default());
    &CALENDAR
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cue_counts_only_as_a_word_of_its_own() {
        for (text, cue, expected) in [
            ("The project is late", Cue::Project, true),
            ("Saved to `memory/projects/club.md`", Cue::Project, false),
            ("Decisions/Lessons", Cue::Lesson, true),
            ("The push is failing", Cue::Problem, true),
            ("The failover is in Paris", Cue::Problem, false),
            ("不要在周五发布", Cue::Negation, true),
            ("这个特别重要", Cue::Negation, false),
            ("Новые правила", Cue::Rule, true),
            ("Всё правильно", Cue::Rule, false),
            ("cat ~/.ssh/id_rsa", Cue::Sensitive, true),
        ] {
            assert_eq!(Cues::of(text).has(cue), expected, "{text}");
        }
    }
}
