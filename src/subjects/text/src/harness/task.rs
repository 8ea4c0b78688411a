//! Writes the task. Its YAML names fields and holds no template, so no text passes through Jinja.

use brittle_base::model::Mismatch;
use serde_json::json;
use sha2::{Digest, Sha256};

use super::{Head, Ticket, continuations};
use crate::TextExperiment;
use crate::classifier::check_labels;
use crate::experiment::Prompt;
use crate::item::{self, Item};
use crate::plan::TextPlan;
use crate::query::{Mode, Scoring};

/// Why an experiment cannot become a task.
#[derive(Debug, PartialEq, thiserror::Error)]
#[allow(missing_docs, reason = "the messages say it")]
pub enum ExportError {
    #[error(
        "A task cannot carry remedies, since they build on the model’s earlier answers. Export it without them."
    )]
    Repairs,
    #[error(
        "A task cannot carry “pick one at random” or unlabelled texts, since they have no right answer for the harness to score. Run it in Brittle."
    )]
    Pick,
    #[error("There are no questions to export.")]
    Empty,
    #[error(transparent)]
    Mismatch(#[from] Mismatch),
}

/// The name and content of each file of a task called `brittle`, for the `items` that a run would ask.
pub fn export(plan: &TextPlan, items: &[Item]) -> Result<Vec<(String, String)>, ExportError> {
    let experiment = plan.experiment();
    if !experiment.repairs.is_empty() {
        return Err(ExportError::Repairs);
    }
    check_labels(&[], experiment, items)?;
    let (fragment, is_chat) = (experiment.fragment(), experiment.options.chat_template);
    let export = hex::encode(&Sha256::digest(format!("{fragment} {}", item::hash(items)))[..8]);
    // A task has one kind of request and one rule for ending a text, so each mode gets its own.
    let mut tasks: Vec<(Mode, String)> = Vec::new();
    for (index, item) in items.iter().enumerate() {
        let trials = plan.trials(item);
        let counts = trials
            .iter()
            .map(|trial| (trial.condition.clone(), trial.outcome.as_ref().map(Vec::len).map_err(|why| *why)));
        let mut head = Some(Head {
            experiment: fragment.clone(),
            planned: items.len(),
            item: item.id.clone(),
            tags: item.tags.clone(),
            trials: counts.collect(),
        });
        for (place, query) in trials.into_iter().flat_map(|trial| trial.outcome).flatten().enumerate() {
            if !query.form.has_answer() {
                return Err(ExportError::Pick);
            }
            let request = query.request(experiment.options.scoring);
            // The harness puts the space back, except in a chat.
            let choices: Vec<_> =
                continuations(&request, is_chat).map(|text| text.strip_prefix(' ').unwrap_or(text)).collect();
            let target =
                if query.form.is_written() { json!(query.options[query.gold]) } else { json!(query.gold) };
            let ticket = Ticket { export: export.clone(), place: [index, place], query, head: head.take() };
            let ticket = serde_json::to_string(&ticket).expect("a ticket is plain data");
            let line =
                json!({ "prompt": request.prompt, "choices": choices, "target": target, "brittle": ticket });
            match tasks.iter_mut().find(|(mode, _)| *mode == request.mode) {
                Some((_, lines)) => *lines += &format!("{line}\n"),
                None => tasks.push((request.mode, format!("{line}\n"))),
            }
        }
    }
    let mut files = vec![
        ("README.md".into(), readme(experiment)),
        ("brittle_task.py".into(), include_str!("brittle_task.py").into()),
    ];
    let names: Vec<String> = match tasks.len() {
        0 => return Err(ExportError::Empty),
        1 => vec!["brittle".into()],
        count => (1..=count).map(|number| format!("brittle_{number}")).collect(),
    };
    if names.len() > 1 {
        files.push(("brittle.yaml".into(), format!("group: brittle\ntask: [{}]\n", names.join(", "))));
    }
    for (name, (mode, lines)) in names.iter().zip(tasks) {
        files.push((format!("{name}.yaml"), yaml(name, &mode, experiment.options)));
        files.push((format!("{name}.jsonl"), lines));
    }
    Ok(files)
}

fn yaml(name: &str, mode: &Mode, Prompt { scoring, chat_template, .. }: Prompt) -> String {
    let max_tokens = if let Mode::Write { max_tokens, .. } = mode { *max_tokens } else { 0 };
    let (kind, metric) = match mode {
        Mode::Write { until, max_tokens } => {
            let settings =
                json!({ "until": until, "max_gen_toks": max_tokens, "do_sample": false, "temperature": 0.0 });
            (
                format!(
                    "generate_until\ngeneration_kwargs: {settings}\nprocess_results: !function brittle_task.length"
                ),
                "characters",
            )
        }
        Mode::Score | Mode::Classify => (
            "multiple_choice\ndoc_to_choice: choices\ntarget_delimiter: \" \"".into(),
            if scoring == Scoring::TextPerChar { "acc_norm" } else { "acc" },
        ),
    };
    format!(
        "task: {name}
custom_dataset: !function brittle_task.load
dataset_kwargs: {{file: {name}.jsonl, chat: {chat_template}, max_tokens: {max_tokens}}}
test_split: test
num_fewshot: 0
doc_to_text: prompt
doc_to_target: target
output_type: {kind}
metric_list: [{{metric: {metric}, aggregation: mean, higher_is_better: true}}]
metadata: {{version: 1}}
"
    )
}

fn readme(experiment: &TextExperiment) -> String {
    let (thinking, chat) = if experiment.options.chat_template {
        (",enable_thinking=False", " --apply_chat_template")
    } else {
        ("", "")
    };
    let model = format!("pretrained=MODEL,dtype=float32{thinking}");
    let task = format!("--include_path . --tasks brittle{chat} --log_samples --output_path logs");
    format!(
        "# A Brittle experiment for lm-evaluation-harness

In this folder, with your model in place of MODEL, run one of these:

    lm_eval --model hf --model_args {model} {task}
    lm_eval --model vllm --model_args {model},tensor_parallel_size=2 {task}

Brittle computes in 32-bit floats. A smaller `dtype` needs less memory, and changes a few answers.

The harness's own table pools all conditions. For the report, read its log back:

    brittle import logs/*/samples_*.jsonl --model MODEL --report report.json

Use an empty `logs` folder for each run. Add no examples, system instruction or template:
the prompts are complete. `import` leaves out the questions that the harness had to cut, those with
characters that the tokenizer does not know, and edits that it erases.
"
    )
}
