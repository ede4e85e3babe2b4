use chrono::NaiveDate;

use crate::markdown::cues::{Cue, Cues};
use crate::markdown::dates::{self, Reading};
use crate::markdown::{links, printable, secrets, without_controls};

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

#[test]
fn colour_codes_are_not_copied() {
    assert_eq!(without_controls("\x1b[1;32mpassed\x1b[0m\0\r\n[1m\x1b"), "passed\n[1m");
}

/// In quadratic time, each of these would run for minutes.
#[test]
fn worst_cases_scan() {
    assert_eq!(links::find(&"[a](b.md) c.md ".repeat(50_000)).len(), 100_000);
    assert_eq!(dates::relative(&"today ".repeat(200_000)).len(), 200_000);
    assert_eq!(dates::find(&"1".repeat(500_000)), []);
    for trigger in ["key=", "sk-", "://", "BEGIN PRIVATE KEY----- "] {
        assert_eq!(secrets::find(&trigger.repeat(20_000)), [], "{trigger}");
    }
}
