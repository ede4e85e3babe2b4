//! An amount against its limit.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::markdown::grouped;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    #[default]
    Ok,
    Warning,
    Critical,
}

impl fmt::Display for Level {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Meter {
    pub used: usize,
    pub limit: usize,
}

impl Meter {
    pub fn ratio(self) -> f64 {
        self.used as f64 / self.limit.max(1) as f64
    }

    /// Rounded, but 100 only when it is exactly full.
    pub fn percent(self) -> usize {
        let rounded = (self.ratio() * 100.0).round() as usize;
        match self.used.cmp(&self.limit) {
            std::cmp::Ordering::Less => rounded.min(99),
            std::cmp::Ordering::Equal => rounded,
            std::cmp::Ordering::Greater => rounded.max(101),
        }
    }

    pub fn level(self) -> Level {
        match self.ratio() {
            ..0.70 => Level::Ok,
            0.70..=0.85 => Level::Warning,
            _ => Level::Critical,
        }
    }

    pub fn fullest(meters: impl IntoIterator<Item = Self>) -> Option<Self> {
        meters.into_iter().max_by(|a, b| a.ratio().total_cmp(&b.ratio()))
    }

    /// A bar `width` cells wide: the filled part, and the rest.
    pub fn bar(self, width: usize) -> (String, String) {
        const EIGHTHS: [&str; 8] = ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"];
        let eighths = (self.ratio().min(1.0) * (width * 8) as f64).ceil() as usize;
        ("█".repeat(eighths / 8) + EIGHTHS[eighths % 8], "·".repeat(width - eighths.div_ceil(8)))
    }
}

impl fmt::Display for Meter {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&format!("{} / {}", grouped(self.used), grouped(self.limit)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_change_at_70_and_above_85_percent() {
        let levels = [13_999, 14_000, 17_000, 17_001].map(|used| Meter { used, limit: 20_000 }.level());
        assert_eq!(levels, [Level::Ok, Level::Warning, Level::Warning, Level::Critical]);
    }

    #[test]
    fn only_an_exactly_full_meter_says_100() {
        assert_eq!([19_999, 20_000, 20_001].map(|used| Meter { used, limit: 20_000 }.percent()), [99, 100, 101]);
    }
}
