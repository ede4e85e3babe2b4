use super::{approve_and_apply, assert_tidy, started};
use crate::sandbox::Sandbox;

const INDEX: &str = "memory/projects/_index.md";

#[test]
fn from_init_through_a_week_and_a_quiet_project() {
    let mut sandbox = started("stack");
    sandbox.ok(&["project", "add", "Refill", "Club"]);
    sandbox.ok(&["agent", "add", "Scout"]);
    assert!(sandbox.error(&["project", "add", "refill club"]).contains("exists already"));
    assert!(sandbox.read(INDEX).ends_with("- [Refill Club](refill-club.md): active\n"));
    assert_tidy(&sandbox);

    sandbox.ok(&["log", "Decided: backups now run at 16:00 UTC"]);
    approve_and_apply(&sandbox);
    assert!(sandbox.read("MEMORY.md").contains("backups now run at 16:00 UTC (2026-04-20)"));
    assert!(sandbox.ok(&["context", "--session", "cron"]).contains("## SOUL.md"));
    assert_tidy(&sandbox);

    sandbox.set("MEMTEND_NOW", "2026-06-01T12:00:00Z");
    assert_eq!(sandbox.column(&["queue"], "proposals", "title"), ["Pause Refill Club"]);
    approve_and_apply(&sandbox);
    approve_and_apply(&sandbox);
    assert!(sandbox.read(INDEX).ends_with("(refill-club.md): paused\n"));
    assert_tidy(&sandbox);
}

#[test]
fn several_mismatches_are_repaired_at_once() {
    let list = |rows: &[(&str, &str)]| {
        rows.iter().map(|(name, status)| format!("- [{name}]({name}.md): {status}\n")).collect::<String>()
    };
    let table = |rows: &[(&str, &str)]| {
        let rows = rows.iter().map(|(name, status)| format!("| [{name}]({name}.md) | {status} |\n"));
        format!("| Project | Status |\n|---|---|\n{}\nKept by hand.\n", rows.collect::<String>())
    };
    type Form<'a> = &'a dyn Fn(&[(&str, &str)]) -> String;
    for (form, ending) in [(&list as Form, "\n"), (&table, "\n"), (&table, "\r\n")] {
        let sandbox = started("stack");
        let index = |rows: &[(&str, &str)]| format!("# Projects\n\n{}", form(rows)).replace('\n', ending);
        sandbox.write(INDEX, index(&[("lost", "active"), ("workshop", "active"), ("gone", "active")]));
        for (name, status) in [("workshop", "blocked"), ("shop", "active"), ("fair", "planned")] {
            sandbox.write(&format!("memory/projects/{name}.md"), format!("# {name}\n\nStatus: {status}\n"));
        }
        let before = sandbox.files();
        assert_eq!(sandbox.column(&["check"], "findings", "code"), ["registry"; 5]);
        approve_and_apply(&sandbox);
        let mut lines: Vec<String> = sandbox.read(INDEX).split_inclusive('\n').map(str::to_owned).collect();
        let rows = lines.iter().position(|line| line.contains("workshop")).unwrap() + 1;
        lines[rows..rows + 2].sort();
        assert_eq!(lines.concat(), index(&[("workshop", "blocked"), ("fair", "planned"), ("shop", "active")]));
        assert_tidy(&sandbox);
        sandbox.ok(&["undo"]);
        assert_eq!(sandbox.files(), before);
    }
}

#[test]
fn a_record_is_listed_by_its_bare_name_too() {
    let sandbox = started("stack");
    sandbox.write("memory/projects/pen-fair.md", "# Pen fair\n");
    sandbox.write(INDEX, "# Projects\n\n- **Pen Fair**: active\n");
    assert_tidy(&sandbox);
}

#[test]
fn a_reflection_gives_its_sources_and_can_be_saved() {
    let mut sandbox = started("stack");
    for (day, text) in [
        (15, "Decided: the invoice export uses semicolons"),
        (16, "Lesson: the invoice export fails on empty rows"),
        (17, "[ ] Ask Mara about the invoice export"),
        (18, "Decided: the router password is Qx7Zk2router"),
    ] {
        sandbox.set("MEMTEND_NOW", &format!("2026-04-{day}T12:00:00Z"));
        sandbox.ok(&["log", text]);
    }
    let report = sandbox.ok(&["reflect"]);
    for part in ["uses semicolons", "memory/2026-04-15.md:3", "empty rows", "Ask Mara"] {
        assert!(report.contains(part), "{part}: {report}");
    }
    assert!(!sandbox.ok(&["reflect", "--since", "2026-04-16"]).contains("semicolons"));
    let saved = sandbox.read(sandbox.json(&["reflect", "--save"])["path"].as_str().unwrap());
    assert!(saved.contains("uses semicolons") && !saved.contains("Qx7Zk2") && !saved.contains('•'), "{saved}");
    assert_eq!(sandbox.json(&["reflect", "--save"])["path"], "memory/reflective/2026-04-18-reflection-2.md");
    assert!(sandbox.error(&["reflect", "--since", "2026-05-01"]).contains("after its end"));
}

#[test]
fn a_quoted_entry_keeps_the_heading_that_gives_it_its_meaning() {
    let log =
        "## Decisions\n**Rejected:**\n- Ship the ink by air\n\n## Staging\n- Decided: wipe the ink table nightly\n";
    let sandbox = Sandbox::new(&[("MEMORY.md", "# M\n"), ("memory/2026-04-16.md", log)]);
    for command in [&["reflect"][..], &["context", "--for", "ink"]] {
        let output = sandbox.ok(command);
        assert!(
            output.contains("- Rejected: Ship the ink") && output.contains("- Staging — Decided: wipe"),
            "{output}"
        );
    }
}

#[test]
fn a_saved_reflection_quotes_nothing_that_only_main_sessions_may_read() {
    let sandbox = Sandbox::new(&[("MEMORY.md", "# M\n")]);
    sandbox.approve(&["add", "Mara is looking for another job", "--to", "MEMORY.md"]);
    sandbox.ok(&["apply"]);
    assert!(sandbox.ok(&["reflect"]).contains("another job"));
    let saved = sandbox.read(sandbox.json(&["reflect", "--save"])["path"].as_str().unwrap());
    assert!(saved.contains("1 change to curated files") && !saved.contains("another job"), "{saved}");
}

#[test]
fn a_reflection_lists_what_was_written() {
    let log = "## Ports\n- Grafana now runs on port 3001\n\n## Notes\n- Decided: square bottles\n";
    let sandbox = Sandbox::new(&[("MEMORY.md", "- Grafana is on port 3000\n"), ("memory/2026-04-19.md", log)]);
    for id in sandbox.column(&["queue"], "proposals", "id") {
        sandbox.ok(&["approve", &id]);
    }
    sandbox.ok(&["apply"]);
    let points = sandbox.json(&["reflect"])["report"]["promoted"].take();
    let mut promoted: Vec<_> = points.as_array().unwrap().iter().map(|point| point["text"].as_str().unwrap()).collect();
    promoted.sort();
    assert_eq!(promoted, ["Decided: square bottles (2026-04-19)", "Grafana is on port 3001 (2026-04-19)"]);
}
