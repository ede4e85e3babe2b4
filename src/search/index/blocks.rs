//! Bytes that are checked for damage a block at a time, so that a search pays only for what it reads.

use std::fs::File;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use memmap2::Mmap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::search::lexicon;

/// Raise this with any change to the layout of a segment, or to how text becomes entries and words.
const FORMAT: u64 = 1;
const BLOCK: usize = 4096;
const SUM: usize = size_of::<u64>();

#[derive(Debug)]
pub struct Damaged;

pub type Checked<T> = Result<T, Damaged>;

enum Source {
    Mapped {
        map: Mmap,
        file: File,
        modified: Option<SystemTime>,
    },
    /// In words, so that records are as well aligned as in a map.
    Memory(Vec<u64>),
}

/// Whole blocks, and then the sum of each.
pub struct Blocks {
    source: Source,
    is_sound: Vec<AtomicBool>,
}

impl Blocks {
    pub fn seal(mut content: Vec<u8>) -> Self {
        content.resize(content.len().next_multiple_of(BLOCK), 0);
        let mut words: Vec<u64> = Vec::with_capacity((content.len() + content.len() / BLOCK * SUM) / SUM);
        words.extend(content.as_chunks::<SUM>().0.iter().map(|&word| u64::from_ne_bytes(word)));
        words.extend(content.chunks(BLOCK).enumerate().map(|(number, block)| sum(number, block)));
        Self::new(words.len() * SUM, Source::Memory(words))
    }

    pub fn open(path: &Path) -> Option<Self> {
        // Opening a pipe could hang.
        let file = File::open(Some(path).filter(|path| path.is_file())?).ok()?;
        let modified = file.metadata().ok()?.modified().ok();
        // SAFETY: memtend replaces these files and never writes into one. `check_file` notices another program
        // that has, and every byte is read as plain numbers whose range is checked.
        let map = unsafe { Mmap::map(&file) }.ok()?;
        map.len().is_multiple_of(BLOCK + SUM).then(|| Self::new(map.len(), Source::Mapped { map, file, modified }))
    }

    fn new(length: usize, source: Source) -> Self {
        Self { source, is_sound: (0..length / (BLOCK + SUM)).map(|_| AtomicBool::new(false)).collect() }
    }

    /// What to write to a file.
    pub fn sealed(&self) -> &[u8] {
        match &self.source {
            Source::Mapped { map, .. } => map,
            Source::Memory(words) => bytemuck::cast_slice(words),
        }
    }

    /// Reading past the end of a file that was cut short under its map would end the process.
    pub fn check_file(&self) -> Checked<()> {
        let Source::Mapped { map, file, modified } = &self.source else { return Ok(()) };
        let now = file.metadata().map_err(|_| Damaged)?;
        (now.len() == map.len() as u64 && now.modified().ok() == *modified).then_some(()).ok_or(Damaged)
    }

    pub fn get(&self, range: Range<usize>) -> Checked<&[u8]> {
        let (content, sums) = self.sealed().split_at(self.is_sound.len() * BLOCK);
        let bytes = content.get(range.clone()).ok_or(Damaged)?;
        for number in range.start / BLOCK..range.end.div_ceil(BLOCK) {
            if !self.is_sound[number].load(Ordering::Relaxed) {
                if sum(number, &content[number * BLOCK..][..BLOCK]).to_ne_bytes() != sums[number * SUM..][..SUM] {
                    return Err(Damaged);
                }
                self.is_sound[number].store(true, Ordering::Relaxed);
            }
        }
        Ok(bytes)
    }
}

/// The version is part of every sum, so an index from another version reads as damaged and is built anew.
fn sum(number: usize, block: &[u8]) -> u64 {
    static VERSION: LazyLock<u64> = LazyLock::new(|| {
        [env!("CARGO_PKG_VERSION"), lexicon::SOURCE]
            .iter()
            .fold(FORMAT, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
    });
    xxh3_64(block) ^ VERSION.wrapping_add(number as u64)
}
