//! `budget --fit`, `approve --all`, `apply` and `undo` on files far over their cap.

use std::collections::HashSet;

use serde_json::Value;

use crate::sandbox::Sandbox;

const RULE: &str = "- Never deploy on a Friday without a second pair of eyes\n";

/// Three times what each runtime takes, with the token budget below.
const OVERSIZED: usize = 75_000;

/// A line of invented words, the same for the same number.
fn fact(number: usize) -> String {
    let mut state = (number as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let mut syllable = || {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let pick = (state >> 33) as usize;
        format!("{}{}", char::from(b"bdfgklmprstvz"[pick % 13]), char::from(b"aeiou"[pick / 13 % 5]))
    };
    let words: Vec<String> = (0..12).map(|_| [syllable(), syllable(), syllable()].concat()).collect();
    format!("- {} {number}\n", words.join(" "))
}

/// Pieces, each made from its number, until there are `size` characters.
fn filled(size: usize, piece: impl Fn(usize) -> String) -> String {
    let (mut text, mut length) = (String::new(), 0);
    for piece in (0..).map(piece) {
        length += piece.chars().count();
        text += &piece;
        if length >= size {
            break;
        }
    }
    text
}

fn in_sections(size: usize, per_section: usize, line: impl Fn(usize) -> String) -> String {
    let heading = |number| if number % per_section == 0 { format!("\n## Topic {number}\n\n") } else { String::new() };
    format!("# Memory\n{}", filled(size, |number| heading(number) + &line(number)))
}

fn workspace(runtime: &str, memory: &str) -> Sandbox {
    Sandbox::new(&[("memtend.toml", &format!("runtime = \"{runtime}\"\ntoken_budget = 9000\n")), ("MEMORY.md", memory)])
}

fn memory_gauge(sandbox: &Sandbox) -> Value {
    let budget = sandbox.json(&["budget"]);
    budget["files"].as_array().unwrap().iter().find(|file| file["path"] == "MEMORY.md").unwrap().clone()
}

/// Fits, checks that no line is lost, runs `inspect`, and checks that undo restores every byte. Gives the notes.
#[track_caller]
fn round_trip(sandbox: &Sandbox, inspect: impl FnOnce()) -> String {
    let (before, original) = (sandbox.files(), sandbox.read("MEMORY.md"));
    let fit = sandbox.json(&["budget", "--fit"])["fit"].take();
    assert!(sandbox.files() == before && fit["proposals"][0].is_string());
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    let after = String::from_utf8(sandbox.files().into_values().collect::<Vec<_>>().join(&b'\n')).unwrap();
    let kept: HashSet<&str> = after.lines().collect();
    assert_eq!(original.lines().find(|line| !line.starts_with('#') && !kept.contains(line)), None);
    inspect();
    sandbox.ok(&["undo"]);
    assert!(sandbox.files() == before);
    fit["notes"].to_string()
}

/// Under each runtime that can reach other files, nothing is cut afterwards, and a fifth is free.
#[track_caller]
fn check(memory: &str, inspect: impl Fn(&str)) {
    for (runtime, four_fifths) in [("openclaw", 16_000), ("claude-code", 20_000), ("plain", 7200)] {
        let sandbox = workspace(runtime, memory);
        let notes = round_trip(&sandbox, || {
            let (gauge, text) = (memory_gauge(&sandbox), sandbox.read("MEMORY.md"));
            assert!(gauge["state"] == "whole" && gauge["size"].as_u64().unwrap() <= four_fifths, "{runtime}: {gauge}");
            assert!(runtime != "claude-code" || text.lines().filter(|line| !line.starts_with("<!--")).count() <= 160);
            let codes = sandbox.column(&["check"], "findings", "code");
            assert!(!codes.iter().any(|code| ["broken-link", "registry", "shrunk"].contains(&&**code)), "{codes:?}");
            inspect(&text);
        });
        assert_eq!(notes, "[]", "{runtime}");
    }
}

fn keeps_some_facts(text: &str) {
    assert!(text.contains("moved to [") && text.lines().filter(|line| line.ends_with(char::is_numeric)).count() > 30);
}

#[test]
fn ordinary_sections() {
    check(&in_sections(OVERSIZED, 25, fact), keeps_some_facts);
}

#[test]
fn a_few_huge_sections() {
    check(&in_sections(OVERSIZED, 300, fact), |text| assert!(text.contains("300 entries moved to [")));
}

#[test]
fn hundreds_of_tiny_sections() {
    check(&in_sections(OVERSIZED, 1, fact), keeps_some_facts);
}

#[test]
fn no_headings_keeps_the_newest_entries() {
    let memory = filled(OVERSIZED, fact);
    check(&memory, |text| assert!(text.contains(memory.lines().last().unwrap())));
}

#[test]
fn scattered_rules_stay() {
    let line = |number| if number % 30 == 7 { fact(number).replace("- ", "- Never ") } else { fact(number) };
    let memory = in_sections(OVERSIZED, 15, line);
    check(&memory, |text| assert_eq!(text.matches("- Never ").count(), memory.matches("- Never ").count()));
}

#[test]
fn repeated_headings() {
    let piece = |number| format!("\n## Notes\n\n{}\n### Detail\n\n{}", fact(2 * number), fact(2 * number + 1));
    check(&format!("# Memory\n\n## Notes\n\n{RULE}{}", filled(OVERSIZED, piece)), |text| assert!(text.contains(RULE)));
}

#[test]
fn cjk_and_emoji() {
    let character = |letter: char| char::from_u32(0x5b00 + letter as u32).filter(|_| letter.is_alphabetic());
    let line =
        |number| fact(number).chars().map(|c| character(c).unwrap_or(c)).collect::<String>().replace("- ", "- 🦭");
    check(&in_sections(60_000, 12, line).replace("Topic", "主题"), |text| assert!(text.contains("主题")));
}

#[test]
fn crlf_stays_crlf() {
    let memory = in_sections(OVERSIZED, 20, fact).replace('\n', "\r\n");
    check(&memory, |text| assert_eq!(text.matches('\n').count(), text.matches("\r\n").count()));
}

#[test]
fn duplicates_go_first() {
    check(&in_sections(OVERSIZED, 100, |number| fact(number % 40)), |text| assert!(!text.contains("moved to")));
}

#[test]
fn duplicates_in_sections_that_move() {
    check(&in_sections(OVERSIZED, 3, |number| fact(number % 600)), |text| assert!(text.contains("moved to")));
}

#[test]
fn machine_promoted_entries_go_before_written_ones() {
    let promoted = |number| format!("<!-- openclaw-memory-promotion:k{number} -->\n{}", fact(number));
    let written: String = (9000..9030).map(fact).collect();
    let section = filled(60_000, promoted);
    let memory =
        format!("# Memory\n\n## Shop\n\n{written}\n## Promoted From Short-Term Memory (2026-04-01)\n\n{section}");
    check(&memory, |text| assert!(text.contains(&written)));
}

#[test]
fn a_file_too_large_for_openclaw_to_read() {
    let sandbox = workspace("openclaw", &in_sections(2_200_000, 11, fact));
    assert_eq!(memory_gauge(&sandbox)["state"], "skipped");
    assert_eq!(round_trip(&sandbox, || assert_eq!(memory_gauge(&sandbox)["state"], "whole")), "[]");
}

#[test]
fn long_lines_meet_claude_codes_other_cap() {
    let line =
        |number: usize| (0..9).map(|part| fact(number * 9 + part).replace('\n', " ")).collect::<String>() + "end\n";
    check(&in_sections(OVERSIZED, 8, line), |text| assert!(text.contains("moved to")));
}

#[test]
fn the_total_can_be_what_is_short() {
    let sandbox = workspace("openclaw", &in_sections(15_000, 10, fact));
    for (start, name) in [(1000, "AGENTS.md"), (2000, "SOUL.md"), (3000, "IDENTITY.md")] {
        sandbox.write(name, filled(18_000, |number| fact(start + number)));
    }
    assert_eq!(memory_gauge(&sandbox)["state"], "cut");
    assert_eq!(round_trip(&sandbox, || assert_eq!(memory_gauge(&sandbox)["state"], "whole")), "[]");
}

#[test]
fn rules_that_alone_overflow_stay_and_it_says_so() {
    let memory = in_sections(OVERSIZED, 20, |number| fact(number).replace("- ", ["- Always ", "- "][number % 2]));
    let sandbox = workspace("openclaw", &memory);
    let rules = |text: &str| text.matches("- Always").count();
    let notes = round_trip(&sandbox, || assert_eq!(rules(&sandbox.read("MEMORY.md")), rules(&memory)));
    assert!(notes.contains("The standing rules stay"), "{notes}");
}

#[test]
fn hermes_loses_duplicates_and_says_that_nothing_can_move() {
    let records =
        |distinct: usize| (0..75).map(|number| fact(number % distinct)[2..].trim().to_owned()).collect::<Vec<_>>();
    let hermes = |records: Vec<String>| {
        let sandbox = workspace("hermes", &records.join("\n§\n"));
        sandbox.write("MEMORY.md.lock", "");
        sandbox
    };
    let sandbox = hermes(records(15));
    assert_eq!(round_trip(&sandbox, || assert_eq!(sandbox.read("MEMORY.md"), records(15)[..15].join("\n§\n"))), "[]");
    let sandbox = hermes(records(60));
    assert!(round_trip(&sandbox, || assert_eq!(sandbox.files().len(), 3)).contains("can reach no other file"));
}

#[test]
fn an_identity_file_is_only_weighed() {
    let sandbox = workspace("openclaw", "# Memory\n");
    sandbox.write("SOUL.md", in_sections(30_000, 200, fact));
    let shown = String::from_utf8(sandbox.run(&["budget", "--fit"]).stdout).unwrap();
    assert!(shown.contains("heaviest: Topic 0") && shown.contains("SOUL.md is cut") && !shown.contains("Queued"));
}

#[test]
fn the_samples_other_cards_do_not_undo_the_fit() {
    let sandbox = Sandbox::sample();
    let before = sandbox.files();
    assert_eq!(memory_gauge(&sandbox)["state"], "cut");
    sandbox.json(&["budget", "--fit"]);
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    assert_eq!(memory_gauge(&sandbox)["state"], "whole");
    sandbox.ok(&["undo"]);
    assert!(sandbox.files() == before);
}

#[test]
fn a_file_that_swells_again_fits_again() {
    let sandbox = workspace("claude-code", "# Memory\n");
    for round in 0..5 {
        let more = in_sections(40_000, 4, |number| fact(round * 1000 + number)).replace("# Memory\n", "");
        sandbox.write("MEMORY.md", sandbox.read("MEMORY.md") + &more);
        assert_eq!(sandbox.json(&["budget", "--fit"])["fit"]["notes"], serde_json::json!([]), "round {round}");
        sandbox.ok(&["approve", "--all", "--kind", "move"]);
        sandbox.ok(&["apply"]);
    }
    assert_eq!(memory_gauge(&sandbox)["state"], "whole");
    assert!(sandbox.read("MEMORY.md").matches("moved to [").count() < 80);
    assert!(!sandbox.column(&["check"], "findings", "code").contains(&"registry".into()));
}

#[test]
fn what_left_memory_is_still_for_main_sessions_only() {
    let line = |number| if number % 40 == 0 { fact(number).replace("- ", "- walrus ") } else { fact(number) };
    let mut sandbox = workspace("openclaw", &in_sections(OVERSIZED, 40, line));
    sandbox.write("memory/zoo.md", "- The walrus is fed at noon\n");
    for command in [&["budget", "--fit"][..], &["approve", "--all"], &["apply"]] {
        sandbox.json(command);
    }
    let sources = |sandbox: &Sandbox, session: &str| -> HashSet<String> {
        let paths = sandbox.column(&["context", "--session", session, "--for", "walrus"], "blocks", "path");
        paths.into_iter().filter(|path| path.starts_with("memory/")).collect()
    };
    let topic = sources(&sandbox, "main").into_iter().find(|path| path != "memory/zoo.md").unwrap();
    assert_eq!(sources(&sandbox, "group"), ["memory/zoo.md".to_owned()].into());
    sandbox.set("MEMTEND_ROLE", "subagent");
    assert_eq!(sandbox.column(&["search", "walrus"], "hits", "path"), ["memory/zoo.md"]);
    assert!(sandbox.error(&["related", &format!("{topic}:5")]).contains("for main sessions only"));
}

#[test]
fn a_procedure_with_a_rule_in_it_stays_whole() {
    let steps = "1. Open the valve\n2. Always wait ten seconds\n3. Light the pilot\n";
    let sandbox = workspace("openclaw", &format!("# Memory\n\n## Boiler\n\n{steps}\n{}", filled(OVERSIZED, fact)));
    for command in [&["budget", "--fit"][..], &["approve", "--all"], &["apply"]] {
        sandbox.json(command);
    }
    assert_eq!(memory_gauge(&sandbox)["state"], "whole");
    assert!(sandbox.read("MEMORY.md").contains(steps));
}

#[test]
fn a_fit_is_advised_only_where_it_would_change_something() {
    for (percent, is_advised) in [(75, false), (85, true)] {
        let memory = format!("- {}\n", "ink ".repeat(50 * percent));
        let sandbox = Sandbox::new(&[("MEMORY.md", &memory), ("memtend.toml", "runtime = \"openclaw\"\n")]);
        let report = sandbox.json(&["check"]).to_string();
        assert!(report.contains("over-budget") && report.contains("--fit") == is_advised, "{report}");
    }
}
