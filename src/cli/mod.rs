//! The command line: one file per subcommand. Results go to stdout, logs and progress to stderr.

mod classify;
mod e2;
mod train;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Keeps a cell in shared spectrum on the best channel.
#[derive(Parser)]
#[command(name = "charm", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Classify(classify::Args),
    Train(train::Args),
    E2(e2::Args),
}

/// Runs the subcommand that the process was started with.
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Classify(args) => classify::run(args),
        Command::Train(args) => train::run(args),
        Command::E2(args) => e2::run(args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
