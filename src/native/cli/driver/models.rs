//! From `--model` and an experiment's pins to the models' cards and files.

use std::path::PathBuf;

use anyhow::{Result, bail};
use brittle_base::format::quote;
use brittle_base::model::{ModelCard, ModelRef, Precision};
use brittle_eval::experiment::Experiment;

use super::subject::Driver;

/// A model that has been looked up, but not downloaded.
#[derive(Clone)]
pub struct FoundModel {
    pub card: ModelCard,
    /// Given if the user named a folder.
    folder: Option<PathBuf>,
}

impl FoundModel {
    /// Its files, if the user named a folder.
    pub fn user_files(&self) -> impl Iterator<Item = PathBuf> {
        self.folder.iter().flat_map(|folder| self.card.files.iter().map(|file| folder.join(&file.name)))
    }

    /// The folder of its files, which are downloaded if need be.
    pub fn fetch(&self) -> Result<PathBuf> {
        match &self.folder {
            Some(folder) => Ok(folder.clone()),
            None if self.card.files.is_empty() => Ok(PathBuf::new()),
            None => brittle_net::fetch(&self.card),
        }
    }
}

/// The models that the user named, or else those pinned. A folder that is pinned must be among those named.
pub fn find<S: Driver>(experiment: &Experiment<S>, names: &[String]) -> Result<Vec<FoundModel>> {
    let built_in = |is_wanted: &dyn Fn(&ModelRef) -> bool| {
        S::built_in_models().into_iter().find(|card| is_wanted(&card.model))
    };
    let mut found = Vec::new();
    for name in names {
        let (card, folder) = match built_in(&|model| model.id == *name) {
            Some(card) => (card, None),
            None => brittle_net::find(name)?,
        };
        found.push(FoundModel { card, folder });
    }
    for (pin, _) in experiment.models() {
        let name = quote(pin.name());
        if pin.is_folder() && names.is_empty() {
            bail!("This experiment was made with the model folder {name}. Give that folder with --model.");
        } else if pin.is_folder() {
            let is_same = |model: &&mut FoundModel| model.card.model.revision == pin.revision;
            let Some(same) = found.iter_mut().find(is_same) else {
                bail!(
                    "--model does not give the model {name} that the experiment was made with: their hashes \
                     differ."
                );
            };
            // The link keeps the folder's old name.
            same.card.model = pin.clone();
        } else if names.is_empty() {
            let card = built_in(&|model| model == pin).map_or_else(|| brittle_net::find_pinned(pin), Ok)?;
            found.push(FoundModel { card, folder: None });
        }
    }
    Ok(found)
}

/// Gives an experiment these models, of which there is at least one. Unless a `precision` is asked for, a
/// model keeps the one that it was pinned at.
pub fn assign<S: Driver>(
    experiment: &mut Experiment<S>,
    models: &[FoundModel],
    precision: Option<Precision>,
) {
    let pins: Vec<_> = experiment.models().collect();
    let choose = |(index, FoundModel { card, .. }): (usize, &FoundModel)| {
        // One model may be pinned at two precisions, so the pin in the same place comes first.
        let pinned = pins.get(index).into_iter().chain(&pins).find(|(pin, _)| **pin == card.model);
        (
            card.model.clone(),
            precision.or(pinned.map(|&(_, precision)| precision)).unwrap_or(experiment.precision),
        )
    };
    let mut chosen: Vec<_> = models.iter().enumerate().map(choose).collect();
    (experiment.model, experiment.precision) = chosen.remove(0);
    experiment.others = chosen;
}

/// The model of each of an experiment's pins, for a run that is resumed.
/// Only folders need be among the `names`.
pub fn find_pinned<S: Driver>(experiment: &Experiment<S>, names: &[String]) -> Result<Vec<FoundModel>> {
    let named = if names.is_empty() { Vec::new() } else { find(experiment, names)? };
    if let Some(other) =
        named.iter().find(|model| experiment.models().all(|(pin, _)| *pin != model.card.model))
    {
        bail!(
            "The report was not made with the model {}, so it cannot be resumed with it.",
            quote(&other.card.model.id)
        );
    }
    let model_of = |single: Experiment<S>| match named.iter().find(|model| model.card.model == single.model) {
        Some(model) => Ok(model.clone()),
        None => Ok(find(&single, &[])?.remove(0)),
    };
    experiment.each().map(model_of).collect()
}
