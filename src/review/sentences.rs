//! Where sentences end. In doubt, a text is one sentence.

use std::ops::Range;

pub(super) const SENTENCE_ENDS: [char; 7] = ['.', '!', '?', ';', '。', '！', '；'];

pub(super) fn sentences(text: &str) -> Vec<Range<usize>> {
    let ends = text.match_indices(SENTENCE_ENDS).filter_map(|(at, mark)| {
        let (before, after) = (&text[..at], &text[at + mark.len()..]);
        let is_in_word = mark.is_ascii() && !after.starts_with(char::is_whitespace);
        let goes_on = is_in_word || (mark == "." && may_be_abbreviation(before, after)) || is_inside_marks(before);
        (!goes_on).then_some(at + mark.len())
    });
    let mut start = 0;
    let spans = ends.chain([text.len()]).map(|end| {
        let sentence = text[std::mem::replace(&mut start, end)..end].trim_start();
        end - sentence.len()..end
    });
    spans.filter(|span| !span.is_empty()).collect()
}

/// "Dr. Roth", "e.g. Monday", "z. B.", "3. Mai": the texts on either side of a full stop.
fn may_be_abbreviation(before: &str, after: &str) -> bool {
    let word = before.rsplit(char::is_whitespace).next().unwrap_or_default();
    let length = word.chars().count();
    let is_title = length <= 4 && word.starts_with(char::is_uppercase) && word.ends_with(char::is_lowercase);
    let is_dotted = word.contains('.') && word.split('.').all(|part| part.chars().count() <= 2);
    length <= 2 || is_title || is_dotted || !after.trim_start().starts_with(char::is_uppercase)
}

/// Whether a bracket, a quotation, code or emphasis is open at the end of `text`.
fn is_inside_marks(text: &str) -> bool {
    text.matches(['(', '[', '（', '“']).count() > text.matches([')', ']', '）', '”']).count()
        || ["**", "`", "\""].iter().any(|mark| text.matches(mark).count() % 2 == 1)
}

/// `sentence` with the closing mark of `old`.
pub(super) fn ended_like(sentence: &str, old: &str) -> String {
    format!("{}{}", sentence.trim_end_matches(SENTENCE_ENDS), &old[old.trim_end_matches(SENTENCE_ENDS).len()..])
}
