//! The user's own file.

use brittle_text::TextExperiment;

use crate::page::{ALERT, Page, edited_link, golden};

async fn drop_file(page: &Page, name: &str, content: &str) {
    page.drop_files(&[(name, content)]).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_link_asks_for_its_file_and_checks_the_hash() {
    let golden = golden("t5-own-file");
    let page = Page::open(&golden.link).await;
    page.expect(ALERT, "uses the file “quiz.csv”").await;
    let content = std::fs::read_to_string(golden.data.as_ref().unwrap()).unwrap();
    drop_file(&page, "quiz.csv", &content.replace("007", "7")).await;
    page.expect(ALERT, "hashes differ").await;
    assert!(!page.can_run().await);

    drop_file(&page, "renamed.csv", &content.replace('\n', "\r\n")).await;
    page.run().await;
    golden.assert_matches(&page.samples().await);
    page.expect("//p[@class='note']", "1 question left out").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_bad_file_names_its_row_and_leaves_the_result_alone() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.run().await;
    drop_file(&page, "quiz.csv", "Q?,p,q,A\nR?,p,q,E\n").await;
    page.expect(ALERT, "Row 2: the answer “E” is not a letter from A to B").await;
    assert!(page.has_results().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_number_being_typed_survives_a_message() {
    let page = Page::open("").await;
    let field = page.input("How many").await;
    field.send_keys("7").await.unwrap();
    drop_file(&page, "empty.csv", "").await;
    page.expect(ALERT, "no questions").await;
    field.send_keys("\t").await.unwrap();
    assert_eq!(page.experiment().await.limit, Some(7));
}

#[tokio::test(flavor = "multi_thread")]
async fn markup_in_a_file_and_its_name_stays_text() {
    let markup = "<img src=x onerror=alert(1)>";
    // The tiny T5 has no token for “<”, so it would leave the question out.
    let model = TextExperiment::from_link(&golden("llama-chat").link).unwrap().model;
    let page = Page::open(&edited_link("t5-paraphrase", |experiment| experiment.model = model)).await;
    drop_file(&page, &format!("{markup}.csv"), &format!("{markup}?,{markup},no,A\n")).await;
    page.expect("//article", markup).await;
    assert_eq!(page.experiment().await.perturbations[0].params["how"], "pad", "the file has no paraphrases");
    page.run().await;
    page.expect("//p[@class='caption']", markup).await;
    assert_eq!(page.count("//main//img").await, 0);
}
