//! Each layout from `init` through its upkeep, and the commands that belong to them.

mod appends;
mod layers;
mod stack;
mod tiers;
mod types;

use crate::sandbox::Sandbox;

/// A new workspace, which has nothing to report.
fn started(layout: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.ok(&["init", "--layout", layout]);
    assert_tidy(&sandbox);
    sandbox
}

#[track_caller]
fn assert_tidy(sandbox: &Sandbox) {
    assert_eq!(sandbox.column(&["check"], "findings", "message"), [""; 0]);
    assert_eq!(sandbox.column(&["queue"], "proposals", "title"), [""; 0]);
}

#[track_caller]
fn approve_and_apply(sandbox: &Sandbox) {
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
}

#[test]
fn layouts_mix_and_init_overwrites_nothing() {
    let sandbox = Sandbox::new(&[("MEMORY.md", "# Mine\n"), ("NOW.md", "# Mine too\n")]);
    for layout in ["stack", "tiers", "types", "layers"] {
        let before = sandbox.files();
        sandbox.ok(&["init", "--layout", layout]);
        let after = sandbox.files();
        assert!(after.len() > before.len() && before.iter().all(|(path, bytes)| after[path] == *bytes));
        assert_eq!(sandbox.json(&["init", "--layout", layout])["created"], serde_json::json!([]));
    }
    assert!(sandbox.root.join("NEXT.md").exists());
    assert_tidy(&sandbox);
}

#[test]
fn a_layout_can_be_declared() {
    let settings = "ignore = [\"journal/drafts\"]\n\
        [[tier]]\nname = \"journal\"\nrole = \"daily\"\npaths = [\"journal/**/*.md\"]\ndated = true\n\
        [[load]]\norder = 35\ntier = \"journal\"\ndays = 3\n";
    let sandbox = Sandbox::new(&[
        ("memtend.toml", settings),
        ("journal/2026-04-18.md", "- Decided: invoices now go to the Lisbon office\n"),
        ("journal/2026-03-01.md", "- Lisbon is sunny\n"),
        ("journal/drafts/2026-04-19.md", "- Lisbon again\n"),
    ]);
    assert_eq!(sandbox.column(&["context"], "blocks", "path"), ["journal/2026-04-18.md"]);
    assert_eq!(sandbox.column(&["search", "lisbon"], "hits", "tier"), ["journal"; 2]);
    assert_eq!(sandbox.column(&["queue"], "proposals", "kind"), ["promote"]);
}
