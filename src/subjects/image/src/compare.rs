//! Several runs side by side, ranked.

use std::collections::BTreeMap;

use brittle_core::figure::{Figure, MAX_SERIES, Series, Shape, Share, Table};
use brittle_core::format::{count, p_value, percent, points, range};
use brittle_core::order::sort;
use brittle_core::report::Change;
use brittle_core::result::BASELINE_LABEL;
use brittle_core::stats::Paired;
use brittle_pixels::perturb::Perturbation;
use serde::Serialize;

use crate::report::{table, with_interval};
use crate::result::{PhotoResult, trial_ids};
use crate::run::Run;

/// Runs on one chart.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The result in a sentence.
    pub finding: String,
    /// The runs' names, the best first: by augmented validation if all have it, and else by their mean
    /// over the perturbed conditions that all have.
    pub ranking: Vec<String>,
    /// The score under each perturbation, with a series for each run.
    pub figure: Figure,
    /// The ranking with its figures.
    pub table: Table,
    /// Each run against the first, condition by condition.
    pub differences: Table,
    /// The tests behind that table.
    pub tests: Vec<Difference>,
    /// What each run was, and any reason not to take it at face value.
    pub notes: Vec<String>,
}

/// A run against the first, under one condition, on the images that both scored.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The run's index.
    pub run: usize,
    /// The condition's id.
    pub condition: String,
    /// Images.
    pub n: usize,
    /// With Holm's correction over all differences.
    #[serde(flatten)]
    pub change: Change,
}

/// Why runs cannot be compared.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CompareError {
    #[error("A comparison takes 2 to {MAX_SERIES} runs, not {0}.")]
    Count(usize),
    #[error("Runs with labels cannot be compared with runs without them.")]
    Labels,
    #[error("Without labels, runs can be compared only under a change that all of them ran.")]
    Unshared,
}

/// A different name for each run.
pub fn names(runs: &[&Run]) -> Vec<String> {
    let name = |run: &Run| run.experiment.model.name().to_owned();
    let is_shared = |own: &Run| runs.iter().filter(|run| name(run) == name(own)).count() > 1;
    (1..)
        .zip(runs)
        .map(|(number, run)| if is_shared(run) { format!("{}, run {number}", name(run)) } else { name(run) })
        .collect()
}

/// Compares runs on the conditions that all of them have.
pub fn compare(runs: &[&Run]) -> Result<Comparison, CompareError> {
    if !(2..=MAX_SERIES).contains(&runs.len()) {
        return Err(CompareError::Count(runs.len()));
    }
    // Only a result shows whether the data has labels.
    let started = || runs.iter().filter(|run| !run.results.is_empty());
    let (names, measure) = (names(runs), started().next().unwrap_or(&runs[0]).measure());
    if started().any(|run| run.measure() != measure) {
        return Err(CompareError::Labels);
    }
    let ids: Vec<_> = runs.iter().map(|run| trial_ids(&run.conditions())).collect();
    let shared: Vec<&String> = ids[0].iter().filter(|id| ids.iter().all(|own| own.contains(id))).collect();
    if shared.len() == 1 && started().any(|run| !run.is_labelled()) {
        return Err(CompareError::Unshared);
    }
    let place = |run: usize, id: &String| ids[run].iter().position(|own| own == id).expect("it is shared");
    let share = |run: usize, wanted: &[&String]| {
        runs[run].share(&Vec::from_iter(wanted.iter().map(|id| place(run, id))))
    };
    let groups: Vec<_> = shared.chunk_by(|a, b| a.split('/').next() == b.split('/').next()).collect();

    let is_augmented = runs.iter().all(|run| run.swept("augment").is_some());
    let (criterion, ranked_by): (_, Vec<_>) = match &shared[1..] {
        all if is_augmented => {
            ("augmented validation", all.iter().copied().filter(|id| id.starts_with("augment/")).collect())
        }
        [] => ("its unchanged score", shared.clone()),
        all => ("its mean over the changes", all.to_vec()),
    };
    let value = |share: Option<Share>| share.map_or(f64::NEG_INFINITY, |share| share.value);
    let mut order: Vec<_> = (0..runs.len()).collect();
    sort(&mut order, |&a, &b| value(share(b, &ranked_by)).total_cmp(&value(share(a, &ranked_by))));

    // An image is a win for the run that is right under more of the conditions: a sign test.
    let against = |[first, second]: [usize; 2], wanted: &[&String]| {
        let mut paired = Paired::default();
        let places = [first, second].map(|run| Vec::from_iter(wanted.iter().map(|id| place(run, id))));
        for both in pair(runs[first], runs[second]) {
            let counted = (0..wanted.len()).filter(|&at| {
                runs[first].counts(both[0], places[0][at]) && runs[second].counts(both[1], places[1][at])
            });
            let [a, b] =
                [0, 1].map(|side| counted.clone().filter(|&at| both[side].holds(places[side][at])).count());
            if counted.count() > 0 {
                paired.add(a > b, b > a);
            }
        }
        Some((paired.n, Change::of(paired)?))
    };
    // The first was picked for being best, so the correction is over every pair. Its own pairs come first.
    let pairs = (0..runs.len()).flat_map(|a| (a + 1..runs.len()).map(move |b| [a, b]));
    let mut behind: Vec<_> =
        pairs.map(|pair| Some(against(pair.map(|rank| order[rank]), &ranked_by)?.1)).collect();
    Change::adjust(behind.iter_mut().flatten());
    let is_behind = |change: &Change| change.is_clear() && change.delta < 0.0;
    let lead = match &behind[0] {
        Some(change) if is_behind(change) => {
            format!("clearly ahead of {}", names[order[1]])
        }
        Some(_) => format!("but its lead over {} could be luck", names[order[1]]),
        None => format!("but it did not get the same images as {}, so they are not tested", names[order[1]]),
    };
    let finding = share(order[0], &ranked_by).map_or("No image has a score.".into(), |best| {
        let so_far = if started().all(|run| run.is_complete()) { "" } else { "So far, " };
        format!(
            "{so_far}{} ranks first by {criterion}, with {}, {lead}.",
            names[order[0]],
            percent(best.value)
        )
    });
    let row = |(rank, &run): (usize, &usize)| {
        let cell = |wanted| share(run, wanted).map(with_interval).unwrap_or_default();
        let change = rank.checked_sub(1).and_then(|rank| behind[rank].as_ref());
        let standing = |change| if is_behind(change) { "clearly behind" } else { "could be luck" };
        let (images, answers) = (runs[run].scored().count().to_string(), runs[run].answers.len().to_string());
        vec![
            format!("{}. {}", rank + 1, names[run]),
            images,
            answers,
            cell(&shared[..1]),
            cell(&ranked_by),
            change.map(|change| p_value(change.p_holm)).unwrap_or_default(),
            change.map(standing).unwrap_or_default().into(),
        ]
    };
    let note = format!(
        "Each is ranked by {criterion}. The test is a sign test against the first, on the images that both scored, allowing for every pair of runs. Runs that choose among different classes do not have the same task."
    );
    let ranking = table(
        "Models ranked",
        &note,
        &["Model", "Images", "Classes", BASELINE_LABEL, "Ranked by", "Holm p", "Verdict"],
        order.iter().enumerate().map(row),
    );

    let tested = (1..runs.len()).flat_map(|run| shared.iter().map(move |&id| (run, id)));
    let test = |(run, id): (usize, &String)| {
        against([0, run], &[id]).map(|(n, change)| Difference { run, condition: id.clone(), n, change })
    };
    let mut tests: Vec<_> = tested.filter_map(test).collect();
    Change::adjust(tests.iter_mut().map(|test| &mut test.change));
    let row = |Difference { run, condition, change, .. }: &Difference| {
        vec![
            condition.clone(),
            names[*run].clone(),
            points(change.delta),
            range(change.interval, points),
            p_value(change.p_holm),
            change.verdict().label().into(),
        ]
    };
    let note = format!("A difference is from {}, on the images that both runs scored.", names[0]);
    let differences = table(
        "Runs compared",
        &note,
        &["Condition", "Run", "Difference, points", "95% interval", "Holm p", "Verdict"],
        tests.iter().map(row),
    );

    let category = |ids: &&[&String]| match ids[0]
        .split_once('/')
        .and_then(|(id, level)| Some((Perturbation::find(id)?, level)))
    {
        None => BASELINE_LABEL.into(),
        Some((known, level)) if ids.len() == 1 => format!("{} ({} {level})", known.label, known.setting),
        Some((known, _)) => format!("{} (mean of {})", known.label, count(ids.len(), "level")),
    };
    let series = |(run, name): (usize, &String)| Series {
        label: name.clone(),
        values: groups.iter().map(|ids| share(run, ids)).collect(),
    };
    let figure = Figure {
        id: "comparison".into(),
        title: format!("{measure} of each model under each change"),
        note: "Each bar is over the images that its run scored.".into(),
        shape: Shape::Bars,
        category_name: "Change".into(),
        value_name: measure.into(),
        categories: groups.iter().map(category).collect(),
        series: names.iter().enumerate().map(series).collect(),
        reference: None,
    };
    Ok(Comparison {
        finding,
        ranking: order.iter().map(|&run| names[run].clone()).collect(),
        figure,
        table: ranking,
        differences,
        tests,
        notes: runs.iter().flat_map(|run| notes(run)).collect(),
    })
}

fn notes(run: &Run) -> Vec<String> {
    let summary = run.summary("");
    let warnings = summary
        .warnings
        .iter()
        .map(|warning| format!("{}: {}", run.experiment.model.name(), warning.message));
    [format!("{}.", summary.caption)].into_iter().chain(warnings).collect()
}

/// The images that both runs scored, if they are of the same data.
fn pair<'a>(first: &'a Run, second: &'a Run) -> Vec<[&'a PhotoResult; 2]> {
    let is_same = first.experiment.data.sha256 == second.experiment.data.sha256;
    let by_id: BTreeMap<_, _> =
        first.scored().filter(|_| is_same).map(|result| (&result.item, result)).collect();
    second.scored().filter_map(|own| Some([*by_id.get(&own.item)?, own])).collect()
}

/// Whether labelled runs stand beside unlabelled ones for their probes' sake. Those cannot be compared.
pub fn is_for_estimates(runs: &[&Run]) -> bool {
    let has = |is_labelled| {
        runs.iter().any(|run| run.is_labelled() == is_labelled && !run.experiment.probes.is_empty())
    };
    has(true) && has(false)
}
