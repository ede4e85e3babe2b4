//! Words that hint at what a text is, in several languages. The words are data in `assets/`.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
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
}

/// The cues that a text has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cues(u32);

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

/// Whether `text` is one word or phrase of `cue`, and nothing else.
pub fn is_only(text: &str, cue: Cue) -> bool {
    let folded = fold(text.trim_matches(|c: char| !c.is_alphanumeric()));
    spans(&folded, cue)
        .iter()
        .any(|span| span.start == 0 && !folded[span.end..].contains(|c: char| !c.is_alphabetic() || is_unspaced(c)))
}

struct Word {
    cues: Cues,
    /// A stem, written with a final `*`, matches the start of a word.
    is_stem: bool,
}

static WORDS: LazyLock<(Option<AhoCorasick>, Vec<Word>)> = LazyLock::new(|| {
    let lists: BTreeMap<Cue, String> = toml::from_str(include_str!("../../assets/cues.toml")).unwrap_or_default();
    let mut words: BTreeMap<&str, Cues> = BTreeMap::new();
    for (cue, list) in &lists {
        for word in list.split([',', '\n']).map(str::trim).filter(|word| !word.is_empty()) {
            words.entry(word).or_default().0 |= 1 << *cue as u32;
        }
    }
    let finder = AhoCorasick::builder()
        .match_kind(MatchKind::Standard)
        .build(words.keys().map(|word| word.trim_end_matches('*')));
    (finder.ok(), words.iter().map(|(word, &cues)| Word { cues, is_stem: word.ends_with('*') }).collect())
});

fn scan(folded: &str, mut found: impl FnMut(Cues, Range<usize>)) {
    let (finder, words) = &*WORDS;
    for hit in finder.iter().flat_map(|finder| finder.find_overlapping_iter(folded)) {
        let word = &words[hit.pattern().as_usize()];
        if is_word_boundary(folded, hit.start()) && (word.is_stem || is_word_boundary(folded, hit.end())) {
            found(word.cues, hit.range());
        }
    }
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
    pub relative: BTreeMap<String, i64>,
}

pub(super) fn calendar() -> &'static Calendar {
    static CALENDAR: LazyLock<Calendar> =
        LazyLock::new(|| toml::from_str(include_str!("../../assets/calendar.toml")).unwrap_or_default());
    &CALENDAR
}
