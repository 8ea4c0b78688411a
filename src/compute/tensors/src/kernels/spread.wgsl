// The reverse of gathering patches from maps: each value of a map is the sum of its places in the patches.
// A thread takes one value; the grid's y is the map.

struct Settings {
    // See brittle-cpu's `Window`.
    side: u32,
    channels: u32,
    kernel: u32,
    stride: u32,
    padding: u32,
    out_side: u32,
    // How many maps of `out` come before the first of `patches`.
    first_map: u32,
}

@group(0) @binding(0) var<storage, read_write> patches: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> settings: Settings;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let map_values = settings.side * settings.side * settings.channels;
    if id.x >= map_values {
        return;
    }
    let pixel = id.x / settings.channels;
    let kernel = settings.kernel;
    // The line and the column on the padded map.
    let at = vec2(pixel / settings.side, pixel % settings.side) + settings.padding;
    var sum = 0.0;
    for (var y = at.x % settings.stride; y < min(kernel, at.x + 1u); y += settings.stride) {
        for (var x = at.y % settings.stride; x < min(kernel, at.y + 1u); x += settings.stride) {
            let output = (at - vec2(y, x)) / settings.stride;
            if all(output < vec2(settings.out_side)) {
                let row = (id.y * settings.out_side + output.x) * settings.out_side + output.y;
                let place = (row * kernel + y) * kernel + x;
                sum += patches[place * settings.channels + id.x % settings.channels];
            }
        }
    }
    out[(settings.first_map + id.y) * map_values + id.x] = sum;
}
