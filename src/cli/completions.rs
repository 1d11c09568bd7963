use clap::Command;
use clap_complete::Shell;

use super::terminal::print;
use crate::Result;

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
    /// Prints the script for `command`, which describes the whole command line.
    pub fn execute(self, mut command: Command) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "beamtune", &mut script);
        print([String::from_utf8_lossy(&script)])
    }
}
