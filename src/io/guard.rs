//! The check that every output gets before any long step: it is never an input, and never a part of a result.

use std::path::{Path, PathBuf};

use super::folder::parent_folder;
use super::output::{is_standard_output, is_stream};
use super::result_files::{CONFIG, DESCRIPTION, FOLDERS, RESULTS, WEIGHTS};
use super::split::regex;
use super::yaml::{Document, Value};
use crate::error::{Place, Result};

/// Refuses an output file that cannot be written, or that would replace an input or a part of a result.
pub fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<()> {
    if is_stream(output) {
        return Ok(());
    }
    if !parent_folder(output).is_dir() {
        return Err(Place::file(output).error("its folder does not exist"));
    }
    if output.is_dir() {
        return Err(Place::file(output).error("is a folder; name a file"));
    }
    check_not_input(output, inputs)?;
    check_outside_results(output)
}

/// Refuses an output folder that is a part of a result. It may be a result itself, or not exist yet.
pub fn check_output_folder(output: &Path) -> Result<()> {
    if is_standard_output(output) || output.exists() && !output.is_dir() {
        return Err(Place::file(output).error("is not a folder"));
    }
    check_outside_results(output)
}

/// Refuses an output file that is also one of the inputs, even if it is reached by another path.
pub(crate) fn check_not_input<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a PathBuf>,
) -> Result<()> {
    if output.is_file() && inputs.into_iter().any(|input| is_same_path(input, output)) {
        return Err(Place::file(output).error("is also an input; write somewhere else"));
    }
    Ok(())
}

/// Whether two paths lead to one place that exists.
pub(crate) fn is_same_path(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|first| second.canonicalize().is_ok_and(|second| first == second))
}

/// Refuses a path that belongs to a result, or that is a link to what does.
pub(crate) fn check_outside_results(output: &Path) -> Result<()> {
    let own_name = output.file_name().map(|name| real_path(parent_folder(output)).join(name));
    for path in own_name.into_iter().chain([real_path(output)]) {
        let is_owner =
            |folder: &&Path| is_part_of_experiment(&path, folder) || is_part_of_model(&path, folder);
        if let Some(owner) = path.ancestors().skip(1).find(is_owner) {
            let cause = format!("is a part of the result in {}; write somewhere else", owner.display());
            return Err(Place::file(output).error(cause));
        }
    }
    Ok(())
}

/// The absolute path without links. Its end need not exist.
fn real_path(path: &Path) -> PathBuf {
    if let Ok(real) = path.canonicalize() {
        return real;
    }
    match path.file_name() {
        Some(name) => real_path(parent_folder(path)).join(name),
        None if path.ends_with("..") => parent_folder(&real_path(parent_folder(path))).to_owned(),
        None => path.to_owned(),
    }
}

fn is_part_of_experiment(path: &Path, folder: &Path) -> bool {
    let Ok(inner) = path.strip_prefix(folder) else { return false };
    let names: Vec<_> = inner.iter().map(|name| name.to_string_lossy()).collect();
    let is_study_folder = || regex(r"^\d+(-[^/]*)?/(seed-\d+$|model(/|$))").is_match(&names.join("/"));
    folder.join(CONFIG).is_file()
        && (RESULTS.iter().chain(&FOLDERS).any(|name| inner.starts_with(name)) || is_study_folder())
}

fn is_part_of_model(path: &Path, folder: &Path) -> bool {
    let description = folder.join(DESCRIPTION);
    if !path.is_file() || !description.is_file() {
        return false;
    }
    let names_path = |value: Value| names_file(&value, folder, path);
    path == description
        || path == folder.join(WEIGHTS)
        || Document::read(&description).and_then(|document| document.parse()).is_ok_and(names_path)
}

/// Whether any text in a model's description, taken as a path from `folder`, leads to `file`.
fn names_file(value: &Value, folder: &Path, file: &Path) -> bool {
    match value {
        Value::String(name) => is_same_path(&folder.join(name), file),
        Value::Sequence(items) => items.iter().any(|item| names_file(item, folder, file)),
        Value::Mapping(entries) => entries.values().any(|item| names_file(item, folder, file)),
        _ => false,
    }
}
