//! Stores corrected pairs with a model, and takes them back.

use std::path::Path;

use hashbrown::HashSet;

use crate::error::{Error, Place, Result};
use crate::io::{FolderLock, check_same_length, read_lines};
use crate::model::Description;
use crate::translator::{
    LearnedPair, Plan, Translator, TranslatorOptions, learned_pairs, store_learned_pairs,
};

/// Makes a model directory or a finished run know the pairs of two parallel files, and returns their number.
///
/// A pair replaces an earlier one with the same source. If any pair is refused, none is stored.
pub fn learn(model: impl AsRef<Path>, source: impl AsRef<Path>, target: impl AsRef<Path>) -> Result<usize> {
    let model = model.as_ref();
    let sources = read_lines(source.as_ref())?;
    let targets = read_lines(target.as_ref())?;
    check_same_length((source.as_ref(), sources.len()), (target.as_ref(), targets.len()))?;
    let _lock = lock(model)?;
    let mut plan = Plan::read(model, &TranslatorOptions::default())?;
    let mut pairs = std::mem::take(&mut plan.learned);
    let mut translator = Translator::load(plan)?;

    let place = Place::file(source.as_ref());
    let known = pairs.len();
    for ((source, target), line) in sources.into_iter().zip(targets).zip(1..) {
        if source.trim().is_empty() && target.trim().is_empty() {
            continue;
        }
        translator.learn(&source, &target).map_err(|error| match error {
            Error::Refused(cause) => place.line(line).error(cause),
            other => other,
        })?;
        pairs.push(LearnedPair { source, target });
    }
    let count = pairs.len() - known;
    let mut seen = HashSet::new();
    pairs.reverse();
    pairs.retain(|pair| seen.insert(pair.source.trim().to_owned()));
    pairs.reverse();
    store_learned_pairs(model, pairs)?;
    Ok(count)
}

/// Takes back the stored pairs whose sources are lines of a file, and returns their number.
pub fn forget(model: impl AsRef<Path>, source: impl AsRef<Path>) -> Result<usize> {
    let model = model.as_ref();
    let sources = read_lines(source.as_ref())?;
    let sources: HashSet<&str> = sources.iter().map(|line| line.trim()).collect();
    let _lock = lock(model)?;
    let mut pairs = learned_pairs(model)?;
    let count = pairs.extract_if(.., |pair| sources.contains(pair.source.trim())).count();
    store_learned_pairs(model, pairs)?;
    Ok(count)
}

fn lock(model: &Path) -> Result<FolderLock> {
    Description::read(model)?;
    if !model.is_dir() {
        let cause = "pairs are kept in a model directory or a finished run; `beamtune compile` makes one";
        return Err(Place::file(model).error(cause));
    }
    FolderLock::take(model)
}
