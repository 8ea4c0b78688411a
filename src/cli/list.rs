//! `brittle list`.

use anyhow::Result;
use brittle_core::data::Builtin;
use brittle_core::format::megabytes;
use brittle_core::model::catalog;
use brittle_core::perturb::{REGISTRY, Strength};
use serde_json::json;

pub fn show(json: bool) -> Result<String> {
    if json {
        let all = json!({
            "models": catalog(),
            "data": Builtin::ALL,
            "perturbations": REGISTRY,
            "probes": [],
            "repairs": [],
            "labs": [],
            "lessons": [],
        });
        return Ok(format!("{all:#}\n"));
    }
    let models = catalog()
        .into_iter()
        .map(|card| format!("  {} ({})\n      {}\n", card.model.id, megabytes(card.size()), card.note));
    let data = Builtin::ALL.map(|set| format!("  {}\n      {}\n", set.id, set.help));
    Ok(format!("Models:\n{}\nData:\n{}\n{}", models.collect::<String>(), data.concat(), perturbations()))
}

/// The help for every perturbation and its settings.
pub fn perturbations() -> String {
    let mut text = String::from("Perturbations:\n");
    for perturbation in REGISTRY {
        text += &format!(
            "  {}\n      {}\n      {}\n",
            perturbation.id, perturbation.help, perturbation.applies_to
        );
        if let Some(Strength { default, help }) = perturbation.strength {
            text += &format!("      strength=0…1|sweep (default {default}): {help}\n");
        }
        if let conditions @ [_, _, ..] = perturbation.conditions {
            let ids: Vec<_> = conditions.iter().map(|condition| condition.id).collect();
            text += &format!("      only={}\n", ids.join("|"));
        }
        for param in perturbation.params {
            text.extend(
                param
                    .choices
                    .iter()
                    .map(|choice| format!("      {}={}: {}\n", param.id, choice.id, choice.help)),
            );
        }
    }
    text
}
