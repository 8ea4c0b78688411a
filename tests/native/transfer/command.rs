//! `brittle transfer`.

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
    let (folder, all) = (tempfile::tempdir().unwrap(), clinics());
    for clinic in ["east", "north", "south", "west"] {
        let own = all.lines().filter_map(|line| Some(line.strip_prefix(clinic)?[1..].to_owned() + "\n"));
        std::fs::write(folder.path().join(format!("{clinic}.data")), String::from_iter(own)).unwrap();
    }
    let joined = support::report(&format!("{CLINICS} --label grade>0 --features age,ward"));
    let line = format!("transfer --data {} --label 7>0 --features 1,4", folder.path().display());
    assert_eq!(support::report(&line)["held_out"], joined["held_out"]);
    assert_eq!(joined["classes"][1], "above 0");
    std::fs::write(folder.path().join("other.data"), "1,2\n3,4\n").unwrap();
    assert_refused(
        &mut brittle(&words(&line)),
        "“other.data” has no column “column 3”, which “east.data” has",
    );
}

#[test]
fn golden_links_replay() {
    let all: Vec<Value> =
        serde_json::from_slice(&std::fs::read(fixture("golden/transfer-1.json")).unwrap()).unwrap();
    for golden in all {
        let data = golden["data"].as_str().map(|own| format!(" --data {own}")).unwrap_or_default();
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
    std::fs::write(&data, &rows).unwrap();
    let writing = |path: &std::path::Path| {
        let mut command =
            brittle(&words("transfer --domain clinic --label ill --features age,dose --json --data"));
        command.arg(&data).arg("--csv").arg(path);
        command
    };
    let report: Value = serde_json::from_str(&printed(&mut writing(&csv))).unwrap();
    let (written, accuracy) =
        (std::fs::read_to_string(&csv).unwrap(), number(&report["held_out"]["=west"]["accuracy"]));
    let line =
        written.lines().find(|line| line.starts_with(r#""splits","Results","'=west","Held out""#)).unwrap();
    assert!((line.rsplit(',').next().unwrap().parse::<f64>().unwrap() - accuracy).abs() < 0.0006, "{line}");
    assert!(
        written.contains(r#""shift","Shift of each pair""#) && written.contains("A random split promises")
    );

    assert_refused(&mut writing(&folder.path().join("missing/results.csv")), "Cannot write");
    assert_refused(&mut writing(&data), "would overwrite");
    assert_eq!(std::fs::read_to_string(&data).unwrap(), rows);
    if cfg!(target_os = "linux") {
        let output = writing("/dev/full".as_ref()).output().unwrap();
        assert!(!output.status.success());
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), report);
    }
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
