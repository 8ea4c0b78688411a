//! The card of a model in a folder on the user's device.

use brittle_base::machine::Machine;
use brittle_base::message::ModelRequest;
use brittle_base::model::{Architecture, CONFIG, FileHasher, ModelCard, needed_files};

use crate::Failure;
use crate::read::File;

/// How much of a file is in memory at a time.
const SLICE_BYTES: usize = 4 << 20;

pub fn card(ModelRequest::Folder(name, machine): ModelRequest, files: &[File]) -> Result<ModelCard, Failure> {
    folder(&name, machine, files)
}

fn folder(name: &str, machine: Machine, files: &[File]) -> Result<ModelCard, Failure> {
    let names: Vec<_> = files.iter().map(File::name).collect();
    let file = |name: &str| Some(&files[names.iter().position(|own| own == name)?]);
    let read = |file: &File, start: u64| {
        let bytes = file.bytes(start as f64, start as f64 + SLICE_BYTES as f64);
        bytes.ok_or_else(|| format!("The file {} cannot be read.", file.name()))
    };
    let config = file(CONFIG).map(|config| read(config, 0)).transpose()?;
    let architecture = config.map(|config| Architecture::parse(&config)).transpose()?;
    let needed = needed_files(&Vec::from_iter(names.iter().map(String::as_str)), architecture.as_ref())?;
    let needed: Vec<_> = needed.into_iter().filter_map(file).collect();
    // At best the weights shrink to two thirds; see `ModelCard::size_loaded`.
    if let Some(refusal) = machine.refusal(needed.iter().map(|file| file.size() as u64).sum::<u64>() / 3 * 2)
    {
        return Err(format!("{refusal} Use the command line.").into());
    }
    let mut hashed = Vec::new();
    for file in needed {
        let mut hasher = FileHasher::default();
        for start in (0..file.size() as u64).step_by(SLICE_BYTES) {
            hasher.update(&read(file, start)?);
        }
        hashed.push(hasher.finish(&file.name()));
    }
    Ok(ModelCard::for_folder(name, architecture.expect("a model needs its configuration"), hashed))
}
