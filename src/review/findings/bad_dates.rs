//! Dates that don't exist, or that could be two.

use crate::markdown::EntryKind;
use crate::markdown::dates::{self, Reading};
use crate::review::finding::Found;
use crate::review::{Code, Context, Finding};
use crate::workspace::File;

const REMEDY: &str = "Write it as YYYY-MM-DD.";

pub fn in_names<'a>(context: &'a Context) -> impl Iterator<Item = Found> + 'a {
    context.listing.files.iter().filter(|file| file.has_bad_date).map(|file| {
        let message = "the date in its name doesn't exist or could be two days, so it is left out of the review";
        Finding::new(Code::BadDate, &file.path, 1, "name", message, "Rename it to YYYY-MM-DD.md.").unfixed()
    })
}

/// Logs can't be edited, so only curated files are checked.
pub fn in_file(file: &File) -> Vec<Found> {
    if file.is_raw_record() {
        return Vec::new();
    }
    let found = dates::find(file.text()).into_iter().filter_map(|mention| {
        let (date, line) = (&file.text()[mention.span.clone()], file.document.line_at(mention.span.start));
        let finding =
            |message: String| Finding::new(Code::BadDate, &file.path, line, file.document.line(line), message, REMEDY);
        let is_code =
            || file.document.entry_at_line(line).is_some_and(|entry| file.entry(entry).kind == EntryKind::Code);
        // An invoice number such as INV-2026-14-07 only looks like a date.
        let is_part_of_name = file.text()[..mention.span.start].ends_with(['-', '_', '#', '/'])
            || file.text()[mention.span.end..].starts_with(['-', '_']);
        match mention.reading {
            Reading::Invalid | Reading::Ambiguous if is_code() || is_part_of_name => None,
            Reading::Invalid => Some(finding(format!("there is no such day as {date}"))),
            Reading::Ambiguous => {
                Some(finding(format!("{date} could be day-first or month-first, so it counts as undated")).minor())
            }
            _ => None,
        }
    });
    found.take(super::MOST_PER_FILE).map(Finding::unfixed).collect()
}
