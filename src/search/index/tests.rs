//! The index on disk: fresh, private, and no matter if lost.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::*;
use crate::search::{Hit, Query};
use crate::workspace::fixture::{self, Fixture};

fn fixture() -> Fixture {
    let log: String = (0..900).map(|n| format!("- Parcel {n} left the depot\n")).collect();
    fixture::workspace(&[("MEMORY.md", "# Keys\n- Depot password: hunter2abc\n"), ("memory/2026-04-10.md", &log)])
}

/// Gives each file a version by its content, where a real listing would have to wait for the clock.
fn listing(workspace: &Workspace) -> Listing {
    let mut listing = workspace.list();
    for file in &mut listing.files {
        file.stamp.version = Some(xxhash_rust::xxh3::xxh3_64(&fs::read(workspace.root.join(&file.path)).unwrap()));
    }
    listing
}

/// The index, and how many files it had to read.
fn open(workspace: &Workspace) -> (Index, usize) {
    let read = AtomicUsize::new(0);
    let index = Index::open(workspace, &listing(workspace), &|done, _| _ = read.fetch_max(done, Ordering::Relaxed));
    (index, read.into_inner())
}

fn search(index: &Index, workspace: &Workspace, text: &str) -> Vec<Hit> {
    index.search(workspace, &Query { text: text.into(), ..Query::default() })
}

fn segments(workspace: &Workspace) -> Vec<PathBuf> {
    update::folder(workspace).read_dir().unwrap().map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn only_changed_files_are_read_again() {
    let Fixture { workspace, .. } = &fixture();
    assert_eq!([open(workspace).1, open(workspace).1], [2, 0]);
    fs::write(workspace.root.join("MEMORY.md"), "- Zebra\n").unwrap();
    let (index, read) = open(workspace);
    assert_eq!(
        (read, search(&index, workspace, "zebra").len(), search(&index, workspace, "password").len()),
        (1, 1, 0)
    );
    fs::remove_file(workspace.root.join("MEMORY.md")).unwrap();
    assert_eq!((search(&open(workspace).0, workspace, "zebra"), segments(workspace).len()), (vec![], 1));
}

#[test]
fn a_file_without_a_version_is_read_every_time() {
    let Fixture { workspace, .. } = &fixture();
    let mut listing = listing(workspace);
    listing.files[0].stamp.version = None;
    for word in ["zebra", "quokka"] {
        fs::write(workspace.root.join("MEMORY.md"), word).unwrap();
        assert_eq!(search(&Index::open(workspace, &listing, &|_, _| {}), workspace, word).len(), 1);
    }
}

#[test]
fn many_updates_leave_few_segments_and_the_answers_of_a_new_index() {
    let Fixture { workspace, .. } = &fixture();
    for day in 1..=31 {
        fs::write(workspace.root.join(format!("memory/2026-05-{day:02}.md")), format!("- Van {day} is at the depot\n"))
            .unwrap();
        fs::write(workspace.root.join("MEMORY.md"), format!("- The depot has {day} vans\n")).unwrap();
        open(workspace);
    }
    assert!(segments(workspace).len() <= 7);
    let answers =
        || ["depot", "van 7", "how many vans has the depot?"].map(|text| search(&open(workspace).0, workspace, text));
    let updated = answers();
    let _ = std::fs::remove_dir_all(super::update::folder(workspace));
    assert_eq!(updated, answers());
}

#[test]
fn damage_anywhere_changes_no_answer() {
    let Fixture { workspace, .. } = &fixture();
    let expected = search(&open(workspace).0, workspace, "parcel 77");
    let path = segments(workspace).remove(0);
    let sound = fs::read(&path).unwrap();
    let flipped = (0..sound.len()).step_by(2039).map(|at| [&sound[..at], &[!sound[at]], &sound[at + 1..]].concat());
    for damaged in flipped.chain([vec![], vec![0; sound.len()], sound[..sound.len() / 2].into(), sound[..4104].into()])
    {
        fs::write(&path, damaged).unwrap();
        assert_eq!(search(&open(workspace).0, workspace, "parcel 77"), expected);
    }
    assert_eq!(fs::read(&path).unwrap(), sound);
}

#[cfg(unix)]
#[test]
fn a_segment_may_be_cut_short_while_it_is_open() {
    let Fixture { workspace, .. } = &fixture();
    open(workspace);
    let (index, _) = open(workspace);
    fs::write(&segments(workspace)[0], "").unwrap();
    assert_eq!(search(&index, workspace, "77").len(), 1);
}

#[test]
fn a_cache_that_cannot_be_written_is_done_without() {
    let Fixture { workspace, .. } = &fixture();
    fs::write(workspace.cache_folder.parent().unwrap(), "a file in the way").unwrap();
    assert_eq!(search(&open(workspace).0, workspace, "77").len(), 1);
    let _ = std::fs::remove_dir_all(super::update::folder(workspace));
}

#[test]
fn parallel_searches_agree() {
    let Fixture { workspace, .. } = &fixture();
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| assert_eq!(search(&open(workspace).0, workspace, "77").len(), 1));
        }
    });
    assert_eq!(segments(workspace).len(), 1);
}

#[test]
fn the_index_holds_no_secret_and_no_sentence() {
    let Fixture { workspace, .. } = &fixture();
    fs::write(workspace.root.join("USER.md"), "# Wifi password: tulip9xyz\n- See above\n").unwrap();
    open(workspace);
    let stored = String::from_utf8_lossy(&fs::read(&segments(workspace)[0]).unwrap()).into_owned();
    assert_eq!(
        ["depot", "hunter2", "tulip9", "left the"].map(|text| stored.contains(text)),
        [true, false, false, false]
    );
    let _ = std::fs::remove_dir_all(super::update::folder(workspace));
    assert!(!update::folder(workspace).exists());
}
