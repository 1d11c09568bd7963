//! Word alignment.

use std::path::PathBuf;

use beamtune::{AlignOptions, Gold, SentencePairs, Symmetrization};
use pyo3::prelude::*;
use serde_json::json;

use crate::call::call;
use crate::convert::{Text, parse_or, to_json};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct AlignArguments {
    model: Option<PathBuf>,
    text: Option<String>,
    symmetrize: Option<String>,
    gold: Option<Text>,
    gold_base: Option<u8>,
    partial_gold: bool,
}

#[pyfunction]
pub fn align(
    source: Text,
    target: Text,
    arguments: AlignArguments,
    progress: &Bound<PyAny>,
) -> PyResult<String> {
    let AlignArguments { model, text, symmetrize, gold, gold_base, partial_gold } = arguments;
    let options = AlignOptions {
        model,
        text: match text {
            Some(modes) => Some(parse_or("text", Some(&modes), Default::default())?),
            None => None,
        },
        symmetrization: parse_or("symmetrize", symmetrize.as_deref(), Symmetrization::default())?,
        gold: gold.map(|links| Gold { links: links.into(), base: gold_base, is_partial: partial_gold }),
    };
    let pairs = SentencePairs::Sides { source: source.into(), target: target.into() };
    let aligned = call(progress, move |monitor| beamtune::align(&pairs, &options, monitor))?;
    to_json(&json!({"pairs": aligned.pairs, "score": aligned.score}))
}
