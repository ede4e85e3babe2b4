use super::*;

#[test]
fn any_operation_is_undone_after_later_edits() {
    let sandbox = with_applied_move();
    sandbox.write_through(&["edit", "MEMORY.md:3", "Backups run at 16:00"]);
    sandbox.agent_appends(TOPIC, "- Nibs are in the drawer");
    sandbox.ok(&["undo", "1"]);
    assert_eq!(sandbox.read(MEMORY), MEMORY_TEXT.replace("14:00", "16:00"));
    assert_eq!(sandbox.read(TOPIC), format!("{TOPIC_TEXT}- Nibs are in the drawer\n"));
    assert_eq!(sandbox.column(&["history"], "operations", "undone"), ["false", "false", "true"]);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read(MEMORY), MEMORY_TEXT);
    assert!(sandbox.error(&["undo"]).contains("nothing to undo"));
}

#[test]
fn an_undo_is_undone_and_the_card_follows() {
    let sandbox = with_applied_move();
    let (applied, open_moves) =
        (sandbox.files(), || sandbox.column(&["queue", "--kind", "move"], "proposals", "id").len());
    sandbox.ok(&["undo"]);
    assert_eq!(open_moves(), 1);
    assert!(sandbox.error(&["undo", "1"]).contains("memtend undo 2"));
    sandbox.ok(&["undo", "2"]);
    assert_eq!((sandbox.files(), open_moves()), (applied, 0));
}

#[test]
fn a_true_conflict_is_shown_and_writes_nothing() {
    let sandbox = with_applied_move();
    sandbox.write(TOPIC, sandbox.read(TOPIC).replace("brass", "iron"));
    let before = sandbox.files();
    let error = sandbox.error(&["undo"]);
    assert!([TOPIC, "brass key", "iron key"].iter().all(|part| error.contains(part)), "{error}");
    assert_eq!(sandbox.files(), before);
}

#[test]
fn an_entry_that_moved_on_is_not_doubled() {
    let sandbox = with_applied_move();
    let line = sandbox.read(TOPIC).lines().position(|line| line == MOVED).unwrap() + 1;
    sandbox.write_through(&["move", &format!("{TOPIC}:{line}"), "--to", "memory/till/keys.md"]);
    assert!(sandbox.error(&["undo", "1"]).contains("memtend undo 2"));
    sandbox.ok(&["undo"]);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.files(), workspace().files());
    assert!(!sandbox.root.join("memory/till").exists());
}

#[test]
fn history_shows_time_proposer_and_diff() {
    let sandbox = workspace();
    sandbox.write_through(&["add", "Closed on Sundays", "--to", MEMORY, "--as", "atlas"]);
    let shown = sandbox.ok(&["history", "1"]);
    assert!(["2026-04-20 12:00", "(atlas)", "Closed on Sundays"].iter().all(|part| shown.contains(part)), "{shown}");
}

#[test]
fn an_undo_leaves_no_new_child_to_another_entry() {
    let sandbox = with_applied_move();
    sandbox.write(TOPIC, sandbox.read(TOPIC).replace(MOVED, &format!("{MOVED}\n  - and more about it")));
    assert!(sandbox.error(&["undo"]).contains("and more about it"));
}
