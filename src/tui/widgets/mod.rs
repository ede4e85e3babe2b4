//! Pieces that several views draw with.

mod pane;
mod reader;
mod text;

pub use pane::{Cursor, Pane, Row, Scroll, Spots};
pub use reader::{Marks, Reader};
pub use text::{Ink, bar, diff_lines, fit_start, painted, spread, wrap};
