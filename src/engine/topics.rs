//! Where MEMORY.md is an index, a new fact becomes a topic file and its index line.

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
    let index_file = listing.get(&index).and_then(|listed| engine.read(listed).ok());
    let points_somewhere = |text: &str| links::find(text).iter().any(|link| link.kind == links::LinkKind::Markdown);
    let has_own_pointer = changes
        .iter()
        .any(|change| change.path == index && change.as_edit().and_then(Edit::text).is_some_and(points_somewhere));
    let mut out = Vec::new();
    for change in changes {
        let Action::Edit(Edit::Insert { section, text }) = &change.action else {
            out.push(change);
            continue;
        };
        let summary = secrets::redact(syntax::without_bullet(
            text.lines().find(|line| syntax::heading(line).is_none() && !line.is_empty()).unwrap_or(text),
        ))
        .into_owned();
        let is_fact = change.path == index && !points_somewhere(text);
        let is_new_topic = listing.get(&change.path).is_none()
            && engine.workspace.layouts.classify(&change.path).is_some_and(|file| file.role() == Role::Topics);
        if !is_fact && (!is_new_topic || promised.contains(&change.path)) {
            out.push(change);
            continue;
        }
        let slug = syntax::slug(&summary);
        let wanted =
            if engine.workspace.layouts.classify(&format!("{slug}.md")).is_some_and(|file| file.role() == Role::Topics)
            {
                slug
            } else {
                format!("topic-{slug}")
            };
        let path = if is_fact { listing.free_path(&format!("{wanted}.md"), promised) } else { change.path.clone() };
        let (name, description) = (path.trim_end_matches(".md").replace(['-', '_'], " "), excerpt(&summary, 120));
        out.push(Change { path: path.clone(), action: Action::Create(front_matter(&name, &description, text)) });
        out.push(Change::edit(&path, Edit::Insert { section: None, text: text.clone() }));
        if is_fact || !has_own_pointer {
            let line =
                match registry::listing(index_file.as_deref(), &name, &links::relative(&index, &path), &description) {
                    Edit::Insert { text, .. } => Edit::Insert { section: section.clone().filter(|_| is_fact), text },
                    row => row,
                };
            out.push(Change::edit(&index, line));
        }
        promised.push(path);
    }
    out
}

fn front_matter(name: &str, description: &str, text: &str) -> String {
    let kind = if Cues::of(text).any(&[Cue::Preference, Cue::Lesson, Cue::Rule]) { "feedback" } else { "project" };
    // A JSON string is a YAML string, whatever it holds.
    format!(
        "---\nname: {}\ndescription: {}\ntype: {kind}\n---\n",
        serde_json::json!(name),
        serde_json::json!(description)
    )
}
