//! Files as people and other systems save them: each gives the clean file's result, or a message with the cause.

mod discovery;
mod file_system;
mod forms;
mod output;

use crate::sandbox::Sandbox;

const LOG_PATH: &str = "memory/2026-04-16.md";
const LOG: &str =
    "# 2026-04-16\n\n## Lessons\n\n- Decided: never send an invoice on a Friday\n- Had lunch at the café\n";
const MEMORY: &str = "# Memory\n\n## Shop\n\n- Zoë wants each invoice as a PDF\n- Staging is on port 8443\n- Staging is on port 8443\n\
     - Claim the refund by 2026-03-27\n";

fn workspace() -> Sandbox {
    Sandbox::new(&[("MEMORY.md", MEMORY), (LOG_PATH, LOG)])
}

/// The paths of the hits for "invoice", and the warnings.
fn search(sandbox: &Sandbox) -> (Vec<String>, String) {
    let mut paths = sandbox.column(&["search", "invoice"], "hits", "path");
    paths.sort();
    (paths, String::from_utf8(sandbox.run(&["search", "invoice"]).stderr).unwrap())
}

#[track_caller]
fn assert_says(text: &str, expected: &str) {
    assert!(text.contains(expected), "{expected:?} is not in {text:?}");
}
