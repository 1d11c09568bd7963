//! `beamtune report`: writes the page of a finished run again.

use std::path::PathBuf;

use super::terminal::print;
use crate::Result;
use crate::experiment::{ReportOptions, report};
use crate::io::is_standard_output;

/// Write a finished run's report.html again, with more sentences if you name some
#[derive(clap::Args)]
#[command(after_help = "Example:\n  beamtune report runs/demo --sentences 8,42")]
pub struct Report {
    /// The run directory
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// Lines of the dev set to show first, counted from 1
    #[arg(long, alias = "sentence", value_name = "N,N", value_delimiter = ',')]
    sentences: Vec<usize>,
    /// Where to write the page [default: DIR/report.html]
    #[arg(long, value_name = "F")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn execute(self) -> Result<()> {
        let page = report(&self.run, &ReportOptions { sentences: self.sentences, out: self.out })?;
        if is_standard_output(&page) {
            return Ok(());
        }
        print([page.display()])
    }
}
