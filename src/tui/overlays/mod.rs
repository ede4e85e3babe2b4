//! What opens over a view and takes its keys.

mod editor;
mod help;
mod pager;
mod palette;
mod picker;
mod related;
mod targets;

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
pub use editor::{AsCard, Editor};
pub use pager::Pager;
use palette::Palette;
pub use picker::{Choice, Picker};
use ratatui::Frame;
use ratatui::layout::{Constraint, Rect};
use ratatui::widgets::Clear;
use related::Tree;
use tui_textarea::TextArea;

use super::action::{Action, Motion};
use super::app::{App, Spot};
use super::footer::Hint;
use super::keys::key_name;
use super::theme;

/// What happens when the person has chosen.
pub type Then = Rc<dyn Fn(&mut App)>;

pub enum Overlay {
    Pager(Pager),
    Picker(Box<Picker>),
    Editor(Box<Editor>),
    Palette(Box<Palette>),
    Related(Box<Tree>),
}

impl From<Pager> for Overlay {
    fn from(pager: Pager) -> Self {
        Self::Pager(pager)
    }
}

impl From<Picker> for Overlay {
    fn from(picker: Picker) -> Self {
        Self::Picker(Box::new(picker))
    }
}

impl From<Editor> for Overlay {
    fn from(editor: Editor) -> Self {
        Self::Editor(Box::new(editor))
    }
}

impl Overlay {
    /// Whether nothing of the view shows around it.
    pub fn hides_view(&self) -> bool {
        matches!(self, Self::Palette(_) | Self::Related(_))
    }

    /// Enter waits for the results of what was typed before it.
    pub fn is_ready_for(&self, key: KeyEvent, is_loaded: bool) -> bool {
        match self {
            Self::Palette(palette) => {
                key.code != KeyCode::Enter || (palette.is_answered() && (is_loaded || !palette.lists_commands()))
            }
            Self::Related(tree) => key.code == KeyCode::Esc || tree.is_answered(),
            _ => true,
        }
    }

    pub fn hints(&self) -> Vec<Hint> {
        let fixed: &[(&str, &str)] = match self {
            Self::Pager(pager) => return pager.hints(),
            Self::Picker(_) => &[("Enter", "choose"), ("↑↓", "move"), ("Esc", "cancel")],
            Self::Editor(editor) => &[("Enter", editor.verb), ("Alt-Enter", "new line"), ("Esc", "cancel")],
            Self::Palette(_) => &[
                ("Enter", "go"),
                ("↑↓", "move"),
                (">", "commands"),
                ("\"phrase\"", "tier:daily since:DATE"),
                ("Esc", "close"),
            ],
            Self::Related(_) => &[("Enter", "go there"), ("→", "open its relations"), ("←", "fold"), ("Esc", "close")],
        };
        let spot = |key: &str| {
            [("Enter", Action::Open), ("Esc", Action::Back)]
                .iter()
                .find(|(name, _)| *name == key)
                .map(|(_, action)| Spot::Action(*action))
        };
        fixed.iter().map(|(key, word)| Hint { spot: spot(key), ..Hint::new(key, word) }).collect()
    }
}

impl App {
    pub fn overlay_key(&mut self, key: KeyEvent) {
        if self.keymap.action(None, key) == Some(Action::Suspend) {
            return self.update(Action::Suspend);
        }
        match self.overlay.take() {
            Some(Overlay::Pager(pager)) => self.pager_key(pager, key),
            Some(Overlay::Picker(picker)) => self.picker_key(picker, key),
            Some(Overlay::Editor(editor)) => self.editor_key(editor, key),
            Some(Overlay::Palette(palette)) => self.palette_key(palette, key),
            Some(Overlay::Related(tree)) => self.related_key(tree, key),
            None => {}
        }
    }

    pub fn overlay_paste(&mut self, text: &str) {
        let on_one_line = || text[..text.floor_char_boundary(2000)].replace(char::is_control, " ");
        match &mut self.overlay {
            Some(Overlay::Editor(editor)) => editor.paste(text),
            Some(Overlay::Picker(picker)) => picker.paste(&on_one_line()),
            Some(Overlay::Palette(palette)) => {
                palette.field.insert_str(on_one_line());
                self.search_palette();
            }
            _ => {}
        }
    }

    pub fn overlay_wheel(&mut self, motion: Motion) {
        let (key, times) = (
            if motion == Motion::Up { KeyCode::Up } else { KeyCode::Down },
            if matches!(self.overlay, Some(Overlay::Pager(_))) { 3 } else { 1 },
        );
        for _ in 0..times {
            self.overlay_key(key.into());
        }
    }

    /// A click selects a row, and a second click takes it.
    pub fn overlay_click(&mut self, spot: Spot) {
        let cursor = match &mut self.overlay {
            Some(Overlay::Picker(picker)) => Some(&mut picker.cursor),
            Some(Overlay::Palette(palette)) => Some(&mut palette.cursor),
            Some(Overlay::Related(tree)) => Some(&mut tree.cursor),
            _ => None,
        };
        match (spot, cursor) {
            (Spot::Row(row), Some(cursor)) if cursor.at != row => cursor.at = row,
            (Spot::Row(_) | Spot::Action(Action::Open), _) => self.overlay_key(KeyCode::Enter.into()),
            (Spot::Action(Action::Back), _) => self.overlay_key(KeyCode::Esc.into()),
            (Spot::Choice(choice), _) => self.choose_in_pager(choice),
            _ => {}
        }
    }

    pub fn draw_overlay(&mut self, frame: &mut Frame, area: Rect) {
        let Some(mut overlay) = self.overlay.take() else { return };
        self.spots.clear();
        match &mut overlay {
            Overlay::Pager(pager) => pager.draw(frame, area, &mut self.spots),
            Overlay::Picker(picker) => picker.draw(frame, area, &mut self.spots),
            Overlay::Editor(editor) => editor.draw(frame, area),
            Overlay::Palette(palette) => self.draw_palette(palette, frame, area),
            Overlay::Related(tree) => self.draw_related(tree, frame, area),
        }
        self.overlay = Some(overlay);
    }
}

/// Clears a box in the middle of `area`, and greys out what lies around it.
fn centered(frame: &mut Frame, area: Rect, width: u16, height: u16) -> Rect {
    frame.buffer_mut().set_style(area, theme::QUIET.not_bold());
    let place = area.centered(
        Constraint::Length(if area.width < width + 12 { area.width } else { width }),
        Constraint::Length(height),
    );
    frame.render_widget(Clear, place);
    place
}

fn text_field(text: &str) -> TextArea<'static> {
    let mut field = TextArea::from(text.split('\n'));
    field.set_cursor_line_style(theme::PLAIN);
    field.move_cursor(tui_textarea::CursorMove::Bottom);
    field.move_cursor(tui_textarea::CursorMove::End);
    field
}

/// What a key does in a list under a text field, where letters are text.
fn list_action(key: KeyEvent) -> Option<Action> {
    Some(match key_name(key).as_str() {
        "up" | "ctrl-p" | "backtab" => Action::Go(Motion::Up),
        "down" | "ctrl-n" | "tab" => Action::Go(Motion::Down),
        "pageup" => Action::Go(Motion::PageUp),
        "pagedown" => Action::Go(Motion::PageDown),
        "enter" | "ctrl-j" | "ctrl-m" => Action::Open,
        "esc" | "ctrl-c" => Action::Back,
        _ => return None,
    })
}

/// Types into a one-line field, and says whether its text changed.
fn type_into(field: &mut TextArea, key: KeyEvent) -> bool {
    if key_name(key) == "ctrl-u" { field.delete_line_by_head() } else { key.code != KeyCode::Enter && field.input(key) }
}
