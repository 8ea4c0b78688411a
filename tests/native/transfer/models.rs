//! The models, against scikit-learn, PyTorch and transformers.

use std::collections::BTreeMap;

use brittle_engine::files::Folder;
use brittle_engine::images::{Classifier, PhotoSource};
use brittle_image::album::Stored;
use brittle_probes::maths::statistics::probabilities;
use brittle_transfer_spec::catalog::{METHODS, embedder};
use brittle_transfer_spec::column::Column;
use brittle_transfer_train::{Case, frozen};
use pollster::block_on;

use super::*;

const ALL: &str = "age, pulse, dose, ward, note";
/// The first row of each clinic.
const STARTS: [(&str, usize); 4] = [("east", 0), ("north", 40), ("south", 90), ("west", 150)];

fn gap(own: &[f64], wanted: &Value) -> f64 {
    assert_eq!(own.len(), wanted.as_array().unwrap().len());
    own.iter().enumerate().map(|(at, own)| (own - number(&wanted[at])).abs()).fold(0.0, f64::max)
}

/// For each clinic, `look` at the model of the others.
fn without<T>(
    text: &str,
    study: &TransferStudy,
    look: impl Fn(&brittle_transfer_train::Fitted, usize) -> T,
) -> Vec<T> {
    let (data, cpu) = (Data::new(&sheet(text).unwrap(), study, &Default::default()).unwrap(), cpu());
    let case = Case::new(&data, study, cpu.device(), &|| {});
    case.without().iter().zip(STARTS).map(|(model, (_, start))| look(model, start)).collect()
}

fn shares(model: &brittle_transfer_train::Fitted, rows: std::ops::Range<usize>) -> Vec<Vec<f64>> {
    model.answers(&Vec::from_iter(rows)).iter().map(|own| probabilities(&own.logits)).collect()
}

#[test]
fn logistic_regression_and_its_scores_are_scikit_learns() {
    for label in ["ill", "grade"] {
        let (study, wanted) =
            (TransferStudy { label: label.into(), ..study(ALL) }, &reference()["held_out"][label]);
        let found = report(&sheet(&clinics()).unwrap(), &study).unwrap();
        let all = without(&clinics(), &study, |model, start| shares(model, start..start + 8).concat());
        for ((clinic, _), own) in STARTS.into_iter().zip(all) {
            assert!(gap(&own, &wanted[clinic]["probabilities"]) < 0.005, "{label} {clinic}: {own:?}");
            for (key, tolerance) in [("accuracy", 1e-9), ("balanced_accuracy", 1e-9), ("auroc", 0.003)] {
                let [own, wanted] = [&found["held_out"][clinic][key], &wanted[clinic][key]].map(number);
                assert!((own - wanted).abs() < tolerance, "{label} {clinic} {key}: {own} {wanted}");
            }
        }
    }
}

#[test]
fn the_matrix_and_the_agreement_are_scikit_learns() {
    let study = TransferStudy { analyses: list("matrix"), ..study(ALL) };
    let (found, wanted) = (report(&sheet(&clinics()).unwrap(), &study).unwrap(), &reference()["pairs"]);
    for (from, to) in (0..16).map(|own| (own / 4, own % 4)) {
        let pair = |key: &str| {
            [&found["analyses"]["matrix"]["values"], wanted].map(|own| number(&own[key][from][to]))
        };
        let ([own, theirs], [agreed, wanted]) = (pair("accuracy"), pair("agreement"));
        // At home, scikit-learn's figure is on its own training rows.
        assert!(
            if from == to { own < theirs } else { (own - theirs).abs() < 1e-9 },
            "{from} {to}: {own} {theirs}"
        );
        assert!((agreed - wanted).abs() < 0.005);
    }
}

#[test]
fn every_network_trains_as_pytorchs_does() {
    const TOLERANCE: f64 = 0.002;
    let wanted = &reference()["networks"];
    for method in &METHODS[1..] {
        let study = TransferStudy { methods: list(method.id), seed: 7, ..study("age, pulse, dose") };
        let (data, cpu) =
            (Data::new(&sheet(&clinics()).unwrap(), &study, &Default::default()).unwrap(), cpu());
        let case = Case::new(&data, &study, cpu.device(), &|| {});
        let own = Vec::from_iter(
            shares(&case.fit(&case.lead(), &Vec::from_iter(0..150)), 150..170).iter().map(|own| own[1]),
        );
        assert!(
            gap(&own, &wanted[method.id]) < TOLERANCE,
            "{}: {}",
            method.id,
            gap(&own, &wanted[method.id])
        );
        assert!(
            method.id == "mlp" || gap(&own, &wanted["mlp"]) > 2.0 * TOLERANCE,
            "{} is the plain MLP",
            method.id
        );
    }
}

#[test]
fn networks_learn_from_more_domains_than_a_batch_holds() {
    // Only the last three domains have large values, so a network that is never dealt those gets them wrong.
    let line = |row: usize| {
        let x = (row % 20) as f64 / 10.0 - 0.95 + if row / 20 >= 9 { 2.0 } else { 0.0 };
        format!("c{:02},{x:.2},{}\n", row / 20, usize::from((0.0..2.0).contains(&x)))
    };
    let sheet = sheet(&format!("clinic,x,ill\n{}", String::from_iter((0..240).map(line)))).unwrap();
    for method in ["mlp", "group-dro", "coral"] {
        let (study, rows, cpu) =
            (TransferStudy { methods: list(method), ..study("x") }, Vec::from_iter(0..240), cpu());
        let data = Data::new(&sheet, &study, &Default::default()).unwrap();
        let case = Case::new(&data, &study, cpu.device(), &|| {});
        let answers = case.fit(&case.lead(), &rows).answers(&rows[180..]);
        let right = answers.iter().filter(|answer| answer.guess() == answer.gold).count();
        assert!(right >= 48, "{method}: {right} of 60");
    }
}

#[test]
fn nothing_of_a_held_out_domain_reaches_its_model() {
    // Other numbers and gaps, and a new category, new words and a new class that all sort first.
    let changed = edited(|row, cells| {
        if cells[0] == "north" {
            let pulse = if row % 2 == 0 { "?".into() } else { (row * row).to_string() };
            cells.splice(
                1..7,
                ["900", &pulse, "-5", "0", &format!("aa ab{row} calm calm"), ["-1", "1"][row % 2]]
                    .map(String::from),
            );
        }
    });
    let twice = changed
        .lines()
        .filter(|line| line.starts_with("north"))
        .fold(changed.clone(), |all, line| all + line + "\n");
    for method in METHODS {
        let study = TransferStudy { methods: list(method.id), ..study(ALL) };
        let [before, after] =
            [&clinics(), &twice].map(|text| without(text, &study, |model, _| model.weights()));
        assert!(!before[1].is_empty() && before[1] == after[1], "{}", method.id);
        assert_ne!(before[0], after[0]);
    }
}

struct Fixtures;

impl PhotoSource for Fixtures {
    async fn read(&self, id: &str, _: Stored) -> Result<Vec<u8>, String> {
        std::fs::read(fixture(id)).map_err(|error| error.to_string())
    }
}

fn embed(column: Column, model: std::path::PathBuf) -> Vec<Vec<f32>> {
    let (sheet, compute) = (Sheet { columns: vec![column], ..Sheet::default() }, crate::support::compute());
    block_on(frozen::embed((&sheet, 0), (Folder(model), &compute), &Fixtures, |_| {})).unwrap()
}

#[test]
fn texts_become_the_vectors_of_transformers() {
    let wanted = reference()["embeddings"].as_array().unwrap().clone();
    let texts = [""].into_iter().chain(wanted.iter().map(|own| own["text"].as_str().unwrap()));
    let found = embed(Column::new("text", texts), brittle_net::fetch(&embedder()).unwrap());
    assert_eq!(Vec::from_iter(found.iter().map(Vec::len)), [0, 384, 384, 384]);
    for (own, wanted) in found[1..].iter().zip(&wanted) {
        assert!(
            gap(&Vec::from_iter(own[..12].iter().map(|&own| own.into())), &wanted["start"]) < 2e-5,
            "{own:?}"
        );
    }
}

#[test]
fn images_become_what_the_output_layer_reads_and_a_bad_one_is_left_out() {
    let (folder, picture) = (fixture("models/tiny-timm-resnet"), "../../docs/screenshot.png");
    let mut column = Column::new("image", [picture, "transfer.json", "nothing.png", picture]);
    column.has_images = true;
    let found = embed(column, folder.clone());
    let model = block_on(Classifier::load(Folder(folder), &cpu())).unwrap();
    let framed =
        [brittle_pixels::decode(&std::fs::read(fixture(picture)).unwrap()).unwrap().framed(model.framing())];
    assert!(found[1].is_empty() && found[2].is_empty() && found[0].iter().any(|&own| own > 0.0));
    assert_eq!([&found[0], &found[3]], [&block_on(model.features(&framed)).unwrap()[0]; 2]);

    let mut sheet = sheet(&clinics()).unwrap();
    sheet.columns[5].has_images = true;
    let vectors = BTreeMap::from([(5, (0..220).map(|row| found[usize::from(row < 2)].clone()).collect())]);
    assert_eq!(
        Data::new(&sheet, &study("note"), &vectors).unwrap().warnings,
        ["Left out: 2 rows whose image cannot be read."]
    );
}
