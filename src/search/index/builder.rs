//! Building a segment from files.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use super::blocks::Checked;
use super::records::{self, Day, EntryRecord, FileRecord, HeadingRecord, Posting, Run, TermRecord, Trait};
use super::segment::Segment;
use crate::markdown::{dates, secrets, syntax};
use crate::search::lexicon::{self, Class};
use crate::search::references;
use crate::search::searchable::{Searchable, without_secrets};
use crate::search::words::{self, Shape};
use crate::workspace::{EntryRef, File};

struct GrowingTerm {
    stem: u32,
    subject: u16,
    class: Class,
    last_entry: u32,
    last_section: u32,
    postings: Vec<u8>,
}

impl GrowingTerm {
    fn add(&mut self, entry: u32, position: u32) {
        Posting { entry, position }.write(self.last_entry, &mut self.postings);
        self.last_entry = entry;
    }
}

#[derive(Default)]
pub struct Builder {
    files: Vec<FileRecord>,
    entries: Vec<EntryRecord>,
    headings: Vec<HeadingRecord>,
    titles: String,
    /// By the hash of the word, which spares the hottest loop a look at the word itself.
    numbers: HashMap<u64, u32>,
    words: Vec<Box<str>>,
    terms: Vec<GrowingTerm>,
    sections: u32,
}

impl Builder {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    pub fn add(&mut self, key: u64, file: &File) {
        let (first_entry, first_heading) = (self.entries.len(), self.headings.len());
        let searchable = Searchable::new(file);
        let (mut above, mut place) = (Vec::new(), None);
        for entry in file.entries() {
            let starts_section = place.is_none_or(|(section, _)| section != entry.section);
            if place.replace((entry.section, entry.lead_in)) != place {
                above = self.words_above(entry);
            }
            self.sections += u32::from(starts_section);
            let number = self.entries.len() as u32;
            above.iter().for_each(|&(term, position)| self.terms[term].add(number, position));
            let mut record = self.add_text(entry, &searchable.text(entry.index));
            record.mark(Trait::StartsSection, starts_section);
            self.entries.push(record);
        }
        // A title that repeats the file's name would list the file twice.
        for section in
            file.document.sections.iter().filter(|section| {
                !section.title.is_empty() && section.title != crate::markdown::links::stem(file.name())
            })
        {
            let start = self.titles.len();
            self.titles.push_str(&secrets::redact(&section.title));
            self.headings.push(HeadingRecord { title: Run::new(start, self.titles.len()), line: section.line as u32 });
        }
        self.files.push(FileRecord {
            key,
            length: self.entries[first_entry..].iter().map(|entry| u64::from(entry.length)).sum(),
            entries: Run::new(first_entry, self.entries.len()),
            headings: Run::new(first_heading, self.headings.len()),
        });
    }

    /// The terms of the lead-in, the headings and the file's name, with their positions. Dates are left out,
    /// since the entry's record has its day.
    fn words_above(&mut self, entry: EntryRef) -> Vec<(usize, u32)> {
        let (mut found, mut position) = (Vec::new(), 0);
        for label in entry
            .lead_in_text()
            .into_iter()
            .chain(entry.titles())
            .chain([crate::markdown::links::stem(entry.file.name())])
        {
            let label = without_secrets(label);
            let dates = dates::find(&label);
            words::scan(&label, |word| {
                position += u32::from(word.shape != Shape::Part);
                if position < Posting::TEXT_START - 1 && !dates.iter().any(|date| date.span.contains(&word.span.start))
                {
                    found.push((self.term(word.text), position));
                }
            });
            // No phrase runs from one label into the next.
            position += 1;
        }
        found
    }

    fn add_text(&mut self, entry: EntryRef, text: &str) -> EntryRecord {
        let number = self.entries.len() as u32;
        let mut record =
            EntryRecord { hash: records::hash(text), day: Day::new(entry.date()), ..EntryRecord::default() };
        record.mark(Trait::MachineWritten, entry.is_machine_written());
        record.mark(Trait::Curated, !entry.file.is_raw_record());
        record.mark(Trait::Asks, asks(text));
        let (prose, mut position) = (syntax::without_checkbox(text), Posting::TEXT_START);
        words::scan(prose, |word| {
            position += u32::from(word.shape != Shape::Part);
            let term = self.term(word.text);
            let term = &mut self.terms[term];
            term.add(number, position);
            record.mark(Trait::HasTime, term.class == Class::Time);
            record.mark(Trait::HasNumber, term.class == Class::Number);
            if term.class == Class::Stop || word.shape == Shape::Part {
                return;
            }
            if position == Posting::TEXT_START + 1 {
                record.subject = term.subject;
            }
            record.mark(Trait::HasName, term.class == Class::Content && is_name(prose, word.span.start));
            record.length = record.length.saturating_add(1);
            let is_new = std::mem::replace(&mut term.last_section, self.sections) != self.sections;
            record.news = record.news.saturating_add(is_new.into());
        });
        for key in references::keys(text) {
            let term = self.term(&key);
            self.terms[term].add(number, position);
        }
        record
    }

    fn term(&mut self, word: &str) -> usize {
        let key = xxh3_64(word.as_bytes());
        if let Some(&number) = self.numbers.get(&key) {
            return number as usize;
        }
        self.numbers.insert(key, self.terms.len() as u32);
        self.words.push(word.into());
        let (stem, class) = (lexicon::stem(word), lexicon::class(word));
        let (stem, subject) = (records::hash(&stem), records::subject(&stem));
        self.terms.push(GrowingTerm { stem, subject, class, last_entry: 0, last_section: 0, postings: Vec::new() });
        self.terms.len() - 1
    }

    pub fn finish(self) -> Checked<Segment> {
        let mut order: Vec<_> =
            self.terms.iter().zip(&self.words).map(|(term, word)| (term.stem, &**word, &term.postings)).collect();
        order.sort_unstable();
        let (mut terms, mut words, mut postings) = (Vec::new(), String::from("\n"), Vec::new());
        for (stem, word, own_postings) in order {
            terms.push(TermRecord { stem, word: words.len() as u32, postings: postings.len() as u32 });
            words.extend([word, "\n"]);
            postings.extend_from_slice(own_postings);
        }
        terms.push(TermRecord { stem: u32::MAX, word: words.len() as u32, postings: postings.len() as u32 });
        Segment::assemble([
            bytemuck::cast_slice(&self.files),
            bytemuck::cast_slice(&self.entries),
            bytemuck::cast_slice(&self.headings),
            self.titles.as_bytes(),
            bytemuck::cast_slice(&terms),
            words.as_bytes(),
            &postings,
        ])
    }
}

/// A question mark in an address doesn't count.
fn asks(text: &str) -> bool {
    let ends_sentence = |at: usize| !text[at + 1..].starts_with(|c: char| c.is_ascii_alphanumeric());
    memchr::memchr_iter(b'?', text.as_bytes()).any(ends_sentence) || text.contains('？')
}

/// A capital in mid-sentence.
fn is_name(text: &str, start: usize) -> bool {
    let before = || text[..start].trim_end_matches(['"', '\'', '“', '*']).strip_suffix(' ');
    text[start..].starts_with(char::is_uppercase) && before().is_some_and(|before| before.ends_with(char::is_lowercase))
}
