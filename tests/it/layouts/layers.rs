use serde_json::Value;

use super::{approve_and_apply, assert_tidy, started};
use crate::sandbox::Sandbox;

fn say(sandbox: &Sandbox, text: &str) -> String {
    sandbox.json(&["session", "add", "--role", "user", text])["path"].as_str().unwrap().to_owned()
}

fn end(sandbox: &Sandbox) -> String {
    sandbox.json(&["session", "end"])["path"].as_str().unwrap().to_owned()
}

fn messages(sandbox: &Sandbox, path: &str) -> Vec<String> {
    let conversation: Value = serde_json::from_str(&sandbox.read(path)).unwrap();
    conversation["context"].as_array().unwrap().iter().map(|said| said["content"].as_str().unwrap().into()).collect()
}

#[test]
fn from_init_through_a_conversation_to_the_archive() {
    let mut sandbox = started("layers");
    let said: Vec<String> = (0..13).map(|number| format!("Line {number} about \"lanterns\"\n記")).collect();
    let live: Vec<String> = said.iter().map(|text| say(&sandbox, text)).collect();
    assert_eq!(messages(&sandbox, &live[0]), said[3..]);
    assert_eq!(sandbox.ok(&["session", "resume"]).matches("- user: Line").count(), 13);
    let filed = end(&sandbox);
    assert!(filed.starts_with("memory/short_term/2026-04-20/") && !sandbox.root.join(&live[0]).exists());
    assert_eq!(messages(&sandbox, &filed), said);
    assert!(sandbox.error(&["session", "end"]).contains("no conversation is live"));

    sandbox.set("MEMTEND_NOW", "2026-04-22T11:00:00Z");
    assert!(sandbox.ok(&["session", "resume"]).contains("Line 12"));
    sandbox.set("MEMTEND_NOW", "2026-04-22T13:00:00Z");
    assert!(sandbox.ok(&["session", "resume"]).contains("no conversation"));
    assert_eq!(sandbox.column(&["queue"], "proposals", "kind"), ["archive"]);
    approve_and_apply(&sandbox);
    let hit = sandbox.json(&["search", "\"line 7\""])["hits"][0].take();
    assert_eq!(hit["path"], filed.replace("short_term/", "short_term/archive/"));

    let place = format!("{}:{}", hit["path"].as_str().unwrap(), hit["line"]);
    sandbox.approve(&["promote", &place, "--to", "memory/long_term/concepts/lanterns.md"]);
    sandbox.ok(&["apply"]);
    assert!(sandbox.read("memory/long_term/concepts/lanterns.md").contains("- Line 7 about \"lanterns\""));
    sandbox.ok(&["reflect", "--save"]);
    assert_tidy(&sandbox);
}

#[test]
fn conversations_of_one_second_stay_apart_and_in_order() {
    let sandbox = started("layers");
    for text in ["First", "Second"] {
        say(&sandbox, text);
        assert_eq!(messages(&sandbox, &end(&sandbox)), [text]);
    }
    assert!(sandbox.ok(&["session", "resume"]).ends_with("- user: First\n\n## 2026-04-20 12:00\n\n- user: Second\n"));
}

#[test]
fn a_long_conversation_counts_from_its_last_message() {
    let mut sandbox = started("layers");
    say(&sandbox, "Monday");
    sandbox.set("MEMTEND_NOW", "2026-04-24T12:00:00Z");
    say(&sandbox, "Friday");
    end(&sandbox);
    assert!(sandbox.ok(&["session", "resume"]).ends_with("- user: Monday\n- user: Friday\n"));
    assert_tidy(&sandbox);
}

#[test]
fn unknown_fields_are_kept() {
    let live = r#"{"session_id": "a", "timestamp": "2026-04-20T09:00:00Z", "mood": "calm",
        "context": [{"role": "user", "content": "Hi", "lang": "en"}]}"#;
    let sandbox = Sandbox::new(&[("immediate/a.json", live)]);
    say(&sandbox, "Again");
    assert_eq!(end(&sandbox), "short_term/2026-04-20/a.json");
    let filed: Value = serde_json::from_str(&sandbox.read("short_term/2026-04-20/a.json")).unwrap();
    assert_eq!([&filed["mood"], &filed["context"][0]["lang"]], ["calm", "en"]);
}

#[test]
fn a_broken_file_is_a_finding_and_is_left_alone() {
    let broken = ["immediate/a.json", "short_term/2026-04-01/b.json"];
    let sandbox = Sandbox::new(&broken.map(|path| (path, "{\"context\": [")));
    assert_eq!(sandbox.column(&["check"], "findings", "path"), broken);
    assert!(sandbox.error(&["session", "add", "--id", "a", "--role", "user", "Hi"]).contains("left alone"));
    assert!(sandbox.error(&["session", "add", "--id", "../a", "--role", "user", "Hi"]).contains("can't name"));
    say(&sandbox, "Hi");
    end(&sandbox);
    approve_and_apply(&sandbox);
    assert_eq!(broken.map(|path| sandbox.read(path)), ["{\"context\": ["; 2]);
}

#[test]
fn a_number_in_a_conversation_is_never_rounded() {
    let (path, text) = ("memory/immediate/a.json", r#"{"trace": 123456789012345678901234567890, "context": []}"#);
    let sandbox = Sandbox::new(&[(path, text)]);
    assert!(sandbox.error(&["session", "add", "--id", "a", "--role", "user", "Hi"]).contains("number too long"));
    assert_eq!(sandbox.read(path), text);
}
