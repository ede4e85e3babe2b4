//! Where in a file, and in which file, a new entry belongs.

use super::traits::{stem, title_of};
use super::{Context, draft};
use crate::markdown::cues::{Cue, Cues};
use crate::markdown::{Form, Origin, syntax};
use crate::search::terms;
use crate::workspace::{EntryRef, File, Role};

/// The section for entries that fit no other.
const CATCH_ALL: &str = "Notes";

/// The title of the section that `text` fits best. None for a file without sections.
pub fn best_section(context: &Context, path: &str, text: &str) -> Option<String> {
    let file = context.file(path).filter(|file| has_sections(file) && !file.is_log())?;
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
    let is_task = syntax::checkbox(syntax::without_bullet(text)).is_some();
    // A file with very many sections is judged by its entries alone.
    for (at, section) in sections.iter().enumerate().skip(1).take(200).filter(|(_, section)| section.level > 1) {
        let (title, title_cues) = (terms(&section.title), Cues::of(&section.title));
        fit[at] += 0.35 * title.iter().filter(|term| words.contains(term)).count() as f32 / title.len().max(1) as f32;
        let kinds = [Cue::Lesson, Cue::Decision, Cue::Preference, Cue::Rule, Cue::Project];
        fit[at] += 0.2 * kinds.iter().filter(|&&cue| cues.has(cue) && title_cues.has(cue)).count() as f32;
        let holds_tasks =
            || title.iter().any(|word| word == "task") || file.entries_in(at).any(|entry| entry.task().is_some());
        fit[at] += if is_task && holds_tasks() { 1.0 } else { 0.0 };
    }
    let is_open_to_us = |at: &usize| {
        file.entries_in(*at).all(|entry| entry.origin == Origin::Written) && !sections[*at].title.is_empty()
    };
    let best = (1..sections.len())
        .filter(|&at| fit[at] >= 0.06)
        .filter(is_open_to_us)
        .max_by(|&a, &b| fit[a].total_cmp(&fit[b]));
    let general = || ["Facts", "Recent context"].into_iter().find_map(|title| file.document.section_titled(title));
    Some(best.or_else(general).map_or(CATCH_ALL, |at| &sections[at].title).to_owned())
}

fn has_sections(file: &File) -> bool {
    let sections = &file.document.sections;
    file.document.form == Form::Markdown && (sections.len() > 2 || sections.last().is_some_and(|last| last.level > 1))
}

pub fn archive_section(context: &Context, path: &str) -> Option<String> {
    const DEFAULT: &str = "Finished work";
    let Some(file) = context.file(path) else { return Some(DEFAULT.into()) };
    let month = context.today().format("%Y-%m").to_string();
    let titles =
        || file.document.sections.iter().filter(|section| section.level == 2).map(|section| section.title.as_str());
    let fitting =
        titles().find(|title| *title == month).or_else(|| titles().find(|title| Cues::of(title).has(Cue::Done)));
    has_sections(file).then(|| fitting.unwrap_or(DEFAULT).to_owned())
}

/// The project or topic file that a log heading names, or else the long-term file.
pub fn file_for(context: &Context, entry: EntryRef) -> String {
    let subjects: Vec<Vec<String>> =
        draft::topics(entry).map(|title| terms(&title)).filter(|words| !words.is_empty()).collect();
    let is_named =
        |file: &&File| [title_of(file), stem(file.name())].iter().any(|name| subjects.contains(&terms(name)));
    let mut topical =
        context.files_in([Role::Projects, Role::Semantic, Role::LongTerm]).filter(|file| !file.name().starts_with('_'));
    let own_file = if subjects.is_empty() { None } else { topical.by_ref().take(300).find(is_named) };
    own_file.map_or_else(|| context.listing.long_term_path(), |file| file.path.clone())
}
