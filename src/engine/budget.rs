//! What the Budget view adds to the gauge: the heaviest sections, trust, and the record of growth.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::Engine;
use crate::budget::{FileGauge, Forecast, Gauge, Level, Meter, Sample, Weight, heaviest_sections};
use crate::markdown::Document;
use crate::runtime::{FileState, Runtime, Session, Trust, is_guarded};
use crate::store::{keep_for_user, read_for_user};
use crate::workspace::{Listed, Listing, Role, read_bytes};

pub(super) const GROWTH: &str = "growth.json";
const DAYS_OF_GROWTH: i64 = 400;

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
        let file = |file: &FileGauge| {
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
                "heaviest": self.heaviest.get(&file.path).filter(|_| file.level() > Level::Ok),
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
        samples.retain(|old| old.day != sample.day && (sample.day - old.day).num_days() <= DAYS_OF_GROWTH);
        samples.push(sample);
        samples.sort_by_key(|sample| sample.day);
        let samples = samples.clone();
        keep_for_user(&path, &by_runtime);
        samples
    }
}
