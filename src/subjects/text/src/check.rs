//! What a report and the page assume of results, checked for results that come from a file.

use brittle_base::data::form::MAX_OPTIONS;
use brittle_eval::condition::BASELINE;
use brittle_eval::run::Damage;

use crate::TextRun;
use crate::perturb::boolean::PAIR_CONDITION;
use crate::plan::TextPlan;
use crate::result::{Answer, ItemResult};

/// Probabilities can pass 1 a little through rounding.
const MAX_PROBABILITY: f64 = 1.000_001;

pub(crate) fn check_results(run: &TextRun) -> Result<(), Damage> {
    let plan = TextPlan::new(run.experiment.clone()).expect("a run’s experiment is valid");
    let condition_ids = plan.condition_ids();
    for result in run.results() {
        check_item(result, &condition_ids).map_err(|why| Damage::Item(result.item.clone(), why))?;
    }
    Ok(())
}

fn check_item(result: &ItemResult, condition_ids: &[String]) -> Result<(), &'static str> {
    if !result.trials.iter().map(|trial| &trial.condition).eq(condition_ids) {
        return Err("its conditions are not the experiment’s");
    }
    for trial in &result.trials {
        let Ok(answers) = &trial.outcome else { continue };
        if answers.is_empty() || trial.condition == BASELINE && answers.len() > 1 {
            return Err("a condition has the wrong number of answers");
        }
        // The measures of `boolean` read the scores of "true" and "false".
        if trial.condition == PAIR_CONDITION && answers.iter().any(|answer| answer.loglikelihoods.len() != 2)
        {
            return Err("a statement does not have two scores");
        }
        answers.iter().try_for_each(check_answer)?;
    }
    Ok(())
}

fn check_answer(answer: &Answer) -> Result<(), &'static str> {
    let options = answer.query.options.len();
    let is_written = answer.query.form.is_written();
    let min_options = if is_written { 1 } else { 2 };
    let scored_options = if is_written { 0 } else { options };
    // An answer that is put together from steps need not have scores of its own.
    let fits = |length: usize| length == scored_options || length == 0 && !answer.steps.is_empty();
    if !(min_options..=MAX_OPTIONS).contains(&options) {
        Err("it has too few or too many options")
    } else if answer.query.gold >= options || answer.predicted >= options + usize::from(is_written) {
        Err("an answer is not one of the options")
    } else if answer.written.is_some() != is_written {
        Err("an answer does not have its question’s form")
    } else if answer.probabilities.len() != scored_options
        || !fits(answer.loglikelihoods.len())
        || !fits(answer.request.continuations.len())
    {
        Err("it does not have a score for each option")
    } else if !answer.loglikelihoods.iter().all(|score| score.is_finite())
        || !answer.probabilities.iter().all(|p| (0.0..=MAX_PROBABILITY).contains(p))
    {
        Err("a score is out of range")
    } else {
        answer.steps.iter().try_for_each(check_answer)
    }
}
