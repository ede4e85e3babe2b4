//! What has been decided, as the sum of the records in the decisions file.

use std::collections::BTreeMap;

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};

use super::{Kind, Proposal};
use crate::markdown::secrets;
use crate::search::terms;
use crate::workspace::Fingerprint;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum State {
    Open,
    Approved,
    Dismissed,
    Snoozed(NaiveDate),
    /// The agent has been asked to make the change.
    HandedOff,
    Applied,
    /// Taken back by the detector that made it.
    Withdrawn,
}

impl State {
    pub fn name(self) -> &'static str {
        match self {
            Self::Open => "open",
            Self::Approved => "approved",
            Self::Dismissed => "dismissed",
            Self::Snoozed(_) => "snoozed",
            Self::HandedOff => "handed-off",
            Self::Applied => "applied",
            Self::Withdrawn => "withdrawn",
        }
    }

    /// A snooze that has run out is open again.
    pub fn on(self, today: NaiveDate) -> Self {
        if matches!(self, Self::Snoozed(until) if until <= today) { Self::Open } else { self }
    }

    /// Its changes are still to come, so no other card may take the same text.
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Approved | Self::HandedOff)
    }

    pub fn is_settled(self) -> bool {
        matches!(self, Self::Dismissed | Self::Applied | Self::Withdrawn)
    }
}

/// The state of one proposal or finding. What a later record leaves out stays as it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub id: String,
    pub at: DateTime<Utc>,
    pub state: State,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<Subject>,
    /// Kept where no detector could make it again: once it is approved, edited or asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proposal: Option<Proposal>,
}

/// What stays known of a proposal for good.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Subject {
    pub kind: Kind,
    pub title: String,
    pub source: Option<String>,
    pub covers: Vec<Fingerprint>,
    /// Hashes of its main words, from which the queue learns what this person keeps.
    pub words: Vec<Fingerprint>,
}

impl Decision {
    pub fn bare(id: &str, state: State, at: DateTime<Utc>) -> Self {
        Self { id: id.into(), at, state, subject: None, proposal: None }
    }

    pub fn on(proposal: &Proposal, state: State, at: DateTime<Utc>) -> Self {
        let best = proposal.candidates.iter().max_by(|a, b| a.score.total_cmp(&b.score)).map(|best| &best.source);
        let source = proposal.sources.first().or(best);
        let text = format!("{} {}", proposal.title, source.map_or("", |source| &source.text));
        let subject = Subject {
            kind: proposal.kind,
            title: proposal.title.clone(),
            source: source.map(|source| source.place.to_string()),
            covers: proposal.covers.clone(),
            words: if proposal.kind == Kind::Promote { hashed_words(&secrets::redact(&text)) } else { Vec::new() },
        };
        let is_kept = state == State::Approved || proposal.edited || !proposal.is_detected() || proposal.is_from_fit();
        Self {
            subject: Some(subject),
            proposal: is_kept.then(|| proposal.clone()),
            ..Self::bare(&proposal.id, state, at)
        }
    }
}

pub(super) fn hashed_words(text: &str) -> Vec<Fingerprint> {
    terms(text).iter().take(16).map(|term| Fingerprint::of([term.as_str()])).collect()
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Record {
    Decision(Box<Decision>),
    /// Logs from this day on are under review.
    ReviewSince(NaiveDate),
}

impl From<Decision> for Record {
    fn from(decision: Decision) -> Self {
        Self::Decision(Box::new(decision))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    pub decisions: BTreeMap<String, Decision>,
    pub review_since: Option<NaiveDate>,
}

impl Ledger {
    pub fn add(&mut self, record: Record) {
        match record {
            Record::ReviewSince(day) => self.review_since = Some(day),
            Record::Decision(mut decision) => {
                if let Some(earlier) = self.decisions.remove(&decision.id) {
                    decision.subject = decision.subject.or(earlier.subject);
                    decision.proposal =
                        decision.proposal.or(earlier.proposal.filter(|_| decision.state != State::Withdrawn));
                }
                self.decisions.insert(decision.id.clone(), *decision);
            }
        }
    }

    pub fn state(&self, id: &str) -> Option<State> {
        self.decisions.get(id).map(|decision| decision.state)
    }

    /// The kept proposals in one state, in the order in which they came to it.
    pub fn proposals(&self, state: State) -> Vec<&Proposal> {
        let mut decisions: Vec<&Decision> =
            self.decisions.values().filter(|decision| decision.state == state).collect();
        let place = |decision: &Decision| Some(decision.proposal.as_ref()?.sources.first()?.place.clone());
        decisions.sort_by_cached_key(|decision| (decision.at, place(decision)));
        decisions.into_iter().filter_map(|decision| decision.proposal.as_ref()).collect()
    }

    pub fn unsettled(&self) -> impl Iterator<Item = (&Proposal, State)> {
        let unsettled = self.decisions.values().filter(|decision| !decision.state.is_settled());
        unsettled.filter_map(|decision| Some((decision.proposal.as_ref()?, decision.state)))
    }
}
