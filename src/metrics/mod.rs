//! How good is a translation?
//!
//! A [`Metric`] is a few statistics that add up over sentences, and a score of their sum. Optimizers,
//! minimum-risk decoding and significance tests need nothing else, so each works with every metric.
//! Where sacreBLEU (Post 2018) has a metric, the scores are the same.
//!
//! ```
//! use beamtune::metrics::{Options, Scorer, by_name};
//!
//! let references = [vec!["the house is small".to_owned()]];
//! let scorer = Scorer::new(by_name("wer", &Options::default()).unwrap(), &references);
//! assert_eq!(scorer.corpus_score(&["the house is little".to_owned()]), 25.0);
//! ```

mod bleu;
mod chrf;
mod error_rate;
mod exact_match;
mod mix;
mod ngrams;
mod options;
mod references;
mod scorer;
mod shifts;
pub mod significance;
mod ter;
mod tokenizer;

use std::fmt::Display;
use std::sync::Arc;

pub(crate) use bleu::bleu_plus_one;
pub use options::{Options, Smoothing};
pub use references::{mismatch, read_references, references_of};
pub use scorer::{Scorer, Statistics, signature_for};
pub(crate) use shifts::shift_towards;
pub use tokenizer::Tokenizer;

use crate::error::unknown;

/// The names that [`by_name`] knows.
pub const NAMES: [&str; 7] = ["bleu", "chrf", "chrf++", "ter", "wer", "cer", "exact-match"];

/// Statistics that add up over sentences, and a score of their sum.
pub trait Metric: Send + Sync {
    /// The name as papers print it.
    fn name(&self) -> String;

    /// Whatever can change the score, as `key:value|key:value`.
    fn settings(&self) -> String;

    /// The settings with the number of references and our version, laid out as sacreBLEU's signature.
    fn signature(&self, references: usize) -> String {
        signature(references, &self.settings())
    }

    /// The number of statistics.
    fn width(&self) -> usize;

    /// Does the work that depends only on one sentence's references. A blank reference is absent.
    fn prepare(&self, references: &[&str]) -> Box<dyn References>;

    /// Prepares to score each of `texts` against any other as its reference.
    fn prepare_pairs<'a>(&'a self, texts: &'a [&str]) -> Pairs<'a> {
        let references: Vec<_> = texts.iter().map(|text| self.prepare(&[text])).collect();
        let (mut narrow, mut wide) = (vec![0.0; self.width()], vec![0.0; self.width()]);
        Box::new(move |hypothesis, reference| {
            references[reference].statistics(texts[hypothesis], &mut narrow);
            wide.iter_mut().zip(&narrow).for_each(|(wide, &narrow)| *wide = narrow.into());
            self.sentence_score(&wide)
        })
    }

    /// The score of a corpus. A perfect one has 100, or 0 under an error rate, which may exceed 100.
    fn score(&self, sum: &[f64]) -> f64;

    /// The score of one sentence.
    fn sentence_score(&self, statistics: &[f64]) -> f64 {
        self.score(statistics)
    }

    /// The score of one sentence, smoothed so that it ranks a sentence's candidates well.
    fn tuning_score(&self, statistics: &[f64]) -> f64 {
        self.sentence_score(statistics)
    }

    /// 1 if a higher score is better, -1 if a lower one is.
    fn sign(&self) -> f64 {
        1.0
    }

    /// What the score is made of, in one line, if there is anything to tell.
    fn details(&self, _sum: &[f64]) -> Option<String> {
        None
    }

    /// Why this metric cannot judge a set with these `references[sentence][i]`, if it cannot.
    fn objection(&self, _references: &[Vec<String>]) -> Option<String> {
        None
    }
}

/// One sentence's references, as a [`Metric`] has prepared them.
pub trait References: Send + Sync {
    /// Overwrites `out`, which has the metric's [`width`](Metric::width).
    fn statistics(&self, hypothesis: &str, out: &mut [f32]);
}

/// Gives the sentence score for the index of a hypothesis and the index of a reference.
pub type Pairs<'a> = Box<dyn FnMut(usize, usize) -> f64 + 'a>;

/// One of [`NAMES`], or a weighted mix of them such as `bleu,ter` or `bleu:2,ter:1`.
pub fn by_name(name: &str, options: &Options) -> Result<Arc<dyn Metric>, String> {
    options.check()?;
    Ok(match name.trim().to_lowercase().as_str() {
        "bleu" => Arc::new(bleu::Bleu::new(options)),
        "chrf" => Arc::new(chrf::Chrf::new(options, 0)),
        "chrf++" => Arc::new(chrf::Chrf::new(options, 2)),
        "ter" => Arc::new(ter::Ter::new(options)),
        "wer" => Arc::new(error_rate::ErrorRate::of_words(options)),
        "cer" => Arc::new(error_rate::ErrorRate::of_characters(options)),
        "exact-match" => Arc::new(exact_match::ExactMatch::new(options)),
        mix if mix.contains([',', ':']) => Arc::new(mix::Mix::parse(mix, options)?),
        _ => return Err(unknown("metric", name, NAMES)),
    })
}

fn signature(references: impl Display, settings: &str) -> String {
    format!("nrefs:{references}|{settings}|version:beamtune-{}", env!("CARGO_PKG_VERSION"))
}

fn yes_no(flag: bool) -> &'static str {
    if flag { "yes" } else { "no" }
}
