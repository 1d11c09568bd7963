//! Reading whole k-best files. Blocks of a file are parsed in parallel, and then joined in order.

use std::io::Cursor;
use std::mem;
use std::path::Path;

use super::fields::Fields;
use super::line::{Line, LineParser, declare};
use crate::error::{Place, Result};
use crate::io::{Block, Reader};
use crate::lattice::Candidate;
use crate::model::{NamedWeights, SparseValues, Weights};
use crate::text::Vocabulary;

const UNKNOWN_WORD_PENALTY: &str = "UnknownWordPenalty0";

/// The contents of k-best files that translate the same sentences.
#[derive(Default)]
pub struct KBestFiles {
    /// The dense features that the files name, with weights of 0.
    pub features: Weights,
    /// The entries of each sentence. A feature that a line leaves out is 0, and so is a missing total.
    pub sentences: Vec<Vec<Candidate>>,
    /// For each line, file after file, the index of its sentence and its index in that sentence's list.
    pub order: Vec<[u32; 2]>,
    /// Whether every line has a total.
    pub has_totals: bool,
    sparse_names: Vocabulary,
    /// How often the lines mention each of the sparse names.
    mentions: Vec<usize>,
}

/// The lines of one block of a file.
struct ParsedBlock {
    /// Where the block starts.
    place: Place,
    /// Holds the features that the block names.
    parser: LineParser,
    lines: Vec<NumberedLine>,
}

struct NumberedLine {
    /// The index in the block, counting blank lines too.
    index: usize,
    line: Line,
}

/// The consecutive sentence ids of a file.
struct SentenceIds {
    first: u64,
    count: usize,
}

/// Reads files, and joins their lists sentence by sentence.
pub fn read(paths: &[impl AsRef<Path>]) -> Result<KBestFiles> {
    read_with(paths, Reader::open)
}

/// Like [`read`], for one file whose text is at hand.
pub fn parse(text: &str, path: &Path) -> Result<KBestFiles> {
    read_with(&[path], |path| Reader::new(Cursor::new(text.to_owned()), Place::file(path)))
}

fn read_with(paths: &[impl AsRef<Path>], open: impl Fn(&Path) -> Result<Reader>) -> Result<KBestFiles> {
    let mut lists = KBestFiles { has_totals: true, ..KBestFiles::default() };
    for (index, path) in paths.iter().map(AsRef::as_ref).enumerate() {
        let blocks = open(path)?.parse_blocks(parse_block)?;
        let SentenceIds { first, count } = sentence_ids(path, &blocks)?;
        let expected = lists.sentences.len();
        if index > 0 && count != expected {
            let first_path = paths[0].as_ref().display();
            let cause = format!("has lists for {count} sentences, but {first_path} has {expected}");
            return Err(Place::file(path).error(cause));
        }
        lists.sentences.resize(count, Vec::new());
        for block in blocks {
            lists.add_block(block, first)?;
        }
    }
    let width = lists.features.values.len();
    for candidate in lists.sentences.iter_mut().flatten() {
        candidate.values.resize(width, 0.0);
    }
    lists.make_common_features_dense();
    Ok(lists)
}

fn parse_block(block: &Block) -> Result<ParsedBlock> {
    let mut parser = LineParser::default();
    let mut lines = Vec::new();
    for (index, text) in block.text.lines().enumerate() {
        let error_here = |cause| block.place_of(index).error(cause);
        if let Some(fields) = Fields::of(text).map_err(error_here)? {
            lines.push(NumberedLine { index, line: parser.parse(fields).map_err(error_here)? });
        }
    }
    Ok(ParsedBlock { place: block.place_of(0), parser, lines })
}

/// Checks that a file has entries and skips no sentence id.
fn sentence_ids(path: &Path, blocks: &[ParsedBlock]) -> Result<SentenceIds> {
    struct Occurrence<'a> {
        id: u64,
        block: &'a ParsedBlock,
        index: usize,
    }

    let mut occurrences = Vec::new();
    for block in blocks {
        for NumberedLine { index, line } in &block.lines {
            occurrences.push(Occurrence { id: line.id, block, index: *index });
        }
    }
    occurrences.sort_by_key(|occurrence| occurrence.id);
    occurrences.dedup_by_key(|occurrence| occurrence.id);
    for [before, after] in occurrences.array_windows() {
        if after.id - before.id > 1 {
            let cause = format!("the id {} is skipped: every sentence needs a list", before.id + 1);
            return Err(after.block.place.below(after.index).error(cause));
        }
    }
    let first = occurrences.first().ok_or_else(|| Place::file(path).error("holds no k-best entries"))?;
    Ok(SentenceIds { first: first.id, count: occurrences.len() })
}

impl KBestFiles {
    /// Weights for the lists' features: those that are given, and 0 for the others.
    ///
    /// The unknown-word penalty is frozen, by default at 1. Moses does not print it, so its weight may be given
    /// even for lists that lack it.
    pub fn weights(&self, given: &[NamedWeights]) -> Result<Weights> {
        let mut weights = self.features.clone();
        if let Some(columns) = weights.columns(UNKNOWN_WORD_PENALTY) {
            weights.values[columns.clone()].fill(1.0);
            weights.frozen[columns].fill(true);
        } else if given.iter().any(|assignment| assignment.name == UNKNOWN_WORD_PENALTY) {
            weights.push(UNKNOWN_WORD_PENALTY, &[1.0], true);
        }
        let mut given = given.to_vec();
        for assignment in &mut given {
            assignment.is_sparse |= self.sparse_names.find(&assignment.name).is_some();
        }
        weights.assign(&given)?;
        Ok(weights)
    }

    /// The name of every feature in the files.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.features.features().map(|(name, _)| name).chain(self.sparse_names.words())
    }

    fn add_block(&mut self, block: ParsedBlock, first_id: u64) -> Result<()> {
        let ParsedBlock { place, parser, mut lines } = block;

        // For each of the block's dense columns, the column that it has in the joined lists.
        let mut columns = Vec::new();
        for (name, own_columns) in parser.dense.features() {
            let declared = declare(&mut self.features, name, own_columns.len());
            columns.extend(declared.map_err(|cause| place.error(cause))?);
        }
        let is_in_order = columns.iter().copied().eq(0..columns.len());

        let sparse_ids = self.sparse_names.absorb(parser.sparse.names());
        self.mentions.resize(self.sparse_names.len(), 0);
        let terms: Vec<_> = lines.iter_mut().map(|numbered| mem::take(&mut numbered.line.terms)).collect();
        for term in terms.iter().flatten() {
            self.mentions[sparse_ids[term.id as usize] as usize] += 1;
        }

        for (numbered, sparse) in lines.into_iter().zip(parser.sparse.finish(terms)) {
            let Line { id, mut candidate, has_total, .. } = numbered.line;
            if !is_in_order {
                let values = mem::replace(&mut candidate.values, vec![0.0; self.features.values.len()]);
                for (&column, value) in columns.iter().zip(values) {
                    candidate.values[column] = value;
                }
            }
            let sentence = id - first_id;
            let list = &mut self.sentences[sentence as usize];
            self.order.push([sentence as u32, list.len() as u32]);
            list.push(Candidate { sparse, ..candidate });
            self.has_totals &= has_total;
        }
        Ok(())
    }

    /// A name such as `p_lex` looks like one of Moses' sparse features. If every line has it, it is made dense.
    fn make_common_features_dense(&mut self) {
        let old_width = self.features.values.len();
        for (name, &mentions) in self.sparse_names.words().zip(&self.mentions) {
            if mentions == self.order.len() && !name.contains('~') {
                self.features.push(name, &[0.0], false);
            }
        }
        let width = self.features.values.len();
        if width == old_width {
            return;
        }
        for candidate in self.sentences.iter_mut().flatten() {
            candidate.values.resize(width, 0.0);
            let Some(names) = candidate.sparse.names() else { continue };
            let mut still_sparse = Vec::new();
            for term in candidate.sparse.terms() {
                match self.features.columns(names.word(term.id)) {
                    Some(columns) => candidate.values[columns.start] = term.value.into(),
                    None => still_sparse.push(term),
                }
            }
            candidate.sparse = SparseValues::new(names, still_sparse);
        }
    }
}
