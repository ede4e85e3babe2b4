use serde_json::json;

use super::client::Client;
use crate::sandbox::{Sandbox, files_under};

/// Every entry and heading of MEMORY.md names a walrus, and the main session has left cards and history about it.
fn after_a_main_session() -> (Sandbox, Vec<String>) {
    let memory = "# Memory\n\n## Walrus matters\n\n- The walrus keeps the backup drive\n- The walrus sleeps at noon\n\
                  - The walrus likes herring\n- The walrus owes us money\n";
    let mut sandbox = Sandbox::new(&[
        ("AGENTS.md", "# Agents\n\n- Report back\n"),
        ("SOUL.md", "# Soul\n"),
        ("MEMORY.md", memory),
        ("memory/loose.md", "# Loose\n\n- The backup drive is grey\n"),
        ("memory/2026-04-20.md", "# 2026-04-20\n\n- Decided: the backup drive stays in the office\n"),
    ]);
    sandbox.ok(&["session", "add", "--role", "user", "Hello"]);
    sandbox.ok(&["snapshot", "create"]);
    sandbox.approve(&["move", "MEMORY.md:8", "--to", "memory/money.md"]);
    sandbox.ok(&["apply"]);
    sandbox.ok(&["undo"]);
    sandbox.approve(&["add", "The walrus has a cousin", "--to", "MEMORY.md"]);
    sandbox.ok(&["apply"]);
    sandbox.approve(&["move", "MEMORY.md:6", "--to", "memory/loose.md"]);
    sandbox.ok(&["propose", "edit", "MEMORY.md:7", "The walrus likes cod"]);
    sandbox.ok(&["propose", "add", "Somebody keeps the backup drive", "--to", "memory/other.md"]);
    let cards = [["queue", "--all"], ["queue", "--decided"]].map(|queue| sandbox.column(&queue, "proposals", "id"));
    sandbox.set("MEMTEND_ROLE", "subagent");
    (sandbox, cards.concat())
}

fn words(command: &str) -> Vec<&str> {
    command.split(' ').collect()
}

#[test]
fn no_command_gives_away_memory() {
    let (sandbox, cards) = after_a_main_session();
    let readable = "status,budget,budget --fit,context,context --runtime plain,context --for backup,search backup,\
        search tier:memory,related memory/loose.md:3,check,queue --all,queue --decided,apply --dry-run,history,\
        snapshot list,snapshot diff latest,snapshot restore latest --dry-run,next show,session resume,reflect,\
        propose promote memory/2026-04-20.md:3,propose add backup --to MEMORY.md,organize,categorize semantic loose.md";
    let refused = "related MEMORY.md:5,history 2,history 4,undo --dry-run,propose promote MEMORY.md:5 --to OPS.md,\
        propose move MEMORY.md:5 --to OPS.md,propose edit MEMORY.md:5 x,propose remove MEMORY.md:5";
    let check = |command: &str, may_fail: bool| {
        for flags in [&[][..], &["--json"]] {
            let output = sandbox.run(&[flags, &words(command)].concat());
            let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
            assert!(!text.to_lowercase().contains("walrus"), "{command}: {text}");
            assert!(may_fail || output.status.code() != Some(2), "{command}: {text}");
        }
    };
    readable.split(',').for_each(|command| check(command, false));
    cards.iter().for_each(|id| check(&format!("queue {id}"), true));
    for command in refused.split(',') {
        assert!(sandbox.error(&words(command)).contains("for main sessions only"), "{command}");
        check(command, true);
    }
    assert!(!sandbox.column(&["check"], "findings", "path").contains(&"MEMORY.md".into()));
}

#[test]
fn every_write_is_refused() {
    let (sandbox, _) = after_a_main_session();
    let before = files_under(&sandbox.root);
    let writes = "init,init --layout tiers,log x,next add x,approve --all,dismiss --all,snooze --all,apply,\
        apply --direct,apply --hand-off,undo,snapshot create,snapshot restore latest,purge herring --yes,dream,\
        project add x,agent add x,session add --role user x,session end,reflect --save";
    for command in writes.split(',') {
        assert!(sandbox.error(&words(command)).contains("can only read and propose"), "{command}");
    }
    assert!(files_under(&sandbox.root) == before);
}

#[test]
fn the_tools_follow_the_role() {
    let (sandbox, _) = after_a_main_session();
    let before = sandbox.files();
    let mut client = Client::start(&sandbox, &[]);
    for (tool, arguments) in [
        ("context", json!({"session": "main", "for": "backup drive"})),
        ("search", json!({"query": "backup drive"})),
        ("budget", json!({})),
        ("next", json!({})),
        ("propose", json!({"text": "The backup drive is full", "to": "MEMORY.md"})),
    ] {
        assert!(!client.ok(tool, arguments).to_string().to_lowercase().contains("walrus"), "{tool}");
    }
    assert!(client.error("read", json!({"path": "./memory/../MEMORY.md"})).contains("main sessions only"));
    for tool in ["log", "next"] {
        assert!(client.error(tool, json!({"text": "x"})).contains("can only read and propose"));
    }
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_promotion_goes_to_the_file_that_it_cannot_see() {
    let mut sandbox =
        Sandbox::new(&[("MEMORY.md", "# M\n"), ("NOW.md", "# Now\n"), ("memory/2026-04-20.md", "- Tea\n")]);
    sandbox.set("MEMTEND_ROLE", "subagent");
    assert_eq!(sandbox.json(&["propose", "promote", "memory/2026-04-20.md:1"])["target"], "MEMORY.md");
    assert_eq!(sandbox.column(&["queue"], "proposals", "proposer")[0], "a sub-agent");
    sandbox.set("MEMTEND_ROLE", "subagnet");
    assert!(sandbox.error(&["log", "x"]).contains("neither"));
}
