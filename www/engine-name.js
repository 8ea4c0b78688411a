// Which build of the engine this browser takes. The faster one has fused multiply-add, which needs relaxed
// SIMD, and a browser without that refuses the whole module.

/** A module of one function, which applies `f32x4.relaxed_madd` to its argument. */
const probe = new Uint8Array([
  0, 97, 115, 109, 1, 0, 0, 0, 1, 6, 1, 96, 1, 123, 1, 123, 3, 2, 1, 0, 10, 13, 1, 11, 0, 32, 0, 32, 0, 32, 0,
  253, 133, 2, 11,
]);

export const engineName = () => (WebAssembly.validate(probe) ? "engine-relaxed" : "engine");
