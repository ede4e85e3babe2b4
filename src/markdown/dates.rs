//! Dates as people write them. One that could mean two days, such as 03/04/2026, is never guessed.

use std::ops::Range;

use chrono::{Datelike, NaiveDate, TimeDelta};

use super::cues;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reading {
    Day(NaiveDate),
    Yearless {
        month: u32,
        day: u32,
    },
    /// Days from the day of writing: "tomorrow" is 1.
    Relative(i64),
    /// No such day, as with 2026-02-30.
    Invalid,
    Ambiguous,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub span: Range<usize>,
    pub reading: Reading,
}

impl Reading {
    /// The day meant, given the day of writing if that is known.
    pub fn resolve(self, written: Option<NaiveDate>) -> Option<NaiveDate> {
        match self {
            Self::Day(day) => Some(day),
            Self::Yearless { month, day } => {
                let written = written?;
                let near = (written.year() - 1..=written.year() + 1)
                    .filter_map(|year| NaiveDate::from_ymd_opt(year, month, day));
                near.min_by_key(|candidate| (*candidate - written).num_days().abs())
            }
            Self::Relative(days) => written?.checked_add_signed(TimeDelta::days(days)),
            Self::Invalid | Self::Ambiguous => None,
        }
    }
}

/// The dates in `text` that are written with digits.
pub fn find(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(start) = text[from..].find(|c: char| c.is_ascii_digit()).map(|at| from + at) {
        let in_word = text[..start].ends_with(|c: char| c.is_ascii_alphabetic() || c == '.' || c == ':');
        let after_label = text[..start].ends_with(':') && !text[..start - 1].ends_with(|c: char| c.is_ascii_digit());
        let floor = found.last().map_or(0, |last: &Mention| last.span.end);
        let mention = (!in_word || after_label).then(|| at_number(text, start, floor)).flatten();
        let digits = text[start..].bytes().take_while(u8::is_ascii_digit).count();
        from = mention.as_ref().map_or(start + digits, |mention| mention.span.end);
        found.extend(mention);
    }
    found
}

/// The whole dates in `text`, in order.
pub fn days(text: &str) -> impl Iterator<Item = NaiveDate> {
    find(text).into_iter().filter_map(|mention| mention.reading.resolve(None))
}

/// Words such as "yesterday".
pub fn relative(text: &str) -> Vec<Mention> {
    let mut found: Vec<Mention> = Vec::new();
    for (word, &days) in &cues::calendar().relative {
        for (start, word) in text.match_indices(word.as_str()) {
            let span = start..start + word.len();
            if is_word_of_its_own(text, &span) {
                found.push(Mention { span, reading: Reading::Relative(days) });
            }
        }
    }
    found.sort_by_key(|mention| mention.span.start);
    found.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    found
}

/// Not a part of another word, a path, an address or a name such as "USA Today".
fn is_word_of_its_own(text: &str, span: &Range<usize>) -> bool {
    const JOINTS: [char; 8] = ['/', '\\', '-', '.', '=', '@', '#', '?'];
    let (before, word, after) = (&text[..span.start], &text[span.clone()], &text[span.end..]);
    if word.starts_with(cues::is_unspaced) {
        let lies_around = |other: &String| {
            other.split_once(word).is_some_and(|(start, end)| before.ends_with(start) && after.starts_with(end))
        };
        return !before.ends_with('/')
            && !after.starts_with(['/', '.'])
            && !cues::calendar().look_alikes.iter().any(lies_around);
    }
    let is_joined = before.strip_suffix(JOINTS).is_some_and(|rest| !rest.ends_with(char::is_whitespace))
        || before.ends_with(['/', '#', '@'])
        || after.starts_with(['\'', '’', '/'])
        || after.strip_prefix(JOINTS).is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let is_mid_sentence = before.strip_suffix(' ').is_some_and(|rest| rest.ends_with(char::is_alphabetic));
    let is_name = is_mid_sentence && word.starts_with(char::is_uppercase);
    cues::is_word_boundary(text, span.start) && cues::is_word_boundary(text, span.end) && !is_joined && !is_name
}

/// The day in a file or folder name: `2026-04-16-notes`, `log_2026_04_16`, `20260416`, `16.04.2026`.
pub fn in_name(name: &str) -> Option<Reading> {
    let bytes = name.as_bytes();
    let starts =
        (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit() && (at == 0 || !bytes[at - 1].is_ascii_digit()));
    starts.into_iter().find_map(|start| {
        let mut cursor = Cursor { text: name, at: start };
        if let Some(compact) = cursor.number(8, 8).filter(|number| (19_900_101..=20_991_231).contains(number)) {
            return Some(ymd(compact / 10_000, compact / 100 % 100, compact % 100))
                .filter(|reading| *reading != Reading::Invalid);
        }
        Some(at_number(name, start, 0)?.reading).filter(|reading| !matches!(reading, Reading::Yearless { .. }))
    })
}

fn at_number(text: &str, start: usize, floor: usize) -> Option<Mention> {
    let forms: [fn(&mut Cursor) -> Option<Reading>; 4] = [year_first, year_last, east_asian, day_then_month];
    let from_digits = forms.iter().find_map(|form| {
        let mut cursor = Cursor { text, at: start };
        form(&mut cursor).map(|reading| Mention { span: start..cursor.at, reading })
    });
    from_digits.or_else(|| month_then_day(text, start).filter(|mention| mention.span.start >= floor))
}

fn year_first(cursor: &mut Cursor) -> Option<Reading> {
    let year = cursor.year()?;
    let separator = cursor.any(&["-", "/", ".", "_", "‑", "–"])?;
    let month = cursor.number(1, 2)?;
    cursor.any(&[separator])?;
    let reading = ymd(year, month, cursor.number(1, 2)?);
    // With dots it may be a version number, which is no bad date.
    (separator != "." || reading != Reading::Invalid).then_some(reading)
}

fn year_last(cursor: &mut Cursor) -> Option<Reading> {
    let first = cursor.number(1, 2)?;
    let separator = cursor.any(&["-", "/", "."])?;
    let second = cursor.number(1, 2)?;
    cursor.any(&[separator])?;
    let year = cursor.year()?;
    Some(match () {
        // Where dates have dots, the day comes first.
        () if separator == "." || first > 12 || first == second => ymd(year, second, first),
        () if second > 12 => ymd(year, first, second),
        () => Reading::Ambiguous,
    })
}

fn east_asian(cursor: &mut Cursor) -> Option<Reading> {
    let year = cursor.attempt(|cursor| cursor.year().filter(|_| cursor.spaced(&["年"])));
    let month = cursor.number(1, 2).filter(|_| cursor.spaced(&["月"]))?;
    let day = cursor.number(1, 2)?;
    cursor.any(&["日", " 日", "号", "號"])?;
    Some(with_year(year, month, day))
}

fn day_then_month(cursor: &mut Cursor) -> Option<Reading> {
    let day = cursor.day()?;
    cursor.any(&[" of ", ". ", " ", "\u{a0}", "-"])?;
    let word = cursor.text[cursor.at..].split(|c: char| !c.is_alphabetic()).next()?;
    let month = month_named(word)?;
    cursor.at += word.len();
    Some(with_year(cursor.trailing_year(), month, day))
}

fn month_then_day(text: &str, start: usize) -> Option<Mention> {
    let before = text[..start].strip_suffix([' ', '\u{a0}'])?;
    let before = before.strip_suffix('.').unwrap_or(before);
    let word = before.rsplit(|c: char| !c.is_alphabetic()).next()?;
    let mut cursor = Cursor { text, at: start };
    let day = cursor.day().filter(|_| !text[cursor.at..].starts_with(|c: char| c.is_ascii_alphabetic() || c == '%'))?;
    let reading = with_year(cursor.trailing_year(), month_named(word)?, day);
    Some(Mention { span: before.len() - word.len()..cursor.at, reading })
}

/// The number of a month from its name. In lower case, "may" and "march" are verbs.
pub fn month_named(word: &str) -> Option<u32> {
    if !(3..=16).contains(&word.len()) || matches!(word, "may" | "march" | "mar") {
        return None;
    }
    let word = word.to_lowercase();
    (1..).zip(&cues::calendar().months).find(|(_, names)| names.contains(&word)).map(|(month, _)| month)
}

fn ymd(year: u32, month: u32, day: u32) -> Reading {
    NaiveDate::from_ymd_opt(year.cast_signed(), month, day).map_or(Reading::Invalid, Reading::Day)
}

fn with_year(year: Option<u32>, month: u32, day: u32) -> Reading {
    year.map_or(Reading::Yearless { month, day }, |year| ymd(year, month, day))
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl Cursor<'_> {
    fn number(&mut self, fewest: usize, most: usize) -> Option<u32> {
        let rest = &self.text[self.at..];
        let digits = rest.bytes().take(most + 1).take_while(u8::is_ascii_digit).count();
        let number = rest[..digits].parse().ok().filter(|_| (fewest..=most).contains(&digits))?;
        self.at += digits;
        Some(number)
    }

    fn year(&mut self) -> Option<u32> {
        self.number(4, 4).filter(|year| (1900..2200).contains(year))
    }

    fn day(&mut self) -> Option<u32> {
        let day = self.number(1, 2).filter(|day| (1..=31).contains(day))?;
        self.any(&["st", "nd", "rd", "th"]);
        let is_time = self.attempt(|cursor| cursor.any(&[":", "."]).and(cursor.number(1, 9))).is_some();
        (!is_time).then_some(day)
    }

    fn trailing_year(&mut self) -> Option<u32> {
        self.attempt(|cursor| cursor.any(&[", ", ". ", " ", ",\u{a0}", "\u{a0}", ",", "-"]).and_then(|_| cursor.year()))
    }

    fn any(&mut self, options: &[&'static str]) -> Option<&'static str> {
        let found = options.iter().find(|option| self.text[self.at..].starts_with(**option))?;
        self.at += found.len();
        Some(found)
    }

    fn spaced(&mut self, options: &[&'static str]) -> bool {
        self.any(&[" "]);
        let found = self.any(options).is_some();
        self.any(&[" "]);
        found
    }

    /// Runs `read`, and goes back if it finds nothing.
    fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let value = read(self);
        if value.is_none() {
            self.at = start;
        }
        value
    }
}
