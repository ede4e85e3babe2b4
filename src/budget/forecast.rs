//! When the long-term file will overflow, by the trend of memtend's own daily records.

use std::fmt;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::Meter;
use crate::markdown::plural;

/// How full memory was on one day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub day: NaiveDate,
    #[serde(flatten)]
    pub meter: Meter,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forecast {
    TooLittleHistory,
    AlreadyOver,
    Steady,
    /// Days until the cap is reached, and whether the runtime then cuts.
    Reached {
        days: usize,
        cuts: bool,
    },
}

impl Forecast {
    /// `samples` are in order of day.
    pub fn of(samples: &[Sample], cuts: bool) -> Self {
        let Some(last) = samples.last() else { return Self::TooLittleHistory };
        if last.meter.used > last.meter.limit {
            return Self::AlreadyOver;
        }
        // A clean-up is no part of the trend, so each step counts its growth only.
        let recent: Vec<&Sample> = samples.iter().filter(|sample| (last.day - sample.day).num_days() <= 30).collect();
        let steps = recent.windows(2).map(|pair| {
            ((pair[1].day - pair[0].day).num_days(), pair[1].meter.used as f64 - pair[0].meter.used as f64)
        });
        let steps: Vec<(i64, f64)> = steps.filter(|(_, growth)| *growth > -0.05 * last.meter.limit as f64).collect();
        if steps.len() < 2 {
            return Self::TooLittleHistory;
        }
        let per_day =
            steps.iter().map(|step| step.1).sum::<f64>() / steps.iter().map(|step| step.0).sum::<i64>().max(1) as f64;
        let days = (last.meter.limit - last.meter.used) as f64 / per_day;
        if per_day <= 0.0 || days > 365.0 {
            Self::Steady
        } else {
            Self::Reached { days: days.round().max(1.0) as usize, cuts }
        }
    }
}

impl fmt::Display for Forecast {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::TooLittleHistory => write!(formatter, "too little history"),
            Self::AlreadyOver => write!(formatter, "over its cap already"),
            Self::Steady => write!(formatter, "not full within a year at this pace"),
            Self::Reached { days, cuts } => {
                write!(formatter, "{} in about {}", if cuts { "cut" } else { "full" }, plural(days, "day"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_forecast_follows_growth_and_ignores_clean_ups() {
        #[track_caller]
        fn check(sizes: &[usize], expected: &str) {
            let days = NaiveDate::from_ymd_opt(2026, 4, 1).unwrap().iter_days();
            let samples: Vec<_> =
                days.zip(sizes).map(|(day, &used)| Sample { day, meter: Meter { used, limit: 1000 } }).collect();
            assert_eq!(Forecast::of(&samples, true).to_string(), expected);
        }
        check(&[800, 810], "too little history");
        check(&[890, 900, 910], "cut in about 9 days");
        check(&[890, 900, 910, 500, 510], "cut in about 49 days");
        check(&[500, 500, 500], "not full within a year at this pace");
        check(&[1001], "over its cap already");
    }
}
