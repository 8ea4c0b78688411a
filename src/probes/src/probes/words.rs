//! Which words of one item mattered, before and after a perturbation.

use brittle_base::figure::{Chart, Word, Words};
use brittle_base::format::{percent, points, quote};
use brittle_base::paper;
use serde_json::json;

use crate::method::{Probe, ProbeInput, ProbeOutput};
use crate::run::{ProbedRun, ProbedTrial};
use crate::show::table;

pub static WORDS: Probe = Probe {
    id: "words",
    how_to_read: "The stronger a word’s colour, the more the probability of the model’s answer changes \
                  when that word alone is left out.",
    caveat: "Leaving out one word at a time misses words that stand in for each other. The item is the \
             first of the run’s first four whose answer changed; any other can be tried in the editor.",
    sources: &[paper!("1612.08220", "Understanding Neural Networks through Representation Erasure")],
    examine,
};

/// How many words of each trial are listed.
const LISTED: usize = 5;
/// A word holds up an answer only if its probability falls by this much without the word.
const MIN_WEIGHT: f64 = 0.01;

/// A trial whose words were weighed.
struct Weighed<'a> {
    condition: usize,
    trial: &'a ProbedTrial,
}

impl<'a> Weighed<'a> {
    fn of_item(run: &'a ProbedRun, item: usize) -> Vec<Self> {
        let weighed = |condition| {
            Some(Self {
                condition,
                trial: run.trial(condition, item).filter(|trial| !trial.words.is_empty())?,
            })
        };
        (0..run.conditions.len()).filter_map(weighed).collect()
    }

    /// An option that was only moved or only reworded is not another answer.
    fn has_other_answer_than(&self, other: &Self) -> bool {
        self.trial.answer_text != other.trial.answer_text && self.trial.answer != other.trial.answer
    }

    fn heaviest_first(&self) -> Vec<&'a Word> {
        let mut words: Vec<_> = self.trial.words.iter().collect();
        words.sort_by(|a, b| b.weight.total_cmp(&a.weight));
        words
    }

    fn sentence(&self, run: &ProbedRun) -> String {
        let heaviest = self.heaviest_first()[0];
        let answer = quote(&self.trial.answer_text);
        let when = if self.condition == 0 {
            "Unchanged".into()
        } else {
            format!("Under “{}”", run.title(self.condition))
        };
        if heaviest.weight >= MIN_WEIGHT {
            format!("{when}, the answer {answer} rests most on the word {}.", quote(&heaviest.text))
        } else {
            format!("{when}, no single word holds up the answer {answer}.")
        }
    }

    /// The line above its words in the chart.
    fn heading(&self, run: &ProbedRun) -> String {
        let verdict = match self.trial.is_right {
            Some(true) => ", rightly",
            Some(false) => ", wrongly",
            None => "",
        };
        let answer = quote(&self.trial.answer_text);
        let confidence = percent(self.trial.confidence());
        format!("{}: it answers {answer} with {confidence}{verdict}", run.title(self.condition))
    }
}

fn examine(input: &ProbeInput) -> Result<ProbeOutput, String> {
    let run = input.run;
    let candidates: Vec<_> = (0..run.items.len())
        .map(|item| (item, Weighed::of_item(run, item)))
        .filter(|(_, trials)| !trials.is_empty())
        .collect();
    let flipped = candidates
        .iter()
        .find(|(_, trials)| trials.iter().any(|trial| trial.has_other_answer_than(&trials[0])));
    let (item, trials) = flipped
        .or(candidates.first())
        .ok_or("It needs a prompt of 2 to 200 words with scored answers, among the first four items.")?;

    let mut table_rows = Vec::new();
    for weighed in trials {
        for word in weighed.heaviest_first().into_iter().take(LISTED) {
            table_rows.push(vec![word.text.clone(), run.title(weighed.condition), points(-word.weight)]);
        }
    }
    let sentences: Vec<_> = trials.iter().map(|weighed| weighed.sentence(run)).collect();
    let conditions: Vec<_> = trials
        .iter()
        .map(|weighed| json!({"id": run.id(weighed.condition), "words": weighed.trial.words}))
        .collect();
    Ok(ProbeOutput {
        statement: sentences.join(" "),
        chart: Chart::Words(Words {
            title: "The words that the answer rests on".into(),
            keys: ["Speaks for the answer", "Speaks against it"].map(String::from),
            texts: trials.iter().map(|weighed| (weighed.heading(run), weighed.trial.words.clone())).collect(),
        }),
        tables: vec![table(
            "The words that matter most",
            "The change is in points of the answer’s probability.",
            &["Word", "Condition", "Change without it"],
            table_rows,
        )],
        values: json!({"item": run.items[*item].id, "conditions": conditions}),
        repair_rows: Vec::new(),
    })
}
