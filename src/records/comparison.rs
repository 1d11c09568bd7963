//! The result table of an experiment with variants or repeats: its `table.json`.

use serde::{Deserialize, Serialize};

/// Several systems' scores on one set.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Comparison {
    /// Of this format.
    pub version: u64,
    /// The size of the set.
    pub sentences: usize,
    /// How the p-values were found.
    pub method: String,
    /// The metrics, in the order of each row's scores.
    pub metrics: Vec<MetricHeading>,
    /// The systems. The first is the baseline.
    pub rows: Vec<Row>,
    /// Reasons to doubt the figures.
    pub warnings: Vec<String>,
}

/// A metric of a [`Comparison`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MetricHeading {
    /// As papers print it.
    pub name: String,
    /// Its settings.
    pub signature: String,
    /// False for an error rate.
    pub higher_is_better: bool,
}

/// A system of a [`Comparison`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Row {
    /// Whatever the user called it.
    pub name: String,
    /// The file of each run. In a `table.json` they are relative to its folder.
    pub outputs: Vec<String>,
    /// By metric.
    pub scores: Vec<Estimate>,
}

/// One system under one metric.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Estimate {
    /// Of the runs' scores.
    pub mean: f64,
    /// Their standard deviation, if there are several.
    pub spread: Option<f64>,
    /// Where the mean lies for 95% of resampled sets.
    pub interval: [f64; 2],
    /// How often chance alone would put it this far from the baseline. The baseline has none.
    pub p: Option<f64>,
    /// The score of each run.
    pub runs: Vec<f64>,
}

impl Comparison {
    /// The current format.
    pub const VERSION: u64 = 1;

    /// The table as plain text: a row of headings, then a row for each system, which starts with its name.
    pub fn cells(&self) -> Vec<Vec<String>> {
        let repeated = self.rows.iter().any(|row| row.outputs.len() > 1);
        let mut columns = vec![self.column("system", |row| Some(row.name.clone()))];
        columns.push(self.column("runs", |row| repeated.then(|| row.outputs.len().to_string())));
        for (i, metric) in self.metrics.iter().enumerate() {
            let p = |p: f64| if p < 0.001 { "<0.001".into() } else { format!("{p:.3}") };
            let range = |[low, high]: [f64; 2]| format!("{low:.2} to {high:.2}");
            columns.extend([
                self.column(&metric.name, |row| Some(format!("{:.2}", row.scores.get(i)?.mean))),
                self.column("sd", |row| Some(format!("{:.2}", row.scores.get(i)?.spread?))),
                self.column("95% interval", |row| Some(range(row.scores.get(i)?.interval))),
                self.column("p", |row| row.scores.get(i)?.p.map(p)),
            ]);
        }
        (0..=self.rows.len())
            .map(|i| columns.iter().flatten().map(|column| column[i].clone()).collect())
            .collect()
    }

    /// A column under its heading, unless it would be empty.
    fn column(&self, heading: &str, cell: impl Fn(&Row) -> Option<String>) -> Option<Vec<String>> {
        let cells = self.rows.iter().map(|row| cell(row).unwrap_or("-".into()));
        self.rows
            .iter()
            .any(|row| cell(row).is_some())
            .then(|| [heading.into()].into_iter().chain(cells).collect())
    }

    /// The lines that belong under the table.
    pub fn notes(&self) -> Vec<String> {
        let method = format!("{} sentences; p against the first row by {}", self.sentences, self.method);
        let signatures = self.metrics.iter().map(|metric| format!("{}: {}", metric.name, metric.signature));
        [method].into_iter().chain(signatures).chain(self.warnings.iter().cloned()).collect()
    }
}
