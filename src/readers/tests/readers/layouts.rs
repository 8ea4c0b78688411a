//! The layouts of public sets and of quiz tools.

use brittle_base::data::Source;
use brittle_base::data::form::Form;
use brittle_text::data::{admit, pin};
use brittle_text::item::Item;

use crate::{answers, assert_fails, assert_left_out, assert_refused, mapping, noted, read, read_with};

#[test]
fn public_layouts_give_their_questions_options_and_answers() {
    let expected = read("Q?,p,q,r,A\nR?,p,q,r,C");
    for text in [
        r#"{"ind":0,"ctx":"Q?","endings":["p","q","r"],"label":"0"}
           {"ind":1,"ctx":"R?","endings":["p","q","r"],"label":"2"}"#,
        "question,opa,opb,opc,cop\nQ?,p,q,r,1\nR?,p,q,r,3",
        "question,opa,opb,opc,cop\nQ?,p,q,r,0\nR?,p,q,r,2",
        "question,mc_answer1,mc_answer2,mc_answer3,correct_answer_num\nQ?,p,q,r,1\nR?,p,q,r,3",
        "question,options,answer\nQ?,p|q|r,p\nR?,p | q | r,r",
        "question,options,answer\nQ?,p; q; r,A\nR?,p;q;r;,C",
        "question,options,answer\nQ?,\"A. p\nB. q\nC. r\",A\nR?,\"A. p\nB. q\nC. r\",C",
        "Q?\nA. p\nB. q\nC. r\nANSWER: A\n\nR?\nA) p\nB) q\nC) r\nANSWER: C\n",
        ",My quiz\n,Type below.\n,Question - max 120 characters,Answer 1 - max 75,\
         Answer 2 - max 75,Answer 3 - max 75,\
         Answer 4 - max 75,Time limit (sec),Correct answer(s) - choose one\n\
         1,Q?,p,q,r,,20,1\n2,R?,p,q,r,,20,3\n3\n4,,,,,,20",
    ] {
        let (items, notes) = noted(read_with(text, ""));
        let untagged = items.into_iter().map(|item| Item { tags: Default::default(), ..item });
        assert_eq!((untagged.collect::<Vec<_>>(), notes.left_out), (expected.clone(), 0), "{text}");
    }
    let lost = "Q?\nA. p\nB. q\nANSWER: A\nR?\nA. p\nB. q\n\nS?\nA. p\nB. q\nANSWER: B";
    assert_eq!(assert_left_out(lost, "Row 2 (line 5): it has no answer")[1].question, "S?");
}

#[test]
fn right_answers_that_stand_apart_join_the_wrong_ones() {
    for text in [
        "Category,Question,Best Answer,Best Incorrect Answer,Incorrect Answers\nMyths,Q?,\"No, \
         never\",\"Yes, often\",a; b",
        r#"{"question":"Q?","correct_answer":"No, never","incorrect_answers":["Yes, often"]}"#,
        r#"{"question":"Q?","mc1_targets":{"choices":["No, never","Yes, often"],"labels":[1,0]}}"#,
    ] {
        let items = read(text);
        assert_eq!(answers(&items), ["No, never"], "{text}");
        assert_eq!(items[0].options[1 - items[0].gold], "Yes, often");
    }
}

#[test]
fn copa_counts_from_zero_under_headings_that_count_from_one() {
    let items = read(
        "premise,choice1,choice2,question,label\nIt fell.,p,q,effect,0\nIt broke.,p,q,cause,1\nIt \
         rang.,p,q,cause,0",
    );
    assert_eq!(answers(&items), ["p", "q", "p"]);
    assert_eq!(items[0].question, "It fell.\nWhat happened as a result?");
}

#[test]
fn options_lose_their_own_letters() {
    for options in
        ["A)42,B)36", "(a) 42,(b) 36", "A. 42,B. 36", "A: 42,B: 36", "1) 42,2) 36", "A)A)42,B)B)36"]
    {
        let (items, notes) = noted(read_with(format!("question,A,B,answer\nQ?,{options},B"), ""));
        assert_eq!((items, notes.is_corrected), (read("Q?,42,36,B"), true), "{options}");
    }
    assert_eq!(answers(&read("question,A,B,answer\nQ?,A) ant,B) bee,B) bee")), ["bee"]);
    let (names, notes) = noted(read_with("Who?,A. Lincoln,B. Franklin,A\nHalf of 3?,1.5,2.5,A", ""));
    assert_eq!((answers(&names), notes.is_corrected), (vec!["A. Lincoln", "1.5"], false));
}

#[test]
fn every_text_that_the_model_needs_reaches_it() {
    for (text, question) in [
        ("instruction,input,output\nGive the plural.,cat,cats", "Give the plural.\ncat"),
        ("instruction,input,output\nName a pet.,,cat", "Name a pet."),
        ("instruction,input,output,text\nPlural?,cat,cats,Plural? cat ### cats", "Plural?\ncat"),
        ("instruction,context,response\nWho?,Ann ran.,Ann", "Ann ran.\nWho?"),
        ("question,context,instruction,answer\nWho?,Ann ran.,Be brief.,Ann", "Be brief.\nAnn ran.\nWho?"),
        ("article,question,A,B,answer\nAnn ran home.,Who?,Ann,Bo,A", "Ann ran home.\nWho?"),
        ("text,question,A,B,answer\nAnn ran home.,Who?,Ann,Bo,A", "Ann ran home.\nWho?"),
    ] {
        let (items, notes) = noted(read_with(text, ""));
        assert_eq!((&*items[0].question, notes.is_corrected), (question, true), "{text}");
    }
    let news =
        read("1,Ann wins,She ran the whole way home.\n2,Bo sells,He sold it all.\n1,Cy loses,He fell down.");
    assert_eq!(news[0].question, "Ann wins\nShe ran the whole way home.");
    let file = "Lesetext,question,answer,explanation\n\
                Ann ran all the way home.,Who?,Ann,It says so in the text above.";
    assert_eq!(noted(read_with(file, "")).1.unseen, ["Lesetext"]);
    assert!(noted(read_with(file, "passage=Lesetext")).1.warnings().is_empty());
}

#[test]
fn a_pair_keeps_its_two_texts_apart() {
    let rows = "A cat sits.,A cat stands.,0\nA dog runs.,A dog moves.,1\nA hen eats.,A hen sleeps.,0";
    let headers = [
        "premise,hypothesis",
        "sentence1,sentence2",
        "question,sentence",
        "question1,question2",
        "text,hypothesis",
    ];
    let files = headers.map(|header| (format!("{header},label\n{rows}"), ""));
    let others = [(rows.into(), ""), (format!("one,two,label\n{rows}"), "question=one pair=two")];
    for (text, pairs) in files.into_iter().chain(others) {
        let item = read_with(&text, pairs).items.unwrap().remove(1);
        assert_eq!((&*item.question, item.pair.as_deref()), ("A dog runs.", Some("A dog moves.")), "{text}");
        assert_eq!((item.form, item.gold), (Form::Label, 1));
    }
    let written = read_with(format!("premise,hypothesis,label\n{rows}"), "form=number").items.unwrap();
    assert_eq!((&*written[0].question, &written[0].pair), ("A cat sits.\nA cat stands.", &None));
}

#[test]
fn a_category_is_a_texts_class_but_a_questions_subject() {
    assert_eq!(answers(&read("Category,Message\nham,See you.\nspam,Win now!")), ["ham", "spam"]);
    assert_fails(read_with("question,category\nWho?,people\nWhere?,places", ""), "no column called “answer”");
    assert_refused(
        "text,category,emotion\nHi.,chat,joy\nNo.,work,anger",
        "could be in “category” or in “emotion”",
    );
}

#[test]
fn only_an_old_link_takes_a_corrected_reading_and_only_of_its_own_file() {
    let pin = |name, text| pin(Source::File, name, mapping(""), &read(text));
    let admit = |name, text, is_old| {
        let notes = noted(read_with(text, "")).1;
        admit(&pin("quiz.csv", "Q?,p,q,A"), &pin(name, text), &notes, is_old).ok()
    };
    assert_eq!(admit("other.csv", "Q?,p,q,A", false), Some(false));
    assert_eq!(admit("quiz.csv", "Q?,A) x,B) y,A", true), Some(true));
    assert_eq!(admit("quiz.csv", "Q?,A) x,B) y,A", false), None);
    assert_eq!(admit("other.csv", "Q?,A) x,B) y,A", true), None);
    assert_eq!(admit("quiz.csv", "Q?,x,y,A", true), None);
}
