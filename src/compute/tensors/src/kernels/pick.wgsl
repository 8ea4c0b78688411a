// The log-softmax of a row of `logits · scale` at one column, a workgroup for each cell.

struct Settings {
    width: u32,
    scale: f32,
}

@group(0) @binding(0) var<storage, read_write> logits: array<f32>;
// (row, column)
@group(0) @binding(1) var<storage, read_write> cells: array<vec2<u32>>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<uniform> settings: Settings;

var<workgroup> parts: array<vec2<f32>, 128>;

// A part of a row is its largest value, and its sum of exp(value − largest).
fn merge(a: vec2<f32>, b: vec2<f32>) -> vec2<f32> {
    let largest = max(a.x, b.x);
    let below = vec2(a.x, b.x) - largest;
    return vec2(largest, dot(vec2(a.y, b.y), select(exp(below), vec2(0.0), below < vec2(-80.0))));
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let cell = cells[group.x];
    let start = cell.x * settings.width;
    var part = vec2(-1e30, 0.0);
    for (var i = thread; i < settings.width; i += 128u) {
        part = merge(part, vec2(logits[start + i] * settings.scale, 1.0));
    }
    parts[thread] = part;
    workgroupBarrier();

    if thread == 0u {
        for (var i = 1u; i < 128u; i++) {
            part = merge(part, parts[i]);
        }
        out[group.x] = logits[start + cell.y] * settings.scale - part.x - log(part.y);
    }
}
