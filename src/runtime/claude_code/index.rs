//! MEMORY.md, the index of topic files. Only its start loads.

use std::path::Path;

use super::markdown::{self, Stripped};
use crate::markdown::grouped;
use crate::runtime::files::{self, View};
use crate::runtime::text::{self, utf16_len};
use crate::runtime::{LoadedFile, MEMORY_FILE, Session};

const MAX_LINES: usize = 200;
/// Documented as "25KB", but reported to count UTF-16 units.
const MAX_UNITS: usize = 25_000;

/// Whether the folder's MEMORY.md links to files beside it that have front matter.
pub fn is_in(root: &Path) -> bool {
    const LINKS_TRIED: usize = 5;
    files::sample(&root.join(MEMORY_FILE))
        .lines()
        .filter_map(|line| Some(line.split_once("](")?.1.split_once(')')?.0.trim_start_matches("./")))
        .filter(|target| target.ends_with(".md") && !target.contains('/'))
        .take(LINKS_TRIED)
        .any(|topic| !markdown::front_matter(&files::sample(&root.join(topic))).is_empty())
}

pub fn load(view: View, path: &Path, session: Session) -> Option<LoadedFile> {
    let source = match view.read(path) {
        Ok(source) => source?,
        Err(cause) => return Some(LoadedFile::unreadable(view.label(path), &cause)),
    };
    let stripped = Stripped::new(&source, markdown::front_matter(&source).len());
    let range = text::js_trimmed_range(&stripped.text);
    let counted = &stripped.text[range.clone()];
    let file = LoadedFile {
        lines: Some((counted.lines().count(), MAX_LINES)),
        ..LoadedFile::new(view.label(path), source, utf16_len(counted)).capped_at(MAX_UNITS)
    };
    if session.is_shared() {
        return Some(file.not_for(session));
    }

    let first_lines = counted.match_indices('\n').nth(MAX_LINES - 1).map_or(counted, |(end, _)| &counted[..end]);
    let kept = whole_lines_within(first_lines, MAX_UNITS);
    let file = file.injecting(kept.to_owned(), utf16_len(kept));
    if kept.len() == counted.len() {
        return Some(file);
    }
    let limit = if kept.len() == first_lines.len() {
        format!("{MAX_LINES} lines")
    } else {
        format!("{} characters", grouped(MAX_UNITS))
    };
    let dropped = stripped.source_offset(range.start + kept.len())..stripped.source_offset(range.end - 1) + 1;
    let hidden = text::lines_of(&file.source, dropped);
    Some(file.cut(hidden, format!("Claude Code loads only the first {limit} of its index.")))
}

/// Cuts at a line end, unless the first line alone is too long.
fn whole_lines_within(lines: &str, units: usize) -> &str {
    let head = text::head(lines, units);
    if head.len() == lines.len() || lines[head.len()..].starts_with('\n') {
        return head;
    }
    head.rsplit_once('\n').map_or(head, |(whole, _)| whole)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::{Machine, filler};
    use crate::runtime::{FileState::*, Runtime, Unit};

    fn load(text: &str) -> LoadedFile {
        let machine = Machine::new();
        machine.write("w/MEMORY.md", text);
        machine.load("w", Runtime::ClaudeCode).files.pop().unwrap()
    }

    #[test]
    fn two_hundred_lines_load_not_counting_front_matter_and_comments() {
        for (count, state, hidden) in [(199, Whole, vec![]), (200, Whole, vec![]), (201, Cut, vec![(206, 206)])] {
            let file = load(&format!("---\na: b\n---\n\n<!-- note -->\n{}\n", "- 記😀\n".repeat(count)));
            assert_eq!((file.state, file.lines, file.hidden), (state, Some((count, 200)), hidden));
            assert_eq!(file.text.unwrap(), "- 記😀\n".repeat(count.min(200)).trim_end());
        }
    }

    #[test]
    fn the_size_limit_counts_utf16_and_cuts_at_a_line_end() {
        for (size, state, loaded, hidden) in
            [(24_999, Whole, 24_999, vec![]), (25_000, Whole, 25_000, vec![]), (25_001, Cut, 20_000, vec![(2, 2)])]
        {
            let file = load(&format!("{}\n{}\n", filler(Unit::Utf16, 20_000), filler(Unit::Utf16, size - 20_001)));
            assert_eq!((file.state, file.size, file.loaded, file.hidden), (state, size, loaded, hidden));
        }
    }

    #[test]
    fn a_single_long_line_is_cut_where_it_must_be() {
        let file = load(&format!("x{}", "😀".repeat(12_500)));
        assert_eq!((file.state, file.loaded, file.hidden), (Cut, 24_999, vec![(1, 1)]));
    }
}
