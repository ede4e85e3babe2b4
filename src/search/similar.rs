//! Which of some texts are most like another, by the cosine of their weighted terms. In memory, without I/O.

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::words;

/// How many postings one look-up may read. `neighbours` is called for every member, so it gets fewer.
const NEAREST_EFFORT: usize = 4096;
const NEIGHBOURS_EFFORT: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    pub index: usize,
    /// From 0 to 1.
    pub similarity: f32,
}

/// Terms and their weights, rarest first, scaled to length 1.
type Vector = Vec<(u32, f32)>;

#[derive(Debug, Default)]
pub struct Corpus {
    /// Terms are numbered from the rarest up.
    numbers: HashMap<String, u32>,
    vectors: Vec<Vector>,
    /// The members of each term, with its weight in them. Members that share their rare terms stand together,
    /// so that a part of a long list is worth reading.
    postings: Vec<Vec<(u32, f32)>>,
    /// Terms below this number have one member each.
    first_shared: u32,
}

impl Corpus {
    pub fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Corpus {
        let (mut numbers, mut members) = number_terms(texts);
        let mut frequencies = vec![0; numbers.len()];
        for terms in &mut members {
            terms.sort_unstable();
            terms.chunk_by(u32::eq).for_each(|run| frequencies[run[0] as usize] += 1);
        }
        let mut by_rarity: Vec<usize> = (0..frequencies.len()).collect();
        by_rarity.sort_by_key(|&term| frequencies[term]);
        let mut ranks = vec![0; by_rarity.len()];
        (0..).zip(&by_rarity).for_each(|(rank, &term)| ranks[term] = rank);
        numbers.values_mut().chain(members.iter_mut().flatten()).for_each(|term| *term = ranks[*term as usize]);
        frequencies.sort_unstable();

        let total = members.len();
        let mut corpus = Corpus {
            numbers,
            vectors: members.into_iter().map(|terms| vector(terms, total, |term| frequencies[term as usize])).collect(),
            postings: frequencies.iter().map(|&frequency| Vec::with_capacity(frequency)).collect(),
            first_shared: frequencies.partition_point(|&frequency| frequency < 2) as u32,
        };
        let mut order: Vec<usize> = (0..total).collect();
        order.sort_by(|&a, &b| corpus.shared(&corpus.vectors[a]).cmp(corpus.shared(&corpus.vectors[b])));
        for member in order {
            for &(term, weight) in &corpus.vectors[member] {
                corpus.postings[term as usize].push((member as u32, weight));
            }
        }
        corpus
    }

    /// The members most like `text`, best first. Its words that no member has make every match weaker.
    pub fn nearest(&self, text: &str, limit: usize) -> Vec<Match> {
        let mut unknown: HashMap<String, u32> = HashMap::new();
        let number = |term: String| {
            let next = (self.postings.len() + unknown.len()) as u32;
            self.numbers.get(&term).copied().unwrap_or_else(|| *unknown.entry(term).or_insert(next))
        };
        let terms = words::terms(text).into_iter().map(number).collect();
        let query = vector(terms, self.vectors.len(), |term| self.postings.get(term as usize).map_or(0, Vec::len));
        self.best(&query, None, limit, NEAREST_EFFORT)
    }

    /// The other members most like this one, best first.
    pub fn neighbours(&self, index: usize, limit: usize) -> Vec<Match> {
        self.vectors.get(index).map_or_else(Vec::new, |query| self.best(query, Some(index), limit, NEIGHBOURS_EFFORT))
    }

    fn shared(&self, vector: &Vector) -> impl Iterator<Item = u32> {
        vector.iter().map(|&(term, _)| term).filter(|&term| term >= self.first_shared)
    }

    fn best(&self, query: &Vector, own: Option<usize>, limit: usize, effort: usize) -> Vec<Match> {
        let postings: usize =
            query.iter().filter_map(|&(term, _)| self.postings.get(term as usize)).map(Vec::len).sum();
        let mut candidates = self.candidates(query, own, effort.max(limit.saturating_mul(4)).min(postings));
        // If every posting was read, the sums are the similarities already.
        let is_exact = postings <= effort;
        let kept = limit.saturating_add(if is_exact { 0 } else { effort / 24 });
        if candidates.len() > kept {
            candidates.select_nth_unstable_by(kept, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
            candidates.truncate(kept);
        }
        let weights: HashMap<u32, f32> = query.iter().copied().filter(|_| !is_exact).collect();
        let exact =
            |index: usize| self.vectors[index].iter().filter_map(|(term, held)| Some(weights.get(term)? * held)).sum();
        let to_match = |(member, sum): (u32, f32)| {
            let index = member as usize;
            Match { index, similarity: if is_exact { sum } else { exact(index) }.min(1.0) }
        };
        let mut matches: Vec<Match> = candidates.into_iter().map(to_match).collect();
        matches.sort_unstable_by(|a, b| b.similarity.total_cmp(&a.similarity).then(a.index.cmp(&b.index)));
        matches.truncate(limit);
        matches
    }

    /// The members that share the query's rarest terms, with the similarity that those terms give.
    fn candidates(&self, query: &Vector, own: Option<usize>, mut effort: usize) -> Vec<(u32, f32)> {
        let mut sums: HashMap<u32, f32> = HashMap::with_capacity(effort.min(self.vectors.len()));
        for &(term, weight) in query {
            let Some(all) = self.postings.get(term as usize).filter(|_| effort > 0) else { break };
            let part = if all.len() > effort { self.around(all, query, own, effort) } else { all };
            for &(member, held) in part.iter().filter(|(member, _)| Some(*member as usize) != own) {
                *sums.entry(member).or_default() += weight * held;
            }
            effort -= part.len();
        }
        sums.into_iter().collect()
    }

    /// The `count` postings around the place where the query would stand.
    fn around<'a>(&self, all: &'a [(u32, f32)], query: &Vector, own: Option<usize>, count: usize) -> &'a [(u32, f32)] {
        let place = all.partition_point(|&(member, _)| {
            let by_terms = self.shared(&self.vectors[member as usize]).cmp(self.shared(query));
            by_terms.then(Some(member as usize).cmp(&own)).is_lt()
        });
        &all[place.saturating_sub(count / 2).min(all.len() - count)..][..count]
    }
}

/// The terms of each text as numbers.
fn number_terms<'a>(texts: impl IntoIterator<Item = &'a str>) -> (HashMap<String, u32>, Vec<Vec<u32>>) {
    let mut numbers: HashMap<String, u32> = HashMap::new();
    let mut members = Vec::new();
    // In batches, so that the terms of a huge file are never all held as text.
    for batch in texts.into_iter().collect::<Vec<_>>().chunks(2048) {
        for terms in batch.par_iter().map(|text| words::terms(text)).collect::<Vec<_>>() {
            let number = |term| {
                let next = numbers.len() as u32;
                *numbers.entry(term).or_insert(next)
            };
            members.push(terms.into_iter().map(number).collect());
        }
    }
    (numbers, members)
}

fn vector(mut terms: Vec<u32>, members: usize, frequency: impl Fn(u32) -> usize) -> Vector {
    terms.sort_unstable();
    let rarity = |term| 1.0 + ((members + 1) as f32 / (frequency(term) + 1) as f32).ln();
    let mut vector: Vector =
        terms.chunk_by(u32::eq).map(|run| (run[0], rarity(run[0]) * (1.0 + (run.len() as f32).ln()))).collect();
    let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
    vector.iter_mut().for_each(|(_, weight)| *weight /= length);
    vector
}

#[cfg(test)]
mod tests {
    use super::*;

    const TEXTS: [&str; 5] = [
        "Backups run at 14:00 UTC",
        "Staging is on port 8443",
        "The backup runs at 14:00 UTC",
        "",
        "数据库每天凌晨备份",
    ];

    fn indices(matches: &[Match]) -> Vec<usize> {
        matches.iter().map(|found| found.index).collect()
    }

    #[test]
    fn the_nearest_members_come_first() {
        let corpus = Corpus::new(TEXTS);
        for (text, expected) in [
            ("backups now run at 16:00", &[0, 2][..]),
            ("staging port, UTC", &[1, 0, 2]),
            ("数据库备份", &[4]),
            ("llama", &[]),
            ("", &[]),
        ] {
            assert_eq!(indices(&corpus.nearest(text, usize::MAX)), expected, "{text}");
        }
        assert_eq!([0, 3, 9].map(|member| indices(&corpus.neighbours(member, 3))), [vec![2], vec![], vec![]]);
    }

    #[test]
    fn unknown_words_weaken_a_match() {
        let best = |text| Corpus::new(TEXTS).nearest(text, 1)[0];
        assert!(best(TEXTS[1]).similarity > 0.999);
        assert!((0.5..0.9).contains(&best("staging port").similarity));
        assert!(best("staging port llama").similarity < 0.8 * best("staging port").similarity);
    }

    #[test]
    fn a_twin_is_found_among_thousands_with_only_common_words() {
        let mut lines: Vec<String> =
            (0..5000).map(|n| format!("job a{} b{} c{} ran", n % 17, n / 17 % 18, n / 306)).collect();
        lines.push(lines[40].clone());
        let corpus = Corpus::new(lines.iter().map(String::as_str));
        assert_eq!(indices(&corpus.neighbours(40, 1)), [5000]);
        assert_eq!(indices(&corpus.nearest(&lines[4000], 1)), [4000]);
    }
}
