//! The time, which `MEMTEND_NOW` can fix.

use chrono::{DateTime, FixedOffset, Local, Utc};

use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub enum Clock {
    Real,
    Fixed(DateTime<Utc>),
}

impl Clock {
    pub fn new(fixed: Option<&str>) -> Result<Self> {
        let Some(text) = fixed else { return Ok(Self::Real) };
        DateTime::parse_from_rfc3339(text.trim()).map(|time| Self::Fixed(time.to_utc())).map_err(|error| {
            Error::new(
                format!("MEMTEND_NOW is \"{text}\", which is no time: {error}"),
                "write it like 2026-04-20T09:00:00Z, or unset it",
            )
        })
    }

    pub fn now(self) -> DateTime<Utc> {
        match self {
            Self::Real => Utc::now(),
            Self::Fixed(time) => time,
        }
    }
}

/// `time` in `zone`, or else in the host's, which follows `TZ`.
pub(super) fn in_zone(time: DateTime<Utc>, zone: Option<chrono_tz::Tz>) -> DateTime<FixedOffset> {
    // A machine without zone files would silently take a named `TZ` for UTC.
    let zone = zone.or_else(|| std::env::var("TZ").ok()?.parse().ok());
    zone.map_or_else(|| time.with_timezone(&Local).fixed_offset(), |zone| time.with_timezone(&zone).fixed_offset())
}
