//! Leaves out the trials that a model's tokenizer would not pass on as they are written.

use serde::{Deserialize, Serialize};

use crate::plan::TextPlan;
use crate::result::{LeftOut, Trial};

/// What a model's tokenizer makes of a query.
#[derive(Clone, Serialize, Deserialize)]
pub struct Tokenized<T> {
    /// Equal for two queries exactly if the model gets the same tokens.
    pub ids: T,
    /// Whether it does not fit the model's context.
    pub is_too_long: bool,
    /// Whether a part of its text became the unknown token.
    pub has_unknown: bool,
}

impl<T> Tokenized<T> {
    fn refusal(&self, allows_unknown: bool) -> Option<LeftOut> {
        if self.is_too_long {
            Some(LeftOut::TooLong)
        } else if self.has_unknown && !allows_unknown {
            Some(LeftOut::UnknownToken)
        } else {
            None
        }
    }
}

/// Leaves out each of an item's [`TextPlan::trials`] that the model would not be given as it is written: it
/// is too long, has characters that the tokenizer does not know, or has only an edit that the tokenizer
/// erases. Without the baseline there is nothing to compare with, so then all are left out.
pub fn screen<Q, T: PartialEq, E>(
    plan: &TextPlan,
    trials: &mut [Trial<Q>],
    mut tokenize: impl FnMut(&Q) -> Result<Tokenized<T>, E>,
) -> Result<(), E> {
    let Some(Ok([baseline])) = trials.first().map(|trial| trial.outcome.as_deref()) else { return Ok(()) };
    let baseline = tokenize(baseline)?;
    if let Some(why) = baseline.refusal(false) {
        trials.iter_mut().for_each(|trial| trial.outcome = Err(why));
        return Ok(());
    }
    for (trial, step) in trials[1..].iter_mut().zip(plan.steps()) {
        let Ok(queries) = &trial.outcome else { continue };
        let edited = queries.iter().map(&mut tokenize).collect::<Result<Vec<_>, E>>()?;
        let tests_tokenizer = step.stages().any(|stage| stage.perturbation.tests_tokenizer);
        let is_erased = !step.is_control() && edited.iter().all(|query| query.ids == baseline.ids);
        let why = edited.iter().find_map(|query| query.refusal(tests_tokenizer));
        if let Some(why) = why.or(is_erased.then_some(LeftOut::Unchanged)) {
            trial.outcome = Err(why);
        }
    }
    Ok(())
}
