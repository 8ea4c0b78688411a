//! The same data in every format.

use brittle_base::data::form::Form;
use brittle_readers::{FileSet, group_files, read_aligned};
use brittle_text::data::Builtin;
use brittle_text::item::{Item, Shot};

use crate::{answers, assert_fails, assert_refused, fixture, mapping, noted, read, read_with};

const QUIZ: &str = "\"Ice, when warm, does what?\",melts,burns,sings,A\nWhich is a half?,7,0.3,0.5,C";
const ROWS: [&str; 2] = [
    r#"{"question":"Ice, when warm, does what?","choices":["melts","burns","sings"],"answer":"A"}"#,
    r#"{"question":"Which is a half?","choices":[7,0.3,0.5],"answer":"C"}"#,
];

#[test]
fn parquet_and_xlsx_give_the_items_of_the_same_csv() {
    let parquet = ["mmlu-snappy", "mmlu-gzip", "mmlu-lz4", "mmlu-zstd", "mmlu-zstd-v2", "arc", "ai2"];
    for name in parquet.map(|name| format!("{name}.parquet")).into_iter().chain(["quiz.xlsx".into()]) {
        assert_eq!(read_with(fixture(&name), "").items.expect(&name), read(QUIZ), "{name}");
    }
}

#[test]
fn every_shape_of_json_gives_the_items_of_the_same_csv() {
    let [first, second] = ROWS;
    let ai2 = concat!(
        r#"{"Question":{"stem":"Which is a half?","choices":[{"text":"7","label":"1"},"#,
        r#"{"text":"0.3","label":"2"},{"text":"0.5","label":"3"}]},"answerKey":"3"}"#
    );
    for text in [
        format!("{first}\n{second}\n"),
        format!("{first}\n{ai2}\n"),
        format!("[{first},{second}]"),
        format!("{first}\n{}", second.replace('}', r#","score":NaN,"note":"\"NaN"}"#)),
        format!(" [\n  {first},\n  {second}\n]\n"),
        format!("{{\"version\":1.5,\"authors\":[\"Kim\"],\"data\":[{first},{second}]}}"),
        format!("{{\n  \"questions\" : [\n{first},\n{second}], \"n\": 2\n}}"),
    ] {
        assert_eq!(read(&text), read(QUIZ), "{text}");
    }
    assert_refused(&format!("[\n{first},\n\n{{}}]"), "Row 2 (line 4): the question is empty");
    assert_refused(&format!("[{first},{second}"), "not valid JSON");
    assert_refused(&format!("{{\"train\":[{first}],\"test\":[{second}]}}"), "“train” and “test”");
}

#[test]
fn every_way_that_pandas_writes_json_gives_the_same_items() {
    for text in [
        r#"{"text":{"0":"so so","1":"fine"},"label":{"0":0,"1":1}}"#,
        r#"{"text":{"b":"so so","a":"fine"},"label":{"b":0,"a":1}}"#,
        r#"{"0":{"text":"so so","label":0},"1":{"text":"fine","label":1}}"#,
        r#"{"b":{"text":"so so","label":0},"a":{"text":"fine","label":1}}"#,
        r#"{"columns":["text","label"],"index":[0,1],"data":[["so so",0],["fine",1]]}"#,
        r#"{"text":["so so","fine"],"label":[0,1]}"#,
    ] {
        assert_eq!(read(text), read("text,label\nso so,0\nfine,1"), "{text}");
    }
}

#[test]
fn compressed_files_are_unpacked() {
    for name in ["quiz.jsonl.gz", "quiz.jsonl.zst"] {
        let bytes = fixture(name);
        assert_eq!(brittle_readers::read_items(name, &bytes).unwrap(), read(QUIZ), "{name}");
        assert_fails(read_with(&bytes[..bytes.len() / 2], ""), "cut short");
    }
}

#[test]
fn the_encoding_is_found() {
    for (encoding, text) in [
        (encoding_rs::WINDOWS_1252, "What’s a café’s price?,2 €,crème brûlée,A"),
        (encoding_rs::WINDOWS_1252, "Which is a French dessert?,borscht,sushi,crème brûlée,C"),
        (
            encoding_rs::WINDOWS_1252,
            "Welche Größe hat die Straße?,größer,kürzer,A\nWer läuft?,Jürgen,Björn,B",
        ),
        (
            encoding_rs::WINDOWS_1250,
            "Która rzeka jest najdłuższa?,Wisła,Łódź,A\nCo się świeci?,księżyc,żółw,A",
        ),
        (encoding_rs::WINDOWS_1251, "Какая река самая длинная?,Волга,Нева,A"),
        (encoding_rs::SHIFT_JIS, "日本の首都はどこですか,東京です,大阪です,A"),
    ] {
        assert_eq!(read_with(encoding.encode(text).0, "").items.unwrap(), read(text), "{text}");
    }
}

#[test]
fn a_workbooks_cells_are_read_as_it_shows_them() {
    let (items, notes) = noted(read_with(fixture("shown.xlsx"), ""));
    assert_eq!(items[0].options, ["50%", "1/3", "$2.50", "1,200"]);
    assert_eq!(items[1].options, ["4-Mar", "007", "9:30 AM", "0.25"]);
    assert_eq!((answers(&items), notes.is_corrected), (vec!["50%", "0.25"], true));
    assert!(!noted(read_with(fixture("quiz.xlsx"), "")).1.is_corrected);
}

#[test]
fn a_list_may_be_written_into_a_text_cell() {
    for list in [r#""[""it's"", ""b""]""#, r#""[""it's"", 'b']""#, r"['it\'s' 'b']"] {
        assert_eq!(read(&format!("question,choices,answer\nQ?,{list},B"))[0].options, ["it's", "b"]);
    }
}

#[test]
fn parquet_names_its_classes_and_keeps_the_place_of_a_null() {
    let items = read_with(fixture("reviews.parquet"), "").items.unwrap();
    assert_eq!((items[0].form, answers(&items)), (Form::Label, vec!["positive", "negative"]));
    assert_fails(read_with(fixture("null-option.parquet"), ""), "Row 2: option A is empty");
}

#[test]
fn a_workbooks_sheet_can_be_chosen() {
    let preview = read_with(fixture("quiz.xlsx"), "").preview.unwrap();
    assert_eq!(
        (preview.sheets.join(" "), preview.mapping.get("sheet")),
        ("About Quiz Facts".into(), "Quiz".into())
    );
    let facts = read_with(fixture("quiz.xlsx"), "sheet=facts").items.unwrap();
    assert_eq!((answers(&facts), facts[0].tags["checked"].as_str()), (vec!["yes", "no"], "2024-01-02"));
    assert_fails(read_with(fixture("quiz.xlsx"), "sheet=Other"), "no sheet “Other”");
}

#[test]
fn other_kinds_of_file_are_named() {
    for (bytes, expected) in [
        (fixture("images.parquet"), "images"),
        (fixture("mmlu-brotli.parquet"), "compressed with Brotli"),
        (b"file,label\ncat.JPEG,0\ndog.png,1".into(), "images"),
        (b"\x89PNG\r\n".into(), "images"),
        (b"M,0.45,0.36,15\nF,0.35,0.26,7".into(), "table of numbers"),
        (b"age,pulse,label\n63,71.5,0\n40,80.1,1".into(), "table of numbers"),
        (b"\xd0\xcf\x11\xe0".into(), "Save it as xlsx"),
        (b"\x1f\x8b\x08".into(), "gzip"),
    ] {
        assert_fails(read_with(bytes, ""), expected);
    }
}

#[test]
fn aligned_files_are_found_and_read_line_by_line() {
    let names =
        ["a/mapping.txt", "a/val_labels.txt", "a/val_text.txt", "b/text.txt", "b/labels.txt", "c_text.txt"];
    let sets = [
        FileSet::Aligned { texts: 2, labels: 1, names: Some(0) },
        FileSet::Aligned { texts: 3, labels: 4, names: None },
        FileSet::Single(5),
    ];
    assert_eq!(group_files(&names), sets);

    let read = |labels: &str, names: &str| {
        read_aligned(
            b"\"Great\", truly \r\nso\tso\r\n",
            labels.as_bytes(),
            Some(names.as_bytes()),
            &mapping(""),
        )
    };
    for names in ["0\tbad\n2\tgood\n1\tfair", "bad\nfair\ngood\n"] {
        let items = read("2\n1\n\n", names).items.unwrap();
        assert_eq!((items[0].question.as_str(), answers(&items)), ("\"Great\", truly", vec!["good", "fair"]));
    }
    assert_fails(read("2", "bad\ngood"), "2 lines of text but 1 of labels");
    assert_fails(read("0\n2", "bad\ngood"), "Row 2: the label “2” is not among");
    assert_fails(read("0\n1", "0 bad\n2 good"), "“good” is 2");
}

#[test]
fn printed_items_read_back_the_same() {
    let print = |items: &[Item]| {
        items.iter().map(|item| serde_json::to_string(item).unwrap() + "\n").collect::<String>()
    };
    let mut sets: Vec<_> = Builtin::ALL.map(Builtin::items).into();
    sets.extend([
        read("text,label,site\nfine,1,x\ndull,0,y"),
        read("passage,question,answer\nIce is cold.,is ice cold,true"),
        read("question,answer\nTwice 2?,2 + 2 = 4 #### 4"),
    ]);
    let shots = vec![Shot { prompt: "Question: walk\nAnswer:".into(), answer: "I_WALK".into() }];
    sets.push(vec![Item { shots, max_tokens: Some(9), ..read("IN: run OUT: I_RUN").remove(0) }]);
    for items in &sets {
        let reading = read_with(print(items), "");
        assert_eq!(&reading.items.unwrap(), items);
        let again = brittle_readers::read("file", print(items).as_bytes(), &reading.preview.unwrap().mapping);
        assert_eq!(&again.items.unwrap(), items);
    }
    let edited = Item { question: "Who?".into(), ..Builtin::STORIES.items().remove(0) };
    assert_refused(&print(&[edited]), "its “story” must give its question");
}

#[test]
fn a_stray_byte_in_utf8_is_refused_by_its_line() {
    let bytes = ["text,label\nUn café très sucré,pos\n".as_bytes(), b"It\x92s bad,neg\n"].concat();
    assert!(matches!(
        brittle_readers::read_items("file", &bytes),
        Err(brittle_readers::ReadError::NotText(3))
    ));
}

#[test]
fn a_few_polish_names_are_not_taken_for_western_ones() {
    let plain = "An ordinary review in English,neg\n".repeat(40);
    let text = format!("text,label\nFrom Łódź to Gdańsk with Michał and Wałęsa,pos\n{plain}");
    assert_eq!(read_with(encoding_rs::WINDOWS_1250.encode(&text).0, "").items.unwrap(), read(&text));
}
