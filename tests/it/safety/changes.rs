//! What changed since the last look. Only the UI shows it, so this asks the engine.

use memtend::engine::{Caller, Clock, Engine, Look, OutsideChange, Route};
use memtend::review::State;
use memtend::runtime::Host;
use memtend::workspace::Folders;

use super::*;

pub fn engine(sandbox: &Sandbox) -> Engine {
    let caller = Caller {
        host: Host {
            home: sandbox.home.clone(),
            cwd: sandbox.home.clone(),
            vars: sandbox.env.clone().into_iter().collect(),
        },
        folders: Folders::within(&sandbox.home),
        clock: Clock::new(Some(crate::sandbox::NOW)).unwrap(),
        name: "you".into(),
        is_subagent: false,
        runtime: None,
    };
    Engine::open(&sandbox.root, caller).unwrap()
}

#[track_caller]
fn expect(engine: &Engine, titles: &[&str]) -> (Look, Vec<OutsideChange>) {
    let look = engine.look(engine.list(), None);
    let changes = engine.outside_changes(&look);
    assert_eq!(changes.iter().map(|change| &change.title).collect::<Vec<_>>(), titles);
    (look, changes)
}

#[test]
fn the_agents_changes_are_kept_or_reverted_and_ours_are_not_listed() {
    let sandbox = with_approved_move();
    let engine = engine(&sandbox);
    expect(&engine, &[]);
    sandbox.write(MEMORY, MEMORY_TEXT.replace("- Backups run at 14:00\n", "") + "- Wanted\n- Unwanted\n");
    sandbox.ok(&["apply"]);

    let (look, changes) = expect(&engine, &["Removed Backups run at 14:00", "Added Wanted", "Added Unwanted"]);
    engine.keep_changes(&look, &changes[1..2]);
    let (look, changes) = expect(&engine, &["Removed Backups run at 14:00", "Added Unwanted"]);
    let reverts: Vec<_> =
        changes.iter().map(|change| (engine.reverting(&look, change).unwrap(), State::Approved)).collect();
    engine.decide(&reverts, None).unwrap();
    assert_eq!(engine.apply(Route::Refuse, None).unwrap().rejected, [""; 0]);

    assert_eq!(sandbox.read(MEMORY), "# Memory\n\n- Backups run at 14:00\n- Staging is on port 8443\n- Wanted\n");
    expect(&engine, &[]);
}
