//! Where a draft can go: a file, a section, or in place of an entry. Each shows who loads it.

use std::rc::Rc;
use std::sync::Arc;

use super::{Choice, Picker};
use crate::markdown::links;
use crate::review::Proposal;
use crate::tui::app::App;
use crate::workspace::{File, Listed, Role};

const MOST_FILES: usize = 300;

/// A place for a draft.
#[derive(Clone, Default)]
struct Target {
    path: String,
    section: Option<String>,
    replaces: Option<(Arc<File>, usize)>,
}

impl Target {
    /// A new file if `typed` ends in `.md`, and else a new section of the file `current`. With its label.
    fn invented(typed: &str, current: &str, topic_folder: &str) -> (String, Self) {
        if !typed.to_lowercase().ends_with(".md") {
            let label = format!("new section {} › {typed}", links::file_name(current));
            return (label, Self { path: current.into(), section: Some(typed.into()), replaces: None });
        }
        let is_topic = !typed.contains('/') && !typed.starts_with(char::is_uppercase);
        let path = if is_topic { format!("{topic_folder}{typed}") } else { typed.to_owned() };
        (format!("new file {path}"), Self { path, ..Self::default() })
    }
}

/// The proposal that is being placed, and what to do with it afterwards. All choices share it.
#[derive(Clone)]
struct Placing {
    proposal: Rc<Proposal>,
    then: fn(&mut App, Proposal),
}

impl Placing {
    /// What choosing `target` does.
    fn at(&self, target: Target) -> impl Fn(&mut App) + use<> {
        let Self { proposal, then } = self.clone();
        move |app| {
            let Some(look) = app.look.clone() else { return };
            match app.engine.target(&app.listing, &target.path) {
                Ok(path) => {
                    let replaces = target.replaces.as_ref().map(|(file, entry)| file.entry(*entry));
                    then(app, proposal.retargeted(&look.context(), &path, target.section.as_deref(), replaces));
                }
                Err(error) => app.report(&error),
            }
        }
    }
}

impl App {
    /// Asks where `proposal` should go, and gives `then` the proposal aimed there.
    pub fn choose_target(&mut self, title: &str, proposal: Proposal, then: fn(&mut App, Proposal)) {
        let Some(current) = proposal.draft.as_ref().map(|draft| draft.path.clone()) else {
            return self.say("This card has no text to place.");
        };
        let placing = Placing { proposal: Rc::new(proposal), then };
        let choices = self.target_choices(&current, &placing);
        let topic_folder = self.engine.workspace.setup.topic_folder().unwrap_or_default();
        let invent = move |typed: &str| {
            let (label, target) = Target::invented(typed, &current, topic_folder);
            Some(Choice::new(&label, "", placing.at(target)))
        };
        let prompt = "A file, a section, words of an entry to replace, or a new name";
        self.overlay = Some(Picker::menu(title, choices).searchable(prompt, invent).into());
    }

    /// The files that can take a draft, with `current` first.
    fn target_files(&self, current: &str) -> Vec<Arc<File>> {
        let takes_drafts = |file: &&Listed| !file.is_raw_record() && file.role() != Role::Reflective;
        let mut files: Vec<&Listed> = self.listing.files.iter().filter(takes_drafts).collect();
        files.sort_by_key(|file| (file.path != current, file.role() == Role::Next, file.role()));
        files.into_iter().take(MOST_FILES).filter_map(|listed| self.engine.read(listed).ok()).collect()
    }

    /// Each file with its sections, and after them all, the entries that could be replaced.
    fn target_choices(&mut self, current: &str, placing: &Placing) -> Vec<Choice> {
        let (mut places, mut entries) = (Vec::new(), Vec::new());
        for file in self.target_files(current) {
            let audience = self.audience(&file.path);
            let whole = Target { path: file.path.clone(), ..Target::default() };
            places.push(Choice::new(&file.path, &audience, placing.at(whole.clone())));
            for section in (0..file.document.sections.len()).filter(|&at| file.document.sections[at].level > 1) {
                let name = file.document.section_name(section);
                let label = format!("{} › {name}", file.name());
                let target = Target { section: Some(name), ..whole.clone() };
                places.push(Choice::new(&label, &audience, placing.at(target)));
            }
            for entry in file.entries().filter(|entry| !entry.is_lead_in()) {
                let target = Target { replaces: Some((Arc::clone(&file), entry.index)), ..whole.clone() };
                let text = entry.text();
                let label = format!("replace in {}: {}", file.name(), &text[..text.floor_char_boundary(600)]);
                entries.push(Choice::prose(label, &audience, placing.at(target)));
            }
        }
        places.extend(entries);
        places
    }
}
