//! What can be said of a run on text before it starts, for its probes.

use brittle_base::data::form::Form;
use brittle_eval::probe::{Classes, Normalisation, RunOutline};

use crate::item::Item;
use crate::plan::TextPlan;
use crate::query::Scoring;

/// What an answer's index means, in questions with these forms and options.
pub fn classes(questions: &[(Form, &[String])], scoring: Scoring) -> Classes {
    let shares_labels =
        questions.iter().all(|&(form, options)| form != Form::Choice && options == questions[0].1);
    if shares_labels {
        Classes::Named
    } else if scoring == Scoring::Letter && questions.iter().all(|&(form, _)| form == Form::Choice) {
        Classes::Places
    } else {
        Classes::None
    }
}

/// `plan` is of the whole experiment, and `sample` holds the items that it will score.
pub fn outline(plan: &TextPlan, sample: &[Item], has_classifier: bool) -> RunOutline {
    let experiment = plan.experiment();
    let questions: Vec<_> = sample.iter().map(|item| (item.form, &item.options[..])).collect();
    let is_scored = sample.iter().any(|item| !item.form.is_written());
    let classes = if is_scored { classes(&questions, experiment.options.scoring) } else { Classes::None };
    // One model at two precisions counts once.
    let models: Vec<_> = experiment.models().map(|(model, _)| model).collect();
    RunOutline {
        noun: if classes == Classes::Named { "text" } else { "question" },
        items: sample.len(),
        is_scored,
        classes,
        golds: sample.iter().filter(|item| item.form.has_answer()).map(|item| item.gold).collect(),
        conditions: plan.steps().filter(|step| !step.is_control()).count(),
        models: (0..models.len()).filter(|&index| !models[..index].contains(&models[index])).count(),
        normalisation: if has_classifier { Normalisation::Layer } else { Normalisation::None },
    }
}
