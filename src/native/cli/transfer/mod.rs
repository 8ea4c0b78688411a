//! `brittle transfer`.

mod flags;
mod given;

use std::ops::ControlFlow;

use anyhow::{Context, Error, Result};
use brittle_base::device::DeviceChoice;
use brittle_engine::device::Compute;
use brittle_engine::files::Folder;
use brittle_transfer_spec::catalog::{self, ANALYSES, CatalogEntry, METHODS};
use brittle_transfer_spec::export::results_csv;
use brittle_transfer_train::{Data, TransferFinding, TransferReport, frozen};

pub use self::flags::Args;
use self::given::Given;
use crate::charts::ChartFolder;
use crate::files_out::{self, Failures};
use crate::interrupt;
use crate::terminal::{harmless, progress, titled};

/// Trains, and returns what to print.
pub async fn run(args: Args) -> Result<String> {
    let mut given = Given::default();
    args.data
        .iter()
        .try_for_each(|path| given.add(path).with_context(|| format!("Cannot read {}", path.display())))?;
    let (mut study, sheet, outline) = args.open(&given)?;
    args.apply(&mut study, &outline)?;
    files_out::check(&args.csv, args.charts.as_deref(), given.files())?;
    study.correction().inspect(|sentence| eprintln!("Note: {sentence}"));

    let (mut vectors, mut compute) = (frozen::Vectors::new(), None);
    for column in frozen::wanted(&outline, &study, &vectors).map_err(Error::msg)? {
        let card = if sheet.columns[column].has_images { catalog::resnet() } else { catalog::embedder() };
        let own = match compute.take() {
            Some(own) => own,
            None => Compute::open(args.device).await?,
        };
        let (model, bar) =
            ((Folder(brittle_net::fetch(&card)?), &*compute.insert(own)), progress(outline.rows, "rows")?);
        vectors.insert(
            column,
            frozen::embed((&sheet, column), model, &given, |done| bar.set_position(done as u64)).await?,
        );
        bar.finish_and_clear();
    }
    let data = Data::new(&sheet, &study, &vectors).map_err(Error::msg)?;
    data.warnings.iter().for_each(|own| eprintln!("Warning: {}", harmless(own)));
    let (cpu, bar) = (Compute::open(DeviceChoice::Cpu).await?, indicatif::ProgressBar::new_spinner());
    // Until the first finding there is nothing to lose, so a signal ends the command at once.
    let on_found = |_: &TransferFinding, _: &str| match interrupt::catch().map(|()| interrupt::check()) {
        Ok(Err(_)) => ControlFlow::Break(()),
        _ => ControlFlow::Continue(()),
    };
    let report = brittle_transfer_train::run(
        &data,
        &study,
        cpu.device(),
        &|doing, _| bar.set_message(doing),
        &on_found,
    );
    bar.finish_and_clear();

    let mut failures = Failures::default();
    if report.unfinished.is_some() {
        failures.note(interrupt::check());
    }
    if let Some(path) = &args.csv {
        let findings = report.findings.iter().map(|found| (found.id, &found.finding[..], &found.tables[..]));
        failures.note(files_out::write(path, results_csv(findings)));
    }
    if let Some(folder) = &args.charts {
        let (mut files, mut charts) = (
            ChartFolder::new(folder),
            report.findings.iter().filter_map(|found| Some((found, found.figure.as_ref()?))),
        );
        failures.note(charts.try_for_each(|(found, chart)| {
            files.add("", found.id, chart.svg(&report.caption, found.how_to_read))
        }));
    }
    failures.finish(Ok(if args.json {
        format!("{:#}\n", report.json(&data, &study, &args.site))
    } else {
        text(&report, &study.current().link(&args.site))
    }))
}

fn text(report: &TransferReport, link: &str) -> String {
    let mut parts = Vec::from_iter([report.caption.clone()].into_iter().chain(report.unfinished.clone()));
    for own in &report.findings {
        parts.push(format!("== {} ==\n{}", own.label, own.finding));
        parts.extend(own.tables.iter().map(titled));
        let sources: String = own.sources.iter().map(|paper| format!(" {}", paper.url)).collect();
        parts.extend(own.available.then(|| format!("Method: {}{sources}", own.caveat)));
    }
    harmless(&format!("{}\n\nLink: {link}\n", parts.join("\n\n")))
}

/// The help for every method and analysis.
pub fn help() -> String {
    let entries = |all: &[CatalogEntry]| {
        String::from_iter(all.iter().map(|own| format!("  {}\n      {}\n", own.id, own.help)))
    };
    let analyses = entries(&[&ANALYSES[..], &catalog::probes()].concat());
    format!(
        "Methods of transfer, for --method:\n{}\nAnalyses and probes of transfer, for --analysis:\n{analyses}",
        entries(&METHODS)
    )
}
