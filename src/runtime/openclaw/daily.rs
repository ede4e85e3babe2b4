//! The daily notes that a fresh session starts with. They have a budget of their own.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::{fs, iter};

use chrono::{DateTime, FixedOffset, NaiveDate};

use super::config::{DailySettings, Settings};
use super::reader::{self, Found};
use crate::markdown::grouped;
use crate::runtime::files::View;
use crate::runtime::text::{self, utf16_len};
use crate::runtime::{LoadRequest, LoadedFile, Session};

/// How many `DATE-*.md` files load beside a day's `DATE.md`.
const MAX_EXTRAS_A_DAY: usize = 4;
const TRUNCATED: &str = "\n...[truncated]...";

/// Notes load on `/new` and `/reset`, which only a chat has.
pub fn reaches(session: Session) -> bool {
    matches!(session, Session::Main | Session::Group)
}

pub fn is_note(path: &str) -> bool {
    date_of(path).is_some()
}

/// The day of `memory/DATE.md` or `memory/DATE-*.md`.
fn date_of(path: &str) -> Option<NaiveDate> {
    let (written, rest) = path.strip_prefix("memory/")?.strip_suffix(".md")?.split_at_checked("YYYY-MM-DD".len())?;
    let is_note = rest.is_empty() || (rest.starts_with('-') && !rest.contains('/'));
    written.parse().ok().filter(|date: &NaiveDate| is_note && date.to_string() == written)
}

pub fn load(settings: &Settings, view: View, request: &LoadRequest) -> Vec<LoadedFile> {
    let limits = &settings.daily;
    let mut files = Vec::new();
    if !limits.enabled {
        return files;
    }
    let mut budget = Budget { limits, left: limits.total_cap };
    for day in days(settings, request.now) {
        for (rank, path) in notes_of(day, view, request.logs).into_iter().enumerate() {
            let Some(Found { source, refusal }) = reader::read(view, &path, limits.max_bytes) else {
                continue;
            };
            let size = utf16_len(&source[text::js_trimmed_range(&source)]);
            let file =
                LoadedFile { sets_level: false, ..LoadedFile::new(path, source, size).capped_at(limits.file_cap) };
            files.push(match refusal {
                _ if !reaches(request.session) => file.not_for(request.session),
                Some(refusal) => file.skipped(refusal.note()),
                None if size == 0 => file,
                None if rank > MAX_EXTRAS_A_DAY => {
                    file.skipped(format!("OpenClaw loads only a day's {MAX_EXTRAS_A_DAY} newest extra notes."))
                }
                None => budget.spend_on(file),
            });
        }
    }
    files
}

/// Newest first. Some notes are dated in UTC, so that date always joins.
fn days(settings: &Settings, now: DateTime<FixedOffset>) -> impl Iterator<Item = NaiveDate> + use<> {
    let today = settings.zone.map_or(now.date_naive(), |zone| now.with_timezone(&zone).date_naive());
    let window = iter::successors(Some(today), NaiveDate::pred_opt).take(settings.daily.days);
    window.chain([now.to_utc().date_naive()]).collect::<BTreeSet<_>>().into_iter().rev()
}

/// The day's main note, whether or not it exists, and then its extras, last changed first.
fn notes_of(day: NaiveDate, view: View, logs: &[String]) -> Vec<String> {
    let prefix = format!("memory/{day}-");
    let known = logs.iter().map(String::as_str).chain(view.planned());
    let extras: BTreeSet<&str> =
        known.filter(|path| path.starts_with(&prefix) && is_note(path) && view.exists(path)).collect();
    let mut extras = Vec::from_iter(extras);
    extras.sort_by_cached_key(|&path| {
        // A link has no time here, so it sorts last and takes no other note's turn.
        let metadata = fs::symlink_metadata(view.root.join(path)).ok().filter(fs::Metadata::is_file);
        Reverse((view.overlay.contains_key(path), metadata.and_then(|metadata| metadata.modified().ok()), path))
    });
    iter::once(format!("memory/{day}.md")).chain(extras.into_iter().map(str::to_owned)).collect()
}

struct Budget<'a> {
    limits: &'a DailySettings,
    left: usize,
}

impl Budget<'_> {
    fn spend_on(&mut self, file: LoadedFile) -> LoadedFile {
        let range = text::js_trimmed_range(&file.source);
        let note = &file.source[range.clone()];
        let block_with = |units| block(&file.path, note, units);
        let shared = format!("Daily notes share {} characters", grouped(self.limits.total_cap));
        let wanted = file.size.min(self.limits.file_cap);
        let Some(units) = most_that_fits(wanted, |units| utf16_len(&block_with(units)) <= self.left) else {
            // OpenClaw stops here, even if a later note would fit.
            self.left = 0;
            return file.skipped(format!("{shared}, and newer ones have used them up."));
        };
        let injected = block_with(units);
        let hidden = text::lines_of(&file.source, range.start + text::head(note, units).len()..range.end);
        let loaded = utf16_len(&injected);
        self.left -= loaded;
        let file = file.injecting(injected, loaded);
        if units == file.size {
            file
        } else if units == wanted {
            file.cut(hidden, format!("OpenClaw loads only the first {} characters of a daily note.", grouped(units)))
        } else {
            file.cut(hidden, format!("{shared}, which leaves room for only the first {} of this one.", grouped(units)))
        }
    }
}

/// The largest number up to `wanted` that fits. `wanted` is tried apart, because a whole note
/// needs no marker and so can fit where a slightly shorter one doesn't.
fn most_that_fits(wanted: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
    if fits(wanted) {
        return Some(wanted);
    }
    Vec::from_iter(0..wanted).partition_point(|&units| fits(units)).checked_sub(1)
}

/// The first `units` of a note, quoted for the prompt.
fn block(path: &str, note: &str, units: usize) -> String {
    let kept = text::head(note, units);
    let marker = if kept.len() < note.len() { TRUNCATED } else { "" };
    let quoted = kept.replace("```", r"\`\`\`");
    let label = label(path);
    format!("[Untrusted daily memory: {label}]\nBEGIN_QUOTED_NOTES\n```text\n{quoted}{marker}\n```\nEND_QUOTED_NOTES")
}

/// The path in harmless characters: a run of others becomes one `_`, but each bracket its own.
fn label(path: &str) -> String {
    let mut label = String::new();
    let mut run = None;
    for character in path.chars() {
        let stand_in = match character {
            'A'..='Z' | 'a'..='z' | '0'..='9' | '.' | '_' | '/' | '-' | ' ' | '[' | ']' => None,
            '\r' | '\n' | '\t' => Some(' '),
            _ => Some('_'),
        };
        match stand_in {
            None if matches!(character, '[' | ']') => label.push('_'),
            None => label.push(character),
            Some(_) if stand_in == run => {}
            Some(stand_in) => label.push(stand_in),
        }
        run = stand_in;
    }
    label
}

#[cfg(test)]
mod tests {
    use std::time::{Duration, UNIX_EPOCH};

    use serde_json::{Value, json};

    use super::*;
    use crate::runtime::testing::{Machine, states};
    use crate::runtime::{FileState::*, Runtime};

    #[test]
    fn days_follow_the_users_zone_and_include_the_utc_date() {
        for (now, zone, count, expected) in [
            ("2026-09-23T12:00:00Z", None, 2, "23 22"),
            ("2026-09-23T20:00:00-07:00", None, 2, "24 23 22"),
            ("2026-09-23T20:00:00Z", Some("Asia/Tokyo"), 2, "24 23"),
            ("2026-09-23T20:00:00Z", Some("Asia/Tokyo"), 1, "24 23"),
            ("2026-09-23T20:00:00Z", Some("Nowhere"), 1, "23"),
        ] {
            let defaults = json!({"userTimezone": zone, "startupContext": {"dailyMemoryDays": count}});
            let found = days(&Settings::new(&defaults, &Value::Null), now.parse().unwrap());
            assert_eq!(found.map(|day| day.format("%d").to_string()).collect::<Vec<_>>().join(" "), expected);
        }
    }

    #[test]
    fn a_day_gives_its_four_newest_extras() {
        let machine = Machine::new();
        for (name, changed) in [("a", 5), ("b", 1), ("c", 4), ("d", 3), ("e", 3)] {
            let path = format!("w/memory/2026-09-23-{name}.md");
            machine.write(&path, "note");
            let file = fs::File::options().write(true).open(machine.path(&path)).unwrap();
            file.set_modified(UNIX_EPOCH + Duration::from_secs(changed)).unwrap();
        }
        let load = machine.load("w", Runtime::OpenClaw);
        let notes: Vec<_> = states(&load)
            .into_iter()
            .filter_map(|(name, state)| Some((name.strip_prefix("2026-09-23-")?, state)))
            .collect();
        assert_eq!(notes, [("a.md", Whole), ("c.md", Whole), ("e.md", Whole), ("d.md", Whole), ("b.md", Skipped)]);
    }

    #[test]
    fn a_long_note_hides_its_end_but_does_not_count() {
        let mut machine = Machine::new();
        let used = machine.load("w", Runtime::OpenClaw).used;
        machine.overlay.insert("memory/2026-09-23.md".into(), Some(format!("\n\n{}\n", "123456789\n".repeat(130))));
        let mut load = machine.load("w", Runtime::OpenClaw);
        let note = load.files.pop().unwrap();
        assert_eq!((note.state, note.hidden, note.sets_level, load.used), (Cut, vec![(123, 132)], false, used));

        machine.session = Session::Subagent;
        assert_eq!(states(&machine.load("w", Runtime::OpenClaw)).last(), Some(&("2026-09-23.md", Excluded)));
    }

    #[test]
    fn only_dated_files_directly_in_memory_are_notes() {
        for (path, expected) in [
            ("memory/2026-09-23.md", true),
            ("memory/2026-09-23-call.md", true),
            ("memory/2026-09-23_call.md", false),
            ("memory/2026-09-23-x/call.md", false),
            ("memory/episodic/2026-09-23.md", false),
            ("memory/記記記記.md", false),
        ] {
            assert_eq!(is_note(path), expected, "{path}");
        }
    }

    #[test]
    fn labels_hold_only_harmless_characters() {
        assert_eq!(label("memory/2026-09-23-会議 [[x]]\t\n!.md"), "memory/2026-09-23-_ __x__ _.md");
    }
}
