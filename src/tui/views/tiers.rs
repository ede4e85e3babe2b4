//! The Tiers view: reading files, and acting on the entry under the cursor.

use std::sync::Arc;

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::Span;

use super::{Focus, side_by_side};
use crate::budget::FileGauge;
use crate::engine::Engine;
use crate::markdown::{byte_size, plural};
use crate::review::{State, manual};
use crate::tui::action::{Action, View};
use crate::tui::app::App;
use crate::tui::overlays::{Choice, Editor, Picker};
use crate::tui::theme;
use crate::tui::widgets::{Cursor, Marks, Pane, Reader};
use crate::tui::worker::Wait;
use crate::workspace::{File, Listed, Place, Role};

#[derive(Default)]
pub struct Tiers {
    pub reader: Option<Reader>,
    /// A place to go to once the next reading has it.
    pub wanted: Option<Place>,
    /// How far each pane is scrolled.
    pub(super) cursors: Vec<Cursor>,
    /// Why the selected file can't be shown.
    problem: Option<String>,
}

impl App {
    /// Every file, in the order of the panes.
    fn files_in_order(&self) -> impl Iterator<Item = &Listed> {
        self.tier_summaries.iter().flat_map(|tier| &tier.members).map(|&at| &self.listing.files[at])
    }

    /// The row of each tier's first file, and which tier has the selection.
    pub(super) fn tier_starts(&self) -> (Vec<usize>, usize) {
        let starts = self.tier_summaries.iter().scan(0, |next, tier| Some(std::mem::replace(next, *next + tier.files)));
        let starts: Vec<usize> = starts.collect();
        let selected = starts.partition_point(|start| *start <= self.selected(View::Tiers)).saturating_sub(1);
        (starts, selected)
    }

    fn select_file(&mut self, path: &str) -> bool {
        let (row, count) = (self.files_in_order().position(|file| file.path == path), self.listing.files.len());
        let list = &mut self.panes[View::Tiers as usize].list;
        list.at = row.unwrap_or(list.at);
        list.set_count(count);
        self.open_selected_file();
        row.is_some()
    }

    /// The long-term file, at its first unseen line.
    pub fn open_first_file(&mut self) {
        let path = self.listing.long_term_path();
        self.select_file(&path);
        let unseen = self.gauge.file(&path).and_then(|file| file.hidden.first()).map(|(first, _)| *first);
        if let (Some(line), Some(reader)) = (unseen, &mut self.tiers.reader) {
            reader.go_to_line(line);
        }
    }

    pub fn open_selected_file(&mut self) {
        let read = self.files_in_order().nth(self.selected(View::Tiers)).map(|listed| self.engine.read(listed));
        self.tiers.problem = read.as_ref().and_then(|read| read.as_ref().err()).map(ToString::to_string);
        match (read.and_then(Result::ok), &mut self.tiers.reader) {
            (Some(file), Some(reader)) if reader.file.path == file.path && reader.file.text() == file.text() => {}
            (Some(file), Some(reader)) if reader.file.path == file.path => reader.replace(file),
            (file, reader) => *reader = file.map(Reader::new),
        }
    }

    /// Keeps the selection on its file when the listing has changed.
    pub fn follow_files(&mut self) {
        match (self.tiers.wanted.take(), self.tiers.reader.as_ref().map(|reader| reader.file.path.clone())) {
            (Some(place), _) => self.go_to(&place),
            (None, Some(path)) => drop(self.select_file(&path)),
            (None, None) => self.open_first_file(),
        }
    }

    pub fn go_to(&mut self, place: &Place) {
        if !self.select_file(&place.path) {
            return self.say(format!("{} is not among the memory files.", place.path));
        }
        self.show(View::Tiers);
        self.panes().focus = Focus::Detail;
        if let Some(reader) = &mut self.tiers.reader {
            reader.go_to_line(place.line);
        }
    }

    pub fn applies_in_tiers(&self, action: Action) -> bool {
        if action == Action::NewEntry {
            return self.tiers.reader.as_ref().is_some_and(|reader| !reader.file.is_raw_record());
        }
        let entry = self.tiers.reader.as_ref().and_then(Reader::entry);
        entry.is_some_and(|entry| match action {
            Action::Related => true,
            Action::Promote => entry.path() != self.listing.long_term_path(),
            _ => !entry.file.is_raw_record(),
        })
    }

    pub fn update_tiers(&mut self, action: Action) -> bool {
        let is_reading = self.has_focus(Focus::Detail);
        match (action, &mut self.tiers.reader) {
            (Action::Go(motion), Some(reader)) if is_reading => reader.go(motion),
            (Action::Scroll(motion), Some(reader)) => reader.scroll(motion),
            (Action::Go(motion), _) => {
                self.panes().list.go(motion);
                self.open_selected_file();
            }
            (Action::PreviousTier | Action::NextTier, _) => self.go_to_other_tier(action == Action::NextTier),
            (Action::NewEntry, Some(reader)) if reader.file.is_raw_record() => self.run_command(Action::Log),
            (Action::NewEntry, Some(_)) => self.ask_for_entry(),
            (Action::Categorize, Some(_)) => self.offer_types(),
            (
                Action::Promote | Action::Move | Action::Remove | Action::Edit | Action::EditOutside | Action::Related,
                _,
            ) => self.act_on_entry(action),
            _ => return false,
        }
        true
    }

    fn go_to_other_tier(&mut self, is_forward: bool) {
        let (starts, current) = self.tier_starts();
        if let Some(start) = starts.get(if is_forward { current + 1 } else { current.saturating_sub(1) }) {
            self.panes().select(*start);
            self.open_selected_file();
        }
    }

    fn act_on_entry(&mut self, action: Action) {
        let under_cursor = self
            .tiers
            .reader
            .as_ref()
            .filter(|reader| reader.entry().is_some())
            .map(|reader| (Arc::clone(&reader.file), reader.cursor));
        let (Some((file, index)), Some(look)) = (under_cursor, self.look.clone()) else {
            return self.say("There is no entry here.");
        };
        let (entry, context, name) = (file.entry(index), look.context(), self.engine.caller.name.clone());
        let long_term = self.listing.long_term_path();
        match (action, Engine::check_editable(&file)) {
            (Action::Related, _) => self.open_related(entry.place(), entry.text()),
            (Action::Promote, _) => {
                let proposal = manual::promote(&context, entry, None, None, &name);
                let has_it = |target: &File| !target.document.entries_saying(proposal.text()).is_empty();
                if file.path == long_term || context.file(&long_term).is_some_and(has_it) {
                    return self.say(format!("This is in {long_term} already."));
                }
                self.approve(proposal, Self::after_decision);
            }
            (_, Err(error)) => self.say(error.to_string()),
            (Action::Remove, _) => self.approve(manual::remove(entry, &name), Self::after_decision),
            (Action::Move, _) => {
                let proposal = manual::relocate(&context, entry, &file.path, None, &name);
                self.choose_target("Move to", proposal, |app, moved| app.approve(moved, Self::after_decision));
            }
            _ => {
                // An edit that is still unwritten goes on from where it was.
                let fresh = manual::edit(entry, &entry.block(), &name);
                self.edit_draft(
                    self.cards.get(&fresh.id).map_or(fresh, |card| card.proposal.clone()),
                    action == Action::EditOutside,
                );
            }
        }
    }

    /// The new entry goes under the heading that the cursor is under.
    fn ask_for_entry(&mut self) {
        let Some(reader) = &self.tiers.reader else { return };
        let path = reader.file.path.clone();
        let section = reader
            .entry()
            .map(|entry| entry.file.document.section_name(entry.section))
            .filter(|heading| !heading.is_empty());
        let title =
            format!("New entry in {path}{}", section.as_ref().map(|title| format!(" › {title}")).unwrap_or_default());
        let card = move |app: &App, text: &str| app.adding(text, &path, section.as_deref());
        let as_card = Box::new(card.clone());
        let add = move |app: &mut App, text: String| {
            if let Some(card) = card(app, &text) {
                app.approve_or_keep(card, |_| {});
            }
        };
        self.overlay = Some(Editor::asking(&title, Some(as_card), add).into());
    }

    fn offer_types(&mut self) {
        let Some(file) = self.tiers.reader.as_ref().map(|reader| Arc::clone(&reader.file)) else { return };
        let types = [
            (Role::Episodic, "What happened, and when?"),
            (Role::Semantic, "What is true?"),
            (Role::Procedural, "How is it done?"),
        ];
        let choices = types.map(|(role, question)| {
            let file = Arc::clone(&file);
            Choice::new(&format!("{role:?}"), question, move |app| {
                let Some(look) = app.look.clone() else { return };
                let path = file.path.clone();
                let queue = move |engine: &Engine| engine.categorize(&look, &path, role);
                app.request(Wait::ForAnswer, queue, |app, proposal| app.approve(proposal, |_| {}));
            })
        });
        self.overlay = Some(Picker::menu(&format!("Move {} to", file.name()), choices.into()).into());
    }

    pub fn draw_tiers(&mut self, frame: &mut Frame, area: Rect) {
        if self.tier_summaries.is_empty() {
            let advice = format!(
                "There are no memory files here.\n\nType {} and Enter to start a layout, or quit and run `memtend demo`.",
                self.keymap.label(Action::Init)
            );
            return self.draw_empty(frame, area, "Tiers", &advice);
        }
        let [list, detail] = side_by_side(area, if area.width > 110 { 28 } else { 35 });
        self.draw_tier_panes(frame, list);
        let is_focused = self.has_focus(Focus::Detail);
        if let Some(empty) = self.tiers.reader.as_ref().filter(|reader| reader.file.text().trim().is_empty()) {
            let advice = format!("This file is empty. Press {} to add an entry.", self.keymap.label(Action::NewEntry));
            return self.draw_empty(frame, detail, &self.ink.line(&empty.file.path), &advice);
        }
        let Some(reader) = &mut self.tiers.reader else {
            let problem = self.ink.line(self.tiers.problem.as_deref().unwrap_or_default());
            return self.draw_empty(frame, detail, "Unreadable", &problem);
        };
        let path = &reader.file.path;
        let gauge = self.gauge.file(path);
        let sources =
            self.cards.all().iter().filter(|card| card.state == State::Approved).flat_map(|card| &card.sources);
        let approved: Vec<_> = sources
            .filter(|source| source.place.path == *path && source.anchor.is_some())
            .map(|source| (source.place.line, source.place.end_line))
            .collect();
        let marks = Marks {
            ink: self.ink,
            is_focused,
            hidden: gauge.map_or(&[], |file| &file.hidden),
            approved: &approved,
            query: None,
        };
        let pane = Pane::new(self.ink.line(path), is_focused).corner(vec![size_of_file(&reader.file, gauge)]);
        reader.draw(frame, detail, &pane, &mut self.spots, &mut self.highlights, &marks);
    }
}

/// Against its cap, if it has one.
fn size_of_file(file: &File, gauge: Option<&FileGauge>) -> Span<'static> {
    match gauge.and_then(|gauge| Some((gauge, gauge.meter()?))) {
        Some((gauge, meter)) if gauge.sets_level => Span::styled(meter.to_string(), theme::of_level(gauge.level())),
        Some((_, meter)) => meter.to_string().into(),
        None => format!("{} · {}", plural(file.document.entries.len(), "entry"), byte_size(file.stamp.size)).into(),
    }
}
