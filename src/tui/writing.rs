//! Every write shows its whole diff and the gauge first.

use ratatui::text::{Line, Span};

use super::action::{Action, View};
use super::app::{App, Ending};
use super::overlays::Pager;
use super::terminal::Errand;
use super::theme;
use super::widgets::{Ink, bar, diff_lines};
use super::worker::Wait;
use crate::budget::Gauge;
use crate::engine::{Applied, Engine, FileDiff, Preview, Route};
use crate::markdown::diff::Mark;
use crate::markdown::{plural, secrets};
use crate::review::{Proposal, State};

/// Whether the agent can be asked to make a write in memtend's place.
#[derive(Clone, Copy)]
enum HandOff {
    Possible,
    Impossible,
}

/// The gauge before and after, the warnings, and every changed line.
fn preview_lines(preview: &Preview, ink: Ink) -> Vec<Line<'static>> {
    let mut lines = vec![gauge_line("Before  ", &preview.before, ink), gauge_line("After   ", &preview.after, ink)];
    lines.extend(preview.warnings.iter().map(|warning| Line::styled(ink.line(warning), theme::WARNING)));
    if preview.diffs.len() > 1 {
        lines.push(Line::default());
        lines.extend(preview.diffs.iter().map(|diff| tally_line(diff, ink)));
    }
    for diff in &preview.diffs {
        lines.extend([Line::default(), Line::styled(ink.line(&diff.title()), theme::HEADING)]);
        lines.extend(diff_lines(diff, ink));
    }
    lines
}

fn gauge_line(label: &'static str, gauge: &Gauge, ink: Ink) -> Line<'static> {
    let mut spans = vec![Span::raw(label)];
    if let Some(meter) = gauge.tightest().and_then(|file| file.meter()).or(gauge.total()) {
        spans.extend(bar(meter, gauge.level(), 20));
    }
    spans.push(Span::styled(format!(" {}", ink.line(&gauge.summary())), theme::of_level(gauge.level())));
    spans.into()
}

/// How many lines a file gains and loses.
fn tally_line(diff: &FileDiff, ink: Ink) -> Line<'static> {
    let tally = |mark: Mark, style| {
        let count = diff.lines.iter().filter(|line| line.mark == mark).count();
        Span::styled(format!("{:>6}", format!("{}{count}", mark.sign())), style)
    };
    let title = format!("  {}", ink.line(&diff.title()));
    Line::from_iter([tally(Mark::Added, theme::GOOD), tally(Mark::Removed, theme::BAD), title.into()])
}

impl App {
    /// `write` is offered on Enter, or on a key of its own where it could get a file dropped from the prompt.
    fn confirm(
        &mut self,
        title: &str,
        preview: &Preview,
        hand_off: HandOff,
        write: impl Fn(&mut App, Route) + Clone + 'static,
    ) {
        let by = |route: Route| {
            let write = write.clone();
            move |app: &mut App| write(app, route)
        };
        let pager = Pager::new(title, preview_lines(preview, self.ink));
        let pager = match (preview.tracked.is_empty(), hand_off) {
            (true, HandOff::Possible) if preview.cards == 0 => {
                pager.offer("enter", "back to the queue", by(Route::Refuse))
            }
            (true, _) => pager.offer("enter", "write", by(Route::Refuse)),
            (false, HandOff::Possible) if preview.diffs.len() > preview.tracked.len() => {
                pager.offer("enter", "hand off, and write the other files", by(Route::HandOff))
            }
            (false, HandOff::Possible) => pager.offer("enter", "hand off to the agent", by(Route::HandOff)),
            (false, HandOff::Impossible) => pager,
        };
        let pager =
            if preview.tracked.is_empty() { pager } else { pager.offer("D", "write directly", by(Route::Direct)) };
        self.overlay = Some(pager.into());
    }

    pub fn preview_write(&mut self, then_quit: bool) {
        if self.cards.in_state(State::Approved) == 0 {
            if self.cards.in_state(State::HandedOff) > 0 {
                return self.apply(Route::HandOff, Vec::new(), false);
            }
            return self.say(format!(
                "Nothing is approved yet. Press {} for the queue.",
                self.keymap.label(Action::Show(View::Review))
            ));
        }
        self.request(
            Wait::ForAnswer,
            |engine| engine.preview(None),
            move |app, preview| {
                let title = match preview.cards {
                    0 => "Nothing can be written".into(),
                    count => format!("Write {}?", plural(count, "change")),
                };
                let shown = preview.proposals.clone();
                app.confirm(&title, &preview, HandOff::Possible, move |app, route| {
                    app.apply(route, shown.clone(), then_quit)
                });
            },
        );
    }

    /// Writes the cards that the person was shown, and no others.
    fn apply(&mut self, route: Route, shown: Vec<Proposal>, then_quit: bool) {
        let write = move |engine: &Engine| {
            let is_newly_tracked = route == Route::Refuse && !engine.preview(Some(shown.clone()))?.tracked.is_empty();
            (!is_newly_tracked).then(|| engine.apply(route, Some(&shown))).transpose()
        };
        self.request(Wait::ForReading, write, move |app, applied| match applied {
            Some(applied) => app.show_outcome(&applied, then_quit),
            // OpenClaw has begun to track a file since the preview, so there is a new choice to make.
            None => app.preview_write(then_quit),
        });
    }

    fn show_outcome(&mut self, applied: &Applied, then_quit: bool) {
        let summary = [applied.summary()].into_iter().chain(applied.notes.clone()).collect::<Vec<_>>().join(" ");
        self.written(summary.clone());
        if applied.operation.is_none() {
            self.say(summary);
        }
        match (applied.hand_off.clone(), applied.failure()) {
            (Some(message), failure) => {
                let own_part = self.notice.take().filter(|_| applied.operation.is_some());
                let advice = "Send this to the agent yourself, as a new message. The cards close when it is done.";
                let parts = [Some(advice.to_owned()), own_part, failure.map(|error| error.to_string())];
                self.say(parts.into_iter().flatten().collect::<Vec<_>>().join(" "));
                self.offer_copy("Message for the agent", message);
            }
            (None, Some(error)) => self.report(&error),
            (None, None) => self.ending = then_quit.then_some(Ending::Quit),
        }
    }

    pub fn offer_copy(&mut self, title: &str, text: String) {
        let pager = Pager::text(title, &text, self.ink);
        let copy = move |app: &mut App| {
            app.errand = Some(Errand::Copy(secrets::redact(&text).into_owned()));
            app.say("Sent to the terminal's clipboard.");
        };
        self.overlay = Some(pager.offer("enter", "copy", copy).into());
    }

    /// Decisions from before a write can no longer be taken back one by one.
    pub fn written(&mut self, summary: String) {
        self.steps.clear();
        self.cards.forget_decided();
        self.review.starts_over = true;
        self.say(format!("{summary} {} undoes it.", self.keymap.label(Action::Undo)));
    }

    pub fn preview_undo(&mut self, id: Option<u64>) {
        self.request(
            Wait::ForAnswer,
            move |engine| engine.preview_undo(id),
            |app, (operation, preview)| {
                let id = operation.id;
                let title = format!("Undo operation {id} ({})?", operation.summary);
                app.confirm(&title, &preview, HandOff::Impossible, move |app, route| app.undo(id, route));
            },
        );
    }

    fn undo(&mut self, id: u64, route: Route) {
        let undo = move |engine: &Engine| engine.undo(Some(id), route);
        self.request(Wait::ForReading, undo, move |app, _| {
            app.written(String::new());
            app.say(format!("Undid operation {id}. History can undo that too."));
        });
    }

    pub fn preview_restore(&mut self, id: String, file: Option<String>) {
        let title = format!("Restore {} from {id}?", file.as_deref().unwrap_or("all files"));
        let (asked_id, asked_file) = (id.clone(), file.clone());
        self.request(
            Wait::ForAnswer,
            move |engine| engine.preview_restore(&asked_id, asked_file.as_deref()),
            move |app, preview| {
                if preview.diffs.is_empty() {
                    return app.say("The files are as the snapshot has them.");
                }
                let shown = preview.diffs.clone();
                app.confirm(&title, &preview, HandOff::Impossible, move |app, route| {
                    let (id, file, shown) = (id.clone(), file.clone(), shown.clone());
                    app.request(
                        Wait::ForReading,
                        move |engine| engine.restore(&id, file.as_deref(), route, Some(&shown)),
                        |app, _| app.written("Restored.".into()),
                    );
                });
            },
        );
    }

    /// Queues the fit, and offers to write it together with what is approved already.
    pub fn fit(&mut self) {
        let approved: Vec<Proposal> = self
            .cards
            .all()
            .iter()
            .filter(|card| card.state == State::Approved)
            .map(|card| card.proposal.clone())
            .collect();
        let plan = move |engine: &Engine| {
            let fit = engine.fit(&engine.look(engine.list(), None))?;
            let others = approved.into_iter().filter(|other| fit.proposals.iter().all(|own| own.id != other.id));
            let preview = engine.preview(Some(others.chain(fit.proposals.iter().cloned()).collect()))?;
            Ok((fit, preview))
        };
        self.request(Wait::ForReading, plan, |app, (fit, mut preview)| {
            if fit.proposals.is_empty() {
                app.overlay = Some(Pager::text("Fit to budget", &fit.notes.join("\n\n"), app.ink).into());
                return;
            }
            preview.warnings.extend(fit.notes);
            let shown = preview.proposals.clone();
            app.say("No fact is deleted. Esc leaves these in the queue, to decide one by one.");
            app.confirm(
                &format!("Fit to budget: write {}?", plural(preview.cards, "change")),
                &preview,
                HandOff::Possible,
                move |app, route| {
                    app.decide(fit.proposals.clone(), State::Approved);
                    app.apply(route, shown.clone(), false);
                },
            );
        });
    }

    pub fn quit(&mut self) {
        let leave = |app: &mut App| app.ending = Some(Ending::Quit);
        match self.cards.in_state(State::Approved) {
            0 => leave(self),
            count => {
                let text = format!(
                    "You approved {} that memtend has not written yet.\n\nWrite them now, or keep them for next time?",
                    plural(count, "change")
                );
                let pager = Pager::text("Quit?", &text, self.ink).offer("w", "write", |app| app.preview_write(true));
                self.overlay = Some(pager.offer("k q ctrl-c", "keep and quit", leave).into());
            }
        }
    }
}
