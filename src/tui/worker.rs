//! The thread that reads and writes the workspace. Jobs run in order, and each batch ends in a fresh reading.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use chrono::NaiveDate;

use super::watch::Watch;
use super::{App, Mailbox};
use crate::budget::{Gauge, Meter};
use crate::engine::{Engine, HistoryItem, Look, OutsideChange};
use crate::error::Result;
use crate::review::Review;
use crate::runtime::{Runtime, Session};
use crate::store::Snapshot;

/// An agent's burst of writes is read once.
const DEBOUNCE: Duration = Duration::from_millis(60);
/// OpenClaw updates its trust record apart from the file, in a database that is too busy to watch.
const TRUST_DELAY: Duration = Duration::from_millis(800);
const SWEEP_INTERVAL: Duration = Duration::from_secs(5);
const MOST_OPERATIONS: usize = 500;

#[derive(Clone, Copy, Default)]
pub struct Settings {
    pub since: Option<NaiveDate>,
    pub session: Session,
}

pub struct Loaded {
    pub look: Arc<Look>,
    pub review: Review,
    /// Of the chosen session.
    pub gauge: Gauge,
    pub changes: Vec<OutsideChange>,
    pub operations: Vec<HistoryItem>,
    pub snapshots: Vec<Snapshot>,
}

/// Work for another thread, which posts its own result.
pub type Task = Box<dyn FnOnce(&Engine, &Mailbox) + Send>;

/// A step for the UI thread that needs the next reading.
type FollowUp = Box<dyn FnOnce(&mut App)>;

enum Job {
    Run(Task),
    Reload(Settings),
    FilesChanged,
    Finish(Sender<()>),
}

/// How long keys wait for a job.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wait {
    /// Not at all: the screen already shows its outcome.
    No,
    ForAnswer,
    /// Until the screen shows the files as it left them.
    ForReading,
}

pub struct Worker {
    jobs: Sender<Job>,
    /// How many jobs the UI has given. A reading from before the last of them is out of date.
    given: u64,
    answer_due: bool,
    reading_due: bool,
    after_reading: Option<FollowUp>,
}

impl Worker {
    pub fn start(engine: Arc<Engine>, mailbox: Mailbox) -> Self {
        let (jobs, queue) = mpsc::channel();
        let changes = jobs.clone();
        std::thread::spawn(move || {
            let watch = Watch::new(move || drop(changes.send(Job::FilesChanged)));
            Thread { engine, mailbox, watch, settings: Settings::default(), done: 0, has_failed: false }.run(&queue);
        });
        Self { jobs, given: 0, answer_due: false, reading_due: false, after_reading: None }
    }

    pub fn has_begun(&self) -> bool {
        self.given > 0
    }

    pub fn is_busy(&self) -> bool {
        self.answer_due || self.reading_due
    }

    pub fn reload(&mut self, settings: Settings) {
        self.give(Job::Reload(settings));
    }

    fn give(&mut self, job: Job) {
        self.given += 1;
        let _ = self.jobs.send(job);
    }

    pub fn finish(&mut self) {
        let (done, finished) = mpsc::channel();
        self.give(Job::Finish(done));
        // Another process could hold the lock for ever, and an interrupted write is finished by the next.
        let _ = finished.recv_timeout(Duration::from_secs(20));
    }
}

impl App {
    /// Runs `work` off the UI thread, and `then` with its result. An error is shown.
    pub fn request<T: Send + 'static>(
        &mut self,
        wait: Wait,
        work: impl FnOnce(&Engine) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.request_slow(wait, "", |engine, _| work(engine), then);
    }

    /// Reads the files afresh, and then runs `then`. Keys wait for both.
    pub fn after_reading(&mut self, then: impl FnOnce(&mut App) + 'static) {
        self.worker.after_reading = Some(Box::new(then));
        self.worker.reading_due = true;
        self.reload();
    }

    /// Like [`App::request`], for work that reports its progress, which is shown as `what`.
    pub fn request_slow<T: Send + 'static>(
        &mut self,
        wait: Wait,
        what: &'static str,
        work: impl FnOnce(&Engine, &(dyn Fn(usize, usize) + Sync)) -> Result<T> + Send + 'static,
        then: impl FnOnce(&mut App, T) + Send + 'static,
    ) {
        self.worker.answer_due |= wait != Wait::No;
        self.worker.reading_due |= wait == Wait::ForReading;
        self.worker.give(Job::Run(Box::new(move |engine, mailbox| {
            let result = work(engine, &mailbox.progress(move |app, bar| app.say(format!("{what} {bar}"))));
            mailbox.post(move |app| {
                app.worker.answer_due &= wait == Wait::No;
                match result {
                    Ok(value) => then(app, value),
                    Err(error) => app.report(&error),
                }
            });
        })));
    }
}

impl Mailbox {
    /// A progress callback that has `show` display a bar, at each twentieth of the way.
    pub fn progress(
        &self,
        show: impl Fn(&mut App, String) + Copy + Send + Sync + 'static,
    ) -> impl Fn(usize, usize) + Sync {
        let shown = std::sync::atomic::AtomicUsize::new(0);
        move |used, limit| {
            let meter = Meter { used, limit };
            if shown.fetch_max(meter.percent() / 5, std::sync::atomic::Ordering::Relaxed) < meter.percent() / 5 {
                let (filled, rest) = meter.bar(20);
                self.post(move |app| show(app, format!("{filled}{rest} {}%", meter.percent())));
            }
        }
    }
}

struct Thread {
    engine: Arc<Engine>,
    mailbox: Mailbox,
    watch: Watch,
    settings: Settings,
    done: u64,
    has_failed: bool,
}

impl Thread {
    fn run(mut self, queue: &Receiver<Job>) {
        let mut reading_at: Option<Instant> = None;
        let (mut reading_took, mut wants_second_look) = (Duration::ZERO, false);
        loop {
            let sweep_in =
                (self.done > 0 && !self.has_failed && self.engine.needs_settling()).then_some(SWEEP_INTERVAL);
            let timeout = reading_at.map(|at| at.saturating_duration_since(Instant::now())).or(sweep_in);
            match timeout.map_or_else(|| queue.recv().map_err(Into::into), |timeout| queue.recv_timeout(timeout)) {
                Ok(Job::Run(job)) => {
                    job(&self.engine, &self.mailbox);
                    self.done += 1;
                    reading_at = Some(Instant::now());
                }
                Ok(Job::Reload(settings)) => {
                    self.settings = settings;
                    self.done += 1;
                    reading_at = Some(Instant::now());
                }
                // Under an agent that never stops writing, reading takes at most a third of the time.
                Ok(Job::FilesChanged) => {
                    let soon = Instant::now() + DEBOUNCE.max(2 * reading_took);
                    reading_at = Some(reading_at.map_or(soon, |planned| planned.min(soon)));
                    wants_second_look = self.engine.workspace.setup.runtime() == Runtime::OpenClaw;
                }
                Ok(Job::Finish(done)) => return drop(done),
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    self.settle();
                    if reading_at.take().is_some() {
                        let start = Instant::now();
                        self.read();
                        reading_took = start.elapsed();
                        reading_at = std::mem::take(&mut wants_second_look).then(|| Instant::now() + TRUST_DELAY);
                    }
                }
            }
        }
    }

    fn settle(&mut self) {
        let error = self.engine.settle().err();
        let is_news = !std::mem::replace(&mut self.has_failed, error.is_some());
        if let Some(error) = error.filter(|_| is_news) {
            self.mailbox.post(move |app| app.report(&error));
        }
    }

    fn read(&mut self) {
        let (engine, Settings { since, session }) = (&self.engine, self.settings);
        let mut listing = engine.list();
        // What is written to a folder before it is watched would go unnoticed.
        if self.watch.follow(&engine.workspace.root, &listing) {
            listing = engine.list();
        }
        let look = Arc::new(engine.look(listing, since));
        let loaded = Loaded {
            review: engine.review(&look),
            gauge: if session == Session::Main { look.gauge.clone() } else { engine.gauge(&look.listing, session) },
            changes: engine.outside_changes(&look),
            operations: engine.history(MOST_OPERATIONS).map(|(operations, _)| operations).unwrap_or_default(),
            snapshots: engine.snapshots(),
            look: Arc::clone(&look),
        };
        let done = self.done;
        self.mailbox.post(move |app| {
            if done == app.worker.given {
                app.worker.reading_due = false;
                app.take_in(loaded);
                app.refresh_budget();
                if let Some(then) = app.worker.after_reading.take() {
                    then(app);
                }
            }
        });
    }
}
