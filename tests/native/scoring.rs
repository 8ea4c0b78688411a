//! How text becomes scores. Agreement with the harness is in `command_line`, by golden links.

mod screening;

use brittle_engine::files::Folder;
use brittle_engine::tokenizer::Tokenizer;
use brittle_engine::{Error, TextEvaluation, TextModel};
use brittle_eval::report::Report;
use brittle_eval::run::NoDetails;
use brittle_text::TextRun;
use brittle_text::query::{Query, Request, Scoring};
use brittle_text::report::left_out_notes;
use brittle_text::result::{Answer, LeftOut};
use pollster::block_on;
use proptest::prelude::*;
use serde_json::Value;

use crate::support::{item, load, model_folder, plan, seeded};

fn tiny(name: &str) -> TextModel {
    load(model_folder(&format!("models/{name}"))).unwrap()
}

/// An encoder-decoder model and a decoder-only one.
fn both() -> [TextModel; 2] {
    ["tiny-t5", "tiny-llama"].map(tiny)
}

fn request(prompt: &str, continuations: &[&str]) -> Request {
    let continuations = continuations.iter().map(|&text| text.into()).collect();
    Request { prompt: prompt.into(), continuations, ..Request::default() }
}

fn score(model: &TextModel, prompt: &str, continuation: &str) -> f32 {
    block_on(model.score(&[request(prompt, &[continuation])])).unwrap()[0].as_ref().unwrap()[0]
}

#[test]
fn a_trailing_space_belongs_to_the_continuation() {
    for model in both() {
        assert_eq!(score(&model, "Answer: ", "B"), score(&model, "Answer:", " B"));
        assert!(score(&model, "Answer: ", "B") < -0.1);
    }
}

#[test]
fn zero_tokens_are_never_scored() {
    let llama = tiny("tiny-llama");
    let tokens = |text| llama.tokenizer().prompt_ids(text).unwrap().len();
    assert!(tokens("in the") <= tokens("in th"), "the continuation should merge into the prompt");
    assert!(score(&llama, "in th", "e") < -0.1);
    for model in both() {
        assert!(matches!(block_on(model.score(&[request("Answer:", &[""])])), Err(Error::NoTokens(_))));
    }
}

#[test]
fn token_ids_are_those_of_transformers_with_and_without_a_chat_template() {
    let cases: Vec<Value> = serde_json::from_str(include_str!("../fixtures/tokens.json")).unwrap();
    assert!(cases.iter().any(|case| case["chat"] == true));
    for cases in cases.chunk_by(|a, b| a["model"] == b["model"]) {
        let tokenizer =
            block_on(Tokenizer::load(&Folder(model_folder(cases[0]["model"].as_str().unwrap())))).unwrap();
        for case in cases {
            let plain = request(case["text"].as_str().unwrap(), &[]);
            let request = if case["chat"] == true { tokenizer.as_chat(&plain).unwrap() } else { plain };
            assert_eq!(Value::from(tokenizer.prompt_ids(&request.prompt).unwrap()), case["ids"], "{case}");
        }
    }
}

#[test]
fn letters_and_option_text_are_laid_out_as_in_the_harness() {
    let query = Query::from(&item("Why?", &["so", "because"], 0));
    assert_eq!(query.request(Scoring::Letter), request("Why?\nA. so\nB. because\nAnswer:", &[" A", " B"]));
    assert_eq!(query.request(Scoring::Text), request("Question: Why?\nAnswer:", &[" so", " because"]));
}

#[test]
fn length_is_counted_in_characters_without_the_leading_space() {
    let query = Query::from(&item("Q?", &["café", "tea"], 0));
    assert_eq!(query.scores(Scoring::TextPerChar, &[-8.0, -5.4]), [-2.0, f64::from(-5.4_f32) / 3.0]);
    // Divided by its five bytes, café would win.
    assert_eq!(
        Answer::new(query.clone(), query.request(Scoring::Text), vec![-8.0, -5.4], Scoring::TextPerChar)
            .predicted,
        1
    );
}

#[test]
fn a_pair_that_overflows_the_context_is_left_out_and_counted() {
    for (model, context) in both().into_iter().zip([512, 400]) {
        let tokens = |text: &str| model.tokenizer().prompt_ids(text).unwrap().len();
        let asked = |words: usize| item(&format!("Is{}?", " the".repeat(words)), &["yes", "no"], 0);
        let fitting = context - 5 - tokens(&Query::from(&asked(0)).request(Scoring::Letter).prompt);
        let plan = plan(&["option-length:how=pad"]);
        let mut run = TextEvaluation::new(plan.clone(), vec![asked(fitting), asked(1), asked(2 * context)]);
        let mut report = Report::new(TextRun::new(plan.experiment().clone(), 3, NoDetails {}));
        while !run.is_done() {
            block_on(run.step(&model)).unwrap().into_iter().for_each(|result| report.add(result.into()));
        }
        let summary = report.summary("");
        let counts: Vec<_> =
            summary.conditions.iter().map(|row| (row.n, row.left_out[&LeftOut::TooLong.into()])).collect();
        assert_eq!(counts, [(2, 1), (1, 2), (1, 2), (1, 2), (1, 2)]);
        assert!(left_out_notes(&summary).iter().all(|note| note.contains("does not fit")));
    }
}

#[test]
fn a_step_takes_fewer_items_when_they_are_long() {
    let model = tiny("tiny-llama");
    let first_step = |words: usize| {
        let items = vec![item(&format!("Is{}?", " the".repeat(words)), &["yes", "no"], 0); 5000];
        block_on(TextEvaluation::new(plan(&[]), items).step(&model)).unwrap().len()
    };
    assert_eq!(first_step(1), 2 * first_step(200));
}

#[test]
fn taps_read_and_replace_activations() {
    let model = tiny("tiny-t5-tied");
    let asked = [request("Which is it?", &[" A"])];
    let mut seen = Vec::new();
    let read = block_on(model.score_tapped(&asked, &mut |name, x| {
        seen.push(format!("{name} {}", x.dims()[1]));
        x
    }));
    assert_eq!(read.unwrap(), block_on(model.score(&asked)).unwrap());
    let names = [
        "encoder.embedding",
        "encoder.0",
        "encoder.1",
        "encoder.output",
        "decoder.embedding",
        "decoder.0",
        "decoder.output",
    ];
    assert_eq!(seen, names.map(|name| format!("{name} 20")));

    // With nothing left to go on, each of the 601 tokens is as likely as the next.
    let erased =
        block_on(model.score_tapped(&asked, &mut |name, x| if name == "decoder.0" { x * 0.0 } else { x }));
    assert!((erased.unwrap()[0].as_ref().unwrap()[0] + 601_f32.ln()).abs() < 1e-4);
}

#[test]
fn a_score_that_is_not_finite_stops_the_run() {
    for model in both() {
        let asked = [request("Which is it?", &[" A"])];
        let result = block_on(
            model.score_tapped(&asked, &mut |name, x| if name == "decoder.0" { x * f32::NAN } else { x }),
        );
        assert!(matches!(result, Err(Error::NotFinite)));
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_score_does_not_depend_on_its_batch(
        asked in proptest::collection::vec(
            ("Is( [a-e]{1,4}){0,40}", proptest::collection::vec("( [a-e]{1,4}){1,40}", 1..7)),
            2..7,
        ),
    ) {
        let requests: Vec<_> = asked
            .into_iter()
            .map(|(prompt, continuations)| Request { prompt, continuations, ..Request::default() })
            .collect();
        for model in both() {
            for (request, together) in requests.iter().zip(block_on(model.score(&requests)).unwrap()) {
                for (continuation, together) in request.continuations.iter().zip(together.unwrap()) {
                    let alone = score(&model, &request.prompt, continuation);
                    prop_assert!((alone - together).abs() < 1e-3, "{alone} alone, {together} together");
                }
            }
        }
    }
}
