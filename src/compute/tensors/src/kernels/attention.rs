//! Attention in one step, which never writes its scores out.

use std::cell::OnceCell;

use brittle_cpu::{Attention, DistanceBias, Span};
use burn::tensor::Tensor;

use super::flex::values;
use super::gpu::{Gpu, Handle, buffer};
use super::reference;
use super::shader::{Shader, float_setting};
use crate::upload;

const SHADER: Shader = Shader { name: "attention", source: include_str!("attention.wgsl"), threads: 64 };
/// How many queries a workgroup takes.
const TILE: usize = 4;
/// The fields of the shader's `Tile`.
const TILE_WORDS: usize = 5;

/// Which rows of a batch attend to which. On a GPU they are uploaded once, for all layers.
pub struct Spans {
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

    /// The shader's `table`: the words of each tile, and then each span's list of keys.
    fn words(&self) -> Vec<u32> {
        let mut words = Vec::new();
        let mut keys_at = self.tiles() * TILE_WORDS;
        for Span { queries, keys } in &self.list {
            for first in queries.clone().step_by(TILE) {
                let remaining = queries.end - first;
                let position = keys.len().saturating_sub(remaining);
                let tile = [first, remaining.min(TILE), position, keys_at, keys.len()];
                words.extend(tile.map(|word| word as u32));
            }
            keys_at += keys.len();
        }
        words.extend(self.list.iter().flat_map(|span| &span.keys));
        words
    }
}

/// Each row of `queries` attends to the keys and values in its span's rows of `source`, or without
/// one, of `queries` itself. The result is `[rows, heads · width]`.
pub fn attend(
    attention: Attention,
    queries: &Tensor<2>,
    source: Option<&Tensor<2>>,
    spans: &Spans,
    bias: Option<DistanceBias<&Tensor<2>>>,
) -> Tensor<2> {
    let separate_queries = source.map(|_| queries);
    let source = source.unwrap_or(queries);
    let [rows, query_width] = queries.dims();
    let [_, source_width] = source.dims();
    let Attention { heads, key_heads, width, keys_at, values_at, scale, causal } = attention;
    if queries.is_autodiff() && bias.is_none() {
        return reference::attend(attention, queries.clone(), source.clone(), &spans.list, None);
    }
    let Some(gpu) = Gpu::of(queries) else {
        return attend_on_cpu(attention, queries, (&values(source), source_width), spans, bias);
    };
    let table = spans.table.get_or_init(|| gpu.upload(bytemuck::cast_slice(&spans.words())));
    let out = gpu.output([rows, heads * width]);
    let buffers = [
        gpu.buffer_or_spare(separate_queries),
        buffer(source),
        table.clone(),
        gpu.buffer_or_spare(bias.map(|bias| bias.table)),
        buffer(&out),
    ];
    let heads_per_key_head = heads / key_heads;
    let distances = bias.map_or(0, |bias| 2 * bias.reach + 1);
    let settings = [
        heads,
        heads_per_key_head,
        width,
        query_width,
        source_width,
        keys_at,
        values_at,
        float_setting(scale),
        causal.into(),
        distances,
        separate_queries.is_some().into(),
    ];
    gpu.launch(SHADER, [spans.tiles(), heads, 1], &buffers, &settings);
    out
}

/// `source` is row-major values, with the width of their rows.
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
