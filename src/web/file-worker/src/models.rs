//! The card of a model in a folder on the user's device.

use brittle_base::message::ModelRequest;
use brittle_base::model::{Architecture, CONFIG, FileHasher, ModelCard, ModelFile, needed_files};

use crate::files::File;
use crate::reply::{Refusal, Reply};

/// How much of a file is in memory at a time.
const CHUNK_BYTES: usize = 4 << 20;

pub fn serve(ModelRequest::Folder(name, machine): ModelRequest, files: &[File]) -> Result<Reply, Refusal> {
    let file_named = |name: &str| files.iter().find(|file| file.name() == name);
    let architecture = match file_named(CONFIG) {
        Some(config) => Some(Architecture::parse(&read_chunk(config, 0)?)?),
        None => None,
    };
    let names: Vec<_> = files.iter().map(File::name).collect();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let needed = needed_files(&names, architecture.as_ref())?;
    let needed: Vec<_> = needed.into_iter().filter_map(file_named).collect();

    // At best the weights shrink to two thirds; see `ModelCard::size_loaded`.
    let least_loaded_size = needed.iter().map(|file| file.size()).sum::<u64>() / 3 * 2;
    if let Some(refusal) = machine.refusal(least_loaded_size) {
        return Err(format!("{refusal} Use the command line.").into());
    }
    let hashed = needed.into_iter().map(hash).collect::<Result<_, _>>()?;
    let architecture = architecture.expect("a model needs its configuration");
    Ok(Reply::of(ModelCard::for_folder(&name, architecture, hashed)))
}

fn hash(file: &File) -> Result<ModelFile, Refusal> {
    let mut hasher = FileHasher::default();
    for start in (0..file.size()).step_by(CHUNK_BYTES) {
        hasher.update(&read_chunk(file, start)?);
    }
    Ok(hasher.finish(&file.name()))
}

fn read_chunk(file: &File, start: u64) -> Result<Vec<u8>, Refusal> {
    let bytes = file.bytes(start..start + CHUNK_BYTES as u64);
    bytes.ok_or_else(|| format!("The file {} cannot be read.", file.name()).into())
}
