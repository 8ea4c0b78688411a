//! The changes that the settings make to an experiment.

use brittle_base::data::{DataRef, Source};
use brittle_base::model::ModelRef;
use brittle_eval::probe::Method;
use brittle_image::ImageExperiment;
use brittle_image::experiment::{Among, DEFAULT_LIMIT};
use brittle_image::spec::ImageSpec;
use brittle_pixels::perturb::{ImageFamily, ImagePerturbation, REGISTRY};
use brittle_ui::library::place_model;

#[derive(Clone)]
pub enum Edit {
    /// Sets the model at this place among the experiment's, or after the last, or removes it.
    Model(usize, Option<ModelRef>),
    Data(DataRef),
    /// Goes back to data that was used before, with the settings that it had in this experiment.
    Return(DataRef, Box<ImageExperiment>),
    Split(Option<String>),
    /// Says what a label stands for, or takes that back.
    Meaning(String, Option<String>),
    Among(Among),
    /// Turns a perturbation on, at one level or at all.
    On(&'static ImagePerturbation, Option<&'static str>),
    Off(&'static ImagePerturbation),
    Only(Vec<ImageSpec>),
    /// Turns a probe or a test-time repair on or off, or without one the usual probes on.
    Method(Option<&'static Method>),
    Limit(Option<u32>),
    Seed(u32),
}

impl Edit {
    pub fn applied_to(self, mut experiment: ImageExperiment) -> ImageExperiment {
        let specs = &mut experiment.perturbations;
        match self {
            Self::Model(place, chosen) => {
                let mut models: Vec<_> = experiment.models().cloned().collect();
                place_model(&mut models, place, chosen);
                experiment.model = models.remove(0);
                experiment.others = models;
            }
            Self::Data(pin) => {
                let is_of_scenes = |spec: &ImageSpec| {
                    ImagePerturbation::find(&spec.id).is_some_and(|known| known.family == ImageFamily::Scene)
                };
                specs.retain(|spec| pin.source == Source::Builtin || !is_of_scenes(spec));
                // The default's limit suits the scenes, and nobody asked to have their own photos cut by it.
                let is_default =
                    experiment.data.source == Source::Builtin && experiment.limit == Some(DEFAULT_LIMIT);
                experiment.limit.take_if(|_| is_default && pin.source == Source::File);
                experiment.limit =
                    experiment.limit.or((pin.source == Source::Builtin).then_some(DEFAULT_LIMIT));
                (experiment.data, experiment.options.among, experiment.options.split) =
                    (pin, Among::Model, None);
                experiment.options.meanings.clear();
            }
            Self::Return(data, earlier) => {
                let ImageExperiment { model, others, .. } = experiment;
                experiment = ImageExperiment { model, others, data, ..*earlier };
            }
            Self::Split(split) => experiment.options.split = split,
            Self::Meaning(label, Some(class)) => drop(experiment.options.meanings.insert(label, class)),
            Self::Meaning(label, None) => drop(experiment.options.meanings.remove(&label)),
            Self::Among(among) => experiment.options.among = among,
            Self::On(known, level) => {
                specs.retain(|spec| spec.id != known.id);
                specs.push(ImageSpec::new(known, level));
                specs.sort_by_key(|spec| REGISTRY.iter().position(|known| known.id == spec.id));
            }
            Self::Off(known) => specs.retain(|spec| spec.id != known.id),
            Self::Only(chosen) => *specs = chosen,
            Self::Method(method) => Method::toggle(method, &mut experiment.probes, &mut experiment.repairs),
            Self::Limit(limit) => experiment.limit = limit,
            Self::Seed(seed) => experiment.seed = seed,
        }
        experiment.versioned()
    }
}
