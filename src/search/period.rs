//! The days that a query speaks of.

use std::ops::{Range, RangeInclusive};

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};

use super::words::{self, Shape};
use crate::markdown::dates::{self, Reading};

/// Things are often written down some days after they happen, and seldom long before.
const DAYS_AFTER: f32 = 7.0;
const DAYS_BEFORE: f32 = 3.0;
const JUST_OUTSIDE: f32 = 0.8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Period {
    Days(RangeInclusive<NaiveDate>),
    /// A month or a day, in whichever year.
    Yearly {
        month: u32,
        day: Option<u32>,
    },
}

impl Period {
    /// The most exact period in `text`, and where it stands.
    pub fn find(text: &str, today: Option<NaiveDate>) -> Option<(Range<usize>, Self)> {
        let day = dates::find(text).into_iter().chain(dates::relative(text)).find_map(|mention| {
            let period = match mention.reading {
                Reading::Yearless { month, day } => Self::Yearly { month, day: Some(day) },
                reading => reading.resolve(today).map(|day| Self::Days(day..=day))?,
            };
            Some((mention.span, period))
        });
        day.or_else(|| longer(text, today))
    }

    /// The days of a text that is a date and nothing else.
    pub fn exactly(text: &str, today: Option<NaiveDate>) -> Option<RangeInclusive<NaiveDate>> {
        match Self::find(text, today)? {
            (span, Self::Days(days)) if span.len() == text.len() => Some(days),
            _ => None,
        }
    }

    /// 1 within the period, and less with every day outside it.
    pub fn closeness(&self, date: NaiveDate) -> f32 {
        let days = match *self {
            Self::Days(ref days) => Some(days.clone()),
            Self::Yearly { month, day: None } => months(date.year(), month, 1),
            Self::Yearly { month, day: Some(day) } => {
                Reading::Yearless { month, day }.resolve(Some(date)).map(|day| day..=day)
            }
        };
        let fading = |days: chrono::TimeDelta, scale: f32| JUST_OUTSIDE * (-days.num_days() as f32 / scale).exp();
        match days {
            Some(days) if date > *days.end() => fading(date - *days.end(), DAYS_AFTER),
            Some(days) if date < *days.start() => fading(*days.start() - date, DAYS_BEFORE),
            Some(_) => 1.0,
            None => 0.0,
        }
    }
}

/// "April 2026", "2026-04", "last week", "April" or "2026".
fn longer(text: &str, today: Option<NaiveDate>) -> Option<(Range<usize>, Period)> {
    let mut spans = Vec::new();
    words::scan(text, |word| spans.extend((word.shape != Shape::Part).then_some(word.span)));
    let year = |word: &str| word.parse().ok().filter(|year: &i32| (1970..2100).contains(year));
    let of_two = spans.windows(2).find_map(|pair| {
        let (first, second) = (&text[pair[0].clone()], &text[pair[1].clone()]);
        let is_joined = text.get(pair[0].end..pair[1].start) == Some("-");
        let days = match (dates::month_named(first).zip(year(second)), year(first)) {
            (Some((month, year)), _) => months(year, month, 1),
            (None, Some(year)) if is_joined && second.len() == 2 => months(year, second.parse().ok()?, 1),
            _ => recent(&first.to_lowercase(), &second.to_lowercase(), today?),
        };
        Some((pair[0].start..pair[1].end, Period::Days(days?)))
    });
    // Short forms are left out, since "Jan" is also a name, and so is a "May" that opens a question.
    let month = |span: &Range<usize>| {
        let is_clear = span.len() > 3 || (span.start > 0 && &text[span.clone()] == "May");
        let month = dates::month_named(&text[span.clone()]).filter(|_| is_clear)?;
        Some((span.clone(), Period::Yearly { month, day: None }))
    };
    let whole_year =
        |span: &Range<usize>| Some((span.clone(), Period::Days(months(year(&text[span.clone()])?, 1, 12)?)));
    of_two.or_else(|| spans.iter().find_map(month)).or_else(|| spans.iter().find_map(whole_year))
}

fn recent(which: &str, unit: &str, today: NaiveDate) -> Option<RangeInclusive<NaiveDate>> {
    let back = ["this", "last"].iter().position(|word| *word == which)? as u32;
    match unit {
        "week" => today.checked_sub_days(Days::new((7 * back).into()))?.week(Weekday::Mon).checked_days(),
        "month" => today.checked_sub_months(Months::new(back)).and_then(|day| months(day.year(), day.month(), 1)),
        "year" => months(today.year() - back.cast_signed(), 1, 12),
        _ => None,
    }
}

fn months(year: i32, month: u32, count: u32) -> Option<RangeInclusive<NaiveDate>> {
    let first = NaiveDate::from_ymd_opt(year, month, 1)?;
    Some(first..=first.checked_add_months(Months::new(count))?.pred_opt()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_names_its_days() {
        let days = |first: &str, last: &str| Some(Period::Days(first.parse().unwrap()..=last.parse().unwrap()));
        for (text, expected) in [
            ("what broke on 7 April, 2026?", days("2026-04-07", "2026-04-07")),
            ("deploy yesterday", days("2026-04-19", "2026-04-19")),
            ("invoices of February 2024", days("2024-02-01", "2024-02-29")),
            ("calls last week", days("2026-04-13", "2026-04-19")),
            ("trips in 2025", days("2025-01-01", "2025-12-31")),
            ("4月7日", Some(Period::Yearly { month: 4, day: Some(7) })),
            ("the fair in June", Some(Period::Yearly { month: 6, day: None })),
            ("May I ask Jan about port 8443?", None),
        ] {
            assert_eq!(Period::find(text, "2026-04-20".parse().ok()).map(|(_, period)| period), expected, "{text}");
        }
    }
}
