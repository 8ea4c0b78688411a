//! What a run records for probes, and the repairs that the engine makes, against PyTorch, by
//! `tests/fixtures/make_passes.py`.
//!
//! With `BRITTLE_TEST_GPU` set, the same runs on this machine's GPU.

use brittle_base::data::form::Form;
use brittle_engine::files::Folder;
use brittle_engine::images::{self, Classifier, PhotoSource};
use brittle_engine::{TextEvaluation, TextModel};
use brittle_eval::probe::{ChosenMethods, FEATURES, NULL_ANGLE, Reading, TENT, WORDS};
use brittle_image::album::{Album, Photo, Stored};
use brittle_image::judge::AnswerRule;
use brittle_image::plan::GROUP;
use brittle_image::result::PhotoResult;
use brittle_image::spec::ImageCondition;
use brittle_pixels::Picture;
use brittle_text::TextExperiment;
use brittle_text::item::Item;
use brittle_text::perturb::TextSpec;
use brittle_text::plan::TextPlan;
use brittle_text::query::{Mode, Request};
use brittle_text::result::{Answer, ItemResult};
use pollster::block_on;
use serde_json::Value;

use crate::golden::fixture;
use crate::support::{compute, item};

const TEXT: &str = "The cat sat on the mat.";

fn reference(model: &str) -> Value {
    serde_json::from_slice::<Value>(&std::fs::read(fixture("passes.json")).unwrap()).unwrap()[model].take()
}

#[track_caller]
fn assert_close(ours: &[f32], theirs: &Value, tolerance: f32) {
    let theirs: Vec<f32> = serde_json::from_value(theirs.clone()).unwrap();
    let is_close = ours.iter().zip(&theirs).all(|(a, b)| (a - b).abs() < tolerance * (1.0 + b.abs()));
    assert!(is_close && ours.len() == theirs.len(), "{ours:?}, but the reference has {theirs:?}");
}

#[track_caller]
fn assert_reading(reading: &Reading, reference: &Value) {
    let parts = reading.parts().unwrap();
    let layers = &parts[..=parts.iter().position(|own| own.0 == FEATURES).unwrap()];
    assert_eq!(layers.len(), reference["layers"].as_array().unwrap().len());
    layers.iter().enumerate().for_each(|(at, own)| assert_close(&own.1, &reference["layers"][at], 0.002));
    let angle = &parts.iter().find(|own| own.0 == NULL_ANGLE).unwrap().1;
    assert_close(angle, &vec![reference["null_angle"].clone()].into(), 0.002);
}

fn run_text(name: &str, probes: &[&str], items: Vec<Item>) -> (TextModel, Vec<ItemResult>) {
    let model = block_on(TextModel::load(&Folder(fixture("models").join(name)), &compute())).unwrap();
    let probes = probes.iter().map(|&id| id.into()).collect();
    let plan =
        TextPlan::new(TextExperiment { probes, perturbations: Vec::new(), ..TextExperiment::default() })
            .unwrap();
    let results = block_on(TextEvaluation::new(plan, items).step(&model)).unwrap();
    (model, results)
}

#[test]
fn a_texts_layers_are_those_of_transformers_wherever_it_is_in_its_batch() {
    for name in ["tiny-t5", "tiny-llama", "tiny-bert"] {
        let asked = |text| match name {
            "tiny-bert" => Item { form: Form::Label, ..item(text, &["positive", "neutral", "negative"], 0) },
            _ => item(text, &["yes", "no"], 0),
        };
        let items = ["The cat", TEXT, "A dog sat on it", "The cat sat on the mat. Did it?"].map(asked);
        let (_, results) = run_text(name, &["layer-probe", "null-space"], items.into());
        assert_reading(&results[1].readings[0], &reference(name));
    }
}

#[test]
fn a_words_weight_is_what_its_answer_loses_without_it() {
    let (model, results) = run_text("tiny-llama", &["words"], vec![item(TEXT, &["yes", "no"], 0)]);
    let (answer, parts) =
        (&results[0].answers("baseline").unwrap()[0], results[0].readings[0].parts().unwrap());
    let weights = &parts.iter().find(|own| own.0 == WORDS).unwrap().1;
    assert_eq!(weights.len(), 11);
    for (word, from, to) in [(1, "cat ", ""), (5, " mat.\n", "\n")] {
        let request = Request { prompt: answer.request.prompt.replace(from, to), ..answer.request.clone() };
        let scores = block_on(model.score(std::slice::from_ref(&request))).unwrap().remove(0).unwrap();
        let after = Answer::new(answer.query.clone(), request, scores, Default::default());
        let fall = answer.probabilities[answer.predicted] - after.probabilities[answer.predicted];
        assert!(fall != 0.0 && (f64::from(weights[word]) - fall).abs() < 1e-4, "{weights:?}, {fall}");
    }
}

fn classifier(name: &str) -> (Classifier<Folder>, Vec<Picture>) {
    let model = block_on(Classifier::load(Folder(fixture("models").join(name)), &compute())).unwrap();
    let side = model.framing().size;
    let picture = |index: usize| {
        Picture::from_fn(side, side, |x, y| {
            [5, 7, 9].map(|down| (x * (3 + index) + y * down + 40 * index) as u8)
        })
    };
    (model, (0..8).map(picture).collect())
}

#[test]
fn repairs_give_pytorchs_logits_and_leave_the_model_as_it_was() {
    for name in ["tiny-timm-resnet", "tiny-vit"] {
        let ((model, pictures), reference, judge) =
            (classifier(name), reference(name), &AnswerRule::default());
        assert_close(
            &block_on(model.tent(&pictures, judge)).unwrap().unwrap().concat(),
            &reference["tent"],
            0.001,
        );
        let tuned = block_on(model.tuned_on(&pictures[1..], &pictures[0], judge)).unwrap().unwrap();
        assert_close(&tuned, &reference["tuned_on_views"], 0.001);
        match block_on(model.with_batch_statistics(&pictures)).unwrap() {
            None => assert_eq!(name, "tiny-vit"),
            Some(logits) => {
                assert_close(&logits.concat(), &reference["batch_statistics"], 0.001);
                let styles = block_on(model.styles(&pictures)).unwrap();
                let restyled = block_on(model.restyled(&pictures[0], &styles[0][0], &styles[7][0])).unwrap();
                assert_close(&restyled, &reference["restyled"], 0.001);
            }
        }
    }
}

/// Serves one picture as every image.
struct Only(Vec<u8>);

impl PhotoSource for Only {
    async fn read(&self, _: &str, _: Stored) -> Result<Vec<u8>, String> {
        Ok(self.0.clone())
    }
}

fn run_images(model: &Classifier<Folder>, ids: &[&str], photos: &[Photo], first: usize) -> Vec<PhotoResult> {
    let (judge, ids) = (
        AnswerRule { labels: (0..6).collect(), ..AnswerRule::default() },
        Vec::from_iter(ids.iter().map(|&id| id.into())),
    );
    let run = images::ImageEvaluation::new(
        vec![ImageCondition::find("gaussian-noise/5").unwrap()],
        0,
        judge,
        photos.into(),
    );
    let (mut run, mut results) = (run.with_methods(ChosenMethods::new(&ids, &[]), first), Vec::new());
    while !run.is_done() {
        results
            .extend(block_on(run.step(model, &Only(Vec::new()))).unwrap().into_iter().map(|own| own.result));
    }
    results
}

#[test]
fn an_images_layers_are_those_of_timm_and_transformers() {
    use brittle_image::album::{Content, Encoding};

    // Only the ViT leaves a picture of its own size as it is.
    let (model, pictures) = classifier("tiny-vit");
    let content =
        Content::Stored(Stored { file: 0, start: 0, length: 1, checksum: 0, encoding: Encoding::File });
    let photos = vec![Photo { content, ..Album::scenes().photos.swap_remove(0) }; 2];
    let methods = ChosenMethods::new(&["layer-probe".into(), "null-space".into()], &[]);
    let mut run =
        images::ImageEvaluation::new(Vec::new(), 0, AnswerRule::default(), photos).with_methods(methods, 0);
    let scored = block_on(run.step(&model, &Only(pictures[0].png()))).unwrap();
    assert_reading(&scored[1].result.readings[0], &reference("tiny-vit"));

    let ((model, pictures), reference, mut stages) =
        (classifier("tiny-timm-resnet"), reference("tiny-timm-resnet"), Vec::new());
    block_on(model.logits_tapped(&pictures[..1], &mut |name, x| {
        stages.extend((name != "stage.3").then(|| x.clone().mean_dim(0)));
        x
    }))
    .unwrap();
    assert_eq!(stages.len(), 4);
    for (at, stage) in stages.into_iter().enumerate() {
        assert_close(
            &block_on(stage.into_data_async()).unwrap().try_into_vec::<f32>().unwrap(),
            &reference["layers"][at],
            0.001,
        );
    }
}

#[test]
fn repairs_see_no_label_and_do_not_depend_on_how_a_run_is_shared_out() {
    let ids = ["batch-statistics", "tent", "style-shift", "view-average", "confident-views", "layer-probe"];
    let (model, photos) = (classifier("tiny-timm-resnet").0, &Album::scenes().photos[..GROUP + 3]);
    let whole = run_images(&model, &ids, photos, 0);
    assert_eq!(
        Vec::from_iter(whole.iter().map(|own| own.repaired.len())),
        [[5].repeat(GROUP), vec![2; 3]].concat()
    );
    assert!(whole.iter().flat_map(|own| own.repaired.values()).all(|answers| answers.len() == 2));

    let scrambled: Vec<_> = photos
        .iter()
        .map(|own| Photo { label: own.label.map(|label| (label + 2) % 6), ..own.clone() })
        .collect();
    let parts = [
        run_images(&model, &ids, &scrambled[..GROUP], 0),
        run_images(&model, &ids, &scrambled[GROUP..], GROUP),
    ];
    for (own, other) in whole.iter().zip(parts.concat()) {
        assert!(own.gold != other.gold && own.repaired == other.repaired && own.readings == other.readings);
    }
    let plain = run_images(&model, &[], photos, 0);
    assert!(plain.iter().zip(&whole).all(|(a, b)| a.trials == b.trials && a.readings.is_empty()));
}

fn tunable(name: &str) -> TextModel {
    let folder = Folder(fixture("models").join(name));
    let model = block_on(TextModel::load(&folder, &compute())).unwrap();
    block_on(model.load_tunable(&folder)).unwrap();
    model
}

/// Some words of two sentences, from the word at `first` on.
fn phrase(first: usize, end: usize) -> String {
    Vec::from_iter(format!("{TEXT} A dog sat on it").split(' ').take(end).skip(first)).join(" ")
}

#[test]
fn tent_on_texts_is_pytorchs_and_starts_from_the_trained_model_each_time() {
    let continuations = vec!["negative".to_owned(), "positive".to_owned()];
    let request = |first| Request {
        prompt: phrase(first, 4 + 2 * first),
        continuations: continuations.clone(),
        mode: Mode::Classify,
        ..Request::default()
    };
    for name in ["tiny-bert", "tiny-distilbert"] {
        let (model, reference, requests) =
            (tunable(name), reference(&format!("{name} tuned")), Vec::from_iter((0..8).map(request)));
        let [before, after] = ["before", "tent"].map(|key| reference[key][0].as_f64().unwrap());
        assert!((before - after).abs() > 0.003, "the step must be larger than the tolerance");
        for _ in 0..2 {
            assert_close(&block_on(model.tent(&requests)).unwrap().concat(), &reference["tent"], 0.0003);
        }
    }
}

#[test]
fn tent_on_texts_sees_no_label_and_does_not_depend_on_how_a_run_is_shared_out() {
    let (model, count) = (tunable("tiny-bert"), 2 * GROUP + 3);
    let perturbations = vec![TextSpec::parse("punctuation:strength=1", &[]).unwrap()];
    let experiment = TextExperiment {
        repairs: vec![TENT.into()],
        probes: vec!["calibration".into()],
        perturbations,
        ..TextExperiment::default()
    };
    let readings = |places: std::ops::Range<usize>, shift: usize| {
        let asked = |at: usize| Item {
            form: Form::Label,
            ..item(&phrase(at % 5, 5 + at % 7), &["positive", "neutral", "negative"], (at + shift) % 3)
        };
        let plan = TextPlan::new(experiment.clone().versioned()).unwrap();
        let (mut run, mut results) = (
            TextEvaluation::new(plan, places.clone().map(asked).collect()).starting_at(places.start),
            Vec::new(),
        );
        while !run.is_done() {
            results.extend(block_on(run.step(&model)).unwrap());
        }
        let answer =
            |own: &Reading| own.parts().unwrap().into_iter().find(|part| part.0 == TENT).map(|part| part.1);
        Vec::from_iter(results.iter().map(|own| Vec::from_iter(own.readings.iter().map(answer))))
    };
    let whole = readings(0..count, 0);
    assert_eq!(
        Vec::from_iter(whole.iter().map(|own| own[0].is_some())),
        [vec![true; 2 * GROUP], vec![false; 3]].concat()
    );
    assert!(whole.iter().any(|own| own[1].is_some()));
    assert_eq!([readings(0..GROUP, 1), readings(GROUP..count, 2)].concat(), whole);
}
