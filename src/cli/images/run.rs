//! `brittle run` on images.

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use brittle_core::data::Source;
use brittle_core::data::mapping::Mapping;
use brittle_core::model::Precision;
use brittle_core::probe::Medium;
use brittle_engine::device::Compute;
use brittle_engine::files::Folder;
use brittle_engine::images::{self, Classifier};
use brittle_vision::compare::names;
use brittle_vision::experiment::Experiment;
use brittle_vision::export;
use brittle_vision::plan::Plan;
use brittle_vision::result::trial_ids;
use brittle_vision::run::Run;
use brittle_vision::spec::Spec;

use super::data::Set;
use super::output::deliver;
use crate::resolve::{Found, Setup, find_models};
use crate::run::{Args, progress};
use crate::saved::read;

/// Runs the experiment, and returns the report to print.
pub async fn run(Args { model, precision, setup, among, device, mut outputs, .. }: Args) -> Result<String> {
    ensure!(precision != Some(Precision::Int8), "Models of images run with exact weights.");
    let (mut experiment, set) = resolve(&setup)?;
    let found = find_models(experiment.models(), &model)?;
    experiment.among = among.unwrap_or(experiment.among);
    experiment.others = found.iter().map(|(card, _)| card.model.clone()).collect();
    experiment.model = experiment.others.remove(0);
    experiment.conditions()?;
    let plan = |((card, _), own): (&Found, Experiment)| {
        brittle_hub::check_memory(card, Precision::Exact)?;
        Plan::new(&own, card, &set.album).with_context(|| card.model.id.clone())
    };
    let plans = found.iter().zip(experiment.each()).map(plan).collect::<Result<Vec<_>>>()?;
    outputs.check(set.inputs.iter().cloned().chain(setup.experiment.iter().map(PathBuf::from)))?;
    outputs.check_slice(plans[0].photos.iter().map(|photo| &photo.tags))?;

    let compute = Compute::open(device).await?;
    let names = names(&Vec::from_iter(plans.iter().map(|plan| &plan.run)));
    let (mut runs, mut samples, mut samples_path) = (Vec::new(), None, outputs.samples.take());
    for ((found, plan), name) in found.into_iter().zip(plans).zip(&names) {
        let done = async {
            let model = load(found, &plan, &set, &compute).await?;
            // Samples are written as they come, so that a run that is cut off leaves them.
            if let Some(path) = samples_path.take() {
                samples =
                    Some(File::create(&path).with_context(|| format!("Cannot write {}", path.display()))?);
            }
            eprintln!("Running {name} on {}.", compute.info().description);
            score(&model, plan, &set, samples.as_mut(), (names.len() > 1).then_some(name)).await
        };
        match done.await {
            Ok(run) => runs.push(Run { device: Some(compute.info().clone()), ..run }),
            Err(error) if runs.is_empty() => return Err(error),
            Err(error) => {
                print!("{}", deliver(&outputs, Some(&experiment), &runs)?);
                return Err(error.context(format!("Only the models before {name} were run")));
            }
        }
    }
    deliver(&outputs, Some(&experiment), &runs)
}

/// Flags change the starting experiment, except that images which it pins are checked.
fn resolve(setup: &Setup) -> Result<(Experiment, Set)> {
    setup.check()?;
    ensure!(
        (setup.scoring, setup.shots, setup.chat_template) == (None, None, None),
        "--scoring, --shots and --chat-template are for text."
    );
    let mut experiment = match &setup.experiment {
        Some(source) if Experiment::is_link(source) => Experiment::from_link(source)?,
        Some(source) => {
            export::open(&read(Path::new(source))?).with_context(|| format!("Cannot run {source}"))?.0
        }
        None if setup.data.is_some() => Experiment { limit: None, ..Experiment::default() },
        None => Experiment::default(),
    };
    let pin = &mut experiment.data;
    let set = match &setup.data {
        None => Set::pinned(pin)?,
        Some(name) if pin.source == Source::File => {
            let set = Set::load(name, setup.map.applied_to(pin.mapping.clone())?)?;
            pin.verify(&set.pin).map(|()| set)?
        }
        Some(name) => Set::load(name, setup.map.applied_to(Mapping::default())?)?,
    };
    if set.pin.sha256 != pin.sha256 {
        *pin = set.pin.clone();
    }
    experiment.limit = setup.limit.or(experiment.limit);
    experiment.seed = setup.seed.unwrap_or(experiment.seed);
    setup.choose(Medium::Images, &mut experiment.probes, &mut experiment.repairs);
    match &setup.perturb[..] {
        [] => {}
        [word] if word == "all" => experiment.perturbations = Spec::all(set.album.has_scenes()),
        [word] if word == "none" => experiment.perturbations.clear(),
        specs => {
            experiment.perturbations =
                specs.iter().map(|text| Spec::parse(text)).collect::<Result<Vec<_>, _>>()?.concat()
        }
    }
    Ok((experiment.versioned(), set))
}

async fn load(
    (card, folder): Found,
    plan: &Plan,
    set: &Set,
    compute: &Compute,
) -> Result<Classifier<Folder>> {
    let Some(training) = &plan.training else {
        return Ok(
            Classifier::load(Folder(folder.map_or_else(|| brittle_hub::fetch(&card), Ok)?), compute).await?
        );
    };
    let bar = progress(100, "parts of the training")?;
    let model =
        Classifier::train(training, set, compute, |share| bar.set_position((100.0 * share) as u64)).await;
    bar.finish_and_clear();
    Ok(model?)
}

async fn score(
    model: &Classifier<Folder>,
    Plan { mut run, judge, photos, .. }: Plan,
    set: &Set,
    mut samples: Option<&mut File>,
    name: Option<&str>,
) -> Result<Run> {
    let (bar, ids) = (progress(photos.len(), "images")?, trial_ids(&run.conditions()));
    let mut rest = images::Run::new(run.conditions(), run.experiment.seed, judge, photos)
        .with_methods(run.experiment.methods(), 0);
    while !rest.is_done() {
        for images::Scored { result, logits } in rest.step(model, set).await? {
            if let Some(file) = &mut samples {
                let lines = result.sample_lines(&ids, name, &logits);
                file.write_all(lines.as_bytes()).context("Cannot write the samples")?;
            }
            run.results.push(result);
            bar.inc(1);
        }
    }
    bar.finish_and_clear();
    Ok(run)
}
