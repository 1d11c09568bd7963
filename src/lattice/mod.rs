//! The graph that a search leaves behind. Every path from its first node to its last is a translation.
//!
//! Nodes and arcs are arrays linked by index, with the nodes in topological order, so each algorithm
//! here is a short pass over them.
//!
//! | File | Its job |
//! |---|---|
//! | `graph` | The [`Lattice`] itself |
//! | `k_best` | Its paths, best first |
//! | `log_space`, `posterior`, `derivation_sums` | Sums over its paths, and pruning by them |
//! | `next_word` | The likeliest words after a start that all paths share |
//! | `export` | Writing it for OpenFst and Graphviz |
//! | `candidate`, `k_best_file`, `stored_lists` | K-best lists in memory, in Moses' format and in a run's store |

mod candidate;
mod derivation_sums;
mod export;
mod graph;
mod k_best;
pub mod k_best_file;
mod log_space;
mod next_word;
mod posterior;
mod spelling;
mod stored_lists;

pub use candidate::{Candidate, Segment};
pub use graph::{Arc, ArcId, Lattice, NodeId, Path};
pub use k_best::Paths;
pub(crate) use log_space::log_sum_exp;
pub use log_space::softmax;
pub use next_word::NextWord;
pub use posterior::Posteriors;
pub(crate) use stored_lists::KBestLists;
