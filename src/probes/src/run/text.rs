//! The study of a run on text. Controls and remedies are no part of it.

use brittle_base::figure::Word;
use brittle_eval::compare::names;
use brittle_text::plan::TextPlan;
use brittle_text::query::Scoring;
use brittle_text::result::{Answer, ItemResult, all_right};
use brittle_text::{TextRun, outline};

use super::recorded::Layers;
use super::{Classes, ProbedCondition, ProbedItem, ProbedRun, ProbedTrial};

/// The most characters of a question that show on hover.
const SHOWN: usize = 160;

impl ProbedRun {
    /// One for each of some checked runs.
    pub fn of_text(runs: &[TextRun]) -> Vec<Self> {
        runs.iter().zip(names(runs)).map(|(run, name)| study(run, name)).collect()
    }
}

fn unchanged(result: &ItemResult) -> Option<&Answer> {
    result.trials.first()?.outcome.as_ref().ok()?.first()
}

fn moved_from(answer: &Answer, unchanged: &Answer) -> Option<usize> {
    let (now, before) = (&answer.query.options, &unchanged.query.options);
    let is_moved = now != before && now.iter().all(|option| before.contains(option));
    before.iter().position(|option| is_moved && now.get(answer.predicted) == Some(option))
}

fn study(run: &TextRun, name: String) -> ProbedRun {
    let experiment = &run.experiment;
    let (plan, scoring, mut layers) = (
        TextPlan::new(experiment.clone()).expect("a run’s experiment is valid"),
        experiment.options.scoring,
        Layers::default(),
    );
    let mut trial = |result: &ItemResult, place: usize| {
        let (answers, form) =
            (result.trials.get(place)?.outcome.as_ref().ok()?, unchanged(result)?.query.form);
        let mut trial =
            ProbedTrial { is_right: form.has_answer().then(|| all_right(answers)), ..ProbedTrial::default() };
        // Several queries, or another form of question, have no scores that compare with the baseline's.
        if let [answer] = &answers[..]
            && answer.query.form == form
            && !form.is_written()
        {
            (trial.gold, trial.answer) = (trial.is_right.map(|_| answer.query.gold), answer.predicted);
            trial.moved_from = moved_from(answer, unchanged(result)?);
            trial.scores = answer.query.scores(scoring, &answer.loglikelihoods);
            let weights = layers.read(result.readings.get(place), 0, &mut trial);
            if !weights.is_empty() {
                trial.words = words(answer, scoring, weights);
                trial.answer_text = answer.query.options.get(answer.predicted).cloned().unwrap_or_default();
            }
        }
        Some(trial)
    };
    let is_kept = [true].into_iter().chain(plan.steps().map(|step| !step.is_control()));
    let all = plan.condition_ids().into_iter().zip(plan.labels()).enumerate().zip(is_kept);
    let condition = |((place, (id, title)), _)| ProbedCondition {
        id,
        title,
        trials: run.results().map(|own| trial(own, place)).collect(),
    };
    let conditions = all.filter(|&(_, is_kept)| is_kept).map(condition).collect();

    let queries: Vec<_> = run.results().filter_map(unchanged).map(|answer| &answer.query).collect();
    let questions = Vec::from_iter(queries.iter().map(|query| (query.form, &query.options[..])));
    let classes = outline::classes(&questions, scoring);
    let names = queries
        .first()
        .filter(|_| classes == Classes::Named)
        .map(|own| own.options.join("\n").to_lowercase());
    let item = |own: &ItemResult| ProbedItem {
        id: own.item.clone(),
        text: unchanged(own)
            .map(|answer| answer.query.question.chars().take(SHOWN).collect())
            .unwrap_or_default(),
    };
    ProbedRun {
        name,
        checkpoint: format!("{:?}", experiment.model),
        model: format!("{:?}", (&experiment.model, experiment.precision, experiment.options, names)),
        data: format!("{} {}", experiment.data.sha256, experiment.seed),
        has_domains: false,
        noun: if classes == Classes::Named { "text" } else { "question" },
        seed: experiment.seed,
        methods: experiment.methods(),
        classes,
        layers: layers.titles(),
        items: run.results().map(item).collect(),
        conditions,
    }
}

fn words(answer: &Answer, scoring: Scoring, weights: Vec<f32>) -> Vec<Word> {
    let (prompt, places) = (&answer.request.prompt, answer.words(scoring));
    let word = |(place, weight): (std::ops::Range<usize>, f32)| Word {
        starts_line: prompt[..place.start].trim_end_matches(' ').ends_with('\n'),
        text: prompt[place].into(),
        weight: weight.into(),
    };
    if places.len() == weights.len() {
        places.into_iter().zip(weights).map(word).collect()
    } else {
        Vec::new()
    }
}
