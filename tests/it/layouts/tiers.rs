use super::{approve_and_apply, assert_tidy, started};

#[test]
fn from_init_through_triage_the_archive_and_the_nightly_run() {
    let mut sandbox = started("tiers");
    sandbox.ok(&["next", "add", "[ ] Finish the invoice export"]);
    assert!(sandbox.ok(&["context"]).starts_with("## memory/tiers/NEXT.md"));
    assert_eq!(sandbox.column(&["queue"], "proposals", "kind"), ["triage"]);
    approve_and_apply(&sandbox);
    assert!(sandbox.ok(&["next", "show"]).contains("no entries"));

    let now = sandbox.read("memory/tiers/NOW.md");
    assert!(now.contains("- [ ] Finish the invoice export"), "{now}");
    sandbox.write("memory/tiers/NOW.md", now.replace("- [ ] Finish", "- [x] Finish"));
    approve_and_apply(&sandbox);
    assert!(!sandbox.read("memory/tiers/NOW.md").contains("invoice"));
    assert!(sandbox.read("memory/tiers/ARCHIVE.md").contains("Finish the invoice export"));

    sandbox.ok(&["log", "Decided: invoices now go to the Lisbon office"]);
    approve_and_apply(&sandbox);
    assert!(sandbox.read("memory/tiers/REFERENCE.md").contains("Lisbon"));
    assert_tidy(&sandbox);

    sandbox.set("MEMTEND_NOW", "2026-04-21T03:30:00Z");
    sandbox.json(&["dream"]);
    let before = sandbox.files();
    std::fs::remove_file(sandbox.root.join("memory/tiers/REFERENCE.md")).unwrap();
    assert!(sandbox.column(&["check"], "findings", "path").contains(&"memory/tiers/REFERENCE.md".into()));
    sandbox.ok(&["snapshot", "restore", "latest"]);
    assert_eq!(sandbox.files(), before);
}
