//! Several runs side by side: the models of one experiment, or reports made apart.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::experiment::{Experiment, ExperimentError};
use crate::export::{Saved, verdict};
use crate::figure::{Figure, MAX_SERIES, Series, Shape, Share, Table, null};
use crate::format::{count, p_value, percent, points, range};
use crate::report::{Change, ConditionSummary, Summary};
use crate::result::ItemResult;
use crate::stats::Paired;

/// Runs on one chart, with each tested against the first.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Comparison {
    /// The result in a sentence.
    pub finding: String,
    /// What differs between the runs apart from the model, which cannot be paired, and which mislead.
    pub notes: Vec<String>,
    /// Accuracy by condition, with a series for each run.
    pub figure: Figure,
    /// A row for each condition of each run.
    pub table: Table,
    /// The tests behind the table.
    pub differences: Vec<Difference>,
}

/// A run against the first, under one condition, on the items that both scored.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// The run's index.
    pub run: usize,
    /// The condition's index among the figure's categories.
    pub category: usize,
    /// The condition's id.
    pub condition: String,
    /// Items.
    pub n: usize,
    /// From the first run's accuracy to its own. Holm's correction is over all differences.
    #[serde(flatten)]
    pub change: Change,
}

/// Why runs cannot be compared.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum CompareError {
    #[error("A comparison takes 2 to {MAX_SERIES} runs, not {0}.")]
    Count(usize),
    #[error(transparent)]
    Experiment(#[from] ExperimentError),
}

/// Something that experiments can differ in, and an experiment's value in words.
type Facet = (&'static str, fn(&Experiment) -> String);

const MODEL: [Facet; 2] = [
    ("model", |own| own.model.id.clone()),
    ("revision", |own| format!("revision {:.7}", own.model.revision)),
];
const SETUP: [Facet; 6] = [
    ("data", |own| format!("{} #{:.7}", own.data.name, own.data.sha256)),
    ("scoring", |own| format!("by {}", own.prompt.scoring.label())),
    ("chat template", |own| if own.prompt.chat_template { "chat template" } else { "no template" }.into()),
    ("examples", |own| count(shots_run(own), "example")),
    ("seed", |own| format!("seed {}", own.seed)),
    ("number of questions", |own| {
        own.limit.map_or("all questions".into(), |n| count(n as usize, "question"))
    }),
];

/// A run that was stored before the corrections had only the examples that it asked for.
fn shots_run(experiment: &Experiment) -> usize {
    if experiment.is_before_corrections() {
        experiment.prompt.shots as usize
    } else {
        crate::plan::shots(experiment)
    }
}

/// A different name for each run: its model's, with as much else as it takes.
pub fn names(experiments: &[&Experiment]) -> Vec<String> {
    let mut names: Vec<_> =
        experiments.iter().map(|own| format!("{}{}", own.model.name(), own.precision.suffix())).collect();
    let mut part = |value: &dyn Fn(usize) -> String| {
        let all = 0..names.len();
        let helps = |a: usize| all.clone().any(|b| names[a] == names[b] && value(a) != value(b));
        let name = |a: usize| if helps(a) { format!("{}, {}", names[a], value(a)) } else { names[a].clone() };
        names = all.clone().map(name).collect();
    };
    for (_, value) in MODEL.iter().chain(&SETUP) {
        part(&|index| value(experiments[index]));
    }
    part(&|index| format!("run {}", index + 1));
    names
}

/// Compares runs. Two are paired if they have the same data and one has all the items of the other.
pub fn compare(runs: &[Saved]) -> Result<Comparison, CompareError> {
    if !(2..=MAX_SERIES).contains(&runs.len()) {
        return Err(CompareError::Count(runs.len()));
    }
    let names = names(&runs.iter().map(|run| &run.experiment).collect::<Vec<_>>());
    let summaries = runs.iter().map(|run| run.summary("")).collect::<Result<Vec<_>, _>>()?;
    let mut conditions: Vec<&ConditionSummary> = Vec::new();
    for own in summaries.iter().flat_map(|summary| &summary.conditions) {
        if !conditions.iter().any(|known| is_same(known, own)) {
            conditions.push(own);
        }
    }

    let (mut notes, mut differences) = (Vec::new(), Vec::new());
    for run in 1..runs.len() {
        let pairs = pair(&runs[0], &runs[run]);
        notes.extend(note([&runs[0], &runs[run]], [&names[0], &names[run]], pairs.is_some()));
        let is_shared = |like| row(&summaries[0], like).and(row(&summaries[run], like)).is_some();
        for (category, like) in conditions.iter().enumerate().filter(|(_, like)| is_shared(like)) {
            let mut paired = Paired::default();
            for both in pairs.iter().flatten() {
                if let [Some(first), Some(own)] =
                    both.map(|result| result.answers(&like.id).and_then(verdict))
                {
                    paired.add(first, own);
                }
            }
            let (condition, n) = (like.id.clone(), paired.n);
            differences.extend(Change::of(paired).map(|change| Difference {
                run,
                category,
                condition,
                n,
                change,
            }));
        }
    }
    Change::adjust(differences.iter_mut().map(|difference| &mut difference.change));
    for (summary, name) in summaries.iter().zip(&names) {
        notes.extend(summary.progress().map(|progress| format!("{name} finished {progress}.")));
        let misleads = summary
            .warnings
            .iter()
            .filter(|warning| ["stuck", "majority", "corrected"].contains(&&*warning.id));
        notes.extend(misleads.map(|warning| format!("{name}: {}", warning.message)));
    }

    let series = |(summary, name): (&Summary, &String)| Series {
        label: name.clone(),
        values: conditions.iter().map(|like| row(summary, like).and_then(Share::of_condition)).collect(),
    };
    let figure = Figure {
        id: "comparison".into(),
        title: "Accuracy of each run under each condition".into(),
        note: scope(&summaries, &names),
        shape: Shape::Bars,
        category_name: "Condition".into(),
        value_name: "Accuracy".into(),
        categories: conditions.iter().map(|like| like.title()).collect(),
        series: summaries.iter().zip(&names).map(series).collect(),
        reference: null(&summaries[0], summaries.iter().flat_map(|summary| &summary.conditions)),
    };
    let table = table(&conditions, &summaries, &names, &differences);
    let finding = format!("{}{}", lead(&summaries, &names), finding(&figure, &differences));
    Ok(Comparison { finding, notes, figure, table, differences })
}

/// The data of each run, and the fewest and the most questions behind its bars.
fn scope(summaries: &[Summary], names: &[String]) -> String {
    let scope = |summary: &Summary| {
        let sizes = || summary.conditions.iter().map(|row| row.n).filter(|&n| n > 0);
        let [fewest, most] = [sizes().min(), sizes().max()].map(Option::unwrap_or_default);
        let from = if fewest < most { format!("{fewest} to ") } else { String::new() };
        format!("{from}{} of {}", count(most, "question"), summary.experiment.data.label())
    };
    let mut scopes: Vec<_> = summaries.iter().map(scope).collect();
    if scopes.iter().all(|scope| *scope == scopes[0]) {
        scopes.truncate(1);
    } else {
        scopes.iter_mut().zip(names).for_each(|(scope, name)| *scope += &format!(" for {name}"));
    }
    format!("Each bar is over the questions that its run scored under that condition: {}.", scopes.join("; "))
}

/// What must be known before the finding: that a run is unfinished, or that its model is stuck.
fn lead(summaries: &[Summary], names: &[String]) -> String {
    let so_far = if summaries.iter().any(|summary| summary.progress().is_some()) { "So far: " } else { "" };
    let is_stuck =
        |(summary, _): &(&Summary, &String)| summary.warnings.iter().any(|warning| warning.id == "stuck");
    let stuck: Vec<_> = summaries.iter().zip(names).filter(is_stuck).map(|(_, name)| name.as_str()).collect();
    if stuck.is_empty() {
        return so_far.into();
    }
    let verb = if stuck.len() == 1 { "is" } else { "are each" };
    format!(
        "{so_far}{} {verb} stuck on one letter, so score by option text to compare what the models know. ",
        stuck.join(" and ")
    )
}

/// One id with other settings is another condition.
fn is_same(a: &ConditionSummary, b: &ConditionSummary) -> bool {
    a.id == b.id && a.method == b.method
}

fn row<'a>(summary: &'a Summary, like: &ConditionSummary) -> Option<&'a ConditionSummary> {
    summary.conditions.iter().find(|own| is_same(own, like))
}

fn pair<'a>(first: &'a Saved, second: &'a Saved) -> Option<Vec<[&'a ItemResult; 2]>> {
    let by_id: BTreeMap<_, _> = first.results.iter().map(|result| (&result.item, result)).collect();
    let pairs: Vec<_> = second.results.iter().filter_map(|own| Some([*by_id.get(&own.item)?, own])).collect();
    let is_nested = pairs.len() == first.results.len().min(second.results.len());
    (first.experiment.data.sha256 == second.experiment.data.sha256 && is_nested).then_some(pairs)
}

fn note(runs: [&Saved; 2], [first, second]: [&String; 2], is_paired: bool) -> Option<String> {
    let [a, b] = runs.map(|run| &run.experiment);
    // The same data may go by two names.
    let facets = SETUP.iter().skip(usize::from(a.data.sha256 == b.data.sha256));
    let facets = facets.filter(|(_, value)| value(a) != value(b));
    let mut parts: Vec<_> =
        facets.map(|(name, value)| format!("{name} ({}; {})", value(a), value(b))).collect();
    parts.extend((a.model != b.model && a.precision != b.precision).then(|| "precision".into()));
    parts.extend((a.perturbations != b.perturbations).then(|| "perturbations or their settings".into()));
    let differ = (!parts.is_empty()).then(|| format!("differ in {}", parts.join(", ")));
    let unpaired = "did not get the same questions, so they are not tested against each other";
    match (differ, is_paired) {
        (None, true) => None,
        (None, false) => Some(format!("{first} and {second} {unpaired}.")),
        (Some(differ), true) => Some(format!("{first} and {second} {differ}.")),
        (Some(differ), false) => Some(format!("{first} and {second} {differ}. They {unpaired}.")),
    }
}

fn table(
    conditions: &[&ConditionSummary],
    summaries: &[Summary],
    names: &[String],
    differences: &[Difference],
) -> Table {
    let mut columns = vec!["Condition", "Run", "Questions", "Accuracy"];
    if !differences.is_empty() {
        columns.extend(["Pairs", "Difference, points", "95% interval", "Holm p"]);
    }
    let mut rows = Vec::new();
    for (category, like) in conditions.iter().enumerate() {
        for (run, own) in summaries.iter().enumerate().filter_map(|(run, all)| Some((run, row(all, like)?))) {
            let mut cells = vec![
                own.title(),
                names[run].clone(),
                own.n.to_string(),
                own.accuracy.map(percent).unwrap_or_default(),
            ];
            if let Some(own) = differences.iter().find(|own| (own.run, own.category) == (run, category)) {
                cells.extend([
                    own.n.to_string(),
                    points(own.change.delta),
                    range(own.change.interval, points),
                    p_value(own.change.p_holm),
                ]);
            }
            cells.resize(columns.len(), String::new());
            rows.push(cells);
        }
    }
    let note = format!("A difference is from {}, on the questions that both runs scored.", names[0]);
    let note = if differences.is_empty() { "No runs could be paired.".into() } else { note };
    Table {
        title: "Runs compared".into(),
        note,
        columns: columns.into_iter().map(String::from).collect(),
        rows,
    }
}

fn finding(figure: &Figure, differences: &[Difference]) -> String {
    let (name, all) = (|run: usize| &figure.series[run].label, count(differences.len(), "paired difference"));
    let clear = || differences.iter().filter(|difference| difference.change.is_clear());
    match clear().max_by(|a, b| a.change.delta.abs().total_cmp(&b.change.delta.abs())) {
        Some(largest) => format!(
            "{} scored {:.1} points {} than {} under “{}”. That is the largest clear gap; {} of {all} cannot be put down to luck.",
            name(largest.run),
            largest.change.delta.abs() * 100.0,
            if largest.change.delta > 0.0 { "higher" } else { "lower" },
            name(0),
            figure.categories[largest.category],
            clear().count(),
        ),
        None if differences.is_empty() => {
            "These runs cannot be paired, so they stand side by side without a test.".into()
        }
        None => {
            let largest = differences.iter().rev().max_by_key(|difference| difference.change.net_flips());
            let unsettled = largest.and_then(|Difference { run, category, n, change, .. }| {
                let pairs = Paired { n: *n, kept: 0, gained: change.gained, lost: change.lost };
                Some(format!(
                    " The largest is {} points for {} under “{}”, on {}; about {} would settle it.",
                    points(change.delta),
                    name(*run),
                    figure.categories[*category],
                    count(*n, "question"),
                    count(pairs.items_to_settle(differences.len())?, "question"),
                ))
            });
            let unsettled = unsettled.unwrap_or_default();
            format!(
                "No run differs clearly from {}: every paired difference could be luck.{unsettled}",
                name(0)
            )
        }
    }
}
