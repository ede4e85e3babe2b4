//! The Health view: findings, each with its place and its fix.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::{Line, Span};

use super::{Focus, side_by_side, state_mark};
use crate::markdown::links;
use crate::review::{Card, Finding, Severity, State};
use crate::tui::action::{Action, View};
use crate::tui::app::App;
use crate::tui::deciding::Step;
use crate::tui::theme;
use crate::tui::widgets::{Pane, Row};
use crate::tui::worker::Wait;
use crate::workspace::Place;

pub fn severity_style(severity: Severity) -> Style {
    match severity {
        Severity::Info => theme::QUIET,
        Severity::Warning => theme::WARNING,
        Severity::Critical => theme::BAD,
    }
}

impl App {
    /// Keeps the cursor on its finding.
    pub fn take_findings(&mut self, findings: Vec<Finding>) {
        let list = &mut self.panes[View::Health as usize].list;
        let selected = self.findings.get(list.at);
        list.at = findings
            .iter()
            .position(|finding| selected.is_some_and(|selected| selected.id == finding.id))
            .unwrap_or(list.at);
        list.set_count(findings.len());
        self.findings = findings;
    }

    pub fn select_finding(&mut self, is_wanted: impl Fn(&Finding) -> bool) {
        if let Some(row) = self.findings.iter().position(is_wanted) {
            self.panes[View::Health as usize].select(row);
        }
    }

    fn fix_of(&self, finding: &Finding) -> Option<&Card> {
        self.cards.get(finding.card.as_ref()?)
    }

    pub fn update_health(&mut self, action: Action) -> bool {
        let Some(finding) = self.findings.get(self.selected(View::Health)).cloned() else { return false };
        match (action, self.fix_of(&finding)) {
            (Action::Open, _) => self.go_to(&Place::at(&finding.path, finding.line)),
            (Action::Approve, Some(fix)) => self.approve(fix.proposal.clone(), Self::after_decision),
            (Action::Approve, None) => self.say(format!("There is no safe automatic fix. {}", finding.remedy)),
            (Action::Dismiss, _) => {
                self.take_findings(self.findings.iter().filter(|other| other.id != finding.id).cloned().collect());
                self.steps.push(Step::Finding(finding.clone()));
                self.say(format!("Dismissed for good. {} takes that back.", self.keymap.label(Action::Undo)));
                self.request(Wait::No, |engine| engine.decide_findings(&[finding], State::Dismissed), |_, ()| {});
            }
            _ => return false,
        }
        true
    }

    pub fn draw_health(&mut self, frame: &mut Frame, area: Rect) {
        if self.findings.is_empty() {
            let advice = format!(
                "All is well: no duplicates, conflicts, secrets or damage.\n\nPress {} for the weekly review.",
                self.keymap.label(Action::Show(View::Review))
            );
            return self.draw_empty(frame, area, "Health", &advice);
        }
        let [list, detail] = side_by_side(area, 42);
        let count = self.findings.len();
        let pane = Pane::new("Findings", self.has_focus(Focus::List)).note(count.to_string());
        self.draw_list(frame, list, &pane, count, |app, at| app.finding_row(&app.findings[at]));

        let finding = &self.findings[self.selected(View::Health)];
        let mut lines = vec![
            Line::styled(self.ink.line(&finding.message), theme::STRONG),
            Line::default(),
            self.ink.line(&finding.remedy).into(),
        ];
        match self.fix_of(finding) {
            Some(fix) => lines.extend(self.change_lines(fix)),
            None => lines.extend(self.surroundings(finding)),
        }
        let title = self.ink.line(&Place::at(&finding.path, finding.line).to_string());
        let severity = Span::styled(finding.severity.to_string(), severity_style(finding.severity));
        let pane = Pane::new(title, self.has_focus(Focus::Detail)).corner(vec![severity]);
        self.draw_detail(frame, detail, &pane, &lines);
    }

    fn finding_row(&self, finding: &Finding) -> Row {
        let style = severity_style(finding.severity);
        let mark = match self.fix_of(finding) {
            Some(fix) if fix.state == State::Approved => state_mark(Some(fix.state)),
            _ => Span::styled(["i ", "! ", "‼ "][finding.severity as usize], style),
        };
        let code = Span::styled(format!("{:<12}", format!("{} ", finding.code)), style);
        let place = format!("{}:{}", links::file_name(&finding.path), finding.line);
        Row::new(vec![mark, code, self.ink.line(&place).into()], Vec::new())
    }

    /// The finding's line, between its neighbours.
    fn surroundings(&self, finding: &Finding) -> Vec<Line<'static>> {
        let Some(document) =
            self.look.as_ref().and_then(|look| look.context().file(&finding.path)).map(|file| &file.document)
        else {
            return Vec::new();
        };
        let first = finding.line.saturating_sub(2).max(1);
        let text = self.ink.text(&document.text[document.span_of_lines(first, finding.line + 2)]);
        let numbered = (first..).zip(text.lines()).map(|(number, line)| {
            Line::styled(
                format!("{number:>4} {line}"),
                if number == finding.line { theme::PLAIN } else { theme::QUIET },
            )
        });
        [Line::default()].into_iter().chain(numbered).collect()
    }
}
