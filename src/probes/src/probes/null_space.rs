//! How much of an item's features the output layer sees.

use brittle_base::paper;
use serde_json::json;

use super::marker::Marker;
use crate::finding::{Case, Found, Probe};
use crate::maths::statistics::mean;
use crate::show::{number, share, table};
use crate::study::{ProbedTrial, Trials};

pub static NULL_SPACE: Probe = Probe {
    id: "null-space",
    how_to_read: "Each mark is a condition: the smaller the angle, the more of the features lie in directions that the output layer ignores.",
    caveat: "The definition is Brittle’s own, since only the paper’s abstract was at hand. No threshold is known, so compare only conditions, or checkpoints of one architecture. A language model’s rows are those of its options’ first tokens.",
    sources: &[paper!(
        "2305.19424",
        "Quantifying Overfitting: Evaluating Neural Network Performance through Analysis of Null Space"
    )],
    examine,
};

fn examine(case: &Case) -> Result<Found, String> {
    let (study, has_angle) = (case.own, |trial: &ProbedTrial| trial.null_angle.is_some());
    if study.trials(0, has_angle).is_empty()
        && let Some((_, trial)) = study.trials(0, ProbedTrial::has_features).first()
    {
        let (answers, width) = (trial.scores.len(), trial.layers.last().map_or(0, Vec::len));
        return Err(format!(
            "With {answers} answers and {width} features, the output layer has no null space. Let the model answer only the data’s classes."
        ));
    }
    let sets = study.sets(has_angle)?;
    let angle = |trials: &Trials, _: usize| mean(trials.iter().filter_map(|(_, trial)| trial.null_angle));
    let marker = Marker::new("Null-space angle", study, &sets, 0, &angle);
    // The rows of the output layer hold, on average, their share of a random direction's squared length.
    let first = sets[0].1[0].1;
    let by_chance = first
        .layers
        .last()
        .filter(|features| first.scores.len() < features.len())
        .map(|features| (first.scores.len() as f64 / features.len() as f64).sqrt().asin().to_degrees());
    let random =
        by_chance.map(|angle| format!(" A random direction would stand at about {}°.", number(angle, 1)));
    let labelled = |index: usize| {
        [0, 1].map(|kind| {
            mean(sets[index].1.iter().filter_map(|(_, own)| Some(own.angles.get(own.gold?)?[kind].into())))
        })
    };
    let after = case.focus(&sets).map(|index| {
        format!(", and {}° under “{}”", number(marker.rows[index].1, 1), case.title(sets[index].0))
    });
    let cells = |(index, &(place, angle, held)): (usize, &(usize, f64, f64))| {
        let [row, others] = labelled(index);
        vec![case.title(place), share(held), number(angle, 1), number(row, 1), number(others, 1)]
    };
    let value = |(index, &(place, angle, _)): (usize, &(usize, f64, f64))| {
        let [row, others] = labelled(index);
        json!({"id": case.condition(place), "angle": angle, "right_row_angle": row, "other_rows_angle": others})
    };
    let columns = [
        "Condition",
        study.measure(),
        "To the null space",
        "To the right answer’s row",
        "To the other rows’ null space",
    ];
    Ok(Found {
        statement: format!(
            "The features stand at {}° to the null space{}.{} {}",
            number(marker.rows[0].1, 1),
            after.unwrap_or_default(),
            random.unwrap_or_default(),
            marker.verdict(case)
        ),
        chart: marker.chart(case),
        tables: vec![table(
            "Mean angles, in degrees",
            "The last two need labels.",
            &columns,
            marker.rows.iter().enumerate().map(cells),
        )],
        values: json!({"angle_by_chance": by_chance, "spearman": marker.spearman(), "spearman_p": marker.spearman_p(), "conditions": Vec::from_iter(marker.rows.iter().enumerate().map(value))}),
        repair_rows: Vec::new(),
    })
}
