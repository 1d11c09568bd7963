//! Whole k-best files.

use std::path::Path;

use super::line::{Line, Parser, declare};
use crate::error::{Place, Result};
use crate::io::{Block, Reader};
use crate::lattice::Candidate;
use crate::model::{Assignment, SparseValues, Weights};
use crate::text::Vocabulary;

const UNKNOWN_WORDS: &str = "UnknownWordPenalty0";

/// The contents of k-best files that translate the same sentences.
#[derive(Default)]
pub struct Lists {
    /// The dense features that the files name, with weights of 0.
    pub features: Weights,
    /// The entries of each sentence. A feature that a line leaves out is 0, and so is a missing total.
    pub sentences: Vec<Vec<Candidate>>,
    /// The sentence and entry of each line, file after file.
    pub order: Vec<[u32; 2]>,
    /// Whether every line has a total.
    pub has_totals: bool,
    sparse_names: Vocabulary,
    /// How often the lines name each of those.
    mentions: Vec<usize>,
}

/// The lines of a block, each with its index there.
struct Parsed {
    place: Place,
    parser: Parser,
    lines: Vec<(usize, Line)>,
}

/// Reads files, and joins their lists sentence by sentence.
pub fn read(paths: &[impl AsRef<Path>]) -> Result<Lists> {
    let mut lists = Lists { has_totals: true, ..Lists::default() };
    for (i, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let blocks = Reader::open(path)?.parse_blocks(parse_block)?;
        let (first_id, count) = ids(path, &blocks)?;
        if i > 0 && count != lists.sentences.len() {
            let (first, expected) = (paths[0].as_ref().display(), lists.sentences.len());
            return Err(Place::file(path)
                .error(format!("has lists for {count} sentences, but {first} has {expected}")));
        }
        lists.sentences.resize(count, Vec::new());
        blocks.into_iter().try_for_each(|block| lists.add(block, first_id))?;
    }
    let width = lists.features.values.len();
    lists.sentences.iter_mut().flatten().for_each(|entry| entry.values.resize(width, 0.0));
    lists.make_common_features_dense();
    Ok(lists)
}

fn parse_block(block: &Block) -> Result<Parsed> {
    let (mut parser, mut lines) = (Parser::default(), Vec::new());
    for (index, line) in block.text.lines().enumerate().filter(|(_, line)| !line.trim_ascii().is_empty()) {
        lines.push((index, parser.parse(line).map_err(|cause| block.place_of(index).error(cause))?));
    }
    Ok(Parsed { place: block.place_of(0), parser, lines })
}

/// A file's first id, and its number of sentences.
fn ids(path: &Path, blocks: &[Parsed]) -> Result<(u64, usize)> {
    let mut ids: Vec<_> = blocks
        .iter()
        .flat_map(|block| block.lines.iter().map(move |(index, line)| (line.id, block, *index)))
        .collect();
    ids.sort_by_key(|&(id, ..)| id);
    ids.dedup_by_key(|&mut (id, ..)| id);
    if let Some(&[(before, ..), (_, block, index)]) = ids.windows(2).find(|two| two[1].0 - two[0].0 > 1) {
        let cause = format!("the id {} is skipped: every sentence needs a list", before + 1);
        return Err(block.place.below(index).error(cause));
    }
    Ok((ids.first().ok_or_else(|| Place::file(path).error("holds no k-best entries"))?.0, ids.len()))
}

impl Lists {
    /// Weights for the lists' features: those given, and 0 for the others. The unknown-word penalty is frozen,
    /// by default at 1; since Moses does not print it, its weight may be given for lists that lack it.
    pub fn weights(&self, given: &[Assignment]) -> Result<Weights> {
        let mut weights = self.features.clone();
        match weights.columns(UNKNOWN_WORDS) {
            Some(columns) => {
                weights.values[columns.clone()].fill(1.0);
                weights.frozen[columns].fill(true);
            }
            None if given.iter().any(|it| it.name == UNKNOWN_WORDS) => {
                _ = weights.push(UNKNOWN_WORDS, &[1.0], true)
            }
            None => {}
        }
        let is_sparse = |it: &Assignment| it.is_sparse || self.sparse_names.find(&it.name).is_some();
        weights.assign(
            &given.iter().map(|it| Assignment { is_sparse: is_sparse(it), ..it.clone() }).collect::<Vec<_>>(),
        )?;
        Ok(weights)
    }

    /// The name of every feature in the files.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.features.features().map(|(name, _)| name).chain(self.sparse_names.words())
    }

    fn add(&mut self, Parsed { place, parser, mut lines }: Parsed, first_id: u64) -> Result<()> {
        let mut columns = Vec::new();
        for (name, range) in parser.dense.features() {
            columns
                .extend(declare(&mut self.features, name, range.len()).map_err(|cause| place.error(cause))?);
        }
        let is_in_order = columns.iter().copied().eq(0..columns.len());
        let ids = self.sparse_names.absorb(parser.sparse.names());
        self.mentions.resize(self.sparse_names.len(), 0);
        let terms: Vec<_> = lines.iter_mut().map(|(_, line)| std::mem::take(&mut line.terms)).collect();
        terms.iter().flatten().for_each(|term| self.mentions[ids[term.id as usize] as usize] += 1);

        for ((_, Line { id, mut entry, has_total, .. }), sparse) in
            lines.into_iter().zip(parser.sparse.finish(terms))
        {
            if !is_in_order {
                let values = std::mem::replace(&mut entry.values, vec![0.0; self.features.values.len()]);
                columns.iter().zip(values).for_each(|(&column, value)| entry.values[column] = value);
            }
            let list = &mut self.sentences[(id - first_id) as usize];
            self.order.push([(id - first_id) as u32, list.len() as u32]);
            list.push(Candidate { sparse, ..entry });
            self.has_totals &= has_total;
        }
        Ok(())
    }

    /// A name such as `p_lex` looks like one of Moses' sparse features. If every line has it, it is not.
    fn make_common_features_dense(&mut self) {
        let names = self.sparse_names.words().zip(&self.mentions);
        let common = names.filter(|&(name, &count)| count == self.order.len() && !name.contains('~'));
        let first = self.features.values.len();
        common.for_each(|(name, _)| _ = self.features.push(name, &[0.0], false));
        for entry in self.sentences.iter_mut().flatten().filter(|_| self.features.values.len() > first) {
            entry.values.resize(self.features.values.len(), 0.0);
            let Some(names) = entry.sparse.names() else { continue };
            let mut terms = entry.sparse.terms();
            terms.retain(|term| {
                let column = self.features.columns(names.word(term.id));
                column.inspect(|column| entry.values[column.start] = term.value.into()).is_none()
            });
            entry.sparse = SparseValues::new(names, terms);
        }
    }
}
