//! The words of the index that a word of a query is a part or a typo of.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memmem, memrchr};

use super::index::{Checked, Found, View};
use super::references::KEY_MARK;
use super::wanted::{Likeness, Wanted};

/// One letter starts thousands of words. The shortest are the likeliest to be meant.
const MOST_VARIANTS: usize = 128;

/// The words that start with the wanted word's root and, if `worst` allows, those that have it inside.
pub fn partly_like<'a>(view: &View<'a>, wanted: &Wanted, worst: Likeness) -> Checked<Vec<Found<'a>>> {
    let Some(root) = wanted.root() else { return Ok(Vec::new()) };
    let takes_fragments = worst >= Likeness::Fragment && wanted.may_be_fragment();
    let needle = if takes_fragments { root.to_owned() } else { format!("\n{root}") };
    view.choose_words(MOST_VARIANTS, |vocabulary| {
        let mut found: Vec<(Likeness, Range<usize>)> = Vec::new();
        for at in memmem::find_iter(vocabulary, &needle).map(|at| at + needle.len() - root.len()) {
            let start = memrchr(b'\n', &vocabulary[..at]).map_or(0, |before| before + 1);
            let end = memchr(b'\n', &vocabulary[at..]).map_or(vocabulary.len(), |length| at + length);
            if vocabulary[start] != KEY_MARK && found.last().is_none_or(|(_, last)| last.start != start) {
                found.push((if at == start { Likeness::Prefix } else { Likeness::Fragment }, start..end));
            }
        }
        found
    })
}

pub fn mistyped<'a>(view: &View<'a>, wanted: &Wanted) -> Checked<Vec<Found<'a>>> {
    let allowed = wanted.typos_allowed();
    if allowed == 0 {
        return Ok(Vec::new());
    }
    let is_meant = |word: &[u8]| {
        wanted.may_be_typo_of(word, allowed)
            && word.first() != Some(&KEY_MARK)
            && str::from_utf8(word).is_ok_and(|word| wanted.is_typo_of(word, allowed))
    };
    view.choose_words(MOST_VARIANTS, |vocabulary| {
        let words = memchr_iter(b'\n', vocabulary).scan(0, |start, end| Some(std::mem::replace(start, end + 1)..end));
        words.filter(|word| is_meant(&vocabulary[word.clone()])).map(|word| (Likeness::Typo, word)).collect()
    })
}
