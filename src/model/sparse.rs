//! Sparse features: there may be millions, a translation has a few, and each is known by its name.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use serde::{Deserialize, Serialize};

use crate::text::Vocabulary;

/// The value of the feature that has this number in some vocabulary of names.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Term {
    /// The feature.
    pub id: u32,
    /// Its value.
    pub value: f32,
}

impl Term {
    /// Sorts terms, adds up those of one feature, and drops zeros.
    pub fn tidy(terms: &mut Vec<Self>) {
        terms.sort_by_key(|term| term.id);
        terms.dedup_by(|next, kept| {
            kept.value += if next.id == kept.id { next.value } else { 0.0 };
            next.id == kept.id
        });
        terms.retain(|term| term.value != 0.0);
    }

    /// The tidy terms `a - b`.
    pub fn subtract(a: &[Self], b: &[Self]) -> Vec<Self> {
        let negated = b.iter().map(|&term| Self { value: -term.value, ..term });
        let mut terms = a.iter().copied().chain(negated).collect();
        Self::tidy(&mut terms);
        terms
    }
}

/// The sparse values of one translation. Those of one list differ little, so each keeps only its difference.
#[derive(Clone, Debug, Default)]
pub struct SparseValues {
    pub(crate) common: Option<Arc<Common>>,
    pub(crate) difference: Box<[Term]>,
}

/// What translations that were made together share.
#[derive(Debug)]
pub(crate) struct Common {
    pub names: Arc<Vocabulary>,
    pub terms: Vec<Term>,
}

impl SparseValues {
    /// The values of features that are numbered as in `names`.
    pub fn new(names: &Arc<Vocabulary>, terms: Vec<Term>) -> Self {
        Self::beside(&Arc::new(Common { names: names.clone(), terms: Vec::new() }), terms)
    }

    pub(crate) fn beside(common: &Arc<Common>, difference: Vec<Term>) -> Self {
        let has_terms = !(common.terms.is_empty() && difference.is_empty());
        Self { common: has_terms.then(|| common.clone()), difference: difference.as_slice().into() }
    }

    /// The names that the [`terms`](Self::terms) refer to, if there are any.
    pub fn names(&self) -> Option<&Arc<Vocabulary>> {
        self.common.as_ref().map(|common| &common.names)
    }

    /// The values that are not 0.
    pub fn terms(&self) -> Vec<Term> {
        let mut terms = [self.common.as_ref().map_or(&[][..], |it| &it.terms), &self.difference].concat();
        Term::tidy(&mut terms);
        terms
    }

    /// The same, by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        let named = |term: Term| Some((self.names()?.word(term.id), term.value));
        self.terms().into_iter().filter_map(named)
    }
}

impl PartialEq for SparseValues {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

/// The weights of sparse features. A feature that has none has the weight 0.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SparseWeights {
    names: Arc<Vocabulary>,
    values: Arc<Vec<f64>>,
}

impl SparseWeights {
    /// A feature's weight.
    #[inline]
    pub fn get(&self, name: &str) -> f64 {
        self.names.find(name).map_or(0.0, |id| self.values[id as usize])
    }

    /// Sets a feature's weight.
    pub fn set(&mut self, name: &str, weight: f64) {
        let (id, values) = (Arc::make_mut(&mut self.names).intern(name), Arc::make_mut(&mut self.values));
        values.resize(self.names.len(), 0.0);
        values[id as usize] = weight;
    }

    /// The weights that are not 0.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.names.words().zip(self.values.iter().copied()).filter(|&(_, weight)| weight != 0.0)
    }

    /// The same, from the greatest magnitude down.
    pub fn strongest(&self) -> Vec<(&str, f64)> {
        let mut all: Vec<_> = self.iter().collect();
        all.sort_unstable_by(|a, b| b.1.abs().total_cmp(&a.1.abs()).then(a.0.cmp(b.0)));
        all
    }

    /// What these values add to the model score.
    pub fn dot<'a>(&self, values: impl Iterator<Item = (&'a str, f32)>) -> f64 {
        values.map(|(name, value)| self.get(name) * f64::from(value)).sum()
    }

    /// The names by number.
    pub fn names(&self) -> &Arc<Vocabulary> {
        &self.names
    }

    /// The weights by number.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The same features with other weights.
    pub fn with_values(&self, values: Vec<f64>) -> Self {
        Self { names: self.names.clone(), values: values.into() }
    }

    /// The same weights, numbered as in `names`. Features that it lacks come after its own.
    pub fn numbered_as(&self, names: &Arc<Vocabulary>) -> Self {
        if Arc::ptr_eq(names, &self.names) {
            return self.clone();
        }
        let (mut names, mut values) = (names.clone(), vec![0.0; names.len()]);
        for (name, weight) in self.iter() {
            let id = names.find(name).unwrap_or_else(|| Arc::make_mut(&mut names).intern(name));
            values.resize(names.len(), 0.0);
            values[id as usize] = weight;
        }
        Self { names, values: values.into() }
    }

    /// These weights and `other`, numbered alike.
    pub(super) fn beside(&self, other: &Self) -> [Self; 2] {
        let ours = self.numbered_as(&other.names);
        let theirs = other.numbered_as(&ours.names);
        [ours, theirs]
    }
}

impl PartialEq for SparseWeights {
    fn eq(&self, other: &Self) -> bool {
        self.strongest() == other.strongest()
    }
}

/// Counts features by name, for one translation after another.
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

    /// Adds 1 to each feature that is named, however often it is. A name comes in pieces.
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

    /// What was added since the last [`take`](Self::take).
    pub fn iter(&self) -> impl Iterator<Item = (&str, f32)> {
        self.terms.iter().map(|term| (self.names.word(term.id), term.value))
    }

    /// Ends one translation, and returns its terms.
    pub fn take(&mut self) -> Vec<Term> {
        std::mem::take(&mut self.terms)
    }

    /// Every name so far.
    pub fn names(&self) -> &Vocabulary {
        &self.names
    }

    /// Gives their names to rows of terms that were taken.
    pub fn finish(self, rows: impl IntoIterator<Item = Vec<Term>>) -> impl Iterator<Item = SparseValues> {
        let mut rows = rows.into_iter().peekable();
        let first = Term::subtract(rows.peek().map_or(&[], Vec::as_slice), &[]);
        let common = Arc::new(Common { names: self.names.into(), terms: first });
        rows.map(move |terms| SparseValues::beside(&common, Term::subtract(&terms, &common.terms)))
    }
}
