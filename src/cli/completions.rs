use super::terminal::print;
use crate::Result;
use clap::CommandFactory;
use clap_complete::Shell;

/// Print a script that lets a shell complete commands and options
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  beamtune completions bash > ~/.local/share/bash-completion/completions/beamtune"
)]
pub struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub fn execute(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "beamtune", &mut script);
        print([String::from_utf8_lossy(&script)])
    }
}
