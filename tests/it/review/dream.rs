//! The nightly run.

use std::fs;

use super::*;

const TASKS: &str = "# Now\n\n- [x] Order tape\n- [ ] Ring the bank\n";
const AUTOMATIC: &str = "auto_apply = [\"archive\"]\n";

fn set_modified(sandbox: &Sandbox, path: &str, time: &str) {
    let time = chrono::DateTime::parse_from_rfc3339(time).unwrap();
    fs::File::options().write(true).open(sandbox.root.join(path)).unwrap().set_modified(time.into()).unwrap();
}

fn at_rest() -> Sandbox {
    let sandbox = Sandbox::new(&[(NOW_FILE, TASKS), (LOG, "- Decided: one supplier only\n")]);
    set_modified(&sandbox, NOW_FILE, "2026-04-20T09:59:00Z");
    sandbox
}

fn configure(sandbox: &Sandbox, settings: &str) {
    let config = if cfg!(target_os = "macos") { "Library/Application Support/memtend" } else { ".config/memtend" };
    fs::create_dir_all(sandbox.home.join(config)).unwrap();
    fs::write(sandbox.home.join(config).join("memtend.toml"), settings).unwrap();
}

#[test]
fn it_backs_up_and_edits_nothing_whatever_the_workspace_says() {
    let sandbox = at_rest();
    sandbox.write("memtend.toml", AUTOMATIC);
    let before = sandbox.files();
    let dream = sandbox.json(&["dream"]);
    assert_eq!((&dream["is_new_snapshot"], &dream["open_cards"]), (&true.into(), &2.into()));
    assert_eq!(sandbox.files(), before);
    assert_eq!(sandbox.json(&["dream"])["is_new_snapshot"], false);
}

#[test]
fn it_applies_the_kinds_in_the_users_own_settings() {
    let sandbox = at_rest();
    configure(&sandbox, AUTOMATIC);
    assert_eq!(sandbox.json(&["dream"])["applied"], 1);
    assert_eq!(sandbox.read(NOW_FILE), "# Now\n\n- [ ] Ring the bank\n");
    assert_eq!(field(&sandbox, "kind"), ["promote"]);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.read(NOW_FILE), TASKS);
    set_modified(&sandbox, NOW_FILE, "2026-04-20T09:59:00Z");
    assert_eq!(sandbox.json(&["dream"])["applied"], 0);

    configure(&sandbox, "auto_apply = [\"tidy\"]\n");
    assert!(sandbox.error(&["dream"]).contains("\"tidy\""));
}

#[test]
fn it_waits_while_the_agent_is_at_work() {
    for busy in [NOW_FILE, "memory/tiers/ARCHIVE.md"] {
        let sandbox = at_rest();
        configure(&sandbox, AUTOMATIC);
        sandbox.write("memory/tiers/ARCHIVE.md", "# Archive\n");
        set_modified(&sandbox, "memory/tiers/ARCHIVE.md", "2026-04-01T00:00:00Z");
        set_modified(&sandbox, busy, "2026-04-20T10:01:00Z");
        assert_eq!(sandbox.json(&["dream"])["put_off"][0], format!("{busy} changed in the last 2 hours"));
        assert_eq!(sandbox.read(NOW_FILE), TASKS);
    }
}

#[test]
fn its_schedule_is_watched_only_once_it_has_run() {
    let mut sandbox = at_rest();
    assert_eq!(sandbox.ok(&["check"]), "");
    sandbox.ok(&["dream"]);
    sandbox.set("MEMTEND_NOW", "2026-04-21T20:00:00Z");
    assert_eq!(sandbox.ok(&["check"]), "");
    sandbox.set("MEMTEND_NOW", "2026-04-23T12:00:00Z");
    assert_eq!(codes(&sandbox), ["stale-backup", "missed-dream"]);
    sandbox.ok(&["dream"]);
    assert_eq!(sandbox.ok(&["check"]), "");
}

#[test]
fn it_notes_a_risen_level_and_prunes_old_snapshots() {
    let mut sandbox = Sandbox::new(&[("MEMORY.md", "- a\n"), ("memtend.toml", "runtime = \"openclaw\"")]);
    // The newest few are kept at any age.
    for day in 20..28 {
        sandbox.write("MEMORY.md", format!("- {day}\n"));
        sandbox.set("MEMTEND_NOW", &format!("2026-04-{day}T12:00:00Z"));
        assert_eq!(sandbox.json(&["dream"])["pruned"], 0);
    }
    sandbox.write("MEMORY.md", "x".repeat(19_000));
    sandbox.set("MEMTEND_NOW", "2026-06-20T12:00:00Z");
    let dream = sandbox.json(&["dream"]);
    assert!(dream["level_has_risen"] == true && dream["is_new_snapshot"] == true && dream["pruned"] != 0, "{dream}");
}

#[test]
fn it_prints_a_schedule_and_runs_nothing() {
    let sandbox = at_rest();
    let cron = sandbox.ok(&["dream", "--print", "cron"]);
    assert!(
        cron.starts_with("30 3 * * * ") && cron.ends_with(&format!(" -w {} dream\n", sandbox.root.display())),
        "{cron}"
    );
    assert!(sandbox.ok(&["dream", "--print", "systemd"]).contains("OnCalendar=*-*-* 03:30:00 UTC"));
    assert!(!sandbox.root.join(".memtend").exists());
}
