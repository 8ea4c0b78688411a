//! Whether confidence matches accuracy, and tells right from wrong.

use brittle_base::figure::{Chart, Share, Table};
use brittle_base::format::{capitalize, count, p_value, percent};
use brittle_base::paper;
use brittle_base::stats::{holm, is_clear};
use serde::Serialize;
use serde_json::json;

use crate::maths::calibration::{BINS, Bin, calibration_error, calibration_error_by_chance, reliability};
use crate::maths::significance::{mann_whitney_p, poisson_binomial_p};
use crate::maths::statistics::auroc;
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{ProbedRun, ProbedTrial, TrialSet};
use crate::show::{doubt, line, number, plot, share, share_at, shares, table, with_diagonal};

pub static CALIBRATION: Probe = Probe {
    id: "calibration",
    how_to_read: "Points below the dashed line are answers that the model was surer of than it should \
                  have been; the AUROC says how well confidence tells right from wrong, from a coin’s 0.5 \
                  to 1.",
    caveat: "Ten bins of equal width; one with fewer than five answers is counted but not drawn. A \
             language model’s confidence is its share among the options.",
    sources: &[paper!("1706.04599", "On Calibration of Modern Neural Networks")],
    examine,
};

/// The fewest answers in a bin that is drawn, and the fewest right and wrong ones for an AUROC.
const MIN_ANSWERS: usize = 5;

/// The calibration under one condition.
#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    n: usize,
    accuracy: f64,
    /// The mean confidence.
    confidence: f64,
    /// The test of whether as many answers are right as their confidences promise.
    p_holm: f64,
    ece: f64,
    ece_by_chance: f64,
    /// How well confidence tells right answers from wrong ones.
    auroc: Option<f64>,
    auroc_p_holm: f64,
    #[serde(skip)]
    title: String,
    #[serde(skip)]
    bins: [Bin; BINS],
}

impl<'a> Row<'a> {
    /// Its p-values are not yet corrected for the other rows.
    fn new(run: &'a ProbedRun, TrialSet { condition, trials }: &TrialSet) -> Self {
        let confidences: Vec<_> = trials.iter().map(|item_trial| item_trial.trial.confidence()).collect();
        let is_right: Vec<_> = trials.iter().map(|trial| run.succeeds(trial)).collect();
        let n = trials.len();
        let right = is_right.iter().filter(|&&is_right| is_right).count();
        let bins = reliability(&confidences, &is_right);
        Self {
            id: run.id(*condition),
            n,
            accuracy: run.score(trials),
            confidence: confidences.iter().sum::<f64>() / n as f64,
            p_holm: poisson_binomial_p(right, &confidences),
            ece: calibration_error(&bins),
            ece_by_chance: calibration_error_by_chance(&confidences),
            auroc: auroc(&confidences, &is_right).filter(|_| right.min(n - right) >= MIN_ANSWERS),
            auroc_p_holm: mann_whitney_p(&confidences, &is_right),
            title: run.title(*condition),
            bins,
        }
    }

    fn verdict(&self) -> &'static str {
        if !is_clear(self.p_holm) {
            "no clear gap"
        } else if self.confidence > self.accuracy {
            "overconfident"
        } else {
            "underconfident"
        }
    }

    /// `opening` names the condition.
    fn sentences(&self, opening: &str) -> String {
        let auroc = self.auroc.map(|auroc| {
            format!(", and its AUROC {}{}", number(auroc, 2), doubt(is_clear(self.auroc_p_holm)))
        });
        format!(
            "{opening}, the model is {} sure and {} right: {}. Its ECE is {} against {} by chance{}.",
            percent(self.confidence),
            percent(self.accuracy),
            self.verdict(),
            percent(self.ece),
            percent(self.ece_by_chance),
            auroc.unwrap_or_default()
        )
    }

    fn cells(&self) -> Vec<String> {
        vec![
            self.title.clone(),
            self.n.to_string(),
            share(self.accuracy),
            share(self.confidence),
            capitalize(self.verdict()),
            share(self.ece),
            share(self.ece_by_chance),
            number(self.auroc, 2),
            self.auroc.map_or("–".into(), |_| p_value(self.auroc_p_holm)),
        ]
    }
}

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    run.require_labels()?;
    let sets = run.sets(ProbedTrial::has_scores)?;
    let mut rows: Vec<_> = sets.iter().map(|set| Row::new(run, set)).collect();
    let (gap_ps, auroc_ps): (Vec<_>, Vec<_>) = rows.iter().map(|row| (row.p_holm, row.auroc_p_holm)).unzip();
    for ((row, gap_p), auroc_p) in rows.iter_mut().zip(holm(&gap_ps)).zip(holm(&auroc_ps)) {
        row.p_holm = gap_p;
        row.auroc_p_holm = auroc_p;
    }
    let shown: Vec<_> = input.baseline_and_focus(&sets).into_iter().map(|index| &rows[index]).collect();
    let mut sentences = vec![shown[0].sentences(&capitalize(run.baseline_term()))];
    sentences.extend(shown.get(1).map(|row| row.sentences(&format!("Under “{}”", row.title))));
    Ok(ProbeOutput {
        statement: sentences.join(" "),
        chart: reliability_diagram(&shown),
        tables: vec![calibration_table(&rows)],
        values: json!({"conditions": rows}),
        repair_rows: Vec::new(),
    })
}

fn reliability_diagram(rows: &[&Row]) -> Chart {
    let mark = |bin: &Bin| {
        let confidence = bin.confidence_sum / bin.answers as f64;
        Some(share_at(confidence, Share::of(bin.right, bin.answers)?, count(bin.answers, "answer")))
    };
    let trace = |row: &&Row| {
        line(&row.title, row.bins.iter().filter(|bin| bin.answers >= MIN_ANSWERS).filter_map(mark))
    };
    let axes = [shares("Confidence"), shares("Accuracy")];
    Chart::Plot(with_diagonal(
        plot("Reliability diagram", axes, rows.iter().map(trace).collect()),
        "Calibrated",
    ))
}

fn calibration_table(rows: &[Row]) -> Table {
    let note = "ECE is the mean gap between confidence and accuracy; by chance, even a calibrated model \
                shows some. An AUROC of 0.5 is a coin’s; it needs five right and five wrong answers.";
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
    table("Calibration under each condition", note, &columns, rows.iter().map(Row::cells))
}
