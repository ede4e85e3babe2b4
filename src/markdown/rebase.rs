//! Carries a change over to text that has moved on since. Undo, recovery and restore rest on this.
//!
//! Unlike a three-way merge, it minds only the lines that the change itself touches, so an append or an
//! edit right beside them is no conflict.

use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use similar::{DiffOp, DiffTag};

use super::{diff, lines, syntax};

#[derive(Debug, PartialEq, Eq)]
pub struct Rebased {
    pub text: String,
    /// Lines that the change removes, and that were gone already.
    pub already_gone: Vec<String>,
}

/// A line that the change removes or replaces has been reworded, or would leave a new child to another entry.
#[derive(Debug, PartialEq, Eq)]
pub struct Conflict {
    pub expected: String,
    pub found: String,
}

/// `current` with the change that turns `from` into `to`.
pub fn rebase(from: &str, to: &str, current: &str) -> Result<Rebased, Conflict> {
    if current == from || current == to {
        return Ok(Rebased { text: to.to_owned(), already_gone: Vec::new() });
    }
    let (old, new, now) = (diff::contents(from), diff::contents(to), diff::contents(current));
    let mut fates = Fates::of(&old, &now);
    let new_lines: Vec<&str> = lines::split(to).collect();
    let mut dropped = vec![false; now.len()];
    let mut added: BTreeMap<usize, Vec<&str>> = BTreeMap::new();
    let mut already_gone = Vec::new();
    for (tag, before, after) in diff::operations(&old, &new).iter().map(DiffOp::as_tag_tuple) {
        if tag == DiffTag::Equal {
            continue;
        }
        let is_replacement = new[after.clone()].iter().any(|line| !lines::is_blank(line));
        let came_back = fates.take_arrivals(&new[after.clone()]);
        for line in before.clone() {
            match &fates.lines[line] {
                Fate::Stayed(at) | Fate::Moved(at) if !is_replacement && fates.has_gained_child(*at, &now) => {
                    return Err(Conflict { expected: old[line].into(), found: now[*at..=at + 1].join("\n") });
                }
                Fate::Stayed(at) | Fate::Moved(at) => dropped[*at] = true,
                _ if lines::is_blank(old[line]) || (is_replacement && came_back) => {}
                Fate::Reworded(span) => {
                    return Err(Conflict { expected: old[line].into(), found: now[span.clone()].join("\n") });
                }
                Fate::Gone => already_gone.push(old[line].to_owned()),
            }
        }
        if !came_back {
            added.entry(fates.place_for(before, &now)).or_default().extend(&new_lines[after]);
        }
    }
    keep_inhabited_headings(&now, &fates.arrived, &added, &mut dropped);

    let ending = lines::ending(if current.is_empty() { to } else { current });
    let mut text = String::with_capacity(current.len());
    for (at, line) in lines::split(current).chain([""]).enumerate() {
        let kept = (dropped.get(at) == Some(&false)).then_some(line);
        for line in added.remove(&at).into_iter().flatten().chain(kept) {
            text.push_str(line);
            text.push_str(if lines::is_ended(line) { "" } else { ending });
        }
    }
    let end_follows = if lines::is_ended(from) == lines::is_ended(current) && fates.arrived.last() != Some(&true) {
        to
    } else {
        current
    };
    if !lines::is_ended(end_follows) && !end_follows.is_empty() {
        lines::unend(&mut text);
    }
    Ok(Rebased { text, already_gone })
}

#[derive(Clone)]
enum Fate {
    Stayed(usize),
    Moved(usize),
    Reworded(Range<usize>),
    Gone,
}

/// What became of each line of the old text in the current one.
struct Fates<'a> {
    lines: Vec<Fate>,
    /// For each current line, whether it is new.
    arrived: Vec<bool>,
    arrivals: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Fates<'a> {
    fn of(old: &[&str], now: &[&'a str]) -> Self {
        let mut fates =
            Self { lines: vec![Fate::Gone; old.len()], arrived: vec![true; now.len()], arrivals: HashMap::default() };
        let operations: Vec<_> = diff::operations(old, now).iter().map(DiffOp::as_tag_tuple).collect();
        for (tag, before, after) in &operations {
            for (offset, at) in after.clone().enumerate() {
                if *tag == DiffTag::Equal {
                    fates.lines[before.start + offset] = Fate::Stayed(at);
                    fates.arrived[at] = false;
                } else if !lines::is_blank(now[at]) {
                    fates.arrivals.entry(now[at]).or_default().push(at);
                }
            }
        }
        let changed = || operations.iter().filter(|(tag, ..)| *tag != DiffTag::Equal);
        for line in changed().flat_map(|(_, before, _)| before.clone()) {
            if let Some(at) = fates.arrivals.get_mut(old[line]).and_then(Vec::pop) {
                fates.lines[line] = Fate::Moved(at);
                fates.arrived[at] = false;
            }
        }
        for (_, before, after) in changed() {
            if after.clone().any(|at| fates.arrived[at] && !lines::is_blank(now[at])) {
                let gone = fates.lines[before.clone()].iter_mut().filter(|fate| matches!(fate, Fate::Gone));
                gone.for_each(|fate| *fate = Fate::Reworded(after.clone()));
            }
        }
        fates
    }

    /// Whether someone has already added these lines, so that adding them would double them.
    fn take_arrivals(&mut self, added: &[&str]) -> bool {
        let wanted = || added.iter().filter(|line| !lines::is_blank(line));
        let is_there = |line: &&str| self.arrivals.get(line).is_some_and(|places| !places.is_empty());
        let came_back = wanted().next().is_some() && wanted().all(is_there);
        if came_back {
            for line in wanted() {
                self.arrivals.get_mut(*line).and_then(Vec::pop);
            }
        }
        came_back
    }

    fn has_gained_child(&self, at: usize, now: &[&str]) -> bool {
        let is_in_item = syntax::bullet(now[at]).is_some() || syntax::indent_width(now[at]) > 0;
        let is_child = |below: &&str| !lines::is_blank(below) && syntax::indent_width(below) > 0;
        is_in_item && now.get(at + 1).is_some_and(is_child) && self.arrived[at + 1]
    }

    /// Where lines go that stood in place of the old lines `span`.
    fn place_for(&self, span: Range<usize>, now: &[&str]) -> usize {
        if let Some(Fate::Stayed(at) | Fate::Moved(at)) = self.lines[span.clone()].first() {
            return *at;
        }
        let above = self.lines[..span.start].iter().rev().find_map(|fate| match fate {
            Fate::Stayed(at) => Some(at + 1),
            Fate::Reworded(span) => Some(span.end),
            Fate::Moved(_) | Fate::Gone => None,
        });
        // The entry above may have gained children.
        let is_child = |at: &usize| self.arrived[*at] && syntax::indent_width(now[*at]) > 0;
        let start = above.unwrap_or(0);
        start + (start..now.len()).take_while(is_child).count()
    }
}

/// A heading that the change removes stays if others have written under it, unless it is being reworded.
fn keep_inhabited_headings(now: &[&str], arrived: &[bool], added: &BTreeMap<usize, Vec<&str>>, dropped: &mut [bool]) {
    let mut inhabited = false;
    for at in (0..now.len()).rev() {
        if syntax::heading(now[at]).is_none() {
            inhabited |= arrived[at] && !lines::is_blank(now[at]);
        } else if std::mem::take(&mut inhabited) && dropped[at] && added.get(&at).is_none_or(Vec::is_empty) {
            let is_blank = |near: &usize| now.get(*near).is_some_and(|line| lines::is_blank(line));
            dropped[at] = false;
            [at.wrapping_sub(1), at + 1].into_iter().filter(is_blank).for_each(|near| dropped[near] = false);
        }
    }
}
