//! Carries over what an agent wrote to a file after we had read it, and so to the displaced copy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::append::{append_whole, open_to_append};
use super::checkpoint::checkpoint;
use super::reading::{Quiet, live_bytes, read_live};
use super::sweep::{WATCH_TIME, Watch};
use super::{FileWrite, Writer, line_hashes};
use crate::error::{IoContext, Result};
use crate::markdown::{Form, decode};
use crate::platform::{Against, Lease};
use crate::review::{Decision, Kind, State, manual};
use crate::workspace::Fingerprint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct LateLine {
    bytes: Vec<u8>,
    /// How often the live file holds this line once it has been carried over.
    copies: usize,
}

/// Live files, read once a sweep.
#[derive(Default)]
pub(super) struct LiveFiles(HashMap<PathBuf, Vec<u8>>);

impl LiveFiles {
    fn read(&mut self, real: &Path) -> Result<&[u8]> {
        if !self.0.contains_key(real) {
            self.0.insert(real.into(), live_bytes(real)?);
        }
        Ok(&self.0[real])
    }
}

fn split(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

/// How many lines end in `line`: an agent's append to a file without a final newline runs on from the last line.
fn count(bytes: &[u8], line: &[u8]) -> usize {
    let line = line.trim_ascii();
    let ends_a_line =
        |at: &usize| bytes[at + line.len()..].iter().find(|byte| **byte != b' ').is_none_or(u8::is_ascii_whitespace);
    if line.is_empty() { 0 } else { memchr::memmem::find_iter(bytes, line).filter(ends_a_line).count() }
}

/// Where the lines start that `displaced` has at its end, and `base` hasn't.
fn start_of_tail(base: &[u8], displaced: &[u8]) -> usize {
    if displaced.starts_with(base) {
        return base.len();
    }
    let known = line_hashes(base);
    let new = split(displaced).rev().take_while(|line| line_hashes(line).is_disjoint(&known));
    displaced.len() - new.map(<[u8]>::len).sum::<usize>()
}

/// What to append to `text` so that `lines` start on a line of their own.
fn on_new_line(text: &[u8], lines: &[u8]) -> Vec<u8> {
    let is_apart = text.is_empty() || text.ends_with(b"\n") || lines.starts_with(b"\n") || lines.starts_with(b"\r\n");
    let ending = if is_apart { "" } else { crate::markdown::lines::ending(&decode(text).0) };
    [ending.as_bytes(), lines].concat()
}

impl Writer<'_> {
    /// Gives the lines that a displaced file has gained since the last look, and queues any other change.
    pub(super) fn examine(&self, watch: &Watch, displaced: &Quiet, written: &FileWrite) -> Result<Vec<LateLine>> {
        let (base, bytes) = (written.before.as_deref().unwrap_or_default(), &displaced.bytes[..]);
        let takes_lines = self.workspace.form(&watch.path) != Form::Conversation;
        let is_open = displaced.lease == Lease::Busy;
        let is_half_rewritten = is_open && !(takes_lines && bytes.starts_with(base));
        if bytes == base || is_half_rewritten {
            return Ok(Vec::new());
        }
        let (head, tail) = bytes.split_at(if takes_lines { start_of_tail(base, bytes) } else { bytes.len() });
        if head != base && !(takes_lines && self.only_lacks_our_changes(watch, base, head)) {
            self.queue_conflict(watch, base, head)?;
        }
        let mut journaled = watch.late_lines.iter().peekable();
        let new: Vec<&[u8]> = split(tail)
            .filter(|line| !is_open || line.ends_with(b"\n"))
            .filter(|line| journaled.next_if(|known| known.bytes == *line).is_none())
            .collect();
        if new.is_empty() {
            return Ok(Vec::new());
        }
        let live = live_bytes(&self.workspace.real_path(&watch.heir)?)?;
        let ours = written.after.as_deref().unwrap_or(base);
        // Unless the agent has since saved its own version, the live file can't hold these lines yet.
        let is_still_ours = !watch.is_rebuilt && live.starts_with(ours) && !live.starts_with(bytes);
        let copies_so_far = |line: &[u8]| {
            let earlier = watch.late_lines.iter().rfind(|late| late.bytes == line).map_or(0, |late| late.copies);
            earlier.max(if is_still_ours { count(&live, line) } else { count(base, line).min(count(ours, line)) })
        };
        let mut counts: HashMap<&[u8], usize> = HashMap::default();
        let numbered = new.into_iter().map(|line| {
            let copies = counts.entry(line.trim_ascii()).or_insert_with(|| copies_so_far(line));
            *copies += 1;
            LateLine { bytes: line.to_vec(), copies: *copies }
        });
        Ok(numbered.collect())
    }

    /// An agent that saves an older copy seems to take back what we have just written. That is no change of its own.
    fn only_lacks_our_changes(&self, watch: &Watch, base: &[u8], saved: &[u8]) -> bool {
        let mut ours = BTreeSet::<Fingerprint>::new();
        let watches = self.watches();
        for earlier in watches.iter().filter(|other| other.heir == watch.path && other.operation < watch.operation) {
            ours.extend(earlier.late_lines.iter().flat_map(|line| line_hashes(&line.bytes)));
            let operation = self.operation(earlier.operation).ok();
            let record = operation.as_ref().and_then(|operation| operation.file(&watch.path));
            ours.extend(record.into_iter().flat_map(|record| record.added.union(&record.removed)));
        }
        let differing = &line_hashes(base) ^ &line_hashes(saved);
        !ours.is_empty() && differing.is_subset(&ours)
    }

    /// Appends the late lines that the live file lacks, and says whether there were any. Doing so twice adds nothing.
    pub(super) fn carry(&mut self, watch: &mut Watch, live: &mut LiveFiles) -> Result<bool> {
        if watch.late_lines.is_empty() {
            return Ok(false);
        }
        let real = self.workspace.real_path(&watch.heir)?;
        let current = live.read(&real)?;
        let lacking = self.lacking(watch, current);
        if watch.carried && lacking.is_empty() {
            return Ok(false);
        }
        if watch.carried && watch.age() > WATCH_TIME {
            // By now the agent may have removed them on purpose, so a person decides.
            self.queue_conflict(watch, current, &[current, &on_new_line(current, &lacking)].concat())?;
            watch.late_lines.iter_mut().for_each(|line| line.copies = 0);
            return Ok(false);
        }
        live.0.remove(&real);
        self.lock_for_runtime(&watch.heir)?;
        drop(open_to_append(&real).doing("open", &watch.heir)?);
        let Some(mut target) = read_live(&real, Against::Everyone)? else { return Ok(true) };
        let lacking = self.lacking(watch, &target.bytes);
        if !lacking.is_empty() {
            append_whole(&mut target.file, &on_new_line(&target.bytes, &lacking)).doing("write", &watch.heir)?;
            checkpoint();
        }
        watch.carried = true;
        Ok(!lacking.is_empty())
    }

    fn lacking(&self, watch: &Watch, live: &[u8]) -> Vec<u8> {
        let is_absent = |line: &LateLine| !is_blank(&line.bytes) && count(live, &line.bytes) < line.copies;
        let has_vanished = watch.carried && watch.late_lines.iter().any(is_absent);
        let later = if has_vanished { self.operations_after(watch.operation) } else { Vec::new() };
        let was_moved_on = |line: &LateLine| {
            let mut records = later.iter().filter_map(|later| later.file(&watch.heir));
            records.any(|record| line_hashes(&line.bytes).is_subset(&record.removed))
        };
        let (mut lacking, mut waiting) = (Vec::new(), Vec::new());
        for line in &watch.late_lines {
            // A blank line goes with the line below it.
            waiting.extend(&line.bytes);
            if is_absent(line) && !was_moved_on(line) {
                lacking.append(&mut waiting);
            } else if !is_blank(&line.bytes) {
                waiting.clear();
            }
        }
        lacking
    }

    fn queue_conflict(&self, watch: &Watch, from: &[u8], to: &[u8]) -> Result<()> {
        let title = format!("The agent's own change to {}", watch.heir);
        let mut proposal =
            manual::rewrite(Kind::Restore, &title, &watch.heir, &decode(from).0, &decode(to).0, "the agent");
        proposal.reason = format!(
            "The agent changed {} just as operation {} replaced it. This brings its change in.",
            watch.heir, watch.operation
        );
        let is_new = self.ledger().0.state(&proposal.id).is_none();
        if is_new { self.record(&[Decision::on(&proposal, State::Open, self.now).into()]) } else { Ok(()) }
    }
}
