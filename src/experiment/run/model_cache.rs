//! Keeps the model of one run for the next, so that variants and repeats load their tables once.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::error::Result;
use crate::io::yaml::Value;
use crate::model::{Description, Model};
use crate::records::{Observer, stage};
use crate::search::System;

/// Holds the system that was loaded last.
#[derive(Default)]
pub struct ModelCache {
    last: Option<Arc<System>>,
}

impl ModelCache {
    /// The system of this description. It shares the last system's tables if they are the same.
    pub fn load(&mut self, description: Description, observer: &dyn Observer) -> Result<Arc<System>> {
        // A system with other tables is dropped first, so that two models are never in memory together.
        let reusable = self.last.take().filter(|last| have_same_tables(&last.description, &description));
        let model = match reusable {
            Some(last) => last.model.clone(),
            None => {
                let model = stage(observer, "load model", None, || Model::load(&description))?;
                model.send_notes(observer);
                model.into()
            }
        };
        let system = System::new(description, model)?;
        self.last = Some(system.clone());
        Ok(system)
    }
}

/// All that decides what is loaded for a feature that has a file.
#[derive(PartialEq)]
struct TableKey<'a> {
    kind: &'a str,
    path: &'a PathBuf,
    settings: IndexMap<String, Value>,
}

fn table_keys(description: &Description) -> Vec<TableKey<'_>> {
    let mut keys = Vec::new();
    for feature in &description.features {
        let Some(path) = &feature.path else { continue };
        let mut settings = feature.settings.clone();
        // The table limit is applied by the search, and not in loading.
        settings.shift_remove("limit");
        keys.push(TableKey { kind: &feature.kind, path, settings });
    }
    keys
}

fn have_same_tables(first: &Description, second: &Description) -> bool {
    table_keys(first) == table_keys(second)
        && first.text == second.text
        && first.truecaser == second.truecaser
        && first.conventions == second.conventions
        && first.protect == second.protect
        && first.word_forms == second.word_forms
}
