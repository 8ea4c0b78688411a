//! Puts models in a site: exact and packed, in parts that free static hosts accept.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use brittle_base::model::{FileHasher, ModelCard, ModelFile, Precision};

/// Under the smallest common limit on a file, 25 MiB. A browser keeps each part as it arrives.
const PART_BYTES: usize = 24_000_000;

/// Copies a model from the folder `source` into the site at `site`. Returns a card for each precision;
/// a model of images is only hosted exact.
pub fn host(card: &ModelCard, source: &Path, site: &Path) -> Result<Vec<ModelCard>> {
    let folder = site.join(card.model.folder());
    fs::create_dir_all(&folder)?;
    let (shards, others): (Vec<_>, Vec<_>) = card.files.iter().cloned().partition(ModelFile::is_weights);
    for file in &others {
        fs::copy(source.join(&file.name), folder.join(&file.name))?;
    }

    let exact =
        shards.iter().map(|shard| fs::read(source.join(&shard.name))).collect::<Result<Vec<_>, _>>()?;
    let pack = || {
        brittle_cpu::checkpoint::pack(&exact)
            .with_context(|| format!("Cannot pack the weights of {}", card.model.id))
    };
    let packed = (!card.images).then(pack).transpose()?.map(|weights| (Precision::Int8, weights));
    let mut cards = Vec::new();
    for (precision, weights) in packed.into_iter().chain([(Precision::Exact, exact)]) {
        let mut files = others.clone();
        let parts = shards
            .iter()
            .zip(&weights)
            .flat_map(|(shard, bytes)| bytes.chunks(PART_BYTES).map(move |part| (shard, part)));
        for (number, (shard, part)) in (1..).zip(parts) {
            let name = format!("weights-{}-{number:02}.bin", precision.id());
            fs::write(folder.join(&name), part)?;
            let mut hasher = FileHasher::default();
            hasher.update(part);
            files.push(ModelFile { part_of: Some(shard.name.clone()), ..hasher.finish(&name) });
        }
        cards.push(ModelCard { precision, files, ..card.clone() });
    }
    Ok(cards)
}
