//! Where the bytes of weights lie.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// Bytes that a kernel reads a piece at a time. They need not be in this program's own memory: Web Workers
/// share one copy, which wasm cannot address.
pub trait Memory: Send + Sync {
    /// These bytes, where they lie or else copied into `scratch`.
    fn read<'a>(&'a self, range: Range<usize>, scratch: &'a mut Scratch) -> &'a [u8];
}

impl<T: Pod + Send + Sync> Memory for Vec<T> {
    fn read<'a>(&'a self, range: Range<usize>, _: &'a mut Scratch) -> &'a [u8] {
        &bytemuck::cast_slice(self)[range]
    }
}

/// Room for a piece of a [`Memory`], which starts at a cache line.
#[derive(Default)]
pub struct Scratch(Vec<CacheLine>);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

impl Scratch {
    /// This many bytes, which hold anything.
    pub fn bytes(&mut self, length: usize) -> &mut [u8] {
        self.0.resize(length.div_ceil(size_of::<CacheLine>()), CacheLine::zeroed());
        &mut bytemuck::cast_slice_mut(&mut self.0)[..length]
    }
}
