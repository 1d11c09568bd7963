//! Computes the figures of the result table from the outputs of several systems.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::io::{make_parallel, read_lines};
use crate::metrics::significance::{
    BOOTSTRAP_SAMPLES, Resampler, Test, confidence_interval, mean_and_variance,
};
use crate::metrics::{Metric, Scorer, Statistics, mismatch, read_references_for, signature_for};
use crate::records::{Comparison, Estimate, MetricHeading, Observer, Row};

/// The default number of trials of the approximate randomization test.
const RANDOMIZATION_SAMPLES: usize = 10_000;

/// A system to be compared.
pub struct SystemOutputs {
    /// The system's name in the table.
    pub name: String,
    /// The output file of each of its runs. There is at least one.
    pub outputs: Vec<PathBuf>,
}

/// How systems are compared.
pub struct ComparisonMethod {
    /// The columns of the table.
    pub metrics: Vec<Arc<dyn Metric>>,
    /// The reference files.
    pub references: Vec<PathBuf>,
    /// The significance test that gives the p-values.
    pub test: Test,
    /// The test's number of trials, unless it is the default.
    pub samples: Option<usize>,
    /// The seed of all resampling.
    pub seed: u64,
}

/// The lines of one output file.
type Output = Vec<String>;

/// The content of all files of a comparison, which have equally many lines.
struct Texts {
    /// The outputs of each system.
    outputs: Vec<Vec<Output>>,
    /// The references of each sentence.
    references: Vec<Vec<String>>,
}

impl ComparisonMethod {
    /// Scores every system, and tests each against the first.
    pub fn compare(&self, systems: &[SystemOutputs], observer: &dyn Observer) -> Result<Comparison> {
        let texts = self.read(systems)?;
        let references = &texts.references;
        let mut rows: Vec<Row> = systems.iter().map(empty_row).collect();
        let mut headings = Vec::new();
        let mut warnings = Vec::new();
        for metric in &self.metrics {
            for (row, estimate) in rows.iter_mut().zip(self.estimates(metric, &texts, observer)?) {
                row.scores.push(estimate);
            }
            headings.push(MetricHeading {
                name: metric.name(),
                signature: signature_for(&**metric, references),
                higher_is_better: metric.sign() > 0.0,
            });
            warnings.extend(metric.objection(references));
        }
        for (system, outputs) in systems.iter().zip(&texts.outputs) {
            if let Some(warning) = outputs.first().and_then(|output| mismatch(output, references)) {
                warnings.push(format!("{}: {warning}", system.name));
            }
        }
        Ok(Comparison {
            version: Comparison::VERSION,
            sentences: references.len(),
            method: format!("{}, {} trials, seed {}", self.test, self.trials(), self.seed),
            metrics: headings,
            warnings,
            rows,
        })
    }

    fn trials(&self) -> usize {
        let default = if self.test == Test::Bootstrap { BOOTSTRAP_SAMPLES } else { RANDOMIZATION_SAMPLES };
        self.samples.unwrap_or(default)
    }

    /// Reads all outputs and references, and checks that each is as long as the baseline's first output.
    fn read(&self, systems: &[SystemOutputs]) -> Result<Texts> {
        let mut outputs: Vec<Vec<Output>> = Vec::new();
        for system in systems {
            if system.outputs.is_empty() {
                return Err(Error::Refused(format!("the system `{}` has no output", system.name)));
            }
            outputs.push(system.outputs.iter().map(|path| read_lines(path)).collect::<Result<_>>()?);
        }
        let paths = systems.iter().flat_map(|system| &system.outputs);
        let mut files = paths.zip(outputs.iter_mut().flatten());
        let Some((baseline_path, baseline)) = files.next().filter(|(_, lines)| !lines.is_empty()) else {
            return Err(Error::Refused("the baseline has no line to score".into()));
        };
        for (path, lines) in files {
            make_parallel((baseline_path, baseline), (path, lines))?;
        }
        let references = read_references_for((baseline_path, baseline), &self.references)?;
        for lines in outputs.iter_mut().flatten() {
            lines.truncate(references.len());
        }
        Ok(Texts { outputs, references })
    }

    /// One column of the table: each system's score under `metric`.
    fn estimates(
        &self,
        metric: &Arc<dyn Metric>,
        texts: &Texts,
        observer: &dyn Observer,
    ) -> Result<Vec<Estimate>> {
        let scorer = Scorer::new(metric.clone(), &texts.references);
        let mut systems: Vec<Vec<Statistics>> = Vec::new();
        for outputs in &texts.outputs {
            observer.check_cancelled()?;
            systems.push(outputs.iter().map(|output| scorer.corpus_statistics(output)).collect());
        }
        let resampler = Resampler { metric: &**metric, samples: self.trials(), seed: self.seed };
        let bootstrapped = Resampler { samples: BOOTSTRAP_SAMPLES, ..resampler }.bootstrap(&systems);
        let mut estimates = Vec::new();
        for (index, (runs, resampled)) in systems.iter().zip(bootstrapped).enumerate() {
            observer.check_cancelled()?;
            let p = (index > 0).then(|| resampler.p_value(self.test, &[systems[0].clone(), runs.clone()]));
            let scores: Vec<f64> = runs.iter().map(|run| metric.score(&run.sum())).collect();
            let (mean, variance) = mean_and_variance(&scores);
            let spread = variance.map(f64::sqrt);
            estimates.push(Estimate {
                mean,
                spread,
                interval: confidence_interval(resampled),
                p,
                runs: scores,
            });
        }
        Ok(estimates)
    }
}

/// A system's row, without its scores.
fn empty_row(system: &SystemOutputs) -> Row {
    let outputs = system.outputs.iter().map(|path| path.display().to_string()).collect();
    Row { name: system.name.clone(), outputs, scores: Vec::new() }
}
