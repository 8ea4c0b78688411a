//! What an experiment on images holds, and which conditions it has.

use brittle_base::data::mapping::Mapping;
use brittle_base::data::{DataRef, Source};
use brittle_base::model::{ModelRef, Precision, image_catalog};
use brittle_eval::condition::{Condition, Params};
use brittle_eval::experiment::{ExperimentError, LinkFormat, Subject, check_name};
use brittle_eval::probe::{Method, Need};
use serde::{Deserialize, Serialize};

use crate::album::{Album, SCENES};
use crate::classes::Meanings;
use crate::spec::{ImageCondition, ImageSpec};
use crate::{HUB_SETS, ImageExperiment, Images, corrections};

/// The newest version of the format. Version 2 adds `probes` and `repairs`. Version 3 adds `split` and
/// `meanings`, and marks an experiment that was made with the corrected methods, where it uses any.
pub const VERSION: u32 = 3;
/// How many of the scenes the default experiment takes: enough for a fall of a quarter to be clear among
/// its 15 conditions.
pub const DEFAULT_LIMIT: u32 = 60;

/// The settings that only an experiment on images has.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ImageOptions {
    /// The name of the data's split to test on, or [`ALL`](crate::split::ALL). If absent, it is that for testing.
    pub split: Option<String>,
    /// What the user said that labels stand for.
    pub meanings: Meanings,
    /// What the model may answer.
    pub among: Among,
}

/// What a model may answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Among {
    /// Any of its classes, if each label names exactly one. Otherwise as [`Data`](Self::Data).
    #[default]
    Model,
    /// One of the data's classes.
    Data,
    /// Any of its classes, and the labels are ignored.
    Unlabelled,
}

impl Among {
    /// Each with its id and its name on the page.
    pub const ALL: [(Self, &str, &str); 3] = [
        (Self::Model, "model", "any of its classes, where the labels allow"),
        (Self::Data, "data", "only the data’s classes"),
        (Self::Unlabelled, "unlabelled", "any of its classes; ignore the labels"),
    ];
}

impl Subject for Images {
    const ID: &str = "images";
    const NOUN: &str = "image";
    const LINK: LinkFormat = LinkFormat { letter: 'i', newest: VERSION, page: Some("images.html") };

    type Options = ImageOptions;
    type Perturbation = ImageSpec;
    type Stored = StoredImageExperiment;

    fn default_experiment() -> ImageExperiment {
        let perturbations = ["gaussian-noise", "defocus-blur", "fog"].map(ImageSpec::parse);
        let data = Album::scenes().pin(Source::Builtin, SCENES, Mapping::default());
        ImageExperiment {
            perturbations: perturbations.into_iter().flatten().flatten().collect(),
            limit: Some(DEFAULT_LIMIT),
            ..ImageExperiment::new(image_catalog().swap_remove(0).model, data, ImageOptions::default())
        }
    }

    fn conditions(experiment: &ImageExperiment) -> Result<Vec<Condition>, ExperimentError> {
        let ImageOptions { split, meanings, .. } = &experiment.options;
        let mut names = split.iter().chain(meanings.iter().flat_map(|(label, class)| [label, class]));
        names.try_for_each(|name| check_name(name))?;
        Method::check(&experiment.repairs, &Method::repair_ids(Self::offers), "repair", Self::ID)
            .map_err(ExperimentError::refused)?;
        if experiment.models().any(|(_, precision)| !precision.is_exact()) {
            return Err(ExperimentError::refused("Models of images run with exact weights."));
        }
        let condition = |condition: ImageCondition| Condition {
            id: condition.id(),
            label: condition.perturbation.label.into(),
            method: condition.method(),
            params: Params::from([(condition.perturbation.setting.into(), condition.level_id().into())]),
            is_control: false,
        };
        Ok(perturbed_conditions(experiment)?.into_iter().map(condition).collect())
    }

    fn data_label(data: &DataRef) -> String {
        match data.source {
            Source::Builtin => "the built-in scenes (generated)",
            _ => HUB_SETS.iter().find(|set| set.is_at(&data.name)).map_or(&*data.name, |set| set.label),
        }
        .into()
    }

    fn offers(method: &Method) -> bool {
        method.need != Need::Words
    }

    /// The data may call for a newer one: see [`corrections::versioned_for`].
    fn current_version(experiment: &ImageExperiment) -> u32 {
        corrections::current_version(experiment)
    }

    fn stored_version(experiment: &ImageExperiment) -> u32 {
        corrections::stored_version(experiment)
    }

    /// The data may show more: see [`corrections::notice_for`].
    fn corrections(experiment: &ImageExperiment) -> Vec<&'static str> {
        corrections::of_experiment(experiment)
    }
}

/// An experiment's conditions apart from the baseline. None may be there twice, which bounds their number.
pub fn perturbed_conditions(experiment: &ImageExperiment) -> Result<Vec<ImageCondition>, ExperimentError> {
    let mut all: Vec<ImageCondition> = Vec::new();
    for spec in &experiment.perturbations {
        for condition in spec.conditions().map_err(ExperimentError::refused)? {
            if all
                .iter()
                .any(|earlier| earlier.perturbation.id == spec.id && earlier.level == condition.level)
            {
                return Err(ExperimentError::Refused(format!(
                    "The condition {} is given twice.",
                    condition.id()
                )));
            }
            all.push(condition);
        }
    }
    Ok(all)
}

/// An experiment's perturbations and repairs in words, as a list of saved runs tells experiments apart.
pub fn settings(experiment: &ImageExperiment) -> String {
    let perturbation = |spec: &ImageSpec| match spec.conditions().ok()?[..] {
        [only] => Some(only.title()),
        ref levels => Some(levels.first()?.perturbation.label.into()),
    };
    let methods = experiment.methods().0.into_iter().map(|method| method.label.into());
    experiment.perturbations.iter().filter_map(perturbation).chain(methods).collect::<Vec<_>>().join(", ")
}

/// The JSON of an [`ImageExperiment`]. Links depend on the names and the order of these fields.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredImageExperiment {
    /// The version. Its name tells this from an experiment on text.
    images: u32,
    model: ModelRef,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<ModelRef>,
    data: DataRef,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    split: Option<String>,
    #[serde(default, skip_serializing_if = "Meanings::is_empty")]
    meanings: Meanings,
    among: Among,
    perturbations: Vec<ImageSpec>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    probes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repairs: Vec<String>,
    limit: Option<u32>,
    seed: u32,
}

impl From<ImageExperiment> for StoredImageExperiment {
    fn from(experiment: ImageExperiment) -> Self {
        let ImageExperiment {
            version: images, model, data, perturbations, probes, repairs, limit, seed, ..
        } = experiment;
        let ImageOptions { split, meanings, among } = experiment.options;
        let others = experiment.others.into_iter().map(|(model, _)| model).collect();
        Self {
            images,
            model,
            others,
            data,
            split,
            meanings,
            among,
            perturbations,
            probes,
            repairs,
            limit,
            seed,
        }
    }
}

impl From<StoredImageExperiment> for ImageExperiment {
    fn from(stored: StoredImageExperiment) -> Self {
        let StoredImageExperiment {
            images: version,
            model,
            data,
            perturbations,
            probes,
            repairs,
            limit,
            seed,
            ..
        } = stored;
        let options = ImageOptions { split: stored.split, meanings: stored.meanings, among: stored.among };
        let others = stored.others.into_iter().map(|model| (model, Precision::Exact)).collect();
        Self {
            version,
            others,
            perturbations,
            probes,
            repairs,
            limit,
            seed,
            ..Self::new(model, data, options)
        }
    }
}
