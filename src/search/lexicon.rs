//! What is known about a folded word: its stem, and whether it says anything. The lists are data in `assets/`.

use std::borrow::Cow;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use rust_stemmers::{Algorithm, Stemmer};
use serde::Deserialize;

use super::words::is_unspaced;

pub(super) const SOURCE: &str = include_str!("../../assets/words.toml");

#[derive(Default, Deserialize)]
struct Lists {
    stop: String,
    irregular: String,
}

static LISTS: LazyLock<Lists> = LazyLock::new(|| toml::from_str(SOURCE).unwrap_or_default());

pub(super) fn is_stop_word(word: &str) -> bool {
    static STOP: LazyLock<HashSet<&str>> = LazyLock::new(|| LISTS.stop.split_whitespace().collect());
    let is_particle = |(at, c): (usize, char)| is_unspaced(c) && STOP.contains(&word[at..at + c.len_utf8()]);
    STOP.contains(word) || word.char_indices().all(is_particle)
}

/// The script chooses the stemmer: one word is too little to tell English from German.
pub(super) fn stem(word: &str) -> Cow<'_, str> {
    static BASES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
        let families = LISTS.irregular.split([',', '\n']).filter_map(|family| family.trim().split_once(' '));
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
