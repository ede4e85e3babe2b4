//! From a name to a file that memtend may touch. Nothing that fails here is ever written.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::{Listed, Listing, Role, Workspace};
use crate::error::{Error, IoContext, Result};
use crate::markdown::links;

impl Workspace {
    /// The memory file that a person or agent means by `name`. It need not exist.
    pub fn name_file(&self, name: &str) -> Result<Listed> {
        let inside = Path::new(name).strip_prefix(&self.root).ok().and_then(Path::to_str).unwrap_or(name);
        let path = links::join("", inside).ok_or_else(|| leaves(name))?;
        check_name("", path.as_ref())?;
        self.layouts.classify(&self.as_spelt_on_disk(path)).ok_or_else(|| {
            Error::new(
                format!("{name} is not a memory file"),
                "name MEMORY.md, a tier's file, or a .md file under memory/",
            )
        })
    }

    /// Accents are typed composed, and files that come from a Mac often have them decomposed.
    fn as_spelt_on_disk(&self, path: String) -> String {
        if path.is_ascii() || self.root.join(&path).exists() {
            return path;
        }
        let mut parts: Vec<String> = Vec::new();
        for typed in path.split('/') {
            let siblings = self.root.join(parts.join("/")).read_dir().into_iter().flatten().flatten();
            let names = siblings.filter_map(|entry| entry.file_name().into_string().ok());
            let alike = names.filter(|name| name.nfc().eq(typed.nfc())).max_by_key(|name| name == typed);
            parts.push(alike.unwrap_or_else(|| typed.to_owned()));
        }
        parts.join("/")
    }

    /// Where a workspace path really is, or would be.
    ///
    /// A link may lead out of the workspace only where people do that on purpose: `memory/` itself, and files
    /// that a layout names in full, such as MEMORY.md. Any other could be an agent's way to have us write elsewhere.
    pub fn real_path(&self, path: &str) -> Result<PathBuf> {
        let file = self.name_file(path).ok().filter(|file| file.path == path).ok_or_else(|| leaves(path))?;
        let full = self.root.join(path);
        let existing = full.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(&self.root);
        let mut real = existing.canonicalize().doing("follow", path)?;
        real.extend(full.strip_prefix(existing).unwrap_or(Path::new("")));
        let is_within =
            |folder: &Path| real.strip_prefix(folder).is_ok_and(|rest| !rest.to_string_lossy().starts_with('.'));
        let is_named = existing == full && file.tier.paths.iter().any(|named| named == path);
        let same_kind = real.extension().zip(full.extension()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b));
        let is_allowed = is_within(&self.root)
            || is_named
            || self.root.join("memory").canonicalize().is_ok_and(|memory| is_within(&memory));
        if is_allowed && same_kind { Ok(real) } else { Err(leaves(path)) }
    }
}

impl Listing {
    /// The one file of a role such as NEXT or ARCHIVE. If it is missing, its place is beside its siblings.
    pub fn path_for(&self, role: Role) -> String {
        let name = match role {
            Role::Next => "NEXT.md",
            Role::Now => "NOW.md",
            Role::Active => "ACTIVE.md",
            Role::Archive => "ARCHIVE.md",
            Role::Reference => "REFERENCE.md",
            _ => return self.with_role(Role::Memory).next().map_or("MEMORY.md", |file| &file.path).to_owned(),
        };
        let own = self.with_role(role).next_back().map(|file| file.path.clone());
        own.unwrap_or_else(|| {
            format!("{}{name}", self.tier_files().next().map_or("memory/tiers/", |file| links::folder(&file.path)))
        })
    }

    /// The log of one day: in `memory/`, unless this workspace keeps all its logs in `episodic/`.
    pub fn log_path(&self, day: chrono::NaiveDate) -> String {
        let is_typed =
            self.with_role(Role::Daily).next().is_none() && self.with_role(Role::Episodic).any(Listed::is_log);
        let path = format!("memory/{}{day}.md", if is_typed { "episodic/" } else { "" });
        self.files.iter().find(|file| file.path.eq_ignore_ascii_case(&path)).map_or(path, |file| file.path.clone())
    }

    /// `wanted`, with a number added if a file or one of the `promised` paths has that name, in any case.
    pub fn free_path(&self, wanted: &str, promised: &[String]) -> String {
        let all =
            self.files.iter().map(|file| &file.path).chain(self.skipped.iter().map(|file| &file.path)).chain(promised);
        let taken: Vec<&String> = all.filter(|path| path.starts_with(links::folder(wanted))).collect();
        let (start, extension) = wanted.split_at(wanted.rfind('.').unwrap_or(wanted.len()));
        let mut names =
            std::iter::once(wanted.to_owned()).chain((2..).map(|number| format!("{start}-{number}{extension}")));
        names.find(|name| !taken.iter().any(|path| path.eq_ignore_ascii_case(name))).unwrap_or_default()
    }

    /// NEXT, NOW, ACTIVE, ARCHIVE and REFERENCE, as far as they exist.
    pub fn tier_files(&self) -> impl Iterator<Item = &Listed> {
        self.files.iter().filter(|file| Role::FIVE_TIERS.contains(&file.role()))
    }

    /// Where promotions go: MEMORY.md, or REFERENCE.md where only the five tiers exist.
    pub fn long_term_path(&self) -> String {
        let only_tiers =
            self.with_role(Role::Memory).next().is_none() && self.tier_files().any(|file| file.role() != Role::Next);
        self.path_for(if only_tiers { Role::Reference } else { Role::Memory })
    }
}

impl Role {
    pub const FIVE_TIERS: [Self; 5] = [Self::Next, Self::Now, Self::Active, Self::Archive, Self::Reference];
}

/// A name has to survive being printed, typed, and stored in a snapshot.
pub(super) fn check_name(folder: &str, name: &OsStr) -> Result<()> {
    let flaw = match name.to_str() {
        None => "isn't UTF-8",
        Some(name) if name.contains(char::is_control) => "has a control character",
        Some(name) if name.contains('\\') => "has a backslash",
        Some(_) => return Ok(()),
    };
    Err(Error::new(format!("the name of {folder}{} {flaw}", name.to_string_lossy().replace('\n', "␊")), "rename it"))
}

fn leaves(path: &str) -> Error {
    Error::new(
        format!("{path} leads outside the workspace's memory files"),
        "give a path inside the workspace, such as MEMORY.md",
    )
}
