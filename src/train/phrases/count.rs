//! Counts phrase pairs, in batches that share no source phrase and so need no merging.

use rayon::prelude::*;

use super::extract::{Extraction, Orientations, Spans};
use crate::error::{Error, Result};
use crate::model::Link;
use crate::records::Observer;
use crate::storage::{Interner, Ragged};
use crate::text::WordId;
use crate::train::aligned::{AlignedCorpus, SentencePair};
use crate::train::corpus::Occurrence;

/// A batch has about this many starting points, so that its hash tables stay in the cache.
const BATCH_SIZE: usize = 4096;
/// How many batches are counted in parallel, and so are in memory at once.
const BATCHES_AT_ONCE: usize = 128;

/// The distinct phrase pairs of a corpus. Those of one source phrase are together.
#[derive(Default)]
pub struct PairCounts {
    /// The distinct source phrases.
    pub sources: Ragged<WordId>,
    /// The target phrase of each pair.
    pub targets: Ragged<WordId>,
    /// What was counted for each pair.
    pub pairs: Vec<Pair>,
    /// The distinct alignments inside pairs.
    pub alignments: Interner<Link>,
    /// The distinct lists of orientation counts: monotone, swap and discontinuous, backward and forward.
    pub orientations: Interner<u32>,
}

/// What was counted for one phrase pair. All but `count` are ids in its [`PairCounts`].
#[derive(Clone, Copy)]
pub struct Pair {
    /// Its source phrase.
    pub source: u32,
    /// How often it was extracted.
    pub count: u32,
    /// Its most frequent alignment, once for the lexical weight of each side.
    /// The two differ only in how a tie is broken.
    pub alignments: [u32; 2],
    /// Its orientation counts.
    pub orientations: u32,
}

/// One extraction of a pair.
struct Instance {
    /// The id of its source phrase in the batch.
    source: u32,
    /// The id of its target phrase in the batch.
    target: u32,
    alignment: u32,
    orientations: Orientations,
}

impl PairCounts {
    pub(super) fn new(
        corpus: &AlignedCorpus,
        extraction: Extraction,
        observer: &dyn Observer,
    ) -> Result<Self> {
        let occurrences = corpus.source().occurrences();
        let mut batches = Vec::new();
        let mut start = 0;
        for end in (0..occurrences.len()).map(|word| occurrences.range(word).end) {
            if end - start >= BATCH_SIZE || end == occurrences.items().len() {
                batches.push(&occurrences.items()[start..end]);
                start = end;
            }
        }
        let mut whole = Self::default();
        for wave in batches.chunks(BATCHES_AT_ONCE) {
            observer.check_cancelled()?;
            let count = |starts: &&[Occurrence]| Self::count_batch(corpus, starts, extraction);
            for batch in wave.par_iter().with_max_len(1).map(count).collect::<Vec<_>>() {
                whole.append(&batch)?;
            }
        }
        Ok(whole)
    }

    /// Counts the pairs whose source phrase begins at one of `starts`, which are grouped by word.
    fn count_batch(corpus: &AlignedCorpus, starts: &[Occurrence], extraction: Extraction) -> Self {
        let mut batch = Self::default();
        let mut sources = Interner::with_capacity(4 * starts.len());
        let mut targets = Interner::with_capacity(4 * starts.len());
        let mut instances = Vec::new();
        let mut inner_links = Vec::new();
        let mut add = |pair: &SentencePair, spans: Spans| {
            pair.inner_links(&spans, &mut inner_links);
            instances.push(Instance {
                alignment: batch.alignments.intern(&inner_links),
                orientations: pair.orientations(&spans),
                source: sources.intern(&pair.source[spans.source]),
                target: targets.intern(&pair.target[spans.target]),
            });
        };
        let word = |start: &Occurrence| corpus.pair(start.sentence as usize).source[start.position as usize];
        for starts in starts.chunk_by(|a, b| word(a) == word(b)) {
            let mut has_own_pair = false;
            for &start in starts {
                corpus.extract(start, extraction.max_length, |pair, spans| {
                    has_own_pair |= spans.source.len() == 1;
                    add(pair, spans);
                });
            }
            if extraction.every_word && !has_own_pair {
                for &start in starts {
                    corpus.extract_loosely(start, &mut add);
                }
            }
        }
        instances
            .sort_unstable_by_key(|instance| u64::from(instance.source) << 32 | u64::from(instance.target));

        for same in instances.chunk_by_mut(|a, b| a.source == b.source && a.target == b.target) {
            let mut orientations = [0; 6];
            for Instance { orientations: Orientations { backward, forward }, .. } in same.iter() {
                orientations[*backward as usize] += 1;
                orientations[3 + *forward as usize] += 1;
            }
            let Instance { source, target, .. } = same[0];
            batch.targets.push(&targets[target]);
            batch.pairs.push(Pair {
                source,
                count: same.len() as u32,
                alignments: most_frequent_alignments(same, &batch.alignments),
                orientations: batch.orientations.intern(&orientations),
            });
        }
        batch.sources = sources.into_rows();
        batch
    }

    fn append(&mut self, other: &Self) -> Result<()> {
        let words = |counts: &Self| counts.sources.items().len().max(counts.targets.items().len());
        if words(self) + words(other) > u32::MAX as usize / 2 {
            let cause =
                "the phrase table would exceed two billion words; lower `max_phrase_length` or use less text";
            return Err(Error::Refused(cause.into()));
        }
        let alignments = self.alignments.intern_all(&other.alignments);
        let orientations = self.orientations.intern_all(&other.orientations);
        let first_source = self.sources.len() as u32;
        self.pairs.extend(other.pairs.iter().map(|pair| Pair {
            source: first_source + pair.source,
            count: pair.count,
            alignments: pair.alignments.map(|id| alignments[id as usize]),
            orientations: orientations[pair.orientations as usize],
        }));
        self.sources.append(&other.sources);
        self.targets.append(&other.targets);
        Ok(())
    }
}

/// A pair's most frequent alignment, once for each side.
/// As in Moses, a tie goes to the greatest list of link sets, with one set for each word of a side.
fn most_frequent_alignments(instances: &mut [Instance], alignments: &Interner<Link>) -> [u32; 2] {
    if instances.iter().all(|instance| instance.alignment == instances[0].alignment) {
        return [instances[0].alignment; 2];
    }
    instances.sort_unstable_by_key(|instance| instance.alignment);
    [0, 1].map(|side| {
        let link_sets = |id: u32| {
            let mut sets: Vec<Vec<u8>> = Vec::new();
            for link in &alignments[id] {
                sets.resize(sets.len().max(usize::from(link[side]) + 1), Vec::new());
                sets[usize::from(link[side])].push(link[1 - side]);
            }
            sets
        };
        let by_alignment = instances.chunk_by(|a, b| a.alignment == b.alignment);
        by_alignment
            .max_by_key(|same| (same.len(), link_sets(same[0].alignment)))
            .map_or(0, |same| same[0].alignment)
    })
}
