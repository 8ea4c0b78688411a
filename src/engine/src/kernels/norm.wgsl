// x / √(mean(x²) + epsilon) · weight, a workgroup for each row.

struct Settings {
    width: u32,
    epsilon: f32,
}

@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> weight: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> settings: Settings;

var<workgroup> sums: array<f32, 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) row: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let start = row.x * settings.width;
    var sum = 0.0;
    for (var i = thread; i < settings.width; i += 64u) {
        sum += x[start + i] * x[start + i];
    }
    sums[thread] = sum;
    workgroupBarrier();

    var total = 0.0;
    for (var i = 0u; i < 64u; i++) {
        total += sums[i];
    }
    let scale = 1.0 / sqrt(total / f32(settings.width) + settings.epsilon);
    for (var i = thread; i < settings.width; i += 64u) {
        out[start + i] = x[start + i] * scale * weight[i];
    }
}
