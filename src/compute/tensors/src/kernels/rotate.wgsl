// Rotary position embedding. A workgroup takes one row, rotates its first heads and copies the rest.

struct Settings {
    width: u32,
    head_width: u32,
    heads: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<f32>;
// For each row, the cosines and then the sines: a GPU's cos and sin are too coarse for large angles.
@group(0) @binding(1) var<storage, read_write> rotations: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> settings: Settings;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) row: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let pairs = settings.head_width / 2u;
    for (var column = thread; column < settings.width; column += 64u) {
        let i = row.x * settings.width + column;
        var value = x[i];
        if column < settings.heads * settings.head_width {
            let angle = row.x * settings.head_width + column % pairs;
            let in_first_half = column % settings.head_width < pairs;
            let partner = x[select(i - pairs, i + pairs, in_first_half)];
            let signed_partner = select(partner, -partner, in_first_half);
            value = value * rotations[angle] + signed_partner * rotations[angle + pairs];
        }
        out[i] = value;
    }
}
