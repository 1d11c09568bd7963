//! Metrics, significance, result tables and consensus translations.

mod commands;
#[path = "../common/mod.rs"]
mod common;
mod consensus;
mod metrics;
mod real_data;
mod sacrebleu;
mod variants;
