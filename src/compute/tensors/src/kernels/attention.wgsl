// softmax(query · keyᵀ · scale + bias) · value. A workgroup takes one head of up to four queries,
// which are the lanes of each vec4 here. It goes through the keys 64 at a time, and rescales what it
// has summed whenever the largest score grows.

struct Settings {
    heads: u32,
    heads_per_key_head: u32,
    width: u32,
    query_width: u32,
    source_width: u32,
    keys_at: u32,
    values_at: u32,
    scale: f32,
    causal: u32,
    // The length of a head's row of `bias`; 0 without one.
    distances: u32,
    // Whether the queries are in `queries`. If not, they are in `source`.
    separate_queries: u32,
}

struct Tile {
    first_query: u32,
    queries: u32,
    // The first query's position among the keys.
    position: u32,
    // Where in `table` the keys' rows are listed.
    keys_at: u32,
    keys: u32,
}

@group(0) @binding(0) var<storage, read_write> queries: array<f32>;
@group(0) @binding(1) var<storage, read_write> source: array<f32>;
// The words of each `Tile`, then the lists of keys.
@group(0) @binding(2) var<storage, read_write> table: array<u32>;
@group(0) @binding(3) var<storage, read_write> bias: array<f32>;
@group(0) @binding(4) var<storage, read_write> out: array<f32>;
@group(0) @binding(5) var<uniform> settings: Settings;

const MASKED = -1e30;

var<workgroup> shared_tile: Tile;
// Where each of the 64 keys' heads starts in `source`, less `keys_at`.
var<workgroup> key_starts: array<u32, 64>;
var<workgroup> query_slice: array<vec4<f32>, 16>;
// [key, depth], with a spare column that spreads the reads over the memory banks.
var<workgroup> key_slice: array<f32, 64 * 17>;
var<workgroup> scores: array<vec4<f32>, 64>;
var<workgroup> weights: array<vec4<f32>, 64>;

@compute @workgroup_size(64)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) thread: u32) {
    // A loop with barriers needs a bound that the compiler knows to be the same in every thread.
    if thread == 0u {
        let i = 5u * group.x;
        shared_tile = Tile(table[i], table[i + 1u], table[i + 2u], table[i + 3u], table[i + 4u]);
    }
    let tile = workgroupUniformLoad(&shared_tile);
    let head = group.y;
    let width = settings.width;
    // Lanes past the last query repeat it, and so store the same values in the same place.
    let lanes = min(vec4(0u, 1u, 2u, 3u), vec4(tile.queries - 1u));
    let query_starts = (tile.first_query + lanes) * settings.query_width + head * width;
    let out_starts = ((tile.first_query + lanes) * settings.heads + head) * width;
    let positions = tile.position + lanes;
    let keys = select(tile.keys, tile.position + tile.queries, settings.causal != 0u);

    var largest = vec4(MASKED);
    var total = vec4(0.0);
    for (var first = 0u; first < keys; first += 64u) {
        let count = min(64u, keys - first);
        let key = first + thread;
        let key_row = table[tile.keys_at + min(key, keys - 1u)];
        key_starts[thread] = key_row * settings.source_width + head / settings.heads_per_key_head * width;
        workgroupBarrier();

        // Each thread scores one key.
        var score = vec4(0.0);
        for (var start = 0u; start < width; start += 16u) {
            let depth = min(start + thread % 16u, width - 1u);
            if thread < 16u {
                let i = query_starts + depth;
                if settings.separate_queries != 0u {
                    query_slice[thread] = vec4(queries[i.x], queries[i.y], queries[i.z], queries[i.w]);
                } else {
                    query_slice[thread] = vec4(source[i.x], source[i.y], source[i.z], source[i.w]);
                }
            }
            for (var row = thread / 16u; row < count; row += 4u) {
                key_slice[row * 17u + thread % 16u] = source[key_starts[row] + settings.keys_at + depth];
            }
            workgroupBarrier();
            if thread < count {
                for (var d = 0u; d < min(16u, width - start); d++) {
                    score += query_slice[d] * key_slice[thread * 17u + d];
                }
            }
            workgroupBarrier();
        }
        score *= settings.scale;
        if settings.distances != 0u {
            let reach = settings.distances / 2u;
            let distance = max(vec4(key + reach), positions) - positions;
            let i = head * settings.distances + min(distance, vec4(2u * reach));
            score += vec4(bias[i.x], bias[i.y], bias[i.z], bias[i.w]);
        }
        if settings.causal != 0u {
            score = select(score, vec4(MASKED), vec4(key) > positions);
        }
        scores[thread] = score;
        workgroupBarrier();

        // The online softmax: earlier sums were relative to the old largest score, so they are scaled down.
        let old_largest = largest;
        for (var j = 0u; j < count; j++) {
            largest = max(largest, scores[j]);
        }
        weights[thread] = exp_or_zero(score - largest);
        workgroupBarrier();

        let earlier = total * exp_or_zero(old_largest - largest);
        total = earlier;
        for (var j = 0u; j < count; j++) {
            total += weights[j];
        }
        // Each thread mixes every 64th column of the values.
        for (var column = thread; column < width; column += 64u) {
            let i = out_starts + column;
            var mixed = vec4(0.0);
            if first > 0u {
                mixed = earlier * vec4(out[i.x], out[i.y], out[i.z], out[i.w]);
            }
            for (var j = 0u; j < count; j++) {
                mixed += weights[j] * source[key_starts[j] + settings.values_at + column];
            }
            mixed /= total;
            out[i.x] = mixed.x;
            out[i.y] = mixed.y;
            out[i.z] = mixed.z;
            out[i.w] = mixed.w;
        }
        workgroupBarrier();
    }
}

// exp, for values of at most 0. Far below 0 a GPU's exp is undefined, so the result is set to 0.
fn exp_or_zero(value: vec4<f32>) -> vec4<f32> {
    return select(exp(value), vec4(0.0), value < vec4(-80.0));
}
