//! Nothing is lost: beside a racing agent, after a crash, on bad input, or by an undo.

mod bad_input;
mod changes;
mod crashes;
mod files;
mod format;
mod losses;
mod model;
mod purge;
mod races;
mod snapshots;
mod undo;

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;

use crate::sandbox::{Sandbox, files_under};

const MEMORY: &str = "MEMORY.md";
const TOPIC: &str = "memory/topics/shop.md";
const LOG: &str = "memory/2026-04-20.md";

const MEMORY_TEXT: &str =
    "# Memory\n\n- Backups run at 14:00\n- The till opens with the brass key\n- Staging is on port 8443\n";
const TOPIC_TEXT: &str = "# Shop\n\n- Ink is on the top shelf\n";
/// Line 4 of [`MEMORY_TEXT`].
const MOVED: &str = "- The till opens with the brass key";

fn workspace() -> Sandbox {
    Sandbox::new(&[(MEMORY, MEMORY_TEXT), (TOPIC, TOPIC_TEXT)])
}

/// [`MOVED`] is approved to go from [`MEMORY`] to [`TOPIC`].
fn with_approved_move() -> Sandbox {
    let sandbox = workspace();
    sandbox.approve(&["move", "MEMORY.md:4", "--to", TOPIC]);
    sandbox
}

fn with_applied_move() -> Sandbox {
    let sandbox = with_approved_move();
    sandbox.ok(&["apply"]);
    sandbox
}

fn append(path: &Path, text: &str) {
    OpenOptions::new().append(true).create(true).open(path).unwrap().write_all(text.as_bytes()).unwrap();
}

impl Sandbox {
    fn copy_of(folder: &Path) -> Self {
        let copy = Self::new(&[]);
        files_under(folder).iter().for_each(|(path, bytes)| copy.write(path, bytes));
        copy
    }

    fn agent_appends(&self, path: &str, line: &str) {
        append(&self.root.join(path), &format!("{line}\n"));
    }

    #[track_caller]
    fn write_through(&self, proposal: &[&str]) {
        self.approve(proposal);
        self.ok(&["apply"]);
    }

    /// The files that hold `line`, each as often as it does.
    fn holders(&self, line: &str) -> Vec<String> {
        let mut holders = Vec::new();
        for (path, bytes) in self.files() {
            holders.extend(String::from_utf8_lossy(&bytes).lines().filter(|held| *held == line).map(|_| path.clone()));
        }
        holders
    }

    /// Runs a command that dies at its `step`th checkpoint, and says whether it got that far.
    #[track_caller]
    fn is_killed_at(&self, step: usize, args: &[&str]) -> bool {
        let output = self.command(args).env("MEMTEND_CRASH_AT", step.to_string()).output().unwrap();
        assert_ne!(output.status.code(), Some(101), "{}", String::from_utf8_lossy(&output.stderr));
        output.status.signal() == Some(libc::SIGKILL)
    }

    fn restore_cards(&self) -> Vec<String> {
        self.column(&["queue", "--all", "--kind", "restore"], "proposals", "id")
    }

    /// Approves and applies the restore cards one by one, and says how many there were.
    #[track_caller]
    fn accept_restore_cards(&self) -> usize {
        let cards = self.restore_cards();
        for id in &cards {
            self.ok(&["approve", id]);
            self.ok(&["apply"]);
        }
        cards.len()
    }

    fn finds(&self, code: &str) -> bool {
        self.column(&["check"], "findings", "code").iter().any(|found| found == code)
    }
}
