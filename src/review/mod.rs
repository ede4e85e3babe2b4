//! Findings and proposals, from plain data. No I/O and no clock: `engine` hands both in through [`Context`].

mod cards;
mod caution;
mod change;
mod claims;
mod comparison;
mod context;
mod contrast;
mod draft;
mod finding;
mod findings;
mod fit;
mod genre;
pub mod hand_off;
mod keepers;
mod ledger;
pub mod manual;
mod placement;
mod proposal;
mod queue;
pub mod reflect;
mod resolution;
mod revision;
mod sentences;
mod setting;
mod signals;
mod statement;
mod subjects;
mod taste;
mod traits;

pub use cards::categorize::{categorize, organize};
pub use cards::promote::{related_to, reselect};
pub use cards::triage::{Destination, suggestion, triage};
pub use caution::{Caution, Fold};
pub use change::{Action, Change, Draft};
pub use claims::Claims;
pub use context::{Context, Held, Overwritten, Upkeep};
pub use draft::in_setting;
pub use finding::{Code, Finding, Severity};
pub use findings::{is_suspect, registry};
pub use fit::{Fit, fit, offshoots};
pub use ledger::{Decision, Ledger, Record, State};
pub use proposal::{Candidate, Kind, Proposal, Source};
pub use queue::{Card, Review, review, warm_up};
pub use setting::would_colour_new_entry;
pub use traits::is_substantial;

#[cfg(test)]
mod tests;
