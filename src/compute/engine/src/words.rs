//! Which words of a prompt an answer rests on, found by leaving out each in turn.

use brittle_text::query::{Request, Scoring};
use brittle_text::result::Answer;

use crate::{Result, TextModel};

/// Only a run's first items are tried, since each takes a pass for every word.
const ITEMS: usize = 4;
const WORDS: std::ops::RangeInclusive<usize> = 2..=200;

/// Of the item at `index` of a run, the baseline's answer and the first that differs, each with its
/// place. The run's first item is taken even if none differs.
pub(crate) fn chosen<'a>(answers: &[Option<&'a Answer>], index: usize) -> Vec<(usize, &'a Answer)> {
    let Some(before) = answers[0].filter(|_| index < ITEMS) else { return Vec::new() };
    let later = || {
        (1..answers.len()).filter_map(|place| {
            Some((place, answers[place].filter(|own| own.query.form == before.query.form)?))
        })
    };
    // Options may move or be reworded, so an answer differs only if both its place and its text do.
    let differs = |(_, own): &(usize, &Answer)| {
        own.predicted != before.predicted
            && own.query.options[own.predicted] != before.query.options[before.predicted]
    };
    match later().find(differs) {
        Some(after) => vec![(0, before), after],
        None if index == 0 => [(0, before)].into_iter().chain(later().next()).collect(),
        None => Vec::new(),
    }
}

/// How far the probability of the model's answer falls without each of its [`words`](Answer::words).
pub(crate) async fn weigh(answer: &Answer, scoring: Scoring, model: &TextModel) -> Result<Option<Vec<f32>>> {
    let (words, prompt) = (answer.words(scoring), &answer.request.prompt);
    if !WORDS.contains(&words.len()) {
        return Ok(None);
    }
    let without = |word: &std::ops::Range<usize>| {
        let (before, after) = (&prompt[..word.start], &prompt[word.end..]);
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
