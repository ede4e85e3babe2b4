//! The palette: entries, headings and files as you type, and commands after `>`.

use crossterm::event::KeyEvent;
use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Rect};
use ratatui::text::{Line, Span};
use tui_textarea::TextArea;

use super::{Overlay, list_action, text_field, type_into};
use crate::engine::Engine;
use crate::markdown::{links, syntax};
use crate::search::{Hit, Index, Marker, Name, Query};
use crate::tui::action::Action;
use crate::tui::app::App;
use crate::tui::keys::{Binding, key_label};
use crate::tui::theme;
use crate::tui::widgets::{Cursor, Ink, Pane, Reader, Row, Scroll, painted};
use crate::workspace::Place;

const MOST_HITS: usize = 20;
/// Files and headings that are listed above the entries. The others follow them.
const NAMES_ON_TOP: usize = 3;

pub struct Palette {
    pub field: TextArea<'static>,
    pub cursor: Cursor,
    items: Vec<Item>,
    /// The text that `items` answer.
    answered: Option<String>,
    marker: Marker,
    progress: Option<String>,
    preview: Option<(Place, Reader)>,
}

enum Item {
    Entry(Hit),
    Name(Name),
    Command(Binding, Vec<usize>),
}

impl Item {
    fn place(&self) -> Option<&Place> {
        match self {
            Self::Entry(hit) => Some(&hit.place),
            Self::Name(name) => Some(&name.place),
            Self::Command(..) => None,
        }
    }

    fn row(&self, marker: &Marker, ink: Ink, width: usize) -> Row {
        let marked = |label: &str, characters: &[usize]| {
            let spans = label.char_indices().enumerate().filter(|(number, _)| characters.contains(number));
            painted(label, theme::PLAIN, spans.map(|(_, (at, c))| (at..at + c.len_utf8(), theme::MATCH)))
        };
        let file = |place: &Place| ink.line(links::file_name(&place.path).trim_end_matches(".md"));
        let (sign, text, note) = match self {
            Self::Command(binding, marks) => {
                ("> ", marked(binding.help, marks), binding.keys.first().map(|key| key_label(key)).unwrap_or_default())
            }
            Self::Name(name) if name.is_file => ("≡ ", marked(&ink.line(&name.label), &name.marks), "file".into()),
            Self::Name(name) => ("# ", marked(&ink.line(&name.label), &name.marks), file(&name.place)),
            Self::Entry(hit) => {
                let text = ink.line(syntax::without_checkbox(&hit.text));
                let marks = marker.marks(&text);
                // A match far into a long entry is brought into sight.
                let first = marks.first().map_or(0, |mark| mark.start);
                let start = if text[..first].chars().count() > width / 2 {
                    text[..text.floor_char_boundary(first - 12)].rfind(' ').map_or(first, |space| space + 1)
                } else {
                    0
                };
                let marks = marks.into_iter().map(|mark| (mark.start - start..mark.end - start, theme::MATCH));
                let repeats = if hit.count > 1 { format!("×{} ", hit.count) } else { String::new() };
                (
                    if start > 0 { " …" } else { "  " },
                    painted(&text[start..], theme::PLAIN, marks),
                    repeats + &file(&hit.place),
                )
            }
        };
        Row::new(
            [Span::styled(sign, theme::ACCENT)].into_iter().chain(text).collect(),
            vec![Span::styled(note, theme::QUIET)],
        )
    }
}

impl Palette {
    fn text(&self) -> String {
        self.field.lines().concat()
    }

    pub fn lists_commands(&self) -> bool {
        self.text().starts_with('>')
    }

    pub fn is_answered(&self) -> bool {
        self.answered.as_ref().is_some_and(|text| *text == self.text())
    }

    fn answer(&mut self, text: String, marker: Marker, items: Vec<Item>) {
        (self.answered, self.marker) = (Some(text), marker);
        self.progress = None;
        self.items = items;
        self.cursor = Cursor::default();
        self.cursor.set_count(self.items.len());
    }
}

/// The words of the query, and what they find.
fn find(engine: &Engine, index: &Index, text: &str) -> (Marker, Vec<Item>) {
    let query = Query {
        text: text.into(),
        limit: MOST_HITS,
        as_you_type: true,
        today: Some(engine.today()),
        ..Query::default()
    }
    .with_inline_filters();
    let (hits, names) =
        rayon::join(|| engine.search(index, query.clone()).unwrap_or_default(), || engine.names(index, query.clone()));
    // Letters that merely come in order are a weaker match than an entry with the word itself.
    let has_words =
        |name: &Name| query.text.to_lowercase().split_whitespace().all(|word| name.label.to_lowercase().contains(word));
    let on_top = names.iter().take(NAMES_ON_TOP).take_while(|name| has_words(name)).count();
    let mut items: Vec<Item> = names.into_iter().map(Item::Name).collect();
    items.splice(on_top..on_top, hits.into_iter().map(Item::Entry));
    (Marker::new(text), items)
}

impl App {
    pub fn open_palette(&mut self, text: &str) {
        let mut field = text_field(text);
        field.set_placeholder_text("A word, a fragment, a question or a file name");
        let palette = Palette {
            field,
            cursor: Cursor::default(),
            items: Vec::new(),
            answered: None,
            marker: Marker::default(),
            progress: None,
            preview: None,
        };
        self.overlay = Some(Overlay::Palette(Box::new(palette)));
        self.search_palette();
    }

    pub fn search_palette(&mut self) {
        let Some(Overlay::Palette(palette)) = &mut self.overlay else { return };
        let text = palette.text();
        if let Some(wanted) = text.strip_prefix('>').map(str::trim) {
            let matcher = SkimMatcherV2::default().ignore_case();
            let is_command = |binding: &&Binding| {
                !matches!(
                    binding.action,
                    Action::Go(_)
                        | Action::Scroll(_)
                        | Action::Left
                        | Action::Right
                        | Action::OtherPane
                        | Action::Open
                        | Action::Back
                )
            };
            let is_usable = |binding: &&Binding| {
                binding.views.is_empty() || binding.views.contains(&self.view) || binding.needs_no_selection()
            };
            let matched = self.keymap.all().iter().filter(is_command).filter(is_usable).filter_map(|binding| {
                let by_name = binding.name.starts_with(wanted).then_some((i64::MAX, Vec::new()));
                let by_help = matcher.fuzzy_indices(binding.help, wanted);
                let marks = by_help.as_ref().map(|(_, marks)| marks.clone()).unwrap_or_default();
                Some((by_name.or(by_help)?.0, Item::Command(binding.clone(), marks)))
            });
            let mut matched: Vec<(i64, Item)> = matched.collect();
            matched.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
            return palette.answer(
                text.clone(),
                Marker::default(),
                matched.into_iter().map(|(_, item)| item).collect(),
            );
        }
        let asked = text.clone();
        self.look_up(
            move |engine, index| find(engine, index, &asked),
            move |app, (marker, items)| match &mut app.overlay {
                Some(Overlay::Palette(palette)) if !palette.lists_commands() => palette.answer(text, marker, items),
                _ => {}
            },
        );
    }

    pub fn show_indexing(&mut self, bar: String) {
        if let Some(Overlay::Palette(palette)) = &mut self.overlay {
            palette.progress = Some(format!("indexing {bar}"));
        }
    }

    pub(super) fn palette_key(&mut self, mut palette: Box<Palette>, key: KeyEvent) {
        let mut is_changed = false;
        match (list_action(key), palette.items.get(palette.cursor.at)) {
            (Some(Action::Back), _) => return,
            (Some(Action::Open), Some(Item::Command(binding, _))) => {
                if let Some(view) = binding.views.first().filter(|_| !binding.views.contains(&self.view)) {
                    self.show(*view);
                }
                return self.update(binding.action);
            }
            (Some(Action::Open), Some(item)) => {
                if let Some(place) = item.place() {
                    self.go_to(place);
                }
                return;
            }
            (Some(Action::Go(motion)), _) => palette.cursor.go(motion),
            (Some(_), _) => {}
            (None, _) => is_changed = type_into(&mut palette.field, key),
        }
        self.overlay = Some(Overlay::Palette(palette));
        if is_changed {
            self.search_palette();
        }
    }

    pub(super) fn draw_palette(&mut self, palette: &mut Palette, frame: &mut Frame, area: Rect) {
        let [top, body] = Layout::vertical([Constraint::Length(3), Constraint::Fill(1)]).areas(area);
        let pane = Pane::new(if palette.lists_commands() { "Commands" } else { "Search" }, true)
            .note(palette.progress.clone().unwrap_or_default());
        let inside = pane.padded(frame, top);
        frame.render_widget(&palette.field, inside);
        if palette.items.is_empty() {
            let advice = if palette.answered.as_ref().is_none_or(|text| text.trim().is_empty()) {
                "Type to search every tier. Start with > for commands."
            } else {
                "Nothing matches. Try fewer or other words."
            };
            return Pane::new("Results", false).text(
                frame,
                body,
                &mut self.spots,
                &mut Scroll::default(),
                &[Line::styled(advice, theme::QUIET)],
            );
        }
        let place = palette.items.get(palette.cursor.at).and_then(Item::place).cloned();
        let [list, preview] = if place.is_some() { self.split_for_preview(body) } else { [body, Rect::default()] };
        let row = |at: usize| palette.items[at].row(&palette.marker, self.ink, list.width.into());
        Pane::new("Results", false).note(palette.items.len().to_string()).list(
            frame,
            list,
            &mut self.spots,
            &mut palette.cursor,
            palette.items.len(),
            row,
        );
        if let Some(place) = place {
            self.draw_preview(frame, preview, &place, Some(&palette.marker), &mut palette.preview);
        }
    }

    pub(super) fn split_for_preview(&self, area: Rect) -> [Rect; 2] {
        let halves = [Constraint::Fill(1); 2];
        if area.width >= 110 { Layout::horizontal(halves) } else { Layout::vertical(halves) }.areas(area)
    }
}
