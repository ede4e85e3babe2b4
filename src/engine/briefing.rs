//! What the agent is given at the start of a session.

use serde::Serialize;

use super::Engine;
use crate::error::Result;
use crate::markdown::{secrets, syntax};
use crate::runtime::Session;
use crate::search::Query;
use crate::store::Progress;
use crate::workspace::{Listing, Role};

/// The most that relevant entries may add, in the runtime's unit, as a share of its total.
const SHARE_FOR_RELEVANT: usize = 5;
/// The same, in characters, for a runtime that caps no total.
const ROOM_WITHOUT_TOTAL: usize = 8000;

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
        let injected = gauge
            .files
            .iter()
            .filter_map(|file| Some(Block { path: file.path.clone(), text: file.text.clone()?, relevant: false }));
        let mut blocks: Vec<Block> = injected.collect();
        let Some(topic) = topic else { return Ok(blocks) };

        // A session gets no private file by the back door.
        let is_private = |role: Role| matches!(role, Role::Memory | Role::Identity);
        let is_withheld =
            |path: &str| gauge.file(path).is_some_and(|file| file.state == crate::runtime::FileState::Excluded);
        let withheld = listing
            .files
            .iter()
            .filter(|file| is_withheld(&file.path) || (gauge.session != Session::Main && is_private(file.role())));
        let query = Query {
            text: topic.into(),
            limit: 30,
            hidden: withheld.map(|file| file.path.clone()).collect(),
            ..Query::default()
        };
        let mut room = gauge
            .limit
            .map_or(ROOM_WITHOUT_TOTAL, |limit| limit.saturating_sub(gauge.used).min(limit / SHARE_FOR_RELEVANT));
        let given = blocks.len();
        for hit in self.search(&self.index(listing, progress), query)? {
            let text = syntax::item("-", &format!("{} ({})", secrets::redact(&hit.text), hit.place));
            let is_given =
                blocks[..given].iter().any(|block| block.path == hit.place.path && block.text.contains(&hit.text));
            if let Some(left) =
                room.checked_sub(self.measure(&text) + 1).filter(|_| !is_given && blocks.len() < given + 12)
            {
                room = left;
                blocks.push(Block { path: hit.place.path, text, relevant: true });
            }
        }
        Ok(blocks)
    }
}
