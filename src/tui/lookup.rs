//! Slow reading that only the newest request is wanted of: searches, diffs, token counts.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use super::worker::Task;
use super::{App, Mailbox};
use crate::engine::Engine;
use crate::search::Index;
use crate::workspace::Listing;

/// A thread that skips to the newest of its waiting requests.
pub struct Newest<Request>(Sender<Request>);

impl<Request: Send + 'static> Newest<Request> {
    /// `start` runs on the new thread, and gives what serves each request there.
    pub fn start<Serve: FnMut(Request)>(start: impl FnOnce() -> Serve + Send + 'static) -> Self {
        let (sender, requests) = mpsc::channel();
        std::thread::spawn(move || {
            let mut serve = start();
            while let Ok(first) = requests.recv() {
                serve(requests.try_iter().last().unwrap_or(first));
            }
        });
        Self(sender)
    }

    pub fn ask(&self, request: Request) {
        let _ = self.0.send(request);
    }
}

type Search = (Arc<Listing>, Box<dyn FnOnce(&Engine, &Index, &Mailbox) + Send>);

pub struct Lookup {
    searches: Newest<Search>,
    readings: Newest<Task>,
}

impl Lookup {
    pub fn start(engine: Arc<Engine>, mailbox: Mailbox) -> Self {
        let (for_readings, to_readings) = (Arc::clone(&engine), mailbox.clone());
        let searches = Newest::start(move || {
            let mut opened: Option<(Arc<Listing>, Index)> = None;
            move |(listing, search): Search| {
                opened.take_if(|(indexed, _)| !Arc::ptr_eq(indexed, &listing));
                let progress = mailbox.progress(App::show_indexing);
                let (_, index) =
                    opened.get_or_insert_with(|| (Arc::clone(&listing), engine.index(&listing, &progress)));
                search(&engine, index, &mailbox);
            }
        });
        Self { searches, readings: Newest::start(move || move |reading: Task| reading(&for_readings, &to_readings)) }
    }
}

impl App {
    /// Runs `work` with an index that is up to date, and `then` with its result.
    pub fn look_up<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine, &Index) -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        let search = move |engine: &Engine, index: &Index, mailbox: &Mailbox| {
            let result = work(engine, index);
            mailbox.post(move |app| then(app, result));
        };
        self.lookup.searches.ask((Arc::clone(&self.listing), Box::new(search)));
    }

    /// Fetches something that only the current view shows.
    pub fn fetch<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Engine) -> T + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.lookup.readings.ask(Box::new(move |engine, mailbox| {
            let result = work(engine);
            mailbox.post(move |app| then(app, result));
        }));
    }
}
