// out = finish(x · weightsᵀ + bias). A workgroup of 256 threads computes a 64 × 64 tile, 4 × 4 values a
// thread, from 16-deep slices of both inputs in workgroup memory. The grid's z is the group.
// With a window, a row of x is a patch of maps, gathered as it is loaded: that is a convolution.

struct Settings {
    rows: u32,
    // Rows of weights in one group.
    columns: u32,
    depth: u32,
    x_width: u32,
    format: u32,
    row_words: u32,
    finish: u32,
    activation: u32,
    // Rows of weights in earlier pieces of the matrix.
    first_column: u32,
    out_width: u32,
    biased: u32,
    // Whether ReLU follows the residual.
    rectified: u32,
    // See brittle-cpu's `Window`. Without one, these are 0.
    side: u32,
    channels: u32,
    kernel: u32,
    stride: u32,
    padding: u32,
    out_side: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> weights: array<u32>;
@group(0) @binding(2) var<storage, read_write> residual: array<f32>;
@group(0) @binding(3) var<storage, read_write> bias: array<f32>;
@group(0) @binding(4) var<storage, read_write> out: array<f32>;
@group(0) @binding(5) var<uniform> settings: Settings;

// The order of brittle-cpu's `Format`. What is none of these is Int8.
const F32 = 0u;
const F16 = 1u;
const BF16 = 2u;
// The values of `finish`. 0 does nothing.
const ADD = 1u;
const ACTIVATE = 2u;
const GATE = 3u;
// The order of brittle-cpu's `Activation`. 2 is GELU's tanh approximation.
const RELU = 0u;
const SILU = 1u;
const GELU = 3u;
const TANH = 4u;

// [four depths, row of the tile]. Two spare entries spread the writes over the memory banks.
const PITCH = 66u;
var<workgroup> x_slice: array<vec4<f32>, 4u * PITCH>;
var<workgroup> weight_slice: array<vec4<f32>, 4u * PITCH>;

// unpack2x16float may flush subnormal values, and small scales are among them.
fn widen_half(bits: u32) -> f32 {
    let magnitude = bits & 0x7fffu;
    let normal = (magnitude << 13u) + select(112u << 23u, 224u << 23u, magnitude >= 0x7c00u);
    let subnormal = bitcast<u32>(f32(magnitude) / 16777216.0);
    return bitcast<f32>(select(normal, subnormal, magnitude < 0x400u) | ((bits & 0x8000u) << 16u));
}

// Four weights from `depth`, in the row at the word `start`. Rows are padded with zeros to fit.
fn load_weights(start: u32, depth: u32) -> vec4<f32> {
    if settings.format == F32 {
        let i = start + depth;
        return bitcast<vec4<f32>>(vec4(weights[i], weights[i + 1u], weights[i + 2u], weights[i + 3u]));
    }
    if settings.format == F16 || settings.format == BF16 {
        let pair = vec2(weights[start + depth / 2u], weights[start + depth / 2u + 1u]);
        let halves = pair.xxyy >> vec4(0u, 16u, 0u, 16u);
        if settings.format == BF16 {
            return bitcast<vec4<f32>>(halves << vec4(16u));
        }
        return vec4(widen_half(halves.x), widen_half(halves.y), widen_half(halves.z), widen_half(halves.w));
    }
    // Int8: shifting each byte to the top and back extends its sign. A word holds two groups' scales.
    let bytes = bitcast<vec4<i32>>(vec4(weights[start + depth / 4u]) << vec4(24u, 16u, 8u, 0u));
    let scales = weights[start + (settings.depth + 3u) / 4u + depth / 64u];
    return vec4<f32>(bytes >> vec4(24u)) * widen_half(scales >> (depth / 32u % 2u * 16u));
}

// Four inputs from `depth`, in the row at `start`. Those past its end are zero.
fn load_inputs(start: u32, depth: u32) -> vec4<f32> {
    let depths = depth + vec4(0u, 1u, 2u, 3u);
    let i = start + min(depths, vec4(settings.depth - 1u));
    return select(vec4(0.0), vec4(x[i.x], x[i.y], x[i.z], x[i.w]), depths < vec4(settings.depth));
}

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

fn activate(value: f32) -> f32 {
    if settings.activation == RELU {
        return select(value, 0.0, value < 0.0);
    }
    if settings.activation == GELU {
        // The normal tail, as in brittle-cpu.
        let t = 1.0 / (1.0 + 0.2316419 * abs(value));
        let series = (((1.3302744 * t - 1.821256) * t + 1.7814779) * t - 0.35656378) * t + 0.31938153;
        let tail = 0.3989423 * exp(max(-0.5 * value * value, -80.0)) * series * t;
        return value * select(1.0 - tail, tail, value < 0.0);
    }
    if settings.activation == TANH {
        return 2.0 / (1.0 + exp(min(-2.0 * value, 60.0))) - 1.0;
    }
    let gelu = 1.5957691 * value * (1.0 + 0.044715 * value * value);
    // WGSL leaves an overflowing exp undefined, and T5's activations are large.
    return value / (1.0 + exp(min(-select(gelu, value, settings.activation == SILU), 60.0)));
}

// Adds the bias to four neighbouring outputs, finishes them, and writes those that exist.
fn store(row: u32, group: u32, column: u32, products: vec4<f32>) {
    if row >= settings.rows || column >= settings.columns {
        return;
    }
    let count = min(4u, settings.columns - column);
    let first = settings.first_column + group * settings.columns + column;
    let start = row * settings.out_width;
    var sums = products;
    if settings.biased != 0u {
        let i = first + min(vec4(0u, 1u, 2u, 3u), vec4(count - 1u));
        sums += vec4(bias[i.x], bias[i.y], bias[i.z], bias[i.w]);
    }
    if settings.finish == GATE {
        out[start + first / 2u] = activate(sums.x) * sums.y;
        if count == 4u {
            out[start + first / 2u + 1u] = activate(sums.z) * sums.w;
        }
        return;
    }
    for (var j = 0u; j < count; j++) {
        var value = sums[j];
        if settings.finish == ADD {
            value += residual[start + first + j];
        } else if settings.finish == ACTIVATE {
            value = activate(value);
        }
        out[start + first + j] = select(value, 0.0, settings.rectified != 0u && value < 0.0);
    }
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
