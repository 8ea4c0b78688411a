//! How hard each item is, going by several models, and whether what is learned at one
//! difficulty carries over.

use brittle_base::draw::Draws;
use brittle_base::figure::{Axis, Chart, Scale, Share, Table};
use brittle_base::format::{capitalize, percent};
use brittle_base::paper;
use brittle_eval::probe::FITTED_PER_CLASS;
use serde_json::{Value, json};

use super::peers::Peers;
use crate::maths::difficulty::{Attempt, Ratings, glicko, rasch};
use crate::maths::linear::Ridge;
use crate::maths::significance::mann_whitney_p;
use crate::maths::statistics::{mean, order, spearman};
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{
    FOLDS, ItemTrial, MAX_PAIRED, ProbedRun, ProbedTrial, features, in_fold, labels, majority, outside_fold,
};
use crate::show::{line, number, plot, share, share_at, shares, table, tested};

pub static DIFFICULTY: Probe = Probe {
    id: "difficulty",
    how_to_read: "If a model’s line falls to the right, it fails on the same items that the other models \
                  find hard.",
    caveat: "Each model under each condition counts as one solver, under standard normal priors; a \
             handful of models gives only coarse difficulties. A model’s own line uses difficulties from \
             the others alone. The head is a ridge classifier, where the paper fine-tunes.",
    sources: &[
        paper!("2511.21692", "Revisiting Generalization Across Difficulty Levels: It’s Not So Easy"),
        paper!("2505.12844", "AGI-Elo: How Far Are We From Mastering A Task?"),
    ],
    examine,
};

const THIRDS: [&str; 3] = ["Easy", "Middling", "Hard"];
/// How many of the hardest items are listed.
const LISTED: usize = 10;

/// The easiest, the middling and the hardest third of the items, as indices among [`Peers::items`].
type Thirds = [Vec<usize>; 3];

/// The ratings of all models and items, by both methods. Each model under each condition is one solver.
struct Rated<'a> {
    peers: &'a Peers<'a>,
    rasch: Ratings,
    glicko: Ratings,
}

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    let peers = Peers::of(input, 2)?;
    let rated = Rated::new(&peers, run.seed);
    let agreement = spearman(&without_rounding_errors(&rated.rasch.items), &rated.glicko.items)
        .ok_or("Every item was solved equally often, so none is harder than another.")?;

    // A model's own answers have no say in which items are hard for it.
    let models = 0..peers.runs.len();
    let thirds: Vec<_> = models.clone().map(|model| thirds_without(&peers, model)).collect();
    let accuracies: Vec<_> = models.map(|model| accuracy_by_third(&peers, model, &thirds[model])).collect();
    let [easy, _, hard] = accuracies[peers.examined].map(|accuracy| percent(accuracy.value));
    let p = easy_against_hard_p(&peers, &thirds[peers.examined]);
    let mut statement = format!(
        "{} gets {easy} of the third that the other models find easiest, and {hard} of the hardest{}.",
        run.name,
        tested(p),
    );

    let by_model =
        peers.runs.iter().zip(&accuracies).map(|(run, shares)| (run.name.clone(), values_of(shares)));
    let mut tables = vec![table_by_third("Unchanged accuracy by difficulty", "", "Model", by_model)];
    let head = head_accuracies(run, &peers.items, &thirds[peers.examined]);
    match &head {
        Ok(rows) => tables.push(head_table(run, rows)),
        Err(why) => statement += &format!(" No head was fitted. {why}"),
    }
    tables.extend([rated.hardest_items_table(agreement), rated.models_table()]);
    Ok(ProbeOutput {
        statement,
        chart: chart(&peers, &accuracies),
        tables,
        values: json!({
            "items": rated.item_values(),
            "models": rated.model_values(&accuracies),
            "head": head.ok(),
            "p": p,
        }),
        repair_rows: Vec::new(),
    })
}

/// Every attempt of every model, apart from any that is `left_out`.
fn attempts(peers: &Peers, left_out: Option<usize>) -> Vec<Attempt> {
    let mut attempts = Vec::new();
    for (solver, outcomes) in peers.is_right.iter().flatten().enumerate() {
        if Some(solver / peers.condition_count()) != left_out {
            let attempt = |(item, is_right): (usize, &Option<bool>)| {
                Some(Attempt { solver, item, is_solved: (*is_right)? })
            };
            attempts.extend(outcomes.iter().enumerate().filter_map(attempt));
        }
    }
    attempts
}

fn solver_count(peers: &Peers) -> usize {
    peers.runs.len() * peers.condition_count()
}

/// Makes difficulties that are equal in theory compare as equal.
fn without_rounding_errors(difficulties: &[f64]) -> Vec<f64> {
    difficulties.iter().map(|difficulty| (difficulty * 1e6).round()).collect()
}

/// The items by their difficulty for all other models. Ties keep the run's order, which is random.
fn thirds_without(peers: &Peers, model: usize) -> Thirds {
    let ratings = rasch(&attempts(peers, Some(model)), solver_count(peers), peers.items.len());
    let items = order(&without_rounding_errors(&ratings.items));
    [0, 1, 2].map(|third| items[third * items.len() / 3..(third + 1) * items.len() / 3].into())
}

fn accuracy_by_third(peers: &Peers, model: usize, thirds: &Thirds) -> [Share; 3] {
    thirds.each_ref().map(|items| {
        let right = items.iter().filter(|&&item| peers.is_right_unchanged(model, item)).count();
        Share::of(right, items.len()).expect("a third has items")
    })
}

fn values_of(shares: &[Share; 3]) -> Vec<Option<f64>> {
    shares.iter().map(|share| Some(share.value)).collect()
}

/// Tests whether the examined model does as well on the hardest third as on the easiest.
fn easy_against_hard_p(peers: &Peers, [easiest, _, hardest]: &Thirds) -> f64 {
    let items = easiest.iter().chain(hardest);
    let right: Vec<_> =
        items.map(|&item| f64::from(peers.is_right_unchanged(peers.examined, item))).collect();
    let is_easy: Vec<_> = (0..right.len()).map(|index| index < easiest.len()).collect();
    mann_whitney_p(&right, &is_easy)
}

/// For a ridge classifier that is fitted on each third, its cross-validated accuracy on each third.
fn head_accuracies(
    run: &ProbedRun,
    items: &[usize],
    thirds: &Thirds,
) -> Result<Vec<Vec<Option<f64>>>, String> {
    let with_features = |&index: &usize| {
        let item = items[index];
        Some(ItemTrial { item, trial: run.trial(0, item).filter(|trial| trial.has_features())? })
    };
    let thirds: [Vec<_>; 3] =
        thirds.each_ref().map(|third| third.iter().filter_map(with_features).take(MAX_PAIRED).collect());
    if thirds.iter().any(Vec::is_empty) {
        return Err("This run has no features.".into());
    }
    let classes = run.classes_among(&thirds.concat(), THIRDS.len() * FITTED_PER_CLASS)?;
    let fitted_on = |source: &Vec<ItemTrial>| {
        let mut outcomes_by_third = vec![Vec::new(); THIRDS.len()];
        for fold in 0..FOLDS {
            let training = outside_fold(source, fold);
            if training.is_empty() {
                continue;
            }
            let ridge = Ridge::fit(&features(&training), &[&labels(&training, &classes)], classes.len());
            for (third, outcomes) in thirds.iter().zip(&mut outcomes_by_third) {
                let tests = in_fold(third, fold);
                if !tests.is_empty() {
                    let answers = ridge.predict(0, &features(&tests)).into_iter();
                    outcomes.extend(
                        answers
                            .zip(labels(&tests, &classes))
                            .map(|(answer, label)| f64::from(answer == label)),
                    );
                }
            }
        }
        outcomes_by_third.into_iter().map(mean).collect()
    };
    Ok(thirds.iter().map(fitted_on).collect())
}

fn head_table(run: &ProbedRun, accuracies: &[Vec<Option<f64>>]) -> Table {
    let note = format!(
        "On this model’s unchanged features, in five folds. The commonest class earns {}.",
        share(majority(&run.trials(0, ProbedTrial::has_features)))
    );
    let rows = THIRDS.map(String::from).into_iter().zip(accuracies.iter().cloned());
    table_by_third("A head fitted on one third, tested on each", &note, "Fitted on", rows)
}

/// Each row has a name, under `first_column`, and an accuracy on each third.
fn table_by_third(
    title: &str,
    note: &str,
    first_column: &str,
    rows: impl Iterator<Item = (String, Vec<Option<f64>>)>,
) -> Table {
    let cells = rows.map(|(name, shares)| [name].into_iter().chain(shares.into_iter().map(share)).collect());
    table(title, note, &[&[first_column], &THIRDS[..]].concat(), cells)
}

fn chart(peers: &Peers, accuracies: &[[Share; 3]]) -> Chart {
    let trace = |(model, by_third): (usize, &[Share; 3])| {
        // The models stand side by side, so that no interval hides another.
        let offset = 0.05 * (model as f64 - (accuracies.len() - 1) as f64 / 2.0);
        let mark = |(third, &accuracy): (usize, &Share)| {
            share_at(third as f64 + offset, accuracy, share(accuracy.value))
        };
        line(&peers.runs[model].name, by_third.iter().enumerate().map(mark))
    };
    let axes = [
        Axis::new("Difficulty for the other models", Scale::Names(THIRDS.map(String::from).into())),
        shares("Accuracy, unchanged"),
    ];
    Chart::Plot(plot("Accuracy against difficulty", axes, accuracies.iter().enumerate().map(trace).collect()))
}

impl<'a> Rated<'a> {
    fn new(peers: &'a Peers<'a>, seed: u32) -> Self {
        let mut attempts = attempts(peers, None);
        let rasch = rasch(&attempts, solver_count(peers), peers.items.len());
        // Glicko's ratings depend on the order of the matches, so that is shuffled.
        let mut rng = Draws::new(seed, "", "glicko");
        for last in 1..attempts.len() {
            attempts.swap(last, rng.below(last + 1));
        }
        Self { peers, rasch, glicko: glicko(&attempts, solver_count(peers), peers.items.len()) }
    }

    /// A model's Rasch ability and its Glicko rating on the unchanged items.
    fn abilities(&self, model: usize) -> [f64; 2] {
        let solver = model * self.peers.condition_count();
        [self.rasch.solvers[solver], self.glicko.solvers[solver]]
    }

    fn hardest_items_table(&self, agreement: f64) -> Table {
        let run = self.peers.runs[self.peers.examined];
        let cells = |item: usize| {
            let text = run.items[self.peers.items[item]].text.clone();
            vec![text, number(self.rasch.items[item], 2), number(self.glicko.items[item], 0)]
        };
        let agreement = number(agreement, 2);
        table(
            "The hardest items",
            &format!("Both rate the same answers, and rank the items with a correlation of {agreement}."),
            &[&capitalize(run.noun), "Rasch difficulty", "Glicko rating"],
            order(&self.rasch.items).into_iter().rev().take(LISTED).map(cells),
        )
    }

    fn models_table(&self) -> Table {
        let rows = self.peers.runs.iter().enumerate().map(|(model, run)| {
            let [rasch, glicko] = self.abilities(model);
            vec![run.name.clone(), number(rasch, 2), number(glicko, 0)]
        });
        table("The models, unchanged", "", &["Model", "Rasch ability", "Glicko rating"], rows)
    }

    fn item_values(&self) -> Vec<Value> {
        let run = self.peers.runs[self.peers.examined];
        let value = |(index, &item): (usize, &usize)| {
            let [rasch, glicko] = [self.rasch.items[index], self.glicko.items[index]];
            json!({"id": run.items[item].id, "rasch": rasch, "glicko": glicko})
        };
        self.peers.items.iter().enumerate().map(value).collect()
    }

    fn model_values(&self, accuracies: &[[Share; 3]]) -> Vec<Value> {
        let value = |(model, by_third): (usize, &[Share; 3])| {
            let [rasch, glicko] = self.abilities(model);
            let name = &self.peers.runs[model].name;
            json!({"name": name, "rasch": rasch, "glicko": glicko, "accuracy": values_of(by_third)})
        };
        accuracies.iter().enumerate().map(value).collect()
    }
}
