//! Detectors that report what is wrong. One file each.

mod bad_dates;
mod broken_links;
mod corrupt;
mod handed_off;
mod leaks;
mod missing;
mod planted;
pub mod registry;
mod shrunk;
mod upkeep;

pub use planted::looks_planted;
use rayon::prelude::*;

use super::finding::Found;
use super::{Context, Finding, Proposal};
use crate::workspace::File;

/// Every finding, and the cards that fix some.
pub fn all(context: &Context) -> (Vec<Finding>, Vec<Proposal>) {
    let suspects = context.files.par_iter().filter(|file| !context.upkeep.sound.contains(&file.path));
    let mut found: Vec<Found> =
        suspects.flat_map_iter(|file| in_file(file, context.loads_at_start(&file.path))).collect();
    found.extend(corrupt::unreadable(context).chain(bad_dates::in_names(context)).chain(broken_links::all(context)));
    found.extend(missing::files(context).into_iter().chain(registry::mismatches(context)));
    found.extend(shrunk::files(context).chain(shrunk::overwritten(context)).chain(upkeep::all(context)));
    found.extend(handed_off::lost_entries(context));
    let (findings, proposals): (Vec<_>, Vec<_>) = found.into_iter().unzip();
    (findings, proposals.into_iter().flatten().collect())
}

/// What can be found in one file without looking at any other.
fn in_file(file: &File, loads_at_start: bool) -> Vec<Found> {
    let mut found = corrupt::in_file(file, loads_at_start);
    found.extend(leaks::in_file(file, loads_at_start));
    found.extend(planted::in_file(file, loads_at_start));
    found.extend(bad_dates::in_file(file));
    found
}

/// Whether a file has findings of its own. Old logs without any need not be read again.
pub fn is_suspect(file: &File) -> bool {
    !in_file(file, false).is_empty()
}

/// A card that rewrites some lines of a file.
fn rewrite_lines(
    kind: super::Kind,
    file: &File,
    lines: (usize, usize),
    title: &str,
    reason: &str,
    mend: impl Fn(&str) -> String,
) -> Option<Proposal> {
    let anchor = file.document.lines_anchor(lines.0, lines.1);
    let text = mend(&anchor.text);
    let proposal = Proposal::new(
        kind,
        [file.path.as_str(), &anchor.text, &anchor.heading, &anchor.nth.to_string()],
        title,
        reason,
    );
    let change = super::Change::edit(&file.path, crate::markdown::Edit::Replace { anchor: anchor.clone(), text });
    let sources = vec![super::Source::anchored(file, anchor, lines)];
    file.encoding.encode("").map(|_| Proposal { sources, ..proposal }.with_change(change))
}

/// One file can't flood the list.
const MOST_PER_FILE: usize = 100;
