// See brittle-cpu's `Window::pool`. A thread takes one channel of one pixel; the grid's y is the image.

struct Settings {
    side: u32,
    channels: u32,
    kernel: u32,
    stride: u32,
    padding: u32,
    out_side: u32,
    largest: u32,
}

@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@group(0) @binding(1) var<storage, read_write> out: array<f32>;
@group(0) @binding(2) var<uniform> settings: Settings;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let count = settings.out_side * settings.out_side * settings.channels;
    if id.x >= count {
        return;
    }
    let pixel = id.x / settings.channels;
    let corner = vec2(pixel / settings.out_side, pixel % settings.out_side) * settings.stride;
    let window_pixels = settings.kernel * settings.kernel;
    var best = -3.0e38;
    var sum = 0.0;
    for (var index = 0u; index < window_pixels; index++) {
        // In the padding above or to the left, these wrap around and are too large as well.
        let at = corner + vec2(index / settings.kernel, index % settings.kernel) - settings.padding;
        if all(at < vec2(settings.side)) {
            let row = (id.y * settings.side + at.x) * settings.side + at.y;
            let value = x[row * settings.channels + id.x % settings.channels];
            best = max(best, value);
            sum += value;
        }
    }
    out[id.y * count + id.x] = select(sum / f32(window_pixels), best, settings.largest != 0u);
}
