//! K-best files: `id ||| text ||| Name= values ... ||| total`, as Moses writes them.
//!
//! The reader also takes `name=value` pairs, lines without a total, further fields, and any first id.

use std::io::Write;
use std::path::Path;

use super::{Segment, Translation};
use crate::error::{Place, Result};
use crate::model::{Assignment, Weights};
use crate::text::{Block, Escape, Reader, Span, fields, parse_number, tokens, write_number};

const UNKNOWN_WORDS: &str = "UnknownWordPenalty0";

/// Appends the four fields of an entry, with no line end.
pub fn write_entry(out: &mut Vec<u8>, id: usize, translation: &Translation, weights: &Weights) {
    _ = write!(out, "{id} ||| ");
    for word in tokens(&translation.text) {
        out.extend_from_slice(Escape::K_BEST.apply(word).as_bytes());
        out.push(b' ');
    }
    out.extend_from_slice(b" |||");
    for (name, range) in weights.features() {
        [" ", name, "="].iter().for_each(|part| out.extend_from_slice(part.as_bytes()));
        for &value in &translation.values[range] {
            out.push(b' ');
            write_number(out, value);
        }
    }
    out.extend_from_slice(b" ||| ");
    write_number(out, translation.score);
}

/// Appends a field such as `0-1=0 2=1-2`: source and target spans, with both ends included.
pub fn write_segmentation(out: &mut Vec<u8>, segments: &[Segment]) {
    let span = |Span { start, end }| {
        if end > start + 1 { format!("{start}-{}", end - 1) } else { start.to_string() }
    };
    out.extend_from_slice(b" |||");
    segments.iter().for_each(|segment| _ = write!(out, " {}={}", span(segment.source), span(segment.target)));
}

/// Appends a field of `source-target` word positions.
pub fn write_alignment(out: &mut Vec<u8>, segments: &[Segment]) {
    out.extend_from_slice(b" |||");
    segments.iter().flat_map(|segment| &segment.links).for_each(|[s, t]| _ = write!(out, " {s}-{t}"));
}

/// The contents of k-best files that translate the same sentences.
#[derive(Default)]
pub struct Lists {
    /// The features that the files name, with weights of 0.
    pub features: Weights,
    /// The entries of each sentence. A feature that a line leaves out is 0, and so is a missing total.
    pub sentences: Vec<Vec<Translation>>,
    /// Whether every line has a total.
    pub has_totals: bool,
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
        weights.assign(given)?;
        Ok(weights)
    }
}

/// A line's id and entry.
struct Line {
    id: u64,
    entry: Translation,
    has_total: bool,
    /// Its index in its block.
    index: usize,
}

/// Reads files, and joins their lists sentence by sentence.
pub fn read(paths: &[impl AsRef<Path>]) -> Result<Lists> {
    let mut lists = Lists { has_totals: true, ..Lists::default() };
    for (i, path) in paths.iter().enumerate() {
        let sentences = read_file(path.as_ref(), &mut lists)?;
        if i > 0 && sentences.len() != lists.sentences.len() {
            let (first, count) = (paths[0].as_ref().display(), lists.sentences.len());
            let cause = format!("has lists for {} sentences, but {first} has {count}", sentences.len());
            return Err(Place::file(path.as_ref()).error(cause));
        }
        lists.sentences.resize(sentences.len(), Vec::new());
        lists.sentences.iter_mut().zip(sentences).for_each(|(list, more)| list.extend(more));
    }
    let width = lists.features.values.len();
    lists.sentences.iter_mut().flatten().for_each(|entry| entry.values.resize(width, 0.0));
    Ok(lists)
}

fn read_file(path: &Path, lists: &mut Lists) -> Result<Vec<Vec<Translation>>> {
    let mut lines = Vec::new();
    for (place, features, mut block) in Reader::open(path)?.parse_blocks(parse_block)? {
        let mut columns = Vec::new();
        for (name, range) in features.features() {
            columns
                .extend(declare(&mut lists.features, name, range.len()).map_err(|cause| place.error(cause))?);
        }
        if !columns.iter().copied().eq(0..columns.len()) {
            for Line { entry, .. } in &mut block {
                let values = std::mem::replace(&mut entry.values, vec![0.0; lists.features.values.len()]);
                columns.iter().zip(values).for_each(|(&column, value)| entry.values[column] = value);
            }
        }
        lines.extend(block.into_iter().map(|line| (place.below(line.index), line)));
    }

    lines.sort_by_key(|(_, line)| line.id);
    let first_id = lines.first().ok_or_else(|| Place::file(path).error("holds no k-best entries"))?.1.id;
    let mut sentences: Vec<Vec<Translation>> = Vec::new();
    for (place, line) in lines {
        let count = sentences.len() as u64;
        if line.id - first_id > count {
            return Err(
                place.error(format!("the id {} is skipped: every sentence needs a list", first_id + count))
            );
        }
        sentences.resize((line.id - first_id) as usize + 1, Vec::new());
        sentences[(line.id - first_id) as usize].push(line.entry);
        lists.has_totals &= line.has_total;
    }
    Ok(sentences)
}

/// The columns of a feature, which are new if its name is.
fn declare(
    features: &mut Weights,
    name: &str,
    width: usize,
) -> std::result::Result<std::ops::Range<usize>, String> {
    if features.columns(name).is_none() {
        features.push(name, &vec![0.0; width], false);
    }
    match features.columns(name).unwrap_or_default() {
        range if range.len() == width => Ok(range),
        range => Err(format!("`{name}` has {width} values here, but {} elsewhere", range.len())),
    }
}

fn parse_block(block: &Block) -> Result<(Place, Weights, Vec<Line>)> {
    let (mut features, mut lines) = (Weights::default(), Vec::new());
    for (index, line) in block.text.lines().enumerate().filter(|(_, line)| !line.trim_ascii().is_empty()) {
        lines.push(
            parse_line(line, index, &mut features).map_err(|cause| block.place_of(index).error(cause))?,
        );
    }
    Ok((block.place_of(0), features, lines))
}

fn parse_line(line: &str, index: usize, features: &mut Weights) -> std::result::Result<Line, String> {
    let mut fields = fields(line);
    let (Some(id), Some(words), Some(values)) = (fields.next(), fields.next(), fields.next()) else {
        return Err("expected `id ||| text ||| features`; is the file cut short?".into());
    };
    let id = id.parse().map_err(|_| format!("`{id}` is not a sentence id"))?;
    let mut text = String::with_capacity(words.len() + 1);
    tokens(words).for_each(|word| text.extend([&*Escape::K_BEST.undo(word), " "]));
    text.pop();
    let total = fields.next().filter(|total| !total.is_empty()).map(parse_number).transpose()?;
    let entry = Translation {
        text,
        values: parse_values(values, features)?,
        score: total.unwrap_or(0.0),
        ..Default::default()
    };
    Ok(Line { id, entry, has_total: total.is_some(), index })
}

/// A token with `=` starts a feature, and bare numbers continue it.
fn parse_values(field: &str, features: &mut Weights) -> std::result::Result<Vec<f64>, String> {
    let mut values = vec![0.0; features.values.len()];
    let mut tokens = tokens(field).peekable();
    let mut numbers = Vec::with_capacity(8);
    while let Some(token) = tokens.next() {
        let named = token.rsplit_once('=').filter(|(name, _)| !name.is_empty());
        let (name, first) = named.ok_or_else(|| format!("expected `Name=` before `{token}`"))?;
        numbers.clear();
        let rest = std::iter::from_fn(|| tokens.next_if(|next| !next.as_bytes().contains(&b'=')));
        for number in Some(first).filter(|first| !first.is_empty()).into_iter().chain(rest) {
            let value = parse_number(number)?;
            numbers.push(if (value as f32).is_finite() {
                value
            } else {
                return Err(format!("{number} is too large"));
            });
        }
        if numbers.is_empty() {
            return Err(format!("`{name}=` has no value"));
        }
        let columns = declare(features, name, numbers.len())?;
        values.resize(features.values.len(), 0.0);
        values[columns].copy_from_slice(&numbers);
    }
    Ok(values)
}
