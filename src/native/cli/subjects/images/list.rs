//! What `brittle list` says of images.

use brittle_base::format::megabytes;
use brittle_base::model::{ModelCard, image_catalog};
use brittle_image::HUB_SETS;
use brittle_image::album::{SCENES, SCENES_HELP};
use brittle_image::plan::small_cnn;
use brittle_image::spec::IMAGENET_C;
use brittle_pixels::perturb::REGISTRY;
use serde_json::{Value, json};

fn models() -> Vec<ModelCard> {
    [image_catalog(), vec![small_cnn()]].concat()
}

pub fn catalogue() -> Value {
    json!({
        "models": models(),
        "data": [{"id": SCENES, "help": SCENES_HELP}],
        "hub_data": HUB_SETS,
        "perturbations": REGISTRY,
    })
}

fn entry(id: &str, help: &str) -> String {
    format!("  {id}\n      {help}\n")
}

/// The models and the data.
pub fn offers() -> String {
    let model =
        |card: &ModelCard| entry(&format!("{} ({})", card.model.id, megabytes(card.size())), &card.note);
    let (models, hub) =
        (String::from_iter(models().iter().map(model)), HUB_SETS.map(|set| entry(set.id, set.help)));
    format!("Models of images:\n{models}\nImages:\n{}{}", entry(SCENES, SCENES_HELP), hub.concat())
}

pub fn changes() -> String {
    let mut text = String::from("Perturbations of images, each at every level unless one is given:\n");
    text += &entry(IMAGENET_C, "The 15 corruptions that mean corruption error is over.");
    for known in REGISTRY {
        text +=
            &entry(known.id, &format!("{}\n      {}={}", known.help, known.setting, known.levels.join("|")));
    }
    text
}
