//! Each is a clear error, with every file as it was.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::*;

#[track_caller]
fn assert_refused(sandbox: &Sandbox, args: &[&str], cause: &str) {
    let before = sandbox.files();
    let error = sandbox.error(args);
    assert!(error.contains(cause) && error.contains("hint:"), "{args:?}: {error}");
    assert_eq!(sandbox.files(), before);
}

/// Runs memtend where no file can grow past `blocks` times 512 bytes, which is how a full disk feels.
fn with_size_limit(sandbox: &Sandbox, blocks: usize, args: &[&str]) -> Result<(), String> {
    let memtend = sandbox.command(args);
    let mut shell = Command::new("/bin/sh");
    shell.env_clear().envs(&sandbox.env).current_dir(&sandbox.home);
    shell.arg("-c").arg(format!(r#"ulimit -f {blocks} && exec "$0" "$@""#));
    let output = shell.arg(memtend.get_program()).args(memtend.get_args()).output().unwrap();
    assert!(matches!(output.status.code(), Some(0 | 2)), "{output:?}");
    if output.status.success() { Ok(()) } else { Err(String::from_utf8(output.stderr).unwrap()) }
}

#[test]
fn a_full_disk_at_any_point() {
    let sandbox = with_approved_move();
    sandbox.agent_appends(MEMORY, &"- padding\n".repeat(100));
    for command in [&["apply"][..], &["undo"], &["snapshot", "create"]] {
        let before = sandbox.files();
        let mut blocks = 0;
        while let Err(error) = with_size_limit(&sandbox, blocks, command) {
            assert!(error.contains("free some disk space"), "{error}");
            assert_eq!(sandbox.files(), before);
            blocks += 1;
        }
        assert!(blocks > 0);
        assert_eq!(sandbox.holders(MOVED), [if command == ["apply"] { TOPIC } else { MEMORY }]);
        assert!(!sandbox.finds("corrupt"));
    }
}

#[test]
fn a_full_disk_leaves_no_half_line_in_a_log() {
    let sandbox = with_approved_move();
    sandbox.write(LOG, "# Monday\n\n- Opened\n");
    let error = with_size_limit(&sandbox, 1, &["log", &"long ".repeat(500)]).unwrap_err();
    assert!(error.contains("free some disk space"), "{error}");
    assert_eq!(sandbox.read(LOG), "# Monday\n\n- Opened\n");
}

#[test]
fn a_read_only_file_or_folder() {
    for (path, mode) in [(MEMORY, 0o444), (TOPIC, 0o444), ("memory/topics", 0o555)] {
        let sandbox = with_approved_move();
        fs::set_permissions(sandbox.root.join(path), Permissions::from_mode(mode)).unwrap();
        assert_refused(&sandbox, &["apply"], "read-only");
        fs::set_permissions(sandbox.root.join(path), Permissions::from_mode(mode | 0o200)).unwrap();
        sandbox.ok(&["apply"]);
        assert_eq!(sandbox.holders(MOVED), [TOPIC]);
    }
}

#[test]
fn a_hard_link() {
    let sandbox = with_approved_move();
    fs::hard_link(sandbox.root.join(MEMORY), sandbox.home.join("other name")).unwrap();
    assert_refused(&sandbox, &["apply"], "hard link");
}

#[test]
fn a_move_between_two_names_of_one_file() {
    let sandbox = with_approved_move();
    fs::remove_file(sandbox.root.join(TOPIC)).unwrap();
    symlink("../../MEMORY.md", sandbox.root.join(TOPIC)).unwrap();
    assert_refused(&sandbox, &["apply"], "are the same file");
}

#[test]
fn a_newer_format() {
    let sandbox = with_applied_move();
    let snapshot = sandbox.json(&["snapshot", "create"])["id"].as_str().unwrap().to_owned();
    sandbox.write(".memtend/format", "2\n");
    let state = files_under(&sandbox.root);
    let writes: [&[&str]; 7] = [
        &["apply"],
        &["undo"],
        &["log", "Opened"],
        &["propose", "add", "New", "--to", MEMORY],
        &["snapshot", "create"],
        &["snapshot", "restore", &snapshot],
        &["purge", "--yes"],
    ];
    writes.iter().for_each(|args| assert_refused(&sandbox, args, "newer format"));
    assert!(sandbox.ok(&["search", "brass"]).contains("brass"));
    assert_eq!(files_under(&sandbox.root), state);
}

#[test]
fn a_proposal_that_leaves_the_workspace() {
    let sandbox = with_approved_move();
    let decisions = sandbox.read(".memtend/decisions.jsonl");
    let outside = sandbox.home.join("outside.md");
    for path in ["../outside.md", "memory/../../outside.md", outside.to_str().unwrap(), ".memtend/outside.md"] {
        assert_refused(&sandbox, &["propose", "add", "New", "--to", path], path);
        sandbox.write(".memtend/decisions.jsonl", decisions.replace(TOPIC, path));
        assert_refused(&sandbox, &["apply"], "outside the workspace");
        assert!(!outside.exists());
    }
}

#[test]
fn a_link_that_leaves_the_workspace() {
    for link in [TOPIC, "memory/topics"] {
        let sandbox = with_approved_move();
        let outside = sandbox.home.join(Path::new(link).file_name().unwrap());
        fs::rename(sandbox.root.join(link), &outside).unwrap();
        symlink(&outside, sandbox.root.join(link)).unwrap();
        assert_refused(&sandbox, &["apply"], "outside the workspace");
        assert_eq!(sandbox.read(TOPIC), TOPIC_TEXT);
    }
}

#[test]
fn an_archive_member_that_leaves_the_workspace() {
    let sandbox = with_applied_move();
    let outside = sandbox.home.join("outside.md");
    let members = [
        ("../outside.md", tar::EntryType::Regular),
        (outside.to_str().unwrap(), tar::EntryType::Regular),
        (".git/config", tar::EntryType::Regular),
        ("memory/link.md", tar::EntryType::Symlink),
    ];
    for (name, kind) in members {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
        for (name, kind) in [(MEMORY, tar::EntryType::Regular), (name, kind)] {
            let mut header = tar::Header::new_old();
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_entry_type(kind);
            header.set_size(0);
            header.set_cksum();
            archive.append(&header, &[][..]).unwrap();
        }
        sandbox.write(".memtend/snapshots/odd.tar.gz", archive.into_inner().unwrap().finish().unwrap());
        assert_refused(&sandbox, &["snapshot", "restore", "odd"], name);
        assert!(!outside.exists());
    }
}

#[test]
fn no_damaged_file_of_ours_blocks_reading() {
    let start = format::fixture();
    start.ok(&["search", "brass"]);
    start.json(&["status"]);
    let ours = files_under(&start.home).into_keys().filter(|path| path.contains("memtend/"));
    let is_repeat = |path: &String| path.contains("/history/") && !path.contains("/history/1/");
    for path in ours.filter(|path| !is_repeat(path)) {
        let whole = fs::read(start.home.join(&path)).unwrap();
        fs::write(start.home.join(&path), [&whole[..whole.len() / 2], b"\xff\0\n"].concat()).unwrap();
        assert!(start.ok(&["search", "brass"]).contains("brass"), "{path}");
        let findings = start.json(&["check"]).to_string();
        let is_record =
            ["format", "decisions.jsonl", "operation.json", "watch.json"].iter().any(|name| path.ends_with(name));
        assert!(!is_record || path.ends_with("pending/decisions.jsonl") || findings.contains("damaged"), "{path}");
        fs::write(start.home.join(&path), whole).unwrap();
    }
}

#[test]
fn a_damaged_record_is_never_passed_over() {
    let sandbox = with_applied_move();
    sandbox.write_through(&["add", "Second", "--to", MEMORY]);
    sandbox.write_through(&["add", "Third", "--to", MEMORY]);
    sandbox.ok(&["undo"]);
    sandbox.write(".memtend/history/2/operation.json", "{");
    assert_refused(&sandbox, &["undo"], "damaged");
    assert_eq!(sandbox.column(&["history"], "operations", "id"), ["4", "3", "1"]);
    sandbox.write(".memtend/pending/operation.json", "{");
    assert_refused(&sandbox, &["apply"], "interrupted write");
}

#[test]
fn a_decision_cut_short_by_a_crash_is_no_damage() {
    let sandbox = with_approved_move();
    append(&sandbox.root.join(".memtend/decisions.jsonl"), r#"{"decision":{"id":"ab"#);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.holders(MOVED), [TOPIC]);
    assert!(!sandbox.finds("corrupt"));
}
