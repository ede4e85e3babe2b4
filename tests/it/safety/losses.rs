//! Text that goes without anyone asking is noticed, and offered back.

use std::fs;

use super::*;

fn list_of(count: usize, about: &str) -> String {
    let entries: String =
        (0..count).map(|n| format!("- The {about} in bay b{n}x was counted by clerk c{n}x\n")).collect();
    format!("# Stock\n\n{entries}")
}

/// A workspace that memtend has looked at, and so holds copies of.
fn seen() -> Sandbox {
    let sandbox =
        Sandbox::new(&[(MEMORY, &list_of(10, "ink")), (TOPIC, &list_of(10, "paper")), (LOG, &list_of(4, "wax"))]);
    assert!(!sandbox.finds("shrunk"));
    sandbox
}

#[track_caller]
fn assert_restored(sandbox: &Sandbox, path: &str, text: &str) {
    assert!(sandbox.finds("shrunk"));
    assert_eq!(sandbox.accept_restore_cards(), 1);
    assert_eq!(sandbox.read(path), text);
    assert_calm(sandbox);
}

#[track_caller]
fn assert_calm(sandbox: &Sandbox) {
    assert!(!sandbox.finds("shrunk"));
    assert_eq!(sandbox.restore_cards(), [""; 0]);
}

#[test]
fn an_overwritten_log() {
    let sandbox = seen();
    sandbox.write(LOG, "# Stock\n\n- Flushed before compaction\n");
    assert_restored(&sandbox, LOG, &(list_of(4, "wax") + "- Flushed before compaction\n"));
}

#[test]
fn a_file_that_lost_a_third_and_then_again() {
    let sandbox = seen();
    for _ in 0..2 {
        sandbox.write(MEMORY, list_of(6, "ink"));
        assert_restored(&sandbox, MEMORY, &list_of(10, "ink"));
    }
}

#[test]
fn a_deleted_file() {
    let sandbox = seen();
    fs::remove_file(sandbox.root.join(TOPIC)).unwrap();
    assert_restored(&sandbox, TOPIC, &list_of(10, "paper"));
}

#[test]
fn an_old_log_that_only_a_snapshot_holds() {
    let (sandbox, old) = (seen(), "memory/2025-01-01.md");
    for _ in 0..2 {
        sandbox.write(old, list_of(5, "twine"));
        sandbox.ok(&["snapshot", "create"]);
    }
    sandbox.write(old, "");
    assert_restored(&sandbox, old, &list_of(5, "twine"));
    fs::remove_file(sandbox.root.join(old)).unwrap();
    assert_restored(&sandbox, old, &list_of(5, "twine"));
}

#[test]
fn a_loss_is_not_hidden_by_a_later_write_of_ours() {
    let sandbox = seen();
    sandbox.write(MEMORY, list_of(2, "ink"));
    sandbox.write_through(&["add", "Closed on Sundays", "--to", MEMORY, "--section", "Stock"]);
    assert_eq!(sandbox.accept_restore_cards(), 1);
    assert_eq!(sandbox.read(MEMORY).lines().filter(|line| line.starts_with("- ")).count(), 11);
}

#[test]
fn a_small_loss_or_a_rename_is_none() {
    let sandbox = seen();
    sandbox.write(MEMORY, list_of(8, "ink"));
    fs::rename(sandbox.root.join(TOPIC), sandbox.root.join("memory/paper.md")).unwrap();
    fs::rename(sandbox.root.join(LOG), sandbox.root.join("memory/2026-04-20-wax.md")).unwrap();
    assert_calm(&sandbox);
}

#[test]
fn our_own_fit_undo_and_restore_are_none() {
    let sandbox = seen();
    sandbox.ok(&["snapshot", "create"]);
    sandbox.write(
        MEMORY,
        (0..12)
            .map(|n| list_of(60, &format!("i{n}x")).replace("# Stock", &format!("\n## Aisle {n}")))
            .collect::<String>(),
    );
    sandbox.json(&["budget", "--fit", "--runtime", "openclaw"]);
    assert_calm(&sandbox);
    let size = sandbox.read(MEMORY).len();
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    assert!(sandbox.read(MEMORY).len() < size * 7 / 10);
    for command in [&["apply"][..], &["undo"], &["snapshot", "restore", "latest"]] {
        sandbox.ok(command);
        assert_calm(&sandbox);
    }
}

#[test]
fn a_change_of_ours_that_the_agent_overwrote() {
    let sandbox = with_applied_move();
    sandbox.write(TOPIC, format!("{TOPIC_TEXT}- From a stale copy\n"));
    assert_eq!(sandbox.accept_restore_cards(), 1);
    assert_eq!([sandbox.holders(MOVED), sandbox.holders("- From a stale copy")], [[TOPIC], [TOPIC]]);
    assert_calm(&sandbox);
}

#[test]
fn an_undo_that_the_agent_overwrote() {
    let sandbox = with_applied_move();
    let stale = sandbox.read(MEMORY);
    sandbox.ok(&["undo"]);
    sandbox.write(MEMORY, stale);
    assert_eq!(sandbox.accept_restore_cards(), 1);
    assert_eq!(sandbox.holders(MOVED), [MEMORY]);
}

#[test]
fn a_logged_line_that_the_agent_overwrote() {
    let sandbox = seen();
    let stale = sandbox.read(LOG);
    sandbox.ok(&["log", "The courier comes at nine"]);
    assert_calm(&sandbox);
    sandbox.write(LOG, format!("{stale}- From a stale copy\n"));
    assert_eq!(sandbox.accept_restore_cards(), 1);
    assert_eq!(sandbox.read(LOG), format!("{stale}- From a stale copy\n- The courier comes at nine\n"));
    assert_calm(&sandbox);
}

#[test]
fn a_logged_line_that_was_reworded_or_a_note_that_was_dealt_with_is_none() {
    let sandbox = seen();
    sandbox.ok(&["log", "The courier brings the blue ink on Tuesday"]);
    sandbox.write(LOG, sandbox.read(LOG).replace("on Tuesday", "on Tuesday, early"));
    let next = sandbox.json(&["next", "add", "Call the courier"])["path"].as_str().unwrap().to_owned();
    sandbox.write(&next, "# Next\n");
    assert_calm(&sandbox);
}

#[test]
fn logged_lines_are_forgotten_in_time() {
    let mut sandbox = seen();
    for (day, text) in [("04-20", "first"), ("05-10", "second"), ("05-20", "third")] {
        sandbox.set("MEMTEND_NOW", &format!("2026-{day}T12:00:00Z"));
        sandbox.ok(&["log", text]);
    }
    let record = sandbox.read(".memtend/appended.jsonl");
    assert_eq!(["first", "second", "third"].map(|text| record.contains(text)), [false, true, true]);
}

#[test]
fn a_correction_of_our_line_is_not_reverted_in_bulk() {
    let sandbox = Sandbox::new(&[(MEMORY, "- Ann has the key\n")]);
    sandbox.approve(&["add", "Backups run at 14:00", "--to", MEMORY]);
    sandbox.ok(&["apply"]);
    sandbox.write(MEMORY, sandbox.read(MEMORY).replace("14:00", "16:00"));
    assert!(sandbox.ok(&["approve", "--all"]).contains("may be a correction"));
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.read(MEMORY), "- Ann has the key\n- Backups run at 16:00\n");
}

#[test]
fn a_record_that_a_rewritten_index_lacks_is_listed_once() {
    let (sandbox, index) = (Sandbox::new(&[(MEMORY, "- Ann has the key\n")]), "memory/projects/_index.md");
    sandbox.ok(&["project", "add", "Shop"]);
    sandbox.ok(&["project", "add", "Blog"]);
    sandbox.write(index, "# Projects\n\n| Project | Status |\n|---|---|\n| [Shop](shop.md) | active |\n");
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    assert!(sandbox.read(index).ends_with("| [Shop](shop.md) | active |\n| [Blog](blog.md) | active |\n"));
}
