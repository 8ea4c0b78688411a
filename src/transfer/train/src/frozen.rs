//! Texts and images as the vectors of a frozen model, which learns nothing from any row.

use std::collections::BTreeMap;

use brittle_engine::device::Compute;
use brittle_engine::files::ModelFiles;
use brittle_engine::images::{Classifier, PhotoSource};
use brittle_engine::{Embedder, Result};
use brittle_image::album::{Encoding, Stored};
use brittle_transfer_spec::cell::is_missing;
use brittle_transfer_spec::column::{Column, Kind};
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::sheet::Sheet;
use brittle_transfer_spec::study::TransferStudy;

use crate::data::check_size;

/// Rows between reports of progress.
const STEP: usize = 16;

/// By a column's place, a vector for each row. It is empty for a missing text, or an image that cannot be read.
pub type Vectors = BTreeMap<usize, Vec<Vec<f32>>>;

pub(crate) fn takes(study: &TransferStudy, kind: Kind) -> bool {
    kind == Kind::Images || kind == Kind::Text && study.embeds
}

/// The columns whose vectors a study needs and `known` lacks, unless they would be too many numbers.
pub fn wanted(outline: &TableOutline, study: &TransferStudy, known: &Vectors) -> Result<Vec<usize>, String> {
    let mut all = study.roles(outline)?.features;
    all.retain(|own| takes(study, own.1));
    check_size(outline.rows, all.iter().map(|own| if own.1 == Kind::Images { 512 } else { 384 }).sum())?;
    Ok(all.into_iter().map(|own| own.0).filter(|own| !known.contains_key(own)).collect())
}

/// The vectors of one column, from the files of its frozen model. `on_progress` gets the rows done.
pub async fn embed(
    (sheet, column): (&Sheet, usize),
    (files, compute): (impl ModelFiles, &Compute),
    photos: &impl PhotoSource,
    on_progress: impl Fn(usize),
) -> Result<Vec<Vec<f32>>> {
    let column: &Column = &sheet.columns[column];
    let (cells, mut all) = (Vec::from_iter(column.cells()), Vec::new());
    let mut add = |is_there: Vec<bool>, vectors: Vec<Vec<f32>>| {
        let mut vectors = vectors.into_iter();
        all.extend(is_there.into_iter().map(|own| own.then(|| vectors.next()).flatten().unwrap_or_default()));
        on_progress(all.len());
    };
    if column.has_images {
        let model = Classifier::load(files, compute).await?;
        for paths in cells.chunks(STEP) {
            let mut pictures = Vec::new();
            for path in paths {
                let bytes = photos
                    .read(
                        path,
                        Stored { file: 0, start: 0, length: 0, encoding: Encoding::File, checksum: 0 },
                    )
                    .await;
                pictures.push(
                    bytes
                        .ok()
                        .and_then(|own| brittle_pixels::decode(&own).ok())
                        .map(|own| own.framed(model.framing())),
                );
            }
            let is_there = pictures.iter().map(Option::is_some).collect();
            add(is_there, model.features(&Vec::from_iter(pictures.into_iter().flatten())).await?);
        }
    } else {
        let model = Embedder::load(&files, compute).await?;
        for texts in cells.chunks(STEP) {
            let given = Vec::from_iter(texts.iter().copied().filter(|own| !is_missing(own)));
            add(texts.iter().map(|own| !is_missing(own)).collect(), model.embed(&given).await?);
        }
    }
    Ok(all)
}
