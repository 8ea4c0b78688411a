// Classifies finished pictures with onnxruntime-web in a worker. The graph standardises them itself.

import "./count.js";

const RUNTIME = "/peer/node_modules/onnxruntime-web/dist";
const SIDE = 224;
const BYTES = 3 * SIDE * SIDE;
const now = () => performance.now() / 1000;

/**
 * @param {PeerTask} task
 * @returns {Promise<Outcome>}
 */
async function run({ model, gpu, quantized, samples, batches }) {
  const ort = await import(`${RUNTIME}/ort.${gpu ? "webgpu" : "wasm"}.min.mjs`);
  // Left to itself, the runtime takes only half of the cores.
  ort.env.wasm.numThreads = crossOriginIsolated ? navigator.hardwareConcurrency : 1;
  const device = gpu ? "WebGPU" : `wasm, threads: ${ort.env.wasm.numThreads}`;
  const options = { executionProviders: [gpu ? "webgpu" : "wasm"] };
  const graph = `/peer/onnx/${model}/onnx/model${quantized ? "_quantized" : ""}.onnx`;
  const session = await ort.InferenceSession.create(graph, options);
  const reading = now();
  const pictures = new Uint8Array(await (await fetch("/peer/pictures/finished.rgb")).arrayBuffer());
  // Brittle has no such file to read, so that time is not counted.
  const untimed = now() - reading;
  let first = 0;

  /**
   * The seconds that the first `count` pictures take.
   * @param {number} count
   * @param {number} batch
   */
  const score = async (count, batch) => {
    const start = now();
    for (let from = 0; from < count; from += batch) {
      const group = samples.slice(from, Math.min(count, from + batch));
      const levels = new Float32Array(pictures.subarray(from * BYTES, (from + group.length) * BYTES));
      const shape = [group.length, SIDE, SIDE, 3];
      const { logits } = await session.run({ levels: new ort.Tensor(levels, shape) });
      group.forEach((sample, row) => {
        const scores = logits.data.subarray(row * logits.dims[1], (row + 1) * logits.dims[1]);
        sample.loglikelihoods = [Math.max(...scores)];
        sample.class = scores.indexOf(sample.loglikelihoods[0]);
      });
      first ||= now() - untimed;
    }
    return now() - start;
  };

  if (batches.length > 1) {
    const count = Math.min(samples.length, Math.max(...batches));
    const times = [];
    await score(1, 1);
    for (const size of batches) {
      if (gpu) await score(count, size);
      times.push(await score(count, size));
    }
    const fastest = batches[times.indexOf(Math.min(...times))];
    return { scoring: 0, first: 0, finished: 0, samples: [], device, batch: fastest };
  }
  const [batch] = batches;
  const timed = () => {
    postMessage("scoring");
    return score(samples.length, batch);
  };
  const cold = await timed();
  const finished = now() - untimed;
  // Brittle compiles its shaders as it loads, and the peer as it meets each shape.
  return { scoring: gpu ? await timed() : cold, first, finished, samples, device, batch };
}

self.onmessage = ({ data }) => run(data).then((outcome) => postMessage(outcome), reportError);
