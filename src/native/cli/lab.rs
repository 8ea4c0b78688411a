//! `brittle lab`, and `brittle report` on a lab's file.

use std::path::{Path, PathBuf};

use anyhow::Result;
use brittle_base::device::DeviceChoice;
use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::export::curves_csv;
use brittle_labs_spec::plan::{LabPlan, MAX_SEEDS};
use brittle_labs_spec::record::LabRecord;
use brittle_labs_spec::report::SavedLab;
use brittle_labs_spec::setting::Setting;
use brittle_labs_spec::{figures, report};
use brittle_labs_train::Devices;

use crate::charts::ChartFolder;
use crate::driver::ReportArgs;
use crate::files_out::{self, Failures};
use crate::flags::{DEVICES, SITE, one_of};
use crate::saved_report;
use crate::terminal::{harmless, progress, titled};

#[derive(clap::Args)]
pub struct Args {
    /// A lab's id, or a link from the page for labs
    #[arg(value_name = "ID|LINK")]
    lab: String,
    /// A setting of every run; KEY@STEP=VALUE changes it after that many steps. May be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Where to train; auto times the CPU and any hardware GPU, and takes the faster
    #[arg(long, default_value = "auto", value_parser = one_of(DEVICES))]
    device: DeviceChoice,
    /// Print the curves and the final values as JSON
    #[arg(long)]
    json: bool,
    /// Write a report file, which `brittle report` opens again without training
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// Write a row for each value of each model at each measured step, as CSV
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write each chart into this folder, as SVG and PNG
    #[arg(long, value_name = "DIR")]
    charts: Option<PathBuf>,
    /// The address of the site that the link opens
    #[arg(long, value_name = "URL", default_value = SITE)]
    site: String,
}

/// Where the results go, whether they were just trained or read from a file.
struct Outputs<'a> {
    json: bool,
    report: Option<&'a Path>,
    csv: Option<&'a Path>,
    charts: Option<&'a Path>,
    site: &'a str,
}

/// Trains, and returns what to print.
pub async fn run(args: Args) -> Result<String> {
    let mut plan = LabPlan::open(&args.lab)?;
    for run in 0..plan.runs.len() {
        args.set.iter().try_for_each(|setting| plan.set(run, setting))?;
    }
    let no_inputs: [&Path; 0] = [];
    files_out::check(args.report.iter().chain(&args.csv), args.charts.as_deref(), no_inputs)?;
    let correction = plan.correction();
    plan.upgrade();

    let (mut session, device) = Devices::open(args.device).await?.start(&plan).await?;
    eprintln!("Training on {}.", device.description);
    let bar = progress(plan.steps as usize, "steps")?;
    let mut record = LabRecord::new(plan);
    while let Some(step) = record.next_step() {
        record.add(session.advance(&record.plan, step).await?);
        bar.set_position(step.into());
    }
    bar.finish_and_clear();

    let outputs = Outputs {
        json: args.json,
        report: args.report.as_deref(),
        csv: args.csv.as_deref(),
        charts: args.charts.as_deref(),
        site: &args.site,
    };
    outputs.write(&SavedLab { record, device: device.description, correction })
}

/// Opens a lab's report file again, and returns what to print.
pub fn report(args: &ReportArgs) -> Result<String> {
    let saved = saved_report::open(args, report::SUBJECT, "a lab", |json| report::read(&json))?;
    let flags = &args.outputs;
    let outputs = Outputs {
        json: flags.json,
        report: None,
        csv: flags.csv.as_deref(),
        charts: flags.charts.as_deref(),
        site: &flags.site,
    };
    outputs.write(&saved)
}

impl Outputs<'_> {
    /// Writes the files, and returns what to print. A file that fails keeps nothing else from being written.
    fn write(&self, SavedLab { record, device, correction }: &SavedLab) -> Result<String> {
        let link = record.plan.link(self.site);
        let correction = correction.as_deref();
        let mut failures = Failures::default();
        if let Some(path) = self.report {
            failures.note(files_out::write(path, report::file(record, &link, device, correction)));
        }
        if let Some(path) = self.csv {
            failures.note(files_out::write(path, curves_csv(record)));
        }
        if let Some(folder) = self.charts {
            failures.note(write_charts(record, folder));
        }
        failures.finish(Ok(if self.json {
            format!("{:#}\n", report::json(record, &link, device, correction))
        } else {
            text(record, &link, correction)
        }))
    }
}

fn write_charts(record: &LabRecord, folder: &Path) -> Result<()> {
    let mut files = ChartFolder::new(folder);
    for run in 0..record.plan.runs.len() {
        let prefix = record.plan.contrast(run).unwrap_or_default();
        for chart in [figures::charts(record, run), figures::traces(record, run)].concat() {
            files.add(&prefix, &chart.title, chart.svg(&record.caption(run)))?;
        }
    }
    Ok(())
}

fn text(record: &LabRecord, link: &str, correction: Option<&str>) -> String {
    let lab = record.plan.lab();
    let mut paragraphs = vec![format!("{}: {}\nThe effect: {}", lab.label, lab.question, lab.claim)];
    paragraphs.extend(correction.map(String::from));
    for run in 0..record.plan.runs.len() {
        paragraphs.push(verdicts(record, run));
        // A chart against the steps has too many points to print, and only such a chart has a `reach`.
        let profiles = figures::charts(record, run).into_iter().filter(|chart| chart.reach.is_empty());
        paragraphs.extend(profiles.map(|chart| titled(&chart.table())));
        let tables =
            [figures::results(record, run), figures::best_of(record, run), figures::stops(record, run)];
        paragraphs.extend(tables.iter().flatten().map(titled));
    }
    let sources: String = lab.papers.iter().map(|paper| format!(" {}", paper.url)).collect();
    paragraphs.push(format!("Method: {}{sources}\n\nLink: {link}\n", lab.caveat));
    harmless(&paragraphs.join("\n\n"))
}

/// In how many of a run's seeds the effect shows, and a line for each seed.
fn verdicts(record: &LabRecord, run: usize) -> String {
    let mut lines: Vec<_> = record.plan.contrast(run).into_iter().collect();
    lines.push(record.tally(run));
    for (index, seed) in record.plan.each_seed().enumerate() {
        lines.push(format!("Seed {seed}: {}", record.verdict(run, index).statement));
    }
    lines.join("\n")
}

/// The help for every lab with its settings.
pub fn help() -> String {
    let mut text = format!(
        "Labs (each also takes seed, seeds up to {MAX_SEEDS}, and steps; * can change in mid-run):\n"
    );
    for lab in REGISTRY {
        text += &format!("  {} ({} steps)\n      {}\n", lab.id, lab.steps, lab.question);
        for setting @ Setting { id, default, label, .. } in lab.settings {
            let live = if setting.live { "*" } else { "" };
            let needs = setting.needs.map(|[id, value]| format!(", with {id}={value}")).unwrap_or_default();
            text += &format!("      {id}{live}={default}: {label} ({}{needs})\n", setting.range());
        }
    }
    text
}
