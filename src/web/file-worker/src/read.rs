//! Data, reports and the harness's logs. There is always at least one file.

use std::fmt::Display;

use brittle_base::data::mapping::Mapping;
use brittle_base::data::{DataError, MAX_FILE_BYTES};
use brittle_base::format::quote;
use brittle_eval::experiment::ExperimentError;
use brittle_eval::report_file::OpenError;
use brittle_readers::{DataFile, ReadOutcome, data_files, read_together};
use brittle_text::export::{self, Opened};
use brittle_text::file_requests::TextFileReply;
use brittle_text::harness;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;

use crate::{Failure, images};

// Declared here, since a further feature of web-sys would have cargo build burn again.
#[wasm_bindgen]
extern "C" {
    /// A file that the page was given.
    #[derive(Clone)]
    pub type File;
    #[wasm_bindgen(method, getter)]
    pub fn name(this: &File) -> String;
    #[wasm_bindgen(method, getter)]
    pub fn size(this: &File) -> f64;
    #[wasm_bindgen(method, getter, js_name = webkitRelativePath)]
    pub fn path(this: &File) -> String;
    #[wasm_bindgen(method)]
    fn slice(this: &File, start: f64, end: f64) -> File;

    type FileReaderSync;
    #[wasm_bindgen(constructor)]
    fn new() -> FileReaderSync;
    #[wasm_bindgen(method, catch, js_name = readAsArrayBuffer)]
    fn read(this: &FileReaderSync, file: &File) -> Result<JsValue, JsValue>;
}

impl File {
    /// Nothing if it is a folder, or has changed since it was chosen.
    pub fn bytes(&self, start: f64, end: f64) -> Option<Vec<u8>> {
        Some(Uint8Array::new(&FileReaderSync::new().read(&self.slice(start, end)).ok()?).to_vec())
    }
}

pub fn refusal(name: &str, cause: impl Display) -> Failure {
    format!("{} was not loaded. {cause}", quote(name)).into()
}

pub fn load(files: &[File]) -> Result<Vec<DataFile>, Failure> {
    if files.iter().map(|file| file.size()).sum::<f64>() > export::MAX_BYTES as f64 {
        return Err(refusal(&files[0].name(), OpenError::TooLarge));
    }
    let load = |file: &File| {
        let unopened = || refusal(&file.name(), "It cannot be opened. Is it a folder, or has it changed?");
        Ok(DataFile { name: file.name(), bytes: file.bytes(0.0, file.size()).ok_or_else(unopened)? })
    };
    files.iter().map(load).collect()
}

/// A file's path within the folder that it came in, or else its name.
fn name_within(file: &File) -> String {
    file.path().split_once('/').map_or_else(|| file.name(), |(_, path)| path.into())
}

pub fn open(files: &[File], mapping: &Mapping) -> Result<TextFileReply, Failure> {
    if images::are_images(files) {
        return Err(refusal(&files[0].name(), "It is about images: open it under “Images”, at the top."));
    }
    let mut chosen = data_files(&Vec::from_iter(files.iter().map(name_within)));
    if chosen.is_empty() {
        return Err("None of the files holds data: give CSV, TSV, JSON, xlsx or Parquet.".into());
    }
    // Reports keep their order, since the first gives the experiment.
    chosen.sort_unstable();
    let files = &Vec::from_iter(chosen.into_iter().map(|index| files[index].clone()))[..];
    // A report may be larger than data.
    let is_too_large =
        |file: &&File| file.size() > MAX_FILE_BYTES as f64 && !file.name().to_lowercase().ends_with(".json");
    if let Some(file) = files.iter().find(is_too_large) {
        return Err(refusal(&file.name(), DataError::TooLarge));
    } else if files[0].name().starts_with("samples_brittle") {
        let advice = "It is a log of the harness: open it under “Models too large for this device”.";
        return Err(refusal(&files[0].name(), advice));
    }
    let mut loaded = load(files)?;
    loaded.iter_mut().zip(files).for_each(|(loaded, file)| loaded.name = name_within(file));
    let files = loaded;
    if is_report(&files[0].bytes) {
        return reports(&files);
    }
    let (name, ReadOutcome { preview, items }) = read_together(&files, mapping);
    Ok(TextFileReply::Data(name, preview.map(Box::new), items.map_err(|error| error.to_string())))
}

/// A damaged report is known by how it starts.
fn is_report(bytes: &[u8]) -> bool {
    String::from_utf8_lossy(&bytes[..bytes.len().min(100)]).contains("\"manifest\":")
        || !matches!(
            export::open(bytes),
            Err(OpenError::Malformed(_) | OpenError::Experiment(ExperimentError::Malformed(_)))
        )
}

pub fn reports(files: &[DataFile]) -> Result<TextFileReply, Failure> {
    let open =
        |DataFile { name, bytes }: &DataFile| export::open(bytes).map_err(|error| refusal(name, error));
    let (experiment, runs) = match open(&files[0])? {
        Opened::Runs(experiment, runs) => (experiment, runs),
        Opened::Experiment(experiment) => (experiment, Vec::new()),
    };
    let mut others = Vec::new();
    for file in &files[1..] {
        let Opened::Runs(_, runs) = open(file)? else {
            return Err(refusal(&file.name, "It holds no results to compare."));
        };
        others.extend(runs);
    }
    Ok(TextFileReply::Reports(experiment, runs, others))
}

pub fn logs(files: &[File], model: &str) -> Result<TextFileReply, Failure> {
    let files = load(files)?;
    let logs: Vec<_> = files.iter().map(|file| &file.bytes[..]).collect();
    let run = harness::import(&logs, model).map_err(|error| refusal(&files[0].name, error))?;
    Ok(TextFileReply::Reports(run.experiment.clone().into(), vec![run], Vec::new()))
}
