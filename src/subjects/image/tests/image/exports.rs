//! Report files, spreadsheets and samples.

use brittle_base::model::Precision;
use brittle_eval::export::{items_csv, samples};
use brittle_eval::report_file::{FORMAT, OpenError, ReportFile, subject_of};

use brittle_image::export::classes_csv;
use brittle_image::guard::Guard;
use brittle_image::report::by_class;
use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};

use crate::*;

/// Three images under one condition, of which the last was skipped.
fn small() -> ImageRun {
    let mut run = failing("fog:severity=1", 3, |id| (!is_baseline(id)).into());
    skip(results_mut(&mut run)[2]);
    run
}

fn report_text(run: &ImageRun) -> String {
    ReportFile::of_one(run.experiment.clone(), vec![run.clone()]).write(SITE)
}

/// A run as format 1 lists it, with its details among its other fields.
fn run_in_format_1(run: &ImageRun) -> Value {
    let mut fields = json!(run.details);
    fields["experiment"] = json!(run.experiment);
    fields["planned"] = json!(run.planned);
    fields["device"] = json!(run.device);
    fields["results"] = json!(run.results);
    fields
}

fn report_in_format_1(experiment: &ImageExperiment, runs: &[ImageRun]) -> Value {
    let runs: Vec<_> = runs.iter().map(run_in_format_1).collect();
    json!({"format": 1, "experiment": experiment, "runs": runs})
}

fn open(bytes: &[u8]) -> Result<ReportFile<Images>, OpenError> {
    ReportFile::open(bytes)
}

fn is_of_images(bytes: &[u8]) -> bool {
    subject_of(bytes).is_some_and(|subject| subject == "images")
}

#[test]
fn a_report_file_of_either_format_opens_to_the_same_runs() {
    let mut first = small();
    first.details.guards.push(Guard { property: "colour".into(), classes: vec![1], conditions: vec![1] });
    let second = of_model("owner/other", small());
    let others = vec![(second.experiment.model.clone(), Precision::Exact)];
    let both = ImageExperiment { others, ..first.experiment.clone() };
    for runs in [vec![first, second.clone()], vec![second], Vec::new()] {
        let file = ReportFile::of_one(both.clone(), runs);
        let mut texts = vec![report_in_format_1(&both, &file.runs).to_string()];
        // Only format 1 can be written without a run.
        if !file.runs.is_empty() {
            texts.push(file.write(SITE));
        }
        for text in texts {
            let from_windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            for text in [text, from_windows] {
                assert!(is_of_images(text.as_bytes()));
                assert_eq!(open(text.as_bytes()).unwrap(), file);
            }
        }
    }
    let without_labels = unlabelled(small());
    assert_eq!(open(report_text(&without_labels).as_bytes()).unwrap().runs, [without_labels]);
}

#[test]
fn an_experiment_alone_opens_without_runs() {
    let json = serde_json::to_vec(&experiment("fog")).unwrap();
    assert!(is_of_images(&json));
    assert_eq!(open(&json).unwrap(), ReportFile::of_one(experiment("fog"), Vec::new()));
    let text = serde_json::to_vec(&brittle_text::TextExperiment::default()).unwrap();
    assert!(!is_of_images(&text) && !is_of_images(b"") && open(&text).is_err());
}

#[test]
fn a_report_that_is_cut_short_is_known_to_be_on_images_and_refused() {
    let format_1 = include_str!("../../../../../tests/fixtures/golden/images-report-1.json");
    for text in [&report_text(&small()), format_1] {
        let cut = &text.as_bytes()[..text.len() / 2];
        assert!(is_of_images(cut));
        assert_fails(open(cut), "damaged");
    }
}

/// Replaces the value at a JSON pointer, and expects the report to be refused with these words.
#[track_caller]
fn assert_edit_is_refused(report: &Value, pointer: &str, value: &Value, expected: &str) {
    let mut edited = report.clone();
    *edited.pointer_mut(pointer).unwrap() = value.clone();
    assert_fails(open(edited.to_string().as_bytes()), expected);
}

fn in_both_formats(run: &ImageRun) -> [Value; 2] {
    let format_1 = report_in_format_1(&run.experiment, std::slice::from_ref(run));
    [format_1, serde_json::from_str(&report_text(run)).unwrap()]
}

#[test]
fn a_report_with_a_damaged_result_is_refused() {
    let [format_1, format_2] = in_both_formats(&small());
    for (pointer, value, expected) in [
        ("/planned", json!(2), "more results than were planned"),
        ("/results/1/item", json!("0.png"), "there twice"),
        ("/results/1/gold", json!(4), "does not fit"),
        ("/results/1/gold", json!(null), "does not fit"),
        ("/results/0/gold", json!(null), "does not fit"),
        ("/results/1/side", json!(0), "does not fit"),
        ("/results/1/trials", json!([]), "does not fit"),
        ("/results/1/trials/0/confidence", json!(1.5), "does not fit"),
        ("/results/1/trials/0/answer", json!(-1), "damaged"),
    ] {
        assert_edit_is_refused(&format_1, &format!("/runs/0{pointer}"), &value, expected);
        assert_edit_is_refused(&format_2, pointer, &value, expected);
    }
}

#[test]
fn a_report_whose_parts_disagree_is_refused() {
    let [format_1, format_2] = in_both_formats(&small());
    for report in [&format_1, &format_2] {
        assert_edit_is_refused(report, "/format", &json!(FORMAT + 1), "newer version");
        assert_edit_is_refused(report, "/experiment/limit", &json!(0), "at least 1");
    }
    let listed = run_in_format_1(&small());
    assert_edit_is_refused(&format_1, "/runs", &json!([listed, listed]), "does not belong");
    assert_edit_is_refused(&format_2, "/others", &json!([format_2]), "does not belong");
    assert_edit_is_refused(&format_1, "/runs/0/experiment/seed", &json!(9), "does not belong");
    assert_edit_is_refused(&format_2, "/manifest/experiment/seed", &json!(9), "does not belong");
    let misfit = "“0.png” is damaged: it does not fit";
    assert_edit_is_refused(&format_1, "/runs/0/answers", &json!(["cat"]), misfit);
    assert_edit_is_refused(&format_2, "/details/answers", &json!(["cat"]), misfit);

    let [format_1, format_2] = in_both_formats(&ImageRun { results: Vec::new(), ..small() });
    assert_edit_is_refused(&format_1, "/runs/0/answers", &json!([]), "no classes");
    assert_edit_is_refused(&format_2, "/details/answers", &json!([]), "no classes");

    let mut guarded = small();
    guarded.details.guards.push(Guard { property: "colour".into(), classes: vec![0], conditions: vec![1] });
    let [format_1, format_2] = in_both_formats(&guarded);
    assert_edit_is_refused(&format_1, "/runs/0/guards/0/places", &json!([2]), "leaves out trials");
    assert_edit_is_refused(&format_2, "/details/guards/0/places", &json!([2]), "leaves out trials");
}

#[test]
fn spreadsheets_and_samples_have_a_row_for_each_condition_or_trial() {
    let runs = [small()];
    for (csv, rows) in [(results_sheet(&runs), 2), (classes_csv(&runs), 1), (items_csv(&runs), 4)] {
        let widths: Vec<_> = csv.lines().map(|line| line.split(',').count()).collect();
        assert_eq!(widths, vec![widths[0]; 1 + rows], "{csv}");
    }
    let csv = items_csv(&runs);
    assert!(csv.lines().nth(2).unwrap().ends_with(r#","0.png","fog/1","dog","cat","",0,0.75,0.25,"home""#));
    let second_sample =
        |runs: &[ImageRun]| serde_json::from_str::<Value>(samples(runs).lines().nth(1).unwrap()).unwrap();
    let expected =
        json!({"item": "0.png", "condition": "fog/1", "gold": 0, "predicted": 1, "confidence": 0.75});
    assert_eq!(second_sample(&runs), expected);
    assert_eq!(second_sample(&[of_model("a", small()), small()])["model"], "a");
}

#[test]
fn cells_that_look_like_formulas_stay_text() {
    let mut run = of_model("=model", small());
    run.details.answers[0] = "=class".into();
    let result = results_mut(&mut run).remove(0);
    result.item = "=1+1.png".into();
    result.tags.insert("=tag".into(), "=\"a\",b".into());
    result.trials[1].edit = Some("@edit".into());
    let runs = [run];
    let csv = items_csv(&runs) + &results_sheet(&runs) + &classes_csv(&runs);
    for cell in [r#""'=model""#, r#""'=class""#, r#""'=1+1.png""#, r#""'=""a"",b""#, r#""'@edit""#] {
        assert!(csv.contains(cell), "{csv}\nlacks: {cell}");
    }
    assert!(!csv.contains("\"=") && !csv.contains(",="), "{csv}");
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn a_report_with_a_wrong_digit_is_refused_or_can_be_shown(at: Index, digit in b'0'..=b'9') {
        let text = report_text(&small());
        let start = text.find("\"planned\": 3").unwrap();
        let mut bytes = text.into_bytes();
        let digits: Vec<_> = (start..bytes.len()).filter(|&index| bytes[index].is_ascii_digit()).collect();
        bytes[*at.get(&digits)] = digit;
        for run in open(&bytes).map(|file| file.runs).unwrap_or_default() {
            assert_finite(&(run.summary(SITE), figures(&run), by_class(&run, 1), items_csv(&[run])));
        }
    }
}
