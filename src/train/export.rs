//! Writes a trained model in the text formats that Moses loads.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use rayon::prelude::*;

use super::phrases::{Frequencies, ScoredPairs};
use crate::error::{Place, Result};
use crate::io::{
    Escape, check_output_folder, create_dir, read_text, write_number, write_text, write_verbatim,
};
use crate::model::{Description, NGrams, Weights};

const INI: &str = "moses.ini";
const INI_HEADER: &str = "# Exported by beamtune; the next export replaces this file.";
const PHRASE_TABLE: &str = "phrase-table.gz";
const REORDERING_TABLE: &str = "reordering-table.gz";
const LANGUAGE_MODEL: &str = "lm.arpa.gz";
/// The number of features in the standard recipe, which are those that the `moses.ini` names.
const STANDARD_FEATURES: usize = 7;
const LINES_PER_TASK: usize = 1 << 14;
const TASKS_AT_ONCE: usize = 32;

/// Writes the phrase table and the reordering table.
pub fn write_tables(dir: &Path, pairs: &ScoredPairs) -> Result<()> {
    let words =
        pairs.words.each_ref().map(|side| Vec::from_iter(side.words().map(|word| Escape::TABLE.apply(word))));
    let write_phrases_and_scores = |row: usize, scores: &[f64], line: &mut Vec<u8>| {
        for (phrase, words) in pairs.phrases(row).into_iter().zip(&words) {
            for &word in phrase {
                write!(line, "{} ", words[word as usize])?;
            }
            line.extend(b"||| ");
        }
        for &score in scores {
            write_number(line, score);
            line.push(b' ');
        }
        io::Result::Ok(())
    };
    let rows = &pairs.counts.pairs;
    write_gzip(&dir.join(PHRASE_TABLE), rows.len(), |row, line| {
        write_phrases_and_scores(row, &pairs.scores(row), line)?;
        line.extend(b"|||");
        for [s, t] in &pairs.counts.alignments[rows[row].alignments[1]] {
            write!(line, " {s}-{t}")?;
        }
        let Frequencies { source, target, pair } = pairs.frequencies(row);
        writeln!(line, " ||| {target} {source} {pair} ||| |||")
    })?;
    write_gzip(&dir.join(REORDERING_TABLE), rows.len(), |row, line| {
        write_phrases_and_scores(row, &pairs.reordering_scores(rows[row].orientations), line)?;
        line.pop();
        writeln!(line)
    })
}

/// Writes the language model as an ARPA file.
pub fn write_language_model(dir: &Path, NGrams { words, all }: &NGrams) -> Result<()> {
    let mut orders = vec![0u8; all.len()];
    for id in 1..all.len() {
        orders[id] = orders[all[id].context as usize] + 1;
    }
    let sizes: Vec<usize> = orders[1..].chunk_by(u8::eq).map(<[_]>::len).collect();
    write_gzip(&dir.join(LANGUAGE_MODEL), all.len(), |id, line| {
        let order = usize::from(orders[id]);
        // The empty n-gram has no line of its own, so the header takes its place.
        if id == 0 {
            writeln!(line, r"\data\")?;
            return (1..).zip(&sizes).try_for_each(|(order, size)| writeln!(line, "ngram {order}={size}"));
        }
        if orders[id] != orders[id - 1] {
            writeln!(line, "\n\\{order}-grams:")?;
        }
        let mut backwards = [0; NGrams::MAX_ORDER];
        let grams = std::iter::successors(Some(all[id]), |gram| Some(all[gram.context as usize]));
        for (word, gram) in backwards[..order].iter_mut().zip(grams) {
            *word = gram.word;
        }
        write!(line, "{}", all[id].probability)?;
        for (i, &word) in backwards[..order].iter().rev().enumerate() {
            line.push(if i == 0 { b'\t' } else { b' ' });
            line.extend(words.bytes(word));
        }
        if order < sizes.len() {
            write!(line, "\t{}", all[id].backoff)?;
        }
        writeln!(line, "{}", if id + 1 == all.len() { "\n\n\\end\\" } else { "" })
    })
}

/// Makes the directory of an export, and writes the `moses.ini` that names its tables.
/// Refuses a model that Moses cannot load, and a directory with somebody else's model.
pub fn export_ini(dir: &Path, model: &Description, weights: &Weights) -> Result<()> {
    if let Some(extra) = model.features.get(STANDARD_FEATURES) {
        return Err(extra
            .place
            .error(format!("the added {} feature cannot be exported to Moses", extra.kind)));
    }
    check_output_folder(dir)?;
    let is_ours = read_text(&dir.join(INI)).is_ok_and(|text| text.starts_with(INI_HEADER));
    let taken = [INI, PHRASE_TABLE, REORDERING_TABLE, LANGUAGE_MODEL]
        .into_iter()
        .find(|name| dir.join(name).exists());
    if !is_ours && let Some(name) = taken {
        return Err(
            Place::file(dir).error(format!("has a {name} that no export wrote; choose another folder"))
        );
    }
    create_dir(dir)?;
    let distortion_limit = model.distortion_limit;
    let (_, table_settings) = model.phrase_table()?;
    let table_limit = table_settings.limit;
    // Moses looks for a relative path where it was started, and cannot read a path with a space or `#`.
    let home = dir.canonicalize().map_err(|error| Place::file(dir).io(error))?;
    let home = home.to_str().filter(|home| !home.contains(|c: char| c.is_whitespace() || "#=".contains(c)));
    let home = home.unwrap_or(".");
    let mut text = format!(
        "{INI_HEADER}\n[input-factors]\n0\n\n[mapping]\n0 T 0\n\n[distortion-limit]\n{distortion_limit}\n
[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TranslationModel0 num-features=4 table-limit={table_limit} \
path={home}/{PHRASE_TABLE} input-factor=0 output-factor=0
LexicalReordering name=LexicalReordering0 num-features=6 type=wbe-msd-bidirectional-fe-allff \
input-factor=0 output-factor=0 path={home}/{REORDERING_TABLE}
Distortion
KENLM name=LM0 factor=0 path={home}/{LANGUAGE_MODEL}

[weight]
"
    );
    for (name, range) in weights.features() {
        let values: String = weights.values[range].iter().map(|weight| format!(" {weight}")).collect();
        text += &format!("{name}={values}\n");
    }
    write_text(&dir.join(INI), &text)
}

/// Formats and compresses items in parallel. Each task's lines are one member of the gzip file.
fn write_gzip(
    path: &Path,
    count: usize,
    format: impl Fn(usize, &mut Vec<u8>) -> io::Result<()> + Sync,
) -> Result<()> {
    let member = |&first: &usize| {
        let mut text = Vec::new();
        (first..count.min(first + LINES_PER_TASK)).try_for_each(|item| format(item, &mut text))?;
        let mut gzip = GzEncoder::new(Vec::new(), Compression::new(2));
        gzip.write_all(&text)?;
        gzip.finish()
    };
    let firsts: Vec<usize> = (0..count).step_by(LINES_PER_TASK).collect();
    write_verbatim(path, |out| {
        firsts.chunks(TASKS_AT_ONCE).try_for_each(|firsts| {
            let members = firsts.par_iter().map(member).collect::<io::Result<Vec<_>>>()?;
            members.iter().try_for_each(|member| out.write_all(member))
        })
    })
}
