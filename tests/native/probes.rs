//! Probes and test-time repairs on the command line, in links and in reports.

use std::fs;

use brittle_eval::experiment::Subject;
use brittle_eval::probe::Method;
use brittle_image::Images;
use serde_json::Value;

use crate::golden::fixture;
use crate::support::{assert_refused, brittle, printed, report, words};

/// The summary that `brittle report` makes of saved reports.
fn opened(arguments: &[&str]) -> Value {
    serde_json::from_str(&printed(brittle(&["report", "--json"]).args(arguments))).unwrap()
}

/// ATC's estimate for the baseline of a report without labels, when it is opened beside one with labels.
fn estimated_accuracy(unlabelled_report: &str, labelled_report: &str) -> Value {
    let mut summary = opened(&[unlabelled_report, labelled_report]);
    summary["probes"]["atc"]["values"]["estimates"]["atc"]["predicted"][0].take()
}

/// The ids of the findings that the run could show.
fn available(findings: &Value) -> Vec<&str> {
    let findings = findings.as_object().unwrap().iter();
    findings.filter(|(_, finding)| finding["available"] == true).map(|(id, _)| id.as_str()).collect()
}

/// The reports are of format 1, with experiments of text format 4 and of image format 2.
#[test]
fn golden_reports_keep_their_findings_and_their_links_replay() {
    let cases = [
        ("golden/probes-text.json", "models/tiny-t5", "#v4.", "words"),
        ("golden/probes-images.json", "models/tiny-timm-resnet", "#i2.", "null-space"),
    ];
    for (file, model, format, special) in cases {
        let stored = opened(&[file]);
        let link = stored["link"].as_str().unwrap();
        let replayed = report(&format!("run {link} --model {model}"));
        let mut warnings = replayed["warnings"].as_array().into_iter().flatten();
        let is_corrected = warnings.any(|warning| warning["id"] == "corrected");
        assert!(link.contains(format) && (replayed["link"] != link) == is_corrected, "{file}");
        let probe_ids = available(&stored["probes"]);
        assert!(
            ["atc", "embedding-map", "gdscore", "layer-probe", "sage", special]
                .iter()
                .all(|id| probe_ids.contains(id)),
            "{probe_ids:?}"
        );
        assert_eq!(probe_ids, available(&replayed["probes"]));
        let assert_close = |pointer: &str| {
            let [a, b] = [&stored, &replayed]
                .map(|summary| summary["probes"].pointer(pointer).unwrap().as_f64().unwrap());
            assert!((a - b).abs() < 0.001, "{file} {pointer}: {a}, {b}");
        };
        assert_close("/calibration/values/conditions/1/ece");
        assert_close("/layer-probe/values/conditions/1/cka/0");
        assert_eq!(stored["test_time_repairs"], replayed["test_time_repairs"]);
    }
}

#[test]
fn every_finding_has_its_chart_and_a_report_gives_the_same_ones() {
    let folder = tempfile::tempdir().unwrap();
    let [saved, charts] =
        ["report.json", "charts"].map(|name| folder.path().join(name).display().to_string());
    let models = "--model models/tiny-timm-resnet --model models/tiny-resnet --model models/tiny-vit";
    let flags = "--limit 60 --perturb fog --probe all --repair adanpc --repair batch-statistics";
    let run = report(&format!("run {models} {flags} --report {saved} --charts {charts}"));
    assert_eq!(run["probes"].as_object().unwrap().len(), Method::probe_ids(Images::offers).len());
    assert_eq!(available(&run["test_time_repairs"]), ["adanpc", "batch-statistics"]);
    assert!(
        run["others"][1]["test_time_repairs"]["batch-statistics"]["finding"]
            .as_str()
            .unwrap()
            .contains("such as a ResNet")
    );
    for id in available(&run["probes"]) {
        let svg = fs::read_to_string(format!("{charts}/tiny-timm-resnet-{id}.svg")).unwrap();
        assert!(!svg.contains("NaN") && run["probes"][id]["sources"][0]["url"].is_string(), "{id}");
    }
    assert!(["difficulty", "open-set", "geometry"].iter().all(|id| available(&run["probes"]).contains(id)));
    let again = opened(&[&saved]);
    assert!(again["probes"] == run["probes"] && again["test_time_repairs"] == run["test_time_repairs"]);
    assert_eq!(
        opened(&[&saved, "--under", "fog/2"])["probes"]["embedding-map"]["values"]["condition"],
        "fog/2"
    );
}

#[test]
fn probes_change_no_answer_and_no_older_link() {
    let line = "run --model models/tiny-llama --limit 20";
    let (plain, probed) = (report(line), report(&format!("{line} --probe default")));
    assert!(plain["conditions"] == probed["conditions"] && plain.get("probes").is_none());
    assert_eq!(
        available(&probed["probes"]),
        ["atc", "calibration", "embedding-map", "gdscore", "layer-probe"]
    );
    let link = probed["link"].as_str().unwrap();
    assert_eq!(report(&format!("run {link} --model models/tiny-llama --probe none"))["link"], plain["link"]);
}

#[test]
fn a_damaged_reading_is_passed_over() {
    let whole = fs::read_to_string(fixture("golden/probes-images.json")).unwrap();
    let file = tempfile::Builder::new().suffix(".json").tempfile().unwrap();
    for damage in ["features:AAAA", "features:!", "features:AACAfwEA ", "other.0:AACAPwEA features:"] {
        fs::write(&file, whole.replacen("features:", damage, 1)).unwrap();
        let summary = opened(&[file.path().to_str().unwrap()]);
        assert_ne!(summary["probes"]["layer-probe"]["values"]["conditions"][0]["n"], 24, "{damage}");
    }
}

#[test]
fn a_method_that_does_not_suit_is_refused_with_those_that_do() {
    for (line, expected) in [
        ("run --probe sharpness", "no probe of text called “sharpness”. It has: layer-probe"),
        ("run --repair style-shift", "no repair “style-shift”"),
        ("run --data scenes --probe words", "no probe of images called “words”"),
        ("run --data scenes --repair calibrate", "It has: adanpc, batch-statistics"),
        ("run --data scenes --repair tent --repair tent", "given twice"),
    ] {
        assert_refused(&mut brittle(&words(line)), expected);
    }
    let listed: Value = serde_json::from_str(&printed(&mut brittle(&["list", "--json"]))).unwrap();
    let has = |list: &str, id: &str| listed[list].as_array().unwrap().iter().any(|entry| entry["id"] == id);
    assert!(has("probes", "gdscore") && has("repairs", "adanpc") && has("repairs", "calibrate"));
}

#[test]
fn unlabelled_images_get_an_estimate_beside_a_labelled_report() {
    let folder = tempfile::tempdir().unwrap();
    let [labelled_report, unlabelled_report] =
        ["known.json", "new.json"].map(|name| folder.path().join(name).display().to_string());
    // The small CNN has the scenes' classes as its answers, with labels or without.
    let line = "run --model small-cnn --limit 60 --perturb none --probe atc";
    let accuracy = report(&format!("{line} --report {labelled_report}"))["conditions"][0]["accuracy"].take();
    let alone = report(&format!("{line} --among unlabelled --report {unlabelled_report}"));
    assert_eq!(alone["probes"]["atc"]["available"], false);
    assert_eq!(estimated_accuracy(&unlabelled_report, &labelled_report), accuracy);
}

#[test]
fn a_text_classifier_takes_adanpc_and_unlabelled_texts_get_an_estimate_but_no_accuracy() {
    let folder = tempfile::tempdir().unwrap();
    let [data, labelled_report, unlabelled_report] =
        ["texts.csv", "known.json", "new.json"].map(|name| folder.path().join(name).display().to_string());
    let row = |index: usize| {
        format!(
            "The {index} cats were {},{}\n",
            ["good", "awful"][index % 2],
            ["positive", "negative"][index % 2]
        )
    };
    fs::write(&data, "text,label\n".to_owned() + &(0..30).map(row).collect::<String>()).unwrap();
    let line = format!("run --model models/tiny-roberta --data {data} --perturb casing --probe atc");
    let labelled = report(&format!("{line} --repair adanpc --report {labelled_report}"));
    assert_eq!(labelled["test_time_repairs"]["adanpc"]["values"]["conditions"][0]["n"], 30);

    let alone = report(&format!(
        "{line} --map form=unlabelled --map classes=negative,positive --report {unlabelled_report}"
    ));
    assert!(alone["conditions"].as_array().unwrap().iter().all(|row| row["accuracy"].is_null()));
    assert_eq!(alone["task"]["tables"][0]["rows"][0][1], "30");
    let estimate = estimated_accuracy(&unlabelled_report, &labelled_report);
    assert_eq!(estimate, labelled["conditions"][0]["accuracy"]);
}

#[test]
fn an_answer_is_the_same_if_it_is_the_same_option_wherever_that_moved() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let line = "run --model models/tiny-llama --limit 30 --perturb option-order --probe embedding-map";
    let map = report(&format!("{line} --report {}", file.path().display()))["probes"]["embedding-map"].take();
    let saved: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let chosen = |result: &Value, condition: &Value| {
        let trial = result["trials"]
            .as_array()
            .unwrap()
            .iter()
            .find(|trial| trial["condition"] == *condition)
            .unwrap();
        let answer = &trial["outcome"]["Ok"][0];
        answer["query"]["options"][answer["predicted"].as_u64().unwrap() as usize].clone()
    };
    for trace in &map["figure"]["traces"].as_array().unwrap()[1..] {
        for trial in trace["points"].as_array().unwrap().iter().map(|point| &point["trial"]) {
            let result = saved["results"]
                .as_array()
                .unwrap()
                .iter()
                .find(|result| result["item"] == trial[0])
                .unwrap();
            let is_same = chosen(result, &trial[1]) == chosen(result, &"baseline".into());
            assert_eq!(is_same, trace["label"] == "Perturbed, the same answer");
        }
    }
}
