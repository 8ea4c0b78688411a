//! Which words of a prompt an answer rests on, found by leaving out each in turn.

use brittle_text::query::{Request, Scoring};
use brittle_text::result::Answer;

use super::model::TextModel;
use crate::Result;

/// Only a run's first items are tried, since each takes a pass for every word.
const TRIED_ITEMS: usize = 4;
/// A prompt with fewer words, or more, is not tried.
const WORD_COUNTS: std::ops::RangeInclusive<usize> = 2..=200;

/// The answers whose words are worth weighing, each with its trial's index: the baseline's, and the first
/// that differs from it. The run's first item is taken even if none differs, so that there is an example.
pub(crate) fn answers_to_weigh<'a>(
    answers: &[Option<&'a Answer>],
    item_index: usize,
) -> Vec<(usize, &'a Answer)> {
    let Some(baseline) = answers[0].filter(|_| item_index < TRIED_ITEMS) else { return Vec::new() };
    let mut comparable = (1..answers.len())
        .filter_map(|trial| Some((trial, answers[trial]?)))
        .filter(|(_, answer)| answer.query.form == baseline.query.form);
    // Options may move or be reworded, so an answer differs only if both its index and its text do.
    let differs = |(_, answer): &(usize, &Answer)| {
        answer.predicted != baseline.predicted
            && answer.query.options[answer.predicted] != baseline.query.options[baseline.predicted]
    };
    match comparable.clone().find(differs) {
        Some(changed) => vec![(0, baseline), changed],
        None if item_index == 0 => [(0, baseline)].into_iter().chain(comparable.next()).collect(),
        None => Vec::new(),
    }
}

/// How far the probability of the model's answer falls without each of its [`words`](Answer::words).
pub(crate) async fn weigh(answer: &Answer, scoring: Scoring, model: &TextModel) -> Result<Option<Vec<f32>>> {
    let words = answer.words(scoring);
    let prompt = &answer.request.prompt;
    if !WORD_COUNTS.contains(&words.len()) {
        return Ok(None);
    }
    let without = |word: &std::ops::Range<usize>| {
        let before = &prompt[..word.start];
        let after = &prompt[word.end..];
        // A space goes with the word: the one after it, or else those before it.
        let kept =
            after.strip_prefix(' ').map_or([before.trim_end_matches(' '), after], |after| [before, after]);
        Request { prompt: kept.concat(), ..answer.request.clone() }
    };
    let requests: Vec<_> = words.iter().map(without).collect();
    let fall = |scores: Option<Vec<f32>>| {
        let after = Answer::new(answer.query.clone(), Request::default(), scores?, scoring);
        Some((answer.probabilities[answer.predicted] - after.probabilities[answer.predicted]) as f32)
    };
    Ok(model.score(&requests).await?.into_iter().map(fall).collect())
}
