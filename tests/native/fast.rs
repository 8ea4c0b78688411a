//! The precision `fast`. Its arithmetic is checked in `brittle-cpu`, and its agreement with the page in the
//! browser tests.

use brittle_base::device::DeviceChoice;
use brittle_base::model::Precision;
use brittle_engine::TextModel;
use brittle_engine::device::Compute;
use brittle_engine::files::Folder;
use brittle_text::TextExperiment;
use brittle_text::query::{Mode, Request};
use pollster::block_on;

use crate::architectures::{Case, TINY_MODELS};
use crate::support::{assert_refused, brittle, model_folder, report, words};

fn tiny(name: &str, precision: Precision) -> TextModel {
    load(&format!("models/{name}"), precision)
}

fn load(name: &str, precision: Precision) -> TextModel {
    let folder = Folder(model_folder(name));
    let compute = block_on(Compute::open(DeviceChoice::Cpu)).unwrap();
    block_on(TextModel::load_as(&folder, precision, &compute)).unwrap()
}

fn requests(name: &str) -> Vec<Request> {
    Case::of(name).iter().map(Case::scored).collect()
}

fn scores(model: &TextModel, requests: &[Request]) -> Vec<f32> {
    block_on(model.score(requests)).unwrap().into_iter().flat_map(Option::unwrap).collect()
}

#[test]
fn rounding_the_activations_moves_every_architecture_about_as_far_as_rounding_the_weights() {
    for name in TINY_MODELS {
        let [fast, int8, exact] =
            Precision::ALL.map(|precision| scores(&tiny(name, precision), &requests(name)));
        let distance = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| (a - b).abs()).sum::<f32>();
        let ratio = distance(&fast, &int8) / distance(&int8, &exact);
        assert!((0.1..10.0).contains(&ratio), "{name}: {ratio}");
    }
}

#[test]
fn a_score_is_the_same_alone_as_in_a_batch() {
    for name in TINY_MODELS {
        let (model, requests) = (tiny(name, Precision::Fast), requests(name));
        let alone: Vec<_> = requests.chunks(1).flat_map(|request| scores(&model, request)).collect();
        let together = scores(&model, &requests);
        assert_eq!(together.len(), alone.len());
        assert!(together.iter().zip(&alone).all(|(a, b)| (a - b).abs() < 1e-4), "{name}: {together:?}");
    }
}

#[test]
fn a_real_model_writes_what_it_does_with_exact_weights_alone_or_in_a_batch() {
    let mode = Mode::Write { until: Vec::new(), max_tokens: 4 };
    let requests = ["The capital of France is", "one, two, three, four,"].map(|prompt| Request {
        prompt: prompt.into(),
        mode: mode.clone(),
        ..Request::default()
    });
    let name = "HuggingFaceTB/SmolLM2-135M-Instruct";
    let exact = block_on(load(name, Precision::Exact).reply(&requests)).unwrap();
    let fast = load(name, Precision::Fast);
    assert_eq!(block_on(fast.reply(&requests)).unwrap(), exact);
    assert_eq!(block_on(fast.reply(&requests[..1])).unwrap(), exact[..1]);
}

#[test]
fn its_link_has_version_6_and_runs_again_at_that_precision() {
    let first = report("run --model models/tiny-t5 --limit 4 --precision fast");
    let link = first["link"].as_str().unwrap();
    assert!(link.contains("#v6.") && first["caption"].as_str().unwrap().contains("tiny-t5 (fast)"));
    assert_eq!(report(&format!("run {link} --model models/tiny-t5")), first);

    // Beside it, a model at another precision keeps the link that it has alone.
    let int8 = TextExperiment::default().with_precision(Precision::Int8);
    let both =
        TextExperiment { others: vec![(int8.model.clone(), Precision::Fast)], ..int8.clone() }.versioned();
    assert_eq!((both.version, both.each().next()), (6, Some(int8)));
}

#[test]
fn what_it_cannot_do_is_refused() {
    for (flags, expected) in [
        ("--model models/tiny-bert --repair tent", "TENT needs exact or 8-bit"),
        ("--model models/tiny-resnet --data scenes", "exact"),
    ] {
        assert_refused(&mut brittle(&words(&format!("run --precision fast {flags}"))), expected);
    }
}
