//! One workspace's runtime: telling which it is, and putting questions to it.

use std::path::{Path, PathBuf};

use super::claude_code::{self, ClaudeCode};
use super::codex::{self, Codex};
use super::files::View;
use super::hermes::{self, Hermes};
use super::openclaw::{self, OpenClaw};
use super::{Host, Load, LoadRequest, Runtime, Session, TrustRecord, plain};

/// One workspace's runtime, with the user's config.
#[derive(Clone, Debug)]
pub struct Setup {
    host: Host,
    root: PathBuf,
    loader: Loader,
}

#[derive(Clone, Debug)]
enum Loader {
    OpenClaw(OpenClaw),
    ClaudeCode(ClaudeCode),
    Hermes(Hermes),
    Codex(Codex),
    Plain,
}

impl Loader {
    fn new(host: &Host, root: &Path, runtime: Runtime) -> Self {
        match runtime {
            Runtime::OpenClaw => Self::OpenClaw(OpenClaw::new(host, root)),
            Runtime::ClaudeCode => Self::ClaudeCode(ClaudeCode::new(host, root)),
            Runtime::Hermes => Self::Hermes(Hermes::new(host, root)),
            Runtime::Codex => Self::Codex(Codex::new(host)),
            Runtime::Plain => Self::Plain,
        }
    }

    /// Where a workspace is says more than what it holds, since people copy files between agents.
    fn detect(host: &Host, root: &Path) -> Self {
        if let Some(owner) = OpenClaw::owning(host, root) {
            return Self::OpenClaw(owner);
        }
        let runtime = if hermes::owns(host, root) {
            Runtime::Hermes
        } else if claude_code::owns(host, root) {
            Runtime::ClaudeCode
        } else if openclaw::recognizes(root) {
            Runtime::OpenClaw
        } else if hermes::recognizes(root) {
            Runtime::Hermes
        } else if claude_code::recognizes(root) {
            Runtime::ClaudeCode
        } else if codex::recognizes(root) {
            Runtime::Codex
        } else {
            Runtime::Plain
        };
        Self::new(host, root, runtime)
    }
}

impl Setup {
    /// Detects the runtime unless the user chose one. `root` must be canonical.
    /// This runs before the first frame, so it never lists the workspace.
    pub fn new(host: &Host, root: &Path, choice: Option<Runtime>) -> Self {
        let loader = match choice {
            Some(runtime) => Loader::new(host, root, runtime),
            None => Loader::detect(host, root),
        };
        Self { host: host.clone(), root: root.to_owned(), loader }
    }

    pub fn runtime(&self) -> Runtime {
        match self.loader {
            Loader::OpenClaw(_) => Runtime::OpenClaw,
            Loader::ClaudeCode(_) => Runtime::ClaudeCode,
            Loader::Hermes(_) => Runtime::Hermes,
            Loader::Codex(_) => Runtime::Codex,
            Loader::Plain => Runtime::Plain,
        }
    }

    /// Names a config that can't be read, and the defaults used instead. Never quotes the config.
    pub fn config_problem(&self) -> Option<&str> {
        match &self.loader {
            Loader::OpenClaw(openclaw) => openclaw.problem.as_deref(),
            Loader::ClaudeCode(claude) => claude.problem.as_deref(),
            Loader::Hermes(hermes) => hermes.problem.as_deref(),
            Loader::Codex(codex) => codex.problem.as_deref(),
            Loader::Plain => None,
        }
    }

    /// The zone in which the runtime dates its logs, if its config names one.
    pub fn zone(&self) -> Option<chrono_tz::Tz> {
        match &self.loader {
            Loader::OpenClaw(openclaw) => openclaw.zone(),
            _ => None,
        }
    }

    pub fn load(&self, request: &LoadRequest) -> Load {
        let view = View { root: &self.root, overlay: request.overlay };
        match &self.loader {
            Loader::OpenClaw(openclaw) => openclaw.load(view, request),
            Loader::ClaudeCode(claude) => claude.load(&self.host, view, request.session),
            Loader::Hermes(hermes) => hermes.load(view, request.session),
            Loader::Codex(codex) => codex.load(view),
            Loader::Plain => plain::load(view, request),
        }
    }

    /// The sessions that are given this workspace file at start, or would be once it exists.
    /// Always empty for the plain runtime, where the layouts decide.
    pub fn audience(&self, path: &str) -> Vec<Session> {
        let is_given = |&session: &Session| match &self.loader {
            Loader::OpenClaw(openclaw) => openclaw.gives(&self.root, path, session),
            Loader::ClaudeCode(claude) => claude.gives(&self.host, &self.root, path, session),
            Loader::Hermes(hermes) => hermes.gives(path, session),
            Loader::Codex(_) => codex::gives(&self.root, path),
            Loader::Plain => false,
        };
        Session::ALL.into_iter().filter(is_given).collect()
    }

    /// Whether the file is a list of `§` records.
    pub fn keeps_records(&self, path: &str) -> bool {
        self.hard_limit(path).is_some()
    }

    /// The file on which the runtime's own writers hold an exclusive `flock`. Never delete it.
    pub fn lock_file(&self, path: &str) -> Option<PathBuf> {
        self.keeps_records(path).then(|| hermes::lock_file(&self.root, path))
    }

    /// The size in code points past which the agent can't add to the file.
    pub fn hard_limit(&self, path: &str) -> Option<usize> {
        match &self.loader {
            Loader::Hermes(hermes) => hermes.limit(path),
            _ => None,
        }
    }

    /// The prefix under which the agent can still reach text that has left MEMORY.md.
    pub fn topic_folder(&self) -> Option<&'static str> {
        match self.runtime() {
            Runtime::Hermes => None,
            _ if self.keeps_index() => Some(""),
            _ => Some("memory/topics/"),
        }
    }

    /// Whether MEMORY.md is an index of topic files.
    pub fn keeps_index(&self) -> bool {
        matches!(&self.loader, Loader::ClaudeCode(claude) if claude.keeps_index)
    }

    /// Whether a log in a sub-folder of `memory/` is never loaded.
    pub fn loads_logs_only_from_memory_folder(&self) -> bool {
        self.runtime() == Runtime::OpenClaw
    }

    /// Whether creating this file would make OpenClaw abandon the set-up in BOOTSTRAP.md.
    pub fn ends_first_run_setup(&self, path: &str) -> bool {
        self.runtime() == Runtime::OpenClaw && openclaw::ends_first_run(&self.root, path)
    }

    /// Reads OpenClaw's trust record afresh. It does so under any runtime, because choosing
    /// another one in memtend doesn't stop OpenClaw from dropping the file.
    pub fn trust(&self) -> TrustRecord {
        TrustRecord::read(&self.host, &self.root)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::Machine;

    #[test]
    fn detects_by_place_and_then_by_content() {
        let check = |root: &str, files: &[(&str, &str)], expected: Runtime| {
            let machine = Machine::new();
            let folder = machine.folder(root);
            for (path, text) in files {
                machine.write(&format!("{root}/{path}"), text);
            }
            assert_eq!(Setup::new(&machine.host, &folder, None).runtime(), expected, "{root} {files:?}");
        };
        let index = ("MEMORY.md", "# Index\n- [Ports](ports.md): staging\n");
        check(".openclaw/workspace", &[("CLAUDE.md", "")], Runtime::OpenClaw);
        check(".openclaw/workspace-ops", &[], Runtime::OpenClaw);
        check(".hermes/memories", &[], Runtime::Hermes);
        check(".claude/projects/-shop/memory", &[("MEMORY.md", "a\n§\nb")], Runtime::ClaudeCode);
        check("w", &[(".openclaw/workspace-state.json", "")], Runtime::OpenClaw);
        check("w", &[("AGENTS.md", ""), ("SOUL.md", ""), ("CLAUDE.md", "")], Runtime::OpenClaw);
        check("w", &[("USER.md", "a\n§\nb")], Runtime::Hermes);
        check("w", &[index, ("ports.md", "---\nname: ports\n---\n")], Runtime::ClaudeCode);
        check("w", &[index, ("ports.md", "# Ports\n")], Runtime::Plain);
        check("w", &[("CLAUDE.md", "")], Runtime::ClaudeCode);
        check("w", &[("AGENTS.md", ""), (".git/HEAD", "")], Runtime::Codex);
        check("w", &[("AGENTS.md", ""), (".git/HEAD", ""), ("MEMORY.md", "")], Runtime::Plain);
        check("w", &[], Runtime::Plain);
    }

    #[test]
    fn no_runtime_gives_memory_to_a_shared_session() {
        let mut machine = Machine::new();
        machine.write("w/MEMORY.md", "the safe's code");
        machine.write("w/CLAUDE.md", "@MEMORY.md");
        machine.layout_order = vec!["MEMORY.md".into()];
        for runtime in Runtime::ALL {
            for session in [Session::Group, Session::Subagent] {
                machine.session = session;
                let mut texts = machine.load("w", runtime).files.into_iter().filter_map(|file| file.text);
                assert!(!texts.any(|text| text.contains("safe")), "{runtime} {session}");
                assert!(!machine.setup("w", runtime).audience("MEMORY.md").contains(&session));
            }
        }
    }

    #[test]
    fn a_broken_config_is_named_but_not_quoted() {
        for (runtime, path, text, cause, defaults) in [
            (
                Runtime::OpenClaw,
                ".openclaw/openclaw.json",
                "{\nkey: sk-123}",
                "JSON5 at line 2",
                "20,000 a file, 60,000 in all",
            ),
            (Runtime::ClaudeCode, ".claude/settings.json", "{\nsk-123", "JSON at line 2", "the usual memory folder"),
            (
                Runtime::Hermes,
                ".hermes/config.yaml",
                "a: 1\nmemory: sk-123",
                "YAML at line 2",
                "2,200 for MEMORY.md, 1,375 for USER.md",
            ),
            (Runtime::Codex, ".codex/config.toml", "a = 1\nkey = sk-123", "TOML at line 2", "32,768 bytes in all"),
        ] {
            let machine = Machine::new();
            assert_eq!(machine.setup("w", runtime).config_problem(), None);
            machine.write(path, text);
            let path = machine.path(path);
            let expected =
                format!("{} can't be read (invalid {cause}); using the defaults: {defaults}", path.display());
            assert_eq!(machine.setup("w", runtime).config_problem(), Some(expected.as_str()));
        }
    }

    #[test]
    fn can_be_shared_between_threads() {
        fn shareable<T: Clone + Send + Sync>() {}
        shareable::<Setup>();
        shareable::<TrustRecord>();
    }
}
