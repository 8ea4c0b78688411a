// From the bytes of pictures to a model's input. A thread takes one value; the grid's y is the picture.

struct Settings {
    scale: vec3<f32>,
    // The values of one picture.
    count: u32,
    offset: vec3<f32>,
}

@group(0) @binding(0) var<storage, read_write> bytes: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> settings: Settings;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x < settings.count {
        let i = id.y * settings.count + id.x;
        let level = (bytes[i / 4u] >> (i % 4u * 8u)) & 255u;
        out[i] = f32(level) * settings.scale[i % 3u] + settings.offset[i % 3u];
    }
}
