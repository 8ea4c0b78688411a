//! Data that is not plain multiple choice.

use brittle_base::data::form::Form;

use crate::{answers, assert_fails, assert_left_out, assert_refused, read, read_with};

#[test]
fn a_passage_stands_before_its_question() {
    let items = read(r#"{"question":"is ice cold","answer":true,"passage":"Ice is frozen."}"#);
    assert_eq!(items[0].question, "Ice is frozen.\nQuestion: is ice cold?");
    assert_eq!((items[0].form, items[0].options.join(" "), items[0].gold), (Form::Reply, "no yes".into(), 1));
    assert_eq!(read("context,question,A,B,answer\nText.,Q?,p,q,A")[0].question, "Text.\nQ?");
    assert_left_out(
        "question,answer\nP?,yes\nQ?,No\nR?,yse",
        "Row 4: the answer “yse” is neither yes nor no",
    );
}

#[test]
fn labelled_texts_are_read_with_or_without_a_header() {
    for text in [
        "sentence\tlabel\nfine, really\t1\ndull\t0",
        "fine, really  \t1\ndull\t0",
        "Reviews\n1\tfine, really\n0\tdull",
        "Text,Label\n\"fine, really\",1.0\nText,Label\ndull,0.0",
    ] {
        let items = read(text);
        assert_eq!((items[0].form, items[0].question.as_str()), (Form::Label, "fine, really"), "{text}");
        assert_eq!((items[0].options.join(" "), answers(&items)), ("0 1".into(), vec!["1", "0"]));
    }
    assert_refused("Satz\tKlasse\nsehr gut\t1\nnicht gut\t0", "Row 1: expected a header");
    assert_refused("text,label\nfine,1", "fewer than two classes");
}

#[test]
fn a_stray_cell_changes_neither_the_classes_nor_the_form() {
    for (text, expected) in [
        ("text,label\na,0\nb,NaN\nc,1", "Row 3: the label “NaN” means that there is none"),
        ("text,label\na,1\nb,0\nc,1\nd,1\nTotal,3", "Row 6: it is a total"),
        ("text,label\na,1\nb,0\nTotal,1", "Row 4: it is a total"),
        ("text,label\na,1\nb,0\nc,1\nd,1\nSumme,3", "Row 6: the label “3” is not among the classes"),
        ("text,label\na,good\nb,#N/A\nc,bad", "Row 3: the label “#N/A” means that there is none"),
        ("text,label\n,points\na,good\nc,bad", "Row 2: the question is empty"),
        ("It was fine.\t\nso so\t0\nvery good\t1", "Row 1: it has no answer in “column 2”"),
    ] {
        assert_eq!(assert_left_out(text, expected)[0].options.len(), 2, "{text}");
    }
    let sums =
        assert_left_out("question,answer\nP?,4\nQ?,(7)\nR?,5", "Row 3: the answer “(7)” is not a number");
    assert_eq!(sums[0].form, Form::Number);
    assert_eq!(answers(&read("text,label\na,1.0e+00\nb,0E+00")), ["1", "0"]);
}

#[test]
fn an_open_quotation_mark_swallows_no_rows_of_a_tsv() {
    let items = read("\"so it begins\t1\nand goes on\t0\nand ends\"\t1");
    assert_eq!((items.len(), items[0].question.as_str()), (3, "\"so it begins"));
    assert_eq!(read("text\tlabel\n\"two\nlines\"\t1\none\t0")[0].question, "two\nlines");
}

#[test]
fn classes_take_their_names_by_name_number_or_order() {
    let read = |[a, b]: [&str; 2]| read_with(format!("text,label\nfine,{a}\ndull,{b}"), "classes=bad,good");
    for labels in [["1", "0"], ["Good", "bad"], ["1", "-1"], ["10", "2"], ["pos", "neg"]] {
        assert_eq!(answers(&read(labels).items.unwrap()), ["good", "bad"], "{labels:?}");
    }
    assert_fails(read(["-1", "-1"]), "hides its labels");
}

#[test]
fn classes_are_matched_to_their_labels_in_any_order() {
    let items = |pairs| read_with("text,label\nfine,pos\ndull,neg", pairs).items.unwrap();
    for pairs in ["classes=positive,negative", "classes=pos:positive,neg:negative"] {
        assert_eq!(
            (items(pairs)[0].options.join(" "), items(pairs)[0].gold),
            ("positive negative".into(), 0)
        );
    }
    assert_eq!(items("classes=pos,neg")[1].gold, 1, "the labels themselves give the order");
    assert_eq!(read_with("text,label\na,4\nb,0", "classes=bad,good").preview.unwrap().labels, ["0", "4"]);
    assert_fails(read_with("text,label\na,4\nb,0", "classes=0:bad,4:bad"), "both named “bad”");
}

#[test]
fn one_class_may_be_spelt_in_several_ways() {
    let table = |odd: &str| read(&format!("text,label\na,{odd}\nb,très bon\nc,bad\nd,très bon"));
    for odd in ["Très Bon", "TRÈS BON", "très bon.", "tre\u{300}s bon", "très\u{a0}bon", "ｔｒès bon"]
    {
        assert_eq!(table(odd), table("très bon"), "{odd}");
    }
}

#[test]
fn written_answers_are_numbers_or_text() {
    let sums = read("question,answer\nCost?,\"2 * 600 = 1200\n#### 1,200\"\nLoss?,-3.5");
    assert_eq!((sums[0].form, answers(&sums)), (Form::Number, vec!["1,200", "-3.5"]));
    assert_eq!((sums[0].worked.as_deref(), &sums[1].worked), (Some("2 * 600 = 1200\n#### 1,200"), &None));

    let scan = read("IN: jump twice OUT: I_JUMP I_JUMP\n\nIN: look OUT: I_LOOK\n");
    assert_eq!((scan[0].form, scan[0].question.as_str()), (Form::Text, "jump twice"));
    assert_eq!(answers(&scan), ["I_JUMP I_JUMP", "I_LOOK"]);
    assert_refused("IN: look OUT: I_LOOK\nIN: run", "Row 2: expected “IN: … OUT: …”");
    assert_refused("question,answer\nQ?,A\nR?,C", "no option columns");
}

#[test]
fn an_answer_joins_its_distractors_at_a_place_that_depends_on_the_item_alone() {
    let table = |numbers: std::ops::Range<u32>| {
        let rows: String = numbers.map(|n| format!("Q{n}?,r,p,q,right\n")).collect();
        read(&format!("question,distractor3,distractor1,distractor2,correct_answer\n{rows}"))
    };
    let items = table(0..200);
    assert_eq!(answers(&items), ["right"; 200]);
    for position in 0..4 {
        assert!((30..70).contains(&items.iter().filter(|item| item.gold == position).count()));
    }
    assert!(items[100..].iter().zip(table(100..200)).all(|(a, b)| a.options == b.options));
}

#[test]
fn tags_are_the_spare_columns_with_a_few_short_values() {
    let long = "x".repeat(81);
    let rows: String =
        (0..201).map(|n| format!("t,{},s{},{n},same,{long}{}\n", n % 2, n % 200, n % 2)).collect();
    let items = read(&format!("text,label,subject,serial,split,notes\n{rows}"));
    assert_eq!(items[7].tags, [("subject".into(), "s7".into())].into());

    let numbers: String = (0..40).map(|n| format!("f{n},")).collect();
    let wide = read(&format!("{numbers}text,label,site\n{}a,0,x\n{}b,1,y", "1,".repeat(40), "2,".repeat(40)));
    assert_eq!((wide[1].tags.len(), wide[1].tags["site"].as_str()), (16, "y"));
}
