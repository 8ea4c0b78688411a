// The column of each row's largest value, or the first such column in a tie. A workgroup takes one row.
// A row with a value that is not finite gives infinity. Such a value is recognised by its bits, since
// WGSL may assume that there is none.

struct Settings {
    width: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<u32>;
@group(0) @binding(1) var<storage, read_write> out: array<u32>;
@group(0) @binding(2) var<uniform> settings: Settings;

const INFINITE = 0x7f800000u;

var<workgroup> columns: array<u32, 128>;

fn is_not_finite(i: u32) -> bool {
    return (x[i] & INFINITE) == INFINITE;
}

// Of two columns of the row at `start`, the one that argmax prefers.
fn better_column(start: u32, best: u32, other: u32) -> u32 {
    let held = bitcast<f32>(x[start + best]);
    let offered = bitcast<f32>(x[start + other]);
    let wins = is_not_finite(start + other) || offered > held || (offered == held && other < best);
    return select(best, other, wins && !is_not_finite(start + best));
}

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) row: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let start = row.x * settings.width;
    var best = 0u;
    for (var i = thread; i < settings.width; i += 128u) {
        best = better_column(start, best, i);
    }
    columns[thread] = best;
    workgroupBarrier();

    if thread == 0u {
        for (var i = 1u; i < 128u; i++) {
            best = better_column(start, best, columns[i]);
        }
        out[row.x] = select(bitcast<u32>(f32(best)), INFINITE, is_not_finite(start + best));
    }
}
