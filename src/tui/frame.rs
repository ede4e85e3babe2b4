//! What is always on the screen: the gauge, the tabs and the footer.

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use ratatui::widgets::{Clear, Paragraph, Wrap};

use super::action::{Action, View};
use super::app::{App, Spot};
use super::keys::key_label;
use super::theme;
use super::views::severity_style;
use super::widgets::{bar, fit_start, spread, wrap};
use crate::budget::{Level, Meter};
use crate::review::State;
use crate::runtime::Session;

const SMALLEST: (u16, u16) = (60, 16);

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
        let count = |count: usize| if count == 0 { String::new() } else { format!(" {count}") };
        let mut x = 0;
        for view in View::ALL {
            let (badge, style) = match view {
                View::Tiers => (String::new(), theme::PLAIN),
                View::Review => (count(self.cards.all().iter().filter(|card| card.is_due()).count()), theme::ACCENT),
                View::Budget => (
                    if self.gauge.level() == Level::Ok { "" } else { " !" }.into(),
                    theme::of_level(self.gauge.level()),
                ),
                View::Next => (count(self.notes().len()), theme::WARNING),
                View::Health => (
                    count(self.findings.len()),
                    self.findings.first().map_or(theme::PLAIN, |worst| severity_style(worst.severity)),
                ),
                View::History => (count(self.history.changes.len()), theme::WARNING),
            };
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

    fn draw_status(&mut self, frame: &mut Frame, area: Rect) {
        let (approved, label) = (self.cards.in_state(State::Approved), |action| self.keymap.label(action));
        let (text, style) = match &self.notice {
            Some(notice) => (notice.clone(), theme::WARNING),
            None if self.overlay.is_some() => return,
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
            None => return,
        };
        // A long message grows upwards, over the view.
        let rows = wrap(&Line::styled(format!(" {}", self.ink.line(&text)), style), area.width - 1);
        let height = rows.len().min(4) as u16;
        let place = Rect { y: area.bottom() - height, height, ..area };
        frame.render_widget(Clear, place);
        frame.render_widget(Paragraph::new(rows), place);
    }

    fn draw_footer(&mut self, frame: &mut Frame, area: Rect) {
        let of = |action, word: &str| Hint {
            spot: Some(Spot::Action(action)),
            ..Hint::new(&self.keymap.label(action), word)
        };
        let approved = self.cards.in_state(State::Approved);
        let (hints, last) = match &self.overlay {
            Some(overlay) => (overlay.hints(), Vec::new()),
            None => {
                let shown = self
                    .keymap
                    .in_view(Some(self.view))
                    .filter(|binding| !binding.hint.is_empty() && self.applies(binding.action));
                let hints = shown.filter_map(|binding| {
                    Some(Hint { key: key_label(binding.keys.first()?), ..of(binding.action, binding.hint) })
                });
                let write = (approved > 0).then(|| of(Action::Write, &format!("write {approved}")));
                let (hints, mut last): (Vec<Hint>, Vec<Hint>) = (hints.collect(), write.into_iter().collect());
                // The view's own keys matter more than the word for the best-known one.
                let own = hints
                    .iter()
                    .chain(&last)
                    .filter(|hint| !matches!(hint.spot, Some(Spot::Action(Action::Palette | Action::Related))));
                let is_tight = own.map(Hint::width).sum::<u16>() + of(Action::Help, "help").width() > area.width;
                last.push(of(Action::Help, if is_tight { "" } else { "help" }));
                (hints, last)
            }
        };
        let room = area.width - last.iter().map(Hint::width).sum::<u16>();
        let mut used = 0;
        let fitting: Vec<Hint> = hints
            .into_iter()
            .take_while(|hint| {
                used += hint.width();
                used <= room
            })
            .collect();
        let mut x = 0;
        for hint in fitting.into_iter().chain(last) {
            let place = Rect { x, width: hint.width(), ..area }.intersection(area);
            frame.render_widget(
                Line::from_iter([Span::styled(format!(" {}", hint.key), theme::KEY), format!(" {}", hint.word).into()]),
                place,
            );
            self.spots.extend(hint.spot.map(|spot| (place, spot)));
            x = place.right();
        }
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
