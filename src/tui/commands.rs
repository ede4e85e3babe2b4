//! Actions that belong to no view. Most are reached through the palette.

use super::action::{Action, View};
use super::app::{App, Ending};
use super::deciding::Step;
use super::overlays::{AsCard, Choice, Editor, Pager, Picker};
use super::worker::Wait;
use crate::engine::{Engine, RecordKind};
use crate::error::Result;
use crate::markdown::{plural, syntax};
use crate::review::State;
use crate::runtime::Runtime;
use crate::workspace::{LayoutName, Place, Role};

impl App {
    pub fn run_command(&mut self, action: Action) {
        match action {
            Action::Fit => self.fit(),
            Action::Runtime => self.offer_runtimes(),
            Action::Init => self.offer_layouts(),
            Action::Snapshot => self.request_slow(
                Wait::ForReading,
                "Backing up",
                |engine, progress| engine.snapshot(progress),
                |app, (snapshot, is_new)| {
                    app.say(if is_new {
                        format!("Made snapshot {}.", snapshot.id)
                    } else {
                        format!("Nothing has changed since snapshot {}.", snapshot.id)
                    });
                },
            ),
            Action::Dream => self.request_slow(
                Wait::ForReading,
                "Backing up",
                |engine, progress| engine.dream(progress),
                |app, dream| {
                    app.say(format!(
                        "Snapshot {}, {}, {} applied.",
                        dream.snapshot,
                        plural(dream.findings.len(), "finding"),
                        dream.applied
                    ));
                },
            ),
            Action::Purge => self.offer_purge(),
            Action::Log => {
                self.ask("Add to today's log", Some(self.listing.log_path(self.engine.today())), |engine, text| {
                    engine.log(&engine.list(), text)
                })
            }
            Action::AddNote => {
                self.ask("Add a note to NEXT.md", Some(self.listing.path_for(Role::Next)), |engine, text| {
                    engine.add_next(&engine.list(), text)
                })
            }
            Action::AddProject => self.ask("The new project's name", None, |engine, name| {
                Ok(Place::at(&engine.add_record(RecordKind::Project, name)?, 1))
            }),
            Action::AddAgent => self.ask("The new sub-agent's name", None, |engine, name| {
                Ok(Place::at(&engine.add_record(RecordKind::Agent, name)?, 1))
            }),
            Action::AddMessage => self.ask("Add a message, as role: text", None, |engine, text| {
                let (role, said) = syntax::leading_label(text).unwrap_or(("user", text));
                Ok(Place::at(&engine.add_message(None, role, said)?, usize::MAX))
            }),
            Action::EndConversation => self.request(
                Wait::ForReading,
                |engine| engine.end_session(None),
                |app, (path, messages)| {
                    app.written(format!("Filed {} as {path}.", plural(messages, "message")));
                },
            ),
            Action::Resume => match self.engine.resume(&self.listing) {
                Some(prompt) => self.offer_copy("Resume", prompt),
                None => self.say("There is no recent conversation to resume."),
            },
            Action::Organize => self.request(
                Wait::ForReading,
                |engine| engine.organize(&engine.look(engine.list(), None)),
                |app, cards| {
                    app.say(format!("Queued {} of loose files.", plural(cards.len(), "move")));
                    app.review.wanted = cards.first().map(|card| card.id.clone());
                    app.show(View::Review);
                },
            ),
            Action::Reflect => self.offer_reflection(),
            _ => {}
        }
    }

    /// Asks for a text, has `add` write it, and goes to its place. Until then it is a card for `draft_path`.
    fn ask(&mut self, title: &str, draft_path: Option<String>, add: fn(&Engine, &str) -> Result<Place>) {
        self.notice = self.engine.first_run_warning("memory/");
        let as_card =
            draft_path.clone().map(|path| -> AsCard { Box::new(move |app, text| app.adding(text, &path, None)) });
        let editor = Editor::asking(title, as_card, move |app, text| {
            let draft = draft_path.and_then(|path| app.adding(&text, &path, None));
            let done = move |app: &mut App, added: Result<Place>| match added {
                Ok(place) => {
                    // Only what could wait as a card is a plain append. The rest are operations.
                    match draft {
                        Some(_) => app.steps.push(Step::Appended(place.path.clone())),
                        None => app.steps.clear(),
                    }
                    app.say(format!("Added to {}.", place.path));
                    app.tiers.wanted = Some(place);
                }
                Err(error) => {
                    app.record(draft.into_iter().map(|draft| (draft, State::Open)).collect());
                    app.report(&error);
                }
            };
            app.request(Wait::ForReading, move |engine| Ok(add(engine, &text)), done);
        });
        self.overlay = Some(editor.into());
    }

    pub fn offer_layouts(&mut self) {
        let choice = |layout: LayoutName| {
            let about =
                clap::ValueEnum::to_possible_value(&layout).and_then(|value| value.get_help().map(ToString::to_string));
            Choice::new(layout.name(), &about.unwrap_or_default(), move |app| {
                app.request(
                    Wait::ForReading,
                    move |engine| engine.init(layout),
                    |app, created| match created.len() {
                        0 => app.say("Every file of that layout is there already."),
                        count => app.written(format!("Created {}.", plural(count, "file"))),
                    },
                );
            })
        };
        let title = if self.listing.files.is_empty() {
            "No memory files here yet. Start a layout?"
        } else {
            "Create a layout's missing files"
        };
        self.notice = self
            .engine
            .first_run_warning("memory/")
            .or(Some("Nothing is overwritten. To look around first, quit and run `memtend demo`.".into()));
        self.overlay = Some(Picker::menu(title, LayoutName::ALL.map(choice).into()).into());
    }

    fn offer_runtimes(&mut self) {
        let choice = |runtime: Runtime| {
            let note = if runtime == self.gauge.runtime { "in use" } else { "" };
            Choice::new(runtime.title(), note, move |app| app.ending = Some(Ending::Reopen(runtime)))
        };
        self.overlay = Some(Picker::menu("Which runtime loads these files?", Runtime::ALL.map(choice).into()).into());
    }

    fn offer_purge(&mut self) {
        self.request(
            Wait::ForAnswer,
            |engine| engine.plan_purge(None),
            |app, plan| {
                let pager = Pager::text("Purge", &plan.describe(&app.engine), app.ink);
                let has_work = !plan.paths(&app.engine).is_empty();
                let purge = move |app: &mut App| {
                    let plan = plan.clone();
                    app.request(
                        Wait::ForReading,
                        move |engine| engine.purge(&plan),
                        |app, ()| {
                            app.history.forget_diff();
                            app.say("Purged.");
                        },
                    );
                };
                app.overlay =
                    Some(if has_work { pager.offer("y", "purge; this can't be undone", purge) } else { pager }.into());
            },
        );
    }

    fn offer_reflection(&mut self) {
        self.request(
            Wait::ForAnswer,
            |engine| engine.reflect(None, None),
            |app, report| {
                let (pager, report) =
                    (Pager::text("Reflection", &report.to_markdown(), app.ink), std::sync::Arc::new(report));
                let save = move |app: &mut App| {
                    let report = std::sync::Arc::clone(&report);
                    app.request(
                        Wait::ForReading,
                        move |engine| engine.save_report(&report),
                        |app, path| app.written(format!("Saved {path}.")),
                    );
                };
                app.overlay = Some(pager.offer("s", "save in reflective/", save).into());
            },
        );
    }
}
