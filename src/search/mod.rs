//! Words, index, ranking, similarity and links. It writes only in the cache folder.

mod lexicon;
pub mod similar;
pub mod words;

pub use similar::{Corpus, Match};
pub use words::terms;
