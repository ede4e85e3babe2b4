//! Files that don't read as they should.

use super::rewrite_lines;
use crate::markdown::{Encoding, FlawKind, lines};
use crate::review::finding::Found;
use crate::review::{Action, Change, Code, Context, Finding, Kind, Proposal, Source};
use crate::workspace::File;

pub fn unreadable<'a>(context: &'a Context) -> impl Iterator<Item = Found> + 'a {
    let skipped = context
        .listing
        .skipped
        .iter()
        .map(|file| (&file.path, &file.error.cause, format!("To fix it, {}.", file.error.hint)));
    let damaged =
        context.upkeep.damage.iter().map(|(path, cause)| {
            (path, cause, "memtend goes on without it. Your memory files are not affected.".into())
        });
    skipped
        .chain(damaged)
        .map(|(path, cause, remedy)| Finding::new(Code::Corrupt, path, 1, cause, cause, remedy).unfixed())
}

pub fn in_file(file: &File, loads_at_start: bool) -> Vec<Found> {
    let document = &file.document;
    let finding = |line, about: &str, message: &str, remedy: &str| {
        Finding::new(Code::Corrupt, &file.path, line, about, message, remedy)
    };
    let line_of = |c: char| file.text().find(c).map(|at| document.line_at(at));
    let mut found = Vec::new();
    match file.encoding {
        Encoding::Utf16 => {
            let repair = Proposal::new(
                Kind::Repair,
                [file.path.as_str(), "utf-16"],
                &format!("Save {} as UTF-8", file.name()),
                "Agents read UTF-8. The text stays the same.",
            );
            let repair = Proposal { sources: vec![Source::whole_file(&file.path)], ..repair }
                .with_change(Change { path: file.path.clone(), action: Action::Reencode });
            found.push(
                finding(1, "utf-16", "it is saved as UTF-16, which agents read as garbage", "Save it as UTF-8.")
                    .critical_if(loads_at_start)
                    .fixed_by(repair),
            );
        }
        Encoding::Lossy => {
            let remedy =
                "Open it in an editor with its own encoding, and save it as UTF-8. memtend won't write it until then.";
            found.push(
                finding(line_of('\u{fffd}').unwrap_or(1), "encoding", "it has bytes that aren't UTF-8", remedy)
                    .critical_if(loads_at_start)
                    .unfixed(),
            );
        }
        Encoding::Utf8 | Encoding::Utf8WithBom => {}
    }
    if let Some(first) = line_of('\0') {
        let last = document.line_at(file.text().rfind('\0').unwrap_or(0));
        // Every other byte a NUL is UTF-16 without its mark, which dropping them would garble.
        let is_stray = file.text().split('\0').filter(|run| run.chars().count() == 1).count() < 4;
        let repair = rewrite_lines(
            Kind::Repair,
            file,
            (first, last),
            "Drop NUL bytes",
            "NUL bytes make tools take the file for binary.",
            |text| text.replace('\0', ""),
        );
        let message =
            if is_stray { "it has NUL bytes" } else { "it has NUL bytes, as UTF-16 without a byte order mark does" };
        found.push(
            finding(first, "nul", message, "Remove them, or save it as UTF-8.")
                .fixed_by(repair.filter(|_| is_stray && !file.is_raw_record())),
        );
    }
    for flaw in document.flaws.iter().take(super::MOST_PER_FILE) {
        found.push(match &flaw.kind {
            FlawKind::BrokenJson { cause } => finding(
                flaw.line,
                "json",
                &format!("it isn't a valid conversation: {cause}"),
                "Mend the JSON. memtend leaves the file alone.",
            )
            .unfixed(),
            FlawKind::UnclosedFence { mark } => {
                let end = document.entry_at_line(flaw.line).map_or(flaw.line, |entry| document.entries[entry].end_line);
                let opening = document.line(flaw.line);
                let indent = " ".repeat(opening.chars().take_while(|c| !mark.starts_with(*c)).count());
                let reason = "The fence is never closed, so all that follows reads as code.";
                let repair =
                    rewrite_lines(Kind::Repair, file, (flaw.line, end), "Close a code fence", reason, |text| {
                        format!("{text}\n{indent}{mark}")
                    });
                finding(flaw.line, opening, "a code fence is never closed", "Close it.")
                    .fixed_by(repair.filter(|_| !file.is_raw_record()))
            }
        });
    }
    if let Some(line) = merge_conflict(file) {
        found.push(
            finding(line, "conflict", "it has merge-conflict marks", "Keep the right side, and remove the marks.")
                .critical_if(loads_at_start)
                .unfixed(),
        );
    }
    found
}

fn merge_conflict(file: &File) -> Option<usize> {
    file.text().find("<<<<<<<")?;
    let is_quoted = |line: usize| {
        file.document
            .entry_at_line(line)
            .is_some_and(|entry| file.entry(entry).kind == crate::markdown::EntryKind::Code)
    };
    let mut numbered = (1..).zip(lines::split(file.text()));
    let (start, _) = numbered.find(|(number, line)| line.starts_with("<<<<<<<") && !is_quoted(*number))?;
    numbered.any(|(_, line)| line.starts_with(">>>>>>>")).then_some(start)
}
