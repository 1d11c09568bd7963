//! System combination for a whole set, as a source of candidates for the tuning loop.

use std::io::{self, Write};

use rayon::prelude::*;

use super::combiner::Combiner;
use super::network::Network;
use super::system_output::SystemOutput;
use crate::error::Result;
use crate::io::Escape;
use crate::lattice::Candidate;
use crate::model::Weights;
use crate::records::{Event, Observer};
use crate::text::Pipeline;
use crate::tune::CandidateSource;

/// The confusion networks of a set, ready to be decoded under any weights.
pub struct Combination<'a> {
    combiner: Combiner<'a>,
    text: &'a Pipeline,
    networks: Vec<Network>,
}

impl<'a> Combination<'a> {
    /// Builds a network from each `outputs[sentence]`. `text` is the pipeline that tokenised the outputs.
    pub fn new(combiner: Combiner<'a>, text: &'a Pipeline, outputs: &[Vec<SystemOutput>]) -> Self {
        let networks = outputs.par_iter().map(|sentence| combiner.system_weights.network(sentence)).collect();
        Self { combiner, text, networks }
    }

    /// Writes one line for each column. It holds the number of the sentence, the number of the column, and
    /// then each word with its share of the votes, from the largest share down.
    pub fn write_columns(&self, out: &mut dyn Write) -> io::Result<()> {
        for (sentence, network) in self.networks.iter().enumerate() {
            for (position, column) in network.columns.iter().enumerate() {
                let share = |arc| self.combiner.system_weights.share(arc);
                let mut arcs: Vec<_> = column.iter().collect();
                arcs.sort_by(|a, b| share(b).total_cmp(&share(a)));
                write!(out, "{sentence}\t{position}")?;
                for arc in arcs {
                    let label =
                        arc.word.map_or("<eps>".into(), |word| Escape::FST.apply(network.words.word(word)));
                    write!(out, "\t{label} {:.3}", share(arc))?;
                }
                writeln!(out)?;
            }
        }
        Ok(())
    }
}

impl CandidateSource for Combination<'_> {
    fn len(&self) -> usize {
        self.networks.len()
    }

    fn k_best(&self, weights: &Weights, k: usize, observer: &dyn Observer) -> Result<Vec<Vec<Candidate>>> {
        let decode = |network| {
            observer.check_cancelled()?;
            let mut list = self.combiner.k_best(network, weights, k);
            for entry in &mut list {
                entry.text = self.text.detokenize(&entry.text);
            }
            observer.notify(&Event::Stepped);
            Ok(list)
        };
        self.networks.par_iter().map(decode).collect()
    }
}
