//! Lines, ended by LF, CRLF or a lone CR, as in CommonMark.

use std::borrow::Cow;

/// Each line with its line end.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let end = match memchr::memchr2(b'\n', b'\r', rest.as_bytes()) {
            Some(at) if rest[at..].starts_with("\r\n") => at + 2,
            Some(at) => at + 1,
            None => rest.len(),
        };
        let (line, after) = rest.split_at(end);
        rest = after;
        Some(line)
    })
}

/// Each line with the offset at which it starts.
pub fn with_offsets(text: &str) -> impl Iterator<Item = (usize, &str)> {
    split(text).scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The line without its line end.
pub fn content(line: &str) -> &str {
    line.trim_end_matches(['\n', '\r'])
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

pub fn is_ended(text: &str) -> bool {
    text.ends_with(['\n', '\r'])
}

/// The line end that new lines in this text should have. A stray CR among line feeds doesn't set it.
pub fn ending(text: &str) -> &'static str {
    match text.find('\n') {
        Some(at) if text[..at].ends_with('\r') => "\r\n",
        None if text.contains('\r') => "\r",
        _ => "\n",
    }
}

pub fn to_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text.into() }
}

/// `block` as whole lines, each ended by `ending`.
pub fn ended(block: &str, ending: &str) -> String {
    split(block).flat_map(|line| [content(line), ending]).collect()
}

/// Drops one line end from the end of `text`.
pub fn unend(text: &mut String) {
    let length = if text.ends_with("\r\n") { 2 } else { usize::from(is_ended(text)) };
    text.truncate(text.len() - length);
}
