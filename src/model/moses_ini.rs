//! Reads a `moses.ini`.
//!
//! A setting that would change Moses' scores and has no counterpart here is refused, and the message names it.

use std::path::{Path, PathBuf};

use super::phrase_table::REORDERING_SCORES;
use super::{Description, FeatureSpec, NamedWeights};
use crate::error::{Place, Result};
use crate::io::yaml::Value;
use crate::io::{read_text, tokens};

/// Each of Moses' feature types that is supported, with the kind of feature that it is here.
const KINDS: [(&str, &str); 7] = [
    ("PhraseDictionaryMemory", FeatureSpec::PHRASE_TABLE),
    ("LexicalReordering", FeatureSpec::REORDERING),
    ("KENLM", FeatureSpec::LANGUAGE_MODEL),
    ("Distortion", "distortion"),
    ("WordPenalty", "word-count"),
    ("PhrasePenalty", "phrase-count"),
    ("UnknownWordPenalty", "unknown-words"),
];

/// Sections that say how hard Moses searches. `--beam` and `--threads` replace them.
const EFFORT_SECTIONS: &[&str] =
    &["stack", "s", "beam-threshold", "b", "cube-pruning-pop-limit", "cbp", "n-best-factor", "threads", "th"];

/// Sections that only say what Moses writes to its log and to further files.
const OUTPUT_SECTIONS: &[&str] = &[
    "verbose",
    "v",
    "description",
    "n-best-list",
    "labeled-n-best-list",
    "print-alignment-info-in-n-best",
    "include-segmentation-in-n-best",
    "alignment-output-file",
    "output-search-graph",
    "osg",
    "output-word-graph",
    "owg",
    "output-unknowns",
    "translation-details",
    "T",
];

/// Moses' switches that are off by default. One is on if it has no value.
const SWITCHES: &[&str] = &[
    "drop-unknown",
    "du",
    "mark-unknown",
    "mu",
    "monotone-at-punctuation",
    "mp",
    "minimum-bayes-risk",
    "mbr",
    "lminimum-bayes-risk",
    "lmbr",
    "consensus-decoding",
    "con",
    "early-distortion-cost",
    "edc",
    "disable-discarding",
    "dd",
    "continue-partial-translation",
    "cpt",
    "report-segmentation",
    "t",
    "report-all-factors",
    "print-alignment-info",
    "print-id",
    "output-hypo-score",
];

/// A bound on the default weights of one feature. It keeps a huge `num-features`, which is refused later, from
/// exhausting memory.
const MAX_DEFAULT_WEIGHTS: u64 = 10_000;

/// One line of a section. A section without lines is a single setting whose line is empty.
struct Setting<'a> {
    section: &'a str,
    line: &'a str,
    place: Place,
}

/// Reads the description of a model from a `moses.ini`.
pub(super) fn read(path: &Path) -> Result<Description> {
    let file = Place::file(path);
    let text = read_text(path)?;
    let mut description = Description::default();
    // Moses sets no distortion limit unless the file gives one.
    description.distortion_limit = -1;
    // Moses names a feature that has no name by its type and a number, such as `Distortion0`.
    let mut unnamed_types: Vec<&str> = Vec::new();
    let mut max_phrase_length = None;
    for Setting { section, line, place } in split_settings(&text, &file)? {
        let words: Vec<&str> = tokens(line).collect();
        match (section, words.as_slice()) {
            ("feature" | "weight" | "distortion-limit" | "dl" | "max-phrase-length", []) => {}
            ("feature", [moses_kind, settings @ ..]) => {
                let mut spec = parse_feature(moses_kind, settings, path, &place)?;
                if spec.name.is_none() {
                    let index = unnamed_types.iter().filter(|&other| other == moses_kind).count();
                    spec.name = Some(format!("{moses_kind}{index}"));
                    unnamed_types.push(moses_kind);
                }
                description.features.push(spec);
            }
            ("weight", _) => {
                let (name, values) =
                    line.split_once('=').ok_or_else(|| place.error("expected `Name= weights`"))?;
                description.weights.push(NamedWeights::new(name.trim(), &values.into(), place)?);
            }
            ("distortion-limit" | "dl", _) => description.distortion_limit = parse_integer(line, &place)?,
            ("max-phrase-length", _) => max_phrase_length = Some(parse_integer(line, &place)?),
            _ if changes_nothing(section, &words) => {}
            (_, []) => return Err(place.error(format!("`[{section}]` is not supported"))),
            _ => return Err(place.error(format!("`[{section}] {line}` is not supported"))),
        }
    }

    for spec in &mut description.features {
        if let Some(length) = max_phrase_length
            && spec.kind == FeatureSpec::PHRASE_TABLE
        {
            spec.settings.insert("max_phrase_length".into(), length.into());
        }
        let name = spec.name.clone().unwrap_or_default();
        if !description.weights.iter().any(|given| given.name == name) {
            description.weights.push(default_weights(name, spec));
        }
    }
    // Moses prints the features that have state first, and k-best lists follow its order.
    let stateful = [FeatureSpec::REORDERING, "distortion", FeatureSpec::LANGUAGE_MODEL];
    description.features.sort_by_key(|spec| !stateful.contains(&spec.kind.as_str()));
    if description.feature(FeatureSpec::PHRASE_TABLE)?.is_none() {
        return Err(file.error("no phrase table in [feature]"));
    }
    Ok(description)
}

/// Lists the file's settings, without comments and blank lines.
fn split_settings<'a>(text: &'a str, file: &Place) -> Result<Vec<Setting<'a>>> {
    let mut settings: Vec<Setting> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let place = file.line(number);
        let line = line.split('#').next().unwrap_or_default().trim();
        if let Some((name, value)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            settings.push(Setting { section: name.trim(), line: value.trim(), place });
        } else if !line.is_empty() {
            let section =
                settings.last().ok_or_else(|| place.error("expected a [section] of a moses.ini"))?.section;
            settings.pop_if(|heading| heading.line.is_empty());
            settings.push(Setting { section, line, place });
        }
    }
    Ok(settings)
}

/// Whether a setting leaves Moses' translations and scores as they are here.
fn changes_nothing(section: &str, words: &[&str]) -> bool {
    match (section, words) {
        ("input-factors" | "output-factors" | "inputtype", [] | ["0"])
        | ("search-algorithm", [] | ["0" | "1"])
        | ("xml-input" | "xi", ["pass-through"])
        | ("mapping", [] | ["0", "T", "0"] | ["T", "0"]) => true,
        (_, [value]) if SWITCHES.contains(&section) => {
            ["0", "false", "no", "n"].contains(&value.to_lowercase().as_str())
        }
        _ => EFFORT_SECTIONS.contains(&section) || OUTPUT_SECTIONS.contains(&section),
    }
}

/// The weights that Moses gives to a feature that has none in the file: 1 for each of its values.
fn default_weights(name: String, spec: &FeatureSpec) -> NamedWeights {
    let count = if spec.kind == FeatureSpec::REORDERING {
        REORDERING_SCORES
    } else {
        spec.settings.get("scores").and_then(Value::as_u64).unwrap_or(1).min(MAX_DEFAULT_WEIGHTS) as usize
    };
    NamedWeights { name, values: vec![1.0; count], place: spec.place.clone(), is_sparse: false }
}

/// Parses a line of the `[feature]` section, which is a type followed by `key=value` settings.
fn parse_feature(moses_kind: &str, settings: &[&str], ini: &Path, place: &Place) -> Result<FeatureSpec> {
    let Some(&(_, kind)) = KINDS.iter().find(|(name, _)| *name == moses_kind) else {
        let known = KINDS.map(|(name, _)| name).join(", ");
        return Err(place.error(format!("the feature `{moses_kind}` is not supported (these are: {known})")));
    };
    let mut spec = FeatureSpec { place: place.clone(), ..FeatureSpec::new(kind, None) };
    for (index, setting) in settings.iter().enumerate() {
        let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
        if settings[..index].iter().any(|earlier| earlier.split('=').next() == Some(key)) {
            return Err(place.error(format!("`{key}` is given twice")));
        }
        match (kind, key, value) {
            (_, "name", _) => spec.name = Some(value.into()),
            (_, "path", _) => spec.path = Some(resolve_path(ini, value)),
            (_, "tuneable", "true" | "1" | "false" | "0") => spec.tuned = Some(matches!(value, "true" | "1")),
            (FeatureSpec::PHRASE_TABLE, "num-features" | "table-limit", _) => {
                let our_key = if key == "table-limit" { "limit" } else { "scores" };
                spec.settings.insert(our_key.into(), parse_integer(value, place)?.into());
            }
            // The remaining settings are accepted where they change no score.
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

/// Whether this is one of Moses' names for the one type of reordering model that is supported.
fn is_msd_bidirectional_fe(name: &str) -> bool {
    let name = name.strip_prefix("wbe-").or(name.strip_prefix("phrase-")).unwrap_or(name);
    name.strip_suffix("-allff").unwrap_or(name) == "msd-bidirectional-fe"
}

/// Resolves a path against the folder of the ini file. As in Moses, a final `.gz` may be left out.
fn resolve_path(ini: &Path, name: &str) -> PathBuf {
    let path = ini.with_file_name("").join(name);
    let gzipped = path.with_added_extension("gz");
    if !path.exists() && gzipped.exists() { gzipped } else { path }
}

fn parse_integer(text: &str, place: &Place) -> Result<i64> {
    text.parse().map_err(|_| place.error(format!("`{text}` is not a whole number")))
}
