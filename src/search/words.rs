//! Text to words: folded, with identifiers split, and with scripts that have no spaces cut into pairs.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

use super::lexicon::{is_stop_word, remembered_stem};
use crate::markdown::cues;

/// Longer runs are hashes or encoded data, and their start is enough to find them.
const LONGEST_WORD: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Plain,
    /// An identifier such as `AgentMail`. Its parts follow it.
    Compound,
    Part,
}

pub(super) struct Word<'a> {
    /// Folded, but not stemmed.
    pub text: &'a str,
    pub span: Range<usize>,
    pub shape: Shape,
}

/// The stems of the words that carry content, in order.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    scan(text, |word| {
        if word.shape != Shape::Compound && !is_stop_word(word.text) {
            terms.push(remembered_stem(word.text));
        }
    });
    terms
}

/// Calls `found` for every word, in order.
pub(super) fn scan(text: &str, mut found: impl FnMut(Word)) {
    let mut folded = String::new();
    let mut at = 0;
    while at < text.len() {
        // Most words are lower-case ASCII before a space, and need no folding.
        let plain = text.as_bytes()[at..].iter().take_while(|byte| byte.is_ascii_lowercase()).count();
        if (1..=LONGEST_WORD).contains(&plain) && text.as_bytes().get(at + plain) == Some(&b' ') {
            found(Word { text: &text[at..at + plain], span: at..at + plain, shape: Shape::Plain });
            at += plain + 1;
            continue;
        }
        let mut emit = |span: Range<usize>, shape| {
            fold_into(&text[span.clone()], &mut folded);
            if !folded.is_empty() {
                found(Word { text: &folded[..folded.floor_char_boundary(LONGEST_WORD)], span, shape });
            }
        };
        at = match text[at..].chars().next() {
            Some(first) if is_unspaced(first) => pairs(text, at, &mut emit),
            Some(first) if first.is_alphanumeric() => spaced_word(text, at, &mut emit),
            _ => text.ceil_char_boundary(at + 1),
        };
    }
}

/// Emits the word at `start`, and gives its end.
fn spaced_word(text: &str, start: usize, emit: &mut impl FnMut(Range<usize>, Shape)) -> usize {
    let rest = &text[start..];
    let ascii = rest.bytes().take_while(u8::is_ascii_alphanumeric).count();
    let continues = |c: char| (c.is_alphanumeric() || is_accent(c)) && !is_unspaced(c);
    let word = &rest[..rest[ascii..].find(|c| !continues(c)).map_or(rest.len(), |length| ascii + length)];
    let end = start + word.len();
    let clitic = clitic(&text[end..]);
    if clitic.ends_with(['t', 'T']) {
        // "won't" has nothing to do with "won".
        emit(start..end + clitic.len(), Shape::Plain);
    } else if word.len() > LONGEST_WORD || humps(word).next().is_none() {
        emit(start..end, Shape::Plain);
    } else {
        emit(start..end, Shape::Compound);
        let mut from = start;
        for to in humps(word).map(|hump| start + hump).chain([end]) {
            emit(std::mem::replace(&mut from, to)..to, Shape::Part);
        }
    }
    end + clitic.len()
}

/// The ending such as `'s` or `'ll` with which `rest` starts, if any.
fn clitic(rest: &str) -> &str {
    let Some(after) = rest.strip_prefix(['\'', '’']) else { return "" };
    let ending = &after[..after.bytes().take(3).take_while(u8::is_ascii_alphanumeric).count()];
    let is_known = ["s", "t", "d", "m", "ll", "re", "ve"].iter().any(|known| ending.eq_ignore_ascii_case(known));
    if is_known { &rest[..rest.len() - after.len() + ending.len()] } else { "" }
}

/// Where the later parts of `parseHTTPHeader` start. The plural in `URLs` is no part.
fn humps(word: &str) -> impl Iterator<Item = usize> {
    word.char_indices().skip(1).filter(|(_, c)| c.is_uppercase()).map(|(at, _)| at).filter(|&at| {
        let lower_after = word[at..].chars().skip(1).take(2).filter(|c| c.is_lowercase()).count();
        word[..at].ends_with(char::is_lowercase) || lower_after == 2
    })
}

/// Emits each two neighbours of the run at `start`, or its only character, and gives its end.
fn pairs(text: &str, start: usize, emit: &mut impl FnMut(Range<usize>, Shape)) -> usize {
    let end_of_character = |at: usize| {
        let first = text[at..].chars().next().filter(|&c| is_unspaced(c))?;
        Some(text.len() - text[at + first.len_utf8()..].trim_start_matches(is_accent).len())
    };
    let (mut first, mut second) = (start, end_of_character(start).unwrap_or(text.len()));
    while let Some(end) = end_of_character(second) {
        emit(first..end, Shape::Plain);
        (first, second) = (second, end);
    }
    if first == start {
        emit(start..second, Shape::Plain);
    }
    second
}

/// Korean has spaces, but joins its particles to the word, so pairs suit it too.
pub(super) fn is_unspaced(c: char) -> bool {
    let is_other = matches!(c, '\u{e01}'..='\u{e4e}' | '\u{1100}'..='\u{11ff}' | '々' | '\u{ac00}'..='\u{d7a3}' | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{323af}');
    !c.is_ascii() && c != '・' && (cues::is_unspaced(c) || is_other)
}

/// What belongs to the character before it: a mark, a soft hyphen, or the rest of a decomposed Korean syllable.
fn is_accent(c: char) -> bool {
    !c.is_ascii() && (is_combining_mark(c) || matches!(c, '\u{ad}' | '\u{1160}'..='\u{11ff}' | '\u{ff9e}' | '\u{ff9f}'))
}

/// Accents go only from Latin and Greek letters: elsewhere a mark makes another letter.
fn fold_into(word: &str, folded: &mut String) {
    folded.clear();
    if word.is_ascii() {
        folded.push_str(word);
        folded.make_ascii_lowercase();
        if word.len() > 2 && word.as_bytes()[word.len() - 2] == b'\'' {
            folded.remove(word.len() - 2);
        }
        return;
    }
    for c in word.nfkc().flat_map(char::to_lowercase) {
        match c {
            'ß' => folded.push_str("ss"),
            'æ' => folded.push_str("ae"),
            'œ' => folded.push_str("oe"),
            'ø' => folded.push('o'),
            'ł' => folded.push('l'),
            'đ' => folded.push('d'),
            'ı' => folded.push('i'),
            'ς' => folded.push('σ'),
            'ё' => folded.push('е'),
            '\u{fe00}'..='\u{fe0f}' => {}
            ..'\u{400}' | '\u{1e00}'..='\u{20ff}' => {
                decompose_canonical(c, |part| {
                    folded.extend((part.is_alphanumeric() && !is_accent(part)).then_some(part))
                });
            }
            _ => folded.push(c),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_becomes_terms() {
        for (text, expected) in [
            ("The backups ran at 16:00", "backup run 16 00"),
            ("AgentMail parseHTTPHeader URLs max_retry_count", "agent mail pars http header url max retri count"),
            ("Mara's key won't work, it’s lost", "mara key work lose"),
            ("备份时间 猫", "备份 份时 时间 猫"),
            ("用Docker部署", "用 docker 部署"),
            ("这是 und или", ""),
            ("✅ — \0\u{1b}", ""),
        ] {
            assert_eq!(terms(text).join(" "), expected, "{text}");
        }
    }

    #[test]
    fn forms_of_a_word_meet() {
        for (one, other) in [
            ("Café", "cafe\u{301}"),
            ("CAFÉ", "cafe"),
            ("Straße", "STRASSE"),
            ("ｐｏｒｔ ８０", "port 80"),
            ("ﾊﾞｯｸ", "バック"),
            ("ハ\u{3099}ック", "バック"),
            ("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", "한글"),
            ("Rechnungen", "Rechnung"),
            ("серверами", "Сервер"),
            ("отчёты", "отчет"),
            ("bought", "buying"),
        ] {
            assert_eq!(terms(one), terms(other), "{one}");
            assert!(!terms(one).is_empty());
        }
    }

    proptest::proptest! {
        #[test]
        fn any_text_has_words_within_it(text in "(\\PC|[a-cA-C' \u{301}备ﾞ]){0,40}") {
            scan(&text, |word| assert!(text.get(word.span).is_some() && !remembered_stem(word.text).contains('\n')));
        }
    }
}
