//! Words, index, ranking, similarity and links. It writes only in the cache folder.
//!
//! A search goes: `query`, `reading` (its words), `matches` (their entries), `shortlist` (a rough ranking),
//! `signals` and `feedback` (the fine one), `hits` (the live text). `rank` leads it through them.

mod feedback;
mod hits;
mod index;
mod lexicon;
mod marks;
mod matches;
mod names;
mod period;
mod query;
mod rank;
mod reading;
mod references;
mod related;
mod searchable;
mod shortlist;
mod signals;
pub mod similar;
mod variants;
mod wanted;
pub mod words;

pub use hits::Hit;
pub use index::Index;
pub use marks::Marker;
pub use names::Name;
pub use query::Query;
pub use related::{Related, Relation};
pub use similar::{Corpus, Match};
pub use words::terms;

/// Builds the word lists, which is worth doing on another thread while files are being listed.
pub fn warm_up() {
    terms("lists");
    crate::markdown::secrets::find("");
    crate::markdown::dates::relative("");
}

#[cfg(test)]
mod tests;
