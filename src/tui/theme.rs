//! Styles, in the terminal's own sixteen colours, so that they suit light and dark alike.

use ratatui::style::{Color, Modifier, Style};

use crate::budget::Level;

pub const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().add_modifier(Modifier::BOLD);
pub const QUIET: Style = Style::new().fg(Color::DarkGray);
pub const ACCENT: Style = Style::new().fg(Color::Cyan);
pub const KEY: Style = ACCENT.add_modifier(Modifier::BOLD);
pub const HEADING: Style = Style::new().fg(Color::Blue).add_modifier(Modifier::BOLD);
pub const CODE: Style = Style::new().fg(Color::Magenta);
pub const GOOD: Style = Style::new().fg(Color::Green);
pub const WARNING: Style = Style::new().fg(Color::Yellow);
pub const BAD: Style = Style::new().fg(Color::Red);
pub const MATCH: Style = WARNING.add_modifier(Modifier::BOLD.union(Modifier::UNDERLINED));
pub const CURRENT_TAB: Style = KEY.add_modifier(Modifier::REVERSED);

pub fn of_level(level: Level) -> Style {
    match level {
        Level::Ok => GOOD,
        Level::Warning => WARNING,
        Level::Critical => BAD,
    }
}

/// The style of borders and cursors.
pub fn of_focus(is_focused: bool) -> Style {
    if is_focused { ACCENT } else { QUIET }
}
