//! The settings that decide what loads, with OpenClaw's defaults and bounds.

use chrono_tz::Tz;
use serde_json::Value;

use crate::markdown::grouped;

const DEFAULT_FILE_CAP: usize = 20_000;
const DEFAULT_TOTAL_CAP: usize = 60_000;

const DAYS: Bounded = Bounded { key: "dailyMemoryDays", default: 2, max: 14 };
const NOTE_BYTES: Bounded = Bounded { key: "maxFileBytes", default: 16_384, max: 65_536 };
const NOTE_CAP: Bounded = Bounded { key: "maxFileChars", default: 1_200, max: 10_000 };
const NOTES_TOTAL_CAP: Bounded = Bounded { key: "maxTotalChars", default: 2_800, max: 50_000 };

#[derive(Clone, Debug)]
pub struct Settings {
    pub file_cap: usize,
    pub total_cap: usize,
    /// Whether the start-up files are injected at all.
    pub injects: bool,
    pub zone: Option<Tz>,
    pub daily: DailySettings,
}

#[derive(Clone, Debug)]
pub struct DailySettings {
    pub enabled: bool,
    pub days: usize,
    pub max_bytes: usize,
    pub file_cap: usize,
    pub total_cap: usize,
}

impl Settings {
    /// From `agents.defaults` and the agent's own entry. Either may be null.
    pub fn new(defaults: &Value, agent: &Value) -> Self {
        let inherited = |key: &str| if agent[key].is_null() { &defaults[key] } else { &agent[key] };
        let cap = |key| inherited(key).as_f64().filter(|&cap| cap > 0.0).map(|cap| (cap as usize).max(1));
        let startup = &defaults["startupContext"];
        Self {
            file_cap: cap("bootstrapMaxChars").unwrap_or(DEFAULT_FILE_CAP),
            total_cap: cap("bootstrapTotalMaxChars").unwrap_or(DEFAULT_TOTAL_CAP),
            injects: inherited("contextInjection") != "never",
            zone: defaults["userTimezone"].as_str().and_then(|name| name.trim().parse().ok()),
            daily: DailySettings {
                enabled: startup["enabled"] != false,
                days: DAYS.read(startup),
                max_bytes: NOTE_BYTES.read(startup),
                file_cap: NOTE_CAP.read(startup),
                total_cap: NOTES_TOTAL_CAP.read(startup),
            },
        }
    }
}

/// Says which cap, if any, isn't a number above zero. OpenClaw then takes its default.
pub fn ignored_cap(defaults: &Value, agent: &Value) -> Option<String> {
    let is_ignored = |cap: &Value| !cap.is_null() && cap.as_f64().is_none_or(|cap| cap <= 0.0);
    let mut keys = ["bootstrapMaxChars", "bootstrapTotalMaxChars"].into_iter();
    let key = keys.find(|key| is_ignored(if agent[key].is_null() { &defaults[key] } else { &agent[key] }))?;
    Some(format!("{key} in OpenClaw's config isn't a number above zero; using its default ({})", describe_defaults()))
}

pub fn describe_defaults() -> String {
    format!("{} a file, {} in all", grouped(DEFAULT_FILE_CAP), grouped(DEFAULT_TOTAL_CAP))
}

/// A number that OpenClaw forces into `1..=max`.
struct Bounded {
    key: &'static str,
    default: usize,
    max: usize,
}

impl Bounded {
    fn read(&self, section: &Value) -> usize {
        section[self.key].as_f64().map_or(self.default, |number| (number as usize).clamp(1, self.max))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_agents_cap_wins_and_nonsense_means_the_default() {
        for (own, cap) in [(json!(null), 500), (json!(900.7), 900), (json!(-1), 20_000), (json!("900"), 20_000)] {
            let settings = Settings::new(&json!({"bootstrapMaxChars": 500}), &json!({"bootstrapMaxChars": own}));
            assert_eq!(settings.file_cap, cap);
            assert_eq!(ignored_cap(&Value::Null, &json!({"bootstrapMaxChars": own})).is_some(), cap == 20_000);
        }
    }

    #[test]
    fn daily_limits_are_bounded() {
        let defaults = json!({"startupContext": {"dailyMemoryDays": 400, "maxFileChars": 0}});
        let daily = Settings::new(&defaults, &Value::Null).daily;
        assert_eq!((daily.days, daily.file_cap, daily.total_cap), (14, 1, 2_800));
    }
}
