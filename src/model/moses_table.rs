//! Reads Moses' text tables: `source ||| target ||| scores`, and in a phrase table `||| alignment`.

use std::f64::consts::LN_10;
use std::path::Path;

use hashbrown::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Link, PhraseTable, TableRows, TableSettings};
use crate::error::{Place, Result};
use crate::io::{Block, Escape, Reader, fields, parse_number, tokens};
use crate::storage::Interner;
use crate::text::{Vocabulary, WordId};

/// Backward monotone, swap and discontinuous, then the same three forward.
const ORIENTATIONS: usize = 6;

/// The pairs of one block of lines, with ids that are the block's own.
#[derive(Default)]
struct Part {
    words: [Vocabulary; 2],
    sources: Interner<WordId>,
    source_of_row: Vec<u32>,
    rows: TableRows,
    /// A hash of each pair's words, by which it finds its reordering scores.
    keys: Vec<u64>,
}

#[derive(Default)]
struct ReorderingTable {
    scores: Interner<f32>,
    by_key: HashMap<u64, u32>,
}

/// Reads a phrase table, and joins a reordering table to it.
pub fn read(path: &Path, settings: &TableSettings, reordering: Option<&Path>) -> Result<PhraseTable> {
    let (parts, reordering) = rayon::join(
        || Reader::open(path)?.parse_blocks(|block| parse_pairs(block, settings)),
        || reordering.map_or(Ok(ReorderingTable::default()), read_reordering),
    );
    let (parts, reordering) = (parts?, reordering?);
    if parts.iter().map(|part| part.rows.targets.items().len()).sum::<usize>() > u32::MAX as usize / 2 {
        return Err(Place::file(path).error("over two billion target words; filter or prune the table"));
    }

    let mut whole = Part {
        sources: Interner::with_capacity(parts.iter().map(|p| p.sources.len()).sum()),
        ..Part::default()
    };
    parts.into_iter().for_each(|part| whole.append(part));
    if whole.keys.is_empty() {
        return Err(Place::file(path).error("the phrase table is empty"));
    }
    whole.rows.orientations = reordering.scores;
    let missing = whole.rows.orientations.intern(&[]);
    for ([_, orientations], key) in whole.rows.shared.to_mut().iter_mut().zip(&whole.keys) {
        *orientations = reordering.by_key.get(key).copied().unwrap_or(missing);
    }
    Ok(PhraseTable::new(whole.words, whole.sources, &whole.source_of_row, whole.rows))
}

impl Part {
    fn append(&mut self, mut other: Self) {
        let [source_ids, target_ids] = [0, 1].map(|side| self.words[side].absorb(&other.words[side]));
        other.rows.targets.items_mut().iter_mut().for_each(|word| *word = target_ids[*word as usize]);
        self.rows.append(&other.rows);
        let mut phrase = Vec::new();
        let renumber = |source: &[WordId]| {
            phrase.clear();
            phrase.extend(source.iter().map(|&word| source_ids[word as usize]));
            self.sources.intern(&phrase)
        };
        let sources: Vec<u32> = other.sources.rows().iter().map(renumber).collect();
        self.source_of_row.extend(other.source_of_row.iter().map(|&source| sources[source as usize]));
        self.keys.extend(other.keys);
    }
}

fn parse_pairs(block: &Block, settings: &TableSettings) -> Result<Part> {
    check_ending(block)?;
    let mut part = Part::default();
    let no_orientations = part.rows.orientations.intern(&[]);
    let (mut source_words, mut links) = (Vec::new(), Vec::new());
    block.for_each_line(|line| {
        let mut fields = fields(line);
        let [source, target, scores] = leading(&mut fields)?;
        if source.is_empty() {
            return Ok(());
        }
        let intern = |words: &mut Vocabulary, token| words.intern(&Escape::TABLE.undo(token));
        source_words.clear();
        source_words.extend(tokens(source).map(|token| intern(&mut part.words[0], token)));
        part.source_of_row.push(part.sources.intern(&source_words));
        part.rows
            .targets
            .push_with(|ids| ids.extend(tokens(target).map(|token| intern(&mut part.words[1], token))));
        part.keys.push(pair_key(source, target));
        parse_scores(scores, settings.scores, settings.log10, part.rows.scores.to_mut())?;

        let lengths = [source_words.len(), part.rows.targets[part.keys.len() - 1].len()];
        links.clear();
        for token in tokens(fields.next().unwrap_or_default()) {
            links.push(
                parse_link(token, lengths)
                    .ok_or_else(|| format!("`{token}` is no alignment point of this pair"))?,
            );
        }
        part.rows.shared.to_mut().push([part.rows.alignments.intern(&links), no_orientations]);
        match fields.nth(1) {
            Some(sparse) if !sparse.is_empty() => {
                Err(format!("sparse scores (`{sparse}`) are not supported"))
            }
            _ => Ok(()),
        }
    })?;
    Ok(part)
}

fn read_reordering(path: &Path) -> Result<ReorderingTable> {
    let parts = Reader::open(path)?.parse_blocks(|block| {
        let (mut distinct, mut pairs, mut values) = (Interner::default(), Vec::new(), Vec::new());
        // Most lines repeat a few score lists, so each list is parsed once.
        let mut parsed: HashMap<&str, u32> = HashMap::new();
        block.for_each_line(|line| {
            let [source, target, scores] = leading(&mut fields(line))?;
            let id = match parsed.get(scores) {
                Some(&id) => id,
                None => {
                    values.clear();
                    parse_scores(scores, ORIENTATIONS, false, &mut values)?;
                    *parsed.entry(scores).or_insert(distinct.intern(&values))
                }
            };
            pairs.push((pair_key(source, target), id));
            Ok(())
        })?;
        Ok((distinct, pairs))
    })?;
    let mut table = ReorderingTable::default();
    table.by_key.reserve(parts.iter().map(|(_, pairs)| pairs.len()).sum());
    for (distinct, pairs) in parts {
        let ids = table.scores.absorb(&distinct);
        table.by_key.extend(pairs.into_iter().map(|(key, id)| (key, ids[id as usize])));
    }
    if table.by_key.is_empty() {
        Err(Place::file(path).error("the reordering table is empty"))
    } else {
        Ok(table)
    }
}

/// A last line with no line end is fine, unless it also has fewer fields than the line before it.
fn check_ending(block: &Block) -> Result<()> {
    let mut field_counts = block.text.lines().rev().map(|line| fields(line).count());
    match (block.text.ends_with('\n'), field_counts.next(), field_counts.next()) {
        (false, Some(last @ 3..), Some(before)) if last < before => {
            Err(block.place_of(block.text.lines().count() - 1).error("the file is cut short in this line"))
        }
        _ => Ok(()),
    }
}

fn leading<'a>(fields: &mut impl Iterator<Item = &'a str>) -> std::result::Result<[&'a str; 3], String> {
    match (fields.next(), fields.next(), fields.next()) {
        (Some(source), Some(target), Some(scores)) => Ok([source, target, scores]),
        _ => Err("expected `source ||| target ||| scores`; is the file cut short?".into()),
    }
}

fn pair_key(source: &str, target: &str) -> u64 {
    let hash_in =
        |seed: u64, phrase| tokens(phrase).fold(seed, |hash, word| xxh3_64_with_seed(word.as_bytes(), hash));
    hash_in(hash_in(0, source).wrapping_add(1), target)
}

fn parse_scores(
    field: &str,
    count: usize,
    log10: bool,
    out: &mut Vec<f32>,
) -> std::result::Result<(), String> {
    let before = out.len();
    for token in tokens(field) {
        out.push(match parse_number(token)? {
            number if log10 => (number * LN_10).clamp(TableRows::FLOOR, -TableRows::FLOOR) as f32,
            number if number >= 0.0 => TableRows::log(number),
            _ => {
                return Err(format!(
                    "the probability {token} is negative; for log10 scores set `log10: true`"
                ));
            }
        });
    }
    let found = out.len() - before;
    if found == count { Ok(()) } else { Err(format!("expected {count} scores, found {found}")) }
}

fn parse_link(token: &str, lengths: [usize; 2]) -> Option<Link> {
    let (source, target) = token.split_once('-')?;
    let link: Link = [source.parse().ok()?, target.parse().ok()?];
    (usize::from(link[0]) < lengths[0] && usize::from(link[1]) < lengths[1]).then_some(link)
}
