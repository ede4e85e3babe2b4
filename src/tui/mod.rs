//! The terminal UI: state in [`App`], one [`action::Action`] enum, `update` and `draw`. It holds no rule of its own.

mod action;
mod app;
mod cards;
mod chooser;
mod commands;
mod deciding;
mod footer;
mod frame;
mod highlight;
mod keys;
mod lookup;
mod overlays;
mod terminal;
mod theme;
mod update;
mod views;
mod watch;
mod widgets;
mod worker;
mod writing;

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use app::{App, Ending};
use crossterm::event::Event;
use keys::Keymap;
use terminal::Screen;

use crate::engine::{Caller, Engine};
use crate::error::Result;
use crate::platform::Signal;
use crate::runtime::Place;

pub enum Start {
    Open(Box<Engine>),
    /// No workspace is near, so the person picks one of these, or starts one.
    Choose(Vec<Place>, Box<Caller>),
}

/// All that can wake the UI. Between messages it uses no CPU.
enum Message {
    Input {
        event: Event,
        more_waiting: bool,
    },
    Signal(Signal),
    /// The outcome of work on another thread.
    Done(Box<dyn FnOnce(&mut App) + Send>),
}

/// A way for other threads to reach the UI.
#[derive(Clone)]
struct Mailbox(Sender<Message>);

impl Mailbox {
    fn post(&self, update: impl FnOnce(&mut App) + Send + 'static) {
        // If the UI has closed, nobody wants the result.
        let _ = self.0.send(Message::Done(Box::new(update)));
    }
}

/// How long typing has to pause before a draft is saved.
const AUTOSAVE_DELAY: Duration = Duration::from_millis(250);

pub fn run(start: Start) -> Result<()> {
    let (sender, inbox) = mpsc::channel();
    if let Start::Open(engine) = &start {
        Keymap::new(&engine.workspace.settings.keys)?;
    }
    let mut screen = Screen::open(sender.clone())?;
    let mut engine = match start {
        Start::Open(engine) => *engine,
        Start::Choose(places, caller) => match chooser::choose(&mut screen, &inbox, &places, &caller.host)? {
            Some(root) => Engine::open(&root, *caller)?,
            None => return Ok(()),
        },
    };
    loop {
        let mut app = App::new(Arc::new(engine), Mailbox(sender.clone()))?;
        let ending = event_loop(&mut app, &mut screen, &inbox);
        app.save_draft();
        let Ok(Ending::Reopen(runtime)) = ending else {
            drop(screen);
            return ending.and(app.close(&inbox));
        };
        let (root, caller) = (app.engine.workspace.root.clone(), app.engine.caller.clone());
        app.close(&inbox)?;
        engine = Engine::open(&root, Caller { runtime: Some(runtime), ..caller })?;
    }
}

fn event_loop(app: &mut App, screen: &mut Screen, inbox: &Receiver<Message>) -> Result<Ending> {
    // A key that comes while its data is loading waits for it, so that fast typing is never lost or misread.
    let mut waiting: Option<Event> = None;
    let mut is_mid_burst = false;
    loop {
        if let Some(event) = waiting.take_if(|event| app.is_ready_for(event)) {
            app.handle(event);
            if let Some(errand) = app.errand.take() {
                screen.run(errand, app)?;
            }
            if app.ending.is_none_or(|ending| ending != Ending::Quit) {
                screen.listen();
            }
        }
        if let Some(ending) = app.ending {
            return Ok(ending);
        }
        if !is_mid_burst || waiting.is_some() {
            screen.draw(|frame| app.draw(frame))?;
            app.after_draw();
        }
        let message =
            if app.has_unsaved_draft() { inbox.recv_timeout(AUTOSAVE_DELAY) } else { inbox.recv().map_err(Into::into) };
        is_mid_burst = false;
        match message {
            Ok(Message::Input { event, more_waiting }) => (waiting, is_mid_burst) = (Some(event), more_waiting),
            Ok(Message::Done(update)) => update(app),
            Ok(Message::Signal(Signal::Stop)) => screen.suspend()?,
            Ok(Message::Signal(Signal::End | Signal::Interrupt)) | Err(RecvTimeoutError::Disconnected) => {
                return Ok(Ending::Quit);
            }
            Err(RecvTimeoutError::Timeout) => app.save_draft(),
        }
    }
}
