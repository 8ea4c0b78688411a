//! The `brittle` command: the engine's host in a terminal.

mod data;
mod files_out;
mod images;
mod interrupt;
mod lab;
mod lesson;
mod list;
mod output;
mod png;
mod probes;
mod resolve;
mod run;
mod saved;
mod serve;
mod text;
mod transfer;

use std::io::{ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

/// Stress-tests small text and image models with changes that should not matter.
#[derive(Parser)]
#[command(name = "brittle", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run an experiment: the default one, a link's or a file's, changed by any flags
    #[command(after_help = list::changes())]
    Run(Box<run::Args>),
    /// Show the questions or images of a file or a data set, as read
    Data(data::Args),
    /// Open a report file again, or compare several
    Report(saved::ReportArgs),
    /// Write an experiment's prompts as a task for lm-evaluation-harness
    Export(Box<saved::ExportArgs>),
    /// Report on what lm-evaluation-harness logged for such a task
    Import(saved::ImportArgs),
    /// Train a lab's small networks, and say whether its effect shows
    #[command(after_help = lab::help())]
    Lab(lab::Args),
    /// Train in some domains and test in others, such as hospitals, people or years
    #[command(after_help = transfer::help())]
    Transfer(Box<transfer::Args>),
    /// Show a lesson with its link, or verify its claim by running it
    #[command(after_help = lesson::help())]
    Lesson(lesson::Args),
    /// Serve a folder that holds the site, on this computer alone unless --host says otherwise
    Serve(serve::Args),
    /// List the models, data sets, perturbations, probes, repairs, labs and lessons
    List {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
}

/// Does what a command says, and returns what to print.
fn answer(command: Command) -> Result<String> {
    Ok(match command {
        Command::Run(args) if images::is_wanted(&args) => pollster::block_on(images::run(*args))?,
        Command::Data(args) if images::is_data(&args.data) => images::show(&args)?,
        Command::Report(args) if images::is_file(&args.files[0]) => images::report(&args)?,
        Command::Run(args) => pollster::block_on(run::run(*args))?,
        Command::Data(args) => data::show(&args)?,
        Command::Report(args) => saved::report(&args)?,
        Command::Export(args) => saved::export(&args)?,
        Command::Import(args) => saved::import(&args)?,
        Command::Lab(args) => pollster::block_on(lab::run(args))?,
        Command::Transfer(args) => pollster::block_on(transfer::run(*args))?,
        Command::Lesson(args) => {
            lesson::run(args, |line| answer(Cli::try_parse_from([&["brittle"], line].concat())?.command))?
        }
        Command::Serve(args) => serve::run(args).map(|()| String::new())?,
        Command::List { json } => list::show(json)?,
    })
}

fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        // The reader, such as `head`, has what it wanted.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        result => Ok(result?),
    }
}

fn main() -> ExitCode {
    match answer(Cli::parse().command).and_then(|text| print(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", text::harmless(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
