//! The experiment being set up, and the data at hand for it.

use std::rc::Rc;

use brittle_core::data::{Builtin, DataError, DataRef, Source};
use brittle_core::experiment::{Experiment, Prompt};
use brittle_core::format::quote;
use brittle_core::item::Item;
use brittle_core::model::{ModelRef, Precision};
use brittle_core::perturb::{REGISTRY, Spec};
use brittle_core::plan::Plan;

/// Items with their pin.
#[derive(Clone)]
pub struct DataSet {
    pub pin: DataRef,
    pub items: Rc<[Item]>,
}

/// One of the experiment's perturbations, and a stage of its chain; 0 is the perturbation itself.
#[derive(Clone, Copy)]
pub struct Place {
    pub index: usize,
    pub stage: usize,
}

/// A change to the experiment.
#[derive(Clone)]
pub enum Edit {
    Model(ModelRef, Precision),
    Data(DataRef),
    /// Turns the perturbation with this id on or off.
    Toggle(&'static str),
    /// Picks every perturbation that applies.
    All,
    Clear,
    /// Gives a setting a value, or takes it away.
    Param(Place, &'static str, Option<String>),
    /// Adds the perturbation with this id to the chain at this index.
    Chain(usize, &'static str),
    Unchain(Place),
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
        let items = self.current().map_or(&[][..], |set| &set.items);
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
                        let mut kept = spec.params.clone();
                        kept.retain(|key, _| perturbation.params.iter().all(|param| param.id != key));
                        spec.params = Spec::resolve(perturbation, kept, items).params;
                    }
                }
                experiment.data = pin;
            }
            Edit::Toggle(id) if specs.iter().any(|spec| spec.id == id) => specs.retain(|spec| spec.id != id),
            Edit::Toggle(id) => {
                specs.extend(Spec::parse(id, items));
                specs.sort_by_key(|spec| REGISTRY.iter().position(|known| known.id == spec.id));
            }
            Edit::All => *specs = Spec::all(items, experiment.prompt.scoring),
            Edit::Clear => specs.clear(),
            Edit::Param(Place { index, stage }, key, value) => {
                let spec = if stage == 0 { &mut specs[index] } else { &mut specs[index].then[stage - 1] };
                spec.params.remove(key);
                spec.params.extend(value.map(|value| (key.into(), value)));
            }
            Edit::Chain(index, id) => {
                Spec::parse(id, items).into_iter().for_each(|next| specs[index].push(next))
            }
            Edit::Unchain(Place { index, stage }) => drop(specs[index].then.remove(stage - 1)),
            Edit::Prompt(prompt) => experiment.prompt = prompt,
            Edit::Limit(limit) => experiment.limit = limit,
            Edit::Seed(seed) => experiment.seed = seed,
        }
        experiment.versioned()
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
