//! The HTTP server behind `beamtune serve`. It parses requests, calls the library and shows the results.
//!
//! `openapi.yaml` describes the API. Each row of this table imports only from the rows above it.
//!
//! | File | Question |
//! |---|---|
//! | `limits` | How much may a request ask for? |
//! | `refusal` | How is a request read, and what is the answer if it cannot be met? |
//! | `guard` | Which requests come from other sites? |
//! | `queue` | When does work run, and when is it cancelled? |
//! | `served` | Which model and dev set are served? |
//! | `visitors` | What is kept for each visitor? |
//! | `state` | What do all requests share? |
//! | `html_text` | Which parts of an HTML text are translated? |
//! | `libretranslate`, `decoding`, `tuning`, `drafting` | What does each route do? |
//! | `page` | What does a browser get? |
//! | `listen` | Which routes are there, and how does the server start? |

mod decoding;
mod drafting;
mod guard;
mod html_text;
mod libretranslate;
mod limits;
mod listen;
mod page;
mod queue;
mod refusal;
mod served;
mod state;
mod tuning;
mod visitors;

pub use listen::{ServeOptions, Server};
