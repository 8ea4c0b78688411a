
// A layer on a few rows, which follows layer.wgsl. A workgroup computes 8 outputs of up to 4 rows. Each half
// of its threads takes four outputs, and shares out their depth, so that neighbours read side by side.

const LANES = 32u;
// [thread, row]
var<workgroup> parts: array<vec4<f32>, 256>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    let lane = thread % LANES;
    let column = tile.x * 8u + thread / LANES * 4u;
    // Outputs past the edge repeat the last; their products are never stored.
    let columns = min(column + vec4(0u, 1u, 2u, 3u), vec4(settings.columns - 1u));
    let starts = (tile.z * settings.columns + columns) * settings.row_words;
    let rows = min(4u, settings.rows - tile.y * 4u);
    let x_start = tile.y * 4u * settings.x_width + tile.z * settings.depth;

    var sums = array<vec4<f32>, 4>();
    for (var depth = 4u * lane; depth < settings.depth; depth += 4u * LANES) {
        let by_output = mat4x4(
            load_weights(starts.x, depth),
            load_weights(starts.y, depth),
            load_weights(starts.z, depth),
            load_weights(starts.w, depth),
        );
        for (var row = 0u; row < 4u; row++) {
            if row < rows {
                sums[row] += load_inputs(x_start + row * settings.x_width, depth) * by_output;
            }
        }
    }
    for (var row = 0u; row < 4u; row++) {
        parts[thread * 4u + row] = sums[row];
    }
    workgroupBarrier();

    // The first four threads of each half add up a row each.
    if lane < 4u {
        var total = vec4(0.0);
        for (var other = 0u; other < LANES; other++) {
            total += parts[(thread - lane + other) * 4u + lane];
        }
        store(tile.y * 4u + lane, tile.z, column, total);
    }
}
