//! Translation edit rate (Snover et al. 2006): a word error rate in which moving a phrase is one edit.

use super::error_rate::{WIDTH, mean_length, rate};
use super::metric::{Metric, References};
use super::ngrams::{intern, look_up, with_slice};
use super::options::Options;
use super::references::non_blank;
use super::shifts::edits_with_shifts;
use super::signature::{case_name, yes_no};
use super::tokenizer::{LineBuffer, is_space, words};
use crate::text::{Vocabulary, WordId};

#[derive(Clone, Copy)]
pub(super) struct Ter {
    lowercase: bool,
    normalized: bool,
    no_punctuation: bool,
    asian: bool,
}

struct PreparedReferences {
    metric: Ter,
    vocabulary: Vocabulary,
    references: Vec<Vec<WordId>>,
}

impl Ter {
    pub fn new(options: &Options) -> Self {
        Self {
            lowercase: !options.ter_case_sensitive,
            normalized: options.ter_normalized,
            no_punctuation: options.ter_no_punct,
            asian: options.ter_asian_support,
        }
    }

    /// Calls `read` with the line tokenised as Tercom, the original implementation of TER, would do it.
    fn tokenize<R>(self, line: &str, read: impl FnOnce(&str) -> R) -> R {
        LineBuffer::edit(line.trim_end_matches(is_space), self.lowercase, |line| {
            if self.normalized {
                line.unescape().pad().isolate_symbols().replace("'s ", " 's ").split_off_stops();
                if self.asian {
                    line.isolate(|c| is_ideograph(c) || is_asian_punctuation(c));
                }
            }
            if self.no_punctuation {
                line.text.retain(|c| !(".,?:;!\"()".contains(c) || self.asian && is_asian_punctuation(c)));
            }
            read(&line.text)
        })
    }
}

fn is_ideograph(c: char) -> bool {
    matches!(c as u32, 0x2e80..=0x2eff | 0x31c0..=0x31ef | 0x3200..=0x4dbf | 0x4e00..=0x9fff | 0xf900..=0xfaff
        | 0xfe30..=0xfe4f)
}

fn is_asian_punctuation(c: char) -> bool {
    matches!(c as u32, 0x3008..=0x3011 | 0x3014..=0x301f | 0xff61..=0xff65)
        || "、。・．，？：；！＂（）".contains(c)
}

impl Metric for Ter {
    fn name(&self) -> String {
        "TER".into()
    }

    fn settings(&self) -> String {
        let normalized = yes_no(self.normalized);
        let punctuation = yes_no(!self.no_punctuation);
        let asian = yes_no(self.asian);
        format!(
            "case:{}|tok:tercom|norm:{normalized}|punct:{punctuation}|asian:{asian}",
            case_name(self.lowercase)
        )
    }

    fn width(&self) -> usize {
        WIDTH
    }

    fn prepare(&self, references: &[&str]) -> Box<dyn References> {
        let mut vocabulary = Vocabulary::default();
        // sacreBLEU tokenises references twice, and the second pass can split more, as in `it's.`.
        let first_pass = non_blank(references)
            .map(|line| self.tokenize(line, |tokens| words(tokens).collect::<Vec<_>>().join(" ")));
        let references = first_pass
            .map(|line| self.tokenize(&line, |tokens| intern(&mut vocabulary, words(tokens))))
            .collect();
        Box::new(PreparedReferences { metric: *self, vocabulary, references })
    }

    fn score(&self, sum: &[f64]) -> f64 {
        rate(sum)
    }

    fn sign(&self) -> f64 {
        -1.0
    }
}

impl References for PreparedReferences {
    fn statistics(&self, hypothesis: &str, out: &mut [f32]) {
        let edits = self.metric.tokenize(hypothesis, |line| {
            with_slice(look_up(&self.vocabulary, words(line)), |words| {
                self.references.iter().map(|reference| edits_with_shifts(words, reference)).min()
            })
        });
        out.copy_from_slice(&[edits.unwrap_or(0) as f32, mean_length(&self.references)]);
    }
}
