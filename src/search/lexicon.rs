//! What is known about a folded word: its stem, and what kind of word it is. The lists are data in `assets/`.

use std::borrow::Cow;
use std::cell::RefCell;
use std::sync::LazyLock;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use serde::Deserialize;

use super::index::records::Trait;
use super::words::is_unspaced;

pub(super) const SOURCE: &str = include_str!("../../assets/words.toml");

/// Each is explained in `assets/words.toml`.
#[derive(Default, Deserialize)]
struct Lists {
    stop: String,
    framing: String,
    time: String,
    number: String,
    irregular: String,
    asking: Asking,
}

#[derive(Default, Deserialize)]
struct Asking {
    time: String,
    number: String,
    name: String,
    other: String,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| toml::from_str(SOURCE).unwrap_or_default());

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Stop,
    Framing,
    Time,
    Number,
    Content,
}

pub(super) fn class(word: &str) -> Class {
    static CLASSES: LazyLock<HashMap<&str, Class>> = LazyLock::new(|| {
        let Lists { stop, framing, time, number, .. } = &*LISTS;
        let lists = [(framing, Class::Framing), (time, Class::Time), (number, Class::Number), (stop, Class::Stop)];
        lists.iter().flat_map(|(list, class)| list.split_ascii_whitespace().map(|word| (word, *class))).collect()
    });
    let is_particle =
        |(at, c): (usize, char)| is_unspaced(c) && CLASSES.get(&word[at..at + c.len_utf8()]) == Some(&Class::Stop);
    match CLASSES.get(word) {
        Some(&class) => class,
        None if word.parse().is_ok_and(|year: u16| (1900..2100).contains(&year)) => Class::Time,
        None if word.starts_with(|c: char| c.is_ascii_digit()) => Class::Number,
        None if word.char_indices().all(is_particle) => Class::Stop,
        None => Class::Content,
    }
}

pub(super) fn is_stop_word(word: &str) -> bool {
    class(word) == Class::Stop
}

fn phrases(list: &str) -> impl Iterator<Item = &str> {
    list.split([',', '\n']).map(str::trim).filter(|phrase| !phrase.is_empty())
}

pub(super) fn opens_question(word: &str) -> bool {
    let Asking { time, number, name, other } = &LISTS.asking;
    [time, number, name, other].into_iter().flat_map(|list| phrases(list)).any(|phrase| phrase == word)
}

/// What the first asking words of a question want in the answer.
pub(super) fn expected_answer(words: &[&str]) -> Option<Trait> {
    let Asking { time, number, name, .. } = &LISTS.asking;
    let question = format!(" {} ", words.join(" "));
    let kinds = [(time, Trait::HasTime), (number, Trait::HasNumber), (name, Trait::HasName)];
    let found = kinds.into_iter().flat_map(|(list, kind)| phrases(list).map(move |phrase| (phrase, kind)));
    let placed = found.filter_map(|(phrase, kind)| Some((question.find(&format!(" {phrase} "))?, kind)));
    // Later on, an English "when" or "who" starts a clause. Chinese and Japanese ask anywhere.
    let asking = placed
        .filter(|&(at, _)| question[..at].matches(' ').count() < 2 || question[at + 1..].starts_with(is_unspaced));
    asking.min_by_key(|&(at, _)| at).map(|(_, kind)| kind)
}

/// The same as [`stem`], for text whose words come again and again.
pub(super) fn remembered_stem(word: &str) -> String {
    const MOST_REMEMBERED: usize = 30_000;
    thread_local!(static STEMS: RefCell<HashMap<Box<str>, Box<str>>> = RefCell::default());
    STEMS.with_borrow_mut(|stems| {
        if let Some(known) = stems.get(word) {
            return known.as_ref().into();
        }
        let stem = stem(word).into_owned();
        if stems.len() < MOST_REMEMBERED && word.len() < 32 {
            stems.insert(word.into(), stem.as_str().into());
        }
        stem
    })
}

/// The script chooses the stemmer: one word is too little to tell English from German.
pub(super) fn stem(word: &str) -> Cow<'_, str> {
    static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let families = phrases(&LISTS.irregular).filter_map(|family| family.split_once(' '));
        families.flat_map(|(base, forms)| forms.split(' ').map(move |form| (form, base))).collect()
    });
    if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        let base = BASES.get(word).copied().or_else(|| german_singular(word)).unwrap_or(word);
        Stemmer::create(Algorithm::English).stem(base)
    } else if word.chars().all(|c| matches!(c, 'а'..='я')) {
        Stemmer::create(Algorithm::Russian).stem(word)
    } else {
        word.into()
    }
}

/// Only endings that no English word has. The English stemmer already drops a final -e or -s.
fn german_singular(word: &str) -> Option<&str> {
    const ENDINGS: [&str; 8] = ["ung", "heit", "keit", "schaft", "ion", "itat", "lich", "isch"];
    let stems = ["en", "er", "em"].into_iter().filter_map(|inflection| word.strip_suffix(inflection));
    stems.into_iter().find(|stem| stem.len() > 5 && ENDINGS.iter().any(|ending| stem.ends_with(ending)))
}
