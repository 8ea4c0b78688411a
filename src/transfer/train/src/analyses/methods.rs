//! The methods against each other, on held-out domains.

use brittle_base::figure::{Chart, Figure, Share, Table};
use brittle_base::format::range;
use brittle_base::paper;
use brittle_base::stats::is_clear;
use brittle_probes::maths::statistics::{mean, mean_interval, spearman};
use brittle_probes::show::{doubt, number, share, table};
use brittle_transfer_spec::catalog;
use serde::Serialize;
use serde_json::{Value, json};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{
    Analysis, COMMONEST, Conclusion, GAINS_NOTE, argmax, argmin, bars, index_pairs, series, unless_clear,
};
use crate::data::Domain;
use crate::gain::{Gain, Grades};
use crate::methods::LOGISTIC;
use crate::recipe::Recipe;
use crate::scores::{Metrics, average};
use crate::study_run::StudyRun;

pub static METHODS: Analysis = Analysis {
    id: "methods",
    how_to_read: "Each domain is held out in turn. The intervals are over seeds, so they say how much \
        training varies, and not how the next domain would fare.",
    caveat: "No method is tuned: all but logistic regression train one small network for 300 steps, with \
        settings that were fixed beforehand. The best is picked on the held-out domains, so its gain over \
        the first has Holm’s correction. Pseudo-domains and DSP-Reg are simplified, and the latter is \
        recalled, not checked against its paper.",
    sources: &[
        paper!("2007.01434", "In Search of Lost Domain Generalization"),
        paper!("1911.08731", "GroupDRO"),
        paper!("1607.01719", "Deep CORAL"),
        paper!("1907.02893", "Invariant Risk Minimization"),
        paper!("1710.09412", "mixup"),
        paper!("2503.06698", "What’s in a Latent?"),
        paper!("2601.19394", "DSP-Reg"),
    ],
    examine,
};

/// A mean over the seeds, with Student's interval if they differ.
#[derive(Clone, Copy, Serialize)]
struct Mean {
    mean: f64,
    interval: Option<[f64; 2]>,
}

impl Mean {
    /// Panics without any share.
    fn of(shares: &[f64]) -> Self {
        let varies = shares.iter().any(|&share| share != shares[0]);
        let interval = mean_interval(shares).filter(|_| varies).map(|ends| ends.map(|end| end.max(0.0)));
        Self { mean: average(shares.iter().copied()), interval }
    }

    fn share(self) -> Option<Share> {
        Some(Share { value: self.mean, interval: self.interval })
    }
}

/// How one method fares in the held-out domains. Every figure is a mean over the seeds.
#[derive(Serialize)]
struct MethodResult {
    #[serde(skip)]
    label: &'static str,
    accuracy: Mean,
    balanced_accuracy: Option<Mean>,
    auroc: Option<Mean>,
    /// The accuracy in the domain whose mean is lowest.
    worst: Mean,
    worst_domain: String,
    by_domain: Vec<f64>,
    /// The gain over the first method, which has none.
    gain: Option<Gain>,
    #[serde(skip)]
    grades: Grades,
}

fn measure(run: &StudyRun, id: &str) -> MethodResult {
    let method = catalog::METHODS.iter().find(|method| method.id == id).expect("the study was checked");
    let main = run.main_recipe();
    let domains = &run.data.domains;
    let mut grades = Grades::new(domains.len());
    // By seed, and then by domain.
    let mut metrics = Vec::<Vec<Metrics>>::new();
    // Logistic regression draws nothing, so every seed would give the same.
    for seed in run.seeds().take(if id == LOGISTIC { 1 } else { usize::MAX }) {
        let answers_by_domain = if id == main.method && seed == main.seed {
            run.test(run.held_out_models())
        } else {
            run.test(&run.fit_held_out(&Recipe { method: method.id, seed, ..main.clone() }))
        };
        for (domain, answers) in answers_by_domain.iter().enumerate() {
            grades.add(domain, answers);
        }
        metrics.push(answers_by_domain.iter().map(|answers| Metrics::of(answers)).collect());
    }
    let over_seeds = |metric: fn(&Metrics) -> Option<f64>| {
        let means: Option<Vec<_>> = metrics.iter().map(|seed| mean(seed.iter().filter_map(metric))).collect();
        Some(Mean::of(&means?))
    };
    let accuracies_in =
        |domain: usize| -> Vec<_> { metrics.iter().map(|seed| seed[domain].accuracy).collect() };
    let by_domain: Vec<_> = (0..domains.len()).map(|domain| average(accuracies_in(domain))).collect();
    let worst = argmin(by_domain.iter().copied());
    MethodResult {
        label: method.label,
        accuracy: over_seeds(|metrics| Some(metrics.accuracy)).expect("every domain has one"),
        balanced_accuracy: over_seeds(|metrics| metrics.balanced_accuracy),
        auroc: over_seeds(|metrics| metrics.auroc),
        worst: Mean::of(&accuracies_in(worst)),
        worst_domain: domains[worst].name.clone(),
        by_domain,
        gain: None,
        grades,
    }
}

/// The mean rank correlation between two domains' rankings of three or more methods.
fn stability(results: &[MethodResult]) -> Option<f64> {
    let accuracies_in =
        |domain: usize| -> Vec<_> { results.iter().map(|method| method.by_domain[domain]).collect() };
    let correlations = index_pairs(results[0].by_domain.len())
        .filter_map(|[lower, higher]| spearman(&accuracies_in(higher), &accuracies_in(lower)));
    mean(correlations).filter(|_| results.len() > 2)
}

/// Friedman's test of whether the domains rank the methods alike, from their mean rank correlation.
fn p_of_stability(correlation: f64, methods: usize, domains: usize) -> f64 {
    let freedom = (methods - 1) as f64;
    let statistic = freedom * ((domains - 1) as f64 * correlation + 1.0);
    ChiSquared::new(freedom).expect("there are three methods").sf(statistic.max(0.0))
}

fn statement(
    results: &[MethodResult],
    best: &MethodResult,
    majority: &Grades,
    stability: Option<f64>,
) -> String {
    let label = results[0].label;
    let accuracy = share(results[0].accuracy.mean);
    let mut statement = match best.gain {
        None if results.len() == 1 => format!("{label} averages {accuracy} on held-out domains."),
        None => format!("{label} averages {accuracy}, and no other method does better."),
        Some(gain) => format!(
            "{label} averages {accuracy}. The best is {}, with {}{}.",
            best.label,
            share(best.accuracy.mean),
            doubt(gain.is_clear)
        ),
    };
    let mut over_majority: Vec<_> = results.iter().map(|method| Gain::of(majority, &method.grades)).collect();
    Gain::correct(&mut over_majority);
    let is_beaten = over_majority.iter().any(|gain| gain.is_positive());
    statement += &format!(
        " The commonest class gets {}{}.",
        share(majority.accuracy()),
        unless_clear(is_beaten, ", and no method clearly beats that")
    );
    if let Some(correlation) = stability {
        let p = p_of_stability(correlation, results.len(), best.by_domain.len());
        statement += &format!(
            " Two domains’ rankings of the methods correlate by {} on average{}.",
            number(correlation, 2),
            doubt(is_clear(p))
        );
    }
    statement
}

fn methods_table(results: &[MethodResult]) -> Table {
    let cell = |metric: Option<Mean>, write: fn(f64) -> String| match metric {
        Some(Mean { mean, interval: Some(ends) }) => format!("{} ({})", write(mean), range(ends, write)),
        Some(Mean { mean, interval: None }) => write(mean),
        None => "–".into(),
    };
    let cells = |method: &MethodResult| {
        vec![
            method.label.into(),
            cell(Some(method.accuracy), share),
            cell(method.balanced_accuracy, share),
            cell(method.auroc, |auroc| number(auroc, 3)),
            format!("{}: {}", method.worst_domain, share(method.worst.mean)),
            method.gain.map(Gain::in_points).unwrap_or_default(),
        ]
    };
    let note = format!(
        "A score’s 95% interval is over seeds, with which logistic regression does not vary. {GAINS_NOTE}"
    );
    let columns = ["Method", "Accuracy", "Balanced accuracy", "AUROC", "Worst domain", "Gain over the first"];
    table("Methods", &note, &columns, results.iter().map(cells))
}

fn domains_table(results: &[MethodResult], domains: &[Domain]) -> Table {
    let columns: Vec<_> = ["Domain"].into_iter().chain(results.iter().map(|method| method.label)).collect();
    let cells = |(index, domain): (usize, &Domain)| {
        let accuracies = results.iter().map(|method| share(method.by_domain[index]));
        [domain.name.clone()].into_iter().chain(accuracies).collect()
    };
    table("Accuracy in each held-out domain", "", &columns, domains.iter().enumerate().map(cells))
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let ids = &run.study.methods;
    let mut results: Vec<_> = ids.iter().map(|id| measure(run, id)).collect();
    let (first, others) = results.split_first_mut().expect("the study was checked");
    Gain::correct(others.iter_mut().map(|other| other.gain.insert(Gain::of(&first.grades, &other.grades))));
    let best = argmax(results.iter().map(|method| method.accuracy.mean));
    let majority = run.majority(&results[0].grades);
    let stability = stability(&results);

    let drawn = vec![
        series("Mean", results.iter().map(|method| method.accuracy.share())),
        series("Worst domain", results.iter().map(|method| method.worst.share())),
    ];
    let labels = results.iter().map(|method| method.label);
    let figure = bars("Held-out accuracy of each method", "Method", labels, drawn);
    let domain_names: Vec<_> = run.data.domains.iter().map(|domain| &domain.name).collect();
    let by_id: Value = ids.iter().zip(&results).map(|(id, method)| (id, json!(method))).collect();
    Ok(Conclusion {
        statement: statement(&results, &results[best], &majority, stability),
        chart: Chart::Shares(Figure { reference: Some((COMMONEST.into(), majority.accuracy())), ..figure }),
        tables: vec![methods_table(&results), domains_table(&results, &run.data.domains)],
        values: json!({
            "domains": domain_names,
            "methods": by_id,
            "best": ids[best],
            "majority": majority.accuracy(),
            "rank_stability": stability,
        }),
    })
}
