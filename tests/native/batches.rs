//! One command on several data sets and seeds.

use std::fs;

use serde_json::Value;

use crate::support::{assert_refused, brittle, printed, report, words};

const RUN: &str = "run --model models/tiny-llama --perturb typos --limit 8";

#[test]
fn each_data_set_and_seed_gives_what_it_gives_alone_and_the_overview_spans_the_seeds() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().display();
    let files = format!("--report {out}/run.json --csv {out}/results.csv --charts {out}");
    let batch = report(&format!("{RUN} --data questions --data stories --seed 5 --seeds 2 {files}"));
    let alone = [("questions", 5), ("questions", 6), ("stories", 5), ("stories", 6)]
        .map(|(data, seed)| report(&format!("{RUN} --data {data} --seed {seed}")));
    assert!(["link", "conditions"].iter().all(|key| batch[key] == alone[0][key]));
    assert_eq!(batch["further"].as_array().unwrap(), &alone[1..]);

    let [first, second] = [2, 3].map(|index| alone[index]["conditions"][0]["accuracy"].as_f64().unwrap());
    let rows = batch["overview"]["rows"].as_array().unwrap();
    let row = rows.iter().find(|row| row["data"] == "stories" && row["condition"] == "baseline").unwrap();
    let spread = |key: &str| row["value"][key].as_f64().unwrap();
    assert_eq!(row["seeds"], serde_json::json!([5, 6]));
    assert!((spread("mean") - (first + second) / 2.0).abs() < 1e-12);
    assert!((spread("sd") - (first - second).abs() / 2.0_f64.sqrt()).abs() < 1e-12);

    let reopened = printed(&mut brittle(&words(&format!("report {out}/run.json --json"))));
    assert_eq!(serde_json::from_str::<Value>(&reopened).unwrap(), batch);
    let sheet = fs::read_to_string(folder.path().join("results.csv")).unwrap();
    let conditions = alone[3]["conditions"].as_array().unwrap().len();
    assert_eq!(sheet.lines().filter(|line| line.ends_with("\"stories\",6")).count(), conditions);
    assert!(folder.path().join("stories-seed-6-conditions.svg").exists());
}

#[test]
fn files_of_the_same_name_are_told_apart_by_their_folders_and_resume() {
    let folder = tempfile::tempdir().unwrap();
    let mut data = String::new();
    for (name, animal) in [("cats", "cat"), ("dogs", "dog")] {
        let path = folder.path().join(name).join("test.csv");
        fs::create_dir(path.parent().unwrap()).unwrap();
        fs::write(&path, format!("question,A,B,answer\nWhich of these does a {animal} have?,fur,fins,A\n"))
            .unwrap();
        data += &format!(" --data {}", path.display());
    }
    let saved = folder.path().join("run.json");
    let batch =
        report(&format!("run --model models/tiny-llama --perturb none{data} --report {}", saved.display()));
    let rows = &batch["overview"]["rows"];
    assert!(rows[0]["data"] == "cats/test.csv" && rows[1]["data"] == "dogs/test.csv", "{rows}");
    assert_eq!(report(&format!("run --model models/tiny-llama{data} --resume {}", saved.display())), batch);
}

#[test]
fn a_batch_that_cannot_be_run_is_refused_before_any_of_it() {
    for (flags, expected) in [
        ("--data questions --data scenes", "Run a command for each"),
        ("--data questions --data questions", "twice"),
        ("--data questions --data missing.csv", "missing.csv"),
        ("--seeds 201", "at most 200 experiments"),
        ("--seeds 0", "--seeds"),
        ("--seed 4294967295 --seeds 2", "largest seed"),
    ] {
        assert_refused(&mut brittle(&words(&format!("{RUN} {flags}"))), expected);
    }
}
