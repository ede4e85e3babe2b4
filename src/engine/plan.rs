//! From approved proposals to the new bytes of each file.

use std::collections::BTreeMap;

use super::{Engine, topics};
use crate::error::{Error, Result};
use crate::markdown::links::{self, LinkKind};
use crate::markdown::{Document, Edit, Encoding, Form, Miss, decode, splice};
use crate::review::{Action, Change, Proposal};
use crate::store::FileWrite;
use crate::workspace::{Listing, read_bytes, templates};

/// Reads a file that is about to be written. None if there is none.
pub(super) type Read<'a> = &'a mut dyn FnMut(&str) -> Result<Option<Vec<u8>>>;

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub writes: Vec<FileWrite>,
    pub written: Vec<Proposal>,
    /// Each with the reason why it goes back to the queue.
    pub rejected: Vec<(Proposal, String)>,
}

struct Original {
    bytes: Option<Vec<u8>>,
    encoding: Encoding,
    document: Document,
}

struct Planner<'a> {
    engine: &'a Engine,
    listing: &'a Listing,
    read: Read<'a>,
    originals: BTreeMap<String, Original>,
}

/// The cards that can't be written, by their position.
type Misses = BTreeMap<usize, String>;

impl Engine {
    pub(super) fn plan(&self, listing: &Listing, proposals: Vec<Proposal>, read: Read) -> Result<Plan> {
        let mut planner = Planner { engine: self, listing, read, originals: BTreeMap::new() };
        let mut promised = Vec::new();
        let mut cards: Vec<(Proposal, Vec<Change>)> = proposals
            .into_iter()
            .map(|proposal| (topics::changes(self, listing, &proposal, &mut promised), proposal))
            .map(|(changes, proposal)| (proposal, changes))
            .collect();
        let is_write = |change: &&Change| !matches!(change.as_edit(), Some(Edit::Keep { .. }));
        for change in cards.iter().flat_map(|(_, changes)| changes).filter(is_write) {
            planner.load(&change.path, true)?;
        }
        let mut rejected = Vec::new();
        loop {
            let mut misses = planner.missing_sources(&cards)?;
            if misses.is_empty() {
                match planner.writes(&cards)? {
                    Ok(writes) => {
                        return Ok(Plan {
                            writes,
                            written: cards.into_iter().map(|(proposal, _)| proposal).collect(),
                            rejected,
                        });
                    }
                    Err(found) => misses = found,
                }
            }
            rejected.extend(misses.into_iter().rev().map(|(at, why)| (cards.remove(at).0, why)));
        }
    }
}

fn changed(path: &str, proposal: &Proposal) -> String {
    format!("{path} changed after you approved \"{}\"", proposal.title)
}

impl Planner<'_> {
    fn load(&mut self, path: &str, for_writing: bool) -> Result<&Original> {
        if !self.originals.contains_key(path) {
            let workspace = &self.engine.workspace;
            let bytes = if for_writing {
                (self.read)(path)?
            } else {
                read_bytes(&workspace.root.join(workspace.name_file(path)?.path))?
            };
            let (text, encoding) = decode(bytes.as_deref().unwrap_or_default());
            self.originals.insert(
                path.into(),
                Original { bytes, encoding, document: Document::parse(text, workspace.form(path)) },
            );
        }
        Ok(&self.originals[path])
    }

    fn missing_sources(&mut self, cards: &[(Proposal, Vec<Change>)]) -> Result<Misses> {
        let mut misses = Misses::new();
        for (at, (proposal, _)) in cards.iter().enumerate() {
            for source in proposal.sources.iter().chain(&proposal.requires) {
                let Some(anchor) = &source.anchor else { continue };
                if self.load(&source.place.path, false)?.document.resolve(anchor).is_none() {
                    misses.insert(at, changed(&source.place.path, proposal));
                }
            }
        }
        Ok(misses.into_iter().chain(self.last_copies(cards)).collect())
    }

    /// A merge that relies on a copy elsewhere fails if that very copy is what it would remove.
    fn last_copies(&self, cards: &[(Proposal, Vec<Change>)]) -> Misses {
        let span = |source: &crate::review::Source| {
            Some((
                source.place.path.clone(),
                self.originals.get(&source.place.path)?.document.resolve(source.anchor.as_ref()?)?,
            ))
        };
        let takes_own_keeper = |proposal: &Proposal| {
            proposal
                .requires
                .iter()
                .filter_map(span)
                .any(|kept| proposal.sources.iter().filter_map(span).any(|taken| taken == kept))
        };
        let found = cards.iter().enumerate().filter(|(_, (proposal, _))| takes_own_keeper(proposal));
        found.map(|(at, (proposal, _))| (at, changed(&proposal.requires[0].place.path, proposal))).collect()
    }

    fn writes(&mut self, cards: &[(Proposal, Vec<Change>)]) -> Result<Result<Vec<FileWrite>, Misses>> {
        let mut by_path: BTreeMap<&str, Vec<(usize, &Action)>> = BTreeMap::new();
        for (at, (_, changes)) in cards.iter().enumerate() {
            changes.iter().for_each(|change| by_path.entry(&change.path).or_default().push((at, &change.action)));
        }
        let (mut texts, mut moves, mut misses) = (BTreeMap::new(), BTreeMap::new(), Misses::new());
        for (&path, actions) in &by_path {
            self.load(path, false)?;
            match self.edited(path, actions) {
                Ok(text) => texts.extend(text.map(|text| (path.to_owned(), text))),
                Err(found) => {
                    misses.extend(found.into_iter().map(|(at, miss)| (at, explain(miss, path, &cards[at].0))))
                }
            }
            if let Some(at) = texts.get(path).and_then(|text| self.last_to_overfill(path, text, actions)) {
                misses.insert(
                    at,
                    format!(
                        "\"{}\" would take {path} past its limit, after which the agent can't add to it",
                        cards[at].0.title
                    ),
                );
            }
            for (at, action) in actions {
                let Action::MoveTo(to) = action else { continue };
                let is_taken = self.load(to, true)?.bytes.is_some()
                    || by_path.contains_key(to.as_str())
                    || moves.values().any(|other| other == to);
                if is_taken
                    || self.originals[path].bytes.is_none()
                    || moves.insert(path.to_owned(), to.clone()).is_some()
                {
                    misses.insert(*at, format!("{path} can't move to {to}: one is gone, or the other exists"));
                }
            }
        }
        if !misses.is_empty() {
            return Ok(Err(misses));
        }
        self.mend_links(&moves, &mut texts)?;
        let is_reencoded = |path: &str| {
            by_path.get(path).is_some_and(|actions| actions.iter().any(|(_, action)| **action == Action::Reencode))
        };
        let mut writes = Vec::new();
        for (path, original) in
            self.originals.iter().filter(|(path, _)| texts.contains_key(*path) || moves.contains_key(*path))
        {
            let encoding = if original.encoding == Encoding::Utf16 && is_reencoded(path) {
                Encoding::Utf8
            } else {
                original.encoding
            };
            let after = texts
                .get(path)
                .map(|text| encoding.encode(text).ok_or_else(|| not_utf8(path, encoding)))
                .transpose()?
                .or(original.bytes.clone());
            match moves.get(path) {
                Some(to) => writes.extend([
                    FileWrite { moved_from: Some(path.clone()), ..FileWrite::new(to, None, after) },
                    FileWrite::new(path, original.bytes.clone(), None),
                ]),
                None => writes
                    .extend((after != original.bytes).then(|| FileWrite::new(path, original.bytes.clone(), after))),
            }
        }
        Ok(Ok(writes))
    }

    /// A file's text after its edits. None if it stays as it is.
    fn edited(&self, path: &str, actions: &[(usize, &Action)]) -> Result<Option<String>, Vec<(usize, Miss)>> {
        let original = &self.originals[path];
        let (owners, edits): (Vec<usize>, Vec<&Edit>) = actions
            .iter()
            .filter_map(|(at, action)| if let Action::Edit(edit) = action { Some((*at, edit)) } else { None })
            .unzip();
        let given = actions
            .iter()
            .find_map(|(_, action)| if let Action::Create(text) = action { Some(text.clone()) } else { None });
        let is_started_by_edit = edits.iter().any(|edit| matches!(edit, Edit::Rewrite { from, .. } if from.is_empty()))
            || original.document.form != Form::Markdown;
        let start =
            given.or_else(|| (!edits.is_empty() && !is_started_by_edit).then(|| templates::starting_text(path)));
        let fresh =
            start.filter(|_| original.bytes.is_none()).map(|text| Document::parse(text, original.document.form));
        let text = splice(fresh.as_ref().unwrap_or(&original.document), &edits)
            .map_err(|misses| misses.into_iter().map(|(edit, miss)| (owners[edit], miss)).collect::<Vec<_>>())?;
        let is_reencoded =
            actions.iter().any(|(_, action)| **action == Action::Reencode) && original.encoding == Encoding::Utf16;
        Ok((fresh.is_some() || is_reencoded || text != original.document.text).then_some(text))
    }

    fn last_to_overfill(&self, path: &str, text: &str, actions: &[(usize, &Action)]) -> Option<usize> {
        let (limit, size) = (self.engine.workspace.setup.hard_limit(path)?, self.engine.measure(text));
        let adds = |(_, action): &&(usize, &Action)| matches!(action, Action::Edit(edit) if edit.text().map_or(0, str::len) > edit.anchor().map_or(0, |anchor| anchor.text.len()));
        actions
            .iter()
            .rfind(adds)
            .filter(|_| size > limit && size > self.engine.measure(&self.originals[path].document.text))
            .map(|(at, _)| *at)
    }

    /// Points links at moved files, and a moved file's own links at what they led to. Logs stay as they are.
    fn mend_links(&mut self, moves: &BTreeMap<String, String>, texts: &mut BTreeMap<String, String>) -> Result<()> {
        let root = &self.engine.workspace.root;
        let mended = |path: &str, text: &str| {
            let home = moves.get(path).map_or(path, String::as_str);
            links::retarget(text, |link| {
                let candidates = link.candidates(path);
                let (which, old) = candidates.iter().enumerate().find(|(_, old)| root.join(old).exists())?;
                let new = moves.get(old).unwrap_or(old);
                match link.kind {
                    LinkKind::Markdown if which == 0 && (new != old || home != path) => {
                        Some(links::relative(home, new))
                    }
                    LinkKind::Markdown if new != old => Some(links::relative("", new)),
                    LinkKind::Mention if new != old && link.target == *old => Some(new.clone()),
                    LinkKind::Wiki if new != old && link.target.contains('/') => {
                        Some(new.strip_suffix(".md").filter(|_| !link.target.ends_with(".md")).unwrap_or(new).into())
                    }
                    _ => None,
                }
            })
        };
        for listed in self.listing.files.iter().filter(|file| !moves.is_empty() && !file.is_raw_record()) {
            let Ok(file) = self.engine.read(listed) else { continue };
            if file.encoding.encode("").is_some()
                && (texts.contains_key(&file.path) || mended(&file.path, file.text()) != file.text())
            {
                // It may have been read as a mere source, without the checks for writing.
                if !texts.contains_key(&file.path) && !moves.contains_key(&file.path) {
                    self.originals.remove(&file.path);
                }
                let current = texts.get(&file.path).unwrap_or(&self.load(&file.path, true)?.document.text);
                let text = mended(&file.path, current);
                texts.insert(file.path.clone(), text);
            }
        }
        Ok(())
    }
}

fn explain(miss: Miss, path: &str, proposal: &Proposal) -> String {
    match miss {
        Miss::Changed => changed(path, proposal),
        Miss::Overlap => format!("\"{}\" touches text in {path} that another approved card changes", proposal.title),
    }
}

fn not_utf8(path: &str, encoding: Encoding) -> Error {
    match encoding {
        Encoding::Utf16 => Error::new(
            format!("{path} is saved as UTF-16, and memtend writes only UTF-8"),
            "nothing was written; approve the file's repair card as well, or save it as UTF-8",
        ),
        _ => Error::new(
            format!("{path} has bytes that aren't UTF-8, which a rewrite would lose"),
            "nothing was written; save it as UTF-8 first (`memtend check` shows the line)",
        ),
    }
}
