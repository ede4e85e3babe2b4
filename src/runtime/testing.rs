//! An invented machine in a temporary folder, so that no test meets a real agent.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use chrono::DateTime;
use tempfile::TempDir;

use super::claude_code::POLICY_FOLDER_VAR;
use super::{FileState, Host, Load, LoadRequest, Runtime, Session, Setup, Unit};

pub const TOKEN_BUDGET: usize = 100;

/// Paths are relative to its home folder. Its tokens are words.
pub struct Machine {
    pub host: Host,
    pub session: Session,
    pub now: String,
    pub overlay: BTreeMap<String, Option<String>>,
    pub layout_order: Vec<String>,
    _folder: TempDir,
}

impl Machine {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = folder.path().canonicalize().unwrap();
        let machine = Self {
            host: Host { cwd: home.clone(), home, ..Host::default() },
            session: Session::Main,
            now: "2026-09-23T12:00:00Z".into(),
            overlay: BTreeMap::new(),
            layout_order: Vec::new(),
            _folder: folder,
        };
        machine.with_var(POLICY_FOLDER_VAR, "~/policy")
    }

    pub fn with_var(mut self, name: &str, value: &str) -> Self {
        self.host.vars.insert(name.into(), value.into());
        self
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.host.home.join(path)
    }

    pub fn folder(&self, path: &str) -> PathBuf {
        fs::create_dir_all(self.path(path)).unwrap();
        self.path(path)
    }

    pub fn write(&self, path: &str, text: &str) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    #[cfg(unix)]
    pub fn run(&self, program: &str, arguments: &[&str]) {
        let mut command = std::process::Command::new(program);
        assert!(command.args(arguments).current_dir(&self.host.home).status().unwrap().success());
    }

    #[cfg(unix)]
    pub fn symlink(&self, target: &str, link: &str) {
        self.run("ln", &["-s", target, link]);
    }

    pub fn setup(&self, root: &str, runtime: Runtime) -> Setup {
        Setup::new(&self.host, &self.folder(root), Some(runtime))
    }

    pub fn load(&self, root: &str, runtime: Runtime) -> Load {
        let setup = self.setup(root, runtime);
        let logs = fs::read_dir(self.path(root).join("memory")).into_iter().flatten();
        let logs: Vec<_> = logs.map(|log| format!("memory/{}", log.unwrap().file_name().display())).collect();
        setup.load(&LoadRequest {
            session: self.session,
            now: DateTime::parse_from_rfc3339(&self.now).unwrap(),
            overlay: &self.overlay,
            logs: &logs,
            layout_order: &self.layout_order,
            token_budget: TOKEN_BUDGET,
            tokens: &|text| text.split_whitespace().count(),
            trust: &setup.trust(),
        })
    }
}

/// One line of CJK and emoji that measures exactly `size`.
pub fn filler(unit: Unit, size: usize) -> String {
    let piece = unit.measure("記😀", &str::len);
    "記😀".repeat(size / piece) + &"x".repeat(size % piece)
}

/// Each file's name, without its folder, and its state.
pub fn states(load: &Load) -> Vec<(&str, FileState)> {
    load.files.iter().map(|file| (file.path.rsplit('/').next().unwrap(), file.state)).collect()
}
