//! Perturbed against unchanged accuracy across models, and who is above the line.

use brittle_base::figure::{Chart, Plot, Share};
use brittle_base::format::points;
use brittle_base::paper;
use brittle_base::stats::wilson;
use serde_json::json;

use super::peers::Peers;
use crate::maths::significance::{jackknife_p, permutation_p};
use crate::maths::statistics::{Line, argmax, from_probit, mean, probit};
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::show::{dots, number, plot, share, share_at, shares, table, tested};

pub static ON_THE_LINE: Probe = Probe {
    id: "on-the-line",
    how_to_read: "A model above the dashed curve is more robust than its unchanged accuracy alone would \
                  lead one to expect.",
    caveat: "The line is straight in probits, so it curves here. The papers fit it on hundreds of models; \
             with a handful, each one pulls the line towards itself.",
    sources: &[
        paper!(
            "2107.04649",
            "Accuracy on the Line: On the Strong Correlation Between Out-of-Distribution and \
             In-Distribution Generalization"
        ),
        paper!("2007.00644", "Measuring Robustness to Natural Distribution Shifts in Image Classification"),
    ],
    examine,
};

/// The groups of items that the jackknife leaves out in turn.
const JACKKNIFE_GROUPS: usize = 20;
/// The straight pieces that draw the curve between the least and the most accurate model.
const CURVE_STEPS: i32 = 20;

/// The line through the models' accuracies. Each list has one entry for each model.
struct Fit {
    unchanged: Vec<f64>,
    /// The accuracy over all perturbed conditions.
    perturbed: Vec<f64>,
    unchanged_probits: Vec<f64>,
    perturbed_probits: Vec<f64>,
    /// From the unchanged probits to the perturbed ones.
    line: Line,
    /// The height above the line, as a difference of accuracies.
    effective_robustness: Vec<f64>,
}

impl Fit {
    /// Fits the line on the items outside any group that is `left_out`.
    fn new(peers: &Peers, left_out: Option<usize>) -> Result<Self, &'static str> {
        let accuracy = |conditions: &[Vec<Option<bool>>]| {
            let trials = conditions.iter().flat_map(|items| items.iter().enumerate());
            let kept = trials.filter(|(item, _)| Some(item % JACKKNIFE_GROUPS) != left_out);
            mean(kept.filter_map(|(_, is_right)| is_right.map(f64::from)))
        };
        let accuracies = peers.is_right.iter().map(|model| accuracy(&model[..1]).zip(accuracy(&model[1..])));
        let (unchanged, perturbed): (Vec<_>, Vec<_>) =
            accuracies.collect::<Option<_>>().ok_or("It needs a perturbation that every model ran.")?;
        let [unchanged_probits, perturbed_probits] = [&unchanged, &perturbed].map(|accuracies| -> Vec<f64> {
            accuracies.iter().map(|&accuracy| probit(accuracy, peers.items.len())).collect()
        });
        let line = Line::fit(&unchanged_probits, &perturbed_probits)
            .ok_or("Every model has the same unchanged accuracy, so there is no line.")?;
        let expected = unchanged_probits.iter().map(|&probit| from_probit(line.at(probit)));
        let effective_robustness =
            perturbed.iter().zip(expected).map(|(actual, expected)| actual - expected).collect();
        Ok(Self { unchanged, perturbed, unchanged_probits, perturbed_probits, line, effective_robustness })
    }

    fn chart(&self, peers: &Peers) -> Chart {
        let n = peers.items.len();
        let trace = |model: usize| {
            let name = &peers.runs[model].name;
            let value = self.perturbed[model];
            let accuracy = Share { value, interval: Some(wilson(value * n as f64, n)) };
            dots(name, [share_at(self.unchanged[model], accuracy, name.clone())])
        };
        let axes = [shares("Accuracy, unchanged"), shares("Accuracy, over the perturbed conditions")];
        let marks = plot("Accuracy on the line", axes, (0..peers.runs.len()).map(trace).collect());

        let probits = &self.unchanged_probits;
        let [lowest, highest] =
            [f64::min, f64::max].map(|extreme| probits.iter().copied().fold(probits[0], extreme));
        // The curve goes on for two steps past each end.
        let curve = (-2..=CURVE_STEPS + 2)
            .map(|step| lowest + (highest - lowest) * f64::from(step) / f64::from(CURVE_STEPS))
            .map(|probit| [from_probit(probit), from_probit(self.line.at(probit))]);
        Chart::Plot(Plot { guide: Some(("Fitted line".into(), curve.collect())), ..marks })
    }
}

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let peers = Peers::of(input, 3)?;
    let n = peers.items.len();
    let fit = Fit::new(&peers, None)?;
    let line = fit.line;
    let best = argmax(&fit.effective_robustness);

    let refits: Result<Vec<_>, _> =
        (0..JACKKNIFE_GROUPS).map(|group| Fit::new(&peers, Some(group))).collect();
    let above_zero_p = |figure: &dyn Fn(&Fit) -> f64| match &refits {
        Ok(refits) => jackknife_p(&refits.iter().map(figure).collect::<Vec<_>>()),
        Err(_) => 1.0,
    };
    // The line must hold up both when the models are reordered and when the items are resampled.
    let slope_p = above_zero_p(&|refit| refit.line.slope * line.slope.signum());
    let line_p = permutation_p(&fit.unchanged_probits, &fit.perturbed_probits).max(slope_p);
    // Any of the models might have been the one furthest above.
    let best_p = (above_zero_p(&|refit| refit.effective_robustness[best]) * peers.runs.len() as f64).min(1.0);
    let statement = format!(
        "Over {} models the line has an R² of {}{}. {} is furthest above it, by {} points{}.",
        peers.runs.len(),
        number(line.r_squared(), 2),
        tested(line_p),
        peers.runs[best].name,
        number(100.0 * fit.effective_robustness[best], 1),
        tested(best_p),
    );

    let mut table_rows = Vec::new();
    let mut models = Vec::new();
    for (model, run) in peers.runs.iter().enumerate() {
        let [unchanged, perturbed, robustness] =
            [&fit.unchanged, &fit.perturbed, &fit.effective_robustness].map(|values| values[model]);
        table_rows.push(vec![run.name.clone(), share(unchanged), share(perturbed), points(robustness)]);
        models.push(json!({
            "name": run.name,
            "unchanged": unchanged,
            "perturbed": perturbed,
            "effective_robustness": robustness,
        }));
    }
    let note = format!("In points above the line, over {n} items.");
    let columns = ["Model", "Unchanged", "Perturbed", "Effective robustness"];
    Ok(ProbeOutput {
        statement,
        chart: fit.chart(&peers),
        tables: vec![table("Effective robustness", &note, &columns, table_rows)],
        values: json!({
            "n": n,
            "slope": line.slope,
            "intercept": line.intercept,
            "r_squared": line.r_squared(),
            "line_p": line_p,
            "best_p": best_p,
            "models": models,
        }),
        repair_rows: Vec::new(),
    })
}
