//! `brittle list`.

use anyhow::Result;
use brittle_base::data::hub::HubSet;
use brittle_base::format::megabytes;
use brittle_base::model::catalog;
use brittle_text::data::Builtin;
use brittle_text::perturb::{REGISTRY, Strength};
use brittle_text::repair;
use serde_json::json;

use crate::subjects::images;
use crate::{lab, lesson, probes, transfer};

pub fn show(json: bool) -> Result<String> {
    if json {
        let all = json!({
            "models": catalog(),
            "images": images::catalogue(),
            "data": Builtin::ALL,
            "hub_data": HubSet::ALL,
            "perturbations": REGISTRY,
            "probes": probes::catalogue(false),
            "repairs": Vec::from_iter(repair::REGISTRY.iter().map(|remedy| json!(remedy)).chain(probes::catalogue(true))),
            "labs": brittle_labs_spec::catalog::REGISTRY,
            "transfer": {"methods": brittle_transfer_spec::catalog::METHODS, "analyses": brittle_transfer_spec::catalog::ANALYSES, "probes": brittle_transfer_spec::catalog::probes()},
            "lessons": lesson::catalogue(),
        });
        return Ok(format!("{all:#}\n"));
    }
    let models = catalog()
        .into_iter()
        .map(|card| format!("  {} ({})\n      {}\n", card.model.id, megabytes(card.size()), card.note));
    let entry = |id: &str, help: &str| format!("  {id}\n      {help}\n");
    let data = Builtin::ALL.map(|set| entry(set.id, set.help)).concat();
    let hub = HubSet::ALL.map(|set| entry(set.id, set.help)).concat();
    Ok(format!(
        "Models:\n{}\nBuilt-in data:\n{data}\nData from the Hub:\n{hub}\n{}\n{}\n{}\n{}\n{}",
        models.collect::<String>(),
        images::offers(),
        changes(),
        lab::help(),
        transfer::help(),
        lesson::help()
    ))
}

/// The help for every perturbation with its settings, and for every remedy, probe and repair.
pub fn changes() -> String {
    let mut text = String::from("Perturbations of text:\n");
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
    text += "\nRemedies, for --repair:\n";
    text.extend(
        repair::REGISTRY
            .iter()
            .map(|known| format!("  {}\n      {}\n      {}\n", known.id, known.help, known.applies_to)),
    );
    text + "\n" + &images::changes() + "\n" + &probes::help()
}
