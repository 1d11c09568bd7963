//! The values of sparse features.
//!
//! A model may have millions of sparse features. A translation has only a few, and each is known by its name.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use crate::text::Vocabulary;

/// One entry of a sparse feature vector.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    /// The feature's id in a vocabulary of feature names.
    pub id: u32,
    /// The feature's value.
    pub value: f32,
}

impl Term {
    /// Sorts terms by id, adds up the terms of each feature, and drops those that are 0.
    pub fn sort_and_merge(terms: &mut Vec<Self>) {
        terms.sort_by_key(|term| term.id);
        terms.dedup_by(|next, kept| {
            let is_same_feature = next.id == kept.id;
            if is_same_feature {
                kept.value += next.value;
            }
            is_same_feature
        });
        terms.retain(|term| term.value != 0.0);
    }

    /// Returns the vector `left - right`, sorted by id and without zeros.
    pub fn subtract(left: &[Self], right: &[Self]) -> Vec<Self> {
        let negated = right.iter().map(|&term| Self { value: -term.value, ..term });
        let mut terms = left.iter().copied().chain(negated).collect();
        Self::sort_and_merge(&mut terms);
        terms
    }
}

/// The sparse feature values of one translation.
///
/// The translations in a k-best list differ little. They share one base vector, and each holds only its
/// difference from that.
#[derive(Clone, Debug, Default)]
pub struct SparseValues {
    /// The base vector. It is `None` if both it and the difference are empty.
    pub(crate) base: Option<Arc<SparseBase>>,
    pub(crate) difference: Box<[Term]>,
}

/// The feature names and the base vector that the translations of one list share.
#[derive(Debug)]
pub(crate) struct SparseBase {
    pub names: Arc<Vocabulary>,
    pub terms: Vec<Term>,
}

impl SparseValues {
    /// Makes the values from terms whose ids refer to `names`.
    pub fn new(names: &Arc<Vocabulary>, terms: Vec<Term>) -> Self {
        Self::from_difference(&Arc::new(SparseBase { names: names.clone(), terms: Vec::new() }), terms)
    }

    /// Makes the values that are the sum of a shared base vector and `difference`.
    pub(crate) fn from_difference(base: &Arc<SparseBase>, difference: Vec<Term>) -> Self {
        let has_terms = !(base.terms.is_empty() && difference.is_empty());
        Self { base: has_terms.then(|| base.clone()), difference: difference.as_slice().into() }
    }

    /// Returns the names that the [`terms`](Self::terms) refer to, if there are any terms.
    pub fn names(&self) -> Option<&Arc<Vocabulary>> {
        self.base.as_ref().map(|base| &base.names)
    }

    /// Returns the values that are not 0, in order of id.
    pub fn terms(&self) -> Vec<Term> {
        let base_terms: &[Term] = match &self.base {
            Some(base) => &base.terms,
            None => &[],
        };
        let mut terms = [base_terms, &self.difference].concat();
        Term::sort_and_merge(&mut terms);
        terms
    }

    /// Iterates over the values that are not 0, each with its feature's name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        let with_name = |term: Term| Some((self.names()?.word(term.id), term.value));
        self.terms().into_iter().filter_map(with_name)
    }
}

impl PartialEq for SparseValues {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

/// Collects the values of sparse features by name, for one translation after another.
#[derive(Default)]
pub struct SparseCounter {
    names: Vocabulary,
    terms: Vec<Term>,
}

impl SparseCounter {
    /// Adds to a feature's value.
    pub fn add(&mut self, name: &str, value: f32) {
        self.terms.push(Term { id: self.names.intern(name), value });
    }

    /// Adds 1 to each feature in `names`, even if it is named several times.
    ///
    /// A name is given as four pieces, which are joined here so that the caller need not allocate a string.
    pub fn add_once_each<'a>(&mut self, names: impl Iterator<Item = [&'a str; 4]>) {
        let mut name = String::new();
        let intern = |pieces| {
            name.clear();
            name.extend(pieces);
            self.names.intern(&name)
        };
        let mut ids: Vec<u32> = names.map(intern).collect();
        ids.sort_unstable();
        ids.dedup();
        self.terms.extend(ids.into_iter().map(|id| Term { id, value: 1.0 }));
    }

    /// Iterates over the values that were added since the last [`take`](Self::take).
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.terms.iter().map(|term| (self.names.word(term.id), term.value))
    }

    /// Ends one translation, and returns its terms.
    pub fn take(&mut self) -> Vec<Term> {
        std::mem::take(&mut self.terms)
    }

    /// The names of all features that have been counted so far.
    pub fn names(&self) -> &Vocabulary {
        &self.names
    }

    /// Turns what [`take`](Self::take) returned for each translation into its [`SparseValues`].
    ///
    /// The first translation serves as the base vector of all.
    pub fn finish(self, rows: impl IntoIterator<Item = Vec<Term>>) -> impl Iterator<Item = SparseValues> {
        let mut rows = rows.into_iter().peekable();
        let mut base_terms = rows.peek().cloned().unwrap_or_default();
        Term::sort_and_merge(&mut base_terms);
        let base = Arc::new(SparseBase { names: self.names.into(), terms: base_terms });
        rows.map(move |terms| SparseValues::from_difference(&base, Term::subtract(&terms, &base.terms)))
    }
}
