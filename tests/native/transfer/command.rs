//! `brittle transfer`.

use std::fs;

use serde_json::json;

use super::*;
use crate::support::{self, assert_refused, brittle, printed, words};

const CLINICS: &str = "transfer --data data/clinics.csv --domain clinic";

#[test]
fn it_reports_each_held_out_domain_and_its_link_replays_that() {
    let report = support::report(&format!(
        "{CLINICS} --label ill --features age,pulse,dose,ward,note --subgroup age --group a=age,d*"
    ));
    assert_eq!(report["held_out"]["west"]["accuracy"], reference()["held_out"]["ill"]["west"]["accuracy"]);
    assert_eq!(report["analyses"]["groups"]["values"]["groups"][1]["columns"], 2);
    assert_eq!(report["analyses"]["slices"]["values"]["subgroups"].as_array().unwrap().len(), 4);
    assert!(report["corrected"].is_null());
    let link = report["link"].as_str().unwrap();
    assert!(link.starts_with("http://127.0.0.1:8080/transfer.html#t2."));
    assert_eq!(support::report(&format!("transfer {link} --data data/clinics.csv")), report);
    assert_refused(&mut brittle(&["transfer", link]), "The link is of clinics.csv");

    let folder = tempfile::tempdir().unwrap();
    let text = printed(brittle(&["transfer", "--set", "rows=50", "--charts"]).arg(folder.path()));
    assert!(text.contains("The data is synthetic.") && text.contains("A random split promises"), "{text}");
    assert!(folder.path().join("matrix.png").exists());
}

#[test]
fn a_file_for_each_domain_gives_what_the_joined_file_does() {
    let folder = tempfile::tempdir().unwrap();
    for clinic in ["east", "north", "south", "west"] {
        let without_clinic = |line: &str| Some(line.strip_prefix(clinic)?[1..].to_owned() + "\n");
        let rows: String = clinics().lines().filter_map(without_clinic).collect();
        fs::write(folder.path().join(format!("{clinic}.data")), rows).unwrap();
    }
    let joined = support::report(&format!("{CLINICS} --label grade>0 --features age,ward"));
    let line = format!("transfer --data {} --label 7>0 --features 1,4", folder.path().display());
    assert_eq!(support::report(&line)["held_out"], joined["held_out"]);
    assert_eq!(joined["classes"][1], "above 0");
    fs::write(folder.path().join("other.data"), "1,2\n3,4\n").unwrap();
    assert_refused(
        &mut brittle(&words(&line)),
        "“other.data” has no column “column 3”, which “east.data” has",
    );
}

#[test]
fn golden_links_replay() {
    let links: Vec<Value> =
        serde_json::from_slice(&fs::read(fixture("golden/transfer-1.json")).unwrap()).unwrap();
    for golden in links {
        let data = golden["data"].as_str().map(|path| format!(" --data {path}")).unwrap_or_default();
        let report = support::report(&format!("transfer {}{data}", golden["link"].as_str().unwrap()));
        // The same study, with the same hash of its rows, in the format that says that it was corrected.
        assert_eq!(
            report["link"].as_str().unwrap().split("#t2.").nth(1).unwrap(),
            golden["link"].as_str().unwrap().strip_prefix("#t1.").unwrap()
        );
        assert!(report["corrected"].as_str().unwrap().contains("corrected how a gap in accuracy"));
        assert_eq!(report["warnings"][0], report["corrected"]);
        for (pointer, wanted) in golden["values"].as_object().unwrap() {
            assert!((number(report.pointer(pointer).unwrap()) - number(wanted)).abs() < 0.005, "{pointer}");
        }
    }
}

#[test]
fn the_csv_has_every_table_and_a_bad_place_for_it_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let [data, csv] = ["rows.csv", "results.csv"].map(|name| folder.path().join(name));
    let rows = clinics().replace("\nwest", "\n=west");
    fs::write(&data, &rows).unwrap();
    let writing = |path: &std::path::Path| {
        let mut command =
            brittle(&words("transfer --domain clinic --label ill --features age,dose --json --data"));
        command.arg(&data).arg("--csv").arg(path);
        command
    };
    let report: Value = serde_json::from_str(&printed(&mut writing(&csv))).unwrap();
    let written = fs::read_to_string(&csv).unwrap();
    let accuracy = number(&report["held_out"]["=west"]["accuracy"]);
    let line =
        written.lines().find(|line| line.starts_with(r#""splits","Results","'=west","Held out""#)).unwrap();
    assert!((line.rsplit(',').next().unwrap().parse::<f64>().unwrap() - accuracy).abs() < 0.0006, "{line}");
    assert!(
        written.contains(r#""shift","Shift of each pair""#) && written.contains("A random split promises")
    );

    assert_refused(&mut writing(&folder.path().join("missing/results.csv")), "Cannot write");
    assert_refused(&mut writing(&data), "would overwrite");
    assert_eq!(fs::read_to_string(&data).unwrap(), rows);
    if cfg!(target_os = "linux") {
        let output = writing("/dev/full".as_ref()).output().unwrap();
        assert!(!output.status.success());
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), report);
    }
}

#[test]
fn a_report_file_gives_the_same_outputs_again_without_its_data() {
    let folder = tempfile::tempdir().unwrap();
    let [data, file, first, second] =
        ["rows.csv", "study.json", "first", "second"].map(|name| folder.path().join(name));
    fs::write(&data, clinics()).unwrap();
    // Bars, a plot, an analysis that is not available, and a probe.
    let flags = "--label ill --features age,dose --analysis shift --analysis slices --analysis calibration";
    let transfer = || {
        let mut command = brittle(&words(&format!("transfer --domain clinic {flags} --data")));
        command.arg(&data);
        command
    };
    let outputs = |command: &mut std::process::Command, folder: &std::path::Path| {
        printed(command.arg("--charts").arg(folder).arg("--csv").arg(folder.join("results.csv")))
    };
    let text = outputs(transfer().arg("--report").arg(&file), &first);
    let json = printed(transfer().arg("--json"));
    assert_refused(transfer().arg("--report").arg(&data), "would overwrite");
    fs::remove_file(&data).unwrap();

    assert!(
        fs::read_to_string(&file).unwrap().starts_with("{\n  \"format\": 2,\n  \"subject\": \"transfer\",\n")
    );
    assert_eq!(outputs(brittle(&["report"]).arg(&file), &second), text);
    assert_eq!(printed(brittle(&["report", "--json"]).arg(&file)), json);
    for name in ["results.csv", "splits.svg", "shift.svg", "calibration.svg"] {
        let [written, rewritten] =
            [&first, &second].map(|folder| fs::read_to_string(folder.join(name)).unwrap());
        assert_eq!(written, rewritten, "{name}");
    }
    let elsewhere = printed(brittle(&["report", "--site", "https://example.org/"]).arg(&file));
    assert!(elsewhere.contains("Link: https://example.org/transfer.html#t2."));
}

#[test]
fn other_flags_and_damaged_reports_are_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("study.json");
    printed(brittle(&words("transfer --set rows=20 --set sites=2 --analysis none --report")).arg(&file));
    let open = || brittle(&["report", file.to_str().unwrap()]);
    assert_refused(open().args(["--under", "baseline"]), "--under does not apply to a report on transfer");

    let sound: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let damage = |pointer: &str, value: Value| {
        let mut damaged = sound.clone();
        *damaged.pointer_mut(pointer).unwrap() = value;
        fs::write(&file, damaged.to_string()).unwrap();
    };
    for (pointer, value, expected) in [
        ("/format", json!(3), "newer version of Brittle"),
        ("/study/methods", json!([]), "Choose at least one method"),
        ("/contents", json!([]), "lists no findings"),
        ("/contents/0/id", json!("matrix"), "lacks the finding matrix"),
        ("/analyses/splits/tables/0/rows/0", json!([]), "do not fit its columns"),
        ("/analyses/splits/finding", json!(1), "expected a string"),
    ] {
        damage(pointer, value);
        assert_refused(&mut open(), expected);
    }

    // A damaged chart keeps nothing else from being printed, and no control character reaches the terminal.
    damage("/analyses/splits/figure/series", json!("none"));
    let output = open().arg("--charts").arg(folder.path()).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains("The chart of splits is damaged."));
    assert!(
        !output.status.success()
            && String::from_utf8_lossy(&output.stdout).contains("A random split promises")
    );
    damage("/caption", json!("\u{1b}[2J"));
    assert!(!printed(&mut open()).contains('\u{1b}'));

    // The file is sparse, so it takes no room on the disk.
    let mut start = fs::File::create(&file).unwrap();
    std::io::Write::write_all(&mut start, b"{\n  \"format\": 2,\n  \"subject\": \"transfer\",").unwrap();
    start.set_len(brittle_eval::report_file::MAX_BYTES as u64 + 1).unwrap();
    assert_refused(&mut open(), "larger than the limit");
}

#[test]
fn it_names_what_is_wrong() {
    for (flags, expected) in [
        ("", "--label"),
        (" --label clinic", "must be different columns"),
        (" --label ill>x", "COLUMN>NUMBER"),
        (" --label ill --method forest", "no method “forest” for transfer. It has: logistic, mlp"),
        (" --label ill --analysis words", "no analysis or probe “words”"),
        (" --label ill --group age", "NAME=COLUMN"),
        (" --label ill --group a=height", "no column “height”"),
        (" --label ill --missing 99", "COLUMN=NUMBER"),
        (" --label ill --missing height=99", "no column “height”"),
        (" --label ill --features ill", "No column is left"),
        (" --label ill --seeds 11", "from 1 to 10 seeds"),
        (" --label ill --data data/clinics.csv", "Two files are called “clinics”"),
        (" --label ill --data nothing.csv", "Cannot read nothing.csv"),
    ] {
        assert_refused(&mut brittle(&words(&format!("{CLINICS}{flags}"))), expected);
    }
    assert_refused(&mut brittle(&words("transfer --set sites=1")), "sites must be from 2 to 20");
    assert_refused(&mut brittle(&words("transfer #t1.eJw")), "cut short or damaged");
}
