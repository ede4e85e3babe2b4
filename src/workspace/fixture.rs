//! Workspaces for unit tests.

use super::{Folders, Workspace};
use crate::runtime::Host;

pub struct Fixture {
    pub workspace: Workspace,
    _scratch: tempfile::TempDir,
}

/// A workspace on disk, with a home folder of its own.
pub fn workspace(files: &[(&str, &str)]) -> Fixture {
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path().join("workspace");
    std::fs::create_dir(&root).unwrap();
    for (path, text) in files {
        std::fs::create_dir_all(root.join(path).parent().unwrap()).unwrap();
        std::fs::write(root.join(path), text).unwrap();
    }
    let host = Host { home: scratch.path().into(), cwd: root.clone(), vars: Default::default() };
    let workspace = Workspace::open(&root, &host, &Folders::within(scratch.path()), None).unwrap();
    Fixture { workspace, _scratch: scratch }
}
