//! All that commands print. Secrets are masked and escape sequences defused here, at the last moment.

use std::fmt::Display;
use std::io::{BufWriter, ErrorKind, IsTerminal, Stdout, Write};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use crossterm::style::{Color, Stylize};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use crate::budget::Level;
use crate::engine::FileDiff;
use crate::error::{Error, IoContext, Result};
use crate::markdown::diff::Mark;
use crate::markdown::{is_hidden, secrets, shown};
use crate::platform;

pub struct Output {
    is_json: bool,
    has_colour: bool,
    has_printed: bool,
    stdout: BufWriter<Stdout>,
    failure: Option<std::io::Error>,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        let has_colour = std::io::stdout().is_terminal() && !platform::is_colour_off();
        Self { is_json, has_colour, has_printed: false, stdout: BufWriter::new(std::io::stdout()), failure: None }
    }

    pub fn is_json(&self) -> bool {
        self.is_json
    }

    /// Prints text as it is. Only for a pipe to an agent, and for what memtend itself wrote.
    pub fn exact(&mut self, text: &str) {
        self.has_printed = true;
        self.failure = self.failure.take().or_else(|| self.stdout.write_all(text.as_bytes()).err());
    }

    /// The command's result, if JSON is wanted.
    pub fn json(&mut self, value: impl FnOnce() -> Value) {
        if self.is_json {
            let mut value = value();
            secrets::mask_json(&mut value);
            self.exact_json(&value);
        }
    }

    pub fn exact_json(&mut self, value: &Value) {
        let mut text = String::new();
        for c in value.to_string().chars() {
            // JSON may hold these bare, but a terminal would obey them.
            if c.is_control() || is_hidden(c) {
                text.extend(c.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            } else {
                text.push(c);
            }
        }
        self.exact(&(text + "\n"));
    }

    /// A line for people, unless JSON is wanted.
    pub fn say(&mut self, text: impl AsRef<str>) {
        self.say_in(None, text);
    }

    pub fn say_in(&mut self, colour: Option<Color>, text: impl AsRef<str>) {
        if !self.is_json {
            let text = shown(text.as_ref().trim_end());
            self.exact(&match colour.filter(|_| self.has_colour) {
                Some(colour) => format!("{}\n", text.with(colour)),
                None => text + "\n",
            });
        }
    }

    pub fn say_at(&mut self, level: Level, text: impl AsRef<str>) {
        let colour = match level {
            Level::Ok => None,
            Level::Warning => Some(Color::DarkYellow),
            Level::Critical => Some(Color::DarkRed),
        };
        self.say_in(colour, text);
    }

    pub fn diffs(&mut self, diffs: &[FileDiff]) {
        for diff in diffs {
            self.say_in(Some(Color::DarkCyan), diff.title());
            for line in diff.masked_lines() {
                let colour = match line.mark {
                    Mark::Added => Some(Color::DarkGreen),
                    Mark::Removed => Some(Color::DarkRed),
                    Mark::Same | Mark::Gap => None,
                };
                self.say_in(colour, format!("{} {}", line.mark.sign(), line.text));
            }
            self.say("");
        }
    }

    /// A line on standard error.
    pub fn warn(&mut self, text: impl AsRef<str>) {
        // With standard error gone, there is nobody left to tell.
        let _ = self.stdout.flush();
        let _ = writeln!(std::io::stderr(), "{}", shown(text.as_ref()));
    }

    pub fn warnings(&mut self, warnings: impl IntoIterator<Item = impl Display>) {
        warnings.into_iter().for_each(|warning| self.warn(format!("warning: {warning}")));
    }

    pub fn fail(&mut self, error: &Error) {
        if !self.has_printed {
            self.json_error(&error.cause, &error.hint);
        }
        self.warn(format!("error: {}\nhint: {}", error.cause, error.hint));
    }

    pub fn json_error(&mut self, cause: &str, hint: &str) {
        self.json(|| json!({"error": cause, "hint": hint}));
    }

    /// A reader that has had enough, such as `head`, is no error.
    pub fn flush(&mut self) -> Result<()> {
        match self.failure.take().map_or_else(|| self.stdout.flush(), Err) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.doing("write to", "standard output"),
        }
    }
}

pub fn diffs_json(diffs: &[FileDiff]) -> Value {
    diffs.iter().map(|diff| json!({"path": diff.path, "note": diff.note, "lines": diff.masked_lines()})).collect()
}

/// Runs `work`, with a progress bar on the terminal if it turns out slow.
pub fn with_progress<T>(what: &'static str, work: impl FnOnce(&(dyn Fn(usize, usize) + Sync)) -> T) -> T {
    let (start, bar) = (Instant::now(), OnceLock::<ProgressBar>::new());
    let result = work(&|done, total| {
        if start.elapsed() > Duration::from_millis(200) {
            let style = || {
                ProgressStyle::with_template("{msg} {bar:30} {percent}%")
                    .unwrap_or_else(|_| ProgressStyle::default_bar())
            };
            bar.get_or_init(|| ProgressBar::new(total as u64).with_style(style()).with_message(what))
                .set_position(done as u64);
        }
    });
    bar.get().inspect(|bar| bar.finish_and_clear());
    result
}
