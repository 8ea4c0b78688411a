//! From the flags to an experiment on images, and the plan of each of its models.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use brittle_core::data::Source;
use brittle_core::data::mapping::Mapping;
use brittle_core::model::Precision;
use brittle_core::probe::Medium;
use brittle_image::experiment::Experiment;
use brittle_image::export;
use brittle_image::plan::Plan;
use brittle_image::spec::Spec;

use super::advice;
use super::data::Set;
use crate::resolve::{Found, Setup, find_models};
use crate::run::Args;
use crate::saved::read;

/// What the flags come to.
pub struct Resolved {
    pub experiment: Experiment,
    pub set: Set,
    /// For each model, as are the plans.
    pub found: Vec<Found>,
    pub plans: Vec<Plan>,
    /// What to say if the link or file was stored before one of its methods was corrected.
    pub correction: Option<String>,
}

/// Flags change the starting experiment, except that images which it pins are checked.
pub fn resolve(Args { model, precision, setup, among, meaning, split, .. }: &Args) -> Result<Resolved> {
    setup.check()?;
    ensure!(*precision != Some(Precision::Int8), "Models of images run with exact weights.");
    ensure!(
        (setup.scoring, setup.shots, setup.chat_template) == (None, None, None),
        "--scoring, --shots and --chat-template are for text."
    );
    let (mut experiment, set) = start(setup)?;
    for text in meaning {
        let (label, class) = text.rsplit_once('=').context("Write --meaning as LABEL=CLASS.")?;
        experiment.meanings.insert(label.into(), class.trim().into());
    }
    let correction =
        setup.experiment.as_ref().and_then(|_| experiment.correction(Some((&set.album, &set.pin))));
    experiment.split = split.clone().or(experiment.split);
    experiment.among = among.unwrap_or(experiment.among);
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
    let found = find_models(experiment.models(), model)?;
    experiment.others = found.iter().map(|(card, _)| card.model.clone()).collect();
    experiment.model = experiment.others.remove(0);
    experiment.conditions()?;
    let experiment = experiment.versioned_for(&set.album, &set.pin);
    let plan = |((card, _), alone): (&Found, Experiment)| {
        brittle_net::check_memory(card, Precision::Exact)?;
        Plan::new(&alone, card, &set.album).map_err(advice::for_plan).with_context(|| card.model.id.clone())
    };
    let plans = found.iter().zip(experiment.each()).map(plan).collect::<Result<_>>()?;
    Ok(Resolved { experiment, set, found, plans, correction })
}

/// The experiment before any flag but `--data` changes it, and its images.
fn start(setup: &Setup) -> Result<(Experiment, Set)> {
    let mut experiment = match &setup.experiment {
        Some(source) if Experiment::is_link(source) => Experiment::from_link(source)?,
        Some(source) => {
            export::open(&read(Path::new(source))?).with_context(|| format!("Cannot run {source}"))?.0
        }
        // The default's limit suits a quick look at the scenes, not someone's data.
        None if setup.data.is_some() => Experiment { limit: None, ..Experiment::default() },
        None => Experiment::default(),
    };
    let pin = &mut experiment.data;
    let set = match &setup.data {
        None => Set::pinned(pin)?,
        Some(name) if pin.source == Source::File => {
            let set = Set::load(name, setup.map.applied_to(pin.mapping.clone())?)?;
            set.verify(pin).map(|()| set)?
        }
        Some(name) => {
            let set = Set::load(name, setup.map.applied_to(Mapping::default())?)?;
            if set.pin.sha256 != pin.sha256 {
                (*pin, experiment.split) = (set.pin.clone(), None);
                experiment.meanings.clear();
            }
            set
        }
    };
    Ok((experiment, set))
}
