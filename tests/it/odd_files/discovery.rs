use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{MEMORY, assert_says, workspace};
use crate::sandbox::Sandbox;

/// The workspace that is found from a folder under the home folder, or the error.
fn found_from(sandbox: &Sandbox, folder: &str) -> Result<PathBuf, String> {
    let folder = sandbox.home.join(folder);
    std::fs::create_dir_all(&folder).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_memtend"));
    let output =
        command.env_clear().envs(&sandbox.env).current_dir(folder).args(["status", "--json"]).output().unwrap();
    let status: Value = serde_json::from_slice(&output.stdout).unwrap();
    status["workspace"].as_str().map(PathBuf::from).ok_or_else(|| String::from_utf8(output.stderr).unwrap())
}

#[test]
fn the_nearest_workspace_is_found_from_any_folder_in_it() {
    let sandbox = workspace();
    for path in ["memory/tiers/NEXT.md", "memory/projects/shop/NOW.md", "code/memory/heap.c", "helper/MEMORY.md"] {
        sandbox.write(path, "- a\n");
    }
    for folder in ["", "memory", "memory/tiers", "memory/projects/shop", "code", "code/src/deep"] {
        assert_eq!(found_from(&sandbox, &format!("atlas/{folder}")), Ok(sandbox.root.clone()), "{folder}");
    }
    assert_eq!(found_from(&sandbox, "atlas/helper/notes"), Ok(sandbox.root.join("helper")));
}

#[test]
fn elsewhere_the_usual_places_are_tried() {
    let mut sandbox = workspace();
    assert_says(&found_from(&sandbox, "other").unwrap_err(), "there is no workspace");
    sandbox.write("../.openclaw/workspace/MEMORY.md", MEMORY);
    assert_eq!(found_from(&sandbox, "other"), Ok(sandbox.home.join(".openclaw/workspace")));
    sandbox.write("../.hermes/memories/MEMORY.md", "A record");
    let several = found_from(&sandbox, "other").unwrap_err();
    assert_says(&several, ".openclaw/workspace");
    assert_says(&several, ".hermes/memories");
    sandbox.set("MEMTEND_WORKSPACE", "../atlas");
    assert_eq!(found_from(&sandbox, "other"), Ok(sandbox.root.clone()));
}

#[test]
fn a_folder_without_memory_is_refused_with_the_way_out() {
    let mut sandbox = Sandbox::new(&[("notes.txt", "")]);
    assert_says(&sandbox.error(&["status"]), "holds no memory files\nhint: run `memtend init`");
    for name in ["missing", "atlas/notes.txt"] {
        sandbox.root = sandbox.home.join(name);
        let error = sandbox.error(&["status"]);
        assert_says(&error, "can't open the workspace");
        assert_says(&error, "hint: give -w the folder");
    }
}
