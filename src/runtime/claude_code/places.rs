//! From a project to its memory folder, and back.

use std::collections::HashSet;
use std::iter;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::runtime::config::{self, ConfigError};
use crate::runtime::{Host, files, git};

/// Replaces the machine-wide folder, which no other variable moves.
pub const POLICY_FOLDER_VAR: &str = "MEMTEND_CLAUDE_POLICY_DIR";
const POLICY_FOLDER: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/ClaudeCode"
} else if cfg!(windows) {
    r"C:\Program Files\ClaudeCode"
} else {
    "/etc/claude-code"
};

pub fn policy_folder(host: &Host) -> PathBuf {
    host.path_var(POLICY_FOLDER_VAR).unwrap_or_else(|| POLICY_FOLDER.into())
}

pub fn user_folder(host: &Host) -> PathBuf {
    host.path_var("CLAUDE_CONFIG_DIR").unwrap_or_else(|| host.home.join(".claude"))
}

/// Every memory folder that might exist.
pub fn workspaces(host: &Host) -> Vec<PathBuf> {
    let projects = files::children(&user_folder(host).join("projects"));
    let moved = moved_memory(host, checkout(&host.cwd));
    projects.into_iter().map(|project| project.join("memory")).chain(moved).collect()
}

/// The existing memory folder of the repository that holds `folder`, or else of `folder` itself.
pub fn project_memory(host: &Host, folder: &Path) -> Option<PathBuf> {
    let folder = files::real(folder);
    let checkout = checkout(&folder);
    let memory = moved_memory(host, checkout).unwrap_or_else(|| {
        // All worktrees of a repository share one memory.
        let repository = git::main_worktree(checkout).unwrap_or_else(|| checkout.to_owned());
        user_folder(host).join("projects").join(slug(&repository.to_string_lossy())).join("memory")
    });
    memory.canonicalize().ok().filter(|memory| memory.is_dir())
}

pub fn owns(host: &Host, root: &Path) -> bool {
    project_slug(host, root).is_some() || serves_current_folder(host, root)
}

/// The folder whose instruction files load together with this workspace.
pub fn project_of(host: &Host, root: &Path) -> Option<PathBuf> {
    if serves_current_folder(host, root) {
        return Some(checkout(&files::real(&host.cwd)).to_owned());
    }
    match project_slug(host, root) {
        Some(wanted) => find_by_slug(root.ancestors().last()?, wanted),
        None => Some(root.to_owned()),
    }
}

fn serves_current_folder(host: &Host, root: &Path) -> bool {
    project_memory(host, &host.cwd).is_some_and(|memory| memory == root)
}

fn checkout(folder: &Path) -> &Path {
    git::checkout_root(folder).unwrap_or(folder)
}

/// The PROJECT in `projects/PROJECT/memory`.
fn project_slug<'a>(host: &Host, root: &'a Path) -> Option<&'a str> {
    let project = root.parent().filter(|_| files::is_named(root, "memory"))?;
    let projects = project.parent()?;
    let is_claudes =
        projects.ends_with(".claude/projects") || files::real(&user_folder(host).join("projects")) == projects;
    project.file_name()?.to_str().filter(|_| is_claudes)
}

/// JavaScript replaces UTF-16 units, so an emoji becomes two dashes.
fn slug(path: &str) -> String {
    let kept = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric);
    path.encode_utf16().map(|unit| kept(unit).map_or('-', char::from)).collect()
}

/// A dash may stand for any punctuation, so this walks down the folders whose slugs start `wanted`.
fn find_by_slug(top: &Path, wanted: &str) -> Option<PathBuf> {
    let mut pending = vec![top.to_owned()];
    let mut listed = HashSet::new();
    while let Some(folder) = pending.pop() {
        let own = slug(&folder.to_string_lossy());
        if !wanted.starts_with(&own) || !folder.is_dir() {
            continue;
        }
        if own == wanted {
            return Some(folder);
        }
        if listed.insert(files::real(&folder)) {
            pending.extend(files::children(&folder));
        }
    }
    None
}

/// Strongest first. A repository's checked-in settings are left out: they could aim memtend at any folder.
fn settings_files(host: &Host, project: &Path) -> impl Iterator<Item = PathBuf> {
    iter::once(policy_folder(host).join("managed-settings.json"))
        .chain([project.join(".claude/settings.local.json"), user_folder(host).join("settings.json")])
}

fn moved_memory(host: &Host, project: &Path) -> Option<PathBuf> {
    let written = settings_files(host, project).find_map(|path| memory_setting(&path).ok().flatten())?;
    Some(host.resolve(&written, project))
}

pub fn settings_error(host: &Host, root: &Path) -> Option<ConfigError> {
    settings_files(host, root).find_map(|path| memory_setting(&path).err())
}

fn memory_setting(path: &Path) -> Result<Option<String>, ConfigError> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Settings {
        auto_memory_directory: Option<String>,
    }

    let Some(text) = config::read(path)? else {
        return Ok(None);
    };
    let settings: Settings =
        serde_json::from_str(&text).map_err(|error| ConfigError::syntax(path, "JSON", Some(error.line())))?;
    Ok(settings.auto_memory_directory.filter(|folder| !folder.trim().is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::runtime::testing::Machine;

    fn memory_for(machine: &Machine, project: &str) -> PathBuf {
        let project = machine.folder(project);
        machine.folder(&format!(".claude/projects/{}/memory", slug(project.to_str().unwrap())))
    }

    #[test]
    fn a_slug_keeps_only_ascii_letters_and_digits() {
        assert_eq!(slug("/src/my_app.2/記😀"), "-src-my-app-2----");
    }

    #[test]
    fn subfolders_and_worktrees_share_the_repositorys_memory() {
        let machine = Machine::new();
        let memory = memory_for(&machine, "shop");
        machine.write("shop/.git/worktrees/fix/commondir", "../..\n");
        machine.write("fix/.git", "gitdir: ../shop/.git/worktrees/fix\n");
        for folder in ["shop", "shop/src/cart", "fix/src"] {
            assert_eq!(project_memory(&machine.host, &machine.folder(folder)).as_ref(), Some(&memory), "{folder}");
        }
        assert_eq!(project_memory(&machine.host, &machine.folder("other")), None);
    }

    #[test]
    fn a_setting_moves_the_memory() {
        let machine = Machine::new();
        machine.write(".claude/settings.json", r#"{"autoMemoryDirectory": "~/notes"}"#);
        let notes = machine.folder("notes");
        assert!(owns(&machine.host, &notes));
        assert_eq!(project_memory(&machine.host, &machine.folder("shop")), Some(notes));
    }

    #[test]
    fn the_project_is_found_from_its_slug() {
        let machine = Machine::new();
        machine.folder("my/unrelated");
        let memory = memory_for(&machine, "my_apps/web.shop");
        assert_eq!(project_of(&machine.host, &memory), Some(machine.path("my_apps/web.shop")));
        assert_eq!(project_of(&machine.host, &machine.folder(".claude/projects/-0-gone/memory")), None);
    }
}
