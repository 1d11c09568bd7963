//! What the user sees while a command runs.

mod columns;
mod display;
mod explanation;
mod output;
mod step;

pub use display::{Display, progress_text, say, style};
pub use explanation::describe_explanation;
pub use output::{json_line, print};
pub use step::Stepper;
