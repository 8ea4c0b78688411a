//! Studies of transfer, and `brittle transfer`.

mod analyses;
mod cells;
mod command;
mod folders;
mod models;
mod tables;
mod verdicts;

use std::ops::ControlFlow;

use brittle_base::device::DeviceChoice;
use brittle_engine::device::Compute;
use brittle_readers::images::MemoryFiles;
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_spec::study::{TableSource, TransferFiles, TransferStudy, list};
use brittle_transfer_train::Data;
use serde_json::Value;

use crate::golden::fixture;

fn cpu() -> Compute {
    pollster::block_on(Compute::open(DeviceChoice::Cpu)).unwrap()
}

fn reference() -> Value {
    serde_json::from_slice(&std::fs::read(fixture("transfer.json")).unwrap()).unwrap()
}

fn clinics() -> String {
    std::fs::read_to_string(fixture("data/clinics.csv")).unwrap()
}

fn sheet(text: &str) -> Result<Sheet, String> {
    brittle_readers::sheet::read("", &MemoryFiles::new("rows.csv", text.into()), &TransferFiles::default())
}

/// Of `ill` across the clinics, with no further analysis.
fn study(features: &str) -> TransferStudy {
    let plain = TransferStudy::default().on(TableSource::Files(TransferFiles::default()));
    TransferStudy {
        label: "ill".into(),
        domain: "clinic".into(),
        features: Some(list(features)),
        analyses: Vec::new(),
        ..plain
    }
}

fn report(sheet: &Sheet, study: &TransferStudy) -> Result<Value, String> {
    let data = Data::new(sheet, study, &Default::default())?;
    let report = brittle_transfer_train::run(&data, study, cpu().device(), &|_, _| {}, &|own, caption| {
        let drawn = serde_json::to_string(&own.panel(caption)).unwrap();
        assert!(!drawn.contains("NaN") && !drawn.contains("inf%"), "{drawn}");
        ControlFlow::Continue(())
    });
    Ok(report.json(&data, study, ""))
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

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is no number"))
}
