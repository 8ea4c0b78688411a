// Starts the engine: the build with fused multiply-add, if this browser has relaxed SIMD.

/** A module of one function, which applies `f32x4.relaxed_madd` to its argument. */
const probe = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0,
  253, 133, 2, 11,
]);

import(`./${WebAssembly.validate(probe) ? "engine-relaxed" : "engine"}.js`)
  .then((/** @type {{default: () => Promise<unknown>}} */ engine) => engine.default())
  // A rejected promise does not reach a worker's `error` event unless it is reported.
  .catch(reportError);
