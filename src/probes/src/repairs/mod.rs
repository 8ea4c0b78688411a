//! The test-time repairs. The engine makes the answers of all but AdaNPC, which needs only features.

mod adanpc;
mod outcome;

use brittle_base::format::count;
use brittle_base::paper;
use brittle_eval::probe::{FEWEST, GROUP};

use self::outcome::{RepairedSet, RepairedTrial, compare_with_unrepaired};
use crate::method::{Probe, ProbeInput, ProbeOutput};

pub(crate) static REGISTRY: &[&Probe] =
    &[&adanpc::ADANPC, &BATCH_STATISTICS, &TENT, &STYLE_SHIFT, &VIEW_AVERAGE, &CONFIDENT_VIEWS];

const HOW_TO_READ: &str = "Each mark is a condition, on the same items with and without the repair: above \
    the dashed line it helped, and below it hurt.";
const PROMPT_TUNING_PAPER: brittle_base::paper::Paper =
    paper!("2209.07511", "Test-Time Prompt Tuning for Zero-Shot Generalization in Vision-Language Models");

static BATCH_STATISTICS: Probe = Probe {
    id: "batch-statistics",
    how_to_read: HOW_TO_READ,
    caveat: "Each batch normalisation takes its mean and variance from 16 images under the same \
             condition, mixed evenly with those from training. Larger batches, as in the paper, give \
             steadier statistics.",
    sources: &[paper!(
        "2006.16971",
        "Improving robustness against common corruptions by covariate shift adaptation"
    )],
    examine: |input| recorded(input, "a model with batch normalisation, such as a ResNet"),
};

static TENT: Probe = Probe {
    id: "tent",
    how_to_read: HOW_TO_READ,
    caveat: "Simplified: one Adam step on each batch of 16, after which the batch is answered and the \
             model is reset. The paper keeps adapting over many larger batches, of images. Batch \
             normalisation uses the batch’s own statistics alone.",
    sources: &[paper!("2006.10726", "Tent: Fully Test-Time Adaptation by Entropy Minimization")],
    examine: |input| {
        recorded(input, "a classifier with normalisation layers: a ResNet, a ViT or one of the BERT family")
    },
};

static STYLE_SHIFT: Probe = Probe {
    id: "style-shift",
    how_to_read: HOW_TO_READ,
    caveat: "The rule is recalled, since only the paper’s opening was at hand. Simplified: the source \
             domains are three clusters of 15 other unchanged images, the style is that of the first \
             stage or block, and the model was not trained for it.",
    sources: &[paper!(
        "2306.04911",
        "Test-Time Style Shifting: Handling Arbitrary Styles in Domain Generalization"
    )],
    examine: |input| recorded(input, "other unchanged images to learn styles from"),
};

static VIEW_AVERAGE: Probe = Probe {
    id: "view-average",
    how_to_read: HOW_TO_READ,
    caveat: "The mean probability over the six most confident of 64 crops and flips, with no tuning. It \
             is the baseline for tuning on confident views.",
    sources: &[PROMPT_TUNING_PAPER],
    examine: |input| recorded(input, "a run in Brittle"),
};

static CONFIDENT_VIEWS: Probe = Probe {
    id: "confident-views",
    how_to_read: HOW_TO_READ,
    caveat: "The paper tunes a prompt, which these models lack. Here one AdamW step tunes the \
             normalisation layers to lower the entropy over the six most confident of 64 views; the image \
             is then answered and the model reset.",
    sources: &[PROMPT_TUNING_PAPER],
    examine: |input| recorded(input, "a model with normalisation layers: a ResNet or a ViT"),
};

/// The finding of a repair whose answers the engine recorded. `needs` says what it takes to make any.
fn recorded(input: &ProbeInput, needs: &str) -> Result<ProbeOutput, String> {
    let run = input.run;
    let repaired_set = |condition: usize| {
        let trials = run.trials(condition, |_| true).into_iter().filter_map(|unrepaired| {
            Some(RepairedTrial { unrepaired, answer: *unrepaired.trial.repaired.get(input.method_id)? })
        });
        RepairedSet { condition, trials: trials.collect() }
    };
    let sets: Vec<_> = (0..run.conditions.len()).map(repaired_set).collect();
    if sets[0].trials.is_empty() {
        return Err(format!(
            "It made no answers. It needs {needs}, and one that pools items needs at least {FEWEST}."
        ));
    }
    let mut output = compare_with_unrepaired(input, &sets);
    let unanswered = run.trials(0, |_| true).len() - sets[0].trials.len();
    if unanswered > 0 {
        output.statement += &format!(
            " This leaves out {}: it takes them {GROUP} at a time, and none of a group of fewer than \
             {FEWEST}.",
            count(unanswered, run.noun)
        );
    }
    Ok(output)
}
