//! Secrets in memory files.

use super::rewrite_lines;
use crate::markdown::secrets;
use crate::review::finding::Found;
use crate::review::proposal::rank;
use crate::review::{Code, Finding, Kind};
use crate::workspace::File;

pub fn in_file(file: &File, loads_at_start: bool) -> Vec<Found> {
    let mut secrets = secrets::find(file.text());
    secrets.dedup_by_key(|secret| file.document.line_at(secret.span.start));
    // OPS.md is meant to hold credentials.
    let is_meant = file.name().eq_ignore_ascii_case("OPS.md");
    let report = |secret: secrets::Secret| {
        let line = file.document.line_at(secret.span.start);
        let (mut first, last) = file.document.lines_of(&secret.with_marks(file.text()));
        // A value can be known by a label on the line above it.
        if secrets::find(&file.text()[file.document.span_of_lines(first, last)]).is_empty() {
            first = first.saturating_sub(1).max(1);
        }
        let reach = match (loads_at_start, is_meant) {
            (true, _) => "is sent to the model at the start of a session",
            (false, true) => "the agent is told to read, and so to send to the model",
            (false, false) => "the agent can read",
        };
        let message = format!("this line holds {}, in a file that {reach}", secret.kind);
        let reason = format!("This line holds {}, in a file that {reach}.", secret.kind);
        let remedy = "Change the secret, redact it here, then run `memtend purge` to drop memtend's own copies.";
        let finding = Finding::new(Code::Secret, &file.path, line, file.document.line(line), &message, remedy);
        let title = format!("Redact {} in {}", secret.kind, file.name());
        let card = rewrite_lines(Kind::Redact, file, (first, last), &title, &reason, |text| {
            secrets::redact(text).into_owned()
        });
        let is_mendable = !is_meant && file.document.flaws.iter().all(|_| !file.is_conversation());
        finding
            .critical_if(loads_at_start && !is_meant)
            .fixed_by(card.filter(|_| is_mendable).map(|card| card.ranked(rank::REDACT)))
    };
    secrets.into_iter().take(super::MOST_PER_FILE).map(report).collect()
}
