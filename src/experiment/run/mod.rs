//! One run: a model is trained or loaded, tuned on the dev set, and scored on the test set.
//!
//! | File | Question |
//! |---|---|
//! | `identity` | What do a run's results depend on? |
//! | `folds` | How is a model tuned on its own training text? |
//! | `mbr` | How are the final translations chosen by minimum Bayes risk? |
//! | `plan` | What is checked before the first long step? |
//! | `model_cache` | How do several runs share one loaded model? |
//! | `preparation` | How does the run directory get its model and its inputs? |
//! | `context` | What do the stages after training share? |
//! | `tuning` | How does the tuning loop keep its steps in the journal? |
//! | `confidence` | How sure may the tuned model be of its words? |
//! | `stages` | In which order does it all happen? |

mod confidence;
mod context;
mod folds;
mod identity;
mod mbr;
mod model_cache;
mod plan;
mod preparation;
mod stages;
mod tuning;

pub use model_cache::ModelCache;
pub use plan::Plan;
pub use stages::{Folders, run_alone, run_with_cache};
