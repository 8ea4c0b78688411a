//! A column of text, and what its cells mean. They are kept as the file has them, since links pin their hash.

mod codes;
mod kind;
mod levels;
mod numbers;

use serde::{Deserialize, Serialize};

pub use self::codes::MinusOne;
pub use self::kind::Kind;
pub use self::levels::Levels;
pub use self::numbers::Numbers;

/// The most values of a label, a domain or a category.
pub const MAX_LEVELS: usize = 100;
/// Numbers with more different values than this are a measurement, and not a few codes or grades.
pub const FEW_LEVELS: usize = 8;

/// A name, and a cell for each row.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    /// Whether its cells are the paths of images.
    pub has_images: bool,
    /// Whether its cells are folders that only arrange images, such as `images`, or `train` and `val`.
    pub is_layout: bool,
    /// Each cell is a line, so that millions cost little to hold and to send.
    cells: String,
}

impl Column {
    /// A line break in a cell becomes a space.
    pub fn new(name: &str, cells: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut column = Self::empty(name);
        cells.into_iter().for_each(|cell| column.push(cell.as_ref()));
        column
    }

    pub(crate) fn empty(name: &str) -> Self {
        Self { name: name.into(), has_images: false, is_layout: false, cells: String::new() }
    }

    pub(crate) fn push(&mut self, cell: &str) {
        self.cells.extend(cell.chars().map(|c| if c == '\n' { ' ' } else { c }).chain(['\n']));
    }

    /// The cells, from the top down.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.split_terminator('\n')
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.cells.as_bytes()
    }
}
