//! Computes the figures of the result table from the outputs of several systems.

use std::path::PathBuf;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::io::{make_parallel, read_lines};
use crate::metrics::significance::{
    BOOTSTRAP_SAMPLES, Resampler, Test, confidence_interval, mean_and_variance,
};
use crate::metrics::{Metric, Scorer, Statistics, mismatch, read_references_for, signature_for, trim_ends};
use crate::records::{Comparison, Estimate, MetricHeading, Observer, Row, ScoredSet};

/// The default number of trials of the approximate randomization test.
const RANDOMIZATION_SAMPLES: usize = 10_000;

/// A system to be compared.
pub struct SystemOutputs {
    /// The system's name in the table.
    pub name: String,
    /// The output of each of its runs. There is at least one.
    pub outputs: Vec<RunOutput>,
}

/// The translations of one run.
pub struct RunOutput {
    /// The file that holds them.
    pub path: PathBuf,
    /// The run's seed, which a plain file does not tell.
    pub seed: Option<u64>,
}

/// How systems are compared.
pub struct ComparisonMethod {
    /// The columns of the table.
    pub metrics: Vec<Arc<dyn Metric>>,
    /// The reference files.
    pub references: Vec<PathBuf>,
    /// Which set of the runs they belong to, if that is known.
    pub set: Option<ScoredSet>,
    /// The significance test that gives the p-values.
    pub test: Test,
    /// The test's number of trials, unless it is the default.
    pub samples: Option<usize>,
    /// The seed of all resampling.
    pub seed: u64,
}

/// An output that has been read.
struct Output<'a> {
    run: &'a RunOutput,
    lines: Vec<String>,
}

impl Output<'_> {
    /// Equal text is a copy, unless it is known that runs with different seeds arrived at it.
    fn is_copy_of(&self, other: &Self) -> bool {
        let seeds_differ = self.run.seed.zip(other.run.seed).is_some_and(|(own, other)| own != other);
        !seeds_differ && self.lines == other.lines
    }
}

/// The content of all files of a comparison, which have equally many lines.
struct Texts<'a> {
    /// The outputs of each system, without copies.
    outputs: Vec<Vec<Output<'a>>>,
    /// The references of each sentence.
    references: Vec<Vec<String>>,
}

impl ComparisonMethod {
    /// Scores every system, and tests each against the first.
    pub fn compare(&self, systems: &[SystemOutputs], observer: &dyn Observer) -> Result<Comparison> {
        let texts = self.read(systems)?;
        let references = &texts.references;
        let mut rows: Vec<Row> =
            systems.iter().zip(&texts.outputs).map(|(system, outputs)| empty_row(system, outputs)).collect();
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
            warnings.extend(metric.validate(references).err());
        }
        for (system, outputs) in systems.iter().zip(&texts.outputs) {
            if outputs.len() < system.outputs.len() {
                let name = &system.name;
                let named = system.outputs.len();
                warnings.push(format!(
                    "{name}: copies count once, which leaves {} of {named} outputs",
                    outputs.len()
                ));
            }
            if let Some(warning) = outputs.iter().find_map(|output| mismatch(&output.lines, references)) {
                warnings.push(format!("{}: {warning}", system.name));
            }
        }
        Ok(Comparison {
            version: Comparison::VERSION,
            set: self.set,
            sentences: references.len(),
            method: format!("{}, {} trials, seed {}", self.test, self.trials(), self.seed),
            metrics: headings,
            warnings,
            rows,
        })
    }

    fn trials(&self) -> usize {
        let default =
            if self.test == Test::Randomization { RANDOMIZATION_SAMPLES } else { BOOTSTRAP_SAMPLES };
        self.samples.unwrap_or(default)
    }

    /// Reads all outputs and references, and checks that each is as long as the baseline's first output.
    fn read<'a>(&self, systems: &'a [SystemOutputs]) -> Result<Texts<'a>> {
        let mut outputs: Vec<Vec<Output>> = Vec::new();
        for system in systems {
            if system.outputs.is_empty() {
                return Err(Error::Refused(format!("the system `{}` has no output", system.name)));
            }
            let read = |run: &'a RunOutput| Ok(Output { run, lines: read_lines(&run.path)? });
            outputs.push(system.outputs.iter().map(read).collect::<Result<_>>()?);
        }
        let mut files = outputs.iter_mut().flatten().map(|output| (&output.run.path, &mut output.lines));
        let Some((baseline_path, baseline)) = files.next().filter(|(_, lines)| !lines.is_empty()) else {
            return Err(Error::Refused("the baseline has no line to score".into()));
        };
        for (path, lines) in files {
            make_parallel((baseline_path, baseline), (path, lines))?;
        }
        let mut references = read_references_for((baseline_path, baseline), &self.references)?;
        for lines in &mut references {
            trim_ends(lines);
        }
        for Output { lines, .. } in outputs.iter_mut().flatten() {
            lines.truncate(references.len());
            trim_ends(lines);
        }
        Ok(Texts { outputs: outputs.into_iter().map(without_copies).collect(), references })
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
            systems.push(outputs.iter().map(|output| scorer.corpus_statistics(&output.lines)).collect());
        }
        metric.take_failure()?;
        let resampler = Resampler { metric: &**metric, samples: self.trials(), seed: self.seed };
        let bootstrapped = Resampler { samples: BOOTSTRAP_SAMPLES, ..resampler }.bootstrap(&systems);
        let mut estimates = Vec::new();
        for (index, (runs, resampled)) in systems.iter().zip(bootstrapped).enumerate() {
            observer.check_cancelled()?;
            let p = (index > 0).then(|| resampler.p_value(self.test, &systems[0], runs));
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

fn without_copies(outputs: Vec<Output>) -> Vec<Output> {
    let mut kept: Vec<Output> = Vec::new();
    for output in outputs {
        if !kept.iter().any(|earlier| output.is_copy_of(earlier)) {
            kept.push(output);
        }
    }
    kept
}

/// A system's row, without its scores.
fn empty_row(system: &SystemOutputs, outputs: &[Output]) -> Row {
    let outputs = outputs.iter().map(|output| output.run.path.display().to_string()).collect();
    Row { name: system.name.clone(), outputs, scores: Vec::new() }
}
