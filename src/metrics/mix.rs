//! A weighted mean of metrics, in which error rates count negatively: `bleu,ter` is (BLEU − TER) / 2.

use std::ops::Range;
use std::sync::Arc;

use super::metric::{Metric, PairScorer, References};
use crate::io::parse_number;

pub(super) struct Mix {
    parts: Vec<Part>,
}

struct Part {
    metric: Arc<dyn Metric>,
    /// The metric's share of the total weight. It is negative for an error rate.
    factor: f64,
    /// Where the metric's statistics lie among those of the whole mix.
    columns: Range<usize>,
}

struct PreparedReferences {
    parts: Vec<PreparedPart>,
}

struct PreparedPart {
    references: Box<dyn References>,
    columns: Range<usize>,
}

impl Mix {
    /// Reads `name:weight,name:weight`, and builds each metric with `by_name`. A missing weight is 1.
    pub fn parse(
        list: &str,
        by_name: impl Fn(&str) -> Result<Arc<dyn Metric>, String>,
    ) -> Result<Self, String> {
        let mut parts: Vec<Part> = Vec::new();
        for item in list.split(',') {
            let (name, weight) = item.split_once(':').unwrap_or((item, "1"));
            let metric = by_name(name)?;
            let weight = parse_number(weight.trim())?;
            if weight <= 0.0 {
                return Err(format!(
                    "the weight of `{name}` must be above 0; an error rate is subtracted anyway"
                ));
            }
            let start = parts.last().map_or(0, |part| part.columns.end);
            parts.push(Part {
                factor: weight * metric.sign(),
                columns: start..start + metric.width(),
                metric,
            });
        }
        let total: f64 = parts.iter().map(|part| part.factor.abs()).sum();
        for part in &mut parts {
            part.factor /= total;
        }
        Ok(Self { parts })
    }

    fn mean(&self, statistics: &[f64], score: impl Fn(&dyn Metric, &[f64]) -> f64) -> f64 {
        self.parts
            .iter()
            .map(|part| part.factor * score(&*part.metric, &statistics[part.columns.clone()]))
            .sum()
    }
}

impl Metric for Mix {
    fn name(&self) -> String {
        let terms = self.parts.iter().map(|part| format!("{:+.2}*{}", part.factor, part.metric.name()));
        terms.collect::<String>().trim_start_matches('+').to_owned()
    }

    fn settings(&self) -> String {
        let of_part =
            |part: &Part| format!("{}:{}|{}", part.metric.name(), part.factor, part.metric.settings());
        self.parts.iter().map(of_part).collect::<Vec<_>>().join("|")
    }

    fn width(&self) -> usize {
        self.parts.iter().map(|part| part.columns.len()).sum()
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let parts = self.parts.iter().map(|part| PreparedPart {
            references: part.metric.prepare(references),
            columns: part.columns.clone(),
        });
        Box::new(PreparedReferences { parts: parts.collect() })
    }

    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> PairScorer<'a> {
        let mut scorers: Vec<_> = self.parts.iter().map(|part| part.metric.prepare_pairs(texts)).collect();
        Box::new(move |hypothesis, reference| {
            self.parts
                .iter()
                .zip(&mut scorers)
                .map(|(part, score)| part.factor * score(hypothesis, reference))
                .sum()
        })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        self.mean(sum, |metric, sum| metric.score(sum))
    }

    fn sentence_score(&self, statistics: &[f64]) -> f64 {
        self.mean(statistics, |metric, statistics| metric.sentence_score(statistics))
    }

    fn tuning_score(&self, statistics: &[f64]) -> f64 {
        self.mean(statistics, |metric, statistics| metric.tuning_score(statistics))
    }

    fn validate(&self, references: &[Vec<String>]) -> Result<(), String> {
        self.parts.iter().try_for_each(|part| part.metric.validate(references))
    }
}

impl References for PreparedReferences {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        for part in &self.parts {
            part.references.statistics(hypothesis, &mut out[part.columns.clone()]);
        }
    }
}
