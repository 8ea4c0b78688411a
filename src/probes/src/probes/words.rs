//! Which words of one item mattered, before and after a perturbation.

use brittle_base::figure::{Chart, Word, Words};
use brittle_base::format::{percent, points, quote};
use brittle_base::paper;
use serde_json::json;

use crate::finding::{Case, Found, Probe};
use crate::show::table;
use crate::study::ProbedTrial;

pub static WORDS: Probe = Probe {
    id: "words",
    how_to_read: "The stronger a word’s colour, the more the probability of the model’s answer changes when that word alone is left out.",
    caveat: "Leaving out one word at a time misses words that stand in for each other. The item is the first of the run’s first four whose answer changed; any other can be tried in the editor.",
    sources: &[paper!("1612.08220", "Understanding Neural Networks through Representation Erasure")],
    examine,
};

const LISTED: usize = 5;

fn by_weight(trial: &ProbedTrial) -> Vec<&Word> {
    let mut words: Vec<_> = trial.words.iter().collect();
    words.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    words
}

fn examine(case: &Case) -> Result<Found, String> {
    let study = case.own;
    let weighed = |item: usize| -> Vec<(usize, &ProbedTrial)> {
        let trial = |place| Some((place, study.trial(place, item).filter(|own| !own.words.is_empty())?));
        (0..study.conditions.len()).filter_map(trial).collect()
    };
    let all: Vec<_> =
        (0..study.items.len()).map(|item| (item, weighed(item))).filter(|own| !own.1.is_empty()).collect();
    let flipped = all.iter().find(|(_, own)| {
        own.iter()
            .any(|(_, trial)| trial.answer_text != own[0].1.answer_text && trial.answer != own[0].1.answer)
    });
    let (item, trials) = flipped
        .or(all.first())
        .ok_or("It needs a prompt of 2 to 200 words with scored answers, among the first four items.")?;

    let clause = |&(place, trial): &(usize, &ProbedTrial)| {
        let (top, answer) = (by_weight(trial)[0], quote(&trial.answer_text));
        let when = if place == 0 { "Unchanged".into() } else { format!("Under “{}”", case.title(place)) };
        match top.weight >= 0.01 {
            true => format!("{when}, the answer {answer} rests most on the word {}.", quote(&top.text)),
            false => format!("{when}, no single word holds up the answer {answer}."),
        }
    };
    let text = |&(place, trial): &(usize, &ProbedTrial)| {
        let verdict = trial.is_right.map_or("", |is_right| if is_right { ", rightly" } else { ", wrongly" });
        let (title, answer) = (case.title(place), quote(&trial.answer_text));
        (
            format!("{title}: it answers {answer} with {}{verdict}", percent(trial.confidence())),
            trial.words.clone(),
        )
    };
    let rows = trials.iter().flat_map(|&(place, trial)| {
        by_weight(trial)
            .into_iter()
            .take(LISTED)
            .map(move |word| vec![word.text.clone(), case.title(place), points(-word.weight)])
    });
    let values =
        trials.iter().map(|&(place, trial)| json!({"id": case.condition(place), "words": trial.words}));
    Ok(Found {
        statement: Vec::from_iter(trials.iter().map(clause)).join(" "),
        chart: Chart::Words(Words {
            title: "The words that the answer rests on".into(),
            keys: ["Speaks for the answer", "Speaks against it"].map(String::from),
            texts: trials.iter().map(text).collect(),
        }),
        tables: vec![table(
            "The words that matter most",
            "The change is in points of the answer’s probability.",
            &["Word", "Condition", "Change without it"],
            rows,
        )],
        values: json!({"item": study.items[*item].id, "conditions": Vec::from_iter(values)}),
        repair_rows: Vec::new(),
    })
}
