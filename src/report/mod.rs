//! Turns records into an HTML page, which is a single file and needs no network.
//!
//! The page is made by joining the files of `page/` and adding the records as JSON. All drawing happens in the
//! browser: `page/drawings/` turns plain data into elements, and `page/views/` fills each section of a page.
//! Text from a corpus only ever becomes text nodes, never markup.

mod budget;
mod html;
mod json;

#[cfg(feature = "server")]
pub(crate) use html::Page;
pub(crate) use html::comparison_page;
pub use html::{MAX_BYTES, run_page};
