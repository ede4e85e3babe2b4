//! Loads the workspace as its runtime would.

use std::collections::BTreeMap;

use super::{Engine, clock};
use crate::budget::{Gauge, Meter};
use crate::markdown::decode;
use crate::runtime::{FileState, LoadRequest, Runtime, Session};
use crate::store::keep_for_user;
use crate::workspace::{Listed, Listing, Role, read_bytes};

pub(super) const TOKEN_COUNTS: &str = "tokens.json";
/// Each is read for every gauge, and a workspace can have thousands of topics.
const MOST_UNLOADED: usize = 300;

/// What files would hold after planned changes. None is a file that would be gone.
pub(super) type Overlay = BTreeMap<String, Option<String>>;

impl Engine {
    /// The gauge without token estimates, which are slow to start.
    pub fn gauge(&self, listing: &Listing, session: Session) -> Gauge {
        self.gauge_with(listing, session, &Overlay::new())
    }

    pub(super) fn gauge_with(&self, listing: &Listing, session: Session, overlay: &Overlay) -> Gauge {
        let (workspace, today) = (&self.workspace, self.today());
        let session = if self.caller.is_subagent { Session::Subagent } else { session };
        let files = self.loadable_files(listing, overlay);
        let logs: Vec<String> = files.iter().filter(|file| file.date.is_some()).map(|file| file.path.clone()).collect();
        let trust = workspace.setup.trust();
        let load = workspace.setup.load(&LoadRequest {
            session,
            now: clock::in_zone(self.caller.clock.now(), None),
            overlay,
            logs: &logs,
            layout_order: &workspace.layouts.load_order(&files, session, today),
            token_budget: workspace.settings.token_budget,
            tokens: &|text| self.tokens().count(text),
            trust: &trust,
        });
        let mut gauge = Gauge::new(workspace.setup.runtime(), session, load, self.store_meter(listing));
        // The placeholder for a missing file gives the workspace's absolute path.
        gauge.files.retain(|file| self.may_see_path(&file.path) && !(self.is_confined && file.missing));
        gauge.problems.extend(workspace.setup.config_problem().into_iter().chain(trust.problem()).map(str::to_owned));

        self.add_unloaded(&mut gauge, &files, overlay);
        self.keep_token_counts();
        gauge
    }

    /// All files but the logs of other months, and those that `overlay` would create.
    fn loadable_files(&self, listing: &Listing, overlay: &Overlay) -> Vec<Listed> {
        let today = self.today();
        let is_near = |file: &&Listed| file.date.is_none_or(|day| (today - day).num_days().abs() <= 31);
        let new_paths = overlay.keys().filter(|path| listing.get(path).is_none());
        let new_files = new_paths.filter_map(|path| self.workspace.layouts.classify(path));
        listing.files.iter().filter(is_near).cloned().chain(new_files).collect()
    }

    fn store_meter(&self, listing: &Listing) -> Meter {
        Meter {
            used: listing.files.iter().map(|file| file.stamp.size as usize).sum(),
            limit: (self.workspace.settings.store_limit_mb as usize) << 20,
        }
    }

    /// Adds the files that the agent reads by convention, and then those that it reads on demand.
    fn add_unloaded(&self, gauge: &mut Gauge, files: &[Listed], overlay: &Overlay) {
        let others = files.iter().filter(|file| gauge.file(&file.path).is_none());
        let mut unloaded: Vec<_> = others.filter_map(|file| Some((file, unloaded_state(file)?))).collect();
        unloaded.sort_by_key(|(file, state)| (*state == FileState::OnDemand, file.role()));
        for (file, state) in unloaded.into_iter().take(MOST_UNLOADED) {
            let on_disk = || Some(decode(&read_bytes(&self.workspace.root.join(&file.path)).ok()??).0);
            if let Some(text) = overlay.get(&file.path).cloned().unwrap_or_else(on_disk) {
                gauge.add_unloaded(&file.path, text, state, &|text| self.tokens().count(text));
            }
        }
    }

    pub(super) fn keep_token_counts(&self) {
        if let Some(counts) = self.tokens.get().and_then(|tokens| tokens.take_news()) {
            keep_for_user(&self.workspace.cache_folder.join(TOKEN_COUNTS), &counts);
        }
    }

    /// Who is given a file, in a few words.
    pub fn audience(&self, gauge: &Gauge, file: &Listed) -> String {
        let layouts = &self.workspace.layouts;
        let by_layout =
            |session: &Session| !layouts.load_order(std::slice::from_ref(file), *session, self.today()).is_empty();
        let sessions = if gauge.runtime == Runtime::Plain {
            Session::ALL.into_iter().filter(by_layout).collect()
        } else {
            self.workspace.setup.audience(&file.path)
        };
        match sessions[..] {
            [] if unloaded_state(file) == Some(FileState::ByConvention) => "read when the agent is told to".into(),
            [] => "read on demand".into(),
            [Session::Main] => "loads in your chat only".into(),
            _ if sessions.len() == Session::ALL.len() => "loads for groups and sub-agents too".into(),
            _ => {
                format!("loads in {} sessions", sessions.iter().map(ToString::to_string).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

/// How the agent comes to read a file that its runtime doesn't load. None for the many that only search finds.
fn unloaded_state(file: &Listed) -> Option<FileState> {
    match file.role() {
        Role::Identity if file.name() == "BOOTSTRAP.md" => None,
        Role::Next | Role::Now | Role::Active | Role::Identity => Some(FileState::ByConvention),
        _ if file.name() == "_index.md" => Some(FileState::ByConvention),
        Role::Memory | Role::Archive | Role::Reference | Role::Topics => Some(FileState::OnDemand),
        _ => None,
    }
}
