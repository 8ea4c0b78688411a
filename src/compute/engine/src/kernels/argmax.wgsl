// The column of each row's largest value, the first in a tie, a workgroup for each row. A value that is
// not finite comes back in its place. It is told by its bits, since WGSL may assume that there is none.

struct Settings {
    width: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> settings: Settings;

const INFINITE = 0x7f800000u;

var<workgroup> columns: array<u32, 128>;

fn is_broken(i: u32) -> bool {
    return (x[i] & INFINITE) == INFINITE;
}

fn better(start: u32, best: u32, other: u32) -> u32 {
    let held = bitcast<f32>(x[start + best]);
    let offered = bitcast<f32>(x[start + other]);
    let wins = is_broken(start + other) || offered > held || (offered == held && other < best);
    return select(best, other, wins && !is_broken(start + best));
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) row: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let start = row.x * settings.width;
    var best = 0u;
    for (var i = thread; i < settings.width; i += 128u) {
        best = better(start, best, i);
    }
    columns[thread] = best;
    workgroupBarrier();

    if thread == 0u {
        for (var i = 1u; i < 128u; i++) {
            best = better(start, best, columns[i]);
        }
        out[row.x] = select(bitcast<u32>(f32(best)), INFINITE, is_broken(start + best));
    }
}
