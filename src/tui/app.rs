//! The UI's state.

use std::sync::Arc;
use std::sync::mpsc::Receiver;

use chrono::NaiveDate;
use foldhash::HashMap;
use ratatui::layout::Rect;

use super::action::{Action, View};
use super::cards::Cards;
use super::deciding::Step;
use super::highlight::Highlights;
use super::keys::Keymap;
use super::lookup::Lookup;
use super::overlays::{Overlay, Pager};
use super::terminal::Errand;
use super::views::{self, Panes};
use super::widgets::Ink;
use super::worker::{Loaded, Settings, Worker};
use super::{Mailbox, Message};
use crate::budget::Gauge;
use crate::engine::{Budget, Engine, Look, TierSummary};
use crate::error::{Error, Result};
use crate::markdown::plural;
use crate::review::Finding;
use crate::runtime::{Runtime, Session};
use crate::workspace::Listing;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Quit,
    Reopen(Runtime),
}

/// What a click on a part of the screen means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spot {
    Action(Action),
    List,
    Detail,
    Row(usize),
    /// An entry, candidate or section in the right-hand pane.
    Item(usize),
    Choice(usize),
}

pub struct App {
    pub engine: Arc<Engine>,
    pub keymap: Keymap,
    pub worker: Worker,
    pub lookup: Lookup,
    pub highlights: Highlights,

    pub listing: Arc<Listing>,
    pub tier_summaries: Vec<TierSummary>,
    pub gauge: Gauge,
    /// None until the first review has run.
    pub look: Option<Arc<Look>>,
    pub budget: Option<Budget>,
    pub cards: Cards,
    pub findings: Vec<Finding>,
    pub session: Session,
    pub review_since: Option<NaiveDate>,
    audiences: HashMap<String, String>,

    pub view: View,
    /// One for each view.
    pub panes: [Panes; 6],
    pub tiers: views::Tiers,
    pub review: views::Review,
    pub history: views::History,
    pub overlay: Option<Overlay>,
    /// What can be taken back, oldest first.
    pub steps: Vec<Step>,
    pub ink: Ink,
    /// Shown above the footer until the next key.
    pub notice: Option<String>,
    /// Recorded while drawing. Later ones lie on top.
    pub spots: Vec<(Rect, Spot)>,
    pub errand: Option<Errand>,
    pub ending: Option<Ending>,
    last_error: Option<Error>,
}

impl App {
    /// Reads only what the first frame needs. The rest arrives through [`App::take_in`].
    pub fn new(engine: Arc<Engine>, mailbox: Mailbox) -> Result<Self> {
        let listing = Arc::new(engine.list());
        let mut app = Self {
            keymap: Keymap::new(&engine.workspace.settings.keys)?,
            gauge: engine.gauge(&listing, Session::Main),
            tier_summaries: TierSummary::uncounted(&listing),
            worker: Worker::start(Arc::clone(&engine), mailbox.clone()),
            lookup: Lookup::start(Arc::clone(&engine), mailbox.clone()),
            highlights: Highlights::new(mailbox),
            engine,
            listing,
            look: None,
            budget: None,
            cards: Cards::default(),
            findings: Vec::new(),
            session: Session::Main,
            review_since: None,
            audiences: HashMap::default(),
            view: View::Tiers,
            panes: Default::default(),
            tiers: views::Tiers::default(),
            review: views::Review::default(),
            history: views::History::default(),
            overlay: None,
            steps: Vec::new(),
            ink: Ink::default(),
            notice: None,
            spots: Vec::new(),
            errand: None,
            ending: None,
            last_error: None,
        };
        app.open_first_file();
        app.select_tightest_file();
        if app.engine.list_some().is_err() {
            app.offer_layouts();
        }
        Ok(app)
    }

    pub fn after_draw(&mut self) {
        if !self.worker.has_begun() {
            self.reload();
        }
        self.highlights.request_missing();
    }

    pub fn reload(&mut self) {
        self.worker.reload(Settings { since: self.review_since, session: self.session });
    }

    pub fn take_in(&mut self, loaded: Loaded) {
        let is_first = self.look.is_none();
        self.listing = Arc::new(loaded.look.listing.clone());
        self.tier_summaries.clone_from(&loaded.look.tiers);
        self.gauge = loaded.gauge;
        self.keeping_selected_note(|app| app.look = Some(loaded.look));
        self.keeping_selected_card(|app| app.cards.replace(loaded.review.cards));
        self.take_findings(loaded.review.findings);
        self.keeping_selected_subject(|history| history.take_in(loaded.changes, loaded.operations, loaded.snapshots));
        self.follow_files();
        if is_first {
            self.notice = self.notice.take().or_else(|| self.greeting());
        }
    }

    /// What most needs attention at the start.
    fn greeting(&self) -> Option<String> {
        let go_to = |view| self.keymap.label(Action::Show(view));
        let notes = self.notes().len();
        let of_notes = (notes > 0).then(|| {
            format!(
                "NEXT.md has {} from an interrupted session. Press {} to triage.",
                plural(notes, "entry"),
                go_to(View::Next)
            )
        });
        let changes = self.history.changes.len();
        let of_changes = (changes > 0).then(|| {
            format!(
                "The start-up files have {} since you last looked. Press {}.",
                plural(changes, "change"),
                go_to(View::History)
            )
        });
        let problems = self
            .engine
            .notices(&self.listing)
            .into_iter()
            .chain(self.look.iter().flat_map(|look| look.damage().cloned()));
        of_notes.into_iter().chain(problems).chain(of_changes).next()
    }

    pub fn panes(&mut self) -> &mut Panes {
        &mut self.panes[self.view as usize]
    }

    pub fn selected(&self, view: View) -> usize {
        self.panes[view as usize].list.at
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.notice = Some(text.into());
    }

    pub fn report(&mut self, error: &Error) {
        self.last_error = Some(error.clone());
        // A draft in the editor is never covered.
        if matches!(self.overlay, Some(Overlay::Editor(_))) {
            return self.say(error.to_string());
        }
        self.overlay = Some(
            Pager::text("That didn't work", &format!("{}\n\nWhat to do: {}", error.cause, error.hint), self.ink).into(),
        );
    }

    /// Who loads a file, in a few words.
    pub fn audience(&mut self, path: &str) -> String {
        let describe = || {
            self.engine
                .workspace
                .layouts
                .classify(path)
                .map(|file| self.engine.audience(&self.gauge, &file))
                .unwrap_or_default()
        };
        self.audiences.entry(path.into()).or_insert_with(describe).clone()
    }

    /// Waits until every decision is saved, and gives the error if one couldn't be.
    pub fn close(mut self, inbox: &Receiver<Message>) -> Result<()> {
        self.last_error = None;
        self.worker.finish();
        for message in inbox.try_iter() {
            if let Message::Done(update) = message {
                update(&mut self);
            }
        }
        self.last_error.map_or(Ok(()), Err)
    }
}
