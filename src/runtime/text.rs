//! Measuring, trimming and slicing text as JavaScript does, and turning byte ranges into lines.

use std::ops::Range;

/// The first and last line, counted from 1.
pub type LineRange = (usize, usize);

pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// The longest start of `text` within `units` UTF-16 units. A surrogate pair is never split.
pub fn head(text: &str, units: usize) -> &str {
    &text[..bytes_within(text.chars(), units)]
}

/// The longest end of `text` within `units` UTF-16 units. A surrogate pair is never split.
pub fn tail(text: &str, units: usize) -> &str {
    &text[text.len() - bytes_within(text.chars().rev(), units)..]
}

fn bytes_within(characters: impl Iterator<Item = char>, mut units: usize) -> usize {
    characters
        .map_while(|character| {
            units = units.checked_sub(character.len_utf16())?;
            Some(character.len_utf8())
        })
        .sum()
}

/// JavaScript's white space differs from Rust's in two characters.
pub fn is_js_space(character: char) -> bool {
    character == '\u{feff}' || (character.is_whitespace() && character != '\u{85}')
}

pub fn js_trim_end(text: &str) -> &str {
    text.trim_end_matches(is_js_space)
}

/// The bytes that JavaScript's `trim` keeps.
pub fn js_trimmed_range(text: &str) -> Range<usize> {
    let kept = js_trim_end(text);
    kept.len() - kept.trim_start_matches(is_js_space).len()..kept.len()
}

/// The lines that lose something when `bytes` are dropped: one range, or none.
pub fn lines_of(text: &str, bytes: Range<usize>) -> Vec<LineRange> {
    let (before, dropped) = (&text.as_bytes()[..bytes.start], &text.as_bytes()[bytes]);
    let breaks = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
    let Some((_, all_but_last)) = dropped.split_last() else {
        return Vec::new();
    };
    let line = breaks(before) + 1;
    // A line that loses only its line end is still read in full.
    let loses_only_its_end = before.last().is_some_and(|&byte| byte != b'\n')
        && (dropped.starts_with(b"\n") || dropped.starts_with(b"\r\n"));
    let (first, last) = (line + usize::from(loses_only_its_end), line + breaks(all_but_last));
    if first <= last { vec![(first, last)] } else { Vec::new() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slices_keep_surrogate_pairs_whole() {
        for (units, start, end) in
            [(0, "", ""), (1, "", ""), (2, "😀", "🎉"), (4, "😀記", "記🎉"), (9, "😀記🎉", "😀記🎉")]
        {
            assert_eq!((head("😀記🎉", units), tail("😀記🎉", units)), (start, end));
        }
    }

    #[test]
    fn trimming_is_javascripts() {
        for (text, kept) in [("\u{feff} a\u{3000}\n", "a"), ("\u{85}a\u{85}", "\u{85}a\u{85}"), (" \n", "")] {
            assert_eq!(&text[js_trimmed_range(text)], kept);
        }
    }

    #[test]
    fn dropped_bytes_map_to_lines() {
        let text = "ab\ncd\r\nef\n";
        for (bytes, lines) in [
            (0..10, vec![(1, 3)]),
            (1..4, vec![(1, 2)]),
            (2..7, vec![(2, 2)]),
            (5..8, vec![(3, 3)]),
            (2..3, vec![]),
            (4..4, vec![]),
        ] {
            assert_eq!(lines_of(text, bytes.clone()), lines, "{bytes:?}");
        }
    }
}
