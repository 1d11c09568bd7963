//! The `beamtune` command.

fn main() -> std::process::ExitCode {
    beamtune::cli::main()
}
