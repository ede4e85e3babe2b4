//! State folders, and the workspaces of the agents that each one configures.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::config::{self, Settings};
use super::{OpenClaw, include};
use crate::runtime::{Host, files};

const STATE_FOLDER: &str = ".openclaw";
const CONFIG_FILE: &str = "openclaw.json";
pub const DATABASE: &str = "state/openclaw.sqlite";

/// Every agent's workspace, whether it exists or not.
pub fn workspaces(host: &Host) -> Vec<PathBuf> {
    Install::all(host, None).iter().flat_map(Install::workspaces).map(|(workspace, _)| workspace).collect()
}

/// The state folders that could own `root`, the active one first. OpenClaw often runs as a service
/// with an environment of its own, so the one that ours names isn't enough.
pub fn state_folders(host: &Host, root: Option<&Path>) -> Vec<PathBuf> {
    let claw_home = as_openclaw_sees(host).home;
    let mut folders = vec![active_state(host)];
    folders.extend(root.into_iter().flat_map(Path::ancestors).filter(|folder| is_state(folder)).map(Path::to_owned));
    for home in BTreeSet::from([&claw_home, &host.home]) {
        folders.push(home.join(STATE_FOLDER));
        folders.extend(files::children(home).into_iter().filter(|folder| has_state_name(folder)));
    }
    let mut seen = HashSet::new();
    folders.retain(|folder| seen.insert(files::real(folder)));
    folders
}

fn is_state(folder: &Path) -> bool {
    has_state_name(folder) || folder.join(CONFIG_FILE).exists() || folder.join(DATABASE).exists()
}

/// `.openclaw`, or a profile's `.openclaw-NAME`.
fn has_state_name(folder: &Path) -> bool {
    let suffix = folder.file_name().and_then(|name| name.to_str()?.strip_prefix(STATE_FOLDER));
    suffix.is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('-'))
}

/// `OPENCLAW_HOME` replaces `~` in all of OpenClaw's paths.
fn as_openclaw_sees(host: &Host) -> Host {
    Host { home: host.path_var("OPENCLAW_HOME").unwrap_or_else(|| host.home.clone()), ..host.clone() }
}

/// A string of the config with each `${NAME}` filled in. An unset one stays, and `$${NAME}` is the text itself.
fn with_variables(written: &str, host: &Host) -> String {
    let mut pieces = written.split("${");
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let is_name = |name: &str| name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
        match piece.split_once('}').filter(|(name, _)| is_name(name)).map(|(name, rest)| (host.var(name), rest)) {
            Some(_) if filled.ends_with('$') => filled.extend(["{", piece]),
            Some((Some(value), rest)) => filled.extend([value, rest]),
            _ => filled.extend(["${", piece]),
        }
    }
    filled
}

fn active_state(host: &Host) -> PathBuf {
    let host = as_openclaw_sees(host);
    host.path_var("OPENCLAW_STATE_DIR").unwrap_or_else(|| host.home.join(STATE_FOLDER))
}

/// One state folder with its config.
pub struct Install {
    host: Host,
    state: PathBuf,
    /// The default agent's workspace, unless the config names one.
    usual_workspace: PathBuf,
    /// The config's `agents` section.
    agents: Value,
    problem: Option<String>,
}

impl Install {
    /// The one that the environment names.
    pub fn active(host: &Host) -> Self {
        let state = active_state(host);
        let host = as_openclaw_sees(host);
        let config = host.path_var("OPENCLAW_CONFIG_PATH").unwrap_or_else(|| state.join(CONFIG_FILE));
        let workspace = host.path_var("OPENCLAW_WORKSPACE_DIR").unwrap_or_else(|| {
            match (host.var("OPENCLAW_STATE_DIR"), host.var("OPENCLAW_PROFILE")) {
                (None, Some(profile)) if !profile.eq_ignore_ascii_case("default") => {
                    host.home.join(format!("{STATE_FOLDER}-{profile}/workspace"))
                }
                _ => state.join("workspace"),
            }
        });
        Self::read(host, state, &config, workspace)
    }

    pub fn all(host: &Host, root: Option<&Path>) -> Vec<Self> {
        let others = state_folders(host, root).into_iter().skip(1).map(|state| {
            let (config, workspace) = (state.join(CONFIG_FILE), state.join("workspace"));
            Self::read(as_openclaw_sees(host), state, &config, workspace)
        });
        std::iter::once(Self::active(host)).chain(others).collect()
    }

    fn read(host: Host, state: PathBuf, config: &Path, usual_workspace: PathBuf) -> Self {
        let agents = include::read_agents(config);
        let problem = agents.as_ref().err().map(|error| error.with_defaults(&config::describe_defaults()));
        Self { host, state, usual_workspace, agents: agents.unwrap_or_default(), problem }
    }

    pub fn is_configured(&self) -> bool {
        !self.agents.is_null() || self.problem.is_some()
    }

    /// This install's agent that works in `root`.
    pub fn agent_in(&self, root: &Path) -> Option<OpenClaw> {
        let listed = self.workspaces().into_iter().find(|(workspace, _)| files::real(workspace) == root);
        // An agent that the config no longer lists, or lists in a part that can't be read.
        let unlisted = || {
            let is_workspace = root.file_name()?.to_str()?.starts_with("workspace");
            (is_workspace && root.parent()? == files::real(&self.state)).then(|| self.stranger(root))
        };
        listed.map(|(workspace, entry)| self.agent(workspace, entry)).or_else(unlisted)
    }

    /// An agent in `root` that has no entry of its own.
    pub fn stranger(&self, root: &Path) -> OpenClaw {
        self.agent(root.to_owned(), &Value::Null)
    }

    fn agent(&self, workspace: PathBuf, entry: &Value) -> OpenClaw {
        let defaults = &self.agents["defaults"];
        let problem = self.problem.clone().or_else(|| config::ignored_cap(defaults, entry));
        OpenClaw { workspace, settings: Settings::new(defaults, entry), problem }
    }

    /// Each agent's workspace and its entry in the config.
    fn workspaces(&self) -> Vec<(PathBuf, &Value)> {
        let roster = self.roster();
        let default_id = default_agent(&roster);
        let shared = self.named_workspace(&self.agents["defaults"]);
        let default_workspace = shared.as_ref().unwrap_or(&self.usual_workspace);
        let implied = |id: &str| match &shared {
            _ if Some(id) == default_id => default_workspace.clone(),
            Some(shared) => shared.join(id),
            None => self.state.join(format!("workspace-{id}")),
        };
        roster
            .iter()
            .map(|&(ref id, entry)| (self.named_workspace(entry).unwrap_or_else(|| implied(id)), entry))
            .chain([(default_workspace.clone(), &Value::Null)])
            .collect()
    }

    fn named_workspace(&self, entry: &Value) -> Option<PathBuf> {
        let written = entry["workspace"].as_str().map(str::trim).filter(|path| !path.is_empty())?;
        Some(self.host.resolve(&with_variables(written, &self.host), &self.host.cwd))
    }

    /// The agents by ID. Older configs have `list` in place of `entries`.
    fn roster(&self) -> Vec<(String, &Value)> {
        let entries = self.agents["entries"].as_object().into_iter().flatten();
        let list = self.agents["list"].as_array().into_iter().flatten();
        entries
            .map(|(id, entry)| (id.as_str(), entry))
            .chain(list.filter_map(|entry| Some((entry["id"].as_str()?, entry))))
            .map(|(id, entry)| (id.to_lowercase(), entry))
            .collect()
    }
}

fn default_agent<'a>(roster: &'a [(String, &Value)]) -> Option<&'a str> {
    let marked = roster.iter().find(|(_, entry)| entry["default"] == true);
    let (id, _) = marked.or_else(|| roster.iter().find(|(id, _)| id == "main")).or(roster.first())?;
    Some(id)
}

#[cfg(test)]
mod tests {
    use crate::runtime::testing::Machine;
    use crate::runtime::{Runtime, Setup};

    #[test]
    fn each_workspace_gets_its_own_agents_limits() {
        let machine = Machine::new();
        machine.write(
            ".openclaw/openclaw.json",
            "{agents: {
                defaults: {workspace: '~/desk', bootstrapTotalMaxChars: 100},
                entries: {
                    ops: {bootstrapTotalMaxChars: 200},
                    main: {bootstrapTotalMaxChars: 300},
                    far: {workspace: '~/far', bootstrapTotalMaxChars: 400},
                },
            }}",
        );
        machine.write(".openclaw-work/openclaw.json", "{agents: {list: [{id: 'a', bootstrapTotalMaxChars: 500}]}}");
        machine.write("srv/openclaw.json", "{agents: {defaults: {bootstrapTotalMaxChars: 600}}}");
        for (root, limit, detected) in [
            ("desk/ops", 200, Runtime::OpenClaw),
            ("desk", 300, Runtime::OpenClaw),
            ("far", 400, Runtime::OpenClaw),
            (".openclaw-work/workspace", 500, Runtime::OpenClaw),
            ("srv/workspace", 600, Runtime::OpenClaw),
            ("elsewhere", 100, Runtime::Plain),
        ] {
            assert_eq!(machine.load(root, Runtime::OpenClaw).limit, Some(limit), "{root}");
            assert_eq!(Setup::new(&machine.host, &machine.path(root), None).runtime(), detected, "{root}");
        }
    }

    #[test]
    fn a_workspace_path_can_name_variables() {
        let machine = Machine::new().with_var("DESK", "study").with_var("lower", "x");
        for (written, root) in [
            ("~/${DESK}/${DESK}-2", "study/study-2"),
            ("~/$${DESK}", "${DESK}"),
            ("~/${UNSET}/${lower}/${DESK", "${UNSET}/${lower}/${DESK"),
        ] {
            machine.write(".openclaw/openclaw.json", &format!("{{agents: {{defaults: {{workspace: '{written}'}}}}}}"));
            assert_eq!(super::workspaces(&machine.host)[0], machine.path(root));
        }
    }

    #[test]
    fn the_config_can_be_anywhere() {
        let machine = Machine::new().with_var("OPENCLAW_CONFIG_PATH", "~/claw.json5");
        machine.write("claw.json5", "{agents: {defaults: {userTimezone: 'Asia/Tokyo'}}}");
        assert_eq!(machine.setup("w", Runtime::OpenClaw).zone(), Some(chrono_tz::Asia::Tokyo));
    }
}
