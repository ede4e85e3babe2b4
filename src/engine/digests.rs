//! A few numbers for each file, cached, so that ten years of logs needn't be read to count or check them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use rayon::prelude::*;
use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Engine;
use crate::platform::{self, Durability};
use crate::review::{is_substantial, is_suspect};
use crate::workspace::{Listed, Listing, Role, Skipped, Tier};

#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Digest {
    /// A hash of the file's path and version.
    key: u64,
    entries: u32,
    /// 1 if it has findings of its own.
    pub suspect: u32,
}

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

impl Engine {
    /// One for each file of `listing`. Files that can't be read move to its `skipped`.
    pub(super) fn digests(&self, listing: &mut Listing) -> Vec<Digest> {
        // Another release may find other things.
        let release = xxh3_64(concat!(env!("CARGO_PKG_VERSION"), include_str!("../../assets/cues.toml")).as_bytes());
        let path = self.workspace.cache_folder.join("digests");
        let stored = std::fs::read(&path).unwrap_or_default();
        let is_sound = |(sum, rows): &(&[u8; 8], &[u8])| u64::from_le_bytes(**sum) == xxh3_64_with_seed(rows, release);
        let rows = stored.split_first_chunk().filter(is_sound).map_or(&[][..], |(_, rows)| rows);
        let rows = rows.chunks_exact(size_of::<Digest>()).map(bytemuck::pod_read_unaligned::<Digest>);
        let known: HashMap<u64, Digest> = rows.map(|digest| (digest.key, digest)).collect();

        let seed = |file: &Listed| file.stamp.version.map(|version| version ^ self.workspace.form(&file.path) as u64);
        let key = |file: &Listed| seed(file).map_or(0, |seed| xxh3_64_with_seed(file.path.as_bytes(), seed));
        let mut digests: Vec<Option<Digest>> =
            listing.files.iter().map(|file| known.get(&key(file)).copied().filter(|digest| digest.key != 0)).collect();
        if !digests.contains(&None) {
            return digests.into_iter().flatten().collect();
        }
        let missing = digests.par_iter_mut().zip(&listing.files).filter(|(digest, _)| digest.is_none());
        let failures: Vec<Skipped> = missing
            .filter_map(|(digest, listed)| match self.read(listed) {
                Ok(file) => {
                    let entries = file.entries().filter(|entry| is_substantial(*entry)).count() as u32;
                    *digest = Some(Digest { key: key(listed), entries, suspect: is_suspect(&file).into() });
                    None
                }
                Err(error) => Some(Skipped { path: listed.path.clone(), error }),
            })
            .collect();
        let mut readable = digests.iter().map(Option::is_some);
        listing.files.retain(|_| readable.next() == Some(true));
        listing.skipped.extend(failures);

        let digests: Vec<Digest> = digests.into_iter().flatten().collect();
        let rows: &[u8] = bytemuck::cast_slice(&digests);
        // A cache that can't be written only costs time.
        let _ = platform::replace_private_file(
            &path,
            &[&xxh3_64_with_seed(rows, release).to_le_bytes(), rows].concat(),
            Durability::Cached,
        );
        digests
    }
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
            members.sort_by_key(|&at| std::cmp::Reverse(listing.files[at].date));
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
