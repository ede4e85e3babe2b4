//! Text on its way to a person: nothing in it can steer a terminal.

use std::borrow::Cow;

use unicode_segmentation::UnicodeSegmentation;

use super::{lines, secrets};

/// Characters that take no room and can hide or reorder text. Joiners are not among them: emoji and
/// several scripts need those.
pub fn is_hidden(c: char) -> bool {
    matches!(c, '\u{200b}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

fn is_unprintable(c: char) -> bool {
    (c.is_control() && c != '\n' && c != '\t') || is_hidden(c)
}

/// `text` with a visible stand-in for each control or hidden character, line feeds and tabs aside.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return text.into();
    }
    let picture = |c: char| char::from_u32(0x2400 + c as u32).filter(|_| c < ' ').unwrap_or('\u{fffd}');
    lines::to_lf(text).chars().map(|c| if is_unprintable(c) { picture(c) } else { c }).collect()
}

/// `text` without colour codes and other characters that are no text, line ends and tabs aside.
pub fn without_controls(text: &str) -> String {
    let mut parts = text.split("\x1b[");
    let first = parts.next();
    let after_codes = parts.map(|part| {
        let after_numbers = part.trim_start_matches(|c: char| c.is_ascii_digit() || matches!(c, ';' | '?'));
        after_numbers.strip_prefix(|c: char| c.is_ascii_alphabetic()).unwrap_or(part)
    });
    lines::to_lf(&first.into_iter().chain(after_codes).collect::<String>()).replace(is_unprintable, "")
}

/// `text` made printable, with its secrets masked.
pub fn shown(text: &str) -> String {
    printable(&secrets::mask(text)).into_owned()
}

/// The start of `text` on one line, for titles and messages. Secrets go first, since a cut one can't be recognised.
pub fn excerpt(text: &str, length: usize) -> String {
    let start = &text[..text.floor_char_boundary(length * 8 + 512)];
    let line = secrets::mask_piece(start).replace("**", "").split_whitespace().collect::<Vec<_>>().join(" ");
    match line.grapheme_indices(true).nth(length) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}

/// 21340 as `21,340`.
pub fn grouped(number: usize) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `512 B`, `21 KB`, `2.4 MB`.
pub fn byte_size(bytes: u64) -> String {
    match bytes {
        ..1024 => format!("{bytes} B"),
        1024..1_048_576 => format!("{} KB", (bytes + 512) >> 10),
        _ => format!("{:.1} MB", bytes as f64 / 1_048_576.0).replace(".0 ", " "),
    }
}

/// `1 entry`, `2 entries`.
pub fn plural(count: usize, noun: &str) -> String {
    match noun.strip_suffix('y').filter(|stem| !stem.ends_with('a')) {
        _ if count == 1 => format!("1 {noun}"),
        Some(stem) => format!("{} {stem}ies", grouped(count)),
        None => format!("{} {noun}s", grouped(count)),
    }
}
