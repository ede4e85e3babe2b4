//! Line differences, for people to read and for `rebase` to carry over.

use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffOp, DiffTag};

use super::lines;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mark {
    Same,
    Added,
    Removed,
    /// Unchanged lines are left out here.
    Gap,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct DiffLine {
    pub mark: Mark,
    pub text: String,
}

impl Mark {
    pub fn sign(self) -> char {
        match self {
            Self::Same => ' ',
            Self::Added => '+',
            Self::Removed => '-',
            Self::Gap => '…',
        }
    }
}

pub fn contents(text: &str) -> Vec<&str> {
    lines::split(text).map(lines::content).collect()
}

pub fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    // Past the deadline the result is still right, only coarser.
    let deadline = Instant::now() + Duration::from_secs(2);
    similar::capture_diff_slices_deadline(Algorithm::Myers, old, new, Some(deadline))
}

/// The changed lines, with `context` unchanged lines around them.
pub fn readable(old: &str, new: &str, context: usize) -> Vec<DiffLine> {
    let (old, new) = (contents(old), contents(new));
    let mut out = Vec::new();
    let mut push = |mark, lines: &[&str]| out.extend(lines.iter().map(|&text| DiffLine { mark, text: text.into() }));
    for (number, group) in similar::group_diff_ops(operations(&old, &new), context).iter().enumerate() {
        if number > 0 {
            push(Mark::Gap, &[""]);
        }
        for (tag, before, after) in group.iter().map(DiffOp::as_tag_tuple) {
            if tag == DiffTag::Equal {
                push(Mark::Same, &old[before]);
            } else {
                push(Mark::Removed, &old[before]);
                push(Mark::Added, &new[after]);
            }
        }
    }
    out
}

/// The lines, blank ones aside, that `new` has more often than `old`.
pub fn gained<'a>(old: &str, new: &'a str) -> Vec<&'a str> {
    let mut counts = foldhash::HashMap::<&str, usize>::default();
    for line in contents(old) {
        *counts.entry(line).or_default() += 1;
    }
    let mut is_new = |line: &str| counts.get_mut(line).filter(|count| **count > 0).map(|count| *count -= 1).is_none();
    contents(new).into_iter().filter(|line| !lines::is_blank(line) && is_new(line)).collect()
}
