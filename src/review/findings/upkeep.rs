//! Budgets, OpenClaw's trust record, backups, the nightly run and the disk.

use chrono::{DateTime, TimeDelta, Utc};

use crate::budget::{FileGauge, Level, Meter};
use crate::markdown::grouped;
use crate::review::finding::Found;
use crate::review::fit::headroom;
use crate::review::{Code, Context, Finding};
use crate::runtime::is_guarded;
use crate::workspace::Role;

/// A nightly job may be this late before it counts as missed.
const OVERDUE: TimeDelta = TimeDelta::hours(36);
const LOW_DISK_BYTES: u64 = 200 << 20;

pub fn all(context: &Context) -> impl Iterator<Item = Found> {
    over_budget(context)
        .into_iter()
        .chain(trust(context))
        .chain(schedule(context))
        .chain(low_disk(context))
        .map(Finding::unfixed)
}

fn over_budget(context: &Context) -> Vec<Finding> {
    let gauge = context.gauge;
    let is_too_full = |file: &&FileGauge| file.level() > Level::Ok && !is_distrusted(context, &file.path);
    let of_files = gauge.files.iter().filter(is_too_full).map(|file| over_cap(context, file));
    let whole = |meter: Meter, what: &str, unit: &str, remedy: &str| {
        let message = format!("{what} at {}% of the limit ({meter} {unit})", meter.percent());
        let finding = Finding::new(Code::OverBudget, ".", 1, &format!("{} {what}", meter.level()), message, remedy);
        (meter.level() > Level::Ok).then(|| finding.critical_if(meter.used > meter.limit))
    };
    let total = gauge.total().and_then(|total| {
        whole(
            total,
            "the start-up files together are",
            gauge.unit.noun(),
            "Shorten the largest, which the Budget view shows.",
        )
    });
    let store = whole(gauge.store, "the whole store is", "bytes", "Move old logs out, or raise store_limit_mb.");
    of_files.chain(total).chain(store).collect()
}

/// A file that is merely near its cap has lost nothing yet, so it is a warning.
fn over_cap(context: &Context, file: &FileGauge) -> Finding {
    let fullness = file.meter().map(|meter| format!("it is at {}% of its cap ({meter})", meter.percent()));
    // A file of records is never cut for its size.
    let is_blocked = file.loses_text() && context.setup.keeps_records(&file.path);
    let message = match (fullness.filter(|_| !is_blocked), file.unseen(), &file.note) {
        (Some(fullness), Some(unseen), _) => format!("{fullness}, with {unseen}"),
        (_, _, Some(note)) if file.loses_text() => note.clone(),
        (Some(fullness), ..) => fullness,
        (None, unseen, _) => unseen.map_or("the agent doesn't get it".into(), |unseen| format!("it has {unseen}")),
    };
    let remedy = match context.listing.get(&file.path).map(|file| file.role()) {
        _ if is_blocked => "Reword the entry without it.",
        Some(Role::Memory)
            if file.loses_text() || file.meter().is_none_or(|meter| meter.percent() > 100 - headroom(100)) =>
        {
            "Run `memtend budget --fit`, or press f in the Budget view."
        }
        _ => "Shorten its heaviest sections, which the Budget view lists.",
    };
    let (line, about) = (file.hidden.first().map_or(1, |lines| lines.0), format!("{} {}", file.level(), file.state));
    Finding::new(Code::OverBudget, &file.path, line, &about, message, remedy).critical_if(file.loses_text())
}

fn is_distrusted(context: &Context, path: &str) -> bool {
    is_guarded(path) && context.upkeep.untrusted.contains(path)
}

/// A start-up file that OpenClaw leaves out, or soon will, is lost to the agent whatever its size.
fn trust(context: &Context) -> Vec<Finding> {
    let excluded = context.upkeep.untrusted.iter().filter(|path| is_distrusted(context, path)).map(|path| {
        let message = "OpenClaw marks it untrusted, and leaves it out of the prompt";
        let remedy = "Read it for text that isn't yours. OpenClaw has no reset for the mark, and no edit lifts it.";
        Finding::new(Code::OverBudget, path, 1, "untrusted", message, remedy)
    });
    let at_risk = context.upkeep.at_risk.iter().map(|path| {
        let message = "it was edited from outside, so the agent's next write makes OpenClaw drop it from the prompt";
        let remedy =
            "Bring back the exact text that the agent last wrote: `memtend undo` does, if the edit was memtend's.";
        Finding::new(Code::OverBudget, path, 1, "at risk", message, remedy)
    });
    excluded.chain(at_risk).map(|finding| finding.critical_if(true)).collect()
}

/// Nobody who hasn't asked for the nightly run is nagged about it.
fn schedule(context: &Context) -> Vec<Finding> {
    let Some(last_dream) = context.upkeep.last_dream else { return Vec::new() };
    let is_overdue = |time: DateTime<Utc>| context.now.to_utc() - time > OVERDUE;
    let day = |time: DateTime<Utc>| time.with_timezone(context.now.offset()).date_naive();
    let missed = is_overdue(last_dream).then(|| {
        let message = format!("`memtend dream` last ran on {}", day(last_dream));
        Finding::new(
            Code::MissedDream,
            ".memtend",
            1,
            "",
            message,
            "Check its schedule. `memtend dream --print cron` gives a line for it.",
        )
    });
    let stale = context.upkeep.last_backup.is_none_or(is_overdue).then(|| {
        let message = context
            .upkeep
            .last_backup
            .map_or("there is no snapshot".into(), |time| format!("the last backup is from {}", day(time)));
        Finding::new(Code::StaleBackup, ".memtend", 1, "", message, "Run `memtend snapshot create`.")
    });
    missed.into_iter().chain(stale).collect()
}

fn low_disk(context: &Context) -> Option<Finding> {
    let free =
        context.upkeep.free_bytes.filter(|free| *free < LOW_DISK_BYTES.max(2 * context.gauge.store.used as u64))?;
    let message = format!("only {} MB are free on the workspace's disk", grouped((free >> 20) as usize));
    Some(
        Finding::new(Code::LowDisk, ".", 1, "", message, "Free some space, or the agent's writes will fail.")
            .critical_if(free < LOW_DISK_BYTES / 10),
    )
}
