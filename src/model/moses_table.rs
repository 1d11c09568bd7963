//! Reads Moses' phrase tables and reordering tables.
//!
//! A line of either is `source ||| target ||| scores`. In a phrase table, `||| alignment` may follow.

use std::f64::consts::LN_10;
use std::path::Path;

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::phrase_table::REORDERING_SCORES;
use super::{Link, PhraseTable, TableRows, TableSettings};
use crate::error::{Place, Result};
use crate::io::{Block, Escape, Reader, fields, parse_number, tokens};
use crate::storage::Interner;
use crate::text::{Vocabulary, WordId};

/// The phrase pairs of some lines of a table. Words and phrases have ids that are valid only within it.
#[derive(Default)]
struct PartialTable {
    source_words: Vocabulary,
    target_words: Vocabulary,
    /// The distinct source phrases.
    sources: Interner<WordId>,
    /// The id in `sources` of each pair's source phrase.
    source_of_row: Vec<u32>,
    rows: TableRows,
    /// The [`hash_pair`] of each pair, by which its reordering scores are found.
    pair_hashes: Vec<u64>,
}

#[derive(Default)]
struct ReorderingTable {
    /// The distinct lists of scores.
    scores: Interner<f32>,
    /// The id in `scores` for the [`hash_pair`] of each phrase pair.
    scores_by_pair: HashMap<u64, u32>,
}

/// One block of lines of a reordering table.
#[derive(Default)]
struct ReorderingBlock {
    /// The distinct lists of scores.
    scores: Interner<f32>,
    entries: Vec<ReorderingEntry>,
}

struct ReorderingEntry {
    pair_hash: u64,
    scores_id: u32,
}

/// The three fields that every line of both tables starts with.
struct LeadingFields<'a> {
    source: &'a str,
    target: &'a str,
    scores: &'a str,
}

/// Reads a phrase table. If a reordering table is named, its scores are added to the phrase pairs.
pub fn read(path: &Path, settings: &TableSettings, reordering_path: Option<&Path>) -> Result<PhraseTable> {
    let (parts, reordering) = rayon::join(
        || {
            Reader::open(path)?
                .keeping_marks_in_words()
                .parse_blocks(|block| parse_phrase_block(block, settings))
        },
        || reordering_path.map_or(Ok(ReorderingTable::default()), read_reordering_table),
    );
    let parts = parts?;
    let reordering = reordering?;
    let target_word_count: usize = parts.iter().map(|part| part.rows.targets.items().len()).sum();
    if target_word_count > u32::MAX as usize / 2 {
        return Err(Place::file(path).error("over two billion target words; filter or prune the table"));
    }

    let max_source_count = parts.iter().map(|part| part.sources.len()).sum();
    let mut table = PartialTable { sources: Interner::with_capacity(max_source_count), ..Default::default() };
    for part in parts {
        table.append(part);
    }
    if table.pair_hashes.is_empty() {
        return Err(Place::file(path).error("the phrase table is empty"));
    }
    table.rows.orientations = reordering.scores;
    let no_scores = table.rows.orientations.intern(&[]);
    for ([_, orientations_id], pair_hash) in
        table.rows.alignment_and_orientation_ids.to_mut().iter_mut().zip(&table.pair_hashes)
    {
        *orientations_id = reordering.scores_by_pair.get(pair_hash).copied().unwrap_or(no_scores);
    }
    let vocabularies = [table.source_words, table.target_words];
    Ok(PhraseTable::new(vocabularies, table.sources, &table.source_of_row, table.rows))
}

impl PartialTable {
    /// Appends the pairs of `other`, and gives their words and phrases the ids that they have in this table.
    fn append(&mut self, mut other: Self) {
        let source_word_ids = self.source_words.absorb(&other.source_words);
        let target_word_ids = self.target_words.absorb(&other.target_words);
        for word in other.rows.targets.items_mut() {
            *word = target_word_ids[*word as usize];
        }
        self.rows.append(&other.rows);
        let mut phrase = Vec::new();
        let renumber = |source: &[WordId]| {
            phrase.clear();
            phrase.extend(source.iter().map(|&word| source_word_ids[word as usize]));
            self.sources.intern(&phrase)
        };
        let source_ids: Vec<u32> = other.sources.rows().iter().map(renumber).collect();
        self.source_of_row.extend(other.source_of_row.iter().map(|&source| source_ids[source as usize]));
        self.pair_hashes.extend(other.pair_hashes);
    }
}

fn parse_phrase_block(block: &Block, settings: &TableSettings) -> Result<PartialTable> {
    check_not_cut_short(block)?;
    let mut part = PartialTable::default();
    let no_orientations = part.rows.orientations.intern(&[]);
    // These buffers are reused for every line.
    let mut source_ids = Vec::new();
    let mut links = Vec::new();
    block.for_each_line(|line| {
        let mut fields = fields(line);
        let LeadingFields { source, target, scores } = leading_fields(&mut fields)?;
        if source.is_empty() {
            return Ok(());
        }
        let intern = |words: &mut Vocabulary, token| words.intern(&Escape::TABLE.undo(token));
        source_ids.clear();
        source_ids.extend(tokens(source).map(|token| intern(&mut part.source_words, token)));
        part.source_of_row.push(part.sources.intern(&source_ids));
        let target_ids = tokens(target).map(|token| intern(&mut part.target_words, token));
        part.rows.targets.push_with(|ids| ids.extend(target_ids));
        part.pair_hashes.push(hash_pair(source, target));
        parse_scores(scores, settings.scores, settings.log10, part.rows.scores.to_mut())?;

        let target_length = part.rows.targets[part.rows.targets.len() - 1].len();
        links.clear();
        for token in tokens(fields.next().unwrap_or_default()) {
            let link = parse_link(token, source_ids.len(), target_length);
            links.push(link.ok_or_else(|| format!("`{token}` is no alignment point of this pair"))?);
        }
        part.rows
            .alignment_and_orientation_ids
            .to_mut()
            .push([part.rows.alignments.intern(&links), no_orientations]);
        // The alignment is followed by a field of counts, which is skipped, and a field of sparse scores.
        if let Some(sparse) = fields.nth(1)
            && !sparse.is_empty()
        {
            return Err(format!("sparse scores (`{sparse}`) are not supported"));
        }
        Ok(())
    })?;
    Ok(part)
}

fn read_reordering_table(path: &Path) -> Result<ReorderingTable> {
    let blocks = Reader::open(path)?.keeping_marks_in_words().parse_blocks(parse_reordering_block)?;
    let mut table = ReorderingTable::default();
    table.scores_by_pair.reserve(blocks.iter().map(|block| block.entries.len()).sum());
    for block in blocks {
        let ids = table.scores.intern_all(&block.scores);
        let renumbered = block.entries.iter().map(|entry| (entry.pair_hash, ids[entry.scores_id as usize]));
        table.scores_by_pair.extend(renumbered);
    }
    if table.scores_by_pair.is_empty() {
        return Err(Place::file(path).error("the reordering table is empty"));
    }
    Ok(table)
}

fn parse_reordering_block(block: &Block) -> Result<ReorderingBlock> {
    let mut parsed = ReorderingBlock::default();
    let mut values = Vec::new();
    // Most lines repeat one of a few lists of scores, so each list is parsed only once.
    let mut ids_by_text: HashMap<&str, u32> = HashMap::new();
    block.for_each_line(|line| {
        let LeadingFields { source, target, scores } = leading_fields(&mut fields(line))?;
        let scores_id = match ids_by_text.get(scores) {
            Some(&id) => id,
            None => {
                values.clear();
                parse_scores(scores, REORDERING_SCORES, false, &mut values)?;
                let id = parsed.scores.intern(&values);
                ids_by_text.insert(scores, id);
                id
            }
        };
        parsed.entries.push(ReorderingEntry { pair_hash: hash_pair(source, target), scores_id });
        Ok(())
    })?;
    Ok(parsed)
}

/// Refuses a last line that has no line end and also has fewer fields than the line before it.
///
/// A line with fewer than three fields is left to [`leading_fields`], which has its own message.
fn check_not_cut_short(block: &Block) -> Result<()> {
    let mut field_counts = block.text.lines().rev().map(|line| fields(line).count());
    if !block.text.ends_with('\n')
        && let Some(last) = field_counts.next()
        && let Some(previous) = field_counts.next()
        && (3..previous).contains(&last)
    {
        let last_line = block.place_of(block.text.lines().count() - 1);
        return Err(last_line.error("the file is cut short in this line"));
    }
    Ok(())
}

fn leading_fields<'a>(
    fields: &mut impl Iterator<Item = &'a str>,
) -> std::result::Result<LeadingFields<'a>, String> {
    match (fields.next(), fields.next(), fields.next()) {
        (Some(source), Some(target), Some(scores)) => Ok(LeadingFields { source, target, scores }),
        _ => Err("expected `source ||| target ||| scores`; is the file cut short?".into()),
    }
}

/// Hashes the words of a phrase pair. The spacing between them makes no difference.
fn hash_pair(source: &str, target: &str) -> u64 {
    let hash_phrase =
        |seed: u64, phrase| tokens(phrase).fold(seed, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash));
    // Adding 1 marks where the source ends and the target begins.
    hash_phrase(hash_phrase(0, source).wrapping_add(1), target)
}

/// Parses a field of exactly `count` scores, and appends their natural logarithms to `out`.
///
/// The field holds probabilities, or their base-10 logarithms if `is_log10` is set.
fn parse_scores(
    field: &str,
    count: usize,
    is_log10: bool,
    out: &mut Vec<f32>,
) -> std::result::Result<(), String> {
    let length_before = out.len();
    for token in tokens(field) {
        let number = parse_number(token)?;
        if is_log10 {
            out.push((number * LN_10).clamp(TableRows::FLOOR, -TableRows::FLOOR) as f32);
        } else if number >= 0.0 {
            out.push(TableRows::log_score(number));
        } else {
            return Err(format!("the probability {token} is negative; for log10 scores set `log10: true`"));
        }
    }
    let found = out.len() - length_before;
    if found != count {
        return Err(format!("expected {count} scores, found {found}"));
    }
    Ok(())
}

/// Parses an alignment point such as `2-0`. Returns `None` if it is malformed or lies outside the pair.
fn parse_link(token: &str, source_length: usize, target_length: usize) -> Option<Link> {
    let (source, target) = token.split_once('-')?;
    let source: u8 = source.parse().ok()?;
    let target: u8 = target.parse().ok()?;
    (usize::from(source) < source_length && usize::from(target) < target_length).then_some([source, target])
}
