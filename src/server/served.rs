//! Opens the model that is served, with the dev set that visitors tune on.

use std::path::Path;

use serde_yaml::Mapping;

use crate::error::{Error, Place, Result};
use crate::experiment::{Config, SetFiles, stored_set};
use crate::io::{read_lines, result_files};
use crate::records::{Event, Monitor, Observer};
use crate::search::ConfidenceModel;
use crate::translator::{Translator, Tuner, TuningOptions};
use crate::workflows::{InitOptions, TrainOptions, init, train};

/// A model, and what is known about it.
pub struct Served {
    pub name: String,
    pub translator: Translator,
    pub confidence: ConfidenceModel,
    pub languages: Option<Languages>,
    /// A model that is not a run's has none.
    pub dev: Option<DevSet>,
}

/// The codes of a model's two languages.
pub struct Languages {
    pub source: String,
    pub target: String,
}

pub struct DevSet {
    pub sentences: Vec<String>,
    /// One list of lines for each reference set.
    pub references: Vec<Vec<String>>,
    /// The keys of an experiment that name the model and this set.
    pub experiment: Mapping,
    /// A comment that says how to run such an experiment.
    pub instructions: &'static str,
}

impl Languages {
    /// Takes a list of the source's code and the target's.
    pub fn of(codes: &[String]) -> Option<Self> {
        let [source, target] = codes else { return None };
        Some(Self { source: source.clone(), target: target.clone() })
    }
}

impl Served {
    /// Opens a model or a run. A run whose dev set cannot be read is served without it, after a notice.
    pub fn open(path: &Path, monitor: &Monitor) -> Result<Self> {
        let translator = Translator::open(path)?;
        translator.send_notes(monitor);
        let path = std::path::absolute(path).map_err(|error| Place::file(path).io(error))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let confidence = ConfidenceModel::read(&path)?;
        let mut served = Self { name, translator, confidence, languages: None, dev: None };
        if path.join(result_files::CONFIG).exists()
            && let Err(error) = served.read_run(&path)
        {
            monitor.notify(&Event::Notice(&format!("visitors cannot tune this run: {error}")));
        }
        Ok(served)
    }

    fn read_run(&mut self, run: &Path) -> Result<()> {
        let config = Config::read(&run.join(result_files::CONFIG))?;
        if let Some(settings) = &config.model.train {
            self.languages = Languages::of(&settings.languages);
        }
        let files = stored_set(run, "dev", config.dev.as_ref());
        let keys = serde_json::json!({
            "model": { "path": run.to_string_lossy() },
            "dev": serde_json::to_value(&files).map_err(|cause| Place::file(run).error(cause))?,
        });
        let instructions = "# Give this file to `beamtune run`, on the machine that serves the model.";
        let dev = DevSet::read(&files, &keys.to_string(), instructions)?;
        dev.tuner(&self.translator, &TuningOptions::default())?;
        self.dev = Some(dev);
        Ok(())
    }

    /// Trains the built-in demo. Its files are needed only until the model is open.
    pub fn demo() -> Result<Self> {
        let folder = tempfile::tempdir().map_err(|error| Place::file(&std::env::temp_dir()).io(error))?;
        let file = folder.path().join("experiment.yaml");
        init(&InitOptions { demo: true, out: file.clone(), ..InitOptions::default() })?;
        let config = Config::read(&file)?;
        let model = folder.path().join("model");
        let options =
            TrainOptions { settings: config.model.train.unwrap_or_default(), ..TrainOptions::default() };
        train(&model, &options, &Monitor::default())?;

        let instructions =
            "# `beamtune init --demo` writes the corpus. Put this file beside it for `beamtune run`.";
        let dev =
            DevSet::read(&config.dev.unwrap_or_default(), &read_lines(&file)?.join("\n"), instructions)?;
        Ok(Self {
            name: "demo".into(),
            translator: Translator::open(&model)?,
            confidence: ConfidenceModel::default(),
            languages: Some(Languages { source: "de".into(), target: "en".into() }),
            dev: Some(dev),
        })
    }

    pub fn dev(&self) -> Result<&DevSet> {
        let cause = "this model has no dev set; to tune, serve the folder of a finished run";
        self.dev.as_ref().ok_or_else(|| Error::Refused(cause.into()))
    }

    /// The code of the source language, or a stand-in if it is not known.
    pub fn source_code(&self) -> &str {
        self.languages.as_ref().map_or("source", |languages| &languages.source)
    }

    /// The code of the target language, or a stand-in if it is not known.
    pub fn target_code(&self) -> &str {
        self.languages.as_ref().map_or("target", |languages| &languages.target)
    }
}

impl DevSet {
    fn read(files: &SetFiles, experiment: &str, instructions: &'static str) -> Result<Self> {
        let place = Place::named("the dev set");
        let source = files.source.as_ref().ok_or_else(|| place.error("it has no source file"))?;
        Ok(Self {
            sentences: read_lines(source)?,
            references: files.references.iter().map(|path| read_lines(path)).collect::<Result<_>>()?,
            experiment: serde_yaml::from_str(experiment).map_err(|cause| place.error(cause))?,
            instructions,
        })
    }

    pub fn tuner(&self, translator: &Translator, options: &TuningOptions) -> Result<Tuner> {
        Tuner::new(translator, &self.sentences, &self.references, options)
    }
}

/// The same translator with the dense weights that a request gives, if it gives any.
pub fn reweighted(translator: &Translator, values: Option<Vec<f64>>) -> Result<Translator> {
    match values {
        Some(values) if values != translator.weights().values => {
            translator.with_weights(translator.weights().with_values(values))
        }
        _ => Ok(translator.clone()),
    }
}
