//! The cut for AGENTS.md, which rescues lines that look like rules into a digest.

use std::collections::HashSet;

use super::cut::{Allowance, Fitted};
use crate::runtime::text::{self, LineRange, is_js_space, utf16_len};

const HEAD_SHARE: f64 = 0.45;
const TAIL_SHARE: f64 = 0.15;
const DIGEST_SHARE: f64 = 0.35;
const MAX_LINE_UNITS: usize = 240;

const URGENT: Keywords = Keywords {
    words: &[
        "agents.md",
        "scoped",
        "required",
        "must",
        "never",
        "do not",
        "before subtree",
        "security",
        "secret",
        "credential",
    ],
    anywhere: &["🔴", "禁止", "嚴禁", "不得", "絕不", "絕對不", "切勿"],
};
const NOTABLE: Keywords = Keywords {
    words: &["owner", "test", "validation", "command", "commit", "push", "github", "pr"],
    anywhere: &["必須", "務必", "一律", "紅線"],
};

/// `content` is trimmed, and longer than `cap`.
pub fn cut_with_digest(content: &str, cap: usize) -> Fitted {
    // In floating point, because that is how OpenClaw rounds.
    let share = |share: f64| (cap as f64 * share) as usize;
    let mut kept = Allowance { head: share(HEAD_SHARE), tail: share(TAIL_SHARE) };
    let mut room = share(DIGEST_SHARE);
    let candidates = candidates(content);
    let mut digest = Digest::pack(&candidates, room);
    let size = utf16_len(content);
    loop {
        let rendered = digest.render(content, size, kept);
        match utf16_len(&rendered).saturating_sub(cap) {
            overflow @ 1.. if kept.tail > 0 => kept.tail = kept.tail.saturating_sub(overflow),
            overflow @ 1.. if kept.head > 1 => kept.head = kept.head.saturating_sub(overflow).max(1),
            overflow @ 1.. if room > 0 => {
                room = room.saturating_sub(overflow);
                digest = Digest::pack(&candidates, room);
            }
            _ => {
                let hidden = digest.still_hidden(content, &kept.hidden(content));
                return Fitted { text: text::head(&rendered, cap).to_owned(), hidden };
            }
        }
    }
}

struct Keywords {
    /// Lower case. They match between ASCII word boundaries.
    words: &'static [&'static str],
    anywhere: &'static [&'static str],
}

impl Keywords {
    fn occur_in(&self, folded: &str) -> bool {
        let bytes = folded.as_bytes();
        let in_word = |index: usize| bytes.get(index).is_some_and(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let mut starts = (0..bytes.len()).filter(|&index| in_word(index) && (index == 0 || !in_word(index - 1)));
        let is_at =
            |start: usize, word: &str| bytes[start..].starts_with(word.as_bytes()) && !in_word(start + word.len());
        starts.any(|start| self.words.iter().any(|word| is_at(start, word)))
            || (!folded.is_ascii() && self.anywhere.iter().any(|sign| folded.contains(sign)))
    }
}

/// Lower case, as far as keywords care. Unicode folds the long s and the Kelvin sign to ASCII.
fn fold_case(line: &str) -> String {
    let folded = line.to_ascii_lowercase();
    if folded.is_ascii() { folded } else { folded.replace('\u{17f}', "s").replace('\u{212a}', "k") }
}

/// A line as the digest prints it.
struct Line {
    text: String,
    number: usize,
    is_whole: bool,
}

impl Line {
    fn new(raw: &str, number: usize) -> Self {
        let words: Vec<&str> = raw.split(is_js_space).filter(|word| !word.is_empty()).collect();
        let text = words.join(" ");
        let is_whole = utf16_len(&text) <= MAX_LINE_UNITS;
        let text = if is_whole { text } else { format!("{}…", text::head(&text, MAX_LINE_UNITS - 1)) };
        Self { text, number, is_whole }
    }

    fn is_blank_or_fence(&self) -> bool {
        self.text.is_empty() || self.text.starts_with("```") || self.text.starts_with("~~~")
    }

    fn is_heading_or_item(&self) -> bool {
        let Some((mark, _)) = self.text.split_once(' ') else {
            return false;
        };
        let is_number = |digits: &str| !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        matches!(mark, "-" | "*" | "+")
            || (mark.len() <= 6 && mark.bytes().all(|byte| byte == b'#'))
            || mark.strip_suffix(['.', ')']).is_some_and(is_number)
    }
}

/// A line that looks like a rule, after the line of prose that leads into it, if any.
struct Candidate {
    lines: Vec<Line>,
    /// With a newline after each line.
    units: usize,
    is_urgent: bool,
}

fn candidates(content: &str) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    let mut prose = None;
    for (raw, number) in content.lines().zip(1..) {
        let line = Line::new(raw, number);
        let lead_in = prose.take();
        if line.is_blank_or_fence() {
            continue;
        }
        let folded = fold_case(&line.text);
        let is_urgent = URGENT.occur_in(&folded);
        if is_urgent || line.is_heading_or_item() || NOTABLE.occur_in(&folded) {
            let lines: Vec<Line> = lead_in.into_iter().chain([line]).collect();
            let units = lines.iter().map(|line| utf16_len(&line.text) + 1).sum();
            candidates.push(Candidate { lines, units, is_urgent });
        } else {
            prose = Some(line);
        }
    }
    candidates
}

struct Digest<'a> {
    lines: Vec<&'a Line>,
    omitted: usize,
}

impl<'a> Digest<'a> {
    /// Urgent candidates go first, and one that doesn't fit doesn't stop a shorter one after it.
    fn pack(candidates: &'a [Candidate], room: usize) -> Self {
        // With no room at all, even the count of omitted lines goes.
        let candidates = if room > 0 { candidates } else { &[] };
        // The last line needs no newline.
        let mut left = room + 1;
        let mut digest = Self { lines: Vec::new(), omitted: candidates.len() };
        let with_urgency = |is_urgent| candidates.iter().filter(move |candidate| candidate.is_urgent == is_urgent);
        for candidate in with_urgency(true).chain(with_urgency(false)) {
            if candidate.units <= left {
                left -= candidate.units;
                digest.lines.extend(&candidate.lines);
                digest.omitted -= 1;
            }
        }
        digest.lines.sort_by_key(|line| line.number);
        digest
    }

    fn render(&self, content: &str, size: usize, kept: Allowance) -> String {
        let (head, tail) = kept.ends(content);
        let digest = self.lines.iter().map(|line| line.text.as_str()).collect::<Vec<_>>().join("\n");
        let title = if digest.is_empty() { "" } else { "[Policy digest from AGENTS.md]" };
        let omitted = match self.omitted {
            0 => String::new(),
            count => format!("[...{count} more policy lines omitted...]"),
        };
        let counts = format!("{}+policy {}+{}", kept.head, utf16_len(&digest), kept.tail);
        let summary = format!("…(truncated AGENTS.md: kept {counts} chars of {size})…");
        let parts =
            [head, "[...truncated, read AGENTS.md for full content...]", title, &digest, &omitted, &summary, tail];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    /// The `dropped` lines that the digest doesn't show whole. A gap of blank lines alone is no loss.
    fn still_hidden(&self, content: &str, dropped: &[LineRange]) -> Vec<LineRange> {
        let shown: HashSet<usize> = self.lines.iter().filter(|line| line.is_whole).map(|line| line.number).collect();
        let is_dropped = |number| dropped.iter().any(|&(first, last)| (first..=last).contains(&number));
        let unseen: Vec<(usize, &str)> =
            (1..).zip(content.lines()).filter(|&(number, _)| is_dropped(number) && !shown.contains(&number)).collect();
        unseen
            .chunk_by(|above, below| above.0 + 1 == below.0)
            .filter(|run| run.iter().any(|(_, line)| !line.trim().is_empty()))
            .filter_map(|run| Some((run.first()?.0, run.last()?.0)))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn picks_rules_and_tells_the_urgent_ones() {
        for (line, urgency) in [
            ("You MUST ask", Some(true)),
            ("Do \t not push", Some(true)),
            ("émust", Some(true)),
            ("此處禁止", Some(true)),
            ("open a PR.", Some(false)),
            ("  12) step", Some(false)),
            ("###### six", Some(false)),
            ("####### seven", None),
            ("mustard tests my_secret", None),
            ("-dash", None),
            ("``` never", None),
        ] {
            assert_eq!(candidates(line).first().map(|candidate| candidate.is_urgent), urgency, "{line}");
        }
    }

    #[test]
    fn lines_that_the_digest_shows_whole_are_seen() {
        let filler = "x".repeat(2_000);
        let clipped = format!("- {}", "y".repeat(300));
        let content = [&filler, "", "Lead-in:", "- rule", "", "- another", &clipped, "prose", &filler].join("\n");
        let fitted = cut_with_digest(&content, 2_000);
        assert!(fitted.text.contains("]\nLead-in:\n- rule\n- another\n- yyy"));
        assert_eq!(fitted.hidden, [(1, 2), (7, 9)]);
    }

    #[test]
    fn never_exceeds_the_cap() {
        let content = "記😀\r\n- never 😀\r\n".repeat(60);
        for cap in 1..800 {
            assert!(utf16_len(&cut_with_digest(&content, cap).text) <= cap);
        }
    }
}
