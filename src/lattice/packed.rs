//! K-best lists in a form that serde stores with every digit. Sparse names are stored once for each list.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Candidate;
use crate::model::{Common, SparseValues, Term};
use crate::text::Vocabulary;

/// A list for each sentence.
pub struct KBestLists(pub Vec<Vec<Candidate>>);

type Terms = Vec<(u32, f32)>;

/// Text, values, score, and sparse terms with the index of what they share with others.
type Entry<'a> = (Cow<'a, str>, Cow<'a, [f64]>, f64, Option<(usize, Terms)>);

/// The shared names, the entries, and the shared terms.
#[derive(Serialize, Deserialize)]
struct Packed<'a>(Vec<Arc<Vocabulary>>, Vec<Entry<'a>>, #[serde(default)] Vec<Terms>);

impl<'a> Packed<'a> {
    fn new(list: &'a [Candidate]) -> Self {
        let pairs = |terms: &[Term]| terms.iter().map(|term| (term.id, term.value)).collect();
        let mut shared: Vec<&Arc<Common>> = Vec::new();
        let entries = list.iter().map(|Candidate { text, values, sparse, score }| {
            let sparse = sparse.common.as_ref().map(|common| {
                if shared.last().is_none_or(|last| !Arc::ptr_eq(last, common)) {
                    shared.push(common);
                }
                (shared.len() - 1, pairs(&sparse.difference))
            });
            (text.into(), values.into(), *score, sparse)
        });
        let entries = entries.collect();
        let (names, terms) = shared.iter().map(|it| (it.names.clone(), pairs(&it.terms))).unzip();
        Self(names, entries, terms)
    }
}

#[derive(Deserialize)]
#[serde(from = "Packed")]
struct Unpacked(Vec<Candidate>);

impl From<Packed<'_>> for Unpacked {
    fn from(Packed(names, entries, shared): Packed) -> Self {
        let terms = |pairs: Terms| pairs.into_iter().map(|(id, value)| Term { id, value }).collect();
        let mut shared = shared.into_iter().map(terms);
        let common = |names| Arc::new(Common { names, terms: shared.next().unwrap_or_default() });
        let shared: Vec<_> = names.into_iter().map(common).collect();
        let sparse =
            |(index, own): (usize, Terms)| Some(SparseValues::beside(shared.get(index)?, terms(own)));
        let translation = |(text, values, score, terms): Entry| Candidate {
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
