//! Phrase-based beam search (Koehn, Och and Marcu 2003), which turns a sentence into a lattice of translations.
//!
//! A [`System`] is a model that has been loaded once. A [`Decoder`] adds weights to it and is cheap to make.
//! Everything that depends on the weights lives in the decoder, and any number of threads can search with one.
//!
//! Each file imports only from those above it in this table.
//!
//! | File | The question that it answers |
//! |---|---|
//! | `limits` | How large may a sentence, a beam or a list be? |
//! | `rescorers` | How does a program's own code rerank k-best lists? |
//! | `system`, `weighted_system` | Which model, weights and settings does a search use? |
//! | `options`, `sources` | How can each span of the sentence be translated? |
//! | `future_cost` | What will the untranslated words cost? |
//! | `hypothesis`, `stack` | Which partial translations are kept, and which are recombined? |
//! | `source_order`, `constraint` | How is a search restricted or observed? |
//! | `context` | What is known while a stack is filled? |
//! | `bucket_queue`, `moves` | Which extension of which hypothesis is tried next? |
//! | `prefix_options`, `prefix_stacks` | How is a typed start of the translation produced? |
//! | `beam` | How many extensions are scored, and in which order are the stacks filled? |
//! | `decoded` | What was found? |
//! | `target_tokens` | Which tokens does a derivation give? |
//! | `k_best_lists` | Which translations are best, once whole ones can be scored? |
//! | `confidence`, `evidence` | How likely is each word to be right? |
//! | `describe` | What text does a derivation give? |
//! | `decoder` | How is a search started? |
//! | `word_by_word` | What is the translation of a whole line? |
//! | `forced` | How can a given translation be derived? |
//! | `early_update` | Where did the search lose a given translation? |
//! | `trace` | What happened to each hypothesis? |

mod beam;
mod bucket_queue;
mod confidence;
mod constraint;
mod context;
mod decoded;
mod decoder;
mod describe;
mod early_update;
mod evidence;
mod forced;
mod future_cost;
mod hypothesis;
mod k_best_lists;
mod limits;
mod moves;
mod options;
mod prefix_options;
mod prefix_stacks;
mod rescorers;
mod shown_options;
mod source_order;
mod sources;
mod stack;
mod system;
mod target_tokens;
mod trace;
mod weighted_system;
mod word_by_word;

pub use confidence::{ConfidenceModel, Evidence, JudgedToken};
pub use decoded::Decoded;
pub use decoder::Decoder;
pub use forced::Unreachable;
pub use limits::{DEFAULT_BEAM, MAX_BEAM, MAX_K_BEST, MAX_SENTENCE, check_length};
pub use rescorers::{Rescorable, Rescorers};
pub use system::System;
pub use target_tokens::PathWriter;
pub use trace::{Fate, TracedHypothesis};
pub(crate) use word_by_word::best_combinations;
