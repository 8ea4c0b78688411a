//! The probes of text and images, on one model and the domains that it has not seen.

use brittle_eval::probe::{ChosenMethods, MAX_ITEMS};
use brittle_probes::{Classes, ProbedCondition, ProbedItem, ProbedRun, ProbedTrial};

use super::lowest;
use crate::case::Case;
use crate::report::TransferFinding;
use crate::scores::Answer;

pub fn chosen(study: &brittle_transfer_spec::study::TransferStudy) -> ChosenMethods {
    ChosenMethods::new(&study.analyses, &[])
}

pub fn examine(case: &Case, methods: ChosenMethods) -> Vec<TransferFinding> {
    if methods.0.is_empty() {
        return Vec::new();
    }
    // Probes compare conditions under one model, so every other domain trains it and the rest are held out.
    let (data, seed) = (case.data, case.study.seed);
    let home = case.shuffled(
        &Vec::from_iter(data.domains.iter().step_by(2).flat_map(|own| own.rows.clone())),
        seed,
        "probes",
    );
    let (kept, training) = home.split_at((home.len() / 4).min(MAX_ITEMS));
    let model = case.fit(&case.lead(), training);
    let away = data
        .domains
        .iter()
        .skip(1)
        .step_by(2)
        .map(|own| (format!("held-out/{}", own.name), &own.name[..], case.sample(own, MAX_ITEMS)));
    let sets =
        Vec::from_iter([("baseline".into(), "Training domains", kept.to_vec())].into_iter().chain(away));
    let items = sets.iter().map(|own| own.2.len()).fold(0, usize::max);
    let trial = |(answer, features): (Answer, Vec<f32>)| {
        let (gold, is_right) = (Some(answer.gold), Some(answer.is_right()));
        Some(ProbedTrial {
            gold,
            is_right,
            answer: answer.guess(),
            scores: answer.logits,
            layers: vec![features],
            ..ProbedTrial::default()
        })
    };
    let condition = |(id, title, rows): (String, &str, Vec<usize>)| {
        let mut trials =
            Vec::from_iter(model.answers(&rows).into_iter().zip(model.features(&rows)).map(trial));
        trials.resize(items, None);
        ProbedCondition { id, title: title.into(), trials }
    };
    let conditions = Vec::from_iter(sets.into_iter().map(condition));
    let accuracy = |own: &ProbedCondition| {
        crate::scores::average(own.trials.iter().flatten().map(|own| f64::from(own.is_right == Some(true))))
    };
    let worst = conditions[1 + lowest(conditions[1..].iter().map(accuracy))].id.clone();
    let study = ProbedRun {
        noun: "row",
        has_domains: true,
        seed,
        methods,
        classes: Classes::Named,
        layers: vec!["Last".into()],
        items: (0..items).map(|at| ProbedItem { id: at.to_string(), ..ProbedItem::default() }).collect(),
        conditions,
        ..ProbedRun::default()
    };
    let finding = |own: brittle_probes::ProbeFinding| TransferFinding {
        id: own.method.id,
        label: own.method.label,
        available: own.available,
        finding: own.finding,
        how_to_read: own.how_to_read,
        caveat: format!(
            "One model is trained on three quarters of the first, third, fifth… domains. Their other rows are the baseline, and each other domain is a condition. {}",
            own.caveat
        ),
        sources: own.sources,
        values: own.values,
        figure: own.figure,
        tables: own.tables,
    };
    brittle_probes::examine(&[study], 0, &worst).0.into_iter().map(finding).collect()
}
