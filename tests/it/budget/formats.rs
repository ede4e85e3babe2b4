//! Each runtime's format survives our writes.

use crate::sandbox::Sandbox;

fn at(place: &str, files: &[(&str, &str)]) -> Sandbox {
    let mut sandbox = Sandbox::new(&[]);
    sandbox.root = sandbox.home.join(place);
    files.iter().for_each(|(path, text)| sandbox.write(path, text));
    sandbox
}

#[test]
fn hermes_keeps_its_records() {
    let sandbox = at(".hermes/memories", &[("MEMORY.md", "First\n§\nSecond\n§\nThird")]);
    sandbox.approve(&["add", "- Fourth\n§\nwith a delimiter", "--to", "MEMORY.md", "--section", "Ignored"]);
    sandbox.approve(&["edit", "MEMORY.md:1", "Premier"]);
    sandbox.approve(&["move", "MEMORY.md:5", "--to", "USER.md"]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.read("MEMORY.md"), "Premier\n§\nSecond\n§\nFourth\n\\§\nwith a delimiter");
    assert_eq!(sandbox.read("USER.md"), "Third");
    assert!(sandbox.root.join("MEMORY.md.lock").exists());
}

#[test]
fn hermes_is_filled_to_its_limit_and_no_further() {
    let sandbox = at(".hermes/memories", &[("MEMORY.md", &"記".repeat(2195))]);
    sandbox.approve(&["add", "😀😀😀", "--to", "MEMORY.md"]);
    assert!(sandbox.error(&["apply"]).contains("past its limit"));
    sandbox.approve(&["add", "😀😀", "--to", "MEMORY.md"]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.read("MEMORY.md").chars().count(), 2200);
}

#[test]
fn a_write_waits_for_hermes_lock() {
    let sandbox = at(".hermes/memories", &[("MEMORY.md", "First")]);
    sandbox.approve(&["add", "Ours", "--to", "MEMORY.md"]);
    let lock = std::fs::File::create(sandbox.root.join("MEMORY.md.lock")).unwrap();
    lock.lock().unwrap();
    let apply = sandbox.command(&["apply"]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    // A command that starts later and reads more has time to finish meanwhile.
    sandbox.ok(&["budget"]);
    assert_eq!(sandbox.read("MEMORY.md"), "First");
    sandbox.write("MEMORY.md", "First\n§\nThe agent's");
    lock.unlock().unwrap();
    assert!(apply.wait_with_output().unwrap().status.success());
    assert_eq!(sandbox.read("MEMORY.md"), "First\n§\nThe agent's\n§\nOurs");
}

const PORTS: &str =
    "---\nname: Ports\ndescription: which service listens where\ntype: project\n---\n\n- Staging is on 8443\n";
const INDEX: &str = "# Index\n\n- [Ports](ports.md) — which service listens where\n";

#[test]
fn a_fact_becomes_a_claude_code_topic_with_its_index_line() {
    let sandbox = at(".claude/projects/-shop/memory", &[("MEMORY.md", INDEX), ("ports.md", PORTS)]);
    let before = sandbox.files();
    sandbox.approve(&["add", "Tests: use \"make check\"", "--to", "MEMORY.md"]);
    sandbox.approve(&["add", "Mail is on 587", "--to", "ports.md"]);
    sandbox.ok(&["apply"]);
    let front_matter =
        "---\nname: \"tests use make check\"\ndescription: \"Tests: use \\\"make check\\\"\"\ntype: project\n---\n";
    assert_eq!(sandbox.read("tests-use-make-check.md"), format!("{front_matter}\n- Tests: use \"make check\"\n"));
    let line = "- [tests use make check](tests-use-make-check.md) — Tests: use \"make check\"\n";
    assert_eq!(sandbox.read("MEMORY.md"), format!("{INDEX}{line}"));
    assert_eq!(sandbox.read("ports.md"), format!("{PORTS}- Mail is on 587\n"));
    assert!(sandbox.column(&["check"], "findings", "code").is_empty());
    assert!(sandbox.column(&["queue"], "proposals", "kind").is_empty());
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.files(), before);
}

#[test]
fn claude_codes_cards_come_from_changed_topics_and_the_index() {
    let sandbox = at(
        ".claude/projects/-shop/memory",
        &[("MEMORY.md", "# Index\n\n- [Gone](gone.md) — old\n"), ("ports.md", PORTS)],
    );
    let kinds = || sandbox.column(&["queue"], "proposals", "kind");
    assert_eq!(kinds(), ["edit", "repair", "repair"]);
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    assert_eq!((sandbox.read("MEMORY.md"), sandbox.read("ports.md")), (INDEX.into(), PORTS.into()));
    assert!(kinds().is_empty());
    sandbox.write("ports.md", format!("{PORTS}- Mail is on 587\n"));
    assert_eq!(kinds(), ["edit"]);
}

#[test]
fn a_project_with_claude_md_and_its_own_memory_has_no_topics() {
    let sandbox = Sandbox::new(&[("CLAUDE.md", "@MEMORY.md\n"), ("MEMORY.md", "# Memory\n"), ("README.md", "Hello\n")]);
    sandbox.approve(&["add", "Tea at four", "--to", "MEMORY.md"]);
    sandbox.ok(&["apply"]);
    assert_eq!(sandbox.read("MEMORY.md"), "# Memory\n\n- Tea at four\n");
    assert_eq!(sandbox.column(&["status"], "tiers", "name"), ["memory", "identity"]);
}

#[test]
fn openclaws_markers_stay_with_their_entry() {
    let marked = |key: &str, text: &str| {
        format!("<!-- openclaw-memory-lineage:{key} -->\n<!-- observed: 2026-04-01 | status: active -->\n- {text}\n")
    };
    let memory = format!("## Shop\n\n{}{}{}", marked("a", "Alpha"), marked("b", "Beta"), marked("c", "Gamma"));
    let sandbox = at(".openclaw/workspace", &[("MEMORY.md", &memory)]);
    sandbox.approve(&["edit", "MEMORY.md:5", "Alpha, reworded"]);
    sandbox.approve(&["move", "MEMORY.md:8", "--to", "memory/shop.md"]);
    sandbox.approve(&["add", "Delta", "--to", "MEMORY.md", "--section", "Shop"]);
    sandbox.ok(&["apply"]);
    let expected = format!("## Shop\n\n{}{}- Delta\n", marked("a", "Alpha, reworded"), marked("c", "Gamma"));
    assert_eq!(sandbox.read("MEMORY.md"), expected);
    assert!(sandbox.read("memory/shop.md").ends_with(&marked("b", "Beta")));
}
