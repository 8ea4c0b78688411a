//! The one value that says what to run, and the [`Subject`] that it is run on.

mod stored;

use std::fmt::Debug;

use brittle_base::data::{DataRef, Source};
use brittle_base::draw::Draws;
use brittle_base::figure::printable;
use brittle_base::format::quote;
use brittle_base::link::{self, LinkError};
use brittle_base::model::{ModelRef, Precision};
use brittle_base::order::sort_by_key;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use self::stored::StoredExperiment;
use crate::condition::Condition;
use crate::probe::{ChosenMethods, Method};

/// The most models in an experiment.
pub const MAX_MODELS: usize = 6;
/// The most characters in a name that an experiment holds, such as a model's id.
const MAX_NAME_CHARS: usize = 300;

/// A kind of input with its perturbations, such as text or images.
/// It is implemented by a type without fields.
pub trait Subject: Copy + Debug + PartialEq + 'static {
    /// Its name in reports and messages, such as `images`. It is permanent.
    const ID: &'static str;
    /// What one item is called, such as "image".
    const NOUN: &'static str;
    /// How its links are marked, and which page opens them.
    const LINK: LinkFormat;

    /// The settings that only this subject has, such as the form of a prompt.
    type Options: Clone + Debug + PartialEq;
    /// A perturbation with its settings, as a link holds it.
    type Perturbation: Clone + Debug + PartialEq;
    /// An experiment's JSON. Links are made of it and are the keys of saved runs, so its fields keep their
    /// names and their order for good. A new subject takes [`StoredExperiment`].
    type Stored: Serialize + DeserializeOwned + From<Experiment<Self>> + Into<Experiment<Self>>;

    /// The experiment that is run when nothing else is asked for.
    fn default_experiment() -> Experiment<Self>;

    /// Validates an experiment's options, perturbations and repairs, and gives its
    /// conditions after the baseline.
    fn conditions(experiment: &Experiment<Self>) -> Result<Vec<Condition>, ExperimentError>;

    /// The data's name in a sentence.
    fn data_label(data: &DataRef) -> String {
        data.name.clone()
    }

    /// Whether an experiment may ask for this probe or test-time repair.
    fn offers(_: &Method) -> bool {
        false
    }

    /// The version of the format that an experiment is written in when it is run today. That is the oldest
    /// one that can hold it, so that an experiment keeps its link when the format grows.
    fn current_version(_: &Experiment<Self>) -> u32 {
        1
    }

    /// The version that a stored experiment keeps. It is older than the current one if it
    /// predates a correction.
    fn stored_version(experiment: &Experiment<Self>) -> u32 {
        Self::current_version(experiment)
    }

    /// What has been corrected since an experiment was stored, each worded to follow "Brittle corrected".
    fn corrections(_: &Experiment<Self>) -> Vec<&'static str> {
        Vec::new()
    }
}

/// How a subject's links are marked.
pub struct LinkFormat {
    /// What a fragment starts with.
    pub letter: char,
    /// The newest version of the format.
    pub newest: u32,
    /// The page within a site. Without one, a link opens the address that it is given.
    pub page: Option<&'static str>,
}

/// Everything that decides a run's result. The device does not, so it is not here.
#[derive(Clone, Debug, PartialEq)]
pub struct Experiment<S: Subject> {
    /// The version of the format. Set it with [`versioned`](Self::versioned) after any change.
    pub version: u32,
    /// The model and its revision.
    pub model: ModelRef,
    /// The precision of the model's weights.
    pub precision: Precision,
    /// Further models that get the same items. [`each`](Self::each) splits the experiment by model.
    pub others: Vec<(ModelRef, Precision)>,
    /// The data and its hash.
    pub data: DataRef,
    /// Each is compared with the baseline by itself.
    pub perturbations: Vec<S::Perturbation>,
    /// The ids of probes.
    pub probes: Vec<String>,
    /// The ids of repairs, each of which is tried under the baseline and under every perturbed condition.
    pub repairs: Vec<String>,
    /// The settings that only this subject has.
    pub options: S::Options,
    /// How many items to sample; all of them if absent.
    pub limit: Option<u32>,
    /// Seeds the sample and every random choice.
    pub seed: u32,
}

/// Why an experiment cannot be read or run.
#[derive(Debug, thiserror::Error)]
pub enum ExperimentError {
    #[error("It was made by a newer version of Brittle (format {0}). Update Brittle to open it.")]
    Newer(u64),
    #[error("It does not describe an experiment: {0}.")]
    Malformed(String),
    #[error("The number of {0}s must be at least 1.")]
    ZeroLimit(&'static str),
    #[error("An experiment can have up to {MAX_MODELS} models, each of them once.")]
    Models,
    #[error("The name {} is too long or holds control characters.", quote(.0))]
    Name(String),
    /// A sentence on a setting, a perturbation, a probe or a repair that the subject refuses.
    #[error("{0}")]
    Refused(String),
}

impl ExperimentError {
    /// The subject's refusal, in the words of its own error.
    pub fn refused(why: impl ToString) -> Self {
        Self::Refused(why.to_string())
    }
}

impl<S: Subject> Default for Experiment<S> {
    fn default() -> Self {
        S::default_experiment()
    }
}

impl<S: Subject> Serialize for Experiment<S> {
    fn serialize<W: Serializer>(&self, serializer: W) -> Result<W::Ok, W::Error> {
        S::Stored::from(self.clone()).serialize(serializer)
    }
}

/// This does not validate it. For JSON from outside, use [`Experiment::from_json`].
impl<'de, S: Subject> Deserialize<'de> for Experiment<S> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        S::Stored::deserialize(deserializer).map(Into::into)
    }
}

impl<S: Subject> Experiment<S> {
    /// One model with exact weights on all of the data, without perturbations, at seed 0.
    pub fn new(model: ModelRef, data: DataRef, options: S::Options) -> Self {
        Self {
            version: 1,
            model,
            precision: Precision::Exact,
            others: Vec::new(),
            data,
            perturbations: Vec::new(),
            probes: Vec::new(),
            repairs: Vec::new(),
            options,
            limit: None,
            seed: 0,
        }
    }

    /// The same experiment as it is run today, with the version that its fields and methods call for.
    pub fn versioned(self) -> Self {
        Self { version: S::current_version(&self), ..self }
    }

    /// The same, except that an experiment from before a correction keeps its version, and so its link.
    pub fn versioned_as_stored(self) -> Self {
        Self { version: S::stored_version(&self), ..self }
    }

    /// The same experiment with its first model at another precision.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }.versioned()
    }

    /// The sentence for an experiment that was stored before one of its methods was corrected.
    pub fn correction(&self) -> Option<String> {
        link::correction_notice(&S::corrections(self))
    }

    /// Its probes and test-time repairs.
    pub fn methods(&self) -> ChosenMethods {
        ChosenMethods::new(&self.probes, &self.repairs)
    }

    /// Every model with its precision.
    pub fn models(&self) -> impl Iterator<Item = (&ModelRef, Precision)> {
        let others = self.others.iter().map(|(model, precision)| (model, *precision));
        [(&self.model, self.precision)].into_iter().chain(others)
    }

    /// Whether any of its models multiplies in integers.
    pub fn rounds_inputs(&self) -> bool {
        self.models().any(|(_, precision)| precision.rounds_inputs())
    }

    /// The experiment of each model alone. A run and a report are of one of these.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        self.models().map(|(model, precision)| {
            Self { model: model.clone(), precision, others: Vec::new(), ..self.clone() }.versioned_as_stored()
        })
    }

    /// The items to run, in a seeded random order that depends on each one's `id`. A run that is stopped
    /// early is thus a fair sample, and a larger limit only adds items.
    pub fn sample<T: Clone>(&self, items: &[T], id: impl Fn(&T) -> &str) -> Vec<T> {
        let mut order: Vec<&T> = items.iter().collect();
        sort_by_key(&mut order, |item| Draws::new(self.seed, id(item), "order").bits());
        order.into_iter().take(self.limit.map_or(usize::MAX, |limit| limit as usize)).cloned().collect()
    }

    /// Checks everything that can be checked without the data and the model.
    pub fn validate(&self) -> Result<(), ExperimentError> {
        self.conditions().map(drop)
    }

    /// Validates it, and gives its conditions, the baseline first.
    pub fn conditions(&self) -> Result<Vec<Condition>, ExperimentError> {
        self.check_shared_fields()?;
        let mut conditions = S::conditions(self)?;
        conditions.insert(0, Condition::baseline());
        Ok(conditions)
    }

    /// The part of [`validate`](Self::validate) that is the same for every subject.
    pub fn check_shared_fields(&self) -> Result<(), ExperimentError> {
        let malformed = |why: String| ExperimentError::Malformed(why.trim_end_matches('.').into());
        if !(1..=S::LINK.newest).contains(&self.version) {
            return Err(malformed(format!("there is no format {}", self.version)));
        }
        if self.limit == Some(0) {
            return Err(ExperimentError::ZeroLimit(S::NOUN));
        }
        self.data.mapping.validate().map_err(malformed)?;
        if self.data.source == Source::Hub && self.data.hub_file().is_none() {
            return Err(malformed(format!("{} is no file on the Hub", quote(&self.data.name))));
        }
        let models: Vec<_> = self.models().collect();
        if models.len() > MAX_MODELS
            || (1..models.len()).any(|index| models[..index].contains(&models[index]))
        {
            return Err(ExperimentError::Models);
        }
        // Its answers would differ from the baseline's by their arithmetic as well as by the repair.
        if let Some(repair) = self.methods().first_in_floats().filter(|_| self.rounds_inputs()) {
            return Err(ExperimentError::Refused(format!(
                "“{}” needs exact or 8-bit weights.",
                repair.label
            )));
        }
        let model_names = models.iter().flat_map(|(model, _)| [&model.id, &model.revision]);
        model_names.chain([&self.data.name, &self.data.sha256]).try_for_each(|name| check_name(name))?;
        Method::check(&self.probes, &Method::probe_ids(S::offers), "probe", S::ID)
            .map_err(ExperimentError::refused)
    }

    /// Reads and validates an experiment.
    pub fn from_json(json: &[u8]) -> Result<Self, ExperimentError> {
        /// Experiments on images call their version `images`.
        #[derive(Deserialize)]
        struct Versioned {
            #[serde(alias = "images")]
            version: u64,
        }
        if let Ok(Versioned { version }) = serde_json::from_slice(json)
            && version > S::LINK.newest.into()
        {
            return Err(ExperimentError::Newer(version));
        }
        let experiment: Self = serde_json::from_slice(json).map_err(|error| {
            let message = printable(&error.to_string());
            let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
            ExperimentError::Malformed(cause.chars().take(300).collect())
        })?;
        experiment.validate()?;
        Ok(experiment.versioned_as_stored())
    }

    /// Its URL fragment, without the `#`.
    pub fn fragment(&self) -> String {
        link::pack(
            S::LINK.letter,
            self.version,
            &serde_json::to_vec(self).expect("an experiment is plain data"),
        )
    }

    /// The link that opens it, given the address of a site or of its page.
    pub fn link(&self, site: &str) -> String {
        match S::LINK.page {
            Some(page) => link::on_page(site, page, &self.fragment()),
            None => format!("{}#{}", site.split_once('#').map_or(site, |(page, _)| page), self.fragment()),
        }
    }

    /// Whether a link or a fragment claims to be of this subject, even if it is damaged.
    pub fn is_link(link: &str) -> bool {
        let unpacked = link::unpack(link, S::LINK.letter, S::LINK.newest);
        !matches!(unpacked, Err(LinkError::NotALink(_) | LinkError::TooLarge))
    }

    /// Reads and validates a whole link, or its fragment alone.
    pub fn from_link(link: &str) -> Result<Self, LinkError> {
        let json = link::unpack(link, S::LINK.letter, S::LINK.newest)?;
        Self::from_json(&json).map_err(|error| LinkError::Invalid(error.to_string()))
    }
}

/// Refuses a name from a link that could not be shown in a sentence.
pub fn check_name(name: &str) -> Result<(), ExperimentError> {
    if name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) {
        return Err(ExperimentError::Name(name.into()));
    }
    Ok(())
}
