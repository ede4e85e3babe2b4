//! Loads the workspace as its runtime would, and keeps the record of its growth.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::Engine;
use crate::budget::{Forecast, Gauge, Meter, Sample, Weight, heaviest_sections};
use crate::markdown::{Document, decode};
use crate::runtime::{FileState, LoadRequest, Runtime, Session, Trust, is_guarded};
use crate::store::{keep_for_user, read_for_user};
use crate::workspace::{Listed, Listing, Role, read_bytes};

pub(super) const TOKEN_COUNTS: &str = "tokens.json";
pub(super) const GROWTH: &str = "growth.json";
/// Each is read for every gauge, and a workspace can have thousands of topics.
const MOST_UNLOADED: usize = 300;

/// What files would hold after planned changes. None is a file that would be gone.
pub(super) type Overlay = BTreeMap<String, Option<String>>;

/// The gauge with all that the Budget view adds to it.
#[derive(Clone, Debug)]
pub struct Budget {
    pub gauge: Gauge,
    /// By path.
    pub heaviest: BTreeMap<String, Vec<Weight>>,
    pub trust: Vec<TrustState>,
    pub growth: Vec<Sample>,
    pub forecast: Forecast,
}

#[derive(Clone, Debug, Serialize)]
pub struct TrustState {
    pub path: String,
    pub state: Trust,
    pub meaning: &'static str,
}

impl Budget {
    /// Where a runtime caps no total, `used` and `limit` are those of its fullest file.
    pub fn to_json(&self) -> serde_json::Value {
        let gauge = &self.gauge;
        let of_file = || gauge.tightest().and_then(|file| Some(Meter { used: file.size, limit: file.cap? }));
        let meter = gauge.total().or_else(of_file);
        let file = |file: &crate::budget::FileGauge| {
            json!({
                "path": file.path,
                "state": file.state,
                "size": file.size,
                "loaded": file.loaded,
                "hidden": file.hidden,
                "cap": file.cap,
                "level": file.level(),
                "tokens": file.tokens,
                "missing": file.missing,
                "note": file.note,
                "heaviest": self.heaviest.get(&file.path).filter(|_| file.level() > crate::budget::Level::Ok),
            })
        };
        json!({
            "runtime": gauge.runtime,
            "version": gauge.runtime.version(),
            "session": gauge.session,
            "unit": gauge.unit,
            "used": meter.map_or(gauge.used, |meter| meter.used),
            "limit": meter.map(|meter| meter.limit),
            "level": gauge.level(),
            "tokens": gauge.tokens(),
            "files": gauge.files.iter().map(file).collect::<Vec<_>>(),
            "by_convention": gauge.convention,
            "store": {"used": gauge.store.used, "limit": gauge.store.limit, "level": gauge.store.level()},
            "trust": self.trust,
            "forecast": self.forecast.to_string(),
            "problems": gauge.problems,
        })
    }
}

impl Engine {
    /// The gauge without token estimates, which are slow to start.
    pub fn gauge(&self, listing: &Listing, session: Session) -> Gauge {
        self.gauge_with(listing, session, &Overlay::new())
    }

    pub(super) fn gauge_with(&self, listing: &Listing, session: Session, overlay: &Overlay) -> Gauge {
        let (workspace, today) = (&self.workspace, self.today());
        let session = if self.caller.is_subagent { Session::Subagent } else { session };
        let is_near = |file: &&Listed| file.date.is_none_or(|day| (today - day).num_days().abs() <= 31);
        let new_files = overlay
            .keys()
            .filter(|path| listing.get(path).is_none())
            .filter_map(|path| workspace.layouts.classify(path));
        let files: Vec<Listed> = listing.files.iter().filter(is_near).cloned().chain(new_files).collect();
        let logs: Vec<String> = files.iter().filter(|file| file.date.is_some()).map(|file| file.path.clone()).collect();
        let (trust, count) = (workspace.setup.trust(), |text: &str| self.tokens().count(text));
        let load = workspace.setup.load(&LoadRequest {
            session,
            now: super::clock::in_zone(self.caller.clock.now(), None),
            overlay,
            logs: &logs,
            layout_order: &workspace.layouts.load_order(&files, session, today),
            token_budget: workspace.settings.token_budget,
            tokens: &count,
            trust: &trust,
        });
        let store = Meter {
            used: listing.files.iter().map(|file| file.stamp.size as usize).sum(),
            limit: (workspace.settings.store_limit_mb as usize) << 20,
        };
        let mut gauge = Gauge::new(workspace.setup.runtime(), session, load, store);
        // The placeholder for a missing file gives the workspace's absolute path.
        gauge.files.retain(|file| self.may_see_path(&file.path) && !(self.is_confined && file.missing));
        gauge.problems.extend(workspace.setup.config_problem().into_iter().chain(trust.problem()).map(str::to_owned));

        self.add_unloaded(&mut gauge, &files, overlay);
        self.keep_token_counts();
        gauge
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

    fn keep_token_counts(&self) {
        if let Some(counts) = self.tokens.get().and_then(|tokens| tokens.take_news()) {
            keep_for_user(&self.workspace.cache_folder.join(TOKEN_COUNTS), &counts);
        }
    }

    pub fn budget(&self, listing: &Listing, session: Session) -> Budget {
        let mut gauge = self.gauge(listing, session);
        gauge.count_tokens(self.workspace.settings.token_budget, &|text| self.tokens().count(text));
        let weighed = gauge.files.iter().filter(|file| file.state != FileState::OnDemand && !file.source.is_empty());
        let weigh = |path: &str, text: &str| {
            heaviest_sections(path, &Document::parse(text.into(), self.workspace.form(path)), &|text| {
                self.measure(text)
            })
        };
        let heaviest = weighed.map(|file| (file.path.clone(), weigh(&file.path, &file.source))).collect();
        self.keep_token_counts();
        let growth = self.record_growth(listing, &gauge);
        let cuts = !matches!(gauge.runtime, Runtime::Plain | Runtime::Hermes);
        Budget { heaviest, trust: self.trust_states(listing), forecast: Forecast::of(&growth, cuts), growth, gauge }
    }

    pub(super) fn trust_states(&self, listing: &Listing) -> Vec<TrustState> {
        let record = self.workspace.setup.trust();
        let state_of = |file: &Listed| {
            let state = record.state(&file.path, &read_bytes(&self.workspace.root.join(&file.path)).ok()??);
            let meaning = match state {
                Trust::Unrecorded => return None,
                Trust::Tracked => {
                    "tracked: OpenClaw would drop it after an edit by anyone but the agent, so changes are handed off"
                }
                Trust::AtRisk => "at risk: it was edited from outside, and the agent's next write excludes it",
                Trust::Untrusted => "excluded: OpenClaw marks it untrusted, and leaves it out of the prompt",
            };
            Some(TrustState { path: file.path.clone(), state, meaning })
        };
        listing.files.iter().filter(|file| is_guarded(&file.path)).filter_map(state_of).collect()
    }

    /// One sample a day, of the long-term file if it has a cap and else of the total.
    pub(super) fn record_growth(&self, listing: &Listing, gauge: &Gauge) -> Vec<Sample> {
        let path = self.workspace.data_folder.join(GROWTH);
        let mut by_runtime: BTreeMap<String, Vec<Sample>> = read_for_user(&path);
        // A narrower view would measure less than the agent is given.
        if self.has_narrow_view() {
            return by_runtime.remove(&gauge.runtime.to_string()).unwrap_or_default();
        }
        let samples = by_runtime.entry(gauge.runtime.to_string()).or_default();
        let meter = gauge.file(&listing.path_for(Role::Memory)).and_then(|file| file.meter()).or(gauge.total());
        let sample = meter.filter(|_| gauge.session == Session::Main).map(|meter| Sample { day: self.today(), meter });
        let Some(sample) = sample.filter(|sample| !samples.contains(sample)) else { return samples.clone() };
        samples.retain(|old| old.day != sample.day && (sample.day - old.day).num_days() <= 400);
        samples.push(sample);
        samples.sort_by_key(|sample| sample.day);
        let samples = samples.clone();
        keep_for_user(&path, &by_runtime);
        samples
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
