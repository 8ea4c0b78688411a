// Scores prompts with transformers.js in a worker, as well as its interface allows: each distinct
// prompt once, in batches of similar length, with every option read from one position's logits.

import "./count.js";

const PACKAGES = "/peer/node_modules";

/** @param {PeerTask} task */
async function load({ model: name, gpu }) {
  const library = await import(`${PACKAGES}/@huggingface/transformers/dist/transformers.js`);
  Object.assign(library.env, { allowLocalModels: true, allowRemoteModels: false, localModelPath: "/peer/onnx/" });
  // The library's default build of its runtime can also drive WebGPU; the plain one is leaner.
  const runtime = `${origin}${PACKAGES}/onnxruntime-web/dist/ort-wasm-simd-threaded${gpu ? ".asyncify" : ""}`;
  // Left to itself, the runtime takes only half of the cores.
  const numThreads = crossOriginIsolated ? navigator.hardwareConcurrency : 1;
  Object.assign(library.env.backends.onnx.wasm, {
    wasmPaths: { mjs: `${runtime}.mjs`, wasm: `${runtime}.wasm` },
    numThreads,
  });
  const config = await library.AutoConfig.from_pretrained(name);
  const kind = config.is_encoder_decoder ? library.AutoModelForSeq2SeqLM : library.AutoModelForCausalLM;
  const [tokenizer, model] = await Promise.all([
    library.AutoTokenizer.from_pretrained(name),
    kind.from_pretrained(name, { dtype: "fp32", device: gpu ? "webgpu" : "wasm" }),
  ]);
  const device = gpu ? "WebGPU" : `wasm, threads: ${numThreads}`;
  return { Tensor: library.Tensor, config, tokenizer, model, device };
}

/** @typedef {Awaited<ReturnType<typeof load>>} Peer */
/** @typedef {{ids: number[], samples: Sample[]}} Row */

/**
 * Fills in the log-likelihoods of a batch.
 * @param {Peer} peer
 * @param {Row[]} rows
 */
async function score({ Tensor, config, tokenizer, model }, rows) {
  const length = Math.max(...rows.map(({ ids }) => ids.length));
  /** @param {number[][]} values */
  const tensor = (values) =>
    new Tensor("int64", BigInt64Array.from(values.flat(), BigInt), [values.length, values[0].length]);
  /** @param {number[]} values */
  const padded = (values) => {
    const padding = Array(length - values.length).fill(0);
    return config.is_encoder_decoder ? [...values, ...padding] : [...padding, ...values];
  };
  const { logits } = await model({
    input_ids: tensor(rows.map(({ ids }) => padded(ids))),
    attention_mask: tensor(rows.map(({ ids }) => padded(ids.map(() => 1)))),
    decoder_input_ids: tensor(rows.map(() => [config.decoder_start_token_id ?? 0])),
  });
  const size = logits.dims.at(-1);
  rows.forEach(({ samples }, row) => {
    /** @type {Float32Array} */
    const values = logits.data.subarray(row * size, (row + 1) * size);
    let largest = -Infinity;
    let sum = 0;
    for (let i = 0; i < size; i++) largest = Math.max(largest, values[i]);
    for (let i = 0; i < size; i++) sum += Math.exp(values[i] - largest);
    for (const sample of samples) {
      sample.loglikelihoods = sample.continuations.map((text) => {
        const ids = tokenizer.encode(text, { add_special_tokens: false });
        if (ids.length !== 1) throw new Error(`“${text}” is not one token`);
        return values[ids[0]] - largest - Math.log(sum);
      });
    }
  });
}

/**
 * @param {PeerTask} task
 * @returns {Promise<Outcome>}
 */
async function run(task) {
  const now = () => performance.now() / 1000;
  const peer = await load(task);
  const loaded = now();
  postMessage("loaded");

  const samples = task.samples.map((sample) => ({ ...sample, loglikelihoods: [] }));
  const rows = [...Map.groupBy(samples, ({ prompt }) => prompt)]
    .map(([prompt, samples]) => ({ ids: peer.tokenizer.encode(prompt), samples }))
    .sort((a, b) => a.ids.length - b.ids.length);
  let first = 0;
  /**
   * @param {Row[]} some
   * @param {number} batch
   */
  const seconds = async (some, batch) => {
    const before = now();
    for (let i = 0; i < some.length; i += batch) {
      await score(peer, some.slice(i, i + batch));
      first ||= now();
    }
    return now() - before;
  };

  let [batch] = task.batches;
  if (task.batches.length === 1) {
    await seconds(rows, batch);
  } else {
    // Each size scores the same prompts of middling length, after a warm-up.
    const largest = Math.max(...task.batches);
    const some = rows.slice(Math.max(0, rows.length - largest) / 2).slice(0, largest);
    /** @type {number[]} */
    const times = [];
    for (const size of task.batches) {
      // On WebGPU, each new shape compiles shaders.
      if (task.gpu || times.length === 0) await seconds(task.gpu ? some : some.slice(0, 4), size);
      times.push(await seconds(some, size));
    }
    console.log(JSON.stringify(times));
    batch = task.batches[times.indexOf(Math.min(...times))];
  }
  return { loaded, first, finished: now(), samples, device: peer.device, batch };
}

onmessage = ({ data }) => run(data).then((outcome) => postMessage(outcome), reportError);
