//! Indicators for rare phrase pairs.

mod feature;
