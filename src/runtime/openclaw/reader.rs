//! Reading a workspace file with OpenClaw's guards: no links, and no large files.

use std::fs;

use crate::markdown::grouped;
use crate::runtime::files::{self, View};

/// A file that exists, even if only as a broken link.
pub struct Found {
    /// Kept for a refused file too, to show what the agent is missing.
    pub source: String,
    pub refusal: Option<Refusal>,
}

pub enum Refusal {
    Symlink,
    HardLink,
    TooLarge { max_bytes: usize },
    Unreadable(files::Unreadable),
}

impl Refusal {
    pub fn note(&self) -> String {
        match self {
            Self::Symlink => "OpenClaw doesn't follow symbolic links.".into(),
            Self::HardLink => "OpenClaw doesn't read a file that has several hard links.".into(),
            Self::TooLarge { max_bytes } => format!("OpenClaw skips it for being over {} bytes.", grouped(*max_bytes)),
            Self::Unreadable(cause) => format!("It can't be read ({cause})."),
        }
    }

    /// What stands in the prompt in place of a start-up file.
    pub fn placeholder(&self) -> String {
        let reason = match self {
            Self::Symlink => "symlink path component not allowed".into(),
            Self::HardLink => "hardlinked path not allowed".into(),
            Self::TooLarge { max_bytes } => format!("File exceeds {max_bytes} bytes"),
            Self::Unreadable(cause) => cause.to_string(),
        };
        format!("[UNREADABLE: {reason}]")
    }
}

pub fn read(view: View, path: &str, max_bytes: usize) -> Option<Found> {
    let planned = view.overlay.get(path);
    if planned.is_some_and(Option::is_none) {
        return None;
    }
    let absolute = view.root.join(path);
    let metadata = fs::symlink_metadata(&absolute).ok();
    let (source, unreadable) = match view.read(path) {
        Ok(None) if metadata.is_none() => return None,
        Ok(source) => (source.unwrap_or_default(), None),
        Err(cause) => (String::new(), Some(cause)),
    };
    // Decoding changes the length of a file that has bad bytes.
    let bytes = metadata.as_ref().filter(|_| planned.is_none()).map_or(source.len() as u64, fs::Metadata::len);
    let refusal = match metadata {
        Some(metadata) if metadata.is_symlink() || !files::real(&absolute).starts_with(view.root) => {
            Some(Refusal::Symlink)
        }
        Some(metadata) if metadata.is_file() && crate::platform::link_count(&metadata) > 1 => Some(Refusal::HardLink),
        Some(metadata) if !metadata.is_file() => unreadable.map(Refusal::Unreadable),
        _ if bytes > max_bytes as u64 => Some(Refusal::TooLarge { max_bytes }),
        _ => unreadable.map(Refusal::Unreadable),
    };
    Some(Found { source, refusal })
}
