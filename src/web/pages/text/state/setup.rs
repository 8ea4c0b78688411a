//! The experiment being set up, and the data at hand for it.

use std::rc::Rc;

use brittle_base::data::{DataError, DataRef, Source};
use brittle_base::model::{ModelRef, Precision};
use brittle_base::order::sort;
use brittle_eval::probe::{Medium, Method};
use brittle_text::data::Builtin;
use brittle_text::experiment::Prompt;
use brittle_text::item::Item;
use brittle_text::perturb::{REGISTRY, TextSpec};
use brittle_text::plan::TextPlan;
use brittle_text::{TextExperiment, repair};
use brittle_ui::library::place_model;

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

    /// A built-in set that needs no clerk.
    pub fn at_hand(set: Builtin) -> Option<Self> {
        set.items_unless_task().map(|items| Self::builtin(set, items))
    }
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
    /// Sets the model at this place among the experiment's, or after the last, or removes it.
    Model(usize, Option<(ModelRef, Precision)>),
    /// Sets that of every model.
    Precision(Precision),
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
    /// Turns the remedy with this id on or off.
    Repair(&'static str),
    Prompt(Prompt),
    /// Turns a probe or a test-time repair on or off, or without one the usual probes on.
    Method(Option<&'static Method>),
    Limit(Option<u32>),
    Seed(u32),
}

/// Why the experiment cannot run as it stands.
pub enum Blocker {
    /// It was made with a file, the user's or the Hub's, that is not at hand.
    NeedsData,
    /// Its task has yet to be generated.
    NeedsTask(Builtin),
    /// Anything else, with built-in data that would cure it if there is some.
    Settings(String, Option<Builtin>),
}

/// What running the experiment takes.
pub struct Ready {
    /// That of the first model.
    pub plan: TextPlan,
    /// The items to run, in order.
    pub items: Rc<[Item]>,
}

impl Ready {
    /// The plan of this experiment with another model or fewer conditions.
    pub fn plan_of(&self, own: TextExperiment) -> TextPlan {
        TextPlan::new(own).expect("a part of a valid experiment is valid").with_examples(self.plan.examples())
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

pub struct Setup {
    pub experiment: TextExperiment,
    /// The sets that this visit has used, each as it was last read.
    pub data: Vec<DataSet>,
    /// Follows from the two above.
    pub ready: Result<Ready, Blocker>,
    /// Other readings of those sets, which Back may ask for.
    superseded: Vec<DataSet>,
    set_aside: Vec<SetAside>,
}

impl Setup {
    /// One that has yet to [`open`](Self::open) an experiment.
    pub fn new(experiment: TextExperiment) -> Self {
        let (data, superseded, set_aside) = Default::default();
        Self { ready: Err(Blocker::NeedsData), experiment, data, superseded, set_aside }
    }

    pub fn open(&mut self, experiment: TextExperiment) {
        if find(&self.data, &experiment.data).is_none() {
            let earlier = find(&self.superseded, &experiment.data).cloned();
            if let Some(set) = earlier.or_else(|| experiment.data.builtin().and_then(DataSet::at_hand)) {
                self.add(set);
            }
        }
        self.ready = prepare(&experiment, &self.data);
        self.experiment = experiment;
    }

    /// Adds a set, in place of any from the same source with its name or its content.
    pub fn add(&mut self, new: DataSet) {
        let is_alike = |DataSet { pin, .. }: &mut DataSet| {
            pin.source == new.pin.source && (pin.sha256 == new.pin.sha256 || pin.name == new.pin.name)
        };
        self.superseded.extend(self.data.extract_if(.., is_alike));
        self.superseded.retain(|set| set.pin.source != new.pin.source || set.pin.sha256 != new.pin.sha256);
        self.data.push(new);
    }

    /// The experiment's data, if it is at hand.
    pub fn current(&self) -> Option<&DataSet> {
        find(&self.data, &self.experiment.data)
    }

    /// The experiment after `edit`.
    pub fn edited(&mut self, edit: Edit) -> TextExperiment {
        let mut experiment = self.experiment.clone();
        let specs = &mut experiment.perturbations;
        let items = self.current().map_or(&[][..], |set| &set.items);
        match edit {
            Edit::Model(place, chosen) => {
                let mut models: Vec<_> =
                    experiment.models().map(|(model, precision)| (model.clone(), precision)).collect();
                place_model(&mut models, place, chosen);
                (experiment.model, experiment.precision) = models.remove(0);
                experiment.others = models;
            }
            Edit::Precision(precision) => {
                let mut seen = vec![experiment.model.clone()];
                experiment.precision = precision;
                experiment.others.retain_mut(|(model, own)| {
                    *own = precision;
                    let is_new = !seen.contains(model);
                    seen.push(model.clone());
                    is_new
                });
            }
            Edit::Data(pin) => return self.on_data(pin),
            Edit::Toggle(id) if specs.iter().any(|spec| spec.id == id) => specs.retain(|spec| spec.id != id),
            Edit::Toggle(id) => {
                specs.extend(TextSpec::parse(id, items));
                let rank = |spec: &TextSpec| REGISTRY.iter().position(|known| known.id == spec.id);
                sort(specs, |a, b| rank(a).cmp(&rank(b)));
            }
            Edit::All => *specs = TextSpec::all(items, experiment.options.scoring),
            Edit::Clear => specs.clear(),
            Edit::Param(Place { index, stage }, key, value) => {
                let spec = if stage == 0 { &mut specs[index] } else { &mut specs[index].then[stage - 1] };
                spec.params.remove(key);
                spec.params.extend(value.map(|value| (key.into(), value)));
            }
            Edit::Chain(index, id) => {
                TextSpec::parse(id, items).into_iter().for_each(|next| specs[index].push(next))
            }
            Edit::Unchain(Place { index, stage }) => drop(specs[index].then.remove(stage - 1)),
            Edit::Repair(id) => {
                let is_on = |known: &&str| (*known == id) != experiment.repairs.iter().any(|on| on == known);
                let known =
                    repair::REGISTRY.iter().map(|repair| repair.id).chain(Method::ids(Medium::Text, true));
                experiment.repairs = known.filter(is_on).map(String::from).collect();
            }
            Edit::Prompt(prompt) => experiment.options = prompt,
            Edit::Method(method) => Method::toggle(method, &mut experiment.probes, &mut experiment.repairs),
            Edit::Limit(limit) => experiment.limit = limit,
            Edit::Seed(seed) => experiment.seed = seed,
        }
        experiment.versioned()
    }

    /// The experiment on other data. Settings that this cannot serve, such as paraphrases, give way, and
    /// return when it is left again.
    fn on_data(&mut self, pin: DataRef) -> TextExperiment {
        let mut experiment = self.experiment.clone();
        if let Some(aside) = self.set_aside.iter().rfind(|aside| aside.sha256 == experiment.data.sha256) {
            let is_task = experiment.data.builtin().is_some_and(Builtin::is_task);
            if is_task {
                experiment.limit = aside.limit;
            }
            if is_task || experiment.perturbations == aside.stand_ins {
                experiment.perturbations.clone_from(&aside.perturbations);
            }
        }
        let (perturbations, limit) = (experiment.perturbations.clone(), experiment.limit);
        let items = find(&self.data, &pin).map_or(&[][..], |set| &set.items);
        for spec in &mut experiment.perturbations {
            if let Some(perturbation) =
                spec.perturbation().ok().filter(|known| known.check(&spec.params, items).is_err())
            {
                let mut kept = spec.params.clone();
                kept.retain(|key, _| perturbation.params.iter().all(|param| param.id != key));
                spec.params = TextSpec::resolve(perturbation, kept, items).params;
            }
        }
        let (sha256, experiment) = (pin.sha256.clone(), experiment.with_data(pin, items));
        self.set_aside.push(SetAside {
            sha256,
            perturbations,
            limit,
            stand_ins: experiment.perturbations.clone(),
        });
        experiment
    }
}

fn find<'a>(data: &'a [DataSet], pin: &DataRef) -> Option<&'a DataSet> {
    data.iter().find(|set| set.pin.source == pin.source && set.pin.sha256 == pin.sha256)
}

fn prepare(experiment: &TextExperiment, data: &[DataSet]) -> Result<Ready, Blocker> {
    let pin = &experiment.data;
    let first = experiment.each().next().expect("an experiment has a model");
    let plan = TextPlan::new(first).map_err(|error| Blocker::Settings(error.to_string(), None))?;
    let Some(set) = find(data, pin) else {
        let is_unmade =
            |set: &Builtin| data.iter().all(|made| made.pin.builtin().is_none_or(|made| made.id != set.id));
        if let Some(task) = pin.builtin().filter(is_unmade) {
            return Err(Blocker::NeedsTask(task));
        }
        return Err(match pin.source {
            Source::Builtin => Blocker::Settings(DataError::Builtin(pin.name.clone()).to_string(), None),
            Source::File | Source::Hub => Blocker::NeedsData,
        });
    };
    let plan = plan.with_examples(&set.items);
    plan.check(&set.items).map_err(|error| {
        let serves = |DataSet { pin, items }| {
            TextPlan::new(plan.experiment().clone().with_data(pin, &items))
                .is_ok_and(|plan| plan.check(&items).is_ok())
        };
        let cures = |set: &Builtin| DataSet::at_hand(*set).is_some_and(serves);
        Blocker::Settings(error.to_string(), Builtin::ALL.into_iter().find(cures))
    })?;
    Ok(Ready { items: select(&experiment, &set.items).into(), plan })
}
