//! The screen's layout, and its first two rows: the gauge and the tabs.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::style::Style;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Paragraph, Wrap};

use super::action::{Action, View};
use super::app::{App, Spot};
use super::overlays::Overlay;
use super::theme;
use super::views::severity_style;
use super::widgets::{bar, fit_start, spread};
use crate::budget::{Level, Meter};
use crate::runtime::Session;

const SMALLEST: (u16, u16) = (60, 16);

impl App {
    pub fn draw(&mut self, frame: &mut Frame) {
        self.spots.clear();
        let area = frame.area();
        if area.width < SMALLEST.0 || area.height < SMALLEST.1 {
            let text = format!(
                "The terminal is too small ({}x{}). Enlarge it to 80x24, or press q to quit.",
                area.width, area.height
            );
            return frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), area);
        }
        let rows = [1, 1, area.height - 4, 1, 1].map(Constraint::Length);
        let [header, tabs, body, status, footer] = Layout::vertical(rows).areas(area);
        self.draw_header(frame, header);
        self.draw_tabs(frame, tabs);
        match self.view {
            _ if self.overlay.as_ref().is_some_and(Overlay::hides_view) => {}
            View::Tiers => self.draw_tiers(frame, body),
            View::Review => self.draw_review(frame, body),
            View::Budget => self.draw_budget(frame, body),
            View::Next => self.draw_next(frame, body),
            View::Health => self.draw_health(frame, body),
            View::History => self.draw_history(frame, body),
        }
        self.draw_overlay(frame, body);
        self.draw_status(frame, status);
        self.draw_footer(frame, footer);
    }

    fn draw_header(&mut self, frame: &mut Frame, area: Rect) {
        let (gauge, level) = (&self.gauge, self.gauge.level());
        let meter = Meter::fullest(gauge.tightest().and_then(|file| file.meter()).into_iter().chain(gauge.total()));
        let mut right: Vec<Span> =
            meter.map(|meter| bar(meter, level, if area.width >= 110 { 20 } else { 8 })).unwrap_or_default();
        let mark = ["", "! ", "!! "][level as usize];
        right.push(Span::styled(
            format!(" {mark}{} ", self.ink.line(&gauge.summary())),
            theme::of_level(level).patch(theme::STRONG),
        ));
        let session = if gauge.session == Session::Main { String::new() } else { format!(", {}", gauge.session) };
        let runtime = format!(
            " · {}{session}{}",
            gauge.runtime.title(),
            if gauge.problems.is_empty() { "" } else { " (defaults)" }
        );
        let root = &self.engine.workspace.root;
        let path = root
            .strip_prefix(&self.engine.caller.host.home)
            .map_or_else(|_| root.display().to_string(), |rest| format!("~/{}", rest.display()));
        let room =
            (area.width as usize).saturating_sub(Line::from(right.clone()).width() + runtime.chars().count() + 11);
        let left = vec![
            Span::styled(" memtend  ", theme::KEY),
            fit_start(&self.ink.line(&path), room).into(),
            Span::styled(runtime, theme::QUIET),
        ];
        frame.render_widget(spread(left, right, area.width), area);
        self.spots.push((
            Rect { x: area.width / 2, width: area.width / 2, ..area },
            Spot::Action(Action::Show(View::Budget)),
        ));
    }

    fn draw_tabs(&mut self, frame: &mut Frame, area: Rect) {
        let mut x = 0;
        for view in View::ALL {
            let (badge, style) = self.badge(view);
            let parts = [
                (format!(" {} ", self.keymap.label(Action::Show(view))), theme::QUIET),
                (format!("{view:?}"), theme::PLAIN),
                (badge + " ", style),
            ];
            let tab =
                Line::from_iter(parts.map(|(text, style)| {
                    Span::styled(text, if view == self.view { theme::CURRENT_TAB } else { style })
                }));
            let place = Rect { x, width: tab.width() as u16, ..area }.intersection(area);
            frame.render_widget(tab, place);
            self.spots.push((place, Spot::Action(Action::Show(view))));
            x = place.right() + u16::from(area.width >= 80);
        }
    }

    /// What follows a tab's name: how much waits there.
    fn badge(&self, view: View) -> (String, Style) {
        let count = |count: usize| if count == 0 { String::new() } else { format!(" {count}") };
        match view {
            View::Tiers => (String::new(), theme::PLAIN),
            View::Review => (count(self.cards.all().iter().filter(|card| card.is_due()).count()), theme::ACCENT),
            View::Budget => {
                (if self.gauge.level() == Level::Ok { "" } else { " !" }.into(), theme::of_level(self.gauge.level()))
            }
            View::Next => (count(self.notes().len()), theme::WARNING),
            View::Health => (
                count(self.findings.len()),
                self.findings.first().map_or(theme::PLAIN, |worst| severity_style(worst.severity)),
            ),
            View::History => (count(self.history.changes.len()), theme::WARNING),
        }
    }
}
