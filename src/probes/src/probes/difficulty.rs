//! How hard each item is, going by several models, and whether what is learned at one difficulty carries over.

use brittle_base::draw::Draws;
use brittle_base::figure::{Axis, Chart, Scale, Share, Table};
use brittle_base::format::{capitalize, percent};
use brittle_base::paper;
use brittle_eval::probe::FITTED_PER_CLASS;
use serde_json::json;

use super::peers::Peers;
use crate::finding::{Case, Found, Probe};
use crate::maths::difficulty::{Attempt, glicko, rasch};
use crate::maths::linear::Ridge;
use crate::maths::significance::mann_whitney_p;
use crate::maths::statistics::{mean, order, spearman};
use crate::show::{line, number, plot, share, share_at, shares, table, tested};
use crate::study::{FOLDS, MAX_PAIRED, ProbedRun, ProbedTrial, Trials, features, labels, split};

pub static DIFFICULTY: Probe = Probe {
    id: "difficulty",
    how_to_read: "If a model’s line falls to the right, it fails on the same items that the other models find hard.",
    caveat: "Each model under each condition counts as one solver, under standard normal priors; a handful of models gives only coarse difficulties. A model’s own line uses difficulties from the others alone. The head is a ridge classifier, where the paper fine-tunes.",
    sources: &[
        paper!("2511.21692", "Revisiting Generalization Across Difficulty Levels: It’s Not So Easy"),
        paper!("2505.12844", "AGI-Elo: How Far Are We From Mastering A Task?"),
    ],
    examine,
};

const BINS: [&str; 3] = ["Easy", "Middling", "Hard"];
const LISTED: usize = 10;

/// Every try of every model but any `without`, and how many solvers and items there are.
fn attempts(peers: &Peers, without: Option<usize>) -> (Vec<Attempt>, [usize; 2]) {
    let (mut all, conditions) = (Vec::new(), peers.verdicts[0].len());
    let solvers = peers
        .verdicts
        .iter()
        .flatten()
        .enumerate()
        .filter(|(solver, _)| Some(solver / conditions) != without);
    for (solver, verdicts) in solvers {
        all.extend(verdicts.iter().enumerate().filter_map(|(item, own)| Some((solver, item, (*own)?))));
    }
    (all, [peers.studies.len() * conditions, peers.items.len()])
}

/// The items of each bin. Ties keep the run's order, which is random.
fn bins(difficulties: &[f64]) -> [Vec<usize>; 3] {
    let order = order(&Vec::from_iter(difficulties.iter().map(|own| (own * 1e6).round())));
    [0, 1, 2].map(|bin| order[bin * order.len() / 3..(bin + 1) * order.len() / 3].into())
}

/// The accuracy on each bin of a head that is fitted on each.
fn transfer(
    study: &ProbedRun,
    items: &[usize],
    bins: &[Vec<usize>; 3],
) -> Result<Vec<Vec<Option<f64>>>, String> {
    let trials = |bin: &Vec<usize>| -> Trials {
        let trial = |&own: &usize| {
            Some((items[own], study.trial(0, items[own]).filter(|own| ProbedTrial::has_features(own))?))
        };
        bin.iter().filter_map(trial).take(MAX_PAIRED).collect()
    };
    let bins = bins.each_ref().map(trials);
    if bins.iter().any(Vec::is_empty) {
        return Err("This run has no features.".into());
    }
    let classes = study.classes(&bins.concat(), BINS.len() * FITTED_PER_CLASS)?;
    let row = |source: &Trials| {
        let mut verdicts = vec![Vec::new(); 3];
        for (fold, training) in
            (0..FOLDS).map(|fold| (fold, split(source, fold).0)).filter(|own| !own.1.is_empty())
        {
            let ridge = Ridge::fit(&features(&training), &[&labels(&training, &classes)], classes.len());
            for (tests, verdicts) in
                bins.iter().map(|bin| split(bin, fold).1).zip(&mut verdicts).filter(|own| !own.0.is_empty())
            {
                let answers = ridge.predict(0, &features(&tests));
                verdicts.extend(
                    answers.into_iter().zip(labels(&tests, &classes)).map(|(a, b)| f64::from(a == b)),
                );
            }
        }
        verdicts.into_iter().map(mean).collect()
    };
    Ok(bins.iter().map(row).collect())
}

fn by_bin(
    title: &str,
    note: &str,
    first: &str,
    rows: impl Iterator<Item = (String, Vec<Option<f64>>)>,
) -> Table {
    let cells = rows.map(|(name, shares)| [name].into_iter().chain(shares.into_iter().map(share)).collect());
    table(title, note, &[&[first], &BINS[..]].concat(), cells)
}

fn examine(case: &Case) -> Result<Found, String> {
    let (study, peers) = (case.own, Peers::of(case, 2)?);
    let (mut all, counts) = attempts(&peers, None);
    let fitted = rasch(&all, counts);
    // Glicko's ratings depend on the order of the matches.
    let mut random = Draws::new(study.seed, "", "glicko");
    (1..all.len()).for_each(|last| all.swap(last, random.below(last + 1)));
    let rated = glicko(&all, counts);
    let agreement =
        spearman(&Vec::from_iter(fitted.items.iter().map(|own| (own * 1e6).round())), &rated.items);
    let agreement =
        agreement.ok_or("Every item was solved equally often, so none is harder than another.")?;

    let binned = |model: usize| {
        let (others, counts) = attempts(&peers, Some(model));
        bins(&rasch(&others, counts).items)
    };
    let binned: Vec<_> = (0..peers.studies.len()).map(binned).collect();
    let accuracy = |(bins, verdicts): (&[Vec<usize>; 3], &Vec<Vec<Option<bool>>>)| {
        let right = |bin: &Vec<usize>| bin.iter().filter(|&&item| verdicts[0][item] == Some(true)).count();
        bins.each_ref().map(|bin| Share::of(right(bin), bin.len()).expect("a bin has items"))
    };
    let accuracies: Vec<_> = binned.iter().zip(&peers.verdicts).map(accuracy).collect();
    let [easy, _, hard] = accuracies[peers.own].map(|own| percent(own.value));
    let [easiest, _, hardest] = &binned[peers.own];
    let ends = easiest.iter().map(|&item| (item, true)).chain(hardest.iter().map(|&item| (item, false)));
    let (right, is_easy): (Vec<_>, Vec<_>) = ends
        .map(|(item, is_easy)| (f64::from(peers.verdicts[peers.own][0][item] == Some(true)), is_easy))
        .unzip();
    let p = mann_whitney_p(&right, &is_easy);
    let mut statement = format!(
        "{} gets {easy} of the third that the other models find easiest, and {hard} of the hardest{}.",
        study.name,
        tested(p),
    );

    let named = || peers.studies.iter().map(|own| own.name.clone()).zip(&accuracies);
    let values = |shares: &[Share; 3]| Vec::from_iter(shares.map(|own| Some(own.value)));
    let mut tables = vec![by_bin(
        "Unchanged accuracy by difficulty",
        "",
        "Model",
        named().map(|(name, own)| (name, values(own))),
    )];
    let head = transfer(study, &peers.items, &binned[peers.own]);
    match &head {
        Ok(rows) => tables.push(by_bin(
            "A head fitted on one third, tested on each",
            &format!(
                "On this model’s unchanged features, in five folds. The commonest class earns {}.",
                share(ProbedRun::majority(&study.trials(0, ProbedTrial::has_features)))
            ),
            "Fitted on",
            BINS.map(String::from).into_iter().zip(rows.clone()),
        )),
        Err(why) => statement += &format!(" No head was fitted. {why}"),
    }
    let item = |own: usize| &study.items[peers.items[own]];
    let hardest = order(&fitted.items).into_iter().rev().take(LISTED);
    let hardest = hardest
        .map(|own| vec![item(own).text.clone(), number(fitted.items[own], 2), number(rated.items[own], 0)]);
    tables.push(table(
        "The hardest items",
        &format!(
            "Both rate the same answers, and rank the items with a correlation of {}.",
            number(agreement, 2)
        ),
        &[&capitalize(study.noun), "Rasch difficulty", "Glicko rating"],
        hardest,
    ));
    let solver = |model: usize| model * peers.verdicts[0].len();
    let abilities = named().enumerate().map(|(model, (name, _))| {
        vec![name, number(fitted.solvers[solver(model)], 2), number(rated.solvers[solver(model)], 0)]
    });
    tables.push(table("The models, unchanged", "", &["Model", "Rasch ability", "Glicko rating"], abilities));

    // Side by side, so that no interval hides another.
    let shift = |model: usize| 0.05 * (model as f64 - (accuracies.len() - 1) as f64 / 2.0);
    let trace = |(model, (name, own)): (usize, (String, &[Share; 3]))| {
        line(
            &name,
            own.iter()
                .enumerate()
                .map(|(bin, &own)| share_at(bin as f64 + shift(model), own, share(own.value))),
        )
    };
    let axes = [
        Axis::new("Difficulty for the other models", Scale::Names(BINS.map(String::from).into())),
        shares("Accuracy, unchanged"),
    ];
    let items = (0..peers.items.len())
        .map(|own| json!({"id": item(own).id, "rasch": fitted.items[own], "glicko": rated.items[own]}));
    let models = named().enumerate().map(|(model, (name, own))| json!({"name": name, "rasch": fitted.solvers[solver(model)], "glicko": rated.solvers[solver(model)], "accuracy": values(own)}));
    Ok(Found {
        statement,
        chart: Chart::Plot(plot(
            "Accuracy against difficulty",
            axes,
            named().enumerate().map(trace).collect(),
        )),
        tables,
        values: json!({"items": Vec::from_iter(items), "models": Vec::from_iter(models), "head": head.ok(), "p": p}),
        repair_rows: Vec::new(),
    })
}
