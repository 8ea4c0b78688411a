//! Attention in one step, which never writes its scores out.

use std::cell::OnceCell;

use brittle_cpu::{Attention, DistanceBias, Span};
use burn::tensor::Tensor;

use super::backend::{Gpu, Handle, Shader, buffer, upload, values};
use super::reference;

const SHADER: Shader = Shader { name: "attention", source: include_str!("attention.wgsl"), threads: 64 };
/// The queries of a workgroup, and the words that describe them, as in the shader.
const TILE: usize = 4;
const TILE_WORDS: usize = 5;

/// Which rows of a batch attend to which. Every layer uses the same copy on the GPU.
pub(crate) struct Spans {
    pub list: Vec<Span>,
    table: OnceCell<Handle>,
}

impl Spans {
    pub fn new(list: Vec<Span>) -> Self {
        Self { list, table: OnceCell::new() }
    }

    fn tiles(&self) -> usize {
        self.list.iter().map(|span| span.queries.len().div_ceil(TILE)).sum()
    }

    /// The shader's `table`.
    fn words(&self) -> Vec<u32> {
        let mut words = Vec::new();
        let mut keys_at = self.tiles() * TILE_WORDS;
        for Span { queries, keys } in &self.list {
            for first in queries.clone().step_by(TILE) {
                let remaining = queries.end - first;
                let tile =
                    [first, remaining.min(TILE), keys.len().saturating_sub(remaining), keys_at, keys.len()];
                words.extend(tile.map(|word| word as u32));
            }
            keys_at += keys.len();
        }
        words.extend(self.list.iter().flat_map(|span| &span.keys));
        words
    }
}

/// Each row of `queries` attends to the keys and values in its span's rows of `source`, or without
/// one, of `queries` itself.
pub(crate) fn attend(
    attention: Attention,
    queries: &Tensor<2>,
    source: Option<&Tensor<2>>,
    spans: &Spans,
    bias: Option<DistanceBias<&Tensor<2>>>,
) -> Tensor<2> {
    let (apart, source) = (source.map(|_| queries), source.unwrap_or(queries));
    let ([rows, query_width], [_, source_width]) = (queries.dims(), source.dims());
    let Attention { heads, key_heads, width, keys_at, values_at, scale, causal } = attention;
    if queries.is_autodiff() && bias.is_none() {
        return reference::attend(attention, queries.clone(), source.clone(), &spans.list, None);
    }
    let Some(gpu) = Gpu::of(queries) else {
        return attend_on_cpu(attention, queries, (&values(source), source_width), spans, bias);
    };
    let table = spans.table.get_or_init(|| gpu.upload(bytemuck::cast_slice(&spans.words())));
    let out = gpu.output([rows, heads * width]);
    let (biases, distances) = (bias.map(|bias| bias.table), bias.map_or(0, |bias| 2 * bias.reach + 1));
    let (sharing, scale) = (heads / key_heads, scale.to_bits() as usize);
    gpu.launch(
        SHADER,
        [spans.tiles(), heads, 1],
        &[gpu.or_spare(apart), buffer(source), table.clone(), gpu.or_spare(biases), buffer(&out)],
        &[
            heads,
            sharing,
            width,
            query_width,
            source_width,
            keys_at,
            values_at,
            scale,
            causal.into(),
            distances,
            apart.is_some().into(),
        ],
    );
    out
}

/// `source` is values with the length of their rows.
pub(super) fn attend_on_cpu(
    attention: Attention,
    queries: &Tensor<2>,
    source: (&[f32], usize),
    spans: &Spans,
    bias: Option<DistanceBias<&Tensor<2>>>,
) -> Tensor<2> {
    let [rows, query_width] = queries.dims();
    let table = bias.map(|bias| (values(bias.table), bias.reach));
    let bias = table.as_ref().map(|(table, reach)| DistanceBias { table: &**table, reach: *reach });
    let out = attention.apply((&values(queries), query_width), source, &spans.list, bias);
    upload(out, [rows, attention.heads * attention.width], &queries.device())
}
