//! Covariate and concept shift for each pair of domains.

mod conflict;

use brittle_base::figure::Chart;
use brittle_base::format::{percent, quote};
use brittle_base::paper;
use brittle_base::stats::{holm, is_clear, p_above};
use brittle_probes::show::{dots, doubt, plot, point, share, shares, table};
use serde::Serialize;
use serde_json::json;

use self::conflict::Conflict;
use super::{Analysis, Found, lowest};
use crate::case::{Case, Recipe};
use crate::methods::LOGISTIC;
use crate::scores::{average, disagreement};

pub static SHIFT: Analysis = Analysis {
    id: "shift",
    how_to_read: "Each mark is a pair of domains. To the right, their rows are easy to tell apart. Higher up, their models label the same rows differently beyond chance, which more data from one of them cannot mend.",
    caveat: "Simplified, from definitions that are recalled, and measured with linear models. Covariate shift is twice the accuracy, less one, of a model that tells two domains’ unseen rows apart. Concept shift is how often their own models differ, in the domain where that is rarer, less what shuffled domains give. It is zero unless a test on shuffled rows finds that the two need different rules.",
    sources: &[paper!("2204.08040", "NICO++: Towards Better Benchmarking for Domain Generalization")],
    examine,
};

/// The most rows of each domain that a model is fitted to, and that two models are compared on.
const FITTED: usize = 2000;
const COMPARED: usize = 500;
/// How often the rows are dealt to the domains at random.
const DEALS: u32 = 5;

#[derive(Serialize)]
struct Pair<'a> {
    domains: [&'a str; 2],
    covariate: f64,
    covariate_is_clear: bool,
    /// What exceeds chance, in the domain where that is less and in the other. It needs two classes in both.
    concept: Option<[f64; 2]>,
    concept_is_clear: bool,
    /// It allows for the number of pairs.
    concept_p: Option<f64>,
    /// How often their models differ, the lower first, and how often those of shuffled domains do.
    disagreement: Option<[f64; 2]>,
    chance: Option<[f64; 2]>,
}

fn linear<'a>(case: &Case<'a>) -> Recipe<'a> {
    Recipe { method: LOGISTIC, ..case.lead() }
}

/// The shift, and its p-value.
fn covariate(case: &Case, samples: [&[usize]; 2]) -> (f64, f64) {
    let half = samples[0].len().min(samples[1].len()) / 2;
    let [train, test] = [0, half].map(|start| samples.map(|rows| &rows[start..start + half]).concat());
    let targets = (&case.data.domain_of[..], case.data.domains.last().map_or(0, |last| last.number + 1));
    let right = case
        .fit_to(&linear(case), &train, targets)
        .answers(&test)
        .iter()
        .filter(|answer| answer.is_right())
        .count();
    ((2.0 * right as f64 / test.len() as f64 - 1.0).max(0.0), p_above(right, test.len(), 0.5))
}

/// For each pair, how often their models differ in each of the two, the lower first.
fn disagreements(case: &Case, samples: &[Vec<usize>], pairs: &[[usize; 2]]) -> Vec<[f64; 2]> {
    let models = Vec::from_iter(samples.iter().map(|rows| case.fit(&linear(case), rows)));
    let answers = |model: usize, domain: usize| {
        models[model].answers(&samples[domain][..samples[domain].len().min(COMPARED)])
    };
    let at_home = Vec::from_iter((0..samples.len()).map(|domain| answers(domain, domain)));
    let compare = |&[a, b]: &[usize; 2]| {
        let [here, there] =
            [[a, b], [b, a]].map(|[host, guest]| disagreement(&at_home[host], &answers(guest, host)));
        [here.min(there), here.max(there)]
    };
    pairs.iter().map(compare).collect()
}

/// The same for domains of the same sizes that are dealt at random, on average.
fn by_chance(case: &Case, samples: &[Vec<usize>], pairs: &[[usize; 2]]) -> Vec<[f64; 2]> {
    let deal = |deal: u32| {
        let mut rows =
            case.shuffled(&samples.concat(), case.study.seed.wrapping_add(deal), "deal").into_iter();
        let dealt =
            Vec::from_iter(samples.iter().map(|sample| Vec::from_iter(rows.by_ref().take(sample.len()))));
        disagreements(case, &dealt, pairs)
    };
    let deals = Vec::from_iter((0..DEALS).map(deal));
    (0..pairs.len()).map(|pair| [0, 1].map(|end| average(deals.iter().map(|deal| deal[pair][end])))).collect()
}

fn measure<'a>(case: &Case<'a>) -> Result<Vec<Pair<'a>>, String> {
    let domains = case.paired();
    let samples = Vec::from_iter(domains.iter().map(|domain| case.sample(domain, FITTED)));
    let places = Vec::from_iter((0..domains.len()).flat_map(|a| (a + 1..domains.len()).map(move |b| [a, b])));
    let has_classes = Vec::from_iter(samples.iter().map(|rows| case.data.classes_among(rows).len() > 1));
    let modelled = Vec::from_iter(places.iter().copied().filter(|&[a, b]| has_classes[a] && has_classes[b]));
    if modelled.is_empty() {
        return Err("It needs two domains that each have two classes.".into());
    }
    let (covariates, covariate_p): (Vec<_>, Vec<_>) =
        places.iter().map(|&[a, b]| covariate(case, [&samples[a], &samples[b]])).unzip();
    let covariate_p = holm(&covariate_p);
    let (observed, chance) = (disagreements(case, &samples, &modelled), by_chance(case, &samples, &modelled));
    let mut dice = case.dice("conflict");
    let conflicts = Vec::from_iter(modelled.iter().map(|&[a, b]| {
        let rows = [&samples[a][..], &samples[b]].concat();
        Conflict::measure(&case.fit(&linear(case), &rows), &rows, samples[a].len(), &mut dice)
    }));

    let pair = |(place, two): (usize, &[usize; 2])| {
        let found = modelled.binary_search(two).ok();
        let concept_p = found.map(|at| conflicts[at].p_among(&conflicts));
        let concept = found.map(|at| {
            let [first, second] = [0, 1].map(|end| (observed[at][end] - chance[at][end]).max(0.0));
            if concept_p.is_some_and(is_clear) && first.min(second) > 0.0 {
                [first.min(second), first.max(second)]
            } else {
                [0.0; 2]
            }
        });
        Pair {
            domains: two.map(|domain| &domains[domain].name[..]),
            covariate: covariates[place],
            covariate_is_clear: is_clear(covariate_p[place]),
            concept,
            concept_is_clear: concept.is_some_and(|[least, _]| least > 0.0),
            concept_p,
            disagreement: found.map(|at| observed[at]),
            chance: found.map(|at| chance[at]),
        }
    };
    Ok(places.iter().enumerate().map(pair).collect())
}

fn statement(pairs: &[Pair]) -> String {
    let mean = |part: fn(&Pair) -> Option<[f64; 2]>| {
        percent(average(pairs.iter().filter_map(part).map(|[least, _]| least)))
    };
    let covariate = match pairs.iter().any(|pair| pair.covariate_is_clear) {
        true => format!("averages {}", percent(average(pairs.iter().map(|pair| pair.covariate)))),
        false => "is no more than chance".into(),
    };
    let rates = format!(
        "their models differ on {} of the rows, and those of shuffled domains on {}",
        mean(|pair| pair.disagreement),
        mean(|pair| pair.chance)
    );
    let least = |pair: &Pair| pair.concept.map_or(0.0, |[least, _]| least);
    let farthest = &pairs[lowest(pairs.iter().map(|pair| -least(pair)))];
    let [first, second] = farthest.domains.map(quote);
    let concept = match farthest.concept_is_clear {
        true => format!(
            "averages {} beyond chance: {rates}. It is largest between {first} and {second}, at {}",
            mean(|pair| pair.concept),
            percent(least(farthest))
        ),
        false => format!("is no more than chance could give: {rates}"),
    };
    format!("Between two domains, covariate shift {covariate}. Concept shift {concept}.")
}

fn examine(case: &Case) -> Result<Found, String> {
    let pairs = measure(case)?;
    let name = |pair: &Pair| pair.domains.join(" and ");
    let marks = pairs.iter().filter_map(|pair| Some(point([pair.covariate, pair.concept?[0]], name(pair))));
    let cells = |pair: &Pair| {
        let least = |ends: Option<[f64; 2]>| share(ends.map(|[least, _]| least));
        let is_chance = pair.concept.is_some() && !pair.concept_is_clear;
        vec![
            name(pair),
            share(pair.covariate) + doubt(pair.covariate_is_clear),
            least(pair.disagreement),
            least(pair.chance),
            if is_chance { "No more than chance".into() } else { least(pair.concept) },
        ]
    };
    let axes = [shares("Covariate shift"), shares("Concept shift beyond chance")];
    let columns = ["Domains", "Covariate", "Models differ", "When shuffled", "Concept"];
    Ok(Found {
        statement: statement(&pairs),
        chart: Chart::Plot(plot("Two kinds of shift", axes, vec![dots("Pairs", marks)])),
        tables: vec![table("Shift of each pair", "", &columns, pairs.iter().map(cells))],
        values: json!({"pairs": pairs}),
    })
}
