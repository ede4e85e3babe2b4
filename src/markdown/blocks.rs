//! Markdown blocks to sections and entries.

use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

use super::document::{Document, EntryKind, Flaw, FlawKind, Origin, Section};
use super::normalize::normalize;
use super::{lines, secrets, syntax};

#[derive(Clone, Copy, PartialEq)]
enum Block {
    Heading(usize),
    Html,
    Rule,
    /// Prose or an indented block, in which people also start lists that CommonMark doesn't see.
    Text,
    Entry(EntryKind),
}

const PROMOTED_TITLES: [&str; 2] = ["Promoted From Short-Term Memory", "Consolidated Memory ("];

pub fn parse(document: &mut Document) {
    let start = front_matter_end(&document.text);
    document.content_start = start;
    let normalized = normalize(&document.text[start..]);
    let mut starts: Vec<(Block, usize)> = top_blocks(&normalized.text)
        .map(|(block, span)| (block, document.line_at(start + first_visible(&normalized.text, span))))
        .collect();
    starts.dedup_by_key(|(_, line)| *line);
    // A private key can hold blank lines, and no part of it would be recognised in an entry of its own.
    let keys = secrets::private_keys(&document.text).into_iter().map(|key| document.lines_of(&key));
    let keys: Vec<_> = keys.filter(|&(first, _)| syntax::heading(document.line(first)).is_none()).collect();
    starts.retain(|&(_, line)| {
        let begun = keys.partition_point(|&(first, _)| first < line);
        keys[..begun].last().is_none_or(|&(_, last)| last < line)
    });

    let past_end = document.line_count() + 1;
    let mut builder = Builder { document, markers_from: None, lead_in: None, generated: false };
    for (index, &(block, first)) in starts.iter().enumerate() {
        // A block runs up to the next one, so no line can fall between two of them.
        let next = starts.get(index + 1).map_or(past_end, |&(_, line)| line);
        builder.add(block, first, next.saturating_sub(1));
    }

    let mut flaws: Vec<Flaw> = (normalized.unclosed_fences.into_iter())
        .map(|(offset, mark)| Flaw { line: document.line_at(start + offset), kind: FlawKind::UnclosedFence { mark } })
        .collect();
    // Closing the first fence of an entry at its end takes in the others.
    flaws.dedup_by_key(|flaw| document.entry_at_line(flaw.line).ok_or(flaw.line));
    document.flaws = flaws;
}

fn first_visible(text: &str, span: Range<usize>) -> usize {
    let bytes = &text.as_bytes()[span.clone()];
    span.start + bytes.iter().position(|byte| !byte.is_ascii_whitespace()).unwrap_or(0)
}

/// A title is read again for each entry below it, so one that runs on for pages is cut.
fn shortened(title: &str) -> &str {
    const LONGEST: usize = 512;
    let start = &title[..title.floor_char_boundary(LONGEST)];
    // A secret that is cut in half could no longer be recognised.
    if start.len() < title.len() { start.trim_end_matches(|c: char| c.is_ascii_graphic()).trim_end() } else { title }
}

/// What is inside the comments that `text` is made of, unless anything else is on their lines.
fn inside_comments(text: &str) -> Option<&str> {
    let inside = text.trim().strip_prefix("<!--")?.strip_suffix("-->")?;
    inside.split("-->").skip(1).all(|between| between.trim_start().starts_with("<!--")).then(|| inside.trim())
}

fn front_matter_end(text: &str) -> usize {
    let mut lines = lines::with_offsets(text);
    let opens = lines.next().is_some_and(|(_, line)| line.trim_end() == "---")
        && lines.next().is_some_and(|(_, line)| line.starts_with(char::is_alphabetic) && line.contains(':'));
    let close = lines.take(if opens { 200 } else { 0 }).find(|(_, line)| line.trim_end() == "---");
    close.map_or(0, |(start, line)| start + line.len())
}

/// The blocks at the top level, where each item of a list counts as one.
fn top_blocks(text: &str) -> impl Iterator<Item = (Block, Range<usize>)> {
    let (mut depth, mut in_list) = (0, false);
    Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter().filter_map(move |(event, span)| {
        let block = match event {
            Event::Start(tag) => {
                depth += 1;
                if depth == 1 {
                    in_list = matches!(tag, Tag::List(_));
                }
                match (depth, tag) {
                    (2, Tag::Item) if in_list => Block::Entry(EntryKind::Item),
                    (2.., _) | (_, Tag::List(_)) => return None,
                    (_, Tag::Heading { level, .. }) => Block::Heading(level as usize),
                    (_, Tag::HtmlBlock) => Block::Html,
                    (_, Tag::Table(_)) => Block::Entry(EntryKind::Table),
                    (_, Tag::CodeBlock(CodeBlockKind::Fenced(_))) => Block::Entry(EntryKind::Code),
                    (_, Tag::BlockQuote(_)) => Block::Entry(EntryKind::Paragraph),
                    _ => Block::Text,
                }
            }
            Event::End(_) => {
                depth -= 1;
                return None;
            }
            Event::Rule if depth == 0 => Block::Rule,
            _ => return None,
        };
        Some((block, span))
    })
}

struct Builder<'a> {
    document: &'a mut Document,
    /// The first and last line of the marker comments that wait for their entry.
    markers_from: Option<(usize, usize)>,
    lead_in: Option<usize>,
    generated: bool,
}

impl Builder<'_> {
    fn add(&mut self, block: Block, first: usize, last: usize) {
        let Some(last) = (first..=last).rfind(|&line| !lines::is_blank(self.document.line(line))) else { return };
        match block {
            Block::Heading(level) => self.heading(level, first, last),
            Block::Html => self.comment(first, last),
            Block::Rule => self.lead_in = None,
            Block::Text => self.text(first, last),
            Block::Entry(EntryKind::Item) => self.item(first, last),
            Block::Entry(kind) => self.entry(kind, first, last),
        }
    }

    fn heading(&mut self, level: usize, first: usize, last: usize) {
        let line = self.document.line(first);
        let title = match syntax::heading(line) {
            Some((_, title)) => title,
            // Prose with `---` right below it is prose and a rule.
            None if last > first + 1 || line.trim_end().ends_with(['.', '。']) => {
                return self.text(first, last.saturating_sub(1).max(first));
            }
            None => line.trim(),
        };
        let title = shortened(title).to_owned();
        let heading = self.document.span_of_lines(first, last);
        let (end, entries) = (self.document.text.len(), self.document.entries.len());
        let sections = &mut self.document.sections;
        let previous = sections.len() - 1;
        sections[previous].end = heading.start;
        let parent = std::iter::successors(Some(previous), |&at| sections[at].parent)
            .find(|&at| at > 0 && sections[at].level < level);
        sections.push(Section { title, level, heading, line: first, end, parent, entries: entries..entries });
        self.lead_in = None;
    }

    fn comment(&mut self, first: usize, last: usize) {
        let Some(inside) = inside_comments(&self.document.text[self.document.span_of_lines(first, last)]) else {
            return self.entry(EntryKind::Paragraph, first, last);
        };
        let key = inside.split_once(':').map_or(" ", |(key, _)| key);
        if inside.ends_with(":start") || inside.ends_with(":end") {
            self.generated = inside.contains(":dreaming:") && inside.ends_with(":start");
        } else if !key.contains(char::is_whitespace) {
            let adjoining = self.markers_from.filter(|&(_, end)| end + 1 == first);
            self.markers_from = Some((adjoining.map_or(first, |(start, _)| start), last));
        }
    }

    fn text(&mut self, first: usize, last: usize) {
        let mut start = first;
        while start <= last {
            let opening = self.document.line(start);
            let item_indent = syntax::bullet(opening).map(|_| syntax::indent_width(opening));
            let starts_entry = |&number: &usize| {
                let line = self.document.line(number);
                let is_child = item_indent.is_some_and(|indent| syntax::indent_width(line) > indent);
                !is_child && (syntax::bullet(line).is_some() || (number == last && syntax::is_lead_in(line)))
            };
            let next = (start + 1..=last).find(starts_entry).unwrap_or(last + 1);
            let kind = match item_indent {
                Some(_) => EntryKind::Item,
                None if next == start + 1 && syntax::is_lead_in(opening) => EntryKind::LeadIn,
                None => EntryKind::Paragraph,
            };
            self.add_trimmed(kind, start, next - 1);
            start = next;
        }
    }

    fn add_trimmed(&mut self, kind: EntryKind, first: usize, last: usize) {
        if let Some(last) = (first..=last).rfind(|&line| !lines::is_blank(self.document.line(line))) {
            self.entry(kind, first, last);
        }
    }

    /// CommonMark reads a lead-in right below an item as more of that item.
    fn item(&mut self, first: usize, last: usize) {
        let final_line = self.document.line(last);
        if last > first && syntax::indent_width(final_line) == 0 && syntax::is_lead_in(final_line) {
            self.add_trimmed(EntryKind::Item, first, last - 1);
            self.entry(EntryKind::LeadIn, last, last);
        } else {
            self.entry(EntryKind::Item, first, last);
        }
    }

    fn entry(&mut self, kind: EntryKind, first: usize, last: usize) {
        let document = &mut *self.document;
        let markers = self.markers_from.take().filter(|&(_, end)| end + 1 == first);
        let span = document.span_of_lines(markers.map_or(first, |(start, _)| start), last);
        let mut body = document.trimmed(document.span_of_lines(first, last));
        if kind == EntryKind::Item {
            body.start = body.end - syntax::without_bullet(&document.text[body.clone()]).len();
        }
        if body.is_empty() {
            return;
        }
        let title = document.sections.last().map_or("", |section| &section.title);
        let (above, text) = (&document.text[span.start..body.start], &document.text[body.clone()]);
        let promoted = above.contains("-memory-promotion:")
            || (text.contains("[score=") && text.contains("source="))
            || PROMOTED_TITLES.iter().any(|known| title.starts_with(known));
        let origin = if self.generated {
            Origin::Generated
        } else if promoted {
            Origin::Promoted
        } else {
            Origin::Written
        };

        let index = document.entries.len();
        let right_below_lead_in = self.lead_in.is_some_and(|lead_in| lead_in + 1 == index);
        if kind == EntryKind::LeadIn || (kind == EntryKind::Paragraph && !right_below_lead_in) {
            self.lead_in = None;
        }
        document.push_entry(kind, span, body);
        document.entries[index].lead_in = self.lead_in;
        document.entries[index].origin = origin;
        if kind == EntryKind::LeadIn {
            self.lead_in = Some(index);
        }
    }
}
