//! Changing entries and drafts.

use rustix::process::Signal;

use super::{MEMORY, small};

#[test]
fn an_entry_is_edited_moved_and_removed() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("le, 日本 too\r")
        .press("mPeople\r")
        .press("dw")
        .wait_for("Write 3 changes?")
        .press("\r")
        .wait_for("Wrote 3");
    assert_eq!(
        sandbox.read("MEMORY.md"),
        "# Memory\n\n## Server\n\n- Staging is on port 8443, 日本 too\n\n## People\n\n- The shop runs on one small machine\n"
    );
}

#[test]
fn the_persons_own_editor_gets_a_private_copy() {
    let mut sandbox = small();
    sandbox.set("EDITOR", "sh -c 'sed s/8443/9443/ \"$0\" > \"$0.new\" && mv \"$0.new\" \"$0\"'");
    let mut ui = sandbox.ui();
    ui.press("lE").wait_for("1 approved");
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY);
    ui.press("w\r").wait_for("Wrote 1");
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY.replace("8443", "9443"));
}

#[test]
fn a_draft_is_reselected_and_retargeted() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("2lk ")
        .wait_for("[x] Ran the job")
        .press("tsmall machine\t\r")
        .wait_for("- - The shop runs")
        .press("aw\r")
        .wait_for("Wrote 1");
    let memory = sandbox.read("MEMORY.md");
    assert!(
        memory.contains("Ran the job by hand") && memory.contains("thirty days") && !memory.contains("small machine"),
        "{memory}"
    );
}

#[test]
fn a_draft_survives_the_agents_writes_and_a_crash() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("2e\x1b[200~, pasted\x1b[201~").wait_for("pasted");
    sandbox.write("memory/2026-04-20.md", "## Roof\n\n- Lesson: the roof leaks whenever the gutter is full\n");
    ui.wait_for("Review 2").wait_for("Alt-Enter");
    while !sandbox.ok(&["queue"]).contains("pasted") {}
    ui.signal(Signal::KILL).ends();
    assert!(sandbox.column(&["queue"], "proposals", "text").iter().any(|text| text.ends_with("(2026-04-19), pasted")));
}

#[test]
fn an_edit_of_an_entry_that_the_agent_has_changed_asks() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("le, behind the VPN").wait_for("VPN");
    sandbox.write("MEMORY.md", MEMORY.replace("8443", "9443"));
    ui.wait_for("9443").press("\r").wait_for("Replace the newer text?").press("\rw\r").wait_for("Wrote 1");
    assert_eq!(sandbox.read("MEMORY.md"), MEMORY.replace("8443", "8443, behind the VPN"));
    assert_eq!(sandbox.column(&["queue"], "proposals", "kind"), ["promote"]);
}

#[test]
fn an_empty_file_takes_a_new_entry() {
    let sandbox = crate::sandbox::Sandbox::new(&[("MEMORY.md", "")]);
    sandbox.ui().wait_for("Press n to add").press("nInes likes tea\rw\r").wait_for("Wrote 1");
    assert_eq!(sandbox.read("MEMORY.md"), "- Ines likes tea\n");
}

#[test]
fn escape_drops_a_saved_draft() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("le oops").wait_for("Review 2").press("\x1b").wait_for("Review 1").press("q").ends();
    assert!(!sandbox.ok(&["queue", "--all"]).contains("oops"));
}

#[test]
fn an_identity_file_asks_first_and_a_log_is_never_edited() {
    let sandbox = small();
    sandbox.write("USER.md", "# User\n\n- Ines\n");
    let mut ui = sandbox.ui();
    ui.press("jd")
        .wait_for("raw record")
        .press("2tUSER.md\ra")
        .wait_for("identity file?")
        .press("\r")
        .wait_for("1 approved");
}

#[test]
fn new_text_is_kept_as_one_card_until_it_is_confirmed() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("lnBrand new").wait_for("Review 2").press(" text\x03>log\rHalf a line\x03").wait_for("Review 3");
    ui.press("nConfirmed").wait_for("Review 4").press("\r").wait_for("1 approved").press("qk").ends();
    let mut texts = sandbox.column(&["queue", "--kind", "add"], "proposals", "text");
    texts.sort();
    assert_eq!(texts, ["- Brand new text", "- Half a line"]);
}

#[test]
fn an_entry_is_promoted_once() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("2a1]lGp").wait_for("Not approved").press("w\r").wait_for("Wrote 1");
    ui.press("Gp").wait_for("in MEMORY.md already");
    assert_eq!(sandbox.read("MEMORY.md").matches("thirty days").count(), 1);
}

#[test]
fn an_entry_that_is_unticked_leaves_a_reworded_draft() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("2e, or more\x03lk j aw\r").wait_for("Wrote 1");
    let memory = sandbox.read("MEMORY.md");
    assert!(memory.contains("Ran the job by hand") && !memory.contains("thirty days"), "{memory}");
}

#[test]
fn typed_text_that_is_taken_back_waits_as_a_card() {
    let sandbox = small();
    let mut ui = sandbox.ui();
    ui.press("lnThe van is blue\r").wait_for("1 approved");
    ui.press(">log\r").wait_for("today's log").press("Oops\r").wait_for("Added to");
    ui.press("u").wait_for("can't be taken back").press("u").wait_for("Took back");
    ui.press("2gaw\r").wait_for("Wrote 1");
    assert!(sandbox.read("MEMORY.md").contains("- The van is blue\n"));
}
