//! What the user sees while a command runs.

mod columns;
mod display;
mod output;
mod step;

pub use columns::columns;
pub use display::{Display, harmless, say, style};
pub use output::print;
pub use step::Stepper;
