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

impl App {
    /// Asks where `proposal` should go, and gives `then` the proposal aimed there.
    pub fn choose_target(&mut self, title: &str, proposal: Proposal, then: fn(&mut App, Proposal)) {
        let Some(current) = proposal.draft.as_ref().map(|draft| draft.path.clone()) else {
            return self.say("This card has no text to place.");
        };
        let aim = Rc::new(move |app: &mut App, target: &Target| {
            let Some(look) = app.look.clone() else { return };
            match app.engine.target(&app.listing, &target.path) {
                Ok(path) => {
                    let replaces = target.replaces.as_ref().map(|(file, entry)| file.entry(*entry));
                    then(app, proposal.retargeted(&look.context(), &path, target.section.as_deref(), replaces));
                }
                Err(error) => app.report(&error),
            }
        });
        let to = move |target: Target| {
            let aim = Rc::clone(&aim);
            move |app: &mut App| aim(app, &target)
        };

        let listing = Arc::clone(&self.listing);
        let mut files: Vec<&Listed> =
            listing.files.iter().filter(|file| !file.is_raw_record() && file.role() != Role::Reflective).collect();
        files.sort_by_key(|file| (file.path != current, file.role() == Role::Next, file.role()));
        let (mut places, mut entries) = (Vec::new(), Vec::new());
        for file in
            files.into_iter().take(MOST_FILES).filter_map(|listed| self.engine.read(listed).ok()).collect::<Vec<_>>()
        {
            let (audience, whole) =
                (self.audience(&file.path), Target { path: file.path.clone(), ..Target::default() });
            places.push(Choice::new(&file.path, &audience, to(whole.clone())));
            for section in file.document.sections.iter().filter(|section| section.level > 1) {
                let target = Target { section: Some(section.title.clone()), ..whole.clone() };
                places.push(Choice::new(&format!("{} › {}", file.name(), section.title), &audience, to(target)));
            }
            for entry in file.entries().filter(|entry| !entry.is_lead_in()) {
                let target = Target { replaces: Some((Arc::clone(&file), entry.index)), ..whole.clone() };
                let text = entry.text();
                entries.push(Choice::prose(
                    format!("replace in {}: {}", file.name(), &text[..text.floor_char_boundary(600)]),
                    &audience,
                    to(target),
                ));
            }
        }
        places.extend(entries);
        let folder = self.engine.workspace.setup.topic_folder().unwrap_or_default();
        let invent = move |typed: &str| {
            let (label, target) = if typed.to_lowercase().ends_with(".md") {
                let path = if typed.contains('/') || typed.starts_with(char::is_uppercase) {
                    typed.to_owned()
                } else {
                    format!("{folder}{typed}")
                };
                (format!("new file {path}"), Target { path, ..Target::default() })
            } else {
                (
                    format!("new section {} › {typed}", links::file_name(&current)),
                    Target { path: current.clone(), section: Some(typed.into()), replaces: None },
                )
            };
            Some(Choice::new(&label, "", to(target)))
        };
        self.overlay = Some(
            Picker::menu(title, places)
                .searchable("A file, a section, words of an entry to replace, or a new name", invent)
                .into(),
        );
    }
}
