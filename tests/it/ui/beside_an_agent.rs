//! Keys act on what the person saw, whatever the agent writes meanwhile.

use std::os::unix::fs::PermissionsExt;

use super::{LOG, LOG_PATH, MEMORY, small};
use crate::sandbox::Sandbox;

#[test]
fn a_restore_takes_no_more_than_its_diff_showed() {
    let sandbox = small();
    sandbox.ok(&["snapshot", "create"]);
    sandbox.write("MEMORY.md", MEMORY.replace("8443", "9443"));
    let mut ui = sandbox.ui();
    ui.press("6").wait_for("Snapshot,").press("G\r").wait_for("Restore all files");
    sandbox.write(LOG_PATH, format!("{LOG}- Written meanwhile\n"));
    let files = sandbox.files();
    ui.press("\r").wait_for("changed since that diff");
    assert_eq!(sandbox.files(), files);
}

#[test]
fn the_cursor_stays_on_its_note() {
    let (sandbox, next) = (small(), "memory/tiers/NEXT.md");
    sandbox.write(next, "- [ ] Call Anna\n- [ ] Pay rent\n- [ ] Fix roof\n");
    let mut ui = sandbox.ui();
    ui.press("4j").wait_for("│ - [ ] Pay rent");
    sandbox.write(next, "- [ ] Pay rent\n- [ ] Fix roof\n");
    ui.wait_gone("Call Anna").press("dw\r").wait_for("Wrote 1");
    assert_eq!(sandbox.read(next), "- [ ] Fix roof\n");
}

#[test]
fn the_cursor_stays_on_its_operation() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("ldw\r").wait_for("operation 1").press("dw\r").wait_for("operation 2").press("6j").wait_for("Operation 1");
    sandbox.write("MEMORY.md", sandbox.read("MEMORY.md") + "- Fritz is new\n");
    ui.wait_for("Added Fritz").press("u").wait_for("Undo operation 1");
}

#[test]
fn text_goes_to_the_chosen_one_of_two_like_sections() {
    let part = |name: &str, entries: &str| format!("\n## {name}\n\n### Status\n\n{entries}");
    let (ann, bo, zed) = (part("Ann", "- ok\n"), part("Bo", "- ok\n"), part("Zed", "- ok\n"));
    let sandbox = Sandbox::new(&[("MEMORY.md", &format!("# Memory\n{ann}{bo}"))]);
    let mut ui = sandbox.ui();
    ui.press("lGe so far\rnAway\r").wait_for("2 approved");
    sandbox.write("MEMORY.md", format!("# Memory\n{zed}{ann}{bo}"));
    ui.press("w\r").wait_for("Wrote 2");
    assert_eq!(sandbox.read("MEMORY.md"), format!("# Memory\n{zed}{ann}{}", part("Bo", "- ok so far\n- Away\n")));
}

#[test]
fn a_removal_never_falls_on_the_twin_of_an_entry_that_is_gone() {
    let (ann, bo) = ("## Ann\n- Likes tea\n", "## Bo\n- Likes tea\n");
    let sandbox = Sandbox::new(&[("MEMORY.md", &format!("{ann}{bo}"))]);
    sandbox.approve(&["remove", "MEMORY.md:4"]);
    sandbox.write("MEMORY.md", ann);
    assert!(sandbox.error(&["apply"]).contains("changed after you approved"));
    assert_eq!(sandbox.read("MEMORY.md"), ann);
}

#[test]
fn no_line_of_a_private_key_shows_in_history() {
    let (sandbox, body) = (small(), "Qx7Zk2Lm".repeat(8));
    let key = |line: &str| format!("{MEMORY}\n-----BEGIN {0}-----\n{body}\n{line}\n-----END {0}-----\n", "PRIVATE KEY");
    sandbox.write("MEMORY.md", key(&body.replace('x', "y")));
    let mut ui = sandbox.ui();
    ui.wait_for("Health 1");
    sandbox.write("MEMORY.md", key(&body.replace('x', "w")));
    ui.press("6").wait_for("new Changed").press("xw\r").wait_for("Wrote 1");
    assert!(!String::from_utf8_lossy(&ui.printed).contains("Zk2Lm") && !sandbox.ok(&["history"]).contains("Zk2Lm"));
}

fn with_editor(script: &str) -> Sandbox {
    let mut sandbox = small();
    let editor = sandbox.home.join("editor");
    std::fs::write(&editor, format!("#!/bin/sh\necho '- My own words' > \"$1\"\n{script}\n")).unwrap();
    std::fs::set_permissions(&editor, std::fs::Permissions::from_mode(0o755)).unwrap();
    sandbox.set("EDITOR", editor.to_str().unwrap());
    sandbox
}

#[test]
fn an_edit_outside_is_held_against_the_file_as_it_is_by_then() {
    let sandbox = with_editor(&format!("printf '{}' > atlas/MEMORY.md", MEMORY.replace("8443", "9443")));
    let mut ui = sandbox.ui();
    ui.press("lE").wait_for("Replace the newer text?").wait_for("- - Staging is on port 9443");
    ui.press("\rw\r").wait_for("Wrote 1");
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY.replace("Staging is on port 8443", "My own words"));
}

#[test]
fn an_edit_outside_survives_the_loss_of_its_entry_or_its_editor() {
    for (script, shown) in [("echo '# Memory' > atlas/MEMORY.md", "Not approved"), ("kill -HUP $$", "1 approved")] {
        let sandbox = with_editor(script);
        let mut ui = sandbox.ui();
        ui.press("lE").wait_for(shown).signal(rustix::process::Signal::TERM).ends();
        assert!((sandbox.ok(&["queue"]) + &sandbox.ok(&["queue", "--decided"])).contains("My own words"), "{script}");
    }
}

#[test]
fn taking_back_returns_to_the_note_wherever_it_stands() {
    let (sandbox, next) = (small(), "memory/tiers/NEXT.md");
    sandbox.write(next, "- [ ] Call Anna\n- [ ] Pay rent\n");
    let mut ui = sandbox.ui();
    ui.press("4n").wait_for("→ NOW");
    sandbox.write(next, "- [ ] Fix roof\n- [ ] Call Anna\n- [ ] Pay rent\n");
    ui.wait_for("Fix roof").press("udw\r").wait_for("Wrote 1");
    assert_eq!(sandbox.read(next), "- [ ] Fix roof\n- [ ] Pay rent\n");
}
