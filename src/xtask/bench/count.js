// Counts a worker's calls to WebGPU, and broadcasts the totals at each read-back.

/** @type {GpuCalls} */
const calls = { dispatches: 0, submissions: 0, read_backs: 0 };
const channel = new BroadcastChannel("gpu-calls");

/**
 * @param {string} owner
 * @param {string} method
 * @param {keyof GpuCalls} kind
 */
function count(owner, method, kind) {
  const prototype = Reflect.get(globalThis, owner)?.prototype;
  if (!prototype) return;
  const original = prototype[method];
  prototype[method] = function (/** @type {unknown[]} */ ...values) {
    calls[kind] += 1;
    if (kind === "read_backs") channel.postMessage(calls);
    return original.apply(this, values);
  };
}

count("GPUComputePassEncoder", "dispatchWorkgroups", "dispatches");
count("GPUQueue", "submit", "submissions");
count("GPUBuffer", "mapAsync", "read_backs");
