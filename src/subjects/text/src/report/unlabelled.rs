//! What can be said of texts whose classes are not known: how often the answer changes.

use brittle_base::data::form::Form;
use brittle_base::figure::Table;
use brittle_base::format::{count, percent, range};
use brittle_base::stats::wilson;
use brittle_eval::summary::ConditionSummary;

use crate::result::{Answer, ItemResult, Trial};
use crate::tasks::TaskSummary;

/// For each trial's place, how many texts changed their answer, and of how many.
#[derive(Clone, Default)]
pub(super) struct Changes(Vec<[usize; 2]>);

fn answer(trial: &Trial<Answer>) -> Option<usize> {
    let answer = trial.outcome.as_ref().ok()?.first()?;
    (answer.query.form == Form::Unlabelled).then_some(answer.predicted)
}

impl Changes {
    pub fn add(&mut self, result: &ItemResult) {
        let Some(before) = result.trials.first().and_then(answer) else { return };
        self.0.resize(result.trials.len(), [0; 2]);
        for ([changed, n], after) in self.0.iter_mut().zip(result.trials.iter().map(answer)) {
            *changed += usize::from(after.is_some_and(|after| after != before));
            *n += usize::from(after.is_some());
        }
    }

    /// Unless no text was unlabelled.
    pub fn summary(&self, conditions: &[ConditionSummary]) -> Option<TaskSummary> {
        let mut finding = format!(
            "The model classified {}. Without labels there is no accuracy.",
            count(self.0.first()?[1], "text")
        );
        let (mut rows, mut most) = (Vec::new(), (0.0, String::new()));
        for (&[changed, n], condition) in self.0.iter().zip(conditions).skip(1).filter(|own| own.0[1] > 0) {
            let share = changed as f64 / n as f64;
            rows.push(vec![
                condition.title(),
                n.to_string(),
                percent(share),
                range(wilson(changed as f64, n), percent),
            ]);
            if share > most.0 {
                most =
                    (share, format!(" “{}” changed {} of its answers.", condition.title(), percent(share)));
            }
        }
        finding += &most.1;
        let columns = ["Condition", "Texts", "Answer changed", "95% interval"].map(String::from).into();
        let note =
            "The probes ATC and GdScore can estimate accuracy, beside a labelled run of the same model."
                .into();
        let tables = vec![Table { title: "Results".into(), note, columns, rows }];
        Some(TaskSummary { finding, warnings: Vec::new(), figures: Vec::new(), tables, has_accuracy: false })
    }
}
