//! The data that the file worker has read. The page itself looks only at its outline.

use brittle_transfer_spec::message::OpenTable;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::TableSource;
use brittle_ui::browser;
use brittle_ui::file_worker::{self, Topic};
use gloo::file::{Blob, File, ObjectUrl};

pub struct LoadedData {
    pub outline: TableOutline,
    /// The files that it was read from, so that they can be read another way.
    pub files: Vec<File>,
    /// The sheet as JSON, for the engine.
    pub sheet: ObjectUrl,
    /// Each image with its path in the sheet.
    pub images: Vec<(String, ObjectUrl)>,
}

impl LoadedData {
    pub async fn read(source: TableSource, files: Vec<File>) -> Result<Self, String> {
        let (outline, sheet): (TableOutline, _) =
            file_worker::ask(Topic::TransferTable, &OpenTable { rows: source }, &files).await?;
        let image = |file: &File| {
            let (_, path) = browser::folder_and_path(file)?;
            Some((path, file.clone().into()))
        };
        let images = if outline.has_images() { files.iter().filter_map(image).collect() } else { Vec::new() };
        Ok(Self { outline, files, sheet: Blob::new(sheet.buffer()).into(), images })
    }
}
