use serde_json::{Value, json};

use crate::sandbox::Sandbox;

fn file(sandbox: &Sandbox, flags: &[&str], name: &str) -> Value {
    let budget = sandbox.json(&[&["budget"], flags].concat());
    let mut files = budget["files"].as_array().unwrap().iter();
    files.find(|file| file["path"].as_str().unwrap().ends_with(name)).unwrap().clone()
}

#[test]
fn each_runtime_is_detected_and_counts_in_its_own_unit() {
    for (place, name, runtime, size) in [
        (".openclaw/workspace", "MEMORY.md", "openclaw", 3),
        (".claude/projects/-shop/memory", "MEMORY.md", "claude-code", 3),
        (".hermes/memories", "MEMORY.md", "hermes", 2),
        ("repository", "AGENTS.md", "codex", 7),
    ] {
        let mut sandbox = Sandbox::new(&[("../repository/.git/HEAD", "")]);
        sandbox.root = sandbox.home.join(place);
        sandbox.write(name, "記😀");
        assert_eq!(sandbox.json(&["budget"])["runtime"], runtime);
        assert_eq!(file(&sandbox, &[], name)["size"], size, "{runtime}");
        assert_eq!(sandbox.json(&["budget", "--runtime", "plain"])["unit"], "tokens");
    }
}

#[test]
fn text_is_cut_just_past_each_limit() {
    for (runtime, name, full) in [
        ("openclaw", "MEMORY.md", "記😀\n".repeat(4999) + "記記😀"),
        ("claude-code", "MEMORY.md", "- 記😀\n".repeat(199) + "- 記"),
        ("codex", "AGENTS.md", "記😀\n".repeat(4096)),
    ] {
        let sandbox = Sandbox::new(&[(name, &full)]);
        assert_eq!(file(&sandbox, &["--runtime", runtime], name)["state"], "whole", "{runtime}");
        sandbox.write(name, full + "\nx");
        let gauge = file(&sandbox, &["--runtime", runtime], name);
        assert!(gauge["state"] == "cut" && gauge["hidden"] != json!([]), "{runtime}: {gauge}");
        assert_eq!(sandbox.run(&["budget", "--runtime", runtime]).status.code(), Some(1));
    }
}

#[test]
fn a_code_repository_finds_its_claude_code_memory() {
    let sandbox =
        Sandbox::new(&[(".git/HEAD", ""), ("CLAUDE.md", "@docs/a.md\n"), ("docs/a.md", "Tabs. @../CLAUDE.md\n")]);
    let project = sandbox.root.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.write(&format!("../.claude/projects/{project}/memory/MEMORY.md"), "- Port 8443\n");
    let from_inside = std::process::Command::new(env!("CARGO_BIN_EXE_memtend"))
        .env_clear()
        .envs(&sandbox.env)
        .current_dir(sandbox.root.join("docs"))
        .arg("context")
        .output();
    let context = sandbox.ok(&["context"]);
    assert_eq!(String::from_utf8(from_inside.unwrap().stdout).unwrap(), context);
    assert!(context.matches("Tabs.").count() == 1 && context.ends_with("## MEMORY.md\n\n- Port 8443\n"), "{context}");
}

#[test]
fn the_users_config_sets_the_cap_and_a_broken_one_is_named() {
    let config = "../.openclaw/openclaw.json";
    let sandbox = Sandbox::new(&[("MEMORY.md", "- Tea\n"), (config, "{agents: {defaults: {bootstrapMaxChars: 900}}}")]);
    assert_eq!(file(&sandbox, &["--runtime", "openclaw"], "MEMORY.md")["cap"], 900);
    sandbox.write(config, "{agents: ");
    let shown = sandbox.ok(&["budget", "--runtime", "openclaw"]);
    assert!(shown.contains("openclaw.json can't be read") && shown.contains("20,000 a file"), "{shown}");
}

#[test]
fn context_adds_relevant_entries_that_the_session_may_have() {
    let sandbox = Sandbox::new(&[
        ("AGENTS.md", "- Report back\n"),
        ("SOUL.md", "- Be brief about invoices\n"),
        ("MEMORY.md", "- Invoices go to Mara\n"),
        ("memory/2025-01-05.md", "- The invoice export needs semicolons\n- Watered the plants\n"),
    ]);
    let main = sandbox.ok(&["context", "--for", "invoice export"]);
    assert!(main.ends_with("## Relevant entries\n\n- The invoice export needs semicolons (memory/2025-01-05.md:1)\n"));
    assert_eq!(main.matches("Mara").count(), 1);
    let briefing = ["context", "--session", "subagent", "--for", "invoice export"];
    assert_eq!(sandbox.column(&briefing, "blocks", "path"), ["AGENTS.md", "memory/2025-01-05.md"]);
}

#[test]
fn ending_openclaws_first_run_is_announced() {
    let commands: [&[&str]; 7] = [
        &["init"],
        &["log", "Hello"],
        &["next", "add", "Hello"],
        &["project", "add", "Shop"],
        &["session", "add", "--role", "user", "Hello"],
        &["reflect", "--save"],
        &["apply"],
    ];
    for command in commands {
        let sandbox = Sandbox::new(&[("AGENTS.md", "# A\n"), ("SOUL.md", "# S\n"), ("BOOTSTRAP.md", "Say hello.\n")]);
        sandbox.approve(&["add", "Tea at four", "--to", "MEMORY.md"]);
        let warns = || String::from_utf8(sandbox.run(command).stderr).unwrap().contains("first-run set-up");
        assert_eq!((warns(), warns()), (true, false), "{command:?}");
    }
}
