//! From an event to an action, and from an action to the code that does it.

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::action::{Action, Motion, View};
use super::app::{App, Spot};
use super::terminal::Errand;
use super::views::Focus;

impl App {
    pub fn is_ready_for(&self, event: &Event) -> bool {
        let Event::Key(key) = event else { return true };
        let action = self.keymap.action(Some(self.view), *key);
        let needs_no_review = match action {
            Some(Action::Show(_) | Action::Palette | Action::Help | Action::Suspend) | None => true,
            Some(Action::Go(_) | Action::Left | Action::Right | Action::OtherPane | Action::Quit) => {
                self.view == View::Tiers
            }
            Some(_) => false,
        };
        let is_answered = self.overlay.as_ref().map(|overlay| overlay.is_ready_for(*key, self.look.is_some()));
        !self.worker.is_busy() && is_answered.unwrap_or(self.look.is_some() || needs_no_review)
    }

    pub fn handle(&mut self, event: Event) {
        match event {
            Event::Key(key) => {
                self.notice = None;
                if self.overlay.is_some() {
                    self.overlay_key(key);
                } else if let Some(action) = self.keymap.action(Some(self.view), key) {
                    self.update(action);
                }
            }
            Event::Mouse(mouse) if !self.worker.is_busy() => self.mouse(mouse),
            // Outside a text field, pasted text would be taken for keys.
            Event::Paste(text) => self.overlay_paste(&text),
            _ => {}
        }
    }

    pub fn update(&mut self, action: Action) {
        let is_handled = match self.view {
            View::Tiers => self.update_tiers(action),
            View::Review => self.update_review(action),
            View::Budget => self.update_budget(action),
            View::Next => self.update_next(action),
            View::Health => self.update_health(action),
            View::History => self.update_history(action),
        };
        if is_handled {
            return;
        }
        match action {
            Action::Show(view) => self.show(view),
            Action::Go(motion) => self.panes().go(motion),
            Action::Scroll(motion) => self.panes().detail.go(motion),
            Action::Left | Action::Back => self.panes().focus = Focus::List,
            Action::Right | Action::Open => self.panes().focus = Focus::Detail,
            Action::OtherPane => self.panes().focus = self.panes().focus.other(),
            Action::Palette => self.open_palette(""),
            Action::Commands => self.open_palette(">"),
            Action::Help => self.open_help(),
            Action::Quit => self.quit(),
            Action::Suspend => self.errand = Some(Errand::Suspend),
            Action::Refresh => self.reload(),
            Action::Reveal => self.ink.reveals = !self.ink.reveals,
            Action::Write => self.preview_write(false),
            Action::Undo => self.take_back(),
            _ => self.run_command(action),
        }
    }

    pub fn show(&mut self, view: View) {
        self.view = view;
        self.refresh_budget();
    }

    fn mouse(&mut self, mouse: MouseEvent) {
        let position = Position::new(mouse.column, mouse.row);
        let spots: Vec<Spot> =
            self.spots.iter().rev().filter(|(area, _)| area.contains(position)).map(|(_, spot)| *spot).collect();
        let motion = match mouse.kind {
            MouseEventKind::ScrollUp => Motion::Up,
            MouseEventKind::ScrollDown => Motion::Down,
            MouseEventKind::Down(MouseButton::Left) => {
                if let Some(&topmost) = spots.first() {
                    self.click(topmost);
                }
                return;
            }
            _ => return,
        };
        if self.overlay.is_some() {
            self.overlay_wheel(motion);
        } else if spots.contains(&Spot::Detail) {
            for _ in 0..3 {
                self.update(Action::Scroll(motion));
            }
        } else {
            self.panes().focus = Focus::List;
            self.update(Action::Go(motion));
        }
    }

    fn click(&mut self, spot: Spot) {
        self.notice = None;
        if self.overlay.is_some() {
            return self.overlay_click(spot);
        }
        match spot {
            Spot::Action(action) => self.update(action),
            Spot::List => self.panes().focus = Focus::List,
            Spot::Detail => self.panes().focus = Focus::Detail,
            Spot::Row(row) => {
                self.panes().focus = Focus::List;
                self.panes().select(row);
                match self.view {
                    View::Tiers => self.open_selected_file(),
                    View::Review => self.click_card(),
                    _ => {}
                }
            }
            Spot::Item(item) => {
                self.panes().focus = Focus::Detail;
                self.panes().item = Some(item);
                match self.view {
                    View::Tiers => {
                        if let Some(reader) = &mut self.tiers.reader {
                            reader.cursor = item;
                        }
                    }
                    View::Review => self.update(Action::Select),
                    _ => self.update(Action::Open),
                }
            }
            Spot::Choice(_) => {}
        }
    }
}
