//! `brittle run`.

use anyhow::{Context, Result, bail, ensure};
use brittle_core::compare::names;
use brittle_core::export::Saved;
use brittle_core::message::DeviceChoice;
use brittle_core::model::Precision;
use brittle_core::plan::Plan;
use brittle_core::probe::Outline;
use brittle_engine::device::Compute;
use brittle_engine::files::Folder;
use brittle_engine::{Model, Run};
use brittle_image::experiment::Among;
use indicatif::{ProgressBar, ProgressStyle};

use crate::files_out::{Failures, Stream};
use crate::interrupt;
use crate::output::Outputs;
use crate::resolve::{self, Found, Resolved, Setup, one_of};

pub const DEVICES: [(&str, DeviceChoice); 3] =
    [("auto", DeviceChoice::Auto), ("gpu", DeviceChoice::Gpu), ("cpu", DeviceChoice::Cpu)];

#[derive(clap::Args)]
pub struct Args {
    /// A model from `brittle list`, any Hub id (with @REVISION if need be), or a folder; repeat the flag
    /// to compare several
    #[arg(long, value_name = "ID|DIR")]
    pub model: Vec<String>,
    /// How finely the weights are kept; the page opens on int8 [default: exact]
    #[arg(long, value_parser = one_of(Precision::ALL.map(|precision| (precision.id(), precision))))]
    pub precision: Option<Precision>,
    #[command(flatten)]
    pub setup: Setup,
    /// For images, what the model may answer: any of its classes, only the data's, or any without regard
    /// to the labels [default: model]
    #[arg(long, value_parser = one_of(Among::ALL.map(|(among, id, _)| (id, among))))]
    pub among: Option<Among>,
    /// For images, the model's class that a label stands for, such as mouse=n03793489; with LABEL=- its
    /// images are left out. May be repeated
    #[arg(long, value_name = "LABEL=CLASS")]
    pub meaning: Vec<String>,
    /// For images, the split to test on, or `all` [default: test, or else val]
    #[arg(long, value_name = "NAME")]
    pub split: Option<String>,
    /// Where to run; auto takes a hardware GPU if there is one
    #[arg(long, default_value = "auto", value_parser = one_of(DEVICES))]
    pub device: DeviceChoice,
    #[command(flatten)]
    pub outputs: Outputs,
}

/// Runs the experiment, and returns the report to print.
pub async fn run(args: Args) -> Result<String> {
    let Args { model, precision, setup, among, meaning, split, device, mut outputs } = args;
    ensure!(
        among.is_none() && meaning.is_empty() && split.is_none(),
        "--among, --meaning and --split are for images."
    );
    let Resolved { mut experiment, items: all_items, warnings } = setup.resolve()?;
    outputs.warnings = warnings;
    let found = resolve::models(&mut experiment, &model, precision)?;
    let (each, items): (Vec<_>, _) = (experiment.each().collect(), experiment.select(&all_items));
    outputs.check_for_text(setup.inputs().chain(resolve::model_files(&found)))?;
    outputs.check_slice(items.iter().map(|item| &item.tags))?;
    for ((card, _), alone) in found.iter().zip(&each) {
        card.check(alone, &items).with_context(|| card.model.id.clone())?;
        brittle_net::check_memory(card, alone.precision)?;
    }
    let has_classifier = found.iter().any(|(card, _)| !card.classes.is_empty());
    let outline = Outline::of_text(&Plan::new(experiment.clone())?, &items, has_classifier);
    experiment.methods().shortfalls(&outline).iter().for_each(|shortfall| eprintln!("Note: {shortfall}"));
    let compute = Compute::open(device).await?;
    // All downloads come first, while a failure or a stop loses nothing.
    let fetch = |(card, folder): Found| Ok(Folder(folder.map_or_else(|| brittle_net::fetch(&card), Ok)?));
    let folders = found.into_iter().map(fetch).collect::<Result<Vec<_>>>()?;

    let mut samples = Stream::new(outputs.samples.take());
    let mut score = async |folder: &Folder, saved: &mut Saved, name: &str| -> Result<()> {
        let model = Model::load_as(folder, saved.experiment.precision, &compute).await?;
        let mut run = Run::new(Plan::new(saved.experiment.clone())?.with_examples(&all_items), items.clone());
        if run.tunes() {
            model.load_tunable(folder).await?;
        }
        interrupt::catch()?;
        eprintln!("Running {} on {}.", saved.experiment.model.name(), compute.info().description);
        let bar = progress(items.len(), "questions")?;
        while !run.is_done() {
            interrupt::check()?;
            for result in run.step(&model).await? {
                samples.append(|| result.sample_lines((each.len() > 1).then_some(name)));
                saved.results.push(result);
                bar.inc(1);
            }
        }
        Ok(())
    };
    let (mut runs, mut failures) = (Vec::new(), Failures::default());
    for ((folder, alone), name) in folders.iter().zip(&each).zip(names(&Vec::from_iter(&each))) {
        let device = Some(compute.info().clone());
        let mut run = Saved { experiment: alone.clone(), planned: items.len(), device, results: Vec::new() };
        let outcome = score(folder, &mut run, &name).await;
        let unfinished = format!("{name} finished only {} of {} questions", run.results.len(), run.planned);
        runs.extend(Some(run).filter(|run| !run.results.is_empty()));
        if runs.is_empty() {
            return outcome.map(|()| String::new());
        } else if failures.note(outcome.context(unfinished)).is_none() {
            break;
        }
    }
    failures.note(samples.finish());
    failures.note(runs.iter().try_for_each(has_answers));
    outputs.deliver(Some(&experiment), &runs, failures)
}

/// Fails if the model could be asked none of the questions.
fn has_answers(run: &Saved) -> Result<()> {
    let refusals = run.results.iter().map(|result| result.trials[0].outcome.as_ref().err());
    let Some(&[first, ..]) = refusals.collect::<Option<Vec<_>>>().as_deref() else { return Ok(()) };
    bail!(
        "{} scored no question. The first was left out because {}.",
        run.experiment.model.name(),
        first.reason()
    )
}

pub fn progress(total: usize, unit: &str) -> Result<ProgressBar> {
    let style =
        ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}} of {{len}} {unit}, {{eta}} left"))?;
    Ok(ProgressBar::new(total as u64).with_style(style))
}
