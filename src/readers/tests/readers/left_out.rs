//! Rows that give no item.

use crate::{answers, assert_fails, assert_left_out, assert_refused, fixture, noted, read, read_with};

const HEADER: &str = "question,A,B,answer";

#[test]
fn a_bad_row_is_left_out_and_the_others_keep_their_ids() {
    for (row, cause) in [
        ("R?,p,q,E", "Row 3: the answer “E” is not a letter from A to B"),
        ("R?,p,q,", "Row 3: it has no answer in “answer”"),
        ("R?,p,q,-1", "Row 3: the answer “-1” means that there is none"),
        ("R?,,q,B", "Row 3: option A is empty"),
        (",p,q,B", "Row 3: the question is empty"),
        ("Ice, warm?,p,q,A", "Row 3: it has 5 cells, but the table has 4 columns"),
    ] {
        let items = assert_left_out(&format!("{HEADER}\nQ?,p,q,A\n{row}\nS?,p,q,B"), cause);
        assert_eq!((answers(&items), &*items[1].id), (vec!["p", "q"], "3"));
    }
    let row = r#"{"question":"Q?","choices":["p","q"],"answer":"A"}"#;
    assert_left_out(&format!("{row}\n{}\n{row}", &row[..20]), "Row 2: it is not valid JSON");
}

#[test]
fn many_bad_rows_refuse_the_file_but_unanswered_ones_do_not() {
    let file = |row: &str, count| format!("{HEADER}\n{}{}", "Q?,p,q,A\n".repeat(40), row.repeat(count));
    let (items, notes) = noted(read_with(file("R?,p,q,E\n", 10), ""));
    assert_eq!((items.len(), notes.left_out, notes.is_corrected), (40, 10, false));
    let warning = notes.warnings().remove(0).1;
    assert!(
        warning.starts_with("10 rows of the file are left out. Row 42:") && warning.ends_with("And 5 more.")
    );
    assert_refused(&file("R?,p,q,E\n", 11), "11 of its 51 rows");
    assert_eq!(read(&file("R?,p,q,\n", 100)).len(), 40);
}

#[test]
fn answers_that_count_from_zero_in_some_rows_and_from_one_in_others_are_refused() {
    let rows = |keys: [u8; 3], count| keys.map(|key| format!("Q?,p,q,r,{key}\n")).concat().repeat(count);
    let file = format!("question,A,B,C,answer\n{}{}", rows([0, 1, 2], 20), rows([1, 2, 3], 2));
    assert_refused(&file, "answers=from-0 or answers=from-1");
}

#[test]
fn minus_one_is_no_label_unless_it_is_a_class() {
    let (items, notes) = noted(read_with(fixture("some-hidden.parquet"), ""));
    assert_eq!((answers(&items), notes.left_out), (vec!["positive", "negative"], 1));
    assert!(items[0].has_numbered_classes);

    let file = |count| format!("text,label\n{}{}", "a,0\nb,1\n".repeat(10), "c,-1\n".repeat(count));
    let shape = |count, pairs| {
        let items = read_with(file(count), pairs).items.unwrap();
        (items.len(), items[0].options.len())
    };
    assert_eq!((shape(1, ""), shape(9, "")), ((20, 2), (29, 3)));
    assert_fails(read_with(file(3), ""), "classes=0,1 leaves those rows out");
    assert_eq!((shape(3, "classes=0,1"), shape(3, "classes=-1,0,1")), ((20, 2), (23, 3)));
    assert_eq!(answers(&read("text,label\na,-1\nb,1\nc,1\nd,1")), ["-1", "1", "1", "1"]);
    assert_refused("text,label\na,-1\nb,-1", "Every label is -1");
}

#[test]
fn a_repeated_id_loses_no_row() {
    let items = read("id,question,A,B,answer\n7,Q?,p,q,A\n7,R?,p,q,A");
    assert_eq!([&*items[0].id, &*items[1].id], ["7", "7-2"]);
}

#[test]
fn a_column_called_idx_hides_minus_one_only_where_it_is_uncommon() {
    let kept = |count: usize| {
        let labels = [["0", "1"].repeat(10), ["-1"].repeat(count)].concat();
        let rows = labels.iter().enumerate().map(|(row, label)| format!("{row},Review {row},{label}\n"));
        read_with(format!("idx,text,label\n{}", rows.collect::<String>()), "").items.unwrap().len()
    };
    assert_eq!((kept(10), kept(3)), (30, 20));
}
