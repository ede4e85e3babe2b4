//! Editing in place. The editor holds the real text, secrets included, and saves drafts as the person types.

use crossterm::event::KeyEvent;
use ratatui::Frame;
use ratatui::layout::Rect;
use tui_textarea::{TextArea, WrapMode};

use super::{Overlay, centered, text_field};
use crate::markdown::lines;
use crate::review::{Proposal, State, manual};
use crate::tui::app::App;
use crate::tui::keys::key_name;
use crate::tui::terminal::{Errand, WithText};
use crate::tui::widgets::{Ink, Pane};

pub struct Editor {
    title: String,
    pub verb: &'static str,
    field: TextArea<'static>,
    purpose: Purpose,
    is_unsaved: bool,
}

/// The card that keeps a text which hasn't been confirmed.
pub type AsCard = Box<dyn Fn(&App, &str) -> Option<Proposal>>;

enum Purpose {
    Answer {
        then: WithText,
        as_card: Option<AsCard>,
        saved: Option<Box<Proposal>>,
    },
    Draft {
        proposal: Box<Proposal>,
        /// The card as it was, to put back on Esc once a draft has been saved.
        original: Box<(Proposal, State)>,
        was_saved: bool,
    },
}

impl Editor {
    fn new(title: &str, verb: &'static str, text: &str, purpose: Purpose) -> Self {
        let mut field = text_field(text);
        field.set_wrap_mode(WrapMode::WordOrGlyph);
        Self { title: Ink::default().line(title), verb, field, purpose, is_unsaved: false }
    }

    pub fn asking(title: &str, as_card: Option<AsCard>, then: impl FnOnce(&mut App, String) + 'static) -> Self {
        Self::new(title, "add", "", Purpose::Answer { then: Box::new(then), as_card, saved: None })
    }

    fn text(&self) -> String {
        self.field.lines().join("\n")
    }

    pub fn paste(&mut self, text: &str) {
        self.is_unsaved |= self.field.insert_str(lines::to_lf(text));
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect) {
        let width = usize::from(area.width.min(100) - 8);
        let rows: usize = self
            .field
            .lines()
            .iter()
            .take(100)
            .map(|line| unicode_width::UnicodeWidthStr::width(line.as_str()) / width + 1)
            .sum();
        let place = centered(frame, area, 100, (rows + 4).min(area.height.into()) as u16);
        let inside = Pane::new(&self.title, true).padded(frame, place);
        frame.render_widget(&self.field, inside);
    }
}

impl App {
    /// Lets the person reword a proposal's draft, here or in their own editor, and approves the result.
    pub fn edit_draft(&mut self, proposal: Proposal, is_outside: bool) {
        let Some(draft) = proposal.draft.clone() else { return self.say("This card has no text to edit.") };
        if is_outside {
            self.errand = Some(Errand::Edit(draft.text, Box::new(|app, text| app.return_from_editor(proposal, text))));
            return;
        }
        let title =
            format!("{}{}", draft.path, draft.section.map(|section| format!(" › {section}")).unwrap_or_default());
        let purpose = Purpose::Draft {
            original: Box::new(self.as_it_is(&proposal)),
            proposal: Box::new(proposal),
            was_saved: false,
        };
        self.overlay = Some(Editor::new(&title, "approve", &draft.text, purpose).into());
    }

    /// The text is kept at once, and judged against the files as they are after the time away.
    fn return_from_editor(&mut self, proposal: Proposal, text: String) {
        if text.trim().is_empty() || text.trim_end() == proposal.text() {
            return self.finish_edit(&proposal, &text);
        }
        let original = self.as_it_is(&proposal);
        self.record(vec![(proposal.reworded(&text), State::Open)]);
        self.after_reading(move |app| {
            app.record(vec![original]);
            app.finish_edit(&proposal, &text);
        });
    }

    /// If it is refused or taken back, or a question is open, the wording still waits as a card.
    pub fn approve_or_keep(&mut self, proposal: Proposal, then: fn(&mut App)) {
        self.record(vec![(proposal.clone(), State::Open)]);
        self.approve(proposal, then);
    }

    fn finish_edit(&mut self, proposal: &Proposal, text: &str) {
        let reworded = proposal.reworded(text);
        let is_unchanged = reworded
            .draft
            .as_ref()
            .is_some_and(|draft| draft.replaces.as_ref().is_some_and(|old| old.text == draft.text));
        if text.trim().is_empty() || (is_unchanged && self.cards.get(&proposal.id).is_none()) {
            return self.say(if is_unchanged {
                "Nothing was changed."
            } else {
                "The text is empty, so nothing was changed."
            });
        }
        self.approve_or_keep(reworded, Self::after_decision);
    }

    pub(super) fn editor_key(&mut self, mut editor: Box<Editor>, key: KeyEvent) {
        let name = key_name(key);
        match name.as_str() {
            "enter" | "ctrl-s" | "esc" => {
                let text = editor.text();
                match &editor.purpose {
                    Purpose::Draft { original, was_saved: true, .. } => self.record(vec![(**original).clone()]),
                    Purpose::Answer { saved: Some(card), .. } => {
                        self.record(vec![((**card).clone(), State::Withdrawn)])
                    }
                    _ => {}
                }
                match editor.purpose {
                    _ if name == "esc" => {}
                    Purpose::Answer { then, .. } => then(self, text),
                    Purpose::Draft { proposal, .. } => self.finish_edit(&proposal, &text),
                }
                return;
            }
            "ctrl-c" => {
                return self.save_text_of(&mut editor);
            }
            "alt-enter" | "ctrl-j" => editor.paste("\n"),
            "ctrl-u" => editor.is_unsaved |= editor.field.delete_line_by_head(),
            _ => editor.is_unsaved |= editor.field.input(key),
        }
        self.overlay = Some(Overlay::Editor(editor));
    }

    pub fn has_unsaved_draft(&self) -> bool {
        matches!(&self.overlay, Some(Overlay::Editor(editor)) if editor.is_unsaved)
    }

    /// Keeps what has been typed as an open card, so that it survives a quit or a crash.
    pub fn save_draft(&mut self) {
        if let Some(Overlay::Editor(mut editor)) = self.overlay.take_if(|overlay| matches!(overlay, Overlay::Editor(_)))
        {
            self.save_text_of(&mut editor);
            self.overlay = Some(Overlay::Editor(editor));
        }
    }

    fn save_text_of(&mut self, editor: &mut Editor) {
        let text = editor.text();
        if !std::mem::take(&mut editor.is_unsaved) || text.trim().is_empty() {
            return;
        }
        match &mut editor.purpose {
            Purpose::Draft { proposal, was_saved, .. } => {
                *was_saved = true;
                self.record(vec![(proposal.reworded(&text), State::Open)]);
            }
            Purpose::Answer { as_card, saved, .. } => {
                let Some(fresh) = as_card.as_ref().and_then(|as_card| as_card(self, &text)) else { return };
                // The card keeps its first ID, so that each pause renews it and adds none.
                let card = Proposal { id: saved.as_ref().map_or(fresh.id.clone(), |card| card.id.clone()), ..fresh };
                if saved.is_some() || self.cards.get(&card.id).is_none() {
                    *saved = Some(Box::new(card.clone()));
                    self.record(vec![(card, State::Open)]);
                }
            }
        }
    }

    /// The card that adds `text` to a file.
    pub fn adding(&self, text: &str, path: &str, section: Option<&str>) -> Option<Proposal> {
        let look = self.look.as_ref().filter(|_| !text.trim().is_empty())?;
        Some(manual::add(&look.context(), text, path, section, &self.engine.caller.name))
    }
}
