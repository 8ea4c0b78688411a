//! Weights in the order in which the integer product reads them: each panel of outputs in turn, as a block
//! for each group of inputs. Zeros fill up the last panel, and the last group of each row.

use std::array::from_fn;

use bytemuck::{Pod, Zeroable};

use super::activations;
use crate::format::{GROUP, widen_half};
use crate::memory::Scratch;
use crate::simd::PANEL;
use crate::{Format, Layout, Matrix, Weights, threads};

/// The upper four bits of each byte of a word.
const UPPER_HALVES: i32 = 0xf0f0_f0f0_u32.cast_signed();

/// One group of the weights of each of a panel's outputs.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct WeightBlock {
    /// For each word of the inputs' levels, a word for each output, which holds its four weights.
    pub weights: [[i32; PANEL]; GROUP / 4],
    /// Times a row's zero level, this takes away what that level adds to a dot product.
    pub negated_sums: [i32; PANEL],
    pub scales: [f32; PANEL],
}

/// A [`WeightBlock`] of 4-bit weights, in half of the space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct HalfBlock {
    /// The bytes of two words share one, the first word's in their lower halves.
    weights: [[i32; PANEL]; GROUP / 8],
    negated_sums: [i16; PANEL],
    /// As `f16`.
    scales: [[u8; 2]; PANEL],
}

impl WeightBlock {
    fn set(&mut self, lane: usize, integers: [i8; GROUP], scale: [u8; 2]) {
        for (words, word) in self.weights.iter_mut().zip(words_of(integers)) {
            words[lane] = word;
        }
        self.negated_sums[lane] = negated_sum(integers).into();
        self.scales[lane] = widen_half(scale);
    }
}

impl HalfBlock {
    fn set(&mut self, lane: usize, integers: [i8; GROUP], scale: [u8; 2]) {
        for (words, [first, second]) in self.weights.iter_mut().zip(words_of(integers).as_chunks().0) {
            words[lane] = first & !UPPER_HALVES | second << 4 & UPPER_HALVES;
        }
        self.negated_sums[lane] = negated_sum(integers);
        self.scales[lane] = scale;
    }

    /// Each weight goes to the upper half of a byte, where it has its sign and is 16 times as large.
    #[inline(always)]
    fn expand(&self, block: &mut WeightBlock) {
        for (words, [first, second]) in self.weights.iter().zip(block.weights.as_chunks_mut().0) {
            *first = from_fn(|lane| words[lane] << 4 & UPPER_HALVES);
            *second = from_fn(|lane| words[lane] & UPPER_HALVES);
        }
        block.negated_sums = from_fn(|lane| 16 * i32::from(self.negated_sums[lane]));
        block.scales = from_fn(|lane| widen_half(self.scales[lane]) / 16.0);
    }
}

fn words_of(integers: [i8; GROUP]) -> [i32; GROUP / 4] {
    activations::words_of(bytemuck::cast(integers.map(|integer| i32::from(integer.cast_unsigned()))))
}

fn negated_sum(integers: [i8; GROUP]) -> i16 {
    -integers.into_iter().map(i16::from).sum::<i16>()
}

fn panel_bytes(Layout { format, shape: [_, depth], .. }: Layout) -> usize {
    let block = if format == Format::Int4 { size_of::<HalfBlock>() } else { size_of::<WeightBlock>() };
    depth.div_ceil(GROUP) * block
}

impl Layout {
    /// How many bytes the weights take.
    pub fn size(self) -> usize {
        let [outputs, depth] = self.shape;
        if self.is_integer {
            outputs.div_ceil(PANEL) * panel_bytes(self)
        } else {
            outputs * self.format.row_bytes(depth)
        }
    }
}

impl Weights {
    /// The same weights for integer arithmetic. Unless they have 4 bits, they are rounded to 8.
    pub fn to_integers(&self) -> Self {
        if self.layout().format == Format::Int4 {
            pack_blocks(self, Format::Int4, HalfBlock::set)
        } else {
            pack_blocks(self, Format::Int8, WeightBlock::set)
        }
    }
}

fn pack_blocks<B: Pod + Send + Sync>(
    weights: &Weights,
    format: Format,
    set: impl Fn(&mut B, usize, [i8; GROUP], [u8; 2]) + Sync + Send,
) -> Weights {
    let shape @ [outputs, depth] = weights.shape();
    let panel_blocks = depth.div_ceil(GROUP);
    let mut blocks = vec![B::zeroed(); outputs.div_ceil(PANEL) * panel_blocks];
    threads::for_each(blocks.chunks_mut(panel_blocks).enumerate().collect(), |(index, panel)| {
        let rows: Matrix = weights.rows(index * PANEL..outputs.min((index + 1) * PANEL)).convert(format);
        for (lane, row) in rows.rows().enumerate() {
            for (block, (integers, scale)) in panel.iter_mut().zip(format.groups(row, depth)) {
                set(block, lane, integers, scale);
            }
        }
    });
    Weights::in_memory(Layout { format, shape, is_integer: true }, blocks)
}

/// Gives the panels of some weights, wherever they lie and whatever bits they have.
pub(super) struct PanelReader<'a> {
    weights: &'a Weights,
    scratch: Scratch,
    expanded: Vec<WeightBlock>,
}

impl<'a> PanelReader<'a> {
    pub fn new(weights: &'a Weights) -> Self {
        Self { weights, scratch: Scratch::default(), expanded: Vec::new() }
    }

    #[inline(never)]
    pub fn read(&mut self, index: usize) -> &[WeightBlock] {
        let layout = self.weights.layout();
        let size = panel_bytes(layout);
        let bytes = self.weights.read(index * size..(index + 1) * size, &mut self.scratch);
        if layout.format != Format::Int4 {
            return bytemuck::cast_slice(bytes);
        }
        let halves: &[HalfBlock] = bytemuck::cast_slice(bytes);
        self.expanded.resize(halves.len(), WeightBlock::zeroed());
        halves.iter().zip(&mut self.expanded).for_each(|(half, block)| half.expand(block));
        &self.expanded
    }
}
