//! What the page knows, apart from how it is drawn.

mod draft;
mod intake;
mod run;
mod setup;

pub use draft::Draft;
pub use intake::Intake;
pub use run::{Questions, Run};
pub use setup::{Blocker, DataSet, Edit, Place, Setup};
