//! From approved proposals to the new bytes of each file.

use std::collections::{BTreeMap, BTreeSet};

use super::{Engine, topics};
use crate::error::{Error, Result};
use crate::markdown::links::{self, LinkKind};
use crate::markdown::{Document, Edit, Encoding, Form, Miss, decode, splice};
use crate::review::{Action, Change, Proposal, Source};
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

/// An approved proposal, and the changes that it comes to.
struct Card {
    proposal: Proposal,
    changes: Vec<Change>,
}

/// What one card, known by its position, does to one file.
struct Step<'a> {
    card: usize,
    action: &'a Action,
}

/// Why cards can't be written, by their position.
type Misses = BTreeMap<usize, String>;

/// What a set of cards makes of the files.
#[derive(Default)]
struct Outcome {
    texts: BTreeMap<String, String>,
    /// From the old path to the new.
    moves: BTreeMap<String, String>,
    /// Files that turn from UTF-16 into UTF-8.
    reencoded: BTreeSet<String>,
    misses: Misses,
}

impl Engine {
    pub(super) fn plan(&self, listing: &Listing, proposals: Vec<Proposal>, read: Read) -> Result<Plan> {
        let mut planner = Planner { engine: self, listing, read, originals: BTreeMap::new() };
        let mut promised = Vec::new();
        let mut cards: Vec<Card> = proposals
            .into_iter()
            .map(|proposal| Card { changes: topics::changes(self, listing, &proposal, &mut promised), proposal })
            .collect();
        let is_write = |change: &&Change| !matches!(change.as_edit(), Some(Edit::Keep { .. }));
        for change in cards.iter().flat_map(|card| &card.changes).filter(is_write) {
            planner.load_for_writing(&change.path)?;
        }
        let mut rejected = Vec::new();
        loop {
            let outcome = planner.outcome(&cards)?;
            if outcome.misses.is_empty() {
                let mut writes = planner.writes(outcome)?;
                for write in writes.iter_mut().filter(|write| write.before.is_none()) {
                    write.is_private = cards.iter().any(|card| planner.brings_private_text(card, &write.path));
                }
                return Ok(Plan { writes, written: cards.into_iter().map(|card| card.proposal).collect(), rejected });
            }
            rejected.extend(outcome.misses.into_iter().rev().map(|(at, why)| (cards.remove(at).proposal, why)));
        }
    }
}

impl Step<'_> {
    fn edit(&self) -> Option<&Edit> {
        if let Action::Edit(edit) = self.action { Some(edit) } else { None }
    }
}

impl Original {
    /// What a file that doesn't exist yet holds before its edits, if anything.
    fn fresh_start(&self, path: &str, steps: &[Step], edits: &[&Edit]) -> Option<Document> {
        if self.bytes.is_some() {
            return None;
        }
        let given =
            steps.iter().find_map(|step| if let Action::Create(text) = step.action { Some(text) } else { None });
        let is_written_whole = edits.iter().any(|edit| matches!(edit, Edit::Rewrite { from, .. } if from.is_empty()));
        let takes_template = !edits.is_empty() && !is_written_whole && self.document.form == Form::Markdown;
        let text = given.cloned().or_else(|| takes_template.then(|| templates::starting_text(path)))?;
        Some(Document::parse(text, self.document.form))
    }
}

fn changed(path: &str, proposal: &Proposal) -> String {
    format!("{path} changed after you approved \"{}\"", proposal.title)
}

impl Planner<'_> {
    fn load_for_writing(&mut self, path: &str) -> Result<&Original> {
        if !self.originals.contains_key(path) {
            let bytes = (self.read)(path)?;
            self.remember(path, bytes);
        }
        Ok(&self.originals[path])
    }

    /// A file that is only a source may be read-only, or open in another program.
    fn load(&mut self, path: &str) -> Result<&Original> {
        if !self.originals.contains_key(path) {
            let workspace = &self.engine.workspace;
            self.remember(path, read_bytes(&workspace.root.join(workspace.name_file(path)?.path))?);
        }
        Ok(&self.originals[path])
    }

    fn remember(&mut self, path: &str, bytes: Option<Vec<u8>>) {
        let (text, encoding) = decode(bytes.as_deref().unwrap_or_default());
        let document = Document::parse(text, self.engine.workspace.form(path));
        self.originals.insert(path.into(), Original { bytes, encoding, document });
    }

    /// Whether a card puts text into the new file `path` that other users of the machine couldn't read so far.
    fn brings_private_text(&self, card: &Card, path: &str) -> bool {
        let is_private = |source: &Source| {
            let from = &source.place.path;
            self.listing.is_private(from) || (from == path && self.engine.was_private(self.listing, path))
        };
        card.changes.iter().any(|change| change.path == path) && card.proposal.sources.iter().any(is_private)
    }

    fn missing_sources(&mut self, cards: &[Card]) -> Result<Misses> {
        let mut misses = Misses::new();
        for (at, Card { proposal, .. }) in cards.iter().enumerate() {
            for source in proposal.sources.iter().chain(&proposal.requires) {
                let Some(anchor) = &source.anchor else { continue };
                if self.load(&source.place.path)?.document.resolve(anchor).is_none() {
                    misses.insert(at, changed(&source.place.path, proposal));
                }
            }
            if self.takes_last_copy(proposal) {
                misses.insert(at, changed(&proposal.requires[0].place.path, proposal));
            }
        }
        Ok(misses)
    }

    /// A merge that relies on a copy elsewhere fails if that very copy is what it would remove.
    fn takes_last_copy(&self, proposal: &Proposal) -> bool {
        let locate = |source: &Source| {
            let span = self.originals.get(&source.place.path)?.document.resolve(source.anchor.as_ref()?)?;
            Some((source.place.path.clone(), span))
        };
        let is_taken = |kept| proposal.sources.iter().filter_map(locate).any(|taken| taken == kept);
        proposal.requires.iter().filter_map(locate).any(is_taken)
    }

    fn outcome(&mut self, cards: &[Card]) -> Result<Outcome> {
        let mut outcome = Outcome { misses: self.missing_sources(cards)?, ..Outcome::default() };
        if !outcome.misses.is_empty() {
            return Ok(outcome);
        }
        let mut by_path: BTreeMap<&str, Vec<Step>> = BTreeMap::new();
        for (card, Card { changes, .. }) in cards.iter().enumerate() {
            for change in changes {
                by_path.entry(&change.path).or_default().push(Step { card, action: &change.action });
            }
        }
        for (&path, steps) in &by_path {
            self.load(path)?;
            self.edit(path, steps, cards, &mut outcome);
            for step in steps {
                let Action::MoveTo(to) = step.action else { continue };
                let is_taken = self.load_for_writing(to)?.bytes.is_some()
                    || by_path.contains_key(to.as_str())
                    || outcome.moves.values().any(|other| other == to);
                if is_taken || self.originals[path].bytes.is_none() || outcome.moves.contains_key(path) {
                    let why = format!("{path} can't move to {to}: one is gone, or the other exists");
                    outcome.misses.insert(step.card, why);
                } else {
                    outcome.moves.insert(path.to_owned(), to.clone());
                }
            }
        }
        Ok(outcome)
    }

    /// Adds a file's new text to `outcome`, or else the cards that fail on it.
    fn edit(&self, path: &str, steps: &[Step], cards: &[Card], outcome: &mut Outcome) {
        let original = &self.originals[path];
        let (owners, edits): (Vec<usize>, Vec<&Edit>) =
            steps.iter().filter_map(|step| Some((step.card, step.edit()?))).unzip();
        let fresh = original.fresh_start(path, steps, &edits);
        let text = match splice(fresh.as_ref().unwrap_or(&original.document), &edits) {
            Ok(text) => text,
            Err(misses) => {
                for (edit, miss) in misses {
                    outcome.misses.insert(owners[edit], explain(miss, path, &cards[owners[edit]].proposal));
                }
                return;
            }
        };
        if let Some(at) = self.last_to_overfill(path, &text, steps) {
            let title = &cards[at].proposal.title;
            let why = format!("\"{title}\" would take {path} past its limit, after which the agent can't add to it");
            outcome.misses.insert(at, why);
        }
        if original.encoding == Encoding::Utf16 && steps.iter().any(|step| *step.action == Action::Reencode) {
            outcome.reencoded.insert(path.to_owned());
        }
        if fresh.is_some() || outcome.reencoded.contains(path) || text != original.document.text {
            outcome.texts.insert(path.to_owned(), text);
        }
    }

    fn last_to_overfill(&self, path: &str, text: &str, steps: &[Step]) -> Option<usize> {
        let limit = self.engine.workspace.setup.hard_limit(path)?;
        let old_size = self.engine.measure(&self.originals[path].document.text);
        let adds = |edit: &Edit| edit.text().map_or(0, str::len) > edit.anchor().map_or(0, |anchor| anchor.text.len());
        let last = steps.iter().rfind(|step| step.edit().is_some_and(adds))?;
        (self.engine.measure(text) > limit.max(old_size)).then_some(last.card)
    }

    fn writes(&mut self, Outcome { mut texts, moves, reencoded, .. }: Outcome) -> Result<Vec<FileWrite>> {
        self.mend_links(&moves, &mut texts)?;
        let mut writes = Vec::new();
        for (path, original) in &self.originals {
            let encoding = if reencoded.contains(path) { Encoding::Utf8 } else { original.encoding };
            let after = match texts.get(path) {
                Some(text) => Some(encoding.encode(text).ok_or_else(|| not_utf8(path, encoding))?),
                None => original.bytes.clone(),
            };
            if let Some(to) = moves.get(path) {
                writes.push(FileWrite { moved_from: Some(path.clone()), ..FileWrite::new(to, None, after) });
                writes.push(FileWrite::new(path, original.bytes.clone(), None));
            } else if after != original.bytes {
                writes.push(FileWrite::new(path, original.bytes.clone(), after));
            }
        }
        Ok(writes)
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
                let current = texts.get(&file.path).unwrap_or(&self.load_for_writing(&file.path)?.document.text);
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
