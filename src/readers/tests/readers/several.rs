//! Several files as one set.

use brittle_readers::{DataFile, ReadOutcome, data_files, read_together};

use crate::{answers, assert_fails, mapping, noted, read};

fn together(files: &[(&str, &str)]) -> (String, ReadOutcome) {
    let files = files.iter().map(|&(name, text)| DataFile { name: name.into(), bytes: text.into() });
    read_together(&files.collect::<Vec<_>>(), &mapping(""))
}

#[test]
fn each_file_is_a_subject() {
    let (name, outcome) = together(&[
        ("world_facts_test.csv", "R?,p,q,B\nS?,p,q,E\nT?,p,q,A"),
        ("anatomy_test.csv", "Q?,p,q,A"),
    ]);
    let (items, notes) = noted(outcome);
    assert_eq!((&*name, answers(&items)), ("anatomy_test.csv and 1 more file", vec!["p", "q", "p"]));
    assert_eq!(
        items.iter().map(|item| &item.tags["subject"]).collect::<Vec<_>>(),
        ["anatomy", "world_facts", "world_facts"]
    );
    assert!(notes.causes[0].starts_with("In “world_facts_test.csv”: Row 2:"), "{notes:?}");
}

#[test]
fn shards_are_one_table() {
    let shards = [
        ("test-00000-of-00002.csv", "text,label\ndull,0"),
        ("test-00001-of-00002.csv", "Label,Text\n1,fine"),
    ];
    assert_eq!(together(&shards).1.items.unwrap(), read("text,label\ndull,0\nfine,1"));
}

#[test]
fn files_that_are_not_one_set_are_refused() {
    let quiz = "question,A,B,answer\nQ?,p,q,A\nR?,p,q,B";
    for (other, expected) in [
        (("b_dev.csv", quiz), "different splits"),
        (("b_test.csv", "Q?,p,q,A"), "In “b_test.csv”: Its format or its header"),
        (("b_test.csv", "text,label\nfine,1"), "In “b_test.csv”: Row 2: the question is empty"),
    ] {
        assert_fails(together(&[("a_test.csv", quiz), other]).1, expected);
    }
}

#[test]
fn brittles_outputs_beside_the_data_are_passed_over() {
    let quiz = "question,A,B,answer\nQ?,p,q,A";
    for output in [
        "{\n  \"format\": 1,\n  \"manifest\": {}\n}",
        "{\n  \"format\": 2,\n  \"subject\": \"lab\"\n}",
        r#"{"item":"1","condition":"baseline","gold":0}"#,
        "\u{feff}model,condition,label,questions",
        "\u{feff}model,item,condition,correct",
        "\u{feff}model,condition,class,images",
        "\u{feff}analysis,table,row,column,shown,number",
        "\u{feff}lab,run,seed,arm,step,metric,x,value",
    ] {
        let (name, outcome) = together(&[("output.txt", output), ("quiz.csv", quiz)]);
        assert_eq!((&*name, outcome.items.unwrap()), ("quiz.csv", read(quiz)), "{output}");
    }
}

#[test]
fn a_folders_other_files_are_passed_over() {
    assert_eq!(
        data_files(&["b.csv", "README.txt", ".DS_Store", "._a.csv", "old/c.csv", "a.csv", "x.py"]),
        [5, 0]
    );
}
