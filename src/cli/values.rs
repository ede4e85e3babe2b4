//! Arguments that several commands take.

use std::io::{IsTerminal, Read};

use chrono::NaiveDate;

use crate::error::{Error, IoContext, Result};
use crate::markdown::dates::{self, Reading};
use crate::markdown::{Encoding, byte_size, decode};
use crate::workspace::MAX_FILE_BYTES;

#[derive(clap::Args)]
pub struct Text {
    /// The text. With `-` or none, it is read from standard input
    #[arg(allow_hyphen_values = true, value_parser = not_a_flag)]
    text: Option<String>,
    #[arg(hide = true)]
    more_words: Vec<String>,
}

impl Text {
    pub fn read(self) -> Result<String> {
        match self.text {
            Some(text) if text != "-" => Ok([text].into_iter().chain(self.more_words).collect::<Vec<_>>().join(" ")),
            None if std::io::stdin().is_terminal() => {
                Err(Error::new("no text was given", "give it as an argument, or pipe it in"))
            }
            _ => standard_input(),
        }
    }
}

pub fn standard_input() -> Result<String> {
    let mut bytes = Vec::new();
    std::io::stdin().take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).doing("read", "standard input")?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        let cause = format!("standard input is over the limit of {}", byte_size(MAX_FILE_BYTES));
        return Err(Error::new(cause, "give a shorter text"));
    }
    match decode(&bytes) {
        (_, Encoding::Lossy) => {
            Err(Error::new("standard input isn't UTF-8", "convert it first, as with `iconv -t UTF-8`"))
        }
        (text, _) => Ok(text.trim_end().to_owned()),
    }
}

/// Text may start with a dash, but a mistyped flag mustn't end up in memory.
pub fn not_a_flag(text: &str) -> Result<String, String> {
    let is_flag = text
        .strip_prefix("--")
        .is_some_and(|name| name.starts_with(char::is_alphabetic) && !name.contains(char::is_whitespace));
    if is_flag && !std::env::args_os().any(|argument| argument == "--") {
        Err("there is no such option; put `--` before text that looks like one".into())
    } else {
        Ok(text.into())
    }
}

pub fn date(text: &str) -> Result<NaiveDate, String> {
    let whole = dates::find(text).into_iter().find(|mention| mention.span.len() == text.trim().len());
    match whole.map(|mention| mention.reading) {
        Some(Reading::Day(day)) => Ok(day),
        Some(Reading::Ambiguous) => Err("that could be day-first or month-first; write it as YYYY-MM-DD".into()),
        _ => Err("that is no date; write it as YYYY-MM-DD".into()),
    }
}
