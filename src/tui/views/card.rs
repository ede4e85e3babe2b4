//! One card: its entries, its reason, the nearest existing entry, and its diff.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};

use super::Focus;
use crate::markdown::syntax;
use crate::review::{Card, Kind, Source, State};
use crate::tui::action::Action;
use crate::tui::app::{App, Spot};
use crate::tui::theme;
use crate::tui::widgets::{Pane, Scroll, wrap};

/// An entry that isn't under the cursor gets at most this many rows.
const ROWS_AN_ENTRY: usize = 3;

impl App {
    pub(super) fn draw_card(&mut self, frame: &mut Frame, area: Rect, card: &Card) {
        let is_focused = self.has_focus(Focus::Detail);
        let mut rest = area;
        if !card.candidates.is_empty() {
            let wanted: usize =
                (0..card.candidates.len().min(30)).map(|at| self.candidate_rows(card, at, area.width).len()).sum();
            let height = (wanted + 2).min(usize::from(area.height) * 7 / 20) as u16;
            let [top, bottom] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
            self.draw_candidates(frame, top, card);
            rest = bottom;
        }
        let state = match card.state {
            State::Open if card.is_detected() => String::new(),
            State::Open => format!(", from {}", self.ink.line(&card.proposer)),
            State::Snoozed(until) => format!(", snoozed until {until}"),
            state => format!(", {}", state.name()),
        };
        let title = format!("{:?}{state}", card.kind);
        let audience = card.target().map(|target| self.audience(target)).unwrap_or_default();
        let lines = self.card_lines(card);
        let pane = Pane::new(title, is_focused && card.candidates.is_empty()).aside(audience);
        self.draw_detail(frame, rest, &pane, &lines);
    }

    fn candidate_rows(&self, card: &Card, at: usize, width: u16) -> Vec<Line<'static>> {
        let candidate = &card.candidates[at];
        let is_selected = card
            .sources
            .iter()
            .any(|source| source.place == candidate.source.place && source.anchor == candidate.source.anchor);
        let line = Line::from_iter([
            if is_selected { Span::styled("[x] ", theme::GOOD) } else { Span::styled("[ ] ", theme::QUIET) },
            Span::styled(
                self.ink.line(syntax::without_checkbox(&candidate.source.text)),
                if candidate.folded.is_some() { theme::QUIET } else { theme::PLAIN },
            ),
            Span::styled(candidate.folded.map(|fold| format!(" ({fold})")).unwrap_or_default(), theme::QUIET),
        ]);
        let most = if at == self.candidate_under_cursor(card) { usize::MAX } else { ROWS_AN_ENTRY };
        wrap(&line, width.saturating_sub(4)).into_iter().take(most).collect()
    }

    fn draw_candidates(&mut self, frame: &mut Frame, area: Rect, card: &Card) {
        let is_focused = self.has_focus(Focus::Detail);
        let cursor = self.candidate_under_cursor(card);
        let count = card.candidates.len();
        let source = &card.candidates[cursor].source;
        let heading =
            source.anchor.as_ref().map(|anchor| anchor.heading.as_str()).filter(|heading| !heading.is_empty());
        let title = [source.place.path.as_str()].into_iter().chain(heading).collect::<Vec<_>>().join(" › ");
        let inside = Pane::new(self.ink.line(&title), is_focused).border(frame, area);
        let (mut scroll, height) = (Scroll::default(), usize::from(inside.height));
        scroll.reveal(cursor..=cursor, height, |at| self.candidate_rows(card, at, area.width).len());
        let rows = scroll.rows(count, height, |at| self.candidate_rows(card, at, area.width));
        Pane::draw_more(frame, area, scroll.line > 0, rows.last().is_some_and(|(at, _)| at + 1 < count));
        for ((at, row), place) in rows.into_iter().zip(inside.rows()) {
            frame.render_widget(Span::styled(if at == cursor { "▌" } else { " " }, theme::of_focus(is_focused)), place);
            frame.render_widget(row, Rect { x: place.x + 1, width: place.width - 1, ..place });
            self.spots.push((place, Spot::Item(at)));
        }
    }

    fn card_lines(&mut self, card: &Card) -> Vec<Line<'static>> {
        let mut lines =
            vec![Line::from_iter([Span::styled("Why: ", theme::STRONG), self.ink.line(&card.reason).into()])];
        let news = card.cautions.iter().filter(|caution| caution.is_news());
        lines.extend(news.map(|caution| {
            Line::styled(format!("! Take care: {}.", self.ink.line(&caution.to_string())), theme::WARNING)
        }));
        if card.kind == Kind::Promote && card.text().is_empty() {
            let (select, approve) = (self.keymap.label(Action::Select), self.keymap.label(Action::Approve));
            lines.push(Line::styled(
                format!(
                    "No entry is selected. {select} selects the one under the cursor; {approve} approves just that one."
                ),
                theme::QUIET,
            ));
        }
        lines.extend(self.change_lines(card));
        let sides = card.sources.iter().zip(["Old", "New"]).filter(|_| card.kind == Kind::Update);
        let nearest =
            card.nearest.iter().map(|nearest| (nearest, if card.kind == Kind::Merge { "Stays" } else { "Nearest" }));
        lines.extend(
            sides
                .chain(nearest)
                .flat_map(|(source, label)| [Line::default()].into_iter().chain(self.quoted(label, source))),
        );
        lines
    }

    /// An entry under its place and date.
    pub(super) fn quoted(&self, label: &str, source: &Source) -> [Line<'static>; 2] {
        let date = source
            .date
            .filter(|day| !source.place.path.contains(&day.to_string()))
            .map(|day| format!(" · {day}"))
            .unwrap_or_default();
        let place = Span::styled(format!("{}{date}", self.ink.line(&source.place.to_string())), theme::QUIET);
        [Line::from_iter([Span::styled(format!("{label} "), theme::STRONG), place]), self.ink.line(&source.text).into()]
    }
}
