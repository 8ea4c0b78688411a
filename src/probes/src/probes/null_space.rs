//! How much of an item's features the output layer sees.

use brittle_base::paper;
use serde_json::json;

use super::marker::Marker;
use crate::maths::statistics::mean;
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{ItemTrial, ProbedRun, ProbedTrial};
use crate::show::{number, share, table};

pub static NULL_SPACE: Probe = Probe {
    id: "null-space",
    how_to_read: "Each mark is a condition: the smaller the angle, the more of the features lie in \
                  directions that the output layer ignores.",
    caveat: "The definition is Brittle’s own, since only the paper’s abstract was at hand. No threshold \
             is known, so compare only conditions, or checkpoints of one architecture. A language model’s \
             rows are those of its options’ first tokens.",
    sources: &[paper!(
        "2305.19424",
        "Quantifying Overfitting: Evaluating Neural Network Performance through Analysis of Null Space"
    )],
    examine,
};

fn has_angle(trial: &ProbedTrial) -> bool {
    trial.null_angle.is_some()
}

fn require_null_space(run: &ProbedRun) -> Result<(), String> {
    match run.trials(0, ProbedTrial::has_features).first() {
        Some(ItemTrial { trial, .. }) if run.trials(0, has_angle).is_empty() => Err(format!(
            "With {} answers and {} features, the output layer has no null space. Let the model answer \
             only the data’s classes.",
            trial.scores.len(),
            trial.feature_count()
        )),
        _ => Ok(()),
    }
}

/// About the angle of a random direction. On average, `k` rows among `d` features hold `k / d`
/// of its squared length.
fn angle_by_chance(trial: &ProbedTrial) -> Option<f64> {
    let rows = trial.scores.len() as f64;
    let features = trial.feature_count() as f64;
    (rows < features).then(|| (rows / features).sqrt().asin().to_degrees())
}

/// The mean angles to the right answer's row, and to the null space of the other rows. They need labels.
fn angles_of_right_answer(trials: &[ItemTrial]) -> [Option<f64>; 2] {
    let angles = trials.iter().filter_map(|ItemTrial { trial, .. }| trial.angles.get(trial.gold?));
    [0, 1].map(|which| mean(angles.clone().map(|pair| pair[which].into())))
}

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    require_null_space(run)?;
    let sets = run.sets(has_angle)?;
    let mean_angle = |trials: &[ItemTrial], _: usize| {
        mean(trials.iter().filter_map(|item_trial| item_trial.trial.null_angle))
    };
    let marker = Marker::new("Null-space angle", run, &sets, 0, &mean_angle);
    let by_chance = angle_by_chance(sets[0].trials[0].trial);

    let mut table_rows = Vec::new();
    let mut conditions = Vec::new();
    for (row, set) in marker.rows.iter().zip(&sets) {
        let [right_row, other_rows] = angles_of_right_answer(&set.trials);
        let mut cells = vec![run.title(row.condition), share(row.score)];
        cells.extend([Some(row.value), right_row, other_rows].map(|angle| number(angle, 1)));
        table_rows.push(cells);
        conditions.push(json!({
            "id": run.id(row.condition),
            "angle": row.value,
            "right_row_angle": right_row,
            "other_rows_angle": other_rows,
        }));
    }
    let columns = [
        "Condition",
        run.metric_label(),
        "To the null space",
        "To the right answer’s row",
        "To the other rows’ null space",
    ];
    let perturbed = input.focus(&sets).map(|index| {
        let row = marker.rows[index];
        format!(", and {}° under “{}”", number(row.value, 1), run.title(row.condition))
    });
    let random =
        by_chance.map(|angle| format!(" A random direction would stand at about {}°.", number(angle, 1)));
    Ok(ProbeOutput {
        statement: format!(
            "The features stand at {}° to the null space{}.{} {}",
            number(marker.rows[0].value, 1),
            perturbed.unwrap_or_default(),
            random.unwrap_or_default(),
            marker.verdict(run)
        ),
        chart: marker.chart(run),
        tables: vec![table("Mean angles, in degrees", "The last two need labels.", &columns, table_rows)],
        values: json!({
            "angle_by_chance": by_chance,
            "spearman": marker.spearman(),
            "spearman_p": marker.spearman_p(),
            "conditions": conditions,
        }),
        repair_rows: Vec::new(),
    })
}
