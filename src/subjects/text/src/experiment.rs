//! The one value that says what to run.

use serde::{Deserialize, Serialize};

use crate::data::{Builtin, DataRef, Source};
use crate::draw::Draws;
use crate::format::{count, quote};
use crate::item::Item;
use crate::model::{ModelRef, Precision, catalog};
use crate::perturb::{SettingsError, Spec};
use crate::probe::{Chosen, Medium, Method, MethodError};
use crate::query::{Form, Scoring};
use crate::repair::{self, Repair};
use crate::step::Step;
use crate::{corrections, link};

/// The newest version of the experiment format. Version 2 adds `precision` and chains; version 3
/// adds `others`, `repairs`, `prompt.shots`, and data from the Hub or with a mapping; version 4 adds `probes`,
/// test-time repairs, and unlabelled texts; version 5 marks an experiment that was made with the corrected
/// methods, where it uses any.
pub const VERSION: u32 = 5;
/// The first version that was written with the corrected methods.
const CORRECTED: u32 = 5;
/// The most models in an experiment.
pub const MAX_MODELS: usize = 6;
/// The most examples before a question.
pub const MAX_SHOTS: u32 = 10;
/// The most conditions beside the baseline, those with a remedy included.
pub const MAX_CONDITIONS: usize = 200;

/// Everything that decides a run's result. The device does not, so it is not here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Experiment {
    /// The oldest version of the format that can hold it, so that an experiment keeps its link. One that
    /// was stored before a [`correction`](Self::correction) keeps its old version until it is run again.
    pub version: u32,
    /// The model and its revision.
    pub model: ModelRef,
    /// That of the model's weights. Set it with [`with_precision`](Self::with_precision).
    #[serde(default, skip_serializing_if = "Precision::is_exact")]
    pub precision: Precision,
    /// Further models that get the same questions. [`each`](Self::each) splits the experiment by model.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<(ModelRef, Precision)>,
    /// The data and its hash.
    pub data: DataRef,
    /// Each is compared with the baseline on its own.
    pub perturbations: Vec<Spec>,
    /// The ids of probes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<String>,
    /// The ids of remedies and test-time repairs, each tried under the baseline and under every perturbed condition.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repairs: Vec<String>,
    /// How queries are put to the model.
    pub prompt: Prompt,
    /// How many items to sample; all of them if absent.
    pub limit: Option<u32>,
    /// Seeds the sample and every choice that a perturbation makes.
    pub seed: u32,
}

/// How queries are put to the model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prompt {
    /// What is compared to find the answer.
    pub scoring: Scoring,
    /// Whether the prompt is wrapped in the model's chat template, as a user's message.
    pub chat_template: bool,
    /// How many solved examples from the data stand before each question.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub shots: u32,
}

fn is_zero(count: &u32) -> bool {
    *count == 0
}

/// Why an experiment cannot be read or run.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ExperimentError {
    #[error("It was made by a newer version of Brittle (format {0}). Update Brittle to open it.")]
    Newer(u64),
    #[error("It does not describe an experiment: {0}.")]
    Malformed(String),
    #[error("The number of questions must be at least 1.")]
    ZeroLimit,
    #[error("A prompt can have at most {MAX_SHOTS} examples.")]
    Shots,
    #[error("An experiment can have up to {MAX_MODELS} models, each of them once.")]
    Models,
    #[error("The name {} is too long or holds control characters.", quote(.0))]
    Name(String),
    #[error("This version of Brittle has no remedy {}. It has: {}.", quote(.0), repair::REGISTRY.iter().map(|known| known.id).chain(Method::ids(Medium::Text, true)).collect::<Vec<_>>().join(", "))]
    Repair(String),
    #[error("The remedy {0} is given twice.")]
    RepairTwice(String),
    #[error(
        "An experiment can have at most {MAX_CONDITIONS} conditions, where a sweep counts five times and each remedy repeats all but the controls."
    )]
    TooMany,
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Method(#[from] MethodError),
}

/// `spec` if it applies to `items`. Otherwise padding, which needs no paraphrases, or else a change of
/// the prompt's format, which works in any language.
fn lengthening_for(spec: Spec, items: &[Item]) -> Spec {
    let mut padding = spec.clone();
    padding.params.insert("how".into(), "pad".into());
    let mut candidates = [spec.clone(), padding].into_iter().chain(Spec::parse("prompt-format", items));
    candidates.find(|candidate| candidate.applies_to(items)).unwrap_or(spec)
}

impl Default for Experiment {
    /// The experiment that the page opens on, but with exact weights.
    fn default() -> Self {
        let length = Spec::parse("option-length:how=paraphrase", &[]).expect("the default is tested");
        Self {
            version: 1,
            model: catalog().swap_remove(0).model,
            precision: Precision::Exact,
            others: Vec::new(),
            probes: Vec::new(),
            repairs: Vec::new(),
            data: Builtin::QUESTIONS.pin(&Builtin::QUESTIONS.items_unless_task().expect("they are no task")),
            perturbations: vec![length],
            prompt: Prompt::default(),
            limit: None,
            seed: 0,
        }
    }
}

impl Experiment {
    /// The same experiment at another precision.
    pub fn with_precision(self, precision: Precision) -> Self {
        Self { precision, ..self }.versioned()
    }

    /// The same experiment as it is run today, with the `version` that its fields and methods call for.
    pub fn versioned(self) -> Self {
        let is_corrected = !corrections::touching(&self).is_empty();
        Self { version: if is_corrected { CORRECTED } else { self.version_of_fields() }, ..self }
    }

    /// The same, except that an experiment from before the corrections stays one, and so keeps its link.
    pub(crate) fn versioned_as_stored(self) -> Self {
        if self.is_before_corrections() {
            Self { version: self.version_of_fields(), ..self }
        } else {
            self.versioned()
        }
    }

    /// Whether its version is one that was written before the corrections.
    pub fn is_before_corrections(&self) -> bool {
        self.version < CORRECTED
    }

    /// The sentence for an experiment that was stored before one of its methods was corrected.
    pub fn correction(&self) -> Option<String> {
        self.is_before_corrections().then(|| link::correction_notice(&corrections::touching(self)))?
    }

    fn version_of_fields(&self) -> u32 {
        let has_chain = self.perturbations.iter().any(|spec| !spec.then.is_empty());
        let has_new_data = self.data.source == Source::Hub || !self.data.mapping.is_empty();
        let is_third =
            has_new_data || !self.others.is_empty() || !self.repairs.is_empty() || self.prompt.shots > 0;
        let version = if is_third { 3 } else { 1 + u32::from(!self.precision.is_exact() || has_chain) };
        let is_fourth = !self.methods().0.is_empty() || self.data.mapping.form == Some(Form::Unlabelled);
        if is_fourth { 4 } else { version }
    }

    /// Its probes and test-time repairs.
    pub fn methods(&self) -> Chosen {
        Chosen::new(&self.probes, &self.repairs)
    }

    /// The same experiment on other data. A generated task is run whole and unperturbed. On data that
    /// is not multiple choice, typos take the place of perturbations that need it, and options are
    /// lengthened in a way that the data allows.
    pub fn with_data(mut self, data: DataRef, items: &[Item]) -> Self {
        let (had_any, is_task) =
            (!self.perturbations.is_empty(), |data: &DataRef| data.builtin().is_some_and(Builtin::is_task));
        if is_task(&data) {
            (self.perturbations, self.limit) = (Vec::new(), None);
        } else if !items.is_empty() && !items.iter().any(|item| item.form.is_choice()) {
            let typos = Spec::parse("typos", items).ok().filter(|spec| spec.applies_to(items));
            self.perturbations.retain(|spec| spec.applies_to(items));
            self.perturbations.extend(typos.filter(|_| had_any && self.perturbations.is_empty()));
        } else if !items.is_empty() {
            let lengthening = self.perturbations.iter_mut().filter(|spec| spec.id == "option-length");
            lengthening.for_each(|spec| *spec = lengthening_for(spec.clone(), items));
            self.perturbations.dedup();
        }
        Self { data, ..self }.versioned()
    }

    /// Every model with its precision.
    pub fn models(&self) -> impl Iterator<Item = (&ModelRef, Precision)> {
        [(&self.model, self.precision)]
            .into_iter()
            .chain(self.others.iter().map(|(model, precision)| (model, *precision)))
    }

    /// The experiment of each model alone. A plan, a run and a report are of one of these.
    pub fn each(&self) -> impl Iterator<Item = Self> {
        self.models().map(|(model, precision)| {
            Self { model: model.clone(), precision, others: Vec::new(), ..self.clone() }.versioned_as_stored()
        })
    }

    /// Reads and validates an experiment, or the one inside an exported report.
    pub fn from_json(json: &[u8]) -> Result<Self, ExperimentError> {
        let document: serde_json::Value =
            serde_json::from_slice(json).map_err(|error| ExperimentError::Malformed(error.to_string()))?;
        Self::from_bare_json(document.get("experiment").unwrap_or(&document).to_string().as_bytes())
    }

    /// The same for an experiment alone. The page carries only this, which needs no `serde_json::Value`.
    pub(crate) fn from_bare_json(json: &[u8]) -> Result<Self, ExperimentError> {
        #[derive(Deserialize)]
        struct Outline {
            version: u64,
        }
        if let Ok(Outline { version }) = serde_json::from_slice(json)
            && version > VERSION.into()
        {
            return Err(ExperimentError::Newer(version));
        }
        let experiment: Self = serde_json::from_slice(json).map_err(|error| {
            let message = error.to_string().replace(char::is_control, " ");
            ExperimentError::Malformed(
                message.rsplit_once(" at line ").map_or(&*message, |(why, _)| why).into(),
            )
        })?;
        experiment.validate()?;
        Ok(experiment.versioned_as_stored())
    }

    /// Checks everything that can be checked without the data and the model.
    pub fn validate(&self) -> Result<(), ExperimentError> {
        self.resolve().map(drop)
    }

    /// Validates it, and gives the steps of each perturbation, and the remedies.
    pub(crate) fn resolve(&self) -> Result<(Vec<Vec<Step>>, Vec<&'static Repair>), ExperimentError> {
        self.check_fields()?;
        let mut repairs = Vec::new();
        Method::check(&self.probes, Medium::Text, false)?;
        for (index, id) in self.repairs.iter().enumerate() {
            if !Method::ids(Medium::Text, true).contains(&&**id) {
                repairs.push(Repair::find(id).ok_or_else(|| ExperimentError::Repair(id.clone()))?);
            }
            if self.repairs[..index].contains(id) {
                return Err(ExperimentError::RepairTwice(id.clone()));
            }
        }
        let (mut all, mut names, mut conditions) = (Vec::new(), Vec::new(), repairs.len());
        for spec in &self.perturbations {
            let chain = spec.chain()?;
            // Two chains of the same perturbations would give conditions the same id.
            let name = chain.iter().map(|(known, _)| known.id).collect::<Vec<_>>().join("+");
            if names.contains(&name) {
                return Err(SettingsError::Twice(name).into());
            }
            let steps = Step::all(&chain);
            conditions += steps.len() * if steps[0].is_control() { 1 } else { 1 + repairs.len() };
            if conditions > MAX_CONDITIONS {
                return Err(ExperimentError::TooMany);
            }
            names.push(name);
            all.push(steps);
        }
        Ok((all, repairs))
    }

    fn check_fields(&self) -> Result<(), ExperimentError> {
        if !(1..=VERSION).contains(&self.version) {
            return Err(ExperimentError::Malformed(format!("there is no format {}", self.version)));
        }
        if self.limit == Some(0) {
            return Err(ExperimentError::ZeroLimit);
        }
        self.data
            .mapping
            .validate()
            .map_err(|why| ExperimentError::Malformed(why.trim_end_matches('.').into()))?;
        if self.data.source == Source::Hub && self.data.hub_file().is_none() {
            return Err(ExperimentError::Malformed(format!(
                "{} is no file on the Hub",
                quote(&self.data.name)
            )));
        }
        if self.prompt.shots > MAX_SHOTS {
            return Err(ExperimentError::Shots);
        }
        let models: Vec<_> = self.models().collect();
        if models.len() > MAX_MODELS
            || (1..models.len()).any(|index| models[..index].contains(&models[index]))
        {
            return Err(ExperimentError::Models);
        }
        let names = models.iter().flat_map(|(model, _)| [&model.id, &model.revision]);
        for name in names.chain([&self.data.name, &self.data.sha256]) {
            if name.chars().count() > 300 || name.contains(char::is_control) {
                return Err(ExperimentError::Name(name.clone()));
            }
        }
        Ok(())
    }

    /// The items to run, in a seeded random order, so that a run stopped early is a fair sample
    /// and a larger limit only adds items.
    pub fn select(&self, items: &[Item]) -> Vec<Item> {
        let mut order: Vec<&Item> = items.iter().collect();
        crate::order::sort_by_key(&mut order, |item| Draws::new(self.seed, &item.id, "order").bits());
        order.into_iter().take(self.limit.map_or(usize::MAX, |limit| limit as usize)).cloned().collect()
    }

    /// What is to be run on data of this form, in one line. A report's caption is worded from what
    /// was really asked.
    pub fn caption(&self, form: Form) -> String {
        let shots = crate::plan::shots(self);
        self.caption_with(&format!("scored by {}", form.method(self.prompt.scoring)), [shots; 2])
    }

    /// The caption, given how answers were found and the fewest and most examples before a question.
    pub(crate) fn caption_with(&self, method: &str, [fewest, most]: [usize; 2]) -> String {
        let bound = if fewest < most { "up to " } else { "" };
        let shots =
            if most > 0 { format!(", after {bound}{}", count(most, "example")) } else { String::new() };
        let chat = if self.prompt.chat_template { ", with its chat template" } else { "" };
        let (model, weights, data) = (self.model.name(), self.precision.suffix(), self.data.label());
        format!("{model}{weights} on {data}, {method}{shots}{chat}, seed {}", self.seed)
    }
}
