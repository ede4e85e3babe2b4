//! Weighs the long-term file as its runtime does, against the size that it should come down to.

use std::ops::{Add, Sub};

use crate::budget::FileGauge;
use crate::markdown::{Edit, lines, splice};
use crate::review::{Change, Context, Proposal};
use crate::runtime::Runtime;
use crate::workspace::{EntryRef, File};

/// An amount in the runtime's unit, and in lines, which one runtime caps as well.
#[derive(Clone, Copy, Debug, Default)]
pub struct Size {
    pub units: i64,
    pub lines: i64,
}

impl Size {
    /// A generous guess at a pointer with its heading.
    pub const POINTER: Self = Self { units: 200, lines: 4 };

    pub fn is_positive(self) -> bool {
        self.units > 0 || self.lines > 0
    }

    /// Orders excesses. Lines count first, since the runtime that caps them runs out of those first.
    pub fn overrun(self) -> (i64, i64) {
        (self.lines.max(0), self.units.max(0))
    }
}

impl Add for Size {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { units: self.units + other.units, lines: self.lines + other.lines }
    }
}

impl Sub for Size {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { units: self.units - other.units, lines: self.lines - other.lines }
    }
}

pub struct Scale<'a> {
    file: &'a File,
    measure: &'a dyn Fn(&str) -> usize,
    skips_comments: bool,
    /// What [`Scale::of`] may give for the whole file.
    allowed: Size,
    /// How much has to go from the file as it is.
    pub excess: Size,
}

impl<'a> Scale<'a> {
    pub fn new(
        context: &Context,
        file: &'a File,
        gauge: &FileGauge,
        room: usize,
        measure: &'a dyn Fn(&str) -> usize,
    ) -> Self {
        let fitted = |cap: usize| (cap - super::headroom(cap)) as i64;
        let units = match context.gauge.limit.filter(|_| gauge.cap.is_none()) {
            // Its only cap is the total, so a fifth of that is to be free, unless the other files make that hopeless.
            Some(limit) if room > limit * 2 / 5 => (room - super::headroom(limit)) as i64,
            _ => fitted(room),
        };
        let allowed = Size { units, lines: gauge.lines.map_or(i64::from(i32::MAX), |(_, cap)| fitted(cap)) };
        let skips_comments = context.gauge.runtime == Runtime::ClaudeCode;
        let mut scale = Self { file, measure, skips_comments, allowed, excess: Size::default() };
        scale.excess = scale.of_file(file.text()) - allowed;
        scale
    }

    /// The size of these lines in the file.
    pub fn of(&self, text: &str) -> Size {
        let is_comment = |line: &str| line.starts_with("<!--") && line.trim_end().ends_with("-->");
        let counted: String = lines::split(text).filter(|line| !(self.skips_comments && is_comment(line))).collect();
        Size { units: (self.measure)(&counted) as i64, lines: lines::split(&counted).count() as i64 }
    }

    fn of_file(&self, text: &str) -> Size {
        self.of(text.trim_end())
    }

    pub fn of_entries<'e>(&self, entries: impl IntoIterator<Item = EntryRef<'e>>) -> Size {
        self.of(&entries.into_iter().map(|entry| &self.file.text()[entry.span.clone()]).collect::<String>())
    }

    /// How much would still have to go after these proposals.
    pub fn excess_after(&self, proposals: &[Proposal]) -> Option<Size> {
        let changes: Vec<Change> = proposals.iter().flat_map(Proposal::all_changes).collect();
        let own = changes.iter().filter(|change| change.path == self.file.path);
        let edits: Vec<&Edit> = own.filter_map(Change::as_edit).collect();
        Some(self.of_file(&splice(&self.file.document, &edits).ok()?) - self.allowed)
    }
}
