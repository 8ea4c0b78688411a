//! One condition of an experiment: a perturbation at one strength, and any chained after it.

use brittle_base::draw::Draws;
use brittle_eval::condition::Params;
use serde::{Deserialize, Serialize};

use crate::item::Item;
use crate::perturb::{TextCondition, TextFamily, TextPerturbation, TextSpec, strength};
use crate::plan::TextPlan;
use crate::query::{Layout, Query, Scoring};
use crate::result::{LeftOut, Trial};

/// One perturbation under one of its conditions.
#[derive(Clone)]
pub struct ChainStage {
    /// What is applied.
    pub perturbation: &'static TextPerturbation,
    /// Its condition.
    pub condition: &'static TextCondition,
    /// Its settings, with a number for any strength.
    pub params: Params,
}

/// What one row of a report compares with the baseline.
#[derive(Clone)]
pub struct Step {
    /// The stage that names it.
    pub first: ChainStage,
    then: Vec<ChainStage>,
    /// The first stage's strength, if it is one of a sweep.
    pub swept: Option<f64>,
}

impl ChainStage {
    fn id(&self) -> String {
        format!("{}/{}", self.perturbation.id, self.condition.id)
    }

    fn phrases(&self) -> impl Iterator<Item = String> {
        let chosen = self.perturbation.choices(&self.params).map(|choice| choice.phrase.into());
        chosen.chain(self.params.get(strength::KEY).map(|value| format!("strength {value}")))
    }

    fn apply(&self, item: &Item, seed: u32) -> Result<Vec<Query>, LeftOut> {
        // Conditions and strengths of one perturbation share a stream, so they make the same choices.
        let mut draws = Draws::new(seed, &item.id, self.perturbation.id);
        self.perturbation.queries(item, self.condition.id, &self.params, &mut draws)
    }
}

impl Step {
    /// The steps of a valid chain: each condition of its first perturbation, at each strength.
    pub(crate) fn all(chain: &[(&'static TextPerturbation, &TextSpec)]) -> Vec<Self> {
        let stages = |&(perturbation, spec): &(&'static TextPerturbation, &TextSpec)| -> Vec<ChainStage> {
            let stage = |condition| ChainStage { perturbation, condition, params: spec.params.clone() };
            spec.conditions(perturbation).map(stage).collect()
        };
        let then: Vec<ChainStage> = chain[1..].iter().flat_map(stages).collect();
        let strengths = if chain[0].1.is_sweep() { strength::STEPS.map(Some).to_vec() } else { vec![None] };
        let mut steps = Vec::new();
        for stage in stages(&chain[0]) {
            for &swept in &strengths {
                let mut first = stage.clone();
                first.params.extend(swept.map(|value| (strength::KEY.into(), value.to_string())));
                steps.push(Self { first, then: then.clone(), swept });
            }
        }
        steps
    }

    /// Its full id, such as `option-length/right`, `typos/question@0.4` or `typos/question+casing/upper`.
    pub fn id(&self) -> String {
        format!("{}{}", self.curve_id(), self.swept.map(|value| format!("@{value}")).unwrap_or_default())
    }

    /// The id that the steps of one sweep share.
    pub fn curve_id(&self) -> String {
        self.stages().map(ChainStage::id).collect::<Vec<_>>().join("+")
    }

    /// Its settings in words, such as "by padding".
    pub fn method(&self) -> String {
        self.first.phrases().chain(self.sequel()).collect::<Vec<_>>().join(", ")
    }

    /// What follows the first stage, in words.
    pub fn sequel(&self) -> impl Iterator<Item = String> {
        self.then.iter().flat_map(|stage| {
            [format!("then “{}”", stage.condition.label)].into_iter().chain(stage.phrases())
        })
    }

    /// Its label, with what tells it from other steps that have the same.
    pub fn title(&self) -> String {
        let label = self.first.condition.label;
        if self.swept.is_none() && self.then.is_empty() {
            label.into()
        } else {
            format!("{label} ({})", self.method())
        }
    }

    /// Whether it checks the experiment rather than the model.
    pub fn is_control(&self) -> bool {
        self.first.perturbation.family == TextFamily::Control
    }

    /// Each stage, in order.
    pub fn stages(&self) -> impl Iterator<Item = &ChainStage> {
        [&self.first].into_iter().chain(&self.then)
    }

    /// A valid item's queries, unless it is left out.
    pub fn queries(&self, item: &Item, seed: u32, scoring: Scoring) -> Result<Vec<Query>, LeftOut> {
        let is_listed =
            scoring == Scoring::Letter && self.stages().all(|stage| !stage.perturbation.ends_chain);
        if !is_listed && self.stages().any(|stage| stage.perturbation.family == TextFamily::List) {
            return Err(LeftOut::NotListed);
        }
        let mut queries = self.first.apply(item, seed)?;
        for stage in &self.then {
            // An earlier edit, such as a typo, could hide from a guard what it looks for.
            stage.apply(item, seed)?;
            let (edited, layout) = as_item(queries.remove(0), item);
            if let Some(why) = stage.perturbation.once_reworded
                && wording(&edited.question).ne(wording(&item.question))
            {
                return Err(why);
            }
            queries = stage.apply(&edited, seed)?;
            for query in &mut queries {
                query.layout = layout.clone().then(std::mem::take(&mut query.layout));
            }
        }
        if queries == [Query::from(item)] && !self.is_control() {
            Err(LeftOut::Unchanged)
        } else {
            Ok(queries)
        }
    }
}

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

/// Leaves out each of an item's [`TextPlan::trials`] that the model would not be given as it is written: it is
/// too long, has characters that the tokenizer does not know, or has only an edit that the tokenizer erases.
/// Without the baseline there is nothing to compare with, so then all are left out.
pub fn screen<Q, T: PartialEq, E>(
    plan: &TextPlan,
    trials: &mut [Trial<Q>],
    mut tokenize: impl FnMut(&Q) -> Result<Tokenized<T>, E>,
) -> Result<(), E> {
    let refusal = |query: &Tokenized<T>, tests_tokenizer: bool| {
        let unknown = (query.has_unknown && !tests_tokenizer).then_some(LeftOut::UnknownToken);
        query.is_too_long.then_some(LeftOut::TooLong).or(unknown)
    };
    let Some(Ok([baseline])) = trials.first().map(|trial| trial.outcome.as_deref()) else { return Ok(()) };
    let baseline = tokenize(baseline)?;
    if let Some(why) = refusal(&baseline, false) {
        trials.iter_mut().for_each(|trial| trial.outcome = Err(why));
        return Ok(());
    }
    for (trial, step) in trials[1..].iter_mut().zip(plan.steps()) {
        let Ok(queries) = &trial.outcome else { continue };
        let edited = queries.iter().map(&mut tokenize).collect::<Result<Vec<_>, E>>()?;
        let tests_tokenizer = step.stages().any(|stage| stage.perturbation.tests_tokenizer);
        let is_erased = !step.is_control() && edited.iter().all(|query| query.ids == baseline.ids);
        let why = edited.iter().find_map(|query| refusal(query, tests_tokenizer));
        if let Some(why) = why.or(is_erased.then_some(LeftOut::Unchanged)) {
            trial.outcome = Err(why);
        }
    }
    Ok(())
}

/// The text around a question's numbers.
fn wording(question: &str) -> impl Iterator<Item = &str> {
    question.split(|c: char| c.is_ascii_digit()).filter(|part| !["", ","].contains(part))
}

/// A query as the next stage's item, with the paraphrases, noun slots and solution that still fit it.
fn as_item(Query { question, pair, options, gold, layout, .. }: Query, source: &Item) -> (Item, Layout) {
    let long = |option| source.long.get(source.options.iter().position(|own| own == option)?).cloned();
    let long = options.iter().map(long).collect::<Option<_>>().unwrap_or_default();
    let story = source.story.clone().filter(|_| question == source.question && options == source.options);
    let worked = source.worked.clone().filter(|_| options == source.options);
    (Item { question, pair, options, gold, long, story, worked, ..source.clone() }, layout)
}
