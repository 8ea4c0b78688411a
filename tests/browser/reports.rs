//! Prompt repairs and slices, and what leaves the page and comes back.

use std::io::{Cursor, Read};

use brittle_eval::export;
use brittle_eval::report_file::ReportFile;
use brittle_text::data::builtin_items;
use brittle_text::experiment::select;
use brittle_text::plan::TextPlan;
use brittle_text::{Text, harness};

use crate::golden::{fixture, json_lines};
use crate::page::{ALERT, Page, STATUS, edited_link, golden};

#[tokio::test(flavor = "multi_thread")]
async fn prompt_repairs_examples_and_slices_stand_beside_the_drop() {
    let page = Page::open(&edited_link("t5-paraphrase", |experiment| experiment.limit = Some(4))).await;
    page.unfold("Prompt repairs").await;
    page.click("//details[starts-with(summary, 'Prompt repairs')]//input").await;
    page.unfold("Expert settings").await;
    page.enter("Solved examples", "1").await;
    page.expect("//article", "After 1 solved example").await;
    page.run().await;
    let report = page.report().await;
    assert_eq!(page.text("//p[@class='statement']").await, report["repairs"]["finding"]);
    assert_eq!(
        page.count("//table[caption='Repairs']/tbody/tr").await,
        report["conditions"].as_array().unwrap().len()
    );

    let sheet = page.save("Save results as CSV", "brittle-results.csv").await;
    assert!(sheet.lines().any(|line| line.contains(",\"repair\",")), "{sheet}");

    // The workers get their examples from the page, which must give those of the whole data.
    let experiment = page.experiment().await;
    let items = builtin_items(&experiment.data).unwrap();
    let plan = TextPlan::new(experiment.clone()).unwrap().with_examples(&items);
    let first = plan.trials(&select(&experiment, &items)[0]).remove(0).outcome.unwrap();
    assert_eq!(
        json_lines(&page.samples().await)[0]["prompt"],
        first[0].request(experiment.options.scoring).prompt
    );

    page.select("Slice by", "subject").await;
    let subject = report["results"][0]["tags"]["subject"].as_str().unwrap();
    page.expect("//section[h2='Which questions suffer most?']//tbody", subject).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn charts_and_sheets_are_saved() {
    let page = Page::open(&golden("llama-stories").link).await;
    page.run().await;
    let runs = ReportFile::<Text>::open(page.report().await.to_string().as_bytes()).unwrap().runs;
    let summary = runs[0].summary("");
    let svg = page.save("SVG", "brittle-conditions.svg").await;
    assert_eq!(svg, brittle_text::report::figures(&summary)[0].svg(&summary.caption));
    page.press("PNG").await;
    let png = page.saved("brittle-conditions.png").await;
    assert_eq!((&png[1..4], u32::from_be_bytes(png[16..20].try_into().unwrap())), (&b"PNG"[..], 1600));
    assert_eq!(page.save("Save answers as CSV", "brittle-answers.csv").await, export::items_csv(&runs));
    assert_eq!(
        page.save("Save results as CSV", "brittle-results.csv").await.lines().count(),
        1 + summary.conditions.len()
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn reports_open_without_their_model_or_data_and_two_are_compared() {
    let page = Page::open("").await;
    let [first, second] = ["tiny-gpt2", "tiny-qwen2"]
        .map(|name| std::fs::read_to_string(fixture(&format!("golden/report-1-{name}.json"))).unwrap());
    page.drop_files(&[("a.json", &first)]).await;
    page.expect(STATUS, "From a file. Scored 4 questions").await;
    assert_eq!(page.count(ALERT).await + page.requests("/worker.js"), 0);
    let stored: serde_json::Value = serde_json::from_str(&first).unwrap();
    assert_eq!(page.report().await["results"], stored["results"]);

    page.choose("Compare with a report", &fixture("golden/report-1-tiny-qwen2.json")).await;
    page.expect("//figure", "tiny-qwen2").await;
    page.press("Stop comparing with reports").await;
    assert_eq!(page.count("//figure[contains(., 'tiny-qwen2')]").await, 0);
    page.drop_files(&[("b.json", &second[..second.len() / 2])]).await;
    page.expect(ALERT, "or it is damaged").await;
    page.drop_files(&[("b.json", &second), ("a.json", &first)]).await;
    page.expect("//figure[contains(., 'tiny-qwen2')]", "tiny-gpt2").await;

    page.browser.refresh().await.unwrap();
    page.expect(ALERT, "uses the file").await;
    assert!(!page.has_results().await, "a report is never stored as a run of this browser");

    let summary = serde_json::json!({"experiment": stored["experiment"], "finding": "…"});
    page.drop_files(&[("summary.json", &summary.to_string())]).await;
    page.expect("//p[@class='caption']", "tiny-gpt2").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_task_goes_to_the_harness_and_its_log_comes_back() {
    let golden = golden("llama-chat");
    let page = Page::open(&golden.link).await;
    page.unfold("Models too large").await;
    page.press("Save a task for the harness").await;
    let mut archive = zip::ZipArchive::new(Cursor::new(page.saved("brittle-task.zip").await)).unwrap();
    let experiment = page.experiment().await.versioned();
    let items = select(&experiment, &builtin_items(&experiment.data).unwrap());
    for (name, content) in harness::export(&TextPlan::new(experiment).unwrap(), &items).unwrap() {
        let mut packed = String::new();
        archive.by_name(&format!("brittle-task/{name}")).unwrap().read_to_string(&mut packed).unwrap();
        // The order of a line's keys depends on which features serde_json was built with.
        if name.ends_with(".jsonl") {
            assert_eq!(json_lines(&packed), json_lines(&content));
        } else {
            assert_eq!(packed, content);
        }
    }

    let log = fixture("harness/chat.log.jsonl");
    page.choose("Open its logs", &log).await;
    page.expect(ALERT, "needs a name").await;
    page.enter("The model that it ran", "team/large").await;
    page.choose("Open its logs", &log).await;
    page.expect(STATUS, "Scored 2 questions on lm-evaluation-harness").await;
    golden.assert_matches(&page.samples().await);
}
