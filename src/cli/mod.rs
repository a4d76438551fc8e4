//! The command line: one file per subcommand. Results go to stdout, logs and progress to stderr.

mod agent;
mod classify;
mod demo;
mod e2;
mod layers;
mod logging;
mod model;
mod run;
mod runtime;
mod settings;
mod train;

use std::io;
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
    Demo(demo::Args),
    Run(run::Args),
    Agent(agent::Args),
    Classify(classify::Args),
    Train(train::Args),
    E2(e2::Args),
}

/// Runs the subcommand that the process was started with.
pub fn main() -> ExitCode {
    let result = match Cli::parse().command {
        Command::Demo(args) => demo::run(args),
        Command::Run(args) => run::run(args),
        Command::Agent(args) => agent::run(args),
        Command::Classify(args) => classify::run(args),
        Command::Train(args) => train::run(args),
        Command::E2(args) => e2::run(args),
    };
    match result {
        Ok(()) => ExitCode::SUCCESS,
        // Whoever was reading has seen enough, as in `charm demo | head`.
        Err(error)
            if error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
