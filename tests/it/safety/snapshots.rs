use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::*;

fn create(sandbox: &Sandbox) -> String {
    sandbox.json(&["snapshot", "create"])["id"].as_str().unwrap().to_owned()
}

fn list(sandbox: &Sandbox) -> Vec<String> {
    sandbox.column(&["snapshot", "list"], "snapshots", "id")
}

/// What `tar` makes of an archive.
pub fn unpacked(archive: &Path) -> std::collections::BTreeMap<String, Vec<u8>> {
    let folder = tempfile::tempdir().unwrap();
    assert!(Command::new("tar").arg("-xzf").arg(archive).arg("-C").arg(folder.path()).status().unwrap().success());
    files_under(folder.path())
}

#[test]
fn tar_opens_them() {
    let sandbox = workspace();
    sandbox.write(&format!("memory/{}/Füller.md", "deep".repeat(40)), b"- not UTF-8: \xff\r\n");
    let id = create(&sandbox);
    assert_eq!(unpacked(&sandbox.root.join(format!(".memtend/snapshots/{id}.tar.gz"))), sandbox.files());
}

#[test]
fn none_is_made_when_nothing_changed() {
    let sandbox = workspace();
    let first = create(&sandbox);
    assert_eq!(create(&sandbox), first);
    sandbox.write(MEMORY, MEMORY_TEXT.replace("14:00", "16:00"));
    assert_eq!([create(&sandbox), first], list(&sandbox)[..]);
}

#[test]
fn a_damaged_one_is_refused_and_replaced() {
    let sandbox = workspace();
    let id = create(&sandbox);
    let path = sandbox.root.join(format!(".memtend/snapshots/{id}.tar.gz"));
    let whole = fs::read(&path).unwrap();
    fs::write(&path, &whole[..whole.len() - 6]).unwrap();
    assert!(sandbox.error(&["snapshot", "restore", &id]).contains("damaged"));
    assert_ne!(create(&sandbox), id);
}

#[test]
fn they_expire_but_for_the_newest_and_the_renamed() {
    let mut sandbox = workspace();
    let mut on = |day: &str| {
        sandbox.set("MEMTEND_NOW", &format!("2026-{day}T00:00:00Z"));
        sandbox.agent_appends(MEMORY, &format!("- {day}"));
        create(&sandbox);
        list(&sandbox).iter().map(|id| id.replace("2026", "").replace("-000000", "")).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(["01-01", "01-02", "01-03", "01-31"].map(&mut on)[3], "0131 0103 0102 0101");
    assert_eq!(on("12-01"), "1201 0131 0103");

    let folder = sandbox.root.join(".memtend/snapshots");
    fs::copy(folder.join("20260103-000000.tar.gz"), folder.join("20260101-000000-keep.tar.gz")).unwrap();
    let kept = fs::File::options().write(true).open(folder.join("20260101-000000-keep.tar.gz")).unwrap();
    kept.set_modified(std::time::UNIX_EPOCH).unwrap();
    create(&sandbox);
    assert_eq!(list(&sandbox).last().unwrap(), "20260101-000000-keep");
}

#[test]
fn diff_and_restore() {
    let sandbox = workspace();
    fs::set_permissions(sandbox.root.join(TOPIC), Permissions::from_mode(0o600)).unwrap();
    let id = create(&sandbox);
    sandbox.write(MEMORY, "# Memory\n");
    fs::remove_dir_all(sandbox.root.join("memory")).unwrap();
    sandbox.write(LOG, "- Newer\n");
    let damaged = sandbox.files();
    let mut changed = sandbox.column(&["snapshot", "diff", &id], "diffs", "path");
    changed.sort();
    assert_eq!(changed, [MEMORY, LOG, TOPIC]);

    sandbox.ok(&["snapshot", "restore", &id, MEMORY]);
    assert_eq!(sandbox.read(MEMORY), MEMORY_TEXT);
    assert!(!sandbox.root.join(TOPIC).exists());
    assert!(sandbox.error(&["snapshot", "restore", &id, LOG]).contains("doesn't hold"));

    sandbox.ok(&["snapshot", "restore", "latest"]);
    assert_eq!([sandbox.read(TOPIC), sandbox.read(LOG)], [TOPIC_TEXT, "- Newer\n"]);
    assert_eq!(sandbox.root.join(TOPIC).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    sandbox.ok(&["undo"]);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.files(), damaged);
}
