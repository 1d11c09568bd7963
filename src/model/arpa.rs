//! Reads the ARPA text format of back-off language models.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::{NGram, NGrams};
use crate::error::{Place, Result};
use crate::io::{Reader, parse_number, tokens};
use crate::storage::Interner;
use crate::text::{Vocabulary, WordId};

/// The log probability of an unknown word in a model that does not list `<unk>`, as in KenLM.
const UNLISTED_UNKNOWN: f32 = -100.0;
/// The number that stands for the logarithm of 0.
const LOG_ZERO: f64 = -99.0;
/// The highest log probability that is accepted. Toolkits round some to just above 0.
const MAX_LOG_PROBABILITY: f64 = 0.01;
/// The number of lines that one thread parses at a time.
const CHUNK_LINES: usize = 1 << 14;

/// How the binary files of KenLM start.
const KENLM_BINARY: &[u8] = b"mmap lm http://kheafield.com/code";

/// The content of an ARPA file.
pub struct ArpaFile {
    /// The model.
    pub ngrams: NGrams,
    /// Messages for the user about what is irregular in the file, and how it is read.
    pub notes: Vec<String>,
}

/// A line of the file that is not blank.
#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

/// The two numbers of an n-gram, as base-10 logarithms.
#[derive(Clone, Copy)]
struct Scores {
    probability: f32,
    backoff: f32,
}

/// The n-grams of one order.
#[derive(Default)]
struct Level {
    ngrams: Interner<WordId>,
    /// The scores of the n-grams that the file lists, by id. Contexts that were pruned from the file are added
    /// to the end of `ngrams` and have no entry here.
    scores: Vec<Scores>,
}

/// Consecutive entries of one order.
struct Chunk {
    /// The words of all entries, end to end.
    words: Vec<WordId>,
    scores: Vec<Scores>,
}

/// Reads an ARPA file.
pub fn read(path: &Path) -> Result<ArpaFile> {
    let file = Place::file(path);
    let text = Reader::open(path)?.keeping_marks_in_words().text()?;
    let lines: Vec<Line> = (1..)
        .zip(text.lines())
        .map(|(number, text)| Line { number, text: text.trim_ascii() })
        .filter(|line| !line.text.is_empty())
        .collect();
    let sections = split_sections(&lines, &file)?;

    let mut words = NGrams::vocabulary();
    for word in sections[0].iter().filter_map(|line| tokens(line.text).nth(1)) {
        words.intern(canonical(word));
    }
    let parse_section = |(index, lines): (usize, &&[Line])| parse_level(lines, index + 1, &words, &file);
    // Collecting all results first makes the earliest error the one reported, on any number of threads.
    let parsed: Vec<_> = sections.par_iter().enumerate().map(parse_section).collect();
    let mut levels = parsed.into_iter().collect::<Result<Vec<_>>>()?;
    let notes = irregularities(&levels, &sections, &file);
    levels[0] = unigrams_by_id(&levels[0], &words, &file)?;
    // An n-gram of the highest order is never a context, so any back-off weight that it has is ignored.
    if let Some(highest) = levels.last_mut() {
        for scores in &mut highest.scores {
            scores.backoff = 0.0;
        }
    }
    Ok(ArpaFile { ngrams: NGrams { all: link(levels), words }, notes })
}

/// Refuses a binary file of KenLM by name. A pipe is left unread.
pub fn check_not_kenlm_binary(path: &Path) -> Result<()> {
    let mut start = [0; KENLM_BINARY.len()];
    if path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == KENLM_BINARY
    {
        let cause =
            "this is a binary file of KenLM, which cannot be read; give the ARPA file that it was built from";
        return Err(Place::file(path).error(cause));
    }
    Ok(())
}

/// Words a note for each kind of irregularity in the entries as they were parsed.
fn irregularities(levels: &[Level], sections: &[&[Line]], file: &Place) -> Vec<String> {
    let mut notes = Vec::new();
    if levels[0].ngrams.find(&[NGrams::UNKNOWN]).is_none() {
        notes.push(format!(
            "{file}: `<unk>` is not listed, so unknown words get the log probability {UNLISTED_UNKNOWN}"
        ));
    }
    let mut note_first = |orders: Range<usize>, is_irregular: fn(&Scores) -> bool, note: &str| {
        let entries = orders.flat_map(|order| levels[order].scores.iter().zip(sections[order]));
        let mut lines = entries.filter(|(scores, _)| is_irregular(scores)).map(|(_, line)| line.number);
        if let Some(first) = lines.next() {
            notes.push(format!("{}: {note} ({} in the file)", file.line(first), 1 + lines.count()));
        }
    };
    let order = levels.len();
    note_first(
        0..order,
        |scores| scores.probability > 0.0,
        "a log probability just above 0 is used as written",
    );
    note_first(
        order - 1..order,
        |scores| scores.backoff != 0.0,
        "a back-off weight of the highest order is ignored",
    );
    notes
}

/// Returns the entries of each order, after checking their number against the counts in the header.
fn split_sections<'a>(lines: &'a [Line<'a>], file: &Place) -> Result<Vec<&'a [Line<'a>]>> {
    let Some(start) = lines.iter().position(|line| line.text == r"\data\") else {
        return Err(file.line(1).error(r"not an ARPA file: there is no \data\ line"));
    };
    // These formats look like ARPA below their first line, but their numbers mean something else.
    if let Some(line) =
        lines[..start].iter().find(|line| matches!(tokens(line.text).next(), Some("iARPA" | "qARPA")))
    {
        let format = &line.text[.."iARPA".len()];
        let cause =
            format!("this is IRSTLM's {format} format; convert it to ARPA with `compile-lm --text=yes`");
        return Err(file.line(line.number).error(cause));
    }
    let last_line = file.line(lines.last().map_or(1, |line| line.number));
    let cut_short = || last_line.error(r"the file is cut short: there is no \end\ line");
    if !lines.iter().rev().any(|line| line.text == r"\end\") {
        return Err(cut_short());
    }

    // A block is a heading, which starts with a backslash, and the lines up to the next heading.
    let mut blocks = lines[start..].chunk_by(|_, next| !next.text.starts_with('\\')).peekable();
    let count_lines = &blocks.next().ok_or_else(cut_short)?[1..];
    if !(1..=NGrams::MAX_ORDER).contains(&count_lines.len()) {
        let cause =
            format!("the order is {}, but must be from 1 to {}", count_lines.len(), NGrams::MAX_ORDER);
        return Err(file.line(lines[start].number).error(cause));
    }
    let mut sections = Vec::new();
    for (order, count_line) in (1..).zip(count_lines) {
        let place = file.line(count_line.number);
        let Some(count) = parse_count(count_line.text, order) else {
            return Err(place.error(format!("expected `ngram {order}=COUNT`")));
        };
        let entries = match blocks.next_if(|block| block[0].text == format!(r"\{order}-grams:")) {
            Some(block) => &block[1..],
            None => &[],
        };
        if entries.len() != count {
            return Err(place.error(format!("promises {count} {order}-grams, but {} follow", entries.len())));
        }
        sections.push(entries);
    }
    let heading = blocks.next().ok_or_else(cut_short)?[0];
    if heading.text != r"\end\" {
        return Err(file.line(heading.number).error(format!(r"expected \end\, found `{}`", heading.text)));
    }
    Ok(sections)
}

/// Parses a line of the header, `ngram ORDER=COUNT`. Toolkits differ in where they put spaces.
fn parse_count(line: &str, order: usize) -> Option<usize> {
    let without_spaces: String = tokens(line).collect();
    without_spaces.strip_prefix(&format!("ngram{order}="))?.parse().ok()
}

/// Gives the unknown word one spelling, since some toolkits write it in capitals.
fn canonical(word: &str) -> &str {
    if word == "<UNK>" { "<unk>" } else { word }
}

/// Parses the entries of one order.
fn parse_level(lines: &[Line], order: usize, vocabulary: &Vocabulary, file: &Place) -> Result<Level> {
    let parse_chunk = |lines: &[Line]| {
        let mut chunk =
            Chunk { words: Vec::with_capacity(lines.len() * order), scores: Vec::with_capacity(lines.len()) };
        for line in lines {
            let scores = parse_entry(line.text, order, vocabulary, &mut chunk.words)
                .map_err(|cause| file.line(line.number).error(cause))?;
            chunk.scores.push(scores);
        }
        Ok(chunk)
    };
    let chunks: Vec<Result<Chunk>> = lines.par_chunks(CHUNK_LINES).map(parse_chunk).collect();
    let mut level =
        Level { ngrams: Interner::with_capacity(lines.len()), scores: Vec::with_capacity(lines.len()) };
    for chunk in chunks {
        let chunk = chunk?;
        for (ngram, index) in chunk.words.chunks(order).zip(level.scores.len()..) {
            if level.ngrams.intern(ngram) as usize != index {
                return Err(file.line(lines[index].number).error("this n-gram is listed twice"));
            }
        }
        level.scores.extend(chunk.scores);
    }
    Ok(level)
}

/// Parses one entry. It appends the ids of the entry's words to `ids`, and returns its scores.
fn parse_entry(
    line: &str,
    order: usize,
    vocabulary: &Vocabulary,
    ids: &mut Vec<WordId>,
) -> std::result::Result<Scores, String> {
    let parse_log10 = |token: &str| match parse_number(token) {
        Ok(number) => Ok(number.clamp(-1e6, 1e6)),
        Err(_) if token.parse() == Ok(f64::NEG_INFINITY) => Ok(LOG_ZERO),
        Err(cause) => Err(cause),
    };
    let malformed = || format!("expected a log probability, {order} words and perhaps a back-off weight");
    let mut tokens = tokens(line);
    let probability = parse_log10(tokens.next().ok_or_else(malformed)?)?;
    if probability > MAX_LOG_PROBABILITY {
        return Err(format!("the log probability {probability} is positive"));
    }
    for _ in 0..order {
        let word = canonical(tokens.next().ok_or_else(malformed)?);
        ids.push(vocabulary.find(word).ok_or_else(|| format!("`{word}` is not among the 1-grams"))?);
    }
    let backoff = tokens.next().map_or(Ok(0.0), parse_log10)?;
    if tokens.next().is_some() {
        return Err(malformed());
    }
    Ok(Scores { probability: probability as f32, backoff: backoff as f32 })
}

/// Puts the unigrams in the order of their words' ids, and adds `<unk>` if the file does not list it.
fn unigrams_by_id(listed: &Level, vocabulary: &Vocabulary, file: &Place) -> Result<Level> {
    let mut level = Level::default();
    for id in 0..vocabulary.len() as WordId {
        level.ngrams.intern(&[id]);
        level.scores.push(match listed.ngrams.find(&[id]) {
            Some(index) => listed.scores[index as usize],
            None if id == NGrams::UNKNOWN => Scores { probability: UNLISTED_UNKNOWN, backoff: 0.0 },
            None => return Err(file.error(format!("`{}` is not among the 1-grams", vocabulary.word(id)))),
        });
    }
    Ok(level)
}

/// Lists the n-grams of all orders, each linked to its context and to its longest suffix.
fn link(mut levels: Vec<Level>) -> Vec<NGram> {
    let context_ids = find_contexts(&mut levels);
    let mut ngrams = vec![NGram::default()];
    // The index in `ngrams` at which each level starts.
    let mut offsets = Vec::new();
    for (context_length, level) in levels.iter().enumerate() {
        offsets.push(ngrams.len() as u32);
        let index_of =
            |words: &[WordId]| Some(offsets[words.len() - 1] + levels[words.len() - 1].ngrams.find(words)?);
        ngrams.par_extend((0..level.ngrams.len()).into_par_iter().map(|id| {
            let words = &level.ngrams[id as u32];
            let Scores { probability, backoff } = match level.scores.get(id) {
                Some(&listed) => listed,
                None => Scores { probability: backed_off_probability(&levels, words), backoff: 0.0 },
            };
            let context = match context_length {
                0 => 0,
                _ => offsets[context_length - 1] + context_ids[context_length][id],
            };
            let suffix = (1..=context_length).find_map(|start| index_of(&words[start..])).unwrap_or(0);
            NGram { context, word: words[context_length], suffix, probability, backoff }
        }));
    }
    ngrams
}

/// Returns, for each level and each n-gram in it, the id of the n-gram's context in the level below.
///
/// A context that was pruned from the file is added to its level, since the automaton has to pass through it.
/// The longest n-grams come first, so that an added context gets its own context in turn.
fn find_contexts(levels: &mut [Level]) -> Vec<Vec<u32>> {
    let mut context_ids = vec![Vec::new(); levels.len()];
    for context_length in (1..levels.len()).rev() {
        let (lower_levels, higher_levels) = levels.split_at_mut(context_length);
        let contexts = &mut lower_levels[context_length - 1].ngrams;
        let ngrams = &higher_levels[0].ngrams;
        let context_of = |id: u32| &ngrams[id][..context_length];
        let ids = 0..ngrams.len() as u32;
        let found: Vec<_> = ids.clone().into_par_iter().map(|id| contexts.find(context_of(id))).collect();
        context_ids[context_length] = ids
            .zip(found)
            .map(|(id, found)| found.unwrap_or_else(|| contexts.intern(context_of(id))))
            .collect();
    }
    context_ids
}

/// The log probability of the last word after the others, backing off where the file does not list an n-gram.
fn backed_off_probability(levels: &[Level], words: &[WordId]) -> f32 {
    let listed_scores = |words: &[WordId]| {
        let level = &levels[words.len() - 1];
        level.scores.get(level.ngrams.find(words)? as usize).copied()
    };
    if let Some(scores) = listed_scores(words) {
        return scores.probability;
    }
    let backoff = listed_scores(&words[..words.len() - 1]).map_or(0.0, |context| context.backoff);
    backoff + backed_off_probability(levels, &words[1..])
}
