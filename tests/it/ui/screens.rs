//! Each view of the demo at two sizes. `INSTA_UPDATE=always cargo test screens` renews the snapshots.

use super::tty::Tty;
use crate::sandbox::Sandbox;

fn check_each_view(cols: u16, rows: u16) {
    let sandbox = Sandbox::new(&[]);
    let mut ui = Tty::open(&sandbox.command(&["demo"]), cols, rows);
    for (name, keys, sign) in [
        ("tiers", "", "interrupted session"),
        ("review", "2ax", "✗"),
        ("write", "w", "After"),
        ("budget", "\r3", "estimated"),
        ("next", "4", "Suggested"),
        ("health", "5", "Findings"),
        ("history", "6", "│ + "),
        ("palette", "/\x1b[200~courier\x1b[201~", "14:15"),
    ] {
        ui.press(keys).wait_for(sign);
        insta::assert_snapshot!(format!("{name}_{cols}x{rows}"), ui.text());
    }
}

#[test]
fn at_80_by_24() {
    check_each_view(80, 24);
}

#[test]
fn at_140_by_40() {
    check_each_view(140, 40);
}
