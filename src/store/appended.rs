//! `appended.jsonl`: the recent plain appends, so that one that an agent's stale copy wipes out can be offered again.

use std::fs::{File, OpenOptions};
use std::io::{BufRead, BufReader, Write};

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use super::decisions::to_lines;
use super::{Store, Writer, read_own};
use crate::platform::{self, Durability};

pub(super) const FILE: &str = "appended.jsonl";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Appended {
    pub at: DateTime<Utc>,
    pub path: String,
    /// The line at which it began.
    pub line: usize,
    pub text: String,
}

impl Store<'_> {
    /// Oldest first. A damaged record only means that one loss would go unnoticed.
    pub fn appended_since(&self, time: DateTime<Utc>) -> Vec<Appended> {
        let bytes = self.check_format().and_then(|()| read_own(&self.path(FILE))).ok().flatten().unwrap_or_default();
        let records = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        records.filter(|record: &Appended| record.at >= time).collect()
    }

    fn oldest_appended(&self) -> Option<Appended> {
        let file = File::open(Some(self.path(FILE)).filter(|path| path.is_file())?).ok()?;
        serde_json::from_str(&BufReader::new(file).lines().next()?.ok()?).ok()
    }
}

impl Writer<'_> {
    /// Remembers an append for at least `time`. The text is in its file already, so a failure here is no error.
    pub fn note_appended(&self, record: Appended, time: TimeDelta) {
        // Old records go in batches, so that most appends don't rewrite the file.
        if self.oldest_appended().is_some_and(|oldest| self.now - oldest.at < time * 2) {
            let file = self.open(FILE, OpenOptions::new().append(true));
            let _ = file.map(|mut file| file.write_all(&to_lines(&[record])));
        } else {
            let records = [self.appended_since(self.now - time), vec![record]].concat();
            let _ = platform::replace_private_file(&self.path(FILE), &to_lines(&records), Durability::Cached);
        }
    }
}
