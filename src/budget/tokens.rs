//! Token counts by the o200k encoding. The encoder is slow to start, so counts are remembered by content.

use std::sync::{Mutex, MutexGuard, PoisonError};

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

#[derive(Debug, Default)]
pub struct Tokens(Mutex<Counts>);

#[derive(Debug, Default)]
struct Counts {
    /// Each count, and whether this run has used it.
    by_hash: HashMap<u64, (usize, bool)>,
    has_news: bool,
}

impl Tokens {
    pub fn remembering(counts: Vec<(u64, usize)>) -> Self {
        let by_hash = counts.into_iter().map(|(hash, count)| (hash, (count, false))).collect();
        Self(Mutex::new(Counts { by_hash, has_news: false }))
    }

    pub fn count(&self, text: &str) -> usize {
        if text.is_empty() {
            return 0;
        }
        let hash = xxh3_64(text.as_bytes());
        if let Some((count, used)) = self.counts().by_hash.get_mut(&hash) {
            *used = true;
            return *count;
        }
        let count = pieces(text).map(|piece| tiktoken_rs::o200k_base_singleton().encode_ordinary(piece).len()).sum();
        let mut counts = self.counts();
        counts.by_hash.insert(hash, (count, true));
        counts.has_news = true;
        count
    }

    /// The counts worth keeping for the next run, if any are new.
    pub fn take_news(&self) -> Option<Vec<(u64, usize)>> {
        let mut counts = self.counts();
        let mut all: Vec<_> = std::mem::take(&mut counts.has_news).then(|| counts.by_hash.iter().collect())?;
        all.sort_by_key(|(_, (count, used))| std::cmp::Reverse((*used, *count)));
        Some(all.into_iter().take(300).map(|(hash, (count, _))| (*hash, *count)).collect())
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The encoder's pattern overflows on a very long run of one kind of character. It breaks at the start of a
/// line anyway, so pieces that end there give the same count.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let window = &text[..text.floor_char_boundary(16_384)];
        let starts_line = |at: &usize| window[*at..].starts_with(|c: char| !c.is_whitespace() && c != '/');
        let line_start = window.rmatch_indices('\n').map(|(at, _)| at + 1).find(starts_line);
        let (piece, rest) = text.split_at(line_start.filter(|_| window.len() < text.len()).unwrap_or(window.len()));
        text = rest;
        (!piece.is_empty()).then_some(piece)
    })
}
