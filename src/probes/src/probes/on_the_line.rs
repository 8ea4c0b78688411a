//! Perturbed against unchanged accuracy across models, and who is above the line.

use brittle_base::figure::{Chart, Plot, Share};
use brittle_base::format::points;
use brittle_base::paper;
use brittle_base::stats::wilson;
use serde_json::json;

use super::peers::Peers;
use crate::finding::{Case, Found, Probe};
use crate::maths::significance::{jackknife_p, permutation_p};
use crate::maths::statistics::{Line, argmax, from_probit, mean, probit};
use crate::show::{dots, number, plot, share, share_at, shares, table, tested};

pub static ON_THE_LINE: Probe = Probe {
    id: "on-the-line",
    how_to_read: "A model above the dashed curve is more robust than its unchanged accuracy alone would lead one to expect.",
    caveat: "The line is straight in probits, so it curves here. The papers fit it on hundreds of models; with a handful, each one pulls the line towards itself.",
    sources: &[
        paper!(
            "2107.04649",
            "Accuracy on the Line: On the Strong Correlation Between Out-of-Distribution and In-Distribution Generalization"
        ),
        paper!("2007.00644", "Measuring Robustness to Natural Distribution Shifts in Image Classification"),
    ],
    examine,
};

/// The groups of items that the jackknife leaves out in turn.
const GROUPS: usize = 20;

/// The models' accuracies and the line through them.
struct Fit {
    /// For each model, unchanged and over the perturbed conditions.
    both: Vec<[f64; 2]>,
    /// The probits of the first, and those of the second.
    probits: [Vec<f64>; 2],
    line: Line,
    /// Each model's height above the line.
    gains: Vec<f64>,
}

/// Over the items outside any group that is `left_out`.
fn fit(peers: &Peers, left_out: Option<usize>) -> Result<Fit, &'static str> {
    let accuracy = |conditions: &[Vec<Option<bool>>]| {
        let all = conditions.iter().flat_map(|items| items.iter().enumerate());
        let kept = all.filter(|(item, _)| Some(item % GROUPS) != left_out);
        mean(kept.filter_map(|(_, is_right)| is_right.map(f64::from)))
    };
    let both: Option<Vec<_>> =
        peers.verdicts.iter().map(|model| Some([accuracy(&model[..1])?, accuracy(&model[1..])?])).collect();
    let both = both.ok_or("It needs a perturbation that every model ran.")?;
    let [x, y] = [0, 1].map(|axis| Vec::from_iter(both.iter().map(|at| probit(at[axis], peers.items.len()))));
    let line =
        Line::fit(&x, &y).ok_or("Every model has the same unchanged accuracy, so there is no line.")?;
    let gains = both.iter().zip(&x).map(|(at, &x)| at[1] - from_probit(line.at(x))).collect();
    Ok(Fit { both, probits: [x, y], line, gains })
}

fn examine(case: &Case) -> Result<Found, String> {
    let peers = Peers::of(case, 3)?;
    let (studies, n) = (&peers.studies, peers.items.len());
    let Fit { both, probits: [x, y], line, gains } = fit(&peers, None)?;
    let share_of =
        |model: usize| Share { value: both[model][1], interval: Some(wilson(both[model][1] * n as f64, n)) };

    let best = argmax(&gains);
    let refits: Result<Vec<_>, _> = (0..GROUPS).map(|group| fit(&peers, Some(group))).collect();
    let resampled_p = |figure: &dyn Fn(&Fit) -> f64| {
        refits.as_ref().map_or(1.0, |refits| jackknife_p(&Vec::from_iter(refits.iter().map(figure))))
    };
    let line_p = permutation_p(&x, &y).max(resampled_p(&|refit| refit.line.slope * line.slope.signum()));
    // Any of the models might have been the one furthest above.
    let best_p = (resampled_p(&|refit| refit.gains[best]) * studies.len() as f64).min(1.0);
    let statement = format!(
        "Over {} models the line has an R² of {}{}. {} is furthest above it, by {} points{}.",
        studies.len(),
        number(line.r_squared(), 2),
        tested(line_p),
        studies[best].name,
        number(100.0 * gains[best], 1),
        tested(best_p),
    );
    let [low, high] = [f64::min, f64::max].map(|end| x.iter().copied().fold(x[0], end));
    let curve = (-2..=22)
        .map(|step| low + (high - low) * f64::from(step) / 20.0)
        .map(|x| [from_probit(x), from_probit(line.at(x))]);
    let trace = |(model, own): (usize, &[f64; 2])| {
        dots(&studies[model].name, [share_at(own[0], share_of(model), studies[model].name.clone())])
    };
    let axes = [shares("Accuracy, unchanged"), shares("Accuracy, over the perturbed conditions")];
    let chart = plot("Accuracy on the line", axes, both.iter().enumerate().map(trace).collect());
    let all = || studies.iter().zip(&both).zip(&gains);
    let cells = all()
        .map(|((study, own), &gain)| vec![study.name.clone(), share(own[0]), share(own[1]), points(gain)]);
    let models = all().map(|((study, own), gain)| json!({"name": study.name, "unchanged": own[0], "perturbed": own[1], "effective_robustness": gain}));
    let columns = ["Model", "Unchanged", "Perturbed", "Effective robustness"];
    Ok(Found {
        statement,
        chart: Chart::Plot(Plot { guide: Some(("Fitted line".into(), curve.collect())), ..chart }),
        tables: vec![table(
            "Effective robustness",
            &format!("In points above the line, over {n} items."),
            &columns,
            cells,
        )],
        values: json!({"n": n, "slope": line.slope, "intercept": line.intercept, "r_squared": line.r_squared(), "line_p": line_p, "best_p": best_p, "models": Vec::from_iter(models)}),
        repair_rows: Vec::new(),
    })
}
