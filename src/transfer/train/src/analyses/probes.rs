//! The probes of text and images, on one model and the domains that it has not seen.

use brittle_eval::probe::{ChosenMethods, Classes, MAX_ITEMS};
use brittle_probes::{ProbeFinding, ProbedCondition, ProbedItem, ProbedRun, ProbedTrial};
use brittle_transfer_spec::study::TransferStudy;

use super::argmin;
use crate::finding::TransferFinding;
use crate::methods::Fitted;
use crate::scores::{Answer, average};
use crate::study_run::StudyRun;

/// What every probe's caveat starts with.
const SETUP: &str = "One model is trained on three quarters of the first, third, fifth… domains. Their other \
    rows are the baseline, and each other domain is a condition.";

pub fn chosen(study: &TransferStudy) -> ChosenMethods {
    ChosenMethods::new(&study.analyses, &[])
}

pub fn examine(run: &StudyRun, methods: ChosenMethods) -> Vec<TransferFinding> {
    if methods.0.is_empty() {
        return Vec::new();
    }
    let mut conditions = conditions(run);
    // Probes take every condition to have the same items, so the shorter ones are padded with gaps.
    let items = conditions.iter().map(|condition| condition.trials.len()).fold(0, usize::max);
    for condition in &mut conditions {
        condition.trials.resize(items, None);
    }
    let held_out = &conditions[1..];
    let worst = held_out[argmin(held_out.iter().map(accuracy))].id.clone();
    let probed = ProbedRun {
        noun: "row",
        has_domains: true,
        seed: run.study.seed,
        methods,
        classes: Classes::Named,
        layers: vec!["Last".into()],
        items: (0..items)
            .map(|index| ProbedItem { id: index.to_string(), ..ProbedItem::default() })
            .collect(),
        conditions,
        ..ProbedRun::default()
    };
    brittle_probes::examine(&[probed], 0, &worst).0.into_iter().map(finding).collect()
}

/// The baseline, and then each held-out domain. Probes compare conditions under one model, so every second
/// domain trains that model and the rest are held out.
fn conditions(run: &StudyRun) -> Vec<ProbedCondition> {
    let domains = &run.data.domains;
    let rows: Vec<_> = domains.iter().step_by(2).flat_map(|domain| domain.rows.clone()).collect();
    let rows = run.shuffled(&rows, run.study.seed, "probes");
    let (baseline, training) = rows.split_at((rows.len() / 4).min(MAX_ITEMS));
    let model = run.fit(&run.main_recipe(), training);
    let mut conditions = vec![condition(&model, "baseline".into(), "Training domains", baseline)];
    for domain in domains.iter().skip(1).step_by(2) {
        let id = format!("held-out/{}", domain.name);
        conditions.push(condition(&model, id, &domain.name, &run.sample(domain, MAX_ITEMS)));
    }
    conditions
}

fn condition(model: &Fitted, id: String, title: &str, rows: &[usize]) -> ProbedCondition {
    let trial = |(answer, features): (Answer, Vec<f32>)| {
        Some(ProbedTrial {
            gold: Some(answer.gold),
            is_right: Some(answer.is_right()),
            answer: answer.prediction(),
            scores: answer.logits,
            layers: vec![features],
            ..ProbedTrial::default()
        })
    };
    let trials = model.answers(rows).into_iter().zip(model.features(rows)).map(trial).collect();
    ProbedCondition { id, title: title.into(), trials }
}

fn accuracy(condition: &ProbedCondition) -> f64 {
    average(condition.trials.iter().flatten().map(|trial| f64::from(trial.is_right == Some(true))))
}

fn finding(probe: ProbeFinding) -> TransferFinding {
    TransferFinding {
        id: probe.method.id,
        label: probe.method.label,
        available: probe.available,
        finding: probe.finding,
        how_to_read: probe.how_to_read,
        caveat: format!("{SETUP} {}", probe.caveat),
        sources: probe.sources,
        values: probe.values,
        figure: probe.figure,
        tables: probe.tables,
    }
}
