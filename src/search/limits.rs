//! The default and the largest sizes of a search.

/// The number of hypotheses kept per stack, unless the user or the model names another.
pub const DEFAULT_BEAM: usize = 100;

/// The widest beam.
pub const MAX_BEAM: usize = 1_000_000;

/// The longest k-best list.
pub const MAX_K_BEST: usize = 1_000_000;

/// The most tokens in a sentence. At the default beam, searching so many takes about a gigabyte.
pub const MAX_SENTENCE: usize = 50_000;

/// Refuses a line with too many tokens to be searched. The error is a message for the user.
pub fn check_length(count: usize) -> Result<(), String> {
    if count > MAX_SENTENCE {
        return Err(format!(
            "{count} tokens in one line; the limit is {MAX_SENTENCE}, with one sentence in each line"
        ));
    }
    Ok(())
}
