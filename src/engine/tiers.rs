//! The size of each tier.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::Serialize;

use super::digests::Digest;
use crate::workspace::{Listing, Role, Tier};

#[derive(Clone, Debug, Serialize)]
pub struct TierSummary {
    pub name: String,
    pub title: String,
    #[serde(skip)]
    pub role: Role,
    pub files: usize,
    /// Absent until the files have been read.
    pub entries: Option<usize>,
    pub bytes: u64,
    /// Its files' positions in the listing, in the order to show them.
    #[serde(skip)]
    pub members: Vec<usize>,
}

impl TierSummary {
    /// The tiers that have files, without counts of entries.
    pub fn uncounted(listing: &Listing) -> Vec<Self> {
        let mut tiers: Vec<(&Arc<Tier>, Vec<usize>)> = Vec::new();
        for (at, file) in listing.files.iter().enumerate() {
            match tiers.iter_mut().find(|(tier, _)| tier.name == file.tier.name) {
                Some((_, members)) => members.push(at),
                None => tiers.push((&file.tier, vec![at])),
            }
        }
        tiers.sort_by_key(|(tier, _)| (tier.role, &tier.name));
        let summarize = |(tier, mut members): (&Arc<Tier>, Vec<usize>)| {
            members.sort_by_key(|&at| Reverse(listing.files[at].date));
            let bytes = members.iter().map(|&at| listing.files[at].stamp.size).sum();
            Self {
                name: tier.name.clone(),
                title: tier.title(),
                role: tier.role,
                files: members.len(),
                entries: None,
                bytes,
                members,
            }
        };
        tiers.into_iter().map(summarize).collect()
    }

    pub(super) fn counted(listing: &Listing, digests: &[Digest]) -> Vec<Self> {
        let count = |tier: Self| Self {
            entries: Some(tier.members.iter().map(|&at| digests[at].entries as usize).sum()),
            ..tier
        };
        Self::uncounted(listing).into_iter().map(count).collect()
    }
}
