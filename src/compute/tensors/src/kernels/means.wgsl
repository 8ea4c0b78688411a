// See brittle-cpu's `rowwise::means`. A thread takes one column; the grid's x is the range.

struct Settings {
    width: u32,
    squared: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> ranges: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> settings: Settings;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let column = group.y * 64u + thread;
    if column >= settings.width {
        return;
    }
    let start = ranges[2u * group.x];
    let end = ranges[2u * group.x + 1u];
    var sum = 0.0;
    for (var row = start; row < end; row++) {
        let value = x[row * settings.width + column];
        sum += select(value, value * value, settings.squared != 0u);
    }
    out[group.x * settings.width + column] = sum / f32(end - start);
}
