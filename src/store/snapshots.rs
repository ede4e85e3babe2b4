//! Snapshots: plain `.tar.gz` files of every memory file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::PathBuf;

use chrono::{DateTime, NaiveDateTime, TimeDelta, Utc};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde::{Deserialize, Serialize};

use super::reading::{BRIEFLY, read_quietly};
use super::{Store, Writer, names_in, read_json, write_json};
use crate::error::{Error, IoContext, Result};
use crate::platform::{self, Against};
use crate::workspace::{Listing, MAX_FILE_BYTES, read_bytes};

const ID_FORMAT: &str = "%Y%m%d-%H%M%S";
const ALWAYS_KEPT: usize = 3;
const LATEST: &str = "snapshots/latest.json";

/// Called with the steps done and the steps in all.
pub type Progress<'a> = &'a (dyn Fn(usize, usize) + Sync);

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Snapshot {
    pub id: String,
    pub at: DateTime<Utc>,
    pub bytes: u64,
    /// Relative to the workspace.
    pub path: String,
}

/// What the newest snapshot holds, so that nobody has to unpack it to notice a loss.
#[derive(Debug, Serialize, Deserialize)]
pub struct Latest {
    pub id: String,
    /// When it was last found to match the workspace.
    pub current_at: DateTime<Utc>,
    pub last_operation: u64,
    pub sizes: BTreeMap<String, u64>,
}

type Hashes = BTreeMap<String, blake3::Hash>;

impl Store<'_> {
    /// Newest first.
    pub fn snapshots(&self) -> Vec<Snapshot> {
        let describe = |name: String| {
            let id = name.strip_suffix(".tar.gz")?.to_owned();
            let metadata = self.archive(&id).metadata().ok().filter(fs::Metadata::is_file)?;
            let at = time_in_name(&id).or(metadata.modified().ok().map(Into::into))?;
            Some(Snapshot { path: format!("{}/snapshots/{name}", super::FOLDER), id, at, bytes: metadata.len() })
        };
        let mut snapshots: Vec<Snapshot> = names_in(&self.path("snapshots")).into_iter().filter_map(describe).collect();
        snapshots.sort_by(|a, b| (b.at, b.id.len(), &b.id).cmp(&(a.at, a.id.len(), &a.id)));
        snapshots
    }

    /// `id` may also be `latest`.
    pub fn snapshot(&self, id: &str) -> Result<Snapshot> {
        let found = self.snapshots().into_iter().find(|snapshot| snapshot.id == id || id == "latest");
        found.ok_or_else(|| Error::new(format!("there is no snapshot {id}"), "`memtend snapshot list` shows them"))
    }

    pub fn latest_snapshot(&self) -> Option<Latest> {
        read_json::<Latest>(&self.path(LATEST))
            .ok()
            .flatten()
            .filter(|latest| !latest.id.contains('/') && self.archive(&latest.id).exists())
    }

    pub(super) fn archive(&self, id: &str) -> PathBuf {
        self.path("snapshots").join(format!("{id}.tar.gz"))
    }

    /// Calls `visit` with each file's path and content. A member that could lead out of the workspace is an error.
    pub fn unpack(&self, id: &str, mut visit: impl FnMut(&str, Vec<u8>) -> Result<()>) -> Result<()> {
        self.read_archive(id, &self.archive(id), |path, _, bytes| visit(path, bytes))
    }

    /// The files that only their owner could read.
    pub fn private_in(&self, id: &str) -> Result<BTreeSet<String>> {
        let mut private = BTreeSet::new();
        self.read_archive(id, &self.archive(id), |path, header, _| {
            private.extend(header.mode().is_ok_and(platform::is_private_mode).then(|| path.to_owned()));
            Ok(())
        })?;
        Ok(private)
    }

    pub(super) fn read_archive(
        &self,
        id: &str,
        archive: &std::path::Path,
        mut visit: impl FnMut(&str, &tar::Header, Vec<u8>) -> Result<()>,
    ) -> Result<()> {
        let refuse = |cause: String| {
            Error::new(
                format!("snapshot {id} {cause}"),
                "nothing was written; use another from `memtend snapshot list`",
            )
        };
        let damaged = |error: io::Error| refuse(format!("is damaged: {error}"));
        let mut archive = tar::Archive::new(GzDecoder::new(BufReader::new(File::open(archive).map_err(damaged)?)));
        for member in archive.entries().map_err(damaged)? {
            let mut member = member.map_err(damaged)?;
            let (name, header) = (String::from_utf8_lossy(&member.path_bytes()).into_owned(), member.header().clone());
            let is_plain = header.entry_type().is_file() && member.size() <= MAX_FILE_BYTES;
            match crate::markdown::links::join("", &name).filter(|_| !name.split('/').any(|part| part == "..")) {
                Some(_) if header.entry_type().is_dir() => {}
                Some(path) if is_plain => {
                    let mut bytes = Vec::new();
                    member.read_to_end(&mut bytes).map_err(damaged)?;
                    visit(&path, &header, bytes)?;
                }
                _ => return Err(refuse(format!("holds {name}, which is not a plain file inside the workspace"))),
            }
        }
        // The checksum comes last.
        io::copy(&mut archive.into_inner().take(MAX_FILE_BYTES), &mut io::sink()).map(drop).map_err(damaged)
    }

    fn hashes(&self, id: &str, archive: &std::path::Path, tick: &mut dyn FnMut()) -> Result<Hashes> {
        let mut hashes = Hashes::new();
        self.read_archive(id, archive, |path, _, bytes| {
            hashes.insert(path.into(), blake3::hash(&bytes));
            tick();
            Ok(())
        })?;
        Ok(hashes)
    }
}

/// None for an archive that the user has renamed, which is then theirs to remove.
fn time_in_name(id: &str) -> Option<DateTime<Utc>> {
    let (time, rest) = NaiveDateTime::parse_and_remainder(id, ID_FORMAT).ok()?;
    rest.chars().all(|c| c == '-' || c.is_ascii_digit()).then(|| time.and_utc())
}

impl Writer<'_> {
    /// The snapshot of the workspace as it is, and whether it is new.
    pub fn snapshot_now(&self, listing: &Listing, progress: Progress) -> Result<(Snapshot, bool)> {
        let sizes: BTreeMap<String, u64> =
            listing.files.iter().map(|file| (file.path.clone(), file.stamp.size)).collect();
        let current = self.snapshots().into_iter().next().filter(|newest| self.is_current(newest, &sizes));
        let is_new = current.is_none();
        let id = current.map_or_else(|| self.pack_workspace(listing, progress), |snapshot| Ok(snapshot.id))?;
        let latest = Latest { id, current_at: self.now, last_operation: self.newest_operation(), sizes };
        write_json(&self.path(LATEST), &latest)?;
        Ok((self.snapshot(&latest.id)?, is_new))
    }

    fn is_current(&self, newest: &Snapshot, sizes: &BTreeMap<String, u64>) -> bool {
        if self.latest_snapshot().is_some_and(|latest| latest.id == newest.id && latest.sizes != *sizes) {
            return false;
        }
        let is_same = |(path, hash): (&String, &blake3::Hash)| matches!(read_bytes(&self.workspace.root.join(path)), Ok(Some(bytes)) if blake3::hash(&bytes) == *hash);
        let held = self.hashes(&newest.id, &self.archive(&newest.id), &mut || ());
        held.is_ok_and(|held| held.keys().eq(sizes.keys()) && held.iter().all(is_same))
    }

    /// Gives the new snapshot's ID.
    fn pack_workspace(&self, listing: &Listing, progress: Progress) -> Result<String> {
        let stem = self.now.format(ID_FORMAT).to_string();
        let mut ids = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}-{number}")));
        let id = ids.find(|id| !self.archive(id).exists()).unwrap_or_default();
        // Each file is packed, and then read back.
        let (total, mut done) = (2 * listing.files.len(), 0);
        let mut tick = || {
            done += 1;
            progress(done.min(total), total);
        };
        self.pack(&id, &mut tick, |add| {
            for file in &listing.files {
                let path = self.workspace.root.join(&file.path);
                let Some(quiet) = read_quietly(&path, Against::Writers, BRIEFLY)? else { continue };
                let mut header = tar::Header::new_gnu();
                header.set_metadata(&quiet.file.metadata().doing("read", &file.path)?);
                drop(quiet.file);
                add(&file.path, header, &quiet.bytes)?;
            }
            Ok(())
        })?;
        Ok(id)
    }

    /// Writes an archive of what `fill` adds, reads it back, and only then gives it its name.
    pub(super) fn pack(
        &self,
        id: &str,
        tick: &mut dyn FnMut(),
        fill: impl FnOnce(&mut dyn FnMut(&str, tar::Header, &[u8]) -> Result<()>) -> Result<()>,
    ) -> Result<()> {
        let (folder, archive) = (self.path("snapshots"), self.archive(id));
        platform::create_private_folder(&folder).doing("create", &folder)?;
        self.remove_drafts()?;
        let draft = tempfile::NamedTempFile::new_in(&folder).doing("write", &archive)?;
        let mut packer = tar::Builder::new(GzEncoder::new(draft.as_file(), Compression::new(2)));
        let mut packed = Hashes::new();
        fill(&mut |path, mut header, bytes| {
            header.set_size(bytes.len() as u64);
            header.set_entry_type(tar::EntryType::Regular);
            packed.insert(path.into(), blake3::hash(bytes));
            tick();
            packer.append_data(&mut header, path, bytes).doing("write", &archive)
        })?;
        packer.into_inner().and_then(GzEncoder::finish).and_then(File::sync_all).doing("write", &archive)?;
        if self.hashes(id, draft.path(), tick)? != packed {
            return Err(Error::new(format!("snapshot {id} didn't read back as it was written"), "check the disk"));
        }
        draft
            .persist(&archive)
            .map_err(io::Error::from)
            .and_then(|_| platform::sync_folder(&folder))
            .doing("write", &archive)
    }

    /// Removes expired snapshots, and says how many.
    pub fn prune_snapshots(&self) -> Result<usize> {
        let kept_for = TimeDelta::days(self.workspace.settings.ages.snapshot_days.into());
        let expired: Vec<Snapshot> = self
            .snapshots()
            .into_iter()
            .filter(|snapshot| time_in_name(&snapshot.id).is_some())
            .skip(ALWAYS_KEPT)
            .filter(|snapshot| self.now - snapshot.at > kept_for)
            .collect();
        expired
            .iter()
            .try_for_each(|snapshot| fs::remove_file(self.archive(&snapshot.id)).doing("remove", &snapshot.path))?;
        Ok(expired.len())
    }
}
