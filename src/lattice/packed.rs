//! K-best lists in a form that serde stores with every digit. Sparse names are stored once for each list.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Translation;
use crate::model::{SparseValues, Term};
use crate::text::Vocabulary;

/// A list for each sentence.
pub struct KBestLists(pub Vec<Vec<Translation>>);

/// Text, values, score, and sparse terms with the index of their names.
type Entry<'a> = (Cow<'a, str>, Cow<'a, [f64]>, f64, Option<(usize, Vec<(u32, f32)>)>);

#[derive(Serialize, Deserialize)]
struct Packed<'a>(Vec<Arc<Vocabulary>>, Vec<Entry<'a>>);

impl<'a> Packed<'a> {
    fn new(list: &'a [Translation]) -> Self {
        let mut tables: Vec<Arc<Vocabulary>> = Vec::new();
        let entries = list.iter().map(|Translation { text, values, sparse, score }| {
            let sparse = sparse.names().map(|names| {
                if tables.last().is_none_or(|last| !Arc::ptr_eq(last, names)) {
                    tables.push(names.clone());
                }
                (tables.len() - 1, sparse.terms().iter().map(|term| (term.id, term.value)).collect())
            });
            (text.into(), values.into(), *score, sparse)
        });
        let entries = entries.collect();
        Self(tables, entries)
    }
}

#[derive(Deserialize)]
#[serde(from = "Packed")]
struct Unpacked(Vec<Translation>);

impl From<Packed<'_>> for Unpacked {
    fn from(Packed(tables, entries): Packed) -> Self {
        let sparse = |(table, terms): (usize, Vec<(u32, f32)>)| {
            Some(SparseValues::new(
                tables.get(table)?,
                terms.into_iter().map(|(id, value)| Term { id, value }).collect(),
            ))
        };
        let translation = |(text, values, score, terms): Entry| Translation {
            text: text.into(),
            values: values.into(),
            sparse: terms.and_then(sparse).unwrap_or_default(),
            score,
        };
        Self(entries.into_iter().map(translation).collect())
    }
}

impl Serialize for KBestLists {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_seq(self.0.iter().map(|list| Packed::new(list)))
    }
}

impl<'de> Deserialize<'de> for KBestLists {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::<Unpacked>::deserialize(input)?.into_iter().map(|list| list.0).collect()))
    }
}
