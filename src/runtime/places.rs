//! Where the runtimes keep their workspaces.

use std::collections::HashSet;
use std::path::PathBuf;

use super::{Host, Runtime, claude_code, hermes, openclaw};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub root: PathBuf,
    pub runtime: Runtime,
}

/// Every existing workspace that a runtime on this host knows of, once each, with links resolved.
pub fn usual_places(host: &Host) -> Vec<Place> {
    let candidates = [
        (Runtime::OpenClaw, openclaw::workspaces(host)),
        (Runtime::Hermes, vec![hermes::workspace(host)]),
        (Runtime::ClaudeCode, claude_code::workspaces(host)),
    ];
    let mut seen = HashSet::new();
    candidates
        .into_iter()
        .flat_map(|(runtime, roots)| {
            roots.into_iter().filter_map(move |root| Some(Place { root: root.canonicalize().ok()?, runtime }))
        })
        .filter(|place| place.root.is_dir() && seen.insert(place.root.clone()))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::Machine;

    #[test]
    fn lists_each_existing_workspace_once() {
        let machine = Machine::new();
        let config = "{agents: {entries: {main: {}, ops: {}, gone: {}, twin: {workspace: '~/.openclaw/workspace'}}}}";
        machine.write(".openclaw/openclaw.json", config);
        machine.write(".claude/projects/-no-memory/chat.jsonl", "");
        let expected = [
            (".openclaw/workspace", Runtime::OpenClaw),
            (".openclaw/workspace-ops", Runtime::OpenClaw),
            (".openclaw-work/workspace", Runtime::OpenClaw),
            (".hermes/memories", Runtime::Hermes),
            (".claude/projects/-src-shop/memory", Runtime::ClaudeCode),
        ]
        .map(|(root, runtime)| Place { root: machine.folder(root), runtime });
        assert_eq!(usual_places(&machine.host), expected);
    }

    #[test]
    fn the_environment_moves_the_places() {
        for (name, value, root) in [
            ("OPENCLAW_STATE_DIR", "~/state", "state/workspace"),
            ("OPENCLAW_HOME", "~/other", "other/.openclaw/workspace"),
            ("OPENCLAW_WORKSPACE_DIR", "~/desk", "desk"),
            ("OPENCLAW_PROFILE", "work", ".openclaw-work/workspace"),
            ("HERMES_HOME", "~/h", "h/memories"),
            ("CLAUDE_CONFIG_DIR", "~/c", "c/projects/-x/memory"),
        ] {
            let machine = Machine::new().with_var(name, value);
            let root = machine.folder(root);
            let found: Vec<_> = usual_places(&machine.host).into_iter().map(|place| place.root).collect();
            assert_eq!(found, [root], "{name}");
        }
    }
}
