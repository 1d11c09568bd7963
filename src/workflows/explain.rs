//! Explains the translations of many lines.

use std::path::{Path, PathBuf};

use super::input::Input;
use crate::error::{Error, Place, Result};
use crate::io::{check_same_length, process_in_order};
use crate::records::{Explanation, Monitor, Observer};
use crate::translator::{Plan, Translator, TranslatorOptions};

/// How to translate, and which translations to compare with.
#[derive(Clone, Debug, Default)]
pub struct ExplainOptions {
    /// The weights and the search settings.
    pub translator: TranslatorOptions,
    /// The user's own translation of each line.
    pub given: Option<Input>,
}

/// Explains the lines of `input` in parallel, and gives each explanation to `emit` in order.
///
/// Call this from outside rayon's threads, since it waits for them.
pub fn explain(
    model: impl AsRef<Path>,
    input: &Input,
    options: &ExplainOptions,
    monitor: &Monitor,
    mut emit: impl FnMut(Explanation) -> Result<()>,
) -> Result<()> {
    let plan = Plan::read(model.as_ref(), &options.translator)?;
    let sentences = input.read()?;
    let input_name = input.path().map_or(Path::new("the input"), PathBuf::as_path);
    let mut given_lines = Vec::new();
    if let Some(given) = &options.given {
        given_lines = given.read()?;
        let given_name = given.path().map_or(Path::new("--translation"), PathBuf::as_path);
        check_same_length((input_name, sentences.len()), (given_name, given_lines.len()))?;
    }

    let translator = Translator::load(plan)?;
    translator.send_notes(monitor);
    let work = |id: usize, line: String| {
        monitor.check_cancelled()?;
        let explanation = translator.explain(&line, given_lines.get(id).map(String::as_str));
        explanation.map_err(|error| match error {
            Error::Refused(cause) => Place::file(input_name).line(id + 1).error(cause),
            other => other,
        })
    };
    process_in_order(sentences.into_iter().map(Ok), work, |explanation| emit(explanation?))
}
