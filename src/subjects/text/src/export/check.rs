//! What a report and the page assume of results, checked for results that come from a file.

use std::collections::BTreeSet;

use super::{OpenError, Saved};
use crate::format::quote;
use crate::item::MAX_OPTIONS;
use crate::plan::Plan;
use crate::result::{Answer, BASELINE, ItemResult};

pub(super) fn run(run: &Saved) -> Result<(), OpenError> {
    let plan = Plan::new(run.experiment.clone())?;
    let ids = plan.condition_ids();
    if run.results.len() > run.planned {
        return Err(OpenError::Malformed("it has more results than questions".into()));
    }
    let mut seen = BTreeSet::new();
    for result in &run.results {
        let checked = if seen.insert(&result.item) { item(result, &ids) } else { Err("it is there twice") };
        checked.map_err(|why| OpenError::Result { item: quote(&result.item), why })?;
    }
    Ok(())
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
