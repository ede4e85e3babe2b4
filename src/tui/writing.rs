//! Every write shows its whole diff and the gauge first.

use ratatui::text::{Line, Span};

use super::action::{Action, View};
use super::app::{App, Ending};
use super::overlays::Pager;
use super::terminal::Errand;
use super::theme;
use super::widgets::{bar, diff_lines};
use super::worker::Wait;
use crate::budget::Gauge;
use crate::engine::{Applied, Engine, FileDiff, Preview, Route};
use crate::markdown::diff::Mark;
use crate::markdown::plural;
use crate::review::{Proposal, State};

impl App {
    /// `write` is offered on Enter, or on a key of its own where it could get a file dropped from the prompt.
    fn confirm(
        &mut self,
        title: &str,
        preview: &Preview,
        can_hand_off: bool,
        write: impl Fn(&mut App, Route) + Clone + 'static,
    ) {
        let gauge_line = |label: &'static str, gauge: &Gauge| {
            let meter = gauge.tightest().and_then(|file| file.meter()).or(gauge.total());
            let summary = Span::styled(format!(" {}", self.ink.line(&gauge.summary())), theme::of_level(gauge.level()));
            Line::from_iter(
                [Span::raw(label)]
                    .into_iter()
                    .chain(meter.map(|meter| bar(meter, gauge.level(), 20)).unwrap_or_default())
                    .chain([summary]),
            )
        };
        let mut lines = vec![gauge_line("Before  ", &preview.before), gauge_line("After   ", &preview.after)];
        lines.extend(preview.warnings.iter().map(|warning| Line::styled(self.ink.line(warning), theme::WARNING)));
        let tally = |diff: &FileDiff| {
            let count = |mark: Mark| {
                format!(
                    "{:>6}",
                    format!("{}{}", mark.sign(), diff.lines.iter().filter(|line| line.mark == mark).count())
                )
            };
            let counts =
                [Span::styled(count(Mark::Added), theme::GOOD), Span::styled(count(Mark::Removed), theme::BAD)];
            Line::from_iter(counts.into_iter().chain([format!("  {}", self.ink.line(&diff.title())).into()]))
        };
        if preview.diffs.len() > 1 {
            lines.extend([Line::default()].into_iter().chain(preview.diffs.iter().map(tally)));
        }
        for diff in &preview.diffs {
            lines.extend([Line::default(), Line::styled(self.ink.line(&diff.title()), theme::HEADING)]);
            lines.extend(diff_lines(diff, self.ink));
        }
        let by = |route: Route| {
            let write = write.clone();
            move |app: &mut App| write(app, route)
        };
        let pager = Pager::new(title, lines);
        let pager = match (preview.tracked.is_empty(), can_hand_off) {
            (true, _) => pager.offer("enter", "write", by(Route::Refuse)),
            (false, true) => pager.offer("enter", "hand off to the agent", by(Route::HandOff)),
            (false, false) => pager,
        };
        let pager = if preview.tracked.is_empty() {
            pager
        } else {
            pager.offer("D", "write directly, at that risk", by(Route::Direct))
        };
        self.overlay = Some(pager.into());
    }

    pub fn preview_write(&mut self, then_quit: bool) {
        if self.cards.in_state(State::Approved) == 0 {
            if self.cards.in_state(State::HandedOff) > 0 {
                return self.apply(Route::HandOff, false);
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
                app.confirm(
                    &format!("Write {}?", plural(preview.cards, "change")),
                    &preview,
                    true,
                    move |app, route| app.apply(route, then_quit),
                );
            },
        );
    }

    fn apply(&mut self, route: Route, then_quit: bool) {
        self.request(
            Wait::ForReading,
            move |engine| engine.apply(route),
            move |app, applied: Applied| {
                app.written(applied.summary());
                match (applied.hand_off.clone(), applied.failure()) {
                    (Some(message), failure) => {
                        app.say(
                            failure.map_or(
                                "Send this to the agent yourself, as a new message. The cards close when it is done."
                                    .into(),
                                |error| error.to_string(),
                            ),
                        );
                        app.offer_copy("Message for the agent", message);
                    }
                    (None, Some(error)) => app.report(&error),
                    (None, None) => app.ending = then_quit.then_some(Ending::Quit),
                }
            },
        );
    }

    pub fn offer_copy(&mut self, title: &str, text: String) {
        let pager = Pager::text(title, &text, self.ink);
        let copy = move |app: &mut App| {
            app.errand = Some(Errand::Copy(crate::markdown::secrets::redact(&text).into_owned()));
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
                app.confirm(
                    &format!("Undo operation {id}? {}", operation.summary),
                    &preview,
                    false,
                    move |app, route| {
                        app.request(
                            Wait::ForReading,
                            move |engine| engine.undo(Some(id), route),
                            move |app, _| {
                                app.written(String::new());
                                app.say(format!("Undid operation {id}. History can undo that too."));
                            },
                        );
                    },
                );
            },
        );
    }

    pub fn preview_restore(&mut self, id: String, file: Option<String>) {
        let (title, asked) =
            (format!("Restore {} from {id}?", file.as_deref().unwrap_or("all files")), (id.clone(), file.clone()));
        self.request(
            Wait::ForAnswer,
            move |engine| engine.preview_restore(&asked.0, asked.1.as_deref()),
            move |app, preview| {
                if preview.diffs.is_empty() {
                    return app.say("The files are as the snapshot has them.");
                }
                app.confirm(&title, &preview, false, move |app, route| {
                    let (id, file) = (id.clone(), file.clone());
                    app.request(
                        Wait::ForReading,
                        move |engine| engine.restore(&id, file.as_deref(), route),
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
            app.say("No fact is deleted. Esc leaves these in the queue, to decide one by one.");
            app.confirm(
                &format!("Fit to budget: write {}?", plural(preview.cards, "change")),
                &preview,
                true,
                move |app, route| {
                    app.decide(fit.proposals.clone(), State::Approved);
                    app.apply(route, false);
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
                let pager = Pager::text("Quit", &text, self.ink).offer("w", "write", |app| app.preview_write(true));
                self.overlay = Some(pager.offer("k q ctrl-c", "keep and quit", leave).into());
            }
        }
    }
}
