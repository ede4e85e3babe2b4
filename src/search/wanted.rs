//! One word of a query, and the ways in which a word of a text can be like it.

use super::lexicon;
use super::words::is_unspaced;

/// A typo has no stem, so "bakcup" finds "backups" by these.
const ENDINGS: [&str; 4] = ["", "s", "ed", "ing"];

/// Best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likeness {
    Same,
    Form,
    Prefix,
    Fragment,
    Typo,
}

impl Likeness {
    pub fn weight(self) -> f32 {
        match self {
            Self::Same => 1.0,
            Self::Form => 0.96,
            Self::Prefix => 0.6,
            Self::Fragment => 0.4,
            Self::Typo => 0.3,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Wanted {
    /// Folded.
    pub text: String,
    pub stem: String,
    /// The words of an identifier, a date or a number such as 16:00. They match only in a row.
    pub parts: Vec<String>,
    pub is_unfinished: bool,
    /// It names the query's period, so whatever was written then matches it.
    pub is_date: bool,
}

impl Wanted {
    pub fn new(text: &str) -> Self {
        Self { text: text.into(), stem: lexicon::stem(text).into(), ..Self::default() }
    }

    /// Adds a word that has to follow. No single word has a space, so only the parts can match from then on.
    pub fn join(&mut self, next: &str) {
        if self.parts.is_empty() {
            self.parts.push(self.text.clone());
        }
        self.parts.push(next.into());
        self.text.extend([" ", next]);
        self.stem.clone_from(&self.text);
    }

    /// What every word that matches in part contains, if any can.
    pub fn root(&self) -> Option<&str> {
        let shared: usize =
            self.text.chars().zip(self.stem.chars()).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum();
        let root = Some(&self.text[..shared]).filter(|root| root.chars().count() >= 4).unwrap_or(&self.text);
        ((self.is_unfinished || self.may_be_fragment()) && !self.text.contains(' ')).then_some(root)
    }

    pub fn may_be_fragment(&self) -> bool {
        match self.text.chars().count() {
            1 => self.text.starts_with(is_unspaced),
            length => length >= 3,
        }
    }

    /// How a word matches as a prefix or a fragment, if it does.
    pub fn in_part(&self, word: &str) -> Option<Likeness> {
        let at = word.find(self.root()?)?;
        let likeness = if at == 0 { Likeness::Prefix } else { Likeness::Fragment };
        let matches = at == 0 || (self.may_be_fragment() && word.contains(&self.text));
        (matches && (word.starts_with(is_unspaced) || !lexicon::is_stop_word(word))).then_some(likeness)
    }

    /// How many slips of the finger are forgiven. In a short word or a number, one makes something else.
    pub fn typos_allowed(&self) -> usize {
        match self.text.chars().count() {
            _ if self.text.contains(|c: char| c.is_numeric() || c == ' ') => 0,
            ..4 => 0,
            4..9 => 1,
            _ => 2,
        }
    }

    /// A quick test that every word passes of which this is a typo.
    pub fn may_be_typo_of(&self, word: &[u8], allowed: usize) -> bool {
        let own = self.text.as_bytes();
        let width = if own.first().is_some_and(u8::is_ascii) { 1 } else { 2 };
        ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending.as_bytes())).any(|word| {
            own.len().abs_diff(word.len()) <= allowed * width
                && (own.first() == word.first() || own.last() == word.last())
                && word.iter().filter(|byte| !own.contains(byte)).nth(allowed * width).is_none()
        })
    }

    pub fn is_typo_of(&self, word: &str, allowed: usize) -> bool {
        let mut bases = ENDINGS.iter().filter_map(|ending| word.strip_suffix(ending));
        let is_close =
            |base: &str| (base.len() > 4 || base == word) && strsim::osa_distance(&self.text, base) <= allowed;
        allowed > 0 && bases.any(is_close) && !lexicon::is_stop_word(word)
    }
}
