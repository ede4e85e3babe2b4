use std::fs;
use std::path::PathBuf;

use serde_json::json;

use super::*;
use crate::runtime::testing::Machine;
use crate::runtime::{FileState, Runtime};

/// A database as OpenClaw makes it, with one row for a file of the workspace `root`.
fn record(machine: &Machine, state: &str, root: &str, origin: &str, text: &str) -> Connection {
    let connection = Connection::open(machine.folder(&format!("{state}/state")).join("openclaw.sqlite")).unwrap();
    let schema = "PRAGMA journal_mode = wal;
        CREATE TABLE plugin_state_entries(plugin_id TEXT, namespace TEXT, entry_key TEXT, value_json TEXT,
                                          created_at INTEGER, expires_at INTEGER)";
    connection.execute_batch(schema).unwrap();
    let workspace = sha256(machine.path(root).to_str().unwrap());
    let value = json!({
        "version": 1, "workspaceKey": workspace, "relativePath": MEMORY_FILE, "fileHash": sha256(text),
        "originClass": origin, "observedAt": 1, "reservationId": "r",
    });
    let insert = "INSERT INTO plugin_state_entries
        VALUES ('core:memory-artifact-provenance', 'workspace-files', ?1, ?2, 1, NULL)";
    connection.execute(insert, [format!("{workspace}:{}", sha256(MEMORY_FILE)), value.to_string()]).unwrap();
    connection
}

fn state(machine: &Machine, root: &str, current: &str) -> Trust {
    let trust = machine.setup(root, Runtime::Plain).trust();
    assert_eq!(trust.problem(), None);
    trust.state(MEMORY_FILE, current.as_bytes())
}

fn contents(folder: &Path) -> Vec<(Vec<u8>, PathBuf)> {
    files::children(folder).into_iter().map(|path| (fs::read(&path).unwrap(), path)).collect()
}

#[test]
fn hashes_are_lower_case_hex() {
    assert_eq!(sha256("abc"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

#[test]
fn tells_the_four_states() {
    for (root, origin, current, expected) in [
        ("other", "agent", "記😀\n", Trust::Unrecorded),
        ("w", "nonsense", "記😀\n", Trust::Unrecorded),
        ("w", "agent", "記😀\n", Trust::Tracked),
        ("w", "agent", "edited\n", Trust::AtRisk),
        ("w", "untrusted", "記😀\n", Trust::Untrusted),
    ] {
        let machine = Machine::new();
        record(&machine, ".openclaw", root, origin, "記😀\n");
        assert_eq!(state(&machine, "w", current), expected);
        let trust = machine.setup("w", Runtime::Plain).trust();
        assert_eq!(trust.is_recorded(MEMORY_FILE, "記😀\n".as_bytes()), expected != Trust::Unrecorded);
        assert_eq!(trust.state(USER_FILE, current.as_bytes()), Trust::Unrecorded);
    }
}

#[test]
fn an_untrusted_file_is_excluded_from_the_load() {
    let machine = Machine::new();
    machine.write("w/MEMORY.md", "one\ntwo\n");
    record(&machine, ".openclaw", "w", "untrusted", "");
    let file = machine.load("w", Runtime::OpenClaw).files.pop().unwrap();
    assert_eq!((file.state, file.text, file.hidden, file.sets_level), (FileState::Excluded, None, vec![(1, 2)], true));
}

#[test]
fn every_state_folder_is_searched() {
    for (folder, root) in [("env 100%?#", "w"), (".openclaw", "w"), (".openclaw-work", "w"), ("srv", "srv/workspace")] {
        let machine = Machine::new().with_var("OPENCLAW_STATE_DIR", "~/env 100%?#");
        record(&machine, folder, root, "agent", "text");
        assert_eq!(state(&machine, root, "text"), Trust::Tracked, "{folder}");
    }
}

#[test]
fn reading_changes_nothing_whatever_openclaw_left_behind() {
    for (is_closed, suffixes) in [(true, &[""][..]), (false, &["", "-wal"]), (false, &["", "-wal", "-shm"])] {
        let machine = Machine::new();
        let _writer = Some(record(&machine, "live", "w", "agent", "text")).filter(|_| !is_closed);
        let folder = machine.folder(".openclaw/state");
        for name in suffixes.iter().map(|suffix| format!("openclaw.sqlite{suffix}")) {
            fs::copy(machine.path("live/state").join(&name), folder.join(&name)).unwrap();
        }
        let before = contents(&folder);
        assert_eq!(state(&machine, "w", "text"), Trust::Tracked, "{suffixes:?}");
        assert!(contents(&folder) == before, "{suffixes:?}");
    }
}

#[test]
fn sees_what_a_running_openclaw_has_just_written() {
    let machine = Machine::new();
    let _writer = record(&machine, ".openclaw", "w", "agent", "text");
    assert_eq!(state(&machine, "w", "text"), Trust::Tracked);
}

#[test]
fn a_missing_table_is_no_record_but_a_damaged_database_is_a_problem() {
    let machine = Machine::new();
    machine.write(".openclaw/state/openclaw.sqlite", "");
    assert_eq!(state(&machine, "w", "text"), Trust::Unrecorded);
    machine.write(".openclaw/state/openclaw.sqlite", &"not a database ".repeat(100));
    let trust = machine.setup("w", Runtime::Plain).trust();
    assert!(trust.problem().unwrap().ends_with("openclaw.sqlite can't be read (file is not a database)"));
}
