//! Finds the workspace when none is given.

use std::path::{Path, PathBuf};

use super::settings;
use crate::runtime::{self, Host, Place};

#[derive(Debug, PartialEq)]
pub enum Discovery {
    Found(PathBuf),
    /// Nothing is at or above the current folder. These are in the runtimes' usual places.
    Elsewhere(Vec<Place>),
}

pub fn discover(host: &Host, given: Option<&Path>) -> Discovery {
    if let Some(given) = given {
        let folder = host.cwd.join(given);
        let of_project =
            (!holds_memory(&folder) && folder.join(".git").exists()).then(|| runtime::project_memory(host, &folder));
        return Discovery::Found(of_project.flatten().unwrap_or(folder));
    }
    let nearest = host.cwd.ancestors().find(|folder| holds_memory(folder) && !is_part_of_workspace(folder));
    let instructions =
        || host.cwd.ancestors().find(|folder| folder.join("AGENTS.md").is_file() && folder.join(".git").exists());
    let found = nearest
        .map(Path::to_owned)
        .or_else(|| runtime::project_memory(host, &host.cwd))
        .or_else(|| instructions().map(Path::to_owned));
    found.map_or_else(|| Discovery::Elsewhere(runtime::usual_places(host)), Discovery::Found)
}

fn holds_memory(folder: &Path) -> bool {
    const SIGNS: [&str; 8] =
        [".memtend", "MEMORY.md", "MEMORY.MD", "SOUL.md", "NEXT.md", "NOW.md", "short_term", "long_term"];
    const FOLDERS: [&str; 9] = [
        "tiers",
        "projects",
        "episodic",
        "semantic",
        "procedural",
        "immediate",
        "short_term",
        "long_term",
        "reflective",
    ];
    // A code repository can have a `memory` folder too, with source files in it.
    let is_memory =
        |name: &str| FOLDERS.contains(&name) || (name.to_lowercase().ends_with(".md") && name != "README.md");
    let mut inside = folder.join("memory").read_dir().into_iter().flatten().flatten();
    SIGNS.iter().chain([&settings::FILE_NAME]).any(|name| folder.join(name).exists())
        || inside.any(|entry| is_memory(&entry.file_name().to_string_lossy()))
}

/// `memory/tiers` holds NEXT.md, but the workspace is above it.
fn is_part_of_workspace(folder: &Path) -> bool {
    let is_own_root = [".memtend", "MEMORY.md"].iter().any(|name| folder.join(name).exists());
    let mut memory_folders = folder.ancestors().filter(|part| part.ends_with("memory"));
    !is_own_root && memory_folders.any(|memory| memory.parent().is_some_and(holds_memory))
}
