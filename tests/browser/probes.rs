//! Probes and test-time repairs on both pages.

use std::fs;

use brittle_image::ImageExperiment;
use brittle_text::TextExperiment;
use brittle_text::perturb::TextSpec;
use serde_json::Value;

use crate::golden::fixture;
use crate::page::{Page, STATUS, edited_link};

/// A report with probes that the command wrote, as text and parsed.
fn golden(name: &str) -> (String, Value) {
    let text = fs::read_to_string(fixture(&format!("golden/probes-{name}.json"))).unwrap();
    let report = serde_json::from_str(&text).unwrap();
    (text, report)
}

/// The XPath of a probe's card.
fn probe(label: &str) -> String {
    format!("//article[@aria-label='{label}']")
}

/// What the probes of the first run found.
async fn findings(page: &Page) -> Value {
    serde_json::from_str::<Value>(&page.save("Save probes as JSON", "brittle-probes.json").await).unwrap()[0]
        .take()
}

/// Points at the first mark of the map, and returns its item's id.
async fn point(page: &Page) -> String {
    page.find("//*[@data-item]").await;
    let script = "const mark = document.querySelector('[data-item]');
        mark.dispatchEvent(new PointerEvent('pointerover', { bubbles: true }));
        return mark.dataset.item";
    page.script(script, vec![]).await.as_str().unwrap().into()
}

#[track_caller]
fn assert_alike(stored: &Value, replayed: &Value) {
    for pointer in [
        "calibration/values/conditions/1/ece",
        "layer-probe/values/conditions/1/cka/0",
        "null-space/values/conditions/1/angle",
        "sage/values/conditions/1/sage",
    ] {
        let [a, b] = [stored, replayed]
            .map(|findings| findings.pointer(&format!("/probes/{pointer}")).unwrap().as_f64().unwrap());
        assert!((a - b).abs() < 0.005, "{pointer}: {a}, {b}");
    }
}

/// Opens a link, runs it on a device, and waits for the end.
async fn run_on(page: &Page, link: &str, device: &str) {
    page.go(link).await;
    page.use_device(device).await;
    page.press("Run").await;
    let has_ended = "[contains(., 'questions on') or contains(., 'images on')]";
    page.expect(&format!("{STATUS}{has_ended}"), device).await;
}

async fn find_in_text_what_a_native_report_holds(device: &str) {
    let (text, report) = golden("text");
    let page = Page::open("").await;
    page.drop_files(&[("report.json", &text.replace("Which", "<img src=x onerror=alert(1)>"))]).await;
    page.expect(&probe("Map of the items"), "<img src=x").await;
    assert_eq!((page.count("//img[@onerror]").await, page.requests("/worker.js")), (0, 0));
    let stored = findings(&page).await;
    let experiment = TextExperiment::from_link(report["link"].as_str().unwrap()).unwrap();

    run_on(&page, &experiment.link(""), device).await;
    assert_alike(&stored, &findings(&page).await);
    page.expect(&probe("Words that mattered"), "rests most on").await;
    page.expect(&probe("Accuracy on the line"), "It needs 3 different models").await;
    point(&page).await;
    page.find("//*[@class='pointed'][not(contains(., 'Point at'))]").await;
    page.click("//button[contains(@aria-label, 'Reliability diagram') and .='SVG']").await;
    assert!(page.saved("brittle-calibration.svg").await.starts_with(b"<svg"));
}

async fn repair_images_as_a_native_report_did(device: &str) {
    let (text, report) = golden("images");
    let page = Page::open("images.html").await;
    page.drop_files(&[("report.json", &text)]).await;
    page.expect(&probe("Entropy minimisation (TENT)"), "accuracy changes by").await;
    let stored = findings(&page).await;
    let mut experiment = ImageExperiment::from_link(report["link"].as_str().unwrap()).unwrap();
    if device == "WebGPU" {
        // 64 views of each image are too slow for a software adapter.
        experiment.repairs.retain(|id| id != "view-average");
    }

    run_on(&page, &experiment.link("./"), device).await;
    let replayed = findings(&page).await;
    assert_alike(&stored, &replayed);
    for id in &experiment.repairs {
        assert_eq!(
            stored["test_time_repairs"][id]["values"], replayed["test_time_repairs"][id]["values"],
            "{id}"
        );
    }
    let item = point(&page).await;
    page.find(&format!("//*[@class='pointed']//article[ol]/img[starts-with(@alt, '{item}')]")).await;

    // A run moves an old link to the newest format, and is saved under that.
    let engines = page.requests("/worker.js");
    let address = page.browser.current_url().await.unwrap();
    page.go(&format!("images.html#{}", address.fragment().unwrap())).await;
    page.expect(&probe("Entropy minimisation (TENT)"), "accuracy changes by").await;
    assert_eq!(page.requests("/worker.js"), engines);
}

#[tokio::test(flavor = "multi_thread")]
async fn the_cpu_finds_in_text_what_a_native_report_holds() {
    find_in_text_what_a_native_report_holds("CPU").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a software adapter takes minutes over the 20 questions that probes need"]
async fn webgpu_finds_in_text_what_a_native_report_holds() {
    find_in_text_what_a_native_report_holds("WebGPU").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_cpu_repairs_images_as_a_native_report_did_and_a_reload_keeps_the_findings() {
    repair_images_as_a_native_report_did("CPU").await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "a software adapter takes minutes over the 24 images"]
async fn webgpu_repairs_images_as_a_native_report_did_and_a_reload_keeps_the_findings() {
    repair_images_as_a_native_report_did("WebGPU").await;
}

/// The quick counterpart of the two ignored tests. A blocking read of a layer would panic here.
#[tokio::test(flavor = "multi_thread")]
async fn webgpu_reads_the_layers_of_two_items_and_repairs_them_as_the_cpu_does() {
    let link_of = |name: &str| golden(name).1["link"].as_str().unwrap().to_owned();
    let mut text = TextExperiment { limit: Some(2), ..TextExperiment::from_link(&link_of("text")).unwrap() };
    text.probes.retain(|id| id != "words");
    let mut images =
        ImageExperiment { limit: Some(2), ..ImageExperiment::from_link(&link_of("images")).unwrap() };
    images.repairs.retain(|id| id != "view-average");

    let page = Page::blank().await;
    for link in [text.link(""), images.link("./")] {
        let first_result_on = async |device: &str| {
            run_on(&page, &link, device).await;
            page.report().await["results"][0].take()
        };
        let cpu = first_result_on("CPU").await;
        let gpu = first_result_on("WebGPU").await;
        // A reading is one condition's layers, encoded as text.
        let sizes = |result: &Value| -> Vec<usize> {
            let readings = result["readings"].as_array().unwrap();
            readings.iter().map(|reading| reading.as_str().unwrap().len()).collect()
        };
        assert!(sizes(&cpu).len() == 2 && sizes(&cpu)[0] > 0, "{cpu}");
        assert_eq!(sizes(&gpu), sizes(&cpu));
        assert_eq!(gpu["repaired"], cpu["repaired"]);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn probes_are_chosen_in_the_settings_and_any_question_can_have_its_words_weighed() {
    let link = edited_link("t5-chains", |experiment| {
        let repeated = TextSpec::parse("option-length:how=restate", &[]).unwrap();
        experiment.perturbations = vec![repeated];
        experiment.limit = Some(20);
    });
    let page = Page::open(&link).await;
    page.press("Add the usual probes").await;
    page.unfold("Where does it break?").await;
    page.input("Layer by layer").await.click().await.unwrap();
    assert_eq!(page.experiment().await.probes, ["embedding-map", "calibration", "atc", "gdscore"]);
    page.run().await;
    page.select("Look closest at", "All options repeated").await;
    page.expect(&probe("Calibration"), "Under “All options repeated”").await;
    assert_eq!(page.count(&probe("Layer by layer")).await, 0);

    page.input("Also find the words that mattered").await.click().await.unwrap();
    page.press("Score it").await;
    page.expect(&probe("Words that mattered"), "Unchanged: it answers").await;
}
