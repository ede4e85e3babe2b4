//! `kill -9` at every step of a write, and of the recovery from that. Only a debug build has the checkpoints.
#![cfg(debug_assertions)]

use std::fs;

use super::*;

/// Kills `command` at each step, lets the agent act, kills the recovery at each step, and then lets it finish.
fn at_every_step(start: &Sandbox, command: &[&str], agent: impl Fn(&Sandbox), check: impl Fn(&Sandbox)) {
    // Any write recovers first. This one changes nothing else.
    let recover = ["propose", "add", "Never approved", "--to", MEMORY];
    for step in 1.. {
        for recovery_step in 1.. {
            println!("step {step}, recovery step {recovery_step}");
            let sandbox = Sandbox::copy_of(&start.root);
            if !sandbox.is_killed_at(step, command) {
                assert!(step > 2, "no checkpoint was reached");
                return;
            }
            agent(&sandbox);
            let was_killed = sandbox.is_killed_at(recovery_step, &recover);
            if was_killed {
                sandbox.ok(&recover);
            }
            assert!(!sandbox.root.join(".memtend/pending").exists());
            check(&sandbox);
            if !was_killed {
                break;
            }
        }
    }
}

#[track_caller]
fn assert_once(sandbox: &Sandbox, line: &str) {
    assert_eq!(sandbox.holders(line).len(), 1, "{line} is in {:?}", sandbox.holders(line));
}

#[test]
fn apply() {
    let finished = with_applied_move().files();
    at_every_step(
        &with_approved_move(),
        &["apply"],
        |_| (),
        |sandbox| {
            assert_once(sandbox, MOVED);
            sandbox.ok(&["apply"]);
            assert_eq!(sandbox.files(), finished);
        },
    );
}

#[test]
fn apply_and_the_agent_appends() {
    let agent = |sandbox: &Sandbox| [MEMORY, TOPIC].iter().for_each(|path| sandbox.agent_appends(path, "- new"));
    at_every_step(&with_approved_move(), &["apply"], agent, |sandbox| {
        assert_once(sandbox, MOVED);
        assert_eq!(sandbox.holders("- new"), [MEMORY, TOPIC]);
    });
}

#[test]
fn apply_and_the_agent_rewrites() {
    let agent = |sandbox: &Sandbox| {
        sandbox.write("draft", sandbox.read(MEMORY).replace("14:00", "16:00"));
        fs::rename(sandbox.root.join("draft"), sandbox.root.join(MEMORY)).unwrap();
        sandbox.write(TOPIC, sandbox.read(TOPIC).replace("top shelf", "counter"));
    };
    at_every_step(&with_approved_move(), &["apply"], agent, |sandbox| {
        [MOVED, "- Backups run at 16:00", "- Ink is on the counter"].iter().for_each(|line| assert_once(sandbox, line));
    });
}

#[test]
fn apply_and_the_agent_rewords_the_moved_entry() {
    let agent = |sandbox: &Sandbox| {
        let holder = sandbox.holders(MOVED).remove(0);
        sandbox.write(&holder, sandbox.read(&holder).replace("brass", "iron"));
    };
    at_every_step(&with_approved_move(), &["apply"], agent, |sandbox| {
        assert_once(sandbox, "- The till opens with the iron key");
        assert_eq!(sandbox.holders(MOVED), [""; 0]);
    });
}

#[test]
fn apply_and_the_agent_saves_an_older_destination() {
    let agent = |sandbox: &Sandbox| sandbox.write(TOPIC, format!("{TOPIC_TEXT}- new\n"));
    at_every_step(&with_approved_move(), &["apply"], agent, |sandbox| {
        // Only once both files were written is it too late to keep the entry where it was.
        if sandbox.holders(MOVED).is_empty() {
            assert_eq!(sandbox.accept_restore_cards(), 1);
        }
        [MOVED, "- new"].iter().for_each(|line| assert_once(sandbox, line));
    });
}

#[test]
fn apply_and_a_staged_file_is_cleared_away() {
    let clear = |sandbox: &Sandbox| drop(fs::remove_file(sandbox.root.join(".memtend/displaced/1-0")));
    at_every_step(&with_approved_move(), &["apply"], clear, |sandbox| assert_once(sandbox, MOVED));
}

#[test]
fn undo() {
    let agent = |sandbox: &Sandbox| sandbox.agent_appends(TOPIC, "- new");
    at_every_step(&with_applied_move(), &["undo"], agent, |sandbox| {
        [MOVED, "- new"].iter().for_each(|line| assert_once(sandbox, line));
    });
}

#[test]
fn carry_over() {
    let start = with_applied_move();
    append(&start.root.join(".memtend/displaced/1-1"), "- late\n- late\n");
    let agent = |sandbox: &Sandbox| sandbox.agent_appends(MEMORY, "- new");
    at_every_step(&start, &["apply"], agent, |sandbox| {
        assert_eq!(sandbox.holders("- late"), [MEMORY; 2]);
        assert_once(sandbox, "- new");
    });
}

#[test]
fn moving_a_file() {
    let (old, new) = ("memory/till.md", "memory/procedural/till.md");
    let start =
        Sandbox::new(&[(MEMORY, "# Memory\n\n- See [the till](memory/till.md)\n"), (old, "# Till\n\n- Turn it\n")]);
    start.ok(&["categorize", "procedural", old]);
    start.ok(&["approve", &start.column(&["queue", "--kind", "categorize"], "proposals", "id")[0]]);
    let agent = |sandbox: &Sandbox| sandbox.agent_appends(&sandbox.holders("- Turn it").pop().unwrap(), "- new");
    at_every_step(&start, &["apply"], agent, |sandbox| {
        assert_once(sandbox, "- Turn it");
        sandbox.ok(&["apply"]);
        assert_eq!(sandbox.files().into_keys().collect::<Vec<_>>(), [MEMORY, new]);
        assert_eq!(sandbox.read(new), "# Till\n\n- Turn it\n- new\n");
        assert!(sandbox.read(MEMORY).contains(new));
    });
}
