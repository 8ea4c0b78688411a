//! The home page.

use brittle_text::TextExperiment;
use serde_json::Value;
use thirtyfour::Key;

use crate::page::{Page, STATUS, golden};
use crate::server::site_file;

const DEMO: &str = "//section[@aria-label='Live demo']";

#[tokio::test(flavor = "multi_thread")]
async fn the_demo_trains_from_a_small_download_and_answers_its_controls() {
    let page = Page::open("./").await;
    // The percentages in the demo's statement, once that holds these words.
    let percentages = async |words: &str| -> Vec<u32> {
        let statement = page.expect(&format!("{DEMO}/h3"), words).await;
        statement.split([' ', '.']).filter_map(|word| word.strip_suffix('%')?.parse().ok()).collect()
    };
    let first = percentages("Move them 2 pixels").await;
    assert!(first[0] > 95 && first[1] < 80, "{first:?}");
    // Two seconds at 10 Mbit/s, from a host that does not compress.
    let downloaded: u64 =
        page.seen().iter().map(|request| site_file(&request.path).metadata().unwrap().len()).sum();
    assert!(downloaded < 2_500_000, "{downloaded} bytes");

    page.input("Move the digits").await.send_keys(Key::End).await.unwrap();
    let far = percentages("Move them 4 pixels").await;
    assert!(far[1] < first[1] && page.count("//*[@class='digit misread']").await > 5);
    page.input("Train it again").await.click().await.unwrap();
    page.until_true("the second training", async || percentages("Move them 4 pixels").await[1] > 85).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_recorded_run_is_labelled_and_is_the_one_that_the_text_page_opens_on() {
    let recorded: Value =
        serde_json::from_str(include_str!("../../src/web/pages/home/recorded.json")).unwrap();
    let page = Page::open("").await;
    let opening = TextExperiment::from_link(&page.copied("").await).unwrap();
    page.go("./").await;
    page.expect("//section[.//*[.='Recorded']]/h3", recorded["finding"].as_str().unwrap()).await;
    page.click("//a[.='Run it on this device']").await;
    page.expect(STATUS, "Downloads 100 MB").await;
    assert_eq!((page.experiment().await, page.requests(".bin")), (opening, 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_gallery_leads_to_every_part_and_a_link_to_the_site_reaches_its_page() {
    let page = Page::blank().await;
    for (tile, sign) in [
        ("Text", "//h2[.='Give it questions']"),
        ("Images", "//h2[.='Give it images']"),
        ("Probes", "//details[summary='Where does it break?2 on']"),
        ("Labs", "//a[.='Grokking']"),
        ("Transfer", "//strong[.='Synthetic hospitals']"),
    ] {
        page.go("./").await;
        page.click(&format!("//main//a[.='{tile}']")).await;
        page.find(sign).await;
    }
    let link = golden("llama-chat").link;
    page.go(&format!("./{link}")).await;
    page.find("//button[.='Run']").await;
    assert_eq!(page.experiment().await, TextExperiment::from_link(&link).unwrap());
}
