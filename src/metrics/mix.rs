//! A weighted mean of metrics, in which error rates count negatively: `bleu,ter` is (BLEU − TER) / 2.

use std::ops::Range;
use std::sync::Arc;

use super::{Metric, Options, Pairs, References, by_name};
use crate::io::parse_number;

pub(super) struct Mix(Vec<Part>);

struct Part {
    metric: Arc<dyn Metric>,
    /// Its share of the weights, with the metric's sign.
    factor: f64,
    /// Where its statistics lie among the mix's.
    columns: Range<usize>,
}

struct Prepared(Vec<(Box<dyn References>, Range<usize>)>);

impl Mix {
    /// Reads `name:weight,name:weight`, where a weight left out is 1.
    pub fn parse(list: &str, options: &Options) -> Result<Self, String> {
        let mut parts: Vec<Part> = Vec::new();
        for item in list.split(',') {
            let (name, weight) = item.split_once(':').unwrap_or((item, "1"));
            let (metric, weight) = (by_name(name, options)?, parse_number(weight.trim())?);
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
        parts.iter_mut().for_each(|part| part.factor /= total);
        Ok(Self(parts))
    }

    fn mean(&self, statistics: &[f64], score: impl Fn(&dyn Metric, &[f64]) -> f64) -> f64 {
        self.0.iter().map(|part| part.factor * score(&*part.metric, &statistics[part.columns.clone()])).sum()
    }
}

impl Metric for Mix {
    fn name(&self) -> String {
        let terms = self.0.iter().map(|part| format!("{:+.2}*{}", part.factor, part.metric.name()));
        terms.collect::<String>().trim_start_matches('+').to_owned()
    }

    fn settings(&self) -> String {
        let of_part =
            |part: &Part| format!("{}:{}|{}", part.metric.name(), part.factor, part.metric.settings());
        self.0.iter().map(of_part).collect::<Vec<_>>().join("|")
    }

    fn width(&self) -> usize {
        self.0.iter().map(|part| part.columns.len()).sum()
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let parts = self.0.iter().map(|part| (part.metric.prepare(references), part.columns.clone()));
        Box::new(Prepared(parts.collect()))
    }

    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> Pairs<'a> {
        let mut parts: Vec<_> =
            self.0.iter().map(|part| (part.factor, part.metric.prepare_pairs(texts))).collect();
        Box::new(move |a, b| parts.iter_mut().map(|(factor, score)| *factor * score(a, b)).sum())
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

    fn objection(&self, references: &[Vec<String>]) -> Option<String> {
        self.0.iter().find_map(|part| part.metric.objection(references))
    }
}

impl References for Prepared {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        self.0.iter().for_each(|(part, columns)| part.statistics(hypothesis, &mut out[columns.clone()]));
    }
}
