//! A copy of the text, byte for byte as long, in which what people type means to CommonMark what it means to them.

use super::{lines, syntax};

pub struct Normalized {
    pub text: String,
    /// The offset and mark of each fence that is never closed. The copy holds it as plain text, so that it
    /// doesn't swallow the rest of the file.
    pub unclosed_fences: Vec<(usize, String)>,
}

pub fn normalize(text: &str) -> Normalized {
    let unclosed_fences = unclosed_fences(text);
    let last_comment_end = text.rfind("-->");
    let mut unclosed = unclosed_fences.iter().peekable();
    let mut copy = String::with_capacity(text.len());
    for (start, line) in lines::with_offsets(text) {
        let content = lines::content(line);
        let rest = content.trim_start_matches([' ', '\t', '\u{a0}', '\u{3000}']);
        for space in content[..content.len() - rest.len()].chars() {
            copy.extend(std::iter::repeat_n(if space == '\t' { '\t' } else { ' ' }, space.len_utf8()));
        }
        let marks = rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit() || "#-*+.)".contains(c)).len();
        let is_comment = rest.starts_with("<!--") && last_comment_end.is_some_and(|end| end > start);
        let mended = if unclosed.next_if(|(at, _)| *at == start).is_some() {
            rest.replace(['`', '~'], "x")
        } else if let Some(after) = rest.strip_prefix('•') {
            ["- x", after].concat()
        } else if let Some(after) = rest[marks..].strip_prefix('\u{a0}') {
            [&rest[..marks], " x", after].concat()
        } else if let Some(after) = rest[marks..].strip_prefix('\u{3000}') {
            [&rest[..marks], " xx", after].concat()
        } else if !is_comment && rest.starts_with(['<', '[']) {
            // An HTML block would run over the list below it, and a link definition yields no block at all.
            ["x", &rest[1..]].concat()
        } else {
            String::new()
        };
        copy.push_str(if mended.is_empty() { rest } else { &mended });
        copy.push_str(match &line[content.len()..] {
            "\r" => "\n",
            ending => ending,
        });
    }
    Normalized { text: copy, unclosed_fences }
}

struct FenceLine<'a> {
    offset: usize,
    mark: &'a str,
    info: &'a str,
    headings_before: usize,
}

fn unclosed_fences(text: &str) -> Vec<(usize, String)> {
    if !text.contains("```") && !text.contains("~~~") {
        return Vec::new();
    }
    let mut fences = Vec::new();
    let mut headings_before = 0;
    for (offset, line) in lines::with_offsets(text) {
        headings_before += usize::from(line.starts_with("## "));
        if let Some((mark, info)) = syntax::fence(syntax::without_bullet(line)) {
            fences.push(FenceLine { offset, mark, info, headings_before });
        }
    }
    let mut unclosed = Vec::new();
    // Marks that nothing later closes. Remembering them keeps a file of openers from taking quadratic time.
    let mut hopeless: Vec<&str> = Vec::new();
    let mut next = 0;
    while let Some(open) = fences.get(next) {
        next += 1;
        let may_close = !hopeless.iter().any(|mark| open.mark.starts_with(mark));
        let later = if may_close { &fences[next..] } else { &[] };
        match later.iter().position(|fence| closes(open, fence) || reopens(open, fence)) {
            Some(distance) if closes(open, &later[distance]) => next += distance + 1,
            found => {
                if found.is_none() && may_close {
                    hopeless.push(open.mark);
                }
                unclosed.push((open.offset, open.mark.to_owned()));
            }
        }
    }
    unclosed
}

fn closes(open: &FenceLine, later: &FenceLine) -> bool {
    later.info.is_empty() && later.mark.starts_with(open.mark)
}

/// A new fence under a later heading shows that the first was cut off, unless the first quotes Markdown.
fn reopens(open: &FenceLine, later: &FenceLine) -> bool {
    later.mark == open.mark && later.headings_before > open.headings_before && !matches!(open.info, "md" | "markdown")
}
