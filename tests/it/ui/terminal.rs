//! The terminal itself: sizes, signals, the mouse, colours and keys.

use std::io::{Read, Write};

use rustix::process::Signal;

use super::small;
use super::tty::{self, Tty};
use crate::sandbox::Sandbox;

#[test]
fn every_way_out_restores_the_terminal() {
    let sandbox = small();
    for signal in [None, Some(Signal::TERM), Some(Signal::HUP), Some(Signal::INT), Some(Signal::QUIT)] {
        let mut ui = sandbox.ui();
        assert!(!ui.is_restored());
        match signal {
            Some(signal) => ui.signal(signal),
            None => ui.press("\x03"),
        };
        assert_eq!(ui.ends(), 0);
        assert!(ui.is_restored(), "{signal:?}");
    }
}

#[test]
fn a_closed_terminal_is_no_crash_and_the_draft_is_saved() {
    let sandbox = small();
    let (mut child, terminal) = tty::spawn(&sandbox.command(&[]), 80, 24);
    let (mut screen, mut keyboard) = (terminal.try_clone_reader().unwrap(), terminal.take_writer().unwrap());
    for (keys, shown) in [("", "Staging"), ("2e\x1b[200~ quokka\x1b[201~", "quokka")] {
        keyboard.write_all(keys.as_bytes()).unwrap();
        let (mut printed, mut buffer) = (Vec::new(), [0; 4096]);
        while !String::from_utf8_lossy(&printed).contains(shown) {
            let count = screen.read(&mut buffer).unwrap();
            assert_ne!(count, 0);
            printed.extend(&buffer[..count]);
        }
    }
    drop((screen, terminal, keyboard));
    assert_ne!(child.wait().unwrap().exit_code(), 101);
    assert!(sandbox.read(".memtend/decisions.jsonl").contains("quokka"));
}

#[test]
fn ctrl_z_hands_the_terminal_over_and_takes_it_back() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("\x1a").wait_until("the shell's screen", |tty| !tty.screen().alternate_screen());
    let is_stopped = |pid: u32| {
        std::process::Command::new("sh")
            .args(["-c", &format!("grep -q '^State:.T' /proc/{pid}/status || ! test -d /proc")])
            .status()
            .unwrap()
            .success()
    };
    while !is_stopped(ui.pid()) {}
    assert!(ui.is_restored());
    ui.signal(Signal::CONT).wait_for("Staging is on port");
}

#[test]
fn without_a_terminal_or_with_a_tiny_one_it_says_so() {
    let sandbox = small();
    assert!(sandbox.error(&[]).contains("needs a terminal"));
    let mut ui = Tty::open(&sandbox.command(&[]), 40, 10);
    ui.wait_for("too small")
        .resize(100, 30)
        .wait_for("Staging is on port")
        .resize(4, 2)
        .resize(60, 16)
        .press("23456?")
        .wait_for("Keys");
}

#[test]
fn the_review_works_by_mouse_alone() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.wait_for("Review 1")
        .click("Review")
        .click("[ ] Ran")
        .wait_for("[x] Ran")
        .click("a approve")
        .click("w write 1")
        .click("Enter write")
        .wait_for("Wrote 1");
    assert!(sandbox.read("MEMORY.md").contains("Ran the job by hand"));
}

#[test]
fn text_from_files_never_steers_the_terminal() {
    let hostile = "\x1b]0;owned\x07\x1b[31m\u{9b}2J";
    let sandbox = Sandbox::new(&[
        ("MEMORY.md", &format!("## A{hostile}\n\n- fact {hostile}\n")),
        ("NEXT.md", &format!("- note {hostile}\n")),
        ("memory/2026-04-19.md", &format!("## B{hostile}\n\n- Decided: blue {hostile} it is\n")),
        ("memory/\x1b]0;owned\x07.md", "- named oddly\n"),
    ]);
    let mut ui = sandbox.ui();
    ui.press("2e").wait_for("Alt-Enter").press("\rw").wait_for("Before").press("\r").wait_for("Wrote");
    for (keys, sign) in [
        ("1G", "Long-term"),
        ("5", "Findings"),
        ("3", "In all"),
        ("4", "Suggested"),
        ("6", "Operation 1"),
        ("/owned", "fact"),
    ] {
        ui.press(keys).wait_for(sign);
    }
    let printed = String::from_utf8_lossy(&ui.printed);
    assert!(!printed.contains("\x1b]0;") && !printed.contains(['\x07', '\u{9b}']));
}

#[test]
fn no_color_means_none() {
    let mut sandbox = Sandbox::sample();
    sandbox.set("NO_COLOR", "1");
    let mut ui = sandbox.ui();
    ui.wait_for("never sees");
    let cells = (0..24)
        .flat_map(|row| (0..80).map(move |column| (row, column)))
        .filter_map(|(row, column)| ui.screen().cell(row, column));
    assert_eq!(cells.filter(|cell| cell.fgcolor() != vt100::Color::Default).count(), 0);
}

#[test]
fn keys_can_be_rebound() {
    let sandbox = small();
    sandbox.write("memtend.toml", "[keys]\napprove = \"y\"\n");
    sandbox.ui().press("2").wait_for("y approve").press("y").wait_for("1 approved");
    sandbox.write("memtend.toml", "[keys]\naprove = \"y\"\n");
    assert!(sandbox.error(&[]).contains("unknown action \"aprove\""));
}

#[test]
fn with_no_workspace_near_it_offers_those_in_the_usual_places() {
    let sandbox = Sandbox::new(&[
        ("../.openclaw/workspace/MEMORY.md", "- Kept by the first agent\n"),
        ("../.hermes/memories/MEMORY.md", "Kept by another"),
    ]);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_memtend"));
    command.envs(&sandbox.env).current_dir(&sandbox.root);
    Tty::open(&command, 100, 24).wait_for("Hermes").press("\r").wait_for("Kept by the first agent");
}
