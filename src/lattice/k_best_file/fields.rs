//! Finds the fields of an entry in the lines that Moses, Marian and fairseq write.

use std::sync::LazyLock;

use regex::Regex;

use crate::io::{fields, parse_number, regex};

/// How the field of features starts in Marian's lists.
const MARIAN_FEATURES: &str = "F0=";

/// The fields of an entry, as text.
pub(super) struct Fields<'a> {
    pub id: &'a str,
    pub words: &'a str,
    /// The feature values, unless the entry has only a total.
    pub values: Option<&'a str>,
    pub total: Option<&'a str>,
}

impl<'a> Fields<'a> {
    /// Splits a line. Returns `None` for one that holds no entry, and a message for one that is malformed.
    pub fn of(line: &'a str) -> Result<Option<Self>, String> {
        if let Some(hypothesis) = line.strip_prefix("H-") {
            return Self::of_fairseq(hypothesis).map(Some);
        }
        if line.trim_ascii().is_empty() || is_other_fairseq_output(line) {
            return Ok(None);
        }
        Self::of_moses(line).map(Some)
    }

    /// Splits `id ||| text ||| features ||| total`, or `id ||| text ||| total`.
    fn of_moses(line: &'a str) -> Result<Self, String> {
        let mut rest = fields(line);
        let (Some(id), Some(words), Some(mut values)) = (rest.next(), rest.next(), rest.next()) else {
            return Err(
                "expected `id ||| text ||| features` or fairseq's `H-id`; is the file cut short?".into()
            );
        };
        let mut total = rest.next();
        let has_features = values.contains('=') && !values.starts_with("WordScores=");
        if !has_features {
            // Marian puts alignments and word scores before the features.
            let mut from_features =
                fields(line).skip(3).skip_while(|field| !field.starts_with(MARIAN_FEATURES));
            let is_number = |field: &str| parse_number(field).is_ok();
            if let Some(features) = from_features.next() {
                values = features;
                total = from_features.next();
            } else if is_number(values) && !total.is_some_and(is_number) {
                return Ok(Self { id, words, values: None, total: Some(values) });
            }
        }
        Ok(Self { id, words, values: Some(values), total: total.filter(|total| !total.is_empty()) })
    }

    /// Splits what follows `H-`: the id, the total and the text, with tabs between them.
    fn of_fairseq(hypothesis: &'a str) -> Result<Self, String> {
        let mut rest = hypothesis.splitn(3, '\t');
        let (Some(id), Some(total)) = (rest.next(), rest.next()) else {
            return Err("expected `H-id`, a score and the text, with tabs between them".into());
        };
        Ok(Self { id, words: rest.next().unwrap_or_default(), values: None, total: Some(total) })
    }
}

/// Whether this is one of the lines that fairseq prints around its hypotheses: a source, a reference, word
/// scores and the like, or its log.
fn is_other_fairseq_output(line: &str) -> bool {
    static START: LazyLock<Regex> = LazyLock::new(|| {
        regex(
            r"^([A-Z]-[0-9]+(_[0-9]+)?(\t|$)|\[?[0-9]{4}-[0-9]{2}-[0-9]{2} |\| |Namespace\(|Generate \S+ with beam)",
        )
    });
    let starts_with_id =
        line.trim_start_matches(|character: char| character.is_ascii_digit()).starts_with(" |||");
    !starts_with_id && START.is_match(line)
}

/// Whether a text is a k-best file, judged by its first entry.
pub fn is_k_best_text(text: &str) -> bool {
    let first_entry = text.lines().find_map(|line| Fields::of(line).transpose());
    matches!(first_entry, Some(Ok(Fields { id, .. })) if id.parse::<u64>().is_ok())
}
