//! Watches displaced files, and carries over what an agent wrote to one after we had read it.

use std::io::Write;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::checkpoint::checkpoint;
use super::reading::{Quiet, read_quietly};
use super::{FileWrite, Operation, Writer, line_hashes, read_json, slot, write_json};
use crate::error::{IoContext, Result};
use crate::markdown::{Form, decode};
use crate::platform::{self, Against, Lease};
use crate::review::{Decision, Kind, State, manual};

pub(super) const RECORDS: &str = "displaced/watch.json";
/// How long a displaced file is kept once nobody has it open, and a carried line is put back if it vanishes.
const WATCH_TIME: Duration = Duration::from_secs(60);
/// The same, where we can't tell whether anybody has it open.
const BLIND_WATCH_TIME: Duration = Duration::from_secs(7 * 24 * 3600);
const PATIENCE: Duration = Duration::from_millis(250);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Watch {
    operation: u64,
    path: String,
    /// Where its late lines go: the same path, unless the file moved.
    heir: String,
    slot: slot::Slot,
    /// By the machine's clock, since it is real time that makes a file safe to drop.
    since: SystemTime,
    /// Its size and time when it was last examined.
    seen: Option<(u64, SystemTime)>,
    /// Journaled before they are carried over.
    late_lines: Vec<LateLine>,
    carried: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct LateLine {
    bytes: Vec<u8>,
    /// How often the live file holds this line once it has been carried over.
    copies: usize,
}

fn split(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

fn count(bytes: &[u8], line: &[u8]) -> usize {
    // An agent's append to a file without a final newline runs on from the last line.
    let line = line.trim_ascii();
    memchr::memmem::find_iter(bytes, line)
        .filter(|at| bytes[at + line.len()..].iter().find(|byte| **byte != b' ').is_none_or(u8::is_ascii_whitespace))
        .count()
}

/// The lines at the end of `displaced` that were added to `base`.
fn tail<'a>(base: &[u8], displaced: &'a [u8]) -> &'a [u8] {
    displaced.strip_prefix(base).unwrap_or_else(|| {
        let known = line_hashes(base);
        let new = split(displaced).rev().take_while(|line| line_hashes(line).is_disjoint(&known));
        &displaced[displaced.len() - new.map(<[u8]>::len).sum::<usize>()..]
    })
}

impl Writer<'_> {
    fn watches(&self) -> Vec<Watch> {
        // Without its records, a displaced file just stays where it is.
        read_json(&self.path(RECORDS)).ok().flatten().unwrap_or_default()
    }

    fn save(&self, watches: &[Watch]) -> Result<()> {
        if watches.is_empty() {
            slot::remove_if_there(&self.path(RECORDS)).doing("remove", self.path(RECORDS))
        } else {
            write_json(&self.path(RECORDS), &watches)
        }
    }

    pub(super) fn watched_operations(&self) -> Vec<u64> {
        self.watches().iter().map(|watch| watch.operation).collect()
    }

    pub(super) fn watch_displaced(&self, operation: &Operation) -> Result<()> {
        let mut watches = self.watches();
        watches.retain(|watch| watch.operation != operation.id);
        let heirs: foldhash::HashMap<&str, &String> =
            operation.files.iter().filter_map(|file| Some((file.moved_from.as_deref()?, &file.path))).collect();
        watches.extend(operation.files.iter().filter(|file| file.before.is_some()).map(|file| Watch {
            operation: operation.id,
            path: file.path.clone(),
            heir: heirs.get(file.path.as_str()).map_or(&file.path, |heir| *heir).clone(),
            slot: file.slot.clone(),
            since: SystemTime::now(),
            seen: None,
            late_lines: Vec::new(),
            carried: true,
        }));
        self.save(&watches)
    }

    /// An agent that was just writing may be about to save a copy without the carried lines, so look again.
    pub(super) fn sweep_until_calm(&mut self) -> Result<()> {
        // A writer that waited for our lease needs a moment to wake.
        let mut pause = Duration::from_millis(1);
        for _ in 0..10 {
            std::thread::sleep(pause);
            if !self.sweep_after(WATCH_TIME)? {
                break;
            }
            pause = Duration::from_millis(10);
        }
        Ok(())
    }

    pub(super) fn sweep(&mut self) -> Result<()> {
        if self.sweep_after(WATCH_TIME)? { self.sweep_until_calm() } else { Ok(()) }
    }

    /// Drops closed files older than `watch_time`. Says whether any line was carried over.
    pub(super) fn sweep_after(&mut self, watch_time: Duration) -> Result<bool> {
        let mut watches = self.watches();
        let (original, mut spent, mut has_carried) = (watches.clone(), Vec::new(), false);
        let mut live = LiveFiles::default();
        let mut operation: Option<Operation> = None;
        for at in 0..watches.len() {
            let Ok(real) = self.workspace.real_path(&watches[at].path) else { continue };
            let place = watches[at].slot.path(self, &real);
            let Ok(metadata) = place.symlink_metadata() else {
                spent.push(at);
                continue;
            };
            let stamp = metadata.modified().ok().map(|time| (metadata.len(), time));
            let age = watches[at].since.elapsed().unwrap_or_default();
            // Two writes in one tick of the file system's clock look like one.
            let is_due = metadata.is_file()
                && (stamp != watches[at].seen || age < Duration::from_millis(100) || age >= watch_time);
            let displaced = if is_due { read_quietly(&place, Against::Writers, PATIENCE)? } else { None };
            if let Some(displaced) = &displaced {
                let id = watches[at].operation;
                operation = operation.take().filter(|known| known.id == id).or_else(|| self.operation(id).ok());
                let written = operation
                    .as_ref()
                    .and_then(|operation| self.written(operation, operation.file(&watches[at].path)?).ok());
                let Some(written) = written else { continue };
                if self.examine(&mut watches[at], displaced, &written)? {
                    self.save(&watches)?;
                    checkpoint();
                }
                watches[at].seen = stamp.filter(|_| displaced.lease != Lease::Busy);
            }
            // A file that can't be written now keeps its watch, and blocks no other write.
            let Ok(carried) = self.carry(&mut watches[at], &mut live) else { continue };
            has_carried |= carried;
            let age = watches[at].since.elapsed().unwrap_or_default();
            let is_spent = match displaced.map(|displaced| displaced.lease) {
                Some(Lease::Held) => age >= watch_time,
                Some(Lease::Unsupported) => age >= BLIND_WATCH_TIME || watch_time.is_zero(),
                Some(Lease::Busy) | None => false,
            };
            if is_spent {
                slot::remove_if_there(&place).doing("remove", &place)?;
                spent.push(at);
            }
        }
        let kept: Vec<Watch> = watches
            .into_iter()
            .enumerate()
            .filter(|(at, _)| spent.binary_search(at).is_err())
            .map(|(_, watch)| watch)
            .collect();
        if kept != original {
            self.save(&kept)?;
        }
        Ok(has_carried)
    }

    /// Notes the lines that a displaced file has gained, and queues any other change. Says whether there are new lines.
    fn examine(&self, watch: &mut Watch, displaced: &Quiet, written: &FileWrite) -> Result<bool> {
        let base = written.before.as_deref().unwrap_or_default();
        let is_append = displaced.bytes.starts_with(base) && self.workspace.form(&watch.path) != Form::Conversation;
        let is_open = displaced.lease == Lease::Busy;
        if displaced.bytes == base || (is_open && !is_append) {
            return Ok(false);
        }
        if !is_append {
            self.queue_conflict(watch, base, &displaced.bytes)?;
        }
        let tail =
            if self.workspace.form(&watch.path) == Form::Conversation { &[] } else { tail(base, &displaced.bytes) };
        let lines: Vec<&[u8]> = split(tail).filter(|line| !is_open || line.ends_with(b"\n")).collect();
        let known = watch.late_lines.len();
        if lines.len() <= known {
            return Ok(false);
        }
        // Only if the agent has since saved its own version can the live file hold these lines already.
        let live = read_quietly(&self.workspace.real_path(&watch.heir)?, Against::Writers, PATIENCE)?
            .map(|quiet| quiet.bytes)
            .unwrap_or_default();
        let is_ours =
            written.after.as_ref().is_some_and(|after| live.starts_with(after)) && !live.starts_with(&displaced.bytes);
        let (start, earlier) = if is_ours { (&live[..], known) } else { (base, 0) };
        let mut counts: foldhash::HashMap<&[u8], usize> = foldhash::HashMap::default();
        for (number, line) in lines.iter().enumerate().skip(earlier) {
            let copies = counts
                .entry(line.trim_ascii())
                .or_insert_with(|| if line.trim_ascii().is_empty() { 0 } else { count(start, line) });
            *copies += 1;
            if number >= known {
                watch.late_lines.push(LateLine { bytes: line.to_vec(), copies: *copies });
            }
        }
        (watch.carried, watch.since) = (false, SystemTime::now());
        Ok(true)
    }

    /// Appends the late lines that the live file lacks. Doing so twice adds nothing.
    fn carry(&mut self, watch: &mut Watch, live: &mut LiveFiles) -> Result<bool> {
        if watch.late_lines.is_empty() {
            return Ok(false);
        }
        let real = self.workspace.real_path(&watch.heir)?;
        if watch.carried && self.lacking(watch, live.read(&real)?).is_empty() {
            return Ok(false);
        }
        live.0.remove(&real);
        if watch.carried && watch.since.elapsed().unwrap_or_default() > WATCH_TIME {
            // By now the agent may have removed them on purpose, so a person decides.
            let current = live.read(&real)?;
            let (lacking, joint) = (self.lacking(watch, current), if current.ends_with(b"\n") { "" } else { "\n" });
            self.queue_conflict(watch, current, &[current, joint.as_bytes(), &lacking].concat())?;
            watch.late_lines.iter_mut().for_each(|line| line.copies = 0);
            return Ok(false);
        }
        self.lock_for_runtime(&watch.heir)?;
        if !real.exists() {
            slot::create_folders(&real)
                .and_then(|_| std::fs::File::options().create(true).append(true).open(&real))
                .doing("create", &watch.heir)?;
            platform::give_to_folder_owner(&real).doing("hand over", &watch.heir)?;
        }
        let Some(mut target) = read_quietly(&real, Against::Everyone, PATIENCE)? else { return Ok(false) };
        let mut lacking = self.lacking(watch, &target.bytes);
        if !lacking.is_empty() {
            let runs_on = !target.bytes.is_empty()
                && !target.bytes.ends_with(b"\n")
                && !lacking.starts_with(b"\n")
                && !lacking.starts_with(b"\r\n");
            lacking.splice(..0, runs_on.then_some(b'\n'));
            target.file.write_all(&lacking).and_then(|()| target.file.sync_data()).doing("write", &watch.heir)?;
            checkpoint();
        }
        watch.carried = true;
        Ok(!lacking.is_empty())
    }

    fn lacking(&self, watch: &Watch, live: &[u8]) -> Vec<u8> {
        let is_blank = |line: &LateLine| line.bytes.trim_ascii().is_empty();
        let mut missing: Vec<bool> =
            watch.late_lines.iter().map(|line| !is_blank(line) && count(live, &line.bytes) < line.copies).collect();
        if watch.carried && missing.contains(&true) {
            // A later operation of ours may have moved them on.
            let later = self.operations_after(watch.operation);
            let was_taken = |line: &LateLine| {
                later
                    .iter()
                    .filter_map(|later| later.file(&watch.heir))
                    .any(|file| line_hashes(&line.bytes).is_subset(&file.removed))
            };
            missing
                .iter_mut()
                .zip(&watch.late_lines)
                .for_each(|(missing, line)| *missing = *missing && !was_taken(line));
        }
        // A blank line goes with the line below it.
        for at in (0..missing.len().saturating_sub(1)).rev() {
            missing[at] |= is_blank(&watch.late_lines[at]) && missing[at + 1];
        }
        watch
            .late_lines
            .iter()
            .zip(missing)
            .filter(|(_, missing)| *missing)
            .flat_map(|(line, _)| line.bytes.iter().copied())
            .collect()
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

/// Live files, read once a sweep.
#[derive(Default)]
struct LiveFiles(foldhash::HashMap<std::path::PathBuf, Vec<u8>>);

impl LiveFiles {
    fn read(&mut self, real: &Path) -> Result<&[u8]> {
        if !self.0.contains_key(real) {
            self.0.insert(
                real.into(),
                read_quietly(real, Against::Writers, PATIENCE)?.map(|quiet| quiet.bytes).unwrap_or_default(),
            );
        }
        Ok(self.0.get(real).map_or(&[], Vec::as_slice))
    }
}
