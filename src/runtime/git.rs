//! Finding the repository around a folder, without running git.

use std::path::{Path, PathBuf};

use super::files;

/// The top of the working tree that holds `folder`.
pub fn checkout_root(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|ancestor| ancestor.join(".git").exists())
}

/// The main working tree, if `checkout` is a linked worktree.
pub fn main_worktree(checkout: &Path) -> Option<PathBuf> {
    let pointer = files::sample(&checkout.join(".git"));
    let own = checkout.join(pointer.strip_prefix("gitdir:")?.trim());
    // A submodule has the same kind of pointer, but no `commondir`.
    let common = files::read(&own.join("commondir")).ok()??;
    let common = own.join(common.trim()).canonicalize().ok()?;
    if files::is_named(&common, ".git") { common.parent().map(Path::to_owned) } else { Some(common) }
}
