//! `brittle lesson`.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use brittle_base::link::on_page;
use brittle_lessons::catalog::REGISTRY;
use brittle_lessons::check::Check;
use brittle_lessons::lesson::{Lesson, LessonSetup, MAX_BYTES, experiment};
use brittle_lessons::link::{LessonSource, PAGE, Shared};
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
    #[arg(long, default_value = "auto", value_parser = crate::flags::DEVICES.map(|own| own.0))]
    device: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// The address of the site that the link opens
    #[arg(long, value_name = "URL", default_value = SITE)]
    site: String,
}

fn open(name: &str) -> Result<(Shared, Lesson)> {
    if !Path::new(name).is_file() && !name.to_lowercase().ends_with(".md") {
        return Shared::open(name).map_err(Error::msg);
    }
    let mut text = String::new();
    // A little past the limit, so that it is the limit that refuses a larger file.
    let read = File::open(name).and_then(|file| file.take(2 * MAX_BYTES as u64).read_to_string(&mut text));
    read.with_context(|| format!("Cannot read {name} as UTF-8 text"))?;
    let lesson = Lesson::parse(&text).map_err(Error::msg)?;
    Ok((LessonSource::Text(text).into(), lesson))
}

/// Returns what to print. `brittle` runs a command line, and gives what that would print.
pub fn run(
    Args { lesson, check, data, model, device, json, site }: Args,
    brittle: impl Fn(&[&str]) -> Result<String>,
) -> Result<String> {
    let (shared, Lesson { title, setup, .. }) = open(&lesson)?;
    // A file may be too long for a link, and can be checked all the same.
    let link = shared.fragment().map(|own| on_page(&site, PAGE, &own));
    let LessonSetup { claim, checks, .. } = &setup;
    let mut all =
        json!({"title": title, "link": link.as_ref().ok(), "experiment": setup, "work": shared.work});
    let markdown = shared.lesson.text().map_err(Error::msg)?.trim_end();
    let mut text = format!("{markdown}\n\nLink: {}\n", link.unwrap_or_else(|why| format!("none. {why}")));
    if check {
        ensure!(!checks.is_empty(), "This lesson has no checks, so there is nothing to verify.");
        let (_, fragment) =
            experiment(shared.work.as_ref().map_or(&setup.link, |work| &work.link)).map_err(Error::msg)?;
        let command = match &fragment[..1] {
            "l" => "lab",
            "t" => "transfer",
            _ => "run",
        };
        let link = format!("#{fragment}");
        let mut line = vec![command, &link, "--json", "--device", &device];
        line.extend(data.iter().flat_map(|path| ["--data", path]));
        line.extend(model.iter().flat_map(|folder| ["--model", folder]));
        let report: Value = serde_json::from_str(&brittle(&line)?)?;
        let outcomes = checks
            .iter()
            .map(|own| Ok(Check::parse(own).map_err(Error::msg)?.on(&report)))
            .collect::<Result<Vec<_>>>()?;
        let lines = String::from_iter(outcomes.iter().map(|own| {
            format!("\n  {} {} ({})", if own.holds { "yes" } else { "NO " }, own.check, own.found)
        }));
        ensure!(outcomes.iter().all(|own| own.holds), "The claim does not hold: {claim}{lines}");
        (text, all["checks"]) = (format!("The claim holds: {claim}{lines}\n"), json!(outcomes));
    }
    Ok(if json { format!("{all:#}\n") } else { harmless(&text) })
}

/// Each lesson, for `brittle list --json`.
pub fn catalogue() -> Vec<Value> {
    let described = REGISTRY.iter().map(|entry| {
        let (mut own, lesson) = (json!(entry), entry.lesson());
        (own["title"], own["claim"]) = (lesson.title.into(), lesson.setup.claim.into());
        own
    });
    described.collect()
}

/// The help for every lesson.
pub fn help() -> String {
    REGISTRY.iter().fold("Lessons:\n".into(), |text, entry| {
        text + &format!("  {}\n      {}\n", entry.id, entry.lesson().title)
    })
}
