//! Chooses dev and test sets from a corpus by the content of its pairs.
//!
//! The hash of each source is a point on a circle. The dev set takes the sources that follow one point, and the
//! test set those that follow the opposite one. So a source's set depends neither on its place in the corpus nor,
//! until the set is full, on any other source.

use hashbrown::HashMap;
use indexmap::{IndexMap, IndexSet};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// By default a set takes one in this many sources.
const DEFAULT_SHARE: u64 = 10;
/// The default size is at most this, for sentences and for spelling.
const MOST_SENTENCES: usize = 1000;
const MOST_SPELLINGS: usize = 4000;
/// A source keeps at most this many of its translations as references.
const MAX_REFERENCES: usize = 100;

/// Which sets to hold out of a corpus.
#[derive(Clone, Copy, Debug)]
pub struct HoldOut {
    /// Whether a dev set is needed.
    pub dev: bool,
    /// Whether a test set is needed.
    pub test: bool,
    /// The number of sources in each set. The default is about a tenth of them, up to a limit.
    pub size: Option<usize>,
    /// Another seed gives other sets.
    pub seed: u64,
}

/// The sets that were held out.
#[derive(Clone, Debug, Default)]
pub struct HeldOutSets {
    /// The dev set, if it was asked for.
    pub dev: Option<TranslatedSet>,
    /// The test set, if it was asked for.
    pub test: Option<TranslatedSet>,
}

/// Sources, each with all of its translations.
#[derive(Clone, Debug, Default)]
pub struct TranslatedSet {
    /// The sources, as the user wrote them.
    pub source: Vec<String>,
    /// The translations of each source.
    pub references: Vec<Vec<String>>,
}

impl TranslatedSet {
    /// A set with a line for each row, whose references are the targets of all rows with the same source.
    /// In running text a word's translation depends on its place, so there each row keeps its own alone.
    pub fn of_rows(source: &[String], target: &[String], has_word_pairs: bool) -> Self {
        let rows = || source.iter().zip(target).map(|(source, target)| (source.trim(), target.as_str()));
        let shares_references = !(has_word_pairs && is_running_text(rows()));
        let mut translations = HashMap::<&str, IndexSet<&str>>::new();
        for (source, target) in
            rows().filter(|(source, target)| !source.is_empty() && !target.trim().is_empty())
        {
            if shares_references {
                translations.entry(source).or_default().insert(target);
            }
        }
        let references = |(source, own): (&str, &str)| match translations.get(source) {
            Some(all) => as_references(all.iter().copied()),
            None => vec![own.to_owned()],
        };
        Self { source: source.to_vec(), references: rows().map(references).collect() }
    }
}

/// The distinct translations, in their order.
pub(super) fn as_references<'a>(translations: impl Iterator<Item = &'a str>) -> Vec<String> {
    IndexSet::<&str>::from_iter(translations).into_iter().take(MAX_REFERENCES).map(str::to_owned).collect()
}

/// Whether word pairs are the words of a text, and not a list of distinct words or several copies of one.
/// In a text many rows repeat an earlier row, and yet many words occur only once.
pub(super) fn is_running_text<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> bool {
    let mut counts = HashMap::<_, usize>::new();
    for pair in pairs.filter(|(source, _)| !source.is_empty()) {
        *counts.entry(pair).or_default() += 1;
    }
    let rows: usize = counts.values().sum();
    let once = counts.values().filter(|&&count| count == 1).count();
    5 * (rows - counts.len()) > rows && 4 * once > counts.len()
}

/// Rows of the corpus that go into a set together, and make one line of it.
#[derive(Clone)]
pub(super) struct Unit {
    pub rows: Vec<usize>,
    hash: u64,
}

/// Makes a unit of all rows with the same source. `sources` are the number and the source of each row.
pub(super) fn units_by_source<'a>(sources: impl Iterator<Item = (usize, &'a str)>, seed: u64) -> Vec<Unit> {
    let mut units = IndexMap::<u64, Vec<usize>>::new();
    for (row, source) in sources {
        units.entry(xxh3_64_with_seed(source.as_bytes(), seed)).or_default().push(row);
    }
    units.into_iter().map(|(hash, rows)| Unit { rows, hash }).collect()
}

/// Makes a unit of each row. A row is known by its source, and by how often that source has occurred before.
pub(super) fn units_by_occurrence(by_source: Vec<Unit>) -> Vec<Unit> {
    let occurrences = |Unit { rows, hash }| {
        let unit = move |(row, count): (usize, u64)| Unit {
            rows: vec![row],
            hash: xxh3_64_with_seed(&count.to_le_bytes(), hash),
        };
        rows.into_iter().zip(0..).map(unit)
    };
    by_source.into_iter().flat_map(occurrences).collect()
}

/// The points of the circle at which the sets start.
pub(super) const DEV_START: u64 = 0;
pub(super) const TEST_START: u64 = 1 << 63;

/// Removes the units of one set from `units`, and returns them in the corpus' order.
pub(super) fn take_set(
    units: &mut Vec<Unit>,
    start: u64,
    size: Option<usize>,
    is_spelling: bool,
) -> Vec<Unit> {
    let distance = |unit: &Unit| unit.hash.wrapping_sub(start);
    units.sort_unstable_by_key(distance);
    let in_share = units.partition_point(|unit| distance(unit) < u64::MAX / DEFAULT_SHARE);
    let size = size.unwrap_or(in_share.clamp(1, if is_spelling { MOST_SPELLINGS } else { MOST_SENTENCES }));
    let mut set = Vec::from_iter(units.drain(..size.min(units.len())));
    set.sort_unstable_by_key(|unit| unit.rows[0]);
    set
}
