//! Text on its way to the screen: masked, printable, and cut or wrapped to a width.

use std::ops::Range;

use ratatui::style::Style;
use ratatui::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::budget::{Level, Meter};
use crate::engine::FileDiff;
use crate::markdown::diff::Mark;
use crate::markdown::{lines, printable, shown, syntax};
use crate::tui::theme;

/// A line is cut here. Nobody reads further on a screen, and a frame mustn't cost more than this does.
const LONGEST_LINE: usize = 20_000;
const MOST_DIFF_LINES: usize = 20_000;

/// All text from a file passes through one of these.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ink {
    pub reveals: bool,
}

impl Ink {
    pub fn text(self, text: &str) -> String {
        let cut = |line: &str| match line
            .get(..line.floor_char_boundary(LONGEST_LINE))
            .filter(|start| start.len() < line.len())
        {
            // Cut at a space, so that no part of a secret is left unrecognisable.
            Some(start) => format!("{} …\n", start.trim_end_matches(|c: char| c.is_ascii_graphic())),
            None => line.to_owned(),
        };
        let text: String = lines::split(text).map(cut).collect();
        if self.reveals { printable(&text).into_owned() } else { shown(&text) }.replace('\t', "    ")
    }

    /// The start of `text`, on one line and without emphasis marks.
    pub fn line(self, text: &str) -> String {
        let start = &text[..text.floor_char_boundary(2000)];
        self.text(start).replace("**", "").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn lines(self, text: &str, style: Style) -> Vec<Line<'static>> {
        self.text(text).lines().map(|line| Line::styled(line.to_owned(), style)).collect()
    }
}

/// `text` in `base`, with other styles on some of its byte ranges, which are in order.
pub fn painted(text: &str, base: Style, ranges: impl IntoIterator<Item = (Range<usize>, Style)>) -> Vec<Span<'static>> {
    let (mut spans, mut done) = (Vec::new(), 0);
    for (range, style) in ranges {
        let end = range.end.min(text.len());
        if let Some((before, inside)) = text.get(done..range.start).zip(text.get(range.start..end)) {
            spans.extend([Span::styled(before.to_owned(), base), Span::styled(inside.to_owned(), base.patch(style))]);
            done = end;
        }
    }
    spans.push(Span::styled(text[done..].to_owned(), base));
    spans
}

/// One line as rows of at most `width` cells. Later rows hang under the text of a bullet.
pub fn wrap(line: &Line<'static>, width: u16) -> Vec<Line<'static>> {
    let width = usize::from(width.max(4));
    if line.width() <= width {
        return vec![line.clone()];
    }
    let plain: String = line.spans.iter().map(|span| span.content.as_ref()).collect();
    let text = syntax::without_checkbox(syntax::without_bullet(syntax::without_bullet(plain.trim_start())));
    let hang = plain[..plain.len() - text.len()].width().min(width / 3);
    let styled = line
        .spans
        .iter()
        .flat_map(|span| span.content.graphemes(true).map(|grapheme| (grapheme, line.style.patch(span.style))));
    let graphemes: Vec<(&str, Style)> = styled.collect();
    let (mut rows, mut start) = (Vec::new(), 0);
    while start < graphemes.len() {
        let indent = if rows.is_empty() { 0 } else { hang };
        let mut used = indent;
        let fitting = graphemes[start..].iter().take_while(|(grapheme, _)| {
            used += grapheme.width();
            used <= width
        });
        let limit = start + fitting.count().max(1);
        let may_break = |at: &usize| {
            graphemes.get(*at).is_none_or(|(next, _)| {
                *next == " " || (next.width() > 1 && !"，。、；：！？）」".contains(next)) || graphemes[at - 1].0 == " "
            })
        };
        let end = (start + hang + 1..=limit).rfind(may_break).unwrap_or(limit);
        let runs = graphemes[start..end]
            .chunk_by(|a, b| a.1 == b.1)
            .map(|run| Span::styled(run.iter().map(|(grapheme, _)| *grapheme).collect::<String>(), run[0].1));
        rows.push(Line::from_iter([Span::raw(" ".repeat(indent))].into_iter().chain(runs)));
        start = end + graphemes[end..].iter().take_while(|(grapheme, _)| *grapheme == " ").count();
    }
    rows
}

/// `left` and `right` at the two ends of a row. `left` gives way.
pub fn spread(left: Vec<Span<'static>>, right: Vec<Span<'static>>, width: u16) -> Line<'static> {
    let taken: usize = right.iter().map(Span::width).sum();
    let mut room = usize::from(width).saturating_sub(taken + usize::from(taken > 0));
    let is_cut = left.iter().map(Span::width).sum::<usize>() > room;
    room -= usize::from(is_cut && room > 0);
    let mut spans = Vec::new();
    for span in left {
        let fits = |grapheme: &&str| room.checked_sub(grapheme.width()).map(|left| room = left).is_some();
        let kept: String = span.content.graphemes(true).take_while(fits).collect();
        let is_whole = kept.len() == span.content.len();
        spans.push(Span::styled(if is_whole { kept } else { kept + "…" }, span.style));
        if !is_whole {
            break;
        }
    }
    let gap = usize::from(width).saturating_sub(taken + spans.iter().map(Span::width).sum::<usize>());
    Line::from_iter(spans.into_iter().chain([Span::raw(" ".repeat(gap))]).chain(right))
}

/// The end of a path, in at most `width` cells.
pub fn fit_start(text: &str, width: usize) -> String {
    let mut tails = text.char_indices().map(|(at, _)| &text[at..]);
    if text.width() <= width {
        text.into()
    } else {
        format!("…{}", tails.find(|tail| tail.width() < width).unwrap_or_default())
    }
}

pub fn bar(meter: Meter, level: Level, width: usize) -> Vec<Span<'static>> {
    let (filled, rest) = meter.bar(width);
    vec![Span::styled(filled, theme::of_level(level)), Span::styled(rest, theme::QUIET)]
}

pub fn diff_lines(diff: &FileDiff, ink: Ink) -> Vec<Line<'static>> {
    let lines = if ink.reveals { diff.lines.clone() } else { diff.masked_lines() };
    let has_changes = lines.iter().any(|line| line.mark != Mark::Same);
    let more = lines.len().saturating_sub(MOST_DIFF_LINES);
    let styled = lines.into_iter().take(MOST_DIFF_LINES).map(|line| {
        let style = match line.mark {
            Mark::Added => theme::GOOD,
            Mark::Removed => theme::BAD,
            Mark::Same if !has_changes => theme::PLAIN,
            Mark::Same | Mark::Gap => theme::QUIET,
        };
        Line::styled(format!("{} {}", line.mark.sign(), Ink { reveals: true }.text(&line.text).trim_end()), style)
    });
    styled.chain((more > 0).then(|| Line::styled(format!("… and {more} more lines"), theme::QUIET))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_wrap_at_words_and_between_wide_characters() {
        let rows = |text: &str| {
            wrap(&Line::raw(text.to_owned()), 12)
                .iter()
                .map(|row| row.to_string().trim_end().to_owned())
                .collect::<Vec<_>>()
        };
        assert_eq!(rows("- backups run at four"), ["- backups", "  run at", "  four"]);
        assert_eq!(rows("- 备份改在下午四点运行"), ["- 备份改在下", "  午四点运行"]);
        assert_eq!(rows("备份改在下午，四点"), ["备份改在下", "午，四点"]);
        assert_eq!(rows("abcdefghijklmnop"), ["abcdefghijkl", "mnop"]);
    }

    #[test]
    fn a_row_keeps_its_right_end() {
        assert_eq!(spread(vec!["日本語のとても長い名前".into()], vec!["12".into()], 12).to_string(), "日本語の… 12");
    }
}
