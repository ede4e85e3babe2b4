//! The History view: what others changed, what memtend wrote, and snapshots.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Focus, side_by_side};
use crate::engine::{Engine, FileDiff, HistoryItem, OutsideChange};
use crate::error::Result;
use crate::markdown::{byte_size, links};
use crate::review::State;
use crate::store::Snapshot;
use crate::tui::action::{Action, View};
use crate::tui::app::App;
use crate::tui::overlays::{Choice, Picker};
use crate::tui::theme;
use crate::tui::widgets::{Pane, Row, diff_lines};
use crate::tui::worker::Wait;

#[derive(Default)]
pub struct History {
    pub changes: Vec<OutsideChange>,
    operations: Vec<HistoryItem>,
    snapshots: Vec<Snapshot>,
    /// The last diff that was asked for, and once it has come, its files.
    diff: Option<(Subject, Option<Result<Vec<FileDiff>>>)>,
    /// That diff's lines, and whether they reveal secrets.
    lines: Option<(bool, Vec<Line<'static>>)>,
}

#[derive(Clone, PartialEq)]
enum Subject {
    Change(Box<OutsideChange>),
    Operation(u64),
    Snapshot(String),
}

impl Subject {
    /// A change stays the same one when its lines shift.
    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Change(a), Self::Change(b)) => a.diff == b.diff,
            _ => self == other,
        }
    }

    fn diff(&self, engine: &Engine) -> Result<Vec<FileDiff>> {
        match self {
            Self::Change(change) => Ok(vec![change.diff.clone()]),
            Self::Operation(id) => engine.operation_diff(*id).map(|(_, diffs)| diffs),
            Self::Snapshot(id) => engine.snapshot_diff(id),
        }
    }
}

impl History {
    pub fn take_in(&mut self, changes: Vec<OutsideChange>, operations: Vec<HistoryItem>, snapshots: Vec<Snapshot>) {
        // A snapshot's diff is against files that may just have changed.
        let diff = self.diff.take().filter(|(subject, _)| !matches!(subject, Subject::Snapshot(_)));
        *self = Self { changes, operations, snapshots, lines: None, diff };
    }

    /// A purge changes what old operations show.
    pub fn forget_diff(&mut self) {
        (self.diff, self.lines) = (None, None);
    }

    /// memtend has written nothing here.
    pub fn is_blank(&self) -> bool {
        self.operations.is_empty()
    }

    fn len(&self) -> usize {
        self.changes.len() + self.operations.len() + self.snapshots.len()
    }

    fn subject(&self, row: usize) -> Option<Subject> {
        let changes = self.changes.get(row).map(|change| Subject::Change(Box::new(change.clone())));
        let row = row.saturating_sub(self.changes.len());
        changes.or_else(|| self.operations.get(row).map(|item| Subject::Operation(item.operation.id))).or_else(|| {
            self.snapshots.get(row - self.operations.len()).map(|snapshot| Subject::Snapshot(snapshot.id.clone()))
        })
    }
}

impl App {
    /// Runs `change`, and moves the cursor to wherever that leaves its row. Out of sight, the cursor stays in its place,
    /// so that the view opens on the newest.
    pub fn keeping_selected_subject(&mut self, change: impl FnOnce(&mut History)) {
        let selected = self.history.subject(self.selected(View::History)).filter(|_| self.view == View::History);
        change(&mut self.history);
        let is_selected =
            |row: &usize| self.history.subject(*row).zip(selected.as_ref()).is_some_and(|(a, b)| a.is_same_as(b));
        if let Some(row) = (0..self.history.len()).find(is_selected) {
            self.panes[View::History as usize].list.at = row;
        }
    }

    pub fn applies_in_history(&self, action: Action) -> bool {
        match self.history.subject(self.selected(View::History)) {
            _ if action == Action::Snapshot => true,
            Some(Subject::Change(_)) => matches!(action, Action::Approve | Action::Dismiss),
            Some(Subject::Operation(_)) => action == Action::Undo,
            Some(Subject::Snapshot(_)) => action == Action::Open,
            None => false,
        }
    }

    pub fn update_history(&mut self, action: Action) -> bool {
        let count = self.history.len();
        self.panes().list.set_count(count);
        match (action, self.history.subject(self.selected(View::History))) {
            (Action::Undo, Some(Subject::Operation(id))) => self.preview_undo(Some(id)),
            (Action::Approve, Some(Subject::Change(change))) => self.keep(vec![*change]),
            (Action::ApproveAll, _) => self.keep(self.history.changes.clone()),
            (Action::Dismiss, Some(Subject::Change(change))) => {
                let reverting = self.look.as_ref().and_then(|look| self.engine.reverting(look, &change));
                if let Some(proposal) = reverting {
                    self.approve(proposal, Self::after_decision);
                }
            }
            (Action::Open, Some(Subject::Change(change))) => self.go_to(&change.place),
            (Action::Open, Some(Subject::Snapshot(id))) => self.offer_restore(id),
            _ => return false,
        }
        true
    }

    fn keep(&mut self, changes: Vec<OutsideChange>) {
        let Some(look) = self.look.as_ref().map(Arc::clone) else { return };
        self.history.changes.retain(|change| !changes.contains(change));
        let keep = move |engine: &Engine| {
            engine.keep_changes(&look, &changes);
            Ok(())
        };
        self.request(Wait::No, keep, |_, ()| {});
    }

    fn offer_restore(&mut self, id: String) {
        let asked = id.clone();
        self.request(
            Wait::ForAnswer,
            move |engine| engine.preview_restore(&asked, None),
            move |app, preview| {
                let choice = |label: &str, file: Option<String>| {
                    let id = id.clone();
                    Choice::new(label, "", move |app| app.preview_restore(id.clone(), file.clone()))
                };
                let files = preview.diffs.iter().map(|diff| choice(&diff.path, Some(diff.path.clone())));
                let choices =
                    [choice("All files (newer ones are left alone)", None)].into_iter().chain(files).collect();
                match preview.diffs.len() {
                    0 | 1 => app.preview_restore(id.clone(), None),
                    _ => {
                        app.overlay = Some(
                            Picker::menu(&format!("Restore from {id}"), choices).searchable("A file", |_| None).into(),
                        )
                    }
                }
            },
        );
    }

    fn history_row(&self, row: usize) -> Row {
        let history = &self.history;
        let when = |time| Span::styled(self.engine.local(time).format("%e %b %H:%M").to_string(), theme::QUIET);
        if let Some(change) = history.changes.get(row) {
            let file = Span::styled(self.ink.line(links::file_name(&change.place.path)), theme::QUIET);
            let is_reverted =
                self.cards.all().iter().any(|card| card.state == State::Approved && change.is_reverted_by(card));
            let mark =
                if is_reverted { Span::styled("✗ ", theme::BAD) } else { Span::styled("new ", theme::WARNING) };
            return Row::new(vec![mark, self.ink.line(&change.title).into()], vec![file]);
        }
        let row = row - history.changes.len();
        match history.operations.get(row) {
            Some(HistoryItem { operation, is_undone }) => {
                let summary =
                    format!("{}{}", if *is_undone { "(undone) " } else { "" }, self.ink.line(&operation.summary));
                let summary = Span::styled(summary, if *is_undone { theme::QUIET } else { theme::PLAIN });
                Row::new(
                    vec![Span::styled(format!("{:>3} ", format!("#{}", operation.id)), theme::ACCENT), summary],
                    vec![when(operation.at)],
                )
            }
            None => {
                let snapshot = &history.snapshots[row - history.operations.len()];
                Row::new(
                    vec![Span::styled("  ◆ ", theme::CODE), format!("Snapshot, {}", byte_size(snapshot.bytes)).into()],
                    vec![when(snapshot.at)],
                )
            }
        }
    }

    pub fn draw_history(&mut self, frame: &mut Frame, area: Rect) {
        if self.history.len() == 0 {
            let advice = format!(
                "Nothing has been written here yet. Each write is listed here, and can be undone.\n\nPress {} to make a snapshot.",
                self.keymap.label(Action::Snapshot)
            );
            return self.draw_empty(frame, area, "History", &advice);
        }
        let [list, detail] = side_by_side(area, 46);
        let pane = Pane::new("History", self.has_focus(Focus::List));
        self.draw_list(frame, list, &pane, self.history.len(), Self::history_row);

        let Some(subject) = self.history.subject(self.selected(View::History)) else { return };
        let (title, note) = match &subject {
            Subject::Change(_) => ("Changed since you last looked".into(), String::new()),
            Subject::Operation(id) => {
                let item = self.history.operations.iter().find(|item| item.operation.id == *id);
                (
                    format!("Operation {id}"),
                    item.map(|item| format!("proposed by {}", self.ink.line(&item.operation.proposer)))
                        .unwrap_or_default(),
                )
            }
            Subject::Snapshot(id) => (format!("Changed since snapshot {id}"), String::new()),
        };
        self.prepare_diff(subject);
        let lines = self.history.lines.as_ref().map_or(&[][..], |(_, lines)| lines);
        let pane = Pane::new(title, self.has_focus(Focus::Detail)).note(note);
        pane.text(frame, detail, &mut self.spots, &mut self.panes[View::History as usize].detail, lines);
    }

    fn prepare_diff(&mut self, subject: Subject) {
        if self.history.diff.as_ref().is_none_or(|(known, _)| *known != subject) {
            self.history.diff = Some((subject.clone(), None));
            self.history.lines = None;
            self.fetch(
                move |engine| (subject.diff(engine), subject),
                |app, (diffs, subject)| {
                    if let Some((_, slot)) = app.history.diff.as_mut().filter(|(wanted, _)| *wanted == subject) {
                        *slot = Some(diffs);
                    }
                },
            );
        }
        let ink = self.ink;
        let Some((_, Some(diffs))) = &self.history.diff else { return };
        self.history.lines.take_if(|(reveals, _)| *reveals != ink.reveals);
        self.history.lines.get_or_insert_with(|| {
            let of_file = |diff: &FileDiff| {
                [
                    vec![Line::styled(ink.line(&diff.title()), theme::HEADING)],
                    diff_lines(diff, ink),
                    vec![Line::default()],
                ]
                .concat()
            };
            let lines = match diffs {
                Ok(diffs) if diffs.is_empty() => vec![Line::styled("Nothing has changed.", theme::QUIET)],
                Ok(diffs) => diffs.iter().flat_map(of_file).collect(),
                Err(error) => ink.lines(&error.to_string(), theme::BAD),
            };
            (ink.reveals, lines)
        });
    }
}
