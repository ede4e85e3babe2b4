//! OpenClaw's record of who last wrote each memory file.
//!
//! The record is a security control. It is opened read-only, and no file is made beside it.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::places::{self, DATABASE};
use crate::runtime::{Host, MEMORY_FILE, USER_FILE, files};

const BUSY_TIMEOUT: Duration = Duration::from_secs(1);
const HAS_TABLE: &str = "SELECT count(*) > 0 FROM sqlite_master WHERE name = 'plugin_state_entries'";
/// OpenClaw gives these rows no lifetime, so `expires_at` is ignored.
const WORKSPACE_ROWS: &str = "
    SELECT substr(entry_key, length(?1) + 2), CAST(value_json AS TEXT) FROM plugin_state_entries
    WHERE plugin_id = 'core:memory-artifact-provenance' AND namespace = 'workspace-files'
      AND entry_key GLOB ?1 || ':*'";

/// Whether OpenClaw leaves this file out of the prompt once it is untrusted.
pub fn is_guarded(path: &str) -> bool {
    path == MEMORY_FILE || path == USER_FILE
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trust {
    /// The agent has never written the file with its own tools.
    Unrecorded,
    /// The file is as the agent left it. An edit by anyone else would doom it.
    Tracked,
    /// The file has changed since, so the agent's next write makes it untrusted.
    AtRisk,
    /// For good: OpenClaw has no reset.
    Untrusted,
}

/// One workspace's part of the record, as it was when read.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TrustRecord {
    /// By the hash of the file's path. Several installs can each have an entry for one file.
    entries: HashMap<String, Vec<Entry>>,
    problem: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    file_hash: String,
    origin_class: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Origin {
    Agent,
    Untrusted,
}

impl TrustRecord {
    pub(in crate::runtime) fn read(host: &Host, root: &Path) -> Self {
        let workspace = sha256(&root.to_string_lossy());
        let mut record = Self::default();
        for database in places::state_folders(host, Some(root)).iter().map(|state| state.join(DATABASE)) {
            let rows = match files::regular_size(&database) {
                Ok(None) => continue,
                Ok(Some(_)) => read_rows(&files::real(&database), &workspace).map_err(|error| describe(&error)),
                Err(cause) => Err(cause.to_string()),
            };
            match rows {
                Ok(rows) => {
                    rows.into_iter().for_each(|(key, entry)| record.entries.entry(key).or_default().push(entry))
                }
                Err(cause) => {
                    _ = record.problem.get_or_insert(format!("{} can't be read ({cause})", database.display()))
                }
            }
        }
        record
    }

    /// The state of a file that now holds `current`.
    pub fn state(&self, path: &str, current: &[u8]) -> Trust {
        // Where installs disagree, the one that a write could still harm decides.
        if self.matching(path, current).any(|entry| entry.origin_class == Origin::Agent) {
            Trust::Tracked
        } else if self.is_untrusted(path) {
            Trust::Untrusted
        } else if self.entries_for(path).is_empty() {
            Trust::Unrecorded
        } else {
            Trust::AtRisk
        }
    }

    pub fn is_untrusted(&self, path: &str) -> bool {
        self.entries_for(path).iter().any(|entry| entry.origin_class == Origin::Untrusted)
    }

    /// Whether these bytes have the stored hash, which makes restoring them safe.
    pub fn is_recorded(&self, path: &str, bytes: &[u8]) -> bool {
        self.matching(path, bytes).next().is_some()
    }

    /// Names a database that exists but can't be read. Its files then wrongly look unrecorded.
    pub fn problem(&self) -> Option<&str> {
        self.problem.as_deref()
    }

    fn entries_for(&self, path: &str) -> &[Entry] {
        self.entries.get(&sha256(path)).map_or(&[], Vec::as_slice)
    }

    /// OpenClaw hashes the text that it read, not the bytes.
    fn matching(&self, path: &str, bytes: &[u8]) -> impl Iterator<Item = &Entry> {
        self.entries_for(path).iter().filter(move |entry| entry.file_hash == sha256(&files::decode(bytes)))
    }
}

fn sha256(text: &str) -> String {
    Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Like OpenClaw, this takes a malformed row for no record.
fn read_rows(database: &Path, workspace: &str) -> rusqlite::Result<Vec<(String, Entry)>> {
    let connection = open(database)?;
    if !connection.query_row(HAS_TABLE, [], |row| row.get::<_, bool>(0))? {
        return Ok(Vec::new());
    }
    let mut statement = connection.prepare(WORKSPACE_ROWS)?;
    let rows = statement.query_map([workspace], |row| {
        let entry = row.get::<_, Option<String>>(1)?.and_then(|json| serde_json::from_str(&json).ok());
        Ok(Some(row.get(0)?).zip(entry))
    })?;
    rows.filter_map(Result::transpose).collect()
}

/// Even a read-only connection creates SQLite's `-wal` and `-shm` files, unless it is told how to
/// do without whichever is absent.
fn open(database: &Path) -> rusqlite::Result<Connection> {
    let has_companion = |suffix: &str| {
        let mut path = database.as_os_str().to_owned();
        path.push(suffix);
        Path::new(&path).is_file()
    };
    let (has_log, has_index) = (has_companion("-wal"), has_companion("-shm"));
    let option = match (has_log, has_index) {
        (false, _) => "immutable=1",
        (true, true) => "readonly_shm=1",
        // Left by a crash or a copy. In exclusive mode the index stays in memory, and this VFS takes no real lock.
        (true, false) if cfg!(windows) => "vfs=win32-none",
        (true, false) => "vfs=unix-none",
    };
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(format!("file:{}?mode=ro&{option}", uri_path(database)), flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if has_log && !has_index {
        connection.pragma_update(None, "locking_mode", "exclusive")?;
    }
    Ok(connection)
}

fn uri_path(path: &Path) -> String {
    let escape = |&byte: &u8| match byte {
        b'/' | b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    path.as_os_str().as_encoded_bytes().iter().map(escape).collect()
}

/// SQLite's own message, without the statement that rusqlite adds to some.
fn describe(error: &rusqlite::Error) -> String {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } => msg.clone(),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests;
