//! `brittle lesson`, `brittle serve`'s refusals, and the home page's recorded run.

use brittle_image::corrections::notice_for;
use brittle_lessons::catalog::{REGISTRY, find};
use brittle_lessons::lesson::LessonSetup;
use brittle_lessons::review::have_same_settings;
use brittle_text::TextExperiment;
use serde_json::Value;

use crate::support::{assert_refused, brittle, printed, report, words};

#[test]
fn every_lesson_is_listed() {
    let listed: Value = serde_json::from_str(&printed(&mut brittle(&["list", "--json"]))).unwrap();
    for (index, entry) in REGISTRY.iter().enumerate() {
        assert_eq!(listed["lessons"][index]["id"], entry.id);
    }
}

#[test]
fn every_lesson_has_the_link_that_its_page_would_write_and_needs_no_correction() {
    for entry in &REGISTRY {
        let link = entry.lesson().setup.link;
        let (correction, written) = match &link[..1] {
            "v" => {
                let experiment = TextExperiment::from_link(&link).unwrap();
                (experiment.correction(), experiment.versioned().fragment())
            }
            "i" => {
                let experiment = brittle_image::ImageExperiment::from_link(&link).unwrap();
                let scenes = brittle_image::album::Album::scenes();
                (notice_for(&experiment, &scenes, &experiment.data), experiment.versioned().fragment())
            }
            "l" => brittle_labs_spec::plan::LabPlan::open(&link)
                .map(|plan| (plan.correction(), plan.fragment()))
                .unwrap(),
            _ => brittle_transfer_spec::study::TransferStudy::open(&link)
                .map(|study| (study.correction(), study.fragment()))
                .unwrap(),
        };
        assert_eq!(correction, None, "{}", entry.id);
        assert!(have_same_settings(&link, &written) && link[..3] == written[..3], "{}: {written}", entry.id);
    }
}

#[test]
fn a_file_becomes_a_link_and_a_false_claim_fails() {
    let folder = tempfile::tempdir().unwrap();
    let mut lesson = find("another-hospital").unwrap().lesson();
    let path = folder.path().join("own.md");
    let mut link_with = |checks: &[&str]| {
        lesson.setup.checks = checks.iter().map(|&check| check.into()).collect();
        std::fs::write(&path, lesson.setup.between(&lesson.source)).unwrap();
        printed(brittle(&["lesson"]).arg(&path)).rsplit("Link: ").next().unwrap().trim().to_owned()
    };
    for (checks, expected) in [
        (
            &["/mean/held_out/accuracy > 0", "/mean/held_out/accuracy > 1"][..],
            "NO  /mean/held_out/accuracy > 1",
        ),
        (&["/mean/typo < 1"], "not in the report"),
        (&[], "nothing to verify"),
    ] {
        assert_refused(&mut brittle(&["lesson", &link_with(checks), "--check"]), expected);
    }
    assert_refused(&mut brittle(&["lesson", "nothing"]), "has no lesson “nothing”");
    assert_refused(&mut brittle(&["lesson", "nothing.md"]), "Cannot read nothing.md");
}

#[test]
fn a_lesson_on_a_users_files_is_checked_with_the_flags_that_its_refusals_advise() {
    let folder = tempfile::tempdir().unwrap();
    let files = "--data data/arc.parquet --model models/tiny-t5";
    let link = report(&format!("run {files} --limit 2 --perturb none"))["link"].as_str().unwrap().into();
    let setup = LessonSetup { link, checks: vec!["/conditions/0/n = 2".into()], ..LessonSetup::default() };
    let path = folder.path().join("quiz.md");
    std::fs::write(&path, setup.between(&["# Why?".into(), String::new()])).unwrap();
    let check = || brittle(&["lesson", path.to_str().unwrap(), "--check", "--device", "cpu"]);
    assert_refused(&mut check(), "with --data");
    assert!(printed(check().args(words(files))).starts_with("The claim holds"));
}

#[test]
fn only_a_site_is_served() {
    assert_refused(&mut brittle(&["serve", "data", "--port", "0"]), "not a folder with Brittle’s site");
}

#[test]
fn the_recorded_run_is_what_its_command_gives() {
    let recorded: Value =
        serde_json::from_str(include_str!("../../src/web/pages/home/recorded.json")).unwrap();
    let fresh = report("run --precision fast");
    assert_eq!(fresh["link"], recorded["link"]);
    let accuracies = |report: &Value| -> Vec<f64> {
        let conditions = report["conditions"].as_array().unwrap();
        conditions.iter().map(|condition| condition["accuracy"].as_f64().unwrap()).collect()
    };
    let [fresh, recorded] = [&fresh, &recorded].map(accuracies);
    // Another processor may round a near tie the other way.
    assert!(
        fresh.len() == recorded.len() && fresh.iter().zip(&recorded).all(|(a, b)| (a - b).abs() < 0.015),
        "{fresh:?}"
    );
}
