//! Where in a file, and in which file, a new entry belongs.

use super::statement::words;
use super::traits::{is_task, stem, title_of};
use super::{Context, draft, setting, subjects};
use crate::markdown::cues::{self, Cue, Cues};
use crate::markdown::{Document, Form, Origin, Section, syntax};
use crate::search::terms;
use crate::workspace::{EntryRef, File, Role, templates};

/// The section for entries that fit no other.
const CATCH_ALL: &str = "Notes";
/// Its name where "Notes" would lead to a subsection, which is about one matter.
const OTHER_CATCH_ALL: &str = "Other notes";

/// The title of the section that `text` fits best. None for a file without sections.
pub fn best_section(context: &Context, path: &str, text: &str) -> Option<String> {
    let Some(file) = context.file(path) else { return section_in_new_file(context, path, text) };
    if !has_sections(&file.document) || file.is_log() {
        return None;
    }
    let sections = &file.document.sections;
    let mut fit = vec![0.0; sections.len()];
    let curated = context.curated();
    for found in curated.corpus.nearest(text, 24) {
        let entry = curated.entries[found.index];
        if entry.path() == path {
            // Squared, so that one close entry outweighs a long section of faint ones.
            fit[entry.section] += 2.0 * found.similarity * found.similarity + 0.1 * found.similarity;
        }
    }
    let (words, cues) = (terms(text), Cues::of(text));
    let is_task = is_task(text);
    // A file with very many sections is judged by its entries alone.
    for (at, section) in sections.iter().enumerate().skip(1).take(200).filter(|(_, section)| section.level > 1) {
        let (title, title_cues) = (terms(&section.title), Cues::of(&section.title));
        let named = title.iter().filter(|term| words.contains(term)).count() as f32 / title.len().max(1) as f32;
        let kinds = [Cue::Lesson, Cue::Decision, Cue::Preference, Cue::Rule];
        let holds_tasks = || title_cues.has(Cue::Tasks) || file.entries_in(at).any(|entry| entry.task().is_some());
        fit[at] +=
            0.35 * named + 0.2 * kinds.iter().filter(|&&cue| cues.has(cue) && title_cues.has(cue)).count() as f32;
        fit[at] += if is_task && holds_tasks() { 1.0 } else { 0.0 };
        // A project's section takes what names the project, and nothing else.
        if section.parent.is_some_and(|parent| section.level > 2 && Cues::of(&sections[parent].title).has(Cue::Project))
        {
            fit[at] = if named >= 0.5 { fit[at] + named } else { 0.0 };
        }
    }
    let mut fitting: Vec<usize> = (1..sections.len()).filter(|&at| fit[at] >= 0.06).collect();
    fitting.sort_by(|&a, &b| fit[b].total_cmp(&fit[a]));
    let is_open = |at: usize| {
        takes_entries(file, at)
            && !setting::would_misread(&file.document, at, text)
            && !would_claim(&sections[at], text)
    };
    let best = fitting.into_iter().find(|&at| is_open(at));
    let is_tier = matches!(file.role(), Role::Now | Role::Active | Role::Reference);
    let kinds = if is_tier { kinds_of(text, file.role() == Role::Active) } else { Vec::new() };
    let by_title = || section_by_title(&file.document, &kinds, is_open);
    let is_subsection = |at: usize| !file.document.main_sections().contains(&at);
    let catch_all =
        || if file.document.section_titled(CATCH_ALL).is_some_and(is_subsection) { OTHER_CATCH_ALL } else { CATCH_ALL };
    Some(best.or_else(by_title).map_or_else(|| catch_all().into(), |at| file.document.section_name(at)))
}

/// Whether a heading such as "Marco" would seem to be the subject of an entry of `text` that doesn't name it.
fn would_claim(section: &Section, text: &str) -> bool {
    let subject = subjects::named_in(&section.title);
    let entries = text.lines().filter(|line| !line.starts_with(char::is_whitespace)).map(syntax::without_bullet);
    let mut silent = entries.filter(|entry| !words(entry).iter().any(|word| subject.contains(word)));
    !subject.is_empty() && silent.any(|entry| section.level > 2 || setting::lacks_subject(entry))
}

/// A file that doesn't exist yet will start as its template.
fn section_in_new_file(context: &Context, path: &str, text: &str) -> Option<String> {
    let template = Some(Document::parse(templates::starting_text(path), Form::Markdown)).filter(has_sections)?;
    let section =
        section_by_title(&template, &kinds_of(text, path == context.listing.path_for(Role::Active)), |_| true);
    Some(section.map_or(CATCH_ALL, |at| &template.sections[at].title).to_owned())
}

/// The cues of the headings that would suit `text` in a tier file, best first. Work in ACTIVE.md that is no habit is a project.
fn kinds_of(text: &str, is_for_active: bool) -> Vec<Cue> {
    let cues = Cues::of(text);
    let is_habit = cues.any(&[Cue::Lesson, Cue::Rule, Cue::Preference, Cue::Recurring]);
    let kinds = [
        (is_task(text), Cue::Tasks),
        (cues.has(Cue::Decision), Cue::Decision),
        (cues.has(Cue::Project), Cue::Project),
        (is_habit, Cue::Workflow),
        (is_for_active, Cue::Project),
    ];
    kinds.into_iter().filter_map(|(applies, kind)| applies.then_some(kind)).collect()
}

/// The first open section for one of these kinds, or else one for anything.
fn section_by_title(document: &Document, kinds: &[Cue], is_open: impl Fn(usize) -> bool) -> Option<usize> {
    let titled = |fits: &dyn Fn(&str) -> bool| {
        let mut main = document.sections.iter().enumerate().take(200).filter(|(_, section)| section.level == 2);
        main.find(|(at, section)| fits(&section.title) && is_open(*at)).map(|(at, _)| at)
    };
    let of_kind = kinds.iter().find_map(|&kind| titled(&|title| Cues::of(title).has(kind)));
    of_kind
        .or_else(|| titled(&|title| terms(&cues::without(title, &[Cue::Generic])).is_empty()))
        .or_else(|| document.section_titled("Recent context"))
}

/// Whether a new entry may go right under this heading.
fn takes_entries(file: &File, at: usize) -> bool {
    let (document, entries) = (&file.document, file.entries_in(at));
    let section = &document.sections[at];
    let is_empty = entries.clone().next().is_none();
    let only_heads_others = is_empty && document.family(at).len() > 1;
    let only_points = !is_empty && entries.clone().all(|entry| is_pointer(entry));
    let is_past = file.role() != Role::Archive
        && document.titles(at).take(section.level.saturating_sub(1)).any(|title| Cues::of(title).has(Cue::History));
    // A draft names its section, and of two with one name that leads to the first.
    let is_reachable = !section.title.is_empty() && document.section_titled(&document.section_name(at)) == Some(at);
    let is_ours = entries.clone().take(50).all(|entry| entry.origin == Origin::Written);
    is_reachable && is_ours && !only_heads_others && !only_points && !is_past
}

/// A line that stands in for entries that went to a topic file.
fn is_pointer(entry: EntryRef) -> bool {
    entry.text().contains("moved to [")
}

fn has_sections(document: &Document) -> bool {
    let sections = &document.sections;
    document.form == Form::Markdown && (sections.len() > 2 || sections.last().is_some_and(|last| last.level > 1))
}

pub fn archive_section(context: &Context, path: &str) -> Option<String> {
    const DEFAULT: &str = "Finished work";
    let Some(file) = context.file(path) else { return Some(DEFAULT.into()) };
    let month = context.today().format("%Y-%m").to_string();
    let titles =
        || file.document.sections.iter().filter(|section| section.level == 2).map(|section| section.title.as_str());
    let fitting =
        titles().find(|title| *title == month).or_else(|| titles().find(|title| Cues::of(title).has(Cue::Done)));
    has_sections(&file.document).then(|| fitting.unwrap_or(DEFAULT).to_owned())
}

/// The project or topic file that a log heading names, or else the long-term file.
pub fn file_for(context: &Context, entry: EntryRef) -> String {
    let subjects: Vec<Vec<String>> =
        draft::topics(entry).map(|title| terms(&title)).filter(|words| !words.is_empty()).collect();
    let is_named =
        |file: &&File| [&*title_of(file), stem(file.name())].iter().any(|name| subjects.contains(&terms(name)));
    let mut topical =
        context.files_in([Role::Projects, Role::Semantic, Role::LongTerm]).filter(|file| !file.name().starts_with('_'));
    let own_file = if subjects.is_empty() { None } else { topical.by_ref().take(300).find(is_named) };
    own_file.map_or_else(|| context.listing.long_term_path(), |file| file.path.clone())
}
