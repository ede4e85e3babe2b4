use super::started;
use crate::sandbox::Sandbox;

#[test]
fn from_init_through_organize_and_back() {
    let sandbox = started("types");
    for (path, text) in [
        (
            "memory/release.md",
            "# How to release\n\n1. Run the tests.\n2. Open [the ports](ports.md).\n3. Push the tag.\n",
        ),
        ("memory/ports.md", "# Ports\n\nStaging is on 8443. Mail is on 587.\n"),
        (
            "memory/outage.md",
            "# The outage\n\nThe disk filled up last night. We restarted the server and it recovered.\n",
        ),
        ("memory/semantic/ports.md", "# Harbours\n\nSee [releasing](../release.md).\n"),
        ("memory/2026-03-01.md", "# 2026-03-01\n\n- Read [it](release.md)\n"),
    ] {
        sandbox.write(path, text);
    }
    let before = sandbox.files();
    assert!(sandbox.column(&["organize"], "proposals", "reason").iter().all(|reason| reason.contains("confidence")));
    let targets = ["episodic/2026-03-01", "episodic/outage", "semantic/ports-2", "procedural/release"];
    assert_eq!(
        sandbox.column(&["queue", "--kind", "categorize"], "proposals", "target"),
        targets.map(|name| format!("memory/{name}.md"))
    );
    sandbox.ok(&["categorize", "procedural", "memory/outage.md"]);
    sandbox.ok(&["organize"]);
    sandbox.ok(&["approve", "--all", "--kind", "categorize"]);
    sandbox.ok(&["apply"]);

    assert!(sandbox.read("memory/procedural/release.md").contains("[the ports](../semantic/ports-2.md)"));
    assert_eq!(sandbox.read("memory/semantic/ports.md"), "# Harbours\n\nSee [releasing](../procedural/release.md).\n");
    assert_eq!(sandbox.read("memory/episodic/2026-03-01.md"), "# 2026-03-01\n\n- Read [it](release.md)\n");
    assert_eq!(
        sandbox.column(&["search", "disk", "--tier", "procedural"], "hits", "path"),
        ["memory/procedural/outage.md"]
    );
    assert_eq!(sandbox.column(&["check"], "findings", "message"), [""; 0]);
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.files(), before);
}

#[test]
fn a_file_that_appears_at_the_target_is_not_replaced() {
    let sandbox = Sandbox::new(&[("memory/ports.md", "Mine\n")]);
    sandbox.ok(&["categorize", "semantic", "ports.md"]);
    sandbox.ok(&["approve", "--all"]);
    sandbox.write("memory/semantic/ports.md", "Theirs\n");
    let before = sandbox.files();
    assert!(sandbox.error(&["apply"]).contains("can't move"));
    assert_eq!(sandbox.files(), before);
    assert_eq!(sandbox.column(&["organize"], "proposals", "target"), ["memory/semantic/ports-2.md"]);
}

#[test]
fn logs_stay_where_openclaw_loads_them() {
    let sandbox = Sandbox::new(&[("AGENTS.md", "# A\n"), ("SOUL.md", "# S\n"), ("memory/2026-03-01.md", "- Tea\n")]);
    assert!(sandbox.column(&["organize"], "proposals", "id").is_empty());
    assert!(sandbox.error(&["categorize", "episodic", "memory/2026-03-01.md"]).contains("daily log"));
    std::fs::remove_file(sandbox.root.join("memory/2026-03-01.md")).unwrap();
    sandbox.write("memory/episodic/2026-03-01.md", "- Tea\n");
    assert_eq!(sandbox.json(&["log", "Hello"])["path"], "memory/2026-04-20.md");
}

#[test]
fn the_logs_that_an_agent_still_uses_stay() {
    let logs = ["memory/2026-04-18.md", "memory/2026-04-19.md", "memory/2026-04-20.md"];
    let sandbox = Sandbox::new(&logs.map(|path| (path, "- Tea\n")));
    assert_eq!(sandbox.column(&["organize"], "proposals", "target"), ["memory/episodic/2026-04-18.md"]);
}
