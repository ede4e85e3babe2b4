//! The three jobs, and the views that serve them.

use super::{LOG, LOG_PATH, MEMORY, small};
use crate::sandbox::Sandbox;

#[test]
fn the_weekly_review_takes_five_keys_and_undoes() {
    let sandbox = small();
    let before = sandbox.files();
    // All at once: no key may be lost or misread while the queue loads or the write runs.
    assert_eq!(sandbox.ui().press("2aw\rq").ends(), 0);
    assert!(sandbox.read("MEMORY.md").contains("server backups keep thirty days of copies (2026-04-19)\n"));
    assert_eq!(sandbox.read(LOG_PATH), LOG);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.files(), before);
}

#[test]
fn six_notes_take_eight_keys() {
    let sandbox = Sandbox::sample();
    let mut ui = sandbox.ui();
    ui.wait_for("NEXT.md has 6 entries")
        .press("4\rdcopn")
        .wait_for("Write 6 changes?")
        .press("\r")
        .wait_for("nothing was interrupted");
    let next = sandbox.read("memory/tiers/NEXT.md");
    assert!(!next.contains("\n- ") && next.contains("## Partial Work"), "{next}");
    for (path, text) in [
        ("memory/tiers/NOW.md", "resume at row 38"),
        ("memory/tiers/ARCHIVE.md", "Upload the Fog Warning photos"),
        ("memory/tiers/ACTIVE.md", "the sign-up form is live"),
        ("memory/2026-04-20.md", "\n- The welcome mail is outlined"),
        ("MEMORY.md", "tenth refill free"),
        ("memory/tiers/NOW.md", "Jonas comes an hour early"),
    ] {
        assert!(sandbox.read(path).contains(text), "{path} lacks {text}");
    }
}

#[test]
fn a_budget_warning_is_fixed_in_three_keys() {
    let sandbox = Sandbox::sample();
    let mut ui = sandbox.ui();
    ui.wait_for("the agent never sees the next")
        .press("3f")
        .wait_for("After")
        .press("\r")
        .wait_for("Wrote")
        .wait_gone("% cut");
    assert!(
        sandbox.json(&["budget"])["files"]
            .as_array()
            .unwrap()
            .iter()
            .any(|file| file["path"] == "MEMORY.md" && file["state"] == "whole")
    );
}

#[test]
fn decisions_are_taken_back_and_writes_undone() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("2x").wait_for("✗ promote").press("u").wait_gone("✗").press("aw\r").wait_for("Wrote 1 change");
    ui.press("u").wait_for("Undo operation 1 (").press("\r").wait_for("Undid operation 1");
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY);
    ui.press("6").wait_for("(undone)").press("u\r").wait_for("Undid operation 2");
    assert!(sandbox.read("MEMORY.md").contains("thirty days"));
}

#[test]
fn enter_writes_only_what_the_diff_showed() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("2aw").wait_for("Write 1 change?");
    sandbox.approve(&["remove", "MEMORY.md:5"]);
    ui.press("\r").wait_for("Wrote 1 change").wait_for("w write 1");
    assert!(sandbox.read("MEMORY.md").contains("8443"));
}

#[test]
fn dismissing_the_rest_keeps_the_fix_for_a_secret() {
    let sandbox = small();
    sandbox.write("memory/router.md", "- Router password: tulip-4471\n");
    sandbox.ui().press("2Xq").ends();
    assert_eq!(sandbox.column(&["queue"], "proposals", "kind"), ["redact"]);
}

#[test]
fn quitting_offers_to_write_or_keep() {
    let sandbox = small();
    assert_eq!(sandbox.ui().press("2aq").wait_for("keep and quit").press("k").ends(), 0);
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY);
    assert_eq!(sandbox.ui().wait_for("1 approved").press("qw\r").ends(), 0);
    assert!(sandbox.read("MEMORY.md").contains("thirty days"));
}

#[test]
fn the_screen_follows_the_agent_and_keeps_the_cursor() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.wait_for("Review 1").press("lj").wait_for("▌- The shop runs");
    sandbox.write("MEMORY.md", MEMORY.replace("- Staging", "- The agent wrote this\n- Staging"));
    ui.wait_for("The agent wrote this").wait_for("▌- The shop runs");
    sandbox.ok(&["--as", "Scout", "propose", "add", "Frost is due on Friday", "--to", "MEMORY.md"]);
    ui.wait_for("Review 2").press("2g").wait_for("from Scout");
}

#[test]
fn the_agents_changes_can_be_kept_or_reverted() {
    let sandbox = small();
    sandbox.ui().wait_for("Review 1").press("q").ends();
    sandbox.write("MEMORY.md", MEMORY.replace("- Staging is on port 8443\n", "") + "- Ines has a dog\n");
    let mut ui = sandbox.ui();
    ui.wait_for("2 changes since you last looked")
        .press("6xa")
        .wait_gone("Ines has")
        .press("w\r")
        .wait_for("Wrote 1 change");
    assert_eq!(sandbox.read("MEMORY.md"), format!("{MEMORY}- Ines has a dog\n"));
    assert!(!ui.text().contains("new "), "{}", ui.text());
}

#[test]
fn a_snapshot_is_made_and_restored() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("6b").wait_for("Made snapshot");
    sandbox.write(LOG_PATH, "oops\n");
    ui.wait_for("+ oops").press("\r").wait_for("Restore all files").press("\r").wait_for("Restored");
    assert_eq!(sandbox.read(LOG_PATH), LOG);
}

#[test]
fn the_palette_jumps_and_runs_commands() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("/thirty dys\r").wait_for("▌- Decided").press("r").wait_for("Related").press("q");
    ui.press(">log\r").wait_for("Add to today's log").press("The roof leaks\r").wait_for("▌- The roof leaks");
    assert_eq!(sandbox.read("memory/2026-04-20.md"), "# 2026-04-20\n\n- The roof leaks\n");
}

#[test]
fn a_finding_leads_to_its_place_and_its_fix() {
    let sandbox = Sandbox::new(&[("MEMORY.md", "- Ines likes tea\n- Router password: tulip-4471\n")]);
    let mut ui = sandbox.ui();
    ui.press("5\r").wait_for("▌- Router password: ••••");
    assert!(!String::from_utf8_lossy(&ui.printed).contains("tulip"));
    ui.press("R")
        .wait_for("tulip-4471")
        .press("R5aw\r")
        .wait_for("Wrote 1 change")
        .press(">purge\ry")
        .wait_for("Purged");
    assert_eq!(sandbox.read("MEMORY.md"), "- Ines likes tea\n- Router password: [REDACTED]\n");
    assert!(
        crate::sandbox::files_under(&sandbox.home)
            .values()
            .all(|bytes| !String::from_utf8_lossy(bytes).contains("tulip"))
    );
}

#[test]
fn an_empty_folder_is_offered_a_layout() {
    let sandbox = Sandbox::new(&[]);
    sandbox.ui().wait_for("Start a layout?").press("j\r").wait_for("NOW.md");
    assert!(sandbox.files().contains_key("memory/tiers/NEXT.md"));
}

#[test]
fn a_conversation_reads_as_one() {
    let json = r#"{"session_id": "a", "context": [{"role": "user", "content": "Caf\u00e9 at nine?"}, {"role": "assistant", "content": "Booked."}]}"#;
    let sandbox = Sandbox::new(&[("immediate/a.json", json)]);
    let screen = sandbox.ui().wait_for("Café at nine?").text();
    assert!(screen.contains("assistant:") && !screen.contains("content"), "{screen}");
}
