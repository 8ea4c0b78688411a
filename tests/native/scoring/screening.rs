//! No item counts unless the model was given it as it is written.

use std::cell::Cell;

use brittle_base::data::form::Form;
use brittle_engine::{TextEvaluation, TextModel};
use brittle_text::TextExperiment;
use brittle_text::data::Builtin;
use brittle_text::item::Item;
use brittle_text::perturb::{REGISTRY, TextSpec};
use brittle_text::plan::TextPlan;
use brittle_text::query::{Mode, Request};
use brittle_text::result::{ItemResult, LeftOut};
use pollster::block_on;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};

use super::tiny;
use crate::support::{copy_of_model, item, load, plan, seeded};

fn run(model: &TextModel, plan: TextPlan, items: &[Item]) -> Vec<ItemResult> {
    let mut run = TextEvaluation::new(plan.with_examples(items), items.to_vec());
    let mut results = Vec::new();
    while !run.is_done() {
        results.extend(block_on(run.step(model)).unwrap());
    }
    results
}

/// Why each trial of each item is left out, if it is.
fn left_out(model: &TextModel, plan: TextPlan, items: &[Item]) -> Vec<Vec<Option<LeftOut>>> {
    let reasons = |result: ItemResult| result.trials.into_iter().map(|trial| trial.outcome.err()).collect();
    run(model, plan, items).into_iter().map(reasons).collect()
}

fn review(text: &str) -> Item {
    Item { form: Form::Label, ..item(text, &["negative", "positive"], 0) }
}

/// tiny-t5 with one part of its tokenizer replaced.
fn t5_with(part: &str, content: Value) -> TextModel {
    let folder = copy_of_model("tiny-t5", "tokenizer.json", |bytes| {
        let mut description: Value = serde_json::from_slice(&bytes).unwrap();
        description[part] = content;
        description.to_string().into()
    });
    load(folder.path().into()).unwrap()
}

const UNKNOWN: Option<LeftOut> = Some(LeftOut::UnknownToken);

#[test]
fn an_unknown_character_leaves_an_item_out_wherever_it_is() {
    let items = [
        item("What is 6 times 3?", &["18", "2"], 0),
        item("What is 6 × 3?", &["18", "2"], 0),
        item("Which is three?", &["三", "六"], 0),
        item("What is <unk> for?", &["words", "cats"], 0),
    ];
    for scoring in brittle_text::query::Scoring::ALL {
        let mut experiment = plan(&["no-change"]).experiment().clone();
        experiment.options.scoring = scoring;
        let reasons = |model| left_out(&tiny(model), TextPlan::new(experiment.clone()).unwrap(), &items);
        assert_eq!(reasons("tiny-t5"), [[None; 2], [UNKNOWN; 2], [UNKNOWN; 2], [None; 2]]);
        assert_eq!(reasons("tiny-llama"), [[None; 2]; 4]);
    }
    let paired = |second: &str| Item { pair: Some(second.into()), ..review("A film.") };
    let texts = [review("A film."), review("A film ☺"), paired("Good."), paired("☺")];
    assert_eq!(left_out(&tiny("tiny-bert"), plan(&[]), &texts), [[None], [UNKNOWN], [None], [UNKNOWN]]);
}

#[test]
fn a_line_break_that_the_tokenizer_does_not_know_is_no_loss() {
    let model = t5_with("pre_tokenizer", json!({"type": "Metaspace", "replacement": "▁"}));
    assert!(model.tokenizer().prompt_ids("a\nb").unwrap().contains(&2), "it should be unknown");
    assert_eq!(left_out(&model, plan(&[]), &[item("Why?", &["so", "because"], 0)]), [[None]]);
}

#[test]
fn unknown_characters_from_an_edit_count_only_where_they_are_its_point() {
    let plan = plan(&["prompt-format:only=parentheses", "look-alikes:strength=1"]);
    let asked = item("Which animal can open doors?", &["x", "y"], 0);
    assert_eq!(left_out(&tiny("tiny-t5"), plan, &[asked]), [[None, UNKNOWN, None]]);
}

#[test]
fn an_unreadable_example_is_skipped_and_costs_no_question() {
    let items = ["Is 1 odd?", "Is 2 × 3 odd?", "Is 3 odd?", "Is 4 ÷ 2 odd?"]
        .map(|text| item(text, &["yes", "no"], 0));
    let mut experiment = plan(&[]).experiment().clone();
    experiment.options.shots = 3;
    let results = run(&tiny("tiny-t5"), TextPlan::new(experiment.versioned()).unwrap(), &items);
    let shots = results.iter().map(|result| Some(result.answers("baseline")?[0].query.shots.len()));
    assert_eq!(shots.collect::<Vec<_>>(), [Some(1), None, Some(1), None]);
}

#[test]
fn an_erased_edit_is_left_out_under_a_repair_too_but_a_control_is_not() {
    let perturbed = plan(&["casing:only=upper", "no-change"]).experiment().clone();
    let plan =
        TextPlan::new(TextExperiment { repairs: vec!["calibrate".into()], ..perturbed }.versioned()).unwrap();
    let texts = [review("The story is dull.")];
    let erased = Some(LeftOut::Unchanged);
    assert_eq!(left_out(&tiny("tiny-bert"), plan.clone(), &texts), [[None, erased, None, None, erased]]);
    assert_eq!(left_out(&tiny("tiny-roberta"), plan, &texts), [[None; 5]]);
}

#[test]
fn no_condition_is_asked_of_an_item_whose_baseline_does_not_fit() {
    let long = item(&format!("Is{}?", " the".repeat(600)), &["yes", "no"], 0);
    assert_eq!(left_out(&tiny("tiny-t5"), plan(&["no-question"]), &[long]), [[Some(LeftOut::TooLong); 2]]);
}

#[test]
fn the_built_in_questions_are_readable_by_the_default_model() {
    let folder = brittle_engine::files::Folder(crate::support::model_folder("flan-t5-small"));
    let tokenizer = block_on(brittle_engine::tokenizer::Tokenizer::load(&folder)).unwrap();
    let plan = TextPlan::new(TextExperiment::default()).unwrap();
    let unknown = tokenizer.prompt_ids("<unk>").unwrap()[0];
    for trial in Builtin::QUESTIONS.items().iter().flat_map(|item| plan.trials(item)) {
        for query in trial.outcome.into_iter().flatten() {
            let prompt = query.request(plan.experiment().options.scoring).prompt;
            assert!(!tokenizer.prompt_ids(&prompt).unwrap().contains(&unknown), "{prompt}");
        }
    }
}

/// Tokenizers that erase case, spacing or punctuation meet every condition of the registry.
#[test]
fn an_edit_that_leaves_the_token_ids_unchanged_is_never_counted() {
    let erase = |pattern: &str| json!({"type": "Replace", "pattern": {"Regex": pattern}, "content": ""});
    let blunt = json!({"type": "Sequence", "normalizers": [{"type": "Lowercase"}, erase("[^a-z0-9\\s]")]});
    let models = [tiny("tiny-t5"), t5_with("normalizer", blunt), tiny("tiny-bert")];
    let problem = Item {
        form: Form::Number,
        worked: Some("She has 14*30=<<14*30=420>>420.\n#### 420".into()),
        max_tokens: Some(1),
        ..item("Maria bought 14 crates of 30 apples. How many apples does she have?", &["420"], 0)
    };
    let algebra = item("If x is 4 and y is 2, what is x + y?", &["six", "two"], 0);
    let sets = [Builtin::QUESTIONS.items(), Builtin::STORIES.items(), vec![problem], vec![algebra]];
    let counted = Cell::new(0);
    let erased = Cell::new(0);
    for (perturbation, model) in
        REGISTRY.iter().flat_map(|perturbation| models.iter().map(move |model| (perturbation, model)))
    {
        let ids = |request: &Request| {
            let options = request.continuations.iter().filter(|_| request.mode == Mode::Score);
            let texts = [&request.prompt].into_iter().chain(options);
            texts.map(|text| model.tokenizer().prompt_ids(text).unwrap()).collect::<Vec<_>>()
        };
        let check = |(seed, index): (u32, prop::sample::Index)| {
            let items = sets.each_ref().map(|set| index.get(set).clone());
            let items = items.map(|item| if model.is_classifier() { review(&item.question) } else { item });
            let perturbations = vec![TextSpec::parse(perturbation.id, &items).unwrap()];
            let experiment = TextExperiment { perturbations, seed, ..TextExperiment::default() };
            let plan = TextPlan::new(experiment.versioned()).unwrap();
            for (item, result) in items.iter().zip(run(model, plan.clone(), &items)) {
                let Ok(baseline) = &result.trials[0].outcome else { continue };
                let trials = result.trials.iter().zip(plan.trials(item)).skip(1);
                for ((trial, planned), step) in trials.zip(plan.steps()) {
                    let which = format!("{}: {}", trial.condition, item.question);
                    let is_same = |request: &Request| ids(request) == ids(&baseline[0].request);
                    if let Ok(answers) = &trial.outcome {
                        let is_edited = answers.iter().any(|answer| !is_same(&answer.request));
                        prop_assert!(is_edited || step.is_control(), "{}", which);
                        counted.set(counted.get() + 1);
                    } else if let (Err(LeftOut::Unchanged), Ok(queries)) = (&trial.outcome, planned.outcome) {
                        // Conversely, an edit that the model does see is never left out as unchanged.
                        let scoring = plan.experiment().options.scoring;
                        let request = if model.is_classifier() {
                            queries[0].classification()
                        } else {
                            queries[0].request(scoring)
                        };
                        prop_assert!(is_same(&request) && !step.is_control(), "{}", which);
                        erased.set(erased.get() + 1);
                    }
                }
            }
            Ok(())
        };
        TestRunner::new(seeded(2)).run(&(any::<u32>(), any::<prop::sample::Index>()), check).unwrap();
    }
    assert!(counted.get() > 100 && erased.get() > 20, "{counted:?} counted, {erased:?} erased");
}
