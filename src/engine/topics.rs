//! Where MEMORY.md is an index, a new fact becomes a topic file and its index line.

use serde_json::json;

use super::Engine;
use crate::markdown::cues::{Cue, Cues};
use crate::markdown::{Edit, excerpt, links, secrets, syntax};
use crate::review::{Action, Change, Proposal, registry};
use crate::workspace::{Listing, Role};

/// A proposal's changes, in the runtime's own form. `promised` holds the new files of the proposals before it.
pub(super) fn changes(
    engine: &Engine,
    listing: &Listing,
    proposal: &Proposal,
    promised: &mut Vec<String>,
) -> Vec<Change> {
    let changes = proposal.all_changes();
    if !engine.workspace.setup.keeps_index() {
        return changes;
    }
    let index = listing.path_for(Role::Memory);
    let is_topic = |path: &str| engine.workspace.layouts.classify(path).is_some_and(|file| file.role() == Role::Topics);
    let is_pointer =
        |change: &Change| change.path == index && change.as_edit().and_then(Edit::text).is_some_and(has_link);
    let brings_own_pointer = changes.iter().any(is_pointer);
    let index_file = listing.get(&index).and_then(|listed| engine.read(listed).ok());
    let index_line = |topic: &Topic, heading: Option<String>| {
        let link = links::relative(&index, &topic.path);
        match registry::listing(index_file.as_deref(), &topic.name(), &link, &topic.description) {
            Edit::Insert { text, .. } => Change::edit(&index, Edit::Insert { section: heading, text }),
            row => Change::edit(&index, row),
        }
    };

    let mut rewritten = Vec::new();
    for change in changes {
        match &change.action {
            Action::Edit(Edit::Insert { section, text }) if change.path == index && !has_link(text) => {
                // A name such as "memory" would stand for another file.
                let wanted = format!("{}.md", syntax::slug(&summary(text)));
                let wanted = if is_topic(&wanted) { wanted } else { format!("topic-{wanted}") };
                let topic = Topic::new(listing.free_path(&wanted, promised), text);
                rewritten.push(topic.creation());
                rewritten.push(Change::edit(&topic.path, Edit::Insert { section: None, text: text.clone() }));
                rewritten.push(index_line(&topic, section.clone()));
                promised.push(topic.path);
            }
            Action::Edit(Edit::Insert { text, .. })
                if is_topic(&change.path)
                    && listing.get(&change.path).is_none()
                    && !promised.contains(&change.path) =>
            {
                let topic = Topic::new(change.path.clone(), text);
                rewritten.extend([topic.creation(), change]);
                rewritten.extend((!brings_own_pointer).then(|| index_line(&topic, None)));
                promised.push(topic.path);
            }
            _ => rewritten.push(change),
        }
    }
    rewritten
}

fn has_link(text: &str) -> bool {
    links::find(text).iter().any(|link| link.kind == links::LinkKind::Markdown)
}

/// The first line that says something, free of secrets.
fn summary(text: &str) -> String {
    let redacted = secrets::redact(text);
    let says_something = |line: &&str| !line.is_empty() && syntax::heading(line).is_none() && !line.starts_with("<!--");
    syntax::without_bullet(redacted.lines().find(says_something).unwrap_or(&redacted)).to_owned()
}

/// A topic file that is about to be made.
struct Topic {
    path: String,
    description: String,
    /// One of Claude Code's types of memory.
    kind: &'static str,
}

impl Topic {
    fn new(path: String, text: &str) -> Self {
        let is_feedback = Cues::of(text).any(&[Cue::Preference, Cue::Lesson, Cue::Rule]);
        Self { path, description: excerpt(&summary(text), 120), kind: if is_feedback { "feedback" } else { "project" } }
    }

    fn name(&self) -> String {
        self.path.trim_end_matches(".md").replace(['-', '_'], " ")
    }

    fn creation(&self) -> Change {
        // A JSON string is a YAML string, whatever it holds.
        let (name, description) = (json!(self.name()), json!(self.description));
        let front_matter = format!("---\nname: {name}\ndescription: {description}\ntype: {}\n---\n", self.kind);
        Change { path: self.path.clone(), action: Action::Create(front_matter) }
    }
}
