//! Accuracy without labels: ATC and GdScore, each beside confidence and entropy.

use brittle_base::draw::Draws;
use brittle_base::figure::{Chart, Table};
use brittle_base::format::{p_value, percent};
use brittle_base::paper;
use brittle_eval::probe::MIN_CONDITIONS;
use serde_json::{Map, Value, json};

use super::marker::{Marker, MarkerRow};
use crate::maths::estimators::{atc, atc_threshold, gdscore};
use crate::maths::statistics::{Line, entropy, mean, probabilities};
use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{ItemTrial, ProbedRun, ProbedTrial, TrialSet, features};
use crate::show::{dots, number, plot, point, share, shares, table, with_diagonal};

pub static ATC: Probe = Probe {
    id: "atc",
    how_to_read: "Each mark is a condition: the nearer the dashed line, the better its accuracy was \
                  foretold without its labels.",
    caveat: "The threshold is on the top probability, without temperature scaling, and comes from the \
             baseline’s labelled items. Entropy becomes an accuracy through a line fitted on the other \
             conditions.",
    sources: &[paper!("2201.04234", "Leveraging Unlabeled Data to Predict Out-of-Distribution Performance")],
    examine: |input| examine(input, Estimator::Atc),
};

pub static GDSCORE: Probe = Probe {
    id: "gdscore",
    how_to_read: "Each mark is a condition: the closer the marks keep to one line, the better the score \
                  could stand in for labels.",
    caveat: "The model runs as it is deployed, where the authors’ code uses batch statistics. GdScore and \
             entropy become accuracies through lines fitted on the other conditions. For a language model \
             the gradient is that of its options’ rows.",
    sources: &[paper!(
        "2401.08909",
        "Leveraging Gradients for Unsupervised Accuracy Estimation under Distribution Shift"
    )],
    examine: |input| examine(input, Estimator::GdScore),
};

/// The most values in GdScore's gradient, which has one for each weight of the output layer.
const MAX_GRADIENT: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
enum Estimator {
    Atc,
    GdScore,
    Confidence,
    Entropy,
}

fn confidences(trials: &[ItemTrial]) -> Vec<f64> {
    trials.iter().map(|ItemTrial { trial, .. }| trial.confidence()).collect()
}

impl Estimator {
    fn name(self) -> &'static str {
        match self {
            Self::Atc => "ATC",
            Self::GdScore => "GdScore",
            Self::Confidence => "Confidence",
            Self::Entropy => "Entropy",
        }
    }

    /// Whether its value becomes an accuracy only through a line, which is fitted on labelled conditions.
    fn needs_line(self) -> bool {
        matches!(self, Self::GdScore | Self::Entropy)
    }

    /// Its value for each set. GdScore depends on how many items it is over, so it takes `count` of each.
    fn marker(self, run: &ProbedRun, sets: &[TrialSet], atc_threshold: f64, count: usize) -> Marker {
        let measure = |trials: &[ItemTrial], count: usize| {
            let distributions = trials.iter().map(|ItemTrial { trial, .. }| probabilities(&trial.scores));
            match self {
                Self::Atc => Some(atc(&confidences(trials), atc_threshold)),
                Self::Confidence => mean(confidences(trials)),
                Self::Entropy => mean(distributions.map(|distribution| entropy(&distribution))),
                Self::GdScore => {
                    let guess = |&ItemTrial { item, trial }: &ItemTrial| {
                        Draws::new(run.seed, &run.items[item].id, "gdscore").below(trial.scores.len())
                    };
                    let guesses: Vec<_> = trials.iter().map(guess).collect();
                    let distributions: Vec<_> = distributions.take(count).collect();
                    Some(gdscore(&distributions, &features(&trials[..count]), &guesses))
                }
            }
        };
        Marker::new(self.name(), run, sets, count, &measure)
    }
}

/// The line from a marker's values to the scores, over the perturbed conditions apart from
/// any that is `left_out`.
fn line_to_scores(marker: &Marker, left_out: Option<usize>) -> Option<Line> {
    let rows = marker.perturbed_rows().filter(|row| Some(row.condition) != left_out);
    let (values, scores): (Vec<_>, Vec<_>) = rows.map(|row| (row.value, row.score)).unzip();
    Line::fit(&values, &scores).filter(|_| marker.rows.len() > MIN_CONDITIONS)
}

/// The labelled run that ATC's threshold and the lines come from. It is the examined run itself, if that has
/// labels, and otherwise another run of the same model.
struct LabelledRun<'a> {
    run: &'a ProbedRun,
    sets: Vec<TrialSet<'a>>,
}

impl<'a> LabelledRun<'a> {
    fn find(input: &ProbeInput<'a>, is_usable: fn(&ProbedTrial) -> bool) -> Option<Self> {
        [input.run]
            .into_iter()
            .chain(input.all_runs)
            .filter(|run| run.model == input.run.model && run.is_labelled())
            .find_map(|run| Some(Self { run, sets: run.sets(is_usable).ok()? }))
    }

    fn atc_threshold(&self) -> f64 {
        let baseline = &self.sets[0].trials;
        let errors = baseline.iter().filter(|trial| !self.run.succeeds(trial)).count();
        atc_threshold(&confidences(baseline), errors)
    }
}

/// One estimator's values, and the accuracy that it predicts from each.
struct Estimate {
    estimator: Estimator,
    marker: Marker,
    /// One for each of the marker's rows.
    predicted: Vec<Option<f64>>,
}

/// Mean absolute errors in accuracy, over the perturbed conditions.
#[derive(Clone, Copy)]
struct Errors {
    estimate: f64,
    /// That of a guess that looks at no item, and knows the same labels as the estimate.
    blind_guess: f64,
}

impl Estimate {
    fn new(estimator: Estimator, run: &ProbedRun, sets: &[TrialSet], labelled: Option<&LabelledRun>) -> Self {
        let threshold = labelled.map_or(0.0, LabelledRun::atc_threshold);
        let all_sets = sets.iter().chain(labelled.iter().flat_map(|labelled| &labelled.sets));
        let count = all_sets.map(|set| set.trials.len()).min().expect("there is a baseline");
        let marker = estimator.marker(run, sets, threshold, count);

        let is_labelled = run.is_labelled();
        let borrowed_line =
            labelled.filter(|_| !is_labelled && estimator.needs_line()).and_then(|labelled| {
                line_to_scores(&estimator.marker(labelled.run, &labelled.sets, threshold, count), None)
            });
        let predict = |row: &MarkerRow| {
            if !estimator.needs_line() {
                return Some(row.value);
            }
            // A condition's own labels never go into its prediction.
            let line = if is_labelled { line_to_scores(&marker, Some(row.condition)) } else { borrowed_line };
            Some(line?.at(row.value).clamp(0.0, 1.0))
        };
        Self { estimator, predicted: marker.rows.iter().map(predict).collect(), marker }
    }

    /// There are none without labels to judge by.
    fn errors(&self, run: &ProbedRun) -> Option<Errors> {
        if !run.is_labelled() {
            return None;
        }
        let predictions = self.marker.rows.iter().zip(&self.predicted).skip(1);
        let estimate =
            mean(predictions.filter_map(|(row, predicted)| Some(((*predicted)? - row.score).abs())))?;
        let blind_error = |row: &MarkerRow| Some((self.blind_guess(row.condition)? - row.score).abs());
        Some(Errors { estimate, blind_guess: mean(self.marker.perturbed_rows().filter_map(blind_error))? })
    }

    /// The baseline's accuracy, or the mean of the other conditions' if the estimate is fitted on those.
    fn blind_guess(&self, condition: usize) -> Option<f64> {
        if self.estimator.needs_line() {
            mean(self.marker.perturbed_rows().filter(|row| row.condition != condition).map(|row| row.score))
        } else {
            Some(self.marker.rows[0].score)
        }
    }

    fn r_squared(&self) -> Option<f64> {
        line_to_scores(&self.marker, None)?.r_squared()
    }
}

fn examine(input: &ProbeInput, main: Estimator) -> Result<ProbeOutput, String> {
    let run = input.run;
    let is_usable = if main == Estimator::Atc { ProbedTrial::has_scores } else { ProbedTrial::has_features };
    let sets = run.sets(is_usable)?;
    let first = sets[0].trials[0].trial;
    if main == Estimator::GdScore && first.scores.len() * first.feature_count() > MAX_GRADIENT {
        return Err("The model’s output layer is too large for it.".into());
    }
    let labelled = LabelledRun::find(input, is_usable);
    if main == Estimator::Atc && labelled.is_none() {
        return Err("Its threshold needs some labels. Compare this run with a labelled one of the same \
                    model and answers that has this probe, and the threshold is taken from there. GdScore \
                    needs none."
            .into());
    }
    let estimates = [main, Estimator::Confidence, Estimator::Entropy]
        .map(|estimator| Estimate::new(estimator, run, &sets, labelled.as_ref()));
    let borrowed_from = labelled.filter(|_| !run.is_labelled()).map(|labelled| labelled.run.name.as_str());
    Ok(ProbeOutput {
        statement: statement(run, &estimates[0], borrowed_from),
        chart: chart(run, &estimates),
        tables: vec![quality_table(run, &estimates), conditions_table(run, &estimates)],
        values: values(run, &estimates, &sets),
        repair_rows: Vec::new(),
    })
}

/// `borrowed_from` names the run that lent its labels, if this one has none.
fn statement(run: &ProbedRun, estimate: &Estimate, borrowed_from: Option<&str>) -> String {
    let name = estimate.marker.name;
    let noun = run.noun;
    let baseline = run.baseline_term();
    let opening = if let Some((source, predicted)) = borrowed_from.zip(estimate.predicted[0]) {
        format!(
            "Going by the labelled run ({source}), {name} puts accuracy on these unlabelled {noun}s at {}.",
            percent(predicted)
        )
    } else if let Some(errors) = estimate.errors(run) {
        let guess = if estimate.estimator.needs_line() {
            "the mean of the others".into()
        } else {
            format!("the {baseline} accuracy")
        };
        format!(
            "Without their labels, {name} misses the {} conditions’ accuracy by {} points on average, \
             where guessing {guess} would miss by {}.",
            run.perturbed_term(),
            number(100.0 * errors.estimate, 1),
            number(100.0 * errors.blind_guess, 1)
        )
    } else {
        format!("{name} is {} on the {baseline} {noun}s.", format_value(estimate.marker.rows[0].value))
    };
    format!("{opening} {}", estimate.marker.verdict(run))
}

/// Large values get an exponent, since GdScore runs into the billions.
fn format_value(value: f64) -> String {
    if value < 1000.0 { number(value, 3) } else { format!("{value:.2e}") }
}

fn chart(run: &ProbedRun, estimates: &[Estimate]) -> Chart {
    if estimates[0].predicted[0].is_none() {
        return estimates[0].marker.chart(run);
    }
    let mark = |(row, predicted): (&MarkerRow, &Option<f64>)| {
        Some(point([row.score, (*predicted)?], run.title(row.condition)))
    };
    let trace = |Estimate { marker, predicted, .. }: &Estimate| {
        dots(marker.name, marker.rows.iter().zip(predicted).filter_map(mark))
    };
    let traces = estimates.iter().map(trace).collect();
    let predicted_axis = shares("Predicted accuracy");
    Chart::Plot(if run.is_labelled() {
        let axes = [shares("True accuracy"), predicted_axis];
        with_diagonal(plot("Predicted against true accuracy", axes, traces), "Exact")
    } else {
        plot("Predicted accuracy", [shares("Same answer as unchanged"), predicted_axis], traces)
    })
}

fn quality_table(run: &ProbedRun, estimates: &[Estimate]) -> Table {
    let cells = |estimate: &Estimate| {
        let errors = estimate.errors(run);
        vec![
            estimate.marker.name.into(),
            number(estimate.r_squared(), 3),
            number(estimate.marker.spearman(), 3),
            estimate.marker.spearman_p().map_or("–".into(), p_value),
            share(errors.map(|errors| errors.estimate)),
            share(errors.map(|errors| errors.blind_guess)),
        ]
    };
    let note = format!(
        "Against {}, over the {} conditions, of which a correlation needs {MIN_CONDITIONS}. One with a p \
         of 0.05 or more could be chance.",
        run.metric_in_words(),
        run.perturbed_term()
    );
    let columns = ["Estimate", "R²", "Rank correlation", "p", "Mean error", "Blind guess’s error"];
    table("How well each estimate follows", &note, &columns, estimates.iter().map(cells))
}

fn conditions_table(run: &ProbedRun, estimates: &[Estimate]) -> Table {
    let cells = |(index, row): (usize, &MarkerRow)| {
        let mut cells = vec![run.title(row.condition), share(row.score)];
        for estimate in estimates {
            let value = estimate.marker.rows[index].value;
            cells.push(match estimate.predicted[index] {
                None => format_value(value),
                Some(predicted) if predicted == value => share(predicted),
                Some(predicted) => format!("{} → {}", format_value(value), share(predicted)),
            });
        }
        cells
    };
    let mut columns = vec!["Condition", run.metric_label()];
    columns.extend(estimates.iter().map(|estimate| estimate.marker.name));
    table(
        "Estimates under each condition",
        "After an arrow is the accuracy that a score predicts.",
        &columns,
        estimates[0].marker.rows.iter().enumerate().map(cells),
    )
}

fn values(run: &ProbedRun, estimates: &[Estimate], sets: &[TrialSet]) -> Value {
    let estimate_entry = |estimate: &Estimate| {
        let marker = &estimate.marker;
        let scores: Vec<_> = marker.rows.iter().map(|row| row.value).collect();
        let errors = estimate.errors(run);
        let value = json!({
            "scores": scores,
            "predicted": estimate.predicted,
            "r_squared": estimate.r_squared(),
            "spearman": marker.spearman(),
            "spearman_p": marker.spearman_p(),
            "mean_error": errors.map(|errors| errors.estimate),
            "blind_error": errors.map(|errors| errors.blind_guess),
        });
        (marker.name.to_lowercase(), value)
    };
    let metric = if run.is_labelled() { "accuracy" } else { "same_answer" };
    let conditions: Vec<_> = sets
        .iter()
        .map(
            |set| json!({"id": run.id(set.condition), "n": set.trials.len(), metric: run.score(&set.trials)}),
        )
        .collect();
    let estimates: Map<_, _> = estimates.iter().map(estimate_entry).collect();
    json!({"conditions": conditions, "estimates": estimates})
}
