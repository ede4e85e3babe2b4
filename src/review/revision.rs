//! An outdated entry brought up to date. Only what the newer entry overturns is changed, and where that can't be
//! told from the rest, the news is added to it.

use std::ops::Range;

use super::comparison::{Difference, total};
use super::sentences::{SENTENCE_ENDS, ended_like, sentences};
use super::statement::{Statement, Token, Value, weight, without_stamp, words, words_in};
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

/// Stands between an entry and the news that is added to it.
const JOINT: &str = " — update: ";

impl Revision {
    pub fn of(context: &Context, old: EntryRef, newer: EntryRef, difference: &Difference) -> Self {
        let (own, children) = own_and_children(old.text());
        let (said, news) = (without_stamp(own), Statement::of(newer.text()));
        let (span, difference) = outdated_part(said, &news).unwrap_or((0..said.len(), difference.clone()));
        let (outdated, worded) = (&said[span.clone()], wording(context, old, newer));
        let (new_own, new_children) = own_and_children(syntax::without_bullet(&worded));
        let new_own = without_stamp(new_own);

        let before = Statement::of(outdated);
        let (change, sequel) = change_and_sequel(new_own, &before);
        let titles = [old, newer].map(setting::titles_over).concat().join(" ");
        let is_limited = Statement::of(change).is_limited(&before, &words(&titles));
        let starts_with_date = old.own_date().is_some() && said == own;
        let amended = amended(outdated, change, &difference).filter(|_| !starts_with_date && !is_limited);
        let is_added =
            amended.is_none() && difference != Difference::Resolved && (is_limited || before.outlasts(&news));
        let is_whole_replaced = amended.is_none() && !is_added && span.len() == said.len();
        let says_no_more = amended.is_some() && span.len() == said.len() && before.length() <= news.length();

        let revised = match amended {
            Some(amended) if sequel.is_empty() => amended,
            Some(amended) => ended_like(&amended, change) + sequel,
            None if is_added => ended_like(&[outdated.trim_end_matches(SENTENCE_ENDS), new_own].join(JOINT), outdated),
            None => ended_like(new_own, outdated),
        };
        let text = format!("{}{revised}{}{}", &said[..span.start], &said[span.end..], draft::stamp(newer.date()));
        let block = match is_whole_replaced {
            true => worded,
            false => context.as_entry(old.path(), &draft::outdented(&text)) + new_children,
        };
        Self {
            text: with_marker_of(old, block) + &lines::to_lf(children),
            keeps_more: !(is_whole_replaced || says_no_more) || !children.is_empty(),
        }
    }
}

/// The first sentence of `newer` and the rest, if that sentence has the change. Else all of it is the change.
fn change_and_sequel<'a>(newer: &'a str, outdated: &Statement) -> (&'a str, &'a str) {
    let has_change = |end: &usize| outdated.overturned_by(&Statement::of(&newer[..*end]), &[]).is_some();
    newer.split_at(sentences(newer).first().map(|first| first.end).filter(has_change).unwrap_or(newer.len()))
}

impl Statement {
    /// Whether this gives a new value with words or values that `old` has no place for, such as "from July" or "for
    /// large customers". A reason limits nothing, and neither do the `known` words.
    fn is_limited(&self, old: &Self, known: &[String]) -> bool {
        let folded = cues::fold(&self.text);
        let reason = cues::spans(&folded, Cue::Cause).into_iter().map(|word| word.start).find(|start| *start > 0);
        let news = Self::of(&folded[..reason.unwrap_or(folded.len())]);
        let is_fresh = |token: &Token| matches!(token, Token::Value(value) if !old.has_value(value));
        let Some(first) = news.tokens.iter().position(is_fresh) else { return false };
        // The start of the value's own clause may only say who made the change.
        let around = words_in(&news.tokens[..news.clause_around(first).start]).chain(words_in(&news.tokens[first..]));
        let added = around.filter(|word| !old.subject.contains(word) && !known.contains(word));
        let fresh_values = news.tokens.iter().filter(|token| is_fresh(token)).count();
        let has_new_cue =
            [Cue::Open, Cue::Condition, Cue::Rule].iter().any(|&cue| news.cues.has(cue) && !old.cues.has(cue));
        weight(added) > 0.0 || fresh_values > old.values().count() || has_new_cue
    }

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
    match setting::number(old) {
        Some(marker) => syntax::item(marker, &draft::outdented(syntax::without_bullet(&block))),
        None => block,
    }
}

/// An earlier update that `news` overturns in its turn, or else a sentence.
fn outdated_part(text: &str, news: &Statement) -> Option<(Range<usize>, Difference)> {
    let earlier_update = || {
        let start = text.rfind(JOINT)? + JOINT.len();
        let span = start..start + sentences(&text[start..]).first()?.end;
        Some((span.clone(), Statement::of(&text[span]).overturned_by(news, &[])?))
    };
    earlier_update().or_else(|| outdated_sentence(text, news))
}

/// The one sentence among several that `news` overturns. The end of a problem outdates all that was said about it.
fn outdated_sentence(text: &str, news: &Statement) -> Option<(Range<usize>, Difference)> {
    let sentences = Some(sentences(text)).filter(|sentences| sentences.len() > 1)?;
    let judge = |span: Range<usize>| Some((span.clone(), Statement::of(&text[span]).overturned_by(news, &[])?));
    let mut outdated = sentences.into_iter().filter_map(judge);
    outdated.next().filter(|(_, difference)| *difference != Difference::Resolved && outdated.next().is_none())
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
