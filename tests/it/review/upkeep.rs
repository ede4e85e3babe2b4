//! Tending comes to an end, and leaks nothing on the way.

use super::*;

fn approve_and_apply(sandbox: &Sandbox) -> Vec<Value> {
    let approved = sandbox.json(&["approve", "--all"])["approved"].as_array().unwrap().clone();
    sandbox.ok(&["apply"]);
    approved
}

#[test]
fn our_own_writes_raise_no_card() {
    let sandbox = Sandbox::sample();
    let before: Vec<Value> = queue(&sandbox, &["--all"]).iter().map(|card| card["id"].clone()).collect();
    let applied = approve_and_apply(&sandbox);
    assert!(applied.len() > 20);
    for card in queue(&sandbox, &["--all"]) {
        assert!(before.contains(&card["id"]) && !applied.contains(&card["id"]), "{card}");
    }
}

#[test]
fn a_tended_workspace_is_quiet() {
    let sandbox = Sandbox::new(&[
        (
            "MEMORY.md",
            "# Memory\n\n- Backups run at 14:00 UTC\n- claim by Apr 17\n- push still failing\n- Ann keeps three hives\n",
        ),
        (
            "memory/tiers/NEXT.md",
            "# Next\n\n## If Interrupted\n\n- [ ] Ring the bank\n- Restarted the printer\n- 2026-03-01: Bo comes early\n",
        ),
        (
            NOW_FILE,
            "# Now\n\n- [x] Order tape\n- [ ] Ring the bank\n- 2026-02-01: Decided on one supplier\n- Ann keeps three hives\n",
        ),
        ("memory/tiers/ACTIVE.md", "# Active\n\n### Audit (done)\n\n- 2026-01-05: Lesson: count twice\n"),
        ("memory/tiers/ARCHIVE.md", "# Archive\n"),
        (
            "memory/2026-04-17.md",
            "- Backups now run at 15:00\n- The staging server uses port 8443\n- Ann prefers short replies\n",
        ),
        (
            LOG,
            "- backup now runs at 16:00\n- push fixed\n- The staging server now uses port 9443\n- Ann likes brief answers\n",
        ),
    ]);
    for update in sandbox.column(&["queue", "--kind", "update"], "proposals", "id") {
        sandbox.ok(&["approve", &update]);
    }
    approve_and_apply(&sandbox);
    assert_eq!(field(&sandbox, "title"), [""; 0], "{}", sandbox.read("MEMORY.md"));
    assert_eq!(sandbox.ok(&["check"]), "");
    let memory = sandbox.read("MEMORY.md");
    assert!(["16:00", "push fixed", "9443"].iter().all(|new| memory.contains(new)), "{memory}");
    assert!(!["14:00", "15:00", "failing", "8443", "claim"].iter().any(|old| memory.contains(old)), "{memory}");
    assert_eq!(sandbox.read("memory/tiers/NEXT.md").trim_end(), "# Next\n\n## If Interrupted");
}

#[test]
fn a_new_workspace_of_each_layout_is_quiet() {
    for layout in ["stack", "tiers", "types", "layers"] {
        let sandbox = Sandbox::new(&[]);
        sandbox.ok(&["init", "--layout", layout]);
        assert_eq!((sandbox.ok(&["check"]).as_str(), queue(&sandbox, &["--all"]).len()), ("", 0), "{layout}");
    }
}

#[test]
fn secrets_are_masked_and_stay_out_of_drafts() {
    let log = "## Router password: hunter2abc\n- Decided: always log in with password: hunter2abc\n- Depot password: hunter77 from now on\n";
    let sandbox = Sandbox::new(&[("MEMORY.md", "- Depot password: hunter55\n"), (LOG, log)]);
    let ids = field(&sandbox, "id");
    let mut commands = vec![vec!["queue", "--all"], vec!["check"], vec!["reflect"], vec!["dream"], vec!["status"]];
    commands.extend(ids.iter().map(|id| vec!["queue", id]));
    commands.extend([vec!["approve", "--all", "--kind", "promote"], vec!["apply", "--dry-run"]]);
    for command in commands.iter().flat_map(|command| [command.clone(), [&["--json"], &command[..]].concat()]) {
        let output = sandbox.run(&command);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(
            !text.is_empty() && !["hunter", "says 77"].iter().any(|part| text.contains(part)),
            "{command:?}: {text}"
        );
    }
    sandbox.ok(&["apply"]);
    let memory = sandbox.read("MEMORY.md");
    assert!(memory.contains("always log in with password: [REDACTED]") && !memory.contains("hunter2abc"), "{memory}");
}
