//! The words of the index that a word of a query is a part or a typo of.

use std::ops::Range;

use memchr::memmem;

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
            let Range { start, end } = word_around(vocabulary, at);
            if vocabulary[start] != KEY_MARK && found.last().is_none_or(|(_, last)| last.start != start) {
                found.push((if at == start { Likeness::Prefix } else { Likeness::Fragment }, start..end));
            }
        }
        found
    })
}

pub fn mistyped<'a>(view: &View<'a>, wanted: &Wanted) -> Checked<Vec<Found<'a>>> {
    let allowed = wanted.typos_allowed();
    let (&[first, .., last], 1..) = (wanted.text.as_bytes(), allowed) else { return Ok(Vec::new()) };
    let is_meant = |word: &[u8]| {
        wanted.may_be_typo_of(word, allowed)
            && word.first() != Some(&KEY_MARK)
            && str::from_utf8(word).is_ok_and(|word| wanted.is_typo_of(word, allowed))
    };
    view.choose_words(MOST_VARIANTS, |vocabulary| {
        // A typo keeps the first letter or the last, and a scan for those skips most of the words.
        let (start, end) = ([b'\n', first], [last, b'\n']);
        let with_first = memmem::find_iter(vocabulary, &start).map(|at| word_around(vocabulary, at + 1));
        let with_last = memmem::find_iter(vocabulary, &end).map(|at| word_around(vocabulary, at));
        let words = with_first.chain(with_last.filter(|word| vocabulary[word.start] != first));
        words.filter(|word| is_meant(&vocabulary[word.clone()])).map(|word| (Likeness::Typo, word)).collect()
    })
}

/// Words are short, so plain loops beat `memchr`.
fn word_around(vocabulary: &[u8], at: usize) -> Range<usize> {
    let start = vocabulary[..at].iter().rposition(|byte| *byte == b'\n').map_or(0, |before| before + 1);
    start..vocabulary[at..].iter().position(|byte| *byte == b'\n').map_or(vocabulary.len(), |length| at + length)
}
