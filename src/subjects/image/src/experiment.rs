//! The one value that says what to run on images, and its link.

use brittle_core::data::mapping::Mapping;
use brittle_core::data::{DataRef, Source};
use brittle_core::experiment::{ExperimentError as Shared, MAX_MODELS};
use brittle_core::figure::printable;
use brittle_core::format::quote;
use brittle_core::link::{self, LinkError};
use brittle_core::model::{ModelRef, image_catalog};
use brittle_core::probe::{Chosen, Medium, Method};
use serde::{Deserialize, Serialize};

use crate::HUB_SETS;
use crate::album::{Album, SCENES};
use crate::classes::Meanings;
use crate::spec::{Condition, Spec, SpecError};

/// The newest version of the format. Version 2 adds `probes` and `repairs`. Version 3 adds `split` and
/// `meanings`, and marks an experiment that was made with the corrected methods, where it uses any.
pub const VERSION: u32 = 3;
/// How many of the scenes the default experiment takes: enough for a fall of a quarter to be clear among
/// its 15 conditions.
pub const DEFAULT_LIMIT: u32 = 60;
/// The page that runs these experiments, within a site.
pub const PAGE: &str = "images.html";
/// What a fragment starts with.
const LETTER: char = 'i';

/// Everything that decides a run's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// The oldest version of the format that can hold it. Its name tells this from an experiment on text.
    pub images: u32,
    /// The model and its revision.
    pub model: ModelRef,
    /// Further models that get the same images.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<ModelRef>,
    /// The data and its hash.
    pub data: DataRef,
    /// The name of the data's split to test on, or [`ALL`](crate::split::ALL). If absent, it is that for testing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub split: Option<String>,
    /// What the user said that labels stand for.
    #[serde(default, skip_serializing_if = "Meanings::is_empty")]
    pub meanings: Meanings,
    /// What the model may answer.
    pub among: Among,
    /// Each is compared with the baseline on its own.
    pub perturbations: Vec<Spec>,
    /// The ids of probes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<String>,
    /// The ids of test-time repairs, each tried under the baseline and under every perturbed condition.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<String>,
    /// How many images to sample; all of them if absent.
    pub limit: Option<u32>,
    /// Seeds the sample, every random choice of a perturbation, and the small CNN's training.
    pub seed: u32,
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

/// Why an experiment cannot be read or run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ExperimentError {
    #[error("The number of images must be at least 1.")]
    ZeroLimit,
    #[error("The condition {0} is given twice.")]
    Twice(String),
    #[error(transparent)]
    Spec(#[from] SpecError),
    #[error(transparent)]
    Shared(#[from] Shared),
    #[error(transparent)]
    Link(#[from] LinkError),
}

impl Default for Experiment {
    /// The experiment that the page opens on.
    fn default() -> Self {
        let perturbations = ["gaussian-noise", "defocus-blur", "fog"].map(Spec::parse);
        Self {
            images: 1,
            probes: Vec::new(),
            repairs: Vec::new(),
            model: image_catalog().swap_remove(0).model,
            others: Vec::new(),
            data: Album::scenes().pin(Source::Builtin, SCENES, Mapping::default()),
            split: None,
            meanings: Meanings::new(),
            among: Among::Model,
            perturbations: perturbations.into_iter().flatten().flatten().collect(),
            limit: Some(DEFAULT_LIMIT),
            seed: 0,
        }
    }
}

impl Experiment {
    /// Its probes and repairs.
    pub fn methods(&self) -> Chosen {
        Chosen::new(&self.probes, &self.repairs)
    }

    /// Every model.
    pub fn models(&self) -> impl Iterator<Item = &ModelRef> {
        [&self.model].into_iter().chain(&self.others)
    }

    /// The experiment of each model alone. A plan and a run are of one of these.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        self.models().map(|model| Self { model: model.clone(), others: Vec::new(), ..self.clone() })
    }

    /// Validates it, and gives its conditions apart from the baseline. No condition is there twice,
    /// which bounds their number.
    pub fn conditions(&self) -> Result<Vec<Condition>, ExperimentError> {
        let malformed = |why: &str| Shared::Malformed(why.trim_end_matches('.').into());
        let models: Vec<_> = self.models().collect();
        let mut names = models
            .iter()
            .flat_map(|model| [&model.id, &model.revision])
            .chain([&self.data.name, &self.data.sha256])
            .chain(&self.split)
            .chain(self.meanings.iter().flat_map(|(label, class)| [label, class]));
        self.data.mapping.validate().map_err(|why| malformed(&why))?;
        Method::check(&self.probes, Medium::Images, false).map_err(Shared::from)?;
        Method::check(&self.repairs, Medium::Images, true).map_err(Shared::from)?;
        if !(1..=VERSION).contains(&self.images) {
            return Err(malformed(&format!("there is no format {}", self.images)).into());
        } else if self.limit == Some(0) {
            return Err(ExperimentError::ZeroLimit);
        } else if self.data.source == Source::Hub && self.data.hub_file().is_none() {
            return Err(malformed(&format!("{} is no file on the Hub", quote(&self.data.name))).into());
        } else if models.len() > MAX_MODELS
            || (1..models.len()).any(|index| models[..index].contains(&models[index]))
        {
            return Err(Shared::Models.into());
        } else if let Some(name) =
            names.find(|name| name.chars().count() > 300 || name.contains(char::is_control))
        {
            return Err(Shared::Name(name.clone()).into());
        }
        let mut all: Vec<Condition> = Vec::new();
        for spec in &self.perturbations {
            for condition in spec.conditions()? {
                if all.iter().any(|known| (known.perturbation.id, known.level) == (&spec.id, condition.level))
                {
                    return Err(ExperimentError::Twice(condition.id()));
                }
                all.push(condition);
            }
        }
        Ok(all)
    }

    /// Reads and validates an experiment.
    pub fn from_json(json: &[u8]) -> Result<Self, ExperimentError> {
        #[derive(Deserialize)]
        struct Outline {
            images: u64,
        }
        let malformed = |error: serde_json::Error| {
            Shared::Malformed(printable(&error.to_string()).chars().take(200).collect())
        };
        let Outline { images } = serde_json::from_slice(json).map_err(malformed)?;
        if images > VERSION.into() {
            return Err(Shared::Newer(images).into());
        }
        let experiment: Self = serde_json::from_slice(json).map_err(malformed)?;
        experiment.conditions().map(|_| experiment.versioned_as_stored())
    }

    /// Its URL fragment, without the `#`.
    pub fn fragment(&self) -> String {
        link::pack(LETTER, self.images, &serde_json::to_vec(self).expect("an experiment is plain data"))
    }

    /// The link that opens it, given the address of a site or of that site's [`PAGE`].
    pub fn link(&self, site: &str) -> String {
        link::on_page(site, PAGE, &self.fragment())
    }

    /// Whether a link or a fragment claims to be of an experiment on images.
    pub fn is_link(link: &str) -> bool {
        !matches!(link::unpack(link, LETTER, VERSION), Err(LinkError::NotALink(_) | LinkError::TooLarge))
    }

    /// Reads a whole link, or its fragment alone.
    pub fn from_link(link: &str) -> Result<Self, ExperimentError> {
        Self::from_json(&link::unpack(link, LETTER, VERSION)?)
    }

    /// Its perturbations and repairs in words, as a list of saved runs tells experiments apart.
    pub fn settings(&self) -> String {
        let change = |spec: &Spec| match spec.conditions().ok()?[..] {
            [only] => Some(only.title()),
            ref levels => Some(levels.first()?.perturbation.label.into()),
        };
        let methods = self.methods().0.into_iter().map(|method| method.label.into());
        Vec::from_iter(self.perturbations.iter().filter_map(change).chain(methods)).join(", ")
    }

    /// The data's name in a sentence.
    pub fn data_label(&self) -> &str {
        match self.data.source {
            Source::Builtin => "the built-in scenes (generated)",
            _ => HUB_SETS
                .iter()
                .find(|set| set.is_at(&self.data.name))
                .map_or(&self.data.name, |set| set.label),
        }
    }
}
