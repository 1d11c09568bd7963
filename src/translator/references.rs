//! References that a program has at hand.

use std::path::Path;

use crate::error::{Error, Place, Result};
use crate::io::check_same_length;
use crate::metrics::check_reference_lengths;

/// Turns one list for each reference set into one list for each sentence.
///
/// Every set must have `sentence_count` lines, as the text that messages call `other` has.
pub(crate) fn references_by_sentence(
    sets: &[impl AsRef<[String]>],
    other: &str,
    sentence_count: usize,
) -> Result<Vec<Vec<String>>> {
    if sets.is_empty() {
        return Err(Error::Refused("at least one set of references is needed".into()));
    }
    let mut references = vec![Vec::with_capacity(sets.len()); sentence_count];
    for (set, number) in sets.iter().zip(1..) {
        let lines = set.as_ref();
        let name = format!("reference set {number}");
        check_same_length((Path::new(other), sentence_count), (Path::new(&name), lines.len()))?;
        check_reference_lengths(lines, &Place::named(&name))?;
        for (sentence, line) in references.iter_mut().zip(lines) {
            sentence.push(line.clone());
        }
    }
    Ok(references)
}
