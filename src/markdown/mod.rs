//! Text to sections and entries with byte ranges, and splices of that text. No I/O, and no text is an error.

mod anchor;
mod blocks;
mod conversation;
pub mod cues;
pub mod dates;
mod decode;
pub mod diff;
mod document;
mod fences;
pub mod lines;
pub mod links;
mod normalize;
pub mod rebase;
pub mod secrets;
mod shown;
mod splice;
pub mod syntax;

pub use anchor::{Anchor, Scope};
pub use conversation::{Conversation, Message, for_each_string};
pub use decode::{Encoding, decode};
pub use document::{Document, Entry, EntryKind, Flaw, FlawKind, Form, Origin, Section};
pub use shown::{byte_size, excerpt, grouped, is_hidden, plural, printable, shown, without_controls};
pub use splice::{Edit, Miss, splice};

#[cfg(test)]
mod tests;
