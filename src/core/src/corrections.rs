//! The methods that were corrected after links of versions 1 to 4 were written, and whom each touches.
//!
//! Only the corrected methods exist. A rule here decides whether an old link must say so, and whether a
//! new one needs version 5. Links are the keys of saved runs, so a released rule never changes.

use crate::data::Source;
use crate::experiment::Experiment;
use crate::model::catalog;

struct Correction {
    /// What follows "Brittle corrected".
    what: &'static str,
    /// Judged without the data and the model, so it errs towards yes.
    applies: fn(&Experiment) -> bool,
}

const CORRECTIONS: [Correction; 6] = [
    Correction { what: "how data files are read and their answers marked", applies: has_outside_data },
    Correction {
        what: "how a model’s tokenizer and settings are followed",
        applies: |experiment| {
            let known = catalog();
            experiment.models().any(|(model, _)| known.iter().all(|card| card.model != *model))
        },
    },
    Correction {
        what: "which questions a perturbation leaves out",
        applies: |experiment| {
            let mut stages =
                experiment.perturbations.iter().flat_map(|spec| [spec].into_iter().chain(&spec.then));
            stages.any(|stage| has_outside_data(experiment) || !UNTOUCHED.contains(&&*stage.id))
        },
    },
    Correction {
        what: "the form of the examples before a changed question",
        applies: |experiment| experiment.prompt.shots > 0 && !experiment.perturbations.is_empty(),
    },
    Correction {
        what: "what nearest examples are compared with",
        applies: |experiment| experiment.repairs.iter().any(|id| id == "nearest-shots"),
    },
    Correction {
        what: "how probes and test-time repairs are worked out",
        applies: |experiment| !experiment.methods().0.is_empty(),
    },
];

/// The perturbations that ask a model the same as they did, on built-in data.
const UNTOUCHED: [&str; 3] = ["option-length", "nouns", "no-change"];

fn has_outside_data(experiment: &Experiment) -> bool {
    experiment.data.source != Source::Builtin
}

/// What was corrected in the methods that an experiment uses.
pub(crate) fn touching(experiment: &Experiment) -> Vec<&'static str> {
    let touching = CORRECTIONS.iter().filter(|correction| (correction.applies)(experiment));
    touching.map(|correction| correction.what).collect()
}
