//! Files and headings by fuzzy matching, for the palette.

use std::cmp::Reverse;

use fuzzy_matcher::FuzzyMatcher;
use fuzzy_matcher::skim::SkimMatcherV2;
use unicode_normalization::char::decompose_canonical;

use super::index::Index;
use super::query::Query;
use crate::markdown::dates;
use crate::workspace::{Listed, Place, Workspace};

/// The matcher takes microseconds a label, so it sees only this many more than are asked for.
const SPARE: usize = 100;
/// What a letter scores in a run or at the start of a word. Letters scattered over a label score less.
const GOOD_LETTER: i64 = 17;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Name {
    pub place: Place,
    /// The path, or the heading's title.
    pub label: String,
    pub is_file: bool,
    pub score: i64,
    /// The characters of the label that match, by their index.
    pub marks: Vec<usize>,
}

struct Candidate<'a> {
    looseness: usize,
    file: &'a Listed,
    /// None for the file itself.
    line: Option<usize>,
    label: &'a str,
}

impl Index {
    /// The files and headings that have every word of the query, or its letters in order. Best first.
    pub fn names(&self, workspace: &Workspace, query: &Query) -> Vec<Name> {
        let words: Vec<String> = query
            .text
            .split(|c: char| c.is_whitespace() || c == '"')
            .filter(|word| !word.is_empty())
            .map(fold)
            .collect();
        if words.is_empty() {
            return Vec::new();
        }
        self.answer(workspace, &query.filter(), |view| {
            let mut candidates = Vec::new();
            let mut consider =
                |file, line, label| {
                    let looseness: Option<usize> = words.iter().map(|word| looseness(label, word)).sum();
                    let candidate = looseness.map(|looseness| Candidate { looseness, file, line, label });
                    candidates.extend(candidate.filter(|found| {
                        view.filter.admits_date(|| found.file.date.or_else(|| dates::days(label).next()))
                    }));
                };
            view.files
                .iter()
                .filter(|file| view.filter.admits_file(file))
                .for_each(|file| consider(file, None, &file.path));
            view.headings(|file, line, title| consider(file, Some(line), title))?;

            drop_repeated_headings(&mut candidates);
            let kept = query.limit.saturating_add(SPARE);
            if candidates.len() > kept {
                candidates.select_nth_unstable_by_key(kept, |found| (found.looseness, found.precedence()));
                candidates.truncate(kept);
            }
            candidates.sort_by_key(Candidate::precedence);
            let matcher = SkimMatcherV2::default().respect_case();
            let mut names: Vec<Name> = candidates.iter().filter_map(|found| found.matched(&matcher, &words)).collect();
            names.sort_by_key(|name| Reverse(name.score));
            names.truncate(query.limit);
            Ok(names)
        })
    }
}

/// Logs have the same headings day after day, and the newest stands for them all.
fn drop_repeated_headings(candidates: &mut Vec<Candidate>) {
    let is_in_log = |found: &Candidate| found.line.is_some() && found.file.is_raw_record();
    let mut newest = foldhash::HashMap::default();
    for found in candidates.iter().filter(|found| is_in_log(found)) {
        let best = newest.entry(found.label).or_insert(found.precedence());
        *best = found.precedence().min(*best);
    }
    candidates.retain(|found| !is_in_log(found) || newest[found.label] == found.precedence());
}

impl<'a> Candidate<'a> {
    /// Among equal matches: curated files, then the newest, and a file before its headings.
    fn precedence(&self) -> impl Ord + Copy + use<'a> {
        (
            self.file.is_raw_record(),
            Reverse(self.file.date),
            self.line.is_some(),
            self.label.len(),
            &self.file.path,
            self.line,
        )
    }

    fn matched(&self, matcher: &SkimMatcherV2, words: &[String]) -> Option<Name> {
        let (folded, mut score, mut marks) = (fold(self.label), 0, Vec::new());
        for word in words {
            let (points, indices) = matcher.fuzzy_indices(&folded, word)?;
            if points < GOOD_LETTER * indices.len() as i64 && !folded.contains(word) {
                return None;
            }
            score += points;
            marks.extend(indices);
        }
        marks.sort_unstable();
        marks.dedup();
        let place = Place::at(&self.file.path, self.line.unwrap_or(1));
        Some(Name { place, label: self.label.into(), is_file: self.line.is_none(), score, marks })
    }
}

/// None unless the label has the word's letters in order. 0 if a word of the label starts with it.
fn looseness(label: &str, word: &str) -> Option<usize> {
    let mut letters = label.char_indices().map(|(at, c)| (at, fold_letter(c)));
    let mut places = word.chars().map(|wanted| letters.find(|&(_, c)| c == wanted).map(|(at, _)| at));
    let first = places.next()??;
    let last = places.try_fold(first, |_, place| place)?;
    let is_at = |start: usize| label[start..].chars().map(fold_letter).take(word.chars().count()).eq(word.chars());
    let starts =
        label[first..].char_indices().filter(|&(_, c)| word.starts_with(fold_letter(c))).map(|(at, _)| first + at);
    let whole = starts
        .filter(|&start| is_at(start))
        .map(|start| usize::from(label[..start].ends_with(char::is_alphanumeric)))
        .min();
    Some(whole.unwrap_or(2 + last - first))
}

/// One character for one, so that the indices of a match hold for the label.
fn fold(text: &str) -> String {
    text.chars().map(fold_letter).collect()
}

fn fold_letter(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    let mut base = None;
    if c < '\u{400}' {
        decompose_canonical(c, |part| base = base.or(Some(part)));
    }
    base.unwrap_or(c).to_lowercase().next().unwrap_or(c)
}
