//! The runtimes, the kinds of session, and the units that limits are counted in.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{claude_code, hermes, openclaw, text};

/// The program that loads memory files into a prompt.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Runtime {
    #[serde(rename = "openclaw")]
    OpenClaw,
    ClaudeCode,
    Hermes,
    Codex,
    Plain,
}

impl Runtime {
    pub const ALL: [Self; 5] = [Self::OpenClaw, Self::ClaudeCode, Self::Hermes, Self::Codex, Self::Plain];

    pub fn title(self) -> &'static str {
        match self {
            Self::OpenClaw => "OpenClaw",
            Self::ClaudeCode => "Claude Code",
            Self::Hermes => "Hermes",
            Self::Codex => "Codex",
            Self::Plain => "plain",
        }
    }

    /// The release whose rules and default limits are simulated.
    pub fn version(self) -> Option<&'static str> {
        match self {
            Self::OpenClaw => Some(openclaw::VERSION),
            Self::ClaudeCode => Some(claude_code::VERSION),
            Self::Hermes => Some(hermes::VERSION),
            Self::Codex | Self::Plain => None,
        }
    }

    pub fn unit(self) -> Unit {
        match self {
            Self::OpenClaw | Self::ClaudeCode => Unit::Utf16,
            Self::Hermes => Unit::CodePoints,
            Self::Codex => Unit::Bytes,
            Self::Plain => Unit::Tokens,
        }
    }
}

impl Display for Runtime {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::OpenClaw => "openclaw",
            Self::ClaudeCode => "claude-code",
            Self::Hermes => "hermes",
            Self::Codex => "codex",
            Self::Plain => "plain",
        })
    }
}

impl FromStr for Runtime {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose("runtime", name, &Self::ALL)
    }
}

/// Whom the agent is talking to, which decides the files it is given.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Session {
    #[default]
    Main,
    Group,
    Cron,
    Subagent,
}

impl Session {
    pub const ALL: [Self; 4] = [Self::Main, Self::Group, Self::Cron, Self::Subagent];

    /// Whether someone other than the owner reads along. Such a session never gets MEMORY.md.
    pub(super) fn is_shared(self) -> bool {
        matches!(self, Self::Group | Self::Subagent)
    }
}

impl Display for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(match self {
            Self::Main => "main",
            Self::Group => "group",
            Self::Cron => "cron",
            Self::Subagent => "subagent",
        })
    }
}

impl FromStr for Session {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        choose("session", name, &Self::ALL)
    }
}

fn choose<T: Copy + Display>(what: &str, name: &str, choices: &[T]) -> Result<T, String> {
    let names: Vec<String> = choices.iter().map(T::to_string).collect();
    match names.iter().position(|choice| choice == name) {
        Some(index) => Ok(choices[index]),
        None => Err(format!("unknown {what} {name:?}; choose from {}", names.join(", "))),
    }
}

/// What a limit counts. An emoji is two UTF-16 units, one code point and four bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Unit {
    Utf16,
    CodePoints,
    Bytes,
    Tokens,
    Lines,
}

impl Unit {
    pub fn noun(self) -> &'static str {
        match self {
            Self::Utf16 | Self::CodePoints => "characters",
            Self::Bytes => "bytes",
            Self::Tokens => "tokens",
            Self::Lines => "lines",
        }
    }

    /// The size of `text`. The tokenizer is slow to start, so only [`Unit::Tokens`] calls it.
    pub fn measure(self, text: &str, tokens: &dyn Fn(&str) -> usize) -> usize {
        match self {
            Self::Utf16 => text::utf16_len(text),
            Self::CodePoints => text.chars().count(),
            Self::Bytes => text.len(),
            Self::Tokens => tokens(text),
            Self::Lines => text.lines().count(),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn names_agree_in_json_and_on_the_command_line() {
        for runtime in Runtime::ALL {
            assert_eq!(json!(runtime), runtime.to_string());
            assert_eq!(runtime.to_string().parse(), Ok(runtime));
        }
        for session in Session::ALL {
            assert_eq!(json!(session), session.to_string());
            assert_eq!(session.to_string().parse(), Ok(session));
        }
    }

    #[test]
    fn an_unknown_name_lists_the_choices() {
        let expected = r#"unknown session "dm"; choose from main, group, cron, subagent"#;
        assert_eq!("dm".parse::<Session>(), Err(expected.into()));
    }

    #[test]
    fn each_unit_counts_its_own_way() {
        for (unit, name, size) in [
            (Unit::Utf16, "utf16", 5),
            (Unit::CodePoints, "code-points", 4),
            (Unit::Bytes, "bytes", 9),
            (Unit::Tokens, "tokens", 7),
            (Unit::Lines, "lines", 2),
        ] {
            assert_eq!(json!(unit), name);
            assert_eq!(unit.measure("a\n記😀", &|_| 7), size);
        }
    }
}
