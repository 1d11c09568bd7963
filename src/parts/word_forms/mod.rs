//! Compounds and inflections.

pub(crate) mod training;
