//! A matrix as a loaded model keeps it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::memory::{Memory, Scratch};
use crate::{Format, Matrix};

/// What the bytes of some [`Weights`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub format: Format,
    /// `[outputs, depth]`
    pub shape: [usize; 2],
    /// Whether they are multiplied in integers. They then lie in panels, and otherwise in rows.
    pub is_integer: bool,
}

/// A layer's weights, or a table of embeddings.
pub struct Weights {
    layout: Layout,
    memory: Box<dyn Memory>,
}

impl From<Matrix> for Weights {
    /// Weights that are widened as they are used, and multiplied in `f32`.
    fn from(matrix: Matrix) -> Self {
        let layout = Layout { format: matrix.format(), shape: matrix.shape(), is_integer: false };
        Self::in_memory(layout, matrix.into_bytes())
    }
}

impl Weights {
    /// The weights whose bytes, as [`read`](Self::read) gives them, are in `memory`.
    pub fn in_memory(layout: Layout, memory: impl Memory + 'static) -> Self {
        Self { layout, memory: Box::new(memory) }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// `[outputs, depth]`
    pub fn shape(&self) -> [usize; 2] {
        self.layout.shape
    }

    /// Some of their [`size`](Layout::size) bytes.
    pub fn read<'a>(&'a self, range: Range<usize>, scratch: &'a mut Scratch) -> &'a [u8] {
        self.memory.read(range, scratch)
    }

    fn row_bytes(&self) -> usize {
        let Layout { format, shape: [_, depth], is_integer } = self.layout;
        assert!(!is_integer, "weights in panels have no rows");
        format.row_bytes(depth)
    }

    /// A copy of these rows.
    pub fn rows(&self, rows: Range<usize>) -> Matrix {
        let range = rows.start * self.row_bytes()..rows.end * self.row_bytes();
        Matrix::new(self.layout.format, self.shape()[1], self.read(range, &mut Scratch::default()).into())
    }

    /// Decodes these rows into the start of `values`.
    pub(crate) fn widen(&self, rows: Range<usize>, values: &mut [f32], scratch: &mut Scratch) {
        let row_bytes = self.row_bytes();
        let stored = self.read(rows.start * row_bytes..rows.end * row_bytes, scratch).chunks(row_bytes);
        for (row, values) in stored.zip(values.chunks_mut(self.shape()[1])) {
            self.layout.format.widen(row, values);
        }
    }

    /// The values of these rows, one after another.
    pub fn look_up(&self, rows: impl Iterator<Item = usize>) -> Vec<f32> {
        let mut values = Vec::new();
        let mut scratch = Scratch::default();
        for row in rows {
            let start = values.len();
            values.resize(start + self.shape()[1], 0.0);
            self.widen(row..row + 1, &mut values[start..], &mut scratch);
        }
        values
    }
}
