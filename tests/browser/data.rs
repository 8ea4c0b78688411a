//! Column mappings, data from a stand-in for the Hub, and generated tasks.

use brittle_text::experiment::with_data;
use thirtyfour::Key;

use crate::golden::fixture;
use crate::page::{ALERT, Page, STATUS, edited_link, golden};

const CAPTION: &str = "//p[@class='caption']";

#[tokio::test(flavor = "multi_thread")]
async fn a_file_that_is_misread_is_corrected_in_its_preview_and_the_link_keeps_that() {
    let page = Page::open(&golden("t5-paraphrase").link).await;
    let file =
        [("odd.csv", "frage,eins,zwei,richtig\nWhat barks?,a dog,a cat,A\nWhat purrs?,a dog,a cat,B\n")];
    page.drop_files(&file).await;
    page.expect("//div[@class='rows']", "What purrs?").await;
    let settled = async || drop(page.find("//fieldset[@class='mapping'][@aria-busy='false']").await);
    for (label, option) in [
        ("The first row", "is a header"),
        ("Question column", "frage"),
        ("Answer column", "richtig"),
        ("Asked as", "Multiple"),
    ] {
        settled().await;
        page.select(label, option).await;
    }
    for column in ["eins", "zwei"] {
        settled().await;
        let tick = page.find(&format!("//input[@aria-label='{column} holds options']")).await;
        if !tick.is_selected().await.unwrap() {
            tick.click().await.unwrap();
        }
    }
    page.expect("//p", "2 questions from your file").await;
    page.expect("//article//li[.//*[@class='gold']]", "a ").await;
    assert_eq!(page.count(ALERT).await, 0);
    let experiment = page.experiment().await;
    assert_eq!(experiment.data.mapping.header, Some(true));

    page.browser.refresh().await.unwrap();
    page.expect(ALERT, "uses the file “odd.csv”").await;
    page.drop_files(&file).await;
    page.press("Run").await;
    page.expect(STATUS, "Scored 2 questions").await;
    assert_eq!(page.experiment().await, experiment);
}

#[tokio::test(flavor = "multi_thread")]
async fn workbooks_parquet_and_aligned_files_are_read() {
    let page = Page::open("").await;
    for name in ["quiz.xlsx", "mmlu-snappy.parquet", "mmlu-zstd.parquet", "arc.parquet", "quiz.jsonl.gz"] {
        page.choose_file(&fixture(&format!("data/{name}"))).await;
        page.expect(CAPTION, name).await;
    }
    page.drop_files(&[
        ("test_labels.txt", "0\n1\n"),
        ("test_text.txt", "Dull.\nFine.\n"),
        ("mapping.txt", "0\tbad\n1\tgood\n"),
    ])
    .await;
    page.expect(CAPTION, "test_text.txt, scored by label").await;
    page.expect("//article", "good").await;
    page.choose_file(&fixture("data/mmlu-brotli.parquet")).await;
    page.expect(ALERT, "“mmlu-brotli.parquet” was not loaded").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn several_files_are_one_set_and_their_bad_rows_are_counted() {
    let page = Page::open(&golden("t5-paraphrase").link).await;
    page.drop_files(&[
        ("pets_test.csv", "What barks?,a dog,a cat,A\nWhat purrs?,a dog,a cat,E\n"),
        ("README.md", "Two subjects."),
        ("weather_test.csv", "What is wet?,sand,rain,B\n"),
    ])
    .await;
    page.expect("//p", "2 questions from your file").await;
    page.expect("//p[@class='note warning']", "1 row of the file is left out. In “pets_test.csv”: Row 2")
        .await;
    page.press("Run").await;
    page.select("Slice by", "subject").await;
    page.expect("//figure", "weather").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_mapping_keeps_the_focus_and_run_takes_class_names_that_were_just_typed() {
    let page = Page::open(&golden("t5-paraphrase").link).await;
    page.drop_files(&[("pairs.csv", "text,other,label\nA dog.,A cat.,0\nA hen.,A bird.,1\n")]).await;
    let pair = "//select[@aria-label='Pair’s second text']";
    page.find(pair).await.send_keys("other").await.unwrap();
    let is_mapped = async || page.experiment().await.data.mapping.pair.filter(|pair| pair == "other");
    page.until("the pair is mapped", is_mapped).await;
    let focused = page.script("return document.activeElement.ariaLabel", Vec::new()).await;
    assert_eq!(focused, "Pair’s second text");

    let names = page.find("//fieldset[@class='mapping']//input[@placeholder]").await;
    names.send_keys(Key::Control + "a").await.unwrap();
    names.send_keys("unlike, alike").await.unwrap();
    page.press("Run").await;
    page.expect(STATUS, "Scored 2").await;
    assert_eq!(page.experiment().await.data.mapping.classes, ["unlike", "alike"]);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_set_on_the_hub_is_downloaded_only_on_a_press() {
    let page = Page::open_with_hub(&golden("t5-paraphrase").link).await;
    page.select("Data", "MMLU").await;
    page.expect(CAPTION, "on MMLU").await;
    page.browser.refresh().await.unwrap();
    page.expect(ALERT, "uses “MMLU” from the Hub").await;
    assert_eq!(page.requests(".parquet"), 1);
    page.press("Download it from this site").await;
    page.run().await;

    page.unfold("Another data set").await;
    page.enter("A file’s address", "https://example.org/data.parquet").await;
    page.expect(ALERT, "is no file of a data set on the Hub").await;
    page.enter("A file’s address", "hf://datasets/team/data/none.parquet").await;
    page.expect(ALERT, "no such public file").await;
    page.enter("A file’s address", "hf://datasets/team/data/arc.parquet").await;
    page.expect(CAPTION, "team/data/arc.parquet").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_generated_task_has_its_own_charts_and_says_when_there_is_nothing_to_lose() {
    let page = Page::open(&golden("llama-stories").link).await;
    page.select("Data", "Task: Pick").await;
    page.run().await;
    let report = page.report().await;
    assert_eq!(page.text("//h2[contains(@class, 'finding')]").await, report["task"]["finding"]);
    assert_eq!(page.count("//figure").await, report["task"]["figures"].as_array().unwrap().len());
    assert_eq!(page.count("//*[contains(@class, 'verdict')]").await, 0);

    page.go(&edited_link("llama-stories", |experiment| {
        let (pin, items) = brittle_text::data::Builtin::find("length").unwrap().pinned();
        *experiment = with_data(experiment.clone(), pin, &items);
        experiment.limit = Some(60);
    }))
    .await;
    page.run().await;
    page.expect("//p[@class='note warning']", "nothing to lose").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_corrected_column_reaches_the_slices_of_an_earlier_run_and_a_bad_mapping_stops_the_next() {
    let page = Page::open(&golden("t5-paraphrase").link).await;
    let file = "question,A,B,answer,topic\nWhat barks?,a dog,a cat,A,pets\nWhat is wet?,sand,rain,B,wether\n";
    page.drop_files(&[("two.csv", file)]).await;
    page.expect(CAPTION, "two.csv").await;
    page.press("Run").await;
    page.select("Slice by", "topic").await;
    page.expect("//figure", "wether").await;
    page.drop_files(&[("two.csv", &file.replace("wether", "weather"))]).await;
    page.expect("//figure", "weather").await;

    page.unfold("How two.csv").await;
    page.select("Answer column", "topic").await;
    page.expect(ALERT, "was not loaded").await;
    assert!(!page.can_run().await);
    page.press("Detect again").await;
    page.find("//button[.='Run' and not(@disabled)]").await;
}
