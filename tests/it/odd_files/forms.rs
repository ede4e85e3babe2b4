use unicode_normalization::UnicodeNormalization;

use super::{LOG, LOG_PATH, MEMORY, assert_says, search, workspace};
use crate::sandbox::Sandbox;

const NEXT: &str = "# Next\n\n## In progress\n\n- Half-way through the invoice export\n- [x] Sent the report\n";
const CONVERSATION: &str = "{\n\"timestamp\": \"2026-04-19T09:00:00Z\",\n\"context\": [{\"role\": \"user\", \"content\": \"Is the invoice out?\"}]\n}\n";
const CONVERSATION_PATH: &str = "memory/short_term/2026-04-19/a.json";

type Save = fn(&str) -> Vec<u8>;

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// The words of each hit and each card, after a check that approved cards are written and then undone to the byte.
fn outcome(save: Save) -> Vec<String> {
    let sandbox = Sandbox::new(&[]);
    for (path, text) in [("MEMORY.md", MEMORY), (LOG_PATH, LOG), ("NEXT.md", NEXT), (CONVERSATION_PATH, CONVERSATION)] {
        sandbox.write(path, save(text));
    }
    let mut found = sandbox.column(&["search", "invoice"], "hits", "text");
    found.extend(sandbox.column(&["check"], "findings", "code"));
    for card in sandbox.json(&["queue", "--all"])["proposals"].as_array().unwrap() {
        found.push(format!("{} {} {}", card["kind"], card["target"], card["sources"].as_array().unwrap().len()));
    }
    let mut found: Vec<String> = found.iter().map(|text| text.nfkc().collect()).collect();
    found.sort();

    let before = sandbox.files();
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    let memory = sandbox.read("MEMORY.md");
    assert_eq!((memory.matches("8443").count(), memory.matches("Friday").count()), (1, 1), "{memory}");
    sandbox.ok(&["undo"]);
    assert_eq!(sandbox.files(), before);
    found
}

#[track_caller]
fn check(forms: &[(&str, Save)]) {
    let clean = outcome(|text| text.into());
    for (name, save) in forms {
        assert_eq!(outcome(*save), clean, "{name}");
    }
}

#[test]
fn any_bullet_makes_an_entry() {
    check(&[
        ("star", |text| text.replace("\n- ", "\n* ").into()),
        ("plus and tab", |text| text.replace("\n- ", "\n+\t").into()),
        ("dot", |text| text.replace("\n- ", "\n• ").into()),
        ("number", |text| text.replace("\n- ", "\n1. ").into()),
        ("indented", |text| text.replace("\n- ", "\n\t- ").into()),
        ("no-break space", |text| text.replace("\n- ", "\n-\u{a0}").into()),
    ]);
}

#[test]
fn spellings_make_no_difference() {
    check(&[
        ("capital X", |text| text.replace("[x]", "[X]").into()),
        ("setext", |text| text.replace("## Shop", "Shop\n----").replace("## Lessons", "Lessons\n---").into()),
        ("month name", |text| text.replace("2026-03-27", "March 27, 2026").into()),
        ("day first", |text| text.replace("2026-03-27", "27.03.2026").into()),
        ("Chinese date", |text| text.replace("2026-03-27", "2026年3月27日").into()),
        ("decomposed", |text| text.nfd().collect::<String>().into()),
    ]);
}

#[test]
fn line_ends_and_a_byte_order_mark_make_no_difference() {
    check(&[
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("mixed", |text| text.replacen('\n', "\r\n", 3).into()),
        ("no final newline", |text| text.trim_end().into()),
        ("BOM", |text| format!("\u{feff}{text}").into()),
    ]);
}

#[test]
fn a_date_that_could_be_two_is_not_guessed() {
    let sandbox = Sandbox::new(&[("MEMORY.md", "- Claim the refund by 03/04/2026\n")]);
    assert_says(&sandbox.ok(&["check"]), "03/04/2026 could be day-first or month-first");
    assert!(!sandbox.column(&["queue", "--all"], "proposals", "kind").contains(&"expire".into()));
    assert_says(&sandbox.error(&["search", "refund", "--since", "03/04/2026"]), "day-first or month-first");
}

#[test]
fn extensions_may_be_in_capitals() {
    let sandbox = Sandbox::new(&[("MEMORY.MD", MEMORY), ("memory/2026-04-16.MD", LOG)]);
    sandbox.ok(&["approve", "--all"]);
    sandbox.ok(&["apply"]);
    assert_says(&sandbox.read("MEMORY.MD"), "never send an invoice on a Friday");
}

#[test]
fn a_file_that_is_not_utf8_is_read_and_never_rewritten_lossily() {
    let latin1: Vec<u8> = MEMORY.chars().map(|c| c as u8).collect();
    for (bytes, cause) in [(utf16(MEMORY), "UTF-16"), (latin1, "UTF-8")] {
        let sandbox = workspace();
        sandbox.write("MEMORY.md", &bytes);
        assert_eq!(search(&sandbox).0, ["MEMORY.md", LOG_PATH]);
        assert_says(&sandbox.column(&["check"], "findings", "message").concat(), cause);

        let proposed = sandbox.run(&["--json", "propose", "add", "A new fact", "--to", "MEMORY.md"]);
        let id = serde_json::from_slice::<serde_json::Value>(&proposed.stdout).unwrap()["id"].clone();
        let refusal = id.as_str().map_or(proposed, |id| {
            sandbox.ok(&["approve", id]);
            sandbox.run(&["apply"])
        });
        assert_says(&String::from_utf8_lossy(&refusal.stderr), cause);
        assert_eq!(sandbox.files()["MEMORY.md"], bytes);
    }
}

#[test]
fn a_utf16_log_is_promoted_from_without_its_colour_codes() {
    let sandbox = workspace();
    sandbox.write(LOG_PATH, utf16(&LOG.replace("Friday", "\x1b[31mFriday\x1b[0m at the café\0")));
    sandbox.approve(&["promote", &format!("{LOG_PATH}:5")]);
    sandbox.ok(&["apply"]);
    assert_says(&sandbox.read("MEMORY.md"), "on a Friday at the café (2026-04-16)");
}

#[test]
fn settings_are_read_or_refused_with_the_line() {
    let sandbox = workspace();
    for bytes in [utf16("token_budget = 200\r\n"), "\u{feff}token_budget = 200".into()] {
        sandbox.write("memtend.toml", bytes);
        assert_eq!(sandbox.json(&["budget"])["limit"], 200);
    }
    for (line, cause) in [
        ("token_budget = \"200\"", "expected a whole number"),
        ("token_budget\u{a0}= 200", "U+00A0"),
        ("runtime = “plain”", "U+201C"),
        ("token_bugdet = 200", "unknown field `token_bugdet`"),
    ] {
        sandbox.write("memtend.toml", format!("# Settings\n{line}\n"));
        let error = sandbox.error(&["status"]);
        assert_says(&error, "memtend.toml: line 2: ");
        assert_says(&error, cause);
    }
}

#[test]
fn a_broken_conversation_is_named() {
    let sandbox = workspace();
    sandbox.write(CONVERSATION_PATH, CONVERSATION.replace("}]", "}],"));
    assert_says(&sandbox.ok(&["check"]), "a.json:4: ");
}
