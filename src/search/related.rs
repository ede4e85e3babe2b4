//! The entries that have to do with one: its source, its links, what leads to it, and what is like it.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use chrono::NaiveDate;
use serde::Serialize;

use super::hits::{Hit, Reader};
use super::index::records::Trait;
use super::index::{Checked, Filter, Index, View};
use super::matches::{self, Matches};
use super::references::{self, Reference};
use super::searchable::without_secrets;
use super::shortlist::{self, Scored, Shortlist, saturated};
use super::similar::Corpus;
use super::words;
use crate::markdown::dates;
use crate::workspace::{EntryRef, File, Workspace};

/// Less than this, as a cosine and as a share of the BM25 score, is a chance word in common.
const LEAST_SIMILARITY: f32 = 0.12;
const LEAST_SHARE: f32 = 0.18;
const MOST_TERMS: usize = 64;
/// How many references are followed each way. Each takes reading a file.
const MOST_REFERENCES: usize = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Relation {
    /// The entry was promoted from it.
    Source,
    Link,
    /// It links to the entry or its file, or was promoted from the entry.
    Backlink,
    Similar,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Related {
    #[serde(flatten)]
    pub hit: Hit,
    pub relation: Relation,
}

impl Related {
    /// Each relation has its own band of scores, within which `strength`, from 0 to 1, decides.
    fn new(entry: EntryRef, relation: Relation, strength: f32, count: usize) -> Self {
        let band = Relation::Similar as u8 - relation as u8;
        Self { hit: Hit::new(entry, f32::from(band) + strength.clamp(0.0, 1.0), count), relation }
    }
}

impl Index {
    /// Grouped in the order of `Relation`, and best first within each. No entry comes twice.
    pub fn related(&self, workspace: &Workspace, entry: EntryRef, hidden: &[String], limit: usize) -> Vec<Related> {
        self.answer(workspace, &Filter { hidden, ..Filter::default() }, |view| {
            let web = Web { workspace, view, entry };
            let mut reader = Reader::new(workspace, view);
            let mut all = web.outgoing();
            all.extend(web.incoming(&mut reader)?);
            let mut similar = web.similar(&mut reader, limit.saturating_add(all.len()))?;
            all.sort_by(|a, b| a.relation.cmp(&b.relation).then(b.hit.score.total_cmp(&a.hit.score)));
            let mut seen = BTreeSet::from([entry.place()]);
            all.retain(|related| seen.insert(related.hit.place.clone()));
            similar.retain(|related| seen.insert(related.hit.place.clone()));

            // A much-linked file would otherwise leave no room for what is similar.
            let before_backlinks = all.partition_point(|related| related.relation < Relation::Backlink);
            all.truncate(before_backlinks.max(limit - similar.len().min(limit / 2)));
            all.extend(similar);
            all.truncate(limit);
            Ok(all)
        })
    }
}

struct Web<'a> {
    workspace: &'a Workspace,
    view: &'a View<'a>,
    entry: EntryRef<'a>,
}

impl Web<'_> {
    fn read(&self, at: usize) -> Option<File> {
        self.workspace.read(Some(&self.view.files[at]).filter(|file| self.view.filter.admits_file(file))?).ok()
    }

    fn outgoing(&self) -> Vec<Related> {
        let (text, files) = (self.entry.text(), self.view.files);
        let follow = |reference: &Reference| {
            let file = self.read(reference.target(self.entry.path(), files)?)?;
            let (index, similarity) = meant(&file, reference, text)?;
            let relation = if reference.is_source { Relation::Source } else { Relation::Link };
            Some(Related::new(file.entry(index), relation, similarity, 1))
        };
        let mut found: Vec<Related> = references::find(text).iter().take(MOST_REFERENCES).filter_map(follow).collect();
        if let Some(day) = promoted_on(self.entry) {
            let logs = (0..files.len()).filter(|&at| files[at].is_log() && files[at].date == Some(day));
            let sources = logs.filter_map(|at| {
                let log = self.read(at)?;
                closest(&log, |_| true, text)
                    .map(|(index, similarity)| Related::new(log.entry(index), Relation::Source, similarity, 1))
            });
            found.extend(sources.max_by(|a, b| a.hit.score.total_cmp(&b.hit.score)));
        }
        found
    }

    fn incoming(&self, reader: &mut Reader) -> Checked<Vec<Related>> {
        let (file, view) = (self.entry.file, self.view);
        let logged_on = file.date.filter(|_| file.is_log());
        let mut candidates = Vec::new();
        for key in [references::file_key(&file.path)].into_iter().chain(logged_on.map(references::day_key)) {
            candidates.extend(
                matches::phrase(view, &[key], false)?
                    .iter()
                    .map(|found| found.entry)
                    .filter(|&entry| view.admits(entry)),
            );
        }
        // Curated entries have no day of their own, or an old one, and matter most.
        candidates.sort_by_cached_key(|&entry| {
            let record = view.record(entry);
            (Reverse((record.is(Trait::Curated), record.day)), view.locate(entry))
        });
        candidates.dedup();
        let own = Corpus::new([self.entry.text()]);
        let found = candidates.into_iter().take(MOST_REFERENCES).filter_map(|candidate| {
            let other = reader.entry(candidate)?;
            let is_this = |found: Option<(usize, f32)>| found.is_some_and(|(index, _)| index == self.entry.index);
            let leads_here = |reference: &Reference| {
                let to_file =
                    reference.target(other.path(), view.files).is_some_and(|at| view.files[at].path == file.path);
                let to_whole_file = reference.lines.is_none() && !reference.is_source;
                to_file
                    && if to_whole_file {
                        other.path() != file.path
                    } else {
                        is_this(meant(file, reference, other.text()))
                    }
            };
            let is_copy = logged_on.is_some()
                && promoted_on(other) == logged_on
                && is_this(closest(file, |_| true, other.text()));
            let similarity = || own.nearest(other.text(), 1).first().map_or(0.0, |found| found.similarity);
            (is_copy || references::find(other.text()).iter().any(leads_here))
                .then(|| Related::new(other, Relation::Backlink, similarity(), 1))
        });
        Ok(found.collect())
    }

    /// By BM25 with the entry as the query, as a share of the score that the entry itself would get.
    fn similar(&self, reader: &mut Reader, limit: usize) -> Checked<Vec<Related>> {
        let (view, terms) = (self.view, words::terms(&gist(&without_secrets(self.entry.text()))));
        let distinct: BTreeSet<&String> = terms.iter().take(MOST_TERMS).collect();
        let (mut scores, mut own_score) = (vec![0.0; view.end() as usize], f32::MIN_POSITIVE);
        for term in distinct {
            let Some(word) = Matches::of_stem(view, term, usize::MAX)? else { continue };
            own_score += word.rarity * saturated(view, 1.0, terms.len() as f32);
            for held in &word.held {
                scores[held.entry as usize] +=
                    word.rarity * saturated(view, held.frequency.min(1.0), view.record(held.entry).length.into());
            }
        }
        let own = view
            .files
            .binary_search_by(|file| file.path.as_str().cmp(self.entry.path()))
            .ok()
            .map(|at| (at, self.entry.index));
        let shares = (0..).zip(scores).map(|(entry, score)| Scored { entry, score: (score / own_score).min(1.0) });
        let mut shortlist =
            Shortlist::new(view, shares.filter(|found| found.score >= LEAST_SHARE && view.locate(found.entry) != own));
        let mut ranked = shortlist.best(limit);
        shortlist::sort(view, &mut ranked);
        let found = shortlist.collapse(&ranked, limit).into_iter();
        Ok(found
            .filter_map(|(found, count)| {
                Some(Related::new(reader.entry(found.entry)?, Relation::Similar, found.score / 2.0, count))
            })
            .collect())
    }
}

fn promoted_on(entry: EntryRef) -> Option<NaiveDate> {
    references::promoted_on(entry.text()).filter(|_| !entry.file.is_raw_record())
}

/// The entry of `file` that a reference in `text` means, and how like `text` it is.
fn meant(file: &File, reference: &Reference, text: &str) -> Option<(usize, f32)> {
    let is_named = |entry: EntryRef| {
        reference.lines.as_ref().is_none_or(|lines| entry.line <= *lines.end() && entry.end_line >= *lines.start())
    };
    // The lines of a source may have shifted since it was copied.
    let shifted = || closest(file, |_| true, text).filter(|_| reference.is_source);
    let first = || {
        let from = reference.lines.as_ref().map_or(0, |lines| *lines.start());
        file.entries().find(|entry| entry.end_line >= from).map(|entry| (entry.index, 0.0))
    };
    closest(file, is_named, text).or_else(shifted).or_else(first)
}

/// A promotion takes in the heading and the lead-in, so they count as part of each entry.
fn closest(file: &File, accepts: impl Fn(EntryRef) -> bool, text: &str) -> Option<(usize, f32)> {
    let entries: Vec<EntryRef> = file.entries().filter(|&entry| !entry.is_lead_in() && accepts(entry)).collect();
    let in_context =
        |entry: &EntryRef| [entry.heading(), entry.lead_in_text().unwrap_or_default(), entry.text()].join("\n");
    let texts: Vec<String> = entries.iter().map(|entry| gist(&in_context(entry))).collect();
    let best = Corpus::new(texts.iter().map(String::as_str)).nearest(&gist(text), 1).pop()?;
    (best.similarity >= LEAST_SIMILARITY).then(|| (entries[best.index].index, best.similarity))
}

/// The text without its dates and OpenClaw's note on a promotion. Those would make all entries of one day alike.
fn gist(text: &str) -> String {
    let mut text = text.rsplit_once("[score=").map_or(text, |(said, _)| said).to_owned();
    dates::find(&text).into_iter().rev().for_each(|date| text.replace_range(date.span, " "));
    text
}
