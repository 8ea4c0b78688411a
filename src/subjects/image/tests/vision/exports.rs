//! Report files, spreadsheets and samples.

use brittle_image::export::{classes_csv, conditions_csv, is_of_images, items_csv, open, report, samples};
use brittle_image::guard::Guard;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::*;

fn small() -> ImageRun {
    let mut run = failing("fog:severity=1", 3, |id| (!is_baseline(id)).into());
    skip(&mut run.results[2]);
    run
}

fn file(run: &ImageRun) -> String {
    report(&run.experiment, &[run], SITE)
}

#[test]
fn a_report_file_opens_to_the_same_runs() {
    let (first, second) = (small(), of_model("owner/other", small()));
    let both = ImageExperiment { others: vec![second.experiment.model.clone()], ..first.experiment.clone() };
    for runs in [&[&first, &second][..], &[&second], &[]] {
        let text = report(&both, runs, SITE);
        for text in [format!("\u{feff}{}", text.replace('\n', "\r\n")), text] {
            assert!(is_of_images(text.as_bytes()));
            assert_eq!(
                open(text.as_bytes()).unwrap(),
                (both.clone(), runs.iter().copied().cloned().collect())
            );
        }
    }
    let bare = unlabelled(small());
    assert_eq!(open(file(&bare).as_bytes()).unwrap().1, [bare]);
}

#[test]
fn an_experiment_alone_opens_without_runs() {
    let json = serde_json::to_vec(&experiment("fog")).unwrap();
    assert!(is_of_images(&json));
    assert_eq!(open(&json).unwrap(), (experiment("fog"), Vec::new()));
    let text = serde_json::to_vec(&brittle_text::TextExperiment::default()).unwrap();
    assert!(!is_of_images(&text) && !is_of_images(b"") && open(&text).is_err());
}

#[test]
fn a_damaged_report_is_refused() {
    let text = file(&small());
    let cut = &text.as_bytes()[..text.len() / 2];
    assert!(is_of_images(cut));
    assert_fails(open(cut), "damaged");
    let whole: Value = serde_json::from_str(&text).unwrap();
    for (pointer, value, expected) in [
        ("/format", json!(2), "newer version"),
        ("/experiment/limit", json!(0), "at least 1"),
        ("/runs", json!([small(), small()]), "does not belong"),
        ("/runs/0/experiment/seed", json!(9), "does not belong"),
        ("/runs/0/planned", json!(2), "more results than images"),
        ("/runs/0/answers", json!(["cat"]), "“0.png” does not fit"),
        ("/runs/0", json!(ImageRun { answers: Vec::new(), results: Vec::new(), ..small() }), "no classes"),
        (
            "/runs/0",
            json!(ImageRun {
                guards: vec![Guard { property: "colour".into(), classes: vec![0], places: vec![2] }],
                ..small()
            }),
            "leaves out trials",
        ),
        ("/runs/0/results/1/item", json!("0.png"), "does not fit"),
        ("/runs/0/results/1/gold", json!(4), "does not fit"),
        ("/runs/0/results/1/gold", json!(null), "does not fit"),
        ("/runs/0/results/0/gold", json!(null), "does not fit"),
        ("/runs/0/results/1/side", json!(0), "does not fit"),
        ("/runs/0/results/1/trials", json!([]), "does not fit"),
        ("/runs/0/results/1/trials/0/confidence", json!(1.5), "does not fit"),
        ("/runs/0/results/1/trials/0/answer", json!(-1), "damaged"),
    ] {
        let mut edited = whole.clone();
        *edited.pointer_mut(pointer).unwrap() = value;
        assert_fails(open(edited.to_string().as_bytes()), expected);
    }
}

#[test]
fn spreadsheets_and_samples_have_a_row_for_each_condition_or_trial() {
    let run = small();
    for (csv, rows) in [(conditions_csv(&[&run], &[]), 2), (classes_csv(&[&run]), 1), (items_csv(&[&run]), 4)]
    {
        let widths = Vec::from_iter(csv.lines().map(|line| line.split(',').count()));
        assert_eq!(widths, vec![widths[0]; 1 + rows], "{csv}");
    }
    let csv = items_csv(&[&run]);
    assert!(csv.lines().nth(2).unwrap().ends_with(r#","0.png","fog/1","dog","cat","",0,0.75,0.25,"home""#));
    let line =
        |runs: &[&ImageRun]| serde_json::from_str::<Value>(samples(runs).lines().nth(1).unwrap()).unwrap();
    let expected =
        json!({"item": "0.png", "condition": "fog/1", "gold": 0, "predicted": 1, "confidence": 0.75});
    assert_eq!(line(&[&run]), expected);
    assert_eq!(line(&[&of_model("a", small()), &run])["model"], "a");
}

#[test]
fn cells_that_look_like_formulas_stay_text() {
    let mut run = of_model("=model", small());
    run.details.answers[0] = "=class".into();
    run.results[0].item = "=1+1.png".into();
    run.results[0].tags.insert("=tag".into(), "=\"a\",b".into());
    run.results[0].trials[1].edit = Some("@edit".into());
    let csv = items_csv(&[&run]) + &conditions_csv(&[&run], &[]) + &classes_csv(&[&run]);
    for cell in [r#""'=model""#, r#""'=class""#, r#""'=1+1.png""#, r#""'=""a"",b""#, r#""'@edit""#] {
        assert!(csv.contains(cell), "{csv}\nlacks: {cell}");
    }
    assert!(!csv.contains("\"=") && !csv.contains(",="), "{csv}");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_report_with_a_wrong_digit_is_refused_or_can_be_shown(at: Index, digit in b'0'..=b'9') {
        let text = file(&small());
        let (start, mut bytes) = (text.find("\"planned\":3").unwrap(), text.into_bytes());
        let digits = Vec::from_iter((start..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()));
        bytes[*at.get(&digits)] = digit;
        for run in open(&bytes).map(|(_, runs)| runs).unwrap_or_default() {
            assert_finite(&(run.summary(SITE), run.figures(), run.by_class(1), items_csv(&[&run])));
        }
    }
}
