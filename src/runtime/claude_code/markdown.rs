//! The Markdown that Claude Code acts on: front matter, block comments and imports.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd, TextMergeStream};

/// A file's text with some parts taken out.
pub struct Stripped {
    pub text: String,
    /// Byte ranges of the original, in order.
    removed: Vec<Range<usize>>,
}

impl Stripped {
    /// Takes out everything before `start`, and the block comments after it.
    pub fn new(source: &str, start: usize) -> Self {
        let comments = block_comments(&source[start..]).into_iter().map(|range| start + range.start..start + range.end);
        let removed: Vec<_> = std::iter::once(0..start).chain(comments).collect();
        let mut text = String::with_capacity(source.len());
        let mut position = 0;
        for range in &removed {
            text.push_str(&source[position..range.start]);
            position = range.end;
        }
        text.push_str(&source[position..]);
        Self { text, removed }
    }

    /// Where the byte at `offset` of the stripped text is in the original.
    pub fn source_offset(&self, offset: usize) -> usize {
        self.removed
            .iter()
            .fold(offset, |offset, range| if range.start <= offset { offset + range.len() } else { offset })
    }
}

/// The front matter with both its `---` lines, or nothing.
pub fn front_matter(source: &str) -> &str {
    let mut end = 0;
    for (index, line) in source.split_inclusive('\n').enumerate() {
        end += line.len();
        match (index, line.trim_start_matches('\u{feff}').trim_end() == "---") {
            (0, false) => break,
            (1.., true) => return &source[..end],
            _ => {}
        }
    }
    ""
}

/// Comments that start a top-level block. Those in code or within a line of prose stay.
fn block_comments(source: &str) -> Vec<Range<usize>> {
    let mut comments = Vec::new();
    if !source.contains("<!--") {
        return comments;
    }
    let mut depth = 0_usize;
    for (event, range) in Parser::new(source).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 && tag == Tag::HtmlBlock {
                    comments.extend(leading_comments(source, range));
                }
                depth += 1;
            }
            Event::End(_) => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    comments
}

/// The comments that an HTML block starts with, and their lines too if nothing else is on them.
fn leading_comments(source: &str, block: Range<usize>) -> Option<Range<usize>> {
    let whole = &source[block.clone()];
    let mut rest = whole;
    while let Some((_, after)) = rest.trim_start().strip_prefix("<!--").and_then(|inside| inside.split_once("-->")) {
        rest = after;
    }
    if rest.len() == whole.len() {
        None
    } else if rest.trim().is_empty() {
        Some(source[..block.start].trim_end_matches(' ').len()..block.end)
    } else {
        Some(block.start..block.end - rest.len())
    }
}

/// The paths of the `@path` imports outside code, as written.
pub fn imports(text: &str) -> Vec<String> {
    let mut paths = Vec::new();
    if !text.contains('@') {
        return paths;
    }
    let mut in_code = false;
    for event in TextMergeStream::new(Parser::new(text)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Text(prose) if !in_code => {
                // No path holds a NUL, so it can stand in for an escaped space while words are split.
                let prose = prose.replace("\\ ", "\0");
                let mentions = prose.split_whitespace().filter_map(|word| word.strip_prefix('@')?.split('#').next());
                paths.extend(mentions.filter(|path| !path.is_empty()).map(|path| path.replace('\0', " ")));
            }
            _ => {}
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strips_front_matter_and_block_comments_only() {
        for (source, kept) in [
            ("---\nname: x\n---\na\n", "a\n"),
            ("---\r\nname: x\r\n---\r\na", "a"),
            ("---\nnever closed\n", "---\nnever closed\n"),
            ("- a\n<!-- one\n\ntwo -->\n- b\n", "- a\n- b\n"),
            ("  <!-- one --> <!-- two -->\n <!-- three -->\na", "a"),
            ("<!-- one -->記\n", "記\n"),
            ("a <!-- inline -->\n", "a <!-- inline -->\n"),
            ("```\n<!-- code -->\n```\n", "```\n<!-- code -->\n```\n"),
            ("<!-- never closed\na", "<!-- never closed\na"),
        ] {
            assert_eq!(Stripped::new(source, front_matter(source).len()).text, kept);
        }
    }

    #[test]
    fn finds_imports_outside_code() {
        let text = "See @a_b.md#top and @~/my\\ notes.md\n- @../c.md\n\nme@example.com `@d.md`\n```\n@e.md\n```\n";
        assert_eq!(imports(text), ["a_b.md", "~/my notes.md", "../c.md"]);
    }
}
