//! The page for transfer.

use brittle_pixels::Picture;
use brittle_transfer_spec::study::TransferStudy;
use serde_json::Value;

use crate::golden::fixture;
use crate::page::{ALERT, Page, STATUS};
use crate::server::{Seen, site_file};

const FILES: &str = "Use your own files";
/// The start of a BMP file of 64 by 64 pixels with 24 bits each. The other 24 bytes of its header are zero.
const BMP_HEADER: &[u8] = b"BM\0\0\0\0\0\0\0\0\x36\0\0\0\x28\0\0\0\x40\0\0\0\x40\0\0\0\x01\0\x18\0";

fn json(name: &str) -> Value {
    serde_json::from_slice(&std::fs::read(fixture(name)).unwrap()).unwrap()
}

async fn run(page: &Page) -> Value {
    page.run().await;
    serde_json::from_str(&page.save("Save report", "brittle-transfer.json").await).unwrap()
}

/// Opens the table of clinics, and unticks the columns in `without`.
async fn open_clinics(page: &Page, without: &[&str]) {
    page.choose(FILES, &fixture("data/clinics.csv")).await;
    page.expect("//p[@class='obstacle']", "Choose the column of the label").await;
    assert!(!page.can_run().await);
    page.select("Label", "ill").await;
    page.select("Domain", "clinic").await;
    page.unfold("The model sees 6 columns").await;
    for column in without {
        page.input(column).await.click().await.unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_synthetic_hospitals_run_and_a_change_drops_the_result() {
    let page = Page::open("").await;
    page.click("//nav/a[.='Transfer']").await;
    page.expect("//caption", "Synthetic hospitals: 1500 rows").await;
    assert_eq!(page.requests("/worker.js"), 0);
    let shifted = run(&page).await;
    page.expect("//h2[@class='finding']", "A random split promises").await;
    assert_eq!(page.count("//table[caption='Results']/tbody/tr").await, 6);
    assert_eq!(page.count("//article//figure").await, 2);
    assert!(page.save("Save CSV", "brittle-transfer.csv").await.contains(r#""Results","Site E","Held out""#));

    page.enter("Concept shift", "0").await;
    page.expect("//h2[@class='finding']", "How much does that flatter it?").await;
    let optimism = |report: &Value| report["optimism"]["mean"].as_f64().unwrap();
    assert!(optimism(&run(&page).await) < optimism(&shifted) / 2.0);

    page.select("Method", "IRM").await;
    page.press("Run").await;
    page.expect(STATUS, "(model ").await;
    page.press("Stop").await;
    page.select("Method", "Logistic").await;
    assert!(run(&page).await["held_out"]["Site E"]["accuracy"].is_f64());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_table_gives_scikit_learns_result_and_no_request_carries_any_of_it() {
    let page = Page::open("transfer.html").await;
    // From here on the page can reach only its host, which sees everything, and any attempt at more is kept.
    let watch = r#"const policy = document.createElement('meta');
        policy.httpEquiv = 'Content-Security-Policy';
        policy.content = "default-src 'self' blob: 'unsafe-inline' 'wasm-unsafe-eval'";
        document.head.append(policy);
        window.refused = [];
        addEventListener('securitypolicyviolation', (event) => refused.push(event.blockedURI));"#;
    page.script(watch, vec![]).await;
    page.host().worker_prelude = "const realFetch = fetch;
        self.fetch = (url, options) => new URL(url, location).origin === location.origin
            ? realFetch(url, options)
            : reportError(new Error(url));
        self.XMLHttpRequest = self.WebSocket = self.EventSource = self.WebTransport = undefined;"
        .into();
    open_clinics(&page, &["grade"]).await;
    let report = run(&page).await;
    for (clinic, wanted) in json("transfer.json")["held_out"]["ill"].as_object().unwrap() {
        assert_eq!(report["held_out"][clinic]["accuracy"], wanted["accuracy"]);
    }

    assert_eq!(page.script("return refused", vec![]).await, Value::Array(Vec::new()));
    for Seen { path, details, .. } in page.seen() {
        assert!(site_file(&path).is_file(), "{path}");
        // The service worker is told which engine to store.
        let query = if path.ends_with("/sw.js") { "Some(\"engine-relaxed\")" } else { "None" };
        assert!(details.starts_with(&format!("GET {query} ")), "{details}");
        for leak in ["content-length", "cookie", "clinic", "t2."] {
            assert!(!details.contains(leak), "{details}");
        }
    }
    let stored = "return indexedDB.databases().then((databases) => databases.length + localStorage.length)";
    assert_eq!(page.script(stored, vec![]).await, 0);
    let link =
        serde_json::to_string(&TransferStudy::open(report["link"].as_str().unwrap()).unwrap()).unwrap();
    assert!(link.contains("clinics.csv") && !link.contains("north"));
}

#[tokio::test(flavor = "multi_thread")]
async fn golden_links_replay_and_ask_for_their_files() {
    let page = Page::blank().await;
    for golden in json("golden/transfer-1.json").as_array().unwrap() {
        // By way of the page for text, which hands it over.
        page.browser.goto(format!("{}{}", page.address, golden["link"].as_str().unwrap())).await.unwrap();
        page.expect("//p[@class='note']", "made before Brittle corrected").await;
        if let Some(data) = golden["data"].as_str() {
            page.expect("//p[@class='obstacle']", "a link holds no rows").await;
            page.choose(FILES, &fixture(data)).await;
        }
        page.find("//section[@aria-label='The data']").await;
        let report = run(&page).await;
        assert!(report["link"].as_str().unwrap().contains("#t2."));
        for (pointer, wanted) in golden["values"].as_object().unwrap() {
            let replayed = report.pointer(pointer).unwrap().as_f64().unwrap();
            assert!((replayed - wanted.as_f64().unwrap()).abs() < 0.005, "{pointer}: {replayed} {wanted}");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn files_are_domains_their_markup_stays_text_and_a_bad_one_loses_nothing() {
    let page = Page::open("transfer.html").await;
    let rows = |mark: &str| -> String {
        let line =
            |row: usize| format!("{} food <img src=x> n{row}{mark}\t{}\n", ["bad", "good"][row % 2], row % 2);
        (0..40).map(line).collect()
    };
    page.drop_files(&[("<img src=x>.txt", &rows("a")), ("yelp.txt", &rows("b"))]).await;
    page.expect("//caption", "80 rows of 3 columns").await;
    assert_eq!(run(&page).await["held_out"]["<img src=x>"]["accuracy"], 1.0);
    page.expect("//p[@class='note warning']", "gives away the label").await;
    assert_eq!(page.count("//main//img").await, 0);
    page.drop_files(&[("empty.csv", "")]).await;
    page.expect(ALERT, "“empty.csv” was not loaded").await;
    assert!(page.has_results().await);
}

#[tokio::test(flavor = "multi_thread")]
async fn it_asks_which_column_is_the_label_and_whether_a_number_is_a_code() {
    let page = Page::open("transfer.html").await;
    let line = |row: usize| {
        let age = if row.is_multiple_of(10) { 99 } else { 20 + row * 7 % 45 };
        format!(
            "{},{},{age},{}\n",
            row / 30,
            ["ward", "private"][row % 2],
            ["died", "lived", "lived"][row % 3]
        )
    };
    let rows: String = (0..60).map(line).collect();
    page.drop_files(&[("rows.csv", &format!("site,class,age,outcome\n{rows}"))]).await;
    page.expect("//p[@class='obstacle']", "It could be “class” or “outcome”").await;
    page.select("Label", "outcome").await;
    page.press("Run").await;
    page.expect(ALERT, "could be a real value or a code").await;
    page.enter("Codes for a missing value", "age=99").await;
    assert!(run(&page).await["warnings"].to_string().contains("99 counts as missing, in 6 rows"));
}

#[tokio::test(flavor = "multi_thread")]
async fn frozen_models_read_texts_and_images_once_their_download_is_announced() {
    let page = Page::open_with_hub("transfer.html").await;
    open_clinics(&page, &["grade", "age", "pulse", "dose", "ward"]).await;
    page.input("MiniLM").await.click().await.unwrap();
    page.expect(STATUS, "Downloads 91 MB").await;
    assert_eq!(page.requests(".safetensors"), 0);
    assert!(run(&page).await["mean"]["held_out"]["auroc"].as_f64() > Some(0.6));

    let folder = tempfile::tempdir().unwrap();
    for (domain, brightest) in [("day", 250), ("night", 200)] {
        for label in ["stripes", "plain"] {
            let path = folder.path().join("sky").join(domain).join(label);
            std::fs::create_dir_all(&path).unwrap();
            for number in 0..6 {
                let is_dark = |x: usize| label == "stripes" && (x / (3 + number)).is_multiple_of(2);
                let shade = (brightest - 9 * number) as u8;
                let picture = Picture::from_fn(64, 64, |x, _| [if is_dark(x) { 0 } else { shade }; 3]);
                let file = [BMP_HEADER, &[0; 24], &picture.rgb].concat();
                std::fs::write(path.join(format!("{number}.bmp")), file).unwrap();
            }
        }
    }
    std::fs::write(folder.path().join("sky/day/plain/broken.jpg"), "not one").unwrap();
    page.choose("Use a folder", &folder.path().join("sky")).await;
    page.expect("//caption", "sky: 25 rows").await;
    page.expect(STATUS, "Downloads 47 MB").await;
    let report = run(&page).await;
    assert_eq!(
        (&report["held_out"]["night"]["accuracy"], &report["warnings"][0]),
        (&1.0.into(), &"Left out: 1 row whose image cannot be read.".into())
    );
}
