//! Whole processes, from start to exit.

use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::sandbox::Sandbox;
use crate::{Figure, percentile};

pub const QUESTION: &str = "when did we move the invoice backup to another server";

/// The median of many runs if they are quick, and of three if not. `prepare` is not timed.
fn time(name: &str, mut command: Command, mut prepare: impl FnMut()) -> Figure {
    let (started, mut times, mut peak) = (Instant::now(), Vec::new(), 0);
    while times.len() < 3 || (times.len() < 60 && started.elapsed() < Duration::from_secs(1)) {
        prepare();
        let start = Instant::now();
        let pid = command.stdout(Stdio::null()).spawn().map(|child| child.id().cast_signed()).unwrap();
        // SAFETY: all zeros is a valid `rusage`, and both pointers outlive the call.
        let (status, usage) = unsafe {
            let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
            libc::wait4(pid, &raw mut status, 0, &raw mut usage);
            (status, usage)
        };
        times.push(start.elapsed());
        assert!(libc::WIFEXITED(status) && libc::WEXITSTATUS(status) < 2, "{name} failed");
        peak = peak.max(usage.ru_maxrss.cast_unsigned() >> 10);
    }
    Figure { peak_megabytes: Some(peak), ..Figure::new(name, percentile(times, 50)) }
}

pub fn ripgrep(sandbox: &Sandbox) -> Figure {
    let mut command = Command::new("rg");
    command.args(["-i", "invoice"]).arg(&sandbox.root);
    time("`rg -i invoice`", command, || ())
}

fn command(sandbox: &Sandbox, name: &str, args: &[&str], prepare: impl FnMut()) -> Figure {
    time(name, sandbox.command(args), prepare)
}

fn plain(sandbox: &Sandbox, line: &str) -> Figure {
    command(sandbox, &format!("`{line}`"), &line.split(' ').collect::<Vec<_>>(), || ())
}

pub fn reading(sandbox: &Sandbox) -> Vec<Figure> {
    let forget = || drop(std::fs::remove_dir_all(sandbox.home.join(".cache")));
    let mut figures = vec![
        command(sandbox, "`status`, no cache", &["status"], forget),
        command(sandbox, "`budget`, no cache", &["budget"], forget),
        command(sandbox, "`search`, no index", &["search", "invoice"], forget),
        command(sandbox, "`search`, ten words", &["search", QUESTION], || ()),
    ];
    let lines = [
        "search invoice",
        "related MEMORY.md:6",
        "status",
        "budget",
        "context",
        "context --for invoice",
        "queue",
        "check",
        "reflect",
    ];
    figures.extend(lines.map(|line| plain(sandbox, line)));
    figures
}

pub fn writing(sandbox: &Sandbox) -> Vec<Figure> {
    let counter = std::cell::Cell::new(0);
    let propose = || {
        counter.set(counter.get() + 1);
        sandbox.ok(&["propose", "add", &format!("Parcel {} left on time", counter.get()), "--to", "MEMORY.md"]);
    };
    let approve_twenty = || {
        (0..20).for_each(|_| propose());
        sandbox.ok(&["approve", "--all", "--kind", "add"]);
    };
    let log = || drop(sandbox.ok(&["log", "One more line"]));
    let message = || drop(sandbox.ok(&["session", "add", "--role", "user", "Hello"]));
    let lines = [
        "log packed",
        "next add resume",
        "propose promote memory/2026-04-19.md:6",
        "session add --role user hello",
        "session resume",
        "organize",
    ];
    let mut figures = lines.map(|line| plain(sandbox, line)).into_iter().collect::<Vec<_>>();
    figures.extend([
        command(sandbox, "`session end`", &["session", "end"], message),
        command(sandbox, "`approve`", &["approve", "--all", "--kind", "add"], propose),
        command(sandbox, "`apply`, 20 changes", &["apply"], approve_twenty),
        command(sandbox, "`undo`", &["undo"], || {
            drop((propose(), sandbox.ok(&["approve", "--all", "--kind", "add"]), sandbox.ok(&["apply"])))
        }),
        plain(sandbox, "history"),
        command(sandbox, "`snapshot create`", &["snapshot", "create"], log),
        command(sandbox, "`snapshot restore`", &["snapshot", "restore", "latest"], log),
        plain(sandbox, "snapshot diff latest"),
        plain(sandbox, "dream"),
        plain(sandbox, "purge --dry-run"),
        plain(sandbox, "budget --fit"),
    ]);
    figures
}
