//! What `run` and `report` print and write for images.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use brittle_core::slices::Slices;
use brittle_image::classes::Match;
use brittle_image::compare::{CompareError, Comparison, compare, is_for_estimates, names};
use brittle_image::experiment::Experiment;
use brittle_image::export;
use brittle_image::report::{ByClass, Summary};
use brittle_image::run::Run;
use brittle_probes::{Findings, Study};
use serde::Serialize;

use crate::files_out::{Failures, write};
use crate::output::{MIXED, Outputs, drawer, json, write_report};
use crate::probes;
use crate::saved::{ReportArgs, read};
use crate::text::{harmless, titled};

/// One run's figures.
#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    summary: Summary,
    /// Under the condition that changed most answers.
    by_class: Option<ByClass>,
    /// For each condition, if a column was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    slices: Vec<Slices>,
    #[serde(flatten)]
    findings: Findings,
}

/// `brittle report`.
pub fn report(ReportArgs { files, outputs }: &ReportArgs) -> Result<String> {
    outputs.check(files.iter())?;
    let (mut whole, mut runs) = (None, Vec::new());
    for path in files {
        let (bytes, name) = (read(path)?, path.display());
        ensure!(
            export::is_of_images(&bytes),
            "{name} is no report on images, so it cannot be compared with one."
        );
        let (experiment, own) = export::open(&bytes).with_context(|| format!("Cannot open {name}"))?;
        ensure!(!own.is_empty(), "{name} holds no results. Run it with `brittle run`, and add --report.");
        whole = Some(experiment).filter(|_| files.len() == 1);
        runs.extend(own);
    }
    outputs.check_slice(runs.iter().flat_map(|run| &run.results).map(|result| &result.tags))?;
    deliver(outputs, whole.as_ref(), &runs, Failures::default())
}

/// Writes the files, and returns what to print. `whole` is the experiment that all runs belong to.
pub fn deliver(
    outputs: &Outputs,
    whole: Option<&Experiment>,
    runs: &[Run],
    mut failures: Failures,
) -> Result<String> {
    let runs = &Vec::from_iter(runs);
    if let Some(path) = &outputs.report {
        failures.note(write_report(path, export::report(whole.context(MIXED)?, runs, &outputs.site)));
    }
    failures.note(outputs.samples.iter().try_for_each(|path| write(path, export::samples(runs))));
    failures.note(outputs.items_csv.iter().try_for_each(|path| write(path, export::items_csv(runs))));
    failures.note(outputs.classes_csv.iter().try_for_each(|path| write(path, export::classes_csv(runs))));
    let results = analyse(outputs, whole, runs, &mut failures);
    failures.finish(results)
}

/// Works out the figures, writes the files that hold them, and returns what to print.
fn analyse(
    outputs: &Outputs,
    whole: Option<&Experiment>,
    runs: &[&Run],
    failures: &mut Failures,
) -> Result<String> {
    let has_methods: Vec<_> = runs.iter().map(|run| !run.experiment.methods().0.is_empty()).collect();
    let findings = probes::findings(&has_methods, outputs.under.as_deref(), || Ok(Study::of_images(runs)))?;
    let repairs = Vec::from_iter(findings.iter().map(Findings::repair_rows));
    failures
        .note(outputs.csv.iter().try_for_each(|path| write(path, export::conditions_csv(runs, &repairs))));
    let mut shown: Vec<_> =
        runs.iter().zip(findings).map(|(run, findings)| show(run, findings, outputs)).collect();
    let comparison = match (runs.len() > 1 && !is_for_estimates(runs)).then(|| compare(runs)).transpose() {
        Err(CompareError::Unshared) => None,
        other => other?,
    };
    if let Some(folder) = &outputs.charts {
        failures.note(draw_all(folder, runs, &shown, comparison.as_ref()));
    }

    if let Some(whole) = whole.filter(|whole| whole.model == runs[0].experiment.model) {
        let first = &mut shown[0].summary;
        (first.link, first.experiment) = (whole.link(&outputs.site), whole.clone());
    }
    if outputs.json {
        return json(&shown, comparison);
    }
    let ranking = |Comparison { finding, table, differences, .. }: &Comparison| {
        format!("{finding}\n\n{}\n\n{}\n", titled(table), titled(differences))
    };
    Ok(harmless(&Vec::from_iter(comparison.iter().map(ranking).chain(shown.iter().map(text))).join("\n")))
}

fn draw_all(folder: &Path, runs: &[&Run], shown: &[Shown], comparison: Option<&Comparison>) -> Result<()> {
    let mut draw = drawer(folder);
    if let Some(Comparison { finding, figure, notes, .. }) = comparison {
        draw("", &figure.id, figure.svg(&format!("{finding} {}", notes.join(" "))))?;
    }
    for ((run, Shown { summary, slices, findings, .. }), name) in runs.iter().zip(shown).zip(names(runs)) {
        let prefix = if runs.len() > 1 { &name } else { "" };
        for figure in run.figures().iter().chain(slices.iter().map(|slices| &slices.figure)) {
            draw(prefix, &figure.id, figure.svg(&summary.caption))?;
        }
        probes::draw(findings, prefix, &summary.caption, &mut draw)?;
    }
    Ok(())
}

fn show(run: &Run, findings: Findings, outputs: &Outputs) -> Shown {
    let mut summary = run.summary(&outputs.site);
    summary.warnings.extend(outputs.warnings.iter().cloned());
    // A perturbed condition's slices show the baseline too.
    let places = usize::from(summary.conditions.len() > 1)..summary.conditions.len();
    let slices =
        outputs.slice.iter().flat_map(|column| places.clone().map(|place| run.slices(column, place)));
    Shown {
        by_class: summary.worst().map(|place| run.by_class(place)),
        slices: slices.collect(),
        summary,
        findings,
    }
}

fn text(Shown { summary, by_class, slices, findings }: &Shown) -> String {
    let mut parts = vec![format!("{}\n{}", summary.finding, summary.caption)];
    parts.extend([summary.results()].iter().chain(&summary.tables()).map(titled));
    let classes =
        by_class.iter().flat_map(|own| [&own.drops, &own.magnets]).filter(|own| !own.rows.is_empty());
    parts.extend(
        classes.chain(slices.iter().map(|own| &own.table)).chain(&summary.skipped_table()).map(titled),
    );
    parts.extend(Match::table(&summary.matches).iter().map(titled));
    parts.extend(probes::text(findings));
    parts.extend(summary.warnings.iter().map(|warning| format!("Note: {}", warning.message)));
    parts.push(format!("{}\n", summary.link));
    parts.join("\n\n")
}
