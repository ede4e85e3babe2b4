//! The screen that asks for a workspace when none is near.

use std::path::PathBuf;
use std::sync::mpsc::Receiver;

use crossterm::event::{Event, MouseEventKind};
use ratatui::layout::{Constraint, Layout, Position};
use ratatui::text::{Line, Span};

use super::action::Action;
use super::app::Spot;
use super::keys::Keymap;
use super::terminal::Screen;
use super::widgets::{Cursor, Ink, Pane, Row, fit_start};
use super::{Message, theme};
use crate::error::Result;
use crate::platform::Signal;
use crate::runtime::{Host, Place};

/// None if the person leaves.
pub fn choose(
    screen: &mut Screen,
    inbox: &Receiver<Message>,
    places: &[Place],
    host: &Host,
) -> Result<Option<PathBuf>> {
    let here = (host.cwd.clone(), "start a new workspace here");
    let choices: Vec<(PathBuf, &str)> =
        places.iter().map(|place| (place.root.clone(), place.runtime.title())).chain([here]).collect();
    let (keymap, mut cursor, mut spots) = (Keymap::new(&Default::default())?, Cursor::default(), Vec::new());
    loop {
        screen.draw(|frame| {
            let [list, footer] = Layout::vertical([Constraint::Fill(1), Constraint::Length(1)]).areas(frame.area());
            let row = |at: usize| {
                let path = Ink::default().line(&choices[at].0.to_string_lossy());
                Row::new(
                    vec![fit_start(&path, (list.width as usize).saturating_sub(32)).into()],
                    vec![Span::styled(choices[at].1, theme::QUIET)],
                )
            };
            spots.clear();
            Pane::new("memtend: which workspace?", true).list(frame, list, &mut spots, &mut cursor, choices.len(), row);
            frame.render_widget(Line::from(" Enter open   q quit   `memtend demo` opens a sample workspace"), footer);
        })?;
        let action = match inbox.recv() {
            Ok(Message::Input { event, .. }) => {
                screen.listen();
                match event {
                    Event::Key(key) => keymap.action(None, key),
                    Event::Mouse(mouse) if matches!(mouse.kind, MouseEventKind::Down(_)) => {
                        let clicked =
                            spots.iter().rev().find(|(area, _)| area.contains(Position::new(mouse.column, mouse.row)));
                        let Some((_, Spot::Row(row))) = clicked else { continue };
                        cursor.at = *row;
                        Some(Action::Open)
                    }
                    _ => None,
                }
            }
            Ok(Message::Signal(Signal::Stop)) => Some(Action::Suspend),
            _ => Some(Action::Quit),
        };
        match action {
            Some(Action::Go(motion)) => cursor.go(motion),
            Some(Action::Open) => return Ok(Some(choices[cursor.at].0.clone())),
            Some(Action::Quit | Action::Back) => return Ok(None),
            Some(Action::Suspend) => screen.suspend()?,
            _ => {}
        }
    }
}
