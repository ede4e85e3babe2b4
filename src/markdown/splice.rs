//! Edits as values, and their application. Every byte outside an edit stays as it was.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::document::{Document, EntryKind, Form, Origin};
use super::rebase::rebase;
use super::{Anchor, lines, secrets, syntax, without_controls};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "kebab-case")]
pub enum Edit {
    /// Adds a block at the end of a section, which is created if need be, or at the end of the file.
    Insert {
        section: Option<String>,
        text: String,
    },
    Replace {
        anchor: Anchor,
        text: String,
    },
    Remove {
        anchor: Anchor,
    },
    /// Changes nothing, but fails if the text is gone or another edit takes it: the copy that a merge keeps.
    Keep {
        anchor: Anchor,
    },
    /// Removes a heading if nothing is left under it.
    Prune {
        section: String,
    },
    /// Carries the difference between two versions of the whole text over to the current one.
    Rewrite {
        from: String,
        to: String,
    },
}

/// Why an edit can't be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Miss {
    Changed,
    /// An earlier edit touches the same text.
    Overlap,
}

impl Edit {
    pub fn anchor(&self) -> Option<&Anchor> {
        match self {
            Self::Replace { anchor, .. } | Self::Remove { anchor } | Self::Keep { anchor } => Some(anchor),
            Self::Insert { .. } | Self::Prune { .. } | Self::Rewrite { .. } => None,
        }
    }

    /// The text that this edit puts into the file.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Insert { text, .. } | Self::Replace { text, .. } | Self::Rewrite { to: text, .. } => Some(text),
            Self::Remove { .. } | Self::Keep { .. } | Self::Prune { .. } => None,
        }
    }
}

/// The text after all `edits`, or the numbers of those that can't be made.
pub fn splice(document: &Document, edits: &[&Edit]) -> Result<String, Vec<(usize, Miss)>> {
    let ending = if document.form == Form::Records { "\n" } else { lines::ending(&document.text) };
    let replacements = resolve(document, edits)?;
    let is_rewritten = edits.iter().any(|edit| matches!(edit, Edit::Rewrite { .. }));
    let mut text = replace(document, &replacements, ending);
    let keeps_open_end = |text: &mut String| {
        let had_none =
            !lines::is_ended(&document.text) && (document.form == Form::Records || !document.text.is_empty());
        if had_none {
            lines::unend(text);
        }
    };
    if !replacements.is_empty() {
        keeps_open_end(&mut text);
    }
    for (number, edit) in edits.iter().enumerate() {
        if let Edit::Rewrite { from, to } = edit {
            text = rebase(from, to, &text).map_err(|_| vec![(number, Miss::Changed)])?.text;
        }
    }
    if edits.iter().any(|edit| matches!(edit, Edit::Insert { .. })) {
        let reparsed = (is_rewritten || !replacements.is_empty()).then(|| Document::parse(text, document.form));
        text = insert(reparsed.as_ref().unwrap_or(document), edits, ending);
        if !is_rewritten {
            keeps_open_end(&mut text);
        }
    }
    Ok(prune(text, document.form, edits, ending))
}

/// Ranges by their start, each with its end and its new text.
type Replacements<'a> = BTreeMap<usize, (usize, &'a str)>;

fn resolve<'a>(document: &Document, edits: &[&'a Edit]) -> Result<Replacements<'a>, Vec<(usize, Miss)>> {
    let overlaps = |taken: &Replacements, span: &Range<usize>| {
        taken.range(..span.end).next_back().is_some_and(|(_, (end, _))| *end > span.start)
    };
    let (mut replaced, mut kept, mut misses) = (Replacements::new(), Replacements::new(), Vec::new());
    for (number, edit) in edits.iter().enumerate() {
        let Some(anchor) = edit.anchor() else { continue };
        let is_keep = matches!(edit, Edit::Keep { .. });
        match document.resolve(anchor) {
            None => misses.push((number, Miss::Changed)),
            Some(span) if overlaps(&replaced, &span) || (!is_keep && overlaps(&kept, &span)) => {
                misses.push((number, Miss::Overlap));
            }
            Some(span) => {
                let taken = if is_keep { &mut kept } else { &mut replaced };
                taken.insert(span.start, (span.end, edit.text().unwrap_or_default()));
            }
        }
    }
    if misses.is_empty() { Ok(replaced) } else { Err(misses) }
}

fn replace(document: &Document, replacements: &Replacements, ending: &str) -> String {
    let text = &document.text;
    let is_gap = |line: &str| if document.form == Form::Records { line.trim() == "§" } else { lines::is_blank(line) };
    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for (&start, &(end, new)) in replacements {
        out.push_str(&text[copied.min(start)..start]);
        copied = end;
        if !new.is_empty() {
            out.push_str(&lines::ended(&in_form(document.form, new), ending));
            continue;
        }
        // A removal takes one of the two gaps around it along.
        let gap_above = last_line(&out).is_none_or(is_gap);
        match lines::split(&text[end..]).next() {
            Some(below) if gap_above && is_gap(below) => copied += below.len(),
            None if gap_above => out.truncate(out.len() - last_line(&out).map_or(0, str::len)),
            _ => {}
        }
    }
    out + &text[copied..]
}

fn last_line(text: &str) -> Option<&str> {
    let ending = if text.ends_with("\r\n") { 2 } else { usize::from(lines::is_ended(text)) };
    let start = text[..text.len() - ending].rfind(['\n', '\r']).map_or(0, |at| at + 1);
    (!text.is_empty()).then(|| &text[start..])
}

/// A record has no line that reads as the delimiter.
fn in_form(form: Form, block: &str) -> String {
    if form != Form::Records {
        return block.to_owned();
    }
    let lines = lines::split(block.trim()).map(|line| if line.trim() == "§" { "\\§" } else { lines::content(line) });
    lines.collect::<Vec<_>>().join("\n")
}

fn insert(document: &Document, edits: &[&Edit], ending: &str) -> String {
    let text = &document.text;
    let mut blocks: BTreeMap<usize, Vec<String>> = BTreeMap::new();
    let mut new_sections: Vec<(String, Vec<String>)> = Vec::new();
    for edit in edits {
        let Edit::Insert { section, text: block } = edit else { continue };
        let block = in_form(document.form, block);
        let title = section.as_deref().filter(|_| document.form == Form::Markdown);
        // The heading may have been redacted or repaired since the draft named it, and mustn't come back as it was.
        let cleaned = |title: &str| secrets::redact(&without_controls(title)).into_owned();
        let find = |title: &str| document.section_titled(title).or_else(|| document.section_titled(&cleaned(title)));
        match title.map(|title| (cleaned(title), find(title))) {
            None => blocks.entry(content_end(document, 0..text.len())).or_default().push(block),
            Some((_, Some(section))) => {
                blocks.entry(insertion_point(document, section, &block)).or_default().push(block)
            }
            Some((title, None)) => match new_sections.iter_mut().find(|(known, _)| *known == title) {
                Some((_, blocks)) => blocks.push(block),
                None => new_sections.push((title, vec![block])),
            },
        }
    }
    for (title, body) in new_sections {
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        let heading = if syntax::heading(&title).is_some() { title } else { format!("## {title}") };
        blocks.entry(content_end(document, 0..text.len())).or_default().extend([heading].into_iter().chain(body));
    }

    let mut out = String::with_capacity(text.len());
    let mut copied = 0;
    for (at, blocks) in blocks {
        out.push_str(&text[copied..at]);
        copied = at;
        if !out.is_empty() && !lines::is_ended(&out) {
            out.push_str(ending);
        }
        let above = at.checked_sub(1).and_then(|byte| document.entry_at_line(document.line_at(byte)));
        let mut after_item = above.is_some_and(|entry| document.entries[entry].kind == EntryKind::Item);
        let indent = indent_below(&text[at..]);
        for block in blocks {
            let is_item =
                lines::split(&block).find(|line| !line.starts_with("<!--")).and_then(syntax::bullet).is_some();
            if document.form == Form::Records && !out.is_empty() {
                out.push_str("§\n");
            } else if !(out.is_empty() || after_item && is_item) {
                out.push_str(ending);
            }
            for line in lines::split(&block) {
                out.extend([if is_item { indent } else { "" }, lines::content(line), ending]);
            }
            after_item = is_item;
        }
        let runs_on = |below: &str| !(lines::is_blank(below) || after_item && syntax::bullet(below).is_some());
        if lines::split(&text[at..]).next().is_some_and(runs_on) {
            out.push_str(ending);
        }
    }
    out + &text[copied..]
}

/// The indent that a new item needs, so that the indented text below it doesn't become its child.
fn indent_below(text: &str) -> &'static str {
    let next = lines::split(text).find(|line| !lines::is_blank(line));
    if next.is_some_and(|line| (2..4).contains(&syntax::indent_width(line))) { "  " } else { "" }
}

/// The end of the last line in `span` that isn't blank.
fn content_end(document: &Document, span: Range<usize>) -> usize {
    let content = document.trimmed(span.clone());
    if content.is_empty() { span.start } else { document.whole_lines(content).end }
}

fn insertion_point(document: &Document, section: usize, block: &str) -> usize {
    if syntax::heading(lines::split(block).next().unwrap_or_default()).is_some() {
        return document.family_span(section).end;
    }
    let section = &document.sections[section];
    let entries = &document.entries[section.entries.clone()];
    // Below a lead-in, the new entry would read as one of its points.
    let own_item = entries.iter().rfind(|entry| entry.kind == EntryKind::Item && entry.lead_in.is_none());
    match own_item.or(entries.last()).filter(|entry| entry.origin != Origin::Generated) {
        Some(entry) => entry.span.end,
        None => content_end(document, section.heading.start..section.end),
    }
}

fn prune(text: String, form: Form, edits: &[&Edit], ending: &str) -> String {
    let is_named = |title: &str| edits.iter().any(|edit| matches!(edit, Edit::Prune { section } if section == title));
    if !edits.iter().any(|edit| matches!(edit, Edit::Prune { .. })) {
        return text;
    }
    let document = Document::parse(text, form);
    let empty = (1..document.sections.len()).filter(|&at| document.family_span(at) == document.sections[at].heading);
    let headings = empty.map(|at| &document.sections[at]).filter(|section| is_named(&section.title));
    let mut text = replace(&document, &headings.map(|at| (at.heading.start, (at.heading.end, ""))).collect(), ending);
    if !lines::is_ended(&document.text) {
        lines::unend(&mut text);
    }
    text
}
