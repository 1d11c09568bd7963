//! The aligner of the `align` command, which makes the most of little text.
//!
//! Like the one that training uses, it has two hidden Markov models with fertility that are trained to agree
//! (`models`). It differs in backing off from words to their first letters (`forms`, `translations`), in comparing
//! spellings (`spelling`), and in jumps that depend on the words (`jumps`). It learns from a corpus (`schedule`) or
//! from a phrase table (`stored`). Its constants were chosen on the development sets of XL-WA (Martelli et al. 2023).

mod forms;
mod jumps;
mod models;
mod pair;
mod schedule;
mod spelling;
mod stored;
mod translations;

pub(crate) use schedule::learn_links;
pub(crate) use stored::TableAligner;
