//! Whether confidence matches accuracy, and tells right from wrong.

use brittle_base::figure::{Chart, Share};
use brittle_base::format::{capitalize, count, p_value, percent};
use brittle_base::paper;
use brittle_base::stats::{holm, is_clear};
use serde::Serialize;
use serde_json::json;

use crate::finding::{Case, Found, Probe};
use crate::maths::significance::{mann_whitney_p, poisson_binomial_p};
use crate::maths::statistics::{Bin, auroc, calibration_error, calibration_error_by_chance, reliability};
use crate::show::{doubt, line, number, plot, share, share_at, shares, table, with_diagonal};
use crate::study::{ProbedTrial, Trials};

pub static CALIBRATION: Probe = Probe {
    id: "calibration",
    how_to_read: "Points below the dashed line are answers that the model was surer of than it should have been; the AUROC says how well confidence tells right from wrong, from a coin’s 0.5 to 1.",
    caveat: "Ten bins of equal width; one with fewer than five answers is counted but not drawn. A language model’s confidence is its share among the options.",
    sources: &[paper!("1706.04599", "On Calibration of Modern Neural Networks")],
    examine,
};

/// The fewest answers in a bin that is drawn, and the fewest right and wrong ones for an AUROC.
const FEWEST: usize = 5;

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    n: usize,
    accuracy: f64,
    confidence: f64,
    /// Of confidence being accuracy.
    p_holm: f64,
    ece: f64,
    ece_by_chance: f64,
    auroc: Option<f64>,
    auroc_p_holm: f64,
    #[serde(skip)]
    title: String,
    #[serde(skip)]
    bins: [Bin; 10],
}

impl Row<'_> {
    fn verdict(&self) -> &'static str {
        match (is_clear(self.p_holm), self.confidence > self.accuracy) {
            (false, _) => "no clear gap",
            (true, true) => "overconfident",
            (true, false) => "underconfident",
        }
    }
}

fn examine(case: &Case) -> Result<Found, String> {
    let study = case.own;
    study.need_labels()?;
    let sets = study.sets(ProbedTrial::has_scores)?;
    let row = |(place, trials): &(usize, Trials)| {
        let (sure, is_right): (Vec<_>, Vec<_>) =
            trials.iter().map(|own| (own.1.confidence(), study.holds(own))).unzip();
        let (n, bins, right) =
            (trials.len(), reliability(&sure, &is_right), is_right.iter().filter(|&&own| own).count());
        Row {
            id: case.condition(*place),
            n,
            accuracy: study.share(trials),
            confidence: sure.iter().sum::<f64>() / n as f64,
            p_holm: poisson_binomial_p(right, &sure),
            ece: calibration_error(&bins),
            ece_by_chance: calibration_error_by_chance(&sure),
            auroc: auroc(&sure, &is_right).filter(|_| right.min(n - right) >= FEWEST),
            auroc_p_holm: mann_whitney_p(&sure, &is_right),
            title: case.title(*place),
            bins,
        }
    };
    let mut rows: Vec<_> = sets.iter().map(row).collect();
    let gaps = holm(&Vec::from_iter(rows.iter().map(|row| row.p_holm)));
    let aurocs = holm(&Vec::from_iter(rows.iter().map(|row| row.auroc_p_holm)));
    for (row, adjusted) in rows.iter_mut().zip(gaps.into_iter().zip(aurocs)) {
        (row.p_holm, row.auroc_p_holm) = adjusted;
    }
    let shown: Vec<_> = case.shown(&sets).into_iter().map(|index| &rows[index]).collect();
    let sentence = |(index, row): (usize, &&Row)| {
        let when =
            if index == 0 { capitalize(study.terms()[0]) } else { format!("Under “{}”", row.title) };
        let telling = row.auroc.map(|auroc| {
            format!(", and its AUROC {}{}", number(auroc, 2), doubt(is_clear(row.auroc_p_holm)))
        });
        format!(
            "{when}, the model is {} sure and {} right: {}. Its ECE is {} against {} by chance{}.",
            percent(row.confidence),
            percent(row.accuracy),
            row.verdict(),
            percent(row.ece),
            percent(row.ece_by_chance),
            telling.unwrap_or_default()
        )
    };
    let trace = |row: &&Row| {
        let mark = |bin: &Bin| {
            Some(share_at(
                bin.confidence / bin.n as f64,
                Share::of(bin.right, bin.n)?,
                count(bin.n, "answer"),
            ))
        };
        line(&row.title, row.bins.iter().filter(|bin| bin.n >= FEWEST).filter_map(mark))
    };
    let diagram = plot(
        "Reliability diagram",
        [shares("Confidence"), shares("Accuracy")],
        shown.iter().map(trace).collect(),
    );
    let cells = |row: &Row| {
        vec![
            row.title.clone(),
            row.n.to_string(),
            share(row.accuracy),
            share(row.confidence),
            capitalize(row.verdict()),
            share(row.ece),
            share(row.ece_by_chance),
            number(row.auroc, 2),
            row.auroc.map_or("–".into(), |_| p_value(row.auroc_p_holm)),
        ]
    };
    let note = "ECE is the mean gap between confidence and accuracy; by chance, even a calibrated model shows some. An AUROC of 0.5 is a coin’s; it needs five right and five wrong answers.";
    let columns = [
        "Condition",
        "Items",
        "Accuracy",
        "Confidence",
        "Verdict",
        "ECE",
        "ECE by chance",
        "AUROC",
        "Its Holm p",
    ];
    Ok(Found {
        statement: Vec::from_iter(shown.iter().enumerate().map(sentence)).join(" "),
        chart: Chart::Plot(with_diagonal(diagram, "Calibrated")),
        tables: vec![table("Calibration under each condition", note, &columns, rows.iter().map(cells))],
        values: json!({"conditions": rows}),
        repair_rows: Vec::new(),
    })
}
