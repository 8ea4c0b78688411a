//! `brittle lab`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use brittle_base::device::DeviceChoice;
use brittle_labs_spec::catalog::REGISTRY;
use brittle_labs_spec::plan::{LabPlan, MAX_SEEDS};
use brittle_labs_spec::record::LabRecord;
use brittle_labs_spec::{figures, report};
use brittle_labs_train::Devices;

use crate::charts::ChartFolder;
use crate::files_out::{self, Failures};
use crate::flags::{DEVICES, SITE, one_of};
use crate::terminal::{progress, titled};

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
    /// Write each chart into this folder, as SVG and PNG
    #[arg(long, value_name = "DIR")]
    charts: Option<PathBuf>,
    /// The address of the site that the link opens
    #[arg(long, value_name = "URL", default_value = SITE)]
    site: String,
}

/// Trains, and returns what to print.
pub async fn run(Args { lab, set, device, json, charts, site }: Args) -> Result<String> {
    let mut plan = LabPlan::open(&lab)?;
    for run in 0..plan.runs.len() {
        set.iter().try_for_each(|setting| plan.set(run, setting))?;
    }
    files_out::check([], charts.as_deref(), [] as [&Path; 0])?;
    let correction = plan.correction();
    plan.upgrade();
    let (mut session, device) = Devices::open(device).await?.start(&plan).await?;
    eprintln!("Training on {}.", device.description);
    let (bar, link, mut record) =
        (progress(plan.steps as usize, "steps")?, plan.link(&site), LabRecord::new(plan));
    while let Some(step) = record.next_step() {
        record.add(session.advance(&record.plan, step).await?);
        bar.set_position(step.into());
    }
    bar.finish_and_clear();
    let mut failures = Failures::default();
    failures.note(charts.iter().try_for_each(|folder| draw(&record, folder)));
    failures.finish(Ok(if json {
        format!("{:#}\n", report::json(&record, &link, &device.description, correction.as_deref()))
    } else {
        text(&record, &link, correction)
    }))
}

fn draw(record: &LabRecord, folder: &Path) -> Result<()> {
    let mut charts = ChartFolder::new(folder);
    for run in 0..record.plan.runs.len() {
        for chart in [figures::charts(record, run), figures::traces(record, run)].concat() {
            charts.add(
                &record.plan.contrast(run).unwrap_or_default(),
                &chart.title,
                chart.svg(&record.caption(run)),
            )?;
        }
    }
    Ok(())
}

fn text(record: &LabRecord, link: &str, correction: Option<String>) -> String {
    let (plan, lab) = (&record.plan, record.plan.lab());
    let mut parts = vec![format!("{}: {}\nThe effect: {}", lab.label, lab.question, lab.claim)];
    parts.extend(correction);
    for run in 0..plan.runs.len() {
        let seeds = plan
            .each_seed()
            .enumerate()
            .map(|(at, seed)| format!("Seed {seed}: {}", record.verdict(run, at).statement));
        parts.push(
            Vec::from_iter(plan.contrast(run).into_iter().chain([record.tally(run)]).chain(seeds)).join("\n"),
        );
        let profiles = figures::charts(record, run)
            .into_iter()
            .filter(|chart| chart.reach.is_empty())
            .map(|own| own.table());
        let tables = [figures::results, figures::best_of, figures::stops]
            .into_iter()
            .filter_map(|own| own(record, run));
        parts.extend(profiles.chain(tables).map(|table| titled(&table)));
    }
    let sources: String = lab.papers.iter().map(|paper| format!(" {}", paper.url)).collect();
    parts.push(format!("Method: {}{sources}\n\nLink: {link}\n", lab.caveat));
    parts.join("\n\n")
}

/// The help for every lab with its settings.
pub fn help() -> String {
    let mut text = format!(
        "Labs (each also takes seed, seeds up to {MAX_SEEDS}, and steps; * can change in mid-run):\n"
    );
    for lab in REGISTRY {
        text += &format!("  {} ({} steps)\n      {}\n", lab.id, lab.steps, lab.question);
        for own in lab.settings {
            let live = if own.live { "*" } else { "" };
            let needs = own.needs.map(|[id, value]| format!(", with {id}={value}")).unwrap_or_default();
            text +=
                &format!("      {}{live}={}: {} ({}{needs})\n", own.id, own.default, own.label, own.range());
        }
    }
    text
}
