//! What sets two texts apart although they have the same words: their signs, their code, and which side of "over" a word is on.

use std::collections::BTreeSet;

use super::statement::words;
use crate::markdown::cues::{self, Cue};

pub(super) fn is_contrast(a: &str, b: &str) -> bool {
    a != b && (signs(a) != signs(b) || has_other_literals(a, b) || has_swapped_sides(a, b))
}

/// Paths and code count letter by letter: `./build` is not `/build`.
fn has_other_literals(a: &str, b: &str) -> bool {
    let has_own = |text: &str, other: &str| {
        let mut literals = pieces(text).filter(|(piece, is_code)| *is_code || piece.contains('/'));
        literals.any(|(literal, _)| pieces(other).all(|(piece, _)| piece != literal))
    };
    has_own(a, b) && has_own(b, a)
}

/// The words of a text as they are spelt, each with whether it stands in code.
fn pieces(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let parts = text.split('`').zip([false, true].into_iter().cycle());
    parts.flat_map(|(part, is_code)| {
        let words = part.split(|c: char| c.is_whitespace() || cues::is_unspaced(c)).filter(|word| !word.is_empty());
        words.map(move |word| {
            (if is_code { word } else { word.trim_end_matches(['.', ',', ';', ')', '。', '，']) }, is_code)
        })
    })
}

/// The symbols that carry meaning: `❌`, `~~`, `<`, `€`, the minus of `-18`, the end of `C++`, and flags such as `-D`.
fn signs(text: &str) -> BTreeSet<&str> {
    let mut signs = BTreeSet::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        let itself = &text[at..at + character.len_utf8()];
        let starts_word = !before.ends_with(|c: char| c.is_ascii_alphanumeric() || c == '-');
        let is_before_number = || after.trim_start_matches([' ', '=']).starts_with(|c: char| c.is_ascii_digit());
        let letters = || after.bytes().take_while(u8::is_ascii_alphabetic).count();
        signs.extend(match character {
            '❌' | '✗' | '✘' | '✖' | '⛔' | '🚫' | '👎' => Some("❌"),
            '~' if after.starts_with('~') => Some("~~"),
            '$' | '€' | '£' | '¥' | '₽' | '≠' | '≤' | '≥' => Some(itself),
            '<' | '>' if !before.ends_with(['-', '=']) && is_before_number() => Some(itself),
            '+' | '#' if before.ends_with(|c: char| c.is_ascii_alphabetic()) => Some(itself),
            '-' | '−' if starts_word && after.starts_with(|c: char| c.is_ascii_digit()) => Some("-"),
            '-' if before.ends_with([' ', '`']) && letters() > 0 => Some(&text[at..=at + letters()]),
            _ => None,
        });
    }
    signs
}

/// "Tea over coffee" and "coffee over tea"; "from A to B" and "from B to A".
pub(super) fn has_swapped_sides(a: &str, b: &str) -> bool {
    let (a, b) = (cues::fold(a), cues::fold(b));
    let of_b = cues::spans(&b, Cue::Relation);
    cues::spans(&a, Cue::Relation).into_iter().any(|ours| {
        let Some(theirs) = of_b.iter().find(|theirs| b[(*theirs).clone()] == a[ours.clone()]) else { return false };
        let [our_left, our_right, their_left, their_right] =
            [&a[..ours.start], &a[ours.end..], &b[..theirs.start], &b[theirs.end..]].map(words);
        // A word that stands on both sides, such as "old", has crossed nothing.
        let crosses = |from: &[String], to: &[String], others: [&[String]; 2]| {
            from.iter().any(|word| to.contains(word) && others.iter().all(|side| !side.contains(word)))
        };
        crosses(&our_left, &their_right, [&our_right, &their_left])
            && crosses(&our_right, &their_left, [&our_left, &their_right])
    })
}
