//! Code fences, and which of them are never closed.

use foldhash::HashMap;

use super::{lines, syntax};

#[derive(Clone, Copy)]
pub struct Fence<'a> {
    /// The indent and bullets before the mark.
    pub lead: &'a str,
    pub mark: &'a str,
    pub info: &'a str,
}

impl<'a> Fence<'a> {
    pub fn on(line: &'a str) -> Option<Self> {
        let mut rest = line.trim_start();
        while let Some((_, after)) = syntax::bullet(rest) {
            rest = after;
        }
        let sign = rest.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = rest.trim_start_matches(sign);
        let (lead, mark) = (&line[..line.len() - rest.len()], &rest[..rest.len() - info.len()]);
        let is_inline_code = sign == '`' && info.contains(sign);
        (mark.len() >= 3 && !is_inline_code).then(|| Self { lead, mark, info: info.trim_ascii() })
    }

    fn is_bare(self) -> bool {
        self.info.is_empty() && lines::is_blank(self.lead)
    }

    pub fn closes(self, open: Self) -> bool {
        self.is_bare() && self.mark.starts_with(open.mark)
    }
}

struct FenceLine<'a> {
    fence: Fence<'a>,
    offset: usize,
    headings_before: usize,
}

/// The offset of the line, and the mark, of each fence that is never closed.
pub fn unclosed(text: &str) -> Vec<(usize, &str)> {
    if !text.contains("```") && !text.contains("~~~") {
        return Vec::new();
    }
    let mut fences = Vec::new();
    let mut headings_before = 0;
    for (offset, line) in lines::with_offsets(text) {
        headings_before += usize::from(line.starts_with("## "));
        fences.extend(Fence::on(line).map(|fence| FenceLine { fence, offset, headings_before }));
    }
    let closers = closers(&fences);
    let mut unclosed = Vec::new();
    let mut at = 0;
    while let Some(open) = fences.get(at) {
        if closers[at].is_none() {
            unclosed.push((open.offset, open.fence.mark));
        }
        at = closers[at].unwrap_or(at) + 1;
    }
    unclosed
}

/// For each fence, the one that would close it. One pass from the end keeps a file of openers linear.
fn closers(fences: &[FenceLine]) -> Vec<Option<usize>> {
    let mut closers = vec![None; fences.len()];
    // The bare fences below, of backticks and of tildes. The nearest is last, and their marks get shorter.
    let mut bare: [Vec<usize>; 2] = Default::default();
    // By mark: the nearest fence below, and the nearest under a heading after that one's.
    let mut nearest: HashMap<&str, usize> = HashMap::default();
    let mut under_later_heading: HashMap<&str, usize> = HashMap::default();
    for (at, FenceLine { fence, headings_before, .. }) in fences.iter().enumerate().rev() {
        if let Some(below) = nearest.insert(fence.mark, at)
            && fences[below].headings_before > *headings_before
        {
            under_later_heading.insert(fence.mark, below);
        }
        // A new fence under a later heading shows that this one was cut off, unless this one quotes Markdown.
        let reopens = under_later_heading.get(fence.mark).filter(|_| !matches!(fence.info, "md" | "markdown"));
        let bare = &mut bare[usize::from(fence.mark.starts_with('~'))];
        let long_enough = bare.partition_point(|&below| fences[below].fence.closes(*fence));
        closers[at] = bare[..long_enough].last().copied().filter(|closer| reopens.is_none_or(|next| closer <= next));
        if fence.is_bare() {
            bare.truncate(long_enough);
            bare.push(at);
        }
    }
    closers
}
