//! What an entry says of where it leads and where it came from.

use std::ops::RangeInclusive;

use chrono::NaiveDate;

use crate::markdown::dates;
use crate::markdown::links::{self, Link, LinkKind};
use crate::workspace::Listed;

/// Starts the terms under which the index files references. No word can.
pub const KEY_MARK: u8 = 1;

pub struct Reference {
    link: Link,
    pub lines: Option<RangeInclusive<usize>>,
    /// Written as `source=PATH` or `Source: PATH`.
    pub is_source: bool,
}

impl Reference {
    /// The place in `files`, which are sorted by path, of the file that this leads to from the file `from`.
    pub fn target(&self, from: &str, files: &[Listed]) -> Option<usize> {
        let at_path = |path: &String| files.binary_search_by(|file| file.path.cmp(path)).ok();
        // Wiki links and bare names leave the folder out.
        let by_name = || {
            let is_bare = self.link.kind != LinkKind::Markdown && !self.link.target.contains('/');
            let key = is_bare.then(|| file_key(&self.link.target))?;
            files.iter().position(|file| file_key(&file.path) == key)
        };
        self.link.candidates(from).iter().find_map(at_path).or_else(by_name)
    }
}

pub fn find(text: &str) -> Vec<Reference> {
    // Most entries have none, and looking for these is much quicker than parsing.
    let is_sign = |at: usize| [".md", ".MD", ".json", "[["].iter().any(|sign| text[at..].starts_with(sign));
    if !memchr::memchr2_iter(b'.', b'[', text.as_bytes()).any(is_sign) {
        return Vec::new();
    }
    let references = links::find(text).into_iter().map(|link| {
        let before = text[..link.span.start].trim_end_matches([' ', '`', '*', '=', ':']);
        let label = before.get(before.len().saturating_sub("source".len())..).unwrap_or_default();
        let is_source =
            label.eq_ignore_ascii_case("source") && text[before.len()..link.span.start].contains(['=', ':']);
        let lines = link.line.map(|first| first..=last_line(&text[link.span.end..]).unwrap_or(first));
        Reference { link, lines, is_source }
    });
    references.collect()
}

/// The 14 in `:12-14` or `#L12-L14`.
fn last_line(after_path: &str) -> Option<usize> {
    let last = after_path
        .trim_start_matches([':', '#', 'L'])
        .trim_start_matches(|c: char| c.is_ascii_digit())
        .strip_prefix('-')?;
    last.trim_start_matches('L').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// The day in brackets with which a promoted entry ends: that of the log it came from.
pub fn promoted_on(text: &str) -> Option<NaiveDate> {
    let stamp =
        |line: &str| dates::days(line.trim_end_matches(['.', ' ']).strip_suffix(')')?.rsplit_once('(')?.1).next();
    memchr::memchr(b')', text.as_bytes())?;
    [text.lines().next(), text.lines().next_back()].into_iter().flatten().find_map(stamp)
}

/// The terms by which the index finds this text from the other end of its references.
pub fn keys(text: &str) -> impl Iterator<Item = String> {
    find(text).into_iter().map(|reference| file_key(&reference.link.target)).chain(promoted_on(text).map(day_key))
}

pub fn file_key(path: &str) -> String {
    let name = links::file_name(path).to_lowercase().replace('\n', " ");
    format!("{}{}", char::from(KEY_MARK), name.trim_end_matches(".md"))
}

pub fn day_key(day: NaiveDate) -> String {
    format!("{}/{day}", char::from(KEY_MARK))
}
