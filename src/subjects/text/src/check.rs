//! What a report and the page assume of results, checked for results that come from a file.

use brittle_base::data::form::MAX_OPTIONS;
use brittle_eval::condition::BASELINE;
use brittle_eval::run::Damage;

use crate::TextRun;
use crate::plan::TextPlan;
use crate::result::{Answer, ItemResult};

pub(crate) fn results(run: &TextRun) -> Result<(), Damage> {
    let ids = TextPlan::new(run.experiment.clone()).expect("a run’s experiment is valid").condition_ids();
    run.results()
        .try_for_each(|result| item(result, &ids).map_err(|why| Damage::Item(result.item.clone(), why)))
}

fn item(result: &ItemResult, ids: &[String]) -> Result<(), &'static str> {
    if !result.trials.iter().map(|trial| &trial.condition).eq(ids) {
        return Err("its conditions are not the experiment’s");
    }
    for trial in &result.trials {
        let Ok(answers) = &trial.outcome else { continue };
        if answers.is_empty() || trial.condition == BASELINE && answers.len() > 1 {
            return Err("a condition has the wrong number of answers");
        }
        // Its measures read the scores of "true" and "false".
        if trial.condition == "boolean/pair" && answers.iter().any(|answer| answer.loglikelihoods.len() != 2)
        {
            return Err("a statement does not have two scores");
        }
        answers.iter().try_for_each(answer)?;
    }
    Ok(())
}

fn answer(own: &Answer) -> Result<(), &'static str> {
    let (options, is_written) = (own.query.options.len(), own.query.form.is_written());
    let scored = if is_written { 0 } else { options };
    // An answer that is put together from steps need not have scores of its own.
    let fits = |length: usize| length == scored || length == 0 && !own.steps.is_empty();
    if !(if is_written { 1 } else { 2 }..=MAX_OPTIONS).contains(&options) {
        Err("it has too few or too many options")
    } else if own.query.gold >= options || own.predicted >= options + usize::from(is_written) {
        Err("an answer is not one of the options")
    } else if own.written.is_some() != is_written {
        Err("an answer does not have its question’s form")
    } else if own.probabilities.len() != scored
        || !fits(own.loglikelihoods.len())
        || !fits(own.request.continuations.len())
    {
        Err("it does not have a score for each option")
    } else if !own.loglikelihoods.iter().all(|score| score.is_finite())
        || !own.probabilities.iter().all(|p| (0.0..=1.000_001).contains(p))
    {
        Err("a score is out of range")
    } else {
        own.steps.iter().try_for_each(answer)
    }
}
