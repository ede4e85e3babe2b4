//! The Next view: triage of what an interrupted session left in NEXT.md.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Focus, side_by_side, state_mark};
use crate::engine::{Look, Verdict};
use crate::markdown::{links, syntax};
use crate::review::{Card, Kind, Proposal, State, suggestion, triage};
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

    pub fn select_note(&mut self, card: &Proposal) {
        if let Some(row) =
            self.notes().iter().position(|note| card.sources.first().is_some_and(|source| source.place == note.place()))
        {
            self.panes[View::Next as usize].select(row);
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
        let look = self.look.clone();
        let (Some(look), false) = (&look, self.notes().is_empty()) else {
            let advice = format!(
                "NEXT.md has no entries: nothing was interrupted.\n\nPress {} for the weekly review.",
                self.keymap.label(Action::Show(View::Review))
            );
            return self.draw_empty(frame, area, "Next", &advice);
        };
        let (context, notes, [list, detail]) = (look.context(), notes_of(look), side_by_side(area, 42));
        let (mut panes, mut spots) = (*self.panes(), Vec::new());
        let row = |at: usize| {
            let card = self.card_of(notes[at]);
            let (way, style) = match card
                .map(|card| (card.state, links::file_name(card.target().unwrap_or_default()).trim_end_matches(".md")))
            {
                Some((State::Approved | State::HandedOff, name)) => (format!("→ {name}"), theme::GOOD),
                Some((State::Open, name)) => (format!("{name}?"), theme::QUIET),
                _ => ("stays".into(), theme::QUIET),
            };
            Row::new(
                vec![
                    state_mark(card.map(|card| card.state)),
                    self.ink.line(syntax::without_checkbox(notes[at].text())).into(),
                ],
                vec![Span::styled(way, style)],
            )
        };
        Pane::new("NEXT.md", panes.focus == Focus::List).note(notes.len().to_string()).list(
            frame,
            list,
            &mut spots,
            &mut panes.list,
            notes.len(),
            row,
        );

        let note = notes[panes.list.at];
        let (suggested, reason) = suggestion(&context, note);
        let chosen = self.card_of(note).filter(|card| card.state == State::Approved).map(|card| card.proposal.clone());
        let label = if chosen.is_some() { "Goes to " } else { "Suggested: " };
        let proposal = chosen.unwrap_or_else(|| triage(&context, note, suggested, reason));
        let (target, section) = proposal.draft.map(|draft| (draft.path, draft.section)).unwrap_or_default();
        let place = format!(
            "{}{}",
            links::file_name(&target),
            section.map(|section| format!(" › {section}")).unwrap_or_default()
        );
        let mut lines = self.ink.lines(&note.block(), theme::PLAIN);
        lines.extend([
            Line::default(),
            Line::from_iter([Span::styled(label, theme::STRONG), Span::styled(self.ink.line(&place), theme::GOOD)]),
        ]);
        lines.push(Line::styled(format!("{} ({})", proposal.reason, self.audience(&target)), theme::QUIET));

        let evidence = self.engine.evidence(look, note);
        let file = |(path, exists): &(String, bool)| match exists {
            true => Line::styled(format!("✓ {} exists", self.ink.line(path)), theme::GOOD),
            false => Line::styled(format!("✗ {} is missing", self.ink.line(path)), theme::BAD),
        };
        let quote = |source: &crate::review::Source| {
            let origin = format!(" ({})", self.ink.line(links::file_name(&source.place.path).trim_end_matches(".md")));
            Line::from_iter([format!("- {}", self.ink.line(&source.text)).into(), Span::styled(origin, theme::QUIET)])
        };
        let parts: [(&str, Vec<Line>); 3] = [
            ("Files that it names", evidence.files.iter().map(file).collect()),
            ("The last log lines", evidence.last_lines.iter().map(quote).collect()),
            ("Related", evidence.related.iter().map(quote).collect()),
        ];
        for (title, part) in parts.into_iter().filter(|(_, part)| !part.is_empty()) {
            lines.extend([Line::default(), Line::styled(title, theme::HEADING)].into_iter().chain(part));
        }
        let title = self.ink.line(if note.heading().is_empty() { "Note" } else { note.heading() });
        Pane::new(title, panes.focus == Focus::Detail).text(frame, detail, &mut spots, &mut panes.detail, &lines);
        self.spots.extend(spots);
        *self.panes() = panes;
    }
}
