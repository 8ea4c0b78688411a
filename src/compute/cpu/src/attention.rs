//! Attention over tokens that lie side by side without padding.

use std::ops::Range;

use crate::panels::Panels;
use crate::product::Strided;
use crate::rowwise::exponentiate;
use crate::simd::PANEL;
use crate::threads;

/// How many queries are scored at a time. Under a causal mask, each block skips the keys after it.
const QUERY_BLOCK: usize = 24;

/// Consecutive rows that attend to the same sequence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The rows of the queries. The spans of a batch cover every row, in order.
    pub queries: Range<usize>,
    /// The row at each position of the sequence. Where positions matter (a causal mask or a
    /// bias), the queries are its last rows.
    pub keys: Vec<u32>,
}

/// An addition to scores, `[heads, 2 · reach + 1]`, by how far the key is after the query. Keys
/// out of reach take the value at that end.
#[derive(Clone, Copy)]
pub struct DistanceBias<T> {
    /// A tensor or a slice.
    pub table: T,
    /// The longest distance in the table.
    pub reach: usize,
}

/// `softmax(query · keyᵀ · scale + bias) · value`, for each head.
#[derive(Clone, Copy, Debug)]
pub struct Attention {
    /// Query heads. They start at column 0 of the queries' rows.
    pub heads: usize,
    /// Key and value heads, each shared by equally many query heads.
    pub key_heads: usize,
    /// The width of a head.
    pub width: usize,
    /// The column of the source's rows where the keys start.
    pub keys_at: usize,
    /// The column where the values start.
    pub values_at: usize,
    /// Multiplies each score.
    pub scale: f32,
    /// Whether a query sees only the keys up to its own position.
    pub causal: bool,
}

impl Attention {
    /// Gives `[rows, heads · width]`. `queries` and `source` are each row-major values with their row width.
    pub fn apply(
        &self,
        queries: (&[f32], usize),
        source: (&[f32], usize),
        spans: &[Span],
        bias: Option<DistanceBias<&[f32]>>,
    ) -> Vec<f32> {
        let out_width = self.heads * self.width;
        let mut out = vec![0.0; queries.0.len() / queries.1 * out_width];
        let mut unassigned = &mut out[..];
        let parts = spans.iter().map(|span| {
            (span, unassigned.split_off_mut(..span.queries.len() * out_width).expect("spans cover the rows"))
        });
        threads::for_each(parts.collect(), |(span, out)| self.attend_span(queries, source, span, bias, out));
        out
    }

    /// Fills `out`, which is the span's rows of the result.
    fn attend_span(
        &self,
        (queries, stride): (&[f32], usize),
        (source, source_stride): (&[f32], usize),
        span: &Span,
        bias: Option<DistanceBias<&[f32]>>,
        out: &mut [f32],
    ) {
        let width = self.width;
        let count = span.keys.len();
        let heads_per_key_head = self.heads / self.key_heads;
        // One head's keys as `[width, count]`, and its values as `[count, width]`.
        let mut keys = Panels::zeros(width, count);
        let mut values = Panels::zeros(count, width);
        let [scores_stride, mixed_stride] = [count, width].map(|columns| columns.next_multiple_of(PANEL));
        let block_rows = QUERY_BLOCK.min(span.queries.len());
        let mut scores = vec![0.0; block_rows * scores_stride];
        let mut mixed = vec![0.0; block_rows * mixed_stride];
        for head in 0..self.heads {
            if head % heads_per_key_head == 0 {
                for (position, &row) in span.keys.iter().enumerate() {
                    let row = &source[row as usize * source_stride + head / heads_per_key_head * width..];
                    keys.set_column(position, &row[self.keys_at..][..width]);
                    values.set_row(position, &row[self.values_at..][..width]);
                }
            }
            for first in (0..span.queries.len()).step_by(QUERY_BLOCK) {
                let rows = QUERY_BLOCK.min(span.queries.len() - first);
                // The position of this block's first query within the sequence.
                let start = count.saturating_sub(span.queries.len()) + first;
                let visible_keys = if self.causal { start + rows } else { count };
                let head_queries = &queries[(span.queries.start + first) * stride + head * width..];
                let head_queries = Strided { values: head_queries, rows, stride };
                keys.multiply(head_queries, [width, visible_keys], &mut scores, scores_stride);
                for (position, row) in (start..).zip(scores.chunks_mut(scores_stride).take(rows)) {
                    let (visible, masked) = row.split_at_mut(if self.causal { position + 1 } else { count });
                    self.softmax(visible, head, position, bias);
                    masked.fill(0.0);
                }
                let weights = Strided { values: &scores, rows, stride: scores_stride };
                values.multiply(weights, [visible_keys, width], &mut mixed, mixed_stride);
                for (row, mixed) in (first..first + rows).zip(mixed.chunks(mixed_stride)) {
                    out[(row * self.heads + head) * width..][..width].copy_from_slice(&mixed[..width]);
                }
            }
        }
    }

    /// Turns the raw scores of the query at `position` into weights, in place.
    fn softmax(&self, scores: &mut [f32], head: usize, position: usize, bias: Option<DistanceBias<&[f32]>>) {
        scores.iter_mut().for_each(|score| *score *= self.scale);
        if let Some(DistanceBias { table, reach }) = bias {
            let table = &table[head * (2 * reach + 1)..][..=2 * reach];
            // The keys within reach take consecutive values, so their loop is SIMD.
            let (far_before, rest) = scores.split_at_mut(position.saturating_sub(reach).min(scores.len()));
            let near = &table[reach.saturating_sub(position)..];
            let (within, far_after) = rest.split_at_mut(near.len().min(rest.len()));
            far_before.iter_mut().for_each(|score| *score += table[0]);
            within.iter_mut().zip(near).for_each(|(score, bias)| *score += bias);
            far_after.iter_mut().for_each(|score| *score += table[2 * reach]);
        }
        let inverse_sum = exponentiate(scores).1.recip();
        // A weight too small to matter would make subnormal products, which are very slow.
        scores.iter_mut().for_each(|score| *score = if *score < 1e-20 { 0.0 } else { *score * inverse_sum });
    }
}
