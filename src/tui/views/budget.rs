//! The Budget view: what loads, what is cut, where the weight is, and where it is heading.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::symbols::Marker;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Axis, Chart, Dataset, GraphType};

use super::Focus;
use crate::budget::{FileGauge, Gauge, Meter, Sample, Weight};
use crate::markdown::{byte_size, grouped};
use crate::runtime::{Session, Unit};
use crate::tui::action::{Action, View};
use crate::tui::app::{App, Spot};
use crate::tui::overlays::Pager;
use crate::tui::theme;
use crate::tui::widgets::{Pane, Row, bar, fit_start, spread, wrap};
use crate::workspace::Place;

impl App {
    /// Tokens are slow to count, so they are fetched only for this view.
    pub fn refresh_budget(&mut self) {
        if self.view == View::Budget {
            let (listing, session) = (Arc::clone(&self.listing), self.session);
            self.fetch(move |engine| engine.budget(&listing, session), |app, budget| app.budget = Some(budget));
        }
    }

    fn counted_gauge(&self) -> &Gauge {
        self.budget
            .as_ref()
            .map(|budget| &budget.gauge)
            .filter(|gauge| gauge.session == self.gauge.session)
            .unwrap_or(&self.gauge)
    }

    fn heaviest(&self, file: &FileGauge) -> &[Weight] {
        self.budget.as_ref().and_then(|budget| budget.heaviest.get(&file.path)).map_or(&[], Vec::as_slice)
    }

    pub fn select_tightest_file(&mut self) {
        let tightest = self
            .gauge
            .tightest()
            .and_then(|tightest| self.gauge.files.iter().position(|file| file.path == tightest.path));
        self.panes[View::Budget as usize].select(tightest.unwrap_or(0));
    }

    pub fn update_budget(&mut self, action: Action) -> bool {
        let count = self.gauge.files.len();
        self.panes().list.set_count(count);
        let (item, is_in_sections) = (self.panes().item.unwrap_or(0), self.has_focus(Focus::Detail));
        match (action, self.counted_gauge().files.get(self.selected(View::Budget))) {
            (Action::Session, _) => {
                self.session = Session::ALL[(self.session as usize + 1) % Session::ALL.len()];
                self.gauge = self.engine.gauge(&self.listing, self.session);
                self.refresh_budget();
                self.reload();
            }
            (Action::Go(motion), Some(file)) if is_in_sections => {
                self.panes().item = Some(motion.from(item, self.heaviest(file).len(), 4))
            }
            // An instruction file outside the workspace can be read, but is not ours to change.
            (Action::Open, Some(file)) if self.listing.get(&file.path).is_none() => {
                let text = self.ink.text(&file.source);
                let marked = |(number, line): (usize, &str)| {
                    if file.hides(number) {
                        Line::styled(format!("┊ {line}"), theme::BAD)
                    } else {
                        format!("  {line}").into()
                    }
                };
                self.overlay = Some(Pager::new(&file.path, (1..).zip(text.lines()).map(marked).collect()).into());
            }
            (Action::Open, Some(file)) => {
                let section =
                    self.heaviest(file).get(item).filter(|_| is_in_sections).map(|section| section.place.line);
                self.go_to(&Place::at(&file.path, section.or(file.hidden.first().map(|lines| lines.0)).unwrap_or(1)));
            }
            _ => return false,
        }
        true
    }

    pub fn draw_budget(&mut self, frame: &mut Frame, area: Rect) {
        let gauge = self.counted_gauge();
        if gauge.files.is_empty() {
            let advice = format!(
                "{} loads none of these files in a {} session.\n\nPress {} to choose another runtime.",
                gauge.runtime.title(),
                gauge.session,
                self.keymap.label(Action::Runtime)
            );
            return self.draw_empty(frame, area, "Budget", &advice);
        }
        let height = (gauge.files.len() as u16 + 2).min(area.height * 9 / 20);
        let [top, bottom] = Layout::vertical([Constraint::Length(height), Constraint::Fill(1)]).areas(area);
        let [detail, whole] = Layout::horizontal([Constraint::Fill(1); 2]).areas(bottom);
        let version = gauge.runtime.version().map(|version| format!(" {version}")).unwrap_or_default();
        let title = format!("{}{version} loads, in a {} session", gauge.runtime.title(), gauge.session);
        let units = match gauge.unit {
            Unit::Tokens => "tokens, estimated".into(),
            unit => format!("{} · ~tokens", unit.noun()),
        };
        let pane = Pane::new(title, self.has_focus(Focus::List)).aside(units);
        let row = |app: &Self, at: usize| app.budget_row(&app.counted_gauge().files[at], area.width);
        self.draw_list(frame, top, &pane, gauge.files.len(), row);
        self.draw_totals(frame, whole);
        let file = self.counted_gauge().files[self.selected(View::Budget)].clone();
        self.draw_weights(frame, detail, &file);
    }

    fn budget_row(&self, file: &FileGauge, width: u16) -> Row {
        let (bar_width, name_width) = if width >= 110 {
            (usize::from(width) - 96, 40)
        } else {
            (usize::from(width).saturating_sub(70).max(2), 24)
        };
        let style = if file.sets_level { theme::PLAIN } else { theme::QUIET };
        let level = if file.sets_level { theme::of_level(file.level()) } else { theme::QUIET };
        // A file without a cap of its own is shown as its share of the total.
        let share = self.gauge.limit.filter(|_| file.is_given()).map(|limit| Meter { used: file.size, limit });
        let tokens = file.tokens.filter(|_| self.gauge.unit != Unit::Tokens);
        let mut right = match file.meter().or(share) {
            Some(meter) => vec![
                Span::styled(meter.bar(bar_width).0, level),
                Span::styled(meter.bar(bar_width).1, theme::QUIET),
                Span::styled(format!(" {:>3}%", meter.percent()), level),
            ],
            None => Vec::new(),
        };
        let state = if file.missing { "missing".into() } else { file.state.to_string() };
        right.extend([
            Span::styled(format!("{:>16} ", file.amount()), style),
            Span::styled(
                format!("{state:<13}"),
                if file.loses_text() { theme::BAD.patch(theme::STRONG) } else { style },
            ),
            Span::styled(
                format!("{:>7}", tokens.map(|count| format!("~{}", grouped(count))).unwrap_or_default()),
                theme::QUIET,
            ),
        ]);
        Row::new(vec![Span::styled(fit_start(&self.ink.line(&file.path), name_width), style)], right)
    }

    fn draw_weights(&mut self, frame: &mut Frame, area: Rect, file: &FileGauge) {
        let is_focused = self.has_focus(Focus::Detail);
        let title = fit_start(&self.ink.line(&file.path), usize::from(area.width) - 6);
        let inside = Pane::new(title, is_focused).border(frame, area);
        self.spots.push((area, Spot::Detail));

        let sections = self.heaviest(file).to_vec();
        let mut head: Vec<Line> = self.remarks(file).iter().flat_map(|line| wrap(line, inside.width - 2)).collect();
        if !sections.is_empty() {
            head.push(Line::styled("Heaviest sections", theme::HEADING));
        }
        let mut places = inside.rows();
        for (line, place) in head.into_iter().zip(places.by_ref()) {
            frame.render_widget(line, Rect { x: place.x + 1, width: place.width - 1, ..place });
        }

        let places: Vec<Rect> = places.collect();
        let cursor = self.panes().item.unwrap_or(0);
        let first = (cursor + 1).saturating_sub(places.len());
        for ((at, section), place) in sections.iter().enumerate().skip(first).zip(places) {
            let row = self.weight_row(section, sections[0].size, usize::from(area.width / 6));
            row.draw(frame, place, (is_focused && at == cursor).then_some(true));
            self.spots.push((place, Spot::Item(at)));
        }
    }

    /// What there is to know about how a file loads, or else who loads it.
    fn remarks(&mut self, file: &FileGauge) -> Vec<Line<'static>> {
        let ink = self.ink;
        let line = |text: &str, style| Line::styled(ink.line(text), style);
        let trust = self.budget.iter().flat_map(|budget| &budget.trust).filter(|state| state.path == file.path);
        let mut lines: Vec<Line> = trust.map(|state| line(state.meaning, theme::WARNING)).collect();
        lines.extend(file.unseen().map(|unseen| line(&unseen, theme::BAD)));
        lines.extend(file.note.as_ref().map(|note| line(note, theme::PLAIN)));
        if lines.is_empty() {
            lines.push(line(&self.audience(&file.path), theme::QUIET));
        }
        lines
    }

    fn weight_row(&self, section: &Weight, heaviest: usize, bar_width: usize) -> Row {
        let (filled, rest) = Meter { used: section.size, limit: heaviest }.bar(bar_width);
        let share = Span::styled(filled + &rest.replace('·', " "), theme::ACCENT);
        let size = format!("{:>7}", grouped(section.size));
        Row::new(vec![self.ink.line(&section.title).into()], vec![share, size.into()])
    }

    fn draw_totals(&self, frame: &mut Frame, area: Rect) {
        let gauge = self.counted_gauge();
        let tokens = gauge.tokens().map(|count| format!("~{} tokens, estimated", grouped(count))).unwrap_or_default();
        let inside = Pane::new("In all", false).aside(tokens).padded(frame, area);
        let row = |label: &str, meter: Meter, text: String| {
            let filled = bar(meter, meter.level(), usize::from(inside.width).saturating_sub(32).min(30));
            spread([format!("{label:<14}").into()].into_iter().chain(filled).collect(), vec![text.into()], inside.width)
        };
        let mut lines: Vec<Line> = gauge
            .problems
            .iter()
            .flat_map(|problem| wrap(&Line::styled(self.ink.line(problem), theme::WARNING), inside.width))
            .collect();
        lines.push(gauge.total().map_or_else(
            || format!("At start      {} {}", grouped(gauge.used), gauge.unit.noun()).into(),
            |total| row("At start", total, total.to_string()),
        ));
        lines.extend(gauge.convention.map(|meter| {
            row("By convention", meter, format!("~{} / {}k tok", grouped(meter.used), meter.limit / 1000))
        }));
        lines.push(row(
            "Store",
            gauge.store,
            format!("{} / {}", byte_size(gauge.store.used as u64), byte_size(gauge.store.limit as u64)),
        ));
        lines.extend(self.budget.iter().map(|budget| {
            Line::from_iter([Span::styled("Growth: ", theme::HEADING), budget.forecast.to_string().into()])
        }));
        let [text, chart] =
            Layout::vertical([Constraint::Length(lines.len() as u16), Constraint::Fill(1)]).areas(inside);
        for (line, place) in lines.into_iter().zip(text.rows()) {
            frame.render_widget(line, place);
        }
        draw_growth(frame, chart, self.budget.as_ref().map_or(&[], |budget| &budget.growth));
    }
}

fn draw_growth(frame: &mut Frame, area: Rect, samples: &[Sample]) {
    let samples = &samples[samples.len().saturating_sub(90)..];
    let [first, .., last] = samples else {
        return frame.render_widget(Line::styled("A chart starts with the second day.", theme::QUIET), area);
    };
    let x = |sample: &Sample| (sample.day - first.day).num_days() as f64;
    let points: Vec<(f64, f64)> = samples.iter().map(|sample| (x(sample), 100.0 * sample.meter.ratio())).collect();
    let cap = [(0.0, 100.0), (x(last), 100.0)];
    let (low, high) = points.iter().fold((90.0_f64, 100.0_f64), |(low, high), (_, y)| (low.min(*y), high.max(*y)));
    let (low, high) = ((low / 10.0).floor() * 10.0, (high / 10.0).ceil() * 10.0);
    let line =
        |data, style| Dataset::default().marker(Marker::Braille).graph_type(GraphType::Line).style(style).data(data);
    let days = Axis::default()
        .style(theme::QUIET)
        .bounds([0.0, x(last)])
        .labels([first, last].map(|sample| sample.day.format("%-d %b").to_string()));
    let percent =
        Axis::default().style(theme::QUIET).bounds([low, high]).labels([low, high].map(|value| format!("{value}%")));
    frame.render_widget(
        Chart::new(vec![line(&cap[..], theme::BAD), line(&points, theme::ACCENT)]).x_axis(days).y_axis(percent),
        area,
    );
}
