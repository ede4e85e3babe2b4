//! A few numbers for each file, cached, so that ten years of logs needn't be read to count or check them.

use std::path::Path;

use bytemuck::{Pod, Zeroable};
use foldhash::HashMap;
use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Engine;
use crate::platform::{self, Durability};
use crate::review::{is_substantial, is_suspect};
use crate::workspace::{Listed, Listing, Skipped};

#[derive(Clone, Copy, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Digest {
    /// A hash of the file's path and version.
    key: u64,
    pub entries: u32,
    /// 1 if it has findings of its own.
    suspect: u32,
}

impl Digest {
    pub fn is_suspect(self) -> bool {
        self.suspect != 0
    }
}

/// The checksum of the cache. Another release may find other things, so it doesn't accept this one's.
fn checksum(rows: &[u8]) -> [u8; 8] {
    let release = xxh3_64(concat!(env!("CARGO_PKG_VERSION"), include_str!("../../assets/cues.toml")).as_bytes());
    xxh3_64_with_seed(rows, release).to_le_bytes()
}

/// The cached digests by their keys. A cache that is missing or damaged has none.
fn read_cache(path: &Path) -> HashMap<u64, Digest> {
    let stored = std::fs::read(path).unwrap_or_default();
    let Some((_, rows)) = stored.split_first_chunk().filter(|(sum, rows)| **sum == checksum(rows)) else {
        return HashMap::default();
    };
    let digests = rows.chunks_exact(size_of::<Digest>()).map(bytemuck::pod_read_unaligned::<Digest>);
    digests.map(|digest| (digest.key, digest)).collect()
}

fn write_cache(path: &Path, digests: &[Digest]) {
    let rows: &[u8] = bytemuck::cast_slice(digests);
    // A cache that can't be written only costs time.
    let _ = platform::replace_private_file(path, &[&checksum(rows), rows].concat(), Durability::Cached);
}

impl Engine {
    /// One for each file of `listing`. Files that can't be read move to its `skipped`.
    pub(super) fn digests(&self, listing: &mut Listing) -> Vec<Digest> {
        let path = self.workspace.cache_folder.join("digests");
        let known = read_cache(&path);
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
        write_cache(&path, &digests);
        digests
    }
}
