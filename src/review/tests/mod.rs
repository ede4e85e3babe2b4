//! Each detector against cases that it must find and look-alikes that it must leave.

mod facts;
mod findings;
mod migrations;
mod organize;
mod promotion;

use super::{Card, Code, Kind, Review};
use crate::engine::{Caller, Clock, Engine, Look};
use crate::runtime::Host;
use crate::workspace::{Folders, fixture};

const LOG: &str = "memory/2026-04-19.md";
const NOW: &str = "memory/tiers/NOW.md";
const ACTIVE: &str = "memory/tiers/ACTIVE.md";
const ARCHIVE: &str = "memory/tiers/ARCHIVE.md";

/// The review of these files on 2026-04-20.
fn survey(files: &[(&str, &str)]) -> (Look, Review) {
    with_engine(files, |engine| engine.survey(None).unwrap())
}

fn with_engine<T>(files: &[(&str, &str)], ask: impl FnOnce(&Engine) -> T) -> T {
    let fixture = fixture::workspace(files);
    let root = &fixture.workspace.root;
    let home = root.parent().unwrap();
    let caller = Caller {
        host: Host { home: home.into(), cwd: root.clone(), vars: Default::default() },
        folders: Folders::within(home),
        clock: Clock::new(Some("2026-04-20T12:00:00Z")).unwrap(),
        name: "you".into(),
        is_subagent: false,
        runtime: None,
    };
    ask(&Engine::open(root, caller).unwrap())
}

fn cards(kind: Kind, files: &[(&str, &str)]) -> Vec<Card> {
    survey(files).1.cards.into_iter().filter(|card| card.kind == kind).collect()
}

fn has_card(kind: Kind, files: &[(&str, &str)]) -> bool {
    !cards(kind, files).is_empty()
}

fn has_finding(code: Code, files: &[(&str, &str)]) -> bool {
    survey(files).1.findings.iter().any(|finding| finding.code == code)
}

/// Fails with every case that `detects` gets wrong.
#[track_caller]
fn check<Case: Copy + std::fmt::Debug>(detects: impl Fn(Case) -> bool, found: &[Case], left: &[Case]) {
    let missed = found.iter().filter(|case| !detects(**case)).map(|case| format!("missed {case:?}"));
    let false_alarms = left.iter().filter(|case| detects(**case)).map(|case| format!("false alarm {case:?}"));
    let wrong: Vec<String> = missed.chain(false_alarms).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

/// `text` as a bullet, unless it is a whole file already.
fn bullet(text: &str) -> String {
    if text.starts_with(['#', '-']) { format!("{text}\n") } else { format!("- {text}\n") }
}
