//! Studies of transfer, and `brittle transfer`.

mod analyses;
mod cells;
mod command;
mod folders;
mod models;
#[path = "../../shared/transfer_studies.rs"]
mod studies;
mod tables;
mod verdicts;

use brittle_transfer_spec::lists::list;
use brittle_transfer_spec::study::{TableSource, TransferFiles, TransferStudy};
use serde_json::Value;

use self::studies::{cpu, number, report, sheet, study};
use crate::golden::fixture;

/// What scikit-learn, PyTorch and transformers give for the clinics.
fn reference() -> Value {
    serde_json::from_slice(&std::fs::read(fixture("transfer.json")).unwrap()).unwrap()
}

/// A table of 220 patients at four clinics, with the columns clinic, age, pulse, dose, ward, note,
/// ill and grade.
fn clinics() -> String {
    std::fs::read_to_string(fixture("data/clinics.csv")).unwrap()
}

/// The clinics with some cells changed, given a row's number and its cells.
fn edited(mut edit: impl FnMut(usize, &mut Vec<String>)) -> String {
    let line = |(number, line): (usize, &str)| {
        let mut cells = line.split(',').map(String::from).collect();
        edit(number, &mut cells);
        cells.join(",") + "\n"
    };
    clinics().lines().enumerate().map(line).collect()
}
