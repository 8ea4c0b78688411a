//! Each domain's own model in every other domain, and how far those models agree.

use brittle_base::figure::{Chart, Figure, Shape, Table};
use brittle_base::format::percent;
use brittle_base::paper;
use brittle_probes::maths::statistics::mean;
use brittle_probes::show::{share, table};
use serde_json::json;

use super::{Analysis, Conclusion, bars, exact, series, unless_clear};
use crate::data::Domain;
use crate::gain::{Gain, Grades};
use crate::methods::Fitted;
use crate::scores::{Answer, accuracy, disagreement};
use crate::study_run::{MAX_PAIRED, StudyRun};

pub static MATRIX: Analysis = Analysis {
    id: "matrix",
    how_to_read: "A row is a model that was trained in one domain, and a column is where it is tested. \
        Darker is worse.",
    caveat: "At home, a model is cross-validated. Agreement is over up to 500 rows of every domain. By \
        chance, two models agree as often as their answers would on rows taken at random.",
    sources: &[paper!(
        "2206.13089",
        "Agreement-on-the-Line: Predicting the Performance of Neural Networks under Distribution Shift"
    )],
    examine,
};

/// The chart has room for this many domains.
const MAX_DRAWN: usize = 8;
/// The most rows of each domain on which the models' agreement is measured.
const SAMPLE: usize = 500;

/// A share for each pair of domains. A domain with one class has no model, and so has gaps.
type Grid = Vec<Vec<Option<f64>>>;

/// How each domain's own model fares in every domain.
struct Transfer {
    /// By the domain that trained the model, and then by the one that tests it.
    accuracies: Grid,
    /// Both of these grade the same rows: those of the domains that have a model of their own.
    at_home: Grades,
    elsewhere: Grades,
}

fn off_diagonal_mean(grid: &Grid) -> f64 {
    let cells = grid
        .iter()
        .enumerate()
        .flat_map(|(row, cells)| cells.iter().enumerate().filter(move |(column, _)| row != *column));
    mean(cells.filter_map(|(_, cell)| *cell)).expect("there are two models")
}

/// How often two models would agree if each kept its share of every answer, but ignored the row.
fn chance_agreement(first: &[Answer], second: &[Answer]) -> f64 {
    let [first, second] = [first, second].map(|answers| {
        let mut shares = vec![0.0; answers[0].logits.len()];
        for answer in answers {
            shares[answer.prediction()] += 1.0 / answers.len() as f64;
        }
        shares
    });
    first.iter().zip(second).map(|(first, second)| first * second).sum()
}

fn test_everywhere(run: &StudyRun, domains: &[&Domain], models: &[Option<Fitted>]) -> Transfer {
    let modelled: Vec<_> = (0..domains.len()).filter(|&index| models[index].is_some()).collect();
    let mut transfer = Transfer {
        accuracies: vec![vec![None; domains.len()]; domains.len()],
        at_home: Grades::new(modelled.len()),
        elsewhere: Grades::new(modelled.len()),
    };
    for (trained, model) in models.iter().enumerate() {
        let Some(model) = model else { continue };
        for (tested, domain) in domains.iter().enumerate() {
            let (answers, grades) = if tested == trained {
                (run.cross_validate(&run.main_recipe(), &domain.rows), &mut transfer.at_home)
            } else {
                (model.answers(&domain.rows), &mut transfer.elsewhere)
            };
            transfer.accuracies[trained][tested] = Some(accuracy(&answers));
            if let Ok(index) = modelled.binary_search(&tested) {
                grades.add(index, &answers);
            }
        }
    }
    transfer
}

/// Compares every two models' `answers` to the same rows.
fn compare_pairs(answers: &[Option<Vec<Answer>>], measure: fn(&[Answer], &[Answer]) -> f64) -> Grid {
    let row = |first: &Option<Vec<Answer>>| {
        answers.iter().map(|second| Some(measure(first.as_ref()?, second.as_ref()?))).collect()
    };
    answers.iter().map(row).collect()
}

fn heat_map(names: &[&str], accuracies: &Grid) -> Figure {
    let drawn = &names[..names.len().min(MAX_DRAWN)];
    let title = if drawn.len() < names.len() {
        format!("The first {MAX_DRAWN} domains’ models")
    } else {
        "Each domain’s model in each domain".into()
    };
    let column = |(tested, name): (usize, &&str)| {
        series(name, accuracies[..drawn.len()].iter().map(|row| row[tested].and_then(exact)))
    };
    Figure {
        shape: Shape::Heat,
        value_name: "Accuracy, trained (down) and tested (across)".into(),
        ..bars(&title, "Trained in", drawn, drawn.iter().enumerate().map(column).collect())
    }
}

/// `corner` is the heading of the first column.
fn grid_table(title: &str, corner: &str, names: &[&str], grid: &Grid) -> Table {
    let rows = names.iter().zip(grid).map(|(name, cells)| {
        [name.to_string()].into_iter().chain(cells.iter().map(|&cell| share(cell))).collect()
    });
    table(title, "", &[&[corner], names].concat(), rows)
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let domains = run.paired_domains();
    let fit = |domain: &&Domain| {
        (run.data.classes_among(&domain.rows).len() > 1).then(|| run.fit(&run.main_recipe(), &domain.rows))
    };
    let models: Vec<_> = domains.iter().map(fit).collect();
    if models.iter().flatten().count() < 2 {
        return Err("It needs two domains that each have two classes.".into());
    }
    let Transfer { accuracies, at_home, elsewhere } = test_everywhere(run, &domains, &models);
    let home_advantage = Gain::of(&elsewhere, &at_home);
    let majority = run.majority(&at_home).accuracy();

    let rows: Vec<_> = domains.iter().flat_map(|domain| run.sample(domain, SAMPLE)).collect();
    let answers: Vec<_> =
        models.iter().map(|model| model.as_ref().map(|model| model.answers(&rows))).collect();
    let agreement = compare_pairs(&answers, |first, second| 1.0 - disagreement(first, second));
    let by_chance = compare_pairs(&answers, chance_agreement);

    let mut statement = format!(
        "A domain’s own model gets {} at home and {} elsewhere, on average{}. The commonest class gets {}. \
         Two such models agree on {} of the rows, where chance gives {}.",
        percent(at_home.accuracy()),
        percent(elsewhere.accuracy()),
        unless_clear(home_advantage.is_clear, ", with no clear gap"),
        percent(majority),
        percent(off_diagonal_mean(&agreement)),
        percent(off_diagonal_mean(&by_chance))
    );
    if run.data.domains.len() > MAX_PAIRED {
        statement += &format!(" This is over the {MAX_PAIRED} largest domains.");
    }
    let names: Vec<_> = domains.iter().map(|domain| domain.name.as_str()).collect();
    Ok(Conclusion {
        statement,
        chart: Chart::Shares(heat_map(&names, &accuracies)),
        tables: vec![
            grid_table("Accuracy where it is tested", "Trained in", &names, &accuracies),
            grid_table("Agreement", "Model of", &names, &agreement),
        ],
        values: json!({
            "domains": names,
            "accuracy": accuracies,
            "agreement": agreement,
            "chance_agreement": by_chance,
            "majority": majority,
            "home_advantage": home_advantage,
        }),
    })
}
