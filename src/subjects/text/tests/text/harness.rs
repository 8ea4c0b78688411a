//! The logs here are the real harness's, on tiny models: see `tests/fixtures/make_harness.py`.

use std::path::PathBuf;
use std::{env, fs};

use brittle_base::data::Source;
use brittle_base::data::form::Form;
use brittle_text::TextExperiment;
use brittle_text::data::{Builtin, pin};
use brittle_text::experiment::select;
use brittle_text::harness::{ExportError, export, import};
use brittle_text::item::{Item, Shot};
use brittle_text::plan::TextPlan;
use brittle_text::query::Scoring;
use brittle_text::result::{Answer, LeftOut, all_right};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::fake_models::sampled;
use crate::support::seeded;

fn fixture(path: &str) -> PathBuf {
    PathBuf::from(env::var("CARGO_MANIFEST_DIR").unwrap()).join("../../../tests/fixtures").join(path)
}

fn plan_for_tiny_llama(mut experiment: TextExperiment) -> TextPlan {
    experiment.model.id = "local/tiny-llama".into();
    experiment.model.revision = "0".into();
    TextPlan::new(experiment).unwrap()
}

/// The experiment of the golden file `llama-chat`.
fn chat() -> (TextPlan, Vec<Item>) {
    let mut experiment = TextExperiment { seed: 1, ..sampled(&["option-length:how=pad"], 2) };
    experiment.options.scoring = Scoring::TextPerChar;
    experiment.options.chat_template = true;
    let items = select(&experiment, &Builtin::QUESTIONS.items());
    (plan_for_tiny_llama(experiment), items)
}

/// Three kinds of request, in text that a template or a loader could take for something else.
fn mixed() -> (TextPlan, Vec<Item>) {
    let item = |id: &str, form, question: &str, options: &[&str]| Item {
        id: id.into(),
        form,
        question: question.into(),
        options: options.iter().map(|&option| option.into()).collect(),
        max_tokens: form.is_written().then_some(6),
        tags: [("kind".into(), id.into())].into(),
        ..Item::default()
    };
    let shots = vec![Shot { prompt: "Question: Sort 4 3\nAnswer:".into(), answer: "[3, 4]".into() }];
    let items = vec![
        item("braces", Form::Choice, "Is {{ 7*7 }} {% raw %} \"café\"?", &["007", "[1, 2]", " None"]),
        item("dates", Form::Reply, "12", &["2020-01-01", "2021-01-01"]),
        item("number", Form::Number, "What is 2 + {3}?", &["5"]),
        Item { shots, ..item("list", Form::Text, "Sort 2 1", &["[1, 2]"]) },
    ];
    let data = pin(Source::File, "mixed.jsonl", Default::default(), &items);
    let mut experiment = TextExperiment { data, ..sampled(&["no-change"], 4) };
    experiment.options.scoring = Scoring::Text;
    (plan_for_tiny_llama(experiment), items)
}

/// For tiny-t5, whose tokenizer lacks `×`, reads a line break as a space, and takes 512 tokens.
fn screened() -> (TextPlan, Vec<Item>) {
    let long = format!("Is{}?", " the".repeat(510));
    let item = |(id, question): (&str, &str)| Item {
        id: id.into(),
        question: question.into(),
        options: vec!["18".into(), "2".into()],
        ..Item::default()
    };
    let items =
        [("plain", "What is 6 times 3?"), ("sign", "What is 6 × 3?"), ("long", &long)].map(item).to_vec();
    let data = pin(Source::File, "screened.jsonl", Default::default(), &items);
    (
        plan_for_tiny_llama(TextExperiment {
            data,
            ..sampled(&["prompt-format:only=one-line", "no-change"], 3)
        }),
        items,
    )
}

fn log(name: &str) -> String {
    fs::read_to_string(fixture(&format!("harness/{name}.log.jsonl"))).unwrap()
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_logs_are_of_the_tasks_that_are_exported_today() {
    for (name, (plan, items)) in [("chat", chat()), ("mixed", mixed()), ("screened", screened())] {
        let folder = fixture(&format!("harness/{name}"));
        // The loader is the same in every task, so the script takes it from the source.
        for (file, content) in
            export(&plan, &items).unwrap().into_iter().filter(|(file, _)| file != "brittle_task.py")
        {
            if env::var_os("BRITTLE_BLESS").is_some() {
                fs::create_dir_all(&folder).unwrap();
                fs::write(folder.join(&file), &content).unwrap();
            }
            assert_eq!(content, fs::read_to_string(folder.join(&file)).unwrap(), "{name}/{file}");
        }
    }
}

#[test]
fn a_chat_comes_back_with_the_prompts_and_scores_that_the_engine_is_held_to() {
    let run = import(&[log("chat").as_bytes()], "local/tiny-llama@0").unwrap();
    assert_eq!(run.experiment, chat().0.experiment().clone().versioned());
    let samples = lines(&run.results.iter().map(|result| result.sample_lines(None)).collect::<String>());
    let golden = lines(&fs::read_to_string(fixture("golden/llama-chat.jsonl")).unwrap());
    assert_eq!(samples.len(), golden.len());
    for (imported, golden) in samples.iter().zip(&golden) {
        for field in ["item", "condition", "gold", "prompt", "continuations"] {
            assert_eq!(imported[field], golden[field]);
        }
        for index in 0..4 {
            let [a, b] = [imported, golden].map(|sample| sample["loglikelihoods"][index].as_f64().unwrap());
            assert!((a - b).abs() < 0.005, "{a} and {b}");
        }
    }
    let trials = run.results.iter().flat_map(|result| &result.trials);
    let verdicts: Vec<_> = trials.map(|trial| all_right(trial.outcome.as_ref().unwrap())).collect();
    assert_eq!(verdicts, lines(&log("chat")).iter().map(|line| line["acc_norm"] == 1.0).collect::<Vec<_>>());
}

#[test]
fn awkward_text_reaches_the_model_as_it_is() {
    let (plan, items) = mixed();
    let run = import(&[log("mixed").as_bytes()], "big/model").unwrap();
    assert_eq!((run.planned, run.results.len(), run.experiment.model.name()), (4, 4, "model"));
    for (item, result) in items.iter().zip(&run.results) {
        assert_eq!((&item.id, &item.tags), (&result.item, &result.tags));
        for (planned, trial) in plan.trials(item).into_iter().zip(&result.trials) {
            let requests = |answers: Vec<Answer>| answers.into_iter().map(|answer| answer.request).collect();
            let expected = planned.outcome.map(|queries| vec![queries[0].request(Scoring::Text)]);
            assert_eq!(trial.outcome.clone().map(requests), expected);
        }
    }
    let line = lines(&log("mixed")).into_iter().find(|line| line["target"] == "5").unwrap();
    assert_eq!(line["arguments"]["gen_args_0"]["arg_1"]["max_gen_toks"], 6);
    assert_eq!(
        run.results[2].answers("baseline").unwrap()[0].written.as_deref(),
        line["resps"][0][0].as_str()
    );
}

#[test]
fn what_the_model_was_not_given_as_written_is_left_out() {
    let outcomes = |log: &str| {
        let run = import(&[log.as_bytes()], "m").unwrap();
        let trials = run.results().flat_map(|result| result.trials.clone());
        trials.map(|trial| trial.outcome.err()).collect::<Vec<_>>()
    };
    let plain = [None, Some(LeftOut::Unchanged), None];
    let expected = [plain, [Some(LeftOut::UnknownToken); 3], [Some(LeftOut::TooLong); 3]];
    assert_eq!(outcomes(&log("screened")), expected.concat());
    // A log from a model without a tokenizer, or from an earlier export, still opens.
    assert_eq!(outcomes(&log("screened").replace("\"tokenized\"", "\"other\"")), [None; 9]);
}

#[test]
fn the_command_asks_for_brittles_arithmetic_and_no_thinking() {
    for ((plan, items), arguments) in
        [(chat(), "MODEL,dtype=float32,enable_thinking=False"), (mixed(), "MODEL,dtype=float32")]
    {
        let (_, readme) = export(&plan, &items).unwrap().swap_remove(0);
        assert!(readme.contains(&format!("hf --model_args pretrained={arguments} ")), "{readme}");
        assert!(readme.contains(&format!("vllm --model_args pretrained={arguments},")), "{readme}");
    }
}

#[test]
fn a_cut_log_gives_the_items_that_are_whole() {
    let log = log("chat");
    let cut = |count| import(&[log.lines().take(count).collect::<Vec<_>>().join("\n").as_bytes()], "m");
    assert_eq!(cut(7).map(|run| (run.planned, run.results.len())).unwrap(), (2, 1));
    assert!(cut(4).unwrap_err().to_string().contains("--limit"));
}

#[test]
fn logs_that_would_mislead_are_refused() {
    let edited = |name: &str, pointer: &str, value: Value| {
        let mut line = lines(&log(name)).swap_remove(0);
        *line.pointer_mut(pointer).unwrap() = value;
        line.to_string()
    };
    let prompt = "/arguments/gen_args_0/arg_0";
    let bare = lines(&log("chat"))[0]["doc"]["prompt"].clone();
    for (files, message) in [
        (vec![log("chat"), log("mixed")], "another export"),
        (vec![log("chat"), edited("chat", "/filtered_resps/0/0", json!("-1"))], "another answer"),
        (vec![edited("chat", "/filtered_resps/0/0", json!("nan"))], "finite score"),
        (vec![edited("chat", prompt, bare)], "--apply_chat_template"),
        (vec![edited("mixed", prompt, json!("Be brief."))], "experiment’s prompt"),
        (vec![r#"{"results": {}}"#.into()], "Line 1 of file 1 is not a sample"),
    ] {
        let error = import(&files.iter().map(String::as_bytes).collect::<Vec<_>>(), "m").unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn what_a_task_cannot_carry_is_refused() {
    let (plan, mut items) = mixed();
    assert_eq!(export(&plan, &[]), Err(ExportError::Empty));
    let repaired = TextExperiment { repairs: vec!["choice-shuffle".into()], ..sampled(&[], 1) }.versioned();
    assert_eq!(export(&TextPlan::new(repaired).unwrap(), &items), Err(ExportError::Repairs));
    items[1].form = Form::Pick;
    assert_eq!(export(&plan, &items), Err(ExportError::Pick));
    items[1].form = Form::Label;
    items[1].options = vec!["0".into(), "1".into()];
    assert!(export(&plan, &items).unwrap_err().to_string().contains("only numbers"));
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn order_repeats_and_files_do_not_matter(
        order in Just((0..12_usize).collect::<Vec<_>>()).prop_shuffle(),
        split in 0..12_usize,
    ) {
        let log = log("mixed");
        let lines: Vec<_> = log.lines().collect();
        let shuffled: Vec<_> = order.iter().map(|index| lines[index % lines.len()]).collect();
        let files = [shuffled[..split].join("\r\n"), shuffled[split..].join("\n")];
        let imported = import(&files.each_ref().map(String::as_bytes), "m").unwrap();
        prop_assert_eq!(imported, import(&[log.as_bytes()], "m").unwrap());
    }
}
