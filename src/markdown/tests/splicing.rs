use super::markdown;
use crate::markdown::rebase::rebase;
use crate::markdown::{Document, Edit, Form, Miss, splice, syntax};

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
    check(Form::Markdown, "# # A\n- a\n", add(Some("# A"), "- n"), "# # A\n- a\n- n\n");
    check(Form::Markdown, "# Cafe\u{301}\n- a\n", add(Some("Café"), "- n"), "# Cafe\u{301}\n- a\n- n\n");
    check(Form::Markdown, "# A\n\n  # B\n", add(Some("A"), "- n"), "# A\n\n  - n\n\n  # B\n");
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
fn an_item_closes_what_it_opens() {
    assert_eq!(syntax::item("-", "run\n```sh\nls"), "- run\n  ```sh\n  ls\n  ```");
    assert_eq!(syntax::item("-", "run\n1. ```"), "- run\n  1. ```\n     ```");
    assert_eq!(syntax::item("-", "a <!-- b\n# c"), "- a <\\!-- b\n  \\# c");
}

#[test]
fn each_of_many_copies_has_its_own_anchor() {
    let document = markdown(&format!("# A\n{0}# B\n{0}# A\n{0}", "- same\n".repeat(20_000)));
    for entry in 0..document.entries.len() {
        assert_eq!(document.resolve_entry(&document.entry_anchor(entry)), Some(entry));
    }
}
