//! The least harmful changes that leave the long-term file uncut, with a fifth of its cap free.
//!
//! No fact is deleted: duplicates go, and all else moves to a file that the agent can still reach.

use super::cards::{demote, expire, merge};
use super::context::LASTING;
use super::proposal::rank;
use super::traits::is_standing;
use super::{Change, Context, Kind, Proposal, Source, State, draft};
use crate::markdown::cues::Cues;
use crate::markdown::{Edit, excerpt, grouped, links, plural, syntax};
use crate::runtime::FileState;
use crate::workspace::{EntryRef, File, Role};

const TARGET: f64 = 0.8;
const POINTER: &str = "moved to";
/// The heading over pointers that stand for several sections.
const SHARED_HEADING: &str = "Topic files";

#[derive(Debug, Default)]
pub struct Fit {
    pub proposals: Vec<Proposal>,
    /// What it couldn't do, or why there was nothing to do.
    pub notes: Vec<String>,
}

/// An amount in the runtime's unit, and in lines, which one runtime caps as well.
#[derive(Clone, Copy, Default)]
struct Size {
    units: i64,
    lines: i64,
}

struct Fitter<'a> {
    context: &'a Context<'a>,
    file: &'a File,
    measure: &'a dyn Fn(&str) -> usize,
    excess: Size,
    /// By entry: an earlier card moves it, or relies on it staying.
    taken: Vec<bool>,
    proposals: Vec<Proposal>,
    topic_paths: Vec<String>,
}

pub fn fit<'a>(context: &'a Context<'a>, measure: &'a dyn Fn(&str) -> usize) -> Fit {
    let path = context.listing.path_for(Role::Memory);
    let only = |note: String| Fit { proposals: Vec::new(), notes: vec![note] };
    let (Some(file), Some(gauge), Some(room)) =
        (context.file(&path), context.gauge.file(&path), context.gauge.room_for(&path))
    else {
        return only(format!("{} loads no {path} here, so there is nothing to fit.", context.gauge.runtime.title()));
    };
    if gauge.state == FileState::Excluded {
        return only(format!("{path} is left out whatever its size. {}", gauge.note.as_deref().unwrap_or_default()));
    }
    let over = |size: usize, cap: usize| size as i64 - (cap as f64 * TARGET) as i64;
    let size = gauge.size.max(if gauge.state == FileState::Skipped { measure(file.text()) } else { 0 });
    let excess =
        Size { units: over(size, room), lines: gauge.lines.map_or(i64::MIN / 2, |(count, cap)| over(count, cap)) };
    let mut fitter = Fitter {
        context,
        file,
        measure,
        excess,
        taken: vec![false; file.document.entries.len()],
        proposals: Vec::new(),
        topic_paths: Vec::new(),
    };
    if fitter.fits() {
        return only(format!("{path} fits, with a fifth of its cap free."));
    }
    fitter.take_upkeep();
    let folder = context.setup.topic_folder();
    folder.into_iter().for_each(|folder| fitter.move_sections(folder));

    let short = match fitter.excess {
        Size { units: ..=0, lines } => plural(lines.max(0) as usize, "line"),
        Size { units, .. } => format!("{} {}", grouped(units as usize), context.gauge.unit.noun()),
    };
    let note = (!fitter.fits()).then(|| match folder {
        None => format!(
            "{} can reach no other file, so nothing can move. Shorten or remove entries to free {short} more.",
            context.gauge.runtime.title()
        ),
        Some(_) if gauge.cap.is_none_or(|cap| room < cap / 2) => format!(
            "The other start-up files and the standing rules, which stay, leave {path} {short} too long. Shorten those."
        ),
        Some(_) => {
            format!("The standing rules stay, and they alone leave {path} {short} too long. Shorten or remove some.")
        }
    });
    let count = fitter.proposals.len() as f32;
    let ranked =
        (0u32..).zip(fitter.proposals).map(|(number, proposal)| proposal.ranked(rank::FIT + count - number as f32));
    Fit { proposals: ranked.collect(), notes: note.into_iter().collect() }
}

/// A section, and those of its entries that can leave.
struct Part<'a> {
    section: usize,
    entries: Vec<EntryRef<'a>>,
    is_whole: bool,
    size: Size,
    /// The share of its entries that sound like decisions, lessons or preferences.
    worth: f32,
}

impl<'a> Fitter<'a> {
    fn fits(&self) -> bool {
        self.excess.units <= 0 && self.excess.lines <= 0
    }

    fn size_of(&self, text: &str) -> Size {
        let counted = text.lines().filter(|line| !(self.context.setup.keeps_index() && line.starts_with("<!--")));
        let text = counted.flat_map(|line| [line, "\n"]).collect::<String>();
        Size { units: (self.measure)(&text) as i64, lines: text.lines().count() as i64 }
    }

    fn free(&mut self, size: Size, sign: i64) {
        self.excess =
            Size { units: self.excess.units - sign * size.units, lines: self.excess.lines - sign * size.lines };
    }

    /// Duplicates, then expired entries, then machine-promoted ones.
    fn take_upkeep(&mut self) {
        let context = self.context;
        let is_exact = |merge: &Proposal| {
            merge.sources.iter().all(|copy| merge.nearest.as_ref().is_some_and(|keeper| keeper.text == copy.text))
        };
        let merges = merge::duplicates(context).into_iter().filter_map(|(_, merge)| merge).filter(is_exact);
        for mut proposal in merges.chain(expire::deadlines(context)).chain(demote::fragments(context)) {
            let own = |source: &Source| {
                self.file.document.entry_at_line(source.place.line).filter(|_| source.place.path == self.file.path)
            };
            let entries: Vec<usize> = proposal.sources.iter().filter_map(own).collect();
            let is_refused =
                context.ledger.state(&proposal.id) == Some(State::Dismissed) || !proposal.cautions(context).is_empty();
            if self.fits() || entries.is_empty() || is_refused || entries.iter().any(|&entry| self.taken[entry]) {
                continue;
            }
            for entry in entries {
                self.taken[entry] = true;
                self.free(self.size_of(&self.file.entry(entry).block()), 1);
            }
            // The copy that stays may yet move with its section, so the merge only needs it to exist.
            if let Some(keeper) = proposal.nearest.clone().filter(|_| proposal.kind == Kind::Merge) {
                proposal.changes.retain(|change| !matches!(change.as_edit(), Some(Edit::Keep { .. })));
                proposal.requires.push(keeper);
            }
            self.proposals.push(proposal);
        }
    }

    fn move_sections(&mut self, folder: &str) {
        let mut parts = self.parts();
        let sample = self.size_of(&self.pointer("A section's title", &format!("{folder}a-sections-title.md"), 10));
        // Plain, bulky sections go first.
        parts.sort_by(|a, b| {
            ((a.worth * 4.0) as u8).cmp(&((b.worth * 4.0) as u8)).then(b.size.units.cmp(&a.size.units))
        });
        let room = self.context.gauge.room_for(&self.file.path).unwrap_or(0) as i64;
        // A pointer for each of very many sections would fill the file again, so those share topic files.
        let most_pointers = (room / 5 / (sample.units + 30)).clamp(1, 30) as usize;
        let mut left = self.excess;
        let needed = parts.iter().take_while(|part| {
            let is_needed = left.units > 0 || left.lines > 0;
            left = Size { units: left.units - part.size.units + sample.units, lines: left.lines - part.size.lines + 3 };
            is_needed
        });
        let group_size = needed.count().div_ceil(most_pointers).max(1);
        for group in parts.chunks(group_size) {
            let gain: i64 = group.iter().map(|part| part.size.units).sum();
            if !self.fits()
                && (gain > sample.units
                    || self.excess.lines > 0 && group.iter().map(|part| part.size.lines).sum::<i64>() > 3)
            {
                self.move_group(folder, group);
            }
        }
    }

    fn parts(&self) -> Vec<Part<'a>> {
        let (file, document) = (self.file, &self.file.document);
        let mut sections = document.main_sections();
        // Entries right under the file's title belong to none of its parts.
        let title = sections.get(1).and_then(|&first| document.sections[first].parent);
        sections.extend(title);
        let part = |section: usize| {
            let all: Vec<EntryRef> = if Some(section) == title {
                file.entries_in(section).collect()
            } else {
                file.entries_below(section).collect()
            };
            let is_pointer = |entry: EntryRef| entry.text().contains(&format!("{POINTER} ["));
            let stays = |entry: &EntryRef| !entry.is_lead_in() && (is_standing(*entry) || is_pointer(*entry));
            let staying: Vec<EntryRef> = all.iter().copied().filter(stays).collect();
            let is_needed =
                |entry: &EntryRef| staying.iter().any(|other| other == entry || other.lead_in == Some(entry.index));
            let entries: Vec<EntryRef> =
                all.iter().copied().filter(|entry| !self.taken[entry.index] && !is_needed(entry)).collect();
            let is_whole = entries.len() == all.len() && section > 0 && Some(section) != title;
            let text = if is_whole {
                document.block_at(document.family_span(section)).into_owned()
            } else {
                entries.iter().map(|entry| entry.block() + "\n").collect()
            };
            let worth = entries.iter().filter(|entry| Cues::of(entry.text()).any(&LASTING)).count() as f32
                / entries.len().max(1) as f32;
            let is_about_owner =
                document.titles(section).take(1).any(|title| Cues::of(title).any(&LASTING)) || section <= 2;
            Part {
                section,
                size: self.size_of(&text),
                entries,
                is_whole,
                worth: worth + if is_about_owner { 0.5 } else { 0.0 },
            }
        };
        sections.into_iter().map(part).filter(|part| !part.entries.is_empty()).collect()
    }

    fn pointer(&self, title: &str, topic: &str, count: usize) -> String {
        let target = links::relative(&self.file.path, topic);
        format!(
            "{} {title}: {} {POINTER} [{}]({target})",
            self.file.document.bullet_marker(),
            plural(count, "entry"),
            links::file_name(topic)
        )
    }

    fn move_group(&mut self, folder: &str, group: &[Part]) {
        let (file, document) = (self.file, &self.file.document);
        let title_of = |part: &Part| {
            document
                .titles(part.section)
                .next()
                .map(draft::plain_title)
                .filter(|title| !title.is_empty())
                .unwrap_or("Notes".into())
        };
        let titles: Vec<String> = group.iter().take(4).map(title_of).collect();
        let title = excerpt(&titles.join(", "), 70);
        let wanted = format!("{folder}{}.md", syntax::slug(&titles[0]));
        // In the workspace's root, a name such as "memory" would stand for another file.
        let is_ours = self
            .context
            .layouts
            .classify(&wanted)
            .is_some_and(|file| matches!(file.role(), Role::Notes | Role::Topics) && file.date.is_none());
        let topic = self
            .context
            .listing
            .free_path(&if is_ours { wanted } else { format!("{folder}topic.md") }, &self.topic_paths);
        let count = group.iter().map(|part| part.entries.len()).sum();
        let pointer = self.pointer(&title, &topic, count);
        let edit = |edit: Edit| Change::edit(&file.path, edit);

        let (mut sources, mut changes, mut blocks) = (Vec::new(), Vec::new(), Vec::new());
        let mut left_behind = pointer.clone();
        for part in group {
            let heading = &document.sections[part.section];
            self.free(part.size, 1);
            if part.is_whole {
                let anchor = document.section_anchor(part.section);
                sources.push(Source::anchored(
                    file,
                    anchor.clone(),
                    document.lines_of(&document.family_span(part.section)),
                ));
                blocks.push(anchor.text.clone());
                changes.push(edit(if group.len() == 1 {
                    left_behind = format!("{}\n\n{pointer}", document.block_at(heading.heading.clone()));
                    Edit::Replace { anchor, text: left_behind.clone() }
                } else {
                    Edit::Remove { anchor }
                }));
            } else {
                sources.extend(part.entries.iter().map(|entry| Source::of(*entry)));
                changes.extend(part.entries.iter().map(|entry| Change::remove(*entry)));
                changes.extend(
                    document
                        .family(part.section)
                        .skip(1)
                        .map(|at| edit(Edit::Prune { section: document.sections[at].title.clone() })),
                );
                blocks.push(with_headings(&part.entries));
            }
        }
        if group.len() > 1 || !group[0].is_whole {
            let own = document.titles(group[0].section).next().filter(|_| group.len() == 1);
            changes.push(edit(Edit::Insert { section: Some(own.unwrap_or(SHARED_HEADING).into()), text: pointer }));
        }
        self.free(self.size_of(&format!("{left_behind}\n\n")), -1);

        let text = blocks.join("\n\n");
        let reason =
            format!("This makes room in {}. The agent can still read it in {topic}, and a pointer stays.", file.name());
        let proposal = Proposal::new(Kind::Move, [file.path.as_str(), &topic, &text], &title, reason);
        changes.insert(0, Change::edit(&topic, Edit::Insert { section: None, text }));
        self.topic_paths.push(topic);
        self.proposals.push(Proposal { sources, changes, ..proposal });
    }
}

/// Entries under copies of their headings and lead-ins.
fn with_headings(entries: &[EntryRef]) -> String {
    let mut text = String::new();
    let mut previous: Option<EntryRef> = None;
    for &entry in entries {
        let document = &entry.file.document;
        let is_new_section = previous.is_none_or(|previous| previous.section != entry.section);
        let heading = document.block_at(document.sections[entry.section].heading.clone());
        let lead_in = entry.lead_in.filter(|&lead_in| {
            previous.is_none_or(|previous| previous.index != lead_in && previous.lead_in != Some(lead_in))
        });
        let is_item = |entry: EntryRef| entry.kind == crate::markdown::EntryKind::Item;
        let is_tight = !is_new_section && lead_in.is_none() && is_item(entry) && previous.is_some_and(is_item);
        text.push_str(if is_tight { "\n" } else { "\n\n" });
        for above in is_new_section.then_some(heading).into_iter().chain(lead_in.map(|lead_in| document.block(lead_in)))
        {
            text.extend([&above, "\n\n"]);
        }
        text.push_str(&entry.block());
        previous = Some(entry);
    }
    text.trim_start_matches('\n').to_owned()
}
