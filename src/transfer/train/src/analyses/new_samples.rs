//! Accuracy against the number of labelled rows from the new domain.

use brittle_base::figure::{Axis, Chart, Plot, Scale, Table};
use brittle_base::format::{count, percent};
use brittle_probes::show::{doubt, line, plot, point, share, shares, table};
use serde_json::json;

use super::{Analysis, Conclusion, GAINS_NOTE, argmin, commonest_line, unless_clear};
use crate::data::Domain;
use crate::gain::{Gain, Grades};
use crate::methods::Fitted;
use crate::study_run::StudyRun;

pub static NEW_SAMPLES: Analysis = Analysis {
    id: "new-samples",
    how_to_read: "The steeper a line, the more that way of using them gains from each label. Every point is \
        tested on the same rows, of which none is trained on.",
    caveat: "Pooled training adds the rows to the other domains’. Fine-tuning goes on from the held-out \
        model: logistic regression with its penalty on the distance from that, and a network for 30 steps. \
        Without a time column, neighbouring rows of one person or day can make any gain look larger than it \
        is.",
    sources: &[],
    examine,
};

/// The numbers of labelled rows to try.
const SIZES: [usize; 6] = [0, 5, 10, 25, 50, 100];
/// The ways to use those rows, and their indices.
const WAYS: [&str; 3] = ["Pooled", "Fine-tuned", "New rows alone"];
const POOLED: usize = 0;
const FINE_TUNED: usize = 1;
const ALONE: usize = 2;

/// A held-out domain, whose labels become known a few at a time.
struct NewDomain<'a> {
    domain: &'a Domain,
    /// The model of the other domains.
    model: &'a Fitted<'a>,
    orders: Vec<Vec<usize>>,
}

impl NewDomain<'_> {
    /// Whether it has this many rows to learn from, and as many again to test on.
    fn has_room_for(&self, size: usize) -> bool {
        self.orders[0].len() >= 2 * size
    }
}

/// How each way fares with one number of labelled rows.
struct SizeResult {
    size: usize,
    /// One for each of [`WAYS`].
    grades: [Grades; 3],
    /// The gains of pooling and of fine-tuning over having no labelled row. With no such row, there are none.
    gains: Option<[Gain; 2]>,
}

impl SizeResult {
    /// No model can be made of no rows alone.
    fn accuracy(&self, way: usize) -> Option<f64> {
        (self.size > 0 || way != ALONE).then(|| self.grades[way].accuracy())
    }
}

/// The orders in which a domain's rows become known: by time, or one at random for each seed.
fn orders(run: &StudyRun, domain: &Domain) -> Vec<Vec<usize>> {
    let Some(time) = &run.data.time else {
        return run.seeds().map(|seed| run.shuffled(&domain.rows, seed, "new samples")).collect();
    };
    let mut rows: Vec<_> = domain.rows.iter().copied().filter(|&row| !time[row].is_nan()).collect();
    rows.sort_by(|&a, &b| time[a].total_cmp(&time[b]));
    vec![rows]
}

/// Every size is tested on the same rows: those that come after the `largest`.
fn measure(run: &StudyRun, domains: &[NewDomain], size: usize, largest: usize) -> SizeResult {
    let recipe = run.main_recipe();
    let mut grades = WAYS.map(|_| Grades::new(domains.len()));
    for (index, NewDomain { domain, model, orders }) in domains.iter().enumerate() {
        for order in orders {
            let labelled = &order[..size];
            let tested = &order[largest..];
            let answers_by_way = if size == 0 {
                WAYS.map(|_| model.answers(tested))
            } else {
                let pooled = [&run.data.rows_outside(domain), labelled].concat();
                [
                    run.fit(&recipe, &pooled).answers(tested),
                    model.answers_after(labelled, tested),
                    run.fit(&recipe, labelled).answers(tested),
                ]
            };
            for (grades, answers) in grades.iter_mut().zip(&answers_by_way) {
                grades.add(index, answers);
            }
        }
    }
    SizeResult { size, grades, gains: None }
}

/// Says which way is worst with the most labelled rows, and whether it is clearly behind both of the others.
fn worst_way(last: &SizeResult) -> String {
    let ways = [POOLED, FINE_TUNED, ALONE];
    // The gap at an index is between the two other ways.
    let mut gaps = ways.map(|way| Gain::of(&last.grades[(way + 1) % 3], &last.grades[(way + 2) % 3]));
    Gain::correct(&mut gaps);
    let worst = argmin(last.grades.iter().map(Grades::accuracy));
    let is_clear = ways.iter().all(|&way| way == worst || gaps[way].is_clear);
    let subject = ["Pooled training works", "Fine-tuning works", "The rows alone work"][worst];
    format!("{subject} worst{}.", doubt(is_clear))
}

fn statement(results: &[SizeResult], has_time: bool, majority: f64) -> String {
    let last = &results[results.len() - 1];
    let [pooled, tuned, alone] = last.grades.each_ref().map(|grades| percent(grades.accuracy()));
    let gains = last.gains.expect("the last size is not zero");
    let [pooled_doubt, tuned_doubt] = gains.map(|gain| unless_clear(gain.is_clear, " (no clear change)"));
    format!(
        "With {} {} rows of the new domain, accuracy goes from {} to {pooled} by pooled \
         training{pooled_doubt}, and to {tuned} by fine-tuning{tuned_doubt}. Those rows alone give {alone}. \
         {} The commonest class gets {}.",
        last.size,
        if has_time { "first" } else { "random" },
        percent(results[0].grades[POOLED].accuracy()),
        worst_way(last),
        percent(majority)
    )
}

fn chart(results: &[SizeResult], majority: f64) -> Chart {
    let trace = |way: usize| {
        let points = results.iter().filter_map(|result| {
            let accuracy = result.accuracy(way)?;
            Some(point([result.size as f64, accuracy], share(accuracy)))
        });
        line(WAYS[way], points)
    };
    let axes = [Axis::new("Labelled rows from the new domain", Scale::Numbers), shares("Accuracy")];
    Chart::Plot(Plot {
        guide: commonest_line(majority, [0, results[results.len() - 1].size]),
        ..plot("Accuracy against new labels", axes, (0..WAYS.len()).map(trace).collect())
    })
}

fn results_table(results: &[SizeResult]) -> Table {
    let cells = |result: &SizeResult| {
        let accuracies = (0..WAYS.len()).map(|way| share(result.accuracy(way)));
        let gains = result.gains.map(|gains| gains.map(Gain::in_points)).unwrap_or_default();
        [result.size.to_string()].into_iter().chain(accuracies).chain(gains).collect()
    };
    let columns = [&["Labelled rows"], &WAYS[..], &["Gain by pooling", "Gain by fine-tuning"]].concat();
    table("Mean accuracy", GAINS_NOTE, &columns, results.iter().map(cells))
}

fn examine(run: &StudyRun) -> Result<Conclusion, String> {
    let data = run.data;
    let new_domain = |(domain, model)| NewDomain { domain, model, orders: orders(run, domain) };
    let mut domains: Vec<_> = data.domains.iter().zip(run.held_out_models()).map(new_domain).collect();
    let suits_half = |&size: &usize| {
        2 * domains.iter().filter(|domain| domain.has_room_for(size)).count() >= domains.len()
    };
    let sizes: Vec<_> = SIZES.into_iter().filter(suits_half).collect();
    let [_, .., largest] = sizes[..] else { return Err("Too few rows have a time.".into()) };
    domains.retain(|domain| domain.has_room_for(largest));

    let mut results: Vec<_> = sizes.iter().map(|&size| measure(run, &domains, size, largest)).collect();
    let (unaided, aided) = results.split_first_mut().expect("there are two sizes");
    let before = &unaided.grades[POOLED];
    for result in aided.iter_mut() {
        result.gains = Some([POOLED, FINE_TUNED].map(|way| Gain::of(before, &result.grades[way])));
    }
    Gain::correct(aided.iter_mut().flat_map(|result| &mut result.gains).flatten());
    let majority = run.majority(before).accuracy();

    let mut statement = statement(&results, data.time.is_some(), majority);
    if domains.len() < data.domains.len() {
        let left_out = count(data.domains.len() - domains.len(), "domain");
        statement += &format!(" This leaves out {left_out} with under {} rows.", 2 * largest);
    }
    let accuracies = |way: usize| -> Vec<_> { results.iter().map(|result| result.accuracy(way)).collect() };
    let names: Vec<_> = domains.iter().map(|new| &new.domain.name).collect();
    Ok(Conclusion {
        statement,
        chart: chart(&results, majority),
        tables: vec![results_table(&results)],
        values: json!({
            "sizes": sizes,
            "by_time": data.time.is_some(),
            "domains": names,
            "pooled": accuracies(POOLED),
            "fine_tuned": accuracies(FINE_TUNED),
            "alone": accuracies(ALONE),
            "majority": majority,
        }),
    })
}
