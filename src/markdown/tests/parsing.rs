use super::markdown;
use crate::markdown::{Document, Form, Origin};

#[test]
fn entries_are_what_a_person_would_move() {
    #[track_caller]
    fn check(text: &str, expected: &[&str]) {
        let document = markdown(text);
        assert_eq!((0..document.entries.len()).map(|at| document.body(at)).collect::<Vec<_>>(), expected);
    }
    check("- a\n  - child\n\n- b", &["a\n  - child", "b"]);
    check("* a\n+ b\n1. c\n2) d\n", &["a", "b", "c", "d"]);
    check("• a\n• b\n  • child\n", &["a", "b\n  • child"]);
    check("-\u{a0}a\n-\tb\r- c\r\n", &["a", "b", "c"]);
    check("# T\n\t- a\n\t- b\n", &["a", "b"]);
    check("- a\n**Fix:**\n- b\n", &["a", "**Fix:**", "b"]);
    check("prose\n2. second\n", &["prose", "second"]);
    check("---\nname: x\n---\n<!-- help -->\ntext\n", &["text"]);
    check("```\n# no heading\n```\n| a |\n|---|\n| b |\n", &["```\n# no heading\n```", "| a |\n|---|\n| b |"]);
    check("```sh\ncut off\n\n## Next\n- a\n", &["```sh\ncut off", "a"]);
    check("<details>\n- a\n", &["<details>", "a"]);
    check("A sentence.\n---\n- a\n", &["A sentence.", "a"]);
    check("<!-- a --> between <!-- b -->\n", &["<!-- a --> between <!-- b -->"]);
    check("<!-- a --> <!-- b -->\n", &[]);
    check("> - quoted\n> - twice\n", &["> - quoted\n> - twice"]);
}

#[test]
fn headings_nest_in_either_spelling() {
    let document = markdown("Title\n=====\n\n## C#\n\n### Deep ##\n- a\n\nOther\n-----\n");
    assert_eq!(document.titles(3).collect::<Vec<_>>(), ["Deep", "C#", "Title"]);
    assert_eq!(document.titles(4).collect::<Vec<_>>(), ["Other", "Title"]);
}

#[test]
fn marker_comments_belong_to_their_entry() {
    let document = markdown(
        "- mine\n<!-- openclaw-memory-promotion:k -->\n- copied\n\n\
         <!-- openclaw:dreaming:light:start -->\n- dreamt\n<!-- openclaw:dreaming:light:end -->\n- mine too\n",
    );
    assert_eq!(document.block(1), "<!-- openclaw-memory-promotion:k -->\n- copied");
    let origins: Vec<_> = document.entries.iter().map(|entry| entry.origin).collect();
    assert_eq!(origins, [Origin::Written, Origin::Promoted, Origin::Generated, Origin::Written]);
}

#[test]
fn messages_are_entries() {
    let text = "{\"context\": [\n{\"role\": \"user\", \"content\": \"caf\\u00e9\"},\n{\"role\": \"assistant\", \"content\": [{\"text\": \"yes\"}]}]}";
    let document = Document::parse(text.into(), Form::Conversation);
    assert_eq!((document.body(0), document.body(1), document.entries[1].line), ("user: café", "assistant: yes", 3));
    assert_eq!(Document::parse("{\n\"context\": [".into(), Form::Conversation).flaws[0].line, 2);
}

#[test]
fn only_fences_that_nothing_closes_are_flaws() {
    #[track_caller]
    fn check(text: &str, lines: &[usize]) {
        assert_eq!(markdown(text).flaws.iter().map(|flaw| flaw.line).collect::<Vec<_>>(), lines);
    }
    check("```sh\na\n```\n~~~\nb\n~~~~\n", &[]);
    check("~~~ a~b\n\n## Next\n", &[1]);
    check("````\n```\n````\n", &[]);
    check("````\na\n```\n```\n", &[1]);
    check("```\na\n~~~\n", &[1]);
    check("```\na\n\n~~~\n", &[1, 4]);
    check("```sh\ncut off\n## Next\n```sh\na\n```\n", &[1]);
    check("```md\n## Quoted\n```sh\n```\n", &[]);
    check("- 1. ```\n     a\n     ```\n", &[]);
}

/// In quadratic time, each of these would run for minutes.
#[test]
fn worst_cases_parse() {
    let many = |text: &str| text.repeat(100_000);
    assert_eq!(markdown(&(many("```x\n") + "## Next\n```x\n")).flaws.len(), 2);
    assert_eq!(markdown(&(many("- ") + "deep" + &many("\n"))).entries.len(), 1);
    assert_eq!(markdown(&(many("> ") + "deep")).entries.len(), 1);
    assert_eq!(markdown(&(many("1") + "\n" + &many("a\n"))).entries.len(), 1);
    assert_eq!(markdown(&many("# a\n")).sections.len(), 100_001);
    assert_eq!(markdown(&format!("# {}", many("word "))).sections[1].title, "word ".repeat(102).trim_end());
}

#[test]
fn front_matter_values_go_on_over_indented_lines() {
    for value in ["Deploy notes", "\"Deploy notes\"", ">\n  Deploy notes", "|-\n  Deploy\n  notes", "Deploy\n  notes"] {
        let document = Document::parse(format!("---\ndescription: {value}\nname: x\n---\n"), Form::Markdown);
        let read = document.front_matter("description").unwrap();
        assert_eq!(read.split_whitespace().collect::<Vec<_>>(), ["Deploy", "notes"], "{value}");
    }
}

#[test]
fn front_matter_values_lose_their_escapes() {
    for (value, read) in [("'Ann''s notes'", "Ann's notes"), (r#""Say \"hi\"""#, r#"Say "hi""#), ("\"A\" b", "\"A\" b")]
    {
        let document = Document::parse(format!("---\nname: {value}\n---\n"), Form::Markdown);
        assert_eq!(document.front_matter("name").unwrap(), read);
    }
}

#[test]
fn a_cut_off_private_key_takes_in_no_heading_or_item() {
    let key = format!("-----BEGIN {} KEY-----\n  Qx7Zk2LmQx7Zk2LmQx7Zk2Lm\n", "PRIVATE");
    assert_eq!(markdown(&format!("- {key}- Tea\n## Next\n")).entries.len(), 2);
    assert_eq!(markdown(&format!("## {key}")).entries.len(), 1);
}
