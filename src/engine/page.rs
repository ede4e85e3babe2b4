//! Some lines of a file, for an agent to read.

use serde::Serialize;

use super::Engine;
use crate::error::{Error, Result};
use crate::markdown::{lines, plural, secrets};
use crate::workspace::{Listing, Place};

/// A page ends with the line that takes it past this size.
const PAGE_BYTES: usize = 48 << 10;

#[derive(Clone, Debug, Serialize)]
pub struct Page {
    #[serde(flatten)]
    pub place: Place,
    /// How many lines the whole file has.
    pub lines: usize,
    /// With its secrets masked.
    pub text: String,
}

impl Engine {
    /// Lines `first..=last` of a memory file, or as many of them as fill a page.
    pub fn page(&self, listing: &Listing, name: &str, first: Option<usize>, last: Option<usize>) -> Result<Page> {
        let file = self.file(listing, name)?;
        // A line from the middle of a key can't be recognised by itself, so the whole file is masked first.
        let masked = secrets::mask(file.text());
        let count = lines::split(&masked).count();
        let (first, last) = (first.unwrap_or(1), last.unwrap_or(usize::MAX));
        if first == 0 || first > count.max(1) || first > last {
            let cause = format!("{} has {}, and the range holds none", file.path, plural(count, "line"));
            return Err(Error::new(cause, "count lines from 1, and give the first before the last"));
        }
        let mut page = Page { place: Place::at(&file.path, first), lines: count, text: String::new() };
        for (number, line) in (first..=last).zip(lines::split(&masked).skip(first - 1)) {
            page.text.push_str(line);
            page.place.end_line = number;
            if page.text.len() > PAGE_BYTES {
                break;
            }
        }
        Ok(page)
    }
}
