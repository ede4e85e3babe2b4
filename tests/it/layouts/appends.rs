//! `log` and `next add`.

use std::io::Write;
use std::process::{Output, Stdio};

use super::started;
use crate::sandbox::Sandbox;

fn piped(sandbox: &Sandbox, args: &[&str], input: &[u8]) -> Output {
    let mut command = sandbox.command(args);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap()
}

#[test]
fn no_text_can_break_the_structure() {
    let hostile = [
        "a\n# Heading\n## Another",
        "a\n- second bullet\n\nparagraph",
        "```\nopen fence",
        "a\n    ```\n~~~",
        "a\n===\n---",
        "<!-- open comment",
        "a\n<!-- openclaw:dreaming:light:start -->",
        "<pre>\nopen",
        "a\r# Heading\r\n\u{1b}[2J",
        "- - a\n| x | y |\n|---|---|",
        "-- a",
    ];
    let sandbox = started("tiers");
    for text in hostile.iter().flat_map(|text| [text, "Plain marker"]) {
        for command in [&["log"][..], &["next", "add"]] {
            assert!(piped(&sandbox, command, text.as_bytes()).status.success(), "{text}");
        }
    }
    let status = sandbox.json(&["status"]);
    for tier in
        status["tiers"].as_array().unwrap().iter().filter(|tier| tier["name"] == "daily" || tier["name"] == "next")
    {
        assert_eq!(tier["entries"], 2 * hostile.len(), "{tier}");
    }
    let notes = sandbox.column(&["next", "show"], "entries", "text");
    assert_eq!(notes.iter().filter(|text| *text == "Plain marker").count(), hostile.len());
    let log = sandbox.read("memory/2026-04-20.md");
    assert!(!log.contains(['\u{1b}', '\r']) && !log.contains("<!--") && !log.contains(" # "), "{log}");
    assert!(!sandbox.column(&["check"], "findings", "code").contains(&"corrupt".into()));
}

#[test]
fn bad_text_is_refused_and_nothing_is_written() {
    let sandbox = started("stack");
    let before = sandbox.files();
    for (input, cause) in [(&b" \n"[..], "empty"), (b"a\0b", "NUL"), (b"caf\xe9", "UTF-8")] {
        assert!(String::from_utf8(piped(&sandbox, &["log", "-"], input).stderr).unwrap().contains(cause));
    }
    assert_eq!(sandbox.files(), before);
}

#[test]
fn the_day_is_that_of_the_users_zone() {
    let mut sandbox = started("stack");
    sandbox.set("MEMTEND_NOW", "2026-04-20T10:30:00Z");
    for (zone, day) in [("Pacific/Kiritimati", "21"), ("Pacific/Pago_Pago", "19"), ("Europe/Berlin", "20")] {
        sandbox.set("TZ", zone);
        assert_eq!(sandbox.json(&["log", "Hello"])["path"], format!("memory/2026-04-{day}.md"));
    }
    sandbox.write("../.openclaw/openclaw.json", "{agents: {defaults: {userTimezone: 'Pacific/Kiritimati'}}}");
    assert_eq!(sandbox.json(&["log", "Hello"])["path"], "memory/2026-04-21.md");
}

#[test]
fn an_append_follows_the_files_own_style() {
    let sandbox = Sandbox::new(&[("memory/2026-04-20.md", "# Monday\r\n\r\n* First")]);
    sandbox.ok(&["log", "Second\nand more"]);
    assert_eq!(sandbox.read("memory/2026-04-20.md"), "# Monday\r\n\r\n* First\r\n* Second\r\n  and more\r\n");
}

#[test]
fn a_new_line_does_not_land_under_a_prohibition_or_another_matter() {
    let (log, next) = ("memory/2026-04-20.md", "memory/tiers/NEXT.md");
    for (path, command, text, heading) in [
        (log, &["log"][..], "# Log\n\n**Never:**\n- Skip the backup\n", "\n## Notes\n\n"),
        (log, &["log"], "# Log\n\n## Orders\n- Packed six\n", ""),
        (next, &["next", "add"], "# Next\n\n### Acme invoice\n- Sent\n", "\n## Notes\n\n"),
    ] {
        let sandbox = Sandbox::new(&[(path, text)]);
        let place = sandbox.json(&[command, &["Oil the press"]].concat());
        assert_eq!(sandbox.read(path), format!("{text}{heading}- Oil the press\n"));
        assert_eq!(place["line"], sandbox.read(path).lines().count());
    }
}

#[test]
fn a_plain_undo_takes_back_the_newest_operation_even_if_it_is_a_message() {
    let sandbox = started("layers");
    let before = sandbox.files();
    sandbox.ok(&["session", "add", "--role", "user", "Hello"]);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.files(), before);
}
