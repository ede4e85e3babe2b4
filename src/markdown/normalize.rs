//! A copy of the text, byte for byte as long, in which what people type means to CommonMark what it means to them.

use std::borrow::Cow;

use super::{fences, lines};

/// Bullets and quote marks past this many bytes of a line are plain text. Parsing slows with each level of nesting.
const DEEPEST_NESTING: usize = 64;

pub struct Normalized {
    pub text: String,
    /// The offset and mark of each fence that is never closed. The copy holds it as plain text, so that it
    /// doesn't swallow the rest of the file.
    pub unclosed_fences: Vec<(usize, String)>,
}

pub fn normalize(text: &str) -> Normalized {
    let unclosed_fences: Vec<_> = fences::unclosed(text).into_iter().map(|(at, mark)| (at, mark.to_owned())).collect();
    let last_comment_end = text.rfind("-->");
    let mut unclosed = unclosed_fences.iter().peekable();
    let mut copy = String::with_capacity(text.len());
    for (start, line) in lines::with_offsets(text) {
        let content = lines::content(line);
        let rest = content.trim_start_matches([' ', '\t', '\u{a0}', '\u{3000}']);
        for space in content[..content.len() - rest.len()].chars() {
            copy.extend(std::iter::repeat_n(if space == '\t' { '\t' } else { ' ' }, space.len_utf8()));
        }
        if unclosed.next_if(|(at, _)| *at == start).is_some() {
            copy.push_str(&rest.replace(['`', '~'], "x"));
        } else if rest.starts_with("<!--") && last_comment_end.is_some_and(|end| end > start) {
            copy.push_str(rest);
        } else {
            copy.push_str(&mended(rest));
        }
        flatten_deep_nesting(&mut copy, start);
        copy.push_str(match &line[content.len()..] {
            "\r" => "\n",
            ending => ending,
        });
    }
    Normalized { text: copy, unclosed_fences }
}

/// A line, from its first visible character, with that start as CommonMark spells it.
fn mended(line: &str) -> Cow<'_, str> {
    let after_marks = line.trim_start_matches(|c: char| c.is_ascii_digit() || "#-*+.)".contains(c));
    let marks = &line[..line.len() - after_marks.len()];
    if let Some(after) = line.strip_prefix('•') {
        ["- x", after].concat().into()
    } else if let Some(after) = after_marks.strip_prefix('\u{a0}') {
        [marks, " x", after].concat().into()
    } else if let Some(after) = after_marks.strip_prefix('\u{3000}') {
        [marks, " xx", after].concat().into()
    } else if let Some(after) = line.strip_prefix(['<', '[']) {
        // An HTML block would run over the list below it, and a link definition yields no block at all.
        ["x", after].concat().into()
    } else {
        line.into()
    }
}

/// Acts on the last line of `copy`, which begins at `start`.
fn flatten_deep_nesting(copy: &mut String, start: usize) {
    let Some(lead) = copy.get(start..=start + DEEPEST_NESTING) else { return };
    let is_nesting = |c: char| c.is_ascii_digit() || " \t-*+>.)".contains(c);
    // A long rule is made of the same signs, with nothing else on its line.
    let is_rule = || copy[start..].trim_matches([' ', '-', '*']).is_empty();
    if lead.chars().all(is_nesting) && !is_rule() {
        copy.replace_range(start + DEEPEST_NESTING..=start + DEEPEST_NESTING, "x");
    }
}
