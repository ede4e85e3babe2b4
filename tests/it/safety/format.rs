//! Every later version must open `tests/data/format-1` as it is. Never make that fixture anew.

use super::*;

/// It holds a snapshot, a move (1), an addition (2), its undo (3), a move that was killed between its two files (4),
/// and an open, a dismissed and an approved card. Its state folder lacks the dot and the `.gitignore`, so git keeps it.
pub fn fixture() -> Sandbox {
    let sandbox = Sandbox::copy_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/format-1"));
    std::fs::rename(sandbox.root.join("memtend"), sandbox.root.join(".memtend")).unwrap();
    sandbox
}

#[test]
fn format_1_opens_whole() {
    let sandbox = fixture();
    let half_moved = "- Staging is on port 8443";
    assert_eq!(sandbox.holders(half_moved), [MEMORY, TOPIC]);
    sandbox.ok(&["log", "Recovered"]);
    assert_eq!(sandbox.holders(half_moved), [TOPIC]);
    assert!(!sandbox.finds("corrupt"));

    assert_eq!(sandbox.column(&["history"], "operations", "undone"), ["false", "false", "true", "false"]);
    let mut cards = sandbox.column(&["queue", "--kind", "add"], "proposals", "text");
    cards.sort();
    assert_eq!(cards, ["- An open card", "- Closed on Sundays"]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.holders("- An approved card"), [MEMORY]);

    sandbox.ok(&["undo", "3"]);
    assert_eq!(sandbox.holders("- Closed on Sundays"), [MEMORY]);
    sandbox.ok(&["undo", "1"]);
    assert_eq!(sandbox.holders(MOVED), [MEMORY]);
    sandbox.ok(&["snapshot", "restore", "20260420-120000"]);
    assert_eq!([sandbox.read(MEMORY), sandbox.read(TOPIC)], [MEMORY_TEXT, TOPIC_TEXT]);
}
