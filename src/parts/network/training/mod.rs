//! Trains a [`Network`](super::table::Network) by noise-contrastive estimation (Gutmann and Hyvärinen 2010).
//!
//! The network learns to tell each real word from negative samples that are drawn out of context: another
//! move, or another translation of the source word (Zhang et al. 2015). So it spends none of its capacity on
//! what the phrase table already knows.

mod ensemble;
mod examples;
mod layers;
mod trainer;

pub use ensemble::learn;
