//! The keys and values that one layer keeps while a model writes.

use brittle_cpu::{Attention, DistanceBias};
use burn::tensor::Tensor;

use super::attention::{Spans, attend, attend_on_cpu};
use super::backend::{Gpu, values};
use super::rowwise::copy_rows;

/// A row for each token read so far, in the order of reading. It grows in place.
pub(crate) struct Cache {
    capacity: usize,
    rows: usize,
    on_cpu: Vec<f32>,
    on_gpu: Option<Tensor<2>>,
}

impl Cache {
    /// A cache for at most `capacity` rows.
    pub fn new(capacity: usize) -> Self {
        Self { capacity, rows: 0, on_cpu: Vec::new(), on_gpu: None }
    }

    /// Keeps the keys and values that end each row of `projected`, and then attends to the rows of
    /// the cache that `spans` list.
    pub fn attend(
        &mut self,
        attention: Attention,
        projected: &Tensor<2>,
        spans: &Spans,
        bias: Option<DistanceBias<&Tensor<2>>>,
    ) -> Tensor<2> {
        let ([rows, row_width], Attention { keys_at, values_at, .. }) = (projected.dims(), attention);
        let (first, width) = (self.rows, row_width - keys_at);
        self.rows += rows;
        assert!(self.rows <= self.capacity, "the cache is full");
        let attention = Attention { keys_at: 0, values_at: values_at - keys_at, ..attention };
        let Some(gpu) = Gpu::of(projected) else {
            values(projected).chunks(row_width).for_each(|row| self.on_cpu.extend(&row[keys_at..]));
            return attend_on_cpu(attention, projected, (&self.on_cpu, width), spans, bias);
        };
        let kept = self.on_gpu.get_or_insert_with(|| gpu.output([self.capacity, width]));
        copy_rows(&gpu, projected, &Vec::from_iter(0..rows as u32), kept, first);
        attend(attention, projected, Some(kept), spans, bias)
    }
}
