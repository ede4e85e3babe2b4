//! What a proposal does to files.

use serde::{Deserialize, Serialize};

use crate::markdown::{Anchor, Edit};
use crate::workspace::EntryRef;

/// One step of a proposal, in one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub path: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    Edit(Edit),
    /// What the file starts as, if it doesn't exist.
    Create(String),
    MoveTo(String),
    /// Saves the file as UTF-8.
    Reencode,
}

impl Change {
    pub fn edit(path: &str, edit: Edit) -> Self {
        Self { path: path.into(), action: Action::Edit(edit) }
    }

    pub fn remove(entry: EntryRef) -> Self {
        Self::edit(entry.path(), Edit::Remove { anchor: entry.anchor() })
    }

    pub fn as_edit(&self) -> Option<&Edit> {
        if let Action::Edit(edit) = &self.action { Some(edit) } else { None }
    }

    pub fn as_edit_mut(&mut self) -> Option<&mut Edit> {
        if let Action::Edit(edit) = &mut self.action { Some(edit) } else { None }
    }
}

/// The part of a proposal that the person can reword and retarget.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    pub path: String,
    pub section: Option<String>,
    /// The text that it takes the place of.
    pub replaces: Option<Anchor>,
    pub text: String,
}

impl Draft {
    pub fn replacing(path: &str, anchor: Anchor, text: String) -> Self {
        Self {
            path: path.into(),
            section: Some(anchor.heading.clone()).filter(|title| !title.is_empty()),
            replaces: Some(anchor),
            text,
        }
    }

    pub(super) fn change(&self) -> Option<Change> {
        let text = self.text.clone();
        let edit = match (self.replaces.clone(), text.trim().is_empty()) {
            (Some(anchor), false) => Edit::Replace { anchor, text },
            (Some(anchor), true) => Edit::Remove { anchor },
            (None, false) => Edit::Insert { section: self.section.clone(), text },
            (None, true) => return None,
        };
        Some(Change::edit(&self.path, edit))
    }
}
