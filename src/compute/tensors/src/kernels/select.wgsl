// Copies the last `width` columns of the listed rows to `out` from `first_row` on, a workgroup for each.

struct Settings {
    x_width: u32,
    width: u32,
    first_row: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> rows: array<u32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> settings: Settings;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) row: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let start = (rows[row.x] + 1u) * settings.x_width - settings.width;
    for (var i = thread; i < settings.width; i += 64u) {
        out[(settings.first_row + row.x) * settings.width + i] = x[start + i];
    }
}
