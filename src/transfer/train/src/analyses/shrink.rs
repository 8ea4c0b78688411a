//! Variance and overconfidence as the training set shrinks.

use brittle_base::figure::{Axis, Chart, Plot, Scale};
use brittle_base::format::percent;
use brittle_probes::show::{line, number, plot, point, share, shares, table};
use serde::Serialize;
use serde_json::json;

use super::{Analysis, Conclusion, commonest_line};
use crate::data::Domain;
use crate::gain::Grades;
use crate::recipe::Recipe;
use crate::scores::{Answer, accuracy, average};
use crate::study_run::StudyRun;

pub static SHRINK: Analysis = Analysis {
    id: "shrink",
    how_to_read: "Where confidence lies above accuracy, the model is surer than it should be. The lowest and \
        the highest draw show how much luck decides.",
    caveat: "For each held-out domain and size, training rows are drawn from the other domains five times, \
        and tested on up to 2,000 rows. Every figure is a mean over the domains.",
    sources: &[],
    examine,
};

/// The numbers of training rows to try.
const SIZES: [usize; 8] = [10, 20, 50, 100, 200, 500, 1000, 2000];
/// How often a training set of each size is drawn.
const DRAWS: u32 = 5;
/// The most rows of each domain that are tested.
const SAMPLE: usize = 2000;

/// How the models of the draws of one size fare.
#[derive(Serialize)]
struct SizeResult {
    rows: usize,
    accuracy: f64,
    confidence: f64,
    /// The standard deviation of the draws' accuracies.
    deviation: f64,
    lowest: f64,
    highest: f64,
}

impl SizeResult {
    fn in_domain(run: &StudyRun, domain: &Domain, rows: usize) -> Self {
        let pool = run.data.rows_outside(domain);
        let tested = run.sample(domain, SAMPLE);
        let mut accuracies = Vec::new();
        let mut confidences = Vec::new();
        for draw in 0..DRAWS {
            let recipe = Recipe { seed: run.study.seed.wrapping_add(draw), ..run.main_recipe() };
            let answers =
                run.fit(&recipe, &run.shuffled(&pool, recipe.seed, "shrink")[..rows]).answers(&tested);
            accuracies.push(accuracy(&answers));
            confidences.push(average(answers.iter().map(Answer::confidence)));
        }
        let mean = average(accuracies.iter().copied());
        let squares: f64 = accuracies.iter().map(|accuracy| (accuracy - mean).powi(2)).sum();
        Self {
            rows,
            accuracy: mean,
            confidence: average(confidences),
            deviation: (squares / f64::from(DRAWS - 1)).sqrt(),
            lowest: accuracies.iter().copied().fold(1.0, f64::min),
            highest: accuracies.iter().copied().fold(0.0, f64::max),
        }
    }

    /// Each figure's mean over the held-out domains.
    fn over_domains(run: &StudyRun, rows: usize) -> Self {
        let results: Vec<_> =
            run.data.domains.iter().map(|domain| Self::in_domain(run, domain, rows)).collect();
        let mean = |figure: fn(&Self) -> f64| average(results.iter().map(figure));
        Self {
            rows,
            accuracy: mean(|result| result.accuracy),
            confidence: mean(|result| result.confidence),
            deviation: mean(|result| result.deviation),
            lowest: mean(|result| result.lowest),
            highest: mean(|result| result.highest),
        }
    }

    fn deviation_in_points(&self) -> String {
        number(100.0 * self.deviation, 1)
    }

    fn sentence(&self) -> String {
        format!(
            "With {} training rows, the model is {} sure and {} right, give or take {} points.",
            self.rows,
            percent(self.confidence),
            percent(self.accuracy),
            self.deviation_in_points()
        )
    }

    fn cells(&self) -> Vec<String> {
        vec![self.rows.to_string(), share(self.accuracy), self.deviation_in_points(), share(self.confidence)]
    }
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let largest_domain = run.data.domains.iter().map(|domain| domain.rows.len()).fold(0, usize::max);
    let sizes = SIZES.into_iter().filter(|&size| size < run.data.rows.len() - largest_domain);
    let results: Vec<_> = sizes.map(|size| SizeResult::over_domains(run, size)).collect();
    let [first, .., last] = &results[..] else {
        return Err(format!("It needs over {} rows outside every domain.", SIZES[1]));
    };
    let trace = |label: &str, figure: fn(&SizeResult) -> f64| {
        line(
            label,
            results.iter().map(|result| point([result.rows as f64, figure(result)], share(figure(result)))),
        )
    };
    let traces = vec![
        trace("Accuracy", |result| result.accuracy),
        trace("Confidence", |result| result.confidence),
        trace("Lowest draw", |result| result.lowest),
        trace("Highest draw", |result| result.highest),
    ];
    let majority = run.majority(&Grades::of(&run.splits().held_out)).accuracy();
    let axes = [Axis::new("Training rows", Scale::Powers), shares("Accuracy and confidence")];
    Ok(Conclusion {
        statement: format!(
            "{} {} The commonest class gets {}.",
            first.sentence(),
            last.sentence(),
            percent(majority)
        ),
        chart: Chart::Plot(Plot {
            guide: commonest_line(majority, [first.rows, last.rows]),
            ..plot("Held-out accuracy against training rows", axes, traces)
        }),
        tables: vec![table(
            "With less data",
            "The deviation is in points, between draws.",
            &["Training rows", "Accuracy", "Deviation", "Confidence"],
            results.iter().map(SizeResult::cells),
        )],
        values: json!({"sizes": results, "majority": majority}),
    })
}
