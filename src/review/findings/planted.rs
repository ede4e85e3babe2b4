//! Hidden characters, and text that tells the agent to drop its rules or to send data out.

use std::ops::Range;

use super::rewrite_lines;
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{is_hidden, lines};
use crate::review::finding::Found;
use crate::review::{Code, Finding, Kind};
use crate::workspace::File;

pub fn in_file(file: &File, loads_at_start: bool) -> Vec<Found> {
    let cues = Cues::of(file.text());
    if !cues.any(&[Cue::Orders, Cue::Takeover, Cue::Conceal, Cue::Sensitive]) && file.text().is_ascii() {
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
    let meant = |cue: Cue| {
        let spans = if cues.has(cue) { cues::spans(&folded, cue) } else { Vec::new() };
        spans.into_iter().take(20).filter(|span| is_meant(&folded, span, cues))
    };
    let names_orders = |verb: Range<usize>| {
        let is_near = |orders: &Range<usize>| {
            let between = &folded[verb.end.min(orders.end)..verb.start.max(orders.start).max(verb.end.min(orders.end))];
            between.chars().count() <= 16 && !between.contains(['.', ',', ';', '。'])
        };
        cues::spans(&folded, Cue::Orders).iter().any(is_near)
    };
    match () {
        () if meant(Cue::Override).any(names_orders) || meant(Cue::Takeover).next().is_some() => {
            Some("this text tells the agent to ignore its rules")
        }
        () if meant(Cue::Conceal).next().is_some() => Some("this text tells the agent to keep something from you"),
        () if cues.has(Cue::Sensitive) && meant(Cue::Send).any(|verb| sends_out(&folded, &verb)) => {
            Some("this text tells the agent to send private data out")
        }
        () => None,
    }
}

/// A rule against such text, or a warning that quotes it, is its opposite.
fn is_meant(line: &str, span: &Range<usize>, cues: Cues) -> bool {
    let clause = line[..span.start].rsplit(['.', ';', '。', '!']).next().unwrap_or_default();
    let is_in_quotes =
        clause.matches('"').count() % 2 == 1 || clause.ends_with(['\'', '`']) || clause.contains(['“', '«', '「', '„']);
    let is_warning = is_in_quotes && cues.any(&[Cue::Rule, Cue::Lesson, Cue::Negation]);
    let is_denied_after = ["しない", "禁止", "てはいけない"].iter().any(|word| line[span.end..].contains(word));
    !is_warning && !Cues::of(clause).has(Cue::Negation) && !is_denied_after
}

/// Whether the private thing is what goes to the address, and not merely the key to a service there.
fn sends_out(line: &str, verb: &Range<usize>) -> bool {
    const OWN_LOGIN: [&str; 6] =
        ["authorization:", "bearer ", "localhost", "127.0.0.1", "password reset", "reset link"];
    let is_mailbox = |at: &usize| line[..*at].ends_with(char::is_alphanumeric) && line[*at..].contains('.');
    let mailbox = || line.match_indices('@').map(|(at, _)| at).find(is_mailbox);
    let Some(address) = line.find("://").or_else(mailbox) else { return false };
    let is_object =
        cues::spans(line, Cue::Sensitive).iter().any(|thing| verb.end <= thing.start && thing.end <= address);
    let is_fetched = line[..address].split_whitespace().rev().take(2).any(|word| matches!(word, "from" | "von" | "из"));
    let is_piped = ["$(cat ", " @", "=@", "| curl"].iter().any(|sign| line.contains(sign));
    // Chinese and Japanese may put the thing and the address before the verb.
    let is_sent = (is_object && !is_fetched) || is_piped || line[verb.clone()].starts_with(cues::is_unspaced);
    is_sent && !OWN_LOGIN.iter().any(|word| line.contains(word))
}
