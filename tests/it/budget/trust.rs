//! OpenClaw's trust record, under every way of writing.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::sandbox::{Sandbox, files_under};

const MEMORY: &str = "# Memory\n\n- Backups run at 14:00 UTC\n- See [the guide](memory/guide.md)\n";

fn workspace() -> Sandbox {
    let mut sandbox = Sandbox::new(&[]);
    sandbox.root = sandbox.home.join(".openclaw/workspace");
    sandbox.write("MEMORY.md", MEMORY);
    sandbox.write("memory/guide.md", "# Guide\n\n- Tea is at four\n");
    sandbox
}

/// Stores a row as OpenClaw does when its agent writes `text` to a file.
fn record(sandbox: &Sandbox, path: &str, text: &str, origin: &str) {
    let hash = |text: &str| Sha256::digest(text).iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    let folder = sandbox.home.join(".openclaw/state");
    std::fs::create_dir_all(&folder).unwrap();
    let database = rusqlite::Connection::open(folder.join("openclaw.sqlite")).unwrap();
    let schema = "CREATE TABLE IF NOT EXISTS plugin_state_entries(plugin_id TEXT, namespace TEXT,
        entry_key TEXT PRIMARY KEY, value_json TEXT, created_at INTEGER, expires_at INTEGER)";
    database.execute_batch(schema).unwrap();
    let key = format!("{}:{}", hash(sandbox.root.to_str().unwrap()), hash(path));
    let value = json!({"version": 1, "relativePath": path, "fileHash": hash(text), "originClass": origin});
    let insert = "REPLACE INTO plugin_state_entries
        VALUES ('core:memory-artifact-provenance', 'workspace-files', ?1, ?2, 1, NULL)";
    database.execute(insert, [key, value.to_string()]).unwrap();
}

fn agent_writes(sandbox: &Sandbox, text: &str) {
    sandbox.write("MEMORY.md", text);
    record(sandbox, "MEMORY.md", text, "agent");
}

fn hand_off(sandbox: &Sandbox) -> String {
    sandbox.json(&["apply", "--hand-off"])["hand_off"].as_str().unwrap().to_owned()
}

fn decided(sandbox: &Sandbox) -> Vec<String> {
    sandbox.column(&["queue", "--decided"], "proposals", "state")
}

#[test]
fn the_ui_hands_off_by_default_and_sees_the_change_arrive() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    let mut ui = sandbox.ui();
    ui.press("nTea is at five\rw").wait_for("OpenClaw tracks MEMORY.md").press("\r").wait_for("Message for the agent");
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY);
    ui.press("qj").wait_for("handed off to the agent");
    agent_writes(&sandbox, &format!("{MEMORY}- Tea is at five\n"));
    ui.wait_gone("handed off to the agent");
    assert_eq!(decided(&sandbox), [""; 0]);
}

/// Runs `command` after `prepare`, in each of the four states. Only a tracked file stops it.
#[track_caller]
fn check(prepare: impl Fn(&Sandbox), command: &[&str]) {
    for state in ["unrecorded", "tracked", "at-risk", "untrusted"] {
        let sandbox = workspace();
        prepare(&sandbox);
        let text = sandbox.read("MEMORY.md");
        match state {
            "tracked" => record(&sandbox, "MEMORY.md", &text, "agent"),
            "at-risk" => record(&sandbox, "MEMORY.md", "older text", "agent"),
            "untrusted" => record(&sandbox, "MEMORY.md", &text, "untrusted"),
            _ => record(&sandbox, "memory/guide.md", "", "agent"),
        }
        let (files, database) = (sandbox.files(), files_under(&sandbox.home.join(".openclaw/state")));
        if state == "tracked" {
            assert!(sandbox.error(command).contains("OpenClaw tracks MEMORY.md"));
            assert_eq!(sandbox.files(), files);
            sandbox.ok(&[command, &["--direct"]].concat());
        } else {
            sandbox.ok(command);
        }
        assert_ne!(sandbox.files().get("MEMORY.md"), files.get("MEMORY.md"), "{state}");
        assert!(files_under(&sandbox.home.join(".openclaw/state")) == database);
    }
}

#[test]
fn the_gauge_names_the_state() {
    let sandbox = workspace();
    for (text, origin, state) in
        [(MEMORY, "agent", "tracked"), ("older", "agent", "at-risk"), (MEMORY, "untrusted", "untrusted")]
    {
        record(&sandbox, "MEMORY.md", text, origin);
        assert_eq!(sandbox.column(&["budget"], "trust", "state"), [state]);
    }
}

#[test]
fn check_tells_of_a_file_that_is_left_out_or_at_risk() {
    let sandbox = workspace();
    sandbox.write("USER.md", MEMORY);
    for path in ["MEMORY.md", "USER.md"] {
        for (text, origin, told) in [
            (MEMORY, "untrusted", Some(["marks it untrusted", "no reset"])),
            ("older", "agent", Some(["the agent's next write", "memtend undo"])),
            (MEMORY, "agent", None),
        ] {
            record(&sandbox, path, text, origin);
            let report: serde_json::Value = serde_json::from_slice(&sandbox.run(&["check", "--json"]).stdout).unwrap();
            let mut findings =
                report["findings"].as_array().unwrap().iter().filter(|found| found["code"] == "over-budget");
            if let Some(phrases) = told {
                let finding = findings.next().unwrap();
                assert!(finding["path"] == path && finding["severity"] == "critical", "{finding}");
                assert!(phrases.iter().all(|phrase| finding.to_string().contains(phrase)), "{finding}");
            }
            assert_eq!(findings.next(), None);
        }
    }
}

#[test]
fn apply_is_guarded() {
    check(|sandbox| sandbox.approve(&["add", "Port 8443", "--to", "MEMORY.md"]), &["apply"]);
}

#[test]
fn undo_is_guarded() {
    let prepare = |sandbox: &Sandbox| {
        sandbox.approve(&["add", "Port 8443", "--to", "MEMORY.md"]);
        sandbox.ok(&["apply"]);
    };
    check(prepare, &["undo"]);
}

#[test]
fn restore_is_guarded() {
    let prepare = |sandbox: &Sandbox| {
        sandbox.ok(&["snapshot", "create"]);
        sandbox.write("MEMORY.md", "# Memory\n");
    };
    check(prepare, &["snapshot", "restore", "latest"]);
}

fn approve_move_of_guide(sandbox: &Sandbox) {
    sandbox.ok(&["approve", sandbox.json(&["categorize", "semantic", "guide.md"])["id"].as_str().unwrap()]);
}

#[test]
fn mending_a_link_is_guarded() {
    check(approve_move_of_guide, &["apply"]);
}

#[test]
fn undoing_init_is_guarded() {
    let prepare = |sandbox: &Sandbox| {
        std::fs::remove_file(sandbox.root.join("MEMORY.md")).unwrap();
        sandbox.ok(&["init"]);
    };
    check(prepare, &["undo"]);
}

#[test]
fn init_and_dream_leave_a_tracked_file_alone() {
    let mut sandbox = workspace();
    let doubled = format!("{MEMORY}- Backups run at 14:00 UTC\n");
    agent_writes(&sandbox, &doubled);
    sandbox.write("../../.config/memtend/memtend.toml", "auto_apply = [\"merge\"]");
    sandbox.write("../../Library/Application Support/memtend/memtend.toml", "auto_apply = [\"merge\"]");
    // Long after the files were written, so that the agent doesn't seem to be at work.
    sandbox.set("MEMTEND_NOW", "2099-01-01T03:30:00Z");
    sandbox.ok(&["init"]);
    assert!(sandbox.json(&["dream"]).to_string().contains("OpenClaw tracks MEMORY.md"));
    assert_eq!(sandbox.read("MEMORY.md"), doubled);
    record(&sandbox, "MEMORY.md", "older text", "agent");
    sandbox.json(&["dream"]);
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY);
}

#[test]
fn an_undo_to_the_recorded_bytes_is_safe() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    sandbox.approve(&["add", "Port 8443", "--to", "MEMORY.md"]);
    assert!(sandbox.ok(&["apply", "--direct"]).contains("at risk"));
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.column(&["budget"], "trust", "state"), ["tracked"]);
}

#[test]
fn a_hand_off_holds_no_secret_and_closes_when_it_arrives() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    sandbox.approve(&["add", "Router password: Qx7Zk2router", "--to", "MEMORY.md"]);
    sandbox.approve(&["edit", "MEMORY.md:3", "Backups run at 16:00 UTC"]);
    sandbox.approve(&["add", "Cake is at five", "--to", "memory/guide.md"]);
    let message = hand_off(&sandbox);
    assert!(message.contains("- Backups run at 16:00 UTC") && !message.contains("Qx7Zk2"), "{message}");
    assert!(sandbox.read("MEMORY.md") == MEMORY && sandbox.read("memory/guide.md").contains("Cake"));
    assert_eq!(decided(&sandbox), ["handed-off"; 2]);
    agent_writes(&sandbox, &MEMORY.replace("14:00", "16:00"));
    assert_eq!(decided(&sandbox), ["handed-off"]);
    agent_writes(&sandbox, &(MEMORY.replace("14:00", "16:00") + "* Router password: [REDACTED]\n"));
    let report = sandbox.ok(&["apply"]);
    assert!(report.contains("has made 2 changes") && report.contains("MEMORY.md is tracked"), "{report}");
    assert!(decided(&sandbox).is_empty());
}

#[test]
fn a_move_out_is_written_here_first_and_undo_calls_it_off() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    for is_undone in [true, false] {
        sandbox.approve(&["move", "MEMORY.md:3", "--to", "memory/guide.md"]);
        assert!(hand_off(&sandbox).contains("remove one copy of"));
        assert!(sandbox.read("memory/guide.md").contains("Backups"));
        if is_undone {
            sandbox.ok(&["undo"]);
            assert!(sandbox.column(&["queue"], "proposals", "kind").is_empty());
        } else {
            agent_writes(&sandbox, &MEMORY.replace("- Backups run at 14:00 UTC\n", ""));
        }
        assert!(decided(&sandbox).is_empty());
    }
}

#[test]
fn a_move_in_leaves_its_old_place_only_once_all_of_it_has_arrived() {
    for (text, as_sent, leaves) in
        [("Tea is at four", "Tea is at four", true), ("Password: Qx7Zk2", "Password: [REDACTED]", false)]
    {
        let sandbox = workspace();
        agent_writes(&sandbox, MEMORY);
        sandbox.write("memory/guide.md", format!("# Guide\n\n- {text}\n"));
        sandbox.approve(&["move", "memory/guide.md:3", "--to", "MEMORY.md"]);
        assert!(hand_off(&sandbox).contains(as_sent));
        sandbox.ok(&["apply"]);
        assert!(sandbox.read("memory/guide.md").contains(text));
        agent_writes(&sandbox, &format!("{MEMORY}- {as_sent}\n"));
        sandbox.ok(&["apply"]);
        assert_eq!(sandbox.read("memory/guide.md").contains(text), !leaves);
    }
}

#[test]
fn mended_links_are_handed_off_too() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    approve_move_of_guide(&sandbox);
    assert!(hand_off(&sandbox).contains("with:\n```\n- See [the guide](memory/semantic/guide.md)\n```"));
    assert_eq!((sandbox.read("MEMORY.md"), decided(&sandbox)), (MEMORY.into(), vec!["handed-off".into()]));
    agent_writes(&sandbox, &MEMORY.replace("memory/", "memory/semantic/"));
    assert!(decided(&sandbox).is_empty());
}

#[test]
fn a_file_at_risk_is_never_handed_off() {
    let sandbox = workspace();
    record(&sandbox, "MEMORY.md", "older text", "agent");
    sandbox.approve(&["add", "Port 8443", "--to", "MEMORY.md"]);
    assert!(sandbox.json(&["apply", "--hand-off"])["hand_off"].is_null());
    assert!(sandbox.read("MEMORY.md").contains("8443"));
}

#[test]
fn user_md_is_guarded_and_an_untrusted_file_is_not_in_the_context() {
    let sandbox = workspace();
    sandbox.write("USER.md", "- Mara\n");
    record(&sandbox, "USER.md", "- Mara\n", "agent");
    record(&sandbox, "MEMORY.md", MEMORY, "untrusted");
    sandbox.approve(&["add", "Likes tea", "--to", "USER.md"]);
    assert!(sandbox.error(&["apply"]).contains("OpenClaw tracks USER.md"));
    assert!(!sandbox.ok(&["context", "--for", "backups"]).contains("14:00"));
    assert!(sandbox.column(&["budget"], "files", "state").contains(&"excluded".into()));
}

#[test]
fn a_card_from_an_untrusted_log_says_so_and_is_skipped_in_bulk() {
    let (sandbox, log) = (workspace(), "# 2026-04-20\n\n- Decided: invoices now go to the Lisbon office\n");
    sandbox.write("memory/2026-04-20.md", log);
    record(&sandbox, "memory/2026-04-20.md", log, "untrusted");
    assert!(sandbox.ok(&["queue"]).contains("as untrusted"));
    assert_eq!(sandbox.column(&["approve", "--all"], "skipped", "kind"), ["promote"]);
}

#[test]
fn a_fit_is_handed_off_in_a_short_message() {
    let sandbox = workspace();
    let entries: String = (0..900).map(|number| format!("- Shelf {number} holds box {}\n", number * 7919)).collect();
    agent_writes(&sandbox, &format!("# Memory\n\n## Shelves\n\n{entries}"));
    sandbox.json(&["budget", "--fit"]);
    sandbox.ok(&["approve", "--all"]);
    let message = hand_off(&sandbox);
    assert!(message.len() < 1000 && sandbox.read("memory/topics/shelves.md").ends_with(&entries), "{message}");
    let replacement = message.rsplit("```").nth(1).unwrap();
    agent_writes(&sandbox, &format!("# Memory\n{replacement}"));
    assert!(decided(&sandbox).is_empty());
}

#[test]
fn the_removal_of_one_among_like_entries_is_asked_for_once() {
    let with_copies = |count| format!("{MEMORY}{}", "- Tea is at five\n".repeat(count));
    let sandbox = workspace();
    agent_writes(&sandbox, &with_copies(3));
    sandbox.approve(&["remove", "MEMORY.md:5"]);
    sandbox.approve(&["remove", "MEMORY.md:6"]);
    assert_eq!(hand_off(&sandbox).matches("remove one copy").count(), 2);
    agent_writes(&sandbox, &with_copies(2));
    assert_eq!(hand_off(&sandbox).matches("remove one copy").count(), 1);
    agent_writes(&sandbox, &with_copies(1));
    assert_eq!(decided(&sandbox), [""; 0]);
}

#[test]
fn the_new_copy_of_a_handed_off_move_is_safe_from_merges_and_undo() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    sandbox.approve(&["move", "MEMORY.md:3", "--to", "memory/guide.md"]);
    hand_off(&sandbox);
    assert_eq!(sandbox.column(&["queue", "--all"], "proposals", "kind"), [""; 0]);
    assert!(!sandbox.column(&["check"], "findings", "code").contains(&"duplicate".into()));
    agent_writes(&sandbox, &MEMORY.replace("- Backups run at 14:00 UTC\n", ""));
    for _before_and_after_the_card_is_closed in 0..2 {
        assert!(sandbox.error(&["undo"]).contains("the only copy"));
        sandbox.ok(&["apply"]);
    }
    assert!(sandbox.read("memory/guide.md").contains("Backups"));
}

#[test]
fn an_entry_that_the_agent_removes_after_its_move_was_undone_is_offered_back() {
    let (sandbox, line) = (workspace(), "- Backups run at 14:00 UTC\n");
    let memory = format!("{MEMORY}{}", "- The label printer takes rolls of 62 mm and jams on any others\n");
    agent_writes(&sandbox, &memory);
    sandbox.approve(&["move", "MEMORY.md:3", "--to", "memory/guide.md"]);
    hand_off(&sandbox);
    assert!(sandbox.ok(&["undo", "--dry-run"]).contains("tell the agent"));
    sandbox.ok(&["undo"]);
    agent_writes(&sandbox, &memory.replace(line, ""));
    sandbox.ok(&["approve", "--all", "--kind", "restore"]);
    sandbox.ok(&["apply", "--direct"]);
    assert_eq!(sandbox.read("MEMORY.md"), memory.replace(line, "") + line);
    assert!(sandbox.column(&["queue"], "proposals", "kind").is_empty());
}

#[test]
fn a_line_that_the_agent_removes_along_with_a_section_is_offered_back() {
    let (sandbox, added) = (workspace(), "- The ladder is behind the door\n");
    let entries: String = (0..900).map(|number| format!("- Shelf {number} holds box {}\n", number * 7919)).collect();
    agent_writes(&sandbox, &format!("# Memory\n\n## Shelves\n\n{entries}"));
    sandbox.json(&["budget", "--fit"]);
    sandbox.ok(&["approve", "--all"]);
    let message = hand_off(&sandbox);
    assert!(message.contains("These are 90"), "{message}");
    agent_writes(&sandbox, &format!("# Memory\n\n## Shelves\n\n{added}{entries}"));
    sandbox.json(&["check"]);
    agent_writes(&sandbox, &format!("# Memory\n{}", message.rsplit("```").nth(1).unwrap()));
    sandbox.ok(&["approve", "--all", "--kind", "restore"]);
    sandbox.ok(&["apply", "--direct"]);
    let memory = sandbox.read("MEMORY.md");
    assert!(memory.ends_with(added) && !memory.contains("holds box"), "{memory}");
}

#[test]
fn an_entry_is_offered_back_once_where_the_whole_file_is() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    sandbox.approve(&["move", "MEMORY.md:3", "--to", "memory/guide.md"]);
    hand_off(&sandbox);
    sandbox.ok(&["undo"]);
    sandbox.json(&["check"]);
    agent_writes(&sandbox, "# Memory\n");
    sandbox.ok(&["approve", "--all", "--kind", "restore"]);
    sandbox.ok(&["apply", "--direct"]);
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY);
}

#[test]
fn removals_that_were_handed_off_are_no_loss() {
    let sandbox = workspace();
    agent_writes(&sandbox, MEMORY);
    sandbox.ok(&["check"]);
    sandbox.approve(&["remove", "MEMORY.md:4"]);
    hand_off(&sandbox);
    agent_writes(&sandbox, "# Memory\n\n- Backups run at 14:00 UTC\n");
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.ok(&["check"]), "");
}

#[test]
fn a_second_message_asks_only_for_what_is_missing() {
    let sandbox = workspace();
    sandbox.write("memory/2026-04-19.md", "- Decided: square bottles\n- Decided: paper tape\n");
    agent_writes(&sandbox, MEMORY);
    sandbox.ok(&["approve", "--all"]);
    assert!(hand_off(&sandbox).contains("square bottles"));
    agent_writes(&sandbox, &format!("{MEMORY}- Decided: square bottles (2026-04-19)\n"));
    let message = hand_off(&sandbox);
    assert!(message.contains("paper tape") && !message.contains("square bottles"), "{message}");
}
