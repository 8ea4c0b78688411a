//! The test-time repairs. The engine makes the answers of all but AdaNPC, which needs only features.

mod adanpc;
mod outcome;

use brittle_base::format::count;
use brittle_base::paper;
use brittle_eval::probe::{FEWEST, GROUP};

use self::outcome::Answers;
use crate::finding::{Case, Found, Probe};
use crate::study::ProbedTrial;

pub(crate) static REGISTRY: &[&Probe] =
    &[&adanpc::ADANPC, &BATCH_STATISTICS, &TENT, &STYLE_SHIFT, &VIEW_AVERAGE, &CONFIDENT_VIEWS];

const HOW_TO_READ: &str = "Each mark is a condition, on the same items with and without the repair: above the dashed line it helped, and below it hurt.";
const TPT: brittle_base::paper::Paper =
    paper!("2209.07511", "Test-Time Prompt Tuning for Zero-Shot Generalization in Vision-Language Models");

static BATCH_STATISTICS: Probe = Probe {
    id: "batch-statistics",
    how_to_read: HOW_TO_READ,
    caveat: "Each batch normalisation takes its mean and variance from 16 images under the same condition, mixed evenly with those from training. Larger batches, as in the paper, give steadier statistics.",
    sources: &[paper!(
        "2006.16971",
        "Improving robustness against common corruptions by covariate shift adaptation"
    )],
    examine: |case| recorded(case, "a model with batch normalisation, such as a ResNet"),
};

static TENT: Probe = Probe {
    id: "tent",
    how_to_read: HOW_TO_READ,
    caveat: "Simplified: one Adam step on each batch of 16, after which the batch is answered and the model is reset. The paper keeps adapting over many larger batches, of images. Batch normalisation uses the batch’s own statistics alone.",
    sources: &[paper!("2006.10726", "Tent: Fully Test-Time Adaptation by Entropy Minimization")],
    examine: |case| {
        recorded(case, "a classifier with normalisation layers: a ResNet, a ViT or one of the BERT family")
    },
};

static STYLE_SHIFT: Probe = Probe {
    id: "style-shift",
    how_to_read: HOW_TO_READ,
    caveat: "The rule is recalled, since only the paper’s opening was at hand. Simplified: the source domains are three clusters of 15 other unchanged images, the style is that of the first stage or block, and the model was not trained for it.",
    sources: &[paper!(
        "2306.04911",
        "Test-Time Style Shifting: Handling Arbitrary Styles in Domain Generalization"
    )],
    examine: |case| recorded(case, "other unchanged images to learn styles from"),
};

static VIEW_AVERAGE: Probe = Probe {
    id: "view-average",
    how_to_read: HOW_TO_READ,
    caveat: "The mean probability over the six most confident of 64 crops and flips, with no tuning. It is the baseline for tuning on confident views.",
    sources: &[TPT],
    examine: |case| recorded(case, "a run in Brittle"),
};

static CONFIDENT_VIEWS: Probe = Probe {
    id: "confident-views",
    how_to_read: HOW_TO_READ,
    caveat: "The paper tunes a prompt, which these models lack. Here one AdamW step tunes the normalisation layers to lower the entropy over the six most confident of 64 views; the image is then answered and the model reset.",
    sources: &[TPT],
    examine: |case| recorded(case, "a model with normalisation layers: a ResNet or a ViT"),
};

/// The finding of a repair whose answers the run recorded, if it had what that `needs`.
fn recorded(case: &Case, needs: &str) -> Result<Found, String> {
    let answers = |place: usize| -> Answers {
        let trials = case.own.trials(place, |_: &ProbedTrial| true).into_iter();
        trials.filter_map(|own| Some((own, *own.1.repaired.get(case.id)?))).collect()
    };
    let all: Vec<_> = (0..case.own.conditions.len()).map(|place| (place, answers(place))).collect();
    if all[0].1.is_empty() {
        return Err(format!(
            "It made no answers. It needs {needs}, and one that pools items needs at least {FEWEST}."
        ));
    }
    let mut found = outcome::found(case, &all);
    let unanswered = case.own.trials(0, |_| true).len() - all[0].1.len();
    if unanswered > 0 {
        found.statement += &format!(
            " This leaves out {}: it takes them {GROUP} at a time, and none of a group of fewer than {FEWEST}.",
            count(unanswered, case.own.noun)
        );
    }
    Ok(found)
}
