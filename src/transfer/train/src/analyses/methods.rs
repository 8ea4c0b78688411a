//! The methods against each other, on held-out domains.

use brittle_base::figure::{Chart, Figure, Share};
use brittle_base::format::range;
use brittle_base::paper;
use brittle_base::stats::is_clear;
use brittle_probes::maths::statistics::{mean, mean_interval, spearman};
use brittle_probes::show::{doubt, number, share, table};
use brittle_transfer_spec::catalog;
use serde::Serialize;
use serde_json::{Map, json};
use statrs::distribution::{ChiSquared, ContinuousCDF};

use super::{Analysis, COMMONEST, Found, GAINS_NOTE, bars, lowest, series};
use crate::case::{Case, Recipe};
use crate::gain::{Gain, Marks};
use crate::methods::LOGISTIC;
use crate::scores::{Score, average};

pub static METHODS: Analysis = Analysis {
    id: "methods",
    how_to_read: "Each domain is held out in turn. The intervals are over seeds, so they say how much training varies, and not how the next domain would fare.",
    caveat: "No method is tuned: all but logistic regression train one small network for 300 steps, with settings that were fixed beforehand. The best is picked on the held-out domains, so its gain over the first has Holm’s correction. Pseudo-domains and DSP-Reg are simplified, and the latter is recalled, not checked against its paper.",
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
    /// Of at least one share.
    fn of(shares: &[f64]) -> Self {
        let varies = shares.iter().any(|&share| share != shares[0]);
        let interval = mean_interval(shares).filter(|_| varies).map(|ends| ends.map(|end| end.max(0.0)));
        Self { mean: average(shares.iter().copied()), interval }
    }

    fn share(self) -> Option<Share> {
        Some(Share { value: self.mean, interval: self.interval })
    }
}

/// Means over the seeds.
#[derive(Serialize)]
struct Row {
    #[serde(skip)]
    label: &'static str,
    accuracy: Mean,
    balanced_accuracy: Option<Mean>,
    auroc: Option<Mean>,
    /// The accuracy in the domain whose mean is lowest.
    worst: Mean,
    worst_domain: String,
    by_domain: Vec<f64>,
    /// Over the first method, which has none.
    gain: Option<Gain>,
    #[serde(skip)]
    marks: Marks,
}

fn row(case: &Case, method: &str) -> Row {
    let (lead, choice) =
        (case.lead(), catalog::METHODS.iter().find(|own| own.id == method).expect("the study was checked"));
    let mut marks = Marks::new(case.data.domains.len());
    let scores = |seed: u32| {
        let fresh = (method != lead.method || seed != lead.seed)
            .then(|| case.fit_without(&Recipe { method: choice.id, seed, ..lead.clone() }));
        let answers = case.test(fresh.as_deref().unwrap_or(case.without()));
        answers.iter().enumerate().for_each(|(domain, answers)| marks.add(domain, answers));
        Vec::from_iter(answers.iter().map(|answers| Score::of(answers)))
    };
    let seeds =
        Vec::from_iter(case.seeds().take(if method == LOGISTIC { 1 } else { usize::MAX }).map(scores));
    let over_seeds = |part: fn(&Score) -> Option<f64>| {
        seeds
            .iter()
            .map(|all| mean(all.iter().filter_map(part)))
            .collect::<Option<Vec<_>>>()
            .map(|own| Mean::of(&own))
    };
    let in_domain = |place: usize| Vec::from_iter(seeds.iter().map(|all| all[place].accuracy));
    let by_domain = Vec::from_iter((0..case.data.domains.len()).map(|place| average(in_domain(place))));
    let worst = lowest(by_domain.iter().copied());
    Row {
        label: choice.label,
        accuracy: over_seeds(|own| Some(own.accuracy)).expect("every domain has one"),
        balanced_accuracy: over_seeds(|own| own.balanced_accuracy),
        auroc: over_seeds(|own| own.auroc),
        worst: Mean::of(&in_domain(worst)),
        worst_domain: case.data.domains[worst].name.clone(),
        by_domain,
        gain: None,
        marks,
    }
}

/// The mean rank correlation between two domains' rankings of three or more methods.
fn stability(rows: &[Row]) -> Option<f64> {
    let (domains, ranking) =
        (rows[0].by_domain.len(), |place: usize| Vec::from_iter(rows.iter().map(|own| own.by_domain[place])));
    let pairs = (0..domains).flat_map(|first| (0..first).map(move |second| (first, second)));
    mean(pairs.filter_map(|(first, second)| spearman(&ranking(first), &ranking(second))))
        .filter(|_| rows.len() > 2)
}

/// Friedman's test of whether the domains rank the methods alike, from their mean rank correlation.
fn p_of_stability(correlation: f64, methods: usize, domains: usize) -> f64 {
    let freedom = (methods - 1) as f64;
    let statistic = freedom * ((domains - 1) as f64 * correlation + 1.0);
    ChiSquared::new(freedom).expect("there are three methods").sf(statistic.max(0.0))
}

fn examine(case: &Case) -> Result<Found, String> {
    let mut rows = Vec::from_iter(case.study.methods.iter().map(|method| row(case, method)));
    let (first, others) = rows.split_first_mut().expect("the study was checked");
    others.iter_mut().for_each(|other| other.gain = Some(Gain::of(&first.marks, &other.marks)));
    Gain::correct(others.iter_mut().filter_map(|other| other.gain.as_mut()));

    let (best, stability) = (lowest(rows.iter().map(|row| -row.accuracy.mean)), stability(&rows));
    let (label, reached) = (rows[0].label, share(rows[0].accuracy.mean));
    let mut statement = match rows[best].gain {
        None if rows.len() == 1 => format!("{label} averages {reached} on held-out domains."),
        None => format!("{label} averages {reached}, and no other method does better."),
        Some(gain) => format!(
            "{label} averages {reached}. The best is {}, with {}{}.",
            rows[best].label,
            share(rows[best].accuracy.mean),
            doubt(gain.is_clear)
        ),
    };
    let majority = case.majority(&rows[0].marks);
    let mut against_majority = Vec::from_iter(rows.iter().map(|row| Gain::of(&majority, &row.marks)));
    Gain::correct(&mut against_majority);
    let majority = majority.accuracy();
    let is_beaten = against_majority.iter().any(|gain| gain.is_positive());
    statement += &format!(
        " The commonest class gets {}{}.",
        share(majority),
        if is_beaten { "" } else { ", and no method clearly beats that" }
    );
    statement.extend(stability.map(|correlation| {
        let p = p_of_stability(correlation, rows.len(), case.data.domains.len());
        format!(
            " Two domains’ rankings of the methods correlate by {} on average{}.",
            number(correlation, 2),
            doubt(is_clear(p))
        )
    }));
    let cell = |own: Option<Mean>, write: fn(f64) -> String| {
        own.map_or("–".into(), |own| {
            write(own.mean)
                + &own.interval.map(|ends| format!(" ({})", range(ends, write))).unwrap_or_default()
        })
    };
    let cells = |own: &Row| {
        let [accuracy, balanced] = [Some(own.accuracy), own.balanced_accuracy].map(|own| cell(own, share));
        let worst = format!("{}: {}", own.worst_domain, share(own.worst.mean));
        vec![
            own.label.into(),
            accuracy,
            balanced,
            cell(own.auroc, |own| number(own, 3)),
            worst,
            own.gain.map(Gain::in_points).unwrap_or_default(),
        ]
    };
    let in_domain = |(place, domain): (usize, &crate::data::Domain)| {
        [domain.name.clone()].into_iter().chain(rows.iter().map(|own| share(own.by_domain[place]))).collect()
    };
    let labels = Vec::from_iter(rows.iter().map(|own| own.label));
    let note = format!(
        "A score’s 95% interval is over seeds, with which logistic regression does not vary. {GAINS_NOTE}"
    );
    let drawn = vec![
        series("Mean", rows.iter().map(|own| own.accuracy.share())),
        series("Worst domain", rows.iter().map(|own| own.worst.share())),
    ];
    Ok(Found {
        statement,
        chart: Chart::Shares(Figure {
            reference: Some((COMMONEST.into(), majority)),
            ..bars("Held-out accuracy of each method", "Method", &labels, drawn)
        }),
        tables: vec![
            table(
                "Methods",
                &note,
                &["Method", "Accuracy", "Balanced accuracy", "AUROC", "Worst domain", "Gain over the first"],
                rows.iter().map(cells),
            ),
            table(
                "Accuracy in each held-out domain",
                "",
                &[&["Domain"], &labels[..]].concat(),
                case.data.domains.iter().enumerate().map(in_domain),
            ),
        ],
        values: json!({
            "domains": Vec::from_iter(case.data.domains.iter().map(|own| &own.name)),
            "methods": Map::from_iter(case.study.methods.iter().cloned().zip(rows.iter().map(|own| json!(own)))),
            "best": case.study.methods[best],
            "majority": majority,
            "rank_stability": stability,
        }),
    })
}
