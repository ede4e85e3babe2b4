//! A search as it is asked for.

use chrono::NaiveDate;

use super::index::Filter;
use super::period::Period;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    pub text: String,
    /// Names of tiers. With none, all are searched.
    pub tiers: Vec<String>,
    pub since: Option<NaiveDate>,
    pub until: Option<NaiveDate>,
    pub limit: usize,
    /// Gives words such as "yesterday" their meaning.
    pub today: Option<NaiveDate>,
    /// The last word may be unfinished.
    pub as_you_type: bool,
    /// Paths never to return.
    pub hidden: Vec<String>,
}

impl Default for Query {
    fn default() -> Self {
        let (text, tiers, hidden) = Default::default();
        Self { text, tiers, since: None, until: None, limit: 10, today: None, as_you_type: false, hidden }
    }
}

impl Query {
    /// Moves `tier:NAME`, `since:DATE` and `until:DATE` out of the text. One that doesn't parse stays text.
    pub fn with_inline_filters(mut self) -> Query {
        let text = std::mem::take(&mut self.text);
        let mut in_quotes = false;
        for word in text.split_inclusive(char::is_whitespace) {
            if in_quotes || self.take_filter(word.trim_end()).is_none() {
                self.text.push_str(word);
            }
            in_quotes ^= word.matches(['"', '“', '”']).count() % 2 == 1;
        }
        self
    }

    fn take_filter(&mut self, word: &str) -> Option<()> {
        let (name, value) = word.split_once(':').filter(|(_, value)| !value.is_empty())?;
        let days = || Period::exactly(value, self.today);
        match name {
            "tier" => self.tiers.extend(value.split_terminator(',').map(str::to_owned)),
            "since" => self.since = Some(*days()?.start()),
            "until" => self.until = Some(*days()?.end()),
            _ => return None,
        }
        Some(())
    }

    pub(super) fn filter(&self) -> Filter<'_> {
        let days = self
            .since
            .or(self.until)
            .map(|_| self.since.unwrap_or(NaiveDate::MIN)..=self.until.unwrap_or(NaiveDate::MAX));
        Filter { tiers: &self.tiers, hidden: &self.hidden, days }
    }

    pub(super) fn is_only_filters(&self) -> bool {
        self.text.trim().is_empty() && (!self.tiers.is_empty() || self.since.or(self.until).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn filters_leave_the_text() {
        for (typed, text, tiers, since, until) in [
            ("tier:daily,now backup", "backup", "daily now", "", ""),
            ("since:2026-04-01 port until:yesterday", "port ", "", "2026-04-01", "2026-04-19"),
            ("since:2025 until:2026-02", "", "", "2025-01-01", "2026-02-28"),
            ("since:soon tier: until:2026-02-30 since:20", "since:soon tier: until:2026-02-30 since:20", "", "", ""),
            ("\"a tier:gold plan\"", "\"a tier:gold plan\"", "", "", ""),
        ] {
            let query = Query { text: typed.into(), today: "2026-04-20".parse().ok(), ..Query::default() }
                .with_inline_filters();
            assert_eq!((query.text.as_str(), query.tiers.join(" ").as_str()), (text, tiers), "{typed}");
            assert_eq!((query.since, query.until), (since.parse().ok(), until.parse().ok()), "{typed}");
        }
    }
}
