//! Accuracy without labels: ATC and GdScore, each beside confidence and entropy.

use brittle_base::draw::Draws;
use brittle_base::figure::Chart;
use brittle_base::format::{p_value, percent};
use brittle_base::paper;
use brittle_eval::probe::MIN_CONDITIONS;
use serde_json::{Map, json};

use super::marker::{Marker, truth};
use crate::finding::{Case, Found, Probe};
use crate::maths::estimators::{atc, atc_threshold, gdscore};
use crate::maths::statistics::{Line, entropy, mean, probabilities};
use crate::show::{dots, number, plot, point, share, shares, table, with_diagonal};
use crate::study::{ProbedRun, ProbedTrial, Trials, features};

pub static ATC: Probe = Probe {
    id: "atc",
    how_to_read: "Each mark is a condition: the nearer the dashed line, the better its accuracy was foretold without its labels.",
    caveat: "The threshold is on the top probability, without temperature scaling, and comes from the baseline’s labelled items. Entropy becomes an accuracy through a line fitted on the other conditions.",
    sources: &[paper!("2201.04234", "Leveraging Unlabeled Data to Predict Out-of-Distribution Performance")],
    examine: |case| examine(case, Estimator::Atc),
};

pub static GDSCORE: Probe = Probe {
    id: "gdscore",
    how_to_read: "Each mark is a condition: the closer the marks keep to one line, the better the score could stand in for labels.",
    caveat: "The model runs as it is deployed, where the authors’ code uses batch statistics. GdScore and entropy become accuracies through lines fitted on the other conditions. For a language model the gradient is that of its options’ rows.",
    sources: &[paper!(
        "2401.08909",
        "Leveraging Gradients for Unsupervised Accuracy Estimation under Distribution Shift"
    )],
    examine: |case| examine(case, Estimator::GdScore),
};

/// The most values in a gradient.
const MAX_GRADIENT: usize = 1 << 24;

#[derive(Clone, Copy, PartialEq)]
enum Estimator {
    Atc,
    GdScore,
    Confidence,
    Entropy,
}

type Sets<'a> = [(usize, Trials<'a>)];

fn confidences(trials: &Trials) -> Vec<f64> {
    trials.iter().map(|(_, trial)| trial.confidence()).collect()
}

impl Estimator {
    fn name(self) -> &'static str {
        ["ATC", "GdScore", "Confidence", "Entropy"][self as usize]
    }

    /// Its score for each set. GdScore depends on how many items it is over, so it takes `count` of each.
    fn marker(self, study: &ProbedRun, sets: &Sets, threshold: f64, count: usize) -> Marker {
        let score = |trials: &Trials, count: usize| {
            let shares = trials.iter().map(|(_, trial)| probabilities(&trial.scores));
            match self {
                Self::Atc => atc(&confidences(trials), threshold),
                Self::Confidence => mean(confidences(trials)).expect("a set has trials"),
                Self::Entropy => mean(shares.map(|own| entropy(&own))).expect("a set has trials"),
                Self::GdScore => {
                    let guess = |&(item, trial): &(usize, &ProbedTrial)| {
                        Draws::new(study.seed, &study.items[item].id, "gdscore").below(trial.scores.len())
                    };
                    let guesses: Vec<_> = trials.iter().map(guess).collect();
                    gdscore(&Vec::from_iter(shares.take(count)), &features(&trials[..count]), &guesses)
                }
            }
        };
        Marker::new(self.name(), study, sets, count, &|trials, count| Some(score(trials, count)))
    }

    fn is_accuracy(self) -> bool {
        matches!(self, Self::Atc | Self::Confidence)
    }
}

impl Marker {
    /// The line from its values to the shares, over the perturbed conditions but any at `without`.
    fn line(&self, without: Option<usize>) -> Option<Line> {
        let rows = self.rows.iter().filter(|row| row.0 > 0 && Some(row.0) != without);
        let (values, shares): (Vec<_>, Vec<_>) = rows.map(|row| (row.1, row.2)).unzip();
        Line::fit(&values, &shares).filter(|_| self.rows.len() > MIN_CONDITIONS)
    }

    /// The mean error over the perturbed conditions of an estimate that looks at no item: the baseline's
    /// share, or beside an estimate that `is_fitted` on the other conditions, the mean of theirs.
    fn blind_error(&self, is_fitted: bool) -> Option<f64> {
        let perturbed = || self.rows.iter().filter(|row| row.0 > 0);
        let guess = |place: usize| match is_fitted {
            true => mean(perturbed().filter(|row| row.0 != place).map(|row| row.2)),
            false => Some(self.rows[0].2),
        };
        mean(perturbed().filter_map(|row| Some((guess(row.0)? - row.2).abs())))
    }
}

/// One estimator's scores, and the accuracy that it predicts from each.
struct Estimate {
    marker: Marker,
    predicted: Vec<Option<f64>>,
    /// Whether those come from a line through other conditions' accuracies.
    is_fitted: bool,
}

impl Estimate {
    /// Over the perturbed conditions.
    fn mean_error(&self) -> Option<f64> {
        mean(
            self.marker
                .rows
                .iter()
                .zip(&self.predicted)
                .skip(1)
                .filter_map(|(row, own)| Some(((*own)? - row.2).abs())),
        )
    }

    /// The mean error and the blind guess's, if there are labels to judge by.
    fn errors(&self, study: &ProbedRun) -> Option<[f64; 2]> {
        Some([self.mean_error()?, self.marker.blind_error(self.is_fitted)?]).filter(|_| study.is_labelled())
    }
}

fn examine(case: &Case, lead: Estimator) -> Result<Found, String> {
    let (study, is_labelled) = (case.own, case.own.is_labelled());
    let is_wanted = if lead == Estimator::Atc { ProbedTrial::has_scores } else { ProbedTrial::has_features };
    let sets = study.sets(is_wanted)?;
    let first = sets[0].1[0].1;
    if lead == Estimator::GdScore
        && first.scores.len() * first.layers.last().map_or(0, Vec::len) > MAX_GRADIENT
    {
        return Err("The model’s output layer is too large for it.".into());
    }
    // Unlabelled items borrow the threshold and the lines from a labelled run of the same model.
    let teachers =
        [study].into_iter().chain(case.all).filter(|own| own.model == study.model && own.is_labelled());
    let source = teachers.filter_map(|own| Some((own, own.sets(is_wanted).ok()?))).next();
    let threshold = source.as_ref().map(|(own, sets)| {
        atc_threshold(&confidences(&sets[0].1), sets[0].1.iter().filter(|trial| !own.holds(trial)).count())
    });
    if lead == Estimator::Atc && source.is_none() {
        return Err("Its threshold needs some labels. Compare this run with a labelled one of the same model and answers that has this probe, and the threshold is taken from there. GdScore needs none.".into());
    }
    let all_sets = sets.iter().chain(source.iter().flat_map(|(_, sets)| sets));
    let count = all_sets.map(|(_, trials)| trials.len()).min().expect("there is a baseline");
    let estimate = |estimator: Estimator| {
        let marker = |study, sets| estimator.marker(study, sets, threshold.unwrap_or(0.0), count);
        let (own, borrowed) =
            (marker(study, &sets), source.as_ref().filter(|_| !is_labelled && !estimator.is_accuracy()));
        let borrowed = borrowed.and_then(|(study, sets)| marker(study, sets).line(None));
        let predict = |&(place, value, _): &(usize, f64, f64)| match (estimator.is_accuracy(), is_labelled) {
            (true, _) => Some(value),
            (_, true) => Some(own.line(Some(place))?.at(value).clamp(0.0, 1.0)),
            (_, false) => Some(borrowed?.at(value).clamp(0.0, 1.0)),
        };
        Estimate {
            predicted: own.rows.iter().map(predict).collect(),
            marker: own,
            is_fitted: !estimator.is_accuracy(),
        }
    };
    let estimates = [lead, Estimator::Confidence, Estimator::Entropy].map(estimate);
    let borrowed = source.filter(|_| !is_labelled).map(|(own, _)| &own.name);
    Ok(Found {
        statement: statement(case, &estimates[0], borrowed),
        chart: chart(case, &estimates),
        tables: tables(case, &estimates),
        values: values(case, &estimates, &sets),
        repair_rows: Vec::new(),
    })
}

fn statement(case: &Case, lead: &Estimate, borrowed: Option<&String>) -> String {
    let (name, noun) = (lead.marker.name, case.own.noun);
    let [usual, other] = case.own.terms();
    let opening = match (borrowed.zip(lead.predicted[0]), lead.errors(case.own)) {
        (Some((source, own)), _) => format!(
            "Going by the labelled run ({source}), {name} puts accuracy on these unlabelled {noun}s at {}.",
            percent(own)
        ),
        (_, Some([error, blind])) => format!(
            "Without their labels, {name} misses the {other} conditions’ accuracy by {} points on average, where guessing {} would miss by {}.",
            number(100.0 * error, 1),
            if lead.is_fitted { "the mean of the others".into() } else { format!("the {usual} accuracy") },
            number(100.0 * blind, 1)
        ),
        _ => format!("{name} is {} on the {usual} {noun}s.", score(lead.marker.rows[0].1)),
    };
    format!("{opening} {}", lead.marker.verdict(case))
}

/// GdScore runs into the billions.
fn score(value: f64) -> String {
    if value < 1000.0 { number(value, 3) } else { format!("{value:.2e}") }
}

fn chart(case: &Case, estimates: &[Estimate]) -> Chart {
    if estimates[0].predicted[0].is_none() {
        return estimates[0].marker.chart(case);
    }
    let trace = |Estimate { marker, predicted, .. }: &Estimate| {
        let rows = marker.rows.iter().zip(predicted);
        dots(marker.name, rows.filter_map(|(row, own)| Some(point([row.2, (*own)?], case.title(row.0)))))
    };
    let (traces, upwards) = (estimates.iter().map(trace).collect(), shares("Predicted accuracy"));
    Chart::Plot(match case.own.is_labelled() {
        true => with_diagonal(
            plot("Predicted against true accuracy", [shares("True accuracy"), upwards], traces),
            "Exact",
        ),
        false => plot("Predicted accuracy", [shares("Same answer as unchanged"), upwards], traces),
    })
}

fn tables(case: &Case, estimates: &[Estimate]) -> Vec<brittle_base::figure::Table> {
    let fit = |estimate: &Estimate| {
        let (marker, errors) = (&estimate.marker, estimate.errors(case.own));
        vec![
            marker.name.into(),
            number(marker.line(None).and_then(Line::r_squared), 3),
            number(marker.spearman(), 3),
            marker.spearman_p().map_or("–".into(), p_value),
            share(errors.map(|[error, _]| error)),
            share(errors.map(|[_, blind]| blind)),
        ]
    };
    let row = |(index, &(place, _, share_held)): (usize, &(usize, f64, f64))| {
        let cell = |own: &Estimate| {
            let (value, predicted) = (own.marker.rows[index].1, own.predicted[index]);
            let score = score(value);
            predicted.map_or(score.clone(), |own| {
                if own == value { share(own) } else { format!("{score} → {}", share(own)) }
            })
        };
        [case.title(place), share(share_held)].into_iter().chain(estimates.iter().map(cell)).collect()
    };
    let note = format!(
        "Against {}, over the {} conditions, of which a correlation needs {MIN_CONDITIONS}. One with a p of 0.05 or more could be chance.",
        truth(case),
        case.own.terms()[1]
    );
    let columns: Vec<_> = ["Condition", case.own.measure()]
        .into_iter()
        .chain(estimates.iter().map(|own| own.marker.name))
        .collect();
    vec![
        table(
            "How well each estimate follows",
            &note,
            &["Estimate", "R²", "Rank correlation", "p", "Mean error", "Blind guess’s error"],
            estimates.iter().map(fit),
        ),
        table(
            "Estimates under each condition",
            "After an arrow is the accuracy that a score predicts.",
            &columns,
            estimates[0].marker.rows.iter().enumerate().map(row),
        ),
    ]
}

fn values(case: &Case, estimates: &[Estimate], sets: &Sets) -> serde_json::Value {
    let is_labelled = case.own.is_labelled();
    let estimate = |own: &Estimate| {
        let (marker, scores) = (&own.marker, Vec::from_iter(own.marker.rows.iter().map(|row| row.1)));
        let (r_squared, errors) = (marker.line(None).and_then(Line::r_squared), own.errors(case.own));
        let value = json!({"scores": scores, "predicted": own.predicted, "r_squared": r_squared, "spearman": marker.spearman(), "spearman_p": marker.spearman_p(), "mean_error": errors.map(|[error, _]| error), "blind_error": errors.map(|[_, blind]| blind)});
        (marker.name.to_lowercase(), value)
    };
    let condition = |(place, trials): &(usize, Trials)| {
        let key = if is_labelled { "accuracy" } else { "same_answer" };
        json!({"id": case.condition(*place), "n": trials.len(), key: case.own.share(trials)})
    };
    json!({"conditions": Vec::from_iter(sets.iter().map(condition)), "estimates": Map::from_iter(estimates.iter().map(estimate))})
}
