//! Puts several systems into one table, with confidence intervals and p-values against the first.
//!
//! | File | Question |
//! |---|---|
//! | `scoring` | Which figures does each system get? |
//! | `systems` | Which output files stand behind the files and folders that the user names? |
//! | `table` | How is the table written as text? |
//! | `api` | What does a program call, and which defaults apply? |

mod api;
mod scoring;
mod systems;
mod table;

pub use api::{CompareOptions, compare};
pub use scoring::{ComparisonMethod, RunOutput, SystemOutputs};
pub use systems::ComparedSystem;
pub use table::TableFormat;
