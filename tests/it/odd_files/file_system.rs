use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::{LOG, LOG_PATH, MEMORY, assert_says, search, workspace};
use crate::sandbox::Sandbox;

/// The cause is named, and the other files are searched, reviewed and written all the same.
#[track_caller]
fn check_skipped(sandbox: &Sandbox, causes: &[&str]) {
    let (paths, warnings) = search(sandbox);
    assert_eq!(paths, ["MEMORY.md", LOG_PATH]);
    let findings = sandbox.column(&["check"], "findings", "message").concat();
    for cause in causes {
        assert_says(&warnings, cause);
        assert_says(&findings, cause);
    }
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    assert_says(&sandbox.read("MEMORY.md"), "Friday");
}

#[test]
fn a_file_over_the_limit_is_skipped() {
    let sandbox = workspace();
    File::create(sandbox.root.join("memory/2026-04-17.md")).unwrap().set_len((16 << 20) + 1).unwrap();
    sandbox.write("memory/2026-04-15.md", "- a\n".repeat(400_001));
    check_skipped(
        &sandbox,
        &["2026-04-17.md has 16,777,217 bytes, and the limit is 16 MB", "2026-04-15.md has 400,001 lines"],
    );
}

#[test]
fn input_over_the_limit_is_refused_and_not_cut() {
    let sandbox = workspace();
    let (before, input) = (sandbox.files(), sandbox.home.join("input"));
    fs::write(&input, "a".repeat((16 << 20) + 1)).unwrap();
    let output = sandbox.command(&["log", "-"]).stdin(File::open(input).unwrap()).output().unwrap();
    assert_says(&String::from_utf8_lossy(&output.stderr), "standard input is over the limit of 16 MB");
    assert_eq!(sandbox.files(), before);
}

#[test]
fn pipes_and_link_loops_do_not_hang() {
    let sandbox = workspace();
    for path in ["memory/2026-04-17.md", "SOUL.md"] {
        assert!(Command::new("mkfifo").arg(sandbox.root.join(path)).status().unwrap().success());
    }
    for (link, target) in [("loop.md", "loop.md"), ("self", "."), ("up", ".."), ("drive", "not-mounted")] {
        symlink(target, sandbox.root.join("memory").join(link)).unwrap();
    }
    check_skipped(
        &sandbox,
        &["2026-04-17.md is not a regular file", "can't read memory/loop.md", "can't follow memory/drive/"],
    );
}

#[test]
fn an_unreadable_file_is_skipped() {
    let sandbox = workspace();
    let path = sandbox.root.join("memory/2026-04-17.md");
    fs::write(&path, "- private\n").unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o000)).unwrap();
    // Root reads it anyway.
    let is_refused = fs::read(&path).is_err();
    check_skipped(&sandbox, if is_refused { &["can't read memory/2026-04-17.md"] } else { &[] });
}

#[test]
fn a_name_that_cannot_be_typed_is_skipped() {
    let sandbox = workspace();
    for path in ["memory/a\nb.md", "memory/c\x1b[2J/d.md", "memory/e\\f.md"] {
        sandbox.write(path, "- invoice\n");
    }
    check_skipped(&sandbox, &["memory/a␊b.md has a control character", "[2J has a control", "f.md has a backslash"]);
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_do_no_harm() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let mut sandbox = workspace();
    let renamed = sandbox.home.join(OsStr::from_bytes(b"caf\xe9 \n folder"));
    fs::rename(&sandbox.root, &renamed).unwrap();
    sandbox.root = renamed;
    fs::create_dir(sandbox.root.join(OsStr::from_bytes(b"memory/f\xfcr"))).unwrap();
    fs::write(sandbox.root.join(OsStr::from_bytes(b"memory/\xe9t\xe9.md")), "- invoice\n").unwrap();
    check_skipped(&sandbox, &["memory/f\u{fffd}r isn't UTF-8", ".md isn't UTF-8"]);
}

#[test]
fn accents_in_a_name_match_however_they_are_composed() {
    let on_disk = "memory/Zoe\u{308} 笔记/cafe\u{301}.md";
    let mut sandbox = Sandbox::new(&[(on_disk, "- one\n")]);
    sandbox.set("LC_ALL", "C");
    sandbox.approve(&["add", "zwölf", "--to", "memory/Zoë 笔记/café.md"]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.files(), [(on_disk.to_owned(), "- one\n- zwölf\n".into())].into());
}

#[test]
fn a_linked_file_counts_once_and_stays_a_link() {
    let sandbox = Sandbox::new(&[("../synced/MEMORY.md", MEMORY), (LOG_PATH, LOG)]);
    symlink("../synced/MEMORY.md", sandbox.root.join("MEMORY.md")).unwrap();
    symlink("2026-04-16.md", sandbox.root.join("memory/latest.md")).unwrap();
    check_skipped(&sandbox, &[]);
    assert!(sandbox.root.join("MEMORY.md").is_symlink());
}
