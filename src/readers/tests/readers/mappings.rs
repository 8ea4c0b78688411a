//! Correcting what was detected.

use brittle_base::data::form::Form;
use brittle_base::data::mapping::Mapping;
use proptest::prelude::*;

use crate::{answers, assert_fails, mapping, read, read_with, seeded};

const GERMAN: &str = "Frage;erste;zweite;Antwort\nQ?;p;q;A\nR?;r;s;B";

#[test]
fn a_file_that_is_not_understood_has_a_preview_and_can_be_mapped() {
    let reading = read_with(GERMAN, "");
    assert!(reading.items.is_err());
    assert_eq!(reading.preview.unwrap().rows[0], ["Frage", "erste", "zweite", "Antwort"]);
    assert_eq!(read_with(GERMAN, "header=yes").preview.unwrap().columns[3], "Antwort");
    for pairs in
        ["question=frage options=erste,zweite answer=Antwort", "header=yes question=1 options=2,3 answer=4"]
    {
        assert_eq!(read_with(GERMAN, pairs).items.unwrap(), read("Q?,p,q,A\nR?,r,s,B"), "{pairs}");
    }
    assert_fails(
        read_with(GERMAN, "question=Frage answer=Ziel"),
        "no column “Ziel”. It has “Frage”, “erste”",
    );
}

#[test]
fn a_row_of_group_names_is_not_taken_for_the_header() {
    let file = "Ort,Körper,,Ergebnis,\nStadt,Alter,Größe,Tage,Ausgang\nUlm,63,170,4,gut\nHof,40,181,2,gut";
    assert_eq!(read_with(file, "header=yes").preview.unwrap().columns[..2], ["Stadt", "Alter"]);
}

#[test]
fn a_preview_has_five_short_rows_and_the_mapping_in_effect() {
    let rows: String = (0..9).map(|n| format!("{},{},,\n", "x".repeat(500), n % 2)).collect();
    let preview = read_with(format!("text,label,n,n\n{rows}"), "id=-").preview.unwrap();
    assert_eq!(preview.columns, ["text", "label", "n", "n (4)"]);
    assert_eq!((preview.rows.len(), preview.rows[0][0].chars().count()), (5, 121));
    assert_eq!(preview.mapping, mapping("question=text answer=label id=- form=label header=yes classes=0,1"));
}

#[test]
fn what_is_given_overrides_what_would_be_detected() {
    let items = |pairs| read_with("id,context,question,A,B,answer\n7,Text.,Q?,3,4,B", pairs).items.unwrap();
    let bare = items("id=- passage=-");
    assert_eq!((bare[0].id.as_str(), bare[0].question.as_str()), ("1", "Q?"));
    assert_eq!(items("question=context")[0].question, "Text.");
    let written = items("options=A,B form=number");
    assert_eq!((written[0].form, &written[0].options[..]), (Form::Number, &["4".to_owned()][..]));
    assert_eq!(answers(&items("options=A,B answer=A")), ["3"]);
}

#[test]
fn answers_that_could_be_read_in_two_ways_are_read_as_the_mapping_says() {
    let file = "question,A,B,C,answer\nQ?,2,3,1,1\nR?,2,3,1,2";
    assert_fails(read_with(file, ""), "answers=text or answers=from-0");
    for (style, expected) in [("text", ["1", "2"]), ("from-0", ["3", "1"]), ("from-1", ["2", "3"])] {
        assert_eq!(answers(&read_with(file, &format!("answers={style}")).items.unwrap()), expected);
    }
}

#[test]
fn a_mapping_is_set_from_text_and_checked() {
    let full = mapping(
        "question=q passage=p pair=h options=a,b answer=k answers=from-1 id=- form=reply header=no \
         classes=x,y sheet=s",
    );
    let mut copy = Mapping::default();
    for (key, _) in Mapping::KEYS {
        copy.set(key, &full.get(key)).unwrap();
    }
    let many: Vec<_> = (0..27).map(|n| n.to_string()).collect();
    for (key, value) in [
        ("colour", "red"),
        ("form", "pick"),
        ("header", "2"),
        ("answers", "from-2"),
        ("classes", "one"),
        ("options", "a,a"),
        ("options", "a,,b"),
        ("options", &many.join(",")),
        ("id", &"x".repeat(201)),
    ] {
        assert!(copy.set(key, value).is_err(), "{key}={value}");
    }
    assert_eq!(copy, full);
    assert_eq!(serde_json::from_value::<Mapping>(serde_json::to_value(&full).unwrap()).unwrap(), full);
    assert!(serde_json::from_str::<Mapping>(r#"{"colour":"red"}"#).is_err());
    for (key, _) in Mapping::KEYS {
        copy.set(key, "").unwrap();
    }
    assert!(copy.is_empty() && serde_json::to_string(&copy).unwrap() == "{}");
}

proptest! {
    #![proptest_config(seeded(1024))]

    #[test]
    fn the_mapping_in_effect_gives_the_same_items(
        header in "(|question,A,B,answer|text,label,x,y|question,answer,passage,id|\
                   premise,hypothesis,label|input,output,instruction,context|\
                   prompt,distractor1,distractor2,key)",
        rows in proptest::collection::vec("(Q\\?|so so),(p|yes|0|1|A)(,(q|no|2),(A|B|0|p))?", 1..4),
        pairs in "(|form=text|form=label|header=no|header=yes|classes=x,y|answer=2|options=3,2|question=3)",
    ) {
        let text = format!("{header}\n{}", rows.join("\n"));
        let reading = read_with(&text, &pairs);
        let effective = reading.preview.unwrap().mapping;
        prop_assert_eq!(effective.validate(), Ok(()));
        if let Ok(items) = reading.items {
            prop_assert_eq!(brittle_readers::read("file", text.as_bytes(), &effective).items.unwrap(), items);
        }
    }
}

#[test]
fn texts_without_labels_are_read_if_their_classes_are_named() {
    let items = |file: &str| read_with(file, "form=unlabelled classes=bad,good").items.unwrap();
    let plain = items("text\nA fine film\n\"Dull, dull\"\n");
    assert_eq!((&*plain[1].question, plain[1].form), ("Dull, dull", Form::Unlabelled));
    assert_eq!(plain[0].options, ["bad", "good"]);
    assert_eq!(items("ID;Sentence\r\n1;A fine film\r\n\r\n2;Dull, dull\r\n"), plain);
    assert_eq!(items("text,label\nA fine film,\n\"Dull, dull\",\n"), plain);
    assert_fails(read_with("text\nA fine film\nDull\n", "form=unlabelled"), "name them all");
    assert_fails(read_with("id,text\n1,A fine film\n", ""), "set the form to unlabelled");
}
