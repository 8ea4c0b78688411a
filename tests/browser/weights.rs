//! The site's two sets of weights.

use std::process::Command;

use brittle_base::model::{ModelCard, Precision, SITE_INDEX};

use crate::golden::{fixture, json_lines};
use crate::page::{ALERT, Page, STATUS, edited_link, golden};
use crate::server::{Weights, path_from_xtask, site};

#[test]
fn the_default_model_is_at_most_100_mb_and_no_file_is_over_25_mib() {
    let cards: Vec<ModelCard> =
        serde_json::from_slice(&std::fs::read(site().join(SITE_INDEX)).unwrap()).unwrap();
    let on_disk = |card: &ModelCard| {
        let folder = site().join(card.model.folder());
        card.files.iter().map(|file| folder.join(&file.name).metadata().unwrap().len()).collect::<Vec<_>>()
    };
    assert_eq!((cards[0].model.name(), cards[0].precision), ("flan-t5-small", Precision::Int8));
    assert!(on_disk(&cards[0]).iter().sum::<u64>() <= 100_000_000);
    let site_files = std::fs::read_dir(site()).unwrap().map(|entry| entry.unwrap().metadata().unwrap().len());
    assert!(cards.iter().flat_map(on_disk).chain(site_files).all(|size| size <= 25 << 20));
}

#[tokio::test(flavor = "multi_thread")]
async fn exact_weights_are_one_click_away_and_the_link_follows() {
    let page = Page::open("").await;
    for (label, size, precision) in [
        ("Exact", 310, Precision::Exact),
        ("Fast", 100, Precision::Fast),
        ("8-bit", 100, Precision::Int8),
        ("4-bit", 310, Precision::Int4),
    ] {
        page.input(label).await.click().await.unwrap();
        page.expect(STATUS, &format!("Downloads {size} MB from this site")).await;
        assert_eq!(page.experiment().await.precision, precision);
    }
}

/// One last bit that differed within the network would move a score by far more than this allows.
#[tokio::test(flavor = "multi_thread")]
async fn integer_arithmetic_gives_the_scores_of_the_command_with_and_without_relaxed_simd() {
    let page = Page::blank().await;
    for (name, precision, prelude) in [
        ("flan-t5-small", Precision::Fast, ""),
        ("flan-t5-small-text", Precision::Fast, "WebAssembly.validate = () => false;"),
        ("llama-stories", Precision::Fast, ""),
        ("llama-stories", Precision::Int4, ""),
    ] {
        let link = edited_link(name, |experiment| experiment.precision = precision);
        let native = tempfile::NamedTempFile::new().unwrap();
        let mut command = Command::new(path_from_xtask("BRITTLE_COMMAND"));
        command.args(["run", &link, "--device", "cpu", "--model", &golden(name).model, "--samples"]);
        assert!(command.arg(native.path()).current_dir(fixture("")).output().unwrap().status.success());

        page.go(&link).await;
        page.host().worker_prelude = prelude.into();
        page.run().await;
        let [in_page, natively] =
            [page.samples().await, std::fs::read_to_string(&native).unwrap()].map(|samples| {
                let rows = json_lines(&samples).into_iter().map(|mut row| row["loglikelihoods"].take());
                rows.flat_map(|scores| serde_json::from_value::<Vec<f64>>(scores).unwrap())
                    .collect::<Vec<_>>()
            });
        assert!(!in_page.is_empty() && in_page.len() == natively.len(), "{name}");
        for (ours, theirs) in in_page.iter().zip(natively) {
            assert!((ours - theirs).abs() < 2e-4, "{name}: {ours} in the page, but {theirs} natively");
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn parts_that_arrived_outlast_a_reload_and_score_as_pytorch_rounds_them() {
    let golden = golden("flan-t5-small-int8");
    let page = Page::open(&golden.link).await;
    page.host().weights = Weights::Trickle;
    page.press("Run").await;
    page.until_true("the second part", async || page.requests("int8-02.bin") > 0).await;
    page.go(&golden.link).await;
    page.expect(STATUS, "Downloads 73 MB").await;

    page.host().weights = Weights::Serve;
    page.run().await;
    golden.assert_matches(&page.samples().await);
    assert_eq!((page.requests("int8-01.bin"), page.requests("exact-01.bin")), (1, 0));
    page.click("//summary[.='Models stored in this browser']").await;
    page.expect("//p[@class='stored']", "flan-t5-small (8-bit) · 100 MB").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn stored_exact_weights_are_packed_rather_than_fetched_again() {
    let page = Page::open(&golden("llama-chat").link).await;
    page.run().await;
    let golden = golden("llama-int8");
    page.go(&golden.link).await;
    page.expect(STATUS, "The model is stored in this browser").await;
    page.run().await;
    golden.assert_matches(&page.samples().await);
    assert_eq!(page.requests(".bin"), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_model_that_cannot_fit_is_refused_before_its_download() {
    let page = Page::open("").await;
    page.pretend("deviceMemory", 2.0).await;
    page.select("Model", "flan-t5-base").await;
    page.input("Exact").await.click().await.unwrap();
    page.expect(ALERT, "of memory").await;
    assert!(!page.can_run().await && !page.find("//button[.='Score it']").await.is_enabled().await.unwrap());
    page.input("8-bit").await.click().await.unwrap();
    page.expect(STATUS, "from huggingface.co").await;
    assert!(page.can_run().await);
}
