//! Which part of a list or a text is in sight.

use std::ops::{Range, RangeInclusive};

use crate::tui::action::Motion;

/// The selected row of a list.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cursor {
    pub at: usize,
    top: usize,
    count: usize,
    page: usize,
}

impl Cursor {
    pub fn go(&mut self, motion: Motion) {
        self.at = motion.from(self.at, self.count, self.page);
    }

    /// Keys can come faster than frames, so whoever changes the list says so here.
    pub fn set_count(&mut self, count: usize) {
        self.count = count;
        self.at = self.at.min(count.saturating_sub(1));
    }

    /// The rows to show, with one to spare on each side of the selected one.
    pub fn window(&mut self, count: usize, height: usize) -> Range<usize> {
        self.set_count(count);
        self.page = height;
        let spare = usize::from(height > 4);
        self.top = self
            .top
            .min(self.at.saturating_sub(spare))
            .max((self.at + spare + 1).saturating_sub(height.max(1)))
            .min(count.saturating_sub(height));
        self.top..count.min(self.top + height)
    }
}

/// How far a text is scrolled: its first line in sight, and how many rows of that line are above the edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Scroll {
    pub line: usize,
    rows: isize,
    page: isize,
}

impl Scroll {
    pub fn at(line: usize) -> Self {
        Self { line, ..Self::default() }
    }

    pub fn go(&mut self, motion: Motion) {
        match motion {
            Motion::Up => self.rows -= 1,
            Motion::Down => self.rows += 1,
            Motion::PageUp => self.rows -= self.page,
            Motion::PageDown => self.rows += self.page,
            Motion::Top => *self = Self::at(0),
            Motion::Bottom => *self = Self::at(usize::MAX),
        }
    }

    /// The rows in sight, each with its line. Only the lines near them are wrapped, so length costs nothing.
    pub fn rows<T>(
        &mut self,
        count: usize,
        height: usize,
        mut rows_of: impl FnMut(usize) -> Vec<T>,
    ) -> Vec<(usize, T)> {
        self.page = (height as isize - 2).max(1);
        self.line = self.line.min(count);
        let mut rows = Vec::new();
        // The second pass pulls the text back if it ended above the lower edge.
        for _ in 0..2 {
            while self.rows < 0 && self.line > 0 {
                self.line -= 1;
                self.rows += rows_of(self.line).len() as isize;
            }
            self.rows = self.rows.max(0);
            let skipped = self.rows.unsigned_abs();
            let all: Vec<(usize, T)> = (self.line..count)
                .flat_map(|line| rows_of(line).into_iter().map(move |row| (line, row)))
                .take(skipped + height)
                .collect();
            let lacking = (skipped + height - all.len()) as isize;
            if let Some(&(first, _)) = all.get(skipped).filter(|_| lacking == 0) {
                self.rows = all[..skipped].iter().filter(|(line, _)| *line == first).count() as isize;
                self.line = first;
            }
            rows = all.into_iter().skip(skipped).collect();
            if lacking == 0 || (self.line == 0 && self.rows == 0) {
                break;
            }
            self.rows -= lacking;
        }
        rows
    }

    /// Scrolls as little as it takes to show `lines`, or their start if they don't fit.
    pub fn reveal(&mut self, lines: RangeInclusive<usize>, height: usize, mut height_of: impl FnMut(usize) -> usize) {
        let mut used = 0;
        let fitting = (0..=*lines.end()).rev().take_while(|line| {
            used += height_of(*line);
            used <= height
        });
        let earliest = fitting.last().unwrap_or(*lines.end()).min(*lines.start());
        if self.line <= earliest || self.line >= *lines.start() {
            *self = Self::at(self.line.clamp(earliest, *lines.start()));
        }
    }
}
