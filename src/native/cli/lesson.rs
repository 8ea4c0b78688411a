//! `brittle lesson`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use brittle_base::link::on_page;
use brittle_lessons::catalog::REGISTRY;
use brittle_lessons::check::{Check, CheckOutcome};
use brittle_lessons::lesson::{Lesson, LessonSetup, MAX_BYTES, experiment};
use brittle_lessons::link::{LessonLink, LessonSource, PAGE};
use serde_json::{Value, json};

use crate::flags::SITE;
use crate::terminal::harmless;

#[derive(clap::Args)]
pub struct Args {
    /// A lesson's id, a link from the page for lessons, or a Markdown file
    #[arg(value_name = "ID|LINK|FILE")]
    lesson: String,
    /// Run its experiment, and fail unless its claim holds
    #[arg(long)]
    check: bool,
    /// The file or folder of data, if its experiment was made with one
    #[arg(long, value_name = "PATH", requires = "check")]
    data: Vec<String>,
    /// The folder of a model, if its experiment was made with one; may be repeated
    #[arg(long, value_name = "DIR", requires = "check")]
    model: Vec<String>,
    /// Where to run it
    #[arg(long, default_value = "auto", value_parser = crate::flags::DEVICES.map(|(id, _)| id))]
    device: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The address of the site that the link opens
    #[arg(long, value_name = "URL", default_value = SITE)]
    site: String,
}

fn open(name: &str) -> Result<(LessonLink, Lesson)> {
    if !Path::new(name).is_file() && !name.to_lowercase().ends_with(".md") {
        return LessonLink::open(name).map_err(Error::msg);
    }
    let mut text = String::new();
    // A little past the limit, so that it is the limit that refuses a larger file.
    let read = File::open(name).and_then(|file| file.take(2 * MAX_BYTES as u64).read_to_string(&mut text));
    read.with_context(|| format!("Cannot read {name} as UTF-8 text"))?;
    let lesson = Lesson::parse(&text).map_err(Error::msg)?;
    Ok((LessonSource::Text(text).into(), lesson))
}

/// Returns what to print. `brittle` runs a command line, and gives what that would print.
pub fn run(args: Args, brittle: impl Fn(&[&str]) -> Result<String>) -> Result<String> {
    let (shared, Lesson { title, setup, .. }) = open(&args.lesson)?;
    // A file may be too long for a link, and can be checked all the same.
    let link = shared.fragment().map(|fragment| on_page(&args.site, PAGE, &fragment));
    let mut json =
        json!({"title": title, "link": link.as_ref().ok(), "experiment": setup, "work": shared.work});
    let markdown = shared.lesson.text().map_err(Error::msg)?.trim_end();
    let mut text = format!("{markdown}\n\nLink: {}\n", link.unwrap_or_else(|why| format!("none. {why}")));
    if args.check {
        let LessonSetup { claim, checks, .. } = &setup;
        ensure!(!checks.is_empty(), "This lesson has no checks, so there is nothing to verify.");
        let experiment_link = shared.work.as_ref().map_or(&setup.link, |work| &work.link);
        let report = run_experiment(experiment_link, &args, brittle)?;
        let judge = |check: &String| Ok(Check::parse(check).map_err(Error::msg)?.on(&report));
        let outcomes = checks.iter().map(judge).collect::<Result<Vec<_>>>()?;
        let lines: String = outcomes.iter().map(outcome_line).collect();
        ensure!(outcomes.iter().all(|outcome| outcome.holds), "The claim does not hold: {claim}{lines}");
        text = format!("The claim holds: {claim}{lines}\n");
        json["checks"] = json!(outcomes);
    }
    Ok(if args.json { format!("{json:#}\n") } else { harmless(&text) })
}

/// The JSON report of the experiment that a lesson links to.
fn run_experiment(link: &str, args: &Args, brittle: impl Fn(&[&str]) -> Result<String>) -> Result<Value> {
    let (_, fragment) = experiment(link).map_err(Error::msg)?;
    let command = match &fragment[..1] {
        "l" => "lab",
        "t" => "transfer",
        _ => "run",
    };
    let link = format!("#{fragment}");
    let mut line = vec![command, &link, "--json", "--device", &args.device];
    line.extend(args.data.iter().flat_map(|path| ["--data", path]));
    line.extend(args.model.iter().flat_map(|folder| ["--model", folder]));
    Ok(serde_json::from_str(&brittle(&line)?)?)
}

fn outcome_line(outcome: &CheckOutcome) -> String {
    format!("\n  {} {} ({})", if outcome.holds { "yes" } else { "NO " }, outcome.check, outcome.found)
}

/// Each lesson, for `brittle list --json`.
pub fn catalogue() -> Vec<Value> {
    let described = REGISTRY.iter().map(|entry| {
        let lesson = entry.lesson();
        let mut json = json!(entry);
        json["title"] = lesson.title.into();
        json["claim"] = lesson.setup.claim.into();
        json
    });
    described.collect()
}

/// The help for every lesson.
pub fn help() -> String {
    REGISTRY.iter().fold("Lessons:\n".into(), |text, entry| {
        text + &format!("  {}\n      {}\n", entry.id, entry.lesson().title)
    })
}
