//! The ARPA text format of language models.

use std::path::Path;

use rayon::prelude::*;

use super::{NGram, NGrams};
use crate::error::{Place, Result};
use crate::io::{parse_number, read_text, tokens};
use crate::storage::Interner;
use crate::text::{Vocabulary, WordId};

/// What a model without `<unk>` gives to unknown words, as in KenLM.
const UNLISTED_UNKNOWN: f32 = -100.0;
/// Stands for the logarithm of 0.
const FLOOR: f64 = -99.0;
/// Toolkits round some log probabilities to just above 0.
const ROUNDING: f64 = 0.01;

/// A line's number and text.
type Line<'a> = (usize, &'a str);

/// The n-grams of one length.
#[derive(Default)]
struct Level {
    grams: Interner<WordId>,
    /// The probability and back-off weight of each. Pruned contexts are added to `grams` only, at its end.
    scores: Vec<[f32; 2]>,
}

/// Reads an ARPA file.
pub fn read(path: &Path) -> Result<NGrams> {
    let (file, text) = (Place::file(path), read_text(path)?);
    let lines: Vec<Line> =
        (1..).zip(text.lines().map(str::trim_ascii)).filter(|(_, line)| !line.is_empty()).collect();
    let sections = sections(&lines, &file)?;

    let mut words = NGrams::vocabulary();
    for word in sections[0].iter().filter_map(|(_, line)| tokens(line).nth(1)) {
        words.intern(canonical(word));
    }
    let parse = |(i, lines): (usize, &&[Line])| parse_level(lines, i + 1, &words, &file);
    let parsed: Vec<_> = sections.par_iter().enumerate().map(parse).collect();
    let mut levels = parsed.into_iter().collect::<Result<Vec<_>>>()?;
    levels[0] = unigrams_by_id(&levels[0], &words, &file)?;
    if let Some(top) = levels.last_mut() {
        top.scores.iter_mut().for_each(|[_, backoff]| *backoff = 0.0);
    }
    Ok(NGrams { all: link(levels), words })
}

/// The entries of each order, checked against the counts in the header.
fn sections<'a>(lines: &'a [Line<'a>], file: &Place) -> Result<Vec<&'a [Line<'a>]>> {
    let start = lines.iter().position(|(_, line)| *line == r"\data\");
    let start = start.ok_or_else(|| file.line(1).error(r"not an ARPA file: there is no \data\ line"))?;
    let mut blocks = lines[start..].chunk_by(|_, (_, next)| !next.starts_with('\\'));
    let last_line = file.line(lines.last().map_or(1, |&(number, _)| number));
    let cut_short = || last_line.error(r"the file is cut short: there is no \end\ line");
    if !lines.iter().rev().any(|(_, line)| *line == r"\end\") {
        return Err(cut_short());
    }

    let counts = &blocks.next().ok_or_else(cut_short)?[1..];
    if !(1..=NGrams::MAX_ORDER).contains(&counts.len()) {
        let cause = format!("the order is {}, but must be from 1 to {}", counts.len(), NGrams::MAX_ORDER);
        return Err(file.line(lines[start].0).error(cause));
    }
    let mut blocks = blocks.peekable();
    let mut sections = Vec::new();
    for (order, &(number, line)) in (1..).zip(counts) {
        let squeezed: String = tokens(line).collect();
        let count =
            squeezed.strip_prefix(&format!("ngram{order}=")).and_then(|count| count.parse::<usize>().ok());
        let count =
            count.ok_or_else(|| file.line(number).error(format!("expected `ngram {order}=COUNT`")))?;
        let block = blocks.next_if(|block| block[0].1 == format!(r"\{order}-grams:"));
        let entries = block.map_or(&[][..], |block| &block[1..]);
        if entries.len() != count {
            return Err(file
                .line(number)
                .error(format!("promises {count} {order}-grams, but {} follow", entries.len())));
        }
        sections.push(entries);
    }
    match blocks.next().ok_or_else(cut_short)?[0] {
        (_, r"\end\") => Ok(sections),
        (number, line) => Err(file.line(number).error(format!(r"expected \end\, found `{line}`"))),
    }
}

fn canonical(word: &str) -> &str {
    if word == "<UNK>" { "<unk>" } else { word }
}

fn parse_level(lines: &[Line], order: usize, words: &Vocabulary, file: &Place) -> Result<Level> {
    let parse_chunk = |chunk: &[Line]| {
        let mut ids = Vec::with_capacity(chunk.len() * order);
        let parse = |&(number, line): &Line| {
            parse_entry(line, order, words, &mut ids).map_err(|e| file.line(number).error(e))
        };
        Ok((chunk.iter().map(parse).collect::<Result<Vec<_>>>()?, ids))
    };
    let chunks: Vec<Result<_>> = lines.par_chunks(1 << 14).map(parse_chunk).collect();
    let mut level =
        Level { grams: Interner::with_capacity(lines.len()), scores: Vec::with_capacity(lines.len()) };
    for chunk in chunks {
        let (scores, ids) = chunk?;
        for (gram, index) in ids.chunks(order).zip(level.scores.len()..) {
            if level.grams.intern(gram) as usize != index {
                return Err(file.line(lines[index].0).error("this n-gram is listed twice"));
            }
        }
        level.scores.extend(scores);
    }
    Ok(level)
}

fn parse_entry(
    line: &str,
    order: usize,
    words: &Vocabulary,
    ids: &mut Vec<WordId>,
) -> std::result::Result<[f32; 2], String> {
    let log10 = |token: &str| match parse_number(token) {
        Err(_) if token.parse() == Ok(f64::NEG_INFINITY) => Ok(FLOOR),
        number => number.map(|number| number.clamp(-1e6, 1e6)),
    };
    let malformed = || format!("expected a log probability, {order} words and perhaps a back-off weight");
    let mut tokens = tokens(line);
    let probability = log10(tokens.next().ok_or_else(malformed)?)?;
    if probability > ROUNDING {
        return Err(format!("the log probability {probability} is positive"));
    }
    for _ in 0..order {
        let word = canonical(tokens.next().ok_or_else(malformed)?);
        ids.push(words.find(word).ok_or_else(|| format!("`{word}` is not among the 1-grams"))?);
    }
    let backoff = tokens.next().map_or(Ok(0.0), log10)?;
    if tokens.next().is_some() { Err(malformed()) } else { Ok([probability as f32, backoff as f32]) }
}

fn unigrams_by_id(listed: &Level, words: &Vocabulary, file: &Place) -> Result<Level> {
    let mut level = Level::default();
    for id in 0..words.len() as WordId {
        level.grams.intern(&[id]);
        level.scores.push(match listed.grams.find(&[id]) {
            Some(index) => listed.scores[index as usize],
            None if id == NGrams::UNKNOWN => [UNLISTED_UNKNOWN, 0.0],
            None => return Err(file.error(format!("`{}` is not among the 1-grams", words.word(id)))),
        });
    }
    Ok(level)
}

/// Links each n-gram to its context and suffix. A context that was pruned is put back, with the
/// probability that backing off gives it, since the automaton has to pass through it.
fn link(mut levels: Vec<Level>) -> Vec<NGram> {
    let mut contexts = vec![Vec::new(); levels.len()];
    for i in (1..levels.len()).rev() {
        let (shorter, longer) = levels.split_at_mut(i);
        let (shorter, longer) = (&mut shorter[i - 1].grams, &longer[0].grams);
        let ids = 0..longer.len() as u32;
        let found: Vec<_> = ids.clone().into_par_iter().map(|id| shorter.find(&longer[id][..i])).collect();
        contexts[i] = ids
            .zip(found)
            .map(|(id, found)| found.unwrap_or_else(|| shorter.intern(&longer[id][..i])))
            .collect();
    }

    let mut all = vec![NGram::default()];
    let mut offsets = Vec::new();
    for (i, level) in levels.iter().enumerate() {
        offsets.push(all.len() as u32);
        let index_of =
            |words: &[WordId]| Some(offsets[words.len() - 1] + levels[words.len() - 1].grams.find(words)?);
        all.par_extend((0..level.grams.len()).into_par_iter().map(|id| {
            let words = &level.grams[id as u32];
            let [probability, backoff] =
                level.scores.get(id).copied().unwrap_or_else(|| [backed_off(&levels, words), 0.0]);
            let context = if i == 0 { 0 } else { offsets[i - 1] + contexts[i][id] };
            let suffix = (1..=i).find_map(|start| index_of(&words[start..])).unwrap_or(0);
            NGram { context, word: words[i], suffix, probability, backoff }
        }));
    }
    all
}

fn backed_off(levels: &[Level], words: &[WordId]) -> f32 {
    let listed = |words: &[WordId]| {
        let level = &levels[words.len() - 1];
        level.scores.get(level.grams.find(words)? as usize).copied()
    };
    match listed(words) {
        Some([probability, _]) => probability,
        None => {
            listed(&words[..words.len() - 1]).map_or(0.0, |[_, backoff]| backoff)
                + backed_off(levels, &words[1..])
        }
    }
}
