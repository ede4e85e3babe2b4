//! Decisions: shown at once, saved in the background, and each can be taken back.

use std::sync::Arc;

use super::action::Action;
use super::app::App;
use super::overlays::Pager;
use super::worker::Wait;
use crate::engine::{Chosen, Verdict};
use crate::markdown::plural;
use crate::review::{Card, Caution, Finding, Proposal, State};

pub enum Step {
    /// The cards as they were. One that didn't exist is `Withdrawn`.
    Cards(Vec<(Proposal, State)>),
    Finding(Finding),
    /// A line was added to this file, for good. Without this step, an older one would be taken back in its place.
    Appended(String),
}

impl App {
    /// Decides without leaving a step to take back.
    pub fn record(&mut self, decided: Vec<(Proposal, State)>) {
        let Some(look) = self.look.clone() else { return };
        if let Err(error) = self.engine.check_may_write() {
            return self.report(&error);
        }
        let window = self.engine.window_to_keep(&look, self.cards.all());
        self.keeping_selected_card(|app| app.cards.put(&decided, &look));
        // A detector's card that is open and untouched needs no record: it is found again.
        let is_pristine = |proposal: &Proposal| proposal.is_detected() && !proposal.edited && !proposal.is_from_fit();
        let stored = |(proposal, state): (Proposal, State)| {
            if state == State::Open && is_pristine(&proposal) {
                (proposal, State::Withdrawn)
            } else {
                (proposal, state)
            }
        };
        let decided: Vec<_> = decided.into_iter().map(stored).collect();
        self.request(Wait::No, move |engine| engine.decide(&decided, window), |_, ()| {});
    }

    /// A card as it is now, for taking a change of it back.
    pub fn as_it_is(&self, proposal: &Proposal) -> (Proposal, State) {
        self.cards
            .get(&proposal.id)
            .map_or_else(|| (proposal.clone(), State::Withdrawn), |card| (card.proposal.clone(), card.state))
    }

    pub fn decide(&mut self, proposals: Vec<Proposal>, state: State) {
        self.steps.push(Step::Cards(proposals.iter().map(|proposal| self.as_it_is(proposal)).collect()));
        self.record(proposals.into_iter().map(|proposal| (proposal, state)).collect());
    }

    /// Approves one proposal, and then calls `then`. It asks first about an identity file, and refuses an overlap.
    pub fn approve(&mut self, proposal: Proposal, then: fn(&mut App)) {
        let Some(look) = self.look.clone() else { return };
        let is_stale = self.engine.is_stale(&look, &proposal)
            || self
                .cards
                .get(&proposal.id)
                .is_some_and(|card| card.proposal == proposal && card.cautions.contains(&Caution::Stale));
        if let Some(fresh) = is_stale.then(|| self.engine.edit_afresh(&look, &proposal)).flatten() {
            return self.offer_fresh_edit(proposal, fresh, then);
        }
        let cautions =
            proposal.cautions(&look.context()).into_iter().chain(is_stale.then_some(Caution::Stale)).collect();
        let card = Card { proposal, state: State::Open, cautions };
        let mut vetted = self.engine.vet(&look, self.cards.all(), &[&card], Chosen::OneByOne);
        let Some(proposal) = vetted.approved.pop() else {
            let Some((_, caution)) = vetted.skipped.pop() else { return };
            let which = if caution == Caution::Stale { "this card" } else { "one of the two" };
            return self.say(format!("Not approved: {caution}. Dismiss {which} in Review."));
        };
        let target = proposal.target().unwrap_or_default().to_owned();
        let go_on = move |app: &mut App| {
            app.decide(vec![proposal.clone()], State::Approved);
            then(app);
        };
        if card.cautions.contains(&Caution::Identity(target.clone())) {
            let text = format!(
                "{target} is an identity file: it {}.\n\nWhat you put there can reach people and agents beyond your own chat.",
                self.audience(&target)
            );
            self.overlay = Some(
                Pager::text("Write to an identity file?", &text, self.ink).offer("enter", "yes, approve", go_on).into(),
            );
        } else {
            go_on(self);
        }
    }

    /// The agent has changed an entry that the person was editing.
    fn offer_fresh_edit(&mut self, stale: Proposal, fresh: Proposal, then: fn(&mut App)) {
        let mut lines = vec!["The entry changed while you edited it. Your text would replace what it says now:".into()];
        lines.extend(self.change_lines(&fresh));
        let replace = move |app: &mut App| {
            app.record(vec![(stale.clone(), State::Withdrawn)]);
            app.approve_or_keep(fresh.clone(), then);
        };
        self.overlay =
            Some(Pager::new("Replace the newer text?", lines).offer("enter", "yes, approve", replace).into());
    }

    /// Decides every open card in sight.
    pub fn decide_all(&mut self, verdict: Verdict) {
        let Some(look) = self.look.as_ref().map(Arc::clone) else { return };
        let open: Vec<&Card> = self.shown_cards().into_iter().filter(|card| card.state == State::Open).collect();
        let (proposals, skipped) = match verdict {
            Verdict::Approve => {
                let vetted = self.engine.vet(&look, self.cards.all(), &open, Chosen::InBulk);
                (vetted.approved, vetted.skipped)
            }
            // Dismissing what is left of the week mustn't cost the fix for a secret or a loss.
            _ => (
                open.into_iter()
                    .filter(|card| verdict != Verdict::Dismiss || !card.kind.is_rescue())
                    .map(|card| card.proposal.clone())
                    .collect(),
                Vec::new(),
            ),
        };
        let state = self.engine.state_after(verdict);
        let done = format!(
            "{} {}. {} takes that back.",
            plural(proposals.len(), "card"),
            state.name(),
            self.keymap.label(Action::Undo)
        );
        if !proposals.is_empty() {
            self.decide(proposals, state);
        }
        if skipped.is_empty() {
            return self.say(done);
        }
        let list: String = skipped
            .iter()
            .map(|(proposal, caution)| format!("\n- {} \"{}\": {caution}", proposal.kind, proposal.title))
            .collect();
        self.overlay = Some(
            Pager::text("Approved in bulk", &format!("{done}\n\nThese need a look of their own:\n{list}"), self.ink)
                .into(),
        );
    }

    /// Takes back the last decision, or else offers to undo the last write.
    pub fn take_back(&mut self) {
        match self.steps.pop() {
            None if self.history.is_blank() => self.say("There is nothing to take back."),
            None => self.preview_undo(None),
            Some(Step::Appended(path)) => self.say(format!("A line that was added to {path} can't be taken back.")),
            Some(Step::Finding(finding)) => {
                self.say("The finding is back.");
                let id = finding.id.clone();
                self.request(
                    Wait::ForReading,
                    |engine| engine.decide_findings(&[finding], State::Withdrawn),
                    |_, ()| {},
                );
                self.after_reading(move |app| app.select_finding(|finding| finding.id == id));
            }
            Some(Step::Cards(cards)) => {
                let Some((first, _)) = cards.first().cloned() else { return };
                self.say(if cards.len() == 1 {
                    format!("Took back: {}", first.title)
                } else {
                    format!("Took back {}.", plural(cards.len(), "decision"))
                });
                self.record(cards);
                self.return_to(&first);
            }
        }
    }

    /// Puts the cursors back on what a card is about, wherever that stands by now.
    fn return_to(&mut self, card: &Proposal) {
        self.select_card(&card.id);
        self.select_finding(|finding| finding.card.as_ref() == Some(&card.id));
        let (Some(look), Some(source)) = (self.look.clone(), card.sources.first()) else { return };
        let entry = source.anchor.as_ref().and_then(|anchor| look.context().entry(&source.place.path, anchor));
        let Some(entry) = entry else { return };
        self.select_note(entry);
        if let Some(reader) = self.tiers.reader.as_mut().filter(|reader| reader.file.path == entry.path()) {
            reader.go_to_line(entry.line);
        }
    }
}
