//! A file, wrapped and highlighted, with an entry cursor and its unseen lines marked.

use std::sync::Arc;

use foldhash::HashMap;
use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::{Ink, Pane, Scroll, Spots, painted, wrap};
use crate::markdown::{Document, Form, plural, syntax};
use crate::search::Marker;
use crate::tui::action::Motion;
use crate::tui::app::Spot;
use crate::tui::highlight::Highlights;
use crate::tui::theme;
use crate::workspace::{EntryRef, File};

/// An entry longer than this is masked and coloured piece by piece.
const MOST_LINES_AT_ONCE: usize = 120;

pub struct Reader {
    pub file: Arc<File>,
    /// A conversation as people read it, with one item for each message.
    spoken: Option<Document>,
    pub cursor: usize,
    scroll: Scroll,
    follow: Follow,
    page: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Follow {
    No,
    Cursor,
    /// Put this line near the top.
    Line(usize),
}

/// What to show in the text besides itself.
pub struct Marks<'a> {
    pub ink: Ink,
    pub is_focused: bool,
    pub hidden: &'a [(usize, usize)],
    /// The lines that approved cards take or copy.
    pub approved: &'a [(usize, usize)],
    pub query: Option<&'a Marker>,
}

impl Reader {
    pub fn new(file: Arc<File>) -> Self {
        let as_item = |entry: EntryRef| {
            let (role, said) = entry.text().split_once(": ").unwrap_or(("", entry.text()));
            syntax::item("-", &format!("**{}:** {said}", role.replace('\n', " "))) + "\n\n"
        };
        let is_conversation = file.document.form == Form::Conversation && file.document.flaws.is_empty();
        let spoken = is_conversation.then(|| Document::parse(file.entries().map(as_item).collect(), Form::Markdown));
        Self { file, spoken, cursor: 0, scroll: Scroll::default(), follow: Follow::No, page: 10 }
    }

    fn document(&self) -> &Document {
        self.spoken.as_ref().unwrap_or(&self.file.document)
    }

    pub fn entry(&self) -> Option<EntryRef<'_>> {
        (self.cursor < self.file.document.entries.len()).then(|| self.file.entry(self.cursor))
    }

    pub fn go_to_line(&mut self, line: usize) {
        let entries = &self.file.document.entries;
        self.cursor = entries.partition_point(|entry| entry.end_line < line).min(entries.len().saturating_sub(1));
        let spoken_line =
            self.spoken.as_ref().and_then(|spoken| spoken.entries.get(self.cursor)).map(|entry| entry.line);
        self.follow = Follow::Line(spoken_line.unwrap_or(line));
    }

    pub fn go(&mut self, motion: Motion) {
        let cursor = motion.from(self.cursor, self.file.document.entries.len(), self.page);
        // At either end there may be more to see: headings, comments, or the rest of a long entry.
        if cursor == self.cursor {
            return self.scroll(motion);
        }
        self.cursor = cursor;
        self.follow = Follow::Cursor;
    }

    pub fn scroll(&mut self, motion: Motion) {
        self.scroll.go(motion);
        self.follow = Follow::No;
    }

    /// Takes a newer version of the file, and keeps the cursor on its entry and in its row.
    pub fn replace(&mut self, file: Arc<File>) {
        let anchor = self.entry().map(EntryRef::anchor);
        let old_line = self.cursor_line();
        let found = anchor.and_then(|anchor| file.document.resolve_entry(&anchor));
        let cursor = found.unwrap_or(self.cursor.min(file.document.entries.len().saturating_sub(1)));
        *self = Self { cursor, scroll: self.scroll, follow: self.follow, page: self.page, ..Self::new(file) };
        let new_line = self.cursor_line();
        if self.scroll.line > 0 {
            self.scroll.line = (self.scroll.line + new_line).saturating_sub(old_line);
        }
        if self.follow == Follow::No && new_line != old_line {
            self.follow = Follow::Cursor;
        }
    }

    fn cursor_line(&self) -> usize {
        self.document().entries.get(self.cursor).map_or(0, |entry| entry.line)
    }

    pub fn draw(
        &mut self,
        frame: &mut Frame,
        area: Rect,
        pane: &Pane,
        spots: &mut Spots,
        highlights: &mut Highlights,
        marks: &Marks,
    ) {
        let inside = pane.border(frame, area);
        spots.push((area, Spot::Detail));
        let width = inside.width.saturating_sub(2);
        let rows = self.rows_in_sight(width, inside.height.into(), highlights, marks);
        let has_more = rows.last().is_some_and(|(line, _)| line + 1 < self.document().line_count());
        Pane::draw_more(frame, area, self.scroll.line > 0, has_more);

        let mut in_sight = Vec::new();
        for ((line, row), place) in rows.into_iter().zip(inside.rows()) {
            let entry = self.draw_row(frame, place, line + 1, row, marks);
            spots.extend(entry.map(|entry| (place, Spot::Item(entry))));
            in_sight.extend(entry);
        }
        in_sight.dedup();
        self.page = in_sight.len().saturating_sub(1);
        // A key must never act on an entry that has been scrolled out of sight.
        let (Some(&first), Some(&last)) = (in_sight.first(), in_sight.last()) else { return };
        if !(first..=last).contains(&self.cursor) {
            self.cursor = self.cursor.clamp(first, last);
            self.draw(frame, area, pane, spots, highlights, marks);
        }
    }

    /// Scrolls to what is to be followed, and gives the rows that then show, each with its line's index.
    fn rows_in_sight(
        &mut self,
        width: u16,
        height: usize,
        highlights: &mut Highlights,
        marks: &Marks,
    ) -> Vec<(usize, Line<'static>)> {
        let document = self.spoken.as_ref().unwrap_or(&self.file.document);
        let mut page = Page { document, marks, highlights, width, lines: HashMap::default() };
        match (std::mem::replace(&mut self.follow, Follow::No), document.entries.get(self.cursor)) {
            (Follow::Line(line), _) => {
                self.scroll = Scroll::at(line.saturating_sub(1));
                for _ in 0..height / 3 {
                    self.scroll.go(Motion::Up);
                }
            }
            (Follow::Cursor, Some(entry)) => {
                // With its heading, if that is right above.
                let section = &document.sections[entry.section];
                let opens_section = section.entries.start == self.cursor;
                let first = if opens_section { section.line.max(entry.line.saturating_sub(3)) } else { entry.line };
                let last = entry.end_line.min(entry.line + height);
                self.scroll.reveal(first.max(1) - 1..=last - 1, height, |line| page.rows(line + 1).len());
            }
            _ => {}
        }
        self.scroll.rows(document.line_count(), height, |line| page.rows(line + 1))
    }

    /// Draws one row of `line` with its gutter, and gives the entry that it is a part of.
    fn draw_row(&self, frame: &mut Frame, place: Rect, line: usize, row: Line, marks: &Marks) -> Option<usize> {
        // Only the rule above unseen lines is centred.
        let is_rule = row.alignment.is_some();
        let entry = self.document().entry_at_line(line).filter(|_| !is_rule);
        let is_current = entry == Some(self.cursor);
        let gutter = if is_current {
            Span::styled("▌", theme::of_focus(marks.is_focused))
        } else if self.spoken.is_none() && covers(marks.approved, line) {
            Span::styled("✓", theme::GOOD)
        } else if covers(marks.hidden, line) && !is_rule {
            Span::styled("┊", theme::BAD)
        } else {
            " ".into()
        };
        frame.render_widget(gutter, place);
        let row = if is_current && marks.is_focused { row.patch_style(theme::STRONG) } else { row };
        frame.render_widget(row, Rect { x: place.x + 1, width: place.width.saturating_sub(2), ..place });
        entry
    }
}

fn covers(ranges: &[(usize, usize)], line: usize) -> bool {
    ranges.iter().any(|&(first, last)| (first..=last).contains(&line))
}

/// The lines of one frame, each styled once.
struct Page<'a> {
    document: &'a Document,
    marks: &'a Marks<'a>,
    highlights: &'a mut Highlights,
    width: u16,
    lines: HashMap<usize, Line<'static>>,
}

impl Page<'_> {
    fn rows(&mut self, line: usize) -> Vec<Line<'static>> {
        if !self.lines.contains_key(&line) {
            self.style_around(line);
        }
        let rule = self.marks.hidden.iter().find(|(first, _)| *first == line).map(|(first, last)| {
            let text = format!(
                " the agent never sees the next {} ",
                plural(last + 1 - first, "line").trim_start_matches("1 ")
            );
            Line::styled(format!("{text:┄^width$}", width = self.width.into()), theme::BAD.patch(theme::STRONG))
                .centered()
        });
        rule.into_iter()
            .chain(self.lines.get(&line).map_or_else(|| vec![Line::default()], |text| wrap(text, self.width)))
            .collect()
    }

    /// Styles a whole entry at once, since a secret or a code block can span its lines.
    fn style_around(&mut self, line: usize) {
        let (document, marks) = (self.document, self.marks);
        let entry = document.entry_at_line(line).map(|entry| &document.entries[entry]);
        let (first, last) = entry.map_or((line, line), |entry| {
            let first = line - (line - entry.line) % MOST_LINES_AT_ONCE;
            (first, entry.end_line.min(first + MOST_LINES_AT_ONCE - 1))
        });
        let text = marks.ink.text(&document.text[document.span_of_lines(first, last)]);
        let colours = entry.filter(|_| marks.query.is_none()).and_then(|_| self.highlights.of(&text));
        let is_heading = document.sections[document.section_at_line(line)]
            .heading
            .contains(&document.span_of_lines(line, line).start);
        let base = if is_heading {
            theme::HEADING
        } else if entry.is_none() {
            theme::QUIET
        } else {
            theme::PLAIN
        };
        for (offset, text) in text.lines().enumerate() {
            let spans = match (marks.query, colours.and_then(|colours| colours.get(offset))) {
                (Some(query), _) => painted(text, base, query.marks(text).into_iter().map(|span| (span, theme::MATCH))),
                _ if covers(marks.hidden, first + offset) => painted(text, base.patch(theme::BAD), []),
                (None, colours) => painted(text, base, colours.cloned().unwrap_or_default()),
            };
            self.lines.insert(first + offset, spans.into());
        }
    }
}
