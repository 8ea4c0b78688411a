//! The table of a transfer study.

use brittle_transfer_spec::message::OpenTable;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::TableSource;

use crate::files::{File, FilesInPlace};
use crate::reply::{Refusal, Reply};

/// The reply is the table's outline. Its bytes are the whole table, which the page hands to the engine.
pub fn serve(OpenTable { rows }: OpenTable, files: &[File]) -> Result<Reply, Refusal> {
    let sheet = match rows {
        TableSource::Synthetic(synthetic) => synthetic.sheet(),
        TableSource::Files(options) => {
            let path = files[0].path();
            let folder = path.split('/').next().unwrap_or_default();
            brittle_readers::sheet::read(folder, &FilesInPlace::new(files), &options)?
        }
    };
    Ok(Reply::of(TableOutline::of(&sheet)).with_bytes(serde_json::to_vec(&sheet)?))
}
