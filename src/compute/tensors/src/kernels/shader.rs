//! A WGSL program, before any GPU has compiled it.

use brittle_cpu::Window;

/// A compute shader.
///
/// It binds its buffers first, all as `read_write`, because burn may cut several tensors from one buffer and
/// a dispatch may not bind that in two modes. Its last binding is a uniform of 32-bit settings. Sizes are
/// among those settings, so that a shader is compiled only once.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "no shader is launched"))]
pub(super) struct Shader {
    pub name: &'static str,
    pub source: &'static str,
    /// The `workgroup_size` that the source declares.
    pub threads: u32,
}

impl Shader {
    /// How many workgroups give a thread to each of `count` things.
    pub fn workgroups_for(self, count: usize) -> usize {
        count.div_ceil(self.threads as usize)
    }
}

/// A setting that the shader declares as `f32`.
pub(super) fn float_setting(value: f32) -> usize {
    value.to_bits() as usize
}

/// A window as the shaders' settings have it.
pub(super) fn window_settings(window: Window) -> [usize; 6] {
    [window.side, window.channels, window.kernel, window.stride, window.padding, window.out_side()]
}
