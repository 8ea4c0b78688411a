//! The sheet of results, which has a row for each condition and for each further paired test.

use brittle_base::csv::CsvWriter;
use brittle_base::figure::Share;
use brittle_base::stats::wilson;

use super::Exported;
use crate::change::{Change, Verdict};
use crate::compare::{CompareError, Comparison, compare_if_several, names};
use crate::condition::Condition;
use crate::metric::{ACCURACY, Aggregate, Metric};
use crate::probe::RepairRow;
use crate::report::SummaryOf;
use crate::run::Run;
use crate::summary::ConditionSummary;

/// A paired test that is no condition against the baseline, such as that of a repair.
pub struct FurtherTest {
    /// What it compares: `repair`, `remaining` or `comparison`.
    pub kind: &'static str,
    /// It stands in the column of conditions.
    pub id: String,
    /// The same in words.
    pub label: String,
    pub n: usize,
    pub change: Change,
}

/// The sheet of results as it is written. Shares run from 0 to 1.
pub struct ResultsCsv(CsvWriter);

/// The sheet for runs that are compared with one another. `repairs` has each run's test-time repairs, if any.
pub fn results_csv<S: Exported>(runs: &[Run<S>], repairs: &[Vec<RepairRow>]) -> Result<String, CompareError> {
    let (comparison, names) = (compare_if_several(runs)?, names(runs));
    let mut sheet = ResultsCsv::new(S::NOUN, runs.first().map_or(&ACCURACY, Run::metric));
    for (index, run) in runs.iter().enumerate() {
        let repairs = repairs.get(index).map_or(&[][..], Vec::as_slice);
        sheet.add_run::<S>(&names, index, &run.summary(""), repairs, comparison.as_ref());
    }
    Ok(sheet.finish())
}

impl ResultsCsv {
    /// The headings, for items that are called `noun`. Those of the figures are named after the metric.
    pub fn new(noun: &str, metric: &Metric) -> Self {
        // Without labels, the columns of accuracy stay empty, and `answer_changed` has the figure.
        let id = if metric.aggregate == Aggregate::Agreement { ACCURACY.id } else { metric.id };
        let mut csv = CsvWriter::new(&format!(
            "model,condition,label,{noun}s,left_out,{id},{id}_low,{id}_high,chance,baseline_{id},\
             change,change_low,change_high,p,p_holm,lost,gained,answer_changed,\
             kind,verdict,majority,finished,planned,status,data,seed"
        ));
        csv.end_row();
        Self(csv)
    }

    /// Adds the rows of the run at `index` among those with these `names`, which `comparison` is of.
    pub fn add_run<S: Exported>(
        &mut self,
        names: &[String],
        index: usize,
        summary: &SummaryOf<S>,
        repairs: &[RepairRow],
        comparison: Option<&Comparison>,
    ) {
        let mut add_row = |row: &ConditionSummary, kind: &str, verdict: Option<Verdict>| {
            self.0.text(&names[index]);
            self.add_figures(row);
            self.0.text(kind);
            self.0.text(verdict.map_or("", Verdict::label));
            self.0.number(summary.majority);
            self.0.number(Some(summary.finished as f64));
            self.0.number(Some(summary.planned as f64));
            self.0.text(if summary.finished < summary.planned { "so far" } else { "finished" });
            self.0.text(&summary.experiment.data.name);
            self.0.number(Some(summary.experiment.seed.into()));
            self.0.end_row();
        };
        for row in &summary.conditions {
            add_row(row, "condition", row.change.as_ref().map(Change::verdict));
        }
        for test in S::further_tests(summary) {
            add_row(&test.row(), test.kind, Some(test.change.verdict()));
        }
        for repair in repairs {
            let test = FurtherTest::of_repair(repair);
            add_row(&test.row(), test.kind, repair.verdict.map(|_| test.change.verdict()));
        }
        let differences = comparison.iter().flat_map(|comparison| &comparison.differences);
        for difference in differences.filter(|difference| difference.run == index) {
            let [id, label] =
                [&difference.condition, &difference.title].map(|name| format!("{name} against {}", names[0]));
            let test = FurtherTest {
                kind: "comparison",
                id,
                label,
                n: difference.n,
                change: difference.change.clone(),
            };
            add_row(&test.row(), test.kind, Some(test.change.verdict()));
        }
    }

    /// The cells from `condition` to `answer_changed`.
    fn add_figures(&mut self, row: &ConditionSummary) {
        self.0.text(&row.id);
        self.0.text(&row.title());
        let counts = [row.n, row.left_out.values().sum()].map(|count| Some(count as f64));
        let is_untested_agreement = row.metric.aggregate == Aggregate::Agreement && row.change.is_none();
        let estimate = row.estimate().filter(|_| !is_untested_agreement);
        let [low, high] =
            estimate.and_then(|estimate| estimate.interval).map_or([None; 2], |ends| ends.map(Some));
        let level = [estimate.map(|estimate| estimate.value), low, high, row.chance];
        let change = row.change.as_ref().map_or([None; 8], |change| {
            let Change { before, delta, interval: [low, high], p, p_holm, lost, gained, .. } = *change;
            [before, delta, low, high, p, p_holm, lost as f64, gained as f64].map(Some)
        });
        let answer_changed = row.changed.map(|share| share.value);
        for number in counts.into_iter().chain(level).chain(change).chain([answer_changed]) {
            self.0.number(number);
        }
    }

    /// The file's text.
    pub fn finish(self) -> String {
        self.0.finish()
    }
}

impl FurtherTest {
    /// A test-time repair against the unrepaired model.
    fn of_repair(row: &RepairRow) -> Self {
        let &RepairRow { unrepaired: before, delta, interval, p, p_holm, gained, lost, .. } = row;
        Self {
            kind: "repair",
            id: format!("{}~{}", row.id, row.repair),
            label: format!("{}, with {}", row.title, row.repair),
            n: row.n,
            change: Change { metric: &ACCURACY, before, delta, interval, p, p_holm, gained, lost },
        }
    }

    fn row(&self) -> ConditionSummary {
        let (metric, value, n) = (self.change.metric, self.change.after(), self.n);
        let mut row = ConditionSummary::empty(Condition::new(&self.id, &self.label), metric);
        let interval = metric.is_binary().then(|| wilson((value * n as f64).min(n as f64), n));
        row.set(metric, Share { value, interval });
        ConditionSummary { n, change: Some(self.change.clone()), ..row }
    }
}
