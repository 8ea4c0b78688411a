//! Probes and test-time repairs on both pages.

use std::fs;

use brittle_image::ImageExperiment;
use brittle_text::TextExperiment;
use brittle_text::perturb::TextSpec;
use serde_json::Value;

use crate::golden::fixture;
use crate::page::{Page, STATUS};

fn golden(name: &str) -> (String, Value) {
    let text = fs::read_to_string(fixture(&format!("golden/probes-{name}.json"))).unwrap();
    let report = serde_json::from_str(&text).unwrap();
    (text, report)
}

fn probe(label: &str) -> String {
    format!("//article[@aria-label='{label}']")
}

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
            .map(|own| own.pointer(&format!("/probes/{pointer}")).unwrap().as_f64().unwrap());
        assert!((a - b).abs() < 0.005, "{pointer}: {a}, {b}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn both_devices_find_in_text_what_a_native_report_holds() {
    let ((text, report), page) = (golden("text"), Page::open("").await);
    page.drop_files(&[("report.json", &text.replace("Which", "<img src=x onerror=alert(1)>"))]).await;
    page.expect(&probe("Map of the items"), "<img src=x").await;
    assert_eq!((page.count("//img[@onerror]").await, page.requests("worker.js")), (0, 0));
    let (stored, link) = (findings(&page).await, report["link"].as_str().unwrap());

    for device in ["CPU", "WebGPU"] {
        page.go(&format!("#{}", TextExperiment::from_link(link).unwrap().fragment())).await;
        page.use_device(device).await;
        page.press("Run").await;
        page.expect(&format!("{STATUS}[contains(., 'questions on')]"), device).await;
        assert_alike(&stored, &findings(&page).await);
    }
    page.expect(&probe("Words that mattered"), "rests most on").await;
    page.expect(&probe("Accuracy on the line"), "It needs 3 different models").await;
    point(&page).await;
    page.find("//*[@class='pointed'][not(contains(., 'Point at'))]").await;
    page.click("//button[contains(@aria-label, 'Reliability diagram') and .='SVG']").await;
    assert!(page.saved("brittle-calibration.svg").await.starts_with(b"<svg"));
}

#[tokio::test(flavor = "multi_thread")]
async fn both_devices_repair_images_as_a_native_report_did_and_a_reload_keeps_the_findings() {
    let ((text, report), page) = (golden("images"), Page::open("images.html").await);
    page.drop_files(&[("report.json", &text)]).await;
    page.expect(&probe("Entropy minimisation (TENT)"), "accuracy changes by").await;
    let stored = findings(&page).await;
    let mut experiment = ImageExperiment::from_link(report["link"].as_str().unwrap()).unwrap();

    for device in ["CPU", "WebGPU"] {
        page.go(&experiment.link("./")).await;
        page.use_device(device).await;
        page.press("Run").await;
        page.expect(&format!("{STATUS}[contains(., 'images on')]"), device).await;
        let replayed = findings(&page).await;
        assert_alike(&stored, &replayed);
        for id in &experiment.repairs {
            assert_eq!(
                stored["test_time_repairs"][id]["values"], replayed["test_time_repairs"][id]["values"],
                "{id} on {device}"
            );
        }
        // 64 views of each image are too slow for a software adapter.
        experiment.repairs.retain(|id| id != "view-average");
    }
    let item = point(&page).await;
    page.find(&format!("//*[@class='pointed']//article[ol]/img[starts-with(@alt, '{item}')]")).await;

    // A run moves an old link to the newest format, and is saved under that.
    let (engines, address) = (page.requests("worker.js"), page.browser.current_url().await.unwrap());
    page.go(&format!("images.html#{}", address.fragment().unwrap())).await;
    page.expect(&probe("Entropy minimisation (TENT)"), "accuracy changes by").await;
    assert_eq!(page.requests("worker.js"), engines);
}

#[tokio::test(flavor = "multi_thread")]
async fn probes_are_chosen_in_the_settings_and_any_question_can_have_its_words_weighed() {
    let link = crate::page::edited_link("t5-chains", |own| {
        let repeated = TextSpec::parse("option-length:how=restate", &[]).unwrap();
        (own.perturbations, own.limit) = (vec![repeated], Some(20))
    });
    let page = Page::open(&link).await;
    page.press("Add the usual probes").await;
    page.unfold("Where does it break?").await;
    page.input("Layer by layer").await.click().await.unwrap();
    assert_eq!(page.experiment().await.probes, ["embedding-map", "calibration", "atc", "gdscore"]);
    page.press("Run").await;
    page.finish().await;
    page.select("Look closest at", "All options repeated").await;
    page.expect(&probe("Calibration"), "Under “All options repeated”").await;
    assert_eq!(page.count(&probe("Layer by layer")).await, 0);

    page.input("Also find the words that mattered").await.click().await.unwrap();
    page.press("Score it").await;
    page.expect(&probe("Words that mattered"), "Unchanged: it answers").await;
}
