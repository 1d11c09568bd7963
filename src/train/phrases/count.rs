//! Counts phrase pairs, in batches that share no source phrase and so need no merging.

use rayon::prelude::*;

use super::Extraction;
use super::extract::{Orientation, Spans};
use crate::error::{Error, Result};
use crate::model::Link;
use crate::storage::{Interner, Ragged};
use crate::text::WordId;
use crate::train::AlignedCorpus;
use crate::train::aligned::SentencePair;
use crate::train::corpus::Occurrence;

/// A batch has about this many starting points, so that its hash tables stay in the cache.
const BATCH: usize = 4096;
/// The batches that are in memory at once.
const WAVE: usize = 128;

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
    /// Its most frequent alignment, for explaining its source words and its target words.
    /// The two differ only in how a tie is broken.
    pub alignments: [u32; 2],
    /// Its orientation counts.
    pub orientations: u32,
}

/// One extraction of a pair.
struct Instance {
    /// The ids of its source and target phrase.
    phrases: [u32; 2],
    alignment: u32,
    orientations: [Orientation; 2],
}

impl PairCounts {
    pub(super) fn new(corpus: &AlignedCorpus, extraction: Extraction) -> Result<Self> {
        let occurrences = corpus.sides[0].occurrences();
        let mut batches = Vec::new();
        let mut start = 0;
        for end in (0..occurrences.len()).map(|word| occurrences.range(word).end) {
            if end - start >= BATCH || end == occurrences.items().len() {
                batches.push(&occurrences.items()[start..end]);
                start = end;
            }
        }
        let mut whole = Self::default();
        for wave in batches.chunks(WAVE) {
            let count = |starts: &&[Occurrence]| Self::of_batch(corpus, starts, extraction);
            for part in wave.par_iter().with_max_len(1).map(count).collect::<Vec<_>>() {
                whole.append(&part)?;
            }
        }
        Ok(whole)
    }

    fn of_batch(corpus: &AlignedCorpus, starts: &[Occurrence], extraction: Extraction) -> Self {
        let mut part = Self::default();
        let [mut sources, mut targets] = [(); 2].map(|()| Interner::with_capacity(4 * starts.len()));
        let (mut instances, mut inner) = (Vec::new(), Vec::new());
        let mut add = |pair: &SentencePair, spans: Spans| {
            pair.inner_links(&spans, &mut inner);
            let (alignment, orientations) = (part.alignments.intern(&inner), pair.orientations(&spans));
            let [source, target] = spans;
            let phrases = [sources.intern(&pair.words[0][source]), targets.intern(&pair.words[1][target])];
            instances.push(Instance { phrases, alignment, orientations });
        };
        let word = |&[id, at]: &Occurrence| corpus.pair(id as usize).words[0][at as usize];
        for starts in starts.chunk_by(|a, b| word(a) == word(b)) {
            let mut has_own_pair = false;
            for &start in starts {
                corpus.extract(start, extraction.longest, |pair, spans| {
                    has_own_pair |= spans[0].len() == 1;
                    add(pair, spans);
                });
            }
            if extraction.every_word && !has_own_pair {
                starts.iter().for_each(|&start| corpus.extract_loosely(start, &mut add));
            }
        }
        instances.sort_unstable_by_key(|instance| {
            u64::from(instance.phrases[0]) << 32 | u64::from(instance.phrases[1])
        });

        for same in instances.chunk_by_mut(|a, b| a.phrases == b.phrases) {
            let mut orientations = [0; 6];
            for Instance { orientations: [backward, forward], .. } in same.iter() {
                orientations[*backward as usize] += 1;
                orientations[3 + *forward as usize] += 1;
            }
            let [source, target] = same[0].phrases;
            part.targets.push(&targets[target]);
            part.pairs.push(Pair {
                source,
                count: same.len() as u32,
                alignments: most_frequent(same, &part.alignments),
                orientations: part.orientations.intern(&orientations),
            });
        }
        part.sources = sources.into_rows();
        part
    }

    fn append(&mut self, other: &Self) -> Result<()> {
        let words = |counts: &Self| counts.sources.items().len().max(counts.targets.items().len());
        if words(self) + words(other) > u32::MAX as usize / 2 {
            let cause =
                "the phrase table would exceed two billion words; lower `max_phrase_length` or use less text";
            return Err(Error::Refused(cause.into()));
        }
        let alignments = self.alignments.absorb(&other.alignments);
        let orientations = self.orientations.absorb(&other.orientations);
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

/// As in Moses, a tie goes to the greatest list of link sets, with one set for each word of a side.
fn most_frequent(instances: &mut [Instance], alignments: &Interner<Link>) -> [u32; 2] {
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
        let rivals = instances.chunk_by(|a, b| a.alignment == b.alignment);
        rivals
            .max_by_key(|same| (same.len(), link_sets(same[0].alignment)))
            .map_or(0, |same| same[0].alignment)
    })
}
