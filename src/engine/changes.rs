//! What others have changed in the start-up files since the person last looked.

use similar::{DiffOp, DiffTag};

use super::{Engine, FileDiff, Look};
use crate::markdown::diff::{self, DiffLine, Mark};
use crate::markdown::rebase::rebase;
use crate::markdown::{excerpt, lines, syntax};
use crate::review::{Kind, Proposal, manual};
use crate::runtime::FileState;
use crate::store::{Copies, keep_for_user, read_for_user};
use crate::workspace::{File, Place, Role};

const SEEN: &str = "seen.json";
const MOST_PER_FILE: usize = 200;

/// One addition, removal or rewording that memtend didn't make.
#[derive(Clone, Debug, PartialEq)]
pub struct OutsideChange {
    pub place: Place,
    pub title: String,
    pub diff: FileDiff,
    /// The lines that stand there now, counted from 0.
    now: std::ops::Range<usize>,
    was: Vec<String>,
}

impl OutsideChange {
    pub fn is_reverted_by(&self, proposal: &Proposal) -> bool {
        proposal.kind == Kind::Restore && proposal.title == excerpt(&self.revert_title(), 72)
    }

    fn revert_title(&self) -> String {
        format!("Revert: {}", self.title)
    }

    /// The file's text without this change.
    fn reverted(&self, file: &File) -> String {
        let span = file.document.span_of_lines(self.now.start + 1, self.now.end);
        let (text, ending) = (file.text(), lines::ending(file.text()));
        let joint = if span.start == 0 || lines::is_ended(&text[..span.start]) { "" } else { ending };
        let was: String = self.was.iter().flat_map(|line| [line, ending]).collect();
        let mut reverted = format!("{}{joint}{was}{}", &text[..span.start], &text[span.end..]);
        if !lines::is_ended(text) && span.end == text.len() {
            lines::unend(&mut reverted);
        }
        reverted
    }
}

impl Engine {
    fn seen(&self) -> Copies {
        let mut seen: Copies = read_for_user(&self.workspace.data_folder.join(SEEN));
        seen.catch_up(&self.store(), self.store().newest_operation());
        seen
    }

    /// A file that has never been looked at starts as it is now.
    pub fn outside_changes(&self, look: &Look) -> Vec<OutsideChange> {
        let is_startup = |file: &File| {
            !file.is_raw_record()
                && file.role() != Role::Next
                && look.gauge.file(&file.path).is_some_and(|file| file.state != FileState::OnDemand)
        };
        let mut seen = self.seen();
        let mut changes = Vec::new();
        for file in look.files.iter().filter(|file| is_startup(file)) {
            let old = seen.files.entry(file.path.clone()).or_insert_with(|| file.text().to_owned());
            if old != file.text() {
                changes.extend(differences(old, file).into_iter().take(MOST_PER_FILE));
            }
        }
        let path = self.workspace.data_folder.join(SEEN);
        if seen != read_for_user(&path) {
            keep_for_user(&path, &seen);
        }
        changes
    }

    pub fn keep_changes(&self, look: &Look, changes: &[OutsideChange]) {
        let mut seen = self.seen();
        for change in changes {
            if let Some((file, old)) =
                look.context().file(&change.place.path).zip(seen.files.get_mut(&change.place.path))
            {
                *old = rebase(&change.reverted(file), file.text(), old)
                    .map_or_else(|_| file.text().to_owned(), |kept| kept.text);
            }
        }
        keep_for_user(&self.workspace.data_folder.join(SEEN), &seen);
    }

    pub fn reverting(&self, look: &Look, change: &OutsideChange) -> Option<Proposal> {
        let file = look.context().file(&change.place.path)?;
        Some(manual::rewrite(
            Kind::Restore,
            &change.revert_title(),
            &file.path,
            file.text(),
            &change.reverted(file),
            &self.caller.name,
        ))
    }
}

fn differences(old: &str, file: &File) -> Vec<OutsideChange> {
    let (old, new) = (diff::contents(old), diff::contents(file.text()));
    // A run of new or lost bullets is that many changes, each to keep or revert.
    let entries = |lines: &[&str], span: std::ops::Range<usize>| {
        let starts = span.clone().filter(|&at| {
            at == span.start
                || (syntax::indent_width(lines[at]) == 0
                    && syntax::bullet(lines[at]).is_some()
                    && syntax::bullet(lines[at - 1]).is_some())
        });
        let starts: Vec<usize> = starts.chain([span.end]).collect();
        starts.windows(2).map(|pair| pair[0]..pair[1]).collect::<Vec<_>>()
    };
    let spans = diff::operations(&old, &new)
        .iter()
        .map(DiffOp::as_tag_tuple)
        .flat_map(|(tag, before, after)| match tag {
            DiffTag::Equal => Vec::new(),
            DiffTag::Insert => entries(&new, after).into_iter().map(|part| (before.clone(), part)).collect(),
            DiffTag::Delete => entries(&old, before).into_iter().map(|part| (part, after.clone())).collect(),
            DiffTag::Replace => vec![(before, after)],
        })
        .collect::<Vec<_>>();
    let describe = |(before, now): (std::ops::Range<usize>, std::ops::Range<usize>)| {
        let marked =
            |mark, lines: &[&str]| lines.iter().map(|&text| DiffLine { mark, text: text.into() }).collect::<Vec<_>>();
        let lines = [marked(Mark::Removed, &old[before.clone()]), marked(Mark::Added, &new[now.clone()])].concat();
        let first = new[now.clone()].iter().chain(&old[before.clone()]).find(|line| !lines::is_blank(line))?;
        let verb = if before.is_empty() {
            "Added"
        } else if now.is_empty() {
            "Removed"
        } else {
            "Changed"
        };
        let place = Place::at(&file.path, (now.start + 1).min(new.len().max(1)));
        let note =
            file.document.titles(file.document.section_at_line(place.line)).next().map(|title| format!("› {title}"));
        let (title, was) = (
            format!("{verb} {}", excerpt(syntax::without_bullet(first), 60)),
            old[before].iter().map(|&line| line.to_owned()).collect(),
        );
        Some(OutsideChange { place, title, diff: FileDiff { path: file.path.clone(), note, lines }, now, was })
    };
    spans.into_iter().filter_map(describe).collect()
}
