//! Reads a `moses.ini`. Whatever would change Moses' scores and has no match here is refused by name.

use std::path::{Path, PathBuf};

use super::{Assignment, Description, FeatureSpec};
use crate::error::{Place, Result};
use crate::io::yaml::Value;
use crate::io::{read_text, tokens};

/// Moses' feature types and ours.
const KINDS: [(&str, &str); 7] = [
    ("PhraseDictionaryMemory", FeatureSpec::PHRASE_TABLE),
    ("LexicalReordering", FeatureSpec::REORDERING),
    ("KENLM", FeatureSpec::LANGUAGE_MODEL),
    ("Distortion", "distortion"),
    ("WordPenalty", "word-count"),
    ("PhrasePenalty", "phrase-count"),
    ("UnknownWordPenalty", "unknown-words"),
];

/// Sections that say how hard Moses searches or how much it prints. `--beam` and `--threads` replace them.
const EFFORT_SECTIONS: [&str; 11] = [
    "stack",
    "s",
    "beam-threshold",
    "b",
    "cube-pruning-pop-limit",
    "cbp",
    "n-best-factor",
    "threads",
    "th",
    "verbose",
    "v",
];

pub(super) fn read(path: &Path) -> Result<Description> {
    let (file, text) = (Place::file(path), read_text(path)?);
    let mut description = Description::default();
    description.distortion_limit = -1;
    let mut unnamed: Vec<&str> = Vec::new();
    let mut max_phrase_length = None;
    let mut section = None;
    for (line, number) in text.lines().zip(1..) {
        let (line, place) = (line.split('#').next().unwrap_or_default().trim(), file.line(number));
        if let Some(name) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
            section = Some(name.trim());
            continue;
        }
        match (section, &tokens(line).collect::<Vec<_>>()[..]) {
            (_, []) => {}
            (None, _) => return Err(place.error("expected a [section] of a moses.ini")),
            (Some("feature"), [kind, settings @ ..]) => {
                let mut spec = feature(kind, settings, path, &place)?;
                if spec.name.is_none() {
                    spec.name =
                        Some(format!("{kind}{}", unnamed.iter().filter(|&other| other == kind).count()));
                    unnamed.push(kind);
                }
                description.features.push(spec);
            }
            (Some("weight"), _) => {
                let (name, values) =
                    line.split_once('=').ok_or_else(|| place.error("expected `Name= weights`"))?;
                description.weights.push(Assignment::new(name.trim(), &values.into(), place)?);
            }
            (Some("distortion-limit" | "dl"), _) => description.distortion_limit = integer(line, &place)?,
            (Some("max-phrase-length"), _) => max_phrase_length = Some(integer(line, &place)?),
            (Some("input-factors" | "output-factors" | "inputtype"), ["0"])
            | (Some("search-algorithm"), ["0" | "1"])
            | (Some("mapping"), ["0", "T", "0"] | ["T", "0"]) => {}
            (Some(name), _) if EFFORT_SECTIONS.contains(&name) => {}
            (Some(name), _) => return Err(place.error(format!("`[{name}] {line}` is not supported"))),
        }
    }

    for spec in &mut description.features {
        if let (FeatureSpec::PHRASE_TABLE, Some(length)) = (spec.kind.as_str(), max_phrase_length) {
            spec.settings.insert("max_phrase_length".into(), length.into());
        }
        // Moses gives weights of 1 to a feature that has none.
        let name = spec.name.clone().unwrap_or_default();
        if !description.weights.iter().any(|given| given.name == name) {
            let table_scores = spec.settings.get("scores").and_then(Value::as_u64).unwrap_or(1);
            let count =
                if spec.kind == FeatureSpec::REORDERING { 6 } else { table_scores.min(10_000) as usize };
            description.weights.push(Assignment {
                is_sparse: false,
                name,
                values: vec![1.0; count],
                place: spec.place.clone(),
            });
        }
    }
    // The order in which Moses prints features: those with state come first.
    let stateful = [FeatureSpec::REORDERING, "distortion", FeatureSpec::LANGUAGE_MODEL];
    description.features.sort_by_key(|spec| !stateful.contains(&spec.kind.as_str()));
    description
        .feature(FeatureSpec::PHRASE_TABLE)?
        .ok_or_else(|| file.error("no phrase table in [feature]"))?;
    Ok(description)
}

fn feature(moses_kind: &str, settings: &[&str], ini: &Path, place: &Place) -> Result<FeatureSpec> {
    let Some(&(_, kind)) = KINDS.iter().find(|(name, _)| *name == moses_kind) else {
        let known = KINDS.map(|(name, _)| name).join(", ");
        return Err(place.error(format!("the feature `{moses_kind}` is not supported (these are: {known})")));
    };
    let mut spec = FeatureSpec { place: place.clone(), ..FeatureSpec::new(kind, None) };
    for (i, setting) in settings.iter().enumerate() {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        if settings[..i].iter().any(|earlier| earlier.split('=').next() == Some(key)) {
            return Err(place.error(format!("`{key}` is given twice")));
        }
        match (kind, key, value) {
            (_, "name", _) => spec.name = Some(value.into()),
            (_, "path", _) => spec.path = Some(locate(ini, value)),
            (_, "tuneable", "true" | "1" | "false" | "0") => spec.tuned = Some(matches!(value, "true" | "1")),
            (FeatureSpec::PHRASE_TABLE, "num-features" | "table-limit", _) => {
                let ours = if key == "table-limit" { "limit" } else { "scores" };
                spec.settings.insert(ours.into(), integer(value, place)?.into());
            }
            (FeatureSpec::REORDERING, "type", _) if is_msd_bidirectional_fe(value) => {}
            (FeatureSpec::REORDERING, "num-features", "6") => {}
            (_, "num-features", "1") if kind != FeatureSpec::REORDERING => {}
            (_, "factor" | "input-factor" | "output-factor" | "oov-feature", "0") => {}
            (_, "order" | "lazyken" | "load" | "cache-size", _) => {}
            _ => return Err(place.error(format!("`{setting}` is not supported for {moses_kind}"))),
        }
    }
    if kind == FeatureSpec::PHRASE_TABLE {
        spec.settings.entry("scores".into()).or_insert(4.into());
    }
    Ok(spec)
}

fn is_msd_bidirectional_fe(name: &str) -> bool {
    let name = name.strip_prefix("wbe-").or(name.strip_prefix("phrase-")).unwrap_or(name);
    name.strip_suffix("-allff").unwrap_or(name) == "msd-bidirectional-fe"
}

/// A path is relative to the ini file. As in Moses, its `.gz` may be left out.
fn locate(ini: &Path, name: &str) -> PathBuf {
    let path = ini.with_file_name("").join(name);
    let gzipped = path.with_added_extension("gz");
    if !path.exists() && gzipped.exists() { gzipped } else { path }
}

fn integer(text: &str, place: &Place) -> Result<i64> {
    text.parse().map_err(|_| place.error(format!("`{text}` is not a whole number")))
}
