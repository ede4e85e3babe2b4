//! A bordered pane that holds a list or a text.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};
use ratatui::widgets::{Block, BorderType, Clear, Padding};

use super::{Cursor, Scroll, spread, wrap};
use crate::tui::app::Spot;
use crate::tui::theme;

pub type Spots = Vec<(Rect, Spot)>;

pub struct Row {
    left: Vec<Span<'static>>,
    right: Vec<Span<'static>>,
}

impl Row {
    pub fn new(left: Vec<Span<'static>>, right: Vec<Span<'static>>) -> Self {
        Self { left, right }
    }

    /// `cursor` is whether it is the selected row, and if so, whether its pane has the focus.
    pub fn draw(self, frame: &mut Frame, area: Rect, cursor: Option<bool>) {
        let mark = cursor.map_or(" ".into(), |is_focused| Span::styled("▌", theme::of_focus(is_focused)));
        let line = spread([mark].into_iter().chain(self.left).collect(), self.right, area.width.saturating_sub(1));
        frame.render_widget(if cursor.is_some() { line.patch_style(theme::STRONG) } else { line }, area);
    }
}

pub struct Pane {
    title: String,
    corner: Vec<Span<'static>>,
    is_focused: bool,
}

impl Pane {
    pub fn new(title: impl Into<String>, is_focused: bool) -> Self {
        Self { title: title.into(), corner: Vec::new(), is_focused }
    }

    /// Text at the right end of the top border.
    pub fn corner(self, corner: Vec<Span<'static>>) -> Self {
        Self { corner, ..self }
    }

    pub fn note(self, note: impl Into<String>) -> Self {
        self.corner(vec![Span::styled(note.into(), theme::PLAIN)])
    }

    /// A note that is less important.
    pub fn aside(self, aside: String) -> Self {
        self.corner(vec![Span::styled(aside, theme::QUIET)])
    }

    /// A top border between the two `ends`.
    pub fn draw_top(&self, frame: &mut Frame, area: Rect, ends: [&'static str; 2]) {
        let border = theme::of_focus(self.is_focused);
        let title = Span::styled(format!(" {} ", self.title), if self.is_focused { theme::KEY } else { theme::STRONG });
        let padded = [" ".into()].into_iter().chain(self.corner.clone()).chain([" ".into()]);
        let corner = if self.corner.iter().all(|span| span.content.is_empty()) { Vec::new() } else { padded.collect() };
        let gap_at = 1;
        let mut line = spread(vec![title], corner, area.width.saturating_sub(2));
        if let Some(gap) = line.spans.get_mut(gap_at) {
            *gap = Span::styled("─".repeat(gap.width()), border);
        }
        let spans =
            [Span::styled(ends[0], border)].into_iter().chain(line.spans).chain([Span::styled(ends[1], border)]);
        let place = Rect { height: 1.min(area.height), ..area };
        frame.render_widget(Clear, place);
        frame.render_widget(Line::from_iter(spans), place);
    }

    /// Draws the border, and gives the area inside it.
    pub fn border(&self, frame: &mut Frame, area: Rect) -> Rect {
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(theme::of_focus(self.is_focused));
        let inside = block.inner(area);
        frame.render_widget(block, area);
        self.draw_top(frame, area, ["╭", "╮"]);
        inside
    }

    /// The same with a margin on each side.
    pub fn padded(&self, frame: &mut Frame, area: Rect) -> Rect {
        Block::new().padding(Padding::horizontal(1)).inner(self.border(frame, area))
    }

    pub fn list(
        &self,
        frame: &mut Frame,
        area: Rect,
        spots: &mut Spots,
        cursor: &mut Cursor,
        count: usize,
        mut row: impl FnMut(usize) -> Row,
    ) {
        let inside = self.border(frame, area);
        spots.push((area, Spot::List));
        let window = cursor.window(count, inside.height.into());
        Self::draw_more(frame, area, window.start > 0, window.end < count);
        for (at, place) in window.zip(inside.rows()) {
            row(at).draw(frame, place, (at == cursor.at).then_some(self.is_focused));
            spots.push((place, Spot::Row(at)));
        }
    }

    pub fn text(&self, frame: &mut Frame, area: Rect, spots: &mut Spots, scroll: &mut Scroll, lines: &[Line<'static>]) {
        let inside = self.padded(frame, area);
        spots.push((area, Spot::Detail));
        let rows = scroll.rows(lines.len(), inside.height.into(), |line| wrap(&lines[line], inside.width));
        Self::draw_more(frame, area, scroll.line > 0, rows.last().is_some_and(|(line, _)| line + 1 < lines.len()));
        for ((_, row), place) in rows.into_iter().zip(inside.rows()) {
            frame.render_widget(row, place);
        }
    }

    /// Arrows on the right border, where there is more above or below.
    pub fn draw_more(frame: &mut Frame, area: Rect, above: bool, below: bool) {
        let ends = [(above, "▲", area.y + 1), (below, "▼", area.bottom().saturating_sub(2))];
        for (_, arrow, y) in ends.into_iter().filter(|(is_shown, ..)| *is_shown && area.height > 2) {
            if let Some(cell) = frame.buffer_mut().cell_mut((area.right().saturating_sub(1), y)) {
                cell.set_symbol(arrow);
            }
        }
    }
}
