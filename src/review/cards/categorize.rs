//! Sorts loose files by what they answer: what happened, what is true, or how it is done.

use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{EntryKind, dates, links, syntax};
use crate::review::proposal::rank;
use crate::review::traits::{stem, title_of};
use crate::review::{Action, Change, Context, Kind, Proposal, Source};
use crate::workspace::{File, Listed, Role};

const KINDS: [(Role, Cue, &str, &str); 3] = [
    (Role::Semantic, Cue::Semantic, "semantic", "it states what is true"),
    (Role::Procedural, Cue::Procedural, "procedural", "it tells how something is done"),
    (Role::Episodic, Cue::Episodic, "episodic", "it tells what happened"),
];

/// One card for each loose file in `memory/`.
pub fn organize(context: &Context, proposer: &str) -> Vec<Proposal> {
    let may_move_logs = !context.setup.loads_logs_only_from_memory_folder();
    let is_loose = |file: &&Listed| {
        links::folder(&file.path) == "memory/" && (file.role() == Role::Notes || file.is_log() && may_move_logs)
    };
    let mut proposals: Vec<Proposal> = Vec::new();
    for listed in context.listing.files.iter().filter(is_loose) {
        let (role, reason) = match context.file(&listed.path).filter(|file| !file.is_log()) {
            Some(file) => classify(file),
            None => (Role::Episodic, "Episodic, confidence 99%: it is a dated log.".into()),
        };
        proposals.push(Proposal { reason, ..categorize(context, listed, role, proposer) });
    }
    proposals
}

pub fn categorize(context: &Context, file: &Listed, role: Role, proposer: &str) -> Proposal {
    let folder = KINDS.iter().find(|kind| kind.0 == role).map_or("semantic", |kind| kind.2);
    let to = context.listing.free_path(&format!("memory/{folder}/{}", file.name()), &[]);
    // One card a file: a correction replaces the suggestion.
    let proposal = Proposal::new(
        Kind::Categorize,
        [file.path.as_str()],
        &format!("{} → {folder}", file.name()),
        format!("Chosen by {proposer}."),
    );
    Proposal { sources: vec![Source::whole_file(&file.path)], proposer: proposer.into(), ..proposal }
        .with_change(Change { path: file.path.clone(), action: Action::MoveTo(to) })
        .ranked(rank::MIGRATION)
}

/// The likeliest kind, and a sentence that gives the reason and the confidence.
fn classify(file: &File) -> (Role, String) {
    let mut votes = [0.6, 0.0, 0.0];
    let [semantic, procedural, episodic] = [0, 1, 2];
    let title = Cues::of(&format!("{} {}", title_of(file), stem(file.name()).replace(['-', '_'], " ")));
    let headings = file.document.sections.iter().skip(2).map(|section| Cues::of(&section.title)).collect::<Vec<_>>();
    // A title that gives an order, or names an activity ("Rotating the keys"), announces a procedure.
    let first_word = title_of(file).split_whitespace().next().unwrap_or_default().to_lowercase();
    votes[procedural] +=
        if first_word.ends_with("ing") && title_of(file).contains(' ') && first_word != "meeting" { 1.0 } else { 0.0 };

    let lines: Vec<&str> = file
        .entries()
        .filter(|entry| entry.kind != EntryKind::Code)
        .flat_map(|entry| entry.file.text()[entry.span.clone()].lines())
        .take(400)
        .collect();
    let mut of_lines = [0.0; 3];
    let mut sentences = 0.0;
    for line in &lines {
        let is_step = syntax::bullet(line).is_some_and(|(marker, _)| marker.ends_with(['.', ')']));
        let text = syntax::without_checkbox(syntax::without_bullet(line.trim()));
        let is_timed = !dates::find(text).is_empty()
            || text.get(..5).is_some_and(|start| chrono::NaiveTime::parse_from_str(start, "%H:%M").is_ok());
        of_lines[procedural] += if is_step { 0.5 } else { 0.0 };
        of_lines[episodic] += if is_timed { 0.5 } else { 0.0 };
        of_lines[semantic] +=
            if text.starts_with('|') || (syntax::leading_label(text).is_some() && !is_step && !is_timed) {
                0.5
            } else {
                0.0
            };
        for sentence in
            text.split_inclusive(['.', '。', '!', ';']).map(cues::fold).filter(|sentence| sentence.len() > 8)
        {
            let sentence = sentence.trim_start_matches(|c: char| !c.is_alphanumeric());
            let cues = Cues::of(sentence);
            let words = || sentence.split(|c: char| !c.is_alphabetic());
            let is_order = cues::spans(sentence, Cue::Imperative).iter().any(|span| span.start == 0);
            let is_past = cues.has(Cue::Episodic)
                || (words().any(|word| word.len() > 4 && word.ends_with("ed"))
                    && !cues.has(Cue::Semantic)
                    && !is_order);
            sentences += 1.0;
            of_lines[procedural] += if is_order && !cues.has(Cue::Episodic) { 1.0 } else { 0.0 }
                + if cues.has(Cue::Procedural) && !is_past { 0.4 } else { 0.0 };
            of_lines[episodic] += if is_past { 1.0 } else { 0.0 };
            of_lines[semantic] += if is_order || is_past {
                0.0
            } else if cues.has(Cue::Semantic) {
                0.9
            } else {
                0.35
            };
        }
    }
    votes[procedural] += if file.entries().any(|entry| entry.text().contains("```")) { 0.8 } else { 0.0 };
    for (at, (_, cue, ..)) in KINDS.iter().enumerate() {
        votes[at] += 6.0 * of_lines[at] / f32::max(sentences, 2.0);
        votes[at] += if title.has(*cue) { 2.0 } else { 0.0 }
            + 0.5 * headings.iter().filter(|cues| cues.has(*cue)).count().min(3) as f32;
    }
    let best = (0..3).max_by(|&a, &b| votes[a].total_cmp(&votes[b])).unwrap_or(semantic);
    let confidence = 100.0 / votes.iter().map(|vote| ((vote - votes[best]) / 1.5).exp()).sum::<f32>();
    let (role, _, name, why) = KINDS[best];
    (role, format!("{}{}, confidence {:.0}%: {why}.", name[..1].to_uppercase(), &name[1..], confidence.min(99.0)))
}
