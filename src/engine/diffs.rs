//! Changes as people read them.

use foldhash::HashSet;
use serde::Serialize;

use super::Engine;
use crate::markdown::diff::{self, DiffLine, Mark};
use crate::markdown::{Edit, decode, secrets};
use crate::review::{Action, Change, Proposal};
use crate::store::FileWrite;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct FileDiff {
    pub path: String,
    /// What else there is to say: that it is new or has moved, or which section this is in.
    pub note: Option<String>,
    pub lines: Vec<DiffLine>,
}

impl FileDiff {
    pub fn title(&self) -> String {
        self.note.as_ref().map_or_else(|| self.path.clone(), |note| format!("{} {note}", self.path))
    }

    /// The lines with their secrets masked. They are masked together, since a key can span several.
    pub fn masked_lines(&self) -> Vec<DiffLine> {
        let marked = |(text, line): (&str, &DiffLine)| DiffLine { mark: line.mark, text: text.into() };
        secrets::mask_piece(&joined(&self.lines)).lines().zip(&self.lines).map(marked).collect()
    }
}

impl Engine {
    pub(super) fn diffs(&self, writes: &[FileWrite]) -> Vec<FileDiff> {
        let text = |bytes: &Option<Vec<u8>>| decode(bytes.as_deref().unwrap_or_default()).0;
        let moved: HashSet<&str> = writes.iter().filter_map(|write| write.moved_from.as_deref()).collect();
        let is_shown = |write: &&FileWrite| {
            !moved.contains(write.path.as_str())
                && self.workspace.layouts.classify(&write.path).is_none_or(|file| self.may_see(&file))
        };
        let describe = |write: &FileWrite| {
            let origin = write.moved_from.as_ref().and_then(|from| writes.iter().find(|other| other.path == *from));
            let lines = diff::readable(&text(&origin.unwrap_or(write).before), &text(&write.after), 2);
            let note = match (&write.moved_from, &write.before, &write.after) {
                (Some(from), ..) => Some(format!("(moved from {from})")),
                (_, None, _) => Some("(new)".into()),
                (_, _, None) => Some("(removed)".into()),
                _ => lines.is_empty().then(|| "(only its encoding or line ends)".into()),
            };
            FileDiff { path: write.path.clone(), note, lines }
        };
        writes.iter().filter(is_shown).map(describe).collect()
    }

    /// What one proposal does, step by step. It reads no file.
    pub fn steps(&self, proposal: &Proposal) -> Vec<FileDiff> {
        let mut steps: Vec<FileDiff> = Vec::new();
        for change in proposal.all_changes() {
            let Some(step) = step_of(change) else { continue };
            match steps.last_mut().filter(|last| last.path == step.path && last.note == step.note) {
                Some(last) => last.lines.extend(step.lines),
                None => steps.push(step),
            }
        }
        steps
    }

    /// How much a step adds to its file, in the runtime's unit.
    pub fn cost(&self, step: &FileDiff) -> i64 {
        let size = |mark| self.measure(&joined(step.lines.iter().filter(|line| line.mark == mark))) as i64;
        size(Mark::Added) - size(Mark::Removed)
    }
}

/// None for a change that has nothing to show.
fn step_of(change: Change) -> Option<FileDiff> {
    let marked = |mark, text: &str| text.lines().map(|line| DiffLine { mark, text: line.into() }).collect::<Vec<_>>();
    let under = |heading: &str| (!heading.is_empty()).then(|| format!("› {heading}"));
    let (note, lines) = match &change.action {
        Action::Edit(Edit::Insert { section, text }) => (section.as_deref().and_then(under), marked(Mark::Added, text)),
        Action::Edit(Edit::Remove { anchor }) => (under(&anchor.heading), marked(Mark::Removed, &anchor.text)),
        Action::Edit(Edit::Replace { anchor, text }) if anchor.text == *text => {
            (under(&anchor.heading), marked(Mark::Same, text))
        }
        Action::Edit(Edit::Replace { anchor, text }) => (under(&anchor.heading), diff::readable(&anchor.text, text, 3)),
        Action::Edit(Edit::Rewrite { from, to }) => (None, diff::readable(from, to, 1)),
        Action::Edit(Edit::Keep { .. } | Edit::Prune { .. }) => return None,
        Action::Create(text) => (Some("(new)".into()), marked(Mark::Added, text)),
        Action::MoveTo(to) => (Some(format!("→ {to}")), Vec::new()),
        Action::Reencode => (Some("(saved as UTF-8)".into()), Vec::new()),
    };
    Some(FileDiff { path: change.path, note, lines })
}

fn joined<'a>(lines: impl IntoIterator<Item = &'a DiffLine>) -> String {
    lines.into_iter().flat_map(|line| [line.text.as_str(), "\n"]).collect()
}
