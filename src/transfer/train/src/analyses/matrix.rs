//! Each domain's own model in every other domain, and how far those models agree.

use brittle_base::figure::{Chart, Figure, Shape};
use brittle_base::format::percent;
use brittle_base::paper;
use brittle_probes::maths::statistics::mean;
use brittle_probes::show::{share, table};
use serde_json::json;

use super::{Analysis, Found, bars, exact, series};
use crate::case::{Case, MAX_PAIRED};
use crate::data::Domain;
use crate::gain::{Gain, Marks};
use crate::scores::{Answer, accuracy, disagreement};

pub static MATRIX: Analysis = Analysis {
    id: "matrix",
    how_to_read: "A row is a model that was trained in one domain, and a column is where it is tested. Darker is worse.",
    caveat: "At home, a model is cross-validated. Agreement is over up to 500 rows of every domain. By chance, two models agree as often as their answers would on rows taken at random.",
    sources: &[paper!(
        "2206.13089",
        "Agreement-on-the-Line: Predicting the Performance of Neural Networks under Distribution Shift"
    )],
    examine,
};

/// The chart has room for this many domains.
const DRAWN: usize = 8;
const SAMPLE: usize = 500;

type Grid = Vec<Vec<Option<f64>>>;

fn off_diagonal_mean(grid: &Grid) -> Option<f64> {
    let cells = grid
        .iter()
        .enumerate()
        .flat_map(|(row, cells)| cells.iter().enumerate().filter(move |(column, _)| row != *column));
    mean(cells.filter_map(|(_, cell)| *cell))
}

/// How often two models would agree if each kept its share of every answer, but ignored the row.
fn chance_agreement(first: &[Answer], second: &[Answer]) -> f64 {
    let [first, second] = [first, second].map(|answers| {
        let mut shares = vec![0.0; answers[0].logits.len()];
        answers.iter().for_each(|answer| shares[answer.guess()] += 1.0 / answers.len() as f64);
        shares
    });
    first.iter().zip(second).map(|(first, second)| first * second).sum()
}

fn examine(case: &Case) -> Result<Found, String> {
    let (domains, lead) = (case.paired(), case.lead());
    let fit = |domain: &&Domain| {
        (case.data.classes_among(&domain.rows).len() > 1).then(|| case.fit(&lead, &domain.rows))
    };
    let models = Vec::from_iter(domains.iter().map(fit));
    let modelled = Vec::from_iter((0..domains.len()).filter(|&place| models[place].is_some()));
    if modelled.len() < 2 {
        return Err("It needs two domains that each have two classes.".into());
    }
    // Both means are over the same rows: those of the domains that have a model of their own.
    let (mut at_home, mut visiting) = (Marks::new(modelled.len()), Marks::new(modelled.len()));
    let mut accuracies = vec![vec![None; domains.len()]; domains.len()];
    for (trained, model) in
        models.iter().enumerate().filter_map(|(place, model)| Some((place, model.as_ref()?)))
    {
        for (tested, domain) in domains.iter().enumerate() {
            let (answers, marks) = match tested == trained {
                true => (case.cross_validate(&lead, &domain.rows), &mut at_home),
                false => (model.answers(&domain.rows), &mut visiting),
            };
            accuracies[trained][tested] = Some(accuracy(&answers));
            modelled.binary_search(&tested).into_iter().for_each(|place| marks.add(place, &answers));
        }
    }
    let rows = Vec::from_iter(domains.iter().flat_map(|domain| case.sample(domain, SAMPLE)));
    let answers = Vec::from_iter(models.iter().map(|model| model.as_ref().map(|model| model.answers(&rows))));
    let in_pairs = |measure: fn(&[Answer], &[Answer]) -> f64| -> Grid {
        answers
            .iter()
            .map(|a| answers.iter().map(|b| Some(measure(a.as_ref()?, b.as_ref()?))).collect())
            .collect()
    };
    let (agreements, by_chance) = (in_pairs(|a, b| 1.0 - disagreement(a, b)), in_pairs(chance_agreement));

    let (advantage, majority) = (Gain::of(&visiting, &at_home), case.majority(&at_home).accuracy());
    let [agreement, chance] =
        [&agreements, &by_chance].map(|grid| percent(off_diagonal_mean(grid).expect("there are two models")));
    let mut statement = format!(
        "A domain’s own model gets {} at home and {} elsewhere, on average{}. The commonest class gets {}. Two such models agree on {agreement} of the rows, where chance gives {chance}.",
        percent(at_home.accuracy()),
        percent(visiting.accuracy()),
        if advantage.is_clear { "" } else { ", with no clear gap" },
        percent(majority)
    );
    statement.extend(
        (case.data.domains.len() > MAX_PAIRED)
            .then(|| format!(" This is over the {MAX_PAIRED} largest domains.")),
    );
    let names = Vec::from_iter(domains.iter().map(|domain| &domain.name[..]));
    let shown = &names[..names.len().min(DRAWN)];
    let column = |(place, name): (usize, &&str)| {
        series(name, accuracies[..shown.len()].iter().map(|row| row[place].and_then(exact)))
    };
    let title = if shown.len() < names.len() {
        format!("The first {DRAWN} domains’ models")
    } else {
        "Each domain’s model in each domain".into()
    };
    let figure = bars(&title, "Trained in", shown, shown.iter().enumerate().map(column).collect());
    let written = |title: &str, corner: &str, grid: &Grid| {
        let rows = names.iter().zip(grid).map(|(name, own)| {
            [name.to_string()].into_iter().chain(own.iter().map(|&own| share(own))).collect()
        });
        table(title, "", &[&[corner], &names[..]].concat(), rows)
    };
    Ok(Found {
        statement,
        chart: Chart::Shares(Figure {
            shape: Shape::Heat,
            value_name: "Accuracy, trained (down) and tested (across)".into(),
            ..figure
        }),
        tables: vec![
            written("Accuracy where it is tested", "Trained in", &accuracies),
            written("Agreement", "Model of", &agreements),
        ],
        values: json!({"domains": names, "accuracy": accuracies, "agreement": agreements, "chance_agreement": by_chance, "majority": majority, "home_advantage": advantage}),
    })
}
