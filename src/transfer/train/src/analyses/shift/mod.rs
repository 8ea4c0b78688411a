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
use super::{Analysis, Conclusion, argmax};
use crate::methods::LOGISTIC;
use crate::recipe::Recipe;
use crate::scores::{average, disagreement};
use crate::study_run::StudyRun;

pub static SHIFT: Analysis = Analysis {
    id: "shift",
    how_to_read: "Each mark is a pair of domains. To the right, their rows are easy to tell apart. Higher \
        up, their models label the same rows differently beyond chance, which more data from one of them \
        cannot mend.",
    caveat: "Simplified, from definitions that are recalled, and measured with linear models. Covariate \
        shift is twice the accuracy, less one, of a model that tells two domains’ unseen rows apart. Concept \
        shift is how often their own models differ, in the domain where that is rarer, less what shuffled \
        domains give. It is zero unless a test on shuffled rows finds that the two need different rules.",
    sources: &[paper!("2204.08040", "NICO++: Towards Better Benchmarking for Domain Generalization")],
    examine,
};

/// The most rows of each domain that a model is fitted to.
const MAX_FITTED: usize = 2000;
/// The most rows of each domain that two models are compared on.
const MAX_COMPARED: usize = 500;
/// How often the rows are shuffled between the domains, to see how far models disagree by chance.
const SHUFFLES: u32 = 5;

/// The shift between two domains. All that is about concept shift needs two classes in both.
#[derive(Serialize)]
struct Pair<'a> {
    domains: [&'a str; 2],
    covariate: f64,
    covariate_is_clear: bool,
    /// The disagreement beyond chance, in the domain where that is less and then in the other.
    concept: Option<[f64; 2]>,
    concept_is_clear: bool,
    /// The p-value of a conflict between the domains' rules, which allows for the number of pairs.
    concept_p: Option<f64>,
    /// How often the two domains' models differ in each of them, the lower first.
    disagreement: Option<[f64; 2]>,
    /// How often the models of shuffled domains do.
    chance: Option<[f64; 2]>,
}

fn linear<'a>(run: &StudyRun<'a>) -> Recipe<'a> {
    Recipe { method: LOGISTIC, ..run.main_recipe() }
}

/// The covariate shift between two domains' samples, and its p-value.
fn covariate_shift(run: &StudyRun, samples: [&[usize]; 2]) -> (f64, f64) {
    let half = samples[0].len().min(samples[1].len()) / 2;
    let [train, test] = [0, half].map(|start| samples.map(|rows| &rows[start..start + half]).concat());
    let domain_count = run.data.domains.last().map_or(0, |last| last.number + 1);
    let model = run.fit_to(&linear(run), &train, &run.data.domain_of, domain_count);
    let right = model.answers(&test).iter().filter(|answer| answer.is_right()).count();
    let shift = (2.0 * right as f64 / test.len() as f64 - 1.0).max(0.0);
    (shift, p_above(right, test.len(), 0.5))
}

/// For each pair, how often their models differ in each of the two, the lower first.
fn disagreements(run: &StudyRun, samples: &[Vec<usize>], pairs: &[[usize; 2]]) -> Vec<[f64; 2]> {
    let models: Vec<_> = samples.iter().map(|rows| run.fit(&linear(run), rows)).collect();
    let answers = |model: usize, domain: usize| {
        models[model].answers(&samples[domain][..samples[domain].len().min(MAX_COMPARED)])
    };
    let at_home: Vec<_> = (0..samples.len()).map(|domain| answers(domain, domain)).collect();
    let compare = |&[a, b]: &[usize; 2]| {
        let in_a = disagreement(&at_home[a], &answers(b, a));
        let in_b = disagreement(&at_home[b], &answers(a, b));
        [in_a.min(in_b), in_a.max(in_b)]
    };
    pairs.iter().map(compare).collect()
}

/// The mean [`disagreements`] of domains of the same sizes, when the rows are shuffled between them.
fn chance_disagreements(run: &StudyRun, samples: &[Vec<usize>], pairs: &[[usize; 2]]) -> Vec<[f64; 2]> {
    let after_shuffle = |shuffle: u32| {
        let mut rows =
            run.shuffled(&samples.concat(), run.study.seed.wrapping_add(shuffle), "deal").into_iter();
        let shuffled: Vec<_> =
            samples.iter().map(|sample| rows.by_ref().take(sample.len()).collect()).collect();
        disagreements(run, &shuffled, pairs)
    };
    let shuffles: Vec<_> = (0..SHUFFLES).map(after_shuffle).collect();
    let mean = |pair: usize| [0, 1].map(|end| average(shuffles.iter().map(|shuffle| shuffle[pair][end])));
    (0..pairs.len()).map(mean).collect()
}

/// For each pair, the p-value of a conflict between their rules.
fn conflict_p_values(run: &StudyRun, samples: &[Vec<usize>], pairs: &[[usize; 2]]) -> Vec<f64> {
    let mut rng = run.rng(run.study.seed, "conflict");
    let conflict = |&[a, b]: &[usize; 2]| {
        let rows = [&samples[a][..], &samples[b]].concat();
        Conflict::measure(&run.fit(&linear(run), &rows), &rows, samples[a].len(), &mut rng)
    };
    let conflicts: Vec<_> = pairs.iter().map(conflict).collect();
    conflicts.iter().map(|conflict| conflict.p_among(&conflicts)).collect()
}

/// The disagreement beyond chance, the lower first. It is zero unless both domains have some and
/// `p` is clear.
fn concept_shift(observed: [f64; 2], chance: [f64; 2], p: f64) -> [f64; 2] {
    let [first, second] = [0, 1].map(|end| (observed[end] - chance[end]).max(0.0));
    if is_clear(p) && first.min(second) > 0.0 { [first.min(second), first.max(second)] } else { [0.0; 2] }
}

fn measure<'a>(run: &StudyRun<'a>) -> Result<Vec<Pair<'a>>, String> {
    let domains = run.paired_domains();
    let samples: Vec<_> = domains.iter().map(|domain| run.sample(domain, MAX_FITTED)).collect();
    let pairs: Vec<_> =
        (0..domains.len()).flat_map(|a| (a + 1..domains.len()).map(move |b| [a, b])).collect();
    let has_classes: Vec<_> = samples.iter().map(|rows| run.data.classes_among(rows).len() > 1).collect();
    let modelled: Vec<_> = pairs.iter().copied().filter(|&[a, b]| has_classes[a] && has_classes[b]).collect();
    if modelled.is_empty() {
        return Err("It needs two domains that each have two classes.".into());
    }
    let (covariate, covariate_p): (Vec<_>, Vec<_>) =
        pairs.iter().map(|&[a, b]| covariate_shift(run, [&samples[a], &samples[b]])).unzip();
    let covariate_p = holm(&covariate_p);
    let observed = disagreements(run, &samples, &modelled);
    let chance = chance_disagreements(run, &samples, &modelled);
    let concept_p = conflict_p_values(run, &samples, &modelled);

    let result = |(index, pair): (usize, &[usize; 2])| {
        let among_modelled = modelled.binary_search(pair).ok();
        let concept =
            among_modelled.map(|index| concept_shift(observed[index], chance[index], concept_p[index]));
        Pair {
            domains: pair.map(|domain| domains[domain].name.as_str()),
            covariate: covariate[index],
            covariate_is_clear: is_clear(covariate_p[index]),
            concept,
            concept_is_clear: concept.is_some_and(|[least, _]| least > 0.0),
            concept_p: among_modelled.map(|index| concept_p[index]),
            disagreement: among_modelled.map(|index| observed[index]),
            chance: among_modelled.map(|index| chance[index]),
        }
    };
    Ok(pairs.iter().enumerate().map(result).collect())
}

fn statement(pairs: &[Pair]) -> String {
    let mean = |measure: fn(&Pair) -> Option<[f64; 2]>| {
        percent(average(pairs.iter().filter_map(measure).map(|[least, _]| least)))
    };
    let covariate = if pairs.iter().any(|pair| pair.covariate_is_clear) {
        format!("averages {}", percent(average(pairs.iter().map(|pair| pair.covariate))))
    } else {
        "is no more than chance".into()
    };
    let rates = format!(
        "their models differ on {} of the rows, and those of shuffled domains on {}",
        mean(|pair| pair.disagreement),
        mean(|pair| pair.chance)
    );
    let least = |pair: &Pair| pair.concept.map_or(0.0, |[least, _]| least);
    let farthest = &pairs[argmax(pairs.iter().map(least))];
    let [first, second] = farthest.domains.map(quote);
    let concept = if farthest.concept_is_clear {
        format!(
            "averages {} beyond chance: {rates}. It is largest between {first} and {second}, at {}",
            mean(|pair| pair.concept),
            percent(least(farthest))
        )
    } else {
        format!("is no more than chance could give: {rates}")
    };
    format!("Between two domains, covariate shift {covariate}. Concept shift {concept}.")
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let pairs = measure(run)?;
    let name = |pair: &Pair| pair.domains.join(" and ");
    let points = pairs.iter().filter_map(|pair| Some(point([pair.covariate, pair.concept?[0]], name(pair))));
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
    Ok(Conclusion {
        statement: statement(&pairs),
        chart: Chart::Plot(plot("Two kinds of shift", axes, vec![dots("Pairs", points)])),
        tables: vec![table("Shift of each pair", "", &columns, pairs.iter().map(cells))],
        values: json!({"pairs": pairs}),
    })
}
