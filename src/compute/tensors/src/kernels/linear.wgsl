
// A layer on many rows, which follows layer.wgsl. A workgroup of 256 threads computes a 64 × 64 tile, 4 × 4
// values a thread, from 16-deep slices of both inputs in workgroup memory.
// With a window, a row of x is a patch of maps, gathered as it is loaded: that is a convolution.

// [four depths, row of the tile]. Two spare entries spread the writes over the memory banks.
const PITCH = 66u;
var<workgroup> x_slice: array<vec4<f32>, 4u * PITCH>;
var<workgroup> weight_slice: array<vec4<f32>, 4u * PITCH>;

// Where a patch has the value at `depth`, or -1 in the padding. Its corner is (image, line, column).
fn locate(corner: vec3<u32>, depth: u32) -> i32 {
    let window_pixel = depth / settings.channels;
    // In the padding above or to the left, these wrap around and are too large as well.
    let in_window = vec2(window_pixel / settings.kernel, window_pixel % settings.kernel);
    let at = corner.yz + in_window - settings.padding;
    let pixel = (corner.x * settings.side + at.x) * settings.side + at.y;
    let is_inside = all(at < vec2(settings.side)) && depth < settings.depth;
    return select(-1, i32(pixel * settings.channels + depth - window_pixel * settings.channels), is_inside);
}

// Four values of a patch from `depth`. They are neighbours if the channels are a multiple of four.
fn load_patch(corner: vec3<u32>, depth: u32) -> vec4<f32> {
    let first = locate(corner, depth);
    var i = select(vec4(-1), first + vec4(0, 1, 2, 3), first >= 0);
    if settings.channels % 4u != 0u {
        i = vec4(first, locate(corner, depth + 1u), locate(corner, depth + 2u), locate(corner, depth + 3u));
    }
    let j = max(i, vec4(0));
    return select(vec4(0.0), vec4(x[j.x], x[j.y], x[j.z], x[j.w]), i >= vec4(0));
}

// sum[j] += dot(inputs, weights j), with the weights given by depth.
fn add_dots(sum: vec4<f32>, inputs: vec4<f32>, by_depth: mat4x4<f32>) -> vec4<f32> {
    return sum + inputs.x * by_depth[0] + inputs.y * by_depth[1]
        + inputs.z * by_depth[2] + inputs.w * by_depth[3];
}

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) tile: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    // To load, four neighbouring threads take 16 depths of one row. Slot 16 j + i holds the tile's
    // row 4 i + j, so that neighbouring threads later read neighbouring slots.
    let quad = thread % 4u;
    let slot = thread / 4u;
    let loaded = slot % 16u * 4u + slot / 16u;
    // Rows past the edge repeat the last; their products are never stored.
    let x_row = min(tile.y * 64u + loaded, settings.rows - 1u);
    let x_start = x_row * settings.x_width + tile.z * settings.depth;
    let side = max(settings.out_side, 1u);
    let corner = vec3(x_row / (side * side), vec2(x_row / side % side, x_row % side) * settings.stride);
    let weight_row = tile.z * settings.columns + min(tile.x * 64u + loaded, settings.columns - 1u);

    // To multiply, the threads form a square of 16 × 16. `sum0` to `sum3` are a thread's four rows.
    let down = thread / 16u;
    let across = thread % 16u;
    var sum0 = vec4(0.0);
    var sum1 = vec4(0.0);
    var sum2 = vec4(0.0);
    var sum3 = vec4(0.0);
    for (var start = 0u; start < settings.depth; start += 16u) {
        let depth = start + 4u * quad;
        var inputs = vec4(0.0);
        var widened = vec4(0.0);
        if depth < settings.depth {
            if settings.kernel == 0u {
                inputs = load_inputs(x_start, depth);
            } else {
                inputs = load_patch(corner, depth);
            }
            widened = load_weights(weight_row * settings.row_words, depth);
        }
        x_slice[quad * PITCH + slot] = inputs;
        weight_slice[quad * PITCH + slot] = widened;
        workgroupBarrier();

        for (var q = 0u; q < 4u; q++) {
            let i = q * PITCH + down;
            let j = q * PITCH + across;
            let by_depth = transpose(
                mat4x4(weight_slice[j], weight_slice[j + 16u], weight_slice[j + 32u], weight_slice[j + 48u])
            );
            sum0 = add_dots(sum0, x_slice[i], by_depth);
            sum1 = add_dots(sum1, x_slice[i + 16u], by_depth);
            sum2 = add_dots(sum2, x_slice[i + 32u], by_depth);
            sum3 = add_dots(sum3, x_slice[i + 48u], by_depth);
        }
        workgroupBarrier();
    }

    let row = tile.y * 64u + down * 4u;
    let column = tile.x * 64u + across * 4u;
    store(row, tile.z, column, sum0);
    store(row + 1u, tile.z, column, sum1);
    store(row + 2u, tile.z, column, sum2);
    store(row + 3u, tile.z, column, sum3);
}
