//! The Review view: the queue, and the keys that decide its cards.

use chrono::Days;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Span;

use super::{Focus, Panes, side_by_side, state_mark};
use crate::engine::Verdict;
use crate::review::{Card, Kind, Proposal, State, reselect};
use crate::tui::action::{Action, Motion, View};
use crate::tui::app::App;
use crate::tui::theme;
use crate::tui::widgets::{Pane, Row};

#[derive(Default)]
pub struct Review {
    shows_folded: bool,
    /// A card to select once the next reading has it.
    pub wanted: Option<String>,
    /// After a write, the next reading selects the first card.
    pub starts_over: bool,
}

impl App {
    fn is_shown(&self, card: &Card) -> bool {
        let is_quiet = matches!(card.state, State::Snoozed(_)) || (card.folded.is_some() && card.state == State::Open);
        self.review.shows_folded || !is_quiet || self.cards.decided_here.contains(&card.id)
    }

    pub fn shown_cards(&self) -> Vec<&Card> {
        self.cards.all().iter().filter(|card| self.is_shown(card)).collect()
    }

    pub(super) fn selected_card(&self) -> Option<&Card> {
        self.shown_cards().get(self.selected(View::Review)).copied()
    }

    /// The cards, and then a row for the folded ones if there are any.
    fn queue_rows(&self) -> usize {
        let shown = self.shown_cards().len();
        shown + usize::from(shown < self.cards.all().len())
    }

    pub fn select_card(&mut self, id: &str) {
        if let Some(row) = self.shown_cards().iter().position(|card| card.id == id) {
            self.panes[View::Review as usize].select(row);
        }
    }

    /// Runs a change of the cards, and keeps the cursor on the one that it was on.
    pub fn keeping_selected_card(&mut self, change: impl FnOnce(&mut Self)) {
        let selected = self.selected_card().map(|card| card.id.clone());
        change(self);
        let row = self.shown_cards().iter().position(|card| Some(&card.id) == selected.as_ref());
        let count = self.queue_rows();
        let panes = &mut self.panes[View::Review as usize];
        panes.list.at = row.unwrap_or(panes.list.at);
        panes.item = panes.item.filter(|_| row.is_some());
        if std::mem::take(&mut self.review.starts_over) {
            *panes = Panes::default();
        }
        panes.list.set_count(count);
        if let Some(id) = self.review.wanted.take() {
            self.select_card(&id);
        }
    }

    /// Goes on to the next thing to decide.
    pub fn after_decision(&mut self) {
        match self.view {
            View::Tiers => {
                if let Some(reader) = &mut self.tiers.reader {
                    reader.go(Motion::Down);
                }
            }
            View::Review => {
                let (cards, at) = (self.shown_cards(), self.selected(View::Review));
                let next = (at..cards.len()).chain(0..at.min(cards.len())).find(|&row| cards[row].state == State::Open);
                self.panes().focus = Focus::List;
                if let Some(row) = next {
                    self.panes().select(row);
                }
            }
            View::Next => self.go_to_next_note(),
            _ => self.panes().go(Motion::Down),
        }
    }

    pub fn applies_in_review(&self, action: Action) -> bool {
        self.selected_card().is_some_and(|card| match action {
            _ if card.state == State::HandedOff => action == Action::Dismiss,
            Action::Select => !card.candidates.is_empty(),
            Action::Edit | Action::Target => card.draft.is_some(),
            _ => true,
        })
    }

    pub fn click_card(&mut self) {
        if self.selected_card().is_none() {
            self.update(Action::Folded);
        }
    }

    pub fn update_review(&mut self, action: Action) -> bool {
        match (action, self.selected_card().cloned()) {
            (Action::Folded, _) | (Action::Open, None) => {
                self.keeping_selected_card(|app| app.review.shows_folded = !app.review.shows_folded)
            }
            (Action::Older, _) => self.review_older_week(),
            (Action::ApproveAll, _) => self.decide_all(Verdict::Approve),
            (Action::DismissAll, _) => self.decide_all(Verdict::Dismiss),
            (Action::SnoozeAll, _) => self.decide_all(Verdict::Snooze(None)),
            (_, Some(card)) => return self.update_card(action, card),
            (_, None) => return false,
        }
        true
    }

    fn update_card(&mut self, action: Action, card: Card) -> bool {
        let is_choosing = self.has_focus(Focus::Detail) && !card.candidates.is_empty();
        let (item, look) = (self.candidate_under_cursor(&card), self.look.clone());
        let Some(context) = look.as_ref().map(|look| look.context()) else { return false };
        // A card with nothing selected takes the entry under the cursor.
        let with_draft = || {
            if card.kind == Kind::Promote && card.text().is_empty() {
                reselect(&context, &card, &[item])
            } else {
                card.proposal.clone()
            }
        };
        match action {
            Action::Approve | Action::Edit | Action::EditOutside | Action::Target if card.state == State::HandedOff => {
                self.say("This card waits for the agent. Dismiss it to drop it.")
            }
            Action::Approve => self.approve(with_draft(), Self::after_decision),
            Action::Dismiss | Action::Snooze => {
                let verdict = if action == Action::Dismiss { Verdict::Dismiss } else { Verdict::Snooze(None) };
                self.decide(vec![card.proposal], self.engine.state_after(verdict));
                self.after_decision();
            }
            Action::Edit | Action::EditOutside => self.edit_draft(with_draft(), action == Action::EditOutside),
            Action::Target => self.choose_target("Put it in", with_draft(), Self::reshape),
            Action::Select if !card.candidates.is_empty() => {
                let mut selection = card.selection();
                match selection.binary_search(&item) {
                    Ok(at) => drop(selection.remove(at)),
                    Err(at) => selection.insert(at, item),
                }
                self.reshape(reselect(&context, &card, &selection));
                self.panes().focus = Focus::Detail;
                self.panes().item = Some(item);
            }
            Action::Go(motion) if is_choosing => self.panes().item = Some(motion.from(item, card.candidates.len(), 8)),
            Action::Related | Action::Open => {
                let Some(source) =
                    card.candidates.get(item).map(|candidate| &candidate.source).or(card.sources.first())
                else {
                    return false;
                };
                match action {
                    Action::Related => self.open_related(source.place.clone(), &source.text),
                    _ if self.has_focus(Focus::Detail) => self.go_to(&source.place),
                    _ => return false,
                }
            }
            _ => return false,
        }
        true
    }

    pub(super) fn candidate_under_cursor(&self, card: &Proposal) -> usize {
        let item = self.panes[View::Review as usize].item.filter(|item| *item < card.candidates.len());
        item.or(card.best_candidate()).unwrap_or(0)
    }

    /// A card that is changed has to be approved again.
    fn reshape(&mut self, proposal: Proposal) {
        self.decide(vec![proposal], State::Open);
    }

    fn review_older_week(&mut self) {
        match self.look.as_ref().and_then(|look| look.older_log()).and_then(|day| day.checked_sub_days(Days::new(6))) {
            Some(since) => {
                self.review_since = Some(since);
                self.say(format!("Reviewing the logs since {since}."));
                self.reload();
            }
            None => self.say("There are no older logs."),
        }
    }

    pub fn draw_review(&mut self, frame: &mut Frame, area: Rect) {
        if self.shown_cards().is_empty() {
            let advice = format!("Nothing to review. New cards come as the agent writes.\n{}", self.ways_to_more());
            return self.draw_empty(frame, area, "Queue", &advice);
        }
        let [list, detail] = side_by_side(area, 38);
        self.draw_queue(frame, list);
        match self.selected_card().cloned() {
            Some(card) => self.draw_card(frame, detail, &card),
            None => self.draw_empty(frame, detail, "Folded", &self.ways_to_more()),
        }
    }

    fn folded_count(&self) -> usize {
        self.cards.all().len() - self.shown_cards().len()
    }

    /// The keys that bring more cards, each on a new line.
    fn ways_to_more(&self) -> String {
        let mut advice = String::new();
        let folded = self.folded_count();
        if folded > 0 {
            let key = self.keymap.label(Action::Folded);
            advice += &format!("\nPress {key} for {folded} folded or snoozed: routine reports, repeats, transcripts.");
        }
        if self.look.as_ref().is_some_and(|look| look.older_log().is_some()) {
            advice += &format!("\nPress {} to review an older week.", self.keymap.label(Action::Older));
        }
        advice
    }

    fn draw_queue(&mut self, frame: &mut Frame, area: Rect) {
        let cards = self.cards.all();
        let shown: Vec<usize> = (0..cards.len()).filter(|&at| self.is_shown(&cards[at])).collect();
        let title = format!("Queue {}/{}", (self.selected(View::Review) + 1).min(shown.len()), shown.len());
        let since = self.look.as_ref().map(|look| look.review_since.format("since %-d %b").to_string());
        let pane = Pane::new(title, self.has_focus(Focus::List)).aside(since.unwrap_or_default());
        self.draw_list(frame, area, &pane, self.queue_rows(), |app, row| match shown.get(row) {
            Some(&at) => app.card_row(&app.cards.all()[at]),
            None => app.folded_row(),
        });
    }

    fn card_row(&self, card: &Card) -> Row {
        let is_unselected = card.kind == Kind::Promote && card.text().is_empty();
        let is_faint = card.folded.is_some() || is_unselected || !matches!(card.state, State::Open | State::Approved);
        let unless_faint = |style| if is_faint { theme::QUIET } else { style };
        let kind = Span::styled(format!("{:<8}", format!("{} ", card.kind)), unless_faint(kind_style(card.kind)));
        let title = Span::styled(self.ink.line(&card.title), unless_faint(theme::PLAIN));
        let flag = if card.cautions.iter().any(|caution| caution.is_news()) { "!" } else { "" };
        Row::new(vec![state_mark(Some(card.state)), kind, title], vec![Span::styled(flag, theme::WARNING)])
    }

    fn folded_row(&self) -> Row {
        let text = format!("  {} folded ({})", self.folded_count(), self.keymap.label(Action::Folded));
        Row::new(vec![Span::styled(text, theme::QUIET)], Vec::new())
    }
}

fn kind_style(kind: Kind) -> Style {
    match kind {
        Kind::Promote | Kind::Add => theme::GOOD,
        Kind::Update | Kind::Edit | Kind::Restore => theme::WARNING,
        Kind::Remove | Kind::Redact => theme::BAD,
        _ => theme::CODE,
    }
}
