//! System combination for a whole set: from the systems' files to a source for the tuning loop.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::{Combiner, Network, SystemOutput};
use crate::error::Result;
use crate::io::{Escape, fields, make_parallel, read_lines};
use crate::lattice::{Candidate, k_best_file, normalize};
use crate::model::Weights;
use crate::records::{Event, Observer};
use crate::text::{Pipeline, Side};
use crate::tune::Source;

/// Reads one file per system into `opinions[sentence]`. A file holds translations or k-best lists, of
/// which the first `k` entries share the system's vote by their posteriors.
pub fn read_system_outputs(paths: &[PathBuf], k: usize, text: &Pipeline) -> Result<Vec<Vec<SystemOutput>>> {
    let (mut sentences, mut firsts) = (Vec::<Vec<SystemOutput>>::new(), None);
    for (system, path) in paths.iter().enumerate() {
        let lists = read_system(path, k)?;
        let mut best = Vec::from_iter(lists.iter().map(|list| list[0].0.clone()));
        make_parallel((&paths[0], firsts.get_or_insert_with(|| best.clone())), (path, &mut best))?;
        sentences.resize(best.len(), Vec::new());
        let opinion = |(line, share): (String, f64)| SystemOutput {
            system,
            share,
            text: text.prepare(Side::Target, &line).into(),
        };
        sentences.iter_mut().zip(lists).for_each(|(all, list)| all.extend(list.into_iter().map(opinion)));
    }
    Ok(sentences)
}

fn read_system(path: &Path, k: usize) -> Result<Vec<Vec<(String, f64)>>> {
    let lines = read_lines(path)?;
    let is_entry =
        |line: &String| fields(line).count() >= 3 && fields(line).take(1).all(|id| id.parse::<u64>().is_ok());
    if !lines.first().is_some_and(is_entry) {
        return Ok(lines.into_iter().map(|line| vec![(line, 1.0)]).collect());
    }
    let lists = k_best_file::read(&[path])?;
    let weigh = |mut list: Vec<Candidate>| {
        if !lists.has_totals {
            list.iter_mut().zip(1..).for_each(|(entry, rank)| entry.score = -f64::from(rank).ln());
        }
        list.sort_by(|a, b| b.score.total_cmp(&a.score));
        let mut shares: Vec<f64> = list.iter().take(k).map(|entry| entry.score).collect();
        normalize(&mut shares);
        list.into_iter().map(|entry| entry.text).zip(shares).filter(|&(_, share)| share > 0.0).collect()
    };
    Ok(lists.sentences.into_iter().map(weigh).collect())
}

/// The networks of a set, ready to be decoded under any weights.
pub struct Combination<'a> {
    combiner: Combiner<'a>,
    text: &'a Pipeline,
    networks: Vec<Network>,
}

impl<'a> Combination<'a> {
    /// Aligns `opinions[sentence]`, whose tokens came from `text`.
    pub fn new(combiner: Combiner<'a>, text: &'a Pipeline, opinions: &[Vec<SystemOutput>]) -> Self {
        Self { combiner, text, networks: opinions.par_iter().map(|it| combiner.panel.network(it)).collect() }
    }

    /// Writes a line for each column: the sentence's number and its own, then words and their shares of the vote.
    pub fn write_columns(&self, out: &mut dyn Write) -> io::Result<()> {
        for (sentence, network) in self.networks.iter().enumerate() {
            for (position, column) in network.columns.iter().enumerate() {
                let mut shares: Vec<_> =
                    column.iter().map(|it| (it.word, self.combiner.panel.share(it))).collect();
                shares.sort_by(|a, b| b.1.total_cmp(&a.1));
                write!(out, "{sentence}\t{position}")?;
                for (word, share) in shares {
                    let label =
                        word.map_or("<eps>".into(), |word| Escape::FST.apply(network.words.word(word)));
                    write!(out, "\t{label} {share:.3}")?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

impl Source for Combination<'_> {
    fn len(&self) -> usize {
        self.networks.len()
    }

    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        let list = |network| {
            let mut list = self.combiner.k_best(network, weights, k);
            list.iter_mut().for_each(|entry| entry.text = self.text.restore(std::mem::take(&mut entry.text)));
            observer.notify(&Event::Stepped);
            list
        };
        Ok(self.networks.par_iter().map(list).collect())
    }
}
