//! The `brittle` command: the engine's host in a terminal.

mod data;
mod list;
mod resolve;
mod run;
mod text;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Stress-tests small language models with changes that should not matter.
#[derive(Parser)]
#[command(name = "brittle", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run an experiment: the default one, a link's or a file's, changed by any flags
    #[command(after_help = list::perturbations())]
    Run(Box<run::Args>),
    /// Show the questions of a file or a built-in set, as read
    Data {
        /// A CSV, TSV or JSON Lines file, or a built-in set
        #[arg(value_name = "NAME|PATH")]
        data: String,
        /// Print one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// List the models, data sets and perturbations
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

fn execute(command: Command) -> Result<()> {
    let output = match command {
        Command::Run(args) => pollster::block_on(run::run(&args))?,
        Command::Data { data, json } => data::show(&data, json)?,
        Command::List { json } => list::show(json)?,
    };
    match std::io::stdout().write_all(output.as_bytes()) {
        // The reader, such as `head`, has what it wanted.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

fn main() -> ExitCode {
    match execute(Cli::parse().command) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
