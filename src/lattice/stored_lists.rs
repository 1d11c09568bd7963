//! K-best lists in the form in which serde stores them, with every digit.
//!
//! The candidates of a list share the names of their sparse features and the terms that they have in common, so
//! these are stored once for each list. The stored form consists of arrays, which are tuples here.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::candidate::Candidate;
use crate::model::{SparseBase, SparseValues, Term};
use crate::text::Vocabulary;

/// A k-best list for each sentence.
pub struct KBestLists(pub Vec<Vec<Candidate>>);

/// The id and the value of each sparse term.
type StoredTerms = Vec<(u32, f32)>;

/// The index of the part that a candidate shares with others, and the terms in which it differs from that part.
type StoredSparse = (usize, StoredTerms);

/// A candidate's text, dense values, score and sparse values.
type StoredCandidate<'a> = (Cow<'a, str>, Cow<'a, [f64]>, f64, Option<StoredSparse>);

#[derive(Serialize, Deserialize)]
#[serde(rename = "Packed")]
struct StoredList<'a>(
    /// The feature names of each shared part.
    Vec<Arc<Vocabulary>>,
    /// The candidates.
    Vec<StoredCandidate<'a>>,
    /// The terms of each shared part.
    #[serde(default)]
    Vec<StoredTerms>,
);

impl<'a> StoredList<'a> {
    fn new(list: &'a [Candidate]) -> Self {
        let mut shared_parts: Vec<&Arc<SparseBase>> = Vec::new();
        let mut candidates = Vec::with_capacity(list.len());
        for Candidate { text, values, sparse, score } in list {
            let mut stored_sparse = None;
            if let Some(shared) = &sparse.base {
                if shared_parts.last().is_none_or(|last| !Arc::ptr_eq(last, shared)) {
                    shared_parts.push(shared);
                }
                stored_sparse = Some((shared_parts.len() - 1, store_terms(&sparse.difference)));
            }
            candidates.push((text.into(), values.into(), *score, stored_sparse));
        }
        let names = shared_parts.iter().map(|shared| shared.names.clone()).collect();
        let terms = shared_parts.iter().map(|shared| store_terms(&shared.terms)).collect();
        Self(names, candidates, terms)
    }
}

/// A list that has been read back. Converting each list as it is read keeps only one stored list in memory.
#[derive(Deserialize)]
#[serde(from = "StoredList")]
struct LoadedList(Vec<Candidate>);

impl From<StoredList<'_>> for LoadedList {
    fn from(StoredList(names, candidates, shared_terms): StoredList) -> Self {
        let mut shared_terms = shared_terms.into_iter().map(load_terms);
        let shared_parts: Vec<_> = names
            .into_iter()
            .map(|names| Arc::new(SparseBase { names, terms: shared_terms.next().unwrap_or_default() }))
            .collect();
        let load_sparse = |(index, difference): StoredSparse| {
            Some(SparseValues::from_difference(shared_parts.get(index)?, load_terms(difference)))
        };
        let load_candidate = |(text, values, score, sparse): StoredCandidate| Candidate {
            text: text.into(),
            values: values.into(),
            sparse: sparse.and_then(load_sparse).unwrap_or_default(),
            score,
        };
        Self(candidates.into_iter().map(load_candidate).collect())
    }
}

fn store_terms(terms: &[Term]) -> StoredTerms {
    terms.iter().map(|term| (term.id, term.value)).collect()
}

fn load_terms(terms: StoredTerms) -> Vec<Term> {
    terms.into_iter().map(|(id, value)| Term { id, value }).collect()
}

impl Serialize for KBestLists {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(|list| StoredList::new(list)))
    }
}

impl<'de> Deserialize<'de> for KBestLists {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let lists = Vec::<LoadedList>::deserialize(deserializer)?;
        Ok(Self(lists.into_iter().map(|LoadedList(list)| list).collect()))
    }
}
