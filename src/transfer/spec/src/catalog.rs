//! The methods, analyses and frozen models that a study can ask for.

use brittle_base::model::ModelCard;
use brittle_eval::probe::Method;
use serde::Serialize;

/// Something to turn on.
#[derive(Clone, Copy, Serialize)]
pub struct CatalogEntry {
    /// Permanent: links hold it.
    pub id: &'static str,
    /// Its name on the page.
    pub label: &'static str,
    /// What it does.
    pub help: &'static str,
}

const fn choice(id: &'static str, label: &'static str, help: &'static str) -> CatalogEntry {
    CatalogEntry { id, label, help }
}

/// The default first. All but that train the same network.
pub const METHODS: [CatalogEntry; 8] = [
    choice("logistic", "Logistic regression", "Linear, with an L2 penalty."),
    choice("mlp", "MLP", "A network with one hidden layer."),
    choice("group-dro", "GroupDRO", "Gives most weight to the training domain that fares worst."),
    choice("coral", "CORAL", "Makes the domains’ hidden features alike in mean and covariance."),
    choice("irm", "IRM", "Seeks features for which one output layer is best in every domain."),
    choice("mixup", "Mixup", "Trains on blends of rows from different domains."),
    choice("pseudo-domains", "Pseudo-domains", "Tells the network which cluster a row is in. Simplified."),
    choice("dsp-reg", "DSP-Reg", "Holds back weights whose effect differs by domain. Simplified."),
];

/// Beside the two splits, which every study has.
pub const ANALYSES: [CatalogEntry; 7] = [
    choice(
        "matrix",
        "Train on one, test on another",
        "Every pair of domains, and how far their models agree.",
    ),
    choice(
        "shift",
        "What kind of shift?",
        "Whether two domains differ in their inputs, or in what those mean.",
    ),
    choice(
        "new-samples",
        "A few labels from the new domain",
        "Accuracy with 0 to 100 of them, pooled or for fine-tuning.",
    ),
    choice("groups", "Which features travel?", "Each group of columns alone, and any list of concepts."),
    choice("importance", "Which columns matter?", "Shuffles one column at a time in the held-out domain."),
    choice("slices", "Subgroups", "Accuracy for each value of the subgroup column."),
    choice("shrink", "With less data", "Variance and overconfidence as the training set shrinks."),
];

/// The probes that need no item to be seen twice.
const PROBES: [&str; 6] = ["calibration", "atc", "gdscore", "geometry", "sage", "open-set"];

/// Those, as choices.
pub fn probes() -> [CatalogEntry; 6] {
    PROBES.map(|id| Method::find(id).expect("it is a probe")).map(|own| choice(own.id, own.label, own.help))
}

/// The frozen model of texts.
pub fn embedder() -> ModelCard {
    serde_json::from_str(include_str!("../data/embedder.json")).expect("the card is tested")
}

/// The frozen model of images: ResNet-18.
pub fn resnet() -> ModelCard {
    let is_it = |card: &ModelCard| card.model.id == "timm/resnet18.a1_in1k";
    brittle_base::model::image_catalog().into_iter().find(is_it).expect("an entry is never removed")
}
