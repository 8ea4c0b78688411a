//! The data that the clerk has read. The page holds only its outline.

use brittle_transfer_spec::message::Open;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::TableSource;
use brittle_ui::{browser, clerk};
use gloo::file::{Blob, File, ObjectUrl};

pub struct Rows {
    pub outline: TableOutline,
    /// What they were read from, so that they can be read another way.
    pub files: Vec<File>,
    pub sheet: ObjectUrl,
    /// Each image's path, as the clerk knows it.
    pub images: Vec<(String, ObjectUrl)>,
}

impl Rows {
    pub async fn read(rows: TableSource, files: Vec<File>) -> Result<Self, String> {
        let (outline, bytes): (TableOutline, _) = clerk::read(&Open { rows }, &files).await?;
        let has_images = outline.has_images();
        let images = files
            .iter()
            .filter(|_| has_images)
            .filter_map(|own| Some((browser::place(own)?.1, own.clone().into())));
        Ok(Self { images: images.collect(), sheet: Blob::new(bytes.buffer()).into(), outline, files })
    }
}
