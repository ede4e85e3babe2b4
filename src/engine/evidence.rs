//! What helps a person judge a note that was left before a crash.

use super::{Engine, Look};
use crate::markdown::links::{self, LinkKind};
use crate::review::{Source, is_substantial, related_to};
use crate::workspace::EntryRef;

#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The end of the newest log.
    pub last_lines: Vec<Source>,
    pub related: Vec<Source>,
    /// Each file that the note names, and whether it exists.
    pub files: Vec<(String, bool)>,
}

impl Engine {
    pub fn evidence(&self, look: &Look, note: EntryRef) -> Evidence {
        let newest = look
            .files
            .iter()
            .filter(|file| file.is_log() && !file.document.entries.is_empty())
            .max_by_key(|log| (log.date, log.stamp.modified));
        let last =
            newest.into_iter().flat_map(|log| log.entries().rev().filter(|entry| is_substantial(*entry)).take(3));
        let mut last_lines: Vec<Source> = last.map(Source::of).collect();
        last_lines.reverse();
        let exists = |link: &links::Link| {
            let outside = link
                .target
                .strip_prefix("~/")
                .map_or_else(|| self.workspace.root.join(&link.target), |rest| self.caller.host.home.join(rest));
            let by_name =
                !link.target.contains('/') && look.listing.files.iter().any(|file| file.name() == link.target);
            by_name
                || outside.exists()
                || link.candidates(note.path()).iter().any(|path| self.workspace.root.join(path).exists())
        };
        let named = links::find(note.text()).into_iter().filter(|link| link.kind != LinkKind::Wiki);
        Evidence {
            last_lines,
            related: related_to(&look.context(), note.text(), 3),
            files: named.map(|link| (link.target.clone(), exists(&link))).collect(),
        }
    }
}
