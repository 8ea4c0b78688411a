//! An experiment in words, for the list of saved runs.

use brittle_text::TextExperiment;
use brittle_text::perturb::{ONLY, TextPerturbation, TextSpec, strength};
use brittle_text::repair::PromptRepair;

/// With more perturbations than this, their settings are left unsaid.
const MAX_DETAILED: usize = 3;

/// Its perturbations, repairs and probes.
pub fn experiment(experiment: &TextExperiment) -> String {
    let is_detailed = experiment.perturbations.len() <= MAX_DETAILED;
    let mut parts = Vec::new();
    for spec in &experiment.perturbations {
        let stages = spec.chain().unwrap_or_default().into_iter();
        let stages: Vec<_> =
            stages.map(|(perturbation, spec)| stage(perturbation, spec, is_detailed)).collect();
        parts.push(stages.join(", then "));
    }
    if parts.is_empty() {
        parts.push("No perturbation".into());
    }
    parts.extend(experiment.repairs.iter().filter_map(|id| Some(PromptRepair::find(id)?.label.into())));
    parts.extend(experiment.methods().0.iter().map(|method| method.label.into()));
    if experiment.correction().is_some() {
        parts.push("from before a correction".into());
    }
    parts.join("; ")
}

/// One perturbation of a chain.
fn stage(perturbation: &'static TextPerturbation, spec: &TextSpec, is_detailed: bool) -> String {
    let params = &spec.params;
    let mut details: Vec<String> = perturbation.choices(params).map(|choice| choice.label.into()).collect();
    if let Some(only) = params.get(ONLY)
        && let Some(variant) = perturbation.conditions_for(params).iter().find(|variant| variant.id == only)
    {
        details.push(variant.label.into());
    }
    if let Some(value) = params.get(strength::KEY) {
        details.push(format!("strength {value}"));
    }
    if is_detailed && !details.is_empty() {
        format!("{} ({})", perturbation.label, details.join(", "))
    } else {
        perturbation.label.into()
    }
}
