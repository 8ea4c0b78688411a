//! What `run`, `report` and `import` print and write.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use brittle_core::compare::{Comparison, compare, names};
use brittle_core::experiment::Experiment;
use brittle_core::export::{self, Saved};
use brittle_core::figure::{of_summary, slug};
use brittle_core::format::quote;
use brittle_core::item::Tags;
use brittle_core::link;
use brittle_core::report::{Summary, Warning};
use brittle_core::slices::slice;
use brittle_probes::{Findings, Study};
use serde::Serialize;

use crate::files_out::{self, Failures, write};
use crate::{png, probes, text};

/// Where `cargo xtask serve` puts the page.
pub const SITE: &str = "http://127.0.0.1:8080/";

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Outputs {
    /// Print the report as JSON
    #[arg(long)]
    pub json: bool,
    /// Also show the results for each value of this column, such as subject
    #[arg(long, value_name = "COLUMN")]
    pub slice: Option<String>,
    /// The id of the condition that probes look at closest [default: the one that changed most answers]
    #[arg(long, value_name = "CONDITION")]
    pub under: Option<String>,
    /// Write a report file, which opens again without the model or the data
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Write every prompt or image with its scores, as JSON Lines
    #[arg(long, value_name = "FILE")]
    pub samples: Option<PathBuf>,
    /// Write a row for each condition, repair and test between models, as CSV
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write a row for each item under each condition, as CSV
    #[arg(long, value_name = "FILE")]
    pub items_csv: Option<PathBuf>,
    /// For images, write a row for each class under each condition, as CSV
    #[arg(long, value_name = "FILE")]
    pub classes_csv: Option<PathBuf>,
    /// Write each chart into this folder, as SVG and PNG
    #[arg(long, value_name = "DIR")]
    pub charts: Option<PathBuf>,
    /// The address of the page that the report's link opens
    #[arg(long, value_name = "URL", default_value = SITE)]
    pub site: String,
    /// What is known of the set-up and not of the results.
    #[arg(skip)]
    pub warnings: Vec<Warning>,
}

/// One run's figures.
#[derive(Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub summary: Summary,
    /// For each condition, if a column was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub slices: Vec<brittle_core::slices::Slices>,
    #[serde(flatten)]
    pub findings: Findings,
}

#[derive(Serialize)]
struct Printed<'a, S, C> {
    #[serde(flatten)]
    first: &'a S,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    others: &'a [S],
    #[serde(skip_serializing_if = "Option::is_none")]
    comparison: Option<C>,
}

/// What `--json` prints for at least one run.
pub fn json(shown: &[impl Serialize], comparison: Option<impl Serialize>) -> Result<String> {
    Ok(serde_json::to_string_pretty(&Printed { first: &shown[0], others: &shown[1..], comparison })? + "\n")
}

impl Outputs {
    /// Refuses, before any long work, files that cannot be written or would replace an input.
    pub fn check(&self, inputs: impl Iterator<Item = impl AsRef<Path>>) -> Result<()> {
        let files = [&self.report, &self.samples, &self.csv, &self.items_csv, &self.classes_csv]
            .into_iter()
            .flatten();
        files_out::check(files, self.charts.as_deref(), inputs)
    }

    /// The same for results on text.
    pub fn check_for_text(&self, inputs: impl Iterator<Item = impl AsRef<Path>>) -> Result<()> {
        ensure!(self.classes_csv.is_none(), "--classes-csv is for images.");
        self.check(inputs)
    }

    /// Refuses a column that no item has.
    pub fn check_slice<'a>(&self, tags: impl Iterator<Item = &'a Tags>) -> Result<()> {
        let Some(column) = &self.slice else { return Ok(()) };
        let known: BTreeSet<_> = tags.flat_map(Tags::keys).collect();
        let list = known.iter().map(|name| quote(name)).collect::<Vec<_>>().join(", ");
        let list = if list.is_empty() { "none".into() } else { list };
        ensure!(
            known.contains(column),
            "The data has no column {} to slice by. Those that suit: {list}.",
            quote(column)
        );
        Ok(())
    }

    /// Writes the files, and returns what to print. `whole` is the experiment that all runs belong to.
    pub fn deliver(
        &self,
        whole: Option<&Experiment>,
        runs: &[Saved],
        mut failures: Failures,
    ) -> Result<String> {
        if let Some(path) = &self.report {
            failures.note(write_report(path, export::write(whole.context(MIXED)?, runs, &self.site)?));
        }
        failures.note(self.samples.iter().try_for_each(|path| write(path, export::samples(runs))));
        failures.note(self.items_csv.iter().try_for_each(|path| write(path, export::items_csv(runs))));
        let results = self.analyse(whole, runs, &mut failures);
        failures.finish(results)
    }

    /// Works out the figures, writes the files that hold them, and returns what to print.
    fn analyse(&self, whole: Option<&Experiment>, runs: &[Saved], failures: &mut Failures) -> Result<String> {
        let has_methods: Vec<_> = runs.iter().map(|run| !run.experiment.methods().0.is_empty()).collect();
        let findings = probes::findings(&has_methods, self.under.as_deref(), || Ok(Study::of_text(runs)?))?;
        let mut shown = runs
            .iter()
            .zip(findings)
            .map(|(run, findings)| self.show(run, findings))
            .collect::<Result<Vec<_>>>()?;
        let comparison = (runs.len() > 1).then(|| compare(runs)).transpose()?;
        if let Some(path) = &self.csv {
            let repairs = Vec::from_iter(shown.iter().map(|one| one.findings.repair_rows()));
            failures.note(write(path, export::results_csv(runs, &repairs)?));
        }
        if let Some(folder) = &self.charts {
            failures.note(draw_all(folder, &shown, comparison.as_ref()));
        }

        if let Some(whole) = whole.filter(|whole| whole.model == runs[0].experiment.model) {
            let first = &mut shown[0].summary;
            (first.link, first.experiment) = (link::encode(&self.site, whole), whole.clone());
        }
        if self.json {
            return json(&shown, comparison);
        }
        let parts = comparison.iter().map(text::comparison).chain(shown.iter().map(text::report));
        Ok(text::harmless(&parts.collect::<Vec<_>>().join("\n")))
    }

    fn show(&self, run: &Saved, findings: Findings) -> Result<Shown> {
        let (mut summary, mut slices) = (run.summary(&self.site)?, Vec::new());
        summary.warnings.extend(self.warnings.iter().cloned());
        if let Some(column) = &self.slice {
            // A perturbed condition's slices show the baseline too.
            for condition in &summary.conditions[usize::from(summary.conditions.len() > 1)..] {
                slices.push(slice(run, column, &condition.id)?);
            }
        }
        Ok(Shown { summary, slices, findings })
    }
}

pub const MIXED: &str = "Runs of different experiments cannot share a report file.";

pub fn write_report(path: &Path, report: String) -> Result<()> {
    if report.len() > export::MAX_BYTES {
        eprintln!("Note: the report file is too large for Brittle to open again. Use --limit.");
    }
    write(path, report)
}

/// Writes a chart under a new name, given a prefix for that name, its id and its SVG.
pub trait Draw: FnMut(&str, &str, String) -> Result<()> {}
impl<T: FnMut(&str, &str, String) -> Result<()>> Draw for T {}

pub fn drawer(folder: &Path) -> impl Draw {
    let mut taken = BTreeSet::new();
    move |prefix: &str, id: &str, svg: String| {
        let stem = slug(&format!("{prefix} {id}"));
        let mut candidates = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
        let stem = candidates.find(|name| taken.insert(name.clone())).expect("numbers do not end");
        write(&folder.join(format!("{stem}.png")), png::render(&svg)?)?;
        write(&folder.join(format!("{stem}.svg")), svg)
    }
}

fn draw_all(folder: &Path, shown: &[Shown], comparison: Option<&Comparison>) -> Result<()> {
    let mut draw = drawer(folder);
    comparison.into_iter().try_for_each(|comparison| {
        draw("", &comparison.figure.id, comparison.figure.svg(&comparison.notes.join(" ")))
    })?;
    let experiments: Vec<_> = shown.iter().map(|one| &one.summary.experiment).collect();
    for (Shown { summary, slices, findings }, name) in shown.iter().zip(names(&experiments)) {
        let prefix = if shown.len() > 1 { &name } else { "" };
        for figure in of_summary(summary).iter().chain(slices.iter().map(|slices| &slices.figure)) {
            draw(prefix, &figure.id, figure.svg(&summary.caption))?;
        }
        probes::draw(findings, prefix, &summary.caption, &mut draw)?;
    }
    Ok(())
}
