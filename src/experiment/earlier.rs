//! Keeps a result under `earlier/` when another experiment takes its folder.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::files::{self, is_table, read_json};
use super::own_model::is_among;
use crate::error::{Place, Result};
use crate::io::{self, DRAFT_EXTENSION, create_dir, list_folder, parent_folder, sync_folder};
use crate::records::Comparison;

/// Moves the result in `dir` into a new numbered folder, and returns that folder.
///
/// The numbered folder is whole before anything is removed. The model stays too, so that its stages can be reused,
/// and so do the runs of a study and the sets that are among the next experiment's `inputs`.
pub fn move_aside(dir: &Path, inputs: &[PathBuf]) -> Result<PathBuf> {
    let mut numbered = (1u64..).map(|number| dir.join(files::EARLIER).join(number.to_string()));
    let folder = numbered.find(|folder| !folder.exists()).unwrap_or_default();
    let draft = folder.with_added_extension(DRAFT_EXTENSION);
    io::remove(&draft)?;
    copy_result(dir, &draft)?;
    for run in runs_of_study(dir).concat() {
        copy_result(&dir.join(&run), &draft.join(&run))?;
    }
    fs::rename(&draft, &folder).map_err(|error| Place::file(&folder).io(error))?;
    sync_folder(parent_folder(&folder));

    // The configuration stays, because it marks the folder as ours.
    for name in files::RESULTS.into_iter().filter(|&name| name != files::CONFIG) {
        io::remove(&dir.join(name))?;
    }
    for set in list_folder(&dir.join(files::SETS)) {
        if set.is_file() && !is_among(&set, inputs) {
            io::remove(&set)?;
        }
    }
    Ok(folder)
}

/// The folders of each variant's runs, relative to the study in `dir`. Any other result has none.
pub fn runs_of_study(dir: &Path) -> Vec<Vec<PathBuf>> {
    let table = read_json::<Comparison>(&dir.join(files::TABLE_JSON), Comparison::VERSION);
    let lies_inside = |run: &PathBuf| run.components().all(|part| matches!(part, Component::Normal(_)));
    let mut variants = Vec::new();
    for row in table.into_iter().flat_map(|table| table.rows) {
        let runs = row.outputs.iter().map(|output| parent_folder(Path::new(output)).to_owned());
        variants.push(runs.filter(lies_inside).collect());
    }
    variants
}

/// The model folders of the results that were moved out of `dir`. Of a study, each variant's first run counts.
pub fn earlier_models(dir: &Path) -> Vec<PathBuf> {
    let mut models = Vec::new();
    for result in list_folder(&dir.join(files::EARLIER)) {
        models.push(result.join(files::MODEL));
        for runs in runs_of_study(&result) {
            models.extend(runs.first().map(|run| result.join(run).join(files::MODEL)));
        }
    }
    models
}

/// Files that nobody edits are linked. The rest are copied, so that an edit changes only one result.
fn copy_result(from: &Path, to: &Path) -> Result<()> {
    create_dir(to)?;
    for name in files::RESULTS.into_iter().chain([files::MODEL, files::SETS]) {
        copy_tree(&from.join(name), &to.join(name), is_table)?;
    }
    copy_tree(&from.join(files::INPUTS), &to.join(files::INPUTS), |_| true)
}

fn copy_tree(from: &Path, to: &Path, can_link: fn(&Path) -> bool) -> Result<()> {
    if from.is_dir() {
        create_dir(to)?;
        for entry in list_folder(from) {
            copy_tree(&entry, &to.join(entry.file_name().unwrap_or_default()), can_link)?;
        }
        Ok(())
    } else if !from.is_file() || from.extension().is_some_and(|extension| extension == DRAFT_EXTENSION) {
        Ok(())
    } else if can_link(from) {
        io::link(from, to)
    } else {
        io::copy(from, to)
    }
}
