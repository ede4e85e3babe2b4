//! What a write keeps of a file, and what memtend leaves on disk.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use super::*;

#[test]
fn mode_owner_and_attributes_are_kept() {
    let sandbox = with_approved_move();
    let path = sandbox.root.join(MEMORY);
    fs::set_permissions(&path, Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away, and only some file systems have attributes.
    let _ = chown(&path, Some(1234), Some(5678));
    let _ = rustix::fs::setxattr(&path, "user.tag", b"blue", rustix::fs::XattrFlags::empty());
    let traits = || {
        let (metadata, mut tag) = (path.metadata().unwrap(), [0_u8; 4]);
        let _ = rustix::fs::getxattr(&path, "user.tag", &mut tag[..]);
        (metadata.mode(), metadata.uid(), metadata.gid(), tag)
    };
    let before = traits();
    for command in ["apply", "undo"] {
        sandbox.ok(&[command]);
        assert_eq!(traits(), before);
    }
}

#[test]
fn line_ends_and_marks_are_kept() {
    let forms: [fn(&str) -> String; 4] = [
        |text| text.replace('\n', "\r\n"),
        |text| format!("\u{feff}{text}"),
        |text| text.trim_end().into(),
        |text| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n")),
    ];
    for form in forms {
        let sandbox = Sandbox::new(&[(MEMORY, &form("# Memory\n\n- One\n- Two\n")), (TOPIC, &form(TOPIC_TEXT))]);
        sandbox.write_through(&["move", "MEMORY.md:4", "--to", TOPIC, "--section", "Shop"]);
        assert_eq!(sandbox.read(MEMORY), form("# Memory\n\n- One\n"));
        assert_eq!(sandbox.read(TOPIC), form(&format!("{TOPIC_TEXT}- Two\n")));
        sandbox.write(MEMORY, form("# Memory\n\n- Zero\n- One\n"));
        sandbox.ok(&["undo"]);
        assert_eq!(sandbox.read(MEMORY), form("# Memory\n\n- Zero\n- One\n- Two\n"));
        assert_eq!(sandbox.read(TOPIC), form(TOPIC_TEXT));
    }
}

#[test]
fn a_link_stays_a_link_even_to_another_file_system() {
    for folder in [tempfile::tempdir(), tempfile::tempdir_in("/dev/shm")].into_iter().flatten() {
        let sandbox = with_approved_move();
        let real = folder.path().join("real.md");
        fs::write(&real, MEMORY_TEXT).unwrap();
        fs::remove_file(sandbox.root.join(MEMORY)).unwrap();
        symlink(&real, sandbox.root.join(MEMORY)).unwrap();
        sandbox.ok(&["apply"]);
        assert!(!fs::read_to_string(&real).unwrap().contains(MOVED));
        sandbox.ok(&["undo"]);
        assert_eq!(fs::read_to_string(&real).unwrap(), MEMORY_TEXT);
        assert!(sandbox.root.join(MEMORY).is_symlink());
        sandbox.ok(&["purge", "--yes", "the brass key"]);
        assert_eq!(files_under(folder.path()).into_keys().collect::<Vec<_>>(), ["real.md"]);
    }
}

#[test]
fn looking_creates_nothing_in_the_workspace() {
    let sandbox = Sandbox::sample();
    let before = files_under(&sandbox.root);
    let looks = "status,budget,context,search backups,related MEMORY.md:10,check,queue,history,snapshot list,next show,\
        apply --dry-run,apply,undo,purge --dry-run,snapshot diff latest,snapshot restore latest";
    for command in looks.split(',') {
        let output = sandbox.run(&command.split(' ').collect::<Vec<_>>());
        assert!(matches!(output.status.code(), Some(0..=2)), "{command}");
        assert!(!sandbox.root.join(".memtend").exists(), "{command}");
    }
    assert_eq!(files_under(&sandbox.root), before);
}

#[test]
fn our_own_files_are_private_and_none_is_markdown() {
    let sandbox = with_applied_move();
    for command in [&["snapshot", "create"][..], &["undo"], &["search", "brass"], &["dream"]] {
        sandbox.json(command);
    }
    assert_eq!(sandbox.read(".memtend/.gitignore"), "*\n");
    let ours = files_under(&sandbox.home).into_keys().filter(|path| path.contains("memtend/"));
    for path in ours {
        assert!(!path.ends_with(".md"), "{path}");
        let is_private = |path: &Path| path.metadata().unwrap().mode() & 0o077 == 0;
        let full = sandbox.home.join(&path);
        // A displaced file keeps its mode, behind its folder's.
        assert!(is_private(full.parent().unwrap()), "{path}");
        assert!(is_private(&full) || path.contains("/displaced/"), "{path}");
    }
}

fn mode_of(sandbox: &Sandbox, path: &str) -> u32 {
    sandbox.root.join(path).metadata().unwrap().mode() & 0o777
}

fn make_private(sandbox: &Sandbox, path: &str) {
    fs::set_permissions(sandbox.root.join(path), Permissions::from_mode(0o600)).unwrap();
}

#[test]
fn a_new_file_with_text_from_a_private_one_is_private() {
    let sandbox = workspace();
    sandbox.write(LOG, "- Decided: the shop closes at six\n");
    sandbox.ok(&["session", "add", "--role", "user", "--id", "chat", "Hello"]);
    let usual = mode_of(&sandbox, TOPIC);
    for path in [MEMORY, LOG, "memory/immediate/chat.json"] {
        make_private(&sandbox, path);
    }
    sandbox.approve(&["move", "MEMORY.md:4", "--to", "memory/moved.md"]);
    sandbox.approve(&["promote", &format!("{LOG}:1"), "--to", "memory/promoted.md"]);
    sandbox.approve(&["move", &format!("{TOPIC}:3"), "--to", "memory/open.md"]);
    for command in [&["apply"][..], &["session", "end"], &["reflect", "--save"]] {
        sandbox.ok(command);
    }
    let report = "memory/reflective/2026-04-20-reflection.md";
    for path in ["memory/moved.md", "memory/promoted.md", "memory/short_term/2026-04-20/chat.json", report] {
        assert_eq!(mode_of(&sandbox, path), 0o600, "{path}");
    }
    assert_eq!(mode_of(&sandbox, "memory/open.md"), usual);
}

#[test]
fn a_private_file_comes_back_private() {
    let (sandbox, old_log) = (workspace(), "memory/2025-01-01.md");
    sandbox.write(LOG, "- Opened\n");
    sandbox.write(old_log, "- The safe is behind the clock\n");
    let usual = mode_of(&sandbox, MEMORY);
    [TOPIC, old_log].iter().for_each(|path| make_private(&sandbox, path));
    sandbox.ok(&["snapshot", "create"]);
    [MEMORY, TOPIC, old_log].iter().for_each(|path| fs::remove_file(sandbox.root.join(path)).unwrap());
    assert_eq!(sandbox.accept_restore_cards(), 3);
    assert_eq!([MEMORY, TOPIC, old_log].map(|path| mode_of(&sandbox, path)), [usual, 0o600, 0o600]);

    sandbox.write_through(&["add", "The code is in the drawer", "--to", "memory/new.md"]);
    make_private(&sandbox, "memory/new.md");
    sandbox.ok(&["undo", "4"]);
    sandbox.ok(&["undo", "5"]);
    assert_eq!(mode_of(&sandbox, "memory/new.md"), 0o600);
}
