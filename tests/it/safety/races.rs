//! An agent that takes no lock writes to both files of a move, all the while.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::process::Stdio;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use memtend::review::State;

use super::*;

const MOVES: usize = 200;
const DECISIONS: &str = ".memtend/decisions.jsonl";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Way {
    Reopens,
    /// Keeps the file open for twenty lines at a time.
    KeepsOpen,
    RewritesInPlace,
    RewritesByRename,
}

impl Way {
    fn lines_at_a_time(self) -> usize {
        if self == Self::KeepsOpen { 20 } else { 1 }
    }

    fn write(self, path: &Path, lines: &[String], pause: Duration) {
        let extended = || fs::read_to_string(path).unwrap() + &lines.concat();
        match self {
            Self::Reopens => append(path, &lines.concat()),
            Self::KeepsOpen => {
                let mut file = OpenOptions::new().append(true).open(path).unwrap();
                for line in lines {
                    file.write_all(line.as_bytes()).unwrap();
                    thread::sleep(pause / 4);
                }
            }
            Self::RewritesInPlace => fs::write(path, extended()).unwrap(),
            Self::RewritesByRename => {
                let draft = path.with_extension("draft");
                fs::write(&draft, extended()).unwrap();
                fs::rename(draft, path).unwrap();
            }
        }
        thread::sleep(pause * lines.len() as u32);
    }
}

fn entry(number: usize) -> String {
    format!("- entry e{number}x")
}

fn agent_line(file: usize, number: usize) -> String {
    format!("- a{file}n{number}x")
}

fn workspace_with_entries() -> Sandbox {
    let entries: String = (0..MOVES).map(|number| entry(number) + "\n").collect();
    Sandbox::new(&[
        (MEMORY, &format!("# Memory\n\n{entries}")),
        (TOPIC, "# Shop\n\n## Moved\n\n- first\n\n## Notes\n\n"),
    ])
}

/// The record that approves each move. Made once, since it takes a process for each.
static APPROVALS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let sandbox = workspace_with_entries();
    for number in 0..MOVES {
        sandbox.ok(&["propose", "move", &format!("MEMORY.md:{}", number + 3), "--to", TOPIC, "--section", "Moved"]);
    }
    let approved = sandbox.read(DECISIONS).replace(r#""state":"open""#, r#""state":"approved""#);
    approved.split_inclusive('\n').map(str::to_owned).collect()
});

#[derive(Clone, Copy)]
struct Race {
    way: Way,
    moves_per_apply: usize,
    /// At the least: the agent goes on until the last move is applied.
    lines_per_file: usize,
    kills: bool,
}

impl Race {
    fn paced(way: Way) -> Self {
        Self { way, moves_per_apply: 4, lines_per_file: 5_000, kills: false }
    }

    /// Gives the number of lines written.
    fn play_agent(self, path: &Path, file: usize, pause: &AtomicU64, is_over: &AtomicBool) -> usize {
        let mut written = 0;
        while written < self.lines_per_file || !is_over.load(Ordering::Relaxed) {
            let numbers = written..written + self.way.lines_at_a_time();
            let lines: Vec<String> = numbers.map(|number| agent_line(file, number) + "\n").collect();
            self.way.write(path, &lines, Duration::from_micros(pause.load(Ordering::Relaxed)));
            written += lines.len();
        }
        written
    }

    /// Applies every move, and paces the agent so that its lines spread over them. Gives the number of kills.
    fn play_memtend(self, sandbox: &Sandbox, pause: &AtomicU64) -> usize {
        let (mut kills, mut usual) = (0, Duration::from_millis(20));
        for (round, approvals) in APPROVALS.chunks(self.moves_per_apply).enumerate() {
            append(&sandbox.root.join(DECISIONS), &approvals.concat());
            for attempt in (0..2).filter(|_| self.kills) {
                let mut child =
                    sandbox.command(&["apply"]).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
                thread::sleep(usual.mul_f64(((round * 37 + attempt * 53) % 100) as f64 / 50.0));
                child.kill().unwrap();
                kills += usize::from(child.wait().unwrap().signal().is_some());
            }
            let start = Instant::now();
            let mut output = sandbox.run(&["apply"]);
            while String::from_utf8_lossy(&output.stderr).contains("open for writing") {
                output = sandbox.run(&["apply"]);
            }
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            usual = (usual * 3 + start.elapsed()) / 4;
            let lines_per_apply = self.lines_per_file * self.moves_per_apply / MOVES;
            pause.store((usual.as_micros() as usize / lines_per_apply) as u64, Ordering::Relaxed);
        }
        kills
    }

    fn run(self) {
        LazyLock::force(&APPROVALS);
        let sandbox = workspace_with_entries();
        sandbox.write(".memtend/format", "1\n");
        let (pause, is_over) = (&AtomicU64::new(500), &AtomicBool::new(false));
        let (written, kills) = thread::scope(|scope| {
            let agents = [(0, MEMORY), (1, TOPIC)].map(|(file, path)| {
                let path = sandbox.root.join(path);
                scope.spawn(move || self.play_agent(&path, file, pause, is_over))
            });
            let kills = scope.spawn(|| self.play_memtend(&sandbox, pause)).join();
            pause.store(0, Ordering::Relaxed);
            is_over.store(true, Ordering::Relaxed);
            (agents.map(|agent| agent.join().unwrap()), kills.unwrap())
        });
        sandbox.ok(&["apply"]);
        self.judge(&sandbox, written, kills);
    }

    fn judge(self, sandbox: &Sandbox, written: [usize; 2], kills: usize) {
        let counts = [MEMORY, TOPIC].map(|path| line_counts(&sandbox.read(path)));
        let copies = |file: usize, line: &str| counts[file].get(line).copied().unwrap_or(0);
        let lines = || (0..2).flat_map(|file| (0..written[file]).map(move |n| copies(file, &agent_line(file, n))));
        let (lost, doubled) = (lines().filter(|&n| n == 0).count(), lines().filter(|&n| n > 1).count());
        let is_moved = |number: &usize| (copies(0, &entry(*number)), copies(1, &entry(*number))) == (0, 1);
        let moved = (0..MOVES).filter(is_moved).count();
        println!(
            "{:?}: {lost} lost and {doubled} doubled of {} lines; {moved} of {MOVES} moves stand; {kills} kills",
            self.way,
            lines().count()
        );
        assert_eq!((lost, doubled), (0, 0));
        if matches!(self.way, Way::Reopens | Way::KeepsOpen) && !self.kills {
            assert_eq!(moved, MOVES);
        }
        // An agent that saves a stale copy takes a write of ours back. Nothing can prevent that, so it is offered again.
        let gone = |number: &usize| copies(0, &entry(*number)) + copies(1, &entry(*number)) == 0;
        if (0..MOVES).any(|number| gone(&number)) {
            let queue = sandbox.restore_cards().iter().map(|id| sandbox.ok(&["queue", id])).collect::<String>();
            let is_offered = |n: &usize| queue.lines().any(|line| line.contains('+') && line.contains(&entry(*n)));
            let unoffered: Vec<usize> = (0..MOVES).filter(gone).filter(|n| !is_offered(n)).collect();
            assert_eq!(unoffered, [0; 0]);
        }
    }
}

fn line_counts(text: &str) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    text.lines().for_each(|line| *counts.entry(line.to_owned()).or_default() += 1);
    counts
}

#[test]
fn agent_reopens_to_append() {
    Race::paced(Way::Reopens).run();
}

#[test]
fn agent_keeps_the_file_open_for_a_while() {
    Race::paced(Way::KeepsOpen).run();
}

#[test]
fn agent_rewrites_in_place() {
    Race::paced(Way::RewritesInPlace).run();
}

#[test]
fn agent_rewrites_by_rename() {
    Race::paced(Way::RewritesByRename).run();
}

#[test]
#[ignore = "keeps every core busy; meant for a release build"]
fn stress() {
    for way in [Way::Reopens, Way::KeepsOpen, Way::RewritesInPlace, Way::RewritesByRename] {
        for kills in [false, true] {
            Race { way, moves_per_apply: 1, lines_per_file: 10_000, kills }.run();
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_that_stays_open_is_refused() {
    let sandbox = with_approved_move();
    let mut held = OpenOptions::new().append(true).open(sandbox.root.join(MEMORY)).unwrap();
    assert!(sandbox.error(&["apply"]).contains("keeps MEMORY.md open for writing"));
    held.write_all(b"- still writing\n").unwrap();
    assert_eq!(sandbox.holders(MOVED), [MEMORY]);
    drop(held);
    sandbox.ok(&["apply"]);
    assert_eq!([sandbox.holders(MOVED), sandbox.holders("- still writing")], [[TOPIC], [MEMORY]]);
}

#[test]
fn several_memtends_write_at_once() {
    let sandbox = &workspace();
    let line = |process: usize, number: usize| format!("- from p{process} n{number}");
    thread::scope(|scope| {
        for process in 0..3 {
            scope.spawn(move || {
                for number in 0..5 {
                    sandbox.write_through(&["add", &line(process, number)[2..], "--to", TOPIC]);
                    sandbox.ok(&["log", &format!("logged p{process} n{number}")]);
                }
            });
        }
    });
    for (process, number) in (0..3).flat_map(|process| (0..5).map(move |number| (process, number))) {
        assert_eq!(sandbox.holders(&line(process, number)), [TOPIC]);
        assert_eq!(sandbox.read(LOG).matches(&format!("logged p{process} n{number}")).count(), 1);
    }
}

#[test]
fn a_card_that_another_memtend_has_written_is_not_approved_again() {
    let sandbox = workspace();
    sandbox.approve(&["add", "Closed on Sundays", "--to", MEMORY]);
    let engine = changes::engine(&sandbox);
    let cards = engine.survey(None).unwrap().1.cards;
    let card = cards.iter().find(|card| card.state == State::Approved).unwrap();
    sandbox.ok(&["apply"]);
    engine.decide(&[(card.proposal.clone(), State::Approved)], None).unwrap();
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.holders("- Closed on Sundays"), [MEMORY]);
}

/// A writer that opened the file just before the exchange writes to the displaced copy.
fn displaced_memory(sandbox: &Sandbox) -> std::path::PathBuf {
    sandbox.root.join(".memtend/displaced/1-1")
}

#[test]
fn late_lines_are_carried_over_once_even_if_they_repeat() {
    let sandbox = with_applied_move();
    let repeated = "- Staging is on port 8443";
    sandbox.agent_appends(MEMORY, repeated);
    append(&displaced_memory(&sandbox), &format!("{repeated}\n{MOVED}\n"));
    sandbox.ok(&["apply"]);
    append(&displaced_memory(&sandbox), &format!("{repeated}\n"));
    sandbox.ok(&["apply"]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.holders(repeated), [MEMORY; 4]);
    assert_eq!(sandbox.holders(MOVED), [MEMORY, TOPIC]);
}

#[test]
fn a_late_rewrite_becomes_a_card() {
    let sandbox = with_applied_move();
    fs::write(displaced_memory(&sandbox), MEMORY_TEXT.replace("14:00", "16:00") + "- late\n").unwrap();
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.accept_restore_cards(), 1);
    assert_eq!(sandbox.read(MEMORY), "# Memory\n\n- Backups run at 16:00\n- Staging is on port 8443\n- late\n");
}

#[test]
fn late_lines_outlive_a_damaged_watch_record() {
    let sandbox = with_applied_move();
    append(&displaced_memory(&sandbox), "- carried\n");
    sandbox.ok(&["apply"]);
    append(&displaced_memory(&sandbox), "- not yet carried\n");
    sandbox.write(".memtend/displaced/watch.json", "[{");
    sandbox.ok(&["apply"]);
    assert_eq!([sandbox.holders("- carried"), sandbox.holders("- not yet carried")], [[MEMORY], [MEMORY]]);
}
