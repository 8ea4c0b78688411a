//! Strengths, sweeps, chains and the full stress test.

use brittle_base::format::percent;
use brittle_text::perturb::TextSpec;

use crate::page::{Page, edited_link};

#[tokio::test(flavor = "multi_thread")]
async fn a_sweep_with_a_chain_is_previewed_linked_and_plotted() {
    let page = Page::open(&edited_link("t5-paraphrase", |experiment| experiment.limit = Some(8))).await;
    page.press("Clear").await;
    page.click("//summary[starts-with(., 'The wording')]").await;
    page.input("Typos").await.click().await.unwrap();
    page.find("//article[.//h3='Typos in the question']//mark").await;
    page.find("//input[@aria-label='Typos: strength']")
        .await
        .send_keys(thirtyfour::Key::Right + "")
        .await
        .unwrap();
    page.expect("//*[@class='strength']", "Strength 0.35").await;
    page.input("Sweep").await.click().await.unwrap();
    page.select("Follow it with", "Option labels").await;
    let expected = TextSpec::parse("typos:strength=sweep+option-labels", &[]).unwrap();
    assert_eq!(page.experiment().await.perturbations, [expected]);

    page.run().await;
    page.expect("//figure", "accuracy against strength").await;
    let report = page.report().await;
    assert_eq!(report["sweeps"][0]["id"], "typos/question+option-labels/lower");
    let drawn = page.text("//figure/*[@class='plot']").await;
    for point in report["sweeps"][0]["points"].as_array().unwrap() {
        assert!(drawn.contains(&percent(point["accuracy"].as_f64().unwrap())), "{drawn}");
    }

    page.browser.refresh().await.unwrap();
    page.finish().await;
    assert_eq!(page.report().await, report);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_full_stress_test_ranks_the_weaknesses() {
    let page = Page::open(&edited_link("t5-paraphrase", |experiment| experiment.limit = Some(20))).await;
    page.press("Full stress test").await;
    page.run().await;
    let report = page.report().await;
    let worst = page.text("//table[caption='Weaknesses, worst first']/tbody/tr[1]/th").await;
    assert_eq!(worst, report["weaknesses"][0]["title"]);
    let control =
        report["conditions"].as_array().unwrap().iter().find(|row| row["id"] == "no-change/same").unwrap();
    assert_eq!([&control["n"], &control["gained"], &control["lost"]], [20, 0, 0]);
}
