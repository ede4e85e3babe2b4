//! What the agent is given at the start of a session.

use std::cell::LazyCell;

use serde::Serialize;

use super::Engine;
use crate::budget::{FileGauge, Gauge};
use crate::error::Result;
use crate::markdown::{secrets, syntax};
use crate::review::in_setting;
use crate::runtime::{FileState, Session};
use crate::search::{Hit, Query};
use crate::store::Progress;
use crate::workspace::{Listed, Listing, Role};

/// The most that relevant entries may add, in the runtime's unit, as a share of its total.
const SHARE_FOR_RELEVANT: usize = 5;
/// The same, in characters, for a runtime that caps no total.
const ROOM_WITHOUT_TOTAL: usize = 8000;
const MOST_RELEVANT: usize = 12;
/// One unit long in every runtime's count, and in no ordinary text.
const BLANK: char = '\u{1a}';

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Block {
    pub path: String,
    pub text: String,
    /// Found by search, and not part of what the runtime loads.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub relevant: bool,
}

impl Block {
    /// The blocks as one text, each file under its path.
    pub fn join(blocks: &[Self]) -> String {
        let (given, relevant) = blocks.split_at(blocks.partition_point(|block| !block.relevant));
        let files = given.iter().map(|block| format!("## {}\n\n{}\n", block.path, block.text));
        let found =
            relevant.iter().fold(String::from("## Relevant entries\n\n"), |text, block| text + &block.text + "\n");
        files.chain((!relevant.is_empty()).then_some(found)).collect::<Vec<_>>().join("\n")
    }
}

impl Engine {
    /// The runtime's blocks in load order, then the entries most relevant to `topic` that fit and aren't among them.
    pub fn briefing(
        &self,
        listing: &Listing,
        session: Session,
        topic: Option<&str>,
        progress: Progress,
    ) -> Result<Vec<Block>> {
        let gauge = self.gauge(listing, session);
        Ok([injected(&gauge), self.relevant(listing, &gauge, topic, progress)?].concat())
    }

    /// The same with secrets masked before the runtime cuts, since half a secret can't be recognised.
    pub fn masked_briefing(
        &self,
        listing: &Listing,
        session: Session,
        topic: Option<&str>,
        progress: Progress,
    ) -> Result<Vec<Block>> {
        let gauge = self.gauge(listing, session);
        let cut = gauge.files.iter().filter(|file| file.state == FileState::Cut);
        let overlay = cut.map(|file| (file.path.clone(), Some(blanked(&file.source)))).collect();
        let mut blocks = injected(&self.gauge_with(listing, session, &overlay));
        for block in &mut blocks {
            block.text = secrets::mask(&with_masks_for_blanks(&block.text)).into_owned();
        }
        Ok([blocks, self.relevant(listing, &gauge, topic, progress)?].concat())
    }

    fn relevant(
        &self,
        listing: &Listing,
        gauge: &Gauge,
        topic: Option<&str>,
        progress: Progress,
    ) -> Result<Vec<Block>> {
        let Some(topic) = topic else { return Ok(Vec::new()) };
        // A session gets no private file by the back door.
        let main_only = LazyCell::new(|| self.for_main_sessions_only(listing));
        let is_withheld = |file: &&Listed| {
            let is_private =
                gauge.session != Session::Main && (file.role() == Role::Identity || main_only.contains(&file.path));
            is_private || gauge.file(&file.path).is_some_and(|file| file.state == FileState::Excluded)
        };
        let hidden = listing.files.iter().filter(is_withheld).map(|file| file.path.clone()).collect();
        let query = Query { text: topic.into(), limit: 3 * MOST_RELEVANT, hidden, ..Query::default() };
        let is_given = |hit: &Hit| {
            let given = gauge.file(&hit.place.path).and_then(|file| file.text.as_ref());
            given.is_some_and(|text| text.contains(&hit.text))
        };
        let room_within = |limit: usize| limit.saturating_sub(gauge.used).min(limit / SHARE_FOR_RELEVANT);
        let mut room = gauge.limit.map_or(ROOM_WITHOUT_TOTAL, room_within);
        let (mut blocks, mut files) = (Vec::new(), foldhash::HashMap::default());
        for hit in self.search(&self.index(listing, progress), query)?.into_iter().filter(|hit| !is_given(hit)) {
            let read = || listing.get(&hit.place.path).and_then(|file| self.read(file).ok());
            let Some(file) = files.entry(hit.place.path.clone()).or_insert_with(read) else { continue };
            let same = file.entries().filter(|entry| entry.text() == hit.text);
            let Some(entry) = same.min_by_key(|entry| entry.line.abs_diff(hit.place.line)) else { continue };
            let text =
                syntax::item("-", &format!("{} ({})", in_setting(entry, &secrets::redact(&hit.text)), hit.place));
            if let Some(left) = room.checked_sub(self.measure(&text) + 1) {
                room = left;
                blocks.push(Block { path: hit.place.path, text, relevant: true });
            }
            if blocks.len() == MOST_RELEVANT {
                break;
            }
        }
        Ok(blocks)
    }
}

fn injected(gauge: &Gauge) -> Vec<Block> {
    let block = |file: &FileGauge| Some(Block { path: file.path.clone(), text: file.text.clone()?, relevant: false });
    gauge.files.iter().filter_map(block).collect()
}

/// `text` with a blank for each character of its secrets, so that it is cut at the same places.
fn blanked(text: &str) -> String {
    let mut out = text.to_owned();
    for secret in secrets::find(text).into_iter().rev() {
        let blanks = text[secret.span.clone()].replace(|c| c != '\n' && c != '\r', &BLANK.to_string());
        out.replace_range(secret.span, &blanks);
    }
    out
}

fn with_masks_for_blanks(text: &str) -> String {
    let mut characters: Vec<char> = text.chars().collect();
    characters.dedup_by(|a, b| *a == BLANK && *b == BLANK);
    String::from_iter(characters).replace(BLANK, secrets::MASK)
}
