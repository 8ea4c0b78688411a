//! The experiment being set up, and the data at hand for it.

use std::rc::Rc;

use brittle_core::data::{Builtin, DataError, DataRef, Source};
use brittle_core::experiment::{Experiment, Prompt};
use brittle_core::format::quote;
use brittle_core::item::Item;
use brittle_core::model::{ModelRef, Precision};
use brittle_core::perturb::{Params, REGISTRY, Spec};
use brittle_core::plan::Plan;

/// Items with their pin.
#[derive(Clone)]
pub struct DataSet {
    pub pin: DataRef,
    pub items: Rc<[Item]>,
}

/// A change to the experiment.
#[derive(Clone)]
pub enum Edit {
    Model(ModelRef, Precision),
    Data(DataRef),
    /// Turns the perturbation with this id on or off.
    Toggle(&'static str),
    /// Sets a perturbation's setting to a value, all by id.
    Param(&'static str, &'static str, &'static str),
    Prompt(Prompt),
    Limit(Option<u32>),
    Seed(u32),
}

/// Why the experiment cannot run as it stands.
pub enum Blocker {
    /// It was made with a file that has not been given.
    NeedsFile(String),
    /// Anything else, with built-in data that would cure it if there is some.
    Settings(String, Option<(Builtin, DataRef)>),
}

/// What running the experiment takes.
pub struct Ready {
    pub plan: Plan,
    /// The items to run, in order.
    pub items: Rc<[Item]>,
}

pub struct Setup {
    pub experiment: Experiment,
    /// The built-in sets, then the files given on this visit.
    pub data: Vec<DataSet>,
    /// Follows from the two above.
    pub ready: Result<Ready, Blocker>,
}

impl Setup {
    pub fn new(experiment: Experiment) -> Self {
        let data: Vec<_> =
            Builtin::ALL.map(Builtin::pinned).map(|(pin, items)| DataSet { pin, items: items.into() }).into();
        Self { ready: prepare(&experiment, &data), experiment, data }
    }

    pub fn open(&mut self, experiment: Experiment) {
        self.ready = prepare(&experiment, &self.data);
        self.experiment = experiment;
    }

    /// Adds a file, in place of any with its name or its content.
    pub fn add_file(&mut self, file: DataSet) {
        self.data.retain(|set| {
            set.pin.source == Source::Builtin
                || set.pin.sha256 != file.pin.sha256 && set.pin.name != file.pin.name
        });
        self.data.push(file);
        self.ready = prepare(&self.experiment, &self.data);
    }

    /// The experiment's data, if it is at hand.
    pub fn current(&self) -> Option<&DataSet> {
        find(&self.data, &self.experiment.data)
    }

    /// The experiment after `edit`.
    pub fn edited(&self, edit: Edit) -> Experiment {
        let mut experiment = self.experiment.clone();
        let specs = &mut experiment.perturbations;
        match edit {
            Edit::Model(model, precision) => {
                experiment = Experiment { model, ..experiment }.with_precision(precision)
            }
            Edit::Data(pin) => {
                // Settings that the new data cannot serve, such as paraphrases, give way.
                let items = find(&self.data, &pin).map_or(&[][..], |set| &set.items);
                for spec in specs {
                    if let Some(perturbation) =
                        spec.perturbation().ok().filter(|known| known.check(&spec.params, items).is_err())
                    {
                        *spec = Spec::resolve(perturbation, Params::new(), items);
                    }
                }
                experiment.data = pin;
            }
            Edit::Toggle(id) if specs.iter().any(|spec| spec.id == id) => specs.retain(|spec| spec.id != id),
            Edit::Toggle(id) => {
                specs.extend(Spec::parse(id, self.current().map_or(&[], |set| &set.items)));
                specs.sort_by_key(|spec| REGISTRY.iter().position(|known| known.id == spec.id));
            }
            Edit::Param(id, key, value) => {
                for spec in specs.iter_mut().filter(|spec| spec.id == id) {
                    spec.params.insert(key.into(), value.into());
                }
            }
            Edit::Prompt(prompt) => experiment.prompt = prompt,
            Edit::Limit(limit) => experiment.limit = limit,
            Edit::Seed(seed) => experiment.seed = seed,
        }
        experiment
    }
}

fn find<'a>(data: &'a [DataSet], pin: &DataRef) -> Option<&'a DataSet> {
    data.iter().find(|set| set.pin.source == pin.source && set.pin.sha256 == pin.sha256)
}

fn prepare(experiment: &Experiment, data: &[DataSet]) -> Result<Ready, Blocker> {
    let pin = &experiment.data;
    let plan = Plan::new(experiment.clone()).map_err(|error| Blocker::Settings(error.to_string(), None))?;
    let Some(set) = find(data, pin) else {
        return Err(match pin.source {
            Source::Builtin => Blocker::Settings(DataError::Builtin(pin.name.clone()).to_string(), None),
            Source::File => Blocker::NeedsFile(quote(&pin.name)),
        });
    };
    plan.check(&set.items).map_err(|error| {
        let cure = Builtin::ALL
            .into_iter()
            .zip(data)
            .find(|(_, set)| plan.check(&set.items).is_ok())
            .map(|(builtin, set)| (builtin, set.pin.clone()));
        Blocker::Settings(error.to_string(), cure)
    })?;
    Ok(Ready { items: experiment.select(&set.items).into(), plan })
}
