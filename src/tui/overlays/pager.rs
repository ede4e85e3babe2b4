//! A text to read, with choices under it: a diff to write, a question, a report, an error.

use std::rc::Rc;

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Line;

use super::{Overlay, Then, centered};
use crate::markdown::syntax;
use crate::tui::action::{Action, Motion};
use crate::tui::app::{App, Spot};
use crate::tui::footer::Hint;
use crate::tui::keys::{key_label, key_name};
use crate::tui::theme;
use crate::tui::widgets::{Ink, Pane, Scroll, Spots, wrap};

const WIDTH: u16 = 110;

pub struct Pager {
    title: String,
    lines: Vec<Line<'static>>,
    scroll: Scroll,
    offers: Vec<Offer>,
}

struct Offer {
    /// With spaces between several.
    keys: &'static str,
    word: &'static str,
    then: Then,
}

impl Pager {
    pub fn new(title: &str, lines: Vec<Line<'static>>) -> Self {
        Self { title: Ink::default().line(title), lines, scroll: Scroll::default(), offers: Vec::new() }
    }

    pub fn text(title: &str, text: &str, ink: Ink) -> Self {
        let styled = |line: &str| {
            Line::styled(line.to_owned(), if syntax::heading(line).is_some() { theme::HEADING } else { theme::PLAIN })
        };
        Self::new(title, ink.text(text).lines().map(styled).collect())
    }

    pub fn offer(mut self, keys: &'static str, word: &'static str, then: impl Fn(&mut App) + 'static) -> Self {
        self.offers.push(Offer { keys, word, then: Rc::new(then) });
        self
    }

    pub fn hints(&self) -> Vec<Hint> {
        let hint = |(at, offer): (usize, &Offer)| Hint {
            spot: Some(Spot::Choice(at)),
            ..Hint::new(&key_label(offer.keys.split(' ').next().unwrap_or_default()), offer.word)
        };
        let leave = Hint {
            spot: Some(Spot::Action(Action::Back)),
            ..Hint::new("Esc", if self.title.ends_with('?') { "cancel" } else { "close" })
        };
        self.offers
            .iter()
            .enumerate()
            .map(hint)
            .chain([leave])
            .chain((self.lines.len() > 12).then(|| Hint::new("↑↓", "scroll")))
            .collect()
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, spots: &mut Spots) {
        let first_page = || self.lines.iter().take(area.height.into());
        let width = (first_page().map(Line::width).chain([self.title.len(), 50]).max().unwrap_or(0) + 4)
            .min(WIDTH.min(area.width).into()) as u16;
        let width = if self.lines.len() > area.height.into() { WIDTH.min(area.width) } else { width };
        let rows: usize = first_page().map(|line| wrap(line, width - 4).len()).sum();
        let place = centered(frame, area, width, (rows + 2).min(area.height.into()) as u16);
        Pane::new(&self.title, true).text(frame, place, spots, &mut self.scroll, &self.lines);
    }
}

impl App {
    pub(super) fn pager_key(&mut self, mut pager: Pager, key: KeyEvent) {
        let name = key_name(key);
        if let Some(offer) = pager.offers.iter().find(|offer| offer.keys.split(' ').any(|key| key == name)) {
            return (offer.then)(self);
        }
        match self.keymap.action(None, key) {
            Some(Action::Back | Action::Quit) => return,
            Some(Action::Open | Action::Help) if pager.offers.is_empty() => return,
            // A report needn't be closed before going on.
            Some(action @ (Action::Show(_) | Action::Write | Action::Undo)) if pager.offers.is_empty() => {
                return self.update(action);
            }
            Some(Action::Go(motion) | Action::Scroll(motion)) => pager.scroll.go(motion),
            _ if name == "space" => pager.scroll.go(Motion::PageDown),
            _ => {}
        }
        self.overlay = Some(pager.into());
    }

    pub(super) fn choose_in_pager(&mut self, choice: usize) {
        let Some(Overlay::Pager(pager)) = self.overlay.take() else { return };
        if let Some(offer) = pager.offers.get(choice) {
            (offer.then)(self);
        }
    }
}
