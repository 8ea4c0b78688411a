// out[z] = a[z] · b[z]ᵀ, with a [m, k], b [n, k] and out [m, n], all row-major.
//
// A workgroup of 16 × 16 threads computes a 64 × 64 tile, 4 × 4 values a thread, from 16-deep
// slices of both inputs in workgroup memory.

// All are read_write: burn may cut several tensors from one buffer, and a dispatch may not bind
// one buffer in two modes.
@group(0) @binding(0) var<storage, read_write> a: array<f32>;
@group(0) @binding(1) var<storage, read_write> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> out: array<f32>;
@group(0) @binding(3) var<storage, read_write> sizes: vec4<u32>;

// [depth, group of four rows]
var<workgroup> a_slice: array<vec4<f32>, 256>;
var<workgroup> b_slice: array<vec4<f32>, 256>;
var<workgroup> shared_sizes: vec4<u32>;

// Four rows from `first`. Those past the edge repeat the last; their products are never stored.
fn row_offsets(matrix: u32, first: u32, rows: u32, k: u32) -> vec4<u32> {
    return (matrix * rows + min(first + vec4(0u, 1u, 2u, 3u), vec4(rows - 1u))) * k;
}

fn store(matrix: u32, row: u32, column: u32, m: u32, n: u32, values: vec4<f32>) {
    if row >= m {
        return;
    }
    let start = (matrix * m + row) * n + column;
    if column < n { out[start] = values.x; }
    if column + 1u < n { out[start + 1u] = values.y; }
    if column + 2u < n { out[start + 2u] = values.z; }
    if column + 3u < n { out[start + 3u] = values.w; }
}

@compute @workgroup_size(16, 16, 1)
fn main(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_id) thread: vec3<u32>) {
    // A loop with barriers needs a bound that the compiler knows to be the same in every thread.
    if thread.x == 0u && thread.y == 0u {
        shared_sizes = sizes;
    }
    let size = workgroupUniformLoad(&shared_sizes);
    let m = size.x;
    let n = size.y;
    let k = size.z;

    let row = tile.y * 64u + thread.y * 4u;
    let column = tile.x * 64u + thread.x * 4u;
    // To load, neighbouring threads take neighbouring depths of the same four rows.
    let a_rows = row_offsets(tile.z, row, m, k);
    let b_rows = row_offsets(tile.z, tile.x * 64u + thread.y * 4u, n, k);
    // Rotating each depth's groups spreads those threads' writes over the memory banks.
    let slot = thread.x * 16u + ((thread.y + thread.x) & 15u);

    var sum0 = vec4(0.0);
    var sum1 = vec4(0.0);
    var sum2 = vec4(0.0);
    var sum3 = vec4(0.0);
    for (var start = 0u; start < k; start += 16u) {
        let depth = start + thread.x;
        var from_a = vec4(0.0);
        var from_b = vec4(0.0);
        if depth < k {
            let i = a_rows + depth;
            let j = b_rows + depth;
            from_a = vec4(a[i.x], a[i.y], a[i.z], a[i.w]);
            from_b = vec4(b[j.x], b[j.y], b[j.z], b[j.w]);
        }
        a_slice[slot] = from_a;
        b_slice[slot] = from_b;
        workgroupBarrier();

        for (var d = 0u; d < 16u; d++) {
            let left = a_slice[d * 16u + ((thread.y + d) & 15u)];
            let right = b_slice[d * 16u + ((thread.x + d) & 15u)];
            sum0 += left.x * right;
            sum1 += left.y * right;
            sum2 += left.z * right;
            sum3 += left.w * right;
        }
        workgroupBarrier();
    }

    store(tile.z, row, column, m, n, sum0);
    store(tile.z, row + 1u, column, m, n, sum1);
    store(tile.z, row + 2u, column, m, n, sum2);
    store(tile.z, row + 3u, column, m, n, sum3);
}
