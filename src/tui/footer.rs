//! The last two rows: the status, and the keys that apply now.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph};

use super::action::{Action, View};
use super::app::{App, Spot};
use super::keys::key_label;
use super::theme;
use super::widgets::wrap;
use crate::review::State;

/// A key and its word, as the footer shows it.
pub struct Hint {
    pub key: String,
    pub word: String,
    pub spot: Option<Spot>,
}

impl Hint {
    pub fn new(key: &str, word: &str) -> Self {
        Self { key: key.into(), word: word.into(), spot: None }
    }

    fn width(&self) -> u16 {
        Line::from(format!(" {} {} ", self.key, self.word)).width() as u16
    }
}

/// As many of the first hints as fit into `room`.
fn fitting(hints: Vec<Hint>, room: u16) -> impl Iterator<Item = Hint> {
    let mut used = 0;
    hints.into_iter().take_while(move |hint| {
        used += hint.width();
        used <= room
    })
}

impl App {
    pub(super) fn draw_status(&self, frame: &mut Frame, area: Rect) {
        let Some((text, style)) = self.status() else { return };
        // A long message grows upwards, over the view.
        let rows = wrap(&Line::styled(format!(" {}", self.ink.line(&text)), style), area.width - 1);
        let height = rows.len().min(4) as u16;
        let place = Rect { y: area.bottom() - height, height, ..area };
        frame.render_widget(Clear, place);
        frame.render_widget(Paragraph::new(rows), place);
    }

    fn status(&self) -> Option<(String, Style)> {
        let approved = self.cards.in_state(State::Approved);
        let label = |action| self.keymap.label(action);
        Some(match &self.notice {
            Some(notice) => (notice.clone(), theme::WARNING),
            None if self.overlay.is_some() => return None,
            None if self.ink.reveals => {
                (format!("Secrets are revealed. {} masks them again.", label(Action::Reveal)), theme::BAD)
            }
            None if approved > 0 => (
                format!(
                    "{approved} approved, not yet written. {} to see the diff and write, {} to take back.",
                    label(Action::Write),
                    label(Action::Undo)
                ),
                theme::GOOD,
            ),
            None if self.cards.in_state(State::HandedOff) > 0 => (
                format!("Changes are handed off to the agent. {} shows the message again.", label(Action::Write)),
                theme::QUIET,
            ),
            None => return None,
        })
    }

    pub(super) fn draw_footer(&mut self, frame: &mut Frame, area: Rect) {
        let hints = self.overlay.as_ref().map_or_else(|| self.view_hints(), |overlay| overlay.hints());
        let pinned = if self.overlay.is_some() { Vec::new() } else { self.pinned_hints(&hints, area.width) };
        let room = area.width - pinned.iter().map(Hint::width).sum::<u16>();
        let mut x = 0;
        for hint in fitting(hints, room).chain(pinned) {
            let place = Rect { x, width: hint.width(), ..area }.intersection(area);
            let key = Span::styled(format!(" {}", hint.key), theme::KEY);
            frame.render_widget(Line::from_iter([key, format!(" {}", hint.word).into()]), place);
            self.spots.extend(hint.spot.map(|spot| (place, spot)));
            x = place.right();
        }
    }

    fn hint(&self, action: Action, word: &str) -> Hint {
        Hint { spot: Some(Spot::Action(action)), ..Hint::new(&self.keymap.label(action), word) }
    }

    fn view_hints(&self) -> Vec<Hint> {
        self.keymap
            .in_view(Some(self.view))
            .filter(|binding| !binding.hint.is_empty() && self.applies(binding.action))
            .filter_map(|binding| {
                Some(Hint { key: key_label(binding.keys.first()?), ..self.hint(binding.action, binding.hint) })
            })
            .collect()
    }

    /// The hints that come after `others`, and are never cut.
    fn pinned_hints(&self, others: &[Hint], width: u16) -> Vec<Hint> {
        let mut pinned = Vec::new();
        let approved = self.cards.in_state(State::Approved);
        if approved > 0 {
            pinned.push(self.hint(Action::Write, &format!("write {approved}")));
        }
        // The view's own keys matter more than the word for the best-known one.
        let is_own = |hint: &&Hint| !matches!(hint.spot, Some(Spot::Action(Action::Palette | Action::Related)));
        let own_width: u16 = others.iter().chain(&pinned).filter(is_own).map(Hint::width).sum();
        let help = self.hint(Action::Help, "help");
        pinned.push(if own_width + help.width() > width { self.hint(Action::Help, "") } else { help });
        pinned
    }

    /// Whether the footer should offer an action on what is selected.
    fn applies(&self, action: Action) -> bool {
        match self.view {
            _ if action == Action::Palette => true,
            View::Tiers => self.applies_in_tiers(action),
            View::Review => self.applies_in_review(action),
            View::Budget => true,
            View::Next => !self.notes().is_empty(),
            View::Health => self
                .findings
                .get(self.selected(View::Health))
                .is_some_and(|finding| action != Action::Approve || finding.card.is_some()),
            View::History => self.applies_in_history(action),
        }
    }
}
