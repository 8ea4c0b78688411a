//! The rows of a study of transfer.

use brittle_transfer_spec::message::Open;
use brittle_transfer_spec::outline::TableOutline;
use brittle_transfer_spec::study::TableSource;

use crate::images::Chosen;
use crate::read::File;
use crate::{Answer, Failure, answer};

pub fn open(Open { rows }: Open, files: &[File]) -> Result<Answer, Failure> {
    let sheet = match rows {
        TableSource::Synthetic(synthetic) => synthetic.sheet(),
        TableSource::Files(how) => {
            let path = files[0].path();
            brittle_readers::sheet::read(
                path.split('/').next().unwrap_or_default(),
                &Chosen::new(files),
                &how,
            )?
        }
    };
    Ok(answer(TableOutline::of(&sheet), serde_json::to_vec(&sheet)?))
}
