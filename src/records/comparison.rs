//! The result table of an experiment with variants or repeats, which is stored as its `table.json`.

use serde::{Deserialize, Serialize};

/// Several systems' scores on one set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// The version of the stored format.
    pub version: u64,
    /// Which set of the runs was scored. Plain output files do not tell. [`Self::set`] also knows it for a
    /// table in version 1 of the format.
    #[serde(default)]
    pub set: Option<ScoredSet>,
    /// The number of sentences in the set.
    pub sentences: usize,
    /// The significance test that gave the p-values.
    pub method: String,
    /// The metrics, in the order of each row's scores.
    pub metrics: Vec<MetricHeading>,
    /// The systems. The first is the baseline.
    pub rows: Vec<Row>,
    /// Warnings about anything that makes the figures unreliable.
    pub warnings: Vec<String>,
}

/// One of the sets that a run translates.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ScoredSet {
    /// The set that the weights were tuned on.
    Dev,
    /// The set that tuning has not seen.
    Test,
}

/// A metric of a [`Comparison`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MetricHeading {
    /// The metric's name as papers print it.
    pub name: String,
    /// The settings that can change the metric's scores.
    pub signature: String,
    /// Whether a higher score is better. It is false for an error rate.
    pub higher_is_better: bool,
}

/// A system of a [`Comparison`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// The name that the user gave the system.
    pub name: String,
    /// The path of each run's translations. In a `table.json`, the paths are relative to its folder.
    pub outputs: Vec<String>,
    /// The system's score under each metric.
    pub scores: Vec<Estimate>,
}

/// One system's score under one metric, with its uncertainty.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// The mean of the runs' scores.
    pub mean: f64,
    /// The standard deviation of the runs' scores, if there are several runs.
    pub spread: Option<f64>,
    /// The 95% bootstrap confidence interval of the mean, as `[low, high]`.
    pub interval: [f64; 2],
    /// The p-value of the difference from the baseline. The baseline itself has none. It is about these
    /// outputs alone, unless [`Comparison::compares_methods`] holds for the row.
    pub p: Option<f64>,
    /// The score of each run.
    pub runs: Vec<f64>,
}

impl Comparison {
    /// The version of the format that is written.
    pub const VERSION: u64 = 2;

    /// Which set of the runs was scored, if that is known.
    pub fn set(&self) -> Option<ScoredSet> {
        if self.version > 1 {
            return self.set;
        }
        // In version 1, only the names of a study's outputs tell.
        let output = self.rows.first()?.outputs.first()?;
        Some(if output.ends_with("dev.out") { ScoredSet::Dev } else { ScoredSet::Test })
    }

    /// Whether a row's p-values say something about its method and the baseline's. That takes repeated runs of
    /// both, and some that came out differently. Otherwise the optimizer's luck is unknown.
    pub fn compares_methods(&self, row: &Row) -> bool {
        let Some(baseline) = self.rows.first() else { return false };
        let mut estimates = baseline.scores.iter().chain(&row.scores);
        let is_varied = estimates.any(|estimate| estimate.runs.iter().any(|&run| run != estimate.runs[0]));
        baseline.outputs.len() > 1 && row.outputs.len() > 1 && is_varied
    }

    /// Returns the table as text: a row of headings, then a row for each system that starts with its name.
    pub fn cells(&self) -> Vec<Vec<String>> {
        let has_repeats = self.rows.iter().any(|row| row.outputs.len() > 1);
        let mut columns = vec![self.column("system", |row| Some(row.name.clone()))];
        columns.push(self.column("runs", |row| has_repeats.then(|| row.outputs.len().to_string())));
        for (i, metric) in self.metrics.iter().enumerate() {
            let format_p = |p: f64| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") };
            let format_interval = |[low, high]: [f64; 2]| format!("{low:.2} to {high:.2}");
            let heading = self.set().map_or(metric.name.clone(), |set| format!("{set} {}", metric.name));
            let p = |row: &Row| row.scores.get(i)?.p.map(format_p);
            columns.extend([
                self.column(&heading, |row| Some(format!("{:.2}", row.scores.get(i)?.mean))),
                self.column("sd", |row| Some(format!("{:.2}", row.scores.get(i)?.spread?))),
                self.column("95% interval", |row| Some(format_interval(row.scores.get(i)?.interval))),
                self.column("p", |row| p(row).filter(|_| self.compares_methods(row))),
                self.column("p (outputs)", |row| p(row).filter(|_| !self.compares_methods(row))),
            ]);
        }
        (0..=self.rows.len())
            .map(|i| columns.iter().flatten().map(|column| column[i].clone()).collect())
            .collect()
    }

    /// Returns a column with its heading, or `None` if no row has a value for it.
    fn column(&self, heading: &str, cell: impl Fn(&Row) -> Option<String>) -> Option<Vec<String>> {
        if self.rows.iter().all(|row| cell(row).is_none()) {
            return None;
        }
        let mut column = vec![heading.to_owned()];
        column.extend(self.rows.iter().map(|row| cell(row).unwrap_or("-".into())));
        Some(column)
    }

    /// Returns the lines that belong under the table.
    pub fn notes(&self) -> Vec<String> {
        let mut scope = format!("{} sentences", self.sentences);
        scope += match self.set() {
            Some(ScoredSet::Dev) => " of the dev set, which was tuned on",
            Some(ScoredSet::Test) => " of the test set",
            None => "",
        };
        if self.rows.len() > 1 {
            scope += &format!("; p against the first row by {}", self.method);
        }
        let mut notes = vec![scope];
        if self.rows.iter().skip(1).any(|row| !self.compares_methods(row)) {
            let limit = "p (outputs) compares these outputs only, and says nothing about the methods behind \
                them; that takes repeated runs of both, with seeds that change the output";
            notes.push(limit.into());
        }
        notes.extend(self.metrics.iter().map(|metric| format!("{}: {}", metric.name, metric.signature)));
        notes.extend(self.warnings.iter().cloned());
        notes
    }
}
