//! Phrase-based beam search (Koehn, Och and Marcu 2003): a sentence and weights give a lattice.
//!
//! A [`System`] is loaded once. A [`Decoder`] adds weights and is cheap to make; all that depends on the
//! weights lives in it. Any number of threads can search with one decoder.
//!
//! | File | Question |
//! |---|---|
//! | `options` | How can each span of the sentence be translated? |
//! | `future` | What will the untranslated words cost? |
//! | `moves`, `queue` | Which extension of which hypothesis is tried next? |
//! | `beam` | How many are scored? |
//! | `stack` | Which of the results are kept, and which are merged? |
//! | `decoded` | What was found? |
//! | `lists` | Which translations are best, once whole ones can be scored? |
//! | `guide` | How is a search constrained or watched? |
//! | `forced` | How could a given translation be found? |
//! | `early` | Where did the search lose it? |
//! | `trace` | What happened to each hypothesis? |

mod beam;
mod decoded;
mod early;
mod forced;
mod future;
mod guide;
mod lists;
mod moves;
mod options;
mod queue;
mod stack;
mod trace;

use std::sync::{Arc, Mutex};

pub use decoded::Decoded;
pub use forced::Unreachable;
use guide::Guide;
pub use trace::{Fate, Traced};

use crate::error::{Error, Result};
use crate::features::{Features, SurfaceFeatures};
use crate::io::tokens;
use crate::model::{Description, Model, Weights};
use crate::text::Coverage;

/// A model with its tables loaded and its features built.
pub struct System {
    /// What it consists of.
    pub description: Description,
    /// Its tables.
    pub model: Arc<Model>,
    features: Features,
    surfaces: SurfaceFeatures,
    has_sparse_features: bool,
    weight_count: usize,
}

impl System {
    /// Loads the tables that `description` names.
    pub fn load(description: Description) -> Result<Arc<Self>> {
        crate::features::weights(&description)?;
        Model::load(&description).and_then(|model| Self::new(description, Arc::new(model)))
    }

    /// Takes those tables already loaded.
    pub fn new(description: Description, model: Arc<Model>) -> Result<Arc<Self>> {
        let weights = crate::features::weights(&description)?;
        Ok(Arc::new(Self {
            features: Features::new(&description, &model)?,
            surfaces: SurfaceFeatures::of(&description)?,
            has_sparse_features: weights.has_sparse_features(),
            weight_count: weights.values.len(),
            description,
            model,
        }))
    }

    /// The beam to search it with, unless the user names one.
    pub fn default_beam(&self) -> usize {
        self.description.beam.unwrap_or(DEFAULT_BEAM)
    }

    /// Whether it has features that are scored only after the search.
    pub fn reranks(&self) -> bool {
        !self.surfaces.is_empty()
    }
}

/// The hypotheses kept per stack unless the user or the model says otherwise.
pub const DEFAULT_BEAM: usize = 100;
/// The widest beam.
pub const MAX_BEAM: usize = 1_000_000;

/// The longest k-best list.
pub const MAX_K_BEST: usize = 1_000_000;

/// The most tokens in a sentence. At the default beam, searching so many takes about a gigabyte.
pub const MAX_SENTENCE: usize = 50_000;

/// Says why a line of tokens is too long to be searched, if it is.
pub fn check_length(line: &str) -> std::result::Result<(), String> {
    match tokens(line).count() {
        ..=MAX_SENTENCE => Ok(()),
        count => Err(format!(
            "{count} tokens in one line; the limit is {MAX_SENTENCE}, with one sentence in each line"
        )),
    }
}

/// A system with weights, ready to translate.
pub struct Decoder {
    system: Arc<System>,
    weights: Weights,
    beam: usize,
    distortion_limit: u32,
    table_limit: usize,
    longest_phrase: usize,
    /// Memory, and options already scored, that earlier searches left for later ones.
    idle: Mutex<Vec<beam::Search>>,
    /// The rows within the table limit, for source phrases with very many.
    shortlists: Mutex<hashbrown::HashMap<u32, Vec<u32>>>,
}

impl Decoder {
    /// A decoder that keeps `beam` hypotheses per stack.
    pub fn new(system: &Arc<System>, weights: &Weights, beam: usize) -> Result<Self> {
        if weights.values.len() != system.weight_count {
            let (given, needed) = (weights.values.len(), system.weight_count);
            return Err(Error::Refused(format!("the model takes {needed} weights, not {given}")));
        }
        if let Some((name, _)) = weights.sparse.iter().next().filter(|_| !system.has_sparse_features) {
            return Err(Error::Refused(format!(
                "`{name}` has a weight, but the model has no sparse features"
            )));
        }
        if !(1..=MAX_BEAM).contains(&beam) {
            return Err(Error::Refused(format!("the beam must be from 1 to {MAX_BEAM}")));
        }
        let (_, table) = system.description.phrase_table()?;
        let distortion_limit = u32::try_from(system.description.distortion_limit).unwrap_or(u32::MAX);
        Ok(Self {
            system: system.clone(),
            weights: weights.clone(),
            beam,
            distortion_limit: distortion_limit.min(Coverage::WINDOW),
            table_limit: if table.limit == 0 { usize::MAX } else { table.limit },
            longest_phrase: table.max_phrase_length.min(system.model.table.longest_source()),
            idle: Mutex::default(),
            shortlists: Mutex::default(),
        })
    }

    /// The same decoder, with jumps as long as any search allows.
    pub fn without_distortion_limit(self) -> Self {
        Self { distortion_limit: Coverage::WINDOW, ..self }
    }

    /// The same decoder, which sees every translation of a phrase that the table has.
    pub fn without_table_limit(self) -> Self {
        Self { table_limit: usize::MAX, idle: Mutex::default(), ..self }
    }

    /// A user's line as the model's tokens, which is what `translate` and `search` take.
    pub fn prepare<'s>(&self, line: &'s str) -> std::borrow::Cow<'s, str> {
        self.system.model.text.prepare(crate::text::Side::Source, line)
    }

    /// A reference as the model's tokens, which is what `force` takes.
    pub fn prepare_target<'s>(&self, line: &'s str) -> std::borrow::Cow<'s, str> {
        self.system.model.text.prepare(crate::text::Side::Target, line)
    }

    /// A line of target tokens as the user reads it.
    pub fn restore(&self, tokens: String) -> String {
        self.system.model.text.restore(tokens)
    }

    /// The best translation of a line of tokens.
    pub fn translate(&self, line: &str) -> String {
        if self.system.reranks() {
            return self.search(line).k_best(1).pop().unwrap_or_default().text;
        }
        let decoded = self.run_freely(line, false, &mut ());
        decoded.text(&decoded.best())
    }

    /// Searches, and keeps every way to each hypothesis, as k-best lists need.
    pub fn search<'s>(&'s self, line: &'s str) -> Decoded<'s> {
        self.run_freely(line, true, &mut ())
    }

    fn run<'s>(
        &'s self,
        line: &'s str,
        keep_recombined: bool,
        guide: &mut impl Guide,
    ) -> Option<Decoded<'s>> {
        let sentence: Vec<&str> = tokens(line).collect();
        let mut search = self.idle.lock().ok().and_then(|mut idle| idle.pop()).unwrap_or_default();
        if search.run(self, &sentence, keep_recombined, guide) {
            return Some(Decoded::new(self, sentence, search));
        }
        self.recycle(search);
        None
    }

    fn run_freely<'s>(&'s self, line: &'s str, keep_recombined: bool, guide: &mut impl Guide) -> Decoded<'s> {
        self.run(line, keep_recombined, guide)
            .expect("every word has an option, so a free search always ends")
    }

    fn recycle(&self, search: beam::Search) {
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(search);
        }
    }
}
