//! An outdated entry brought up to date. Only what the newer entry overturns is changed, and where that can't be
//! told from the rest, the news is added to it.

use std::ops::Range;

use super::comparison::{Difference, total};
use super::statement::{Statement, Value, weight, without_stamp, words};
use super::traits::own_and_children;
use super::{Context, draft, setting};
use crate::markdown::cues::{self, Cue};
use crate::markdown::{lines, secrets, syntax};
use crate::workspace::EntryRef;

pub(super) struct Revision {
    /// The block that takes the old entry's place.
    pub text: String,
    /// It holds something that the newer entry doesn't say.
    pub keeps_more: bool,
}

impl Revision {
    pub fn of(context: &Context, old: EntryRef, newer: EntryRef, difference: &Difference) -> Self {
        let (own, children) = own_and_children(old.text());
        let (said, news) = (without_stamp(own), Statement::of(newer.text()));
        let (span, difference) = outdated_sentence(said, &news).unwrap_or((0..said.len(), difference.clone()));
        let starts_with_date = old.own_date().is_some() && said == own;
        let amended = amended(&said[span.clone()], newer.text(), &difference).filter(|_| !starts_with_date);
        let is_whole_replaced = amended.is_none() && span.len() == said.len();
        let says_more = amended.is_some() && Statement::of(said).length() > news.length();
        let would_lose = amended.is_none()
            && difference != Difference::Resolved
            && Statement::of(&said[span.clone()]).outlasts(&news);

        let worded = wording(context, old, newer);
        let block = if is_whole_replaced && !would_lose {
            worded
        } else {
            let (new_own, new_children) = own_and_children(syntax::without_bullet(&worded));
            let (new_own, outdated) = (without_stamp(new_own), &said[span.clone()]);
            let sentence = amended.unwrap_or_else(|| match would_lose {
                true => {
                    ended_like(&format!("{} — update: {new_own}", outdated.trim_end_matches(SENTENCE_ENDS)), outdated)
                }
                false => ended_like(new_own, outdated),
            });
            let stamp = newer.date().map(|day| format!(" ({day})")).unwrap_or_default();
            let text = format!("{}{sentence}{}{stamp}", &said[..span.start], &said[span.end..]);
            context.as_entry(old.path(), &draft::outdented(&text)) + new_children
        };
        Self {
            text: with_marker_of(old, block) + &lines::to_lf(children),
            keeps_more: says_more || would_lose || span.len() < said.len() || !children.is_empty(),
        }
    }
}

impl Statement {
    /// Whether this says something for which `news` brings no replacement: a second value, or another matter.
    fn outlasts(&self, news: &Self) -> bool {
        let is_step = |value: &&Value| is_step(&news.text, &value.text);
        let mut fresh: Vec<&Value> = news.values().filter(|value| !self.has_value(value) && !is_step(value)).collect();
        let mut given_up = self.values().filter(|value| !news.has_value(value)).peekable();
        let changes_value = given_up.peek().is_some();
        let loses_value =
            given_up.any(|old| fresh.iter().position(|new| new.is_like(old)).map(|at| fresh.remove(at)).is_none());
        let lost: Vec<&String> = self.subject.iter().filter(|word| !news.subject.contains(word)).collect();
        let loses_words = if changes_value {
            total(&lost) > 1.0 || lost.iter().any(|word| self.names.contains(word))
        } else {
            total(&lost) > weight(news.subject.iter().filter(|word| !self.subject.contains(word))).clamp(1.0, 2.0)
        };
        loses_value || loses_words
    }
}

/// A numbered step keeps its number.
fn with_marker_of(old: EntryRef, block: String) -> String {
    match syntax::bullet(&old.block()).filter(|_| setting::is_numbered(old)) {
        Some((marker, _)) => syntax::item(marker, &draft::outdented(syntax::without_bullet(&block))),
        None => block,
    }
}

/// The one sentence among several that `news` overturns. The end of a problem outdates all that was said about it.
fn outdated_sentence(text: &str, news: &Statement) -> Option<(Range<usize>, Difference)> {
    let sentences = Some(sentences(text)).filter(|sentences| sentences.len() > 1)?;
    let judge = |span: Range<usize>| Some((span.clone(), Statement::of(&text[span]).overturned_by(news, &[])?));
    let mut outdated = sentences.into_iter().filter_map(judge);
    outdated.next().filter(|(_, difference)| *difference != Difference::Resolved && outdated.next().is_none())
}

const SENTENCE_ENDS: [char; 7] = ['.', '!', '?', ';', '。', '！', '；'];

fn sentences(text: &str) -> Vec<Range<usize>> {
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

fn ended_like(sentence: &str, old: &str) -> String {
    format!("{}{}", sentence.trim_end_matches(SENTENCE_ENDS), &old[old.trim_end_matches(SENTENCE_ENDS).len()..])
}

/// The newer entry as a block of the old one's file. One from a log has its heading only if it names no subject itself.
fn wording(context: &Context, old: EntryRef, newer: EntryRef) -> String {
    let names_subject = words(old.text()).first().is_some_and(|first| words(newer.text()).contains(first));
    match (newer.file.is_raw_record(), names_subject) {
        (false, _) => draft::carried(context, newer, old.path()),
        (true, true) => draft::without_topic(context, newer, old.path()),
        (true, false) => draft::promoted(context, newer, old.path()),
    }
}

/// `old` with the new value in it, if that is certain to be right.
fn amended(old: &str, newer: &str, difference: &Difference) -> Option<String> {
    let Difference::Value { old: was, new } = difference else { return None };
    let (before, after) = (Statement::of(old), Statement::of(newer));
    let is_only_change = after.values().filter(|value| !before.has_value(value)).count() == 1;
    let is_plain = old.matches(was.as_str()).count() == 1 && newer.contains(new.as_str());
    // "14:00 UTC" mustn't become "16:00 UTC" where the log says "16:00 CET".
    let unit = |text: &str, value: &str| {
        let word = text.split_once(value)?.1.split_whitespace().next()?.trim_matches(|c: char| !c.is_alphabetic());
        (word.len() > 1 && word.chars().all(|c| c.is_ascii_uppercase())).then(|| cues::fold(word))
    };
    let keeps_unit = unit(newer, new).is_none_or(|new_unit| unit(old, was) == Some(new_unit));
    let keeps_currency = newer.matches(['€', '$', '£', '¥', '₽']).all(|sign| old.contains(sign));
    let is_certain = is_only_change && is_plain && keeps_unit && keeps_currency && !is_step(newer, new);
    (is_certain && secrets::find(newer).is_empty()).then(|| old.replacen(was, new, 1))
}

/// "Went up by €50" doesn't make it €50.
fn is_step(text: &str, value: &str) -> bool {
    let before = cues::fold(text.split_once(value).map_or("", |(before, _)| before));
    let end = before.trim_end_matches(|c: char| !c.is_alphanumeric()).len();
    !value.contains(':') && cues::spans(&before, Cue::Step).iter().any(|word| word.end == end)
}
