//! Search as a whole, on small workspaces.

use super::*;
use crate::workspace::Workspace;
use crate::workspace::fixture::{self, Fixture};

const FILES: &[(&str, &str)] = &[
    (
        "MEMORY.md",
        "# Memory\n## Infrastructure\n- Backups run at 16:00 UTC (2026-04-16)\n- Staging is on port 8443, see [[harbour]]\n\
         ## People\n- Zoë prefers AgentMail\n- Ink is ordered monthly [score=0.9 source=memory/2026-04-10.md:3-3]\n",
    ),
    (
        "memory/2026-04-10.md",
        "# 2026-04-10\n- The mailbox is full\n- Ink is ordered monthly from Leeds\n- Heartbeat fine\n- Heartbeat fine\n\
         - Sent the invoice by mail\n- The db password: hunter2abc\n- 数据库备份失败，小猫踩了键盘\n",
    ),
    (
        "memory/2026-04-16.md",
        "# 2026-04-16\n## Backup window\n- Decided: now run at 16:00 UTC\n- Heartbeat fine\n## Chat\n\
         - Ada: which printer did we pick?\n- Ben: the Epson, last week\n- Moved to gmail, to be or not to be\n",
    ),
    ("memory/projects/harbour.md", "# Quay lights\n- The port authority signs off staging\n"),
    ("memory/dreaming/light/2026-04-17.md", "- Invoice, invoice\n"),
];

fn open(workspace: &Workspace) -> Index {
    Index::open(workspace, &workspace.list(), &|_, _| {})
}

fn query(text: &str) -> Query {
    Query { text: text.into(), today: "2026-04-17".parse().ok(), ..Query::default() }.with_inline_filters()
}

/// `04-10:3` for a log, `MEMORY:3` for the rest.
fn short(place: &crate::workspace::Place) -> String {
    format!(
        "{}:{}",
        crate::markdown::links::file_name(&place.path).trim_start_matches("2026-").trim_end_matches(".md"),
        place.line
    )
}

fn places(hits: &[Hit]) -> String {
    assert!(hits.is_sorted_by(|a, b| a.score >= b.score));
    hits.iter().map(|hit| short(&hit.place)).collect::<Vec<_>>().join(" ")
}

#[test]
fn keywords_find_their_entries_in_order() {
    let Fixture { workspace, .. } = &fixture::workspace(FILES);
    let index = open(workspace);
    for (why, text, expected) in [
        ("whole words, then a prefix, then a fragment", "mail", "MEMORY:6 04-10:6 04-10:2 04-16:8"),
        ("machine output is last", "invoices", "04-10:6 04-17:1"),
        ("a typo", "invocie", "04-10:6 04-17:1"),
        ("an identifier as one word", "AgentMail", "MEMORY:6"),
        ("an identifier in lower case", "agentmail", "MEMORY:6"),
        ("an identifier that isn't there", "PortMail", ""),
        ("accents", "ZOE", "MEMORY:6"),
        ("the text before the heading", "backup", "MEMORY:3 04-16:4 04-16:3"),
        ("the file's name", "harbour", "MEMORY:4 harbour:2"),
        ("Chinese", "备份", "04-10:8"),
        ("one character", "猫", "04-10:8"),
        ("a time is one word", "00:16", ""),
        ("stop words alone", "to be or", "04-16:8"),
        ("a phrase", "\"port authority\"", "harbour:2"),
        ("a phrase over an identifier", "\"prefers agent mail\"", "MEMORY:6"),
        ("a phrase of stop words", "\"not to be\"", "04-16:8"),
        ("a phrase that isn't there", "\"authority port\"", "harbour:2 MEMORY:4"),
        ("an open quote", "\"epson", "04-16:7"),
        ("a tier", "tier:projects staging", "harbour:2"),
        ("dates", "since:2026-04-11 until:2026-04-16 heartbeat", "04-16:4"),
        ("filters alone", "tier:daily since:yesterday", "04-16:8 04-16:7 04-16:6 04-16:4 04-16:3"),
        ("a secret", "hunter2abc", ""),
        ("a part of a secret", "hunter", ""),
        ("nothing like it", "what about the zeppelin?", ""),
        ("no words", "*** \"\" (", ""),
        ("no text", "", ""),
    ] {
        assert_eq!(places(&index.search(workspace, &query(text))), expected, "{why}");
    }
}

#[test]
fn the_best_answer_is_near_the_top() {
    let Fixture { workspace, .. } = &fixture::workspace(FILES);
    let index = open(workspace);
    for (text, within, expected) in [
        ("When did we pick a printer?", 2, "04-16:7"),
        ("Where is the ink ordered from?", 1, "04-10:3"),
        ("What was decided yesterday?", 1, "04-16:3"),
        ("heartbeat Apr 10", 1, "04-10:4"),
        ("agent mail", 1, "MEMORY:6"),
    ] {
        let found = places(&index.search(workspace, &Query { limit: within, ..query(text) }));
        assert!(found.contains(expected), "{text}: {found}");
    }
}

#[test]
fn a_query_s_options_hold() {
    let Fixture { workspace, .. } = &fixture::workspace(FILES);
    let search = |query| places(&open(workspace).search(workspace, &query));
    assert_eq!(search(query("ep")), "");
    assert_eq!(search(Query { as_you_type: true, ..query("ep") }), "04-16:7");
    assert_eq!(search(Query { as_you_type: true, ..query("tier:memory 16:0") }), "MEMORY:3");
    assert_eq!(search(Query { hidden: vec!["MEMORY.md".into()], limit: usize::MAX, ..query("staging") }), "harbour:2");
    assert_eq!(search(Query { limit: 0, ..query("what is on the staging port?") }), "");
}

#[test]
fn repeats_collapse_and_crowd_nothing_out() {
    let log = "- Cron ran\n".repeat(3000) + "- The cron table lost its last line when the disk filled up\n";
    let Fixture { workspace, .. } = &fixture::workspace(&[("memory/2026-04-10.md", &log)]);
    let hits = open(workspace).search(workspace, &query("cron"));
    assert_eq!(hits.iter().map(|hit| hit.count).collect::<Vec<_>>(), [3000, 1]);
}

#[test]
fn hits_come_from_the_file_as_it_is_now() {
    let Fixture { workspace, .. } = &fixture::workspace(&[("MEMORY.md", "- Red ink\n- Blue ink\n")]);
    let index = open(workspace);
    std::fs::write(workspace.root.join("MEMORY.md"), "- Paper\n\n- Blue ink\n").unwrap();
    assert_eq!(places(&index.search(workspace, &query("ink"))), "MEMORY:3");
}

#[test]
fn related_entries_come_in_groups() {
    let Fixture { workspace, .. } = &fixture::workspace(FILES);
    let (listing, index) = (workspace.list(), open(workspace));
    for (path, line, hidden, expected) in [
        ("MEMORY.md", 3, "", "Source 04-16:3"),
        ("memory/2026-04-16.md", 3, "", "Backlink MEMORY:3"),
        ("MEMORY.md", 7, "", "Source 04-10:3"),
        ("memory/2026-04-10.md", 3, "", "Backlink MEMORY:7"),
        ("MEMORY.md", 4, "", "Link harbour:2"),
        ("memory/projects/harbour.md", 2, "", "Backlink MEMORY:4"),
        ("memory/2026-04-16.md", 4, "", "Similar 04-10:4"),
        ("memory/2026-04-10.md", 6, "", "Similar MEMORY:6"),
        ("memory/2026-04-16.md", 3, "MEMORY.md", ""),
        ("MEMORY.md", 4, "memory/projects/harbour.md", ""),
    ] {
        let file = workspace.read(listing.get(path).unwrap()).unwrap();
        let related =
            index.related(workspace, file.entry(file.document.entry_at_line(line).unwrap()), &[hidden.into()], 10);
        assert!(related.is_sorted_by(|a, b| a.relation <= b.relation && a.hit.score >= b.hit.score));
        let first = related.first().map(|found| format!("{:?} {}", found.relation, short(&found.hit.place)));
        assert_eq!(first.unwrap_or_default(), expected, "{path}:{line}");
    }
}

#[test]
fn names_match_by_their_letters() {
    let Fixture { workspace, .. } = &fixture::workspace(FILES);
    let index = open(workspace);
    for (text, expected) in [
        ("infra", "[Infra]structure"),
        ("win back", "[Back]up [win]dow"),
        ("projharb", "memory/[proj]ects/[harb]our.md"),
        ("tier:daily 04-1", "memory/2026-[04-1]6.md, memory/2026-[04-1]0.md"),
        ("until:2026-04-12 04-1", "memory/2026-[04-1]0.md"),
        ("nsue", ""),
        (" ", ""),
    ] {
        let marked = |name: &Name| {
            let letters = name
                .label
                .chars()
                .enumerate()
                .map(|(at, c)| if name.marks.contains(&at) { format!("[{c}]") } else { c.into() });
            letters.collect::<String>().replace("][", "")
        };
        assert_eq!(
            index.names(workspace, &query(text)).iter().map(marked).collect::<Vec<_>>().join(", "),
            expected,
            "{text}"
        );
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config::with_cases(64))]

    #[test]
    fn no_text_is_an_error(text in ODD_TEXT, typed in ODD_TEXT) {
        let Fixture { workspace, .. } = &fixture::workspace(&[("MEMORY.md", &text), ("memory/2026-04-10.md", &typed)]);
        let (index, query) = (open(workspace), Query { as_you_type: true, ..query(&typed) });
        index.search(workspace, &query);
        index.names(workspace, &query);
        assert!(Marker::new(&typed).marks(&text).into_iter().all(|span| text.get(span).is_some()));
        let file = workspace.read(&workspace.list().files[0]).unwrap();
        file.entries().for_each(|entry| drop(index.related(workspace, entry, &[], 3)));
    }
}

const ODD_TEXT: &str = "(\\PC|[ \"\n\u{1}\u{301}İß猫]|\n- |\n# |ink |AgentMail|when |May |2026|-04-10|\\(2026-04-10\\)|source=|MEMORY.md|:1-9|since:|pwd: ab12cd){0,24}";
