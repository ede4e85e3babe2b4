//! The gauge: how full each start-up file is, which lines go unseen, and when it will overflow. No I/O.

mod forecast;
mod gauge;
mod meter;
mod tokens;

pub use forecast::{Forecast, Sample};
pub use gauge::{FileGauge, Gauge, Weight, heaviest_sections};
pub use meter::{Level, Meter};
pub use tokens::Tokens;
