use chrono::NaiveDate;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::cues::{Cue, Cues};
use super::dates::Reading;
use super::rebase::rebase;
use super::*;

fn markdown(text: &str) -> Document {
    Document::parse(text.into(), Form::Markdown)
}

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
fn splices_keep_the_files_own_form() {
    #[track_caller]
    fn check(form: Form, text: &str, edit: impl Fn(&Document) -> Edit, expected: &str) {
        let document = Document::parse(text.into(), form);
        assert_eq!(splice(&document, &[&edit(&document)]).unwrap(), expected);
    }
    let add = |section: Option<&'static str>, text: &'static str| {
        move |_: &Document| Edit::Insert { section: section.map(Into::into), text: text.into() }
    };
    let remove = |entry| move |document: &Document| Edit::Remove { anchor: document.entry_anchor(entry) };
    check(Form::Markdown, "## A\r\n- a\r\n\r\n## B\r\n", add(Some("a"), "- n"), "## A\r\n- a\r\n- n\r\n\r\n## B\r\n");
    check(Form::Markdown, "- a", add(Some("New"), "- n"), "- a\n\n## New\n\n- n");
    check(Form::Markdown, "## A\n## B\n", add(Some("A"), "- n"), "## A\n\n- n\n\n## B\n");
    check(Form::Markdown, "", add(None, "- n"), "- n\n");
    check(Form::Markdown, "a\n\nb\n\nc", remove(1), "a\n\nc");
    check(Form::Markdown, "- a\n- b", remove(1), "- a");
    check(Form::Records, "a\n§\nb", add(Some("Ignored"), "n"), "a\n§\nb\n§\nn");
    check(Form::Records, "", add(None, "x\n§\ny"), "x\n\\§\ny");
    check(Form::Records, "a\n§\nb", remove(0), "b");
    check(Form::Records, "a\n§\nb", remove(1), "a");
}

#[test]
fn a_merge_cannot_take_the_last_copy() {
    let twice = markdown("- a\n- a\n");
    let (keep, remove) = (Edit::Keep { anchor: twice.entry_anchor(0) }, Edit::Remove { anchor: twice.entry_anchor(1) });
    assert_eq!(splice(&twice, &[&keep, &remove]).unwrap(), "- a\n");
    assert_eq!(splice(&markdown("- a\n"), &[&keep, &remove]), Err(vec![(1, Miss::Overlap)]));
}

#[test]
fn a_change_carries_over_later_edits() {
    #[track_caller]
    fn check(from: &str, to: &str, current: &str, expected: Option<&str>) {
        assert_eq!(rebase(from, to, current).ok().map(|rebased| rebased.text).as_deref(), expected);
    }
    check("a\nours\n", "a\n", "a\nours\nlater\n", Some("a\nlater\n"));
    check("a\nours", "a", "a\nours\nlater\n", Some("a\nlater\n"));
    check("a\nc\n", "a\nb\nc\n", "a\n  child\nc!\n", Some("a\n  child\nb\nc!\n"));
    check("a\nours\nb\nc\n", "a\nb\nc\n", "a\nb\nc\nours\n", Some("a\nb\nc\n"));
    check("a\n", "a\nb\n", "b\na\nc\n", Some("b\na\nc\n"));
    check("a\n\n## N\n\nours\n", "a\n", "a\n\n## N\n\nours\ntheirs\n", Some("a\n\n## N\n\ntheirs\n"));
    check("a\nours\n", "a\n", "a\nours, reworded\n", None);
}

#[test]
fn dates_are_read_and_never_guessed() {
    let april = Reading::Day(NaiveDate::from_ymd_opt(2026, 4, 17).unwrap());
    let read = |text: &str| dates::find(text).first().map(|mention| mention.reading);
    for text in [
        "on 2026-04-17.",
        "2026/4/17",
        "17.04.2026",
        "04/17/2026",
        "17/04/2026",
        "Apr 17, 2026",
        "17th of April 2026",
        "17. April 2026",
        "17 апреля 2026",
        "2026年4月17日",
        "2026-04-17T09:00",
    ] {
        assert_eq!(read(text), Some(april), "{text}");
    }
    assert_eq!(read("by Apr 7"), Some(Reading::Yearless { month: 4, day: 7 }));
    assert_eq!(read("4月7日"), Some(Reading::Yearless { month: 4, day: 7 }));
    assert_eq!(read("03/04/2026"), Some(Reading::Ambiguous));
    assert_eq!(read("2026-02-30"), Some(Reading::Invalid));
    for text in ["it may 5 times", "v2026.4.17", "10.0.0.1", "14:00 March", "2026.13.1"] {
        assert_eq!(read(text), None, "{text}");
    }
    for name in ["2026-04-17-0930.md", "log_2026_04_17.md", "20260417.md"] {
        assert_eq!(dates::in_name(name), Some(april), "{name}");
    }
    assert_eq!(dates::relative("明天 and tomorrow, not today's").len(), 2);
}

#[test]
fn secrets_are_masked_and_talk_of_them_is_not() {
    let key = format!("ghp_{}", "a1B2".repeat(9));
    for (text, expected) in [
        (format!("use {key}.").as_str(), "use ••••••••."),
        ("**Password:** hunter2!", "**Password:** ••••••••"),
        ("password: swordfish", "password: ••••••••"),
        ("the wifi password is Tr0ub4dor, ok", "the wifi password is ••••••••, ok"),
        ("数据库密码：abc12345，勿外传", "数据库密码：••••••••，勿外传"),
        ("Пароль: qwerty123", "Пароль: ••••••••"),
        ("API_KEY=\"9f8e7d6c5b4a3210\"", "API_KEY=\"••••••••\""),
        ("postgres://app:s3cret@db/x", "postgres://app:••••••••@db/x"),
        (
            "-----BEGIN PRIVATE KEY-----\nAAAABBBBCCCCDDDD\nEEEE\n-----END PRIVATE KEY-----",
            "-----BEGIN PRIVATE KEY-----\n••••••••\n••••••••\n-----END PRIVATE KEY-----",
        ),
    ] {
        assert_eq!(secrets::mask(text), expected);
        assert_eq!(secrets::find(&secrets::redact(text)), []);
    }
    for text in [
        "password: see the vault",
        "Password reset is done",
        "token: $GITHUB_TOKEN",
        "tokens: 12000 used",
        "password: <yours>",
        "a task-runner-for-the-nightly-build",
        "sk-learn-compatible-estimators",
        "https://example.com:8443/a@b",
        "Key decision: ship",
    ] {
        assert_eq!(secrets::find(text), [], "{text}");
    }
}

#[test]
fn cues_match_words_in_each_language() {
    for text in ["We DECIDED to", "ab sofort gilt", "Решили так", "我们决定了", "方針を変更"] {
        assert!(Cues::of(text).has(Cue::Decision), "{text}");
    }
    assert!(!Cues::of("nevertheless, mustard").has(Cue::Rule));
}

#[test]
fn links_name_local_files() {
    let found =
        links::find("[a](../my%20notes.md#L3), [web](https://example.com/x.md), [[plan]], `run.sh` and Node.js");
    let targets: Vec<_> = found.iter().map(|link| (link.target.as_str(), link.line)).collect();
    assert_eq!(targets, [("../my notes.md", Some(3)), ("plan", None), ("run.sh", None)]);
    assert_eq!(links::join("memory/a.md", "../../b.md"), None);
    assert_eq!(links::relative("memory/a/x.md", "memory/b/y z.md"), "../b/y%20z.md");
}

#[test]
fn no_escape_sequence_is_printable() {
    assert_eq!(printable("a\x1b[2J\u{9b}\u{202e}\r\nb"), "a␛[2J��\nb");
}

fn odd_text() -> impl Strategy<Value = String> {
    let pieces = [
        "- ",
        "* ",
        "• ",
        "1. ",
        "  ",
        "\t",
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "# ",
        "## ",
        "```",
        "~~~",
        "---",
        "===",
        "> ",
        "|a|",
        "|-|",
        "<!-- k: v -->",
        "<!--",
        "<b>",
        "[x]: ",
        "**Fix:**",
        "word",
        "é",
        "日本",
        "😀",
        "\u{a0}",
        "\u{3000}",
        "§",
        "\0",
        "2026-04-",
        "17",
        "password: ",
        "sk-",
        "[a](b)",
    ];
    prop::collection::vec(prop::sample::select(pieces.to_vec()), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn parsing_accounts_for_every_byte(text in odd_text()) {
        let document = markdown(&text);
        let mut spans: Vec<_> = document.entries.iter().map(|entry| entry.span.clone()).collect();
        spans.extend(document.sections.iter().map(|section| section.heading.clone()));
        spans.sort_by_key(|span| (span.start, span.end));
        let mut covered = document.content_start;
        for span in spans.into_iter().filter(|span| !span.is_empty()).chain(std::iter::once(text.len()..text.len())) {
            prop_assert!(span.start >= covered, "overlap at {covered}");
            // Between entries and headings there are only blank lines, rules, empty bullets and comments.
            let gap = &text[covered..span.start];
            let is_mark = |c: char| c.is_whitespace() || c.is_ascii_digit() || "-*=•.".contains(c);
            prop_assert!(gap.contains("<!--") || gap.chars().all(is_mark), "lost {gap:?}");
            covered = span.end;
        }
    }

    #[test]
    fn an_edit_and_its_undo_give_back_the_original(text in odd_text(), pick in 0usize..8, kind in 0..3) {
        let text = format!("{text}\n");
        let document = markdown(&text);
        let entry = document.entries.len().checked_sub(1).map(|last| pick.min(last));
        let edit = match (entry, kind) {
            (Some(entry), 0) => Edit::Remove { anchor: document.entry_anchor(entry) },
            (Some(entry), 1) => Edit::Replace { anchor: document.entry_anchor(entry), text: "- new".into() },
            _ => Edit::Insert { section: Some("word".into()), text: "- new".into() },
        };
        let edited = splice(&document, &[&edit]).unwrap();
        prop_assert_ne!(&edited, &text);
        // A line that arrives in between makes the undo take the long way.
        let undone = rebase(&format!("top\n{edited}"), &format!("top\n{text}"), &format!("later\ntop\n{edited}")).unwrap();
        prop_assert_eq!(diff::contents(&undone.text)[2..].to_vec(), diff::contents(&text));
        prop_assert_eq!(rebase(&edited, &text, &edited).unwrap().text, text);
    }

    #[test]
    fn any_text_becomes_exactly_one_item(text in odd_text()) {
        let document = markdown(&format!("## A\n\n{}\n- next\n", syntax::item("-", &format!("x{text}"))));
        prop_assert_eq!((document.sections.len(), document.entries.len(), document.body(1)), (2, 2, "next"));
    }

    #[test]
    fn scanners_take_any_text(text in odd_text()) {
        let spans = dates::find(&text).into_iter().map(|mention| mention.span)
            .chain(links::find(&text).into_iter().map(|link| link.span))
            .chain(secrets::find(&text).into_iter().map(|secret| secret.span));
        for span in spans {
            prop_assert!(text.get(span).is_some());
        }
    }
}
