//! A list to choose from, narrowed by typing.

use std::rc::Rc;

use crossterm::event::{KeyCode, KeyEvent};
use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::Span;
use tui_textarea::TextArea;

use super::{Overlay, Then, centered, list_action, text_field, type_into};
use crate::markdown::plural;
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::theme;
use crate::tui::widgets::{Cursor, Ink, Pane, Row, Spots};

/// Fuzzy matching is slow, and on prose it matches anything, so it is only for this many short labels.
const MOST_FUZZY: usize = 600;

#[derive(Clone)]
pub struct Choice {
    label: String,
    note: String,
    /// Listed only once the person types, and matched by its words.
    is_prose: bool,
    then: Then,
}

impl Choice {
    pub fn new(label: &str, note: &str, then: impl Fn(&mut App) + 'static) -> Self {
        Self { label: Ink::default().line(label), note: note.into(), is_prose: false, then: Rc::new(then) }
    }

    /// `label` is masked only when it is drawn, since there can be many thousands of these.
    pub fn prose(label: String, note: &str, then: impl Fn(&mut App) + 'static) -> Self {
        Self { label, note: note.into(), is_prose: true, then: Rc::new(then) }
    }
}

type Invent = Box<dyn Fn(&str) -> Option<Choice>>;

pub struct Picker {
    title: String,
    /// None in a short menu, where letters stay keys.
    field: Option<TextArea<'static>>,
    choices: Vec<Choice>,
    /// Makes a choice out of the typed text itself.
    invent: Option<Invent>,
    shown: Vec<Choice>,
    pub cursor: Cursor,
}

impl Picker {
    pub fn menu(title: &str, choices: Vec<Choice>) -> Self {
        let mut picker = Self {
            title: Ink::default().line(title),
            field: None,
            choices,
            invent: None,
            shown: Vec::new(),
            cursor: Cursor::default(),
        };
        picker.narrow();
        picker
    }

    pub fn searchable(self, placeholder: &str, invent: impl Fn(&str) -> Option<Choice> + 'static) -> Self {
        let mut field = text_field("");
        field.set_placeholder_text(placeholder);
        Self { field: Some(field), invent: Some(Box::new(invent)), ..self }
    }

    pub fn paste(&mut self, text: &str) {
        if self.field.as_mut().is_some_and(|field| field.insert_str(text)) {
            self.narrow();
        }
    }

    fn narrow(&mut self) {
        let query = self.field.as_ref().map(|field| field.lines().concat()).unwrap_or_default();
        let (matcher, words) = (SkimMatcherV2::default().ignore_case(), query.to_lowercase());
        let has_words = |label: &str| {
            let label = label.to_lowercase();
            words.split_whitespace().all(|word| label.contains(word))
        };
        let score = |(at, choice): (usize, &Choice)| {
            if query.is_empty() {
                (!choice.is_prose).then_some(0)
            } else if has_words(&choice.label) {
                Some(if choice.is_prose { -1 } else { 1000 })
            } else if choice.is_prose || at >= MOST_FUZZY {
                None
            } else {
                matcher.fuzzy_match(&choice.label, &query).map(|score| score.clamp(0, 999))
            }
        };
        let mut found: Vec<(i64, &Choice)> =
            self.choices.iter().enumerate().filter_map(|item| Some((score(item)?, item.1))).take(MOST_FUZZY).collect();
        found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        let invented =
            self.invent.as_ref().filter(|_| !query.trim().is_empty()).and_then(|invent| invent(query.trim()));
        self.shown = found.into_iter().map(|(_, choice)| choice.clone()).collect();
        // Replacing an entry is never what a hasty Enter does.
        let first_prose = self.shown.partition_point(|choice| !choice.is_prose);
        self.shown.splice(first_prose..first_prose, invented);
        self.cursor = Cursor::default();
        self.cursor.set_count(self.shown.len());
    }

    pub fn draw(&mut self, frame: &mut Frame, area: Rect, spots: &mut Spots) {
        let place = if self.field.is_some() {
            centered(frame, area, 110, area.height.min(26))
        } else {
            centered(frame, area, 72, self.shown.len() as u16 + 2)
        };
        let [top, list] =
            Layout::vertical([Constraint::Length(if self.field.is_some() { 3 } else { 0 }), Constraint::Fill(1)])
                .areas(place);
        if let Some(field) = &self.field {
            let inside = Pane::new(&self.title, true).padded(frame, top);
            frame.render_widget(field, inside);
        }
        let row = |at: usize| {
            Row::new(
                vec![Ink::default().line(&self.shown[at].label).into()],
                vec![Span::styled(self.shown[at].note.clone(), theme::QUIET)],
            )
        };
        let title = if self.field.is_some() { plural(self.shown.len(), "choice") } else { self.title.clone() };
        Pane::new(title, true).list(frame, list, spots, &mut self.cursor, self.shown.len(), row);
    }
}

impl App {
    pub(super) fn picker_key(&mut self, mut picker: Box<Picker>, key: KeyEvent) {
        let of_letter =
            || self.keymap.action(None, key).filter(|_| picker.field.is_none() && matches!(key.code, KeyCode::Char(_)));
        match list_action(key).or_else(of_letter) {
            Some(Action::Back) => return,
            Some(Action::Quit) => return self.quit(),
            Some(Action::Open) if !picker.shown.is_empty() => return (picker.shown[picker.cursor.at].then)(self),
            Some(Action::Go(motion)) => picker.cursor.go(motion),
            _ if picker.field.as_mut().is_some_and(|field| type_into(field, key)) => picker.narrow(),
            _ => {}
        }
        self.overlay = Some(Overlay::Picker(picker));
    }
}
