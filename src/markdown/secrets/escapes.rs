//! JSON can spell any character as `\u5bc6`, and a slash as `\/`. A secret is the same in either spelling.

use std::ops::Range;

pub struct Unescaped {
    pub text: String,
    /// For each escape, where it ends in `text` and in the original.
    ends: Vec<(usize, usize)>,
}

impl Unescaped {
    /// None where `original` has no such escape.
    pub fn of(original: &str) -> Option<Self> {
        let (mut text, mut ends, mut copied, mut read) = (String::new(), Vec::new(), 0, 0);
        for at in memchr::memchr_iter(b'\\', original.as_bytes()) {
            if at < read {
                continue;
            }
            read = at + 2;
            if let Some((character, length)) = escape(&original[at..]) {
                text.push_str(&original[copied..at]);
                text.push(character);
                (copied, read) = (at + length, at + length);
                ends.push((text.len(), copied));
            }
        }
        (!ends.is_empty()).then(|| Self { text: text + &original[copied..], ends })
    }

    pub fn in_original(&self, span: Range<usize>) -> Range<usize> {
        let offset = |at: usize| {
            let earlier = &self.ends[..self.ends.partition_point(|&(end, _)| end <= at)];
            earlier.last().map_or(at, |&(end, original_end)| original_end + at - end)
        };
        offset(span.start)..offset(span.end)
    }
}

/// The character that `text` starts with in escaped form, and the length of that form.
fn escape(text: &str) -> Option<(char, usize)> {
    const LENGTH: usize = r"\u0000".len();
    if text.starts_with(r"\/") {
        return Some(('/', 2));
    }
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + LENGTH)?.strip_prefix(r"\u")?, 16).ok();
    let character = char::decode_utf16([0, LENGTH].into_iter().map_while(unit)).next()?.ok()?;
    Some((character, character.len_utf16() * LENGTH))
}
