//! The six views. Each file has one view's keys and its drawing.

mod budget;
mod card;
mod health;
mod history;
mod next;
mod review;
mod tier_panes;
mod tiers;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

pub use self::health::severity_style;
pub use self::history::History;
pub use self::review::Review;
pub use self::tiers::Tiers;
use super::action::{Motion, View};
use super::app::App;
use super::theme;
use super::widgets::{Cursor, Marks, Pane, Reader, Row, Scroll, diff_lines};
use crate::markdown::plural;
use crate::review::{Proposal, State};
use crate::search::Marker;
use crate::workspace::Place;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Focus {
    #[default]
    List,
    Detail,
}

impl Focus {
    pub fn other(self) -> Self {
        if self == Self::List { Self::Detail } else { Self::List }
    }
}

/// Every view is a list, and the detail of its selected row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Panes {
    pub focus: Focus,
    pub list: Cursor,
    pub detail: Scroll,
    /// The selected thing in the detail, once the person has moved there.
    pub item: Option<usize>,
}

impl Panes {
    pub fn go(&mut self, motion: Motion) {
        if self.focus == Focus::Detail {
            return self.detail.go(motion);
        }
        let mut list = self.list;
        list.go(motion);
        self.select(list.at);
    }

    pub fn select(&mut self, row: usize) {
        if row != self.list.at {
            self.list.at = row;
            self.detail = Scroll::default();
            self.item = None;
        }
    }
}

fn side_by_side(area: Rect, list_percent: u16) -> [Rect; 2] {
    Layout::horizontal([Constraint::Length((area.width * list_percent / 100).min(64)), Constraint::Fill(1)]).areas(area)
}

/// `+1 token`, `-12 characters`.
fn signed(amount: i64, nouns: &str) -> String {
    let sign = if amount < 0 { '-' } else { '+' };
    format!("{sign}{}", plural(amount.unsigned_abs() as usize, nouns.trim_end_matches('s')))
}

fn state_mark(state: Option<State>) -> Span<'static> {
    match state {
        Some(State::Approved) => Span::styled("✓ ", theme::GOOD),
        Some(State::Dismissed) => Span::styled("✗ ", theme::BAD),
        Some(State::Snoozed(_)) => Span::styled("z ", theme::QUIET),
        Some(State::HandedOff) => Span::styled("→ ", theme::WARNING),
        _ => Span::raw("  "),
    }
}

impl App {
    fn has_focus(&self, focus: Focus) -> bool {
        self.panes[self.view as usize].focus == focus
    }

    /// The view's list, of `count` rows. Afterwards the cursor is on one of them.
    fn draw_list(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        pane: &Pane,
        count: usize,
        row: impl Fn(&Self, usize) -> Row,
    ) {
        // `row` reads the whole app, so what drawing changes is kept aside until it is done.
        let mut cursor = self.panes().list;
        let mut spots = Vec::new();
        pane.list(frame, area, &mut spots, &mut cursor, count, |at| row(self, at));
        self.panes().list = cursor;
        self.spots.extend(spots);
    }

    /// The view's detail, as far as it is scrolled.
    fn draw_detail(&mut self, frame: &mut Frame, area: Rect, pane: &Pane, lines: &[Line<'static>]) {
        pane.text(frame, area, &mut self.spots, &mut self.panes[self.view as usize].detail, lines);
    }

    /// A view with nothing in it says what to do next.
    fn draw_empty(&mut self, frame: &mut Frame, area: Rect, title: &str, advice: &str) {
        let inside = Pane::new(title, true).padded(frame, area);
        let text = if self.look.is_some() || self.view == View::Tiers { advice } else { "Reading the workspace…" };
        let place = inside.centered(Constraint::Max(68), Constraint::Length(7));
        frame.render_widget(Paragraph::new(text).centered().wrap(Wrap { trim: true }), place);
    }

    /// What a proposal would change, file by file.
    pub fn change_lines(&self, proposal: &Proposal) -> Vec<Line<'static>> {
        const MOST_STEPS: usize = 40;
        let mut lines = Vec::new();
        for step in self.engine.steps(proposal).iter().take(MOST_STEPS) {
            let is_counted = self.gauge.file(&step.path).is_some_and(|file| file.sets_level);
            let cost = if is_counted {
                format!("  {}", signed(self.engine.cost(step), self.gauge.unit.noun()))
            } else {
                String::new()
            };
            lines.extend([
                Line::default(),
                Line::from_iter([
                    Span::styled(self.ink.line(&step.title()), theme::HEADING),
                    Span::styled(cost, theme::WARNING),
                ]),
            ]);
            lines.extend(diff_lines(step, self.ink));
        }
        lines
    }

    /// The file around `place`. `shown` keeps it from one frame to the next.
    pub fn draw_preview(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        place: &Place,
        query: Option<&Marker>,
        shown: &mut Option<(Place, Reader)>,
    ) {
        if shown.as_ref().is_none_or(|(known, _)| known != place) {
            *shown = self.engine.file(&self.listing, &place.path).ok().map(|file| {
                let mut reader = Reader::new(file);
                reader.go_to_line(place.line);
                (place.clone(), reader)
            });
        }
        let Some((_, reader)) = shown else { return };
        let hidden = self.gauge.file(&place.path).map_or(&[][..], |file| &file.hidden);
        let marks = Marks { ink: self.ink, is_focused: true, hidden, approved: &[], query };
        let pane = Pane::new(self.ink.line(&place.to_string()), false);
        reader.draw(frame, area, &pane, &mut Vec::new(), &mut self.highlights, &marks);
    }
}
