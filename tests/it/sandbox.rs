//! A workspace, a home folder and a fixed clock, with nothing of the machine's own in reach.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::Value;

pub const NOW: &str = "2026-04-20T12:00:00Z";

pub struct Sandbox {
    pub root: PathBuf,
    pub home: PathBuf,
    /// The whole environment of each run.
    pub env: BTreeMap<String, String>,
    _scratch: tempfile::TempDir,
}

impl Sandbox {
    pub fn new(files: &[(&str, &str)]) -> Self {
        let scratch = tempfile::tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        let root = home.join("atlas");
        fs::create_dir(&root).unwrap();
        let env = [
            ("HOME", home.to_str().unwrap()),
            ("MEMTEND_CLAUDE_POLICY_DIR", home.join("policy").to_str().unwrap()),
            ("MEMTEND_NOW", NOW),
            ("PATH", "/usr/bin:/bin"),
            ("TZ", "UTC"),
        ]
        .map(|(name, value)| (name.to_owned(), value.to_owned()));
        let sandbox = Self { root, home, env: env.into(), _scratch: scratch };
        files.iter().for_each(|(path, text)| sandbox.write(path, text));
        sandbox
    }

    /// A copy of the sample workspace, whose story ends on the day of [`NOW`].
    pub fn sample() -> Self {
        let sandbox = Self::new(&[]);
        for (path, bytes) in files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/sample")) {
            sandbox.write(&path, bytes);
        }
        sandbox
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.env.insert(name.into(), value.into());
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Every file of the workspace but memtend's own.
    pub fn files(&self) -> BTreeMap<String, Vec<u8>> {
        files_under(&self.root).into_iter().filter(|(path, _)| !path.starts_with(".memtend/")).collect()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_memtend"));
        command
            .env_clear()
            .envs(&self.env)
            .current_dir(&self.home)
            .stdin(Stdio::null())
            .arg("-w")
            .arg(&self.root)
            .args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Output {
        self.command(args).output().unwrap()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The standard error of a command that must fail.
    #[track_caller]
    pub fn error(&self, args: &[&str]) -> String {
        let output = self.run(args);
        assert_eq!(output.status.code(), Some(2), "{args:?}: {}", String::from_utf8_lossy(&output.stdout));
        String::from_utf8(output.stderr).unwrap()
    }

    /// The result of a command that must exit with 0 or 1.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        let output = self.run(&[&["--json"], args].concat());
        assert!(matches!(output.status.code(), Some(0 | 1)), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// One field of each object in a list of a command's result.
    #[track_caller]
    pub fn column(&self, args: &[&str], list: &str, field: &str) -> Vec<String> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        self.json(args)[list].as_array().unwrap().iter().map(|item| text(&item[field])).collect()
    }

    /// Proposes a change and approves it.
    #[track_caller]
    pub fn approve(&self, proposal: &[&str]) {
        let id = self.json(&[&["propose"], proposal].concat())["id"].as_str().unwrap().to_owned();
        self.ok(&["approve", &id]);
    }
}

pub fn files_under(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let mut files = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().unwrap().is_dir() {
            files.extend(files_under(&entry.path()).into_iter().map(|(path, bytes)| (format!("{name}/{path}"), bytes)));
        } else if entry.path().is_file() {
            files.insert(name, fs::read(entry.path()).unwrap());
        }
    }
    files
}
