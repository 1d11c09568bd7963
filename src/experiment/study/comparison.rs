//! From the outputs of several systems to the figures of the result table.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::io::{make_parallel, read_lines};
use crate::metrics::significance::{BOOTSTRAP_SAMPLES, Resampler, Test, interval, mean_and_variance};
use crate::metrics::{Metric, Scorer, Statistics, mismatch, references_of, signature_for};
use crate::records::{Comparison, Estimate, MetricHeading, Row};

/// A system to be compared.
#[derive(Clone, Debug)]
pub struct Contender {
    /// What the table calls it.
    pub name: String,
    /// The output of each of its runs; at least one.
    pub outputs: Vec<PathBuf>,
}

/// How systems are compared.
pub struct Judge {
    /// The columns of the table.
    pub metrics: Vec<Arc<dyn Metric>>,
    /// The reference files.
    pub references: Vec<PathBuf>,
    /// Where the p-values come from.
    pub test: Test,
    /// The test's number of trials, unless it is the usual one.
    pub samples: Option<usize>,
    /// The seed of all resampling.
    pub seed: u64,
}

impl Judge {
    /// Scores every contender, and tests each against the first.
    pub fn compare(&self, contenders: &[Contender]) -> Result<Comparison> {
        let read = |contender: &Contender| contender.outputs.iter().map(|path| read_lines(path)).collect();
        let mut outputs: Vec<Vec<Vec<String>>> = contenders.iter().map(read).collect::<Result<_>>()?;
        let paths = contenders.iter().flat_map(|contender| &contender.outputs);
        let mut files = paths.zip(outputs.iter_mut().flatten());
        let first = files.next().filter(|(_, lines)| !lines.is_empty());
        let (path, first) =
            first.ok_or_else(|| Error::Refused("the baseline has no line to score".into()))?;
        files.try_for_each(|(other, lines)| make_parallel((path, first), (other, lines)))?;
        let references = references_of((path, first), &self.references)?;
        outputs.iter_mut().flatten().for_each(|lines| lines.truncate(references.len()));

        let samples =
            self.samples.unwrap_or(if self.test == Test::Bootstrap { BOOTSTRAP_SAMPLES } else { 10_000 });
        let row = |it: &Contender| Row {
            name: it.name.clone(),
            outputs: it.outputs.iter().map(|path| path.display().to_string()).collect(),
            scores: Vec::new(),
        };
        let mut rows: Vec<Row> = contenders.iter().map(row).collect();
        for metric in &self.metrics {
            let scorer = Scorer::new(metric.clone(), &references);
            let measure =
                |runs: &Vec<Vec<String>>| runs.iter().map(|run| scorer.corpus_statistics(run)).collect();
            let systems: Vec<Vec<Statistics>> = outputs.iter().map(measure).collect();
            let resampler = Resampler { metric: &**metric, samples, seed: self.seed };
            let resampled = Resampler { samples: BOOTSTRAP_SAMPLES, ..resampler }.bootstrap(&systems);
            for (i, (runs, resampled)) in systems.iter().zip(resampled).enumerate() {
                let p = (i > 0).then(|| resampler.p_value(self.test, &[systems[0].clone(), runs.clone()]));
                let runs: Vec<f64> = runs.iter().map(|run| metric.score(&run.sum())).collect();
                let (mean, variance) = mean_and_variance(&runs);
                let (spread, interval) = (variance.map(f64::sqrt), interval(resampled));
                rows[i].scores.push(Estimate { mean, spread, interval, p, runs });
            }
        }
        let heading = |metric: &Arc<dyn Metric>| MetricHeading {
            name: metric.name(),
            signature: signature_for(&**metric, &references),
            higher_is_better: metric.sign() > 0.0,
        };
        let objections = self.metrics.iter().filter_map(|metric| metric.objection(&references));
        let mismatches = contenders.iter().zip(&outputs).filter_map(|(contender, runs)| {
            Some(format!("{}: {}", contender.name, mismatch(runs.first()?, &references)?))
        });
        Ok(Comparison {
            version: Comparison::VERSION,
            sentences: references.len(),
            method: format!("{}, {samples} trials, seed {}", self.test, self.seed),
            metrics: self.metrics.iter().map(heading).collect(),
            warnings: objections.chain(mismatches).collect(),
            rows,
        })
    }
}
