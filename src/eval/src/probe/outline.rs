//! What can be said of probes and test-time repairs before a run: which cannot work, and which only in part.

use std::collections::BTreeSet;

use brittle_base::format::count;

use super::{ChosenMethods, FEWEST, GROUP, Method, Need, TENT};

/// A probe says nothing of fewer items.
pub const MIN_ITEMS: usize = 20;
/// No correlation is given over fewer perturbed conditions.
pub const MIN_CONDITIONS: usize = 5;
/// The fewest items of a class, on average, that a classifier or a vote is fitted on.
pub const FITTED_PER_CLASS: usize = 4;
/// The fewest items of a class, on average, where classes are held out.
pub const HELD_OUT_PER_CLASS: usize = 5;

/// What an answer's index means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Classes {
    /// Nothing that the features could show.
    #[default]
    None,
    /// A place in a list of options that the model reads.
    Places,
    /// The same class for every item.
    Named,
}

/// The normalisation layers that a repair could set in a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Normalisation {
    /// A language model, or the small CNN.
    None,
    /// A ViT, or a classifier of text.
    Layer,
    /// A ResNet, or a model of images whose architecture is not known yet.
    Batch,
}

/// What is known of a run before it starts.
#[derive(Clone, Debug)]
pub struct RunOutline {
    /// What an item is called.
    pub noun: &'static str,
    /// How many will be run.
    pub items: usize,
    /// Whether the model chooses among scored answers, and does not write them.
    pub is_scored: bool,
    /// What an answer's index means.
    pub classes: Classes,
    /// The right answer of each item that will be run; empty without labels.
    pub golds: Vec<usize>,
    /// The perturbed conditions, without controls.
    pub conditions: usize,
    /// The different checkpoints in the experiment.
    pub models: usize,
    /// The most that any of its models offers.
    pub normalisation: Normalisation,
}

/// Why a chosen method would give nothing, or not all that it can.
#[derive(Clone, Debug)]
pub struct Shortfall {
    pub method: &'static Method,
    /// Whether it would give nothing, even beside other runs' reports.
    pub is_fatal: bool,
    /// What it lacks, as a sentence that starts with "It".
    pub why: String,
}

impl std::fmt::Display for Shortfall {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let outcome = if self.is_fatal { "cannot work here" } else { "is limited here" };
        write!(out, "“{}” ({}) {outcome}. {}", self.method.label, self.method.id, self.why)
    }
}

impl ChosenMethods {
    /// What each would lack in such a run. One that lacks nothing is not listed.
    pub fn shortfalls(&self, run: &RunOutline) -> Vec<Shortfall> {
        let shortfall = |&method: &&'static Method| {
            let obstacle = run.obstacle(method);
            let is_fatal = obstacle.is_some();
            Some(Shortfall { method, is_fatal, why: obstacle.or_else(|| run.limit(method))? })
        };
        self.0.iter().filter_map(shortfall).collect()
    }
}

impl RunOutline {
    /// Why a method would give nothing.
    fn obstacle(&self, method: &Method) -> Option<String> {
        let lacks = |is_lacking: bool, what: &str| is_lacking.then(|| format!("It needs {what}."));
        let labels = || lacks(self.golds.is_empty(), "labels, and this run has none");
        let perturbation = || lacks(self.conditions == 0, "a perturbation, and this run has none");
        let shared_classes = || {
            let what = "classes that every item shares, and a question has options of its own";
            lacks(self.classes != Classes::Named, what)
        };
        let layers = |least: Normalisation, what: &str| lacks(self.normalisation < least, what);
        let needs_scores = !matches!(method.id, "on-the-line" | "difficulty");
        let fewest = match method.need {
            Need::Words => 1,
            Need::Answers if method.pools_items() => FEWEST,
            Need::Answers => 1,
            _ => MIN_ITEMS,
        };
        let kind = match method.id {
            _ if needs_scores && !self.is_scored => lacks(true, "scored answers, and these are written"),
            "calibration" | "difficulty" => labels(),
            "on-the-line" => labels().or_else(perturbation),
            "embedding-map" => perturbation(),
            "open-set" | "adanpc" => shared_classes().or_else(labels),
            "sage" => labels().and(lacks(self.conditions == 0, "labels, or a perturbation")),
            "batch-statistics" => {
                layers(Normalisation::Batch, "a model with batch normalisation, such as a ResNet")
            }
            TENT | "confident-views" => layers(
                Normalisation::Layer,
                "a classifier with normalisation layers: a ResNet, a ViT or one of the BERT family",
            ),
            _ => None,
        };
        let items = || {
            let what = format!("at least {}, and this run has {}", count(fewest, self.noun), self.items);
            lacks(self.items < fewest, &what)
        };
        kind.or_else(items).or_else(|| match method.id {
            "open-set" => self.too_few_of_each(3, HELD_OUT_PER_CLASS),
            "adanpc" => self.too_few_of_each(2, FITTED_PER_CLASS),
            "layer-probe" if self.conditions == 0 => labels()
                .or_else(|| lacks(self.classes == Classes::None, "classes, or a perturbation"))
                .or_else(|| self.too_few_of_each(2, FITTED_PER_CLASS)),
            _ => None,
        })
    }

    fn too_few_of_each(&self, classes: usize, each: usize) -> Option<String> {
        let found = BTreeSet::from_iter(&self.golds).len();
        (found < classes || self.golds.len() < each * found).then(|| {
            let [wanted, present] = [each, self.golds.len()].map(|items| count(items, self.noun));
            format!("It needs {classes} classes or more with {wanted} each, and has {present} in {found}.")
        })
    }

    /// What a method that can work would still leave out.
    fn limit(&self, method: &Method) -> Option<String> {
        let peers = |fewest: usize| {
            (self.models < fewest).then(|| {
                format!(
                    "It needs {fewest} different models or more, and has {}. Add models to the experiment, \
                     or compare with their reports afterwards.",
                    self.models
                )
            })
        };
        let unpooled = self.items % GROUP;
        match method.id {
            "on-the-line" => peers(3),
            "difficulty" => peers(2),
            "atc" if self.golds.is_empty() => {
                Some("It needs a labelled run of the same model to be compared with afterwards.".into())
            }
            "atc" | "gdscore" | "null-space" | "geometry"
                if (1..MIN_CONDITIONS).contains(&self.conditions) =>
            {
                Some(format!(
                    "It gives a correlation with accuracy only over {MIN_CONDITIONS} conditions or more, as \
                     a sweep has, and this run has {}.",
                    self.conditions
                ))
            }
            _ if method.pools_items() && (1..FEWEST).contains(&unpooled) => Some(format!(
                "It takes {}s {GROUP} at a time, so it leaves out the last {unpooled} of {}. With {} it \
                 leaves out none.",
                self.noun,
                self.items,
                self.items - unpooled + FEWEST
            )),
            _ => None,
        }
    }
}
