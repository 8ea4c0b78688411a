//! One table for an experiment that was repeated on several data sets or seeds.

use brittle_base::figure::Table;
use serde::Serialize;

use crate::change::Verdict;
use crate::experiment::{Experiment, Subject};
use crate::metric::Metric;
use crate::summary::{ConditionSummary, Summary};

/// The most experiments in a batch, which has one for each data set and seed.
pub const MAX_EXPERIMENTS: usize = 200;

const NOTE: &str = "A perturbed row is over the items that were changed, and so is its “Unchanged”. A \
    change in a share is in points. A run’s verdicts allow for its conditions, but not for the number of \
    runs. Seeds can share items, so their spread is no confidence interval. Unfinished runs are left out.";

/// Each condition of each model on each data set, over the seeds.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Overview {
    pub rows: Vec<OverviewRow>,
    /// The same as text.
    pub table: Table,
}

/// One condition of one model on one data set.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct OverviewRow {
    /// The data's name.
    pub data: String,
    /// The model's id.
    pub model: String,
    /// The condition's id.
    pub condition: String,
    /// The id of the metric.
    pub metric: &'static str,
    /// The seeds whose runs are finished and scored something under the condition.
    pub seeds: Vec<u32>,
    /// The metric over those.
    pub value: Spread,
    /// What guessing earns, on average.
    pub chance: Option<f64>,
    /// The metric on the same items when they are unchanged, on average; absent for the baseline itself.
    pub baseline: Option<f64>,
    /// The change from the baseline; absent for the baseline itself.
    pub delta: Option<Spread>,
    /// The seeds at which the change was a clear rise.
    pub clear_rises: usize,
    /// The seeds at which it was a clear fall.
    pub clear_falls: usize,
}

/// How a figure varies from seed to seed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    pub mean: f64,
    /// The sample standard deviation; absent for one seed.
    pub sd: Option<f64>,
    /// The least value and the greatest.
    pub range: [f64; 2],
}

impl Spread {
    /// Absent without values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<_> = values.into_iter().collect();
        let range = [values.iter().copied().reduce(f64::min)?, values.iter().copied().reduce(f64::max)?];
        let mean = values.iter().sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        let sd = (values.len() > 1).then(|| (squares / (values.len() - 1) as f64).sqrt());
        Some(Self { mean, sd, range })
    }
}

impl Overview {
    /// The overview of a batch's summaries, of which there must be at least one. Unfinished runs are left
    /// out, since a mean would give their few items as much weight as a whole run.
    pub fn of<S: Subject, A>(summaries: &[&Summary<S, A>]) -> Self {
        let without_seed = |summary: &Summary<S, A>| Experiment { seed: 0, ..summary.experiment.clone() };
        let mut groups: Vec<Vec<&Summary<S, A>>> = Vec::new();
        for &summary in summaries.iter().filter(|summary| summary.progress().is_none()) {
            match groups.iter_mut().find(|group| without_seed(group[0]) == without_seed(summary)) {
                Some(group) => group.push(summary),
                None => groups.push(vec![summary]),
            }
        }
        let (mut rows, mut cells) = (Vec::new(), Vec::new());
        for group in groups {
            let experiment = &group[0].experiment;
            let model = format!("{}{}", experiment.model.name(), experiment.precision.suffix());
            for (index, condition) in group[0].conditions.iter().enumerate() {
                let Some(row) = OverviewRow::of(&group, index) else { continue };
                cells.push(row.cells(&model, condition));
                rows.push(row);
            }
        }
        let columns = [
            "Data",
            "Model",
            "Condition",
            "Seeds",
            "Measure",
            "Unchanged",
            "Mean",
            "Range",
            "Chance",
            "Mean change",
            "Its range",
            "Clear",
        ];
        let table = Table {
            title: "All data sets and seeds".into(),
            note: NOTE.into(),
            ..Table::untitled(columns, cells)
        };
        Self { rows, table }
    }
}

impl OverviewRow {
    /// The condition with this index, over summaries that differ only in their seed.
    fn of<S: Subject, A>(summaries: &[&Summary<S, A>], index: usize) -> Option<Self> {
        let is_scored = |summary: &&&Summary<S, A>| summary.conditions[index].estimate().is_some();
        let scored = || summaries.iter().filter(is_scored);
        let rows = || scored().map(|summary| &summary.conditions[index]);
        let changes = || rows().filter_map(|row| row.change.as_ref());
        let first = summaries[0];
        Some(Self {
            data: first.experiment.data.name.clone(),
            model: first.experiment.model.id.clone(),
            condition: first.conditions[index].id.clone(),
            metric: first.metric().id,
            seeds: scored().map(|summary| summary.experiment.seed).collect(),
            value: Spread::of(rows().filter_map(|row| Some(row.estimate()?.value)))?,
            chance: Spread::of(rows().filter_map(|row| row.chance)).map(|spread| spread.mean),
            baseline: Spread::of(changes().map(|change| change.before)).map(|spread| spread.mean),
            delta: Spread::of(changes().map(|change| change.delta)),
            clear_rises: changes().filter(|change| change.verdict() == Verdict::Rise).count(),
            clear_falls: changes().filter(|change| change.verdict() == Verdict::Fall).count(),
        })
    }

    fn cells(&self, model: &str, condition: &ConditionSummary) -> [String; 12] {
        let metric = condition.metric;
        let range = |spread: Spread, format| spread.sd.map(|_| metric.format_interval(spread.range, format));
        let clear = match (self.clear_rises, self.clear_falls) {
            (0, 0) => "never".into(),
            (rises, 0) => format!("rise in {rises}"),
            (0, falls) => format!("fall in {falls}"),
            (rises, falls) => format!("rise in {rises}, fall in {falls}"),
        };
        [
            self.data.clone(),
            model.into(),
            condition.title(),
            self.seeds.len().to_string(),
            metric.label.into(),
            self.baseline.map(|baseline| metric.format_finely(baseline)).unwrap_or_default(),
            metric.format_finely(self.value.mean),
            range(self.value, Metric::format_finely).unwrap_or_default(),
            self.chance.map(|chance| metric.format_finely(chance)).unwrap_or_default(),
            self.delta.map(|delta| metric.format_change(delta.mean)).unwrap_or_default(),
            self.delta.and_then(|delta| range(delta, Metric::format_change)).unwrap_or_default(),
            self.delta.map(|_| clear).unwrap_or_default(),
        ]
    }
}
