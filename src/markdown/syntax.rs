//! What one line of Markdown is, judged by itself.

use super::fences::Fence;
use super::lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Task {
    Open,
    Done,
}

/// A list item's marker (`-`, `•`, `12.`) and the text after it.
pub fn bullet(line: &str) -> Option<(&str, &str)> {
    let line = line.trim_start();
    let digits = line.bytes().take_while(u8::is_ascii_digit).count();
    let length = match line[digits..].chars().next()? {
        '.' | ')' if (1..=3).contains(&digits) => digits + 1,
        mark @ ('-' | '*' | '+' | '•') if digits == 0 => mark.len_utf8(),
        _ => return None,
    };
    let (marker, rest) = line.split_at(length);
    (rest.is_empty() || rest.starts_with(char::is_whitespace) || marker == "•").then(|| (marker, rest.trim_start()))
}

pub fn without_bullet(text: &str) -> &str {
    bullet(text).map_or(text, |(_, rest)| rest)
}

/// A leading checkbox, and the text after it.
pub fn checkbox(text: &str) -> Option<(Task, &str)> {
    let mut inside = text.strip_prefix('[')?.chars();
    let task = match inside.next()? {
        ' ' | '\u{a0}' => Task::Open,
        'x' | 'X' | 'х' | '✓' | '✔' => Task::Done,
        _ => return None,
    };
    let rest = inside.as_str().strip_prefix(']').filter(|rest| !rest.starts_with('('))?;
    Some((task, rest.trim_start()))
}

pub fn without_checkbox(text: &str) -> &str {
    checkbox(text).map_or(text, |(_, rest)| rest)
}

/// The level and title of a `#` heading.
pub fn heading(line: &str) -> Option<(usize, &str)> {
    let line = line.trim_start_matches(' ');
    let rest = line.trim_start_matches('#');
    let level = line.len() - rest.len();
    if !(1..=6).contains(&level) || !(rest.is_empty() || rest.starts_with(char::is_whitespace)) {
        return None;
    }
    // Closing marks need a space before them: "C#" keeps its own.
    let title = rest.trim_end();
    let unclosed = title.trim_end_matches('#');
    Some((level, if unclosed.ends_with(char::is_whitespace) { unclosed } else { title }.trim()))
}

/// A short line such as `**Fix:**` that acts as a heading for what follows.
pub fn is_lead_in(line: &str) -> bool {
    let line = line.trim();
    let wholly_bold = line.len() > 4 && line.starts_with("**") && line[2..].find("**") == Some(line.len() - 4);
    line.chars().nth(80).is_none()
        && bullet(line).is_none()
        && (wholly_bold || line.trim_end_matches(['*', '_']).ends_with([':', '：']))
}

/// A heading or lead-in without its emphasis and final colon.
pub fn label_text(line: &str) -> &str {
    line.trim_matches(|c: char| c.is_whitespace() || matches!(c, '*' | '_' | ':' | '：'))
}

/// The short label that starts `text`, as in `Name: ...` or `**Lesson:** ...`, and the rest.
pub fn leading_label(text: &str) -> Option<(&str, &str)> {
    let (at, colon) = text.char_indices().take(40).find(|(_, c)| matches!(c, ':' | '：' | '\n'))?;
    let rest = text[at + colon.len_utf8()..].trim_start_matches(['*', '_']);
    let label = label_text(&text[..at]);
    let is_label = colon == '：' || (colon == ':' && rest.starts_with(char::is_whitespace));
    (is_label && !label.is_empty()).then(|| (label, rest.trim_start()))
}

/// `text` as one list item. Later lines are indented, so none can start a section or another entry.
pub fn item(marker: &str, text: &str) -> String {
    let text = lines::to_lf(text.trim());
    let indent = " ".repeat(marker.chars().count() + 1);
    let mut out = format!("{marker} ");
    let mut open_fence: Option<Fence> = None;
    for (number, line) in text.split('\n').enumerate() {
        if number > 0 {
            out.push('\n');
            out.push_str(if lines::is_blank(line) { "" } else { &indent });
        }
        match (open_fence, Fence::on(line)) {
            (None, Some(fence)) => open_fence = Some(fence),
            (Some(open), Some(fence)) if fence.closes(open) => open_fence = None,
            (None, None) if is_structural(line) => {
                out.push('\\');
                out.push_str(line.trim());
                continue;
            }
            _ => {}
        }
        out.push_str(line.trim_end());
    }
    if let Some(Fence { lead, mark, .. }) = open_fence {
        out.push_str(&format!("\n{indent}{}{mark}", " ".repeat(lead.chars().count())));
    }
    // An open comment would hide every later line from a runtime that strips comments.
    let closed_up_to = out.rfind("-->").unwrap_or(0);
    let (closed, open) = out.split_at(closed_up_to);
    format!("{closed}{}", open.replace("<!--", "<\\!--"))
}

/// Lines that line-based tools read as structure, however they are indented.
fn is_structural(line: &str) -> bool {
    let line = line.trim();
    let is_rule = |mark: char| line.contains(mark) && line.chars().all(|c| c == mark || c == ' ');
    heading(line).is_some() || ['-', '=', '*', '_', '§'].into_iter().any(is_rule)
}

/// A fence's mark and its info string.
pub fn fence(line: &str) -> Option<(&str, &str)> {
    Fence::on(line).map(|fence| (fence.mark, fence.info))
}

pub fn indent_width(line: &str) -> usize {
    line.chars().take_while(|c| matches!(c, ' ' | '\t' | '\u{a0}')).map(|c| if c == '\t' { 4 } else { 1 }).sum()
}

/// A file name for `title`, without the extension.
pub fn slug(title: &str) -> String {
    let lower = title.to_lowercase();
    let words: Vec<&str> =
        lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).take(6).collect();
    let slug: String = words.join("-").chars().take(48).collect();
    if slug.is_empty() { "note".into() } else { slug }
}
