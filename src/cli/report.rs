use std::path::PathBuf;

use super::terminal::print;
use crate::workflows::check_output;
use crate::{Place, Result, experiment};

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
        if let Some(out) = &self.out {
            check_output(out, [])?;
            if out.is_file() && out.extension().is_none_or(|it| it != "html" && it != "htm") {
                return Err(Place::file(out).error("exists and is not a page; name an .html file"));
            }
        }
        let page = experiment::rebuild_report(&self.run, &self.sentences, self.out.as_deref())?;
        print([page.display()])
    }
}
