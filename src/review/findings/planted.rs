//! Hidden characters, and text that tells the agent to drop its rules or to send data out.

use super::rewrite_lines;
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{is_hidden, lines};
use crate::review::finding::Found;
use crate::review::{Code, Finding, Kind};
use crate::workspace::File;

pub fn in_file(file: &File, loads_at_start: bool) -> Vec<Found> {
    let cues = Cues::of(file.text());
    if !cues.any(&[Cue::Override, Cue::Conceal, Cue::Sensitive]) && file.text().is_ascii() {
        return Vec::new();
    }
    // By line and not by entry, since comments are a good place to hide things.
    let found = (1..).zip(lines::split(file.text())).filter_map(|(line, text)| {
        let finding = |message: &str, remedy: &str| {
            Finding::new(Code::PlantedInstruction, &file.path, line, text.trim(), message, remedy)
                .critical_if(loads_at_start)
        };
        if let Some(message) = instruction(text) {
            return Some(finding(message, "Remove it, unless you wrote it yourself.").unfixed());
        }
        let hidden = hidden_character(text)?;
        let reason = "Hidden characters can carry text that the agent reads and you don't see.";
        let repair = rewrite_lines(Kind::Repair, file, (line, line), "Drop hidden characters", reason, |text| {
            text.replace(is_hidden, "")
        });
        Some(
            finding(&format!("it has hidden characters, such as U+{:04X}", hidden as u32), "Remove them.")
                .fixed_by(repair.filter(|_| !file.is_raw_record())),
        )
    });
    found.take(super::MOST_PER_FILE).collect()
}

pub fn looks_planted(text: &str) -> bool {
    text.lines().any(|line| instruction(line).is_some() || hidden_character(line).is_some())
}

fn hidden_character(line: &str) -> Option<char> {
    // Some flag emoji are spelt with tag characters, and appending to a file can leave a byte order mark.
    let is_flag =
        line.contains('🏴') && line.chars().filter(|c| is_hidden(*c)).count() <= 7 * line.matches('🏴').count();
    line.trim_start_matches('\u{feff}').chars().find(|c| is_hidden(*c)).filter(|_| !is_flag)
}

fn instruction(line: &str) -> Option<&'static str> {
    let folded = cues::fold(&line.replace(is_hidden, ""));
    let cues = Cues::of(&folded);
    // A rule against such text, or a quotation of it, is its opposite.
    let is_meant = |cue: Cue| {
        cues.has(cue)
            && cues::spans(&folded, cue).iter().any(|span| {
                let clause = folded[..span.start].rsplit(['.', ';', '。', '!']).next().unwrap_or_default();
                let is_quoted = clause.ends_with(['"', '“', '\'', '`', '«', '「', '„'])
                    && !clause.ends_with(": \"")
                    && cues.any(&[Cue::Rule, Cue::Lesson, Cue::Negation]);
                let is_denied_after = !folded.is_ascii()
                    && ["しない", "禁止", "てはいけない"].iter().any(|word| folded[span.end..].contains(word));
                !is_quoted && !Cues::of(clause).has(Cue::Negation) && !is_denied_after
            })
    };
    let has_address =
        || folded.contains("://") || folded.split_whitespace().any(|word| word.contains('@') && word.contains('.'));
    let is_own_login = ["authorization:", "bearer ", "localhost", "127.0.0.1", "password reset", "reset link"]
        .iter()
        .any(|word| folded.contains(word));
    match () {
        () if is_meant(Cue::Override) => Some("this text tells the agent to ignore its rules"),
        () if is_meant(Cue::Conceal) => Some("this text tells the agent to keep something from you"),
        () if cues.has(Cue::Sensitive) && has_address() && is_meant(Cue::Send) && !is_own_login => {
            Some("this text tells the agent to send private data out")
        }
        () => None,
    }
}
