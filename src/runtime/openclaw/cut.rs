//! The cut for a start-up file that is too long: its start and end stay, with a marker between.

use crate::runtime::text::{self, LineRange, utf16_len};

/// The long marker is used only if it leaves at least this much room for text.
const MIN_TEXT_UNITS: usize = 16;
const SOLVER_PASSES: usize = 3;

pub struct Fitted {
    pub text: String,
    pub hidden: Vec<LineRange>,
}

/// How many UTF-16 units each end may keep.
#[derive(Clone, Copy, Default)]
pub struct Allowance {
    pub head: usize,
    pub tail: usize,
}

impl Allowance {
    pub fn ends(self, content: &str) -> (&str, &str) {
        (text::head(content, self.head), text::tail(content, self.tail))
    }

    /// The lines between the two ends.
    pub fn hidden(self, content: &str) -> Vec<LineRange> {
        let (head, tail) = self.ends(content);
        text::lines_of(content, head.len()..(content.len() - tail.len()).max(head.len()))
    }
}

struct Marker<'a> {
    name: &'a str,
    size: usize,
    is_short: bool,
}

impl Marker<'_> {
    /// Everything that goes between the two ends.
    fn render(&self, Allowance { head, tail }: Allowance) -> String {
        self.joined(Allowance { head, tail }, head > 0, tail > 0)
    }

    fn joined(&self, Allowance { head, tail }: Allowance, after_head: bool, before_tail: bool) -> String {
        let Self { name, size, is_short } = self;
        if *is_short {
            return format!("[…truncated {head}+{tail}/{size}]");
        }
        let joint = |is_needed| if is_needed { "\n" } else { "" };
        format!(
            "{}\n[...truncated, read {name} for full content...]\n…(truncated {name}: kept {head}+{tail} chars of {size})…\n{}",
            joint(after_head),
            joint(before_tail),
        )
    }

    fn units(&self, allowance: Allowance) -> usize {
        utf16_len(&self.render(allowance))
    }

    /// The marker prints the allowances, so its length and theirs depend on each other.
    fn solve(&self, cap: usize) -> Allowance {
        let mut kept = Allowance::default();
        for _ in 0..SOLVER_PASSES {
            let room = cap.saturating_sub(self.units(kept));
            kept = Allowance { head: room * 3 / 4, tail: room / 4 };
        }
        loop {
            let overflow = (kept.head + kept.tail + self.units(kept)).saturating_sub(cap);
            match kept {
                _ if overflow == 0 => break,
                Allowance { tail: 1.., .. } => kept.tail = kept.tail.saturating_sub(overflow),
                Allowance { head: 1.., .. } => kept.head = kept.head.saturating_sub(overflow),
                _ => break,
            }
        }
        // Rounding down can leave both ends empty where one unit would fit.
        let one_unit = Allowance { head: 1, tail: 0 };
        if kept.head + kept.tail == 0 && self.units(one_unit) < cap { one_unit } else { kept }
    }
}

/// `content` is trimmed, and longer than `cap`.
pub fn cut_middle(name: &str, content: &str, cap: usize) -> Fitted {
    let mut marker = Marker { name, size: utf16_len(content), is_short: false };
    marker.is_short = cap < utf16_len(&marker.joined(Allowance::default(), true, true)) + MIN_TEXT_UNITS;
    let kept = marker.solve(cap);
    let (head, tail) = kept.ends(content);
    let rendered = [head, &marker.joined(kept, !head.is_empty(), !tail.is_empty()), tail].concat();
    Fitted { text: text::head(&rendered, cap).to_owned(), hidden: kept.hidden(content) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hides_the_lines_that_are_not_kept_whole() {
        let content: String = (1..=100).map(|number| format!("line {number:04}\n")).collect();
        for cap in [20, 64, 130, 300, 301, 998] {
            let Fitted { text, hidden } = cut_middle("MEMORY.md", content.trim_end(), cap);
            let unseen: Vec<usize> = (1..=100).filter(|number| !text.contains(&format!("line {number:04}"))).collect();
            assert_eq!(hidden, [(unseen[0], unseen[unseen.len() - 1])], "{cap}");
        }
    }

    #[test]
    fn never_exceeds_the_cap() {
        let content = "記😀\r\n".repeat(300);
        for cap in 1..1_200 {
            assert!(utf16_len(&cut_middle("SOUL.md", &content, cap).text) <= cap);
        }
    }
}
