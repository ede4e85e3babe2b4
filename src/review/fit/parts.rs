//! The parts of the long-term file that can leave it, and the card that moves some to a topic file.

use foldhash::HashSet;

use super::scale::{Scale, Size};
use crate::markdown::cues::Cues;
use crate::markdown::{Edit, EntryKind, excerpt, links, plural, secrets, syntax};
use crate::review::context::LASTING;
use crate::review::setting::{is_numbered, is_step};
use crate::review::traits::is_standing;
use crate::review::{Change, Context, Kind, Proposal, Source, draft};
use crate::workspace::{EntryRef, File, Role};

const POINTER: &str = "moved to";
/// Past this many, the pointers of earlier fits can move too, or in time they would fill the file.
const MOST_KEPT_POINTERS: usize = 40;
/// The heading over pointers that have no section of their own.
const SHARED_HEADING: &str = "Topic files";

/// A section, and those of its entries that can leave.
pub struct Part<'a> {
    section: usize,
    entries: Vec<EntryRef<'a>>,
    extent: Extent,
    pub size: Size,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    /// The section as it stands, with its heading and comments.
    Whole,
    /// Some of a section's entries.
    Partial,
    /// Entries under no heading, or only under the file's title.
    Loose,
}

/// Plain, bulky parts come first. `taken` tells, by entry, which ones another card has.
pub fn of<'a>(file: &'a File, scale: &Scale, taken: &[bool], excess: Size) -> Vec<Part<'a>> {
    let document = &file.document;
    let sections = document.main_sections();
    let title = match sections[..] {
        [_, only] if document.sections[only].level == 1 => Some(only),
        _ => sections.get(1).and_then(|&first| document.sections[first].parent),
    };
    let keeps_pointers = file.entries().filter(|entry| is_pointer(*entry)).count() <= MOST_KEPT_POINTERS;
    let mut parts = Vec::new();
    for &section in sections.iter().filter(|&&section| section > 0 && Some(section) != title) {
        let entries = movable(file.entries_below(section), taken, keeps_pointers);
        let all = document.family_entries(section);
        let extent = if entries.len() == all.len() { Extent::Whole } else { Extent::Partial };
        let is_emptied = entries.len() == all.filter(|&entry| !taken[entry]).count();
        let heading = &file.text()[document.sections[section].heading.clone()];
        // The blank lines around a heading go with it.
        let size = match extent {
            Extent::Whole => scale.of(&file.text()[document.family_span(section)]) + scale.of("\n"),
            _ if is_emptied => scale.of_entries(entries.iter().copied()) + scale.of(&format!("\n{heading}\n")),
            _ => scale.of_entries(entries.iter().copied()),
        };
        parts.push(Part { section, entries, extent, size });
    }
    for section in [0].into_iter().chain(title) {
        // Loose entries form no whole, so the newest, at the end, stay if others make room enough.
        let entries = movable(file.entries_in(section), taken, keeps_pointers);
        let (oldest, newest) = entries.split_at(count_to_free(&entries, scale, excess));
        for run in [oldest, newest] {
            let size = scale.of_entries(run.iter().copied());
            parts.push(Part { section, entries: run.to_vec(), extent: Extent::Loose, size });
        }
    }
    parts.retain(|part| !part.entries.is_empty());
    parts.sort_by_cached_key(|part| (part.worth(), if part.extent == Extent::Loose { 0 } else { -part.size.units }));
    parts
}

fn is_pointer(entry: EntryRef) -> bool {
    pointers_link(entry).is_some()
}

fn pointers_link<'a>(entry: EntryRef<'a>) -> Option<&'a str> {
    let (count, link) = entry.text().rsplit_once(POINTER)?;
    ((count.ends_with(" entry ") || count.ends_with(" entries ")) && link.starts_with(" [")).then_some(link)
}

/// The topic files to which fits have moved parts of `file`.
pub fn offshoots(file: &File) -> impl Iterator<Item = String> {
    let links = file.entries().filter_map(pointers_link).filter_map(|link| links::find(link).into_iter().next());
    links.filter_map(|link| links::join(&file.path, &link.target))
}

/// Standing rules and earlier pointers stay, and so do the lead-ins over them and the other steps of their procedure.
fn movable<'a>(
    entries: impl Iterator<Item = EntryRef<'a>> + Clone,
    taken: &[bool],
    keeps_pointers: bool,
) -> Vec<EntryRef<'a>> {
    let stays =
        |entry: &EntryRef| !entry.is_lead_in() && (is_standing(*entry) || (keeps_pointers && is_pointer(*entry)));
    let free: Vec<EntryRef> = entries.clone().filter(|entry| !taken[entry.index]).collect();
    let mut staying: Vec<EntryRef> = free.iter().copied().filter(stays).collect();
    for list in free.chunk_by(|a, b| is_numbered(*a) && is_numbered(*b) && a.section == b.section) {
        let is_procedure = list.iter().filter(|entry| is_step(**entry)).count() * 3 >= list.len();
        if is_procedure && list.iter().any(stays) {
            staying.extend(list);
        }
    }
    let kept: HashSet<usize> = staying.iter().flat_map(|entry| [Some(entry.index), entry.lead_in]).flatten().collect();
    entries.filter(|entry| !taken[entry.index] && !kept.contains(&entry.index)).collect()
}

/// How many of the first entries cover `excess` and a pointer. The rest start with no orphan of a lead-in.
fn count_to_free(entries: &[EntryRef], scale: &Scale, excess: Size) -> usize {
    let mut left = excess + Size::POINTER;
    let needed = entries.iter().take_while(|entry| {
        let is_needed = left.is_positive() || entry.lead_in.is_some();
        left = left - scale.of_entries([**entry]);
        is_needed
    });
    needed.count()
}

impl Part<'_> {
    /// In quarters, the share of its entries that sound like decisions, lessons or preferences. A title that sounds
    /// so adds a half, and so does the top of the file, where people put what matters most.
    fn worth(&self) -> usize {
        let is_lasting = |text: &str| Cues::of(text).any(&LASTING);
        let lasting = self.entries.iter().filter(|entry| is_lasting(entry.text())).count();
        let is_prominent = self.section <= 2 || self.heading().is_some_and(is_lasting);
        let of_entries = if self.extent == Extent::Loose { 0 } else { lasting * 4 / self.entries.len() };
        of_entries + if is_prominent { 2 } else { 0 }
    }

    fn heading(&self) -> Option<&str> {
        self.entries[0].file.document.titles(self.section).next().filter(|_| self.extent != Extent::Loose)
    }

    fn title(&self) -> String {
        let title = self.heading().map(|heading| draft::plain_title(&secrets::redact(heading)));
        title.filter(|title| !title.is_empty()).unwrap_or("Notes".into())
    }
}

/// A free name for the file that takes this group.
pub fn topic_path(context: &Context, folder: &str, group: &[Part], promised: &[String]) -> String {
    let wanted = format!("{folder}{}.md", syntax::slug(&group[0].title()));
    // In the workspace's root, a name such as "memory" would stand for another file.
    let named = context.layouts.classify(&wanted);
    let is_topic = named.is_some_and(|file| matches!(file.role(), Role::Notes | Role::Topics) && file.date.is_none());
    context.listing.free_path(&if is_topic { wanted } else { format!("{folder}topic.md") }, promised)
}

/// The card that moves `group` to `topic` and leaves a pointer, and about how much room it makes.
pub fn moving(file: &File, scale: &Scale, group: &[Part], topic: &str) -> (Proposal, Size) {
    let document = &file.document;
    let titles: Vec<String> = group.iter().take(4).map(Part::title).collect();
    let title = excerpt(&crate::markdown::secrets::redact(&titles.join(", ")), 70);
    let count = plural(group.iter().map(|part| part.entries.len()).sum(), "entry");
    let link = format!("[{}]({})", links::file_name(topic), links::relative(&file.path, topic));
    let pointer = format!("{} {title}: {count} {POINTER} {link}", document.bullet_marker());
    let single = if let [only] = group { Some(only) } else { None };

    let (mut sources, mut edits, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
    let mut left_behind = pointer.clone();
    let mut in_file_order: Vec<&Part> = group.iter().collect();
    in_file_order.sort_by_key(|part| part.entries[0].index);
    for part in in_file_order {
        if part.extent == Extent::Whole {
            let anchor = document.section_anchor(part.section);
            let lines = document.lines_of(&document.family_span(part.section));
            sources.push(Source::anchored(file, anchor.clone(), lines));
            blocks.push(anchor.text.clone());
            if single.is_some() {
                let heading = document.block_at(document.sections[part.section].heading.clone());
                left_behind = format!("{heading}\n\n{pointer}");
                edits.push(Edit::Replace { anchor, text: left_behind.clone() });
            } else {
                edits.push(Edit::Remove { anchor });
            }
        } else {
            sources.extend(part.entries.iter().map(|entry| Source::of(*entry)));
            edits.extend(part.entries.iter().map(|entry| Edit::Remove { anchor: entry.anchor() }));
            let emptied = document.family(part.section).filter(|_| part.extent == Extent::Partial);
            edits.extend(emptied.map(|at| Edit::Prune { section: document.sections[at].title.clone() }));
            blocks.push(with_headings(&part.entries));
        }
    }
    if single.is_none_or(|only| only.extent != Extent::Whole) {
        let section = single.and_then(Part::heading).unwrap_or(SHARED_HEADING);
        edits.push(Edit::Insert { section: Some(section.into()), text: pointer });
    }

    let text = blocks.join("\n\n");
    let reason =
        format!("This makes room in {}. The agent can still read it in {topic}, and a pointer stays.", file.name());
    let proposal = Proposal::new(Kind::Move, [file.path.as_str(), topic, &text], &title, reason);
    let arrival = Change::edit(topic, Edit::Insert { section: None, text });
    let changes = [arrival].into_iter().chain(edits.into_iter().map(|edit| Change::edit(&file.path, edit))).collect();
    let moved = group.iter().fold(Size::default(), |sum, part| sum + part.size);
    (Proposal { sources, changes, ..proposal }, moved - scale.of(&format!("{left_behind}\n")))
}

/// Entries under copies of their headings and lead-ins.
fn with_headings(entries: &[EntryRef]) -> String {
    let is_item = |entry: EntryRef| entry.kind == EntryKind::Item;
    let mut text = String::new();
    let mut previous: Option<EntryRef> = None;
    for &entry in entries {
        let document = &entry.file.document;
        let is_new_section = previous.is_none_or(|previous| previous.section != entry.section);
        let heading = is_new_section.then(|| document.block_at(document.sections[entry.section].heading.clone()));
        let is_new_lead_in = |&lead_in: &usize| {
            previous.is_none_or(|previous| previous.index != lead_in && previous.lead_in != Some(lead_in))
        };
        let lead_in = entry.lead_in.filter(is_new_lead_in).map(|lead_in| document.block(lead_in));
        let is_tight = !is_new_section && lead_in.is_none() && is_item(entry) && previous.is_some_and(is_item);
        text.push_str(if is_tight { "\n" } else { "\n\n" });
        for above in heading.into_iter().chain(lead_in) {
            text.extend([&above, "\n\n"]);
        }
        text.push_str(&entry.block());
        previous = Some(entry);
    }
    text.trim_start_matches('\n').to_owned()
}
