//! `brittle run` on images.

use std::path::PathBuf;

use anyhow::{Context, Result};
use brittle_core::report::Warning;
use brittle_engine::device::Compute;
use brittle_engine::files::Folder;
use brittle_engine::images::{self, Classifier};
use brittle_image::compare::names;
use brittle_image::plan::{Plan, SMALL_CNN, Training, shortfalls};
use brittle_image::result::trial_ids;

use super::data::Set;
use super::output::deliver;
use super::resolve::{Resolved, resolve};
use crate::files_out::{Failures, Stream};
use crate::interrupt;
use crate::resolve::{Found, model_files};
use crate::run::{Args, progress};

/// Runs the experiment, and returns the report to print.
pub async fn run(args: Args) -> Result<String> {
    let Resolved { experiment, set, found, plans, correction } = resolve(&args)?;
    let Args { setup, device, mut outputs, .. } = args;
    outputs.warnings.extend(correction.map(|message| Warning { id: "corrected".into(), message }));
    outputs.charts.iter().try_for_each(|folder| set.check_charts(folder))?;
    let start = setup.experiment.iter().map(PathBuf::from);
    outputs.check(set.inputs.iter().cloned().chain(start).chain(model_files(&found)))?;
    outputs.check_slice(plans[0].photos.iter().map(|photo| &photo.tags))?;
    shortfalls(&experiment, &Vec::from_iter(&plans))
        .iter()
        .for_each(|shortfall| eprintln!("Note: {shortfall}"));
    let compute = Compute::open(device).await?;
    // All downloads come first, while a failure or a stop loses nothing.
    let fetch = |(card, folder): Found| match folder {
        None if card.model.id != SMALL_CNN => brittle_net::fetch(&card),
        given => Ok(given.unwrap_or_default()),
    };
    let folders = found.into_iter().map(fetch).collect::<Result<Vec<_>>>()?;

    let names = names(&Vec::from_iter(plans.iter().map(|plan| &plan.run)));
    let mut samples = Stream::new(outputs.samples.take());
    let mut score = async |folder: PathBuf, plan: &mut Plan, name: &str| -> Result<()> {
        let Plan { run, judge, photos, training } = plan;
        let model = match training {
            Some(training) => train(training, &set, &compute).await?,
            None => Classifier::load(Folder(folder), &compute).await?,
        };
        interrupt::catch()?;
        eprintln!("Running {name} on {}.", compute.info().description);
        run.device = Some(compute.info().clone());
        let (bar, ids) = (progress(photos.len(), "images")?, trial_ids(&run.conditions()));
        let mut rest = images::Run::new(run.conditions(), run.experiment.seed, judge.clone(), photos.clone())
            .with_methods(run.experiment.methods(), 0);
        while !rest.is_done() {
            interrupt::check()?;
            for images::Scored { result, logits } in rest.step(&model, &set).await? {
                samples
                    .append(|| run.sample_lines(&result, &ids, (names.len() > 1).then_some(name), &logits));
                run.results.push(result);
                bar.inc(1);
            }
        }
        bar.finish_and_clear();
        Ok(())
    };
    let (mut runs, mut failures) = (Vec::new(), Failures::default());
    for ((folder, mut plan), name) in folders.into_iter().zip(plans).zip(&names) {
        let (outcome, run) = (score(folder, &mut plan, name).await, plan.run);
        let unfinished = format!("{name} finished only {} of {} images", run.results.len(), run.planned);
        runs.extend(Some(run).filter(|run| !run.results.is_empty()));
        if runs.is_empty() {
            return outcome.map(|()| String::new());
        } else if failures.note(outcome.context(unfinished)).is_none() {
            break;
        }
    }
    failures.note(samples.finish());
    deliver(&outputs, Some(&experiment), &runs, failures)
}

async fn train(training: &Training, set: &Set, compute: &Compute) -> Result<Classifier<Folder>> {
    let bar = progress(100, "parts of the training")?;
    let model =
        Classifier::train(training, set, compute, |share| bar.set_position((100.0 * share) as u64)).await;
    bar.finish_and_clear();
    Ok(model?)
}
