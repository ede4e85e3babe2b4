use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::markdown;
use crate::markdown::rebase::rebase;
use crate::markdown::{Edit, dates, diff, lines, links, secrets, splice, syntax};

fn odd_text() -> impl Strategy<Value = String> {
    const PIECES: &str = "- ,* ,• ,1. ,  ,\t,\n,\n,\n\n,\r\n,\r,# ,## ,```,~~~,---,===,> ,|a|,|-|,<!-- k: v -->,<!--,<b>,\
        [x]: ,**Fix:**,word,é,日本,😀,\u{a0},\u{3000},§,\0,2026-04-,17,password: ,sk-,[a](b)";
    prop::collection::vec(prop::sample::select(PIECES.split(',').collect::<Vec<_>>()), 0..40)
        .prop_map(|pieces| pieces.concat())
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
    fn masking_keeps_the_line_count(text in odd_text()) {
        prop_assert_eq!(lines::split(&secrets::mask(&text)).count(), lines::split(&text).count());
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
