//! The Next view: triage of what an interrupted session left in NEXT.md.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Focus, side_by_side, state_mark};
use crate::engine::{Look, Verdict};
use crate::markdown::{links, syntax};
use crate::review::{Card, Kind, Proposal, Source, State, suggestion, triage};
use crate::tui::action::{Action, View};
use crate::tui::app::App;
use crate::tui::theme;
use crate::tui::widgets::{Pane, Row};
use crate::workspace::{EntryRef, Role};

fn notes_of(look: &Look) -> Vec<EntryRef<'_>> {
    look.context().entries_in([Role::Next]).collect()
}

impl App {
    pub fn notes(&self) -> Vec<EntryRef<'_>> {
        self.look.as_deref().map(notes_of).unwrap_or_default()
    }

    fn card_of(&self, note: EntryRef) -> Option<&Card> {
        let is_about_it = |card: &&Card| {
            card.sources
                .first()
                .is_some_and(|source| source.place.line == note.line && source.place.path == note.path())
        };
        self.cards.all().iter().filter(|card| card.kind == Kind::Triage).find(is_about_it)
    }

    pub fn select_note(&mut self, entry: EntryRef) {
        if let Some(row) = self.notes().iter().position(|note| *note == entry) {
            self.panes[View::Next as usize].select(row);
        }
    }

    /// Runs `change`, and moves the cursor to wherever that leaves its note.
    pub fn keeping_selected_note(&mut self, change: impl FnOnce(&mut Self)) {
        let selected = self.notes().get(self.selected(View::Next)).map(|note| (note.path().to_owned(), note.anchor()));
        change(self);
        let note = selected.and_then(|(path, anchor)| self.look.as_ref()?.context().entry(&path, &anchor));
        if let Some(row) = self.notes().iter().position(|other| Some(*other) == note) {
            self.panes[View::Next as usize].list.at = row;
        }
    }

    /// After the last one, the diff opens by itself.
    pub(super) fn go_to_next_note(&mut self) {
        let (notes, at) = (self.notes(), self.selected(View::Next));
        let is_open = |row: &usize| self.card_of(notes[*row]).is_none_or(|card| card.state == State::Open);
        match (at + 1..notes.len()).chain(0..at.min(notes.len())).find(is_open) {
            Some(row) => self.panes().select(row),
            None if self.cards.in_state(State::Approved) > 0 => self.preview_write(false),
            None => {}
        }
    }

    pub fn update_next(&mut self, action: Action) -> bool {
        let Some(look) = self.look.as_ref().map(Arc::clone) else { return false };
        let (context, notes) = (look.context(), notes_of(&look));
        self.panes().list.set_count(notes.len());
        let Some(&note) = notes.get(self.selected(View::Next)) else { return false };
        let (suggested, reason) = suggestion(&context, note);
        match action {
            Action::Open => self.approve(triage(&context, note, suggested, reason), Self::after_decision),
            Action::Send(destination) => self.approve(
                Proposal { edited: true, ..triage(&context, note, destination, "You sent it there.") },
                Self::after_decision,
            ),
            Action::Snooze => {
                self.decide(
                    vec![triage(&context, note, suggested, reason)],
                    self.engine.state_after(Verdict::Snooze(None)),
                );
                self.after_decision();
            }
            _ => return false,
        }
        true
    }

    pub fn draw_next(&mut self, frame: &mut Frame, area: Rect) {
        let Some(look) = self.look.clone().filter(|look| !notes_of(look).is_empty()) else {
            let advice = format!(
                "NEXT.md has no entries: nothing was interrupted.\n\nPress {} for the weekly review.",
                self.keymap.label(Action::Show(View::Review))
            );
            return self.draw_empty(frame, area, "Next", &advice);
        };
        let notes = notes_of(&look);
        let [list, detail] = side_by_side(area, 42);
        let pane = Pane::new("NEXT.md", self.has_focus(Focus::List)).note(notes.len().to_string());
        self.draw_list(frame, list, &pane, notes.len(), |app, at| app.note_row(notes[at]));

        let note = notes[self.selected(View::Next)];
        let mut lines = self.ink.lines(&note.block(), theme::PLAIN);
        lines.extend(self.destination_lines(&look, note));
        lines.extend(self.evidence_lines(&look, note));
        let title = self.ink.line(if note.heading().is_empty() { "Note" } else { note.heading() });
        self.draw_detail(frame, detail, &Pane::new(title, self.has_focus(Focus::Detail)), &lines);
    }

    fn note_row(&self, note: EntryRef) -> Row {
        let card = self.card_of(note);
        let state = card.map(|card| card.state);
        let target = short_name(card.and_then(|card| card.target()).unwrap_or_default());
        let way = match state {
            Some(State::Approved | State::HandedOff) => Span::styled(format!("→ {target}"), theme::GOOD),
            Some(State::Open) => Span::styled(format!("{target}?"), theme::QUIET),
            _ => Span::styled("stays", theme::QUIET),
        };
        let text = self.ink.line(syntax::without_checkbox(note.text()));
        Row::new(vec![state_mark(state), text.into()], vec![way])
    }

    /// Where a note goes, or where it might, and why.
    fn destination_lines(&mut self, look: &Look, note: EntryRef) -> [Line<'static>; 3] {
        let (label, proposal) = match self.card_of(note).filter(|card| card.state == State::Approved) {
            Some(card) => ("Goes to ", card.proposal.clone()),
            None => {
                let context = look.context();
                let (suggested, reason) = suggestion(&context, note);
                ("Suggested: ", triage(&context, note, suggested, reason))
            }
        };
        let (target, section) = proposal.draft.map(|draft| (draft.path, draft.section)).unwrap_or_default();
        let section = section.map(|section| format!(" › {section}")).unwrap_or_default();
        let place = self.ink.line(&format!("{}{section}", links::file_name(&target)));
        [
            Line::default(),
            Line::from_iter([Span::styled(label, theme::STRONG), Span::styled(place, theme::GOOD)]),
            Line::styled(format!("{} ({})", proposal.reason, self.audience(&target)), theme::QUIET),
        ]
    }

    /// What helps to judge whether a note is still current.
    fn evidence_lines(&self, look: &Look, note: EntryRef) -> Vec<Line<'static>> {
        let evidence = self.engine.evidence(look, note);
        let file = |(path, exists): &(String, bool)| match exists {
            true => Line::styled(format!("✓ {} exists", self.ink.line(path)), theme::GOOD),
            false => Line::styled(format!("✗ {} is missing", self.ink.line(path)), theme::BAD),
        };
        let quote = |source: &Source| {
            let origin = format!(" ({})", self.ink.line(short_name(&source.place.path)));
            Line::from_iter([format!("- {}", self.ink.line(&source.text)).into(), Span::styled(origin, theme::QUIET)])
        };
        let parts: [(&str, Vec<Line>); 3] = [
            ("Files that it names", evidence.files.iter().map(file).collect()),
            ("The last log lines", evidence.last_lines.iter().map(quote).collect()),
            ("Related", evidence.related.iter().map(quote).collect()),
        ];
        let mut lines = Vec::new();
        for (title, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
            lines.extend([Line::default(), Line::styled(title, theme::HEADING)].into_iter().chain(part));
        }
        lines
    }
}

fn short_name(path: &str) -> &str {
    links::file_name(path).trim_end_matches(".md")
}
