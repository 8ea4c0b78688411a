//! From `brittle run`'s arguments to an experiment with its items and its model.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use brittle_core::data::Source;
use brittle_core::experiment::Experiment;
use brittle_core::format::quote;
use brittle_core::item::Item;
use brittle_core::link;
use brittle_core::model::{ModelCard, ModelRef, catalog};
use brittle_core::perturb::Spec;
use brittle_core::plan::Plan;

use crate::data;
use crate::run::Args;

pub struct Resolved {
    pub plan: Plan,
    /// The items to run, in order.
    pub items: Vec<Item>,
    pub card: ModelCard,
    /// The model's folder, if the user gave one.
    pub folder: Option<PathBuf>,
}

/// Flags change the starting experiment, except that a file or folder which it pins is checked.
pub fn resolve(args: &Args) -> Result<Resolved> {
    if let Some(id) = args.probe.first().or(args.repair.first()) {
        bail!("This version of Brittle has no probe or repair called {}.", quote(id));
    }
    let mut experiment = match &args.experiment {
        Some(source) => open(source)?,
        // The default's limit suits a quick look at the built-in questions, not someone's data.
        None if args.data.is_some() => Experiment { limit: None, ..Experiment::default() },
        None => Experiment::default(),
    };

    let items = match (&args.data, experiment.data.source) {
        (None, Source::Builtin) => experiment.data.builtin_items()?,
        (None, Source::File) => bail!(
            "This experiment was made with the file {}. Give that file with --data.",
            quote(&experiment.data.name)
        ),
        (Some(name), source) => {
            let (given, items) = data::load(name)?;
            match source {
                Source::File => experiment.data.verify(&given)?,
                Source::Builtin => experiment.data = given,
            }
            items
        }
    };
    let (card, folder) = model(&experiment.model, args.model.as_deref())?;
    if !experiment.model.is_folder() {
        experiment.model = card.model.clone();
    }
    experiment.limit = args.limit.or(experiment.limit);
    experiment.seed = args.seed.unwrap_or(experiment.seed);
    experiment.prompt.scoring = args.scoring.unwrap_or(experiment.prompt.scoring);
    experiment.prompt.chat_template = args.chat_template.unwrap_or(experiment.prompt.chat_template);

    if args.perturb.iter().any(|text| text == "all") {
        ensure!(args.perturb.len() == 1, "--perturb all stands alone.");
        experiment.perturbations = Spec::all(&items, experiment.prompt.scoring);
    } else if !args.perturb.is_empty() {
        experiment.perturbations =
            args.perturb.iter().map(|text| Spec::parse(text, &items)).collect::<Result<_, _>>()?;
    }

    let precision = args.precision.unwrap_or(experiment.precision);
    let plan = Plan::new(experiment.with_precision(precision))?;
    plan.check(&items)?;
    Ok(Resolved { items: plan.experiment().select(&items), plan, card, folder })
}

fn open(source: &str) -> Result<Experiment> {
    let path = Path::new(source);
    if !path.is_file() && !source.to_lowercase().ends_with(".json") {
        return Ok(link::decode(source)?);
    }
    let json = data::read_capped(path).with_context(|| format!("Cannot read {source}"))?;
    Experiment::from_json(&json)
        .with_context(|| format!("Cannot run {source} (give a file of questions with --data)"))
}

fn model(pinned: &ModelRef, given: Option<&str>) -> Result<(ModelCard, Option<PathBuf>)> {
    let name = quote(pinned.name());
    let Some(given) = given else {
        return match catalog().into_iter().find(|card| card.model == *pinned) {
            Some(card) => Ok((card, None)),
            None if pinned.is_folder() => {
                bail!("This experiment was made with the model folder {name}. Give that folder with --model.")
            }
            None => bail!(
                "This version of Brittle does not have {name} at revision {}. Choose a model with --model.",
                quote(&pinned.revision)
            ),
        };
    };
    let (card, folder) = brittle_hub::find(given)?;
    if pinned.is_folder() && card.model.revision != pinned.revision {
        bail!("{given} is not the model {name} that the experiment was made with: their hashes differ.");
    }
    Ok((card, folder))
}
