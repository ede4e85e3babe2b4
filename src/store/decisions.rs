//! `decisions.jsonl`: one record a line, appended.

use std::fs::OpenOptions;
use std::io::{Read, Seek, SeekFrom};

use chrono::TimeDelta;

use super::append::append_whole;
use super::{FOLDER, Store, Writer, read_own};
use crate::error::{IoContext, Result};
use crate::platform::{self, Durability};
use crate::review::{Ledger, Record};

pub(super) const FILE: &str = "decisions.jsonl";

impl Store<'_> {
    /// What has been decided, and what is wrong with the file, if anything. Good lines count in any case.
    pub fn ledger(&self) -> (Ledger, Option<String>) {
        let mut ledger = Ledger::default();
        let bytes = match self.check_format().and_then(|()| read_own(&self.path(FILE))) {
            Ok(bytes) => bytes.unwrap_or_default(),
            Err(error) => return (ledger, Some(error.to_string())),
        };
        let mut damage = None;
        for (number, line) in (1..).zip(bytes.split_inclusive(|&byte| byte == b'\n')) {
            match serde_json::from_slice(line) {
                Ok(record) => ledger.add(record),
                // An unfinished last line may be one that is being written right now.
                Err(_) if line.trim_ascii().is_empty() || is_cut_short(line) => {}
                Err(_) => {
                    damage = damage
                        .or(Some(format!("line {number} of {FOLDER}/{FILE} is damaged, so a decision may be lost")))
                }
            }
        }
        (ledger, damage)
    }

    /// What has been decided on one card. It parses only the lines that hold the ID.
    pub fn ledger_of(&self, id: &str) -> Result<Ledger> {
        let bytes = read_own(&self.path(FILE))?.unwrap_or_default();
        let mut ledger = Ledger::default();
        for found in memchr::memmem::find_iter(&bytes, id) {
            let start = memchr::memrchr(b'\n', &bytes[..found]).map_or(0, |end| end + 1);
            let end = memchr::memchr(b'\n', &bytes[found..]).map_or(bytes.len(), |length| found + length);
            serde_json::from_slice(&bytes[start..end]).into_iter().for_each(|record| ledger.add(record));
        }
        Ok(ledger)
    }
}

fn is_cut_short(line: &[u8]) -> bool {
    !line.ends_with(b"\n") && serde_json::from_slice::<Record>(line).is_err_and(|error| error.is_eof())
}

pub(super) fn to_lines(records: &[impl serde::Serialize]) -> Vec<u8> {
    records
        .iter()
        .flat_map(|record| serde_json::to_vec(record).unwrap_or_default().into_iter().chain([b'\n']))
        .collect()
}

impl Writer<'_> {
    pub fn record(&self, records: &[Record]) -> Result<()> {
        self.record_lines(to_lines(records))
    }

    pub(super) fn record_lines(&self, mut lines: Vec<u8>) -> Result<()> {
        if lines.is_empty() {
            return Ok(());
        }
        let mut file = self.open(FILE, OpenOptions::new().read(true).append(true))?;
        let mut last = [b'\n'];
        if file.seek(SeekFrom::End(-1)).and_then(|_| file.read_exact(&mut last)).is_ok() && last != [b'\n'] {
            // A record that a crash cut short was never confirmed. Left there, it would read as damage for good.
            let bytes = read_own(&self.path(FILE))?.unwrap_or_default();
            let start = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |end| end + 1);
            if is_cut_short(&bytes[start..]) {
                file.set_len(start as u64).doing("write", self.path(FILE))?;
            } else {
                lines.insert(0, b'\n');
            }
        }
        append_whole(&mut file, &lines).doing("write", self.path(FILE))
    }

    /// Rewrites the file with one line for each decision, and without the text of long-settled proposals.
    pub fn compact_decisions(&self) -> Result<()> {
        let (ledger, damage) = self.ledger();
        if damage.is_some() || self.path(FILE).metadata().map_or(true, |metadata| metadata.len() < 1 << 19) {
            return Ok(());
        }
        let decisions = ledger.decisions.into_values().map(|mut decision| {
            decision.proposal.take_if(|_| decision.state.is_settled() && self.now - decision.at > TimeDelta::days(30));
            Record::from(decision)
        });
        let records: Vec<Record> = decisions.chain(ledger.review_since.map(Record::ReviewSince)).collect();
        platform::replace_private_file(&self.path(FILE), &to_lines(&records), Durability::Synced)
            .doing("write", self.path(FILE))
    }
}
