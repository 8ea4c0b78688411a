//! The sentences and the table of a comparison.

use brittle_base::figure::Table;
use brittle_base::format::{count, p_value, significant};

use super::{Compared, Difference, NamedRun};
use crate::metric::Metric;
use crate::summary::{ConditionSummary, plural_heading};

/// The warnings that make a run's bars misleading.
const MISLEADING: [&str; 3] = ["stuck", "majority", "corrected"];

/// Says if a run is unfinished, or should not be taken at face value.
pub(super) fn caveats<S: Compared>(NamedRun { name, summary, .. }: &NamedRun<S>) -> Vec<String> {
    let unfinished = summary.progress().map(|progress| format!("{name} finished {progress}."));
    let misleading = summary.warnings.iter().filter(|warning| MISLEADING.contains(&&*warning.id));
    unfinished.into_iter().chain(misleading.map(|warning| format!("{name}: {}", warning.message))).collect()
}

/// The data of each run, and the fewest and the most items behind its bars.
pub(super) fn scope<S: Compared>(runs: &[NamedRun<S>]) -> String {
    let scope_of = |NamedRun { summary, .. }: &NamedRun<S>| {
        let sizes = || summary.conditions.iter().map(|row| row.n).filter(|&n| n > 0);
        let [fewest, most] = [sizes().min(), sizes().max()].map(Option::unwrap_or_default);
        let from = if fewest < most { format!("{fewest} to ") } else { String::new() };
        format!("{from}{} of {}", count(most, S::NOUN), S::data_label(&summary.experiment.data))
    };
    let mut scopes: Vec<_> = runs.iter().map(scope_of).collect();
    if scopes.iter().all(|scope| *scope == scopes[0]) {
        scopes.truncate(1);
    } else {
        scopes.iter_mut().zip(runs).for_each(|(scope, run)| *scope += &format!(" for {}", run.name));
    }
    format!(
        "Each bar is over the {}s that its run scored under that condition: {}.",
        S::NOUN,
        scopes.join("; ")
    )
}

pub(super) fn table<S: Compared>(
    runs: &[NamedRun<S>],
    metric: &Metric,
    conditions: &[&ConditionSummary],
    differences: &[Difference],
) -> Table {
    let mut columns = vec!["Condition".into(), "Run".into(), plural_heading(S::NOUN), metric.label.into()];
    let mut note = "No runs could be paired.".into();
    if !differences.is_empty() {
        columns.extend(
            ["Pairs", &metric.change_heading("Difference"), "95% interval", "Holm p"].map(String::from),
        );
        note = format!("A difference is from {}, on the {}s that both runs scored.", runs[0].name, S::NOUN);
    }
    let mut rows = Vec::new();
    for (category, condition) in conditions.iter().enumerate() {
        for (index, run) in runs.iter().enumerate() {
            let Some(row) = run.row_like(condition) else { continue };
            let value = row.estimate().map(|estimate| metric.format(estimate.value)).unwrap_or_default();
            let mut cells = vec![row.title(), run.name.clone(), row.n.to_string(), value];
            let tested = differences.iter().find(|test| (test.run, test.category) == (index, category));
            if let Some(Difference { n, change, .. }) = tested {
                cells.extend([
                    n.to_string(),
                    metric.format_change(change.delta),
                    metric.format_interval(change.interval, Metric::format_change),
                    p_value(change.p_holm),
                ]);
            }
            cells.resize(columns.len(), String::new());
            rows.push(cells);
        }
    }
    Table { title: "Runs compared".into(), note, columns, rows }
}

/// States the largest clear gap, or else what it would take to see one.
pub(super) fn finding<S: Compared>(runs: &[NamedRun<S>], differences: &[Difference]) -> String {
    if differences.is_empty() {
        return "These runs cannot be paired, so they stand side by side without a test.".into();
    }
    let first = &runs[0].name;
    let clear = || differences.iter().filter(|difference| difference.change.is_clear());
    let largest = clear().max_by(|a, b| a.change.delta.abs().total_cmp(&b.change.delta.abs()));
    let Some(Difference { run, title, change, .. }) = largest else {
        let unsettled = unsettled(runs, differences).unwrap_or_default();
        return format!(
            "No run differs clearly from {first}: every paired difference could be luck.{unsettled}"
        );
    };
    let size = change.delta.abs();
    format!(
        "{} scored {} {} than {first} under “{title}”. That is the largest clear gap; {} of {} cannot be \
         put down to luck.",
        runs[*run].name,
        if change.metric.is_share { format!("{:.1} points", size * 100.0) } else { significant(size) },
        if change.delta > 0.0 { "higher" } else { "lower" },
        clear().count(),
        count(differences.len(), "paired difference"),
    )
}

/// A sentence, after a space, on how many items would settle the largest of the differences.
fn unsettled<S: Compared>(runs: &[NamedRun<S>], differences: &[Difference]) -> Option<String> {
    let largest = differences.iter().rev().max_by_key(|difference| difference.change.net_flips());
    let Difference { run, title, n, change, .. } = largest?;
    Some(format!(
        " The largest is {} points for {} under “{title}”, on {}; about {} would settle it.",
        change.metric.format_change(change.delta),
        runs[*run].name,
        count(*n, S::NOUN),
        count(change.items_to_settle(*n, differences.len())?, S::NOUN),
    ))
}
