//! An index and its files must agree: `_index.md` for projects and sub-agents, MEMORY.md for topics.

use foldhash::{HashMap, HashSet};

use super::{broken_links, rewrite_lines};
use crate::markdown::links::{self, Link, LinkKind};
use crate::markdown::{Edit, EntryKind, cues, excerpt, lines, secrets, syntax};
use crate::review::finding::Found;
use crate::review::traits::{status, stem, title_of};
use crate::review::{Change, Code, Context, Finding, Kind, Proposal, Source};
use crate::workspace::{EntryRef, File, Role};

pub(super) fn is_index(context: &Context, file: &File) -> bool {
    file.name() == "_index.md" || (file.role() == Role::Memory && context.setup.keeps_index())
}

pub(super) fn mismatches(context: &Context) -> Vec<Found> {
    let registers = [
        (Role::Projects, "memory/projects/_index.md".to_owned()),
        (Role::Agents, "memory/agents/_index.md".to_owned()),
        (Role::Topics, context.listing.path_for(Role::Memory)),
    ];
    registers.iter().flat_map(|(role, index_path)| in_register(context, *role, index_path)).collect()
}

fn in_register(context: &Context, role: Role, index_path: &str) -> Vec<Found> {
    let index = context.file(index_path).filter(|index| is_index(context, index));
    let links = index.map(|index| links::find(index.text())).unwrap_or_default();
    let mut link_to: HashMap<String, &Link> = HashMap::default();
    for link in links.iter().rev() {
        link_to.extend(link.candidates(index_path).into_iter().map(|path| (path, link)));
    }
    let topic_links = context.files_in([Role::Topics]).flat_map(|file| links::find(file.text()));
    let onward: HashSet<String> = topic_links.map(|link| link.target).collect();
    let names = index.map(names_in).unwrap_or_default();
    let is_listed_without_link = |record: &File| match role {
        // Part of a long index may have moved into a topic file of its own.
        Role::Topics => onward.contains(&record.path),
        _ => [&*title_of(record), stem(record.name())].iter().any(|name| names.contains(&spaced_words(name))),
    };
    let is_record = |file: &&File| {
        links::folder(&file.path) == links::folder(index_path)
            && !file.name().starts_with('_')
            && file.name() != "README.md"
    };

    let mut found = Vec::new();
    for record in context.files_in([role]).filter(is_record) {
        match index.zip(link_to.get(&record.path)) {
            Some((index, link)) => found.extend(other_status(index, link, record)),
            None if is_listed_without_link(record) => {}
            None => found.push(unlisted(index, index_path, record)),
        }
    }
    if let Some(index) = index {
        let is_dead = |link: &&Link| link.kind == LinkKind::Markdown && broken_links::is_broken(context, index, link);
        found.extend(links.iter().filter(is_dead).take(super::MOST_PER_FILE).map(|link| dead(index, link)));
    }
    found
}

/// The words of the lines that could name a record: those that link to no other.
fn names_in(index: &File) -> String {
    let titles = index.document.sections.iter().filter(|section| section.level > 1).map(|section| &*section.title);
    let lines = index.entries().flat_map(|entry| entry.text().lines()).chain(titles);
    lines.filter(|line| !line.contains(".md)")).map(spaced_words).collect()
}

/// With a space on both sides of each word, so that "shop" is not found in "workshop".
fn spaced_words(text: &str) -> String {
    let folded = cues::fold(text);
    let words: Vec<&str> = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    format!(" {} ", words.join(" "))
}

/// The edit that lists a file in an index, as a row if the index is a table.
pub fn listing(index: Option<&File>, title: &str, target: &str, note: &str) -> Edit {
    let title = secrets::redact(title).replace(['[', ']', '|'], "");
    let link = format!("[{}]({target})", title.split_whitespace().collect::<Vec<_>>().join(" "));
    let is_of_topics = index.is_some_and(|index| index.role() == Role::Memory);
    // MEMORY.md can have tables that list no files.
    let is_listing =
        |entry: &EntryRef| entry.kind == EntryKind::Table && (!is_of_topics || entry.text().contains("]("));
    if let Some(table) = index.and_then(|index| index.entries().find(is_listing)) {
        return new_row(table, &link, note);
    }
    let marker = index.map_or("-", |index| index.document.bullet_marker());
    let text = match note {
        "" => format!("{marker} {link}"),
        _ if is_of_topics => format!("{marker} {link} — {note}"),
        _ => format!("{marker} {link}: {note}"),
    };
    Edit::Insert { section: None, text }
}

fn new_row(table: EntryRef, link: &str, note: &str) -> Edit {
    let header = table.text().lines().next().unwrap_or_default().trim().trim_matches('|');
    let note = note.replace('|', "/");
    let cell = |(column, name): (usize, &str)| match column {
        0 => link,
        _ if cues::is_only(name, cues::Cue::Status) => &note,
        _ => "",
    };
    let row = header.split('|').enumerate().map(cell).collect::<Vec<_>>().join(" | ");
    let (above, below) = table.file.text().split_at(table.span.end);
    let ending = lines::ending(table.file.text());
    let inserted = if lines::is_ended(above) { format!("| {row} |{ending}") } else { format!("{ending}| {row} |") };
    // As a rewrite, so that several new rows don't all claim the table.
    Edit::Rewrite { from: table.file.text().into(), to: format!("{above}{inserted}{below}") }
}

fn unlisted(index: Option<&File>, index_path: &str, record: &File) -> Found {
    let described = record
        .document
        .front_matter("description")
        .or_else(|| status(record.entries()).map(|(_, status)| status.into()));
    let note = excerpt(&secrets::redact(&described.unwrap_or_default()), 120);
    let edit = listing(index, &title_of(record), &links::relative(index_path, &record.path), &note);
    let message = format!("{} is not listed in {index_path}", record.name());
    let repair = Proposal::new(
        Kind::Repair,
        [record.path.as_str(), "unlisted"],
        &format!("List {}", record.name()),
        format!("{message}."),
    );
    let repair = Proposal { sources: vec![Source::whole_file(&record.path)], ..repair }
        .with_change(Change::edit(index_path, edit));
    Finding::new(Code::Registry, &record.path, 1, "unlisted", message, "Add its line to the index.").fixed_by(repair)
}

fn dead(index: &File, link: &Link) -> Found {
    let line = index.document.line_at(link.span.start);
    let message = format!("it lists {}, which doesn't exist", link.target);
    let text = index.document.line(line);
    let stands_alone =
        links::find(text).len() == 1 && (text.trim_start().starts_with('|') || syntax::bullet(text).is_some());
    let has_children = syntax::indent_width(index.document.line(line + 1)) > syntax::indent_width(text);
    let reason = format!("The index lists {}, which doesn't exist.", link.target);
    let repair = rewrite_lines(Kind::Repair, index, (line, line), &format!("Unlist {}", link.target), &reason, |_| {
        String::new()
    });
    Finding::new(Code::Registry, &index.path, line, &link.target, message, "Bring the file back, or remove its line.")
        .fixed_by(repair.filter(|_| stands_alone && !has_children))
}

/// The file is the truth, and the index follows it.
fn other_status(index: &File, link: &Link, record: &File) -> Option<Found> {
    const STATES: [&str; 9] =
        ["active", "blocked", "planned", "planning", "waiting", "idle", "running", "in progress", "stopped"];
    let is_state = |text: &str| {
        STATES.contains(&text.to_lowercase().as_str())
            || [cues::Cue::Done, cues::Cue::Paused].iter().any(|&cue| cues::is_only(text, cue))
    };
    let parts = |text: &'_ str| -> Option<String> {
        text.split([':', '|', '(', ')', '—', '–', ',', ';', '：', '.'])
            .map(|part| part.trim_matches(|c: char| !c.is_alphanumeric()))
            .find(|part| is_state(part))
            .map(str::to_owned)
    };
    let actual = parts(status(record.entries())?.1)?;
    let line = index.document.line_at(link.span.start);
    let after_link = &index.text()[link.span.end..index.document.span_of_lines(line, line).end.max(link.span.end)];
    let is_same_kind = |listed: &String| {
        [cues::Cue::Done, cues::Cue::Paused]
            .iter()
            .any(|&cue| cues::is_only(listed, cue) && cues::is_only(&actual, cue))
    };
    let listed =
        parts(after_link).filter(|listed| listed.to_lowercase() != actual.to_lowercase() && !is_same_kind(listed))?;
    let message = format!("it lists {} as {listed}, and the file says {actual}", record.name());
    let mend = |text: &str| {
        text.rfind(&listed).map_or(text.into(), |at| format!("{}{actual}{}", &text[..at], &text[at + listed.len()..]))
    };
    let repair = rewrite_lines(
        Kind::Repair,
        index,
        (line, line),
        &format!("Mark {} {actual}", title_of(record)),
        &format!("Here {message}."),
        mend,
    );
    Some(
        Finding::new(
            Code::Registry,
            &index.path,
            line,
            &format!("{} {actual}", record.path),
            message,
            "Make the index follow the file.",
        )
        .fixed_by(repair),
    )
}
