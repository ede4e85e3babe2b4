//! Pieces that several views draw with.

mod pane;
mod reader;
mod scroll;
mod text;

pub use pane::{Pane, Row, Spots};
pub use reader::{Marks, Reader};
pub use scroll::{Cursor, Scroll};
pub use text::{Ink, bar, diff_lines, fit_start, painted, spread, wrap};
