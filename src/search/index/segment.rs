//! Reading a segment: the index of some files, which never changes once it is built.

use std::ops::Range;

use bytemuck::Pod;

use super::blocks::{Blocks, Checked, Damaged};
use super::records::{self, EntryRecord, FileRecord, HeadingRecord, PARTS, Part, Posting, Run, TermRecord};
use crate::search::lexicon;

type Header = [Run; PARTS];

pub struct Segment {
    pub blocks: Blocks,
    pub files: Vec<FileRecord>,
    header: Header,
}

impl Segment {
    pub fn assemble(parts: [&[u8]; PARTS]) -> Checked<Self> {
        let mut content = vec![0; size_of::<Header>()];
        let header = parts.map(|part| {
            let start = content.len().next_multiple_of(align_of::<FileRecord>());
            content.resize(start, 0);
            content.extend_from_slice(part);
            Run::new(start, content.len())
        });
        content[..size_of::<Header>()].copy_from_slice(bytemuck::bytes_of(&header));
        Self::new(Blocks::seal(content))
    }

    pub fn new(blocks: Blocks) -> Checked<Self> {
        let header = bytemuck::pod_read_unaligned(blocks.get(0..size_of::<Header>())?);
        let mut segment = Self { blocks, files: Vec::new(), header };
        segment.files = segment.table(Part::Files)?.to_vec();
        let follow = |next, file: &FileRecord| {
            (next == file.entries.start && next <= file.entries.end).then_some(file.entries.end)
        };
        let covers_entries = segment.files.iter().try_fold(0, follow) == Some(segment.entry_count() as u32);
        covers_entries.then_some(segment).ok_or(Damaged)
    }

    pub fn entry_count(&self) -> usize {
        self.count::<EntryRecord>(Part::Entries)
    }

    pub fn entries(&self) -> Checked<&[EntryRecord]> {
        self.table(Part::Entries)
    }

    /// The line and title of each heading of a file.
    pub fn headings(&self, file: &FileRecord) -> Checked<impl Iterator<Item = Checked<(usize, &str)>>> {
        let headings: &[HeadingRecord] = self.records(Part::Headings, file.headings.range())?;
        Ok(headings.iter().map(|heading| Ok((heading.line as usize, self.text(Part::Titles, heading.title.range())?))))
    }

    /// The terms that have this stem.
    pub fn forms(&self, stem: &str) -> Checked<Vec<Term<'_>>> {
        let hash = records::hash(stem);
        let mut forms = Vec::new();
        for number in self.first_term(|term| term.stem >= hash)?..self.term_count() {
            let term = self.term(number)?;
            if term.records[0].stem != hash {
                break;
            }
            forms.extend((lexicon::stem(term.word()?) == stem).then_some(term));
        }
        Ok(forms)
    }

    /// Every word, each between two line feeds.
    pub fn vocabulary(&self) -> Checked<&[u8]> {
        self.table(Part::Words)
    }

    /// The term whose word starts at this byte of the vocabulary.
    pub fn term_at(&self, offset: usize) -> Checked<Term<'_>> {
        self.term(self.first_term(|term| term.word as usize >= offset)?)
    }

    fn term_count(&self) -> usize {
        self.count::<TermRecord>(Part::Terms).saturating_sub(1)
    }

    fn term(&self, number: usize) -> Checked<Term<'_>> {
        let records = self.records(Part::Terms, number..number + 2)?.try_into().map_err(|_| Damaged)?;
        Ok(Term { segment: self, records })
    }

    /// A binary search that checks only the blocks that it touches.
    fn first_term(&self, is_reached: impl Fn(&TermRecord) -> bool) -> Checked<usize> {
        let (mut low, mut high) = (0, self.term_count());
        while low < high {
            let middle = low.midpoint(high);
            if is_reached(&self.term(middle)?.records[0]) { high = middle } else { low = middle + 1 }
        }
        Ok(low)
    }

    fn count<T>(&self, part: Part) -> usize {
        self.header[part as usize].range().len() / size_of::<T>()
    }

    fn table<T: Pod>(&self, part: Part) -> Checked<&[T]> {
        self.records(part, 0..self.count::<T>(part))
    }

    fn records<T: Pod>(&self, part: Part, range: Range<usize>) -> Checked<&[T]> {
        if range.start > range.end || range.end > self.count::<T>(part) {
            return Err(Damaged);
        }
        let byte = |record: usize| self.header[part as usize].start as usize + record * size_of::<T>();
        bytemuck::try_cast_slice(self.blocks.get(byte(range.start)..byte(range.end))?).map_err(|_| Damaged)
    }

    fn text(&self, part: Part, range: Range<usize>) -> Checked<&str> {
        str::from_utf8(self.records(part, range)?).map_err(|_| Damaged)
    }
}

/// A word in one segment.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    segment: &'a Segment,
    /// Its own record and the next.
    records: &'a [TermRecord; 2],
}

impl<'a> Term<'a> {
    pub fn word(self) -> Checked<&'a str> {
        let [own, next] = self.records;
        self.segment.text(Part::Words, own.word as usize..(next.word as usize).saturating_sub(1))
    }

    pub fn postings(self) -> Checked<impl Iterator<Item = Posting> + 'a> {
        let ([own, next], entries) = (self.records, self.segment.entry_count() as u32);
        let bytes = self.segment.records(Part::Postings, own.postings as usize..next.postings as usize)?;
        Ok(Posting::read_all(bytes).take_while(move |posting| posting.entry < entries))
    }
}
