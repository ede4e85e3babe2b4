//! A parsed file. Sections and entries are ranges of its text, so parsing loses nothing.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use super::anchor::{EntriesByText, RepeatsByHeading};
use super::cues::fold;
use super::{blocks, conversation, lines, syntax};

/// Joins the titles in the name of a subsection.
pub(super) const BELOW: &str = " › ";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Markdown,
    /// Entries joined by `\n§\n`.
    Records,
    /// A JSON conversation, in which each message is an entry.
    Conversation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    Item,
    Paragraph,
    /// A line such as `**Fix:**` that heads the entries below it.
    LeadIn,
    Table,
    Code,
    Record,
    Message,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Written,
    /// Copied here by a runtime's automatic promotion.
    Promoted,
    /// Inside a block that a runtime generates.
    Generated,
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: EntryKind,
    /// Whole lines, with children and marker comments. A message spans its JSON object.
    pub span: Range<usize>,
    /// The text without its bullet and the marker comments above it.
    pub body: Range<usize>,
    pub line: usize,
    pub end_line: usize,
    pub section: usize,
    pub lead_in: Option<usize>,
    pub origin: Origin,
}

/// A heading and the text up to the next one. Section 0 has no heading: it is the text before the first.
#[derive(Clone, Debug, Default)]
pub struct Section {
    pub title: String,
    pub level: usize,
    pub heading: Range<usize>,
    pub line: usize,
    pub end: usize,
    pub parent: Option<usize>,
    pub entries: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub line: usize,
    pub kind: FlawKind,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FlawKind {
    UnclosedFence { mark: String },
    BrokenJson { cause: String },
}

#[derive(Debug, Default)]
pub struct Document {
    pub text: String,
    pub form: Form,
    pub sections: Vec<Section>,
    pub entries: Vec<Entry>,
    pub flaws: Vec<Flaw>,
    /// The front matter ends here.
    pub content_start: usize,
    /// A conversation's entries as `role: content`, free of JSON escapes.
    pub(super) messages: Vec<String>,
    pub(super) line_starts: Vec<usize>,
    pub(super) by_text: OnceLock<EntriesByText>,
    pub(super) repeats: OnceLock<RepeatsByHeading>,
}

impl Document {
    pub fn parse(text: String, form: Form) -> Self {
        let line_starts = lines::with_offsets(&text).map(|(start, _)| start).collect();
        let preamble = Section { line: 1, end: text.len(), ..Section::default() };
        let mut document = Self { text, form, line_starts, sections: vec![preamble], ..Self::default() };
        match form {
            Form::Markdown => blocks::parse(&mut document),
            Form::Records => document.parse_records(),
            Form::Conversation => conversation::parse(&mut document),
        }
        document
    }

    fn parse_records(&mut self) {
        let delimiters = lines::with_offsets(&self.text).filter(|(_, line)| line.trim() == "§");
        let mut ends: Vec<_> = delimiters.map(|(start, line)| start..start + line.len()).collect();
        ends.push(self.text.len()..self.text.len());
        let mut start = 0;
        for end in ends {
            let body = self.trimmed(start..end.start);
            if !body.is_empty() {
                self.push_entry(EntryKind::Record, self.whole_lines(body.clone()), body);
            }
            start = end.end;
        }
    }

    pub(super) fn push_entry(&mut self, kind: EntryKind, span: Range<usize>, body: Range<usize>) {
        let section = self.sections.len() - 1;
        let (line, end_line) = self.lines_of(&span);
        self.entries.push(Entry { kind, span, body, line, end_line, section, lead_in: None, origin: Origin::Written });
        self.sections[section].entries.end = self.entries.len();
    }

    /// What the entry says: no bullet, no marker comments.
    pub fn body(&self, entry: usize) -> &str {
        self.messages.get(entry).map_or_else(|| &self.text[self.entries[entry].body.clone()], String::as_str)
    }

    /// The entry as it stands in the file, with LF line ends and none at the end.
    pub fn block(&self, entry: usize) -> Cow<'_, str> {
        self.block_at(self.entries[entry].span.clone())
    }

    pub fn block_at(&self, span: Range<usize>) -> Cow<'_, str> {
        lines::to_lf(self.text[span].trim_end())
    }

    pub fn line_count(&self) -> usize {
        self.line_starts.len()
    }

    /// The line, counted from 1, that holds this byte.
    pub fn line_at(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset).max(1)
    }

    pub fn lines_of(&self, span: &Range<usize>) -> (usize, usize) {
        (self.line_at(span.start), self.line_at(span.end.saturating_sub(1).max(span.start)))
    }

    /// The bytes of lines `first..=last`, with their line ends.
    pub fn span_of_lines(&self, first: usize, last: usize) -> Range<usize> {
        let start_of = |index: usize| self.line_starts.get(index).copied().unwrap_or(self.text.len());
        start_of(first.saturating_sub(1))..start_of(last)
    }

    pub fn line(&self, number: usize) -> &str {
        lines::content(&self.text[self.span_of_lines(number, number)])
    }

    pub(super) fn whole_lines(&self, span: Range<usize>) -> Range<usize> {
        let (first, last) = self.lines_of(&span);
        self.span_of_lines(first, last)
    }

    pub(super) fn trimmed(&self, span: Range<usize>) -> Range<usize> {
        let text = self.text[span.clone()].trim_start();
        let start = span.end - text.len();
        start..start + text.trim_end().len()
    }

    pub fn entry_at_line(&self, line: usize) -> Option<usize> {
        let index = self.entries.partition_point(|entry| entry.end_line < line);
        self.entries.get(index).filter(|entry| entry.line <= line).map(|_| index)
    }

    pub fn section_at_line(&self, line: usize) -> usize {
        self.sections.partition_point(|section| section.line <= line).saturating_sub(1)
    }

    /// The section and its subsections.
    pub fn family(&self, section: usize) -> Range<usize> {
        let level = self.sections[section].level;
        let below = self.sections[section + 1..].iter().take_while(|later| section > 0 && later.level > level);
        section..section + 1 + below.count()
    }

    pub fn family_entries(&self, section: usize) -> Range<usize> {
        self.sections[section].entries.start..self.sections[self.family(section).end - 1].entries.end
    }

    /// The lines of a section and its subsections, without the blank ones at the end.
    pub fn family_span(&self, section: usize) -> Range<usize> {
        let span = self.sections[section].heading.start..self.sections[self.family(section).end - 1].end;
        span.start..self.whole_lines(self.trimmed(span.clone())).end.clamp(span.start, span.end)
    }

    /// The sections that a reader would call the file's parts: the top ones, or those under its one title.
    /// Section 0 is always among them.
    pub fn main_sections(&self) -> Vec<usize> {
        let under =
            |parent: Option<usize>| (1..self.sections.len()).filter(move |&at| self.sections[at].parent == parent);
        let top: Vec<usize> = under(None).collect();
        let parts = match top[..] {
            [title] if under(Some(title)).next().is_some() => under(Some(title)).collect(),
            _ => top,
        };
        [0].into_iter().chain(parts).collect()
    }

    /// The titles above a section, its own first.
    pub fn titles(&self, section: usize) -> impl Iterator<Item = &str> {
        std::iter::successors(Some(section), |&index| self.sections[index].parent)
            .map(|index| self.sections[index].title.as_str())
            .filter(|title| !title.is_empty())
    }

    /// What leads [`Document::section_titled`] to a section: its title, after its parent's if another has the same.
    pub fn section_name(&self, section: usize) -> String {
        let title = &self.sections[section].title;
        let is_shared = || self.sections.iter().filter(|other| other.title == *title).nth(1).is_some();
        match self.outer_titles(section) {
            outer if !outer.is_empty() && is_shared() => format!("{outer}{BELOW}{title}"),
            _ => title.clone(),
        }
    }

    /// The titles above a section's own, outermost first, without the title of the whole file.
    pub(super) fn outer_titles(&self, section: usize) -> String {
        let above = std::iter::successors(self.sections[section].parent, |&at| self.sections[at].parent);
        let is_file_title = |at: usize| at == 1 && self.sections[at].level == 1;
        let mut titles: Vec<&str> =
            above.filter(|&at| !is_file_title(at)).map(|at| &*self.sections[at].title).collect();
        titles.reverse();
        titles.join(BELOW)
    }

    pub fn section_titled(&self, title: &str) -> Option<usize> {
        let wanted = syntax::heading(title).map_or(title, |(_, title)| title).trim();
        let find =
            |matches: &dyn Fn(&str) -> bool| (1..self.sections.len()).find(|&at| matches(&self.sections[at].title));
        let folded = fold(wanted);
        let by_path = || {
            let (outer, own) = title.rsplit_once(BELOW)?;
            (1..self.sections.len()).find(|&at| self.sections[at].title == own && self.outer_titles(at) == outer)
        };
        // A bare title means a main section before a subsection, which has a longer name.
        let main =
            (1..self.sections.len()).find(|&at| self.sections[at].title == title && self.outer_titles(at).is_empty());
        main.or_else(|| find(&|own| own == title))
            .or_else(by_path)
            .or_else(|| find(&|own| own == wanted))
            .or_else(|| find(&|own| fold(own) == folded))
    }

    /// The bullet that this file's lists use.
    pub fn bullet_marker(&self) -> &str {
        let items = self.entries.iter().filter(|entry| entry.kind == EntryKind::Item);
        let mut markers = items.filter_map(|entry| syntax::bullet(&self.text[entry.span.clone()]));
        markers.find(|(marker, _)| !marker.ends_with(['.', ')'])).map_or("-", |(marker, _)| marker)
    }

    /// The value of a front matter key, at any depth, with the indented lines that continue it.
    pub fn front_matter(&self, key: &str) -> Option<Cow<'_, str>> {
        let text = &self.text[..self.content_start];
        let mut lines = lines::with_offsets(text);
        let (start, line, value) =
            lines.find_map(|(at, line)| Some((at, line, line.trim_start().strip_prefix(key)?.strip_prefix(':')?)))?;
        let continues = |(_, below): &(usize, &str)| syntax::indent_width(below) > syntax::indent_width(line);
        let end = lines.take_while(continues).last().map_or(start + line.len(), |(at, last)| at + last.len());
        let is_block_mark = matches!(value.trim().trim_end_matches(['+', '-']), ">" | "|");
        let from = start + line.len() - if is_block_mark { 0 } else { value.len() };
        let value = text[from..end].trim();
        let unquoted = value.starts_with(['"', '\'']).then(|| serde_saphyr::from_str::<String>(value).ok()).flatten();
        Some(unquoted.map_or(value.into(), Cow::Owned)).filter(|value| !value.is_empty())
    }
}
