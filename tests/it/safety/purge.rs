//! After `purge`, a secret is in none of memtend's own files.

use std::io::Write;
use std::process::Stdio;

use super::snapshots::unpacked;
use super::*;

/// Invented, and put together here so that no scanner takes it for a real one.
fn token() -> String {
    ["ghp", "Zq7Rk2Lm9Xw4Tb6Nc8Vd1Hy3Jf5Gs0PaUe2K"].join("_")
}

/// The files of ours that hold a good part of `secret`, in any case.
fn copies_with(sandbox: &Sandbox, secret: &str) -> Vec<String> {
    let part = secret[4..16].to_lowercase();
    let holds = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).to_lowercase().contains(&part);
    let ours = files_under(&sandbox.home).into_iter().filter(|(path, _)| path.contains("memtend/"));
    let holding = ours.filter(|(path, bytes)| {
        if path.ends_with(".tar.gz") { unpacked(&sandbox.home.join(path)).values().any(holds) } else { holds(bytes) }
    });
    holding.map(|(path, _)| path).collect()
}

/// The secret has been in the history, the decisions, a snapshot, the index and the held copies.
fn with_spread(secret: &str) -> Sandbox {
    let sandbox = workspace();
    sandbox.write_through(&["add", &format!("The deploy job for the shop signs in using {secret}"), "--to", MEMORY]);
    sandbox.write_through(&["move", "MEMORY.md:4", "--to", TOPIC]);
    sandbox.ok(&["snapshot", "create"]);
    sandbox.ok(&["search", "deploy"]);
    sandbox.write(".memtend/snapshots/.tmpLeft", secret);
    assert!(copies_with(&sandbox, secret).len() > 5);
    sandbox
}

#[test]
fn a_redacted_secret_goes_and_all_else_still_works() {
    let sandbox = with_spread(&token());
    assert_eq!(sandbox.json(&["purge", "--dry-run"])["still_in"][0], MEMORY);
    sandbox.ok(&["approve", &sandbox.column(&["queue", "--kind", "redact"], "proposals", "id")[0]]);
    sandbox.ok(&["apply"]);
    let redacted = sandbox.files();
    let preview = sandbox.ok(&["purge", "--yes"]);
    assert!(preview.contains(".tar.gz") && !preview.contains(&token()));
    assert_eq!(copies_with(&sandbox, &token()), [""; 0]);
    assert_eq!(sandbox.files(), redacted);

    assert_eq!(sandbox.column(&["history"], "operations", "id"), ["3", "2", "1"]);
    sandbox.ok(&["undo", "2"]);
    assert_eq!(sandbox.holders(MOVED), [MEMORY]);
    sandbox.ok(&["snapshot", "restore", "latest"]);
    assert_eq!(sandbox.files(), redacted);
    assert!(sandbox.ok(&["search", "deploy"]).contains("deploy"));
    assert!(!sandbox.finds("corrupt"));
}

#[test]
fn a_named_text_goes_even_where_a_title_cut_it_short() {
    let secret = "correcthorsebatterystaplecorrectmulebatterystaplecorrectgoatbattery";
    let sandbox = with_spread(secret);
    sandbox.write(MEMORY, sandbox.read(MEMORY).replace(secret, "the vault"));
    sandbox.ok(&["purge", "--yes", secret]);
    assert_eq!(copies_with(&sandbox, secret), [""; 0]);
}

#[test]
fn the_index_goes_even_if_no_copy_holds_the_secret() {
    let (sandbox, secret) = (workspace(), "correcthorsebattery");
    sandbox.agent_appends(MEMORY, &format!("- The word is {secret}"));
    // A file that has only just been written isn't cached yet.
    let is_cached = |_| {
        std::thread::sleep(std::time::Duration::from_millis(50));
        sandbox.ok(&["search", "word"]);
        !copies_with(&sandbox, secret).is_empty()
    };
    assert!((0..200).any(is_cached));
    sandbox.write(MEMORY, MEMORY_TEXT);
    sandbox.ok(&["purge", "--yes", secret]);
    assert_eq!(copies_with(&sandbox, secret), [""; 0]);
}

#[test]
fn it_asks_first() {
    let sandbox = with_spread(&token());
    sandbox.write(MEMORY, MEMORY_TEXT);
    assert!(sandbox.error(&["purge"]).contains("--yes"));
    for (answer, is_purged) in [("n\n", false), ("y\n", true)] {
        let mut purge = sandbox.command(&["purge"]);
        let mut child = purge.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(answer.as_bytes()).unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!(copies_with(&sandbox, &token()).is_empty(), is_purged);
    }
}

#[test]
fn a_logged_secret_goes_and_a_plain_undo_passes_over_its_redaction() {
    let sandbox = with_applied_move();
    sandbox.ok(&["log", &format!("The deploy job signs in using {}", token())]);
    sandbox.ok(&["approve", &sandbox.column(&["queue", "--kind", "redact"], "proposals", "id")[0]]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.restore_cards(), [""; 0]);
    sandbox.ok(&["purge", "--yes"]);
    assert_eq!(copies_with(&sandbox, &token()), [""; 0]);
    assert_eq!(sandbox.restore_cards(), [""; 0]);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.holders(MOVED), [MEMORY]);
}
