//! The data at hand, and whether the experiment can run on it.

use std::rc::Rc;

use brittle_base::data::{DataError, DataRef, Source};
use brittle_text::TextExperiment;
use brittle_text::data::Builtin;
use brittle_text::experiment::{select, with_data};
use brittle_text::item::Item;
use brittle_text::perturb::TextSpec;
use brittle_text::plan::TextPlan;

/// Items with their pin.
#[derive(Clone)]
pub struct DataSet {
    pub pin: DataRef,
    pub items: Rc<[Item]>,
}

impl DataSet {
    pub fn builtin(set: Builtin, items: Vec<Item>) -> Self {
        Self { pin: set.pin(&items), items: items.into() }
    }

    /// A built-in set that the page carries itself. The file worker generates the others.
    pub fn at_hand(set: Builtin) -> Option<Self> {
        set.items_unless_task().map(|items| Self::builtin(set, items))
    }

    /// Whether it is what `pin` stands for, under any name.
    fn is(&self, pin: &DataRef) -> bool {
        self.pin.source == pin.source && self.pin.sha256 == pin.sha256
    }
}

/// Why the experiment cannot run as it stands.
pub enum Blocker {
    /// It was made with a file, the user's or the Hub's, that is not at hand.
    NeedsData,
    /// Its task has yet to be generated.
    NeedsTask(Builtin),
    /// Anything else, with any built-in data that its settings would work on.
    Settings(String, Option<Builtin>),
}

/// What running the experiment takes.
pub struct Ready {
    /// The plan of the first model.
    pub plan: TextPlan,
    /// The items to run, in order.
    pub items: Rc<[Item]>,
}

impl Ready {
    /// The plan of the same experiment with other models.
    pub fn plan_of(&self, experiment: TextExperiment) -> TextPlan {
        let plan = TextPlan::new(experiment).expect("a part of a valid experiment is valid");
        plan.with_examples(self.plan.examples())
    }
}

/// Settings that gave way to data which could not serve them.
struct SetAside {
    /// The hash of that data.
    sha256: String,
    perturbations: Vec<TextSpec>,
    limit: Option<u32>,
    /// The perturbations that took their place.
    stand_ins: Vec<TextSpec>,
}

/// The data sets of this visit, and what follows from them for the open experiment.
pub struct Setup {
    /// Each set as it was last read.
    pub sets: Vec<DataSet>,
    /// The experiment's data, if it is at hand.
    pub current: Option<DataSet>,
    pub ready: Result<Ready, Blocker>,
    /// Other readings of the sets, which the browser's Back button may ask for.
    superseded: Vec<DataSet>,
    set_aside: Vec<SetAside>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            sets: Vec::new(),
            current: None,
            ready: Err(Blocker::NeedsData),
            superseded: Vec::new(),
            set_aside: Vec::new(),
        }
    }
}

impl Setup {
    pub fn open(&mut self, experiment: &TextExperiment) {
        let pin = &experiment.data;
        if self.find(pin).is_none() {
            let earlier = self.superseded.iter().find(|set| set.is(pin)).cloned();
            if let Some(set) = earlier.or_else(|| Builtin::pinned_by(pin).and_then(DataSet::at_hand)) {
                self.add(set);
            }
        }
        self.current = self.find(pin).cloned();
        self.ready = self.prepare(experiment);
    }

    /// Adds a set, in place of any from the same source with its name or its content.
    pub fn add(&mut self, new: DataSet) {
        let is_alike = |DataSet { pin, .. }: &mut DataSet| {
            pin.source == new.pin.source && (pin.sha256 == new.pin.sha256 || pin.name == new.pin.name)
        };
        self.superseded.extend(self.sets.extract_if(.., is_alike));
        self.superseded.retain(|set| !set.is(&new.pin));
        self.sets.push(new);
    }

    /// All the items of the experiment's data, or none if that is not at hand.
    pub fn current_items(&self) -> &[Item] {
        self.current.as_ref().map_or(&[], |set| &set.items)
    }

    fn find(&self, pin: &DataRef) -> Option<&DataSet> {
        self.sets.iter().find(|set| set.is(pin))
    }

    /// The experiment on other data. Settings that this cannot serve, such as paraphrases, give way, and
    /// return when it is left again.
    pub fn with_data(&mut self, mut experiment: TextExperiment, pin: DataRef) -> TextExperiment {
        self.restore_set_aside(&mut experiment);
        let perturbations = experiment.perturbations.clone();
        let limit = experiment.limit;
        let sha256 = pin.sha256.clone();

        let items = self.find(&pin).map_or(&[][..], |set| &set.items);
        for spec in &mut experiment.perturbations {
            reset_unserved_params(spec, items);
        }
        let experiment = with_data(experiment, pin, items);
        let stand_ins = experiment.perturbations.clone();
        self.set_aside.push(SetAside { sha256, perturbations, limit, stand_ins });
        experiment
    }

    /// Brings back what gave way to the experiment's present data, unless the user has chosen anew since.
    fn restore_set_aside(&self, experiment: &mut TextExperiment) {
        let Some(aside) = self.set_aside.iter().rfind(|aside| aside.sha256 == experiment.data.sha256) else {
            return;
        };
        let is_task = Builtin::pinned_by(&experiment.data).is_some_and(Builtin::is_task);
        if is_task {
            experiment.limit = aside.limit;
        }
        if is_task || experiment.perturbations == aside.stand_ins {
            experiment.perturbations.clone_from(&aside.perturbations);
        }
    }

    fn prepare(&self, experiment: &TextExperiment) -> Result<Ready, Blocker> {
        let first = experiment.each().next().expect("an experiment has a model");
        let plan = TextPlan::new(first).map_err(|error| Blocker::Settings(error.to_string(), None))?;
        let set = self.find(&experiment.data).ok_or_else(|| self.lack_of(&experiment.data))?;
        let plan = plan.with_examples(&set.items);
        if let Err(error) = plan.check(&set.items) {
            let serving = Builtin::ALL.into_iter().find(|&builtin| serves(builtin, plan.experiment()));
            return Err(Blocker::Settings(error.to_string(), serving));
        }
        Ok(Ready { items: select(experiment, &set.items).into(), plan })
    }

    /// Why the data that `pin` stands for is not at hand.
    fn lack_of(&self, pin: &DataRef) -> Blocker {
        let is_made = |task: &Builtin| {
            self.sets.iter().any(|set| Builtin::pinned_by(&set.pin).is_some_and(|made| made.id == task.id))
        };
        match (Builtin::pinned_by(pin), pin.source) {
            (Some(task), _) if !is_made(&task) => Blocker::NeedsTask(task),
            (_, Source::Builtin) => Blocker::Settings(DataError::Builtin(pin.name.clone()).to_string(), None),
            (_, Source::File | Source::Hub) => Blocker::NeedsData,
        }
    }
}

/// If `items` cannot serve a perturbation's choices, those go back to their defaults for these items.
fn reset_unserved_params(spec: &mut TextSpec, items: &[Item]) {
    if let Ok(perturbation) = spec.perturbation()
        && perturbation.check(&spec.params, items).is_err()
    {
        let mut kept = spec.params.clone();
        kept.retain(|key, _| perturbation.params.iter().all(|param| param.id != key));
        spec.params = TextSpec::resolve(perturbation, kept, items).params;
    }
}

/// Whether an experiment's settings would work on a built-in set.
fn serves(builtin: Builtin, experiment: &TextExperiment) -> bool {
    let Some(DataSet { pin, items }) = DataSet::at_hand(builtin) else { return false };
    TextPlan::new(with_data(experiment.clone(), pin, &items)).is_ok_and(|plan| plan.check(&items).is_ok())
}
