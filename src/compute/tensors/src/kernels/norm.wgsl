// See brittle-cpu's `Norm`. A workgroup takes one stretch of one row.

struct Settings {
    row_width: u32,
    width: u32,
    // The columns that have a weight.
    weights: u32,
    centred: u32,
    epsilon: f32,
}

@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> learned: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> settings: Settings;

var<workgroup> sums: array<f32, 64>;

// The mean over a stretch, from each thread's sum.
fn mean(thread: u32, sum: f32) -> f32 {
    sums[thread] = sum;
    workgroupBarrier();
    var total = 0.0;
    for (var i = 0u; i < 64u; i++) {
        total += sums[i];
    }
    return total / f32(settings.width);
}

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let column = group.y * settings.width;
    let start = group.x * settings.row_width + column;
    var centre = 0.0;
    if settings.centred != 0u {
        for (var i = thread; i < settings.width; i += 64u) {
            centre += x[start + i];
        }
        centre = mean(thread, centre);
        workgroupBarrier();
    }
    var squares = 0.0;
    for (var i = thread; i < settings.width; i += 64u) {
        squares += (x[start + i] - centre) * (x[start + i] - centre);
    }
    let scale = 1.0 / sqrt(mean(thread, squares) + settings.epsilon);
    for (var i = thread; i < settings.width; i += 64u) {
        var value = x[start + i];
        if column < settings.weights {
            value = (value - centre) * scale * learned[column + i];
            if settings.centred != 0u {
                value += learned[settings.weights + column + i];
            }
        }
        out[start + i] = value;
    }
}
