//! Which parts of a text to highlight for a query.

use std::ops::Range;

use super::lexicon;
use super::query::Query;
use super::reading::Reading;
use super::wanted::{Likeness, Wanted};
use super::words::{self, Word};

/// A query, read once for all the texts that it is to mark.
#[derive(Default)]
pub struct Marker(Reading);

impl Marker {
    pub fn new(query: &str) -> Self {
        let query = Query { text: query.into(), ..Query::default() }.with_inline_filters();
        Self(Reading::new(&query.text, None, true))
    }

    /// The byte ranges of `text` that match the query's words, in order and without overlap.
    pub fn marks(&self, text: &str) -> Vec<Range<usize>> {
        let Self(reading) = self;
        let parts = reading.words.iter().flat_map(|word| &word.parts).chain(reading.phrases.iter().flatten());
        let parts: Vec<&String> = parts.collect();
        let mut found: Vec<Vec<(Likeness, Range<usize>)>> = vec![Vec::new(); reading.words.len()];
        let mut marks = Vec::new();
        words::scan(text, |word| {
            let stem = lexicon::remembered_stem(word.text);
            for (wanted, found) in reading.words.iter().zip(&mut found) {
                found.extend(compare(wanted, &word, &stem, &text[word.span.clone()]));
            }
            marks.extend(parts.iter().any(|part| *part == word.text).then_some(word.span));
        });
        for found in found {
            let is_only_typos = found.iter().all(|(likeness, _)| *likeness == Likeness::Typo);
            marks.extend(
                found
                    .into_iter()
                    .filter(|(likeness, _)| is_only_typos || *likeness != Likeness::Typo)
                    .map(|(_, span)| span),
            );
        }
        marks.sort_by_key(|span| span.start);
        marks.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = kept.end.max(if touches { next.end } else { 0 });
            touches
        });
        marks
    }
}

fn compare(wanted: &Wanted, word: &Word, stem: &str, written: &str) -> Option<(Likeness, Range<usize>)> {
    if stem == wanted.stem {
        return Some((Likeness::Form, word.span.clone()));
    }
    let in_part = wanted.root().and_then(|root| {
        let likeness = wanted.in_part(word.text)?;
        let (at, length) = word.text.find(&wanted.text).map_or((0, root.len()), |at| (at, wanted.text.len()));
        // Where folding has changed the length, the piece can't be traced back.
        let is_traceable = written.len() == word.text.len() && written.get(at..at + length).is_some();
        let start = word.span.start + at;
        Some((likeness, if is_traceable { start..start + length } else { word.span.clone() }))
    });
    let allowed = wanted.typos_allowed();
    let is_typo = || wanted.may_be_typo_of(word.text.as_bytes(), allowed) && wanted.is_typo_of(word.text, allowed);
    in_part.or_else(|| is_typo().then(|| (Likeness::Typo, word.span.clone())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matching_words_are_marked() {
        for (query, expected) in [
            ("the backup", "The [backups] ran"),
            ("agent mail", "Set up [AgentMail]"),
            ("tier:daily in", "An [in]voice for Berlin"),
            ("gres", "Post[gres]"),
            ("invocie", "One [invoice]"),
            ("bakcup deplyo", "[Backups] are [deployed]"),
            ("cafe", "Im [Café]"),
            ("port", "[port], not part"),
            ("备份时间", "改了[备份时间]"),
            ("猫", "小[猫]在家"),
            ("\"out of ink\"", "We are [out] [of] [ink]"),
            ("", "Nothing"),
        ] {
            let mut text = expected.replace(['[', ']'], "");
            for span in Marker::new(query).marks(&text).into_iter().rev() {
                text.insert(span.end, ']');
                text.insert(span.start, '[');
            }
            assert_eq!(text, expected, "{query}");
        }
    }
}
