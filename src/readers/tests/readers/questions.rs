//! Multiple-choice files as people save them.

use brittle_readers::{ReadError, read_items};
use brittle_text::item::{Item, hash, letter};
use proptest::prelude::*;

use crate::{assert_refused, read, seeded};

const CLEAN: &str =
    "question,A,B,C,answer\n\"Ice, when warm, does what?\",melts,burns,sings,A\nWho wrote?,Ann,Bo,Cy,C\n";
const AI2: &str = concat!(
    r#"{"id":"x","question":{"stem":"Q?","choices":[{"text":"p","label":"1"},"#,
    r#"{"text":"q","label":"2"},{"text":"r","label":"3"}]},"answerKey":"2"}"#
);

#[test]
fn every_way_of_saving_a_table_gives_the_same_items() {
    let expected = read(CLEAN);
    assert_eq!(
        (expected[0].question.as_str(), expected[1].gold, expected[1].id.as_str()),
        ("Ice, when warm, does what?", 2, "2")
    );
    let headerless = CLEAN.split_once('\n').unwrap().1;
    let variants = [
        headerless.into(),
        format!("My quiz\n\n{headerless}"),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        format!("```csv\n{CLEAN}```\n"),
        "A, question, B, C, answer\nmelts, \"Ice, when warm, does what?\", burns, sings, A\nAnn, Who \
         wrote?, Bo, Cy, C"
            .into(),
        CLEAN.replace(",A\n", ",A) melts\n").replace(",C\n", ",Cy.\n"),
        CLEAN.replace(",A\n", ",Ａ\n"),
        CLEAN.replace('\n', ",,\n,,,,\n\n"),
        format!("Quiz 3,,,,\nExported,today,by,Kim\n\n{CLEAN}"),
        CLEAN.replace("question,A,B,C,answer", " QUESTION ,Option a,Option b,Option c,Correct Answer"),
        CLEAN.replace(",A\n", ",(a)\n").replace(",C\n", ",c.\n"),
        CLEAN.replace(",A\n", ",Melts\n").replace(",C\n", ",Cy\n"),
        CLEAN.replace(",A\n", ",0\n").replace(",C\n", ",2\n"),
        CLEAN.replace(",A\n", ",1.0\n").replace(",C\n", ",3.0\n"),
        "sep=;\nquestion;A;B;C;answer\nIce, when warm, does what?;melts;burns;sings;A\nWho \
         wrote?;Ann;Bo;Cy;C"
            .into(),
        "Ice, when warm, does what?\tmelts\tburns\tsings\tA\nWho wrote?\t Ann \tBo\tCy\tC".into(),
        "\tkey\tchoice_1\tchoice_2\tchoice_3\tprompt\tnotes\n0\t1\tmelts\tburns\tsings\tIce, when warm, \
         does what?\tx\n1\t3\tAnn\tBo\tCy\tWho wrote?"
            .into(),
    ];
    for text in variants {
        assert_eq!(read(&text), expected, "{text}");
    }
    let utf16: Vec<u8> = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(hash(&read_items("file.txt", &utf16).unwrap()), hash(&expected));
}

#[test]
fn a_subject_may_follow_the_answer_and_be_spelt_in_several_ways() {
    let rows =
        ["pets", "Pets", "pets.", "pets", "rivers"].map(|subject| format!("Which is it?,p,q,B,{subject}\n"));
    let items = read(&rows.concat());
    assert_eq!((items[0].options.len(), items[0].gold), (2, 1));
    assert_eq!(
        items.iter().map(|item| &item.tags["column 5"]).collect::<Vec<_>>(),
        ["pets", "pets", "pets", "pets", "rivers"]
    );
}

#[test]
fn options_that_look_like_missing_values_or_numbers_stay_text() {
    let options = ["None", "NA", "007", "1/2"];
    assert_eq!(read("Q?,None,NA,007,1/2,C")[0].options, options);
    assert_eq!(read("question\tA\tB\tC\tD\tanswer\nQ?\tNone\tNA\t007\t1/2\tNA")[0].gold, 1);
    assert_eq!(
        read(r#"{"question":"Q?","choices":["None","NA","007","1/2"],"answer":"C"}"#)[0].options,
        options
    );
}

#[test]
fn a_first_question_is_never_taken_for_a_header() {
    for row in [
        "What holds a leaf up?,stem,root,key,petal,A",
        "Which is a vowel?,a,b,c,key,A",
        "Which word?,question,answer,a,b,B",
    ] {
        assert_eq!(read(&format!("{row}\nNext?,p,q,r,s,B")).len(), 2, "{row}");
    }
}

#[test]
fn quotation_marks_in_an_unquoted_table_are_kept() {
    assert_eq!(read("\"Hamlet\" is by whom?,Shakespeare,Austen,A")[0].question, "\"Hamlet\" is by whom?");
    assert_eq!(read("\"Hamlet\" is by whom?\tShakespeare\tAusten\tA")[0].question, "\"Hamlet\" is by whom?");
    assert_eq!(
        read("\"\"\"Hamlet\"\" is by whom?\"\tShakespeare\tAusten\tA")[0].question,
        "\"Hamlet\" is by whom?"
    );
}

#[test]
fn arc_keys_are_looked_up_among_the_items_own_labels() {
    let hub = concat!(
        r#"{"id":"x","question":"Q?","#,
        r#""choices":{"text":["p","q","r"],"label":["1","2","3"]},"answerKey":"2"}"#
    );
    assert_eq!(read(AI2), read(hub));
    assert_eq!((read(AI2)[0].gold, read(AI2)[0].options.len()), (1, 3));
    assert_eq!(read(&hub.replace(r#""answerKey":"2""#, r#""answerKey":2"#))[0].gold, 1);
    let five = concat!(
        r#"{"question":"Q?","choices":{"text":["p","q","r","s","t"],"#,
        r#""label":["E","D","C","B","A"]},"answerKey":"A"}"#
    );
    assert_eq!(read(five)[0].gold, 4);
}

#[test]
fn answers_to_a_plain_list_are_read_by_the_whole_files_convention() {
    for keys in [["0", "2"], ["1", "3"], ["\"p\"", "\"r\""], ["\"A\"", "\"C\""]] {
        let lines = keys.map(|key| format!(r#"{{"question":"Q?","choices":["p","q","r"],"answer":{key}}}"#));
        assert_eq!(read(&lines.join("\n")).iter().map(|item| item.gold).collect::<Vec<_>>(), [0, 2]);
    }
}

#[test]
fn long_forms_are_read_from_columns() {
    assert_eq!(
        read("question,A,B,long A,long B,answer\nQ?,p,q,longer p,longer q,B")[0].long,
        ["longer p", "longer q"]
    );
    assert_refused(
        "question,A,B,long A,long B,answer\nQ?,p,q,longer p,,B",
        "Row 2: give a long form for every option",
    );
}

#[test]
fn a_bad_file_names_its_row_and_the_cause() {
    for (text, expected) in [
        ("Q?,p,q,A\n\nR?,p,q,E\n", "Row 3: the answer “E” is not a letter from A to B"),
        ("\"Two\nlines?\",p,q,A\nR?,p,q,\n", "Row 2 (line 3): the answer, in column 4, is missing"),
        ("Q?,p,q,A\n\"R?,p,q,B\nS?,p,q,B", "Row 2: it lacks cells and runs on"),
        ("Q?,p,,r,A", "Row 1: option B is empty"),
        ("Q?,p,q,A\n,p,q,A", "Row 2: the question is empty"),
        ("0,Q?,p,q,A\n1,R?,p,q,B", "row numbers"),
        ("question,A,B\nQ?,p,q", "Row 1: the header has no column called “answer”"),
        ("question,options,answer\nQ?,p or q,A", "Row 1: the header has no option columns"),
        ("question,A,B,D,answer\nQ?,p,q,r,A", "no option column before “D”"),
        ("question,A,B,a,answer\nQ?,p,q,r,A", "mean the same"),
        ("question,A,B,C,answer\nQ?,p,q,r,1\nR?,p,q,r,2", "Row 2: the answer “1” could be"),
        ("question,A,B,C,answer\nQ?,3,2,1,3", "could be the option’s text"),
        ("Frage,erste,zweite,Antwort\nQ?,p,q,A", "Row 1: expected a header"),
        ("question,A,B,answer\n", "no questions"),
        (" \n", "no questions"),
        ("Q1,Q?,p,q,A\nQ2,R?,p,q,B", "holds ids"),
        ("question,option1,option2,answer\nVitamin?,B,A,B", "could be the option’s letter"),
        (r#"{"question":"1+1?","options":[1,2,3,4],"answer":2}"#, "could be"),
        (&format!("{AI2}\n\n{}", &AI2[..40]), "Row 3: it is not valid JSON"),
        (
            &AI2.replace(r#""answerKey":"2""#, r#""answerKey":"B""#),
            "Row 1: the answer “B” is not among the labels “1, 2, 3”",
        ),
        (&AI2.replace("answerKey", "other"), "no “answerKey”"),
        (r#"{"question":"Q?","choices":["p","q"],"gold":2}"#, "not one of the options"),
    ] {
        assert_refused(text, expected);
    }
    assert!(matches!(read_items("file", b"Q?,p,q,A\nR?\0,p,q,A"), Err(ReadError::NotText(2))));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_text_survives_a_quoted_table(
        rows in proptest::collection::vec(
            (proptest::array::uniform4("[x-zé][x-z ,;|\t\n\"']{0,12}[x-z?\"]"), 0..3_usize),
            1..5,
        ),
        separator in "[,;\t]",
        header: bool,
    ) {
        let mut text = if header { "question,A,B,C,answer\n" } else { "" }.replace(',', &separator);
        for (cells, gold) in &rows {
            text.extend(cells.iter().map(|cell| format!("\"{}\"{separator}", cell.replace('"', "\"\""))));
            text.extend([letter(*gold), '\n']);
        }
        let as_row = |item: Item| ([vec![item.question], item.options].concat(), item.gold);
        let got: Vec<_> = read(&text).into_iter().map(as_row).collect();
        let expected: Vec<_> = rows.into_iter().map(|(cells, gold)| (cells.to_vec(), gold)).collect();
        prop_assert_eq!(got, expected);
    }

    #[test]
    fn whatever_is_accepted_is_valid(text in "([AB12x\",;\t\n ]|question|answer|\\{\"){0,40}") {
        for item in read_items("file", text.as_bytes()).unwrap_or_default() {
            prop_assert_eq!(item.validate(), Ok(()));
        }
    }
}
