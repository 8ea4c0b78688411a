//! The JSON of an experiment, for a subject that has no older layout to keep.

use brittle_base::data::DataRef;
use brittle_base::model::{ModelRef, Precision};
use serde::{Deserialize, Serialize};

use super::{Experiment, Subject};

/// An [`Experiment`] with the subject's options `O` and its perturbations `P`. Links depend on the order of
/// these fields.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct StoredExperiment<O, P> {
    subject: String,
    version: u32,
    model: ModelRef,
    #[serde(default, skip_serializing_if = "Precision::is_exact")]
    precision: Precision,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    others: Vec<(ModelRef, Precision)>,
    data: DataRef,
    perturbations: Vec<P>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    probes: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    repairs: Vec<String>,
    options: O,
    limit: Option<u32>,
    seed: u32,
}

impl<S: Subject> From<Experiment<S>> for StoredExperiment<S::Options, S::Perturbation> {
    fn from(experiment: Experiment<S>) -> Self {
        let Experiment {
            version,
            model,
            precision,
            others,
            data,
            perturbations,
            probes,
            repairs,
            options,
            limit,
            seed,
        } = experiment;
        let subject = S::ID.into();
        Self {
            subject,
            version,
            model,
            precision,
            others,
            data,
            perturbations,
            probes,
            repairs,
            options,
            limit,
            seed,
        }
    }
}

impl<S: Subject> From<StoredExperiment<S::Options, S::Perturbation>> for Experiment<S> {
    fn from(stored: StoredExperiment<S::Options, S::Perturbation>) -> Self {
        Self {
            version: stored.version,
            precision: stored.precision,
            others: stored.others,
            perturbations: stored.perturbations,
            probes: stored.probes,
            repairs: stored.repairs,
            limit: stored.limit,
            seed: stored.seed,
            ..Self::new(stored.model, stored.data, stored.options)
        }
    }
}
