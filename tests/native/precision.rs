//! Rounded weights. Agreement with PyTorch's rounding is in `command_line`, by golden links.

use std::fs;

use brittle_base::device::DeviceChoice;
use brittle_base::machine::Machine;
use brittle_base::model::{CONFIG, ModelCard, Precision, catalog, image_catalog};
use brittle_cpu::checkpoint::pack;
use brittle_cpu::{Format, Matrix};
use brittle_engine::TextModel;
use brittle_engine::device::Compute;
use brittle_engine::files::Folder;
use brittle_text::TextExperiment;
use pollster::block_on;
use proptest::prelude::*;
use serde_json::Value;

use crate::architectures::{Case, TINY_MODELS};
use crate::golden::{Golden, fixture};
use crate::support::{brittle, copy_of_model, printed, seeded};

#[test]
fn weights_packed_for_a_site_score_as_those_packed_on_loading() {
    let compute = block_on(Compute::open(DeviceChoice::Cpu)).unwrap();
    let packings = [(Precision::Int8, Format::Int8), (Precision::Int4, Format::Int4)];
    for (name, (precision, layers)) in
        TINY_MODELS.into_iter().flat_map(|name| packings.map(|one| (name, one)))
    {
        let asked = [Case::of(name).remove(0).scored()];
        let original = fixture(&format!("models/{name}"));
        let packed = copy_of_model(name, CONFIG, |bytes| bytes);
        let card = brittle_net::describe(&original).unwrap();
        let shards: Vec<_> =
            card.files.iter().filter(|file| file.is_weights()).map(|file| &file.name).collect();
        let exact: Vec<_> = shards.iter().map(|name| fs::read(original.join(name)).unwrap()).collect();
        let small = pack(&exact, layers).unwrap();
        assert!(small.concat().len() < exact.concat().len(), "{name}");
        for (name, bytes) in shards.iter().zip(small) {
            fs::write(packed.path().join(name), bytes).unwrap();
        }
        let score = |folder: &std::path::Path, precision| {
            block_on(async {
                TextModel::load_as(&Folder(folder.into()), precision, &compute).await?.score(&asked).await
            })
        };
        let rounded = score(&original, precision).unwrap();
        assert_eq!(score(packed.path(), precision).unwrap(), rounded);
        assert_ne!(score(&original, Precision::Exact).unwrap(), rounded);
        assert!(score(packed.path(), Precision::Exact).unwrap_err().to_string().contains("stored as U8"));
    }
}

#[test]
fn the_command_line_is_exact_unless_a_flag_or_a_link_says_otherwise() {
    let run = |arguments: &[&str]| {
        let mut command =
            brittle(&["run", "--model", "models/tiny-t5", "--limit", "1", "--device", "cpu", "--json"]);
        let report: Value = serde_json::from_str(&printed(command.args(arguments))).unwrap();
        let [link, caption] = ["link", "caption"].map(|key| report[key].as_str().unwrap().to_owned());
        let precision = TextExperiment::from_link(&link).unwrap().precision;
        assert_eq!(caption.contains("8-bit"), precision == Precision::Int8);
        (precision, link)
    };
    let (default_precision, exact_link) = run(&[]);
    let (flagged_precision, int8_link) = run(&["--precision", "int8"]);
    assert_eq!((default_precision, flagged_precision), (Precision::Exact, Precision::Int8));
    assert!(exact_link.contains("#v5.") && int8_link.contains("#v5."));
    assert_eq!(run(&[&int8_link]), (Precision::Int8, int8_link.clone()));
    assert_eq!(run(&[&int8_link, "--precision", "exact"]), (Precision::Exact, exact_link));
}

#[test]
fn the_pages_open_the_default_models_on_fast_and_the_largest_in_a_size_that_fits_a_laptop() {
    let usual = |card: &ModelCard| Precision::usual_for(&card.model.id);
    assert_eq!([usual(&catalog()[0]), usual(&image_catalog()[0])], [Precision::Fast; 2]);
    let laptop = Machine { cores: 4, memory: Some(4 << 30), touch: false, shares_memory: true };
    for card in catalog() {
        assert_eq!(laptop.refusal(card.size_loaded(usual(&card))), None, "{}", card.model.id);
    }
}

/// Saved runs are found by their link's text.
#[test]
fn every_golden_link_is_written_again_as_it_is() {
    for Golden { link, .. } in Golden::all() {
        assert_eq!(TextExperiment::from_link(&link).unwrap().link(""), link);
    }
}

#[test]
fn rounding_keeps_zeros_and_does_not_hide_a_nan() {
    for format in [Format::Int8, Format::Int4] {
        let rounded = |values: &[f32]| Matrix::from_values(values, values.len()).convert(format).values();
        assert_eq!(rounded(&[0.0; 3]), [0.0; 3]);
        assert!(rounded(&[1.0, f32::NAN])[1].is_nan());
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_weight_moves_by_at_most_half_a_step_of_its_group(
        row in proptest::collection::vec(-50.0..50.0_f32, 1..200),
    ) {
        let rounded = Matrix::from_values(&row, row.len()).convert(Format::Int8).values();
        for (group, rounded) in row.chunks(32).zip(rounded.chunks(32)) {
            let step = group.iter().fold(0.0, |largest, value| value.abs().max(largest)) / 127.0;
            prop_assert!(group.iter().zip(rounded).all(|(a, b)| (a - b).abs() <= 0.501 * step + 1e-5));
        }
    }
}
