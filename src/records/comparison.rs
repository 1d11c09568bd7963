//! The result table of an experiment with variants or repeats, which is stored as its `table.json`.

use serde::{Deserialize, Serialize};

/// Several systems' scores on one set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// The version of the stored format.
    pub version: u64,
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
    /// The p-value of the difference from the baseline. The baseline itself has none.
    pub p: Option<f64>,
    /// The score of each run.
    pub runs: Vec<f64>,
}

impl Comparison {
    /// The version of the format that is written.
    pub const VERSION: u64 = 1;

    /// Returns the table as text: a row of headings, then a row for each system that starts with its name.
    pub fn cells(&self) -> Vec<Vec<String>> {
        let has_repeats = self.rows.iter().any(|row| row.outputs.len() > 1);
        let mut columns = vec![self.column("system", |row| Some(row.name.clone()))];
        columns.push(self.column("runs", |row| has_repeats.then(|| row.outputs.len().to_string())));
        for (i, metric) in self.metrics.iter().enumerate() {
            let format_p = |p: f64| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") };
            let format_interval = |[low, high]: [f64; 2]| format!("{low:.2} to {high:.2}");
            columns.extend([
                self.column(&metric.name, |row| Some(format!("{:.2}", row.scores.get(i)?.mean))),
                self.column("sd", |row| Some(format!("{:.2}", row.scores.get(i)?.spread?))),
                self.column("95% interval", |row| Some(format_interval(row.scores.get(i)?.interval))),
                self.column("p", |row| row.scores.get(i)?.p.map(format_p)),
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
        let method = format!("{} sentences; p against the first row by {}", self.sentences, self.method);
        let signatures = self.metrics.iter().map(|metric| format!("{}: {}", metric.name, metric.signature));
        [method].into_iter().chain(signatures).chain(self.warnings.iter().cloned()).collect()
    }
}
